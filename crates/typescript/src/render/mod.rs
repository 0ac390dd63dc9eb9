//! Writes planned tests for Vitest, Jest, Mocha and node:test. `placement` picks the file, `style` and `formatting` learn
//! the project's conventions, `suites` renders each table of rows, `scenario_tests` renders each scenario, `assertions`
//! and `terms` render checks and values, and `printer` breaks long lines.

mod applications;
mod architecture;
mod assertions;
mod compiler_settings;
mod contracts;
mod declared_mocks;
mod environment;
mod exchanges;
mod fixture;
mod formatting;
mod imports;
mod literals;
mod loading;
mod locals;
mod module_mocks;
mod nesting;
mod pages;
mod patterns;
mod placement;
mod printer;
mod requests;
pub(super) mod runner;
mod scenario_tests;
mod scenarios;
pub(super) mod selection;
mod snapshots;
mod stubs;
mod style;
mod suites;
mod terms;
mod typing;

use std::path::{Path, PathBuf};

use lacuna_ir::{Habit, Harness, Profile, Reason, SourceFile, TestFileEdit, TestPlan};
use lacuna_language::architecture::Architecture;
use lacuna_language::collaborators::Mocking;
use lacuna_language::http_clients::HttpClients;
use lacuna_language::render::{Landmarks, TestFile, file_habits, mentions, write_work};
use lacuna_language::serving::ControllerKit;
use lacuna_language::syntax::Query;
use lacuna_language::writer::{Files, NewTestFile, SnapshotStore, TestWriter, Tool, Work, Written};

use self::imports::Imports;
use self::style::Style;
use self::suites::TestRenderer;
use self::terms::TermRenderer;
use super::mask::mask;
use super::profile::libraries::{FAST_CHECK, JEST, NEST_TESTING, PACT, SUPERTEST, VITEST};
use super::{PLAIN, WITH_JSX};
use crate::COMMENTS;

const LAYOUT: &str = lacuna_queries::TYPESCRIPT_LAYOUT;
static PLAIN_LAYOUT: Query = Query::new(&PLAIN, LAYOUT);
static JSX_LAYOUT: Query = Query::new(&WITH_JSX, LAYOUT);

pub struct Writer;

impl TestWriter for Writer {
    fn place(&self, files: &dyn Files, source: &SourceFile, plan: &TestPlan) -> Result<PathBuf, String> {
        placement::test_file(files, source, &mentions(plan).names)
    }

    fn place_topic(&self, files: &dyn Files, source: &SourceFile, words: &[String]) -> Result<PathBuf, String> {
        placement::named_file(files, source, &words.join("-"), &[])
    }

    fn write(&self, files: &dyn Files, path: &Path, work: Work, _: &[TestFileEdit]) -> Result<Written, String> {
        let source = work.source();
        let existing = files.source(path).map(|file| &**file);
        let style = Style::of(files, source, path)?;
        let file = TestFile::open(path, existing, &style.header, style.formatting.format.clone(), &COMMENTS);
        let layout = if matches!(extension(path), "ts" | "mts" | "cts") { &PLAIN_LAYOUT } else { &JSX_LAYOUT };
        let landmarks = Landmarks::find(layout, mask, &file.text)?;
        let imports = Imports::new(files.project(source), path, existing, &landmarks, &style).with_aliases_of(source);
        let terms = TermRenderer { imports, style: &style, set_up: Default::default() };
        let root = files.profile(source).root.clone();
        Ok(write_work(TestRenderer::new(terms, existing, root, literals::shared_literals(work.plans())), file, work))
    }

    fn property_test_names(&self, profile: &Profile) -> &'static [&'static str] {
        if profile.has(FAST_CHECK.name) { &["property", "asyncProperty"] } else { &[] }
    }

    fn missing_mock_library(&self, profile: &Profile) -> Option<&'static str> {
        (!profile.has(VITEST.name) && !profile.has(JEST.name)).then_some("Vitest or Jest")
    }

    fn mocking(&self, _: &Profile) -> Mocking {
        Mocking { stubs_every_call: false, matches_arguments: false }
    }

    /// NestJS finds a controller's dependencies by metadata, which Vitest does not emit without a plugin.
    fn controller_kit(&self, profile: &Profile) -> Option<ControllerKit> {
        let harness = Harness::Controller;
        let runs_jest = profile.has(JEST.name) && !profile.has(VITEST.name);
        let kit = ControllerKit { harness, has_json: true, has_validator: false };
        (runs_jest && self.missing_request_library(profile, harness).is_none()).then_some(kit)
    }

    fn missing_request_library(&self, profile: &Profile, harness: Harness) -> Option<&'static str> {
        match harness {
            Harness::Handler | Harness::Injection => None,
            Harness::Controller | Harness::ReactiveController => profile.lacks(&[SUPERTEST.name, NEST_TESTING.name]),
            Harness::Application | Harness::Router => profile.lacks(&[SUPERTEST.name]),
        }
    }

    fn architecture_test(
        &self,
        files: &dyn Files,
        source: &SourceFile,
        rules: &Architecture,
    ) -> Result<NewTestFile, Reason> {
        architecture::test(files, source, rules)
    }

    fn page_test(&self, files: &dyn Files, source: &SourceFile, routes: &[String]) -> Result<NewTestFile, Reason> {
        pages::test(files, source, routes)
    }

    fn http_clients(&self) -> &'static HttpClients {
        &crate::http_clients::HTTP_CLIENTS
    }

    fn missing_tool(&self, files: &dyn Files, source: &SourceFile, tool: Tool) -> Option<&'static str> {
        let profile = files.profile(source);
        match tool {
            Tool::PactConsumer | Tool::PactProvider if !profile.has(PACT.name) => Some("`@pact-foundation/pact`"),
            Tool::PactConsumer => None,
            Tool::PactProvider | Tool::Snapshots => self.missing_mock_library(&profile),
            Tool::Broker => Some("an embedded broker"),
        }
    }

    fn snapshot_store(&self, test_file: &Path) -> Option<SnapshotStore> {
        snapshots::store(test_file)
    }

    fn house_style(&self, files: &dyn Files, source: &SourceFile) -> Result<Vec<Habit>, String> {
        let path = placement::test_file(files, source, &[])?;
        let style = Style::of(files, source, &path)?;
        Ok([style.habits(), file_habits(files, source, &path, &style.header).into()].concat())
    }
}

fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}
