//! The `lacuna/gaps` request, which returns the gaps of all files, open or not, for the editor plugins' lists.

use std::path::{Path, PathBuf};

use lacuna_ir::{Finding, Role, SourceFile, TestKind};
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::{Diagnostic, Url};

use super::generation::GenerateArguments;
use super::view::View;
use super::{diagnostics, last_good_analysis, uris};

pub const METHOD: &str = "lacuna/gaps";

#[derive(Deserialize)]
pub struct Params {
    /// Limits the result to files in these folders. Each file's URI is then written with the client's path for its
    /// folder. Empty means all files.
    #[serde(default)]
    folders: Vec<Url>,
}

#[derive(Serialize)]
pub struct FileGaps {
    uri: Url,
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

/// The gaps of each file, sorted by path, or `None` while the workspace is being indexed.
///
/// This runs on a single thread, so that the analysis of the next edit does not have to wait for it.
pub fn list(view: &View, params: &Params) -> Option<Vec<FileGaps>> {
    let spelled = params.folders.iter().filter_map(uris::spelled_path);
    let folders: Vec<_> = spelled.map(|spelled| (uris::real_folder(&spelled), spelled)).collect();
    let spell = |path: &Path| {
        let within = |(real, spelled): &(PathBuf, PathBuf)| Some(spelled.join(path.strip_prefix(real).ok()?));
        let path = if params.folders.is_empty() { path.into() } else { folders.iter().find_map(within)? };
        Url::from_file_path(path).ok()
    };
    let production = view.snapshot.files().filter(|file| view.snapshot.role(&file.path) == Some(Role::Production));
    view.is_indexed.then(|| production.filter_map(|file| of_file(view, file, spell(&file.path)?)).collect())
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
    let gaps: Vec<_> = findings.into_iter().filter(last_good_analysis::is_gap).map(gap).collect();
    (!gaps.is_empty()).then_some(FileGaps { uri, gaps })
}
