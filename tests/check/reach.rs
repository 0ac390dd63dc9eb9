//! `lacuna explain FILE::symbol`, and the files that `check` reads only in part.

use serde_json::json;

use crate::refusal;
use crate::support::TempProject;

const SOURCE: &str = "export class Till {
  open(quietly: boolean) { return quietly ? 0 : ring() }
  count() { return sum() }
  shut() { return 0 * 1 }
}
function ring() { return 1 + 1 }
function sum() { return 2 + 2 }
";
const TEST: &str = "import { it } from 'vitest'
import { Till } from './till'
it('opens', () => { new Till().open(true) })
it('shuts', () => { (JSON.parse('') as any).shut(new Till()) })
";

fn project() -> TempProject {
    TempProject::with_files([("package.json", "{}"), ("till.ts", SOURCE), ("till.test.ts", TEST)])
}

#[test]
fn explain_gives_the_chain_from_a_test_or_what_is_in_the_way() {
    let project = project();
    let explain = |symbol: &str| project.lacuna(&["explain", &format!("till.ts::{symbol}")]).stdout;
    assert_eq!(
        explain("open"),
        "`Till.open` is reached:\n  the test `opens` runs (till.test.ts:3)\n  `Till.open` runs (till.ts:2)\n"
    );
    assert_eq!(
        explain("sum"),
        "`sum` is not reached:\n  `Till.count` calls it, but no test reaches that (till.ts:3)\n"
    );
    assert_eq!(explain("count"), "`Till.count` is not reached:\n  nothing calls it\n");
    assert!(explain("ring").ends_with("rule out (till.ts:2)\n"), "{}", explain("ring"));
    assert!(refusal(&project, &["explain", "till.ts::pay"]).contains("no function or type `pay`"));
}

#[test]
fn explain_marks_the_step_that_is_assumed() {
    let explained = project().lacuna(&["explain", "till.ts::shut", "--format", "json"]).json();
    let function = &explained["functions"][0];
    assert_eq!((&function["symbol"], &function["reached"]), (&json!("Till.shut"), &json!(true)));
    let assumed =
        json!({ "text": "`shut` is used on a value of unknown type", "path": null, "line": null, "assumed": true });
    assert_eq!(function["steps"][1], assumed);
}

#[test]
fn check_names_a_file_with_a_syntax_error() {
    let project = project();
    project.write("broken.ts", "export function pay( {\n");
    assert_eq!(project.lacuna(&["check", "--format", "json"]).json()["partlyRead"], json!(["broken.ts"]));
    assert!(project.lacuna(&["check"]).stdout.contains("Read broken.ts only in part"));
}
