//! Writes planned tests as JUnit methods. `placement` picks the file, `style` learns the project's conventions, `junit`
//! renders each test, and `assertions` and `terms` render its checks and values.

mod architecture;
mod assertions;
mod broker;
mod contracts;
mod declarations;
mod factories;
mod fixture;
mod formatters;
mod imports;
mod junit;
mod layers;
mod locals;
mod models;
mod nesting;
mod outlines;
mod overloads;
mod placement;
mod requests;
mod scenarios;
mod stubs;
mod style;
mod tables;
mod terms;
mod test_class;

use std::path::{Path, PathBuf};

use heck::ToUpperCamelCase;
use lacuna_ir::{Habit, Harness, Profile, Reason, SourceFile, TestFileEdit, TestPlan};
use lacuna_language::architecture::Architecture;
use lacuna_language::http_clients::HttpClients;
use lacuna_language::render::{Landmarks, TestFile, file_habits, file_stem, is_blank, shared_factories, write_work};
use lacuna_language::serving::ControllerKit;
use lacuna_language::syntax::Query;
use lacuna_language::writer::{Files, NewTestFile, SnapshotStore, TestWriter, Tool, Work, Written};

use self::factories::FactoryMethod;
use self::imports::Imports;
use self::junit::TestRenderer;
use self::nesting::NestedClasses;
use self::style::Style;
use self::terms::TermRenderer;
use self::test_class::TestClass;
use super::GRAMMAR;
use super::mask::mask;
use super::profile::libraries::{JQWIK, MOCKITO, SPRING_MVC, SPRING_TEST};
use super::staging::staged_file;
use crate::java::COMMENTS;
use crate::{approvals, tools};

static LAYOUT: Query = Query::new(&GRAMMAR, lacuna_queries::JAVA_LAYOUT);

pub struct Writer;

impl TestWriter for Writer {
    fn place(&self, files: &dyn Files, source: &SourceFile, plan: &TestPlan) -> Result<PathBuf, String> {
        if let Some((class, stage)) = plan.call.stage() {
            return staged_file(files, source, class, stage);
        }
        placement::test_file(files, source, plan.subject.name.path.first().map_or("", |name| name))
    }

    fn place_topic(&self, files: &dyn Files, source: &SourceFile, words: &[String]) -> Result<PathBuf, String> {
        placement::test_file(files, source, &words.join(" ").to_upper_camel_case())
    }

    fn place_server_tests(&self, files: &dyn Files, source: &SourceFile, words: &[String]) -> Result<PathBuf, String> {
        placement::server_test_file(files, source, &words.join(" ").to_upper_camel_case())
    }

    fn write(&self, files: &dyn Files, path: &Path, work: Work, _: &[TestFileEdit]) -> Result<Written, String> {
        let source = work.source();
        let stage = work.plans().iter().find_map(|it| it.plan.call.stage()).filter(|it| it.1.own_field.is_none());
        let style = Style::of(files, source, stage.map_or(path, |it| &it.1.model))?;
        let existing = files.source(path).map(|file| &**file);
        let class = file_stem(path);
        let package = source.facts.code.package;

        let clause = package.map(|package| format!("package {package};\n\n")).unwrap_or_default();
        let padding = if style.pads_classes { "\n" } else { "" };
        let head = format!("{}class {class}", style.modifier);
        let declaration = match stage {
            Some((subject, stage)) => {
                layers::staged_class(&head, padding, subject, stage).replace('\t', &style.format.indent)
            }
            None => format!("{head} {{\n{padding}}}\n"),
        };
        let skeleton = format!("{}{clause}{declaration}", style.header);
        let file = TestFile::open(path, existing, &skeleton, style.format.clone(), &COMMENTS);
        let landmarks = Landmarks::find(&LAYOUT, mask, &file.text)?;
        let end = landmarks.end_of(class).ok_or_else(|| format!("{class}.java has no class {class}"))?;

        let test_class = match existing.filter(|file| !is_blank(file)) {
            Some(file) => TestClass::of(files, file),
            None => TestClass {
                runs_mockito: style.has_mockito_extension && stage.is_none(),
                start_if_new: file.text.rfind(&head).map(|start| start as u32),
                ..TestClass::default()
            },
        };

        let imports = Imports::of(files, source, path, &landmarks);
        let is_java_8 = files.profile(source).is_older_than(&[11]);
        let mut terms =
            TermRenderer { files, imports, is_java_8, variable_types: Vec::new(), set_up: Default::default() };
        stage.map(|(subject, stage)| terms.import_stage(subject, stage)).transpose()?;
        let factories = shared_factories(work.plans().iter().filter_map(|placed| placed.plan.scenario()));
        Ok(write_work(
            TestRenderer {
                terms,
                style: &style,
                classes: NestedClasses::of(existing, end),
                class: &test_class,
                shared: Default::default(),
                factories: factories.into_iter().map(|factory| FactoryMethod { factory, written: None }).collect(),
            },
            file,
            work,
        ))
    }

    fn property_test_names(&self, profile: &Profile) -> &'static [&'static str] {
        if profile.has(JQWIK.name) { &["Property"] } else { &[] }
    }

    fn missing_mock_library(&self, profile: &Profile) -> Option<&'static str> {
        profile.lacks(&[MOCKITO.name])
    }

    fn controller_kit(&self, profile: &Profile) -> Option<ControllerKit> {
        super::serving::controller_kit(profile)
    }

    fn missing_request_library(&self, profile: &Profile, _: Harness) -> Option<&'static str> {
        profile.lacks(&[SPRING_TEST.name, SPRING_MVC.name])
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
        &super::http_clients::HTTP_CLIENTS
    }

    fn missing_tool(&self, files: &dyn Files, source: &SourceFile, tool: Tool) -> Option<&'static str> {
        tools::missing(files, source, tool)
            .filter(|_| tool != Tool::Broker || broker::Broker::of(files, source).is_none())
    }

    fn snapshot_store(&self, test_file: &Path) -> Option<SnapshotStore> {
        Some(approvals::store(test_file))
    }

    fn house_style(&self, files: &dyn Files, source: &SourceFile) -> Result<Vec<Habit>, String> {
        let path = placement::test_file(files, source, file_stem(&source.path))?;
        let style = Style::of(files, source, &path)?;
        Ok([style.habits(), file_habits(files, source, &path, &style.header).into()].concat())
    }
}
