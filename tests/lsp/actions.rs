//! Code actions and commands that write tests.

use serde_json::{Value, json};

use crate::client::{Client, capabilities, marks, range, server, uri};
use crate::shop::{self, BOTH_GAPS, PRICE_GAP, SOURCE, Shop, TAX_GAP, action_params};
use crate::support::TempProject;

const OLD_TESTS: &str = "package shop\n\n// Notes on café prices 😀\n";

fn list(client: &mut Client, params: Value) -> Vec<Value> {
    serde_json::from_value(client.result("textDocument/codeAction", params)).unwrap()
}

fn price_action(shop: &mut Shop) -> Value {
    list(&mut shop.client, action_params(&shop.source, 5)).remove(0)
}

fn resolved_price_action(shop: &mut Shop) -> Value {
    let action = price_action(shop);
    shop.client.result("codeAction/resolve", action)
}

fn run(client: &mut Client, command: &Value) {
    client.result("workspace/executeCommand", command.clone());
}

fn told(client: &mut Client) -> String {
    client.await_method("window/showMessage")["params"]["message"].as_str().unwrap().into()
}

/// Applies edits that must all be insertions, with columns in UTF-16.
fn inserted(text: &str, edits: &Value) -> String {
    let mut lines: Vec<Vec<u16>> = text.split('\n').map(|line| line.encode_utf16().collect()).collect();
    for edit in edits.as_array().unwrap().iter().rev() {
        assert_eq!(edit["range"]["start"], edit["range"]["end"]);
        let [line, column] = ["line", "character"].map(|key| edit["range"]["start"][key].as_u64().unwrap() as usize);
        lines[line].splice(column..column, edit["newText"].as_str().unwrap().encode_utf16());
    }
    String::from_utf16(&lines.join(&u16::from(b'\n'))).unwrap()
}

#[track_caller]
fn assert_shows_a_test(client: &mut Client, uri: &str, text: &str) {
    let shown = client.await_method("window/showDocument")["params"].clone();
    assert_eq!((&shown["uri"], &shown["takeFocus"]), (&json!(uri), &json!(true)));
    let line = text.lines().nth(shown["selection"]["start"]["line"].as_u64().unwrap() as usize).unwrap();
    assert!(line.starts_with("func TestPrice"), "{line:?} in\n{text}");
}

#[test]
fn an_action_is_resolved_lazily_creates_the_test_file_and_shows_the_test() {
    let mut shop = Shop::open();
    let action = price_action(&mut shop);
    let test = shop.uri("price_test.go");
    assert_eq!(action["title"], "Write tests for `Price`");
    assert_eq!((&action["kind"], action.get("edit")), (&json!("quickfix"), None));
    assert_eq!(marks(&action["diagnostics"]), [PRICE_GAP]);

    let resolved = shop.client.result("codeAction/resolve", action.clone());
    let changes = &resolved["edit"]["documentChanges"];
    assert_eq!(changes[0], json!({ "kind": "create", "uri": test, "options": { "ignoreIfExists": true } }));
    assert_eq!(changes[1]["textDocument"], json!({ "uri": test, "version": null }));
    let text = inserted("", &changes[1]["edits"]);
    shop.client.open(&test, &text);
    run(&mut shop.client, &action["command"]);
    assert_shows_a_test(&mut shop.client, &test, &text);
    shop.await_gaps(&[TAX_GAP]);
    assert!(!shop.disk.path("price_test.go").exists());
}

#[test]
fn neovim_is_not_sent_the_final_line_break_that_it_adds_by_itself() {
    for (name, line_breaks) in [("Neovim", ""), ("Visual Studio Code", "\n")] {
        let disk = shop::files();
        let mut client = Client::spawn(&mut server());
        let source = uri(&disk.path("price.go"));
        client.result("initialize", json!({ "capabilities": capabilities(), "clientInfo": { "name": name } }));
        client.open(&source, SOURCE);
        client.await_indexings(1);
        let resolved = resolved_price_action(&mut Shop { client, disk, source });
        let text = inserted("", &resolved["edit"]["documentChanges"][1]["edits"]);
        assert_eq!(text.rsplit('}').next(), Some(line_breaks));
    }
}

