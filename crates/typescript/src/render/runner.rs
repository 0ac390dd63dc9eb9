//! Which runner a package's tests use.

use std::path::Path;

use lacuna_ir::SourceFile;
use lacuna_language::profile::{KnownLibrary, manifests_above};
use lacuna_language::render::file_stem;
use lacuna_language::writer::Files;
use serde_json::Value;

use super::style::calls;
use crate::profile::libraries::{JEST, MOCHA, NODE_TEST, OTHER_RUNNERS, VITEST};
use crate::profile::runs_node_test;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    Vitest,
    Jest,
    Mocha,
    Node,
}

impl Runner {
    pub const ALL: [Runner; 4] = [Runner::Vitest, Runner::Jest, Runner::Mocha, Runner::Node];

    /// Detects the runner from the nearest test, the test script, or the dependencies. Fails with a reason if none is
    /// found.
    pub fn of(files: &dyn Files, source: &SourceFile, tests: &[&SourceFile]) -> Result<Self, String> {
        let imported = |test: &&SourceFile| Runner::ALL.into_iter().find(|it| it.library().is_imported_by(test));
        let scripted = || {
            let package = packages(files, &source.path).into_iter().next()?;
            let script = package["scripts"]["test"].as_str()?;
            Runner::ALL.into_iter().find(|runner| runner.is_named_in(script))
        };
        let profile = files.profile(source);
        let depth = |name: &str| Some(std::cmp::Reverse(profile.library(name)?.proof.as_ref()?.iter().count()));
        let declared = Runner::ALL.into_iter().filter_map(|runner| Some((depth(runner.library().name)?, runner)));
        let declared = declared.min_by_key(|found| found.0).map(|found| found.1);
        tests.first().and_then(imported).or_else(scripted).or(declared).ok_or_else(|| {
            let supported = "Vitest, Jest, Mocha and node:test";
            match OTHER_RUNNERS.iter().find(|other| profile.has(other.name)) {
                Some(other) => format!("the package's tests use {}, and only {supported} are supported", other.name),
                None => profile.explain_missing_library(format!("the package has none of {supported}")),
            }
        })
    }

    pub fn is_named_in(self, script: &str) -> bool {
        match self {
            Runner::Node => runs_node_test(script),
            _ => script.contains(&self.library().name.to_lowercase()),
        }
    }

    pub fn library(self) -> KnownLibrary {
        match self {
            Runner::Vitest => VITEST,
            Runner::Jest => JEST,
            Runner::Mocha => MOCHA,
            Runner::Node => NODE_TEST,
        }
    }

    /// The module that exports the runner's `it` and `describe`.
    pub fn module(self) -> &'static str {
        self.library().imports
    }

    /// Whether the runner has `expect` and `it.each`.
    pub fn is_like_jest(self) -> bool {
        matches!(self, Runner::Vitest | Runner::Jest)
    }

    /// Whether a file holds unit tests that may be this runner's.
    pub fn runs(self, test: &SourceFile) -> bool {
        let is_unit_test = !["-d", ".cy", "e2e", "e2e-spec", "e2e.spec", "e2e.test"]
            .iter()
            .any(|end| file_stem(&test.path).ends_with(end));
        let has_tests =
            test.facts.code.has_syntax_error || ["it", "test", "describe"].iter().any(|name| calls(test, name));
        let mut rivals =
            Runner::ALL.into_iter().filter(|&other| other != self).map(Runner::library).chain(OTHER_RUNNERS);
        is_unit_test
            && has_tests
            && !rivals.any(|rival| rival.is_imported_by(test))
            && (self != Runner::Node || NODE_TEST.is_imported_by(test))
    }
}

pub fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_default()
}

/// The `package.json` files above a file, nearest first.
pub fn packages(files: &dyn Files, path: &Path) -> Vec<Value> {
    let manifests = manifests_above(files.layout(), path).into_iter();
    manifests.filter(|(path, _)| path.ends_with("package.json")).map(|(_, text)| json(text)).collect()
}

pub fn depends_on(package: &Value, name: &str) -> bool {
    ["dependencies", "devDependencies"].iter().any(|list| package[list].get(name).is_some())
}
