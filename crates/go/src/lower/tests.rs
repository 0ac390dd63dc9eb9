//! Checks the IR that Go source is lowered to.

use std::path::Path;

use itertools::Itertools;
use lacuna_ir::*;
use lacuna_language::ir_dump::{body, marked, show};
use lacuna_language::syntax::Parser;

use crate::test_support::lower;

fn file(declarations: &str) -> FileIr {
    lower("a.go", &format!("package p\n{declarations}"))
}

fn function(statements: &str) -> FileIr {
    file(&format!("func f(x, y T) {{\n{statements}\n}}\n"))
}

#[track_caller]
fn check(statements: &str, expected: &str) {
    assert_eq!(body(&function(statements), "f"), expected);
}

fn var<'c>(code: &'c FileIr, name: &str) -> &'c Var {
    code.vars.iter().find(|var| var.name == name).expect("a variable of that name")
}

fn named(name: &str) -> TypeRef {
    TypeRef::named(sym(name))
}

fn annotations(code: &FileIr, nodes: &[NodeId]) -> String {
    nodes.iter().map(|&node| show(code, node)).join(" ")
}

#[test]
fn names_come_into_scope_after_all_values() {
    check("a, b := b, a; g(a, b)", "(Let a b) (Let b a) (Call g $a $b)");
    check("{ a := 1 }; g(a)", "(Block (Let a 1)) (Call g a)");
    check(
        "x, y = y, x; x <<= 1; y--",
        "(Assign (Tuple $x $y) (Tuple $y $x)) (Assign ShiftLeft $x 1) (Assign Subtract $y 1)",
    );
}

#[test]
fn several_results_are_taken_by_position() {
    let code = function("_, err := g()");
    assert_eq!(body(&code, "f"), "(Let err (Call g))");
    assert_eq!(*var(&code, "err").path, [Step::Position(1)]);
    assert!(matches!(var(&code, "err").origin, Origin::Value(call) if show(&code, call) == "(Call g)"));
}

#[test]
fn constants_repeat_their_expression_and_type() {
    let code = file("const (\n_ Size = 1 << iota\nKB\nmb\nA, B = iota, \"b\"\nC, D\n)");
    assert_eq!(
        body(&code, ""),
        "(Let (ShiftLeft 1 0)) (Let KB (ShiftLeft 1 1)) (Let mb (ShiftLeft 1 2)) \
         (Let A 3) (Let B \"b\") (Let C 4) (Let D \"b\")"
    );
    let constant = var(&code, "mb");
    assert_eq!(constant.ty, Some(named("Size")));
    assert_eq!((constant.modifiers, constant.visibility), (Modifiers::FINAL, Visibility::Package));
    assert_eq!(var(&code, "C").ty, None);
}

#[test]
fn a_method_has_its_receiver_and_named_results() {
    let code = file("func (s *Set[K]) Add(_ int, keys ...K) (n int, err error) { return n, s.err }");
    let method = &code.functions[1];
    assert_eq!(code.qualified_name(FuncId(1)), "Set.Add");
    assert_eq!(*method.type_params, [TypeParam { name: sym("K"), bound: None }]);
    assert_eq!(method.returns, Some(TypeRef::Tuple([named("int"), named("error")].into())));
    assert_eq!(method.params.iter().map(|&param| code[param].name.as_str()).collect_vec(), ["", "keys"]);
    let keys = var(&code, "keys");
    assert_eq!((keys.modifiers, keys.origin), (Modifiers::VARIADIC, Origin::Argument(1)));
    assert_eq!(keys.ty, Some(TypeRef::List(named("K").into())));
    assert_eq!(body(&code, "Add"), "(Let n err) (Return (Tuple $n (Member err $s)))");
}

#[test]
fn only_what_can_be_named_is_global() {
    let code = file("import \"io\"\nfunc init() {}\nfunc _() {}\nfunc (T) M() {}\nfunc F() {}\nvar _, v I\ntype T int");
    assert_eq!(code.globals.iter().map(|(name, _)| name.as_str()).collect_vec(), ["F", "v", "T"]);
}

#[test]
fn a_literal_takes_the_name_of_its_variable() {
    let code = file("var Run = func() { go func() {}() }\n");
    let functions = code.functions[1..].iter().map(|function| (function.name.as_str(), function.kind));
    assert_eq!(functions.collect_vec(), [("Run", FunctionKind::Named), ("", FunctionKind::Lambda)]);
    assert_eq!(body(&code, "Run"), "(Later (Call (Function)))");
}

