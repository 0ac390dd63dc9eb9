//! Checks the members that are generated for annotated classes.

use itertools::Itertools;
use lacuna_ir::*;
use lacuna_language::ir_dump::body;

use crate::test_support::lower;

fn class(text: &str) -> FileIr {
    lower("A.java", &format!("import lombok.*; import lombok.experimental.*; {text}"))
}

/// Each generated function as `Type.name(parameters)`, after UML's sign for its visibility unless it is public.
fn generated(code: &FileIr) -> String {
    let describe = |id: FuncId| {
        let sign = ["-", "~", "#", ""][code[id].visibility as usize];
        let params = code[id].params.iter().map(|&param| code[param].name).join(",");
        format!("{sign}{}({params})", code.qualified_name(id).trim_start_matches("A."))
    };
    code.function_ids().filter(|&id| code[id].modifiers.contains(Modifiers::SYNTHETIC)).map(describe).join(" ")
}

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(generated(&class(text)), expected);
}

#[test]
fn only_lombok_s_annotations_count() {
    for (header, expected) in [
        ("import lombok.Getter; @Getter", "getX()"),
        ("@lombok.Getter", "getX()"),
        ("@Getter", ""),
        ("import lombok.*; import other.Getter; @Getter", ""),
        ("import lombok.experimental.*; @Getter", ""),
    ] {
        assert_eq!(generated(&lower("A.java", &format!("{header} class A {{ int x; }}"))), expected, "{header}");
    }
}

#[test]
fn accessors_follow_the_field() {
    check(
        "@Getter @Setter class A { boolean isOn; final Boolean b; static int s; @Getter(AccessLevel.NONE) \
         @Setter(AccessLevel.PROTECTED) int n; int w; int getW() { return 1; } }",
        "isOn() setOn(isOn) getB() #setN(n) setW(w)",
    );
    check("@Getter @Accessors(prefix = {\"m\", \"_\"}) class A { int mSize, more, _x; }", "getSize() getX()");
}

#[test]
fn fluent_setters_chain() {
    let code = class("@Accessors(fluent = true) class A { @Setter int x; @Setter @Accessors(chain = false) int y; }");
    assert_eq!(body(&code, "x"), "(Assign (Member x (This)) $x) (Return (This))");
    assert_eq!(body(&code, "y"), "(Assign (Member y (This)) $y)");
}

#[test]
fn constructors_take_their_fields() {
    let fields = "{ final int a; final int b = 1; @NonNull String c; int d; static int e; }";
    check(
        &format!("@NoArgsConstructor @RequiredArgsConstructor @AllArgsConstructor class A {fields}"),
        "A() A(a,c) A(a,c,d)",
    );
    check(&format!("@RequiredArgsConstructor(staticName = \"of\") class A {fields}"), "-A(a,c) of(a,c)");
    check("@AllArgsConstructor enum A { X(1); final int n; }", "-A(n)");
}

#[test]
fn bundles_yield_to_other_constructors() {
    check("@Data class A { final int a; int b; }", "A(a) getA() getB() setB(b)");
    check("@Data class A { final int a; A() { a = 1; } }", "getA()");
    check("@Value class A { int a; int b = 1; }", "A(a) getA() getB()");
    check("@FieldDefaults(makeFinal = true) @RequiredArgsConstructor class A { int a; @NonFinal int b; }", "A(a)");
}

#[test]
fn with_copies_the_other_fields() {
    let code = class("record A(int a, @With int b) {}");
    assert_eq!(body(&code, "withB"), "(Return (New (Type A) (Member a (This)) $b))");
}

#[test]
fn a_builder_passes_its_fields_on() {
    let code = class("@Builder(toBuilder = true) class A { int a; @Singular Map<K, V> subEntries; }");
    assert_eq!(
        generated(&code),
        "~A(a,subEntries) ~ABuilder() ABuilder.a(a) ABuilder.subEntries(subEntries) ABuilder.subEntry(item0,item1) \
         ABuilder.clearSubEntries() ABuilder.build() toBuilder() builder()"
    );
    assert_eq!(body(&code, "build"), "(Return (New (Type A) (Member a (This)) (Member subEntries (This))))");
}

#[test]
fn a_builder_may_be_renamed_or_partly_written() {
    check(
        "class A { @Builder(builderClassName = \"B\", builderMethodName = \"make\", setterPrefix = \"with\") \
         static A of(int x, int y) { return null; } static class B { B withX(int x) { return this; } } }",
        "~B() B.withY(y) B.build() make()",
    );
}

#[test]
fn a_utility_class_is_static_throughout() {
    let code = class("@UtilityClass class A { int n = 1; void f() {} }");
    assert_eq!(generated(&code), "-A()");
    let written = code.functions[1..].iter().filter(|function| function.kind != FunctionKind::Constructor);
    assert_eq!(written.map(|function| function.modifiers).collect_vec(), [Modifiers::STATIC; 2]);
}

#[test]
fn a_logger_and_val_have_their_types() {
    let code = class("@lombok.extern.slf4j.Slf4j class A { void f() { val x = 1; } }");
    let types = code.vars.iter().map(|var| (var.name.as_str(), var.ty.as_ref().and_then(TypeRef::last_name)));
    assert_eq!(types.collect_vec(), [("x", None), ("log", Some(sym("Logger")))]);
}
