//! Lowers calls, `new`, decorators and member access.

use lacuna_ir::Mark;

use super::expressions::{bare, infixed, operator_mark, prefixed};
use super::literals::string;
use super::{Lowerer, Node, NodeId, Nodes, Span, Syntax, first_part, parts, sym};

/// Operators that the grammar put inside a callee, outermost first, each with its left operand if it has one.
type Misplaced<'t> = Vec<(Syntax<'t>, Option<NodeId>)>;

impl<'t> Lowerer<'t> {
    /// Lowers a chain of calls and member accesses. The grammar reads `await f<T>(1).a` as `((await f)<T>(1)).a`, and
    /// other operators likewise. Operators that start the chain without parentheses are therefore moved outside it.
    pub(super) fn chain(&mut self, syntax: Syntax<'t>) -> NodeId {
        let mut misplaced = Misplaced::new();
        let mut node = self.link(syntax, &mut misplaced);
        for (operator, left) in misplaced.into_iter().rev() {
            let applied = left.map_or_else(|| prefixed(operator, node), |left| infixed(operator, left, node));
            node = self.builder.add(applied, operator.span().cover(syntax.span()));
            self.builder.mark(node, operator_mark(operator));
        }
        node
    }

    fn link(&mut self, syntax: Syntax<'t>, misplaced: &mut Misplaced<'t>) -> NodeId {
        let Some(head) = first_part(syntax) else { return self.expression(syntax) };
        let node = match syntax.kind() {
            "non_null_expression" => return self.link(head, misplaced),
            "await_expression" | "unary_expression" => {
                misplaced.push((syntax, None));
                return self.link(head, misplaced);
            }
            "binary_expression" if let Some(right) = syntax.field("right") => {
                misplaced.push((syntax, Some(self.expression(head))));
                return self.link(right, misplaced);
            }
            "member_expression" | "nested_identifier" => {
                let name = syntax.field("property").map(Syntax::sym).unwrap_or_default();
                Node::Member { object: self.link(head, misplaced), name }
            }
            "subscript_expression" => {
                let object = self.link(head, misplaced);
                match syntax.field("index").and_then(string) {
                    Some(name) => Node::Member { object, name: sym(&name) },
                    None => Node::Index { object, index: self.operand(syntax, "index") },
                }
            }
            "call_expression" => self.call(syntax, head, misplaced),
            _ => return self.expression(syntax),
        };
        // The node's span must not include the misplaced operators, so it starts at the innermost operator's operand.
        let operand = misplaced.last().and_then(|&(operator, _)| parts(operator).last());
        let start = operand.unwrap_or(syntax).span().start;
        let node = self.builder.add(node, Span { start, ..syntax.span() });
        // `(a)?.b` and `a!?.b` are read as plain accesses.
        let is_optional = syntax.tokens().any(|token| matches!(token.kind(), "optional_chain" | "?."))
            && !matches!(head.kind(), "parenthesized_expression" | "non_null_expression");
        self.builder.mark(node, is_optional.then_some(Mark::OptionalAccess))
    }

    fn call(&mut self, call: Syntax<'t>, callee: Syntax<'t>, misplaced: &mut Misplaced<'t>) -> Node {
        let deferred = callee.kind() == "import";
        if deferred || callee.text() == "require" {
            match call.field("arguments").and_then(first_part).and_then(string) {
                Some(specifier) => return Node::Load { specifier: sym(&specifier), deferred },
                None if deferred => return Node::Other(self.arguments(call)),
                None => {}
            }
        }
        let callee = self.link(callee, misplaced);
        Node::Call { callee: self.instantiated(callee, call), args: self.arguments(call) }
    }

    pub(super) fn construction(&mut self, syntax: Syntax<'t>) -> Node {
        let class = self.operand(syntax, "constructor");
        Node::New { class: self.instantiated(class, syntax), args: self.arguments(syntax) }
    }

    fn arguments(&mut self, call: Syntax<'t>) -> Nodes {
        match call.field("arguments") {
            Some(template) if template.kind() == "template_string" => [self.template(template)].into(),
            Some(arguments) => self.expressions(arguments),
            None => Nodes::default(),
        }
    }

    /// Applies the type arguments of `holder`, if it has any, to `generic`.
    pub(super) fn instantiated(&mut self, generic: NodeId, holder: Syntax<'t>) -> NodeId {
        let Some(written) = holder.field("type_arguments") else { return generic };
        let args = self.type_refs(written);
        self.builder.add(Node::Instantiate { generic, args }, self.builder.span(generic).cover(written.span()))
    }

    pub(super) fn decorators(&mut self, among: impl Iterator<Item = Syntax<'t>>) -> Nodes {
        let decorators = among.filter(|syntax| syntax.kind() == "decorator");
        decorators.map(|decorator| self.outside_members(|this| this.decorator(decorator))).collect()
    }

    fn decorator(&mut self, decorator: Syntax<'t>) -> NodeId {
        let (target, args) = match first_part(decorator).map(bare) {
            Some(call) if call.kind() == "call_expression" => (self.operand(call, "function"), self.arguments(call)),
            target => (self.required(target, decorator), Nodes::default()),
        };
        self.add(Node::Annotation { target, args }, decorator)
    }
}
