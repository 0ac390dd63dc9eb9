//! Gradle, with JaCoCo or Kover, and PIT. Each project is run from its own folder.

use std::path::PathBuf;

use itertools::Itertools;

use super::{NO_COVERAGE, build_files, class, method, pit, pit_targets, program};
use crate::lang::toolchain::*;
use crate::model::{TestId, TestResult};

const INIT_SCRIPT: &str = ".lacuna-init.gradle";

#[derive(Clone, Copy)]
struct CoverageTool {
    name: &'static str,
    report_task: &'static str,
    check_task: &'static str,
    /// What a build file with a threshold holds.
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
    start: Command,
    /// `:` in the root project, where a bare task would run in every subproject too.
    prefix: &'static str,
    coverage: Option<CoverageTool>,
    has_threshold: bool,
    pit: Option<Option<u32>>,
}

impl Gradle {
    pub fn new(site: &Site) -> Self {
        let is_root =
            ["settings.gradle", "settings.gradle.kts"].iter().any(|name| (site.exists)(&site.folder.join(name)));
        let prefix = if is_root { ":" } else { "" };
        let coverage = COVERAGE_TOOLS.into_iter().find(|tool| site.has(tool.name));
        Gradle {
            folder: site.folder.into(),
            start: site.start(|| vec![program(site, "gradle", ".bat"), format!("{prefix}test")]),
            prefix,
            coverage,
            has_threshold: coverage
                .is_some_and(|tool| build_files(site).iter().any(|(_, text)| text.contains(tool.rule))),
            pit: pit(site),
        }
    }

    /// The user's command with another task in the place of its own.
    fn task(&self, name: &str) -> Command {
        let (program, arguments) = self.start.split_at(first_argument(&self.start));
        let is_task = |word: &str| !word.starts_with('-') && word.to_lowercase().ends_with("test");
        let options = arguments.iter().filter(|word| !is_task(word) && !matches!(word.as_str(), "check" | "build"));
        let own = [format!("{}{name}", self.prefix), format!("--init-script={INIT_SCRIPT}")];
        program.iter().chain(options).cloned().chain(own).collect()
    }
}

impl Toolchain for Gradle {
    fn name(&self) -> &'static str {
        "Gradle"
    }

    fn compile(&self) -> Result<Command, String> {
        Ok(self.task("testClasses"))
    }

    fn test(&self, run: Run) -> Command {
        let mut command = self.start.clone();
        let pattern = |test: &TestId| match method(test).filter(|_| run.is_exact) {
            Some(method) => Some(format!("{}.{method}", class(test, usize::MAX)?)),
            None => class(test, usize::MAX),
        };
        let patterns = run.tests.and_then(|tests| tests.iter().map(pattern).collect::<Option<Vec<_>>>());
        command.extend(patterns.into_iter().flatten().sorted().dedup().map(|pattern| format!("--tests={pattern}")));
        let coverage = self.coverage.filter(|_| run.measures_coverage);
        command.extend(coverage.map(|tool| format!("{}{}", self.prefix, tool.report_task)));
        command.extend((!run.is_plain).then(|| format!("--init-script={INIT_SCRIPT}")));
        command
    }

    fn coverage_tool(&self) -> Result<&'static str, String> {
        self.coverage.map(|tool| tool.name).ok_or_else(|| NO_COVERAGE.into())
    }

    fn gate(&self) -> Option<Gate> {
        self.coverage.filter(|_| self.has_threshold).map(|tool| Gate { command: Some(self.task(tool.check_task)) })
    }

    fn mutator(&self, files: Option<&[Mutated]>) -> Option<Mutator> {
        let mut command = self.task("pitest");
        command.extend(files.map(|files| format!("-PlacunaTargets={}", pit_targets(files))));
        Some(Mutator { name: "PIT", command, threshold: self.pit? })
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
