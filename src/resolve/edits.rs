//! How far an edit has changed a file, for those who have read it.

use std::collections::BTreeMap;
use std::mem::discriminant;

use itertools::Itertools;

use crate::model::*;

/// Changes that leave every file its id, role and package.
#[derive(Debug, Default)]
pub struct Edits {
    pub files: BTreeMap<FileId, Extent>,
    /// The names that a file has begun or ceased to declare in its package.
    pub names: Vec<Sym>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Extent {
    /// What is in these functions, sorted. All functions and types keep their ids, and nodes elsewhere their anchors.
    Bodies(Vec<FuncId>),
    Declarations,
}

impl Extent {
    pub(super) fn between(old: &SourceFile, new: &SourceFile) -> Extent {
        edited_bodies(old, new).map_or(Extent::Declarations, Extent::Bodies)
    }
}

fn edited_bodies(old: &SourceFile, new: &SourceFile) -> Option<Vec<FuncId>> {
    let (before, after) = (&old.facts.code, &new.facts.code);
    let edited = function_around_difference(old, new)?;
    let is_inside = |scope: Parent| before.scopes(scope).contains(&Parent::Function(edited));
    let inside = before.function_ids().map(|id| is_inside(Parent::Function(id))).collect_vec();
    // The text outside is the same, but a stray brace or quote can make it read differently.
    if !same_declarations(before, after) || !outline(before, &inside).eq(outline(after, &inside)) {
        return None;
    }
    let mut functions = before.function_ids().filter(|id| inside[id.index()]).collect_vec();
    // An assignment is part of what is known of its variable.
    for code in [before, after] {
        let outer = (0..).map(VarId).zip(&code.vars).filter_map(|(id, var)| match var.parent {
            Parent::Function(function) if !inside[function.index()] => Some((id, function)),
            _ => None,
        });
        let is_assigned = |var| code.assignments(var).any(|node| inside[code.owner(node).index()]);
        functions.extend(outer.filter(|&(var, _)| is_assigned(var)).map(|(_, function)| function));
    }
    Some(functions.into_iter().sorted().dedup().collect())
}

/// The outermost function whose body holds all that differs between two texts.
fn function_around_difference(old: &SourceFile, new: &SourceFile) -> Option<FuncId> {
    let (a, b) = (old.text.as_bytes(), new.text.as_bytes());
    let same_start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let same_end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    let holds_it = |file: &SourceFile, id: FuncId| {
        let function = file.facts.code.functions.get(id.index()).filter(|it| it.kind != FunctionKind::Initializer);
        function
            .and_then(|function| function.body)
            .map(|body| file.facts.spans[body].range())
            .is_some_and(|body| body.start < same_start && file.text.len() - body.end < same_end)
    };
    // A function is numbered before those in it.
    old.facts.code.function_ids().find(|&id| holds_it(old, id) && holds_it(new, id))
}

fn same_declarations(old: &Code, new: &Code) -> bool {
    // What a language makes up, such as a primary constructor, may have a body that spans a whole declaration.
    fn var(it: &Var) -> impl PartialEq {
        (it.name, it.visibility, it.modifiers, &it.ty, it.annotations.len(), it.default.is_some())
    }
    fn vars<'a>(code: &'a Code, ids: &[VarId]) -> Vec<impl PartialEq + use<'a>> {
        ids.iter().map(|&id| var(&code[id])).collect()
    }
    fn functions(code: &Code) -> impl Iterator<Item = impl PartialEq> {
        code.functions.iter().map(|it| {
            let signature = (&it.type_params, vars(code, &it.params), &it.returns, &it.throws);
            // A lambda's parameters are seen only by those who look into the function around it.
            let signature = (it.kind != FunctionKind::Lambda).then_some(signature);
            (it.name, it.kind, it.parent, it.visibility, it.modifiers, it.annotations.len(), signature)
        })
    }
    fn types(code: &Code) -> impl Iterator<Item = impl PartialEq> {
        code.types.iter().map(|it| {
            let kin = (&it.type_params, &it.supertypes, &it.permits, &it.underlying);
            (
                it.name,
                it.kind,
                it.parent,
                it.visibility,
                it.modifiers,
                it.annotations.len(),
                kin,
                vars(code, &it.fields),
            )
        })
    }
    let export = |export: &Export| match *export {
        Export::Value { name, .. } => Export::Value { name, value: NodeId::at(0) },
        Export::Whole(_) => Export::Whole(NodeId::at(0)),
        other => other,
    };
    old.imports == new.imports
        && old.exports.iter().map(export).eq(new.exports.iter().map(export))
        && old.globals.iter().map(|global| global.0).eq(new.globals.iter().map(|global| global.0))
        && functions(old).eq(functions(new))
        && types(old).eq(types(new))
}

/// Enough of the nodes and variables outside some functions to tell that they were lowered from the same text.
fn outline(code: &Code, inside: &[bool]) -> impl Iterator<Item = impl PartialEq + use<>> {
    let nodes = code.node_ids().filter(|&node| !inside[code.owner(node).index()]);
    let nodes = nodes.map(|node| Ok((code.owner(node), discriminant(&code[node]), code[node].last_name())));
    let vars = code.vars.iter().filter(|var| !matches!(var.parent, Parent::Function(id) if inside[id.index()]));
    nodes.chain(vars.map(|var| Err((var.parent, discriminant(&var.origin), var.name))))
}
