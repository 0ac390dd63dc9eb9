//! Changes on disk, seen by the server's own watcher or by the client's.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, capabilities, marks, server, uri};
use crate::shop::{self, BOTH_GAPS, PRICE_GAP, SOURCE, Shop, TAX_GAP, TAX_TEST};
use crate::support::TempProject;

fn watching() -> Value {
    let mut capabilities = capabilities();
    capabilities["workspace"]["didChangeWatchedFiles"] = json!({ "dynamicRegistration": true });
    capabilities
}

/// Writes one more test, and waits for its effect: by then every earlier change has been seen.
fn await_earlier_changes(shop: &mut Shop) {
    let marker = shop.uri("marker.go");
    shop.client.open(&marker, "package shop\n\nfunc Fee(net int) int { return net / 5 }\n");
    shop.client.await_marks(&marker, &["untested-method@2"]);
    shop.disk.write("marker_test.go", TAX_TEST.replace("Tax", "Fee"));
    shop.client.await_marks(&marker, &[]);
}

#[test]
fn a_test_that_is_written_changed_renamed_and_deleted() {
    let mut shop = Shop::open();
    shop.await_gaps(&BOTH_GAPS);
    shop.disk.write("tax_test.go", TAX_TEST);
    shop.await_gaps(&[PRICE_GAP]);
    shop.disk.write("tax_test.go", "package shop_test\n");
    shop.await_gaps(&BOTH_GAPS);
    shop.disk.write("saved.tmp", TAX_TEST);
    fs::rename(shop.disk.path("saved.tmp"), shop.disk.path("tax_test.go")).unwrap();
    shop.await_gaps(&[PRICE_GAP]);
    fs::remove_file(shop.disk.path("tax_test.go")).unwrap();
    shop.await_gaps(&BOTH_GAPS);
}

#[test]
fn a_folder_that_is_made_moved_deleted_and_made_again() {
    let mut shop = Shop::open();
    shop.disk.write("a/deep/tax_test.go", TAX_TEST);
    shop.await_gaps(&[PRICE_GAP]);
    fs::rename(shop.disk.path("a"), shop.disk.path(".away")).unwrap();
    shop.await_gaps(&BOTH_GAPS);
    fs::rename(shop.disk.path(".away"), shop.disk.path("b")).unwrap();
    shop.await_gaps(&[PRICE_GAP]);
    fs::rename(shop.disk.path("b"), shop.disk.path("c")).unwrap();
    await_earlier_changes(&mut shop);
    shop.disk.write("c/deep/tax_test.go", "package shop_test\n");
    shop.await_gaps(&BOTH_GAPS);
    fs::remove_dir_all(shop.disk.path("c")).unwrap();
    shop.disk.write("c/deep/tax_test.go", TAX_TEST);
    shop.await_gaps(&[PRICE_GAP]);
    fs::remove_dir_all(shop.disk.path("c")).unwrap();
    shop.await_gaps(&BOTH_GAPS);
}

#[test]
fn what_a_scan_leaves_out_is_left_out_when_it_appears_later() {
    let disk = shop::files();
    disk.write(".gitignore", "out/\n");
    disk.write("pom.xml", "<project/>");
    let mut shop = Shop::open_in(disk, capabilities());
    for folder in ["out", "node_modules/shop", ".git", "target"] {
        shop.disk.write(format!("{folder}/tax_test.go"), TAX_TEST);
    }
    await_earlier_changes(&mut shop);
    assert_eq!(marks(&shop.client.pull(&shop.source)), BOTH_GAPS);
    shop.disk.write("aim/target/tax_test.go", TAX_TEST);
    shop.await_gaps(&[PRICE_GAP]);
}

#[test]
fn a_changed_ignore_file_takes_effect_on_closed_and_open_files() {
    let disk = shop::files();
    disk.write("checks/tax_test.go", TAX_TEST);
    let mut shop = Shop::open_in(disk, capabilities());
    shop.await_gaps(&[PRICE_GAP]);
    shop.disk.write(".gitignore", "checks/\n");
    shop.await_gaps(&[PRICE_GAP, TAX_GAP]);
    shop.disk.write(".gitignore", "price.go\n");
    shop.await_gaps(&[]);
    fs::remove_file(shop.disk.path(".gitignore")).unwrap();
    shop.await_gaps(&[PRICE_GAP]);
}

