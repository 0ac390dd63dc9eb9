//! The count of tests above a function, and where it leads.

use serde_json::{Value, json};

use crate::client::{Client, capabilities, range, server, uri};
use crate::project::Project;
use crate::shop::{self, MODULE, SOURCE, TAX_TEST};

const REFRESH: &str = "workspace/codeLens/refresh";
const SECOND_TEST: &str = "func TestTaxOfNothing(t *testing.T) { shop.Tax(0) }\n";

fn shop_with(tests: &str, capabilities: Value) -> Project {
    let mut project =
        Project::for_client(&[("go.mod", MODULE), ("price.go", SOURCE), ("price_test.go", tests)], capabilities);
    project.at("price.go", "Tax");
    project
}

fn refreshing() -> Value {
    let mut able = capabilities();
    able["workspace"]["codeLens"] = json!({ "refreshSupport": true });
    able
}

fn list(client: &mut Client, uri: &str) -> Value {
    client.result("textDocument/codeLens", json!({ "textDocument": { "uri": uri } }))
}

fn tax_lens(project: &mut Project) -> Value {
    let source = project.uri("price.go");
    list(&mut project.client, &source)[0].clone()
}

fn tax_command(project: &mut Project) -> Value {
    let lens = tax_lens(project);
    project.client.result("codeLens/resolve", lens)["command"].clone()
}

#[test]
fn only_a_reached_function_has_a_lens_and_it_leads_to_its_one_test() {
    let mut project = shop_with(TAX_TEST, capabilities());
    let source = project.uri("price.go");
    let lenses = list(&mut project.client, &source);
    assert_eq!(project.places(&json!([{ "uri": source, "range": lenses[0]["range"] }])), ["price.go:12"]);
    assert_eq!((lenses.get(1), lenses[0].get("command")), (None, None));
    let command = tax_command(&mut project);
    assert_eq!(command["title"], "1 test");
    project.client.result("workspace/executeCommand", command);
    assert_eq!(project.shown(), "price_test.go:9");
}

#[test]
fn of_several_tests_the_user_picks_one_while_the_server_goes_on() {
    let mut project = shop_with(&[TAX_TEST, SECOND_TEST].concat(), capabilities());
    project.client.unanswered.push("window/showMessageRequest");
    let command = tax_command(&mut project);
    assert_eq!(command["title"], "2 tests");
    project.client.result("workspace/executeCommand", command);
    let question = project.client.await_method("window/showMessageRequest");
    let choices = ["TestTaxIsAFifth (price_test.go:9)", "TestTaxOfNothing (price_test.go:14)"];
    assert_eq!(question["params"]["actions"], json!(choices.map(|title| json!({ "title": title }))));
    project.client.send(json!({ "id": question["id"], "result": { "title": choices[1] } }));
    assert_eq!(project.shown(), "price_test.go:14");
}

#[test]
fn a_plugin_gets_the_locations_and_nothing_is_shown() {
    let mut project = shop_with(&[TAX_TEST, SECOND_TEST].concat(), capabilities());
    let mut origin = project.at("price.go", "Tax");
    origin["show"] = json!(false);
    let tests = project.run("lacuna.goToTests", origin.clone());
    assert_eq!(project.places(&tests), ["price_test.go:9", "price_test.go:14"]);
    assert_eq!(tests[0]["name"], "TestTaxIsAFifth");
    assert_eq!(project.run("lacuna.jump", origin), tests);
    // This command's message arrives after anything that the first two commands would have sent.
    let untested = project.at("price.go", "Price");
    assert_eq!(project.run("lacuna.goToTests", untested), json!([]));
    assert_eq!(project.client.await_method("window/showMessage")["params"]["message"], "No test reaches `Price`.");
    assert_eq!(
        project.client.all("window/showDocument").len() + project.client.all("window/showMessageRequest").len(),
        0
    );
}

#[test]
fn a_lens_follows_its_function_and_is_refused_once_that_is_gone() {
    let mut project = shop_with(TAX_TEST, capabilities());
    let lens = tax_lens(&mut project);
    let source = project.uri("price.go");
    project.client.edit(&source, 2, range((1, 0), (1, 0)), "\n\n\n");
    assert_eq!(project.client.result("codeLens/resolve", lens.clone())["command"]["title"], "1 test");
    project.client.edit(&source, 3, range((14, 0), (17, 0)), "");
    assert_eq!(project.client.response("codeLens/resolve", lens)["error"]["code"], -32801);
}

#[test]
fn a_client_that_can_refresh_is_told_when_reach_changes() {
    for (able, expected) in [(refreshing(), 1), (capabilities(), 0)] {
        let mut project = shop_with(TAX_TEST, able);
        let source = project.uri("price.go");
        let tests = project.uri("price_test.go");
        project.at("price_test.go", "Tax");
        project.client.edit(&tests, 2, range((1, 0), (1, 0)), "// A comment changes no count.");
        project.client.await_message(|it| it["params"]["uri"] == tests && it["params"]["version"] == 2);
        project.client.edit(&tests, 3, range((9, 0), (9, 0)), "shop.Price(1);");
        project.client.wait(|client| (client.all(REFRESH).len() >= expected).then_some(()));
        assert_eq!(list(&mut project.client, &source).as_array().unwrap().len(), 2);
        assert_eq!(project.client.all(REFRESH).len(), expected);
    }
}

#[test]
#[cfg(unix)]
fn nothing_is_said_until_the_index_is_whole() {
    let disk = shop::files();
    let gate = shop::Gate::at(disk.path("slow/.ignore"));
    let source = uri(&disk.path("price.go"));
    let mut client = Client::spawn(&mut server());
    client.initialize(&[&disk.path("")], refreshing());
    client.open(&source, SOURCE);
    client.open(&uri(&disk.path("price_test.go")), TAX_TEST);
    let at = json!({ "textDocument": { "uri": source }, "uri": source, "position": { "line": 11, "character": 6 } });
    assert_eq!(list(&mut client, &source), json!([]));
    assert_eq!(client.result("textDocument/hover", at.clone()), Value::Null);
    let jump = json!({ "command": "lacuna.jump", "arguments": [at] });
    assert_eq!(client.result("workspace/executeCommand", jump), json!([]));
    let told = client.await_method("window/showMessage");
    assert_eq!(told["params"]["message"], "The workspace is still being indexed. Try again in a moment.");
    gate.open();
    client.await_method(REFRESH);
    assert_eq!(list(&mut client, &source)[0]["range"], range((11, 5), (11, 8)));
}
