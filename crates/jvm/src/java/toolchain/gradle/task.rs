//! Finds the Gradle task that runs a test file. A task holds the tests of one source set, and fails if `--tests` names
//! none of them.

use std::path::Path;

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use itertools::Itertools;
use lacuna_ir::SourceFile;
use lacuna_language::Layout;
use serde::{Deserialize, Serialize};

use crate::java::profile::gradle::read_with_statements;
use crate::java::profile::script::{Statement, texts, verb};
use crate::java::toolchain::test_class::TestClass;

const DEVICE_TASK: &str = "connectedAndroidTest";

/// The keywords that may surround a task's name in the head of a block, as in `val slow by
/// tasks.registering(Test::class)`.
const SYNTAX: &str = "val def by task tasks register registering create creating maybeCreate named getByName getting \
                      existing type Test JvmTestSuite class sourceSets suites project configure";

#[derive(Deserialize, PartialEq, Serialize)]
pub struct Task {
    pub test: String,
    /// The name of the task that compiles the tests which the task in the field `test` runs.
    pub compile: String,
    /// Whether the task accepts `--tests`. A task that only aggregates others does not.
    pub takes_filter: bool,
}

impl Task {
    /// The task of a test file, or `None` if that is the project's default test task.
    pub fn of(layout: &Layout, project: &Path, file: &SourceFile) -> Option<Task> {
        let scripts = Scripts::of(layout, project);
        let set = scripts.source_set(file.path.strip_prefix(project).ok()?)?;
        let task = match scripts.kind {
            _ if set == "testFixtures" => return None,
            Kind::Multiplatform => scripts.multiplatform_task(&set)?,
            Kind::Android => scripts.android_task(&set),
            Kind::Jvm => scripts.jvm_task(&set, &TestClass::of(file)?),
        };
        (task != scripts.usual_task()).then_some(task)
    }

    pub fn needs_device(&self) -> bool {
        self.test == DEVICE_TASK
    }

    fn filtered(test: &str, compile: &str) -> Task {
        Task { test: test.into(), compile: compile.into(), takes_filter: true }
    }

    fn unfiltered(test: &str) -> Task {
        Task { test: test.into(), compile: "assemble".into(), takes_filter: false }
    }
}

enum Kind {
    Jvm,
    Android,
    Multiplatform,
}

/// The statements of all the scripts that apply to one project.
pub struct Scripts {
    kind: Kind,
    statements: Vec<Statement>,
}

impl Scripts {
    pub fn of(layout: &Layout, project: &Path) -> Self {
        let (build, statements) = read_with_statements(layout, project).unwrap_or_default();
        let has_plugin = |is_wanted: fn(&str) -> bool| build.dependencies.iter().any(|it| is_wanted(&it.name));
        // The list of plugins is not enough, because a class in `buildSrc` may apply a plugin, and such classes are not
        // read. So typical folders and blocks count too.
        let common = project.join("src/commonMain");
        let has_common_code = layout.sources.range(common.clone()..).next().is_some_and(|it| it.starts_with(&common));
        let has_android_block = statements.iter().any(|it| it.blocks.first().is_some_and(|head| head == "android"));
        let kind = if has_common_code || has_plugin(|id| id.rsplit(['.', '-']).next() == Some("multiplatform")) {
            Kind::Multiplatform
        } else if has_android_block || has_plugin(|id| id.starts_with("com.android.")) {
            Kind::Android
        } else {
            Kind::Jvm
        };
        Scripts { kind, statements }
    }

    pub fn mention(&self, name: &str) -> bool {
        self.statements.iter().any(|statement| has_word(&statement.text, name))
    }

    /// The task of the unit tests.
    pub fn usual_task(&self) -> Task {
        match self.kind {
            Kind::Jvm => Task::filtered("test", "testClasses"),
            Kind::Android => self.android_task("test"),
            Kind::Multiplatform => match self.jvm_targets().first() {
                Some(target) => Task::filtered(&format!("{target}Test"), &format!("{target}TestClasses")),
                None => Task::unfiltered("allTests"),
            },
        }
    }

    /// The source set whose `srcDir` holds this file, or else the one that Gradle's standard layout implies.
    fn source_set(&self, file: &Path) -> Option<String> {
        let holds_file = |folder: &str| {
            let folder = folder.split('/').filter(|part| !part.contains('$') && *part != ".").join("/");
            !folder.is_empty() && file.starts_with(folder)
        };
        let naming = self.statements.iter().filter(|it| it.text.contains("rcDir") && it.texts().any(holds_file));
        let mut sets = naming.filter_map(|statement| {
            let path = statement.blocks.iter().chain([&statement.text]).join(" ");
            name_in(path.split_once("sourceSets").or(path.split_once("suites"))?.1).map(String::from)
        });
        sets.find(|set| set != "main").or_else(|| {
            let (src, set, _) = file.iter().next_tuple().filter(|_| file.iter().count() > 3)?;
            let set = set.to_str().filter(|_| src == "src")?;
            let is_spelled_so = !set.contains(['-', '_']) || self.statements.iter().any(|it| it.texts().contains(&set));
            Some(if is_spelled_so { set.into() } else { set.to_lower_camel_case() })
        })
    }

    fn jvm_task(&self, set: &str, class: &TestClass) -> Task {
        let compile = format!("{}Classes", set.to_lower_camel_case());
        if set == "test" && !self.filters_out("test", class) {
            return Task::filtered("test", &compile);
        }
        let mut candidates = self.test_tasks().filter(|task| self.runs_source_set(task, set));
        // A test suite's task has the name of its source set.
        let task = candidates.find(|task| !self.filters_out(task, class)).unwrap_or(set);
        Task::filtered(task, &compile)
    }

