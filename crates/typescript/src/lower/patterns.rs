//! Lowers variables, and the destructuring patterns that declare them.

use super::literals::constant_key;
use super::{
    Binding, DeclSpan, Label, Lowerer, Modifiers, Node, NodeId, Origin, Parent, Span, Step, Syntax, Var, VarId,
    Visibility, first_part, parts,
};

/// What the variables of one pattern have in common.
pub struct DeclarationContext {
    /// The depth of the scope that binds the variables.
    pub depth: usize,
    pub origin: Origin,
    pub modifiers: Modifiers,
    pub whole: Span,
}

impl<'t> Lowerer<'t> {
    /// Starts a declaration with this keyword in the open scope.
    pub(super) fn declaring(&self, keyword: &str, origin: Origin, whole: Syntax) -> DeclarationContext {
        let modifiers = match keyword {
            "const" => Modifiers::FINAL,
            "using" => Modifiers::FINAL | Modifiers::RESOURCE,
            _ => Modifiers::empty(),
        };
        let depth = match self.namespace {
            _ if keyword == "var" => self.var_depth,
            // A namespace's statements are lowered in its initialiser, which is one scope deeper than its members.
            // Their variables are members, so they bind one scope further out.
            Some((_, members)) if members == self.var_depth && members + 1 == self.builder.depth() => members,
            _ => self.builder.depth(),
        };
        DeclarationContext { depth, origin, modifiers, whole: whole.span() }
    }

    /// Declares and binds the variables of a name or a destructuring pattern.
    pub(super) fn pattern(&mut self, pattern: Syntax<'t>, declaring: &DeclarationContext) -> Vec<VarId> {
        let mut vars = Vec::new();
        self.destructure(pattern, declaring, &[], &mut vars);
        vars
    }

    /// Declares one variable for a whole pattern. The variable has no name if the pattern destructures it into others.
    pub(super) fn whole_variable(&mut self, pattern: Syntax<'t>, var: Var, whole: Syntax<'t>) -> VarId {
        if pattern.kind() == "identifier" {
            return self.builder.declare_bound(Var { name: pattern.sym(), ..var }, Label::of(pattern).declares(whole));
        }
        let id = self.builder.declare(var, Label::implied("", pattern).declares(whole));
        self.pattern(pattern, &self.declaring("let", Origin::Var(id), whole));
        id
    }

    fn destructure(
        &mut self,
        pattern: Syntax<'t>,
        declaring: &DeclarationContext,
        path: &[Step],
        vars: &mut Vec<VarId>,
    ) {
        let then = |step: Step| [path, &[step]].concat();
        match pattern.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => {
                vars.push(self.variable(pattern, declaring, path))
            }
            "object_pattern" => {
                for property in parts(pattern) {
                    let key = property.field("key").or_else(|| property.field("left")).unwrap_or(property);
                    let name = constant_key(key).filter(|_| property.kind() != "rest_pattern");
                    if key.kind() == "computed_property_name" && name.is_none() {
                        self.required(first_part(key), key);
                    }
                    let target = property.field("value").unwrap_or(property);
                    self.destructure(target, declaring, &then(name.map_or(Step::Rest, Step::Field)), vars);
                }
            }
            "array_pattern" => {
                let mut position = 0u16;
                for token in pattern.tokens() {
                    match token.kind() {
                        "," => position = position.saturating_add(1),
                        "[" | "]" => {}
                        "rest_pattern" => self.destructure(token, declaring, &then(Step::Rest), vars),
                        _ => self.destructure(token, declaring, &then(Step::Position(position)), vars),
                    }
                }
            }
            "rest_pattern" | "assignment_pattern" | "object_assignment_pattern" => {
                let Some(target) = first_part(pattern) else { return };
                let default = pattern.field("right").map(|default| self.expression(default));
                let before = vars.len();
                self.destructure(target, declaring, path, vars);
                if let [var] = vars[before..]
                    && self.builder.var(var).path.len() == path.len()
                {
                    self.builder.var(var).default = default;
                }
            }
            _ => {}
        }
    }

    fn variable(&mut self, name: Syntax<'t>, declaring: &DeclarationContext, path: &[Step]) -> VarId {
        let DeclarationContext { depth, origin, modifiers, whole } = *declaring;
        let (parent, modifiers) = match self.namespace {
            Some((namespace, members)) if members == depth => (Parent::Type(namespace), modifiers | Modifiers::STATIC),
            _ => (self.builder.parent(), modifiers),
        };
        let visibility = Visibility::Private;
        let var = Var { name: name.sym(), visibility, modifiers, origin, path: path.into(), ..Var::default() };
        let id = self.builder.declare_in(parent, var, DeclSpan { name: name.span(), whole });
        self.bind(depth, name.sym(), Binding::Var(id));
        id
    }

    /// Lowers `var`, `let` or `const` to one statement for each declarator.
    pub(super) fn variables(&mut self, declaration: Syntax<'t>, out: &mut Vec<NodeId>) {
        let keyword = declaration.tokens().next().map_or("", Syntax::kind);
        let is_alone = parts(declaration).nth(1).is_none();
        for declarator in parts(declaration) {
            let Some(pattern) = declarator.field("name") else { continue };
            let whole = if is_alone { declaration } else { declarator };
            let value = declarator.field("value");
            let ty = declarator.field("type");
            if keyword != "var" || !self.is_declared_here(pattern) {
                out.push(self.declarator(keyword, pattern, ty, value, whole));
            } else if let Some(value) = value {
                let target = self.expression(pattern);
                let value = self.expression(value);
                out.push(self.add(Node::Assign { target, op: None, value }, whole));
            }
        }
    }

    /// Whether the open function has a variable of this name, which a second `var` merely assigns to.
    fn is_declared_here(&mut self, name: Syntax) -> bool {
        let Some(Binding::Var(var)) = self.builder.lookup(name.sym()) else { return false };
        self.builder.parent() == self.builder.var(var).parent
    }

    pub(super) fn declarator(
        &mut self,
        keyword: &str,
        pattern: Syntax<'t>,
        ty: Option<Syntax<'t>>,
        value: Option<Syntax<'t>>,
        whole: Syntax<'t>,
    ) -> NodeId {
        let label = (pattern.kind() == "identifier").then(|| Label::of(pattern));
        let value = value.map(|value| self.named_value(value, label));
        let vars = self.pattern(pattern, &self.declaring(keyword, value.map_or(Origin::None, Origin::Value), whole));
        if let (Some(_), &[var]) = (label, vars.as_slice()) {
            self.builder.var(var).ty = ty.map(|ty| self.type_ref(ty));
            self.set_visibility(Binding::Var(var), Visibility::Private);
        }
        self.add(Node::Let { vars: vars.into(), value }, whole)
    }
}
