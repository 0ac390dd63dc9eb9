//! Lists the requirements that no running test names.

use std::path::PathBuf;

use itertools::Itertools;
use lacuna_ir::{FuncKey, Requirement};
use lacuna_language::testing::Mode;
use lacuna_semantic::index::Index;
use lacuna_semantic::requirements::tests_naming;
use lacuna_semantic::resolve::Program;
use serde::Serialize;

use super::AuditRequest;

pub struct Document {
    pub path: PathBuf,
    pub requirements: Vec<Requirement>,
}

#[derive(Serialize)]
pub struct Requirements {
    pub total: usize,
    pub untested: Vec<Untested>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Untested {
    pub id: String,
    pub title: String,
    pub path: String,
    pub line: u32,
    /// Whether tests name the requirement, but all of them are drafts or skipped.
    pub is_drafted: bool,
}

pub fn of(program: &Program, index: &Index, request: &AuditRequest) -> Requirements {
    let placed = request.documents.iter().flat_map(|it| it.requirements.iter().map(|one| (&it.path, one.clone())));
    let (paths, requirements): (Vec<_>, Vec<_>) = placed.unzip();
    let runs = |body: &FuncKey| {
        let suite = index.suite(body.file);
        !suite.drafts.contains(&body.id)
            && suite
                .test(body.id)
                .is_some_and(|test| !matches!(test.mode, Mode::Skipped | Mode::Todo) && test.defect.is_none())
    };
    let total = requirements.len();
    let tests = tests_naming(program, index, &requirements);
    let untested = itertools::izip!(paths, requirements, tests).filter(|(_, _, tests)| !tests.iter().any(runs));
    let untested = untested.map(|(path, Requirement { id, title, line, .. }, tests)| Untested {
        id,
        title,
        path: (request.show)(path),
        line,
        is_drafted: !tests.is_empty(),
    });
    Requirements { total, untested: untested.collect_vec() }
}
