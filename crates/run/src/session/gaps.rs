//! The findings that remain after a run, sorted into uncovered code, surviving mutants and slop.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use lacuna_engine::{Certainty, Snapshot};
use lacuna_ir::text::{LineIndex, Span, Unit};
use lacuna_ir::{Finding, Role, Severity};
use serde::Serialize;

use crate::Show;
use crate::session::scope::Scope;

#[derive(Debug, Default, Serialize)]
pub struct Gaps {
    /// Functions, branches, cases and limits that no test tries.
    pub uncovered: Vec<Gap>,
    pub survivors: Vec<Gap>,
    /// Slop findings in the tests.
    pub quality: Vec<Gap>,
}

#[derive(Debug, Serialize)]
pub struct Gap {
    pub code: &'static str,
    pub severity: &'static str,
    pub path: String,
    pub line: u32,
    pub column: u32,
    pub symbol: String,
    pub message: String,
    /// For a surviving mutant, a description of the test that would kill it. `None` for other findings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<String>,
    #[serde(skip)]
    pub fails_validation: bool,
}

impl Gaps {
    pub(crate) fn of(now: &Snapshot, scope: &Scope, show: Show) -> Result<Gaps> {
        let mut gaps = Gaps::default();
        for path in scope.files() {
            let mut survivors = now.survivors(path)?;
            let findings = now.findings(path)?.into_iter().filter(|finding| scope.holds(path, finding.span));
            for (span, gap) in describe(now, path, findings, show) {
                // Several mutants may survive at one place. Their findings come in the same order as the survivors, so
                // each finding takes the first survivor that is left there.
                let position = survivors.iter().position(|survivor| survivor.span.start == span.start);
                match position.filter(|_| gap.code == "survived-mutant").map(|position| survivors.remove(position)) {
                    Some(survivor) => gaps.survivors.push(Gap { needs: Some(survivor.needs), ..gap }),
                    None => gaps.uncovered.push(gap),
                }
            }
        }
        for path in test_files(now, scope)? {
            gaps.quality.extend(describe(now, path, now.findings(path)?.into_iter(), show).into_iter().map(|it| it.1));
        }
        Ok(gaps)
    }

    pub fn append(&mut self, other: Gaps) {
        self.uncovered.extend(other.uncovered);
        self.survivors.extend(other.survivors);
        self.quality.extend(other.quality);
    }

    pub fn sections(&self) -> [(&'static str, &[Gap]); 3] {
        [("Uncovered", &self.uncovered), ("Surviving mutants", &self.survivors), ("Quality", &self.quality)]
    }
}

/// The test files to check for slop. If the scope covers whole modules, these are all their test files, and otherwise
/// only those whose tests reach the targets.
fn test_files<'s>(now: &'s Snapshot, scope: &Scope) -> Result<Vec<&'s Path>> {
    let all = scope.members(now, Role::is_test_code).map(|file| file.path.as_path());
    if scope.is_whole {
        return Ok(all.collect());
    }
    let bodies = scope.files().filter_map(|path| now.file(path)).flat_map(|file| {
        let (code, spans) = (&file.facts.code, &file.facts.spans);
        code.functions.iter().filter_map(move |function| Some((file.path.as_path(), spans[function.body?])))
    });
    let places = bodies.filter(|&(path, span)| scope.holds(path, span)).collect_vec();
    let reaching = now.tests_reaching(&places, Certainty::Possibly)?.into_iter().flatten().flatten();
    let paths = reaching.map(|test| test.path).unique().collect_vec();
    Ok(all.filter(|file| paths.iter().any(|path| path == file)).collect())
}

fn describe(now: &Snapshot, path: &Path, findings: impl Iterator<Item = Finding>, show: Show) -> Vec<(Span, Gap)> {
    let lines = LineIndex::new(now.file(path).map_or("", |file| &file.text));
    let gap = |Finding { code, severity, span, symbol, message, .. }| {
        let at = lines.position(span.start, Unit::Char);
        let (line, column, fails_validation) = (at.line + 1, at.column + 1, severity >= Severity::Warning);
        (
            span,
            Gap {
                code,
                severity: severity.name(),
                path: show(path),
                line,
                column,
                symbol,
                message,
                needs: None,
                fails_validation,
            },
        )
    };
    findings.map(gap).collect()
}
