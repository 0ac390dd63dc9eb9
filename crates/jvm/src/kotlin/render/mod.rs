//! Writes planned tests as annotated functions, or as the tests of a Kotest spec. `placement` picks the file, `style`
//! learns the project's conventions, `cases` renders each test, and `assertions` and `terms` render its checks and
//! values. `scenarios`, `fixture` and `stubs` render the parts of a scenario.

mod architecture;
mod assertions;
mod cases;
mod contracts;
mod declarations;
mod fixture;
mod ktor;
mod layers;
mod mocks;
mod outlines;
mod placement;
mod requests;
mod scenarios;
mod stubs;
mod style;
mod terms;
mod wrapping;

use std::path::{Path, PathBuf};

use heck::ToUpperCamelCase;
use itertools::Itertools;
use lacuna_ir::{Habit, Harness, JsonMapper, Profile, Reason, SourceFile, TestFileEdit, TestPlan};
use lacuna_language::architecture::Architecture;
use lacuna_language::collaborators::Mocking;
use lacuna_language::http_clients::HttpClients;
use lacuna_language::render::{Names, TestFile, file_habits, file_stem, folder_of, write_work};
use lacuna_language::serving::{ControllerKit, RouterKit};
use lacuna_language::writer::{Files, NewTestFile, SnapshotStore, TestWriter, Tool, Work, Written};

use self::cases::TestRenderer;
use self::mocks::MockLibrary;
use self::style::{Runner, Style};
use self::terms::TermRenderer;
use super::imports::{Imports, escaped};
use super::profile::{JACKSON_KOTLIN, KOTEST_PROPERTY, KTOR_JACKSON, KTOR_KOTLINX, KTOR_TEST, MOCKK};
use crate::java::COMMENTS;
use crate::java::profile::libraries::{SPRING_MVC, SPRING_TEST};
use crate::java::staging::staged_file;

pub struct Writer;

impl TestWriter for Writer {
    fn place(&self, files: &dyn Files, source: &SourceFile, plan: &TestPlan) -> Result<PathBuf, String> {
        if let Some((class, stage)) = plan.call.stage() {
            return staged_file(files, source, class, stage);
        }
        let name = &plan.subject.name;
        let class = name.path.first().filter(|_| name.path.len() > 1 || plan.subject.is_constructor);
        placement::test_file(files, source, class.map(|class| class.as_str()))
    }

    fn place_topic(&self, files: &dyn Files, source: &SourceFile, words: &[String]) -> Result<PathBuf, String> {
        let name = words.join(" ").to_upper_camel_case();
        placement::named_file(files, source, &name, &name)
    }

