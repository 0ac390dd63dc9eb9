//! Detects the conventions of a test file from its own text, or else from the nearest test files.

use std::path::Path;

use heck::{ToLowerCamelCase, ToSnakeCase};
use itertools::Itertools;
use lacuna_ir::{Habit, ImportKind, Profile, SourceFile};
use lacuna_language::render::{
    Format, MAX_SAMPLED_TESTS, file_stem, identifier_words, licence_header, most_frequent, with_should,
};
use lacuna_language::writer::Files;

use super::placement::unit_tests;
use super::wrapping::Wrapping;
use crate::java::COMMENTS;
use crate::java::profile::libraries::{ASSERTJ, JACKSON_XML, JUNIT_4, JUNIT_5, SPRING_TEST};
use crate::kotlin::profile::{COROUTINES, COROUTINES_TEST, KOTEST, KOTEST_ASSERTIONS, KOTLIN_TEST, KTOR, KTOR_TEST};

pub const SPECS: &str = "io.kotest.core.spec.style";
pub const JUPITER: &str = "org.junit.jupiter.api";

const DEFAULT_WIDTH: usize = 120;
/// How many of a module's files show how it breaks lines.
const MAX_SAMPLED_SOURCES: usize = 30;
/// The longest test name. The name becomes part of the class file name of each lambda in the test, and file systems
/// limit the length of file names.
const MAX_NAME_LENGTH: usize = 100;

pub struct Style {
    pub runner: Runner,
    pub assertions: Assertions,
    pub naming: Naming,
    pub titles_use_should: bool,
    /// The package and name of the function, such as `runTest`, inside which a test can call suspending functions.
    /// `None` if the module has no such function.
    pub coroutine: Option<(&'static str, &'static str)>,
    pub has_spring_test: bool,
    /// A handler may answer in XML unless the request asks for JSON.
    pub may_send_xml: bool,
    /// A test application starts the modules of the configuration file unless it gets an empty one, as before Ktor 3.
    pub loads_ktor_modules: bool,
    pub header: String,
    pub format: Format,
    pub wrapping: Wrapping,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Runner {
    KotlinTest,
    JUnit5,
    JUnit4,
    Kotest(Spec),
}

/// One of Kotest's spec styles. In its templates, `{}` is replaced by a string literal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spec {
    pub class: &'static str,
    /// The template of the container that a test must be in, if the style requires one.
    pub container: Option<&'static str>,
    pub test: &'static str,
}

const fn spec(class: &'static str, container: Option<&'static str>, test: &'static str) -> Spec {
    Spec { class, container, test }
}

