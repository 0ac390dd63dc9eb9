//! Builds the commands for Maven, with Surefire and Failsafe, JaCoCo or Kover, and PIT.

mod coverage;
mod patch;
mod plugin;
pub mod reactor;
mod task;

use std::path::PathBuf;

use itertools::Itertools;
use lacuna_ir::{TestId, TestResult};
use lacuna_language::toolchain::{
    BuildSite, Command, FileToMutate, Gate, MutationTool, OfflineWork, Results, Run, Toolchain, argument,
    first_argument, words,
};

use self::coverage::{JACOCO, Jacoco, KOVER};
use self::plugin::Plugin;
pub use self::task::Task;
use self::task::{Runner, SUREFIRE};
use super::{NO_COVERAGE, class, method, pit, pit_targets, program};
use crate::java::profile::maven::PomHierarchy;

const PHASES: [&str; 5] = ["test", "package", "integration-test", "verify", "install"];
const PIT: &str = "org.pitest:pitest-maven";
const SKIP_COVERAGE: &str = "-Djacoco.skip=true -Dkover.skip=true";
const ALLOW_NO_UNIT_TESTS: &str = "-Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false";
const ALLOW_NO_INTEGRATION_TESTS: &str = "-Dfailsafe.failIfNoSpecifiedTests=false -Dit.failIfNoSpecifiedTests=false";

/// Options that make Surefire download everything that it needs without running a test. Surefire resolves its provider
/// and JUnit's launcher only once it has found a class to run. These options make it find the `Test` annotation in the
/// framework's own jar, which holds no test, or else [`PLACEHOLDER`].
const RUN_NO_TEST: &str = "-DdependenciesToScan=org.junit.jupiter:junit-jupiter-api,junit:junit,org.testng:testng \
    -Dtest=org/junit/jupiter/api/Test,org/junit/Test,org/testng/annotations/Test,LacunaPlaceholder";
/// An empty class file that [`RUN_NO_TEST`] selects if Surefire is too old to look into jars. The file's folder is
/// deleted before each test run.
const PLACEHOLDER: &str = "target/test-classes/LacunaPlaceholder.class";
/// Options that make PIT download everything that it needs without running a mutant. PIT resolves JUnit's launcher as
/// it starts, and either of these options stops it after that, before it runs any code.
const RUN_NO_MUTANT: &str = "-DmutationEngine=none -Djvm=lacuna-starts-no-jvm";

pub struct Maven {
    /// The command that runs all tests of the task.
    start: Command,
    runner: Runner,
    /// The options that choose the modules.
    projects: Command,
    /// Every module of the reactor.
    modules: Vec<PathBuf>,
    /// The coordinates of the coverage plugin, if the build has one.
    coverage: Option<&'static str>,
    jacoco: Jacoco,
    /// The goals of the executions that check coverage.
    checks: Vec<String>,
    pit: Option<Option<u32>>,
    /// Whether [`RUN_NO_MUTANT`] works. It does not if the poms override all of its options.
    can_stop_pit: bool,
    /// The modules that need [`PLACEHOLDER`].
    with_old_surefire: Vec<PathBuf>,
    patched_poms: Vec<(PathBuf, String)>,
}

impl Maven {
    pub fn new(site: &BuildSite) -> Result<Self, String> {
        let task: Task = super::task(site).unwrap_or_default();
        if task.runner == Runner::Excluded {
            return Err("Surefire excludes them, and no other execution in the pom includes them".into());
        }
        let roots = site.modules.iter().map(|module| &module.root).unique().collect_vec();
        let chosen = roots.iter().map(|root| argument(root, site.folder)).join(",");
        let lineages = roots.iter().filter_map(|root| PomHierarchy::at(site.layout, root)).collect_vec();
        let poms = lineages.iter().flat_map(|hierarchy| &hierarchy.0).unique_by(|pom| pom.path).collect_vec();
        let pit_sets =
            |name: &str| poms.iter().any(|pom| patch::settings(pom, "pitest-maven").any(|it| it.has_tag_name(name)));
        let old = lineages.iter().filter(|hierarchy| may_have_old_surefire(hierarchy));
        Ok(Maven {
            start: start(site, &task),
            runner: task.runner,
            projects: if chosen == "." { Vec::new() } else { vec!["-pl".into(), chosen, "-am".into()] },
            modules: reactor::members(site.layout, site.folder),
            coverage: [("JaCoCo", JACOCO), ("Kover", KOVER)].into_iter().find(|it| site.has(it.0)).map(|it| it.1),
            jacoco: lineages.last().map(Jacoco::of).unwrap_or_default(),
            checks: lineages.iter().flat_map(coverage::checks).unique().collect(),
            pit: pit(site),
            can_stop_pit: !pit_sets("mutationEngine") || !pit_sets("jvm"),
            with_old_surefire: old.filter_map(|hierarchy| Some(hierarchy.0.first()?.path.parent()?.into())).collect(),
            patched_poms: poms.iter().filter_map(|pom| Some((pom.path.into(), patch::patched(pom)?))).collect(),
        })
    }

