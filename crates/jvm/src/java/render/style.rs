//! Detects the conventions of a test class from its own text, or else from the nearest test classes.

use std::path::Path;

use heck::{ToLowerCamelCase, ToSnakeCase};
use itertools::Itertools;
use lacuna_ir::{Function, Habit, NodeId, Parent, Profile, SourceFile, Visibility, is_at_least};
use lacuna_language::render::{
    Format, MAX_SAMPLED_TESTS, Wrapping, identifier_words, is_blank, licence_header, most_frequent, nearest_tests,
    with_should,
};
use lacuna_language::writer::Files;

use super::formatters::Formatter;
use crate::java::COMMENTS;
use crate::java::profile::is_unit_test;
use crate::java::profile::libraries::{
    ASSERTJ, JACKSON_XML, JQWIK, JUNIT_3, JUNIT_4, JUNIT_5, JUNIT_PARAMS, MOCKITO, MOCKITO_EXTENSION, SPRING_TEST,
    TESTNG,
};

const DEFAULT_WIDTH: usize = 120;

pub struct Style<'f> {
    pub runner: Runner,
    pub assertions: Assertions,
    pub has_params: bool,
    pub has_jqwik: bool,
    pub has_spring_test: bool,
    /// A new class can have its mocks created by `MockitoExtension`, and the nearest tests do not create theirs by hand.
    pub has_mockito_extension: bool,
    pub has_mockito_1: bool,
    pub has_text_blocks: bool,
    /// A response may be XML unless the request asks for JSON.
    pub may_send_xml: bool,
    /// Stubs are written with BDDMockito's `given`.
    pub uses_bdd: bool,
    pub verifies_with_then: bool,
    /// The modifier of test classes and methods: `public `, or nothing.
    pub modifier: &'static str,
    naming: Naming,
    pub has_display_names: bool,
    /// Whether the tests of each method are grouped in a `@Nested` class.
    pub nests: bool,
    /// Whether a blank line follows a class's opening brace.
    pub pads_classes: bool,
    pub header: String,
    pub format: Format,
    pub formatter: Option<Formatter>,
    /// The file to imitate when arranging the imports of a new test file.
    pub model: &'f SourceFile,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Runner {
    JUnit4,
    JUnit5,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assertions {
    JUnit5,
    /// JUnit 4, which has `assertThrows` since 4.13.
    JUnit4 {
        has_assert_throws: bool,
    },
    /// AssertJ. `names_type_first` selects the form `assertThatExceptionOfType(…).isThrownBy(…)`.
    AssertJ {
        names_type_first: bool,
    },
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Naming(Wording, Joining);

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Wording {
    #[default]
    SubjectFirst,
    TestFirst,
    ShouldFirst,
    SubjectShould,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Joining {
    #[default]
    Camel,
    /// Camel-case parts joined by underscores, as in `add_rejectsQty0`.
    Parts,
    Snake,
}

impl Runner {
    /// The runner that a file's tests are written for.
    pub fn of_file(test: &SourceFile) -> Option<Runner> {
        let is_junit_3 = JUNIT_3.is_imported_by(test) && test.text.contains("extends TestCase");
        let imports_test =
            |package: &str| [".Test;", ".*;"].iter().any(|end| test.text.contains(&format!("import {package}{end}")));
        match (JUNIT_5.is_imported_by(test), imports_test("org.junit") && !is_junit_3) {
            (true, true) if !imports_test("org.junit.jupiter.api") => Some(Runner::JUnit4),
            (true, _) => Some(Runner::JUnit5),
            (false, is_junit_4) => is_junit_4.then_some(Runner::JUnit4),
        }
    }

    /// The runner for a new file. Fails with a reason if the module has neither JUnit 4 nor JUnit 5.
    pub fn of_module(profile: &Profile, tests: &[&SourceFile]) -> Result<Runner, String> {
        let in_use = most_frequent(tests.iter().filter_map(|test| Runner::of_file(test)).take(MAX_SAMPLED_TESTS));
        match (in_use, profile.library(TESTNG.name)) {
            (Some(runner), _) => Ok(runner),
            // A build runs either TestNG's tests or JUnit's, so a JUnit test in a TestNG module would never run.
            (_, Some(testng)) if testng.uses > 0 || !profile.has(JUNIT_5.name) => {
                Err("the module's tests use TestNG, and only JUnit 4 and 5 are supported".into())
            }
            _ if profile.has(JUNIT_5.name) => Ok(Runner::JUnit5),
            _ if profile.has(JUNIT_4.name) && has_release(profile, JUNIT_4.name, &[4]) != Some(false) => {
                Ok(Runner::JUnit4)
            }
            _ => Err(profile.explain_missing_library("the module depends on neither JUnit 4 nor JUnit 5".into())),
        }
    }
}

/// The module's unit tests, nearest to a place first.
pub fn unit_tests<'f>(files: &'f dyn Files, source: &SourceFile, place: &Path) -> Vec<&'f SourceFile> {
    let module = files.project(source).module_root(&source.path);
    let mut tests = nearest_tests(files, source, place);
    tests.retain(|test| is_unit_test(&module, &test.path) && !is_blank(test));
    tests
}

