//! The settings that an editor sends, and the diagnostics on `lacuna.toml`.

use std::collections::HashMap;

use lacuna_analysis::rules;
use lacuna_ir::{Finding, Severity};
use lacuna_semantic::config::{self, Level, Levels, Problem, SettingsFile};
use serde::Deserialize;
use serde_json::Value;
use tower_lsp::lsp_types::notification::PublishDiagnostics;
use tower_lsp::lsp_types::{Diagnostic, PublishDiagnosticsParams, Url};

use super::diagnostics;
use super::editor::Editor;
use super::folders::Folders;
use super::view::View;

/// In an editor, the compiler says these already.
const OFF_BY_DEFAULT: [&str; 1] = ["undefined-variable"];

/// The levels that `{"rules": {"<code>": "<level>"}}` asks for, and what is wrong with it.
pub fn read(settings: &Value) -> (Levels, Vec<String>) {
    let mut levels: Levels = OFF_BY_DEFAULT.iter().map(|&code| (code.into(), Level::Off)).collect();
    let mut problems = Vec::new();
    let codes = || rules::all().map(|rule| rule.code);
    for (code, level) in settings["rules"].as_object().into_iter().flatten().filter(|(_, level)| !level.is_null()) {
        match Level::deserialize(level) {
            _ if !codes().any(|known| known == code) => problems.push(config::unknown("rule", code, codes())),
            Ok(level) => drop(levels.insert(code.clone(), level)),
            Err(_) => problems.push(format!("`{code}` takes off, hint, info, warning or error, and not {level}.")),
        }
    }
    (levels, problems)
}

/// Keeps the client's diagnostics on settings files up to date. They are always pushed, since few clients tell this
/// server that such a file is open, and so never ask.
#[derive(Default)]
pub struct Faults {
    /// With the version of the document, if it is open. The client moves its marks with each edit.
    shown: HashMap<Url, (Option<i32>, Vec<Diagnostic>)>,
}

impl Faults {
    pub fn update(&mut self, editor: &Editor, view: &View, folders: &Folders) {
        let of_file = |file: &SettingsFile| {
            let buffer = view.buffer_at(&file.path);
            let uri = buffer.map(|buffer| buffer.uri.clone()).or_else(|| folders.uri_of(&file.path))?;
            let positions = view.positions(buffer.map_or(&file.text, |buffer| &buffer.text));
            let marks = file.problems.iter().map(|problem| diagnostics::convert(&finding(problem), &positions));
            Some((uri, (buffer.map(|buffer| buffer.version), marks.collect())))
        };
        let current: HashMap<_, (_, Vec<_>)> =
            view.snapshot.configuration().faulty_files().filter_map(of_file).collect();
        let push = |uri: &Url, marks, version| {
            editor.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(uri.clone(), marks, version));
        };
        self.shown.keys().filter(|&uri| !current.contains_key(uri)).for_each(|uri| push(uri, Vec::new(), None));
        for (uri, (version, marks)) in current.iter().filter(|&(uri, now)| self.shown.get(uri) != Some(now)) {
            push(uri, marks.clone(), *version);
        }
        self.shown = current;
    }
}

fn finding(Problem { span, message }: &Problem) -> Finding {
    Finding {
        code: "settings",
        severity: Severity::Error,
        span: *span,
        symbol: String::new(),
        message: message.clone(),
        unchecked: None,
    }
}
