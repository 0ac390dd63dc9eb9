//! Takes a package's `test` script apart, so that its runner can be started with other files and options.

use serde_json::Value;

use crate::lang::toolchain::Command;

/// So deep are scripts followed that start others.
const MAX_DEPTH: usize = 4;
/// Words of steps that only check the code, and leave nothing that a test needs.
const CHECKS: [&str; 9] =
    ["lint", "prettier", "biome", "standard", "xo", "--noEmit", "typecheck", "type-check", "check-types"];
/// Options without a value that Lacuna sets itself.
const REPLACED: [&str; 9] = [
    "--coverage",
    "--no-coverage",
    "--coverage.enabled",
    "--collectCoverage",
    "--experimental-test-coverage",
    "--watch",
    "--watchAll",
    "--json",
    "--bail",
];
/// Those that may take the next word as their value.
const WITH_VALUE: [&str; 11] = [
    "--coverage.reporter",
    "--coverage.reportsDirectory",
    "--reporter-option",
    "--reporter-options",
    "--reporter",
    "--reporters",
    "--test-reporter",
    "--test-reporter-destination",
    "--outputFile",
    "--coverageReporters",
    "--coverageDirectory",
];

/// The step of a script that starts the runner.
#[derive(Debug, Default, PartialEq)]
pub struct Step {
    /// As in `TZ=UTC`.
    pub variables: Command,
    /// The word that named the runner.
    pub program: String,
    /// Without the files that it names, and without the options that Lacuna sets.
    pub options: Command,
    /// The files, folders and patterns that it names.
    pub paths: Command,
    /// Further options can be given through `npm test --`.
    pub takes_more: bool,
    /// The earlier steps that may build something.
    pub preparation: Vec<String>,
}

/// A script after its `pre` script, with those written out that it starts by `npm run` and the like.
pub fn written_out(scripts: &Value, name: &str) -> String {
    fn nested(scripts: &Value, name: &str, depth: usize) -> Vec<String> {
        let own = [format!("pre{name}"), name.into()].map(|name| scripts[name].as_str());
        let step = |step: &str| match step.split_whitespace().collect::<Vec<_>>()[..] {
            ["npm" | "pnpm" | "yarn", "run" | "run-script", name] | ["npm" | "pnpm" | "yarn", name]
                if depth > 0 && scripts[name].is_string() =>
            {
                nested(scripts, name, depth - 1)
            }
            _ => vec![step.trim().to_owned()],
        };
        own.into_iter().flatten().flat_map(|script| script.split("&&")).flat_map(step).collect()
    }
    nested(scripts, name, MAX_DEPTH).join(" && ")
}

/// The steps that a script joins with `&&`, as words. None for one that needs a shell to be understood.
pub fn steps(script: &str) -> impl Iterator<Item = Option<Command>> {
    script.split("&&").map(|step| shlex::split(step).filter(|_| !step.contains(['$', '|', '>', '<', ';', '`', '&'])))
}

pub fn runner_step(script: &str, is_runner: impl Fn(&[String]) -> bool) -> Option<Step> {
    let steps: Vec<_> = steps(script).collect();
    let (position, words, start) = steps.iter().enumerate().rev().find_map(|(position, words)| {
        let words = words.as_ref()?;
        Some((position, words, (0..words.len()).find(|&start| is_runner(&words[start..]))?))
    })?;
    let is_variable = |word: &&String| !word.starts_with('-') && word.contains('=');
    let is_check = |step: &str| step.split_whitespace().any(|word| CHECKS.iter().any(|check| word.ends_with(check)));
    let is_run = |words: &Option<Command>| words.iter().any(|it| (0..it.len()).any(|start| is_runner(&it[start..])));
    let earlier = script.split("&&").zip(&steps[..position]).filter(|(step, words)| !is_check(step) && !is_run(words));
    let mut step = Step {
        variables: words[..start].iter().filter(is_variable).cloned().collect(),
        program: words[start].clone(),
        options: Vec::new(),
        paths: Vec::new(),
        takes_more: position + 1 == steps.len(),
        preparation: earlier.map(|(step, _)| step.trim().into()).collect(),
    };
    // Node's own options, as in `node --experimental-vm-modules node_modules/.bin/jest`.
    if let Some(node) = words[..start].iter().position(|word| word == "node") {
        step.variables.push(format!("NODE_OPTIONS={}", words[node + 1..start].join(" ")));
    }
    let mut previous = "";
    for word in &words[start + 1..] {
        let name = word.split('=').next().unwrap_or_default();
        let is_replaced = REPLACED.contains(&name) || WITH_VALUE.contains(&name) || WITH_VALUE.contains(&previous);
        let may_be_value =
            previous.starts_with('-') && !previous.contains('=') && !matches!(previous, "--test" | "--run");
        let is_value = may_be_value && !word.contains('*') && step.options.last().is_some_and(|last| last == previous);
        match word.as_str() {
            _ if is_replaced => {}
            _ if word.starts_with('-') || is_value => step.options.push(word.clone()),
            // Vitest's subcommands.
            "run" | "watch" => {}
            _ => step.paths.push(word.clone()),
        }
        step.takes_more &= !is_replaced;
        previous = word;
    }
    Some(step)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::toolchain::words;

    fn jest(script: &str) -> Option<Step> {
        runner_step(script, |words| words[0].ends_with("jest"))
    }

    #[test]
    fn options_and_variables_are_kept_and_files_are_not() {
        let step = jest("tsc && cross-env TZ=UTC jest src --config 'my jest.js' --silent").unwrap();
        assert_eq!(step.variables, ["TZ=UTC"]);
        assert_eq!(step.options, ["--config", "my jest.js", "--silent"]);
        assert!(step.takes_more);
    }

    #[test]
    fn a_script_with_reporters_of_its_own_or_later_steps_takes_no_more() {
        let step = jest("jest --coverage src --reporters summary -i").unwrap();
        assert_eq!((step.options, step.takes_more), (words("-i"), false));
        assert!(!jest("jest && eslint .").unwrap().takes_more);
    }

    #[test]
    fn a_threshold_is_kept() {
        let step = jest("jest --coverage --coverageThreshold={} --coverageDirectory out src").unwrap();
        assert_eq!((step.options, step.paths), (words("--coverageThreshold={}"), words("src")));
    }

    #[test]
    fn other_scripts_are_followed_and_those_that_build_are_run_first() {
        let scripts = serde_json::json!({
            "pretest": "npm run build && eslint .",
            "build": "tsc -p . && tsc --noEmit -p test",
            "test": "yarn unit",
            "unit": "TZ=UTC jest",
            "loop": "npm run loop",
        });
        let step = jest(&written_out(&scripts, "test")).unwrap();
        assert_eq!((step.variables, step.preparation), (words("TZ=UTC"), vec!["tsc -p .".into()]));
        assert_eq!(written_out(&scripts, "loop"), "npm run loop");
    }

    #[test]
    fn the_options_of_node_become_a_variable() {
        let step = jest("node --experimental-vm-modules node_modules/.bin/jest").unwrap();
        assert_eq!(step.variables, ["NODE_OPTIONS=--experimental-vm-modules"]);
    }

    #[test]
    fn a_step_that_needs_a_shell_is_not_taken_apart() {
        assert_eq!(jest("jest $(ls src) | tee log"), None);
    }
}