impl<'f> Style<'f> {
    pub fn of(files: &'f dyn Files, source: &'f SourceFile, path: &Path) -> Result<Self, String> {
        let profile = files.profile(source);
        let tests = unit_tests(files, source, path);
        let own = files.source(path).map(|file| &**file).filter(|file| test_methods(file).next().is_some());
        let runner = files.source(path).and_then(|file| Runner::of_file(file));
        let runner = runner.map_or_else(|| Runner::of_module(&profile, &tests), Ok)?;
        let peers = tests.iter().copied().filter(|test| Runner::of_file(test) == Some(runner)).take(MAX_SAMPLED_TESTS);
        let models = own.map_or_else(|| peers.collect(), |own| vec![own]);
        let model = models.first().copied().unwrap_or(source);

        let methods =
            models.iter().flat_map(|&file| test_methods(file).map(move |method| (file, method))).collect_vec();
        let mostly = |holds: &dyn Fn(&SourceFile, &Function) -> bool| {
            methods.iter().filter(|(file, method)| holds(file, method)).count() * 2 > methods.len()
        };
        let is_nested = |file: &SourceFile, method: &Function| {
            method.parent.as_type().is_some_and(|class| file.facts.code[class].parent != Parent::TOP_LEVEL)
        };
        let is_junit_5 = runner == Runner::JUnit5;
        let is_public = !is_junit_5 || mostly(&|_, method| method.visibility == Visibility::Public);
        let mut class_lines = model.text.lines().skip_while(|line| !(line.contains("class ") && line.ends_with('{')));
        let count = |text: &str| models.iter().map(|model| model.text.matches(text).count()).sum::<usize>();
        let formatter = Formatter::of(files, &source.path);
        let mut format = Format::of(files, path, &[model, source], "    ");
        format.pads_ends = formatter.map_or(format.pads_ends, |formatter| formatter == Formatter::Spring);
        Ok(Style {
            runner,
            assertions: assertions(&profile, runner, &models, &tests),
            has_params: is_junit_5 && profile.has(JUNIT_PARAMS.name),
            has_spring_test: profile.has(SPRING_TEST.name),
            has_mockito_extension: is_junit_5
                && profile.has(MOCKITO_EXTENSION.name)
                && count("@Mock") >= count(" = mock("),
            has_text_blocks: !profile.is_older_than(&[15]),
            may_send_xml: profile.has(JACKSON_XML.name),
            has_mockito_1: has_release(&profile, MOCKITO.name, &[2]) == Some(false),
            uses_bdd: count(".willReturn(") > count(".thenReturn("),
            verifies_with_then: count(").should(") > count("verify("),
            has_jqwik: profile.has(JQWIK.name),
            modifier: if is_public { "public " } else { "" },
            naming: most_frequent(methods.iter().map(|(_, method)| Naming::of(&method.name))).unwrap_or_default(),
            has_display_names: is_junit_5
                && mostly(&|file, method| is_marked(file, &method.annotations, "DisplayName")),
            nests: is_junit_5 && mostly(&is_nested),
            formatter,
            pads_classes: formatter == Some(Formatter::Spring)
                || class_lines.nth(1).is_some_and(|line| line.trim().is_empty()),
            header: licence_header(&model.text, &COMMENTS),
            format,
            model,
        })
    }

