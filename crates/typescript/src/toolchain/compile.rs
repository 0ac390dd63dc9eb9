//! The command that checks a package's types.

use lacuna_language::toolchain::{BuildSite, Command, words};
use serde_json::Value;

use super::Installation;
use super::script::Script;
use super::shell::{ShellCommand, Word, literals};
use crate::render::runner::depends_on;

const TYPE_CHECKS: [&str; 6] = ["typecheck", "type-check", "check-types", "check:types", "test:types", "tsc"];
const COMPILERS: [&str; 2] = ["tsc", "vue-tsc"];
/// Programs that only check the code, and produce nothing that a test needs.
const LINTERS: &str = "eslint tslint oxlint stylelint jshint prettier biome standard semistandard ts-standard xo \
                       lint tsd attw publint knip svelte-check";

/// What a package's `tsconfig.json` says by itself, without the files that it extends.
pub struct TsConfig(Value);

impl TsConfig {
    pub fn read(site: &BuildSite) -> TsConfig {
        let text = site.manifest(&site.folder.join("tsconfig.json"));
        let mut stripped = text.to_owned();
        let parsed = json_strip_comments::strip(&mut stripped).ok().and_then(|()| serde_json::from_str(&stripped).ok());
        TsConfig(parsed.unwrap_or_default())
    }

    fn emits_nothing(&self) -> bool {
        self.0["compilerOptions"]["noEmit"] == true
    }

    /// Whether `tsc` needs `--build`, the only mode that reads referenced projects. Build mode also writes output, so
    /// it is avoided if that output would land beside the sources, where a runner would load it in their place.
    fn needs_build_mode(&self) -> bool {
        let length = |key: &str| self.0[key].as_array().map(Vec::len);
        let has_no_files = length("files").into_iter().chain(length("include")).max() == Some(0);
        let has_output_folder = self.0["compilerOptions"]["outDir"].is_string();
        length("references") > Some(0) && (has_no_files || self.emits_nothing() || has_output_folder)
    }

    /// Whether a command of a test script only lints or type-checks the code. Such a command is left out of runs,
    /// because it would fail on mutants that no test catches.
    pub fn is_check(&self, command: &ShellCommand) -> bool {
        let is_type_check = is_compiler(command) && (command.has("--noEmit") || self.emits_nothing());
        is_type_check || LINTERS.split_whitespace().any(|linter| command.program() == linter || runs(command, linter))
    }

    /// Adds the arguments that make a compiler's command check every file.
    fn complete(&self, command: &mut ShellCommand) {
        let has_any = |options: &[&str]| options.iter().any(|option| command.has(option));
        let is_build = has_any(&["-b", "--build"]);
        if !is_build && !has_any(&["-p", "--project"]) && self.needs_build_mode() {
            let compiler = command.words.iter().position(|word| COMPILERS.contains(&word.value.as_str()));
            command.words.truncate(compiler.map_or(0, |position| position + 1));
            command.words.extend(literals("--build --force"));
        } else if is_build && !has_any(&["-f", "--force"]) && !command.words.iter().any(Word::is_operator) {
            // Build mode trusts file timestamps, which are meaningless in a fresh copy.
            command.words.push(Word::literal("--force"));
        }
    }
}

/// Whether a command starts a program through another, as `npx eslint` and `next lint` do.
fn runs(command: &ShellCommand, program: &str) -> bool {
    let mut words = command.words.iter().filter(|word| !word.is_assignment());
    let is_launcher = |word: &Word| matches!(&*word.value, "npx" | "cross-env" | "pnpm" | "yarn" | "next" | "ng");
    words.next().is_some_and(is_launcher) && words.next().is_some_and(|word| word.value == program)
}

fn is_compiler(command: &ShellCommand) -> bool {
    COMPILERS.iter().any(|&compiler| command.program() == compiler || runs(command, compiler))
}

/// The type-checking command: the package's own script for that, else the compiler in its test script, else plain
/// `tsc`.
pub fn command(site: &BuildSite, package: &Value, installation: &Installation) -> Result<Command, String> {
    let config = TsConfig::read(site);
    let launcher = installation.launcher;
    if let Some(script) = TYPE_CHECKS.iter().find_map(|name| Script::read(package, name)) {
        let mut commands = script.commands.clone();
        commands.iter_mut().filter(|command| is_compiler(command)).for_each(|command| config.complete(command));
        let is_unchanged = commands.iter().zip(&script.commands).all(|(new, old)| new.words == old.words);
        if !script.is_verbatim || !is_unchanged {
            return Ok(launcher.shell(&commands));
        }
        let mut command = launcher.script(&script.name);
        command.pop_if(|last| last == "--");
        return Ok(command);
    }
    let test_commands = Script::read(package, "test").map(|script| script.commands).unwrap_or_default();
    if let Some(mut command) = test_commands.into_iter().find(is_compiler) {
        config.complete(&mut command);
        return Ok(launcher.shell(&[command]));
    }
    if !(site.exists)(&site.folder.join("tsconfig.json")) {
        return Err("there is no tsconfig.json to compile with".into());
    }
    if !installation.has("typescript") {
        return Err("TypeScript is not installed".into());
    }
    // Plain `tsc` cannot resolve an import of a `.vue` file.
    let compiler = if depends_on(package, "vue-tsc") { "vue-tsc" } else { "tsc" };
    let mode = if config.needs_build_mode() { "--build --force" } else { "--noEmit" };
    Ok(words(&format!("{} {compiler} {mode}", launcher.program())))
}
