//! Writes planned tests for Go's `testing` and testify, formatted as gofmt would. `placement` picks the file, `style`
//! learns the project's conventions, `functions` renders each test, and `checks` and `terms` render its assertions and
//! values. `scenario` renders the tests that have a fixture, stubs and several checks.

mod architecture;
mod checks;
mod contracts;
mod functions;
mod imports;
mod layers;
mod layout;
mod linters;
mod locals;
mod new_tables;
mod placement;
mod properties;
mod scenario;
mod style;
mod tables;
mod terms;
mod zeros;

use std::path::{Path, PathBuf};

use lacuna_ir::{Habit, Harness, Profile, Reason, SourceFile, TestFileEdit, TestPlan};
use lacuna_language::architecture::Architecture;
use lacuna_language::collaborators::Mocking;
use lacuna_language::http_clients::HttpClients;
use lacuna_language::render::{
    Landmarks, Names, TestFile, file_habits, folder_of, is_blank, licence_header, write_work,
};
use lacuna_language::syntax::Query;
use lacuna_language::writer::{Files, NewTestFile, SnapshotStore, TestWriter, Tool, Work, Written};

use self::functions::TestRenderer;
use self::imports::Imports;
use self::scenario::package::Package;
use self::style::{FUZZING, Style};
use self::terms::TermRenderer;
use super::GRAMMAR;
use super::mask::mask;
use super::profile::libraries::{PACT, RAPID};
use crate::COMMENTS;

static LAYOUT: Query = Query::new(&GRAMMAR, lacuna_queries::GO_LAYOUT);

/// Go code is spelled the American way, which the linter `misspell` often enforces.
const PIN_COMMENT: &str = "Pins today's behavior.";

pub struct Writer;

/// The types and functions that this run has added to other files in the folder, which share one scope with this file.
fn pending_names(earlier_edits: &[TestFileEdit]) -> impl Iterator<Item = &str> {
    let lines = earlier_edits.iter().flat_map(|edit| &edit.insertions).flat_map(|insertion| insertion.text.lines());
    lines.filter_map(|line| line.strip_prefix("type ").or(line.strip_prefix("func "))?.split([' ', '(', '[']).next())
}

impl TestWriter for Writer {
    fn place(&self, files: &dyn Files, source: &SourceFile, plan: &TestPlan) -> Result<PathBuf, String> {
        let is_internal = placement::needs_internal_package(files, source, plan);
        match placement::helper_beside(files, plan) {
            Some(helper) => placement::with_helper(files, source, helper, is_internal),
            None => placement::test_file(files, source, is_internal),
        }
    }

    fn place_topic(&self, files: &dyn Files, source: &SourceFile, words: &[String]) -> Result<PathBuf, String> {
        placement::named_file(files, source, &words.join("_"), false)
    }

    fn write(
        &self,
        files: &dyn Files,
        path: &Path,
        work: Work,
        earlier_edits: &[TestFileEdit],
    ) -> Result<Written, String> {
        let source = work.source();
        let existing = files.source(path).map(|file| &**file);
        let package = match existing.filter(|file| !is_blank(file)) {
            Some(file) => file.facts.code.package,
            None => placement::new_package(files, source, work.plans()),
        };
        let package = package.ok_or("the file has no package clause")?;

        let constraint = source.facts.code.build_constraint.map(|tags| format!("//go:build {tags}\n\n"));
        // Without a blank line, the licence would be the package's documentation.
        let licence = licence_header(&source.text, &COMMENTS);
        let gap = if licence.is_empty() { "" } else { "\n\n" };
        let skeleton = format!("{}{gap}{}package {package}\n", licence.trim_end(), constraint.unwrap_or_default());
        let style = Style::of(files, source, path);
        let file = TestFile::open(path, existing, &skeleton, style.format.clone(), &COMMENTS);
        let landmarks = Landmarks::find(&LAYOUT, mask, &file.text)?;

        let siblings = placement::siblings(files, source);
        let members = siblings.iter().filter(|file| file.facts.code.package == Some(package));
        let globals = members.flat_map(|file| &file.facts.code.globals).map(|global| global.0.as_str());
        let declared = Names::of(globals.chain(pending_names(earlier_edits)));
        let own = files.project(source).package(&source.path, &source.facts.code);
        let own = own.filter(|_| source.facts.code.package == Some(package));
        let imports = Imports::new(files, source, existing, own, declared, &landmarks);
        let shared = Package::read(&siblings, package, work.plans(), earlier_edits);
        let renderer = TestRenderer {
            terms: TermRenderer::new(imports, shared, style.has_any),
            style: &style,
            existing,
            rows: Vec::new(),
            package_name: package,
            plans: work.plans(),
            tabled: Vec::new(),
        };
        Ok(write_work(renderer, file, work))
    }

    fn mocking(&self, _: &Profile) -> Mocking {
        Mocking { stubs_every_call: true, matches_arguments: false }
    }

    fn property_test_names(&self, profile: &Profile) -> &'static [&'static str] {
        if profile.has(RAPID.name) || !profile.is_older_than(&FUZZING) { &["Draw", "Fuzz"] } else { &[] }
    }

    fn missing_mock_library(&self, _: &Profile) -> Option<&'static str> {
        None
    }

    fn missing_request_library(&self, _: &Profile, _: Harness) -> Option<&'static str> {
        None
    }

    fn architecture_test(
        &self,
        files: &dyn Files,
        source: &SourceFile,
        rules: &Architecture,
    ) -> Result<NewTestFile, Reason> {
        architecture::test(files, source, rules)
    }

    fn http_clients(&self) -> &'static HttpClients {
        &crate::http_clients::HTTP_CLIENTS
    }

    fn missing_tool(&self, files: &dyn Files, source: &SourceFile, tool: Tool) -> Option<&'static str> {
        match tool {
            Tool::PactConsumer | Tool::PactProvider => {
                (!files.profile(source).has(PACT.name)).then_some("`github.com/pact-foundation/pact-go/v2`")
            }
            Tool::Snapshots => None,
            Tool::Broker => Some("an embedded broker"),
        }
    }

    fn snapshot_store(&self, test_file: &Path) -> Option<SnapshotStore> {
        let folder = folder_of(test_file).join("testdata");
        Some(SnapshotStore {
            folder,
            pattern: "*Snapshot*.golden".into(),
            approval: None,
            variables: &["UPDATE_GOLDEN=1"],
        })
    }

    fn house_style(&self, files: &dyn Files, source: &SourceFile) -> Result<Vec<Habit>, String> {
        let path = placement::test_file(files, source, false)?;
        let mut habits = Style::of(files, source, &path).habits();
        habits.extend(file_habits(files, source, &path, &licence_header(&source.text, &COMMENTS)));
        habits.extend(source.facts.code.build_constraint.map(|tags| ("build tags", tags.to_string())));
        Ok(habits)
    }
}
