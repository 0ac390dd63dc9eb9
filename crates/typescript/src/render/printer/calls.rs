//! Prettier's rules for the arguments of a call, and for chains of method calls.

use lacuna_language::syntax::Syntax;

use super::document::Document;
use super::document::Document::{ForcedLine, Layouts, Sequence};
use super::{Printer, around, parts};

/// A chain with more calls than this is broken even if it fits, unless all its arguments are simple.
const MAX_CALLS_ON_ONE_LINE: usize = 2;

/// One link of a chain: the expression that it starts with, a member access, or the arguments of a call.
struct Link<'t> {
    node: Syntax<'t>,
    document: Document,
}

impl Link<'_> {
    fn is_call(&self) -> bool {
        self.node.kind() == "call_expression"
    }
}

impl Printer {
    /// The document for a call, and whether it is a chain that may break before each method.
    pub(super) fn call(self, node: Syntax, is_statement: bool) -> (Document, bool) {
        let links = self.links(node);
        let mut groups = grouped(&links);
        let head = groups[0];
        let name = head[head.len() - 1].node;
        let name = if name.kind() == "member_expression" { name.field("property").unwrap_or(name) } else { name };
        let is_short = is_statement && head.len() == 1 && name.text().len() <= self.level;
        let keeps_first_call =
            name.kind().ends_with("identifier") && (name.text().starts_with(char::is_uppercase) || is_short);
        let joined = |links: &[Link]| Sequence(links.iter().map(|link| link.document.clone()).collect());
        let one_line = joined(&links);
        if groups.len() <= 2 + usize::from(keeps_first_call) {
            return (Document::group(vec![one_line]), false);
        }
        let must_break = groups[..groups.len() - 1].iter().any(|group| joined(group).must_break());
        let rest = groups.split_off(1 + usize::from(keeps_first_call));
        let mut expanded: Vec<_> = groups.into_iter().map(joined).collect();
        expanded.push(Document::indent(rest.into_iter().flat_map(|group| [ForcedLine, joined(group)]).collect()));
        let calls = || links.iter().filter(|link| link.is_call());
        let is_complex = calls().count() > MAX_CALLS_ON_ONE_LINE
            && calls().any(|call| !arguments_of(call.node).into_iter().all(is_simple));
        match is_complex || must_break {
            true => (Document::group(expanded), true),
            false => (Layouts(vec![one_line, Sequence(expanded)]), true),
        }
    }

    /// Whether an expression is a chain of members and of calls with at most one short argument, which offers no good
    /// place to break.
    pub(super) fn is_short_chain(self, node: Syntax) -> bool {
        let is_short = |argument: Syntax| match argument.kind() {
            "identifier" | "string" => argument.text().len() <= self.width / 4,
            kind => matches!(kind, "number" | "true" | "false" | "null" | "undefined"),
        };
        let links = self.links(node);
        let has_short_arguments = |link: &Link| match arguments_of(link.node)[..] {
            [] => true,
            [only] => is_short(only),
            _ => false,
        };
        links.len() > 1
            && links[0].node.kind() == "identifier"
            && links.iter().all(has_short_arguments)
            && !(node.kind() == "call_expression" && self.call(node, false).1)
    }

    fn links(self, node: Syntax) -> Vec<Link> {
        let inner = node.field("function").or(node.field("object"));
        let Some(inner) = inner else {
            let document = match node.field("arguments") {
                Some(list) => Sequence(vec![Document::text(around(node, list).0), self.arguments(node)]),
                None if node.kind() == "new_expression" => Document::text(node.text()),
                None => self.expression(node),
            };
            return vec![Link { node, document }];
        };
        let document = match node.field("arguments") {
            Some(list) => {
                let type_arguments = &around(node, list).0[inner.text().len()..];
                Sequence(vec![Document::text(type_arguments), self.arguments(node)])
            }
            None => Document::text(around(node, inner).1),
        };
        let mut links = self.links(inner);
        links.push(Link { node, document });
        links
    }

    fn arguments(self, call: Syntax) -> Document {
        let arguments = arguments_of(call);
        let Some((&last, earlier)) = arguments.split_last() else { return Document::text("()") };
        let documents: Vec<_> = arguments.iter().map(|&argument| self.expression(argument)).collect();
        let before = &documents[..earlier.len()];
        let is_hugged = can_hug(last) && earlier.last().is_none_or(|other| other.kind() != last.kind());
        if !is_hugged || before.iter().any(Document::must_break) {
            return self.list(["(", ")"], "", documents, false);
        }
        let with_last = |last: Document| {
            let before = before.iter().flat_map(|document| [document.clone(), Document::text(", ")]);
            Sequence([Document::text("(")].into_iter().chain(before).chain([last, Document::text(")")]).collect())
        };
        let hugged = self.arrow(last, true).unwrap_or_else(|| self.expression(last));
        let layouts = vec![
            with_last(hugged.clone()),
            with_last(opened(hugged)),
            self.list(["(", ")"], "", documents.clone(), true),
        ];
        Layouts(layouts)
    }
}

/// Splits a chain into its start, and one group for each method with the members that lead to it.
fn grouped<'l, 't>(links: &'l [Link<'t>]) -> Vec<&'l [Link<'t>]> {
    let is_member = |at: usize| links.get(at).is_some_and(|link| !link.is_call());
    let mut start = 1 + links[1..].iter().take_while(|link| link.is_call()).count();
    while is_member(start) && is_member(start + 1) {
        start += 1;
    }
    let mut groups = vec![&links[..start]];
    groups.extend(links[start..].chunk_by(|link, next| !link.is_call() || next.node.kind() != "member_expression"));
    groups
}

/// A hugged argument in its broken form.
fn opened(argument: Document) -> Document {
    match argument {
        Document::Group { content, .. } => Document::Group { content, is_broken: true },
        Sequence(parts) => Sequence(parts.into_iter().map(opened).collect()),
        other => other,
    }
}

fn arguments_of(call: Syntax) -> Vec<Syntax> {
    call.field("arguments").into_iter().flat_map(parts).collect()
}

/// Whether a last argument may open on the line of its call.
fn can_hug(argument: Syntax) -> bool {
    match argument.kind() {
        "object" | "array" => parts(argument).next().is_some(),
        "as_expression" => parts(argument).next().is_some_and(can_hug),
        // The grammar reads the last part of a long type name as a member of the cast.
        "member_expression" => {
            parts(argument).next().is_some_and(|object| object.kind() == "as_expression" && can_hug(object))
        }
        "arrow_function" => argument.field("body").is_some_and(|body| {
            matches!(body.kind(), "call_expression" | "parenthesized_expression" | "array" | "statement_block")
        }),
        _ => false,
    }
}

fn is_simple(argument: Syntax) -> bool {
    argument.descendants().all(|node| !matches!(node.kind(), "arrow_function" | "as_expression" | "await_expression"))
        && !matches!(argument.kind(), "arrow_function" | "as_expression")
}