    fn write(&self, files: &dyn Files, path: &Path, work: Work, _: &[TestFileEdit]) -> Result<Written, String> {
        let source = work.source();
        let stage = work.plans().iter().find_map(|it| it.plan.call.stage()).filter(|it| it.1.own_field.is_none());
        let style = Style::of(files, source, stage.map_or(path, |it| &it.1.model))?;
        let existing = files.source(path).map(|file| &**file);
        let class = file_stem(path);
        let package = source.facts.code.package.unwrap_or_default().as_str();

        let folders = [folder_of(&source.path), folder_of(path)];
        let neighbours = folders.into_iter().dedup().flat_map(|folder| files.layout().sources_in(folder));
        let neighbours: Vec<_> = neighbours.filter_map(|other| Some(&files.source(other)?.facts.code)).collect();
        let mut imports = Imports::new(existing.map(|file| &file.facts.code), package, &neighbours);
        let declaration = match style.runner {
            _ if let Some((subject, stage)) = stage => {
                layers::staged_class(&mut imports, class, subject, stage)?.replace('\t', &style.format.indent)
            }
            Runner::Kotest(spec) if style.wrapping.starts_on_new_line => {
                let indent = &style.format.indent;
                format!("class {class} :\n{indent}{}({{\n{indent}}})\n", imports.name(style::SPECS, spec.class))
            }
            Runner::Kotest(spec) => format!("class {class} : {}({{\n}})\n", imports.name(style::SPECS, spec.class)),
            _ => format!("class {class} {{\n}}\n"),
        };
        let clause = if package.is_empty() { String::new() } else { format!("package {}\n\n", escaped(package)) };
        let file = TestFile::open(
            path,
            existing,
            &format!("{}{clause}{declaration}", style.header),
            style.format.clone(),
            &COMMENTS,
        );
        let end = match existing {
            Some(test) => placement::end_of_tests(test),
            None => file.text.rfind('}').map(|end| end as u32),
        };
        let end = end.ok_or_else(|| format!("{class}.kt has no class {class} to add to"))?;

        let code = existing.iter().map(|file| &file.facts.code);
        let titles = code.clone().flat_map(|code| code.nodes()).filter_map(|node| node.as_text());
        let names = Names::of(code.flat_map(|code| &code.functions).map(|it| it.name.as_str()).chain(titles));
        let mock_library = MockLibrary::of(&files.profile(source), existing);
        let terms = TermRenderer { files, source, imports, set_up: Default::default(), mock_library };
        let closing_line = file.text[..end as usize].rsplit('\n').next().unwrap_or_default();
        let depth = 1 + usize::from(closing_line.starts_with([' ', '\t']));
        let renderer =
            TestRenderer { depth, terms, style: &style, names, end, file: existing, shared: Default::default() };
        Ok(write_work(renderer, file, work))
    }

    fn property_test_names(&self, profile: &Profile) -> &'static [&'static str] {
        if profile.has(KOTEST_PROPERTY.name) { &["checkAll", "forAll"] } else { &[] }
    }

    fn missing_mock_library(&self, profile: &Profile) -> Option<&'static str> {
        profile.lacks(&[MOCKK.name]).filter(|_| MockLibrary::of(profile, None) == MockLibrary::MockK)
    }

    fn mocking(&self, profile: &Profile) -> Mocking {
        Mocking { stubs_every_call: profile.has(MOCKK.name), matches_arguments: true }
    }

    fn controller_kit(&self, profile: &Profile) -> Option<ControllerKit> {
        let kit = crate::java::serving::controller_kit(profile)?;
        Some(ControllerKit { has_json: kit.has_json && profile.has(JACKSON_KOTLIN.name), ..kit })
    }

    fn router_kit(&self, profile: &Profile) -> Option<RouterKit> {
        let mappers = [(KTOR_KOTLINX.name, JsonMapper::Generated), (KTOR_JACKSON.name, JsonMapper::Reflective)];
        let mappers = mappers.into_iter().filter(|it| profile.has(it.0)).map(|it| it.1).collect();
        profile.has(KTOR_TEST.name).then_some(RouterKit { mappers })
    }

    fn missing_request_library(&self, profile: &Profile, harness: Harness) -> Option<&'static str> {
        match harness {
            Harness::Router | Harness::Application => profile.lacks(&[KTOR_TEST.name]),
            _ => profile.lacks(&[SPRING_TEST.name, SPRING_MVC.name]),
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

    fn http_clients(&self) -> &'static HttpClients {
        &crate::java::http_clients::HTTP_CLIENTS
    }

    fn missing_tool(&self, files: &dyn Files, source: &SourceFile, tool: Tool) -> Option<&'static str> {
        crate::tools::missing(files, source, tool)
    }

    fn snapshot_store(&self, test_file: &Path) -> Option<SnapshotStore> {
        Some(crate::approvals::store(test_file))
    }

    fn house_style(&self, files: &dyn Files, source: &SourceFile) -> Result<Vec<Habit>, String> {
        let path = placement::test_file(files, source, None)?;
        let style = Style::of(files, source, &path)?;
        Ok([style.habits(), file_habits(files, source, &path, &style.header).into()].concat())
    }
}
