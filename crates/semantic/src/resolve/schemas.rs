//! Reads the types that zod and TypeBox infer from schemas.
//!
//! ```text
//! const order = z.object({ sku: z.string().min(1), note: z.string().optional() })
//! z.infer<typeof order>          { sku: string; note?: string }
//! ```

use lacuna_ir::{Key, Literal, Node, NodeId, NodeKey, Parent, PrimitiveKind, Sym, TypeRef, sym};

use super::shapes::MAX_DERIVATIONS;
use super::{Resolver, Shape, ShapeField, Space, Symbol, Ty, Tys, simple_name};

/// The generic types that stand for what a schema accepts.
const INFERRING_TYPES: [&str; 3] = ["infer", "output", "Static"];

/// The methods that restrict or describe a schema, and leave its type as it is.
const REFINEMENTS: &str = "min max length int positive nonnegative gt gte lt lte email url uuid cuid regex trim \
    toLowerCase toUpperCase default describe openapi meta refine superRefine strict";

/// The schema expression of a type such as `z.infer<typeof order>`, whose type arguments are `args`.
pub(super) fn schema_of(ty: &Ty, args: &[Ty]) -> Option<NodeKey> {
    let (Ty::Foreign(path, _), &[Ty::Object(schema)]) = (ty, args) else { return None };
    INFERRING_TYPES.contains(&simple_name(*path)).then_some(schema)
}

fn is_refinement(method: &str) -> bool {
    REFINEMENTS.split_whitespace().any(|own| own == method)
}

/// One call in a schema's chain.
struct SchemaCall<'a> {
    /// The schema that the method is called on. `None` for a function of the library.
    receiver: Option<NodeKey>,
    name: Sym,
    args: &'a [NodeId],
    call: NodeKey,
}

impl SchemaCall<'_> {
    fn first(&self) -> Option<NodeKey> {
        self.args.first().map(|&arg| self.call.to(arg))
    }
}

impl Resolver<'_> {
    /// The schema expression, if the written type `path<args>` is inferred from one.
    pub(super) fn inferred_schema(&self, scope: Key<Parent>, path: &[Sym], args: &[TypeRef]) -> Option<NodeKey> {
        let [TypeRef::TypeOf(variable)] = args else { return None };
        if !INFERRING_TYPES.contains(&path.last()?.as_str()) {
            return None;
        }
        let Symbol::Var(schema) = self.path(scope, variable, Space::Value)? else { return None };
        self.fixed_value(schema)
    }

    /// The type of a schema that accepts only strings, numbers or booleans.
    pub(super) fn scalar_of(&self, schema: NodeKey) -> Option<Ty> {
        let (ty, is_optional) = self.schema_type(schema, 0)?;
        (matches!(ty, Ty::Primitive(_)) && !is_optional).then_some(ty)
    }

    fn schema_call(&self, schema: NodeKey) -> Option<SchemaCall<'_>> {
        let call = self.follow_aliases(schema);
        let code = self.code_at(call);
        let Node::Member { object, name } = code[code.callee(call.id)?] else { return None };
        let mut root = object;
        while let Node::Member { object, .. } = code[root] {
            root = object;
        }
        let is_library =
            matches!(code[root], Node::Name { .. }) && matches!(self.symbol(call.to(root)), Some(Symbol::Library(_)));
        let receiver = (!is_library).then_some(call.to(object));
        Some(SchemaCall { receiver, name, args: code.arguments(call.id), call })
    }

    /// The keys and values of an object literal that has nothing else.
    fn literal_entries(&self, literal: NodeKey) -> Option<Vec<(Sym, NodeKey)>> {
        let literal = self.follow_aliases(literal);
        let code = self.code_at(literal);
        let Node::Composite { items, .. } = &code[literal.id] else { return None };
        let entry = |&item: &NodeId| match code[item] {
            Node::Entry { key, value } => Some((sym(code[key].as_text()?), literal.to(value))),
            _ => None,
        };
        items.iter().map(entry).collect()
    }

    /// The fields of the objects that a schema accepts.
    pub(super) fn schema_shape(&self, schema: NodeKey, depth: usize) -> Option<Shape> {
        let call = self.schema_call(schema).filter(|_| depth < MAX_DERIVATIONS)?;
        let mut shape = match call.receiver {
            Some(receiver) => self.schema_shape(receiver, depth + 1)?,
            None => Shape::default(),
        };
        match (call.receiver, call.name.as_str()) {
            (None, "object" | "strictObject" | "Object") | (Some(_), "extend") => {
                for (name, value) in self.literal_entries(call.first()?)? {
                    let (ty, is_optional) = self.schema_type(value, 0).unwrap_or_default();
                    shape.fields.retain(|field| field.name != name);
                    shape.fields.push(ShapeField { name, ty, is_optional });
                }
            }
            (Some(_), "pick" | "omit") => {
                let keys = self.literal_entries(call.first()?)?;
                shape.fields.retain(|field| keys.iter().any(|key| key.0 == field.name) == (call.name == "pick"));
            }
            (Some(_), "partial") if call.args.is_empty() => {
                shape.fields.iter_mut().for_each(|field| field.is_optional = true);
            }
            (Some(_), method) if is_refinement(method) => {}
            _ => return None,
        }
        shape.is_plain = shape.fields.iter().all(|field| field.ty != Ty::Unknown);
        Some(shape)
    }

    /// The type of the values that a schema accepts, and whether a field with that schema may be left out.
    fn schema_type(&self, schema: NodeKey, depth: usize) -> Option<(Ty, bool)> {
        let call = self.schema_call(schema).filter(|_| depth < 2 * MAX_DERIVATIONS)?;
        let inner = || self.schema_type(call.receiver.or(call.first())?, depth + 1);
        let primitive = |kind| self.primitive(schema.file, kind);
        let or_null = |ty: Ty| Some(Ty::any_of([ty, Ty::Primitive(self.semantics(schema.file).primitive("null")?)]));
        let ty = match (call.receiver, call.name.to_lowercase().as_str()) {
            (_, "optional") => return Some((inner()?.0, true)),
            (_, "nullish") => return Some((or_null(inner()?.0)?, true)),
            (_, "nullable") => return inner().and_then(|(ty, is_optional)| Some((or_null(ty)?, is_optional))),
            (_, "array") => Ty::list(inner()?.0),
            (Some(_), "pipe") => return self.schema_type(call.first()?, depth + 1),
            (Some(_), "default") => inner()?.0,
            (Some(_), _) if is_refinement(&call.name) => return inner(),
            (None, "string" | "email" | "url" | "uuid") => primitive(PrimitiveKind::Text),
            (None, "number" | "int" | "integer") => primitive(PrimitiveKind::Number),
            (None, "boolean") => primitive(PrimitiveKind::Bool),
            (None, "date") => Ty::Foreign(sym("Date"), Tys::default()),
            (None, "enum") => {
                let values = call.first()?;
                let Node::Composite { items, .. } = &self[values] else { return None };
                let literal =
                    |&item: &NodeId| Some(Ty::Literal(Literal::Text(self[values.to(item)].as_text()?.into())));
                Ty::any_of(items.iter().map(literal).collect::<Option<Vec<_>>>()?)
            }
            (None, "object" | "strictobject") | (Some(_), "extend" | "pick" | "omit" | "partial") => {
                Ty::Foreign(sym(INFERRING_TYPES[0]), [Ty::Object(call.call)].into())
            }
            _ => return None,
        };
        Some((ty, false))
    }
}
