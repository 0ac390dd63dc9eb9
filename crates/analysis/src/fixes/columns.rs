//! The literals in which copies of a test differ, as the columns of a table.

use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::{
    FileId, FileIr, FuncId, Literal, Modifiers, Node, NodeId, PrimitiveKind, TypeKind, UnaryOp, VarId, VarKey, sym,
};
use lacuna_language::fixes::{CellKind, Column, Patch, Slot};
use lacuna_semantic::resolve::{Callee, Ty};
use lacuna_semantic::test_model;

use super::Scene;

/// `copies` has the holes of each test, and `function` is the first. None if they differ in nothing.
pub fn of(scene: &Scene, patch: &Patch, function: FuncId, copies: &[&[NodeId]]) -> Option<Vec<Column>> {
    let mut columns: Vec<Column> = Vec::new();
    for (position, &hole) in copies[0].iter().enumerate() {
        let nodes = || copies.iter().map(|holes| holes[position]);
        let cells = nodes().map(|node| patch.text(node).to_owned()).collect_vec();
        if cells.iter().all_equal() {
            continue;
        }
        let kind = nodes().filter_map(|node| kind(scene.code, node)).all_equal_value().unwrap_or(CellKind::Numbers);
        let (slot, alias) = (slot(scene, hole, kind), alias(scene, function, hole));
        let is_same =
            |other: &&mut Column| other.alias.or(alias).is_none() && other.slot == slot && other.cells == cells;
        match columns.iter_mut().find(is_same) {
            Some(same) => same.holes.push(hole),
            None => {
                columns.push(Column { name: name(scene, function, hole), holes: vec![hole], cells, kind, slot, alias })
            }
        }
    }
    (!columns.is_empty()).then_some(columns)
}

/// Whether a node is a literal, with its sign, for which a variable could stand.
pub fn is_hole(patch: &Patch, node: NodeId) -> bool {
    let (code, text) = (patch.code, patch.text(node));
    let (Some(kind), Some(parent)) = (kind(code, node), code.parent(node)) else { return false };
    // Lowering also makes literals of what is written as none, such as the 1 of `++` and a regular expression's parts.
    let is_written = match kind {
        CellKind::Text | CellKind::Char => text.starts_with(['"', '\'', '`']),
        CellKind::Bool => text == "true" || text == "false",
        _ => text.starts_with(|first: char| first.is_ascii_digit() || "-.".contains(first)) && !text.ends_with("--"),
    };
    let is_free = match code[parent] {
        Node::Entry { key, .. } => key != node,
        Node::Template(_) | Node::Arm { .. } | Node::Annotation { .. } => false,
        Node::New { .. } => !patch.text(parent).starts_with('/'),
        Node::Unary { op, .. } => op != UnaryOp::Negate,
        _ => true,
    };
    is_written && is_free && patch.verbatim_around(patch.spans[node].start).is_none()
}

/// What is left of a hole when tests are compared.
pub fn blank(code: &FileIr, hole: NodeId) -> &'static str {
    match kind(code, hole) {
        Some(CellKind::Bool) => "\0bool",
        Some(CellKind::Char) => "\0char",
        Some(CellKind::Text) => "\0text",
        _ => "\0number",
    }
}

fn kind(code: &FileIr, node: NodeId) -> Option<CellKind> {
    Some(match code[node] {
        Node::Literal(Literal::Bool(_)) => CellKind::Bool,
        Node::Literal(Literal::Int { long, .. }) => CellKind::Int { long },
        Node::Literal(Literal::Float { single, .. }) => CellKind::Float { single },
        Node::Literal(Literal::Char(_)) => CellKind::Char,
        Node::Literal(Literal::Text(_)) => CellKind::Text,
        Node::Unary { op: UnaryOp::Negate, operand } if matches!(code[operand], Node::Literal(_)) => {
            kind(code, operand)?
        }
        _ => return None,
    })
}

