//! Checks the IR that Java source is lowered to.

use std::path::Path;

use itertools::Itertools;
use lacuna_ir::*;
use lacuna_language::ir_dump::{body, show};
use lacuna_language::syntax::Parser;

use crate::test_support::lower;

fn file(text: &str) -> FileIr {
    lower("A.java", text)
}

fn method(statements: &str) -> FileIr {
    file(&format!("class A {{ void f(T x) {{\n{statements}\n}} }}"))
}

#[track_caller]
fn check(statements: &str, expected: &str) {
    assert_eq!(body(&method(statements), "f"), expected);
}

fn field_or_local(code: &FileIr, name: &str) -> Var {
    code.vars.iter().find(|var| var.name == name).expect("a variable of that name").clone()
}

#[test]
fn locals_are_bound_but_fields_and_methods_are_not() {
    check("int a = 1, b = a; { int c; } x(c, b);", "(Let a 1) (Let b $a) (Block (Let c)) (Call x c $b)");
    let code = method("new B() { int x; int g() { return x; } }; new B() { int h() { return x; } };");
    assert_eq!([body(&code, "g"), body(&code, "h")], ["(Return x)", "(Return $x)"]);
}

#[test]
fn a_pattern_s_variable_follows_the_flow() {
    check("if (x instanceof B b) g(b); else g(b);", "(If (Is $x (Type B)) (Call g $b) (Call g b))");
    check("if (!(x instanceof B b)) return; g(b);", "(If (Not (Is $x (Type B))) (Return)) (Call g $b)");
    check("g(x instanceof B b || b);", "(Call g (Or (Is $x (Type B)) b))");
}

#[test]
fn arms_share_labels_and_fall_through() {
    check(
        "switch (x) { case 1: case 2: g(); case 3: break; default: }",
        "(Match $x (Arm 1 2 (Block (Call g) (FallThrough))) (Arm 3 (Block)) (Arm (Default) (Block)))",
    );
    check(
        "return switch (x) { case B -> 1; case null, default -> { yield 2; } };",
        "(Return (Match $x (Arm B (Block (Yield 1))) (Arm Null (Default) (Block (Yield 2)))))",
    );
}

#[test]
fn loops_and_handlers_scope_their_variables() {
    check("for (int i = 0; ; i++) {} g(i);", "(Block (Let i 0) (Loop (Assign Add $i 1) (Block))) (Call g i)");
    check("for (var e : e) g(e);", "(Each e (Call g $e))");
    check(
        "try (var r = g()) { h(r); } catch (B | C e) { h(r, e); } finally {}",
        "(Try (Block (Let r (Call g)) (Call h $r)) (Catch (Block (Call h r $e))) (Block))",
    );
}

#[test]
fn functions_are_values() {
    check(
        "g(a -> a, B::new, this::h);",
        "(Call g (Function (Return $a)) (MethodReference new B) (MethodReference h (This)))",
    );
}

#[test]
fn literals_are_decoded() {
    check("g(0x1F, 017, 0b11, 1_000, 0xFFFFFFFF, '\\n');", "(Call g 31 15 3 1000 -1 Char('\\n'))");
    check("g(\"\\u0041\\101\\s\", \"\"\"\n  a\\\n  b\n   c\n  \"\"\");", "(Call g \"AA \" \"ab\\n c\\n\")");
}

#[test]
fn brackets_may_follow_a_name() {
    let code = method("int[] a[] = {{1}}; var b = a;");
    assert_eq!(
        field_or_local(&code, "a").ty,
        Some(TypeRef::List(TypeRef::List(TypeRef::named(sym("int")).into()).into()))
    );
    assert_eq!(field_or_local(&code, "b").ty, None);
}

#[test]
fn an_interface_implies_modifiers() {
    let code = file("interface A { void f(); default void g() {} int N = 1; class B {} }");
    let methods = code.functions[1..3].iter().map(|method| (method.visibility, method.modifiers)).collect_vec();
    assert_eq!(methods, [(Visibility::Public, Modifiers::ABSTRACT), (Visibility::Public, Modifiers::empty())]);
    assert_eq!(field_or_local(&code, "N").modifiers, Modifiers::STATIC | Modifiers::FINAL);
    assert_eq!((code.types[1].visibility, code.types[1].modifiers), (Visibility::Public, Modifiers::STATIC));
}

#[test]
fn enum_constants_are_made_by_the_static_initializer() {
    let code = file("enum A { X(1), Y {} }");
    assert_eq!(code.functions[1].modifiers, Modifiers::STATIC);
    let statements = code.statements(FuncId(1)).iter().map(|&node| show(&code, node)).join(" ");
    assert_eq!(statements, "(Let X (New (Type A) 1)) (Let Y (New (Class)))");
}

#[test]
fn a_record_gets_what_it_does_not_write() {
    let implied = |text| {
        let functions = file(text).functions.into_iter().filter(|it| it.modifiers.contains(Modifiers::SYNTHETIC));
        functions.map(|function| function.name).join(" ")
    };
    assert_eq!(
        implied("record A(int a, int b) { A(long a, int b) { this(1, b); } public int a() { return 1; } }"),
        "A b"
    );
    assert_eq!(implied("record A(int a) { A { g(a); } }"), "a");
}

#[test]
fn annotations_keep_their_arguments() {
    let code = file("@a.B(k = {1, 2}) @C(\"v\") class A {}");
    assert_eq!(
        code.types[0].annotations.iter().map(|&node| show(&code, node)).join(" "),
        "(Annotation (Member B a) (Entry \"k\" (Composite 1 2))) (Annotation C \"v\")"
    );
}

#[test]
fn the_header_gives_package_and_imports() {
    let code = file("package a.b; import c.D; import static c.D.*;");
    let imports = code.imports.iter().map(|it| (it.from.as_str(), it.kind == ImportKind::All, it.is_static));
    assert_eq!(imports.collect_vec(), [("c", false, false), ("c.D", true, true)]);
    assert_eq!(code.package, Some(sym("a.b")));
}

#[test]
fn every_prefix_of_a_file_lowers() {
    let text = "@lombok.Builder @lombok.Data class A<T> { int é = 1; A() { g(); super(); } \
                int f(T @B ... x) { return switch (x) { case a.B(var c) when c -> 1; case C _, D _ -> 2; }; } }";
    for (end, _) in text.char_indices() {
        let file = crate::test_support::parse(&mut Parser::default(), Path::new("A.java"), text[..end].into());
        assert_eq!(file.expect("a known language").skipped, None, "{}", &text[..end]);
    }
}
