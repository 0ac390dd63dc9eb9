//! The values that tests put into a limited field, parameter or schema.

use itertools::Itertools;
use lacuna_ir::{
    Binding, FileId, FuncKey, Modifiers, Node, NodeId, NodeKey, Origin, Parent, Shape, Sym, TypeKey, TypeKind, UnaryOp,
    VarId, VarKey,
};
use lacuna_language::rules::MemberLookup;
use lacuna_language::validation::SchemaCall;

use super::{Holder, Limit, Part};
use crate::cases::{Coverage, Gap};
use crate::eval::Value;
use crate::resolve::{Callee, Symbol, Ty};
use crate::test_model::look_up;

/// A source of values for a limited field, parameter or schema.
enum Feed {
    Expression(NodeKey),
    /// The named field of an expression.
    FieldOf(NodeKey, Sym),
    Parameter(FuncKey, usize),
    /// An expression that is parsed by a sub-schema, this many fields below the root.
    Part(NodeKey, usize),
    /// A decoder or a framework, whose data Lacuna does not follow.
    Unknown,
}

impl Coverage<'_> {
    pub fn of_limit(&self, limit: &Limit) -> Gap {
        let (file, feeds) = match limit.holder {
            Holder::Field(field) => (field.file, self.field_feeds(field)),
            Holder::Parameter(function, position) => (function.file, vec![Feed::Parameter(function, position)]),
            Holder::Schema(schema) => (schema.file, self.schema_feeds(schema, &limit.path)),
        };
        let evaluator = self.evaluator;
        let given = |feed: &Feed| match *feed {
            Feed::Expression(node) | Feed::Part(node, _) => evaluator.constant(node),
            Feed::FieldOf(node, name) => evaluator.field(&evaluator.constant(node), name),
            Feed::Parameter(function, position) => evaluator.parameter(function, position),
            Feed::Unknown => Value::UNKNOWN,
        };
        let values = feeds.iter().flat_map(|feed| {
            let rest = &limit.path[if let Feed::Part(_, depth) = *feed { depth } else { 0 }..];
            self.explored(|| self.limited(given(feed), rest, limit, file))
        });
        self.gap(&limit.cases, &values.collect::<Vec<_>>(), file)
    }

    /// The values that `limit` applies to, found by following `path` into `value`: numbers, or lengths for a limit on
    /// length. A path through a list gives one for each element, and an absent value gives none.
    fn limited(&self, value: Value, path: &[Part], limit: &Limit, file: FileId) -> Vec<Value> {
        match (path, value.as_list()) {
            _ if value.is_absent() => Vec::new(),
            ([], _) if limit.is_length => vec![self.evaluator.length(&value, file)],
            // A schema may coerce a string to a number.
            ([], _) => vec![value.as_text().and_then(|text| text.parse().ok()).map_or(value, Value::number)],
            (&[Part::Field(name), ref rest @ ..], _) => {
                self.limited(self.evaluator.field(&value, name), rest, limit, file)
            }
            ([Part::Element, rest @ ..], Some(items)) => {
                items.iter().flat_map(|item| self.limited(item.clone(), rest, limit, file)).collect()
            }
            ([Part::Element, ..], None) => vec![Value::pending([&value])],
        }
    }

    /// The nodes that tests reach, in the files that use the file `used`.
    fn running_nodes(&self, used: FileId) -> impl Iterator<Item = NodeKey> {
        self.index.users(used).flat_map(move |file| {
            let code = self.evaluator.resolver.code(file);
            let runs: Vec<_> = code.function_ids().map(|function| self.index.is_reached(file.at(function))).collect();
            code.node_ids().filter(move |&node| runs[code.owner(node).index()]).map(move |node| file.at(node))
        })
    }

    fn schema_feeds(&self, schema: VarKey, path: &[Part]) -> Vec<Feed> {
        let resolver = self.evaluator.resolver;
        let table = resolver.program.language(schema.file).validation.schema;
        let feed = |mut used: NodeKey| {
            let code = resolver.code(used.file);
            let mut depth = 0;
            // `schema.shape.title` is the schema of that one field.
            while let Some((shape, field)) = code.ancestors(used.id).next_tuple()
                && code[shape].last_name().is_some_and(|name| name == "shape")
                && let Node::Member { name, .. } = code[field]
            {
                if path.get(depth) != Some(&Part::Field(name)) {
                    return None;
                }
                (used, depth) = (used.to(field), depth + 1);
            }
            let call = code.ancestors(used.id).nth(1).filter(|&call| code.receiver(call) == Some(used.id));
            let parse = call.filter(|&call| look_up(resolver, used.to(call), table) == Some(SchemaCall::Parses));
            let given = parse.and_then(|call| code.arguments(call).first());
            Some(given.map_or(Feed::Unknown, |&given| Feed::Part(used.to(given), depth)))
        };
        let is_use = |&node: &NodeKey| {
            resolver[node].last_name().is_some() && resolver.symbol(node) == Some(Symbol::Var(schema))
        };
        self.running_nodes(schema.file).filter(is_use).filter_map(feed).collect()
    }

    /// Whether another file that uses the file `used` has a word of validation, or a base class that may do it.
    fn may_be_validated(&self, used: FileId) -> bool {
        let program = self.evaluator.resolver.program;
        self.index.users(used).filter(|&file| file != used).any(|file| {
            let has_base = program.role(file).is_test_code()
                && program.code(file).types.iter().any(|ty| !ty.supertypes.is_empty());
            has_base || ["alidat", "@Valid", "iolation"].iter().any(|word| program.source(file).text.contains(word))
        })
    }

    fn field_feeds(&self, field: VarKey) -> Vec<Feed> {
        let resolver = self.evaluator.resolver;
        let Parent::Type(owner) = resolver[field].parent else { return vec![Feed::Unknown] };
        let mut feeds: Vec<_> =
            self.running_nodes(field.file).flat_map(|node| self.writes(node, field, field.to(owner))).collect();
        // The implicit members of a record, and generated ones, store the parameter that is named like the field.
        let code = resolver.code(field.file);
        for function in code.function_ids().filter(|&function| self.index.is_reached(field.to(function))) {
            let is_inside = code.scopes(code[function].parent).any(|scope| scope == Parent::Type(owner));
            let stores = |&param: &VarId| {
                let is_implied =
                    code[function].modifiers.contains(Modifiers::SYNTHETIC) || code[owner].kind == TypeKind::Record;
                code[field.id].origin == Origin::Var(param)
                    || (is_inside && is_implied && code[param].name == code[field.id].name)
            };
            feeds.extend(
                code[function]
                    .params
                    .iter()
                    .position(stores)
                    .map(|position| Feed::Parameter(field.to(function), position)),
            );
        }
        // Where only a validator reads a field's annotations, building an object checks nothing by itself.
        if resolver.semantics(field.file).overloads && !self.may_be_validated(field.file) {
            feeds.retain(|feed| matches!(feed, Feed::Unknown));
        }
        let semantics = resolver.semantics(field.file);
        if self.index.is_built_by_framework(field.to(owner))
            && (!semantics.typing.erased || semantics.objects.classes_are_values)
        {
            feeds.push(Feed::Unknown);
        }
        feeds
    }

    /// The values that `node` may store in `field`, which belongs to the type `owner`.
    fn writes(&self, node: NodeKey, field: VarKey, owner: TypeKey) -> Vec<Feed> {
        let resolver = self.evaluator.resolver;
        let (code, name) = (resolver.code(node.file), resolver[field].name);
        let is_owner = |ty: &Ty| ty.declaration().is_some_and(|ty| resolver.inherits(ty, owner));
        let is_owner_or_class = |part: NodeId| match resolver.ty(node.to(part)) {
            Ty::Class(ty) => resolver.inherits(ty, owner),
            ty => is_owner(&ty),
        };
        match &code[node.id] {
            &Node::Assign { target, op, value } if code[target].last_name() == Some(name) => {
                let is_it = resolver.symbol(node.to(target)).is_none_or(|symbol| symbol == Symbol::Var(field));
                is_it
                    .then(|| if op.is_some() { Feed::Unknown } else { Feed::Expression(node.to(value)) })
                    .into_iter()
                    .collect()
            }
            // A class that is called with its fields by name may get them from anywhere else too.
            Node::New { args, .. }
                if resolver.semantics(node.file).calls.constructs_by_call && is_owner(&resolver.ty(node)) =>
            {
                let is_spread = args.iter().any(|&arg| matches!(code[arg], Node::Spread(_)));
                let given = code.named_argument(node.id, &name).map(|value| Feed::Expression(node.to(value)));
                given.into_iter().chain(is_spread.then_some(Feed::Unknown)).collect()
            }
            Node::Name { .. } | Node::Member { .. }
                if resolver.semantics(node.file).objects.classes_are_values
                    && let Ty::Class(class) = resolver.ty(node)
                    && self.holds(&Ty::instance(class), owner, 0)
                    && !(code.is_callee(node.id) && resolver.inherits(class, owner)) =>
            {
                vec![Feed::Unknown]
            }
            Node::Composite { shape: Shape::Typed, .. } if resolver.ty(node).declaration() == Some(owner) => {
                vec![Feed::FieldOf(node, name)]
            }
            // A pointer that may be filled by a decoder, as in `decode(&request)`.
            &Node::Unary { op: UnaryOp::AddressOf, operand }
                if matches!(code[operand], Node::Name { .. })
                    && self.holds(&resolver.ty(node.to(operand)), owner, 0)
                    && !is_filled_literal(&resolver[resolver.follow_aliases(node.to(operand))]) =>
            {
                vec![Feed::Unknown]
            }
            // A handler's parameter, which a framework fills from the request.
            &Node::Name { binding: Some(Binding::Var(var)), .. }
                if matches!(code[var].origin, Origin::Argument(_))
                    && !code[var].annotations.is_empty()
                    && self.holds(&resolver.ty(node), owner, 0) =>
            {
                vec![Feed::Unknown]
            }
            // A library call that fills an object: `Object.assign(dto, values)`, `plainToInstance(Dto, values)` or
            // `validateValue(Dto.class, "name", value)`.
            Node::Call { args, .. }
                if let [first, rest @ ..] = &args[..]
                    && !rest.is_empty()
                    && matches!(resolver.callee(node), Callee::Library(_))
                    && is_owner_or_class(*first) =>
            {
                match *rest {
                    [key, value, ..] if code[key].as_text() == Some(&name) => vec![Feed::Expression(node.to(value))],
                    _ if resolver.semantics(node.file).objects.member_lookup == MemberLookup::ByName => {
                        rest.iter().map(|&values| Feed::FieldOf(node.to(values), name)).collect()
                    }
                    _ => Vec::new(),
                }
            }
            _ => Vec::new(),
        }
    }

    /// Whether a value of type `ty` is an instance of `owner`, or contains one.
    fn holds(&self, ty: &Ty, owner: TypeKey, depth: usize) -> bool {
        const MAX_NESTING: usize = 3;
        let resolver = self.evaluator.resolver;
        let element = resolver.contents(owner.file, ty).map(|contents| contents.1);
        element.as_ref().unwrap_or(ty).declaration().is_some_and(|outer| {
            let mut fields = resolver[outer].fields.iter().map(|&field| resolver.var_ty(outer.to(field)));
            resolver.inherits(outer, owner)
                || (depth < MAX_NESTING && fields.any(|field| self.holds(&field, owner, depth + 1)))
        })
    }
}

fn is_filled_literal(node: &Node) -> bool {
    matches!(node, Node::Composite { items, .. } if !items.is_empty())
}
