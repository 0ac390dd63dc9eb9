//! After any edits, the index is what a fresh one would be.

use std::path::Path;

use fastrand::Rng;
use itertools::Itertools;

use super::Index;
use crate::engine::workout::{Files, ROOT, change};
use crate::model::FileId;
use crate::resolve::{Change, Extent, Outdated, Program};
use crate::shaking::{cases, edit, rounds};

#[test]
fn edits_leave_the_index_as_a_fresh_one_would_be() {
    let (mut in_bodies, mut in_declarations) = (0, 0);
    for (seed, (name, original)) in cases(&["reach", "gaps"]).into_iter().enumerate() {
        let (mut random, mut files) = (Rng::with_seed(seed as u64), original.clone());
        let sources = files.iter().positions(|file| crate::lang::language_of(&file.0).is_some()).collect_vec();
        let (mut program, mut index) = fresh(&files);
        for _ in 0..rounds(6) {
            let edited = *random.choice(&sources).unwrap();
            let text =
                if random.u8(..4) == 0 { original[edited].1.clone() } else { edit(&files[edited].1, &mut random) };
            let earlier = std::mem::replace(&mut files[edited].1, text);
            let before = program.clone();
            let outdated = program.apply(vec![change(&files[edited])]);
            index.update(&before, &program, &outdated);
            if let Outdated::Parts(edits) = outdated {
                in_bodies += edits.files.values().filter(|extent| matches!(extent, Extent::Bodies(_))).count();
                in_declarations += edits.files.values().filter(|&extent| *extent == Extent::Declarations).count();
            }

            let expected = rebuilt(&program);
            let what = || format!("{name}, from\n{earlier}\nto\n{}", files[edited].1);
            for file in program.file_ids() {
                assert!(links(&index, file) == links(&expected, file), "{file:?} has other links in {}", what());
            }
            let (repaired, found) = (index.reach.listing(), expected.reach.listing());
            let differs = |vertex: &&_| repaired.get(*vertex) != found.get(*vertex);
            if let Some(vertex) = repaired.keys().chain(found.keys()).find(differs) {
                panic!("{vertex:?} comes from {:?}, not {:?}, in {}", repaired.get(vertex), found.get(vertex), what());
            }
        }
    }
    assert!(in_bodies > 30 && in_declarations > 30, "only {in_bodies} and {in_declarations} edits were followed");
}

#[test]
fn an_edit_in_a_body_relinks_only_those_who_looked_into_it() {
    let file = |path: &str, text: &str| (Path::new(ROOT).join(path), text.to_owned());
    let library = |body: &str| {
        let text = format!("export function make() {{ {body} }}\nexport const table = {{ go() {{ make(); }} }};");
        file("library.ts", &text)
    };
    let files = vec![
        library("return new Map();"),
        file("infers.ts", "import { make } from './library'; make().clear();"),
        file("table.ts", "import { table } from './library'; console.log(table);"),
    ];
    let (before, old) = fresh(&files);
    let (mut program, mut index) = (before.clone(), old.clone());
    let outdated = program.apply(vec![change(&library("const set = new Set([1]); return set;"))]);
    index.update(&before, &program, &outdated);

    let is_relinked = |&file: &FileId| !std::sync::Arc::ptr_eq(&old.links[file.index()], &index.links[file.index()]);
    let relinked = program.file_ids().filter(is_relinked).map(|file| program.source(file).path.clone()).collect_vec();
    assert_eq!(relinked, [files[1].0.clone(), files[0].0.clone()]);
}

fn links(index: &Index, file: FileId) -> impl PartialEq {
    let links = &index.links[file.index()];
    (&links.edges, &links.types, &links.web, &links.roots, &links.failing, &links.constructs, &links.draft_edges)
}

fn fresh(files: &Files) -> (Program, Index) {
    build(files.iter().map(change))
}

fn rebuilt(program: &Program) -> Index {
    let sources = program.file_ids().map(|file| Change::Source(program.source(file).clone()));
    let manifests = program.layout().manifests.clone().into_iter().map(|(path, text)| Change::Manifest { path, text });
    build(sources.chain(manifests)).1
}

fn build(changes: impl Iterator<Item = Change>) -> (Program, Index) {
    let (mut program, mut index) = (Program::default(), Index::default());
    let outdated = program.apply(changes.chain([Change::Roots(vec![ROOT.into()])]).collect());
    index.update(&Program::default(), &program, &outdated);
    (program, index)
}
