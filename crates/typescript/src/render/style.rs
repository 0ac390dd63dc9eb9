//! Detects the conventions of a test file from its own text, or else from the nearest test and the source.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_ir::{Habit, ImportKind, Node, SourceFile};
use lacuna_language::profile::{loaded, manifests_above};
use lacuna_language::render::{file_stem, licence_header, nearest_tests, with_should};
use lacuna_language::writer::Files;
use regex::Regex;

use super::compiler_settings::compiler_settings;
use super::extension;
use super::formatting::Formatting;
use super::nesting::{self, titles};
use super::runner::{Runner, depends_on, packages};
use crate::COMMENTS;
use crate::profile::libraries::{CHAI, FAST_CHECK, NODE_ASSERT, SUPERTEST};

/// The package that gives decorators the types of their fields.
pub const REFLECTION: &str = "reflect-metadata";

/// The settings with which TypeScript gives a CommonJS module a default export.
static INTEROP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)"esModuleInterop"\s*:\s*true|"@tsconfig/|"(?:nodenext|node1[68]|node20|preserve|bundler)""#)
        .expect("a valid pattern")
});

pub struct Style {
    pub runner: Runner,
    pub assertions: Assertions,
    /// How to import `node:assert`, or `None` if the compiler has no types for it.
    pub node_assert: Option<NodeAssert>,
    pub has_fast_check: bool,
    /// Whether `it` and `describe` are globals that need no import.
    pub has_globals: bool,
    /// The function that declares a test: `it` or `test`.
    pub test_function: &'static str,
    pub has_suites: bool,
    /// Whether a class gets a suite, with a nested suite for each method.
    pub nests_suites: bool,
    /// Whether callbacks are written `function () {`, as Mocha recommends.
    pub avoids_arrows: bool,
    titles_use_should: bool,
    capitalises: bool,
    pub has_types: bool,
    pub uses_require: bool,
    /// Whether a name that is only used as a type is imported with `import type`.
    pub marks_type_imports: bool,
    /// Whether a blank line stands between the imports of packages and the relative imports.
    pub parts_imports: bool,
    /// Whether the file runs as a native ES module.
    pub is_module: bool,
    /// How a library that exports one function is imported: as `default`, or as `*`.
    pub whole_export: &'static str,
    /// Whether the compiler has types for supertest, or the file needs none.
    pub knows_supertest: bool,
    /// Whether NestJS runs on Fastify and not on Express.
    pub is_on_fastify: bool,
    /// Whether the source file needs [`REFLECTION`], and leaves it to the application to load that.
    pub needs_reflection: bool,
    /// Whether the compiler rejects a field that is only `null`, `undefined` or `[]` unless it is given a type.
    pub needs_typed_nulls: bool,
    pub ending: Ending,
    pub header: String,
    pub formatting: Formatting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assertions {
    /// The `expect` of Vitest or Jest.
    Expect,
    ChaiExpect,
    ChaiAssert,
    Node,
}

#[derive(Clone, Copy)]
pub struct NodeAssert {
    pub module: &'static str,
    /// What is imported as `assert`: `default`, `*` or `strict`. `None` if each function is imported separately.
    pub export: Option<&'static str>,
    /// Whether tests write `strictEqual`, although the strict module also allows `equal`.
    pub spells_strict: bool,
}

/// The extension that a relative import has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    None,
    /// The compiled file's extension: `.js` for `.ts`.
    Compiled,
    Source,
}