const STYLES: [Spec; 9] = [
    spec("FunSpec", None, "test({})"),
    spec("StringSpec", None, "{}"),
    spec("FreeSpec", None, "{}"),
    spec("ShouldSpec", Some("context({})"), "should({})"),
    spec("ExpectSpec", None, "expect({})"),
    spec("DescribeSpec", Some("describe({})"), "it({})"),
    spec("BehaviorSpec", Some("Given({})"), "Then({})"),
    spec("FeatureSpec", Some("feature({})"), "scenario({})"),
    spec("WordSpec", Some("{} should"), "{}"),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Assertions {
    KotlinTest,
    JUnit5,
    JUnit4,
    Kotest,
    AssertJ,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Naming {
    Backticks,
    Camel,
    TestFirst,
    Snake,
}

fn imports(file: &SourceFile, package: &str, wanted: &str) -> bool {
    file.facts.code.imports.iter().filter(|import| import.from == package).any(|import| match import.kind {
        ImportKind::Name { name, .. } => name == wanted,
        _ => true,
    })
}

impl Runner {
    /// The runner that a file's tests are written for.
    pub fn of_file(test: &SourceFile) -> Option<Runner> {
        let extends = |spec: &Spec| {
            test.facts
                .code
                .types
                .iter()
                .flat_map(|ty| &ty.supertypes)
                .any(|it| it.last_name().is_some_and(|name| name == spec.class))
        };
        let annotated = [(JUPITER, Runner::JUnit5), ("org.junit", Runner::JUnit4), ("kotlin.test", Runner::KotlinTest)];
        let by_import = || annotated.into_iter().find(|it| imports(test, it.0, "Test")).map(|it| it.1);
        STYLES.into_iter().find(extends).map(Runner::Kotest).or_else(by_import)
    }

    /// The runner for a new file at `place`. Fails with a reason if the module has no supported runner.
    pub fn of_module(profile: &Profile, tests: &[&SourceFile], place: &Path) -> Result<Runner, String> {
        let fits = |runner: &Runner| !is_common(place) || matches!(runner, Runner::KotlinTest | Runner::Kotest(_));
        let in_use =
            most_frequent(tests.iter().filter_map(|test| Runner::of_file(test)).filter(fits).take(MAX_SAMPLED_TESTS));
        let libraries = [
            (KOTEST.name, Runner::Kotest(STYLES[0])),
            (KOTLIN_TEST.name, Runner::KotlinTest),
            (JUNIT_5.name, Runner::JUnit5),
            (JUNIT_4.name, Runner::JUnit4),
        ];
        let declared = libraries.into_iter().filter(|it| profile.has(it.0)).map(|it| it.1).find(fits);
        in_use.or(declared).ok_or_else(|| {
            profile.explain_missing_library("the module depends on none of kotlin.test, JUnit and Kotest".into())
        })
    }
}

/// Whether tests at a place are built for every platform, and so can use nothing of the JVM.
fn is_common(place: &Path) -> bool {
    place.iter().any(|folder| folder == "commonTest")
}

impl Style {
    pub fn of(files: &dyn Files, source: &SourceFile, path: &Path) -> Result<Self, String> {
        let profile = files.profile(source);
        let tests = unit_tests(files, source, path);
        let own = files.source(path).map(|file| &**file).filter(|file| Runner::of_file(file).is_some());
        let runner = match (own.and_then(Runner::of_file), Runner::of_module(&profile, &tests, path)) {
            (Some(own), _) => own,
            (_, Ok(Runner::Kotest(_))) if files.source(path).is_some() => {
                return Err(format!("{} is no Kotest spec", file_stem(path)));
            }
            (_, usual) => usual?,
        };
        let peers = tests.iter().copied().filter(|test| Runner::of_file(test) == Some(runner)).take(MAX_SAMPLED_TESTS);
        let models = own.map_or_else(|| peers.collect(), |own| vec![own]);
        let model = models.first().copied().unwrap_or(source);
        let functions = models.iter().flat_map(|file| &file.facts.code.functions);
        let names =
            functions.filter(|it| !it.annotations.is_empty() && it.params.is_empty()).map(|it| it.name).collect_vec();

        let wants = |library: &lacuna_language::profile::KnownLibrary| profile.has(library.name);
        let assertions =
            most_frequent(models.iter().filter_map(|file| Assertions::of_file(file))).unwrap_or(match runner {
                Runner::KotlinTest => Assertions::KotlinTest,
                Runner::JUnit5 => Assertions::JUnit5,
                Runner::JUnit4 => Assertions::JUnit4,
                Runner::Kotest(_) => Assertions::Kotest,
            });
        // Only the JVM allows spaces in function names.
        let usual_naming = if is_common(path) { Naming::Camel } else { Naming::Backticks };
        let coroutine = match (wants(&COROUTINES_TEST), wants(&COROUTINES) || COROUTINES.is_imported_by(source)) {
            (true, _) => Some(("kotlinx.coroutines.test", "runTest")),
            (_, has_core) => (has_core && !is_common(path)).then_some(("kotlinx.coroutines", "runBlocking")),
        };
        let ktor = [KTOR.name, KTOR_TEST.name].into_iter().find_map(|name| profile.library(name)?.version.as_deref());
        let format = Format::of(files, path, &[model, source], "    ");
        let level = format.indent.replace('\t', "    ").len();
        let sources = files.layout().sources_below(&profile.root);
        let sources = sources.filter(|other| other.extension() == source.path.extension()).take(MAX_SAMPLED_SOURCES);
        let sources = sources.filter_map(|other| files.source(other)).map(|other| &**other);
        let samples = models.iter().copied().chain([source]).chain(sources).collect_vec();
        Ok(Style {
            runner,
            assertions,
            naming: most_frequent(names.iter().map(|name| Naming::of(name))).unwrap_or(usual_naming),
            titles_use_should: names.iter().filter(|name| name.contains("should")).count() * 2 > names.len(),
            coroutine,
            may_send_xml: wants(&JACKSON_XML),
            loads_ktor_modules: ktor.and_then(|version| lacuna_ir::is_at_least(version, &[3])) != Some(true),
            has_spring_test: wants(&SPRING_TEST),
            header: licence_header(&model.text, &COMMENTS),
            wrapping: Wrapping::of(&samples, format.width.unwrap_or(DEFAULT_WIDTH), level),
            format,
        })
    }

    /// The name of a test function, without backticks.
    pub fn function_name(&self, subject: &str, phrase: &str) -> String {
        let phrase = if self.titles_use_should { with_should(phrase) } else { phrase.into() };
        let words = identifier_words(&format!("{subject} {phrase}")).split_whitespace().join(" ");
        let mut words: String = words.chars().filter(char::is_ascii).collect();
        if words.len() > MAX_NAME_LENGTH {
            let start = &words[..=MAX_NAME_LENGTH];
            words.truncate(start.rfind(" and ").or(start.rfind(' ')).unwrap_or(MAX_NAME_LENGTH));
        }
        match self.naming {
            Naming::Backticks => words.trim().into(),
            Naming::Camel => words.to_lower_camel_case(),
            Naming::TestFirst => format!("test {words}").to_lower_camel_case(),
            Naming::Snake => words.to_snake_case(),
        }
    }

    pub fn habits(&self) -> Vec<Habit> {
        let name = crate::kotlin::imports::escaped(&self.function_name("add", "rejects qty 0"));
        let (runner, example) = match self.runner {
            Runner::KotlinTest => (KOTLIN_TEST.name.into(), format!("fun {name}()")),
            Runner::JUnit5 => (JUNIT_5.name.into(), format!("fun {name}()")),
            Runner::JUnit4 => (JUNIT_4.name.into(), format!("fun {name}()")),
            Runner::Kotest(spec) => (format!("Kotest's {}", spec.class), spec.test.replace("{}", "\"rejects qty 0\"")),
        };
        let assertions = match (self.assertions, self.runner) {
            (Assertions::AssertJ, _) => " with AssertJ",
            (Assertions::Kotest, Runner::Kotest(_)) | (Assertions::KotlinTest, Runner::KotlinTest) => "",
            (Assertions::Kotest, _) => " with Kotest's matchers",
            (Assertions::KotlinTest, _) => " with kotlin.test's assertions",
            _ => "",
        };
        [("writes", runner + assertions), ("test names", example)].into_iter().chain(self.format.habits()).collect()
    }
}

impl Assertions {
    fn of_file(test: &SourceFile) -> Option<Assertions> {
        let uses = [
            (KOTEST_ASSERTIONS.is_imported_by(test), Assertions::Kotest),
            (ASSERTJ.is_imported_by(test), Assertions::AssertJ),
            (imports(test, "kotlin.test", "assertEquals"), Assertions::KotlinTest),
        ];
        uses.into_iter().find(|it| it.0).map(|it| it.1)
    }
}

impl Naming {
    fn of(name: &str) -> Naming {
        match name {
            _ if name.contains(' ') => Naming::Backticks,
            _ if name.contains('_') => Naming::Snake,
            _ if name.starts_with("test") => Naming::TestFirst,
            _ => Naming::Camel,
        }
    }
}
