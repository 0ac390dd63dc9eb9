//! Which values tests supply.

use super::*;

/// The missing cases of all sites, with `?` after those of a site that is in doubt.
fn missing(files: &[(&str, &str)]) -> String {
    let lines = describe(files, |site, resolver, coverage| {
        let gap = coverage.of(site);
        (!gap.missing.is_empty()).then(|| names(&gap.missing, resolver) + if gap.in_doubt { "?" } else { "" })
    });
    lines.join(", ")
}

fn java(members: &str, tests: &str) -> String {
    let tests = format!(
        "import java.util.*; import java.util.stream.*; import org.junit.jupiter.api.*;
        import org.junit.jupiter.params.ParameterizedTest; import org.junit.jupiter.params.provider.*;
        class ATest {{ {tests} }}"
    );
    let source = format!("class A {{ enum E {{ X, Y, Z }} {members} }}");
    missing(&[("pom.xml", "<project/>"), ("src/main/java/A.java", &source), ("src/test/java/ATest.java", &tests)])
}

fn go(declarations: &str, tests: &str) -> String {
    let tests = format!("package shop\nimport (\"strings\"; \"testing\")\n{tests}\n");
    missing(&[GO_MOD, ("a.go", &format!("package shop\n{declarations}\n")), ("a_test.go", &tests)])
}

fn typescript(source: &str, tests: &str) -> String {
    let tests =
        format!("import {{ beforeEach, describe, expect, it }} from 'vitest'; import * as a from './a'; {tests}");
    missing(&[("package.json", "{}"), ("src/a.ts", source), ("src/a.test.ts", &tests)])
}

const JAVA_LIMIT: &str = "static boolean f(int n) { return n > 5; }";
const JAVA_ENUM: &str = "static int f(E e) { return switch (e) { case X -> 1; case Y -> 2; case Z -> 3; }; }";
const GO_LIMIT: &str = "func F(n int) bool { return n > 5 }";
const TYPESCRIPT_LIMIT: &str = "export const f = (n: number) => n > 5";

#[test]
fn what_cannot_be_evaluated_is_a_doubt_and_supplies_nothing() {
    assert_eq!(java(JAVA_LIMIT, "@Test void t() { A.f(5); A.f(100); }"), "6");
    assert_eq!(java(JAVA_LIMIT, "@Test void t() { A.f(5); A.f(new Random().nextInt()); }"), "6?");
    assert_eq!(java(JAVA_LIMIT, "@Test void t() { for (int i = 0; i < 9; i++) A.f(i); }"), "5 6?");
    assert_eq!(java(JAVA_LIMIT, "@Test @Disabled void t() { A.f(5); } @Test void u() { A.f(0); }"), "5 6");
}

#[test]
fn values_are_followed_through_callers_and_helpers() {
    let source = "function f(n: number) { return n > 5 } export const g = ({ n = 4 }: { n?: number }) => f(n + 1)";
    assert_eq!(typescript(source, "it('t', () => { a.g({}) })"), "6");
    assert_eq!(typescript(source, "const run = (n) => a.g({ n }); it('t', () => { run(4); run(5) })"), "");
    assert_eq!(go("func F(n int) bool { return n > 5 && F(n-1) }", "func TestF(t *testing.T) { F(6) }"), "5?");
}

#[test]
fn a_variable_holds_what_was_last_assigned() {
    assert_eq!(java(JAVA_LIMIT, "@Test void t() { int n = 5; n += 1; A.f(n); n = 5; }"), "5");
    assert_eq!(java(JAVA_LIMIT, "int n; @BeforeEach void set() { n = 6; } @Test void t() { A.f(n); }"), "5");
    assert_eq!(typescript(TYPESCRIPT_LIMIT, "let n; beforeEach(() => { n = 5 }); it('t', () => { a.f(n) })"), "6");
}