    /// The name of a test method. `subject` is empty if the class around the test already names it.
    pub fn method_name(&self, subject: &str, phrase: &str) -> String {
        let parts = match self.naming.0 {
            Wording::SubjectFirst => [subject.into(), phrase.into()],
            Wording::TestFirst => [format!("test {subject}"), phrase.into()],
            Wording::ShouldFirst if !subject.is_empty() => [with_should(phrase), format!("in {subject}")],
            Wording::ShouldFirst | Wording::SubjectShould => [subject.into(), with_should(phrase)],
        };
        let mut parts = parts.iter().filter(|part| !part.is_empty()).map(|part| identifier_words(part));
        match self.naming.1 {
            Joining::Camel => parts.join(" ").to_lower_camel_case(),
            Joining::Parts => parts.map(|part| part.to_lower_camel_case()).join("_"),
            Joining::Snake => parts.join(" ").to_snake_case(),
        }
    }

    pub fn wrapping(&self) -> Wrapping {
        Wrapping { width: self.format.width.unwrap_or(DEFAULT_WIDTH), trailing: None }
    }

    pub fn habits(&self) -> Vec<Habit> {
        let runner = if self.runner == Runner::JUnit4 { JUNIT_4.name } else { JUNIT_5.name };
        let assertions = if let Assertions::AssertJ { .. } = self.assertions { " with AssertJ" } else { "" };
        let display_names = if self.has_display_names { ", with @DisplayName" } else { "" };
        let name = self.method_name(if self.nests { "" } else { "add" }, "rejects qty 0");
        let own = [
            ("writes", format!("{runner}{assertions}")),
            ("test names", format!("{}void {name}(){display_names}", self.modifier)),
            ("nesting", if self.nests { "a @Nested class for each method" } else { "none" }.into()),
        ];
        own.into_iter().chain(self.format.habits()).collect()
    }
}

impl Naming {
    fn of(name: &str) -> Naming {
        let words = name.to_snake_case();
        let wording = match words.split('_').next() {
            Some("test") => Wording::TestFirst,
            Some("should") => Wording::ShouldFirst,
            _ if words.contains("_should_") => Wording::SubjectShould,
            _ => Wording::SubjectFirst,
        };
        let joining = match (name.contains('_'), name.contains(char::is_uppercase)) {
            (false, _) => Joining::Camel,
            (true, true) => Joining::Parts,
            (true, false) => Joining::Snake,
        };
        Naming(wording, joining)
    }
}

fn assertions(profile: &Profile, runner: Runner, models: &[&SourceFile], tests: &[&SourceFile]) -> Assertions {
    let has_lambdas = !profile.is_older_than(&[8]);
    // Without a model, AssertJ makes up for a JUnit that cannot check an exception in one statement.
    let is_needed = runner == Runner::JUnit4
        && has_release(profile, JUNIT_4.name, &[4, 13]) != Some(true)
        && profile.has(ASSERTJ.name);
    let uses_assertj = most_frequent(models.iter().map(|model| ASSERTJ.is_imported_by(model))).unwrap_or(is_needed);
    let count = |files: &[&SourceFile], call| files.iter().map(|file| file.text.matches(call).count()).sum::<usize>();
    // AssertJ has `assertThatCode` since 3.7.
    if uses_assertj && has_lambdas && has_release(profile, ASSERTJ.name, &[3, 7]) != Some(false) {
        let names_type_first = count(models, "assertThatExceptionOfType(") > count(models, "assertThatThrownBy(");
        return Assertions::AssertJ { names_type_first };
    }
    if runner == Runner::JUnit5 {
        return Assertions::JUnit5;
    }
    let is_recent = has_release(profile, JUNIT_4.name, &[4, 13]);
    let has_assert_throws = is_recent.unwrap_or_else(|| count(tests, "org.junit.Assert.assertThrows") > 0);
    Assertions::JUnit4 { has_assert_throws: has_assert_throws && has_lambdas }
}

/// Whether the module has at least this release of a library, or `None` if the version is unknown.
fn has_release(profile: &Profile, library: &str, release: &[u32]) -> Option<bool> {
    is_at_least(profile.library(library)?.version.as_deref()?, release)
}

pub fn is_marked(file: &SourceFile, annotations: &[NodeId], name: &str) -> bool {
    annotations.iter().any(|&annotation| {
        let written = file.slice(file.facts.spans[annotation]).split('(').next().unwrap_or_default();
        written.trim_end().rsplit(['@', '.']).next() == Some(name)
    })
}

fn test_methods(file: &SourceFile) -> impl Iterator<Item = &Function> {
    let is_test =
        |method: &&Function| ["Test", "ParameterizedTest"].iter().any(|it| is_marked(file, &method.annotations, it));
    file.facts.code.functions.iter().filter(is_test)
}
