//! Changes that reach tests through calls or other references in the code.

use serde_json::json;

use crate::git::branched;
use crate::support::TempProject;
use crate::{NONE, after, replace, report, selected, shop};

const PRICE: &str = "price/price.go";
const PACKAGE: [&str; 3] = ["TestGross", "TestTax", "TestTip"];

#[test]
fn a_body_selects_those_that_reach_it_also_by_a_subtest_in_a_helper() {
    assert_eq!(after(&shop(), PRICE, "net / 10", "net / 9"), ["TestTip"]);
}

#[test]
fn a_comment_belongs_to_the_function_below_it() {
    assert_eq!(after(&shop(), PRICE, "is a fifth", "is 20%"), ["TestGross", "TestTax"]);
}

#[test]
fn a_new_function_and_other_line_ends_select_nothing() {
    let project = shop();
    assert_eq!(
        after(&project, PRICE, "func Tip", "// Fee is new.\nfunc Fee(n int) int { return n + 1 }\n\nfunc Tip"),
        NONE
    );
    project.write(PRICE, format!("\u{feff}{}", project.files()[PRICE].replace('\n', "\r\n").trim_end()));
    assert_eq!(selected(&project), NONE);
}

#[test]
fn all_else_in_a_file_selects_those_that_load_it() {
    let project = shop();
    for (old, new) in [
        ("rate = 5", "rate = 6"),
        ("\nconst", "\nimport _ \"embed\"\n\nconst"),
        ("func Unused(net int)", "func Unused(net uint)"),
        ("func Unused(net int) int { return net - 1 }", ""),
        ("func Unused", "func Renamed"),
        ("func Unused", "func init() { panic(1) }\n\nfunc Unused"),
        ("package price", "//go:build never\n\npackage price"),
    ] {
        assert_eq!(after(&project, PRICE, old, new), PACKAGE, "for {new}");
    }
}

#[test]
fn the_test_that_starts_a_suite_stands_for_its_methods() {
    let project = branched(&[
        ("go.mod", "module shop\n\nrequire github.com/stretchr/testify v1.9.0\n"),
        ("tax.go", "package shop\n\nfunc Tax(net int) int { return net / 5 }\n"),
        (
            "tax_test.go",
            "package shop\n\nimport (\n\"testing\"\n\"github.com/stretchr/testify/suite\"\n)\n\n\
             type Taxes struct{ suite.Suite }\n\nfunc (s *Taxes) TestFifth() { s.Equal(1, Tax(5)) }\n\n\
             func TestTaxes(t *testing.T) { suite.Run(t, new(Taxes)) }\n",
        ),
    ]);
    assert_eq!(after(&project, "tax.go", "/ 5", "/ 4"), ["TestTaxes"]);
}

const MAIN: &str = "src/main/java/shop";

/// A Java project with one file for each class. Classes whose names end in `Test` or `Contract` are test code.
fn java(classes: &[(&str, &str)]) -> TempProject {
    let file = |&(name, text): &(&str, &str)| {
        let folder = if name.ends_with("Test") || name.ends_with("Contract") { "src/test/java/shop" } else { MAIN };
        (format!("{folder}/{name}.java"), format!("package shop;\nimport org.junit.jupiter.api.*;\n{text}\n"))
    };
    let files: Vec<_> = classes.iter().map(file).chain([("pom.xml".into(), "<project/>".into())]).collect();
    branched(&files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>())
}

fn shapes() -> TempProject {
    java(&[
        ("Limits", "class Limits { static final int SIDE = 2; }"),
        ("Shape", "abstract class Shape { int area() { return 0 + 0; } }"),
        ("Square", "class Square extends Shape { int side = Limits.SIDE; int area() { return side * side; } }"),
        ("Circle", "class Circle extends Shape {\n  int area() { return 3 * 1; }\n}"),
        (
            "SquareTest",
            "class SquareTest { Shape it; @BeforeEach void make() { it = new Square(); } @Test void area() { it.area(); } }",
        ),
        (
            "ShapeContract",
            "abstract class ShapeContract { abstract Shape make(); @Test void area() { make().area(); } }",
        ),
        ("CircleTest", "class CircleTest extends ShapeContract { Shape make() { return new Circle(); } }"),
    ])
}

