//! Writes out the constructor that `dataclass`, attrs, `NamedTuple` or pydantic generates. A pydantic model's also
//! checks the limits of its fields, so that a test is given values which the model accepts.

use itertools::Itertools;

use super::calls::arguments;
use super::types::metadata;
use super::{
    BinaryOp, Binding, Function, FunctionKind, Literal, Lowerer, Modifiers, Node, NodeId, Origin, Syntax, TypeId,
    UnaryOp, Var, VarId, keyword, last_name, sym,
};

const DECORATORS: [&str; 4] = ["dataclass", "define", "frozen", "mutable"];
const MODELS: [&str; 3] = ["BaseModel", "BaseSettings", "SQLModel"];

/// The keywords of `Field` that set a limit, each with the comparison that valid values pass, and whether that is of
/// their length.
const LIMITS: [(&str, BinaryOp, bool); 6] = [
    ("gt", BinaryOp::Greater, false),
    ("ge", BinaryOp::GreaterOrEqual, false),
    ("lt", BinaryOp::Less, false),
    ("le", BinaryOp::LessOrEqual, false),
    ("min_length", BinaryOp::GreaterOrEqual, true),
    ("max_length", BinaryOp::LessOrEqual, true),
];
/// The other keywords of `Field` that change nothing about how a model is built.
const PLAIN_KEYWORDS: [&str; 9] =
    ["default", "default_factory", "description", "title", "examples", "example", "repr", "compare", "index"];

#[derive(Clone, Default)]
pub struct DataClass<'t> {
    fields: Vec<DataField<'t>>,
    /// The class is a pydantic model.
    validates: bool,
}

#[derive(Clone, Copy)]
pub struct DataField<'t> {
    pub name: Syntax<'t>,
    pub hint: Option<Syntax<'t>>,
    pub value: Option<Syntax<'t>>,
}

impl<'t> DataClass<'t> {
    /// Adds a field. One that is declared again keeps its place.
    pub fn add(&mut self, field: DataField<'t>) {
        match self.fields.iter_mut().find(|earlier| earlier.name.text() == field.name.text()) {
            Some(earlier) => *earlier = field,
            None => self.fields.push(field),
        }
    }
}

impl<'t> DataField<'t> {
    /// The call that describes the field in place of a default, such as `field(default=1)`.
    pub fn specification(self) -> Option<Syntax<'t>> {
        self.value.filter(|&value| value.kind() == "call" && matches!(last_name(value), "field" | "Field"))
    }

    pub fn specifications(self) -> Vec<Syntax<'t>> {
        self.hint.map(metadata).unwrap_or_default().into_iter().chain(self.specification()).collect()
    }
}

