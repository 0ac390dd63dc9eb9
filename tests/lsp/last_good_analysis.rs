//! Diagnostics stay calm in a project without tests, and steady while an edit does not parse.

use serde_json::{Value, json};

use crate::client::{marks, range};
use crate::project::{PACKAGE, Project};
use crate::shop::{BOTH_GAPS, MODULE, PRICE_GAP, SOURCE, Shop, TAX_TEST};

/// A private function on line 1, and five public ones on lines 2 to 6.
fn six_functions() -> String {
    let functions =
        ["half", "A", "B", "C", "D", "E"].map(|name| format!("func {name}(n int) int {{ return n / 2 }}\n"));
    format!("package shop\n{}", functions.concat())
}

fn diagnostics_of_six_functions(others: &[(&str, &str)]) -> Value {
    let source = six_functions();
    let mut project = Project::of(&[&[("shop/go.mod", MODULE), ("shop/many.go", &source)], others].concat());
    let uri = project.uri("shop/many.go");
    project.client.open(&uri, &source);
    project.client.pull(&uri)
}

#[test]
fn without_tests_a_file_marks_three_gaps_and_counts_the_rest() {
    let other_project = [PACKAGE, ("a.test.ts", "import { it } from 'vitest';\nit('runs', () => {});\n")];
    let found = diagnostics_of_six_functions(&other_project);
    assert_eq!(marks(&found), ["untested-method@2", "untested-method@3", "untested-method@4"]);
    let message = found[0]["message"].as_str().unwrap();
    assert!(message.ends_with("no tests yet, so 3 more gaps in this file are not marked."), "{message}");
}

#[test]
fn with_one_test_in_the_project_every_gap_is_marked() {
    let found = diagnostics_of_six_functions(&[("shop/price.go", SOURCE), ("shop/tax_test.go", TAX_TEST)]);
    assert_eq!(marks(&found).len(), 6);
}

/// Types an unclosed call that mentions `Tax` and swallows its declaration, so that the engine no longer finds both
/// gaps.
fn break_source(shop: &mut Shop) {
    shop.await_gaps(&BOTH_GAPS);
    shop.client.edit(&shop.source.clone(), 2, range((3, 0), (3, 0)), "var rate = Tax(`\n\n");
}

const SHIFTED_GAPS: [&str; 2] = ["untested-method@6", "untested-method@13"];

#[test]
fn while_an_edit_does_not_parse_the_last_findings_move_with_their_text() {
    let mut shop = Shop::open();
    let source = shop.source.clone();
    break_source(&mut shop);
    assert_eq!(marks(&shop.client.pull(&source)), SHIFTED_GAPS);
    shop.client.edit(&source, 3, range((13, 0), (13, 0)), "  ");
    assert_eq!(shop.client.pull(&source)[1]["range"], range((13, 7), (13, 10)));

    shop.client.edit(&source, 4, range((3, 0), (12, 0)), "");
    assert_eq!(marks(&shop.client.pull(&source)), ["untested-method@4"]);
}

#[test]
fn half_a_test_changes_no_gap_in_another_file() {
    let mut shop = Shop::open();
    let source = shop.source.clone();
    let test = shop.uri("tax_test.go");
    shop.client.open(&test, TAX_TEST);
    shop.await_gaps(&[PRICE_GAP]);
    shop.client.edit(&test, 2, range((9, 0), (9, 0)), "shop.Price(1, [\n");
    assert_eq!(marks(&shop.client.pull(&source)), [PRICE_GAP]);
    shop.client.edit(&test, 3, range((9, 12), (9, 15)), ")");
    assert!(!marks(&shop.client.pull(&source)).contains(&PRICE_GAP.into()));
}

#[test]
fn saving_on_purpose_shows_what_is_found_in_the_text_as_it_is() {
    let mut shop = Shop::open();
    let source = shop.source.clone();
    let test = shop.uri("tax_test.go");
    shop.client.open(&test, TAX_TEST);
    shop.await_gaps(&[PRICE_GAP]);
    shop.client.edit(&test, 2, range((9, 0), (9, 0)), "shop.Price(1, [\n");
    let after_delay = 2;
    let manual = 1;
    for (reason, is_held) in [(after_delay, true), (manual, false)] {
        shop.client.notify("textDocument/willSave", json!({ "textDocument": { "uri": test }, "reason": reason }));
        assert_eq!(marks(&shop.client.pull(&source)).contains(&PRICE_GAP.into()), is_held);
    }
}

#[test]
fn a_test_that_appears_on_disk_counts_while_another_buffer_is_broken() {
    let mut shop = Shop::open();
    let other = shop.uri("other.go");
    shop.client.open(&other, "package shop\n");
    shop.await_gaps(&BOTH_GAPS);
    shop.client.pull(&other);
    shop.client.edit(&other, 2, range((1, 0), (1, 0)), "func (");
    shop.client.pull(&other);
    std::fs::write(shop.disk.path("tax_test.go"), TAX_TEST).unwrap();
    shop.await_gaps(&[PRICE_GAP]);
}

#[test]
fn lenses_stay_while_an_edit_does_not_parse() {
    let mut shop = Shop::open();
    let source = shop.source.clone();
    shop.client.open(&shop.uri("tax_test.go"), TAX_TEST);
    shop.await_gaps(&[PRICE_GAP]);
    shop.client.edit(&source, 2, range((3, 0), (3, 0)), "var rates = []int{(\n\n");
    let lenses = shop.client.result("textDocument/codeLens", json!({ "textDocument": { "uri": source } }));
    assert_eq!(lenses[0]["range"], range((13, 5), (13, 8)));
    assert_eq!(shop.client.result("codeLens/resolve", lenses[0].clone())["command"]["title"], "1 test");
}