    /// The test command, with its phase replaced by other goals.
    fn goals(&self, goals: &[&str]) -> Command {
        let kept = self.start.iter().filter(|word| !PHASES.contains(&word.as_str()) && !word.starts_with("failsafe:"));
        let own = goals.iter().chain(&["-B"]).map(|&word| word.to_owned());
        kept.cloned().chain(own).chain(self.projects.clone()).collect()
    }

    /// The options that choose the tests of a run.
    fn selection(&self, run: Run) -> Command {
        let filter = run.tests.and_then(|tests| Self::filter(tests, run.is_exact));
        let mut options = Vec::new();
        match (self.runner, filter) {
            (Runner::Surefire, Some(filter)) => {
                options.push(format!("-Dtest={filter}"));
                if self.modules.len() > 1 {
                    options.extend(words(ALLOW_NO_UNIT_TESTS));
                }
            }
            (Runner::Failsafe { .. }, filter) => {
                options.extend(filter.map(|filter| format!("-Dit.test={filter}")));
                if self.modules.len() > 1 {
                    options.extend(words(ALLOW_NO_INTEGRATION_TESTS));
                }
                // Every option that skips Surefire also skips Failsafe, so Surefire gets a filter that matches nothing.
                options.extend(words(&format!("-Dtest=none {ALLOW_NO_UNIT_TESTS} -DskipITs=false")));
            }
            _ => {}
        }
        options
    }

    /// The value of Surefire's `-Dtest` filter, or `None` if some test has no class to be named by. With `is_exact` the
    /// filter names single methods where it can, and otherwise whole classes.
    fn filter(tests: &[TestId], is_exact: bool) -> Option<String> {
        let pattern = |test: &TestId| match method(test).filter(|_| is_exact) {
            Some(method) => Some(format!("{}#{method}", class(test, usize::MAX)?)),
            None => class(test, usize::MAX),
        };
        Some(tests.iter().map(pattern).collect::<Option<Vec<_>>>()?.into_iter().sorted().dedup().join(","))
    }
}

/// The user's command or the usual one, with the phase and the profile that a task needs.
fn start(site: &BuildSite, task: &Task) -> Command {
    let mut command = site.start(|| vec![program(site, "mvn", ".cmd"), "test".into()]);
    let goals = match task.runner {
        Runner::Failsafe { is_bound: false } => Some("package failsafe:integration-test failsafe:verify"),
        Runner::Failsafe { is_bound: true } | Runner::SurefireExecution { is_after_test_phase: true } => Some("verify"),
        _ => None,
    };
    if let Some(goals) = goals {
        command.retain(|word| !PHASES.contains(&word.as_str()));
        command.extend(words(goals));
    }
    command.extend(task.profile.iter().map(|profile| format!("-P{profile}")));
    command
}

/// Whether Surefire may be older than 2.15, and so unable to look into jars. Maven 3.8 defaults to 2.12.
fn may_have_old_surefire(hierarchy: &PomHierarchy) -> bool {
    let Some(version) = Plugin::of(hierarchy, SUREFIRE, None).version() else {
        return !plugin::has_unknown_parent(hierarchy);
    };
    let minor = version.strip_prefix("2.").and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
    minor.is_some_and(|minor| minor < 15)
}

