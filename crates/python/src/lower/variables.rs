//! Lowers assignments. The first one to a name declares it for its whole function or module.

use itertools::Itertools;

use super::{
    Binding, FuncId, Lowerer, Modifiers, Node, NodeId, Origin, Parent, Step, Sym, Syntax, Var, VarId, bare, declares,
    first_part, last_name, parts, visibility,
};

impl<'t> Lowerer<'t> {
    pub(super) fn assignment(&mut self, syntax: Syntax<'t>, out: &mut Vec<NodeId>) {
        let Some(target) = syntax.field("left").or(syntax.field("name")) else { return };
        let (hint, written) = (syntax.field("type"), syntax.field("right").or(syntax.field("value")));
        if let Some(value) = written.filter(|_| self.scope().owner == Parent::TOP_LEVEL) {
            if target.text() == "pytestmark" {
                self.builder.function(FuncId::TOP_LEVEL).annotations = self.marks(value).into();
                return;
            }
            if let "pytest_plugins" | "__all__" = target.text() {
                self.module_list(target.text(), value);
            }
            if self.alias(target, hint, value, syntax) {
                return;
            }
        }
        let value = written.map(|value| match value.kind() {
            // In `a = b = 1`, `a` gets what `b` has got.
            "assignment" => {
                self.assignment(value, out);
                self.operand(value, "left")
            }
            _ => self.expression(value),
        });
        out.extend(self.assign(target, hint, value, syntax));
    }

    /// Lowers `name := value`.
    pub(super) fn assignment_expression(&mut self, syntax: Syntax<'t>) -> NodeId {
        let Some(target) = syntax.field("name") else { return self.unparsed(syntax) };
        let value = self.operand(syntax, "value");
        if self.is_new(target.sym()) {
            self.declare(target, Var::default(), syntax);
        }
        let target = self.expression(target);
        self.add(Node::Assign { target, op: None, value }, syntax)
    }

    /// The marks of a `pytestmark`, which is one mark or a list of them.
    pub(super) fn marks(&mut self, value: Syntax<'t>) -> Vec<NodeId> {
        let marks = if matches!(value.kind(), "list" | "tuple") { parts(value).collect() } else { vec![value] };
        marks.into_iter().map(|mark| self.annotation(mark)).collect()
    }

    /// The statement that gives `value` to a target. `None` for a type hint on a name that is declared already.
    pub(super) fn assign(
        &mut self,
        target: Syntax<'t>,
        hint: Option<Syntax<'t>>,
        value: Option<NodeId>,
        whole: Syntax<'t>,
    ) -> Option<NodeId> {
        let leaves = leaves(target);
        let names = leaves.iter().map(|leaf| leaf.0).filter(|leaf| leaf.kind() == "identifier").collect_vec();
        // A module falls back on a value where an import has failed. The import says more about the name.
        if self.scope().owner == Parent::TOP_LEVEL && self.imported.contains(&target.sym()) {
            let target = self.expression(target);
            return value.map(|value| self.add(Node::Assign { target, op: None, value }, whole));
        }
        if names.len() == leaves.len() && names.iter().all(|name| self.is_new(name.sym())) {
            let origin = value.map_or(Origin::None, Origin::Value);
            let ty = hint.map(|hint| self.type_ref(hint));
            let mut modifiers = Modifiers::empty();
            modifiers.set(Modifiers::FINAL, hint.is_some_and(|hint| last_name(hint) == "Final"));
            let declare = |(name, path): (Syntax<'t>, Vec<Step>)| {
                let var = Var { origin, path: path.into(), ty: ty.clone(), modifiers, ..Var::default() };
                self.declare(name, var, whole)
            };
            let vars = leaves.into_iter().map(declare).collect();
            return Some(self.add(Node::Let { vars, value }, whole));
        }
        for name in names {
            if self.is_new(name.sym()) {
                self.declare(name, Var::default(), whole);
            }
        }
        for (leaf, path) in &leaves {
            self.note_attribute(*leaf, hint, value.filter(|_| path.is_empty()));
        }
        let value = value?;
        let target = self.expression(target);
        Some(self.add(Node::Assign { target, op: None, value }, whole))
    }

