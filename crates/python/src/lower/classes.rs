//! Lowers classes. A field is declared by an assignment in the class's body, or by one to an attribute of `self`.

use itertools::Itertools;

use super::data_classes::{DataClass, DataField};
use super::{
    Binding, FunctionKind, Literal, Lowerer, Modifiers, Node, NodeId, Origin, Parent, Scope, Sym, Syntax, TypeDecl,
    TypeId, TypeKind, TypeRef, Var, declares, first_part, last_name, parts, sym, visibility,
};

/// Bases that only say what kind of class follows, and give it no members that matter.
const MARKER_BASES: [&str; 6] = ["object", "ABC", "Generic", "Protocol", "NamedTuple", "TypedDict"];

/// What has been seen of a class whose body is being lowered.
pub struct OpenClass<'t> {
    assignments: Vec<AttributeAssignment<'t>>,
    data: Option<DataClass<'t>>,
}

/// An assignment to an attribute of `self`.
struct AttributeAssignment<'t> {
    name: Syntax<'t>,
    hint: Option<TypeRef>,
    /// `None` if the attribute gets only a part of the value.
    value: Option<NodeId>,
    /// The constructor's parameter that the value is, if it is one.
    parameter: Option<super::VarId>,
}

impl<'t> Lowerer<'t> {
    pub(super) fn class(&mut self, syntax: Syntax<'t>, decorators: &[Syntax<'t>], whole: Syntax<'t>) -> Option<TypeId> {
        let name = syntax.field("name")?;
        let arguments = syntax.field("superclasses").into_iter().flat_map(parts).collect_vec();
        let (options, bases): (Vec<_>, Vec<_>) = arguments.iter().partition(|it| it.kind() == "keyword_argument");
        let mut header = self.header(name, &bases);
        let annotations = decorators.iter().map(|&it| self.outside_members(|this| this.annotation(it)));
        header.annotations = annotations.collect();
        let data = self.data_class(decorators, &bases);

        let id = self.builder.open_type(header, declares(name, whole));
        // A metaclass, and a base that a call computes, run when the class is defined.
        for computed in options.into_iter().chain(bases.into_iter().filter(|base| base.kind() == "call")) {
            self.builder.open_initializer(id, true);
            let value = self.expression(computed.field("value").unwrap_or(computed));
            let statement = self.add(Node::Other([value].into()), computed);
            self.builder.close_initializer(statement);
        }
        self.scopes.push(Scope::new(Parent::Type(id), self.builder.depth()));
        self.classes.push(OpenClass { assignments: Vec::new(), data });
        syntax.field("body").into_iter().for_each(|body| self.members(id, body));
        let OpenClass { assignments, data } = self.classes.pop()?;
        self.declare_attributes(id, assignments);
        data.into_iter().for_each(|data| self.add_generated_constructor(id, data, name));
        self.scopes.pop();
        self.builder.close();

