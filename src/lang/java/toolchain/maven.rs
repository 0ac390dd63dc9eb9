//! Maven, with Surefire, JaCoCo or Kover, and PIT.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use roxmltree::{Document, Node};

use super::{NO_COVERAGE, build_files, class, method, pit, pit_targets, program};
use crate::lang::Layout;
use crate::lang::toolchain::*;
use crate::model::{TestId, TestResult};

const JACOCO: &str = "org.jacoco:jacoco-maven-plugin";
const KOVER: &str = "org.jetbrains.kotlinx:kover-maven-plugin";

static OUTPUT_FORMATS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)<outputFormats>.*?</outputFormats>").expect("a valid pattern"));

pub struct Maven {
    /// It ends with the phase `test`, unless it is the user's.
    start: Command,
    /// The options that choose the modules.
    projects: Command,
    /// Every module of the reactor.
    modules: Vec<PathBuf>,
    /// The plugin.
    coverage: Option<&'static str>,
    /// The goals of the executions that check coverage.
    checks: Vec<String>,
    pit: Option<Option<u32>>,
    patched_poms: Vec<(PathBuf, String)>,
}

/// The outermost folder whose pom leads to this module, as only there are its siblings built too.
pub fn reactor(layout: &Layout, module: &Path) -> PathBuf {
    let mut top = module;
    for above in module.ancestors().skip(1).filter(|_| layout.manifests.contains_key(&module.join("pom.xml"))) {
        let pom = layout.manifests.get(&above.join("pom.xml")).and_then(|text| Document::parse(text).ok());
        let lists = |node: Node| node.has_tag_name("module") && above.join(text(node)) == top;
        if pom.is_some_and(|pom| pom.descendants().any(lists)) {
            top = above;
        }
    }
    top.into()
}

impl Maven {
    pub fn new(site: &Site) -> Self {
        let poms = build_files(site).into_iter().filter(|(path, _)| path.ends_with("pom.xml")).collect_vec();
        let chosen = site.modules.iter().map(|module| argument(&module.root, site.folder)).unique().join(",");
        let all =
            site.layout.manifests.keys().filter(|path| path.ends_with("pom.xml") && path.starts_with(site.folder));
        // An option on the command line would lose against the pom's own.
        let patched = |&(path, text): &(&Path, &str)| {
            let formats = "<outputFormats><param>XML</param></outputFormats>";
            OUTPUT_FORMATS.is_match(text).then(|| (path.into(), OUTPUT_FORMATS.replace_all(text, formats).into()))
        };
        Maven {
            start: site.start(|| vec![program(site, "mvn", ".cmd"), "test".into()]),
            projects: if chosen == "." { Vec::new() } else { vec!["-pl".into(), chosen, "-am".into()] },
            modules: all.filter_map(|pom| Some(pom.parent()?.into())).collect(),
            coverage: [("JaCoCo", JACOCO), ("Kover", KOVER)].into_iter().find(|it| site.has(it.0)).map(|it| it.1),
            checks: poms.iter().flat_map(|(_, text)| checks(text)).unique().collect(),
            pit: pit(site),
            patched_poms: poms.iter().filter(|_| pit(site).is_some()).filter_map(patched).collect(),
        }
    }

    /// The user's command with other goals in the place of its phase.
    fn goals(&self, goals: &[&str]) -> Command {
        let kept = self.start.iter().filter(|word| !matches!(word.as_str(), "test" | "verify" | "package" | "install"));
        let own = goals.iter().chain(&["-B"]).map(|&word| word.to_owned());
        kept.cloned().chain(own).chain(self.projects.clone()).collect()
    }

