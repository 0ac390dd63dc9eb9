//! Lowers properties. A property with a getter becomes that function. Any other becomes a variable, and its setter, if
//! it has one, a separate function.

use lacuna_ir::{
    Binding, DeclSpan, Function, FunctionKind, Modifiers, Node, NodeId, Origin, Parent, Sym, TypeDecl, TypeKind, Var,
    sym,
};
use lacuna_language::accessor_name;
use lacuna_language::syntax::Syntax;

use super::annotations::{Prefix, use_site};
use super::functions::Parameter;
use super::types::{type_params, written_type};
use super::{Lowerer, after, declared, parts};

/// A property with its accessors. The grammar lists accessors on lines of their own as separate members.
#[derive(Clone, Copy)]
pub struct Property<'t> {
    syntax: Syntax<'t>,
    variable: Syntax<'t>,
    getter: Option<Syntax<'t>>,
    setter: Option<Syntax<'t>>,
    /// Whether the property declares a setter, even one without a body such as `private set`.
    is_guarded: bool,
}

impl<'t> Property<'t> {
    /// The property that `members[0]` declares, with the accessors that follow it.
    pub fn at(members: &[Syntax<'t>]) -> Option<Self> {
        let (&syntax, rest) = members.split_first().filter(|(first, _)| first.kind() == "property_declaration")?;
        let following = rest.iter().copied().take_while(|next| matches!(next.kind(), "getter" | "setter"));
        let accessor = |kind| {
            let mut all = syntax.children().chain(following.clone());
            all.find(|it| it.kind() == kind && it.child("function_body").is_some())
        };
        let variable = syntax.child("variable_declaration")?;
        let is_guarded = syntax.children().chain(following.clone()).any(|it| it.kind() == "setter");
        Some(Property { syntax, variable, is_guarded, getter: accessor("getter"), setter: accessor("setter") })
    }

    /// The name of the variable that holds the property's value.
    fn field(self) -> Sym {
        let name = declared(self.variable).0;
        if self.getter.is_some() { sym(&format!("{name}$field")) } else { name }
    }
}

/// The modifiers of a property's variable. `is_in_open_type` says whether its class may have subtypes. A property that
/// a subtype may override counts as abstract, even with a value.
pub fn field_modifiers(declaration: Syntax, is_in_open_type: bool) -> Modifiers {
    let prefix = Prefix::of(declaration);
    let is_read_only = declaration.child("binding_pattern_kind").is_some_and(|kind| kind.text() == "val");
    if prefix.has("abstract") || prefix.has("open") || (is_in_open_type && prefix.has("override")) {
        if is_read_only { Modifiers::ABSTRACT } else { Modifiers::ABSTRACT | Modifiers::ASSIGNABLE }
    } else if is_read_only {
        Modifiers::FINAL
    } else {
        Modifiers::empty()
    }
}

impl<'t> Lowerer<'t> {
    /// Declares a property's variable in `owner`, with the extra modifiers `implied`. Returns the statement that
    /// initialises the variable, or `None` if the property has no initial value.
    pub(super) fn property_field(
        &mut self,
        property: Property<'t>,
        owner: Parent,
        implied: Modifiers,
    ) -> Option<NodeId> {
        let syntax = property.syntax;
        let prefix = Prefix::of(property.syntax);
        let value = self.initial_value(syntax);
        if value.is_none() && property.getter.is_some() {
            return None;
        }
        let (is_open, is_bare) = owner.as_type().map_or((false, false), |ty| {
            let TypeDecl { kind, modifiers, .. } = *self.builder.type_decl(ty);
            (!modifiers.contains(Modifiers::FINAL), kind == TypeKind::Interface)
        });
        let implied = if property.is_guarded { implied | Modifiers::GUARDED } else { implied };
        let field = Var {
            name: property.field(),
            visibility: prefix.visibility(),
            modifiers: implied | if is_bare { Modifiers::ABSTRACT } else { field_modifiers(syntax, is_open) },
            annotations: self.annotations(prefix.annotations()),
            ty: written_type(property.variable),
            origin: value.map_or(Origin::None, Origin::Value),
            ..Var::default()
        };
        let name = field.name;
        let var =
            self.builder.declare_in(owner, field, DeclSpan { whole: syntax.span(), ..declared(property.variable).1 });
        if owner == Parent::TOP_LEVEL {
            let names = [name, accessor_name(name, FunctionKind::Getter)];
            self.builder.code().globals.extend(names.map(|name| (name, Binding::Var(var))));
        }
        value.is_some().then(|| self.add(Node::Let { vars: Box::new([var]), value }, syntax))
    }

    /// Lowers a property's initial value: the expression after `=`, or the value that its delegate returns.
    pub(super) fn initial_value(&mut self, declaration: Syntax<'t>) -> Option<NodeId> {
        let Some(clause) = declaration.child("property_delegate") else {
            return after(declaration, "=").map(|value| self.expression(value));
        };
        let delegate = parts(clause).next()?;
        let suffix =
            delegate.child("call_suffix").filter(|_| parts(delegate).next().is_some_and(|it| it.text() == "lazy"));
        let node = match suffix.and_then(|suffix| suffix.child("annotated_lambda")?.child("lambda_literal")) {
            Some(lambda) => Node::Call { callee: self.lambda(lambda, sym("lazy"), None), args: Box::default() },
            None => {
                let object = self.expression(delegate);
                let callee = self.add(Node::Member { object, name: sym("getValue") }, delegate);
                Node::Call { callee, args: [(); 2].map(|()| self.add(Node::Other(Box::default()), clause)).into() }
            }
        };
        Some(self.add(node, clause))
    }

    pub(super) fn accessors(&mut self, property: Property<'t>, implied: Modifiers) {
        let (prefix, (name, span)) = (Prefix::of(property.syntax), declared(property.variable));
        let written = [(property.getter, FunctionKind::Getter, "get"), (property.setter, FunctionKind::Setter, "set")];
        for (syntax, kind, target) in written {
            let Some(syntax) = syntax else { continue };
            let own = Prefix::of(syntax);
            let is_getter = kind == FunctionKind::Getter;
            let annotations = prefix.annotations().filter(|&it| use_site(it) == Some(target)).chain(own.annotations());
            let function = Function {
                name,
                other_name: prefix.jvm_name(Some(target)).or(own.jvm_name(None)).or(Some(accessor_name(name, kind))),
                kind,
                visibility: prefix.visibility().min(own.visibility()),
                modifiers: implied | prefix.modifiers(),
                annotations: self.annotations(annotations),
                type_params: type_params(property.syntax),
                returns: if is_getter { written_type(property.variable) } else { Some(super::functions::unit()) },
                ..Function::default()
            };
            let span = if is_getter {
                DeclSpan { whole: property.syntax.span().cover(syntax.span()), ..span }
            } else {
                declared(syntax).1
            };
            let id = self.open_function(function, name, span);
            self.declare_receiver(id, property.syntax);
            if let Some(value) = syntax.child("parameter_with_optional_type") {
                self.declare_parameters(id, &[Parameter { syntax: value, prefix: Prefix::of(value), default: None }]);
                let value = self.builder.function(id).params[0];
                self.builder.var(value).ty = written_type(property.variable);
            }
            let outer = self.backing_field.replace(property.field());
            self.close_function(id, syntax.child("function_body"), Vec::new());
            self.backing_field = outer;
        }
    }
}
