//! The selection in a new draft.

use serde_json::Value;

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

#[test]
fn one_edit_inserts_the_drafts_and_the_first_placeholder_is_selected() {
    let disk =
        TempProject::with_files([("package.json", r#"{"devDependencies": {"vitest": "3"}}"#), ("fee.ts", SOURCE)]);
    let mut client = Client::ready(&disk.path(""), capabilities());
    let fee = uri(&disk.path("fee.ts"));
    client.open(&fee, SOURCE);
    let action = client.result("textDocument/codeAction", action_params(&fee, 1))[1].clone();
    assert_eq!(action["title"], "Generate enum tests for `fee`");
    let resolved = client.result("codeAction/resolve", action);
    let text = resolved["edit"]["documentChanges"][1]["edits"][0]["newText"].as_str().unwrap();
    client.result("workspace/executeCommand", resolved["command"].clone());

    let shown = client.await_message(|message| message["method"] == "window/showDocument");
    let at = |end: &str, key: &str| shown["params"]["selection"][end][key].as_u64().unwrap() as usize;
    let line = text.lines().nth(at("start", "line")).unwrap();
    assert_eq!(&line[at("start", "character")..at("end", "character")], "'TODO(lacuna): the expected result for kg'");
    client.result("shutdown", Value::Null);
    assert_eq!(client.all("workspace/applyEdit").len(), 0);
}
