//! Takes a package's `test` script apart, so that its runner can be started with other files and options.

use crate::lang::toolchain::Command;

/// Options that Lacuna sets itself, by how they start.
const REPLACED: [&str; 10] = [
    "--coverage",
    "--no-coverage",
    "--collectCoverage",
    "--reporter",
    "--test-reporter",
    "--experimental-test-coverage",
    "--watch",
    "--json",
    "--outputFile",
    "--bail",
];
/// Those of them that take the next word as their value.
const WITH_VALUE: [&str; 7] = [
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
    /// Further options can be given through `npm test --`.
    pub takes_more: bool,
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
    let mut step = Step {
        variables: words[..start].iter().filter(is_variable).cloned().collect(),
        program: words[start].clone(),
        options: Vec::new(),
        takes_more: position + 1 == steps.len(),
    };
    // Node's own options, as in `node --experimental-vm-modules node_modules/.bin/jest`.
    if let Some(node) = words[..start].iter().position(|word| word == "node") {
        step.variables.push(format!("NODE_OPTIONS={}", words[node + 1..start].join(" ")));
    }
    let mut previous = "";
    for word in &words[start + 1..] {
        let is_replaced = REPLACED.iter().any(|start| word.starts_with(start)) || WITH_VALUE.contains(&previous);
        let may_be_value =
            previous.starts_with('-') && !previous.contains('=') && !matches!(previous, "--test" | "--run");
        let is_value = may_be_value && !word.contains('*') && step.options.last().is_some_and(|last| last == previous);
        if !is_replaced && (word.starts_with('-') || is_value) {
            step.options.push(word.clone());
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
    fn the_options_of_node_become_a_variable() {
        let step = jest("node --experimental-vm-modules node_modules/.bin/jest").unwrap();
        assert_eq!(step.variables, ["NODE_OPTIONS=--experimental-vm-modules"]);
    }

    #[test]
    fn a_step_that_needs_a_shell_is_not_taken_apart() {
        assert_eq!(jest("jest $(ls src) | tee log"), None);
    }
}
