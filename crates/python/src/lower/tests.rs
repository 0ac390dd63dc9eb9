use lacuna_ir::{FileIr, FunctionKind, Modifiers, TypeKind};
use lacuna_language::{Language, ir_dump, register};

static OWN: [&Language; 1] = [&crate::PYTHON];

fn lower(text: &str) -> FileIr {
    register(&OWN);
    ir_dump::lower("module.py", text)
}

fn body(statements: &str) -> String {
    let indented: String = statements.lines().map(|line| format!("    {line}\n")).collect();
    ir_dump::body(&lower(&format!("def f(a, b):\n{indented}")), "f")
}

#[test]
fn the_first_assignment_declares_a_name_for_the_whole_function() {
    assert_eq!(body("if a:\n    c = 1\nc = 2"), "(If $a (Block (Let c 1))) (Assign $c 2)");
}

#[test]
fn a_chained_comparison_is_a_conjunction() {
    assert_eq!(body("1 <= a < 9"), "(And (LessOrEqual 1 $a) (Less $a 9))");
}

#[test]
fn a_comprehension_keeps_its_variable_to_itself() {
    assert_eq!(body("[c for c in a]\nc"), "(Call (Member [map] $a) (Function (Return $c))) c");
}

#[test]
fn both_ways_to_expect_an_error_are_lowered_alike() {
    assert_eq!(body("with raises(E):\n    a(b)"), body("raises(E, a, b)"));
}

#[test]
fn escapes_are_decoded_unless_the_string_is_raw() {
    assert_eq!(body(r#"a("\x41\n" r"\d", "\q")"#), r#"(Call $a "A\n\\d" "\\q")"#);
}

#[test]
fn a_default_does_not_see_the_parameter_of_its_name() {
    let code = lower("def f(size=size): pass");
    assert_eq!(ir_dump::show(&code, code.vars[0].default.unwrap()), "size");
}

#[test]
fn a_data_class_gets_a_constructor_with_the_fields_of_its_base() {
    let code = lower("@dataclass\nclass A:\n    x: int\n@dataclass\nclass B(A):\n    y: int = 1\n");
    let constructor = code.functions.iter().rfind(|it| it.kind == FunctionKind::Constructor).unwrap();
    let names: Vec<_> = constructor.params.iter().map(|&param| code[param].name.as_str()).collect();
    assert_eq!(names, ["x", "y"]);
}

#[test]
fn only_a_function_that_is_always_replaced_is_shadowed() {
    let code = lower("def f(): pass\ndef f(): pass\nif x:\n    def g(): pass\nelse:\n    def g(): pass\n");
    let shadowed: Vec<_> = code.functions[1..].iter().map(|it| it.modifiers.contains(Modifiers::SHADOWED)).collect();
    assert_eq!(shadowed, [true, false, false, false]);
}

#[test]
fn a_subscript_of_a_generic_type_declares_an_alias() {
    let code = lower("Unit = Literal['g', 'kg']\nFIRST = rows[0]\n");
    assert_eq!(
        code.types.iter().map(|ty| (ty.name.as_str(), ty.kind)).collect::<Vec<_>>(),
        [("Unit", TypeKind::Alias)]
    );
}