#[test]
fn an_override_selects_the_tests_that_make_its_type_and_those_that_inherit_them() {
    let project = shapes();
    assert_eq!(after(&project, &format!("{MAIN}/Square.java"), "side * side", "side"), ["SquareTest › area"]);
    replace(&project, &format!("{MAIN}/Circle.java"), "3 * 1", "4");
    assert_eq!(selected(&project), ["CircleTest.java"]);
    assert_eq!(report(&project)["commands"][0]["arguments"], json!(["mvn", "test", "-Dtest=shop.CircleTest"]));
}

#[test]
fn a_constant_a_deleted_override_and_a_new_getter_select_the_users_of_their_type() {
    let project = shapes();
    assert_eq!(after(&project, &format!("{MAIN}/Limits.java"), "= 2", "= 3"), ["SquareTest › area"]);
    let square = &format!("{MAIN}/Square.java");
    assert_eq!(after(&project, square, "int area() { return side * side; }", ""), ["SquareTest › area"]);
    assert_eq!(
        after(&project, square, " int area", " public int getSide() { return side; } int area"),
        ["SquareTest › area"]
    );
}

#[test]
fn an_object_that_one_test_makes_and_another_uses_selects_the_user() {
    let project = java(&[
        ("Shape", "interface Shape { int area(); }"),
        ("Circle", "class Circle implements Shape { public int area() { return 3 * 1; } }"),
        (
            "ShapeTest",
            "class ShapeTest { static Shape it; @Test void makes() { it = new Circle(); } @Test void uses() { it.area(); } }",
        ),
    ]);
    assert_eq!(after(&project, &format!("{MAIN}/Circle.java"), "3 * 1", "4"), ["ShapeTest › uses"]);
}

fn scripts() -> TempProject {
    let test = |imports: &str, body: &str| format!("import {{ it, vi }} from 'vitest'\n{imports}\n{body}\n");
    branched(&[
        ("package.json", r#"{ "devDependencies": { "vitest": "3" } }"#),
        ("vitest.config.ts", "export default { test: { setupFiles: ['./test/boot.ts'] } }"),
        ("test/boot.ts", "import { reset } from '../src/clock'\nreset()\n"),
        ("src/clock.ts", "export function reset() { Date.now() }\n"),
        ("src/money.ts", "export interface Money { cents: number }\n"),
        (
            "src/tax.ts",
            "export function isFree(net: unknown) { return net === 0 }\nexport const tip = (n: number) => n / 9\n",
        ),
        ("src/tax.test.ts", &test("import { isFree } from './tax'", "it('free', () => { isFree(0) })")),
        (
            "src/typed.test.ts",
            &test("import type { Money } from './money'", "it('typed', () => { const it: Money = { cents: 1 } })"),
        ),
        ("test/shared.ts", &test("", "export function behaves(run: () => void) { it('shared', () => { run() }) }")),
        (
            "src/tip.test.ts",
            "import { behaves } from '../test/shared'\nimport { tip } from './tax'\nbehaves(() => tip(9))\n",
        ),
    ])
}

#[test]
fn what_lowering_drops_is_a_change_too() {
    assert_eq!(after(&scripts(), "src/tax.ts", "===", "=="), ["free"]);
}

#[test]
fn a_file_whose_tests_a_helper_declares_runs_as_a_whole() {
    let project = scripts();
    assert_eq!(after(&project, "src/tax.ts", "n / 9", "n / 8"), ["tip.test.ts"]);
    assert_eq!(after(&project, "test/shared.ts", "{ run() }", "{ run(); run() }"), ["tip.test.ts"]);
}

#[test]
fn a_type_selects_those_that_import_only_it() {
    assert_eq!(after(&scripts(), "src/money.ts", "number", "bigint"), ["typed"]);
}

#[test]
fn what_a_set_up_file_runs_selects_every_test() {
    assert_eq!(after(&scripts(), "src/clock.ts", "Date.now()", "throw 1"), ["free", "tip.test.ts", "typed"]);
}
