//! The declarations that the test files of one package share: stub types and fixtures.

use std::rc::Rc;

use lacuna_ir::text::insert_all;
use lacuna_ir::{Node, SourceFile, Sym, TestFileEdit};
use lacuna_language::render::file_stem;
use lacuna_language::writer::PlacedPlan;
use rustc_hash::FxHashSet;

#[derive(Clone, Default)]
pub struct Package {
    /// The text of each test file in the package, including what this run has added to other files.
    texts: Rc<Vec<String>>,
    /// The names of the members that the package's code or the new tests use.
    pub used_members: Rc<FxHashSet<Sym>>,
    /// The declarations that this file adds.
    pub added: Vec<String>,
}

impl Package {
    /// Reads the package `name` from the files beside the test file, and from this run's earlier edits.
    pub fn read(siblings: &[&SourceFile], name: Sym, plans: &[PlacedPlan], earlier_edits: &[TestFileEdit]) -> Self {
        let (tests, sources): (Vec<&SourceFile>, Vec<_>) =
            siblings.iter().partition(|file| file_stem(&file.path).ends_with("_test"));
        let edited =
            earlier_edits.iter().map(|edit| insert_all(edit.before.as_deref().unwrap_or_default(), &edit.insertions));
        let is_edited = |file: &SourceFile| earlier_edits.iter().any(|edit| edit.path == file.path);
        let texts = tests
            .iter()
            .filter(|file| !is_edited(file))
            .map(|file| file.text.to_string())
            .chain(edited)
            .map(|text| without_blank_lines(&text));
        let clause = format!("package {name}");
        let texts =
            texts.filter(|text| text.lines().any(|line| line.trim_end() == clause) && !text.contains("//go:build"));
        let nodes = sources.iter().flat_map(|file| file.facts.code.nodes());
        let members = nodes.filter_map(|node| if let Node::Member { name, .. } = node { Some(*name) } else { None });
        let stubs = plans.iter().filter_map(|placed| placed.plan.scenario()).flat_map(|scenario| scenario.stubs());
        let used_members = members.chain(stubs.map(|(call, _)| call.method)).collect();
        Package { texts: Rc::new(texts.collect()), used_members: Rc::new(used_members), added: Vec::new() }
    }

    fn all(&self) -> impl Iterator<Item = &String> {
        self.texts.iter().chain(&self.added)
    }

    /// Whether the package has these lines, with or without blank lines between them.
    pub fn has(&self, code: &str) -> bool {
        let lines = without_blank_lines(code);
        self.texts.iter().any(|text| text.contains(&lines)) || self.added.iter().any(|added| added.contains(code))
    }

    /// How often the package has this piece of code.
    pub fn count(&self, code: &str) -> usize {
        self.all().map(|text| text.matches(code).count()).sum()
    }

    /// The lines between the braces of the struct type `name`, with single spaces for gofmt's alignment.
    pub fn fields_of(&self, name: &str) -> Option<Vec<String>> {
        let head = format!("type {name} struct {{\n");
        let (_, rest) = self.all().find_map(|text| text.split_once(&head))?;
        let lines = rest.lines().take_while(|line| *line != "}");
        Some(lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect())
    }
}

fn without_blank_lines(code: &str) -> String {
    code.lines().filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}