impl<'t> Lowerer<'t> {
    /// What a class inherits, if it is a data class. Only the bases in the same file are known.
    pub(super) fn data_class(&self, decorators: &[Syntax<'t>], bases: &[Syntax<'t>]) -> Option<DataClass<'t>> {
        let mut data =
            DataClass { fields: Vec::new(), validates: bases.iter().any(|&it| MODELS.contains(&last_name(it))) };
        for inherited in bases.iter().rev().filter_map(|base| self.data_fields.get(&sym(last_name(*base)))) {
            data.validates |= inherited.validates;
            inherited.fields.iter().for_each(|&field| data.add(field));
        }
        let is_decorated = decorators.iter().any(|&decorator| DECORATORS.contains(&last_name(decorator)));
        (data.validates || is_decorated || bases.iter().any(|&base| last_name(base) == "NamedTuple")).then_some(data)
    }

    pub(super) fn add_generated_constructor(&mut self, class: TypeId, data: DataClass<'t>, name: Syntax<'t>) {
        self.data_fields.insert(name.sym(), data.clone());
        let members = std::mem::take(&mut self.scope().names);
        if members.contains_key(&sym("__init__")) {
            return;
        }
        let modifiers = Modifiers::SYNTHETIC;
        let header = Function { name: name.sym(), kind: FunctionKind::Constructor, modifiers, ..Function::default() };
        let id = self.builder.open_function(header, name.span().into());
        let (mut params, mut statements) = (Vec::new(), Vec::new());
        for &field in &data.fields {
            let default = self.default_of(field);
            let is_parameter =
                field.specification().and_then(|call| keyword(call, "init")).is_none_or(|it| it.kind() != "false")
                    && !(data.validates && field.name.text().starts_with('_'));
            let value = if is_parameter {
                let param = self.generated_parameter(field, default, params.len() as u16);
                params.push(param);
                statements.extend(data.validates.then(|| self.checks(field, param)).into_iter().flatten());
                Some(self.read(param, field.name))
            } else {
                default
            };
            statements.extend(value.map(|value| self.store(field.name, value)));
        }
        statements.extend(self.validator_calls(class, &data, name));
        if members.contains_key(&sym("__post_init__")) {
            let this = self.add(Node::This, name);
            statements.push(self.call_method(this, "__post_init__", [], name));
        }
        self.builder.function(id).params = params.into();
        self.builder.function(id).body = Some(self.add(Node::Block(statements.into()), name));
        self.builder.close();
    }

    fn generated_parameter(&mut self, field: DataField<'t>, default: Option<NodeId>, position: u16) -> VarId {
        let mut modifiers = Modifiers::NAMED;
        modifiers.set(Modifiers::OPTIONAL, default.is_some());
        let ty = field.hint.map(|hint| self.type_ref(hint));
        let var = Var {
            name: field.name.sym(),
            ty,
            default,
            modifiers,
            origin: Origin::Argument(position),
            ..Var::default()
        };
        self.builder.declare(var, field.name.span())
    }

    fn default_of(&mut self, field: DataField<'t>) -> Option<NodeId> {
        let Some(call) = field.specification() else { return field.value.map(|value| self.expression(value)) };
        if let Some(factory) = keyword(call, "default_factory").or(keyword(call, "factory")) {
            let callee = self.expression(factory);
            return Some(self.add(Node::Call { callee, args: [].into() }, factory));
        }
        let first = arguments(call).first().copied().filter(|first| first.kind() != "keyword_argument");
        keyword(call, "default").or(first).filter(|it| it.kind() != "ellipsis").map(|value| self.expression(value))
    }

    fn store(&mut self, name: Syntax<'t>, value: NodeId) -> NodeId {
        let object = self.add(Node::This, name);
        let target = self.add(Node::Member { object, name: name.sym() }, name);
        self.add(Node::Assign { target, op: None, value }, name)
    }

    /// A statement that fails for each limit of a field, and one that cannot be followed for any other rule.
    fn checks(&mut self, field: DataField<'t>, param: VarId) -> Vec<NodeId> {
        let options = field.specifications().into_iter().flat_map(arguments);
        let options = options.filter_map(|option| option.field("name").zip(option.field("value"))).collect_vec();
        let check = |(key, limit): (Syntax<'t>, Syntax<'t>)| {
            let Some(&(_, op, is_length)) = LIMITS.iter().find(|known| known.0 == key.text()) else {
                return self.add(Node::Other([].into()), key);
            };
            let value = self.read(param, key);
            let left = if is_length { self.call_built_in("len", [value], key) } else { value };
            let right = self.expression(limit);
            let operand = self.add(Node::Binary { op, left, right }, key);
            let is_outside = self.add(Node::Unary { op: UnaryOp::Not, operand }, key);
            let (left, right) = (self.read(param, key), self.add(Node::Literal(Literal::Null), key));
            let is_given = self.add(Node::Binary { op: BinaryOp::NotEqual, left, right }, key);
            let condition = self.add(Node::Binary { op: BinaryOp::And, left: is_given, right: is_outside }, key);
            let never = self.add(Node::Literal(Literal::Bool(false)), key);
            let then = self.add(Node::Assert { condition: never, message: None }, key);
            self.add(Node::If { condition, then, otherwise: None }, key)
        };
        options.into_iter().filter(|option| !PLAIN_KEYWORDS.contains(&option.0.text())).map(check).collect()
    }

    /// Passes each field through its `field_validator`. What other validators do is left unknown.
    fn validator_calls(&mut self, class: TypeId, data: &DataClass<'t>, at: Syntax<'t>) -> Vec<NodeId> {
        let code = self.builder.code();
        let mut validators = Vec::new();
        for method in code[class].functions.iter().map(|&id| &code[id]) {
            for &annotation in &method.annotations {
                let Node::Annotation { target, args } = &code[annotation] else { continue };
                if code[*target].last_name().is_some_and(|name| name.ends_with("validator")) {
                    let names = args.iter().filter_map(|&arg| code[arg].as_text().map(sym)).collect_vec();
                    validators.push((method.name, if method.params.len() == 1 { names } else { Vec::new() }));
                }
            }
        }
        let mut statements = Vec::new();
        for (method, names) in validators {
            let fields = data.fields.iter().filter(|field| names.contains(&field.name.sym())).collect_vec();
            statements.extend(fields.is_empty().then(|| self.add(Node::Other([].into()), at)));
            for field in fields {
                let owner = self.add(Node::Name { name: at.sym(), binding: Some(Binding::Type(class)) }, at);
                let object = self.add(Node::This, at);
                let given = self.add(Node::Member { object, name: field.name.sym() }, at);
                let checked = self.call_method(owner, &method, [given], at);
                statements.push(self.store(field.name, checked));
            }
        }
        statements
    }
}
