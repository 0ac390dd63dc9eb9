//! Java.

mod behaviour;
mod fixes;
mod layers;
mod lower;
mod mask;
pub(super) mod probing;
pub mod profile;
mod project;
mod render;
mod runtime;
pub(super) mod sandbox;
mod semantics;
mod serving;
pub mod staging;
mod testing;
mod toolchain;
mod validation;
mod values;
mod web;

pub(super) use behaviour::{BAD_ARGUMENT, BAD_STATE};
pub(super) use lower::{is_generated, unescape};

use lacuna_language::Language;
use lacuna_language::syntax::Grammar;

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_java::LANGUAGE.into());

pub static JAVA: Language = Language {
    grammars: &[("java", &GRAMMAR)],
    platform: "JVM",
    mask: mask::mask,
    lower: lower::lower,
    is_manifest: project::is_manifest,
    project: project::read,
    profiling: &profile::PROFILING,
    semantics: &semantics::SEMANTICS,
    behaviour: &behaviour::BEHAVIOUR,
    runtime: &runtime::RUNTIME,
    web: &web::WEB,
    serving: &serving::SERVING,
    layers: &layers::LAYERING,
    testing: &testing::TESTING,
    validation: &validation::VALIDATION,
    values: &values::VALUES,
    fixes: &fixes::FixWriter,
    writer: &render::Writer,
    probing: &probing::PROBING,
    tooling: &toolchain::TOOLING,
    sandbox_needs: sandbox::needs,
};
