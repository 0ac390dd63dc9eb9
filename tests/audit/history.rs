//! `--save`, and the history that it keeps.

use std::fs;

use serde_json::json;

use crate::support::TempProject;
use crate::{SHOP, audit, columns, printed};

const HISTORY: &str = ".lacuna/history.jsonl";
/// A history file in the first format. Never change this fixture: users have such files, and they must stay readable.
const FORMAT_1: &str = include_str!("history-format-1.jsonl");

fn shop_with(history: impl AsRef<[u8]>) -> TempProject {
    let project = TempProject::with_files(SHOP);
    project.write(HISTORY, history);
    project
}

#[test]
fn saving_adds_a_line_and_changes_nothing_else() {
    let project = TempProject::with_files(SHOP);
    let before = project.files();
    audit(&project, &["--save"]);
    assert_eq!(columns(&audit(&project, &["--save"])["trend"], &["score"]), json!([[9], [9]]));
    let mut after = project.files();
    assert_eq!(after.remove(HISTORY).unwrap().lines().count(), 2);
    assert_eq!(after, before);
}

#[test]
fn format_1_opens_whole_however_an_editor_saved_it_and_keeps_what_is_unknown() {
    let crlf = format!("\u{feff}{}\r\n", FORMAT_1.replace('\n', "\r\n"));
    for text in [FORMAT_1, FORMAT_1.trim_end(), &crlf] {
        let project = shop_with(text);
        let trend = &audit(&project, &["--save"])["trend"];
        assert_eq!(columns(trend, &["score", "measure"]), json!([[31, "reach"], [58, "coverage"], [9, "reach"]]));
        assert_eq!(
            trend[0].to_string(),
            FORMAT_1.lines().next().unwrap().parse::<serde_json::Value>().unwrap().to_string()
        );
        assert!(project.files()[HISTORY].starts_with(text));
        assert!(printed(&project, &[]).contains("It was 9 on "));
    }
}

#[test]
fn each_path_has_a_trend_of_its_own() {
    let project = shop_with(FORMAT_1);
    project.write("src/billing/tax.ts", crate::TAX);
    assert_eq!(columns(&audit(&project, &["src/billing"])["trend"], &["score"]), json!([[12], [0]]));
}

#[test]
fn a_newer_or_damaged_history_is_refused_and_left_as_it_is() {
    let with = |line: &[u8]| [FORMAT_1.as_bytes(), line].concat();
    for (bytes, complaint) in [
        (with(br#"{"format":2}"#), "line 4 has format 2, which needs a newer release"),
        (with(br#"{"format":1,,}"#), "line 4 is damaged (it is not JSON)"),
        (with(br#"{"format":1}"#), "line 4 is damaged (missing field"),
        (with(b"[]"), "line 4 is damaged (it has no format)"),
        (with(b"\xff"), "it is not UTF-8"),
    ] {
        let project = shop_with(&bytes);
        let outcome = project.lacuna(&["audit", "--save"]);
        assert!(
            outcome.status == Some(2) && outcome.stderr.contains(complaint) && outcome.stderr.contains(HISTORY),
            "{outcome:#?}"
        );
        assert_eq!(fs::read(project.path(HISTORY)).unwrap(), bytes);
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_saved_through_a_link() {
    let project = TempProject::with_files(SHOP);
    let elsewhere = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(elsewhere.path(), project.path(".lacuna")).unwrap();
    assert!(project.lacuna(&["audit", "--save"]).stderr.contains("it is a link"));
    assert_eq!(fs::read_dir(elsewhere.path()).unwrap().count(), 0);
}

#[test]
fn a_line_that_is_cut_off_is_named_and_kept_and_the_others_count() {
    let whole = audit(&shop_with(FORMAT_1), &[])["trend"].as_array().unwrap().len();
    for cut in [&b"{"[..], br#"{"format":1,"commit":nu"#, b"{\"path\":\"caf\xc3", b"{\"format\":1\0\0"] {
        let bytes = [FORMAT_1.as_bytes(), cut].concat();
        let project = shop_with(&bytes);
        audit(&project, &["--save"]);
        let later = audit(&project, &[]);
        assert_eq!(later["trend"].as_array().unwrap().len(), whole + 1);
        assert_eq!(later["skipped"][0]["reason"], "line 4 is cut off, so the trend leaves it out");
        assert!(fs::read(project.path(HISTORY)).unwrap().starts_with(&bytes));
    }
}