fn slot(scene: &Scene, hole: NodeId, kind: CellKind) -> Slot {
    let (code, resolver, file) = (scene.code, scene.resolver, scene.file);
    let Some(parent) = code.parent(hole) else { return Slot::Unknown };
    let ty = match &code[parent] {
        Node::Call { .. } | Node::New { .. } => match (parameter(scene, hole), resolver.callee(file.at(parent))) {
            (Some(param), _) => match resolver.var_ty(param) {
                Ty::List(element) if resolver[param].modifiers.contains(Modifiers::VARIADIC) => (*element).clone(),
                ty => ty,
            },
            (_, Callee::Convert(ty)) if kind != CellKind::Text => ty,
            _ if kind == CellKind::Text && !resolver.semantics(file).typing.erased => return Slot::Free,
            _ if is_in_library_assertion(scene, parent) && resolver.semantics(file).literals_adapt => {
                compared_with(scene, hole)
            }
            _ if is_in_library_assertion(scene, parent) => return Slot::Free,
            _ => Ty::Unknown,
        },
        Node::Let { vars, .. } => match vars[..] {
            [var] if code[var].ty.is_some() => resolver.var_ty(file.at(var)),
            // An untyped constant fits as many places as its literal.
            [var] if code[var].modifiers.contains(Modifiers::FINAL) => Ty::Unknown,
            [_] => return Slot::Free,
            _ => Ty::Unknown,
        },
        &Node::Binary { left, right, .. } => {
            let other = if left == hole { right } else { left };
            if self::kind(code, other).is_some() { Ty::Unknown } else { resolver.ty(file.at(other)) }
        }
        &Node::Assign { target, .. } => resolver.ty(file.at(target)),
        &Node::Entry { key, .. } => {
            let record = code.parent(parent).map(|record| resolver.ty(file.at(record))).unwrap_or_default();
            match (record.core(), code[key].as_text().map(sym).or(code[key].last_name())) {
                (Ty::Map(_, value), _) => (*value).clone(),
                (record @ Ty::Instance(..), Some(field)) => resolver.member_ty(&record, field),
                _ => Ty::Unknown,
            }
        }
        Node::Composite { ty: Some(_), .. } => match resolver.ty(file.at(parent)) {
            Ty::List(element) => (*element).clone(),
            _ => Ty::Unknown,
        },
        _ => Ty::Unknown,
    };
    let is_in_package = |other: FileId| resolver.program.package_of(other) == resolver.program.package_of(file);
    match ty {
        Ty::Primitive(primitive) if primitive.kind == PrimitiveKind::Any => Slot::Free,
        Ty::Primitive(primitive) => Slot::Typed(primitive.name),
        Ty::Instance(ty, _) if resolver[ty].kind == TypeKind::Defined && is_in_package(ty.file) => {
            Slot::Typed(resolver[ty].name.as_str())
        }
        _ => Slot::Unknown,
    }
}

/// The type of the other side of the assertion that a literal is one side of.
fn compared_with(scene: &Scene, hole: NodeId) -> Ty {
    let (assertions, hole) = (scene.assertions.of(scene.file.at(scene.code.owner(hole))), scene.file.at(hole));
    let claim = assertions.iter().flat_map(|it| &it.claims).find(|claim| claim.operands().contains(&hole));
    let other = claim.and_then(|claim| claim.operands().find(|&operand| operand != hole));
    other.map(|other| scene.resolver.ty(other).core()).unwrap_or_default()
}

/// Those take values of any type.
fn is_in_library_assertion(scene: &Scene, call: NodeId) -> bool {
    let mut chain = scene.code.descendants(call).filter(|&node| scene.spans[node].start == scene.spans[call].start);
    chain.any(|link| test_model::meaning(scene.resolver, scene.file.at(link)).is_some())
        && scene
            .assertions
            .of(scene.file.at(scene.code.owner(call)))
            .iter()
            .any(|assertion| assertion.through.is_none() && scene.spans[assertion.at.id].contains(scene.spans[call]))
}

/// The parameter of the workspace's function that an argument is for.
fn parameter(scene: &Scene, argument: NodeId) -> Option<VarKey> {
    let call = scene.code.parent(argument)?;
    let position = scene.code.arguments(call).iter().position(|&other| other == argument)?;
    let (Callee::Functions { candidates, .. } | Callee::Construct { constructors: candidates, .. }) =
        scene.resolver.callee(scene.file.at(call))
    else {
        return None;
    };
    let [function] = candidates[..] else { return None };
    let params = &scene.resolver[function].params;
    params.get(position).or(params.last()).map(|&param| function.to(param))
}

/// The variable that one of the test's own statements declares with just this value, and that nothing changes.
fn alias(scene: &Scene, function: FuncId, hole: NodeId) -> Option<(VarId, NodeId)> {
    let (code, statements) = (scene.code, scene.code.statements(function));
    let declaration = code.parent(hole).filter(|parent| statements.contains(parent))?;
    let Node::Let { ref vars, .. } = code[declaration] else { return None };
    let [variable] = vars[..] else { return None };
    // One of several in a statement cannot be taken out of it so simply.
    let text = &scene.resolver.program.source(scene.file).text;
    let is_alone = statements.iter().filter(|&&other| scene.spans[other].touches(scene.spans[declaration])).count()
        == 1
        && !text[scene.spans[hole].end as usize..].trim_start().starts_with(',')
        && !text[..scene.spans[variable].name.start as usize].trim_end().ends_with(',');
    (is_alone && code.assignments(variable).next().is_none()).then_some((variable, declaration))
}

fn name(scene: &Scene, function: FuncId, hole: NodeId) -> String {
    let code = scene.code;
    let written = code.parent(hole).and_then(|parent| match &code[parent] {
        Node::Let { vars, .. } => Some(code[*vars.first()?].name),
        &Node::Entry { key, .. } => code[key].as_text().map(sym).or(code[key].last_name()),
        &Node::Assign { target, .. } => code[target].last_name(),
        _ => Some(scene.resolver[parameter(scene, hole)?].name),
    });
    let assertions = scene.assertions.of(scene.file.at(function));
    let mut operands = assertions.iter().flat_map(|it| &it.claims).flat_map(|claim| claim.operands());
    match written.map(|name| name.to_lower_camel_case()).filter(|name| name.starts_with(char::is_alphabetic)) {
        Some(name) => name,
        None if operands.contains(&scene.file.at(hole)) => "expected".into(),
        None => "value".into(),
    }
}
