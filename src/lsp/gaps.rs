//! The request for all gaps of the workspace, open files or not, from which plugins make their lists.

use std::path::{Path, PathBuf};

use lacuna_ir::{Finding, Role, SourceFile, TestKind};
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::{Diagnostic, Url};

use super::generation::Order;
use super::view::View;
use super::{diagnostics, last_good_analysis, uris};

pub const METHOD: &str = "lacuna/gaps";

#[derive(Deserialize)]
pub struct Params {
    /// Only files in these are listed, and spelled like them. All are, if there are none.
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
    /// The argument with which `lacuna.generate` writes its test.
    order: Order,
}

/// In the order of the paths. None while the workspace is being indexed.
///
/// It keeps to one thread, so that the next edit's analysis does not wait for it.
pub fn list(view: &View, params: &Params) -> Option<Vec<FileGaps>> {
    let spelled = params.folders.iter().filter_map(uris::spelled_path);
    let folders: Vec<_> = spelled.map(|spelled| (uris::real_folder(&spelled), spelled)).collect();
    let spell = |path: &Path| {
        let within = |(real, spelled): &(PathBuf, PathBuf)| Some(spelled.join(path.strip_prefix(real).ok()?));
        let path = if params.folders.is_empty() { path.into() } else { folders.iter().find_map(within)? };
        Url::from_file_path(path).ok()
    };
    let production = view.snapshot.files().filter(|file| view.snapshot.role(&file.path) == Some(Role::Production));
    view.is_whole.then(|| production.filter_map(|file| of_file(view, file, spell(&file.path)?)).collect())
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
        let is_whole_function = finding.code == "untested-method";
        // The finer gaps are named after their kind of test, as `untested-enum-case` is.
        let kinds = TestKind::ALL.map(TestKind::name).into_iter().filter(|kind| finding.code.contains(kind));
        let order = Order {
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
