//! Whether two versions of a file differ in nothing but their functions.
//!
//! Texts are compared, since lowering drops what no rule needs, such as the difference between `==` and `===`. Comments
//! count too, as some are directives.

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{FileFacts, FuncId, FunctionKind, Modifiers, SourceFile};

/// The functions of the new version that are not as they were.
#[derive(Debug, Default)]
pub struct Edited {
    pub bodies: Vec<FuncId>,
    pub added: Vec<FuncId>,
}

/// None if anything else differs, such as a signature, a field or an import, or if a function is gone.
pub fn functions_alone(old: &SourceFile, new: &SourceFile) -> Option<Edited> {
    let (before, after) = (&old.facts.code, &new.facts.code);
    let known = before.function_ids().map(|id| before.qualified_name(id)).collect::<std::collections::HashSet<_>>();
    // An annotation may make a framework call it, and an overload may take calls from another.
    let is_added = |&id: &FuncId| {
        after[id].kind == FunctionKind::Named
            && !known.contains(&after.qualified_name(id))
            && after[id].annotations.is_empty()
    };
    let (added, kept): (Vec<_>, Vec<_>) = outermost(new).into_iter().partition(is_added);
    let (then, now) = (Parts::of(old, &outermost(old), &[]), Parts::of(new, &kept, &added));
    let differs = |(id, (then, now)): (FuncId, (&String, &String))| (then != now).then_some(id);
    let bodies = kept.iter().copied().zip(then.bodies.iter().zip(&now.bodies)).filter_map(differs).collect();
    (then.frame == now.frame).then_some(Edited { bodies, added })
}

/// The functions whose body stands in no other's, in source order.
fn outermost(file: &SourceFile) -> Vec<FuncId> {
    let FileFacts { code, spans } = &file.facts;
    let body = |id: FuncId| {
        let is_real = code[id].kind != FunctionKind::Initializer && !code[id].modifiers.contains(Modifiers::SYNTHETIC);
        let body = spans[code[id].body.filter(|_| is_real)?];
        // A body that the lowering made up may span the whole declaration.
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

/// A file's text, taken apart.
struct Parts {
    /// What stands before, between and after the bodies.
    frame: Vec<String>,
    /// Each with the comments above its function.
    bodies: Vec<String>,
}

impl Parts {
    fn of(file: &SourceFile, kept: &[FuncId], omitted: &[FuncId]) -> Parts {
        let FileFacts { code, spans } = &file.facts;
        let text = |start: u32, end: u32| file.slice(Span { start, end }).replace("\r\n", "\n");
        let mut parts = Parts { frame: Vec::new(), bodies: Vec::new() };
        let (mut at, mut piece) = (0, String::new());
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

/// Where the white space and the comments start that end at an offset.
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
