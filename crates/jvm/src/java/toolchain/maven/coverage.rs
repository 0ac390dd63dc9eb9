//! The Maven goals and files of JaCoCo and Kover. A goal on the command line gets the settings of an execution only by
//! naming it, as in `jacoco:report@unit`.

use std::path::{Path, PathBuf};

use oxc_resolver::PathUtil;

use super::plugin::Plugin;
use crate::java::profile::maven::PomHierarchy;

pub const JACOCO: &str = "org.jacoco:jacoco-maven-plugin";
pub const KOVER: &str = "org.jetbrains.kotlinx:kover-maven-plugin";

const USUAL_DATA_FILE: &str = "${project.build.directory}/jacoco.exec";

/// How a module measures its unit tests with JaCoCo.
#[derive(Default)]
pub struct Jacoco {
    /// The file that the agent writes, if the pom sets it. The path may still contain Maven's folder properties.
    data_file: Option<String>,
    /// The execution that reports on the data file, whose settings may exclude classes.
    report_execution: Option<String>,
}

impl Jacoco {
    pub fn of(hierarchy: &PomHierarchy) -> Self {
        let plugin = Plugin::of(hierarchy, "jacoco-maven-plugin", None);
        let is_for_unit_tests = |id: &&str| plugin.phase(id).is_none_or(|phase| !phase.contains("integration"));
        let agent = plugin.executions_of("prepare-agent").into_iter().find(is_for_unit_tests);
        let data_file = plugin.value(agent.unwrap_or("default-cli"), "destFile");
        let written = resolve(data_file.as_deref().unwrap_or(USUAL_DATA_FILE), Path::new("/"));
        let reads_it =
            |id: &&str| plugin.value(id, "dataFile").is_none_or(|it| resolve(&it, Path::new("/")) == written);
        let report_execution = plugin.executions_of("report").into_iter().find(reads_it).map(String::from);
        Jacoco { data_file, report_execution }
    }

    /// The goal that writes the report, with its options.
    pub fn report(&self) -> Vec<String> {
        let execution = self.report_execution.as_ref().map(|id| format!("@{id}")).unwrap_or_default();
        let mut arguments = vec![format!("{JACOCO}:report{execution}")];
        if let Some(file) = &self.data_file {
            arguments.extend([format!("-Djacoco.destFile={file}"), format!("-Djacoco.dataFile={file}")]);
        }
        arguments
    }

    /// The path of the data file in a module, or `None` if the file is outside that module.
    pub fn data_file_in(&self, module: &Path) -> Option<PathBuf> {
        let file = resolve(self.data_file.as_deref().unwrap_or(USUAL_DATA_FILE), module);
        (file.starts_with(module) && file != module).then_some(file)
    }
}

/// The goals of the executions that check coverage.
pub fn checks(hierarchy: &PomHierarchy) -> Vec<String> {
    let mut goals = Vec::new();
    for (coordinates, goal) in [(JACOCO, "check"), (KOVER, "verify")] {
        let plugin = Plugin::of(hierarchy, coordinates.rsplit(':').next().unwrap_or_default(), None);
        if plugin.is_declared {
            goals.extend(plugin.executions_of(goal).iter().map(|id| format!("{coordinates}:{goal}@{id}")));
        }
    }
    goals
}

fn resolve(file: &str, module: &Path) -> PathBuf {
    let file = file.replace("${project.build.directory}", "target");
    module.normalize_with(file.replace("${project.basedir}", ".").replace("${basedir}", "."))
}
