//! Builds the commands for Gradle, with JaCoCo or Kover, and PIT. Each project is run from its own folder.

mod task;

use std::path::PathBuf;

use itertools::Itertools;
use lacuna_ir::{TestId, TestResult};
use lacuna_language::toolchain::{
    BuildSite, Command, FileToMutate, Gate, MutationTool, OfflineWork, Results, Run, Toolchain, first_argument,
};

use self::task::Scripts;
pub use self::task::Task;
use super::{NO_COVERAGE, build_files, class, method, pit, pit_targets, program};

const INIT_SCRIPT: &str = ".lacuna-init.gradle";

#[derive(Clone, Copy)]
struct CoverageTool {
    name: &'static str,
    report_task: &'static str,
    check_task: &'static str,
    /// A word that a build file contains if it sets a coverage threshold.
    rule: &'static str,
}

const COVERAGE_TOOLS: [CoverageTool; 2] = [
    CoverageTool {
        name: "JaCoCo",
        report_task: "jacocoTestReport",
        check_task: "jacocoTestCoverageVerification",
        rule: "violationRules",
    },
    CoverageTool { name: "Kover", report_task: "koverXmlReport", check_task: "koverVerify", rule: "verify" },
];

pub struct Gradle {
    folder: PathBuf,
    /// The program and the user's options, with no task that runs tests.
    base: Command,
    /// The command that runs all tests of the task.
    start: Command,
    tasks: Task,
    /// The prefix of task names. It is `:` in the root project, where a bare task would run in every subproject too.
    prefix: &'static str,
    coverage: Option<CoverageTool>,
    has_threshold: bool,
    pit: Option<Option<u32>>,
}

impl Gradle {
    pub fn new(site: &BuildSite) -> Result<Self, String> {
        let is_root =
            ["settings.gradle", "settings.gradle.kts"].iter().any(|name| (site.exists)(&site.folder.join(name)));
        let prefix = if is_root { ":" } else { "" };
        let scripts = Scripts::of(site.layout, site.folder);
        let tasks = super::task(site).unwrap_or_else(|| scripts.usual_task());
        if tasks.needs_device() {
            return Err(format!("they need an Android device, and the task `{}`", tasks.test));
        }
        let base = without_tests(&site.start(|| vec![program(site, "gradle", ".bat")]));
        let start = if site.task.is_none() && !site.test_command.is_empty() {
            site.test_command.to_vec()
        } else {
            base.iter().cloned().chain([format!("{prefix}{}", tasks.test)]).collect()
        };
        // JaCoCo's plugin gives a report task only to the task `test`.
        let has_report =
            |tool: &CoverageTool| tool.name != "JaCoCo" || tasks.test == "test" || scripts.mention(tool.report_task);
        let coverage = COVERAGE_TOOLS.into_iter().filter(has_report).find(|tool| site.has(tool.name));
        Ok(Gradle {
            folder: site.folder.into(),
            base,
            start,
            tasks,
            prefix,
            coverage,
            has_threshold: coverage
                .is_some_and(|tool| build_files(site).iter().any(|(_, text)| text.contains(tool.rule))),
            pit: pit(site),
        })
    }

    /// The command for a task other than the tests.
    fn task(&self, name: &str) -> Command {
        let mut command = self.base.clone();
        command.extend([format!("{}{name}", self.prefix), format!("--init-script={INIT_SCRIPT}")]);
        command
    }
}

fn without_tests(command: &[String]) -> Command {
    let (program, arguments) = command.split_at(first_argument(command));
    let mut command = program.to_vec();
    let mut is_excluded = false;
    for word in arguments {
        let name = word.rsplit(':').next().unwrap_or_default().to_lowercase();
        let runs_tests = name.ends_with("test") || matches!(name.as_str(), "alltests" | "check" | "build");
        if is_excluded || word.starts_with('-') || !runs_tests {
            command.push(word.clone());
        }
        is_excluded = matches!(word.as_str(), "-x" | "--exclude-task");
    }
    command
}

impl Toolchain for Gradle {
    fn name(&self) -> &'static str {
        "Gradle"
    }

    fn compile(&self) -> Result<Command, String> {
        Ok(self.task(&self.tasks.compile))
    }

    fn test(&self, run: Run) -> Command {
        let mut command = self.start.clone();
        let pattern = |test: &TestId| match method(test).filter(|_| run.is_exact) {
            Some(method) => Some(format!("{}.{method}", class(test, usize::MAX)?)),
            None => class(test, usize::MAX),
        };
        let tests = run.tests.filter(|_| self.tasks.takes_filter);
        let patterns = tests.and_then(|tests| tests.iter().map(pattern).collect::<Option<Vec<_>>>());
        command.extend(patterns.into_iter().flatten().sorted().dedup().map(|pattern| format!("--tests={pattern}")));
        let coverage = self.coverage.filter(|_| run.measures_coverage);
        command.extend(coverage.map(|tool| format!("{}{}", self.prefix, tool.report_task)));
        command.extend((!run.is_plain).then(|| format!("--init-script={INIT_SCRIPT}")));
        command
    }

    fn downloads(&self, planned: OfflineWork) -> Vec<Command> {
        let needs_pit = planned.mutation_tool && self.pit.is_some();
        if !planned.first_tests && !needs_pit {
            return Vec::new();
        }
        let mut command = self.task("lacunaDownloads");
        command.push(format!("-PlacunaDownloads={}", if needs_pit { "pitest" } else { "tests" }));
        vec![command]
    }

    fn coverage_tool(&self) -> Result<&'static str, String> {
        self.coverage.map(|tool| tool.name).ok_or_else(|| NO_COVERAGE.into())
    }

    fn gate(&self) -> Option<Gate> {
        self.coverage.filter(|_| self.has_threshold).map(|tool| Gate { command: Some(self.task(tool.check_task)) })
    }

    fn mutator(&self, files: Option<&[FileToMutate]>) -> Option<MutationTool> {
        let mut command = self.task("pitest");
        command.extend(files.map(|files| format!("-PlacunaTargets={}", pit_targets(files))));
        Some(MutationTool { name: "PIT", command, threshold: self.pit? })
    }

    fn support_files(&self) -> Vec<(PathBuf, String)> {
        vec![(self.folder.join(INIT_SCRIPT), include_str!("init.gradle").into())]
    }

    fn result_files(&self) -> Vec<(PathBuf, &'static str)> {
        vec![(self.folder.clone(), "build/test-results/*/TEST-*.xml")]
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
