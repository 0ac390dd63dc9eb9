//! Compares two versions of a file, to find out whether only function bodies were edited or functions added.
//!
//! The comparison is on source text, since lowering drops details that no rule needs. Comments count too, because some
//! are directives.

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{FileFacts, FuncId, FunctionKind, Modifiers, SourceFile};

/// The functions that differ in the new version of a file.
#[derive(Debug, Default)]
pub struct Edited {
    /// The functions whose body changed.
    pub bodies: Vec<FuncId>,
    pub added: Vec<FuncId>,
}

/// Returns the edited and added functions. Returns `None` if a function was removed or anything else differs, such as a
/// signature, a field or an import.
pub fn changed_functions(old: &SourceFile, new: &SourceFile) -> Option<Edited> {
    let before = &old.facts.code;
    let after = &new.facts.code;
    let known = before.function_ids().map(|id| before.qualified_name(id)).collect::<std::collections::HashSet<_>>();
    // An annotated function or a new overload is not a harmless addition: a framework may call an annotated function,
    // and an overload may take over existing calls.
    let is_added = |&id: &FuncId| {
        after[id].kind == FunctionKind::Named
            && !known.contains(&after.qualified_name(id))
            && after[id].annotations.is_empty()
    };
    let (added, kept): (Vec<_>, Vec<_>) = outermost(new).into_iter().partition(is_added);
    let then = SplitSource::of(old, &outermost(old), &[]);
    let now = SplitSource::of(new, &kept, &added);
    let differs = |(id, (then, now)): (FuncId, (&String, &String))| (then != now).then_some(id);
    let bodies = kept.iter().copied().zip(then.bodies.iter().zip(&now.bodies)).filter_map(differs).collect();
    (then.frame == now.frame).then_some(Edited { bodies, added })
}

/// The functions that are not nested in another function, in source order.
fn outermost(file: &SourceFile) -> Vec<FuncId> {
    let FileFacts { code, spans } = &file.facts;
    let body = |id: FuncId| {
        let is_real = code[id].kind != FunctionKind::Initializer && !code[id].modifiers.contains(Modifiers::SYNTHETIC);
        let body = spans[code[id].body.filter(|_| is_real)?];
        // A body that lowering synthesized may span the whole declaration.
        (spans[id].whole.contains(body) && spans[id].whole.start < body.start).then_some((body, id))
    };
    let mut end = 0;
    let sorted = code.function_ids().filter_map(body).sorted_by_key(|&(body, id)| (spans[id].whole.start, !body.end));
    let is_outermost = |&(_, id): &(Span, FuncId)| {
        let is_past = spans[id].whole.start >= end;
        end = if is_past { spans[id].whole.end } else { end };
        is_past
    };
    sorted.filter(is_outermost).map(|(_, id)| id).collect()
}

/// A file's text, split into function bodies and everything else.
struct SplitSource {
    /// The text before, between and after the bodies.
    frame: Vec<String>,
    /// The text of each body, with the comments above its function.
    bodies: Vec<String>,
}

impl SplitSource {
    fn of(file: &SourceFile, kept: &[FuncId], omitted: &[FuncId]) -> SplitSource {
        let FileFacts { code, spans } = &file.facts;
        let text = |start: u32, end: u32| file.slice(Span { start, end }).replace("\r\n", "\n");
        let mut parts = SplitSource { frame: Vec::new(), bodies: Vec::new() };
        let mut at = 0;
        let mut piece = String::new();
        for &id in kept.iter().chain(omitted).sorted_by_key(|&&id| spans[id].whole.start) {
            let whole = spans[id].whole;
            let lead = start_of_comments_before(file, whole.start).max(at);
            piece += &text(at, lead);
            at = whole.end;
            if let Some(body) = code[id].body.filter(|_| !omitted.contains(&id)).map(|body| spans[body]) {
                parts.frame.push(std::mem::take(&mut piece) + " " + &text(whole.start, body.start));
                parts.bodies.push(text(lead, whole.start).trim().to_owned() + &text(body.start, body.end));
                at = body.end;
            }
        }
        parts.frame.push(piece + text(at, file.text.len() as u32).trim_end());
        parts
    }
}

/// The start of the run of whitespace and comments that ends at `offset`.
fn start_of_comments_before(file: &SourceFile, mut offset: u32) -> u32 {
    let comments = &file.facts.spans.comments;
    loop {
        offset = file.text[..offset as usize].trim_end().len() as u32;
        let last = comments[..comments.partition_point(|comment| comment.start < offset)].last();
        match last.filter(|comment| comment.end >= offset) {
            Some(comment) => offset = comment.start,
            None => return offset,
        }
    }
}
