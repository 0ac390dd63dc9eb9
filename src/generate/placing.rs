//! Hands plans to their language's writer, one test file at a time.

use std::collections::BTreeMap;
use std::path::PathBuf;

use itertools::Itertools;

use super::fixtures;
use crate::index::Index;
use crate::lang::writer::{Placed, Work, Written};
use crate::model::*;
use crate::resolve::{Program, Resolver};

/// A plan, with the sites that it is for.
pub struct Pending {
    pub file: FileId,
    pub origins: Vec<TestSite>,
    pub plan: TestPlan,
}

pub fn write(
    program: &Program,
    index: &Index,
    plans: Vec<Pending>,
    left: &mut Vec<LeftOut>,
) -> (Vec<TestFileEdit>, Vec<TestSite>) {
    let mut decline = |pending: &Pending, reason: &str| {
        let entry = |origin: &TestSite| LeftOut { site: origin.clone(), reason: reason.into(), needs_draft: false };
        left.extend(pending.origins.iter().dedup().map(entry));
    };
    let mut by_file: BTreeMap<PathBuf, Vec<Pending>> = BTreeMap::new();
    for pending in plans {
        let file = pending.file;
        match program.language(file).writer.place(program, program.source(file), &pending.plan) {
            Ok(path) => by_file.entry(path).or_default().push(pending),
            Err(reason) => decline(&pending, &reason),
        }
    }
    let (mut edits, mut served) = (Vec::new(), Vec::new());
    for (path, mut plans) in by_file {
        let resolver = Resolver::new(program);
        let own = program.file_id(&path).map(|file| fixtures::of(&resolver, index, file)).unwrap_or_default();
        plans.iter_mut().for_each(|pending| fixtures::apply(&resolver, &own, &mut pending.plan));
        let placed: Vec<_> =
            plans.iter().map(|it| Placed { source: program.source(it.file), plan: &it.plan }).collect();
        match program.language(plans[0].file).writer.write(program, &path, Work::Plans(&placed)) {
            Ok(Written { edit, declined }) => {
                edits.extend(edit);
                let written = plans.iter().enumerate().filter(|plan| declined.iter().all(|other| other.0 != plan.0));
                served.extend(written.flat_map(|plan| plan.1.origins.clone()));
                declined.iter().for_each(|(position, reason)| decline(&plans[*position], reason));
            }
            Err(reason) => plans.iter().for_each(|pending| decline(pending, &reason)),
        }
    }
    (edits, served)
}