impl Style {
    /// Detects the style for the test file at `path`, which need not exist.
    pub fn of(files: &dyn Files, source: &SourceFile, path: &Path) -> Result<Self, String> {
        let mut tests = nearest_tests(files, source, path);
        tests.sort_by_key(|test| test.path != path);
        let runner = Runner::of(files, source, &tests)?;
        let model = tests.into_iter().find(|test| runner.runs(test));
        let samples = || model.into_iter().chain([source]);
        let profile = files.profile(source);
        let packages = packages(files, &source.path);
        let manifests = manifests_above(files.layout(), path);
        let has = |name| packages.iter().any(|package| depends_on(package, name));

        let has_types = extension(path).contains("ts");
        let is_module =
            extension(path).starts_with('m') || packages.first().is_some_and(|package| package["type"] == "module");
        let tsconfig = manifests.iter().find(|(path, _)| path.ends_with("tsconfig.json"));
        let settings = tsconfig.map(|&(path, _)| compiler_settings(files, path)).unwrap_or_default();
        let sets = |setting: &str| settings.contains(setting);
        let enables = |option| sets(&format!("\"{option}\": true"));
        let usual_ending = match runner {
            Runner::Node if has_types && sets("allowimportingtsextensions") => Ending::Source,
            _ if is_module
                && (!has_types || sets("\"nodenext\"") || sets("\"node16\"") || sets("\"@tsconfig/node")) =>
            {
                Ending::Compiled
            }
            _ => Ending::None,
        };
        let has_require = |file: &SourceFile| file.text.contains("require(") || file.text.contains("module.exports");
        let has_globals = match (model, runner) {
            (Some(model), _) => !runner.library().is_imported_by(model),
            (None, Runner::Jest) => !has_types || has("@types/jest"),
            (None, _) => runner == Runner::Mocha,
        };
        let knows_node = !has_types || has("@types/node") || runner == Runner::Node;
        let usual_assert = NodeAssert::usual(is_module || !has_types);
        let is_interop =
            |&(path, text): &(&Path, &str)| file_stem(path).starts_with("tsconfig") && INTEROP.is_match(text);
        let takes_default = is_module || !has_types || tsconfig.is_none() || manifests.iter().any(is_interop);
        let titles = model.map(titles).unwrap_or_default();
        let mostly = |holds: fn(&str) -> bool| titles.iter().filter(|title| holds(title)).count() * 2 > titles.len();
        Ok(Style {
            runner,
            assertions: assertions(runner, model, profile.has(CHAI.name)),
            node_assert: model.and_then(NodeAssert::of).or(knows_node.then_some(usual_assert)),
            has_fast_check: profile.has(FAST_CHECK.name),
            has_globals,
            test_function: if model.is_some_and(|it| calls(it, "test") && !calls(it, "it")) { "test" } else { "it" },
            has_suites: model.is_none_or(|model| calls(model, "describe")),
            nests_suites: model.is_some_and(nesting::has_nested_suites),
            avoids_arrows: model
                .is_some_and(|it| it.text.matches(", function").count() > it.text.matches(", () =>").count()),
            // The specs that Nest's own generator writes say "should".
            titles_use_should: mostly(|title| title.to_lowercase().starts_with("should"))
                || (titles.is_empty() && has("@nestjs/cli")),
            parts_imports: samples().find_map(|file| parts_imports(&file.text)).unwrap_or(false)
                || has("eslint-plugin-simple-import-sort"),
            capitalises: mostly(|title| title.starts_with("Should")),
            has_types,
            uses_require: !has_types
                && !is_module
                && runner != Runner::Vitest
                && samples().take(1).all(|file| file.facts.code.imports.is_empty() && has_require(file)),
            is_module,
            // Nest's decorators need their classes at run time, so its projects compile plain imports of types.
            marks_type_imports: is_module
                || !has("@nestjs/core")
                || samples().any(|file| file.facts.code.imports.iter().any(|import| import.type_only)),
            whole_export: if takes_default { "default" } else { "*" },
            knows_supertest: !has_types
                || has("@types/supertest")
                || profile.library(SUPERTEST.name).is_some_and(|it| it.uses > 0),
            is_on_fastify: has("@nestjs/platform-fastify") && !has("@nestjs/platform-express"),
            needs_reflection: has(REFLECTION) && source.text.contains("@Type(") && !source.text.contains("@nestjs/"),
            needs_typed_nulls: has_types
                && enables("noimplicitany")
                && !enables("strict")
                && !enables("strictnullchecks"),
            ending: samples().find_map(ending_of).unwrap_or(usual_ending),
            header: licence_header(&model.unwrap_or(source).text, &COMMENTS),
            formatting: Formatting::of(files, path, &packages, &samples().collect_vec()),
        })
    }

    /// What a test is called within its subject's suite.
    pub fn title(&self, phrase: &str) -> String {
        match (self.titles_use_should, self.capitalises) {
            (false, _) => phrase.into(),
            (true, false) => with_should(phrase),
            (true, true) => with_should(phrase).replacen('s', "S", 1),
        }
    }