impl Toolchain for Maven {
    fn name(&self) -> &'static str {
        "Maven"
    }

    fn compile(&self) -> Result<Command, String> {
        Ok(self.goals(&["test-compile"]))
    }

    fn test(&self, run: Run) -> Command {
        let mut command = self.start.clone();
        // A Failsafe run leaves out the unit tests, so the coverage check in the phase `verify` would miss its
        // threshold.
        let would_miss_threshold = matches!(self.runner, Runner::Failsafe { .. }) && !self.checks.is_empty();
        match self.coverage.filter(|_| run.measures_coverage) {
            // Running the agent's goal twice does no harm, and the pom may have it only in a profile.
            Some(JACOCO) => {
                command.insert(first_argument(&command), format!("{JACOCO}:prepare-agent"));
                command.extend(self.jacoco.report());
            }
            Some(_) => command.push(format!("{KOVER}:report-xml")),
            None if self.coverage.is_none() || (run.is_plain && !would_miss_threshold) => {}
            None => command.extend(words(SKIP_COVERAGE)),
        }
        if !run.is_plain {
            command.extend(words("-B -Dmaven.test.failure.ignore=true"));
        }
        command.extend(self.projects.clone());
        command.extend(self.selection(run));
        command
    }

    fn downloads(&self, planned: OfflineWork) -> Vec<Command> {
        let mut commands = Vec::new();
        if planned.first_tests {
            let mut command = self.goals(&["test"]);
            // All goals of a plugin have the same dependencies, so the report goal also downloads the coverage agent.
            command.extend(self.coverage.map(|plugin| match plugin {
                JACOCO => format!("{JACOCO}:report"),
                _ => format!("{KOVER}:report-xml"),
            }));
            command.extend(words(&format!("{RUN_NO_TEST} {ALLOW_NO_UNIT_TESTS} --fail-never")));
            commands.push(command);
        }
        if planned.mutation_tool && self.pit.is_some() {
            let goal = if self.can_stop_pit { "mutationCoverage" } else { "help" };
            let mut command = self.goals(&["test-compile", &format!("{PIT}:{goal}")]);
            command.extend(words(&format!("{RUN_NO_MUTANT} {SKIP_COVERAGE} --fail-never")));
            commands.push(command);
        }
        commands
    }

    fn coverage_tool(&self) -> Result<&'static str, String> {
        self.coverage.map(|plugin| if plugin == JACOCO { "JaCoCo" } else { "Kover" }).ok_or_else(|| NO_COVERAGE.into())
    }

    fn gate(&self) -> Option<Gate> {
        (!self.checks.is_empty())
            .then(|| Gate { command: Some(self.goals(&self.checks.iter().map(String::as_str).collect_vec())) })
    }

    fn mutator(&self, files: Option<&[FileToMutate]>) -> Option<MutationTool> {
        let mut command = self.goals(&["test-compile", &format!("{PIT}:mutationCoverage")]);
        command.extend(words(&format!("-DoutputFormats=XML -DfailWhenNoMutations=false {SKIP_COVERAGE}")));
        if let Some(files) = files {
            // Without `targetTests`, PIT would apply the pattern for the classes to the tests too.
            command.extend([format!("-DtargetClasses={}", pit_targets(files)), "-DtargetTests=*".into()]);
        }
        Some(MutationTool { name: "PIT", command, threshold: self.pit? })
    }

    fn support_files(&self) -> Vec<(PathBuf, String)> {
        let placeholders = self.with_old_surefire.iter().map(|module| (module.join(PLACEHOLDER), String::new()));
        placeholders.chain(self.patched_poms.clone()).collect()
    }

    fn result_files(&self) -> Vec<(PathBuf, &'static str)> {
        self.modules.iter().map(|module| (module.clone(), "target/*-reports/TEST-*.xml")).collect()
    }

    /// Lists the stale files that would make Maven run a deleted test's class, or add this run's coverage and Failsafe
    /// summary to those of earlier runs.
    fn leftovers(&self) -> Vec<PathBuf> {
        let names = ["target/test-classes", "target/failsafe-reports", "target/jacoco.exec", "target/kover"];
        let usual = self.modules.iter().flat_map(|module| names.map(|name| module.join(name)));
        usual.chain(self.modules.iter().filter_map(|module| self.jacoco.data_file_in(module))).collect()
    }

    fn read_results(&self, text: &str) -> Option<Results> {
        super::read_results(text)
    }

    fn is_of(&self, result: &TestResult, test: &TestId) -> bool {
        super::is_of(result, test)
    }

    fn is_beside(&self, result: &TestResult, test: &TestId) -> bool {
        super::is_beside(result, test)
    }
}
