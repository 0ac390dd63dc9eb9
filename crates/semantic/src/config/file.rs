//! Reads one `lacuna.toml`. Invalid entries are reported and skipped, and the rest still apply.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lacuna_ir::text::Span;
use serde::Deserialize;
use toml::de::{DeTable, Deserializer};

use super::format::{self, Contents, RuleInfo};
use super::patterns::{self, Paths};
use super::{Group, Settings, validation};

#[derive(Debug)]
pub struct SettingsFile {
    pub path: PathBuf,
    pub text: Arc<str>,
    /// The file's problems, in source order. The entries with a problem have no effect.
    pub problems: Vec<Problem>,
    pub groups: Vec<Group>,
    contents: Contents,
    excluded: Paths,
    test_roots: Paths,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub span: Span,
    pub message: String,
}

impl Problem {
    pub(super) fn new(range: Range<usize>, message: impl Into<String>) -> Self {
        Problem { span: Span::new(range.start, range.end), message: message.into() }
    }

    fn of_toml(error: &toml::de::Error) -> Self {
        Problem::new(error.span().unwrap_or_default(), format!("This is not valid TOML: {}.", error.message()))
    }
}

impl SettingsFile {
    pub fn read(path: &Path, text: Arc<str>, rules: &[RuleInfo]) -> Self {
        let (mut table, syntax_errors) = DeTable::parse_recoverable(&text);
        let mut problems = validation::prune(table.get_mut(), &format::schema(rules));
        // After a syntax error, report only that error, since the other problems may be its consequences.
        if let Some(error) = syntax_errors.iter().min_by_key(|error| error.span().map(|span| span.start)) {
            problems = vec![Problem::of_toml(error)];
        }
        let mut contents = Contents::deserialize(Deserializer::from(table)).unwrap_or_else(|error| {
            problems.push(Problem::of_toml(&error));
            Contents::default()
        });
        let folder = path.parent().unwrap_or(path);
        let excluded = Paths::anywhere(folder, &contents.exclude, &mut problems);
        let test_roots = Paths::from_top(folder, &contents.test_roots, &mut problems);
        contents.assertions.retain(|name| patterns::check_name(name).map_err(|problem| problems.push(problem)).is_ok());
        let groups = contents.groups.iter().map(|(name, it)| Group::new(name, it, folder, &mut problems)).collect();
        problems.sort_by_key(|problem| problem.span);
        SettingsFile { path: path.into(), text, problems, groups, contents, excluded, test_roots }
    }

    /// A settings file that exists but cannot be read. It has a problem, so that it is not mistaken for an empty file.
    pub fn unreadable(path: &Path, reason: &str) -> Self {
        let problems = vec![Problem::new(0..0, format!("The file cannot be read: {reason}."))];
        SettingsFile { problems, ..SettingsFile::read(path, "".into(), &[]) }
    }

    pub(super) fn commands(&self) -> &format::Commands {
        &self.contents.commands
    }

    /// Whether this file excludes a path, or `None` if none of its patterns match the path.
    pub(super) fn excludes(&self, path: &Path) -> Option<bool> {
        self.excluded.holds(path)
    }

    /// Applies this file's settings for a path below its folder, overriding those of the files in outer folders.
    pub(super) fn apply(&self, path: &Path, settings: &mut Settings) {
        let Contents { assertions, rules, thresholds, .. } = &self.contents;
        settings.is_excluded = self.excludes(path).unwrap_or(settings.is_excluded);
        settings.is_in_test_root = self.test_roots.holds(path).unwrap_or(settings.is_in_test_root);
        settings.assertions.extend(assertions.iter().map(|name| name.get_ref().clone()));
        settings.levels.extend(rules.clone());
        settings.thresholds.copy_paste = thresholds.copy_paste.unwrap_or(settings.thresholds.copy_paste);
        settings.thresholds.over_mocked = thresholds.over_mocked.unwrap_or(settings.thresholds.over_mocked);
        settings.thresholds.coverage = thresholds.coverage.or(settings.thresholds.coverage);
        settings.thresholds.kill_rate = thresholds.kill_rate.or(settings.thresholds.kill_rate);
    }
}
