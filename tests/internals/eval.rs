//! Constants and small functions in each language.

use std::rc::Rc;

use lacuna_semantic::eval::{Evaluator, Record, Value};
use lacuna_semantic::resolve::Resolver;

use crate::testing::fixture::{Fixture, GO_MOD};

/// What the function `f` returns.
fn result(files: &[(&str, &str)], args: &[Value]) -> Value {
    let fixture = Fixture::new(files);
    let resolver = Resolver::new(&fixture.program);
    Evaluator::new(&resolver).result(fixture.function("f"), None, args).plain().clone()
}

fn java(members: &str, expression: &str) -> Value {
    let text = format!("import java.util.*; class A {{ {members} static Object f() {{ return {expression}; }} }}");
    result(&[("A.java", &text), ("Limits.java", "interface Limits { int MAX = 6 * 7; double RATE = 5; }")], &[])
}

fn go(declarations: &str, expression: &str) -> Value {
    let imports = r#"import ("math"; "strings"; "time")"#;
    let text = format!("package shop\n{imports}\n{declarations}\nfunc f() any {{ return {expression} }}\n");
    result(&[GO_MOD, ("a.go", &text), ("b.go", "package shop\nconst maxTerm = 2 * 24\nvar tuned = 3\n")], &[])
}

fn typescript(declarations: &str, expression: &str) -> Value {
    let text = format!("import * as limits from './b'; {declarations}; function f() {{ return {expression} }}");
    result(&[("a.ts", &text), ("b.ts", "export const MAX = 30_000; export const BOX = { side: MAX / 1000 }")], &[])
}

#[test]
fn constants_fold_across_files() {
    assert_eq!(java("", "Limits.MAX + 1"), Value::Int(43));
    assert_eq!(go("", "maxTerm*time.Hour + time.Nanosecond"), Value::Int(172_800_000_000_001));
    assert_eq!(typescript("", "limits.MAX + limits.BOX.side"), Value::Int(30_030));
}

#[test]
fn division_follows_the_types() {
    assert_eq!(java("", "7 / 2"), Value::Int(3));
    assert_eq!(java("", "Limits.RATE / 2"), Value::Float(2.5));
    assert_eq!(go("", "float64(7) / 2"), Value::Float(3.5));
    assert_eq!(typescript("", "7 / 2"), Value::Float(3.5));
    assert_eq!(typescript("", "7n / 2n"), Value::Int(3));
    assert!(java("", "1 / 0").is_unknown());
}

#[test]
fn integers_have_their_languages_widths() {
    assert_eq!(java("", "1 << 31"), Value::Int(i32::MIN.into()));
    assert_eq!(java("", "1L << 31"), Value::Int(1 << 31));
    assert_eq!(java("", "(byte) 200"), Value::Int(-56));
    assert_eq!(java("", "Long.MAX_VALUE - 1"), Value::Int(i128::from(i64::MAX) - 1));
    assert_eq!(go("const all = 1<<64 - 1", "all == math.MaxUint64"), Value::Bool(true));
    let wraps = "package shop\nfunc f(n uint8) uint8 { return n + 100 }\n";
    assert_eq!(result(&[GO_MOD, ("a.go", wraps)], &[Value::Int(200)]), Value::Int(44));
}

#[test]
fn what_other_code_may_assign_is_no_constant() {
    assert!(java("static int limit = 3;", "limit").is_unknown());
    assert!(go("", "tuned").is_unknown());
    assert!(typescript("let limit = 3; export function tune() { limit = 4 }", "limit").is_unknown());
    assert_eq!(typescript("let limit = 3", "limit"), Value::Int(3));
    assert!(
        java("static final List<String> ALL = new ArrayList<>(); static { ALL.addAll(more()); }", "ALL.size()")
            .is_unknown()
    );
}

#[test]
fn cycles_end() {
    assert!(java("static final int X = A.Y + A.Y; static final int Y = A.X + A.X;", "X").is_unknown());
    assert!(typescript("const g = (n) => g(n + 1) + g(n + 2)", "g(0)").is_unknown());
}

#[test]
fn variants_stand_for_their_numbers() {
    assert_eq!(go("type Speed int\nconst (\nSlow Speed = iota + 1\nFast\n)", "Fast"), Value::Int(2));
    assert_eq!(typescript("enum E { A, B = 5, C }", "E.C + E.A"), Value::Int(6));
    let members = "enum E { A(4), B(9); final int n; E(int n) { this.n = n; } }";
    assert_eq!(java(members, "E.B.n + E.values().length"), Value::Int(11));
    assert_eq!(java(members, "switch (E.B) { case A -> 1; case B -> 2; }"), Value::Int(2));
}

#[test]
fn built_values_have_lengths() {
    assert_eq!(java("", r#""ab".repeat(5000).length() + new int[4].length"#), Value::Int(10_004));
    assert_eq!(java("", r#"String.join("", Collections.nCopies(5000, "a")).length()"#), Value::Int(5000));
    assert_eq!(java("", r#"Collections.nCopies(3, "a").toArray(new String[0]).length"#), Value::Int(3));
    assert_eq!(go("", r#"len(strings.Repeat("é", 3)) + len(make([]int, 4))"#), Value::Int(10));
    assert_eq!(typescript("", "[...Array(3).fill('a'), 'é'].length + 'é'.length"), Value::Int(5));
    assert_eq!(typescript("", "Array.from({ length: 3 }, (_, i) => i * 2)[2]"), Value::Int(4));
}

#[test]
fn instances_keep_what_they_were_given() {
    assert_eq!(
        java("record R(int a, int b) { R { if (a < 0) throw new Error(); } }", "new R(1, 2).b()"),
        Value::Int(2)
    );
    assert_eq!(
        java("static class C { int n = 1; C with(int n) { this.n = n; return this; } }", "new C().with(7).n"),
        Value::Int(7)
    );
    assert_eq!(
        go("type B struct{ n int }\ntype T struct{ B; s string }", "(&T{B: B{4}}).n + len(T{}.s)"),
        Value::Int(4)
    );
    assert_eq!(
        typescript("class C { constructor(readonly n = 2) {} get m() { return this.n * 2 } }", "new C().m"),
        Value::Int(4)
    );
    assert_eq!(typescript("const base = { a: 1, b: 2 }", "({ ...base, b: 3 }).b + ({ ...base }).a"), Value::Int(4));
    assert!(typescript("", "({ a: 1, ...unknown() }).a").is_unknown());
}

#[test]
fn a_body_is_followed_only_where_its_way_is_known() {
    let source = "function f({ n = 2 }, flag) { let m = n; if (flag) m += 1; return m }";
    let options = Value::Record(Rc::new(Record { ty: None, fields: Vec::new(), rest: Value::Undefined }));
    assert_eq!(result(&[("a.ts", source)], &[options.clone(), Value::Bool(true)]), Value::Int(3));
    assert!(result(&[("a.ts", source)], &[options, Value::UNKNOWN]).is_unknown());
    assert!(typescript("function g() { check(); return 1 }", "g()").is_unknown());
}

#[test]
fn null_equals_undefined_only_loosely() {
    assert_eq!(typescript("", "null == undefined"), Value::Bool(true));
    assert_eq!(typescript("", "null === undefined"), Value::Bool(false));
}
