//! Open documents: their edits, positions and diagnostics.

use serde_json::{Value, json};

use crate::client::{Client, capabilities, marks, range, server, uri};
use crate::shop::{self, BOTH_GAPS, EMPTY_TEST, PRICE_GAP, SOURCE, Shop, TAX_TEST};

fn pulling(can_refresh: bool) -> Value {
    let mut capabilities = capabilities();
    capabilities["textDocument"]["diagnostic"] = json!({});
    capabilities["workspace"]["diagnostics"] = json!({ "refreshSupport": can_refresh });
    capabilities
}

#[test]
fn typing_a_call_into_an_unsaved_test_closes_the_gap_and_deleting_it_opens_it_again() {
    let mut shop = Shop::open();
    let test = shop.uri("tax_test.go");
    shop.client.open(&test, &TAX_TEST.replace("shop.Tax(10)", ""));
    shop.await_gaps(&BOTH_GAPS);
    for (typed, letter) in (0..).zip("shop.Tax(10)".chars()) {
        shop.client.edit(&test, typed as i32 + 2, range((9, 11 + typed), (9, 11 + typed)), &letter.to_string());
    }
    shop.await_gaps(&[PRICE_GAP]);
    shop.client.edit(&test, 20, range((8, 0), (99, 0)), "");
    shop.await_gaps(&BOTH_GAPS);
}

#[test]
fn columns_are_in_the_negotiated_unit() {
    for (offered, chosen, width) in [(json!(["utf-16"]), "utf-16", 3), (json!(["utf-16", "utf-8"]), "utf-8", 6)] {
        let disk = shop::files();
        let mut client = Client::spawn(&mut server());
        let answer = client.initialize(&[&disk.path("")], json!({ "general": { "positionEncodings": offered } }));
        assert_eq!(answer["positionEncoding"], chosen);
        let test = uri(&disk.path("price_test.go"));
        client.open(&test, &EMPTY_TEST.replace("func", "/*é😀*/func"));
        let name = width + 9;
        client.edit(&test, 2, range((4, name + 4), (4, name + 10)), "Sums");
        assert_eq!(client.pull(&test)[0]["range"], range((4, name), (4, name + 11)));
    }
}

#[test]
fn a_byte_order_mark_in_a_buffer_takes_a_column() {
    let mut shop = Shop::open();
    let test = shop.uri("price_test.go");
    shop.client.open(&test, "\u{feff}package shop; import \"testing\"; func TestPricesAdd(t *testing.T) { Tax(1) }");
    assert_eq!(shop.client.pull(&test)[0]["range"], range((0, 38), (0, 51)));
    shop.client.edit(&test, 2, range((0, 32), (0, 33)), "\r\n");
    assert_eq!(shop.client.pull(&test)[0]["range"], range((1, 5), (1, 18)));
}

#[test]
fn only_the_line_ends_of_the_protocol_count() {
    let mut shop = Shop::open();
    let test = shop.uri("price_test.go");
    shop.client.open(&test, &format!("/* a\u{c}b\u{2028}c\rd */\r\n{}", EMPTY_TEST.replace('\n', "\r\n")));
    shop.client.edit(&test, 2, range((5, 99), (5, 99)), "\r\n");
    shop.client.edit(&test, 3, range((7, 0), (7, 0)), "  ");
    assert_eq!(shop.client.pull(&test)[0]["range"], range((7, 7), (7, 20)));
}

#[test]
fn a_change_without_a_range_replaces_the_text_and_later_ones_build_on_it() {
    let mut shop = Shop::open();
    let changes = json!([{ "text": format!("\n{SOURCE}") }, { "range": range((11, 0), (11, 0)), "text": "\n" }]);
    let params = json!({ "textDocument": { "uri": shop.source, "version": 2 }, "contentChanges": changes });
    shop.client.notify("textDocument/didChange", params);
    shop.await_gaps(&["untested-method@5", "untested-method@13"]);
    assert_eq!(shop.client.pushed(&shop.source).last().unwrap()["version"], 2);
}

#[test]
fn a_document_whose_diagnostics_stay_the_same_is_not_told_again() {
    let mut shop = Shop::open();
    let test = shop.uri("other_test.go");
    shop.await_gaps(&BOTH_GAPS);
    shop.client.open(&test, &EMPTY_TEST.replace("Tax(1)", "println(1)"));
    for line in 5..10 {
        shop.client.edit(&test, line, range((1, 0), (1, 0)), "\n");
        shop.client.await_marks(&test, &[&format!("no-assertion@{line}")]);
    }
    assert_eq!(shop.client.pushed(&shop.source).len(), 1);
}

#[test]
fn closing_clears_the_diagnostics_and_goes_back_to_the_disk() {
    let disk = shop::files();
    disk.write("tax_test.go", TAX_TEST);
    let mut shop = Shop::open_in(disk, capabilities());
    let test = shop.uri("tax_test.go");
    shop.client.open(&test, &EMPTY_TEST.replace("Tax(1)", "println(1)"));
    shop.await_gaps(&BOTH_GAPS);
    shop.client.await_marks(&test, &["no-assertion@4"]);
    shop.client.close(&test);
    assert_eq!(marks(&shop.client.pull(&shop.source)), [PRICE_GAP]);
    shop.client.await_marks(&test, &[]);
}

#[test]
fn a_buffer_that_was_never_saved_is_gone_once_closed() {
    let mut shop = Shop::open();
    let test = shop.uri("not/yet/tax_test.go");
    shop.client.open(&test, TAX_TEST);
    assert_eq!(marks(&shop.client.pull(&shop.source)), [PRICE_GAP]);
    shop.client.close(&test);
    assert_eq!(marks(&shop.client.pull(&shop.source)), BOTH_GAPS);
}

#[test]
fn a_client_that_pulls_is_told_to_refresh_and_is_pushed_nothing() {
    let mut shop = Shop::open_in(shop::files(), pulling(true));
    assert_eq!(marks(&shop.client.pull(&shop.source)), BOTH_GAPS);
    shop.client.open(&shop.uri("tax_test.go"), TAX_TEST);
    let refresh = shop.client.await_method("workspace/diagnostic/refresh");
    assert_eq!(refresh.get("params"), None);
    assert_eq!(marks(&shop.client.pull(&shop.source)), [PRICE_GAP]);
    assert_eq!(shop.client.all("textDocument/publishDiagnostics").len(), 0);
}

#[test]
fn pulling_is_offered_only_to_a_client_that_can_be_told_to_refresh() {
    for can_refresh in [true, false] {
        let answer = Client::spawn(&mut server()).initialize(&[], pulling(can_refresh));
        assert_eq!(answer.get("diagnosticProvider").is_some(), can_refresh);
    }
    Shop::open_in(shop::files(), pulling(false)).await_gaps(&BOTH_GAPS);
}

#[test]
fn a_skipped_file_gets_one_diagnostic_until_it_is_within_the_limits() {
    let mut shop = Shop::open();
    shop.client.edit(&shop.source, 2, range((1, 0), (1, 0)), &format!("//{}", "x".repeat(4 << 20)));
    shop.await_gaps(&["skipped@0"]);
    assert_eq!(shop.client.pull(&shop.source)[0]["message"], "This file is not analysed: larger than 4 MiB.");
    shop.client.edit(&shop.source, 3, range((1, 0), (2, 0)), "\n");
    shop.await_gaps(&BOTH_GAPS);
}
