//! Go.

mod behaviour;
mod constraints;
mod layers;
mod lower;
mod mask;
mod mends;
mod probing;
pub mod profile;
mod project;
mod render;
mod runtime;
mod sandbox;
mod semantics;
mod serving;
mod testing;
mod toolchain;
mod validation;
mod values;
mod web;

use super::Language;
use crate::syntax::Grammar;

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
    mends: &mends::Mender,
    writer: &render::Writer,
    probing: &probing::PROBING,
    tooling: &toolchain::TOOLING,
    sandbox_needs: sandbox::needs,
};
