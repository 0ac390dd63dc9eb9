//! Works out how much of a file an edit has changed, so that only the readers of those parts are relinked.

use std::collections::BTreeMap;
use std::mem::discriminant;

use itertools::Itertools;
use lacuna_ir::text::{Span, common_ends};
use lacuna_ir::{
    Export, FileFacts, FileId, FileIr, FuncId, Function, FunctionKind, Modifiers, NodeId, Parent, SourceFile, Sym,
    TypeRef, Var, VarId, Visibility,
};

/// Edits that leave the id, role and package of every file unchanged.
#[derive(Debug, Default)]
pub struct Edits {
    pub files: BTreeMap<FileId, Extent>,
    /// The names that a file has started or stopped declaring, as pairs of package and name.
    pub names: Vec<(Sym, Sym)>,
}

/// How much of a file has changed.
#[derive(Debug, PartialEq, Eq)]
pub enum Extent {
    /// Only some functions changed. All functions and types keep their ids, and all other nodes keep their anchors.
    Functions {
        /// The functions whose contents changed, sorted.
        edited: Vec<FuncId>,
        /// The old and new names of the edited methods whose signatures changed.
        redeclared: Vec<Sym>,
    },
    /// Anything in the file may have changed.
    Declarations,
}

impl Extent {
    pub(super) fn between(old: &SourceFile, new: &SourceFile) -> Extent {
        edited_functions(old, new).unwrap_or(Extent::Declarations)
    }
}

/// The sorted ids of the functions whose signatures differ between two versions of a file. Returns `None` if the file's
/// type declarations differ.
pub fn redeclared_functions(old: &FileIr, new: &FileIr) -> Option<Vec<FuncId>> {
    let pairs = (0..).map(FuncId).zip(function_heads(old).zip_longest(function_heads(new)));
    let differing = pairs.filter(|(_, pair)| pair.as_ref().both().is_none_or(|(old, new)| old != new));
    type_heads(old).eq(type_heads(new)).then(|| differing.map(|(id, _)| id).collect())
}

fn edited_functions(old: &SourceFile, new: &SourceFile) -> Option<Extent> {
    let (before, after) = (&old.facts.code, &new.facts.code);
    let outermost = function_around_difference(old, new)?;
    let is_inside = |scope: Parent| before.scopes(scope).contains(&Parent::Function(outermost));
    let inside = before.function_ids().map(|id| is_inside(Parent::Function(id))).collect_vec();
    let redeclared = redeclared_functions(before, after).filter(|_| before.functions.len() == after.functions.len())?;
    let stays_method = |&id: &FuncId| {
        inside[id.index()] && is_method(&before[id]) && is_method(&after[id]) && before[id].parent == after[id].parent
    };
    // The text outside the function is unchanged, but a stray brace or quote can make it parse differently.
    if !redeclared.iter().all(stays_method)
        || !same_top_level(before, after)
        || !outline(before, &inside).eq(outline(after, &inside))
    {
        return None;
    }
    let mut edited = before.function_ids().filter(|id| inside[id.index()]).collect_vec();
    // An assignment affects the inferred type of its variable, so the function that declares the variable changes too.
    for code in [before, after] {
        let outer = (0..).map(VarId).zip(&code.vars).filter_map(|(id, var)| match var.parent {
            Parent::Function(function) if !inside[function.index()] => Some((id, function)),
            _ => None,
        });
        let is_assigned = |var| code.assignments(var).any(|node| inside[code.owner(node).index()]);
        edited.extend(outer.filter(|&(var, _)| is_assigned(var)).map(|(_, function)| function));
    }
    let versions = redeclared.into_iter().flat_map(|id| [&before[id], &after[id]]);
    let redeclared = versions.flat_map(|it| [Some(it.name), it.other_name]).flatten().collect();
    Some(Extent::Functions { edited: edited.into_iter().sorted().dedup().collect(), redeclared })
}

/// The outermost function whose body or signature contains the whole difference between two texts.
fn function_around_difference(old: &SourceFile, new: &SourceFile) -> Option<FuncId> {
    let (same_start, same_end) = common_ends(old.text.as_bytes(), new.text.as_bytes());
    let holds_it = |file: &SourceFile, id| holds(&file.facts, id, Span::new(same_start, file.text.len() - same_end));
    // A function is numbered before the functions nested in it.
    old.facts.code.function_ids().find(|&id| holds_it(old, id) && holds_it(new, id))
}