    /// The tasks of the type `Test` that the scripts add or configure by name.
    fn test_tasks(&self) -> impl Iterator<Item = &str> {
        let heads = self.statements.iter().flat_map(|statement| &statement.blocks);
        let heads = heads.filter(|head| has_word(head, "Test") && !has_word(head, "withType"));
        heads.filter_map(|head| name_in(head)).chain(["test"]).unique()
    }

    fn runs_source_set(&self, task: &str, set: &str) -> bool {
        let mut settings = self.settings_of(task).filter(|it| it.text.contains("estClassesDir")).peekable();
        if settings.peek().is_none() {
            return set == "test" || set == task;
        }
        settings.any(|setting| has_word(&setting.text, set) || has_word(&setting.text, &format!("{set}SourceSet")))
    }

    /// Whether the filters of a task leave a class out.
    fn filters_out(&self, task: &str, class: &TestClass) -> bool {
        let mut includes = Vec::new();
        for setting in self.settings_of(task) {
            let name = setting.text.trim_start_matches("filter.");
            let matches: fn(&TestClass, &str) -> bool = match verb(name) {
                "include" | "exclude" => TestClass::matches_file_pattern,
                "includeTestsMatching" | "excludeTestsMatching" => TestClass::matches_name_pattern,
                "excludeTags" | "excludeCategories" => TestClass::has_tag,
                _ => continue,
            };
            let is_matched = setting.texts().any(|pattern| matches(class, pattern));
            if name.starts_with("include") {
                includes.push(is_matched);
            } else if is_matched {
                return true;
            }
        }
        !includes.is_empty() && !includes.contains(&true)
    }

    fn settings_of(&self, task: &str) -> impl Iterator<Item = &Statement> {
        self.statements.iter().filter(move |it| it.blocks.iter().any(|head| name_in(head) == Some(task)))
    }

    /// The task of a multiplatform source set. `None` for the common tests, which the default task runs.
    fn multiplatform_task(&self, set: &str) -> Option<Task> {
        let is_jvm = self.jvm_targets().iter().any(|target| set.strip_suffix("Test") == Some(target));
        Some(match set {
            "commonTest" => return None,
            _ if is_jvm => Task::filtered(set, &format!("{set}Classes")),
            "androidInstrumentedTest" | "androidDeviceTest" => Task::unfiltered(DEVICE_TASK),
            "androidUnitTest" => self.android_task("test"),
            "androidHostTest" => Task::filtered("testAndroidHostTest", "compileAndroidHostTest"),
            "jvmTest" | "jsTest" | "wasmJsTest" | "wasmWasiTest" => Task::unfiltered(set),
            _ => Task::unfiltered("allTests"),
        })
    }

    /// The names of the JVM targets: `jvm()` is named `jvm`, and `jvm("desktop")` is named `desktop`.
    fn jvm_targets(&self) -> Vec<&str> {
        let in_kotlin = self.statements.iter().filter(|it| it.blocks.last().is_some_and(|head| head == "kotlin"));
        let calls = in_kotlin.filter(|it| it.verb() == "jvm");
        calls.map(|call| call.texts().next().unwrap_or("jvm")).collect()
    }

    /// The task of an Android source set. Android has a task for each variant. A source set such as `testPaid` names a
    /// part of the variant, and the rest defaults to the first flavor of each dimension and the debug build.
    fn android_task(&self, set: &str) -> Task {
        if set.starts_with("androidTest") {
            return Task::unfiltered(DEVICE_TASK);
        }
        let mut wanted = set.strip_prefix("test").unwrap_or_default().to_owned();
        let mut variant = String::new();
        for flavors in self.flavors() {
            let names = flavors.iter().map(|name| name.to_upper_camel_case()).collect_vec();
            let name = names.iter().find(|name| wanted.starts_with(*name)).unwrap_or(&names[0]);
            wanted = wanted.strip_prefix(name).unwrap_or(&wanted).into();
            variant += name;
        }
        variant += if wanted.is_empty() { "Debug" } else { &wanted };
        Task::filtered(&format!("test{variant}UnitTest"), &format!("compile{variant}UnitTestSources"))
    }

    /// The product flavors of each dimension, in the order of the dimensions.
    fn flavors(&self) -> Vec<Vec<&str>> {
        let order = self.statements.iter().filter(|it| it.verb() == "flavorDimensions");
        let order = order.flat_map(Statement::texts).collect_vec();
        let heads = self.statements.iter().filter(|it| it.blocks.last().is_some_and(|head| head == "productFlavors"));
        let by_dimension = heads.filter_map(|head| name_in(&head.text)).into_group_map_by(|flavor| {
            let dimension = self.settings_of(flavor).find(|it| it.verb() == "dimension")?.texts().next()?;
            order.iter().position(|name| *name == dimension).filter(|_| order.len() > 1)
        });
        by_dimension.into_iter().sorted().map(|(_, flavors)| flavors).collect()
    }
}

/// The name that some code declares or looks up: `slow` in `tasks.register<Test>("slow")` or `task slow(type: Test)`.
fn name_in(code: &str) -> Option<&str> {
    let name = words_in(code).find(|word| !SYNTAX.split(' ').contains(word))?;
    let is_variable = matches!(verb(code.trim()), "val" | "def") && code.contains('=');
    let literal = texts(code).next().filter(|literal| is_variable || literal.starts_with(name));
    Some(literal.filter(|literal| !literal.contains('/')).unwrap_or(name))
}

fn has_word(code: &str, word: &str) -> bool {
    words_in(code).contains(&word)
}

fn words_in(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}
