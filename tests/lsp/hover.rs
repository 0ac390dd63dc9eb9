//! Which tests a hover names, and how.

use serde_json::{Value, json};

use crate::client::capabilities;
use crate::project::{PACKAGE, Project};
use crate::shop::{MODULE, SOURCE, TAX_TEST};

const PRICE: (&str, &str) = (
    "price.ts",
    "export function tax(net: number) { return net / 5 }\nexport function tip(net: number) { return net / 9 }\n",
);
const ORDER: (&str, &str) =
    ("order.ts", "import { tax } from './price'\nexport function total(net: number) { return net + tax(net) }\n");

fn vitest(body: &str) -> String {
    let imports = "import { tax } from './price'; import { total } from './order'";
    format!("import {{ beforeEach, describe, it, vi }} from 'vitest'; {imports}\n{body}")
}

#[test]
fn direct_tests_come_first_and_each_has_its_shortest_path() {
    let tests = vitest("it('far', () => { total(1) })\nit('near', () => { total(1); tax(1) })\nit('none', () => {})");
    let mut project = Project::of(&[PACKAGE, PRICE, ORDER, ("a.test.ts", &tests)]);
    let hover = project.hover("price.ts", "tax");
    let text =
        "2 tests reach tax.\n\n- near (a.test.ts:3) → tax\n- far (a.test.ts:2) → total → tax\n\nBy static analysis.";
    assert_eq!(hover["contents"], json!({ "kind": "plaintext", "value": text }));
    assert_eq!(hover["range"], crate::client::range((0, 16), (0, 19)));
    let untested = project.hover("price.ts", "tip")["contents"]["value"].to_string();
    assert!(
        untested
            .starts_with(r#""No test reaches tip.\n\nBy static analysis.\n\nMore: lacuna explain untested-method""#),
        "{untested}"
    );
    assert_eq!(project.hover("price.ts", "net / 5"), Value::Null);
    assert_eq!(project.hover("a.test.ts", "total(1)"), Value::Null);
}

#[test]
fn a_test_whose_mock_cuts_the_path_is_not_listed_nor_is_a_skipped_one() {
    let mocked = vitest("vi.mock('./price')\nit('mocked', () => { total(1) })");
    let real = vitest("it('real', () => { total(1) })\nit.skip('off', () => { total(1) })");
    let mut project = Project::of(&[PACKAGE, PRICE, ORDER, ("a.test.ts", &mocked), ("b.test.ts", &real)]);
    assert_eq!(project.trails("price.ts", "tax"), ["real (b.test.ts:2) → total → tax"]);
    assert_eq!(project.trails("order.ts", "total"), ["mocked (a.test.ts:3) → total", "real (b.test.ts:2) → total"]);
}

#[test]
fn set_up_belongs_to_the_tests_of_its_scope() {
    let tests = vitest(
        "describe('hook', () => { beforeEach(() => { total(1) }); it('a', () => {}) })
        describe('body', () => { const sum = total(1); it('b', () => {}) })
        describe('other', () => { it('c', () => {}) })
        function fill() { total(1) }; describe('named', () => { beforeEach(fill); it('e', () => {}) })",
    );
    let top = vitest("const sum = total(1)\nit('d', () => {})");
    let mut project = Project::of(&[PACKAGE, PRICE, ORDER, ("a.test.ts", &tests), ("b.test.ts", &top)]);
    let expected = ["hook › a (a.test.ts:2)", "body › b (a.test.ts:3)", "d (b.test.ts:3)"];
    let trails = project.trails("order.ts", "total");
    assert_eq!(trails[..3], expected.map(|test| format!("{test} → set-up → total")));
    assert_eq!(trails[3..], ["named › e (a.test.ts:5) → set-up → fill → total"]);
}

#[test]
fn what_starts_a_package_belongs_to_the_tests_of_its_folder() {
    let main = "package shop\nimport \"testing\"\nfunc TestMain(m *testing.M) { Price(1); m.Run() }";
    let tests = [("main_test.go", main), ("tax_test.go", TAX_TEST), ("other/tax_test.go", TAX_TEST)];
    let mut project = Project::of(&[("go.mod", MODULE), ("price.go", SOURCE), tests[0], tests[1], tests[2]]);
    assert_eq!(project.trails("price.go", "Price"), ["TestTaxIsAFifth (tax_test.go:9) → set-up → TestMain → Price"]);
}

#[test]
fn an_override_lists_only_the_tests_that_can_make_its_type() {
    let source = "package shop
type Shape interface{ Area() int }
type Square struct{ side int }
type Strip struct{ length int }
func (s Square) Area() int { return s.side * s.side }
func (s Strip) Area() int { return s.length * 2 }
func Paint(s Shape) int { return s.Area() * 3 }";
    let tests = r#"package shop
import "testing"
func TestStrip(t *testing.T) { Paint(Strip{1}) }
func TestSquare(t *testing.T) {
	shape := Square{1}
	t.Run("small", func(t *testing.T) { Paint(shape) })
}
func ExamplePaint() { Paint(Square{2})
	// Output:
}"#;
    let mut project = Project::of(&[("go.mod", MODULE), ("shape.go", source), ("shape_test.go", tests)]);
    let expected = ["TestSquare › small (shape_test.go:6)", "ExamplePaint (shape_test.go:8)"];
    let trails = project.trails("shape.go", "Area() int { return s.side");
    assert_eq!(trails, expected.map(|test| format!("{test} → Paint → Square.Area")));
}

#[test]
fn a_class_shares_its_hooks_with_its_heirs_and_a_source_serves_only_its_test() {
    let source =
        "class Till { int open() { return 1 + 1; } int lock() { return 2 + 1; } static int cent() { return 3 + 1; } }";
    let base = "import org.junit.jupiter.api.*;
        abstract class Base { abstract Till till(); @BeforeEach void start() { till().open(); }
        @Test void locks() { till().lock(); } }";
    let heir = r#"import org.junit.jupiter.api.*; import org.junit.jupiter.params.*; import org.junit.jupiter.params.provider.*;
        class TillTest extends Base { Till till() { return new Till(); }
        static int[] coins() { return new int[] { Till.cent() }; }
        @ParameterizedTest @MethodSource("coins") void takes(int coin) {}
        @Test void idles() {} }"#;
    let till = "src/main/java/Till.java";
    let tests = [("src/test/java/Base.java", base), ("src/test/java/TillTest.java", heir)];
    let mut project = Project::of(&[("pom.xml", "<project/>"), (till, source), tests[0], tests[1]]);
    assert_eq!(project.trails(till, "lock"), ["Base › locks (Base.java:3) → Till.lock"]);
    assert_eq!(
        project.trails(till, "cent"),
        ["TillTest › takes (TillTest.java:4) → set-up → TillTest.coins → Till.cent"]
    );
    let openers = project.trails(till, "open");
    assert_eq!(openers.len(), 3);
    assert_eq!(openers[1], "TillTest › idles (TillTest.java:5) → set-up → Base.start → Till.open");
}

#[test]
fn a_function_that_only_a_hook_without_tests_reaches_is_not_called_untested() {
    let tests = vitest("describe('empty', () => { beforeEach(() => { tax(1) }) })\nit('other', () => {})");
    let mut project = Project::of(&[PACKAGE, PRICE, ORDER, ("a.test.ts", &tests)]);
    let text = "Test code reaches tax, but no single test can be named.\n\nBy static analysis.";
    assert_eq!(project.hover("price.ts", "tax")["contents"]["value"], text);
}

#[test]
fn long_lists_and_long_paths_are_cut() {
    let chain: String = (0..9).map(|n| format!("export function f{n}() {{ return f{}() }}\n", n + 1)).collect();
    let tests =
        "import { it } from 'vitest'; import { f0 } from './f'\n".to_owned() + &"it('t', () => { f0() })\n".repeat(11);
    let mut project = Project::of(&[PACKAGE, ("f.ts", &chain), ("f.test.ts", &tests)]);
    let trails = project.trails("f.ts", "f8() { return");
    assert_eq!(trails[0], "t (f.test.ts:2) → f0 → f1 → f2 → … → f7 → f8");
    assert_eq!(trails[8..], ["and 3 more"]);
}

#[test]
fn markdown_links_to_each_test_and_keeps_its_title_as_text() {
    let mut able = capabilities();
    able["textDocument"]["hover"] = json!({ "contentFormat": ["markdown", "plaintext"] });
    let tests = vitest(r"it('`a`](x)\n\n# <b>', () => { tax(1) })");
    let mut project = Project::for_client(&[PACKAGE, PRICE, ORDER, ("a (1.test.ts", &tests)], able);
    let address = project.uri("a (1.test.ts").replace('(', "%28");
    let text = format!("1 test reaches `tax`.\n\n- [`` `a`](x) # <b> ``]({address}#L2) → `tax`\n\nBy static analysis.");
    assert_eq!(project.hover("price.ts", "tax")["contents"], json!({ "kind": "markdown", "value": text }));
}
