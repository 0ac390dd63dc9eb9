//! Parses Stryker's JSON mutation reports, which follow the mutation-testing-elements schema.

use std::collections::BTreeMap;

use anyhow::Result;
use lacuna_ir::text::Position;
use lacuna_ir::{FileReport, Measurement, Mutant, MutantChange, MutantStatus, MutationKind};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::line;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    files: BTreeMap<String, File>,
    #[serde(default)]
    test_files: BTreeMap<String, IgnoredAny>,
    thresholds: Option<Thresholds>,
}

#[derive(Deserialize)]
struct Thresholds {
    r#break: Option<f64>,
}

#[derive(Deserialize)]
struct File {
    mutants: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    mutator_name: String,
    replacement: Option<String>,
    status: String,
    location: Range,
}

#[derive(Deserialize)]
struct Range {
    start: Point,
    end: Point,
}

/// A source position. The line and the column both count from 1.
#[derive(Deserialize)]
struct Point {
    line: u32,
    column: u32,
}

pub fn parse(text: &str) -> Result<Measurement> {
    let Run { files, test_files, thresholds } = serde_json::from_str(text)?;
    let file = |(name, File { mutants }): (String, File)| FileReport {
        name: name.replace('\\', "/"),
        mutants: mutants.into_iter().filter_map(mutant).collect(),
        ..FileReport::default()
    };
    Ok(Measurement {
        tool: "Stryker",
        is_mutation: true,
        files: files.into_iter().map(file).collect(),
        // A test runner that does not report files lists all tests under an empty name.
        tests: test_files.into_keys().filter(|name| !name.is_empty()).collect(),
        threshold: thresholds.and_then(|it| it.r#break).map(|percent| percent.ceil() as u32),
        ..Measurement::default()
    })
}

fn mutant(Entry { mutator_name, replacement, status, location }: Entry) -> Option<Mutant> {
    let position = |point: Point| Position { line: line(point.line), column: point.column.saturating_sub(1) };
    let start = position(location.start);
    let end = position(location.end);
    let is_ordering = replacement.as_ref().is_some_and(|code| code.contains(['<', '>']));
    let kind = match mutator_name.as_str() {
        "EqualityOperator" if is_ordering => MutationKind::Boundary,
        "EqualityOperator" | "ConditionalExpression" | "LogicalOperator" => MutationKind::Condition,
        "ArithmeticOperator" | "UpdateOperator" | "AssignmentOperator" => MutationKind::Arithmetic,
        "BlockStatement" => MutationKind::Call,
        _ => MutationKind::Other,
    };
    let status = match status.as_str() {
        "Killed" => MutantStatus::Killed,
        "Survived" => MutantStatus::Survived,
        "NoCoverage" => MutantStatus::Uncovered,
        "Ignored" | "Pending" => return None,
        _ => MutantStatus::Inconclusive,
    };
    let change = replacement.map_or(MutantChange::Described(mutator_name), MutantChange::Replacement);
    Some(Mutant { line: start.line, range: Some((start, end)), kind, change, status })
}
