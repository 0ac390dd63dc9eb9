//! Reads the settings that an editor sends, and publishes the diagnostics for `lacuna.toml` files.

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

/// The rules that are off in an editor by default, because the compiler already reports the same problems there.
const OFF_BY_DEFAULT: [&str; 1] = ["undefined-variable"];

/// Reads `{"rules": {"<code>": "<level>"}}`, and returns the levels and a message for each invalid entry.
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

/// Keeps the client's diagnostics for settings files up to date. They are always pushed, since few clients tell this
/// server that such a file is open, and so would never pull them.
#[derive(Default)]
pub struct SettingsDiagnostics {
    /// The diagnostics last sent for each file, with its version if it is open. They are sent again after each edit,
    /// since the client moves its markers.
    shown: HashMap<Url, (Option<i32>, Vec<Diagnostic>)>,
}

impl SettingsDiagnostics {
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
