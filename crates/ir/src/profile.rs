//! A module's test set-up: how the module is built, and which libraries its tests may use.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// The folder of the module's build file.
    pub root: PathBuf,
    pub language: &'static str,
    pub build_tool: Option<&'static str>,
    /// The oldest release of the language that the code must compile with, if the build says.
    pub language_version: Option<String>,
    /// The libraries that were found, in the order of the language's table, which lists the preferred one for a purpose
    /// first.
    pub libraries: Vec<Library>,
    pub test_roots: Vec<PathBuf>,
    /// The files from which a runner may pick tests, sorted.
    pub tests: Vec<PathBuf>,
    /// Build files that could not be read, each with the reason.
    pub problems: Vec<(PathBuf, String)>,
}

#[derive(Clone, Debug)]
pub struct Library {
    /// The name in the language's table of libraries (`profile/libraries.rs`).
    pub name: &'static str,
    pub purposes: &'static [Purpose],
    pub version: Option<String>,
    /// The build file that declares the library, or else a file that imports it. `None` if the library comes with the
    /// language.
    pub proof: Option<PathBuf>,
    /// How many of the module's unit tests import the library.
    pub uses: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Test,
    Assertion,
    Mock,
    Property,
    Validation,
    Coverage,
    Mutation,
}

/// One style convention of a module's tests, as a topic and a value: `("quotes", "single")`.
pub type Habit = (&'static str, String);

impl Purpose {
    pub const ALL: [Purpose; 7] = [
        Purpose::Test,
        Purpose::Assertion,
        Purpose::Mock,
        Purpose::Property,
        Purpose::Validation,
        Purpose::Coverage,
        Purpose::Mutation,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Purpose::Test => "test",
            Purpose::Assertion => "assertion",
            Purpose::Mock => "mock",
            Purpose::Property => "property",
            Purpose::Validation => "validation",
            Purpose::Coverage => "coverage",
            Purpose::Mutation => "mutation",
        }
    }
}

impl Profile {
    pub fn library(&self, name: &str) -> Option<&Library> {
        self.libraries.iter().find(|library| library.name == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.library(name).is_some()
    }

    /// The first of these libraries that the module does not have.
    pub fn lacks(&self, names: &[&'static str]) -> Option<&'static str> {
        names.iter().copied().find(|name| !self.has(name))
    }

    pub fn libraries_for(&self, purpose: Purpose) -> impl Iterator<Item = &Library> {
        self.libraries.iter().filter(move |library| library.purposes.contains(&purpose))
    }

    /// The message for a missing library. This is normally `lack`. If a build file could not be read, the message says
    /// that instead, because that file may declare the library.
    pub fn explain_missing_library(&self, lack: String) -> String {
        let broken = self.problems.first().and_then(|(path, reason)| Some((path.file_name()?.display(), reason)));
        broken.map_or(lack, |(name, reason)| format!("{name} cannot be read ({reason})"))
    }

    /// Whether the code must compile with a language version older than `release`, which is given as its numbers, such
    /// as `[1, 22]`. False if the module's version is not known.
    pub fn is_older_than(&self, release: &[u32]) -> bool {
        self.language_version.as_deref().and_then(|version| is_at_least(version, release)) == Some(false)
    }
}

/// Whether `version` is at least `least`, comparing only its leading numbers. Returns `None` if `version` does not
/// start with a number, as with a range or a variable.
pub fn is_at_least(version: &str, least: &[u32]) -> Option<bool> {
    let numbers: Vec<u32> = version.split(['.', '-']).map_while(|part| part.parse().ok()).collect();
    (!numbers.is_empty()).then(|| numbers.as_slice() >= least)
}
