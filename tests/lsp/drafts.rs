//! Tab stops in new drafts.

use serde_json::{Value, json};

use crate::client::{Client, capabilities, uri};
use crate::shop::action_params;
use crate::support::TempProject;

const SOURCE: &str = r"export function fee(unit: 'kg' | '${é}\\', amount: number): number {
  switch (unit) {
    case 'kg': return Math.cbrt(amount);
    case '${é}\\': return Math.log(amount);
  }
}
";

/// Picks the action, and opens the new file after applying `change` to its text. Returns that text and the edits that
/// the server then sends.
fn generate(takes_snippets: bool, change: fn(&str) -> String) -> (String, Vec<Value>) {
    let disk =
        TempProject::with_files([("package.json", r#"{"devDependencies": {"vitest": "3"}}"#), ("fee.ts", SOURCE)]);
    let mut client_capabilities = capabilities();
    client_capabilities["workspace"]["workspaceEdit"]["snippetEditSupport"] = json!(takes_snippets);
    let mut client = Client::ready(&disk.path(""), client_capabilities);
    let fee = uri(&disk.path("fee.ts"));
    client.open(&fee, SOURCE);
    let action = client.result("textDocument/codeAction", action_params(&fee, 1))[1].clone();
    assert_eq!(action["title"], "Generate enum tests for `fee`");
    let resolved = client.result("codeAction/resolve", action);
    let text = change(resolved["edit"]["documentChanges"][1]["edits"][0]["newText"].as_str().unwrap());
    let test = uri(&disk.path("fee.test.ts"));
    client.open(&test, &text);
    client.result("workspace/executeCommand", resolved["command"].clone());
    client.await_method("window/showDocument");
    client
        .wait(|client| client.pushed(&test).iter().any(|it| it.to_string().contains("unfinished-test")).then_some(()));
    if takes_snippets && change("").is_empty() {
        client.await_method("workspace/applyEdit");
    }
    client.result("shutdown", Value::Null);
    (text, client.all("workspace/applyEdit").into_iter().cloned().collect())
}

#[test]
fn each_placeholder_becomes_a_tab_stop_with_its_own_text() {
    let (text, requests) = generate(true, str::to_owned);
    let edits = requests[0]["edit"]["documentChanges"][0]["edits"].as_array().unwrap();
    let replaced = |edit: &Value| {
        let at = |end: &str, key: &str| edit["range"][end][key].as_u64().unwrap() as usize;
        let line = text.lines().nth(at("start", "line")).unwrap();
        line.chars().take(at("end", "character")).skip(at("start", "character")).collect::<String>()
    };
    assert_eq!(
        edits.iter().map(replaced).collect::<Vec<_>>(),
        ["'TODO(lacuna): the expected result for kg'", r"'TODO(lacuna): the expected result for ${é}\\'"]
    );
    assert_eq!(
        edits.iter().map(|edit| edit["snippet"]["value"].as_str().unwrap()).collect::<Vec<_>>(),
        ["${1:'TODO(lacuna): the expected result for kg'}", r"${2:'TODO(lacuna): the expected result for \${é\}\\\\'}"]
    );
}

#[test]
fn a_client_without_snippets_is_sent_none() {
    assert_eq!(generate(false, str::to_owned).1.len(), 0);
}

#[test]
fn a_draft_that_has_moved_is_left_alone() {
    assert_eq!(generate(true, |text| format!("\n{text}")).1.len(), 0);
}
