//! Lowers patterns. The scope of a pattern variable follows the control flow, as in `x instanceof A a && a.ok()`.

use lacuna_ir::{BinaryOp, Binding, Node, NodeId, Origin, Step, TypeRef, UnaryOp, Var, VarId};
use lacuna_language::syntax::Syntax;

use super::types::{field_type, first_type, type_ref, unless_inferred};
use super::{Lowerer, decl_span, declared_name};

impl<'t> Lowerer<'t> {
    pub(super) fn instance_test(&mut self, test: Syntax<'t>) -> NodeId {
        let value = self.field_expression(test, "left");
        let mut vars = Vec::new();
        let class = match test.field("pattern") {
            Some(pattern) => self.pattern(pattern, value, &mut vars),
            None => {
                let ty = field_type(test, "right");
                if let Some(name) = test.field("name") {
                    let ty = Some(ty.clone());
                    let origin = Origin::Narrowed(value);
                    let var = Var { name: declared_name(Some(name)), ty, origin, ..Var::default() };
                    vars.push(self.builder.declare(var, name.span()));
                }
                self.type_node(ty, test.field("right").unwrap_or(test).span())
            }
        };
        let node = self.add(Node::Is { value, class }, test);
        if !vars.is_empty() {
            self.pattern_vars.insert(node, vars);
        }
        node
    }

    /// Lowers a switch's pattern to a `Type` label, and binds the pattern's variables in the open scope.
    pub(super) fn pattern_label(&mut self, pattern: Syntax<'t>, subject: NodeId) -> NodeId {
        let mut vars = Vec::new();
        let label = self.pattern(pattern.children().next().unwrap_or(pattern), subject, &mut vars);
        self.bind_all(vars);
        label
    }

    fn pattern(&mut self, pattern: Syntax<'t>, subject: NodeId, vars: &mut Vec<VarId>) -> NodeId {
        self.declare_pattern(pattern, Origin::Narrowed(subject), None, vars);
        self.type_node(pattern_type(pattern), pattern.span())
    }

    /// Declares a pattern's variables, and adds them to `vars`. `origin` is where the matched value comes from, and
    /// `step` is the component to take from it, or `None` for the whole value. A record pattern becomes a nameless
    /// variable that its components destructure.
    fn declare_pattern(&mut self, pattern: Syntax<'t>, origin: Origin, step: Option<Step>, vars: &mut Vec<VarId>) {
        let components = pattern.child("record_pattern_body");
        let name = pattern.child("identifier").filter(|_| components.is_none());
        let ty = unless_inferred(pattern_type(pattern));
        let path = step.into_iter().collect();
        let var = Var { name: declared_name(name), ty, origin, path, ..Var::default() };
        let var = self.builder.declare(var, decl_span(name, pattern));
        vars.push(var);
        for (component, position) in components.into_iter().flat_map(Syntax::children).zip(0..=u16::MAX) {
            self.declare_pattern(component, Origin::Var(var), Some(Step::Position(position)), vars);
        }
    }

    /// Lowers code that runs only when `condition` evaluates to `outcome`, with the matched pattern variables in scope.
    pub(super) fn assuming<T>(&mut self, condition: NodeId, outcome: bool, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            this.assume(condition, outcome);
            lower(this)
        })
    }

    /// Binds, in the open scope, the pattern variables that have matched if `condition` evaluates to `outcome`.
    pub(super) fn assume(&mut self, condition: NodeId, outcome: bool) {
        if self.pattern_vars.is_empty() {
            return;
        }
        match (self.builder.node(condition), outcome) {
            (Node::Is { .. }, true) => self.bind_all(self.pattern_vars.get(&condition).cloned().unwrap_or_default()),
            (&Node::Unary { op: UnaryOp::Not, operand }, _) => self.assume(operand, !outcome),
            (&Node::Binary { op: BinaryOp::And, left, right }, true)
            | (&Node::Binary { op: BinaryOp::Or, left, right }, false) => {
                self.assume(left, outcome);
                self.assume(right, outcome);
            }
            _ => {}
        }
    }

    fn bind_all(&mut self, vars: Vec<VarId>) {
        for var in vars {
            let name = self.builder.var(var).name;
            if !name.is_empty() {
                self.builder.bind(name, Binding::Var(var));
            }
        }
    }
}

fn pattern_type(pattern: Syntax) -> TypeRef {
    match pattern.kind() {
        "record_pattern" => pattern.children().next().map_or(TypeRef::Unknown, type_ref),
        _ => first_type(pattern),
    }
}
