//! A package's scripts as lists of commands, and the package manager that runs them.

use globset::Glob;
use lacuna_language::toolchain::{Command, words};
use serde_json::Value;

use super::shell::{self, ShellCommand, Word, literals};

/// Scripts that start each other are followed to this depth.
const MAX_DEPTH: usize = 4;
const MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
/// Programs whose arguments are the names of scripts.
const SCRIPT_RUNNERS: [&str; 3] = ["run-s", "run-p", "npm-run-all"];

pub struct Script {
    pub name: String,
    /// The commands of the `pre` script and of the script itself, with the scripts that they start expanded.
    pub commands: Vec<ShellCommand>,
    /// Whether the commands are exactly the script's own text, so that arguments after `npm test --` reach the last
    /// one.
    pub is_verbatim: bool,
    /// The commands of the `post` script.
    pub post_commands: Vec<ShellCommand>,
}

impl Script {
    pub fn read(package: &Value, name: &str) -> Option<Script> {
        let scripts = &package["scripts"];
        scripts[name].as_str()?;
        let commands = expand(scripts, name, MAX_DEPTH);
        Some(Script {
            name: name.into(),
            is_verbatim: shell::join(&commands) == shell::join(&own_commands(scripts, name)),
            post_commands: expand(scripts, &format!("post{name}"), MAX_DEPTH),
            commands,
        })
    }
}

fn own_commands(scripts: &Value, name: &str) -> Vec<ShellCommand> {
    let texts = [format!("pre{name}"), name.into()].map(|name| scripts[name].as_str());
    texts.into_iter().flatten().flat_map(shell::parse).collect()
}

fn expand(scripts: &Value, name: &str, depth: usize) -> Vec<ShellCommand> {
    let mut commands = Vec::new();
    for command in own_commands(scripts, name) {
        match ScriptCall::find(scripts, &command).filter(|_| depth > 0) {
            Some(call) => commands.extend(call.expand(scripts, depth - 1, command.separator)),
            None => commands.push(without_package_runner(command)),
        }
    }
    commands
}

/// A command that starts other scripts, as in `cross-env TZ=UTC npm run unit -- --ci`.
struct ScriptCall<'a> {
    wrapper: &'a [Word],
    names: Vec<&'a str>,
    arguments: &'a [Word],
}

impl<'a> ScriptCall<'a> {
    fn find(scripts: &'a Value, command: &'a ShellCommand) -> Option<Self> {
        if command.words.iter().any(Word::is_operator) || command.separator == "&" {
            return None;
        }
        let starts_scripts = |word: &Word| MANAGERS.iter().chain(&SCRIPT_RUNNERS).any(|name| *name == word.value);
        let (wrapper, call) = command.words.split_at(command.words.iter().position(starts_scripts)?);
        let (program, rest) = call.split_first()?;
        if SCRIPT_RUNNERS.contains(&program.value.as_str()) {
            let mut names = Vec::new();
            for pattern in rest.iter().filter(|word| !word.value.starts_with('-')) {
                let pattern = Glob::new(&pattern.value).ok()?.compile_matcher();
                names.extend(scripts.as_object()?.keys().map(String::as_str).filter(|name| pattern.is_match(name)));
            }
            return (!names.is_empty()).then_some(ScriptCall { wrapper, names, arguments: &[] });
        }
        // `bun test` is Bun's own runner.
        if program.value == "bun" && rest.first()?.value != "run" {
            return None;
        }
        let is_skipped =
            |word: &Word| matches!(&*word.value, "run" | "run-script" | "-s" | "--silent" | "--if-present");
        let (name, mut arguments) = rest[rest.iter().position(|word| !is_skipped(word))?..].split_first()?;
        scripts[&name.value].as_str()?;
        match arguments.iter().position(|word| word.value == "--") {
            Some(dashes) if arguments[..dashes].iter().all(is_skipped) => arguments = &arguments[dashes + 1..],
            _ if program.value != "npm" => {}
            _ if arguments.iter().all(is_skipped) => arguments = &[],
            // Any other call is not expanded. An option of npm's own, such as `--workspaces`, may mean another
            // package's script.
            _ => return None,
        }
        Some(ScriptCall { wrapper, names: vec![&name.value], arguments })
    }

