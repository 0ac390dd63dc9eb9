//! A workspace's analysis as it is kept in the cache, and the start from there.
//!
//! The links and the findings of each file are stored with what was read to get them. A later run compares the stored
//! summary of the files with the files as they are, and redoes only the work whose reads have changed.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use lacuna_analysis::rules;
use lacuna_ir::text::Span;
use lacuna_ir::{FileId, Finding, Severity, Sym, Target, sym};
use lacuna_semantic::coverage::has_current_report;
use lacuna_semantic::index::{ExpectedFailures, Index, ReachSummary, StoredIndex};
use lacuna_semantic::resolve::{Change, Edits, Outdated, Program, Reads, Summary};
use serde::{Deserialize, Serialize};

use crate::Snapshot;
use crate::snapshot::sorted_findings;

/// The links of a workspace, and the state of its files for which they hold.
#[derive(Serialize, Deserialize)]
pub struct StoredLinks {
    summary: Summary,
    index: StoredIndex,
}

/// The findings that hold for one snapshot. Editor settings are not taken into account, so only commands use these.
#[derive(Default, Serialize, Deserialize)]
pub struct KnownFindings {
    reach: ReachSummary,
    files: Mutex<BTreeMap<FileId, Arc<FileFindings>>>,
}

#[derive(Serialize, Deserialize)]
struct FileFindings {
    findings: Vec<(Sym, Severity, Span, String, String, Option<Target>)>,
    reads: Reads,
    failures: ExpectedFailures,
}

/// How a snapshot differs from the stored links from which it was started.
pub struct Resumption {
    /// `None` if nothing could be taken over.
    edits: Option<Edits>,
    pub linked_files: usize,
}

impl Snapshot {
    /// Applies changes, and takes over the stored links that still hold instead of this snapshot's own.
    pub fn resumed(&self, changes: Vec<Change>, stored: Option<StoredLinks>) -> (Snapshot, Resumption) {
        let mut program = self.program.clone();
        let (summary, links) = stored.map(|stored| (stored.summary, stored.index)).unzip();
        let outdated = program.resume(changes, &summary.unwrap_or_default());
        if let (Outdated::Parts(mut edits), Some(links)) = (outdated, links) {
            let (index, linked_files) = Index::resume(links, &program, &mut edits);
            return (Snapshot { program, index }, Resumption { edits: Some(edits), linked_files });
        }
        let mut index = Index::default();
        index.update(&Program::default(), &program, &Outdated::Everything);
        let linked_files = program.file_ids().count();
        (Snapshot { program, index }, Resumption { edits: None, linked_files })
    }

    pub fn stored_links(&self) -> StoredLinks {
        StoredLinks { summary: self.program.summary(), index: self.index.stored(&self.program) }
    }
}

impl Resumption {
    pub fn has_changes(&self) -> bool {
        self.edits.as_ref().is_none_or(|edits| !edits.files.is_empty())
    }
}

impl KnownFindings {
    /// Keeps the findings that still hold in a resumed snapshot. `self` must have been stored with its links.
    pub fn carried_over(self, snapshot: &Snapshot, resumption: Resumption) -> KnownFindings {
        let reach = snapshot.index.reach_summary();
        let Some(mut edits) = resumption.edits else { return KnownFindings { reach, ..KnownFindings::default() } };
        edits.lookups.extend(self.reach.changes(&reach));
        self.files().retain(|_, known| !known.reads.is_outdated(&edits));
        self.files().retain(|_, known| known.failures.hold_in(&snapshot.index));
        KnownFindings { reach, files: self.files }
    }

    /// The number of files whose findings are known.
    pub fn count(&self) -> usize {
        self.files().len()
    }

    /// Returns [`Snapshot::findings`], which are computed and kept if they are not known.
    pub fn of(&self, snapshot: &Snapshot, path: &Path) -> Result<Vec<Finding>> {
        let Snapshot { program, index } = snapshot;
        snapshot.query(path, |file| {
            // What a report says depends on a whole module and on the times of its files.
            if has_current_report(program, index, file) {
                return sorted_findings(program, index, file);
            }
            if let Some(known) = self.files().get(&file).cloned() {
                return known.findings();
            }
            let program = program.recording(file);
            let index = index.recording(&program);
            let findings = sorted_findings(&program, &index, file);
            if findings.iter().all(|finding| rules::find(finding.code).is_some()) {
                let reads = program.reads().widened(file);
                self.files().insert(file, Arc::new(FileFindings::new(&findings, reads, index.expected_failures())));
            }
            findings
        })
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<FileId, Arc<FileFindings>>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl FileFindings {
    fn new(findings: &[Finding], reads: Reads, failures: ExpectedFailures) -> Self {
        let fields = |Finding { code, severity, span, symbol, message, unchecked }| {
            (sym(code), severity, span, symbol, message, unchecked)
        };
        FileFindings { findings: findings.iter().cloned().map(fields).collect(), reads, failures }
    }

    fn findings(&self) -> Vec<Finding> {
        let fields = self.findings.iter().cloned();
        fields
            .map(|(code, severity, span, symbol, message, unchecked)| Finding {
                code: code.as_str(),
                severity,
                span,
                symbol,
                message,
                unchecked,
            })
            .collect()
    }
}