    pub fn habits(&self) -> Vec<Habit> {
        let assertions = match self.assertions {
            Assertions::Expect => "",
            Assertions::ChaiExpect | Assertions::ChaiAssert => " with Chai",
            Assertions::Node => " with node:assert",
        };
        let nesting = match (self.has_suites, self.nests_suites) {
            (false, _) => "none",
            (true, false) => "a suite for each function",
            (true, true) => "a suite for each class, and in it for each method",
        };
        let ending = match self.ending {
            Ending::None => "none",
            Ending::Compiled => "the compiled file's",
            Ending::Source => "the source file's",
        };
        let own = [
            ("writes", format!("{}{assertions}", self.runner.library().name)),
            ("test names", format!("{}({})", self.test_function, self.text(&self.title("rejects qty 0")))),
            ("nesting", nesting.into()),
            ("quotes", if self.formatting.quote == '"' { "double" } else { "single" }.into()),
            ("semicolons", if self.formatting.semicolon.is_empty() { "no" } else { "yes" }.into()),
            ("import endings", ending.into()),
        ];
        own.into_iter().chain(self.formatting.format.habits()).collect()
    }

    pub fn text(&self, text: &str) -> String {
        self.formatting.text(text)
    }
}

impl NodeAssert {
    /// The default way to import `node:assert`. `takes_default` says whether a default import of it compiles, which it
    /// does only in native ES modules or with `esModuleInterop`.
    fn usual(takes_default: bool) -> Self {
        let (module, export) =
            if takes_default { ("node:assert/strict", "default") } else { ("node:assert", "strict") };
        NodeAssert { module, export: Some(export), spells_strict: false }
    }

    fn of(test: &SourceFile) -> Option<Self> {
        let modules = ["node:assert/strict", "assert/strict", "node:assert", "assert"];
        let module = modules.into_iter().find(|&module| loaded(test).any(|from| from == module))?;
        let export = match test.facts.code.imports.iter().find(|import| import.from == module).map(|import| import.kind)
        {
            Some(ImportKind::Name { name, .. }) => ["default", "strict"].into_iter().find(|export| name == *export),
            Some(_) => Some("*"),
            None => calls(test, "assert").then_some("*"),
        };
        let is_strict = module.ends_with("strict") || export == Some("strict");
        Some(NodeAssert { module, export, spells_strict: !is_strict || test.text.contains("trictEqual(") })
    }
}

fn assertions(runner: Runner, model: Option<&SourceFile>, has_chai: bool) -> Assertions {
    match model {
        Some(model) if CHAI.is_imported_by(model) && calls(model, "assert") && !calls(model, "expect") => {
            Assertions::ChaiAssert
        }
        Some(model) if CHAI.is_imported_by(model) => Assertions::ChaiExpect,
        Some(model) if NODE_ASSERT.is_imported_by(model) && !calls(model, "expect") => Assertions::Node,
        _ if runner.is_like_jest() => Assertions::Expect,
        _ if has_chai => Assertions::ChaiExpect,
        _ => Assertions::Node,
    }
}

/// Whether a file's code uses the plain name `function` anywhere, whether or not it calls it.
pub fn calls(file: &SourceFile, function: &str) -> bool {
    file.facts.code.nodes().iter().any(|node| matches!(node, Node::Name { name, .. } if name == function))
}

/// Whether a blank line precedes the first relative import, or `None` unless it follows the import of a package.
fn parts_imports(text: &str) -> Option<bool> {
    let relative = ["from '.", "from \"."].iter().filter_map(|start| text.find(start)).min()?;
    let before = &text[..text[..relative].rfind("import ")?];
    before.contains("import ").then(|| before.replace('\r', "").ends_with("\n\n"))
}

fn ending_of(file: &SourceFile) -> Option<Ending> {
    let mut relative = file.facts.code.imports.iter().filter(|import| import.from.starts_with('.'));
    relative.find_map(|import| match extension(Path::new(import.from.as_str())) {
        "js" | "mjs" | "cjs" | "jsx" => Some(Ending::Compiled),
        "ts" | "mts" | "cts" | "tsx" => Some(Ending::Source),
        "json" | "css" | "scss" | "svg" | "vue" => None,
        _ => Some(Ending::None),
    })
}
