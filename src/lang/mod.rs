//! All that differs between languages. Each has one folder here and one line in [`LANGUAGES`].

pub mod behaviour;
mod go;
mod indirect;
mod java;
mod kotlin;
pub mod layers;
pub mod mends;
#[cfg(test)]
mod outline;
pub mod probing;
pub mod profile;
mod project;
pub mod render;
mod runtime;
mod semantics;
pub mod serving;
mod source;
pub mod testing;
pub mod toolchain;
mod typescript;
pub mod validation;
pub mod values;
pub mod web;
pub mod writer;

use std::path::Path;

pub use indirect::Indirect;
pub use project::{ImportTarget, Layout, Project};
pub use runtime::{Mocks, Runtime};
pub use semantics::*;
pub use source::{parse, skipped};

use crate::model::{FileFacts, LanguageId};
use crate::syntax::{Grammar, Mask, Tree};

pub static LANGUAGES: [&Language; 4] = [&go::GO, &java::JAVA, &typescript::TYPESCRIPT, &kotlin::KOTLIN];

/// The one manifest that all languages share.
const EDITORCONFIG: &str = ".editorconfig";

pub struct Language {
    /// The grammar for each file extension.
    pub grammars: &'static [(&'static str, &'static Grammar)],
    /// The languages of one platform call each other.
    pub platform: &'static str,
    pub mask: Mask,
    pub lower: fn(&Tree) -> FileFacts,
    /// Whether a file of this name is a build or tool configuration that `project` or `writer` reads.
    pub is_manifest: fn(&str) -> bool,
    pub project: fn(&Layout) -> Box<dyn Project>,
    pub profiling: &'static profile::Profiling,
    pub semantics: &'static Semantics,
    pub behaviour: &'static behaviour::Behaviour,
    pub runtime: &'static Runtime,
    pub web: &'static web::Web,
    pub serving: &'static serving::Serving,
    pub layers: &'static layers::Layering,
    pub testing: &'static testing::Testing,
    pub validation: &'static validation::Validation,
    pub values: &'static values::Values,
    pub mends: &'static dyn mends::Mends,
    pub writer: &'static dyn writer::TestWriter,
    pub probing: &'static probing::Probing,
    pub tooling: &'static toolchain::Tooling,
    pub sandbox_needs: fn(&toolchain::sandbox::Host) -> toolchain::sandbox::SandboxNeeds,
}

impl Language {
    pub fn get(id: LanguageId) -> &'static Language {
        LANGUAGES[id.0 as usize]
    }

    /// The first language of its platform, which stands for them all.
    pub fn platform_id(&self) -> LanguageId {
        LanguageId(LANGUAGES.iter().position(|other| other.platform == self.platform).unwrap_or_default() as u8)
    }

    pub fn grammar(&self, path: &Path) -> Option<&'static Grammar> {
        let extension = path.extension()?;
        self.grammars.iter().find(|(known, _)| extension == *known).map(|&(_, grammar)| grammar)
    }
}

pub fn language_of(path: &Path) -> Option<LanguageId> {
    LANGUAGES.iter().position(|language| language.grammar(path).is_some()).map(|index| LanguageId(index as u8))
}

pub fn is_manifest(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name == EDITORCONFIG || LANGUAGES.iter().any(|language| (language.is_manifest)(name))
}
