//! Identifies tests in the way that their runners do, so that single tests can be run.

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{
    FileId, FileIr, FuncId, FuncKey, FunctionKind, Landmark, Modifiers, Node, NodeId, Parent, TestId, TypeId, TypeKind,
};
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::Program;
use lacuna_semantic::test_model::TestCase;

use super::landmarks;

/// The ids of a file's tests, in source order.
pub fn tests_in(program: &Program, index: &Index, file: FileId) -> Vec<TestId> {
    index.suite(file).tests.iter().map(|test| test_id(program, index, file.at(test.body))).collect()
}

pub fn test_id(program: &Program, index: &Index, body: FuncKey) -> TestId {
    let code = program.code(body.file);
    let spans = program.spans(body.file);
    let suite = index.suite(body.file);
    let Landmark { path, span: name_span, name } = landmarks::test(program, index, body);
    let scopes = code.scopes(Parent::Function(body.id)).collect_vec();
    let functions =
        || scopes.iter().filter_map(|scope| if let Parent::Function(id) = scope { Some(*id) } else { None });

    let types = scopes.iter().rev().filter_map(|scope| Some(&code[scope.as_type()?])).collect_vec();
    let is_inherited =
        types.iter().any(|ty| ty.kind == TypeKind::Interface || ty.modifiers.contains(Modifiers::ABSTRACT));
    let named = functions().rfind(|&id| code[id].is_written() && code[id].kind == FunctionKind::Named);

    let title = |id: FuncId| match suite.test(id) {
        Some(TestCase { call: None, name, .. }) => Some(name.clone()),
        _ => written_title(code, code.parent(code.site(id)?)?),
    };
    let mut titles = functions().map_while(title).collect_vec();
    titles.reverse();

    let call = suite.test(body.id).and_then(|test| test.call);
    let annotations = code[body.id].annotations.iter().map(|&annotation| spans[annotation]);
    TestId {
        path,
        name,
        name_span,
        extent: call.map_or_else(|| annotations.fold(spans[body.id].whole, Span::cover), |call| spans[call]),
        package: program.package_of(body.file).map(|name| name.to_string()),
        classes: types.iter().filter(|_| !is_inherited).map(|ty| ty.name.to_string()).collect(),
        function: named.filter(|&id| code[id].receiver.is_none()).map(|id| code[id].name.to_string()),
        titles,
    }
}

/// The ids for a file whose tests cannot be listed, for example because they are inherited. There is one id for each
/// class that may have tests, or else one for the whole file.
pub fn unlisted_tests(program: &Program, file: FileId) -> Vec<TestId> {
    let (code, Landmark { path, span, name }) = (program.code(file), landmarks::file(program, file));
    let package = program.package_of(file).map(|name| name.to_string());
    let whole = TestId {
        path,
        name,
        name_span: span,
        extent: span,
        package,
        classes: Vec::new(),
        function: None,
        titles: Vec::new(),
    };
    let may_run = |&id: &TypeId| {
        let ty = &code[id];
        let is_concrete = ty.kind == TypeKind::Class && !ty.modifiers.contains(Modifiers::ABSTRACT);
        is_concrete && !ty.name.is_empty() && (ty.parent == Parent::TOP_LEVEL || !ty.supertypes.is_empty())
    };
    let class = |id: TypeId| {
        let mut classes =
            code.scopes(Parent::Type(id)).filter_map(|it| Some(code[it.as_type()?].name.to_string())).collect_vec();
        classes.reverse();
        TestId { classes, ..whole.clone() }
    };
    let classes = code.type_ids().filter(may_run).map(class).collect_vec();
    if classes.is_empty() { vec![whole] } else { classes }
}

/// The title that a call gives a test or suite. A template is cut at its first placeholder, and ends in `$`.
fn written_title(code: &FileIr, call: NodeId) -> Option<String> {
    match &code[lacuna_semantic::test_model::title(code, call)?.0] {
        Node::Template(parts) => {
            Some(format!("{}$", parts.first().and_then(|&it| code[it].as_text()).unwrap_or_default()))
        }
        node => node.as_text().map(String::from),
    }
}
