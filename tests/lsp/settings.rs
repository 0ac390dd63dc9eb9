//! Settings from the editor and from `lacuna.toml`, and rules' pages in the hover.

use serde_json::{Value, json};

use crate::client::{Client, capabilities, folder, marks, range, server, uri};
use crate::project::Project;
use crate::support::TempProject;

const EMPTY_TEST: (&str, &str) =
    ("a_test.go", "package shop\n\nimport \"testing\"\n\nfunc TestTotalAddsTax(t *testing.T) {}\n");

/// The severity of the empty test's finding.
fn severity(client: &mut Client, uri: &str) -> Value {
    client.pull(uri)[0]["severity"].clone()
}

fn configure(client: &mut Client, settings: Value) {
    client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
}

fn started_with(disk: &TempProject, options: Value) -> (Client, String) {
    let mut client = Client::spawn(&mut server());
    let folders = [folder(&disk.path(""))];
    let params =
        json!({ "capabilities": capabilities(), "workspaceFolders": folders, "initializationOptions": options });
    client.result("initialize", params);
    client.notify("initialized", json!({}));
    let test = uri(&disk.path(EMPTY_TEST.0));
    client.open(&test, EMPTY_TEST.1);
    (client, test)
}

#[test]
fn the_editor_sets_levels_at_the_start_and_later() {
    let disk = TempProject::with_files([EMPTY_TEST]);
    let (mut client, test) = started_with(&disk, json!({ "rules": { "no-assertion": "error" } }));
    assert_eq!(severity(&mut client, &test), 1);
    for unrelated in [Value::Null, json!({ "gopls": {} })] {
        configure(&mut client, unrelated);
        assert_eq!(severity(&mut client, &test), 1);
    }
    configure(&mut client, json!({ "lacuna": { "rules": { "no-assertion": "off" } } }));
    client.await_marks(&test, &[]);
    configure(&mut client, json!({ "lacuna": {} }));
    assert_eq!(severity(&mut client, &test), 2);
}

#[test]
fn a_wrong_editor_setting_is_named_and_the_others_hold() {
    let disk = TempProject::with_files([EMPTY_TEST]);
    let (mut client, test) = started_with(&disk, json!({ "rules": { "tautolgy": "off", "no-assertion": "hint" } }));
    let message = client.await_method("window/showMessage")["params"]["message"].clone();
    assert_eq!(message, "Lacuna's editor settings: There is no rule `tautolgy`. Did you mean `tautology`?");
    assert_eq!(severity(&mut client, &test), 4);
}

#[test]
fn the_file_wins_over_the_editor_from_the_first_diagnostics_on() {
    let disk = TempProject::with_files([EMPTY_TEST, ("lacuna.toml", "[rules]\nno-assertion = \"info\"\n")]);
    let (mut client, test) = started_with(&disk, json!({ "rules": { "no-assertion": "error" } }));
    client.await_marks(&test, &["no-assertion@4"]);
    assert_eq!(client.pushed(&test)[0]["diagnostics"][0]["severity"], 3);
}

#[test]
fn the_file_is_followed_on_disk_and_its_faults_are_marked_while_it_is_closed() {
    let mut project = Project::of(&[EMPTY_TEST]);
    let test = project.uri(EMPTY_TEST.0);
    let settings = project.uri("lacuna.toml");
    project.at(EMPTY_TEST.0, "Test");
    project.client.await_marks(&test, &["no-assertion@4"]);

    project.disk.write("lacuna.toml", "[rules]\nno-assertion = \"off\"\ntautology = \"of\"\n");
    project.client.await_marks(&test, &[]);
    project.client.await_marks(&settings, &["settings@2"]);
    let fault = &project.client.pushed(&settings).pop().unwrap()["diagnostics"][0];
    assert_eq!(fault["message"], "There is no value `of`. Did you mean `off`?");
    assert_eq!((&fault["range"], &fault["severity"]), (&range((2, 12), (2, 16)), &json!(1)));

    std::fs::remove_file(project.disk.path("lacuna.toml")).unwrap();
    project.client.await_marks(&settings, &[]);
    project.client.await_marks(&test, &["no-assertion@4"]);
}