        let code = self.builder.code();
        if code[id].functions.iter().any(|&method| code[method].modifiers.contains(Modifiers::ABSTRACT)) {
            self.builder.type_decl(id).modifiers |= Modifiers::ABSTRACT;
        }
        self.bind(name.sym(), Binding::Type(id));
        Some(id)
    }

    fn header(&mut self, name: Syntax<'t>, bases: &[Syntax<'t>]) -> TypeDecl {
        let has_base = |names: &[&str]| bases.iter().any(|&base| names.contains(&last_name(base)));
        let kind = match () {
            () if has_base(&["Enum", "IntEnum", "StrEnum", "TextChoices", "IntegerChoices"]) => TypeKind::Enum,
            () if has_base(&["Protocol"]) => TypeKind::Interface,
            () if has_base(&["TypedDict"]) => TypeKind::Alias,
            () => TypeKind::Class,
        };
        let entries = TypeRef::Map { key: Box::new(TypeRef::named(sym("str"))), value: Box::new(TypeRef::Unknown) };
        let supertypes = bases.iter().filter(|&&base| !MARKER_BASES.contains(&last_name(base)));
        TypeDecl {
            name: name.sym(),
            kind,
            visibility: visibility(name.text()),
            modifiers: Modifiers::STATIC,
            supertypes: supertypes.map(|&base| self.base(base)).collect(),
            underlying: (kind == TypeKind::Alias).then_some(entries),
            ..TypeDecl::default()
        }
    }

    /// A base class keeps its name, even where a hint of that name would be read as a list or a map.
    fn base(&mut self, base: Syntax<'t>) -> TypeRef {
        match (self.type_ref(base), super::dotted(base.field("value").unwrap_or(base))) {
            (TypeRef::List(_) | TypeRef::Map { .. }, Some(path)) => {
                TypeRef::Named { path: path.into(), args: [].into() }
            }
            (ty, _) => ty,
        }
    }

    fn members(&mut self, class: TypeId, body: Syntax<'t>) {
        for statement in body.children() {
            let mut statements = Vec::new();
            let assignment = first_part(statement).filter(|it| it.kind() == "assignment");
            match assignment.and_then(|assignment| Some((assignment, assignment.field("left")?))) {
                Some((assignment, name)) if name.kind() == "identifier" => self.field(class, name, assignment),
                _ if statement.kind().ends_with("_definition") => statements.extend(self.definition(statement, body)),
                // A method that exists only under a condition is a member all the same.
                _ if statement.kind() == "if_statement" => {
                    let clauses = statement.fields("alternative").chain([statement]);
                    clauses.filter_map(|it| it.child("block")).for_each(|block| self.members(class, block));
                }
                _ => self.outside_members(|this| this.statement(statement, body, &mut statements)),
            }
            self.leftover_errors(statement, &mut statements);
            if !statements.is_empty() {
                self.builder.open_initializer(class, true);
                self.builder.close_initializer_with(statements);
            }
        }
    }

    fn field(&mut self, class: TypeId, name: Syntax<'t>, assignment: Syntax<'t>) {
        let (hint, written) = (assignment.field("type"), assignment.field("right"));
        if let Some(marks) = written.filter(|_| name.text() == "pytestmark") {
            let marks = self.outside_members(|this| this.marks(marks));
            let annotations = &mut self.builder.type_decl(class).annotations;
            *annotations = [annotations.to_vec(), marks].concat().into();
            return;
        }
        let is_of_class = hint.is_none_or(|hint| matches!(last_name(hint), "ClassVar" | "Final"));
        let is_data = !is_of_class && self.classes.last().is_some_and(|open| open.data.is_some());
        let mut var = Var { name: name.sym(), visibility: visibility(name.text()), ..Var::default() };
        var.ty = hint.map(|hint| self.type_ref(hint));
        var.modifiers.set(Modifiers::STATIC, written.is_some() && !is_data);
        var.modifiers.set(Modifiers::FINAL, written.is_some() && !is_data && !name.text().contains(char::is_lowercase));
        // A subclass or an instance may give the attribute another value.
        var.modifiers.set(Modifiers::ASSIGNABLE, var.modifiers == Modifiers::STATIC);
        let declaration = self.builder.type_decl(class);
        if declaration.kind == TypeKind::Enum && written.is_some() && !name.text().starts_with('_') {
            var.modifiers |= Modifiers::VARIANT | Modifiers::FINAL;
            var.ty = Some(TypeRef::named(declaration.name));
        }
        let field = DataField { name, hint, value: written };
        if !is_of_class {
            let calls = field.specifications().into_iter();
            var.annotations = calls.map(|call| self.outside_members(|this| this.annotation(call))).collect();
        }
        let id = self.builder.declare(var, declares(name, assignment));
        match self.classes.last_mut().and_then(|open| open.data.as_mut()).filter(|_| is_data) {
            Some(data) => data.add(field),
            None if let Some(written) = written.filter(|_| is_of_class || field.specification().is_none()) => {
                self.builder.open_initializer(class, true);
                let value = self
                    .expression(written.field("right").filter(|_| written.kind() == "assignment").unwrap_or(written));
                self.builder.var(id).origin = Origin::Value(value);
                let statement = self.add(Node::Let { vars: [id].into(), value: Some(value) }, assignment);
                self.builder.close_initializer(statement);
            }
            None => {}
        }
        self.bind(name.sym(), Binding::Var(id));
    }

    /// Notes an assignment, if its target is an attribute of `self`.
    pub(super) fn note_attribute(&mut self, target: Syntax<'t>, hint: Option<Syntax<'t>>, value: Option<NodeId>) {
        let Some((object, name)) = target.field("object").zip(target.field("attribute")) else { return };
        if object.kind() != "identifier" || !self.is_receiver(object.sym()) {
            return;
        }
        let owner = self.scope().owner;
        let is_in_constructor = matches!(owner, Parent::Function(method)
            if self.builder.function(method).kind == FunctionKind::Constructor);
        let parameter = match value.map(|value| self.builder.node(value).clone()) {
            Some(Node::Name { name, .. }) if is_in_constructor => self.parameter_named(name),
            _ => None,
        };
        let hint = hint.map(|hint| self.type_ref(hint));
        if let Some(class) = self.classes.last_mut() {
            class.assignments.push(AttributeAssignment { name, hint, value, parameter });
        }
    }

    fn parameter_named(&mut self, name: Sym) -> Option<super::VarId> {
        let &Binding::Var(var) = self.scope().names.get(&name)? else { return None };
        matches!(self.builder.var(var).origin, Origin::Argument(_)).then_some(var)
    }

    /// Declares a field for each attribute that methods assign to. If it gets only one value apart from `None`, its
    /// type can be inferred from that.
    fn declare_attributes(&mut self, class: TypeId, assignments: Vec<AttributeAssignment<'t>>) {
        let by_name = assignments.iter().into_group_map_by(|assignment| assignment.name.sym());
        for name in assignments.iter().map(|assignment| assignment.name).unique_by(|name| name.sym()) {
            let all = &by_name[&name.sym()];
            let is_none = |value| *self.builder.node(value) == Node::Literal(Literal::Null);
            let only = all.iter().filter(|it| !it.value.is_some_and(is_none)).exactly_one().ok();
            let parameter = only.and_then(|only| only.parameter).filter(|_| all.len() == 1);
            let origin = parameter.map(Origin::Var).or(only.and_then(|only| only.value).map(Origin::Value));
            let hint = all.iter().find_map(|assignment| assignment.hint.clone());
            let ty = hint.or_else(|| self.builder.var(parameter?).ty.clone());
            let var = Var { name: name.sym(), visibility: visibility(name.text()), ty, ..Var::default() };
            match self.scope().names.get(&name.sym()).copied() {
                None => drop(self.builder.declare_in(
                    Parent::Type(class),
                    Var { origin: origin.unwrap_or_default(), ..var },
                    name.span(),
                )),
                Some(Binding::Var(field)) if self.builder.var(field).modifiers.contains(Modifiers::STATIC) => {
                    self.builder.var(field).modifiers.remove(Modifiers::FINAL);
                    self.builder.var(field).modifiers |= Modifiers::ASSIGNABLE;
                }
                Some(_) => {}
            }
        }
    }
}
