//! Which sites a function has.

use super::*;

/// Each site as `input: cases`, with `#` before a length and `else` before a default's cases.
fn sites(files: &[(&str, &str)]) -> Vec<String> {
    describe(files, |site, resolver, _| {
        let length = if site.input.is_length { "#" } else { "" };
        let default = if site.is_default { "else " } else { "" };
        Some(format!("{length}{}: {default}{}", site.input.name(resolver, site.function), names(&site.cases, resolver)))
    })
}

fn java(members: &str) -> Vec<String> {
    sites(&[("A.java", &format!("import java.util.*; class A {{ {members} }}"))])
}

fn go(declarations: &str) -> Vec<String> {
    let speeds = "package shop\ntype Speed int\nconst (\nSlow Speed = iota\nFast\nUsual = Fast\n)\n";
    let text = format!("package shop\nimport \"time\"\nconst Rush Speed = 7\n{declarations}\n");
    sites(&[GO_MOD, ("a.go", speeds), ("b.go", &text)])
}

fn typescript(text: &str) -> Vec<String> {
    sites(&[("a.ts", text)])
}

#[test]
fn each_operator_has_its_two_sides() {
    let found = java("boolean f(int a) { return a < 1 || a <= 10 || a > 20 || a >= 30 || 40 < a || a > 50.5; }");
    assert_eq!(found, ["a: 0 1", "a: 10 11", "a: 20 21", "a: 29 30", "a: 40 41", "a: 50 51"]);
}

#[test]
fn decimals_have_the_limit_and_a_value_past_it() {
    assert_eq!(java("boolean f(double t) { return 3.5 < t || t < 0; }"), ["t: 3.5 3.51", "t: -0.01 0"]);
    assert_eq!(typescript("const f = (n: number) => n > 2 || n >= 0.005"), ["n: 2 3", "n: 0.0049 0.005"]);
}

#[test]
fn a_limit_at_a_types_end_is_none() {
    assert_eq!(
        go("func F(n uint8, s string) bool { return n >= 0 || n > 255 || len(s) < 0 || n >= 255 }"),
        ["n: 254 255"]
    );
    assert_eq!(
        java("boolean f(int n, long m) { return n > Integer.MAX_VALUE || m > Integer.MAX_VALUE; }"),
        ["m: 2147483647 2147483648"]
    );
}

#[test]
fn equality_counts_for_lengths_alone() {
    let found =
        typescript("const f = (n: number, s: string) => n === 3 || s.length !== 4 || s.length === 0 || s == null");
    assert_eq!(found, ["#s: 3 4 5", "#s: 0 1"]);
}

#[test]
fn loops_variables_and_changed_inputs_give_none() {
    assert_eq!(java("void f(int n, int m) { while (n > 0 && ok()) step(); if (n > m) step(); }"), [""; 0]);
    assert_eq!(java("void f(int n) { if (n < 0) n = -n; if (n > 9) step(); }"), ["n: -1 0"]);
    assert_eq!(java("void f(int n) { for (;;) { if (n > 9) return; n++; } }"), [""; 0]);
    assert_eq!(java("void f(List<String> all) { all.add(\"a\"); if (all.size() > 9) step(); }"), [""; 0]);
    assert_eq!(java("int at; void next() { at++; } boolean f() { next(); return at > 9; }"), [""; 0]);
}

#[test]
fn inputs_are_found_through_fields_accessors_locals_and_patterns() {
    let found = java(
        "record Order(String note) {} int open; List<Order> orders; int count() { return orders.size(); }
        boolean f(Order order) { int size = order.note().length(); return size > 24 || open > 1 || count() > 3; }",
    );
    assert_eq!(found, ["#order.note: 24 25", "open: 1 2", "#orders: 3 4"]);
    assert_eq!(
        go("type T struct{ Term time.Duration }\nfunc (t *T) F() bool { return t.Term < time.Microsecond }"),
        ["Term: 999 1000"]
    );
    assert_eq!(
        typescript("const f = ({ size, tags }: { size: number; tags: string[] }) => size > 5 || tags.length > 2"),
        ["size: 5 6", "#tags: 2 3"]
    );
}

#[test]
fn a_switch_has_a_site_for_each_label_and_one_for_the_rest() {
    let found = java("enum E { A, B, C, D } int f(E e) { return switch (e) { case A, B -> 1; default -> 2; }; }");
    assert_eq!(found, ["e: A", "e: B", "e: else C D"]);
    assert_eq!(
        go("func F(s Speed) int { switch s { case Usual: return 1 }; return 0 }"),
        ["s: Fast", "s: else Slow Rush"]
    );
    assert_eq!(typescript("function f(s: string) { switch (s) { case 'a': return 1 } }"), [""; 0]);
}

#[test]
fn early_returns_make_a_chain() {
    let found = typescript(
        "function f(p?: 'a' | 'b' | 'c' | 'd') { if (p === 'a' || p === 'b') return 0; if ('c' !== p) return 1; return 2 }",
    );
    assert_eq!(found, ["p: a b", "p: c", "p: else d"]);
}

#[test]
fn sealed_hierarchies_give_their_leaves() {
    let types =
        "sealed interface M permits Cash, Card {} record Cash() implements M {} sealed interface Card extends M {}
        record Debit() implements Card {} record Credit(int n) implements Card {}";
    assert_eq!(
        java(&format!("{types} int f(M m) {{ return m instanceof Card ? 1 : 0; }}")),
        ["m: Debit Credit", "m: else Cash"]
    );
    let switch =
        "int f(M m) { return switch (m) { case Credit c when c.n() > 1 -> 0; case Debit d -> 1; case M any -> 2; }; }";
    assert_eq!(java(&format!("{types} {switch}")), ["m: Credit", "m: Debit", "m: Cash Credit"]);
    assert_eq!(java("int f(Object o) { return o instanceof String ? 1 : 0; }"), [""; 0]);
}

#[test]
fn a_discriminant_stands_for_its_member() {
    let found = typescript(
        "enum K { Card, Cash, Gift } type P = { kind: K.Card; n: number } | { kind: K.Cash } | { kind: K.Gift };
        function f(p: P) { const { kind } = p; switch (kind) { case K.Card: return 1; case K.Cash: return 2 } }",
    );
    assert_eq!(found, ["p: Card", "p: Cash", "p: else Gift"]);
}

#[test]
fn a_type_switch_has_its_arms_and_a_closed_interfaces_other_types() {
    assert_eq!(
        go("func F(v any) { switch v.(type) { case int, *Speed: case nil: default: } }"),
        ["v: int", "v: *Speed"]
    );
    let events = "type E interface{ e() }\ntype In struct{}\ntype Out struct{}\nfunc (In) e() {}\nfunc (*Out) e() {}\n";
    assert_eq!(go(&format!("{events}func F(e E) {{ switch e.(type) {{ case In: }} }}")), ["e: In", "e: else *Out"]);
}
