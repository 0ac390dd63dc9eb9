//! Works out the columns of the table for the `copy-paste` fix.
//!
//! A *hole* is a literal in a test that a variable could replace. Each hole whose value differs between the copies of a
//! test becomes a column, with a name and a type.

use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::{
    FileId, FileIr, FuncId, Literal, Modifiers, Node, NodeId, PrimitiveKind, TypeKind, UnaryOp, VarId, VarKey, sym,
};
use lacuna_language::fixes::{CellKind, Column, Patch, Slot};
use lacuna_semantic::resolve::{Callee, Ty};
use lacuna_semantic::test_model;

use super::FixContext;

/// Returns the table's columns, or `None` if the copies have the same value in every hole.
///
/// `copies` lists the holes of each test in source order, and `function` is the body of the first test.
pub fn of(context: &FixContext, patch: &Patch, function: FuncId, copies: &[&[NodeId]]) -> Option<Vec<Column>> {
    let mut columns: Vec<Column> = Vec::new();
    for (position, &hole) in copies[0].iter().enumerate() {
        let nodes = || copies.iter().map(|holes| holes[position]);
        let cells = nodes().map(|node| patch.text(node).to_owned()).collect_vec();
        if cells.iter().all_equal() {
            continue;
        }
        let kind = nodes().filter_map(|node| kind(context.code, node)).all_equal_value().unwrap_or(CellKind::Numbers);
        let slot = slot(context, hole, kind);
        let alias = alias(context, function, hole);
        let is_same =
            |other: &&mut Column| other.alias.or(alias).is_none() && other.slot == slot && other.cells == cells;
        match columns.iter_mut().find(is_same) {
            Some(same) => same.holes.push(hole),
            None => columns.push(Column {
                name: name(context, function, hole),
                holes: vec![hole],
                cells,
                kind,
                slot,
                alias,
            }),
        }
    }
    (!columns.is_empty()).then_some(columns)
}

