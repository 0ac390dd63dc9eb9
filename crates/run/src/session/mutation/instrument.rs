//! Puts many mutants into a production file at once, each as a copy of its function's body behind a switch.

use itertools::Itertools;
use lacuna_ir::text::{Insertion, Span, insert_all};
use lacuna_ir::{FuncId, Modifiers, MutantEdit, Node, SourceFile};
use lacuna_language::schemata::{MutatedBody, Schemata};

/// A longer body is not copied, since the JVM limits the size of a method.
const MAX_BODY_BYTES: u32 = 12_000;

/// The part of a function that is copied for each of its mutants.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Body {
    /// The statements without their braces, or the expression.
    code: Span,
    head: Span,
    is_expression: bool,
}

/// A production file with its mutants behind switches.
pub struct Instrumented {
    pub text: String,
    /// The number of each mutant, with the place of its copy in the text.
    pub copies: Vec<(usize, Span)>,
}

/// The body around a mutant, or `None` if the mutant cannot be switched, as in an annotation.
pub fn body_around(file: &SourceFile, mutant: &MutantEdit, schemata: &Schemata) -> Option<Body> {
    let (code, spans) = (&file.facts.code, &file.facts.spans);
    let around =
        code.function_ids().filter(|&id| id != FuncId::TOP_LEVEL && !code[id].modifiers.contains(Modifiers::SYNTHETIC));
    let around =
        around.filter_map(|id| Some((id, code[id].body?))).filter(|&(_, body)| spans[body].contains(mutant.span));
    // A named function comes first, because a lambda's parameters may stand inside its braces.
    let (function, body) = around.max_by_key(|&(id, body)| (code[id].is_written(), spans[body].start))?;
    if !schemata.stops_endless_loops && code.deep_descendants(body).any(|node| matches!(code[node], Node::Loop { .. }))
    {
        return None;
    }
    let whole = spans[body];
    let head = Span { start: spans[function].whole.start.min(whole.start), end: whole.start };
    let text = file.slice(whole);
    let is_block = text.starts_with('{') && text.ends_with('}') && !file.slice(head).trim_end().ends_with(['=', '(']);
    let mut inner = match is_block {
        true => Span { start: whole.start + 1, end: whole.end - 1 },
        false => Span { start: whole.start + u32::from(text.starts_with('=')), end: whole.end },
    };
    // A constructor's call of another constructor has to stay its first statement.
    if let Some(&first) = code.statements(function).first()
        && code.callee(first).is_some_and(|callee| matches!(code[callee], Node::This | Node::Super))
        && inner.contains(spans[first])
    {
        inner.start = spans[first].end + u32::from(file.text[spans[first].end as usize..].starts_with(';'));
    }
    let fits = inner.contains(mutant.span) && inner.end - inner.start <= MAX_BODY_BYTES;
    fits.then_some(Body { code: inner, head, is_expression: !is_block })
}

/// Each mutant comes with its number, its body, and the number of that body.
pub fn instrument(
    file: &SourceFile,
    mutants: &[(usize, &MutantEdit, Body, usize)],
    schemata: &Schemata,
) -> Instrumented {
    let mut insertions = vec![(Insertion { at: 0, text: schemata.header.into() }, None)];
    for (body, mutants) in mutants.iter().into_group_map_by(|mutant| mutant.2) {
        let mut insert = |at, text: &str, number| insertions.push((Insertion { at, text: text.into() }, number));
        insert(body.code.start, if body.is_expression { " " } else { "\n" }, None);
        for &(number, mutant, _, function) in mutants {
            let before = file.slice(Span { end: mutant.span.start, ..body.code });
            let after = file.slice(Span { start: mutant.span.end, ..body.code });
            let code = &format!("{before}{}{after}", mutant.replacement);
            let copy = MutatedBody {
                mutant: number,
                function,
                head: file.slice(body.head),
                code,
                is_expression: body.is_expression,
            };
            insert(body.code.start, &(schemata.branch)(&copy), Some(number));
        }
        if schemata.ends_with_else && !body.is_expression {
            insert(body.code.start, "{\n", None);
            insert(body.code.end, "\n}", None);
        }
    }
    insertions.sort_by_key(|(insertion, _)| insertion.at);
    let (mut copies, mut added) = (Vec::new(), 0);
    for (Insertion { at, text }, number) in &insertions {
        let start = *at as usize + added;
        added += text.len();
        // The first and the last line of a copy are shared with its neighbours.
        let inner = Span::new(start + text.find('\n').unwrap_or(0) + 1, start + text.rfind('\n').unwrap_or(0) + 1);
        copies.extend(number.map(|number| (number, inner)));
    }
    let insertions = insertions.into_iter().map(|(insertion, _)| insertion).collect_vec();
    Instrumented { text: insert_all(&file.text, &insertions), copies }
}
