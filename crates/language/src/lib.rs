//! What a language must provide, and the code that all languages share.
//!
//! A [`Language`] is a set of tables and functions: a grammar and its lowering, rules of semantics, the names of test
//! libraries, a test writer and build tools. Each language's crate fills one in, and the program hands the list to
//! [`register`] when it starts. This crate also holds the parser, and the parts of test writers and toolchains that do
//! not depend on a language.

pub mod behaviour;
pub mod fixes;
mod indirect;
pub mod ir_dump;
pub mod layers;
pub mod probing;
pub mod profile;
mod project;
mod registry;
pub mod render;
pub mod rules;
mod runtime;
mod semantics;
pub mod serving;
mod source;
pub mod syntax;
pub mod testing;
pub mod toolchain;
pub mod validation;
pub mod values;
pub mod web;
pub mod writer;

use std::path::Path;

pub use indirect::Indirect;
use lacuna_ir::{FileFacts, LanguageId};
pub use project::{ImportTarget, Layout, Project};
pub use registry::{is_manifest, language_of, languages, register};
pub use runtime::{Mocks, Runtime};
pub use semantics::*;
pub use source::{parse, skipped};

use crate::syntax::{Grammar, Mask, Tree};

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
    pub fixes: &'static dyn fixes::FixSyntax,
    pub writer: &'static dyn writer::TestWriter,
    pub probing: &'static probing::Probing,
    pub tooling: &'static toolchain::Tooling,
    pub sandbox_needs: fn(&toolchain::sandbox::Host) -> toolchain::sandbox::SandboxNeeds,
}

impl Language {
    pub fn get(id: LanguageId) -> &'static Language {
        languages()[id.0 as usize]
    }

    /// The first language of its platform, which stands for them all.
    pub fn platform_id(&self) -> LanguageId {
        LanguageId(languages().iter().position(|other| other.platform == self.platform).unwrap_or_default() as u8)
    }

    pub fn grammar(&self, path: &Path) -> Option<&'static Grammar> {
        let extension = path.extension()?;
        self.grammars.iter().find(|(known, _)| extension == *known).map(|&(_, grammar)| grammar)
    }
}
