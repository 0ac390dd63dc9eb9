//! Reports in the hover, and the life of a run. The real runners are driven by `npm test`.

use serde_json::json;

use crate::project::Project;

const SOURCE: &str = "export function fee(isMember: boolean) {\n  return isMember ? 0 : extra();\n}\n\n\
                      export function extra() {\n  return Math.max(490, 0);\n}\n\n\
                      export function hidden() {\n  return Math.max(1, 0);\n}\n";
const TEST: &str = "import { expect, it } from 'vitest';\nimport { fee } from './fee';\n\n\
                    it('is free for members', () => {\n  expect(fee('member'.startsWith('m'))).toBe(0);\n});\n";
const REPORT: &str = "SF:fee.ts\nDA:2,1\nDA:6,0\nDA:10,1\nBRDA:2,0,0,1\nBRDA:2,0,1,0\nend_of_record\n";

#[test]
fn a_report_is_followed_as_it_comes_and_as_edits_outdate_it() {
    let mut project = Project::of(&[("fee.ts", SOURCE), ("fee.test.ts", TEST), (".gitignore", "coverage/")]);
    let grounds = |project: &mut Project, name: &str| {
        let text = project.hover("fee.ts", name)["contents"]["value"].as_str().unwrap().to_owned();
        text.lines().find(|line| line.starts_with("By static") || line.starts_with("Measured")).unwrap().to_owned()
    };
    let uri = project.uri("fee.ts");
    assert_eq!(grounds(&mut project, "extra() {"), "By static analysis.");
    project.client.await_marks(&uri, &["untested-method@8"]);

    project.disk.write("coverage/lcov.info", REPORT);
    project.client.await_marks(&uri, &["uncovered-branch@1", "untested-method@4"]);
    assert_eq!(grounds(&mut project, "extra() {"), "Measured: LCOV's report shows that it never ran.");
    assert_eq!(grounds(&mut project, "hidden"), "Measured: LCOV's report shows that it ran.");
    let lines = json!({ "tool": "LCOV", "covered": [9], "partial": [1], "uncovered": [5] });
    assert_eq!(project.client.result("lacuna/coverage", json!({ "uri": uri })), lines);

    let test = project.uri("fee.test.ts");
    project.client.open(&test, &format!("{TEST}// Not saved.\n"));
    project.client.await_marks(&uri, &["untested-method@8"]);
    assert_eq!(grounds(&mut project, "extra() {"), "By static analysis: LCOV's report is older than the code.");
    assert!(project.client.result("lacuna/coverage", json!({ "uri": uri })).is_null());
    project.client.close(&test);
    project.client.await_marks(&uri, &["uncovered-branch@1", "untested-method@4"]);
}

#[cfg(unix)]
#[test]
fn a_lens_from_before_an_edit_still_runs_its_own_test() {
    let event = |name| json!({ "Action": "pass", "Package": "a", "Test": name });
    let settings = "[commands]\ntest = ['sh', '-c', 'cat events']";
    let events = format!("{}\n{}\n", event("TestOld"), event("TestNew"));
    let [old, new] = ["Old", "New"].map(|name| format!("func Test{name}(t *testing.T) {{ t.Fail() }}\n"));
    let head = "package a\n\nimport \"testing\"\n\n";
    let test = format!("{head}{old}");
    let files = [("go.mod", "module a"), ("a_test.go", &test), ("lacuna.toml", settings), ("events", &events)];
    let mut project = Project::of(&files);
    project.at("a_test.go", "TestOld");
    let uri = project.uri("a_test.go");
    let lens = project.client.result("textDocument/codeLens", json!({ "textDocument": { "uri": uri } }))[0].take();

    let change = json!({ "textDocument": { "uri": uri, "version": 9 }, "contentChanges": [{ "text": format!("{head}{new}{old}") }] });
    project.client.notify("textDocument/didChange", change);
    project.client.result("workspace/executeCommand", lens["command"].clone());
    let message = project.client.await_message(|message| message["method"] == "window/showMessage");
    assert_eq!(message["params"]["message"], "TestOld passed in 0.00 s.");
}

#[cfg(unix)]
#[test]
fn a_run_ends_with_its_children_when_it_is_cancelled_or_the_server_leaves() {
    use std::process::Command;

    for is_cancelled in [true, false] {
        let notes = tempfile::tempdir().unwrap();
        let pipe = notes.path().join("started");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let settings = format!("[commands]\ntest = ['sh', '-c', 'echo $$ $PWD > {}; exec sleep 600']", pipe.display());
        let test = "package a\n\nimport \"testing\"\n\nfunc TestWaitsLong(t *testing.T) { t.Fail() }\n";
        let mut project = Project::of(&[("go.mod", "module a"), ("a_test.go", test), ("lacuna.toml", &settings)]);
        project.at("a_test.go", "TestWaits");
        let document = json!({ "uri": project.uri("a_test.go") });
        let lens =
            project.client.result("textDocument/codeLens", json!({ "textDocument": document }))[0]["command"].take();
        assert_eq!(lens["title"], "Run");
        project.client.result("workspace/executeCommand", lens);

        let note = std::fs::read_to_string(&pipe).unwrap();
        let (pid, copy) = note.trim().split_once(' ').unwrap();
        if is_cancelled {
            let begin = project.client.await_message(|message| message["params"]["value"]["cancellable"] == true);
            let token = &begin["params"]["token"];
            project.client.notify("window/workDoneProgress/cancel", json!({ "token": token }));
            project
                .client
                .await_message(|it| it["params"]["token"] == *token && it["params"]["value"]["kind"] == "end");
        } else {
            project.client.end_input();
            project.client.await_exit();
        }
        assert!(!Command::new("sh").args(["-c", "kill -0 $0", pid]).output().unwrap().status.success());
        assert!(!std::path::Path::new(copy).exists());
    }
}

#[test]
fn stale_marks_move_with_the_edits_and_leave_a_changed_function() {
    let mut project = Project::of(&[("fee.ts", SOURCE), ("fee.test.ts", TEST), (".gitignore", "coverage/")]);
    let uri = project.at("fee.ts", "export")["uri"].as_str().unwrap().to_owned();
    project.disk.write("coverage/lcov.info", REPORT);
    project.client.await_marks(&uri, &["uncovered-branch@1", "untested-method@4"]);
    let params = json!({ "uri": uri, "keepStale": true });
    assert_eq!(project.client.result("lacuna/coverage", params.clone())["uncovered"], json!([5]));

    project.client.edit(&uri, 2, crate::client::range((5, 0), (5, 0)), "  // The usual fee.\n");
    let lines = json!({ "tool": "LCOV", "covered": [10], "partial": [1], "uncovered": [6], "isStale": true });
    assert_eq!(project.client.result("lacuna/coverage", params.clone()), lines);
    project.client.edit(&uri, 3, crate::client::range((5, 0), (5, 0)), "  console.log();\n");
    let lines = json!({ "tool": "LCOV", "covered": [11], "partial": [1], "uncovered": [], "isStale": true });
    assert_eq!(project.client.result("lacuna/coverage", params), lines);
}
