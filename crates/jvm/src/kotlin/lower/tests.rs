use std::path::Path;

use lacuna_ir::*;
use lacuna_language::ir_dump::{body, marked};
use lacuna_language::syntax::Parser;

use crate::test_support::lower;

fn statements(text: &str) -> String {
    body(&lower("A.kt", &format!("fun f(x: Int) {{\n{text}\n}}")), "f")
}

#[test]
fn suffixes_bind_to_their_own_operand() {
    assert_eq!(statements("a + b.c<D>(1)"), "(Add a (Call (Instantiate (Member c b)) 1))");
    assert_eq!(statements("!a.b<C>()"), "(Not (Call (Instantiate (Member b a))))");
    assert_eq!(statements("a ?: b<C> { }"), "(Coalesce a (Call (Instantiate b) (Function)))");
    assert_eq!(statements("x is A.B && c"), "(And (Is $x (Type B)) c)");
    assert_eq!(statements("a - b - c * d!!"), "(Subtract (Subtract a b) (Multiply c d))");
}

#[test]
fn a_constant_range_is_two_comparisons() {
    assert_eq!(statements("x in 1..MAX"), "(And (GreaterOrEqual $x 1) (LessOrEqual $x MAX))");
    assert_eq!(statements("x !in 0 until n"), "(Not (And (GreaterOrEqual $x 0) (Less $x n)))");
    assert_eq!(statements("g() in 1..2"), "(Call (Member contains (Call (Member rangeTo 1) 2)) (Call g))");
    assert_eq!(
        statements("when (x) {\n0 -> a\nin 1..9 -> b\n}"),
        "(Match (Arm (Equal $x 0) (Block a)) (Arm (And (GreaterOrEqual $x 1) (LessOrEqual $x 9)) (Block b)))"
    );
}

#[test]
fn the_last_value_of_a_block_is_its_result() {
    let result = |text: &str| body(&lower("A.kt", &format!("fun f() = {text}")), "f");
    assert_eq!(result("if (a) 1 else 2"), "(Return (If a 1 2))");
    assert_eq!(result("if (a) { b(); 1 } else 2"), "(If a (Block (Call b) (Return 1)) (Block (Return 2)))");
    assert_eq!(
        result("when (a) {\nis B -> 1\nelse -> error(\"no\")\n}"),
        "(Return (Match a (Arm (Type B) (Block (Yield 1))) (Arm (Default) (Block (Throw (Call error \"no\"))))))"
    );
    assert_eq!(result("try { a } finally { b }"), "(Try (Block (Return a)) (Block b))");
}

#[test]
fn a_return_leaves_the_lambda_only_by_its_label() {
    assert_eq!(statements("g { return@g it }"), "(Call g (Function (Return $it)))");
    assert_eq!(statements("a.forEach { return }"), "(Call (Member forEach a) (Function (Other (Labelled))))");
}

#[test]
fn a_way_out_after_a_value_is_a_check_of_it() {
    assert_eq!(statements("val y = g() ?: return"), "(Let y (Call g)) (If (Equal $y Null) (Block (Return)))");
}

#[test]
fn literals_have_their_values() {
    assert_eq!(statements(r#""a\n\$b""#), r#""a\n$b""#);
    assert_eq!(statements("\"\"\"a\\n$x\"\"\""), r#"(Template "a\\n" $x "")"#);
    assert_eq!(statements("g(0xFF, 1_000, 0b11u, '\\t')"), "(Call g 255 1000 3 Char('\\t'))");
    assert_eq!(statements("g(n = 5L)"), "(Call g (Entry \"n\" Int { value: 5, long: true }))");
}

#[test]
fn the_primary_constructor_runs_first_values_and_init_blocks() {
    let code = lower("A.kt", "class A(val a: Int, b: Int) : B(b) {\nval c = a\ninit { g(b) }\nfun h() = a\n}");
    assert_eq!(body(&code, "A"), "(Call (Super) $b) (Let c $a) (Block (Call g $b))");
    assert_eq!(body(&code, "h"), "(Return a)");
}

#[test]
fn accessors_on_their_own_lines_belong_to_their_property() {
    let code = lower("A.kt", "class A {\nvar size = 0\nget() = field + 1\nset(value) { field = value }\n}");
    let accessors = code.functions.iter().filter_map(|function| Some((function.kind, function.other_name?.as_str())));
    assert_eq!(accessors.collect::<Vec<_>>(), [(FunctionKind::Getter, "getSize"), (FunctionKind::Setter, "setSize")]);
    assert_eq!(body(&code, "size"), "(Return (Add size$field 1))");
}

#[test]
fn a_delegating_object_keeps_its_members() {
    let code = lower("A.kt", "val a = object : B by c {\noverride fun f() = 1\n}");
    assert!(code.functions.iter().any(|function| function.name == "f" && function.parent.as_type().is_some()));
}

#[test]
fn line_ends_make_no_difference() {
    let text = "package a\n\nimport b.c\n\nclass A {\n  val s = \"\"\"x\ny\"\"\"\n    get() = field\n  fun f() {\n    g()\n    (1 + 2).h()\n  }\n}";
    let [unix, windows] = [text, &text.replace('\n', "\r\n")].map(|text| lower("A.kt", text).fingerprint().whole);
    assert_eq!(unix, windows);
}

#[test]
fn no_unfinished_text_makes_it_fail() {
    let text = "@file:JvmName(\"X\")\nimport a.*\nenum class E(val n: Int) : I by j { A(1) { override fun f() = 2 }; \
        companion object : K {\nvar p: Int by q\n} }\nfun <T> T.g(vararg a: Int, b: T.() -> Unit = {}) = when (val v = a[0]) {\n\
        !in 1..2, is B if c -> \"${v}$v\"\nelse -> try { for ((k, w) in m) k::class } catch (e: X) { this@g!! as? Y }\n}";
    for end in 0..=text.len() {
        for part in [&text[..end], &text[end..]] {
            let file = crate::test_support::parse(&mut Parser::default(), Path::new("A.kt"), part.into()).unwrap();
            assert_eq!(file.skipped, None, "{part}");
        }
    }
}

#[test]
fn a_string_may_end_in_an_escaped_dollar_sign() {
    let file = lower("A.kt", r#"val a = listOf("^a+\$", "${b} c\$", "$b d\$")"#);
    let texts: Vec<_> = file.nodes().iter().filter_map(|node| node.as_text()).filter(|it| !it.is_empty()).collect();
    assert_eq!(texts, ["^a+$", " c$", " d$"]);
}

#[test]
fn operators_leave_their_details_as_marks() {
    let with = |mark, text: &str| marked(&lower("A.kt", &format!("fun f() {{\n{text}\n}}")), mark);
    assert_eq!(with(Mark::OptionalAccess, "a\n  ?.b.c"), "(Member b a)");
    assert_eq!(with(Mark::AssertedNonNull, "g(a)!!.b"), "(Call g a)");
    assert_eq!(with(Mark::SafeCast, "g(a as? B, c as D)"), "(Cast B a)");
    assert_eq!(with(Mark::Postfix, "g(a++, ++b)"), "(Assign Add a 1)");
    assert_eq!(with(Mark::UnlabelledReturn, "g { return@g a }\nreturn b"), "");
    assert!(with(Mark::UnlabelledReturn, "g { return b }").starts_with("(Other b"));
}