fn holds(FileFacts { code, spans }: &FileFacts, id: FuncId, difference: Span) -> bool {
    let Some(function) = code.functions.get(id.index()) else { return false };
    let body = function.body.map(|body| spans[body]).filter(|_| function.kind != FunctionKind::Initializer);
    let body = body.filter(|body| body.start < difference.start && difference.end < body.end);
    let whole =
        Some(spans[id].whole).filter(|whole| function.kind == FunctionKind::Named && whole.contains(difference));
    let Some(place) = body.or(whole) else { return false };
    // Check that the edit touches no code of another function. A primary constructor's body spans its whole class, and
    // the nodes of an annotation may belong to another function than the annotated one.
    let is_other = |function: FuncId| !code.scopes(Parent::Function(function)).contains(&Parent::Function(id));
    let is_edited = |part: Span| place.contains(part) && part.start < difference.end && difference.start < part.end;
    let mut members = code.function_ids().filter(|&other| code[other].kind != FunctionKind::Initializer);
    let mut nodes = code.node_ids().filter(|&node| code.site(id) != Some(node));
    !members.any(|member| is_edited(spans[member].whole) && is_other(member))
        && !nodes.any(|node| is_edited(spans[node]) && is_other(code.owner(node)))
}

/// Whether a function is a plain method, which other files find only by name or by listing all methods of its type.
fn is_method(function: &Function) -> bool {
    function.kind == FunctionKind::Named
        && function.parent.as_type().is_some()
        && !function.modifiers.contains(Modifiers::SYNTHETIC)
}

fn function_heads(code: &FileIr) -> impl Iterator<Item = impl PartialEq> {
    code.functions.iter().map(|it| {
        let vars = var_heads(code, it.receiver.iter().chain(&it.params));
        // A lambda's parameters matter only to readers of the enclosing function's body.
        let signature = (it.kind != FunctionKind::Lambda).then_some((&it.type_params, vars, &it.returns, &it.throws));
        (it.name, it.other_name, it.kind, it.parent, it.visibility, it.modifiers, it.annotations.len(), signature)
    })
}

fn type_heads(code: &FileIr) -> impl Iterator<Item = impl PartialEq> {
    code.types.iter().map(|it| {
        let kin = (&it.type_params, &it.supertypes, &it.permits, &it.underlying);
        // The body of a synthetic function, such as a primary constructor, may span the fields, so compare those too.
        let fields = var_heads(code, &it.fields);
        (it.name, it.kind, it.parent, it.visibility, it.modifiers, it.annotations.len(), kin, fields)
    })
}

type VarHead<'a> = (Sym, Visibility, Modifiers, &'a Option<TypeRef>, usize, bool);

fn var_heads<'a>(code: &'a FileIr, ids: impl IntoIterator<Item = &'a VarId>) -> Vec<VarHead<'a>> {
    let head = |it: &'a Var| (it.name, it.visibility, it.modifiers, &it.ty, it.annotations.len(), it.default.is_some());
    ids.into_iter().map(|&id| head(&code[id])).collect()
}

fn same_top_level(old: &FileIr, new: &FileIr) -> bool {
    let export = |export: &Export| match *export {
        Export::Value { name, .. } => Export::Value { name, value: NodeId::at(0) },
        Export::Whole(_) => Export::Whole(NodeId::at(0)),
        other => other,
    };
    old.imports == new.imports
        && old.exports.iter().map(export).eq(new.exports.iter().map(export))
        && old.globals.iter().map(|global| global.0).eq(new.globals.iter().map(|global| global.0))
}

/// A summary of a file's nodes and variables, enough to tell that two versions were lowered the same way. `inside` says
/// for each function id whether that function's contents are left out.
fn outline(code: &FileIr, inside: &[bool]) -> impl Iterator<Item = impl PartialEq + use<>> {
    let nodes = code.node_ids().filter(|&node| !inside[code.owner(node).index()]);
    let nodes = nodes.map(|node| Ok((code.owner(node), discriminant(&code[node]), code[node].last_name())));
    let vars = code.vars.iter().filter(|var| !matches!(var.parent, Parent::Function(id) if inside[id.index()]));
    nodes.chain(vars.map(|var| Err((var.parent, discriminant(&var.origin), var.name))))
}
