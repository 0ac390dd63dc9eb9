//! The `lacuna/gaps` request, which returns the gaps of all files, open or not, for the editor plugins' lists.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use dashmap::DashMap;
use itertools::Itertools;
use lacuna_analysis::audit::Activity;
use lacuna_engine::workspace;
use lacuna_ir::{Finding, Role, Severity, SourceFile, TestKind};
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::{Diagnostic, Url};

use super::generation::GenerateArguments;
use super::view::View;
use super::{diagnostics, last_good_analysis, uris};

pub const METHOD: &str = "lacuna/gaps";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    /// Limits the result to files in these folders. Each file's URI is then written with the client's path for its
    /// folder. Empty means all files.
    #[serde(default)]
    folders: Vec<Url>,
    /// Lists the riskiest files first, as the audit ranks them.
    #[serde(default)]
    by_risk: bool,
    /// Also lists the warnings and errors in test files, after the gaps.
    #[serde(default)]
    weak_tests: bool,
    /// Lists only the files that differ from the main branch.
    #[serde(default)]
    only_changed: bool,
}

/// The names under which a repository's main branch is looked for.
const MAIN_BRANCHES: [&str; 5] = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/// How often each file has changed of late, by workspace root. It is read once, as that takes a walk through the history.
static ACTIVITY: LazyLock<DashMap<PathBuf, Activity>> = LazyLock::new(DashMap::new);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FileGaps {
    uri: Url,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_test: bool,
    gaps: Vec<Gap>,
}

#[derive(Serialize)]
struct Gap {
    #[serde(flatten)]
    diagnostic: Diagnostic,
    symbol: String,
    /// The argument for `lacuna.generate` that writes the test for this gap.
    order: GenerateArguments,
}

/// The gaps of each file, by path or by risk, or `None` while the workspace is being indexed.
///
/// This runs on a single thread, so that the analysis of the next edit does not have to wait for it.
pub fn list(view: &View, params: &Params) -> Result<Option<Vec<FileGaps>>> {
    if !view.is_indexed {
        return Ok(None);
    }
    let spelled = params.folders.iter().filter_map(uris::spelled_path);
    let folders: Vec<_> = spelled.map(|spelled| (uris::real_folder(&spelled), spelled)).collect();
    let spell = |path: &Path| {
        let within = |(real, spelled): &(PathBuf, PathBuf)| Some(spelled.join(path.strip_prefix(real).ok()?));
        let path = if params.folders.is_empty() { path.into() } else { folders.iter().find_map(within)? };
        Url::from_file_path(path).ok()
    };
    let changed = params.only_changed.then(|| changed_files(view)).transpose()?;
    let is_wanted = |file: &&Arc<SourceFile>| {
        let role = view.snapshot.role(&file.path);
        (role == Some(Role::Production) || params.weak_tests && role.is_some_and(Role::is_test_code))
            && changed.as_ref().is_none_or(|changed| changed.contains(&file.path))
    };
    let ranks = if params.by_risk { ranks(view)? } else { HashMap::new() };
    let files =
        view.snapshot.files().filter(is_wanted).sorted_by_key(|file| ranks.get(&file.path).unwrap_or(&usize::MAX));
    Ok(Some(
        files.filter_map(|file| of_file(view, file, spell(&file.path)?)).sorted_by_key(|file| file.is_test).collect(),
    ))
}

/// The place of each production file in the order of risk.
fn ranks(view: &View) -> Result<HashMap<PathBuf, usize>> {
    let of_root = |root: &PathBuf| {
        ACTIVITY.entry(root.clone()).or_insert_with(|| workspace::recent_activity(root).unwrap_or_default()).clone()
    };
    let activity = view.snapshot.roots().iter().flat_map(of_root).collect();
    Ok(view.snapshot.riskiest_files(&activity)?.into_iter().zip(0..).collect())
}

fn changed_files(view: &View) -> Result<HashSet<PathBuf>> {
    let of_root = |root: &PathBuf| {
        let changes =
            MAIN_BRANCHES.iter().find_map(|branch| workspace::changes_since(root, branch, &view.snapshot).ok());
        changes.with_context(|| format!("{} has no branch `main` or `master` to compare with", root.display()))
    };
    view.snapshot.roots().iter().map(of_root).flatten_ok().map_ok(|file| file.path).collect()
}

fn of_file(view: &View, file: &SourceFile, uri: Url) -> Option<FileGaps> {
    let (uri, text) = match view.buffer_at(&file.path).filter(|buffer| view.is_analysed(buffer)) {
        Some(buffer) => (buffer.uri.clone(), &buffer.text),
        None => (uri, &file.text),
    };
    let findings = view.snapshot.findings(&file.path).ok()?;
    let positions = view.positions(text);
    let gap = |finding: Finding| {
        let diagnostic = diagnostics::convert(&finding, &positions);
        let is_whole_function = matches!(finding.code, "untested-method" | "untested-success-path");
        // A gap inside a function is named after the kind of test that closes it, as `untested-enum-case` is after
        // `enum`.
        let own = TestKind::ALL.into_iter().find(|kind| finding.code.contains(kind.name()));
        // With scenarios, the test of a service uses its fixture.
        let kinds = own.into_iter().flat_map(|own| [TestKind::Scenario, own]).map(TestKind::name);
        let order = GenerateArguments {
            uri: uri.clone(),
            position: diagnostic.range.start,
            kinds: kinds.map(String::from).collect(),
            symbol: is_whole_function.then(|| finding.symbol.clone()),
            fingerprint: None,
        };
        Gap { diagnostic, symbol: finding.symbol, order }
    };
    let is_test = view.snapshot.role(&file.path) != Some(Role::Production);
    let is_listed = |finding: &Finding| {
        if is_test { finding.severity >= Severity::Warning } else { last_good_analysis::is_gap(finding) }
    };
    let gaps: Vec<_> = findings.into_iter().filter(is_listed).map(gap).collect();
    (!gaps.is_empty()).then_some(FileGaps { uri, is_test, gaps })
}