#[test]
fn collections_and_instances_change_as_they_are_filled() {
    let sized = "static boolean f(java.util.List<String> all) { return all.size() > 1; }";
    let start = "List<String> all = new ArrayList<>(); all.add(\"a\");";
    assert_eq!(java(sized, &format!("@Test void t() {{ {start} A.f(all); }}")), "2");
    assert_eq!(java(sized, &format!("@Test void t() {{ {start} while (more()) all.add(\"b\"); A.f(all); }}")), "1 2?");
    let counter = "int n; void set(int n) { this.n = n; } boolean f() { return n > 5; }";
    assert_eq!(java(counter, "@Test void t() { A a = new A(); a.set(6); a.f(); }"), "5");
    assert_eq!(java(counter, "A a = new A(); @BeforeEach void set() { a.set(6); } @Test void t() { a.f(); }"), "5 6?");
}

#[test]
fn go_tables_supply_their_rows() {
    let table = r#"func TestF(t *testing.T) {
        tests := []struct{ name string; n int }{{name: "zero"}, {"five", 5}}
        for _, tt := range tests { tt := tt; t.Run(tt.name, func(t *testing.T) { F(tt.n) }) }
    }"#;
    assert_eq!(go(GO_LIMIT, table), "6");
    let by_name = r#"var rows = map[string]*struct{ n int }{"six": {6}}
        func TestF(t *testing.T) { for name := range rows { F(rows[name].n) } }"#;
    assert_eq!(go(GO_LIMIT, by_name), "5");
}

