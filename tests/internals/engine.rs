//! Seeded tests that run the engine on randomly damaged copies of the case projects.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use itertools::Itertools;
use lacuna_engine::Snapshot;
use lacuna_ir::Finding;

use crate::testing::invariants::{self, Files, change};
use crate::testing::random_edits::{cases, edit, rounds};

/// How many findings truncating a file may add, since its last test may be left checking too little.
const MAX_NEW_SLOP: usize = 2;

#[test]
fn a_file_that_is_cut_off_gives_no_panic_and_no_flood() {
    // Code that the truncation removes really is untested or undefined, so those findings do not count.
    let is_slop = |code: &str| !code.starts_with("untested-") && code != "undefined-variable";
    let slop = |findings: Vec<Finding>| findings.iter().filter(|finding| is_slop(finding.code)).count();
    for_each_case(&["reach", "gaps", "slop"], |files, whole, random| {
        let known = slop(invariants::check_queries(whole));
        for _ in 0..rounds(1) {
            let (path, text) = any_source(files, random);
            let cut = text[..text.floor_char_boundary(random.usize(..=text.len()))].to_owned();
            let found = slop(invariants::check_queries(&whole.with(vec![change(&(path.clone(), cut.clone()))])));
            assert!(found <= known + MAX_NEW_SLOP, "{known} findings became {found}, with {path:?} as\n{cut}");
        }
    });
}

#[test]
fn generating_loses_no_text_and_adds_no_syntax_error() {
    let mut written = 0;
    for_each_case(&["gaps", "generate"], |files, original, random| {
        for _ in 0..rounds(1) {
            let (path, text) = any_source(files, random);
            let text = match (edit(text, random), random.u8(..4)) {
                (text, 0) => text.replace("\r\n", "\n").replace('\n', "\r\n"),
                (text, 1) => format!("{text}\n// 🧪 the end"),
                (text, 2) => text.replace("    ", "\t"),
                (text, _) => text,
            };
            written += invariants::generate(&original.with(vec![change(&(path.clone(), text))]));
        }
    });
    assert!(written > 30, "only {written} files were written");
}

fn any_source<'a>(files: &'a Files, random: &mut Rng) -> &'a (std::path::PathBuf, String) {
    random.choice(files.iter().filter(|file| lacuna_language::language_of(&file.0).is_some()).collect_vec()).unwrap()
}

fn for_each_case(kinds: &[&str], mut test: impl FnMut(&Files, &Snapshot, &mut Rng)) {
    let fails = |(seed, (name, files)): (u64, (String, Files))| {
        let snapshot = invariants::open(&files);
        catch_unwind(AssertUnwindSafe(|| test(&files, &snapshot, &mut Rng::with_seed(seed)))).err().map(|_| name)
    };
    let failed = (0..).zip(cases(kinds)).filter_map(fails).collect_vec();
    assert!(failed.is_empty(), "{failed:#?}");
}