    pub(super) fn is_new(&mut self, name: Sym) -> bool {
        let scope = self.scope();
        !scope.names.contains_key(&name) && !scope.outer_names.contains(&name)
    }

    fn declare(&mut self, name: Syntax<'t>, var: Var, whole: Syntax<'t>) -> VarId {
        // The body of a comprehension or of `with raises` is a lambda, whose names belong to the function around it.
        let owner = Some(self.scope().owner).filter(|owner| owner.as_type().is_none()).unwrap_or(self.builder.parent());
        let var = Var { name: name.sym(), visibility: visibility(name.text()), ..var };
        let id = self.builder.declare_in(owner, var, declares(name, whole));
        self.bind_variable(name.sym(), id);
        id
    }

    fn bind_variable(&mut self, name: Sym, id: VarId) {
        match self.scope().owner {
            Parent::Type(_) => self.builder.bind(name, Binding::Var(id)),
            Parent::Function(_) => self.bind(name, Binding::Var(id)),
        }
    }

    /// Declares the names of a target in the builder's innermost scope, so that they hide others of their names there.
    pub(super) fn declare_local_pattern(&mut self, target: Syntax<'t>, origin: Origin) -> Vec<VarId> {
        let declare = |(name, path): (Syntax<'t>, Vec<Step>)| {
            let var = Var { name: name.sym(), origin, path: path.into(), ..Var::default() };
            self.builder.declare_bound(var, name.span())
        };
        leaves(target).into_iter().map(declare).collect()
    }

    /// Keeps the variable of a loop or a pattern visible after its block, unless the function has another of its name.
    pub(super) fn let_outlive(&mut self, id: VarId) {
        let name = self.builder.var(id).name;
        if self.is_new(name) {
            self.bind_variable(name, id);
        }
    }

    /// Declares the variables of a `for`. Returns the statement that the body has to start with, if there is one.
    pub(super) fn loop_target(&mut self, target: Syntax<'t>, over: NodeId) -> Option<NodeId> {
        let is_taken = |this: &mut Self, leaf: Syntax| match this.scope().names.get(&leaf.sym()).copied() {
            Some(Binding::Var(earlier)) => !matches!(this.builder.var(earlier).origin, Origin::Element(_)),
            _ => leaf.kind() != "identifier",
        };
        if leaves(target).into_iter().any(|leaf| leaf.0.text() != "_" && is_taken(self, leaf.0)) {
            let element = self.builder.declare(Var { origin: Origin::Element(over), ..Var::default() }, target.span());
            let value = self.read(element, target);
            return self.assign(target, None, Some(value), target);
        }
        self.declare_local_pattern(target, Origin::Element(over)).into_iter().for_each(|var| self.let_outlive(var));
        None
    }
}

/// The names, attributes and subscripts in a target, each with its place in the assigned value.
fn leaves(target: Syntax) -> Vec<(Syntax, Vec<Step>)> {
    let target = bare(target);
    let below =
        |step: Step, part| leaves(part).into_iter().map(move |(leaf, path)| (leaf, [vec![step], path].concat()));
    match target.kind() {
        "as_pattern_target" => first_part(target).map_or(vec![(target, Vec::new())], leaves),
        "list_splat_pattern" | "list_splat" => first_part(target).map(leaves).unwrap_or_default(),
        "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" => {
            // The positions after a starred name depend on the length of the value.
            let fixed = parts(target).take_while(|part| !part.kind().starts_with("list_splat")).count();
            let step = |at: usize| if at < fixed { Step::Position(at as u16) } else { Step::Rest };
            parts(target).enumerate().flat_map(|(at, part)| below(step(at), part)).collect()
        }
        _ => vec![(target, Vec::new())],
    }
}
