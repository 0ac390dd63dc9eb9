//! Why a function counts as reached or not, for `lacuna explain FILE::symbol`.

use std::path::PathBuf;

use lacuna_ir::text::Span;
use lacuna_ir::{FileId, FuncKey, Parent};
use lacuna_semantic::index::{Index, Reason, RefinedReach};
use lacuna_semantic::resolve::{Program, Resolver};

pub struct Explanation {
    pub symbol: String,
    pub is_reached: bool,
    /// The steps from a test to the function, or what keeps each of its callers from reaching it.
    pub steps: Vec<Step>,
}

pub struct Step {
    pub text: String,
    pub path: Option<PathBuf>,
    /// The place in the file, or an empty span if the step is about the file as a whole.
    pub span: Span,
    pub is_assumed: bool,
}

/// Explains the function whose name has the span `name`, or each method of the type whose name has it.
pub fn explain(program: &Program, index: &Index, file: FileId, name: Span) -> Vec<Explanation> {
    let spans = program.spans(file);
    let resolver = Resolver::new(program);
    let reach = RefinedReach::new(&resolver, index);
    let is_meant = |function: &FuncKey| {
        spans[function.id].name == name
            || matches!(program[*function].parent, Parent::Type(ty) if spans[ty].name == name)
    };
    let step = |Reason { text, file, span, is_assumed }| Step {
        text,
        path: file.map(|file| program.source(file).path.clone()),
        span,
        is_assumed,
    };
    let explain = |function: FuncKey| Explanation {
        symbol: program.code(file).qualified_name(function.id),
        is_reached: reach.is_reached(function),
        steps: index.explain(program, &reach, function).into_iter().map(step).collect(),
    };
    super::named_functions(program, file).filter(is_meant).map(explain).collect()
}
