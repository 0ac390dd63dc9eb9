//! Lowers `match` statements.

use itertools::Itertools;

use super::literals::{literal, negated};
use super::{Lowerer, Node, NodeId, Origin, Step, Syntax, Var, dotted, first_part, parts};

impl<'t> Lowerer<'t> {
    pub(super) fn match_statement(&mut self, syntax: Syntax<'t>) -> Node {
        let subject = match syntax.fields("subject").exactly_one() {
            Ok(only) => self.expression(only),
            Err(all) => {
                let items = all.map(|item| self.expression(item)).collect();
                self.add(Node::Other(items), syntax)
            }
        };
        let clauses = syntax.field("body").into_iter().flat_map(parts);
        let arms = clauses.map(|clause| self.in_scope(|this| this.arm(clause, subject))).collect();
        Node::Match { subject: Some(subject), arms }
    }

    fn arm(&mut self, clause: Syntax<'t>, subject: NodeId) -> NodeId {
        let mut labels = match parts(clause).filter(|part| part.kind() == "case_pattern").exactly_one() {
            Ok(only) => self.labels(only, subject),
            Err(_) => vec![self.structure(clause, subject)],
        };
        if let Some(guard) = clause.field("guard") {
            for label in &mut labels {
                let condition = self.required(first_part(guard), guard);
                *label = self.add(Node::Guarded { label: *label, condition }, guard);
            }
        }
        let body = self.block(clause.field("consequence"), clause);
        self.add(Node::Arm { labels: labels.into(), body }, clause)
    }

    /// One label for each alternative of a pattern.
    fn labels(&mut self, pattern: Syntax<'t>, subject: NodeId) -> Vec<NodeId> {
        let node = match (pattern.kind(), first_part(pattern)) {
            ("case_pattern", None) => Node::Default,
            ("case_pattern", Some(number)) if pattern.child("-").is_some() => {
                literal(number).and_then(negated).map_or(Node::Other([].into()), Node::Literal)
            }
            ("case_pattern", Some(inner)) => return self.labels(inner, subject),
            ("union_pattern", _) if pattern.child("-").is_none() && pattern.child("_").is_none() => {
                return parts(pattern).flat_map(|option| self.labels(option, subject)).collect();
            }
            ("as_pattern", Some(inner)) => {
                parts(pattern).skip(1).for_each(|name| self.capture(name, subject, &[]));
                return self.labels(inner, subject);
            }
            ("dotted_name", Some(only)) if parts(pattern).count() == 1 => {
                self.capture(only, subject, &[]);
                Node::Default
            }
            ("dotted_name", _) => return vec![self.value_pattern(pattern)],
            ("class_pattern", Some(class)) => return vec![self.class_pattern(pattern, class, subject)],
            _ => match literal(pattern) {
                Some(value) => Node::Literal(value),
                None => return vec![self.structure(pattern, subject)],
            },
        };
        vec![self.add(node, pattern)]
    }

    fn value_pattern(&mut self, name: Syntax<'t>) -> NodeId {
        let path = dotted(name).unwrap_or_default();
        let first = self.identifier(path.first().copied().unwrap_or_default(), first_part(name).unwrap_or(name));
        path.iter().skip(1).fold(first, |object, &member| self.add(Node::Member { object, name: member }, name))
    }

    fn class_pattern(&mut self, pattern: Syntax<'t>, class: Syntax<'t>, subject: NodeId) -> NodeId {
        let ty = self.type_ref(class);
        let mut label = self.add(Node::Type(Box::new(ty)), pattern);
        for argument in parts(pattern).skip(1) {
            let named = first_part(argument).filter(|inner| inner.kind() == "keyword_pattern");
            match named.and_then(|named| parts(named).collect_tuple()) {
                Some((field, name)) if is_capture(name) => self.capture(name, subject, &[Step::Field(field.sym())]),
                _ => {
                    let condition = self.structure(argument, subject);
                    label = self.add(Node::Guarded { label, condition }, pattern);
                }
            }
        }
        label
    }

    /// A pattern that is not followed. Its names are still declared, with unknown values.
    fn structure(&mut self, pattern: Syntax<'t>, subject: NodeId) -> NodeId {
        let mut values = Vec::new();
        for part in parts(pattern).filter(|part| !matches!(part.kind(), "block" | "if_clause")) {
            let is_class = pattern.kind() == "class_pattern" && part.kind() == "dotted_name";
            match part.kind() {
                "identifier" if pattern.kind() == "keyword_pattern" => {}
                "dotted_name" if is_class || !is_capture(part) => values.push(self.value_pattern(part)),
                "identifier" | "dotted_name" => self.capture(part, subject, &[Step::Rest]),
                _ => values.push(self.structure(part, subject)),
            }
        }
        self.add(Node::Other(values.into()), pattern)
    }

    fn capture(&mut self, name: Syntax<'t>, subject: NodeId, path: &[Step]) {
        let var = Var { name: name.sym(), origin: Origin::Narrowed(subject), path: path.into(), ..Var::default() };
        let id = self.builder.declare_bound(var, name.span());
        self.let_outlive(id);
    }
}

fn is_capture(pattern: Syntax) -> bool {
    pattern.kind() == "dotted_name" && parts(pattern).count() == 1
}
