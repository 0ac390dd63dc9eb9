//! After any edits, the index is what a fresh one would be.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use itertools::Itertools;
use lacuna_ir::FileId;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Change, Extent, Outdated, Program};

use crate::testing::invariants::{Files, ROOT, change};
use crate::testing::random_edits::{cases, edit, rounds};

#[test]
fn edits_leave_the_index_as_a_fresh_one_would_be() {
    let mut in_bodies = 0;
    let mut in_heads = 0;
    let mut in_declarations = 0;
    for (seed, (name, original)) in cases(&["reach", "gaps"]).into_iter().enumerate() {
        let mut random = Rng::with_seed(seed as u64);
        let mut files = original.clone();
        let sources = files.iter().positions(|file| lacuna_language::language_of(&file.0).is_some()).collect_vec();
        let (mut program, mut index) = fresh(&files);
        for _ in 0..rounds(12) {
            let edited = *random.choice(&sources).unwrap();
            let text =
                if random.u8(..4) == 0 { original[edited].1.clone() } else { edit(&files[edited].1, &mut random) };
            let earlier = std::mem::replace(&mut files[edited].1, text);
            let before = program.clone();
            let outdated = program.apply(vec![change(&files[edited])]);
            index.update(&before, &program, &outdated);
            if let Outdated::Parts(edits) = outdated {
                for extent in edits.files.values() {
                    match extent {
                        Extent::Functions { redeclared, .. } if redeclared.is_empty() => in_bodies += 1,
                        Extent::Functions { .. } => in_heads += 1,
                        Extent::Declarations => in_declarations += 1,
                        Extent::Text | Extent::Place => {}
                    }
                }
            }

            let difference = index.difference_from(&rebuilt(&program));
            assert_eq!(difference, None, "in {name}, from\n{earlier}\nto\n{}", files[edited].1);
        }
    }
    let counts = [in_bodies, in_heads, in_declarations];
    assert!(counts.iter().all(|&count| count > 8), "only {counts:?} edits were followed");
}

#[test]
fn a_new_file_relinks_only_those_who_looked_for_it() {
    let files = vec![
        file("a.ts", "import { fee } from './fee'; fee();"),
        file("b.ts", "import { tax } from './tax'; tax();"),
        file("tax.ts", "export function tax() {}"),
    ];
    assert_eq!(relinked(&files, &file("fee.ts", "export function fee() {}")), ["a.ts", "fee.ts"].map(PathBuf::from));
}

#[test]
fn edits_in_two_methods_relink_nobody_who_only_calls_them() {
    let cart =
        |body: &str| file("Cart.java", &format!("class Cart {{ void add() {{ {body} }} void pay() {{ {body} }} }}"));
    let files = vec![cart(""), file("Use.java", "class Use { void use(Cart cart) { cart.add(); cart.pay(); } }")];
    assert_eq!(relinked(&files, &cart("int n = 1;")), [PathBuf::from("Cart.java")]);
}

#[test]
fn an_edit_in_a_body_relinks_only_those_who_looked_into_it() {
    let library = |body: &str| {
        let text = format!("export function make() {{ {body} }}\nexport const table = {{ go() {{ make(); }} }};");
        file("library.ts", &text)
    };
    let files = vec![
        library("return new Map();"),
        file("infers.ts", "import { make } from './library'; make().clear();"),
        file("table.ts", "import { table } from './library'; console.log(table);"),
    ];
    let edited = library("const set = new Set([1]); return set;");
    assert_eq!(relinked(&files, &edited), ["infers.ts", "library.ts"].map(PathBuf::from));
}

#[test]
fn a_renamed_method_relinks_only_those_who_name_or_inherit_it() {
    let class = |name: &str, rest: &str| file(&format!("{name}.java"), &format!("class {name} {rest}"));
    let user = |name: &str, method: &str| class(name, &format!("{{ void use(Cart cart) {{ cart.{method}(); }} }}"));
    let cart = |method: &str| class("Cart", &format!("{{ void {method}() {{}} void pay() {{}} }}"));
    let files = vec![
        cart("clear"),
        class("Heir", "extends Cart {}"),
        user("New", "empty"),
        user("Old", "clear"),
        user("Other", "pay"),
    ];
    assert_eq!(relinked(&files, &cart("empty")), ["Cart.java", "Heir.java", "New.java", "Old.java"].map(PathBuf::from));
}

#[test]
fn an_edit_in_a_method_is_not_one_in_the_constructor_that_spans_its_class() {
    let cart =
        |member: &str| file("Cart.kt", &format!("class Cart(val items: Int) {{\n  {member}\n  fun pay() {{}}\n}}"));
    for (old, new) in [
        ("fun size() { println(1) }", "fun size() { println(1, items) }"),
        ("fun size(): Int = items", "fun size(): Int = items + 1"),
        ("fun size() {}", "fun count() {}"),
        ("class Line {\n fun size() {}\n }", "class Line {\n fun count() {}\n }"),
    ] {
        let files = vec![cart(old), file("Use.kt", "fun use() { Cart(1).pay() }")];
        assert_eq!(relinked(&files, &cart(new)), [PathBuf::from("Cart.kt")], "{new}");
    }
}

#[test]
fn a_new_name_in_a_package_relinks_nothing_in_others() {
    let user = |folder: &str| file(&format!("{folder}/use.go"), &format!("package {folder}\nfunc use() {{ add() }}"));
    let files = vec![file("go.mod", "module shop"), file("a/add.go", "package a"), user("a"), user("b")];
    assert_eq!(
        relinked(&files, &file("a/add.go", "package a\nfunc add() {}")),
        ["a/add.go", "a/use.go"].map(PathBuf::from)
    );
}

fn file(path: &str, text: &str) -> (PathBuf, String) {
    (Path::new(ROOT).join(path), text.to_owned())
}

fn relinked(files: &Files, edited: &(PathBuf, String)) -> Vec<PathBuf> {
    let (before, old) = fresh(files);
    let mut program = before.clone();
    let mut index = old.clone();
    let outdated = program.apply(vec![change(edited)]);
    index.update(&before, &program, &outdated);
    let is_relinked = |&file: &FileId| index.has_relinked(file, &old);
    let path = |file| program.source(file).path.strip_prefix(ROOT).unwrap().to_owned();
    program.file_ids().filter(is_relinked).map(path).collect()
}

fn fresh(files: &Files) -> (Program, Index) {
    build(files.iter().map(change))
}

fn rebuilt(program: &Program) -> Index {
    let mut index = Index::default();
    index.update(&Program::default(), program, &Outdated::Everything);
    index
}

fn build(changes: impl Iterator<Item = Change>) -> (Program, Index) {
    let mut program = Program::default();
    let mut index = Index::default();
    let outdated = program.apply(changes.chain([Change::Roots(vec![ROOT.into()])]).collect());
    index.update(&Program::default(), &program, &outdated);
    (program, index)
}
