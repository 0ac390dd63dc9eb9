//! Gives functions, tests and files a display name and a position to jump to.

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{FileId, FuncId, FuncKey, Landmark, Node, Parent};
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::Program;

pub fn function(program: &Program, function: FuncKey) -> Landmark {
    Landmark {
        path: program.source(function.file).path.clone(),
        span: program.spans(function.file)[function.id].name,
        name: program.code(function.file).qualified_name(function.id),
    }
}

/// The landmark of a test. Its name includes the enclosing classes, suites and tests, as in `Cart › adds tax`.
pub fn test(program: &Program, index: &Index, body: FuncKey) -> Landmark {
    let code = program.code(body.file);
    let suite = index.suite(body.file);
    let Some(test) = suite.test(body.id) else { return function(program, body) };
    let suite_title = |callback: FuncId| {
        let Node::Call { args, .. } = &code[code.parent(code.site(callback)?)?] else { return None };
        code[*args.first()?].as_text()
    };
    let title = |scope| match scope {
        Parent::Type(class) => Some(code[class].name.as_str()),
        Parent::Function(id) => suite.test(id).map(|test| test.name.as_str()).or_else(|| suite_title(id)),
    };
    let titles: Vec<_> = code.scopes(Parent::Function(body.id)).filter_map(title).collect();
    Landmark {
        path: program.source(body.file).path.clone(),
        span: test.name_span(code, program.spans(body.file)),
        name: titles.iter().rev().join(" › "),
    }
}

pub fn file(program: &Program, file: FileId) -> Landmark {
    let path = program.source(file).path.clone();
    Landmark { name: path.file_name().unwrap_or_default().to_string_lossy().into(), path, span: Span::default() }
}