    /// Surefire's filter. None if some test has no class of its own to be named by.
    fn filter(tests: &[TestId], is_exact: bool) -> Option<String> {
        let pattern = |test: &TestId| match method(test).filter(|_| is_exact) {
            Some(method) => Some(format!("{}#{method}", class(test, usize::MAX)?)),
            None => class(test, usize::MAX),
        };
        Some(tests.iter().map(pattern).collect::<Option<Vec<_>>>()?.into_iter().sorted().dedup().join(","))
    }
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
        match self.coverage.filter(|_| run.measures_coverage) {
            // Running the agent's goal twice does no harm, and the pom may have it only in a profile.
            Some(JACOCO) => {
                command.insert(first_argument(&command), format!("{JACOCO}:prepare-agent"));
                command.push(format!("{JACOCO}:report"));
            }
            Some(_) => command.push(format!("{KOVER}:report-xml")),
            None if run.is_plain || self.coverage.is_none() => {}
            None => command.extend(words("-Djacoco.skip=true -Dkover.skip=true")),
        }
        command.extend(words(if run.is_plain { "" } else { "-B -Dmaven.test.failure.ignore=true" }));
        command.extend(self.projects.clone());
        if let Some(filter) = run.tests.and_then(|tests| Self::filter(tests, run.is_exact)) {
            command.push(format!("-Dtest={filter}"));
            let has_other_modules = self.modules.len() > 1;
            command.extend(words(if has_other_modules {
                "-Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"
            } else {
                ""
            }));
        }
        command
    }

    fn coverage_tool(&self) -> Result<&'static str, String> {
        self.coverage.map(|plugin| if plugin == JACOCO { "JaCoCo" } else { "Kover" }).ok_or_else(|| NO_COVERAGE.into())
    }

    fn gate(&self) -> Option<Gate> {
        (!self.checks.is_empty())
            .then(|| Gate { command: Some(self.goals(&self.checks.iter().map(String::as_str).collect_vec())) })
    }

    fn mutator(&self, files: Option<&[Mutated]>) -> Option<Mutator> {
        let mut command = self.goals(&["test-compile", "org.pitest:pitest-maven:mutationCoverage"]);
        command.extend(words("-DoutputFormats=XML -DfailWhenNoMutations=false -Djacoco.skip=true -Dkover.skip=true"));
        // Left alone, PIT takes the same pattern for the tests.
        command.extend(
            files.into_iter().flat_map(|it| [format!("-DtargetClasses={}", pit_targets(it)), "-DtargetTests=*".into()]),
        );
        Some(Mutator { name: "PIT", command, threshold: self.pit? })
    }

    fn support_files(&self) -> Vec<(PathBuf, String)> {
        self.patched_poms.clone()
    }

    fn result_files(&self) -> Vec<(PathBuf, &'static str)> {
        self.modules.iter().map(|module| (module.clone(), "target/*-reports/TEST-*.xml")).collect()
    }

    /// The class of a test that is gone would still be run, and coverage would add up.
    fn leftovers(&self) -> Vec<PathBuf> {
        let names = ["target/test-classes", "target/jacoco.exec", "target/kover"];
        self.modules.iter().flat_map(|module| names.map(|name| module.join(name))).collect()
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

/// Rules may stand in an execution, which a goal on the command line gets only by naming it.
fn checks(pom: &str) -> Vec<String> {
    let Ok(document) = Document::parse(pom) else { return Vec::new() };
    let check = |goal: Node| {
        let (execution, plugin) =
            ["execution", "plugin"].map(|tag| goal.ancestors().find(|it| it.has_tag_name(tag))).into();
        let goal = match (child(plugin?, "artifactId")?, text(goal)) {
            ("jacoco-maven-plugin", "check") => format!("{JACOCO}:check"),
            ("kover-maven-plugin", "verify") => format!("{KOVER}:verify"),
            _ => return None,
        };
        Some(format!("{goal}@{}", child(execution?, "id").unwrap_or("default")))
    };
    let is_always_on = |node: &Node| !node.ancestors().any(|outer| outer.has_tag_name("profile"));
    document.descendants().filter(|node| node.has_tag_name("goal")).filter(is_always_on).filter_map(check).collect()
}

fn child<'a>(node: Node<'a, '_>, tag: &str) -> Option<&'a str> {
    node.children().find(|child| child.has_tag_name(tag)).map(text)
}

fn text<'a>(node: Node<'a, '_>) -> &'a str {
    node.text().unwrap_or_default().trim()
}
