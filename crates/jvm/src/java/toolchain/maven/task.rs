//! Finds the Maven plugin that runs a test class. `-Dtest` overrides Surefire's includes and excludes, so a class that
//! the build assigns to Failsafe would otherwise run without Failsafe's set-up.

use itertools::Itertools;
use lacuna_ir::SourceFile;
use lacuna_language::Layout;
use serde::{Deserialize, Serialize};

use super::plugin::{Plugin, has_unknown_parent, items};
use crate::java::profile::maven::{PomHierarchy, text_of};
use crate::java::toolchain::test_class::TestClass;

pub const SUREFIRE: &str = "maven-surefire-plugin";
const FAILSAFE: &str = "maven-failsafe-plugin";
const USUAL_EXECUTION: &str = "default-test";
const SUREFIRE_INCLUDES: [&str; 4] = ["Test*", "*Test", "*Tests", "*TestCase"];
const FAILSAFE_INCLUDES: [&str; 3] = ["IT*", "*IT", "*ITCase"];

#[derive(Default, Deserialize, Serialize)]
pub struct Task {
    pub runner: Runner,
    /// The Maven profile that must be switched on for the tests to run, or `None` if they need none.
    pub profile: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
pub enum Runner {
    #[default]
    Surefire,
    /// An execution of Surefire other than the default one runs the class. No filter can be given to one execution
    /// alone.
    SurefireExecution { is_after_test_phase: bool },
    /// Failsafe runs the class. `is_bound` is false if no phase runs Failsafe, so that the command must name its goals.
    Failsafe { is_bound: bool },
    /// Surefire excludes the class, and nothing else includes it.
    Excluded,
}

#[derive(PartialEq)]
enum Selection {
    Included,
    Excluded,
    Unmentioned,
}

impl Task {
    /// The task of a test file, or `None` if Surefire's default execution runs it.
    pub fn of(layout: &Layout, file: &SourceFile) -> Option<Task> {
        let hierarchy = file.path.ancestors().skip(1).find_map(|folder| PomHierarchy::at(layout, folder))?;
        let class = TestClass::of(file)?;
        let usual = select(&Plugin::of(&hierarchy, SUREFIRE, None), USUAL_EXECUTION, &SUREFIRE_INCLUDES, &class);
        if usual == Selection::Included {
            return None;
        }
        let profiles = hierarchy.0.iter().flat_map(|pom| items(pom.project(), "profiles"));
        let profiles = profiles.filter_map(|profile| text_of(profile, "id")).unique().map(Some);
        let candidates = [None].into_iter().chain(profiles).filter_map(|profile| {
            Some(Task { runner: runner(&hierarchy, profile, &class)?, profile: profile.map(String::from) })
        });
        // A build may configure Failsafe outside any profile, and bind it to a phase only in a profile. So a candidate
        // that is bound to a phase is preferred.
        let found = candidates.min_by_key(|task| task.runner == Runner::Failsafe { is_bound: false });
        // An abstract class's tests run with its subclasses.
        let is_never_run = usual == Selection::Excluded && !class.is_abstract;
        found.or(is_never_run.then_some(Task { runner: Runner::Excluded, profile: None }))
    }
}

fn runner(hierarchy: &PomHierarchy, profile: Option<&str>, class: &TestClass) -> Option<Runner> {
    let failsafe = Plugin::of(hierarchy, FAILSAFE, profile);
    let mut executions = failsafe.executions_of("integration-test");
    let is_bound = !executions.is_empty() || has_unknown_parent(hierarchy);
    if executions.is_empty() {
        executions.push("default");
    }
    let is_included = |id: &&str| select(&failsafe, id, &FAILSAFE_INCLUDES, class) == Selection::Included;
    if failsafe.is_declared && executions.iter().any(is_included) {
        return Some(Runner::Failsafe { is_bound });
    }

    let surefire = Plugin::of(hierarchy, SUREFIRE, profile);
    let is_included = |id: &&str| select(&surefire, id, &SUREFIRE_INCLUDES, class) == Selection::Included;
    if is_included(&USUAL_EXECUTION) {
        return Some(Runner::Surefire);
    }
    let execution = surefire.executions_of("test").into_iter().find(is_included)?;
    let is_after_test_phase = surefire.phase(execution).is_some_and(|phase| phase != "test");
    Some(Runner::SurefireExecution { is_after_test_phase })
}

fn select(plugin: &Plugin, execution: &str, default_includes: &[&str], class: &TestClass) -> Selection {
    let is_on = |name: &&str| plugin.value(execution, name).is_some_and(|value| value == "true");
    if ["skip", "skipTests"].iter().any(is_on) || plugin.phase(execution) == Some("none") {
        return Selection::Unmentioned;
    }
    let (negated, includes): (Vec<_>, Vec<_>) =
        plugin.list(execution, "includes").into_iter().partition(|pattern| pattern.starts_with('!'));
    let excludes = plugin.list(execution, "excludes");
    let mut excludes = excludes.iter().chain(&negated).map(|pattern| pattern.trim_start_matches('!'));
    let excluded_groups = plugin.list(execution, "excludedGroups");
    if excludes.any(|it| class.matches_surefire_pattern(it)) || excluded_groups.iter().any(|it| class.has_tag(it)) {
        return Selection::Excluded;
    }
    let is_included = if includes.is_empty() {
        default_includes.iter().any(|pattern| class.matches_surefire_pattern(pattern))
    } else {
        includes.iter().any(|pattern| class.matches_surefire_pattern(pattern))
    };
    if is_included { Selection::Included } else { Selection::Unmentioned }
}
