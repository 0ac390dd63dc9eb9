//! Lowers imports, constants and variables.

use lacuna_ir::{DeclSpan, Import, ImportKind, Modifiers, Node, NodeId, Origin, Step, Var, VarId, sym};
use lacuna_language::syntax::Syntax;

use super::{Lowerer, is_blank, listed, literals, names, parsed_children, without_parentheses};

/// One line of a `var` or `const` declaration, or a `:=`.
pub struct Spec<'t> {
    pub whole: Syntax<'t>,
    pub names: Vec<Syntax<'t>>,
    pub ty: Option<Syntax<'t>>,
    pub values: Vec<Syntax<'t>>,
    /// The value of `iota`, which is a constant's position in its group. `None` for a variable.
    pub iota: Option<i64>,
}

impl<'t> Spec<'t> {
    /// Reads a spec. `source` supplies the type and the values: it is the spec itself, or the earlier spec that a
    /// constant implicitly repeats.
    fn written(whole: Syntax<'t>, source: Syntax<'t>, iota: Option<i64>) -> Self {
        Spec { whole, names: names(whole).collect(), ty: source.field("type"), values: listed(source, "value"), iota }
    }

    pub fn short(whole: Syntax<'t>, values: Vec<Syntax<'t>>) -> Self {
        Spec { whole, names: listed(whole, "left"), ty: None, values, iota: None }
    }
}

impl<'t> Lowerer<'t> {
    pub(super) fn imports(&mut self, declaration: Syntax<'t>) {
        for spec in declaration.descendants().filter(|syntax| syntax.kind() == "import_spec") {
            let Some(path) = spec.field("path") else { continue };
            let kind = match spec.field("name").map(Syntax::text) {
                Some(".") => ImportKind::All,
                Some("_") => ImportKind::Effects,
                local => ImportKind::Whole { local: local.map(sym) },
            };
            let from = sym(&literals::text(path.text()));
            self.builder.code().imports.push(Import { from, kind, is_static: false, type_only: false });
        }
    }

    pub(super) fn constants(&mut self, declaration: Syntax<'t>, out: &mut Vec<NodeId>) {
        let mut repeated = None;
        for (position, spec) in (0..).zip(parsed_children(declaration)) {
            if spec.field("value").is_some() {
                repeated = Some(spec);
            }
            self.spec(Spec::written(spec, repeated.unwrap_or(spec), Some(position)), out);
        }
    }

    pub(super) fn variables(&mut self, declaration: Syntax<'t>, out: &mut Vec<NodeId>) {
        for spec in parsed_children(declaration.child("var_spec_list").unwrap_or(declaration)) {
            self.spec(Spec::written(spec, spec, None), out);
        }
    }

    /// Lowers a spec to `Let` nodes. The blank name `_` declares no variable, but its value is still evaluated.
    pub(super) fn spec(&mut self, spec: Spec<'t>, out: &mut Vec<NodeId>) {
        let ty = spec.ty.map(|ty| self.ty(ty));
        let is_paired = spec.names.len() == spec.values.len();
        // The names come into scope only after all the values: `a, b := b, a`.
        let mut values = Vec::with_capacity(spec.values.len());
        for (index, &value) in spec.values.iter().enumerate() {
            let name = spec.names.get(index).copied();
            let outer = std::mem::replace(&mut self.iota, spec.iota.zip(name.map(Syntax::span)));
            values.push(self.initial_value(value, name.filter(|&name| is_paired && !is_blank(name))));
            self.iota = outer;
        }

        let modifiers = if spec.iota.is_some() { Modifiers::FINAL } else { Modifiers::empty() };
        let template = Var { ty, modifiers, ..Var::default() };
        if is_paired {
            for (&name, value) in spec.names.iter().zip(values) {
                let var = self.variable(name, spec.whole, Var { origin: Origin::Value(value), ..template.clone() });
                out.push(self.add(Node::Let { vars: var.into_iter().collect(), value: Some(value) }, spec.whole));
            }
            return;
        }
        let value = (!values.is_empty()).then(|| self.one_or_tuple(values, spec.whole));
        let vars = (0..=u16::MAX).zip(&spec.names).filter_map(|(position, &name)| {
            let origin = value.map_or(Origin::None, Origin::Value);
            let path = value.map(|_| Step::Position(position)).into_iter().collect();
            self.variable(name, spec.whole, Var { origin, path, ..template.clone() })
        });
        let vars = vars.collect();
        out.push(self.add(Node::Let { vars, value }, spec.whole));
    }

    fn initial_value(&mut self, value: Syntax<'t>, name: Option<Syntax<'t>>) -> NodeId {
        match without_parentheses(value) {
            function if function.kind() == "func_literal" => self.function_literal(function, name),
            _ => self.expression(value),
        }
    }

    /// Declares and binds a variable, unless its name is blank.
    pub(super) fn variable(&mut self, name: Syntax<'t>, whole: Syntax<'t>, var: Var) -> Option<VarId> {
        let var = Var { name: name.sym(), visibility: self.visibility(name.text()), ..var };
        let span = DeclSpan { name: name.span(), whole: whole.span() };
        (!is_blank(name)).then(|| self.builder.declare_bound(var, span))
    }
}