    fn expand(&self, scripts: &Value, depth: usize, separator: &'static str) -> Vec<ShellCommand> {
        let mut commands = Vec::new();
        for name in &self.names {
            let mut inner = expand(scripts, name, depth);
            // A `cd` in the called script must not affect the commands after it, so `cd -` is added at its end.
            let changes_folder = inner.iter().any(|command| command.program() == "cd");
            for command in inner.iter_mut().filter(|command| !matches!(command.program(), "cd" | "export")) {
                let needs_env = command.words[0].is_assignment() && !self.wrapper.iter().all(Word::is_assignment);
                let env = needs_env.then(|| Word::literal("env"));
                command.words.splice(..0, self.wrapper.iter().cloned().chain(env));
            }
            if let Some(last) = inner.last_mut() {
                last.words.extend_from_slice(self.arguments);
            }
            commands.extend(inner);
            commands.extend(changes_folder.then(|| ShellCommand::new(literals("cd -"))));
        }
        if let Some(last) = commands.last_mut() {
            last.separator = separator;
        }
        commands
    }
}

/// Turns `pnpm exec jest` into `jest`. A script has the installed programs on its PATH, and a package manager that
/// Corepack provides would have to be downloaded into a sandbox's empty home folder.
fn without_package_runner(mut command: ShellCommand) -> ShellCommand {
    const PROGRAMS: [&str; 6] = ["jest", "vitest", "mocha", "playwright", "tsc", "react-scripts"];
    let values: Vec<&str> = command.words.iter().map(|word| word.value.as_str()).collect();
    let prefix = (0..values.len()).find_map(|start| match values[start..] {
        ["npm" | "pnpm" | "yarn", "exec", "--", ..] => Some(start..start + 3),
        ["npm" | "pnpm" | "yarn", "exec", program, ..] if !program.starts_with('-') => Some(start..start + 2),
        ["yarn", "run", program, ..] if PROGRAMS.contains(&program) => Some(start..start + 2),
        ["pnpm" | "yarn", program, ..] if PROGRAMS.contains(&program) => Some(start..start + 1),
        _ => None,
    });
    if let Some(prefix) = prefix {
        command.words.drain(prefix);
    }
    command
}

/// Starts scripts and installed programs without a download.
#[derive(Clone, Copy)]
pub enum Launcher {
    /// npm comes with Node, and runs what any package manager has put into `node_modules`.
    Npm {
        /// Whether to pass `--force`, which npm needs if the package's `devEngines` demands another manager.
        is_forced: bool,
    },
    /// With Plug'n'Play, only Yarn knows where the packages are.
    Yarn,
}

impl Launcher {
    /// The command that starts a script. The script's arguments may be appended.
    pub fn script(self, name: &str) -> Command {
        match self {
            Launcher::Npm { is_forced: false } => typed_script("npm", name),
            Launcher::Npm { is_forced: true } => [words("npm run --force"), vec![name.into(), "--".into()]].concat(),
            Launcher::Yarn => typed_script("yarn", name),
        }
    }

    /// The prefix that starts an installed program. The program's name and arguments follow it.
    pub fn program(self) -> &'static str {
        match self {
            Launcher::Npm { is_forced: false } => "npx --no --",
            Launcher::Npm { is_forced: true } => "npx --no --force --",
            Launcher::Yarn => "yarn",
        }
    }

    /// The command that runs shell commands in the environment that a package script has.
    pub fn shell(self, commands: &[ShellCommand]) -> Command {
        let start = match self {
            Launcher::Npm { is_forced: false } => "npm exec --no --call",
            Launcher::Npm { is_forced: true } => "npm exec --no --force --call",
            Launcher::Yarn => "yarn exec",
        };
        [words(start), vec![shell::join(commands)]].concat()
    }
}

/// The command with which a person would start a script. The script's arguments may be appended.
pub fn typed_script(manager: &str, name: &str) -> Command {
    let command: &[&str] = match (manager, name) {
        ("npm", "test") => &["npm", "test", "--"],
        ("npm", _) => &["npm", "run", name, "--"],
        _ => &[manager, "run", name],
    };
    command.iter().map(|&word| word.into()).collect()
}