#[test]
fn an_unsaved_file_counts_until_it_is_closed() {
    let mut project = Project::of(&[EMPTY_TEST, ("lacuna.toml", "exclude = []\n[rule]\n")]);
    let test = project.uri(EMPTY_TEST.0);
    let settings = project.uri("lacuna.toml");
    project.at(EMPTY_TEST.0, "Test");
    project.at("lacuna.toml", "exclude");
    project.client.edit(&settings, 2, range((0, 11), (1, 6)), "\"a_test.go\"]");
    project.client.await_marks(&settings, &[]);
    assert_eq!(marks(&project.client.pull(&test)), [""; 0]);

    project.client.edit(&settings, 3, range((1, 0), (1, 0)), "\n[rul");
    project.client.await_marks(&settings, &["settings@2"]);
    assert_eq!(marks(&project.client.pull(&test)), [""; 0], "what is right in the file still holds");

    project.client.close(&settings);
    project.client.await_marks(&settings, &["settings@1"]);
    project.client.await_marks(&test, &["no-assertion@4"]);
}

#[test]
fn a_finding_and_its_hover_link_to_its_page() {
    let mut client_capabilities = capabilities();
    client_capabilities["textDocument"]["hover"] = json!({ "contentFormat": ["markdown"] });
    let mut project = Project::for_client(&[EMPTY_TEST], client_capabilities);
    let page = project.disk.lacuna(&["explain", "no-assertion", "--format", "json"]).json()["page"].clone();
    let hover = project.hover(EMPTY_TEST.0, "TotalAddsTax");
    let finding = project.client.pull(&project.uri(EMPTY_TEST.0))[0].clone();
    let address = finding["codeDescription"]["href"].as_str().unwrap();
    assert_eq!(hover["contents"]["value"], format!("More on [`no-assertion`]({address})"));
    let file = tower_lsp::lsp_types::Url::parse(address).unwrap().to_file_path().unwrap();
    assert!(std::fs::read_to_string(file).unwrap().contains(page.as_str().unwrap()));
    assert_eq!(hover["range"], range((4, 5), (4, 21)));
    assert_eq!(project.hover(EMPTY_TEST.0, "import"), Value::Null);
}

fn actions_at(project: &mut Project, file: &str, text: &str) -> Vec<Value> {
    let at = project.at(file, text);
    let range = json!({ "start": at["position"], "end": at["position"] });
    let params = json!({ "textDocument": at, "range": range, "context": { "diagnostics": [] } });
    serde_json::from_value(project.client.result("textDocument/codeAction", params)).unwrap()
}

#[test]
fn an_action_turns_a_rule_off_and_keeps_the_other_settings() {
    let settings = "# Ours.\r\nexclude = ['old/']\r\n\r\n[thresholds]\r\ncopy-paste = 5 # Few.\r\n";
    let mut project = Project::of(&[EMPTY_TEST, ("lacuna.toml", settings)]);
    let action = actions_at(&mut project, EMPTY_TEST.0, "TestTotal").pop().unwrap();
    assert_eq!(action["title"], "Turn `no-assertion` off in lacuna.toml");
    project.run("lacuna.turnOff", action["command"]["arguments"][0].clone());
    project.client.await_marks(&project.uri(EMPTY_TEST.0), &[]);
    let saved = std::fs::read_to_string(project.disk.path("lacuna.toml")).unwrap();
    assert_eq!(saved, format!("{settings}\r\n[rules]\r\nno-assertion = \"off\"\r\n"));
}

#[test]
fn a_folder_is_excluded_by_its_exact_name() {
    let mut project = Project::of(&[("[id]/a_test.go", EMPTY_TEST.1), ("i/a_test.go", EMPTY_TEST.1)]);
    project.run("lacuna.turnOff", json!({ "uri": project.uri("[id]") }));
    let found = project.disk.lacuna(&["check", "--format", "json"]).findings();
    assert_eq!(found.iter().map(|finding| &finding.0).collect::<Vec<_>>(), ["i/a_test.go"]);
}

#[test]
fn settings_that_do_not_parse_are_left_as_they_are() {
    let mut project = Project::of(&[EMPTY_TEST, ("lacuna.toml", "[rules")]);
    project.run("lacuna.turnOff", json!({ "uri": project.uri(EMPTY_TEST.0), "rule": "sleep" }));
    project.client.await_message(|message| message.to_string().contains("lacuna.toml does not parse"));
    assert_eq!(std::fs::read_to_string(project.disk.path("lacuna.toml")).unwrap(), "[rules");
}

#[test]
fn a_misspelt_setting_has_a_quick_fix() {
    let mut project = Project::of(&[EMPTY_TEST, ("lacuna.toml", "[rules]\nno-asertion = 'off'\n")]);
    let actions = actions_at(&mut project, "lacuna.toml", "asertion");
    assert_eq!(actions[0]["title"], "Change to `no-assertion`");
    assert_eq!(actions[0]["edit"]["documentChanges"][0]["edits"][0]["newText"], "no-assertion");
}