#[test]
fn structs_have_embedded_fields_and_tags() {
    let code = file("type S struct {\n*io.Pipe[T]\nIn struct { A, b int `json:\"a,omitempty\" v:\"x\\\"y\"` }\n}");
    assert_eq!(var(&code, "Pipe").modifiers, Modifiers::EMBEDDED);
    assert!(matches!(var(&code, "Pipe").ty, Some(TypeRef::Pointer(_))));
    assert_eq!(var(&code, "In").ty, Some(TypeRef::Inline(TypeId(1))));
    let tags = annotations(&code, &var(&code, "b").annotations);
    assert_eq!(tags, r#"(Annotation json "a,omitempty") (Annotation v "x\"y")"#);
    assert!(code.types.iter().all(|ty| ty.kind == TypeKind::Struct && ty.functions.is_empty()));
}

#[test]
fn interfaces_aliases_and_defined_types() {
    let code = file("type (\nI interface { Base; ~int | F; Do(int) }\nA[T any] = interface{}\nD [4]byte\n)\n");
    let [interface, alias, defined] = &code.types[..] else { panic!("{:?}", code.types) };
    assert_eq!(*interface.supertypes, [named("Base")]);
    assert_eq!(interface.underlying, Some(TypeRef::Union([named("int"), named("F")].into())));
    assert_eq!(
        interface.functions.iter().map(|&id| (code[id].name.as_str(), code[id].body)).collect_vec(),
        [("Do", None)]
    );
    assert_eq!((alias.kind, &alias.underlying), (TypeKind::Alias, &Some(named("any"))));
    assert_eq!(defined.kind, TypeKind::Defined);
    assert_eq!(defined.underlying, Some(TypeRef::Array { element: named("byte").into(), length: sym("4") }));
}

#[test]
fn keys_are_evaluated_where_the_type_shows_it() {
    check("_ = T{x: y}", "(Assign _ (Composite (Type T) (Entry \"x\" $y)))");
    check(
        "_ = []map[K]*V{{x: {y: 1}}}",
        "(Assign _ (Composite (Type) (Composite (Entry $x (Composite (Entry \"y\" 1))))))",
    );
}

#[test]
fn brackets_are_read_by_what_is_in_them() {
    check(
        "G[int](1); G[A, B](); a.G[[]T](1)",
        "(Call (Instantiate G) 1) (Call (Instantiate G)) (Call (Instantiate (Member G a)) 1)",
    );
    check("x[y](1); x.m[k.n](1, 2)", "(Call (Index $x $y) 1) (Call (Index (Member m $x) (Member n k)) 1 2)");
    check("_ = x[y][x](y)", "(Assign _ (Call (Index (Index $x $y) $x) $y))");
    check("_ = *x[y](1)", "(Assign _ (Dereference (Call (Index $x $y) 1)))");
    check("g(x[1:y]...)", "(Call g (Spread (Call (Member [:] $x) 1 $y)))");
}

#[test]
fn conversions_to_unnamed_types_are_casts() {
    check("g([]byte(x), (*T)(nil), T(x), x.(a.T))", "(Call g (Cast $x) (Cast T Null) (Call T $x) (Cast T $x))");
    check("(*x)(1)", "(Call (Dereference $x) 1)");
}

#[test]
fn predeclared_names_can_be_shadowed() {
    check(
        "panic(nil); panic, true := g, 1; panic(true)",
        "(Throw Null) (Let panic g) (Let true 1) (Call $panic $true)",
    );
}

#[test]
fn literals_have_their_values() {
    check("g(1_000, 0x1E, 017, 0o17, 0b11, 0)", "(Call g 1000 30 15 15 3 0)");
    check(r#"g("a\t\x41B\303\251\u00e9\\", `\n`, '\'', '\377')"#, r#"(Call g "a\tABéé\\" "\\n" Char('\'') Char('ÿ'))"#);
    for (spelling, value) in [("1e3", 1e3), (".5", 0.5), ("0x1.8p1", 3.0), ("0xFFFFFFFFFFFFFFFF", u64::MAX as f64)] {
        assert_eq!(super::literals::number(spelling), Some(Literal::Float { value, single: false }));
    }
}

#[test]
fn an_initializer_goes_before_its_statement() {
    check(
        "if a := g(); a {} else if b := a; b { return }",
        "(Block (Let a (Call g)) (If $a (Block) (Block (Let b $a) (If $b (Block (Return))))))",
    );
    check("for i := 0; i < 3; i++ {}", "(Block (Let i 0) (Loop (Less $i 3) (Assign Add $i 1) (Block)))");
    check("L: for x { continue L }; for { break }", "(Loop $x (Block (Labelled))) (Loop (Block (Break)))");
}

#[test]
fn range_declares_or_assigns() {
    let code = function("for k, v := range x { g(k, v) }");
    assert_eq!(body(&code, "f"), "(Each $x (Block (Call g $k $v)))");
    assert!(matches!((var(&code, "k").origin, var(&code, "v").origin), (Origin::Key(a), Origin::Element(b)) if a == b));
    check("for _, y = range x {}", "(Each $x (Block (Assign $y $)))");
}

#[test]
fn switches_have_arms() {
    check(
        "switch x {\ncase 1, 2: fallthrough\ncase 3: g(); break\ndefault:\n}",
        "(Match $x (Arm 1 2 (Block (FallThrough))) (Arm 3 (Block (Call g))) (Arm (Default) (Block)))",
    );
    let code = function("switch v := x.(type) {\ncase *A: g(v)\ncase B, nil:\n}");
    assert_eq!(body(&code, "f"), "(Match $x (Arm (Type A) (Block (Call g $v))) (Arm (Type B) Null (Block)))");
    let types = code.vars.iter().filter(|var| matches!(var.origin, Origin::Narrowed(_))).map(|var| var.ty.clone());
    assert_eq!(types.collect_vec(), [Some(TypeRef::Pointer(named("A").into())), None]);
}

#[test]
fn a_break_in_a_select_does_not_leave_the_loop() {
    check(
        "for { select {\ncase v, ok := <-x: if ok { break }\ncase x <- 1:\ncase <-y:\n} }",
        "(Loop (Block (Other (Block (Let v ok (Receive $x)) (If $ok (Block (Labelled)))) \
         (Block (Other $x 1)) (Block (Receive $y)))))",
    );
}

#[test]
fn the_header_and_imports_are_read() {
    let text = "// Code generated by x. DO NOT EDIT.\r\n\r\n//go:build a && b\r\n\r\npackage q\r\n\
                import (\r\n\"a\"\r\nb `x/b`\r\n. \"c\"\r\n_ \"d\"\r\n)";
    let code = lower("a.go", text);
    assert_eq!((code.package, code.build_constraint, code.generated), (Some(sym("q")), Some(sym("a && b")), true));
    assert_eq!(
        code.imports.iter().map(|import| (import.from.as_str(), import.kind)).collect_vec(),
        [
            ("a", ImportKind::Whole { local: None }),
            ("x/b", ImportKind::Whole { local: Some(sym("b")) }),
            ("c", ImportKind::All),
            ("d", ImportKind::Effects)
        ]
    );
    let late = file("// Code generated by x. DO NOT EDIT.\n//go:build ignore\n");
    assert_eq!((late.build_constraint, late.generated), (None, false));
    assert_eq!(lower("a.go", "// +build a,b c\n\npackage p\n").build_constraint, Some(sym("(a && b || c)")));
}

#[test]
fn comments_mark_examples_and_exports() {
    let code = file(
        "func ExampleA() {\ng() // why\n// Output:\n// 1\n}\nfunc ExampleB() {\n// unordered output: 1\n}\n\
         func ExampleC() { g(\"// Output:\") }\nfunc ExampleD() {\n// Output: 1\n\n// Later.\n}\n\
         //export c\nfunc c() {}\nfunc d()\n//go:linkname d runtime.d\n",
    );
    let marks = code.functions[1..].iter().map(|function| annotations(&code, &function.annotations)).collect_vec();
    let output = "(Annotation Output)";
    let export = "(Annotation export)";
    assert_eq!(marks, [output, output, "", "", export, export]);
}

#[test]
fn a_file_may_end_without_a_newline() {
    for last in ["type T struct{}", "var T = 1", "const T = 1", "type T int // why", "var (\nT int\n)"] {
        assert_eq!(file(last).globals[0].0, "T");
    }
}

#[test]
fn spans_end_within_a_file_that_is_cut_short() {
    let whole = "package p\nfunc f(a int) {\n\tswitch a {\n\tcase 1:\n\t\tg(`é`, T{a: \"b\"})\n\t}\n}";
    for (end, _) in whole.char_indices() {
        let file =
            crate::test_support::parse(&mut Parser::default(), Path::new("a.go"), whole[..end].into()).expect("Go");
        assert_eq!(file.skipped, None);
        assert!(file.facts.spans.nodes.iter().all(|span| span.end as usize <= end), "{}", &whole[..end]);
    }
}

#[test]
fn broken_code_keeps_its_names_and_its_neighbours() {
    let text = "package p\nfunc A() { g(1 lost, ) }\nfunc B() {}\nfunc C() {\n\tif open(\n";
    let code =
        crate::test_support::parse(&mut Parser::default(), Path::new("a.go"), text.into()).expect("Go").facts.code;
    assert!(code.has_syntax_error);
    assert_eq!(code.globals.iter().map(|(name, _)| name.as_str()).take(2).collect_vec(), ["A", "B"]);
    for name in ["lost", "open"].map(sym) {
        let mut nodes = code.deep_descendants(code[FuncId::TOP_LEVEL].body.expect("a body")).map(|node| &code[node]);
        let mentions = |node: &Node| matches!(node, Node::Unparsed(names) if names.contains(&name));
        assert!(nodes.any(|node| mentions(node) || node.last_name() == Some(name)), "{name} is lost");
    }
}

#[test]
fn operators_leave_their_details_as_marks() {
    assert_eq!(marked(&function("g(x.(T), []byte(y))"), Mark::TypeAssertion), "(Cast T $x)");
    assert_eq!(marked(&function("g(x[:1], y[2:])"), Mark::SliceFromStart), "(Call (Member [:] $x) 1)");
}
