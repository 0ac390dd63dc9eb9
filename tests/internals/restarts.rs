//! However a workspace has come to be as it is, by changes in a running engine or by starts from stored results, its
//! findings are those of a fresh engine.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use itertools::Itertools;
use lacuna_engine::{Change, KnownFindings, Snapshot, StoredLinks};
use lacuna_ir::Finding;

use crate::testing::invariants::{Files, ROOT, change, open};
use crate::testing::random_edits::{cases, edit, rounds};

#[test]
fn edits_moves_and_restarts_give_the_findings_of_a_fresh_engine() {
    let mut kept = 0;
    for (seed, (name, original)) in cases(&["reach", "gaps", "slop"]).into_iter().enumerate() {
        let mut random = Rng::with_seed(seed as u64);
        let mut files = original.clone();
        let mut running = open(&files);
        let mut stored = Start::of(&files, None).stored;
        for _ in 0..rounds(4) {
            let changes = (0..random.usize(1..3)).flat_map(|_| change_at_random(&mut files, &original, &mut random));
            let changes = changes.collect_vec();
            let story = format!("in {name}, after changes to {:?}", changes.iter().map(path_of).collect_vec());
            running = running.with(changes);
            let start = Start::of(&files, Some(&stored));
            let fresh = open(&files);
            let expected = all_findings(&fresh, |path| fresh.findings(path).unwrap());

            assert_eq!(running.difference_from_fresh_index(), None, "{story}");
            assert_eq!(start.snapshot.difference_from_fresh_index(), None, "{story}");
            assert_eq!(all_findings(&running, |path| running.findings(path).unwrap()), expected, "{story}");
            assert_eq!(start.findings, expected, "{story}");
            kept += start.kept;
            stored = start.stored;
        }
    }
    assert!(kept > 200, "only the findings of {kept} files were kept");
}

#[test]
fn a_restart_redoes_only_what_a_change_touches() {
    let file = |path: &str, text: &str| (Path::new(ROOT).join(path), text.to_owned());
    let test = |name: &str, body: &str| {
        file(
            &format!("{name}.test.ts"),
            &format!("import {{ {name} }} from './{name}'; it('works', () => {{ {body} }});"),
        )
    };
    let mut files = vec![
        file("fee.ts", "export const fee = (n: number) => n * 2;"),
        file("tax.ts", "export const tax = (n: number) => n / 5;"),
        test("tax", "expect(tax(5)).toBe(1);"),
        test("fee", "expect(fee(1)).toBe(2);"),
    ];
    let first = Start::of(&files, None);
    files[3] = test("fee", "expect(1 + 1).toBe(3);");
    let second = Start::of(&files, Some(&first.stored));
    assert_eq!((second.linked, second.kept), (1, 2));
    assert!(
        second.findings.iter().any(|(path, finding)| path.ends_with("fee.ts") && finding.code == "untested-method")
    );
}

/// A run of `check` that starts from the bytes which the last one has stored.
struct Start {
    snapshot: Snapshot,
    findings: Vec<(PathBuf, Finding)>,
    stored: Vec<u8>,
    linked: usize,
    kept: usize,
}

impl Start {
    fn of(files: &Files, stored: Option<&[u8]>) -> Start {
        let (links, known) = stored.map(|it| postcard::from_bytes::<(StoredLinks, KnownFindings)>(it).unwrap()).unzip();
        let changes = files.iter().map(change).chain([Change::Roots(vec![ROOT.into()])]).collect();
        let (snapshot, resumption) = Snapshot::default().resumed(changes, links);
        let linked = resumption.linked_files;
        let known = known.unwrap_or_default().carried_over(&snapshot, resumption);
        let kept = known.count();
        let findings = all_findings(&snapshot, |path| known.of(&snapshot, path).unwrap());
        let stored = postcard::to_stdvec(&(snapshot.stored_links(), known)).unwrap();
        Start { snapshot, findings, stored, linked, kept }
    }
}

fn all_findings(snapshot: &Snapshot, of: impl Fn(&Path) -> Vec<Finding>) -> Vec<(PathBuf, Finding)> {
    snapshot.files().flat_map(|file| of(&file.path).into_iter().map(|finding| (file.path.clone(), finding))).collect()
}

/// Edits, deletes, moves, copies or restores a source file.
fn change_at_random(files: &mut Files, original: &Files, random: &mut Rng) -> Vec<Change> {
    let sources =
        |files: &Files| files.iter().positions(|it| lacuna_language::language_of(&it.0).is_some()).collect_vec();
    let mut restored = original[random.choice(sources(original)).unwrap()].clone();
    let mut changes = Vec::new();
    if let Some(position) = random.choice(sources(files)) {
        let (path, text) = files[position].clone();
        let name = path.file_name().unwrap().to_str().unwrap();
        let elsewhere =
            if random.bool() { restored.0.with_file_name(name) } else { path.with_file_name(format!("a{name}")) };
        let action = random.u8(..9);
        if action < 2 {
            files.remove(position);
            changes.push(Change::Remove(path.clone()));
        }
        match action {
            0 => return changes,
            1 | 2 => restored = (elsewhere, text),
            3 => {}
            4 => restored = (path, format!("\n{text}")),
            _ => restored = (path, edit(&text, random)),
        }
    }
    files.retain(|file| file.0 != restored.0);
    changes.push(change(&restored));
    files.push(restored);
    changes
}

fn path_of(change: &Change) -> &Path {
    match change {
        Change::Source(file) => &file.path,
        Change::Remove(path) => path,
        _ => unreachable!("only source files are changed"),
    }
}