#[test]
fn the_default_action_comes_first_and_boundaries_and_enums_have_their_own() {
    let source = "export function fee(size: 'small' | 'large', kg: number): number {
  if (kg < 1) throw new RangeError('too light');
  switch (size) {
    case 'small': return 3;
    case 'large': return 5;
  }
}
";
    let disk =
        TempProject::with_files([("package.json", r#"{"devDependencies": {"vitest": "3"}}"#), ("fee.ts", source)]);
    let mut client = Client::ready(&disk.path(""), capabilities());
    let fee = uri(&disk.path("fee.ts"));
    client.open(&fee, source);
    let titles: Vec<_> = list(&mut client, action_params(&fee, 1)).iter().map(|it| it["title"].clone()).collect();
    assert_eq!(titles[0], "Write tests for `fee`");
    assert_eq!(titles[1..3], ["boundary", "enum"].map(|it| format!("Generate {it} tests for `fee`")));
    assert_eq!(titles[3..], ["Generate verified tests for `fee` by running it"]);
}

#[test]
fn in_a_method_one_action_stands_for_its_class() {
    let source = "export class Post {
  fee(size: 'small' | 'large'): number {
    switch (size) {
      case 'small': return 3;
      case 'large': return 5;
    }
  }
  // Between the methods, the class is the innermost.
  days(kg: number): number {
    return kg > 20 ? 5 : 2;
  }
}
";
    let disk =
        TempProject::with_files([("package.json", r#"{"devDependencies": {"vitest": "3"}}"#), ("post.ts", source)]);
    let mut client = Client::ready(&disk.path(""), capabilities());
    let post = uri(&disk.path("post.ts"));
    client.open(&post, source);
    let mut titles = |line| {
        let all = list(&mut client, action_params(&post, line)).into_iter().map(|it| it["title"].clone());
        all.filter(|title| !title.as_str().unwrap().ends_with("by running it")).collect::<Vec<_>>()
    };
    assert_eq!(
        titles(2),
        ["Write tests for `Post.fee`", "Generate enum tests for `Post.fee`", "Write tests for `Post`"]
    );
    assert_eq!(
        titles(7),
        ["Write", "Generate boundary", "Generate enum"].map(|start| format!("{start} tests for `Post`"))
    );
}

#[test]
fn only_the_kinds_that_were_asked_for_are_listed() {
    let mut shop = Shop::open();
    for (only, expected) in [("quickfix", vec!["quickfix"]), ("refactor", vec!["refactor"]), ("source", vec![])] {
        let mut params = action_params(&shop.source, 4);
        params["context"]["only"] = json!([only]);
        let mut kinds: Vec<_> = list(&mut shop.client, params).iter().map(|it| it["kind"].clone()).collect();
        kinds.dedup();
        assert_eq!(kinds, expected);
    }
    assert_eq!(list(&mut shop.client, action_params(&shop.source, 0)).len(), 0);
}

#[test]
fn an_unsaved_test_file_is_extended_at_its_version() {
    let mut shop = Shop::open();
    let test = shop.uri("price_test.go");
    let old = format!("\u{feff}{OLD_TESTS}");
    shop.client.open(&test, "");
    shop.client.edit(&test, 7, range((0, 0), (0, 0)), &old);
    let resolved = resolved_price_action(&mut shop);
    let change = &resolved["edit"]["documentChanges"][0];
    assert_eq!(change["textDocument"], json!({ "uri": test, "version": 7 }));
    let text = inserted(&old, &change["edits"]);
    assert!(text.starts_with("\u{feff}package shop\n") && text.contains("\n// Notes on café prices 😀\n"), "{text}");
    run(&mut shop.client, &resolved["command"]);
    assert_shows_a_test(&mut shop.client, &test, &text);
}

#[test]
fn the_disk_is_looked_at_again_when_the_watcher_is_behind() {
    let mut silent_watcher = capabilities();
    silent_watcher["workspace"]["didChangeWatchedFiles"] = json!({ "dynamicRegistration": true });
    let mut shop = Shop::open_in(shop::files(), silent_watcher);
    for old in [OLD_TESTS.to_owned(), format!("// A licence.\n\n{OLD_TESTS}")] {
        let action = price_action(&mut shop);
        shop.disk.write("price_test.go", &old);
        let resolved = shop.client.result("codeAction/resolve", action);
        let text = inserted(&old, &resolved["edit"]["documentChanges"][0]["edits"]);
        assert_eq!(text.matches("package shop").count(), 1, "{text}");
        assert!(text.find("package shop") < text.find("import"), "{text}");
    }
    std::fs::remove_file(shop.disk.path("price_test.go")).unwrap();
    assert_eq!(resolved_price_action(&mut shop)["edit"]["documentChanges"][0]["kind"], "create");
}

#[test]
fn a_test_file_that_is_ignored_is_not_written_over() {
    let disk = shop::files();
    disk.write(".gitignore", "price_test.go\n");
    disk.write("price_test.go", OLD_TESTS);
    let mut shop = Shop::open_in(disk, capabilities());
    let resolved = resolved_price_action(&mut shop);
    assert_eq!(resolved.get("edit"), None);
    run(&mut shop.client, &resolved["command"]);
    assert!(told(&mut shop.client).contains("price_test.go is ignored"));
}

#[test]
fn an_action_from_before_an_edit_writes_nothing_and_says_why() {
    let mut shop = Shop::open();
    let action = price_action(&mut shop);
    let other = SOURCE.lines().skip(4).take(7).collect::<Vec<_>>().join("\n").replace("Price", "Other") + "\n";
    shop.client.edit(&shop.source, 2, range((4, 0), (4, 0)), &other);
    assert_eq!(shop.client.result("codeAction/resolve", action.clone()).get("edit"), None);
    run(&mut shop.client, &action["command"]);
    assert!(told(&mut shop.client).contains("the file has changed since the action was offered"));
}

#[test]
fn the_reason_for_declining_is_told_when_the_action_is_run() {
    let mut shop = Shop::open();
    let action = price_action(&mut shop);
    shop.client.open(&shop.uri("price_test.go"), "package shop\n\nfunc {{{\n");
    assert_eq!(shop.client.result("codeAction/resolve", action.clone()).get("edit"), None);
    assert_eq!(shop.client.all("window/showMessage").len(), 0);
    run(&mut shop.client, &action["command"]);
    let message = told(&mut shop.client);
    assert!(message.starts_with("No test was written: `Price`: ") && message.contains("syntax error"), "{message}");
}

#[test]
fn the_folder_of_a_new_test_is_made_when_the_action_is_run_and_not_before() {
    let source = "package shop;

public class Till {
    public static int price(int qty) {
        if (qty < 1) throw new IllegalArgumentException();
        return qty * 3;
    }
}
";
    let build = "<project><dependencies><dependency><groupId>org.junit.jupiter</groupId>\
                 <artifactId>junit-jupiter</artifactId></dependency></dependencies></project>";
    let disk = TempProject::with_files([("pom.xml", build), ("src/main/java/shop/Till.java", source)]);
    let mut client = Client::ready(&disk.path(""), capabilities());
    let till = uri(&disk.path("src/main/java/shop/Till.java"));
    client.open(&till, source);
    let action = list(&mut client, action_params(&till, 4)).remove(0);
    let resolved = client.result("codeAction/resolve", action);
    assert_eq!(resolved["edit"]["documentChanges"][0]["uri"], uri(&disk.path("src/test/java/shop/TillTest.java")));
    assert!(!disk.path("src/test").exists());
    run(&mut client, &resolved["command"]);
    assert!(disk.path("src/test/java/shop").is_dir());
}

#[test]
fn a_client_that_cannot_resolve_gets_the_edit_from_a_command() {
    let mut eager = capabilities();
    eager["textDocument"]["codeAction"]["resolveSupport"] = Value::Null;
    let mut shop = Shop::open_in(shop::files(), eager);
    let action = price_action(&mut shop);
    run(&mut shop.client, &action["command"]);
    let changes = shop.client.await_method("workspace/applyEdit")["params"]["edit"]["documentChanges"].clone();
    assert_eq!(changes[0]["options"], json!({ "ignoreIfExists": true }));
    let test = shop.uri("price_test.go");
    assert_shows_a_test(&mut shop.client, &test, &inserted("", &changes[1]["edits"]));
}

#[test]
fn a_client_that_can_do_next_to_nothing_gets_a_command_an_empty_file_and_plain_edits() {
    let mut shop = Shop::open_in(shop::files(), json!({ "window": { "workDoneProgress": true } }));
    let command = price_action(&mut shop);
    assert_eq!(command["command"], "lacuna.generate");
    run(&mut shop.client, &command);
    let edit = shop.client.await_method("workspace/applyEdit")["params"]["edit"].clone();
    assert!(inserted("", &edit["changes"][shop.uri("price_test.go")]).contains("func TestPrice"));
    assert_eq!(shop.disk.files()["price_test.go"], "");
    assert!(told(&mut shop.client).ends_with("price_test.go."));
}

#[test]
fn an_edit_that_the_client_refuses_is_reported_and_not_shown() {
    let mut shop = Shop::open();
    shop.client.unanswered.push("workspace/applyEdit");
    let command = json!({ "command": "lacuna.generate", "arguments": [shop.price_order()] });
    run(&mut shop.client, &command);
    let id = shop.client.await_method("workspace/applyEdit")["id"].clone();
    shop.client.send(json!({ "id": id, "result": { "applied": false, "failureReason": "read-only" } }));
    assert_eq!(told(&mut shop.client), "The editor did not insert the tests: read-only");
    assert_eq!(shop.client.all("window/showDocument").len(), 0);
    shop.await_gaps(&BOTH_GAPS);
}

#[test]
fn a_service_is_offered_tests_and_so_is_a_route_if_the_package_has_the_library() {
    let source = "import express from 'express';\nexport const app = express();\napp.get('/up', (req, res) => res.send());\n\
        export class UserService {\n  constructor(private mailer: Mailer) {}\n  greet() { this.mailer.send(); }\n}\n\
        interface Mailer { send(): void }\n";
    let offered = |libraries: &str| {
        let package = format!(r#"{{"devDependencies": {{{libraries}}}}}"#);
        let disk = TempProject::with_files([("package.json", package.as_str()), ("app.ts", source)]);
        let mut client = Client::ready(&disk.path(""), capabilities());
        let file = uri(&disk.path("app.ts"));
        client.open(&file, source);
        let mut params = [action_params(&file, 2), action_params(&file, 5)];
        params.iter_mut().for_each(|params| {
            let line = params["range"]["start"]["line"].as_u64().unwrap() as u32;
            params["range"] = range((line, 6), (line, 6));
        });
        let actions = params.into_iter().flat_map(|params| list(&mut client, params));
        let titles = actions.map(|action| action["title"].as_str().unwrap().to_owned());
        titles
            .filter(|title| title.contains("request") || title == "Write tests for `UserService.greet`")
            .collect::<Vec<_>>()
    };
    let titles = offered(r#""vitest": "2", "supertest": "7""#);
    assert_eq!(titles, ["Generate request tests for `GET /up`", "Write tests for `UserService.greet`"]);
    assert_eq!(offered(r#""vitest": "2""#), ["Write tests for `UserService.greet`"]);
}

#[test]
fn tests_are_offered_from_the_start_of_a_declarations_line() {
    let source = "export function tag(name: string): string {\n  return name.trim().toLowerCase();\n}\n";
    let mut project = crate::project::Project::of(&[crate::project::PACKAGE, ("tag.ts", source)]);
    let params = json!({ "textDocument": project.at("tag.ts", "export"), "range": range((0, 0), (0, 0)), "context": { "diagnostics": [] } });
    assert_eq!(project.client.result("textDocument/codeAction", params)[0]["title"], "Write tests for `tag`");
}
