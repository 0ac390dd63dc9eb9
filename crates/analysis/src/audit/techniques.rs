//! Recommends the kinds of test that `lacuna generate` writes only when asked: contract, broker, snapshot, architecture and
//! page tests.

use std::collections::BTreeMap;

use itertools::Itertools;
use lacuna_ir::{FileId, GenerationRequest, Obstacle, Target, TestKind};
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Program, Resolver};
use rayon::prelude::*;
use serde::Serialize;

use super::AuditRequest;
use super::advice::quoted;

#[derive(Serialize)]
pub struct Recommendation {
    pub kind: &'static str,
    /// The file, or the module's folder.
    pub path: String,
    pub reason: &'static str,
    /// What the module lacks for these tests, if that is known.
    pub obstacle: Option<String>,
    pub command: String,
}

const FOR_FUNCTIONS: [(TestKind, &str); 3] = [
    (TestKind::Contract, "it sends HTTP requests"),
    (TestKind::Broker, "it listens for messages"),
    (TestKind::Snapshot, "it builds a large result"),
];
const FOR_MODULES: [(TestKind, &str); 2] =
    [(TestKind::Page, "it has pages"), (TestKind::Architecture, "no test guards the dependencies between its parts")];

pub fn of(program: &Program, index: &Index, sources: &[FileId], request: &AuditRequest) -> Vec<Recommendation> {
    let recommend = |(kind, reason): (TestKind, &'static str), path: String, obstacle| {
        let option = if kind == TestKind::Snapshot { " --record" } else { "" };
        let command = format!("lacuna generate {} --kind {}{option}", quoted(&path)?, kind.name());
        Some(Recommendation { kind: kind.name(), path, reason, obstacle, command })
    };
    let mut all = Vec::new();
    for technique @ (kind, _) in FOR_FUNCTIONS {
        for (file, obstacle) in plan(program, index, sources, kind) {
            all.extend(recommend(technique, (request.show)(program.path(file)), obstacle));
        }
    }
    let modules =
        sources.iter().copied().into_group_map_by(|&file| (program.module_root(file), program.platform(file)));
    let is_asked = |root: &std::path::Path| request.paths.iter().any(|path| root.starts_with(path));
    let modules = modules.into_iter().filter(|it| is_asked(it.0.0)).sorted_by_key(|it| it.1[0]).collect_vec();
    for (technique @ (kind, _), ((root, _), files)) in FOR_MODULES.into_iter().cartesian_product(&modules) {
        if lacuna_generate::suits_module(program, files, kind) {
            let path = Some((request.show)(root)).filter(|path| !path.is_empty()).unwrap_or(".".into());
            all.extend(recommend(technique, path, None));
        }
    }
    all
}

/// The files that would get a test of this kind, each with the library that has to be added first, if any.
fn plan(program: &Program, index: &Index, sources: &[FileId], kind: TestKind) -> BTreeMap<FileId, Option<String>> {
    let targets_in = |&file: &FileId| {
        let suited = lacuna_generate::suited_functions(&Resolver::new(program), index, file, kind);
        suited
            .into_iter()
            .map(move |id| Target { path: program.path(file).into(), symbol: Some(program.spans(file)[id].name) })
    };
    let targets = sources.par_iter().flat_map_iter(targets_in).collect();
    let plans =
        lacuna_generate::plan(program, index, &GenerationRequest { targets, kinds: vec![kind], drafts: false }, None);
    let hindered = plans.left_out.iter().filter_map(|left| {
        let obstacle = match left.reason.obstacle {
            Obstacle::MissingLibrary => Some(left.reason.message.clone()),
            Obstacle::NeedsRun => None,
            _ => return None,
        };
        Some((program.file_id(&left.site.path)?, obstacle))
    });
    hindered.chain(plans.pending.iter().map(|pending| (pending.file, None))).collect()
}
