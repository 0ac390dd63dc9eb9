//! Kotlin. Its tables hold what is its own, and ask Java's about the rest of the JVM.

mod behaviour;
mod callbacks;
mod lower;
mod mask;
mod profile;
mod runtime;
mod semantics;
mod testing;
mod values;
mod web;

use super::Language;
use super::java::JAVA;
use crate::syntax::Grammar;

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_kotlin_sg::LANGUAGE.into());

pub static KOTLIN: Language = Language {
    grammars: &[("kt", &GRAMMAR)],
    mask: mask::mask,
    lower: lower::lower,
    profiling: &profile::PROFILING,
    semantics: &semantics::SEMANTICS,
    behaviour: &behaviour::BEHAVIOUR,
    runtime: &runtime::RUNTIME,
    web: &web::WEB,
    testing: &testing::TESTING,
    values: &values::VALUES,
    mends: &Unwritten,
    writer: &Unwritten,
    ..JAVA
};

/// Neither tests nor fixes are written in Kotlin.
struct Unwritten;

const UNWRITTEN: &str = "Lacuna writes no tests in Kotlin";

impl super::mends::Mends for Unwritten {
    fn fold(&self, _: &mut super::mends::Patch, _: &super::mends::Table) -> Option<String> {
        None
    }
}

use super::writer::*;
use crate::model::*;
impl TestWriter for Unwritten {
    fn place(&self, _: &dyn Files, _: &SourceFile, _: &TestPlan) -> Result<std::path::PathBuf, String> {
        Err(UNWRITTEN.into())
    }

    fn write(&self, _: &dyn Files, _: &std::path::Path, _: &[Placed]) -> Result<Written, String> {
        Err(UNWRITTEN.into())
    }

    fn house_style(&self, _: &dyn Files, _: &SourceFile) -> Result<Vec<Habit>, String> {
        Err(UNWRITTEN.into())
    }
}