#[test]
fn receivers_come_from_literals_and_factories() {
    let source = "type T struct{ Note string }\nfunc (t *T) F() bool { return len(t.Note) > 2 }
        func New(note string) (*T, error) { if err := check(note); err != nil { return nil, err }; return &T{note}, nil }";
    assert_eq!(go(source, r#"func TestF(t *testing.T) { (&T{Note: strings.Repeat("a", 3)}).F() }"#), "2");
    assert_eq!(go(source, r#"func TestF(t *testing.T) { x, _ := New("ab"); x.F() }"#), "3");
}

#[test]
fn variadic_arguments_are_counted() {
    let coins = "static boolean f(String slot, int... coins) { return coins.length > 1; }";
    assert_eq!(java(coins, "@Test void t() { A.f(null, 1); A.f(null, new int[2]); }"), "");
    assert_eq!(
        go("func F(all ...int) bool { return len(all) > 1 }", "func TestF(t *testing.T) { F(make([]int, 2)...) }"),
        "1"
    );
    let rest = "export const f = (...all: string[]) => all.length > 1";
    assert_eq!(typescript(rest, "it('t', () => { a.f(...Array(2).fill('a')) })"), "1");
}

#[test]
fn callbacks_get_each_element() {
    assert_eq!(typescript(TYPESCRIPT_LIMIT, "[1, 5].forEach((n) => it('t', () => { a.f(n) }))"), "6");
    assert_eq!(typescript(TYPESCRIPT_LIMIT, "it('t', () => { [6].map(a.f) })"), "5");
    assert_eq!(java(JAVA_ENUM, "@Test void t() { Stream.of(A.E.X, A.E.Y).map(A::f); }"), "Z");
    assert_eq!(java(JAVA_ENUM, "@Test void t() { for (A.E e : A.E.values()) A.f(e); }"), "");
}

#[test]
fn each_supplies_its_rows() {
    assert_eq!(typescript(TYPESCRIPT_LIMIT, "it.each([[0, 5]])('t', (_, n) => { a.f(n) })"), "6");
    assert_eq!(typescript(TYPESCRIPT_LIMIT, "it.each([{ n: 6 }] as const)('t', ({ n }) => { a.f(n) })"), "5");
    assert_eq!(typescript(TYPESCRIPT_LIMIT, "describe.each([6])('d', (n) => { it('t', () => { a.f(n) }) })"), "5");
    assert_eq!(typescript(TYPESCRIPT_LIMIT, "it.for([[0, 6]])('t', ([, n]) => { a.f(n) })"), "5");
    assert_eq!(
        typescript(TYPESCRIPT_LIMIT, "it.each`\nm | n\n${6} | ${5}\n${1} | ${2}`('t', ({ n }) => { a.f(n) })"),
        "6"
    );
    let source = "export enum E { X = 'x', Y = 'y' } export const f = (e: E) => (e === E.X ? 1 : 2)";
    assert_eq!(typescript(source, "it.each(Object.values(a.E))('t', (e) => { a.f(e) })"), "");
}

#[test]
fn junit_sources_supply_their_rows() {
    let numbers = |source: &str| java(JAVA_LIMIT, &format!("{source} @ParameterizedTest void t(int n) {{ A.f(n); }}"));
    assert_eq!(numbers("@ValueSource(ints = {1, 2 + 3})"), "6");
    assert_eq!(numbers("@CsvSource({\"6, 'a, b'\", \"7, c\"})"), "5");
    assert_eq!(numbers("@CsvSource(delimiter = '|', textBlock = \"\"\"\n# n | why\n5 | last\n\"\"\")"), "6");
    assert_eq!(numbers("static Stream<Arguments> t() { return Stream.of(Arguments.of(6)); } @MethodSource"), "5");
    assert_eq!(numbers("static IntStream low() { return IntStream.range(0, 6); } @MethodSource(\"low\")"), "6");
    assert_eq!(numbers("@CsvFileSource(resources = \"/n.csv\")"), "5 6?");

    let variants = |source: &str| java(JAVA_ENUM, &format!("@ParameterizedTest {source} void t(A.E e) {{ A.f(e); }}"));
    assert_eq!(variants("@EnumSource"), "");
    assert_eq!(variants("@EnumSource(value = A.E.class, names = {\"X\", \"Y\"})"), "Z");
    assert_eq!(variants("@EnumSource(names = \"X\", mode = EnumSource.Mode.EXCLUDE)"), "X");
    assert_eq!(variants("@CsvSource({\"X, 1\", \"Z, 3\"})"), "Y");
}

#[test]
fn subtypes_are_told_by_type_or_tag() {
    let union = "type P = { kind: 'card' } | { kind: 'gift'; code: string } | { kind: 'cash' };
        export function f(p: P) { switch (p.kind) { case 'card': return 1; case 'gift': return 2; default: return 3 } }";
    let tests =
        "const gift = (code) => ({ kind: 'gift', code }); it('t', () => { a.f({ kind: 'card' }); a.f(gift(any())) })";
    assert_eq!(typescript(union, tests), "cash");
    let switch = "type Box struct{}\nfunc F(v any) { switch v.(type) { case Box: case *Box: case int: case int64: } }";
    assert_eq!(
        go(switch, "func TestF(t *testing.T) { for _, v := range []any{&Box{}, int64(1)} { F(v) } }"),
        "Box, int"
    );
    let sealed = "sealed interface M {} record P() implements M {} record Q(int n) implements M {}
        static int f(M m) { return m instanceof P ? 1 : 2; }";
    assert_eq!(java(sealed, "@Test void t() { A.f(new A.Q(any())); }"), "P");
}

#[test]
fn a_decimal_must_be_close_to_its_limit() {
    let limit = "static boolean f(double t) { return t > 3.5; }";
    assert_eq!(java(limit, "@Test void t() { A.f(3.5); A.f(3.6); }"), "");
    assert_eq!(java(limit, "@Test void t() { A.f(3.49); A.f(10); }"), "3.5 3.51");
}

#[test]
fn a_tests_own_call_is_found_among_thousands() {
    let callers = (0..3000).map(|n| format!("func g{n}(n int) {{ F(n); g{}(n + 7) }}\n", (n + 1) % 3000)).join("");
    assert_eq!(go(&format!("{GO_LIMIT}\n{callers}"), "func TestF(t *testing.T) { g0(100); F(6) }"), "5?");
}
