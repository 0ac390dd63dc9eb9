//! Which files are indexed, and what is shown meanwhile.

use serde_json::json;

use crate::client::{Client, capabilities, folder, marks, server, uri};
use crate::shop::{self, BOTH_GAPS, EMPTY_TEST, MODULE, PRICE_GAP, SOURCE, Shop, TAX_TEST};
use crate::support::TempProject;

fn change_folders(client: &mut Client, added: &[&std::path::Path], removed: &[&std::path::Path]) {
    let [added, removed] = [added, removed].map(|paths| paths.iter().map(|path| folder(path)).collect::<Vec<_>>());
    client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": { "added": added, "removed": removed } }));
}

/// The gaps of a file that is opened without a workspace. `home` is both the home folder and a git root.
fn lone_gaps(home: &TempProject, source: &str) -> Vec<String> {
    let mut client = Client::spawn(server().env("HOME", home.path("")).env("USERPROFILE", home.path("")));
    client.initialize(&[], capabilities());
    let source = uri(&home.path(source));
    client.open(&source, SOURCE);
    client.await_indexings(1);
    marks(&client.pull(&source))
}

#[test]
fn indexing_shows_progress_whose_end_follows_the_diagnostics() {
    let disk = shop::files();
    let mut client = Client::spawn(&mut server());
    let source = uri(&disk.path("price.go"));
    client.result("initialize", json!({ "capabilities": capabilities(), "rootUri": uri(&disk.path("")) }));
    client.open(&source, SOURCE);
    client.notify("initialized", json!({}));
    client.await_indexings(1);
    let token = &client.all("window/workDoneProgress/create")[0]["token"];
    let steps = client.all("$/progress");
    assert!(steps.iter().all(|step| step["token"] == *token));
    assert_eq!(steps[0]["value"]["kind"], "begin");
    assert_eq!(marks(&client.pushed(&source).last().unwrap()["diagnostics"]), BOTH_GAPS);
}

#[test]
#[cfg(unix)]
fn until_the_index_is_whole_slop_is_shown_but_no_gap_and_no_action() {
    let disk = shop::files();
    let gate = shop::Gate::at(disk.path("slow/.ignore"));
    let source = uri(&disk.path("price.go"));
    let test = uri(&disk.path("price_test.go"));
    let mut client = Client::spawn(&mut server());
    client.initialize(&[&disk.path("")], capabilities());
    client.open(&source, SOURCE);
    client.open(&test, EMPTY_TEST);
    client.await_marks(&test, &["no-assertion@4"]);
    assert_eq!(client.pull(&source), json!([]));
    assert_eq!(client.result("textDocument/codeAction", shop::action_params(&source, 4)), json!([]));
    gate.open();
    client.await_marks(&source, &[PRICE_GAP]);
}

#[test]
#[cfg(unix)]
fn gaps_are_withheld_while_an_added_folder_is_indexed() {
    let other = TempProject::with_files([("readme.md", "")]);
    let mut shop = Shop::open();
    let gate = shop::Gate::at(other.path("slow/.ignore"));
    shop.await_gaps(&BOTH_GAPS);
    change_folders(&mut shop.client, &[&other.path("")], &[]);
    shop.await_gaps(&[]);
    gate.open();
    shop.await_gaps(&BOTH_GAPS);
}

#[test]
fn a_test_in_another_folder_counts_while_that_folder_is_open() {
    let other = TempProject::with_files([
        ("go.mod", "module example.com/checks\n\nrequire example.com/shop v1.0.0\n"),
        ("tax_test.go", TAX_TEST),
    ]);
    let mut shop = Shop::open();
    shop.await_gaps(&BOTH_GAPS);
    change_folders(&mut shop.client, &[&other.path("")], &[]);
    shop.await_gaps(&[PRICE_GAP]);
    change_folders(&mut shop.client, &[], &[&other.path("")]);
    shop.await_gaps(&BOTH_GAPS);
}

#[test]
fn the_workspace_of_a_folder_is_its_git_root() {
    let disk = TempProject::with_files([("go.mod", "module example.com\n"), ("shop/price.go", SOURCE)]);
    disk.write("checks/tax_test.go", TAX_TEST);
    let mut client = Client::ready(&disk.path("shop"), capabilities());
    let source = uri(&disk.path("shop/price.go"));
    client.open(&source, SOURCE);
    assert_eq!(marks(&client.pull(&source)), [PRICE_GAP]);
}

#[test]
fn a_folder_that_its_repository_ignores_is_a_workspace_of_its_own() {
    let disk = TempProject::with_files([(".gitignore", "*\n"), ("try/go.mod", MODULE), ("try/tax_test.go", TAX_TEST)]);
    let mut client = Client::ready(&disk.path("try"), capabilities());
    let source = uri(&disk.path("try/price.go"));
    client.open(&source, SOURCE);
    assert_eq!(marks(&client.pull(&source)), [PRICE_GAP]);
}

#[test]
fn a_lone_file_is_analysed_with_its_git_root() {
    let home = TempProject::with_files([("repo/.git/HEAD", ""), ("repo/shop/go.mod", MODULE)]);
    home.write("repo/checks/go.mod", "module example.com/checks\n\nrequire example.com/shop v1.0.0\n");
    home.write("repo/checks/tax_test.go", TAX_TEST);
    assert_eq!(lone_gaps(&home, "repo/shop/price.go"), [PRICE_GAP]);
}

#[test]
fn a_lone_file_outside_git_is_analysed_with_the_folder_of_its_build_file() {
    let home =
        TempProject::with_files([("code/go.mod", "module example.com\n"), ("code/checks/tax_test.go", TAX_TEST)]);
    assert_eq!(lone_gaps(&home, "code/shop/price.go"), [PRICE_GAP]);
}

#[test]
fn a_lone_file_in_the_home_folder_is_analysed_with_its_siblings_alone() {
    let home = TempProject::with_files([("go.mod", MODULE), ("checks/tax_test.go", TAX_TEST)]);
    assert_eq!(lone_gaps(&home, "price.go"), BOTH_GAPS);
    home.write("tax_test.go", EMPTY_TEST);
    assert_eq!(lone_gaps(&home, "price.go"), [PRICE_GAP]);
}

#[test]
fn an_open_file_that_is_no_part_of_the_workspace_gets_no_findings() {
    let mut shop = Shop::open();
    let installed = shop.uri("node_modules/shop/price_test.go");
    shop.client.open(&installed, EMPTY_TEST);
    assert_eq!(shop.client.pull(&installed), json!([]));
}

#[test]
#[cfg(unix)]
fn a_root_behind_a_symbolic_link_is_answered_through_the_link() {
    let disk = shop::files();
    let elsewhere = tempfile::tempdir().unwrap();
    let link = elsewhere.path().join("my café");
    std::os::unix::fs::symlink(disk.path(""), &link).unwrap();
    let mut client = Client::ready(&link, capabilities());
    let source = uri(&link.join("price.go"));
    client.open(&source, SOURCE);
    client.await_marks(&source, &BOTH_GAPS);
    disk.write("tax_test.go", TAX_TEST);
    client.await_marks(&source, &[PRICE_GAP]);

    let action = client.result("textDocument/codeAction", shop::action_params(&source, 4))[0].clone();
    let resolved = client.result("codeAction/resolve", action);
    assert_eq!(resolved["edit"]["documentChanges"][0]["uri"], uri(&link.join("price_test.go")));
}