/// Whether a node is a literal (with its minus sign, if any) that a variable could replace.
pub fn is_hole(patch: &Patch, node: NodeId) -> bool {
    let code = patch.code;
    let text = patch.text(node);
    let (Some(kind), Some(parent)) = (kind(code, node), code.parent(node)) else { return false };
    // Lowering also creates literals that are not in the source, such as the 1 of `++` and the parts of a regex.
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

/// The placeholder that replaces a hole when the source of two tests is compared. Booleans, characters, strings and
/// numbers each have their own, so that a column never mixes them.
pub fn placeholder(code: &FileIr, hole: NodeId) -> &'static str {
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

/// Finds the type that the code around a hole expects, which the column must then have. `kind` is the kind of literal
/// in the column. The result is `Slot::Free` if the code does not demand a particular type.
fn slot(context: &FixContext, hole: NodeId, kind: CellKind) -> Slot {
    let code = context.code;
    let resolver = context.resolver;
    let file = context.file;
    let Some(parent) = code.parent(hole) else { return Slot::Unknown };
    let ty = match &code[parent] {
        Node::Call { .. } | Node::New { .. } => match (parameter(context, hole), resolver.callee(file.at(parent))) {
            (Some(param), _) => match resolver.var_ty(param) {
                Ty::List(element) if resolver[param].modifiers.contains(Modifiers::VARIADIC) => (*element).clone(),
                ty => ty,
            },
            (_, Callee::Convert(ty)) if kind != CellKind::Text => ty,
            _ if kind == CellKind::Text && !resolver.semantics(file).typing.erased => return Slot::Free,
            _ if is_in_library_assertion(context, parent) && resolver.semantics(file).literals_adapt => {
                compared_with(context, hole)
            }
            _ if is_in_library_assertion(context, parent) => return Slot::Free,
            _ => Ty::Unknown,
        },
        Node::Let { vars, .. } => match vars[..] {
            [var] if code[var].ty.is_some() => resolver.var_ty(file.at(var)),
            // A constant without a declared type adapts to each use, as its literal does. A variable would not.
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

/// The type of the value that an assertion compares the literal with.
fn compared_with(context: &FixContext, hole: NodeId) -> Ty {
    let assertions = context.assertions.of(context.file.at(context.code.owner(hole)));
    let hole = context.file.at(hole);
    let claim = assertions.iter().flat_map(|it| &it.claims).find(|claim| claim.operands().contains(&hole));
    let other = claim.and_then(|claim| claim.operands().find(|&operand| operand != hole));
    other.map(|other| context.resolver.ty(other).core()).unwrap_or_default()
}

/// Whether a call is part of a test library's assertion. Such calls accept values of any type.
fn is_in_library_assertion(context: &FixContext, call: NodeId) -> bool {
    let mut chain =
        context.code.descendants(call).filter(|&node| context.spans[node].start == context.spans[call].start);
    chain.any(|link| test_model::meaning(context.resolver, context.file.at(link)).is_some())
        && context.assertions.of(context.file.at(context.code.owner(call))).iter().any(|assertion| {
            assertion.through.is_none() && context.spans[assertion.at.id].contains(context.spans[call])
        })
}

/// The parameter that receives an argument, if the call resolves to exactly one function of the workspace.
fn parameter(context: &FixContext, argument: NodeId) -> Option<VarKey> {
    let call = context.code.parent(argument)?;
    let position = context.code.arguments(call).iter().position(|&other| other == argument)?;
    let (Callee::Functions { candidates, .. } | Callee::Construct { constructors: candidates, .. }) =
        context.resolver.callee(context.file.at(call))
    else {
        return None;
    };
    let [function] = candidates[..] else { return None };
    let params = &context.resolver[function].params;
    params.get(position).or(params.last()).map(|&param| function.to(param))
}

/// If the hole is the whole initializer of a local that is never reassigned, as in `int amount = 5;`, returns that
/// variable and its declaration. The column can then take the variable's place. `function` is the test's body.
fn alias(context: &FixContext, function: FuncId, hole: NodeId) -> Option<(VarId, NodeId)> {
    let code = context.code;
    let statements = context.code.statements(function);
    let declaration = code.parent(hole).filter(|parent| statements.contains(parent))?;
    let Node::Let { ref vars, .. } = code[declaration] else { return None };
    let [variable] = vars[..] else { return None };
    // A declaration of several variables, such as `int a = 1, b = 2;`, cannot simply be deleted.
    let text = &context.resolver.program.source(context.file).text;
    let is_alone = statements.iter().filter(|&&other| context.spans[other].touches(context.spans[declaration])).count()
        == 1
        && !text[context.spans[hole].end as usize..].trim_start().starts_with(',')
        && !text[..context.spans[variable].name.start as usize].trim_end().ends_with(',');
    (is_alone && code.assignments(variable).next().is_none()).then_some((variable, declaration))
}

/// Names a column after the variable, key or parameter that receives the literal, or else `expected` or `value`.
fn name(context: &FixContext, function: FuncId, hole: NodeId) -> String {
    let code = context.code;
    let written = code.parent(hole).and_then(|parent| match &code[parent] {
        Node::Let { vars, .. } => Some(code[*vars.first()?].name),
        &Node::Entry { key, .. } => code[key].as_text().map(sym).or(code[key].last_name()),
        &Node::Assign { target, .. } => code[target].last_name(),
        _ => Some(context.resolver[parameter(context, hole)?].name),
    });
    let assertions = context.assertions.of(context.file.at(function));
    let mut operands = assertions.iter().flat_map(|it| &it.claims).flat_map(|claim| claim.operands());
    match written.map(|name| name.to_lower_camel_case()).filter(|name| name.starts_with(char::is_alphabetic)) {
        Some(name) => name,
        None if operands.contains(&context.file.at(hole)) => "expected".into(),
        None => "value".into(),
    }
}
