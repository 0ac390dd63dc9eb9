//! Parses PIT's XML mutation reports.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use lacuna_ir::{FileReport, Measurement, Mutant, MutantChange, MutantStatus, MutationKind};
use roxmltree::Node;

use super::{line, xml};

/// The kind of each mutation, looked up by a part of the mutator's class name.
const KINDS: [(&str, MutationKind); 7] = [
    ("Boundary", MutationKind::Boundary),
    ("Conditional", MutationKind::Condition),
    ("Math", MutationKind::Arithmetic),
    ("Increments", MutationKind::Arithmetic),
    ("Return", MutationKind::Result),
    ("MethodCall", MutationKind::Call),
    ("ConstructorCall", MutationKind::Call),
];

pub fn parse(text: &str) -> Result<Measurement> {
    let document = xml(text)?;
    let mut files: BTreeMap<String, Vec<Mutant>> = BTreeMap::new();
    let mutations = document.descendants().filter(|node| node.has_tag_name("mutation"));
    // Skip mutants of calls that the Kotlin compiler inserts, which are not in the source.
    for node in mutations.filter(|&node| !field(node, "description").contains("call to kotlin/")) {
        let package = field(node, "mutatedClass").rsplit_once('.').map(|(package, _)| package.replace('.', "/") + "/");
        files.entry(package.unwrap_or_default() + field(node, "sourceFile")).or_default().push(mutant(node)?);
    }
    let files = files.into_iter().map(|(name, mutants)| FileReport { name, mutants, ..FileReport::default() });
    Ok(Measurement { tool: "PIT", is_mutation: true, files: files.collect(), ..Measurement::default() })
}

fn mutant(node: Node) -> Result<Mutant> {
    let mutator = field(node, "mutator").rsplit('.').next().unwrap_or_default();
    Ok(Mutant {
        line: line(field(node, "lineNumber").parse().context("a mutation has no line")?),
        range: None,
        kind: KINDS.iter().find(|kind| mutator.contains(kind.0)).map_or(MutationKind::Other, |kind| kind.1),
        // Drop the method name after "for", since the finding's position already shows it.
        change: MutantChange::Described(field(node, "description").split(" for ").next().unwrap_or_default().into()),
        status: match node.attribute("status") {
            Some("KILLED") => MutantStatus::Killed,
            Some("SURVIVED") => MutantStatus::Survived,
            Some("NO_COVERAGE") => MutantStatus::Uncovered,
            _ => MutantStatus::Inconclusive,
        },
    })
}

fn field<'a>(node: Node<'a, '_>, tag: &str) -> &'a str {
    node.children().find(|child| child.has_tag_name(tag)).and_then(|child| child.text()).unwrap_or_default().trim()
}
