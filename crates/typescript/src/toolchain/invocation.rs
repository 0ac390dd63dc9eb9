//! Parses the command in a script that starts a test runner.
//!
//! Everything before the runner is kept as it is: variables, `dotenv`, `cross-env`, `c8`, or `node` with its options.
//! Only the runner's own arguments are split into options and paths.

use std::path::{Path, PathBuf};

use oxc_resolver::PathUtil;

use super::runners::{TestRunner, is_listed, program_name};
use super::script::Script;
use super::shell::{ShellCommand, Word};

/// Programs and shell keywords that do not wrap a runner. A command that starts with one only mentions the runner's
/// name, as in `echo jest`, or cannot be run on its own, as in `then jest`.
const NOT_WRAPPERS: &str = "echo printf rm rimraf del mkdir cp mv cat cd eslint npm pnpm yarn lerna turbo nx \
                            concurrently start-server-and-test start-test if then else elif do while for";
/// Options whose value may be a pattern. After any other option, a word with `*` is a path.
const PATTERN_OPTIONS: &str = "--exclude --ignore --collectCoverageFrom --coverage.include --coverage.exclude \
                               --watch-files --watch-ignore --project --grep -g -t --testNamePattern \
                               --test-coverage-include --test-coverage-exclude";

#[derive(Clone)]
pub struct Invocation {
    pub runner: TestRunner,
    /// The working folder, after any `cd` in the script.
    pub folder: PathBuf,
    pub wrapper: Vec<Word>,
    /// The runner's program and subcommand.
    pub program: Vec<Word>,
    pub options: Vec<RunnerOption>,
    /// Files, folders and patterns.
    pub paths: Vec<Word>,
    /// Whether words that are appended to the script reach the runner as further options.
    pub takes_arguments: bool,
}

/// An option with its values, as `--bail 1` or `--config=jest.json`.
#[derive(Clone)]
pub struct RunnerOption(pub Vec<Word>);

impl RunnerOption {
    pub fn name(&self) -> &str {
        self.0[0].value.split('=').next().unwrap_or_default()
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        let attached = self.0[0].value.split_once('=').map(|(_, value)| value);
        attached.into_iter().chain(self.0[1..].iter().map(|word| word.value.as_str()))
    }
}

/// For each command of a script, the runner that it starts, if any.
pub fn invocations(script: &Script, package_folder: &Path) -> Vec<Option<Invocation>> {
    let mut folder = package_folder.to_path_buf();
    let mut found = Vec::new();
    for command in &script.commands {
        if let [program, target] = &command.words[..]
            && program.value == "cd"
        {
            folder = if target.value == "-" { package_folder.into() } else { folder.normalize_with(&target.value) };
        }
        found.push(Invocation::parse(command, &folder));
    }
    found
}

impl Invocation {
    /// An invocation whose arguments are not parsed. `words` are kept as they are, and Lacuna's own arguments are
    /// appended to them.
    pub fn opaque(runner: TestRunner, mut words: Vec<Word>, folder: &Path) -> Invocation {
        let start = (0..words.len()).find(|&start| TestRunner::started_by(&words[start..]).is_some());
        let program = words.split_off(start.unwrap_or(words.len()));
        let folder = folder.into();
        Invocation { runner, folder, wrapper: words, program, options: vec![], paths: vec![], takes_arguments: true }
    }

    fn parse(command: &ShellCommand, folder: &Path) -> Option<Invocation> {
        if is_listed(NOT_WRAPPERS, command.program()) {
            return None;
        }
        let end = command.words.iter().position(Word::is_operator).unwrap_or(command.words.len());
        let words = &command.words[..end];
        let (start, (runner, length)) =
            (0..end).find_map(|start| Some((start, TestRunner::started_by(&words[start..])?)))?;
        let mut invocation = Invocation {
            runner,
            folder: folder.into(),
            wrapper: words[..start].to_vec(),
            program: words[start..start + length].to_vec(),
            options: Vec::new(),
            paths: Vec::new(),
            takes_arguments: end == command.words.len(),
        };
        invocation.read_arguments(&words[start + length..]);
        invocation.end_dotenv_options();
        Some(invocation)
    }

    /// Inserts `--` after dotenv-cli's own options, without which it takes every option of the command as its own.
    fn end_dotenv_options(&mut self) {
        let Some(dotenv) = self.wrapper.iter().position(|word| word.value == "dotenv") else { return };
        if self.wrapper[dotenv..].iter().any(|word| word.value == "--") {
            return;
        }
        let mut end = dotenv + 1;
        while let Some(option) = self.wrapper.get(end).filter(|word| word.value.starts_with('-')) {
            end += if is_listed("-e -v -c", &option.value) { 2 } else { 1 };
        }
        self.wrapper.insert(end.min(self.wrapper.len()), Word::literal("--"));
        self.takes_arguments = false;
    }

    fn read_arguments(&mut self, arguments: &[Word]) {
        let known = self.runner.options();
        let mut arguments = arguments.iter().peekable();
        while let Some(word) = arguments.next() {
            if word.value == "--" {
                self.takes_arguments = false;
                continue;
            }
            if !word.value.starts_with('-') {
                self.paths.push(word.clone());
                continue;
            }
            let mut option = RunnerOption(vec![word.clone()]);
            let name = option.name().to_owned();
            let is_list = is_listed(known.lists, &name);
            let is_value = |next: &&Word| {
                let next = next.value.as_str();
                if next.starts_with('-') || (word.value.contains('=') && !is_list) {
                    return false;
                }
                if is_listed(known.switches, &name) || name.starts_with("--no-") {
                    return matches!(next, "true" | "false");
                }
                if matches!(&*name, "--bail" | "-b") {
                    return next.parse::<u32>().is_ok();
                }
                is_list || !next.contains('*') || is_listed(PATTERN_OPTIONS, &name)
            };
            while let Some(value) = arguments.next_if(is_value) {
                option.0.push(value.clone());
                if !is_list {
                    break;
                }
            }
            // Mocha's `--spec` only introduces a path.
            if name == "--spec" {
                self.paths.extend(option.values().map(Word::literal));
            } else {
                self.options.push(option);
            }
        }
    }

    /// The values of the options with one of these names, which are separated by spaces.
    pub fn values_of<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(move |option| is_listed(names, option.name())).flat_map(RunnerOption::values)
    }

    pub fn has_option(&self, names: &str) -> bool {
        self.options.iter().any(|option| is_listed(names, option.name()))
    }

    /// Whether the command is meant for a person at a terminal or a debugger.
    pub fn is_interactive(&self) -> bool {
        let interactive = self.runner.options().interactive;
        let is_on = |option: &RunnerOption| option.values().all(|value| value != "false");
        self.options.iter().any(|option| is_listed(interactive, option.name()) && is_on(option))
            || self.wrapper.iter().any(|word| word.value.starts_with("--inspect"))
            || self.program.get(1).is_some_and(|word| matches!(&*word.value, "watch" | "dev"))
    }

    /// The position of `c8` or `nyc` in the wrapper, and its name.
    pub fn coverage_wrapper(&self) -> Option<(usize, &'static str)> {
        let tool = |word| ["c8", "nyc"].into_iter().find(|&tool| program_name(word) == Some(tool));
        self.wrapper.iter().enumerate().find_map(|(position, word)| Some((position, tool(word)?)))
    }
}
