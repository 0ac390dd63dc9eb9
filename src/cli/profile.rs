//! `lacuna profile`: prints the test set-up that was detected, per module.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::{Habit, Profile, Purpose, Role};
use serde::Serialize;

use super::output::{self, Format};
use super::project::{Project, locate};

#[derive(clap::Args)]
pub struct Arguments {
    /// Show the modules that these files and folders belong to or hold
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    modules: Vec<Module>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Module {
    path: String,
    language: &'static str,
    language_version: Option<String>,
    build_tool: Option<&'static str>,
    libraries: Vec<Library>,
    test_roots: Vec<String>,
    test_files: usize,
    #[serde(serialize_with = "as_object")]
    style: Vec<Habit>,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct Library {
    name: &'static str,
    version: Option<String>,
    purposes: Vec<&'static str>,
    proof: Option<String>,
}

#[derive(Serialize)]
struct Problem {
    path: String,
    reason: String,
}

fn as_object<S: serde::Serializer>(habits: &[Habit], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(habits.iter().map(|(topic, habit)| (topic.to_lower_camel_case(), habit)))
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let paths: Vec<_> = arguments.paths.iter().map(|path| locate(path)).try_collect()?;
    let project = Project::load(&paths)?;
    let snapshot = &project.snapshot;
    let mut files = project.files_in(&paths);
    files.retain(|file| snapshot.role(&file.path) != Some(Role::Background));
    // A module's style is shown as it applies to its first production file.
    files.sort_by_key(|file| snapshot.role(&file.path) != Some(Role::Production));

    let profiles = files.iter().filter_map(|file| Some((snapshot.profile(&file.path)?, &file.path)));
    let mut modules = Vec::new();
    for (profile, file) in profiles.unique_by(|(profile, _)| (profile.root.clone(), profile.language)) {
        modules.push(Module::new(&project, &profile, snapshot.house_style(file)?));
    }
    modules.sort_by(|a, b| (&a.path, a.language).cmp(&(&b.path, b.language)));
    let text = match arguments.format {
        Format::Json => output::json(&Report { modules })?,
        Format::Text if modules.is_empty() => "No source files were found.\n".into(),
        Format::Text => modules.iter().map(Module::text).join("\n"),
    };
    output::print(io::stdout(), &text)?;
    Ok(ExitCode::SUCCESS)
}

impl Module {
    fn new(project: &Project, profile: &Profile, style: Vec<Habit>) -> Self {
        let show = |path: &Path| Some(project.show(path)).filter(|shown| !shown.is_empty()).unwrap_or(".".into());
        let library = |library: &lacuna_ir::Library| Library {
            name: library.name,
            version: library.version.clone(),
            purposes: library.purposes.iter().map(|purpose| purpose.name()).collect(),
            proof: library.proof.as_deref().map(show),
        };
        let problem = |(path, reason): &(PathBuf, String)| Problem { path: show(path), reason: reason.clone() };
        Module {
            path: show(&profile.root),
            language: profile.language,
            language_version: profile.language_version.clone(),
            build_tool: profile.build_tool,
            libraries: profile.libraries.iter().map(library).collect(),
            test_roots: profile.test_roots.iter().map(|root| show(root)).collect(),
            test_files: profile.tests.len(),
            style,
            problems: profile.problems.iter().map(problem).collect(),
        }
    }

    fn text(&self) -> String {
        let versioned = |name: &str, version: &Option<String>| [name].into_iter().chain(version.as_deref()).join(" ");
        let libraries = Purpose::ALL.map(|purpose| {
            let serving = self.libraries.iter().filter(|library| library.purposes.contains(&purpose.name()));
            (purpose.name(), serving.map(|library| versioned(library.name, &library.version)).join(", "))
        });
        let places = [("test roots", self.test_roots.join(", ")), ("test files", self.test_files.to_string())];
        let problems = self.problems.iter().map(|Problem { path, reason }| ("problem", format!("{path}: {reason}")));
        let rows = itertools::chain!(libraries, places, self.style.iter().cloned(), problems);
        let rows = rows.filter(|row| !row.1.is_empty()).map(|(topic, value)| format!("  {topic:<16}{value}\n"));
        let (language, tool) = (versioned(self.language, &self.language_version), self.build_tool);
        format!("{}: {language}, {}\n{}", self.path, tool.unwrap_or("no build file"), rows.format(""))
    }
}
