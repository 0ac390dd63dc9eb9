//! What the server offers to plugins beyond the protocol: the workspace's gaps, and its status.

use serde_json::{Value, json};

use crate::client::{Client, capabilities, marks, range, server, uri};
use crate::project::Project;
use crate::shop::{self, BOTH_GAPS, MODULE, PRICE_GAP, SOURCE, Shop, TAX_TEST};

fn taking_status() -> Value {
    let mut capabilities = capabilities();
    capabilities["experimental"] = json!({ "lacunaStatus": true });
    capabilities
}

#[test]
fn gaps_are_listed_for_closed_files_and_follow_unsaved_tests() {
    let mut project = Project::of(&[("go.mod", MODULE), ("price.go", SOURCE), ("doc.go", "package shop\n")]);
    let files = project.client.result("lacuna/gaps", json!({}));
    assert_eq!(files.as_array().unwrap().len(), 1);
    assert_eq!(files[0]["uri"], project.uri("price.go"));
    assert_eq!(marks(&files[0]["gaps"]), BOTH_GAPS);
    assert_eq!(files[0]["gaps"][1]["symbol"], "Tax");

    project.client.open(&project.uri("tax_test.go"), TAX_TEST);
    assert_eq!(marks(&project.client.result("lacuna/gaps", json!({}))[0]["gaps"]), [PRICE_GAP]);
}

#[test]
fn a_gap_carries_the_order_for_its_test() {
    let mut shop = Shop::open();
    let order = shop.client.result("lacuna/gaps", json!({}))[0]["gaps"][0]["order"].clone();
    shop.client.result("workspace/executeCommand", json!({ "command": "lacuna.generate", "arguments": [order] }));
    let edit = shop.client.await_method("workspace/applyEdit").to_string();
    assert!(edit.contains("price_test.go") && edit.contains("Price("), "{edit}");
}

#[cfg(unix)]
#[test]
fn folders_narrow_the_list_and_give_its_spelling() {
    let mut project = Project::of(&[("go.mod", MODULE), ("a/price.go", SOURCE), ("b/price.go", SOURCE)]);
    let elsewhere = tempfile::tempdir().unwrap();
    let link = elsewhere.path().join("café shop");
    std::os::unix::fs::symlink(project.disk.path("b"), &link).unwrap();
    let files = project.client.result("lacuna/gaps", json!({ "folders": [uri(&link)] }));
    assert_eq!(files.as_array().unwrap().len(), 1);
    assert_eq!(files[0]["uri"], uri(&link.join("price.go")));
}

#[test]
fn the_status_goes_from_indexing_to_counts_that_follow_edits() {
    let disk = shop::files();
    let mut client = Client::spawn(&mut server());
    client.initialize(&[&disk.path("")], taking_status());
    let await_status = |client: &mut Client, status: Value| {
        client.wait(|client| client.all("lacuna/status").last().filter(|&&last| *last == status).map(drop));
    };
    await_status(&mut client, json!({ "state": "ready", "files": 1, "tests": 0 }));
    assert_eq!(*client.all("lacuna/status")[0], json!({ "state": "indexing" }));

    let test = uri(&disk.path("tax_test.go"));
    client.open(&test, TAX_TEST);
    await_status(&mut client, json!({ "state": "ready", "files": 2, "tests": 1 }));
    client.edit(&test, 2, range((1, 0), (99, 0)), "");
    await_status(&mut client, json!({ "state": "ready", "files": 2, "tests": 0 }));
}

#[test]
fn a_client_that_did_not_ask_gets_no_status() {
    let mut shop = Shop::open();
    shop.await_gaps(&BOTH_GAPS);
    assert!(shop.client.all("lacuna/status").is_empty());
}

#[test]
fn gaps_can_be_listed_by_risk_with_weak_tests_last() {
    let small = "package a\n\nfunc Half(n int) int {\n\tm := n / 2\n\treturn m\n}\n";
    let idle = "package a\n\nimport \"testing\"\n\nfunc TestIdle(t *testing.T) {}\n";
    let mut project =
        Project::of(&[("go.mod", MODULE), ("a/a_test.go", idle), ("a/half.go", small), ("price.go", SOURCE)]);
    let files = project.client.result("lacuna/gaps", json!({ "byRisk": true, "weakTests": true }));
    let listed: Vec<_> =
        files.as_array().unwrap().iter().map(|file| (file["uri"].clone(), file["isTest"] == true)).collect();
    let expected = [("price.go", false), ("a/half.go", false), ("a/a_test.go", true)];
    assert_eq!(listed, expected.map(|(file, is_test)| (json!(project.uri(file)), is_test)));
}

#[test]
fn the_button_of_a_gap_that_no_test_can_call_says_so() {
    let source = "declare function register(it: object): void;\n\nregister({\n  build: (size: number) => {\n    \
                  const twice = size * 2;\n    return { twice };\n  },\n});\n";
    let mut project = Project::of(&[crate::project::PACKAGE, ("wiring.ts", source)]);
    project.at("wiring.ts", "build");
    let order = project.client.result("lacuna/gaps", json!({}))[0]["gaps"][0]["order"].clone();
    project.run("lacuna.generate", order);
    let message = project.client.await_method("window/showMessage").to_string();
    assert!(message.contains("build`") && message.contains("Test it through"), "{message}");
}