#[test]
fn an_open_buffer_outlasts_whatever_happens_to_its_file() {
    let disk = shop::files();
    disk.write("checks/tax_test.go", "package shop_test\n");
    let mut shop = Shop::open_in(disk, capabilities());
    shop.client.open(&shop.uri("checks/tax_test.go"), TAX_TEST);
    shop.await_gaps(&[PRICE_GAP]);
    shop.disk.write("price.go", "package shop\n");
    fs::remove_dir_all(shop.disk.path("checks")).unwrap();
    await_earlier_changes(&mut shop);
    assert_eq!(marks(&shop.client.pull(&shop.source)), [PRICE_GAP]);
}

#[test]
fn a_client_that_can_watch_is_asked_to_and_is_listened_to() {
    let mut shop = Shop::open_in(shop::files(), watching());
    let registration = shop.client.await_method("client/registerCapability");
    assert_eq!(registration["params"]["registrations"][0]["method"], "workspace/didChangeWatchedFiles");
    let created = 1;
    let deleted = 3;
    let report = |shop: &mut Shop, kind: u8| {
        let changes = json!([{ "uri": shop.uri("checks"), "type": kind }]);
        shop.client.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    };
    shop.disk.write("checks/tax_test.go", TAX_TEST);
    report(&mut shop, created);
    shop.await_gaps(&[PRICE_GAP]);
    fs::remove_dir_all(shop.disk.path("checks")).unwrap();
    report(&mut shop, deleted);
    shop.await_gaps(&BOTH_GAPS);
}

#[test]
fn the_server_watches_when_the_client_refuses_to() {
    let disk = shop::files();
    let mut client = Client::spawn(&mut server());
    let source = uri(&disk.path("price.go"));
    client.unanswered.push("client/registerCapability");
    client.initialize(&[&disk.path("")], watching());
    client.open(&source, SOURCE);
    client.await_marks(&source, &BOTH_GAPS);
    let id = client.await_method("client/registerCapability")["id"].clone();
    client.send(json!({ "id": id, "error": { "code": -32601, "message": "no" } }));
    disk.write("tax_test.go", TAX_TEST);
    client.await_marks(&source, &[PRICE_GAP]);
}

#[test]
fn the_server_watches_the_part_of_a_repository_that_is_outside_the_clients_folder() {
    let disk = shop::files();
    disk.write("docs/readme.md", "");
    let mut client = Client::ready(&disk.path("docs"), watching());
    let source = uri(&disk.path("price.go"));
    client.open(&source, SOURCE);
    client.await_marks(&source, &BOTH_GAPS);
    disk.write("tax_test.go", TAX_TEST);
    client.await_marks(&source, &[PRICE_GAP]);
}

#[test]
fn a_library_that_is_added_to_a_build_file_is_used_at_once() {
    let source =
        "export function fee(kg: number) {\n  if (kg < 1) throw new RangeError('light');\n  return kg * 2;\n}\n";
    let disk =
        TempProject::with_files([("package.json", r#"{"devDependencies": {"vitest": "3"}}"#), ("fee.ts", source)]);
    let mut client = Client::ready(&disk.path(""), watching());
    let fee = uri(&disk.path("fee.ts"));
    client.open(&fee, source);
    let offers_property = |client: &mut Client| {
        let actions = client.result("textDocument/codeAction", shop::action_params(&fee, 1));
        actions.as_array().unwrap().iter().any(|action| action["title"] == "Generate property tests for `fee`")
    };
    assert!(!offers_property(&mut client));
    disk.write("package.json", r#"{"devDependencies": {"vitest": "3", "fast-check": "3"}}"#);
    // The effect of this file shows when the changes have been processed.
    disk.write("fee.test.ts", "import { it } from 'vitest';\nimport { fee } from './fee';\nit('a', () => fee(1));\n");
    let changes = ["package.json", "fee.test.ts"].map(|file| json!({ "uri": uri(&disk.path(file)), "type": 2 }));
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    client.await_message(|message| message["params"]["diagnostics"].to_string().contains("untested-boundary"));
    assert!(offers_property(&mut client));
}
