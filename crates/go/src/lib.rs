//! Go.

mod behaviour;
mod constraints;
mod fixes;
mod layers;
mod lower;
mod mask;
mod probing;
pub mod profile;
mod project;
mod render;
mod runtime;
mod sandbox;
mod semantics;
mod serving;
#[cfg(test)]
mod test_support;
mod testing;
mod toolchain;
mod validation;
mod values;
mod web;

use lacuna_language::Language;
use lacuna_language::syntax::Grammar;

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_go::LANGUAGE.into());

pub static GO: Language = Language {
    grammars: &[("go", &GRAMMAR)],
    platform: "Go",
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
