//! Reads the constraints in annotations, struct tags and schemas into a [`Shape`].

use lacuna_ir::text::Span;
use lacuna_ir::{
    Binding, FileId, FuncKey, Literal, Modifiers, Node, NodeId, NodeKey, PrimitiveKind, Sym, TypeKind, VarKey,
    Visibility, sym,
};
use lacuna_language::validation::{Rule, Validation};
use lacuna_semantic::cases::limits::{tag_bound, written_bound};
use lacuna_semantic::eval::{Evaluator, Value};
use lacuna_semantic::resolve::{Callee, Resolver, Ty, alternatives};
use regex::RegexBuilder;

use super::shape::{Form, Shape};

/// How deeply nested structs are followed.
const MAX_NESTING: usize = 4;
/// How many chained or nested calls of a schema are followed.
const MAX_CALLS: usize = 64;

pub struct ShapeReader<'a> {
    evaluator: &'a Evaluator<'a>,
    resolver: &'a Resolver<'a>,
    file: FileId,
    pub table: &'static Validation,
}

impl<'a> ShapeReader<'a> {
    pub fn new(evaluator: &'a Evaluator<'a>, file: FileId) -> Self {
        let resolver = evaluator.resolver;
        ShapeReader { evaluator, resolver, file, table: resolver.program.language(file).validation }
    }

    pub fn annotated(&self, field: VarKey) -> Shape {
        let code = self.resolver.code(field.file);
        let mut shape = Shape::of(self.resolver.var_ty(field));
        for at in code[field.id].annotations.iter().map(|&annotation| field.to(annotation)) {
            let paths = self.resolver.library_annotations(at);
            let is_composed = paths.len() > 1;
            // Among star imports, prefer a package that has a rule of this name.
            let rules =
                paths.into_iter().flat_map(alternatives).filter_map(|path| Some((path, (self.table.rule)(&path)?)));
            let Some((path, rule)) = rules.min_by_key(|found| found.1 == Rule::Unknown) else { continue };
            let has_groups = code.named_argument(at.id, "groups").is_some();
            let rule = if is_composed || has_groups { Rule::Unknown } else { rule };
            if shape.library.is_empty() {
                shape.library = path;
            }
            let is_for_each =
                code.arguments(at.id).iter().any(|&options| self.resolver.entry(at.to(options), sym("each")).is_some());
            self.apply(if is_for_each { self.elements(&mut shape) } else { &mut shape }, path, rule, at);
        }
        let written =
            self.resolver.program.source(field.file).slice(self.resolver.program.spans(field.file)[field.id].whole);
        if written.contains("<@") {
            shape.doubt = Some("its elements have rules of their own".into());
        }
        shape
    }

    fn elements<'s>(&self, list: &'s mut Shape) -> &'s mut Shape {
        if !matches!(list.form, Form::List(_)) {
            let element = self.resolver.contents(self.file, &list.ty).unwrap_or_default().1;
            list.form = Form::List(Box::new(Shape::of(element)));
        }
        match list.form {
            Form::List(ref mut element) => element,
            _ => list,
        }
    }

    /// Adds to `shape` the constraint of the annotation or schema call at `at`, whose library path is `path`.
    fn apply(&self, shape: &mut Shape, path: Sym, rule: Rule, at: NodeKey) {
        let code = self.resolver.code(at.file);
        let mut is_understood = self.apply_plain(shape, rule);
        for (accepts, limit) in
            (self.table.bounds)(&path).iter().filter_map(|&bound| written_bound(self.evaluator, bound, at))
        {
            match limit.as_float().or_else(|| limit.as_text()?.parse().ok()) {
                Some(limit) => shape.bounds.push((accepts, limit)),
                None => is_understood = false,
            }
        }
        match rule {
            Rule::Pattern { key, is_whole } => {
                let pattern =
                    code.named_argument(at.id, key).and_then(|pattern| self.pattern(at.to(pattern), is_whole));
                is_understood = pattern.is_some();
                shape.patterns.extend(pattern);
            }
            Rule::OneOf => {
                let first = code.arguments(at.id).first().and_then(|&values| self.first_value(at.to(values)));
                is_understood = first.is_some();
                shape.form = first.map_or(Form::Plain, Form::Exactly);
            }
            _ => {}
        }
        if !is_understood {
            let name = path
                .rsplit('.')
                .next()
                .filter(|name| !name.is_empty())
                .map_or("a rule".into(), |name| format!("`{name}`"));
            shape.doubt.get_or_insert(format!("what {name} accepts is not known"));
        }
    }

    /// Adds a rule that takes no arguments. Returns false if the rule is unknown or depends on its arguments.
    fn apply_plain(&self, shape: &mut Shape, rule: Rule) -> bool {
        match rule {
            Rule::Optional => (shape.is_optional, shape.refinements) = (true, None),
            Rule::Wraps => shape.refinements = None,
            Rule::Required => shape.is_required = true,
            Rule::NotEmpty => shape.takes_zero = Some(false),
            Rule::Whole => shape.is_whole = true,
            Rule::Format(start, letter, end) => shape.format = Some((start, letter, end)),
            Rule::Example(text) => shape.form = Form::Exactly(Literal::Text(text.into())),
            Rule::Refines => shape.refinements = shape.refinements.map(|count| count + 1),
            Rule::Unknown => shape.refinements = None,
            _ => {}
        }
        !matches!(rule, Rule::Unknown | Rule::Refines | Rule::Pattern { .. } | Rule::OneOf)
    }

    fn pattern(&self, node: NodeKey, is_whole: bool) -> Option<regex::Regex> {
        let node = self.resolver.follow_aliases(node);
        let text = |node: NodeKey| self.evaluator.constant(node).as_text().map(str::to_owned);
        let (source, flags) = match &self.resolver[node] {
            Node::New { args, .. } => {
                (text(node.to(*args.first()?))?, args.get(1).and_then(|&flags| text(node.to(flags))))
            }
            _ => (text(node)?, None),
        };
        let source = if is_whole { format!("^(?:{source})$") } else { source };
        RegexBuilder::new(&source).case_insensitive(flags.is_some_and(|flags| flags.contains('i'))).build().ok()
    }

    /// One allowed value: the value of `node` itself, the first element of a list, or the first constant of an enum.
    fn first_value(&self, node: NodeKey) -> Option<Literal> {
        let value = match self.resolver.ty(node) {
            Ty::Class(ty) => self.evaluator.variant_value(self.resolver.variants(&Ty::instance(ty))?.first()?),
            _ => self.evaluator.constant(node),
        };
        Some(match value.as_list().and_then(|items| items.first()).unwrap_or(&value).plain() {
            Value::Text(text) => Literal::Text((**text).into()),
            Value::Int(whole) => Literal::int(i64::try_from(*whole).ok()?),
            Value::Bool(flag) => Literal::Bool(*flag),
            _ => return None,
        })
    }

    pub fn schema_in(&self, var: VarKey) -> Shape {
        self.resolver.fixed_value(var).map_or_else(unknown_schema, |node| self.schema(node, 0))
    }

    fn schema(&self, node: NodeKey, calls: usize) -> Shape {
        let node = self.resolver.follow_aliases(node);
        let code = self.resolver.code(node.file);
        if let Node::Cast { value, .. } = code[node.id] {
            return self.schema(node.to(value), calls + 1);
        }
        let (Callee::Library(path), ..MAX_CALLS) = (self.resolver.callee(node), calls) else { return unknown_schema() };
        let rule = (self.table.rule)(&path).unwrap_or(Rule::Unknown);
        let part = |part: NodeId| self.schema(node.to(part), calls + 1);
        let before = code.receiver(node.id).filter(|_| path.contains("()")).map(part);
        let args = code.arguments(node.id);
        let text = self.resolver.primitive(self.file, PrimitiveKind::Text);
        let fresh = |ty: Ty| Shape { library: path, ..Shape::of(ty) };
        let mut shape = match (rule, before, args) {
            (Rule::List, Some(element), _) => Shape { form: Form::List(Box::new(element)), ..fresh(Ty::list(text)) },
            (Rule::List, None, &[element, ..]) => {
                Shape { form: Form::List(Box::new(part(element))), ..fresh(Ty::list(text)) }
            }
            (Rule::Object, before, &[fields, ..]) => {
                self.with_fields(before.unwrap_or_else(|| fresh(Ty::Unknown)), node.to(fields), calls)
            }
            (Rule::AnyOf, None, &[.., options])
                if let Node::Composite { items, .. } = &code[options]
                    && !items.is_empty() =>
            {
                Shape { refinements: None, ..part(items[0]) }
            }
            (_, Some(before), _) => before,
            (Rule::Optional | Rule::Wraps, None, &[inner, ..]) => part(inner),
            (Rule::Number | Rule::Whole, ..) => fresh(self.resolver.primitive(self.file, PrimitiveKind::Number)),
            (Rule::Flag, ..) => fresh(self.resolver.primitive(self.file, PrimitiveKind::Bool)),
            (Rule::AnyOf, ..) => unknown_schema(),
            _ => fresh(text),
        };
        if let (Rule::Partial, Form::Object(fields), []) = (rule, &mut shape.form, args) {
            fields.iter_mut().for_each(|field| _ = self.apply_plain(&mut field.1, Rule::Optional));
        }
        self.apply(&mut shape, path, rule, node);
        shape
    }

    /// Adds fields to an object schema. `source` is a literal with a schema for each field, or another object schema.
    /// `calls` counts the schema calls that were already followed.
    fn with_fields(&self, mut object: Shape, source: NodeKey, calls: usize) -> Shape {
        let source = self.resolver.follow_aliases(source);
        let code = self.resolver.code(source.file);
        let mut fields = if let Form::Object(fields) = std::mem::take(&mut object.form) { fields } else { Vec::new() };
        let added = match &code[source.id] {
            Node::Composite { items, .. } => items
                .iter()
                .map(|&item| match code[item] {
                    Node::Entry { key, value } => {
                        Some((sym(code[key].as_text()?), self.schema(source.to(value), calls + 1)))
                    }
                    _ => None,
                })
                .collect(),
            _ if let Form::Object(fields) = self.schema(source, calls + 1).form => {
                fields.into_iter().map(Some).collect()
            }
            _ => vec![None],
        };
        for field in added {
            match field {
                Some(field) => {
                    fields.retain(|known| known.0 != field.0);
                    fields.push(field);
                }
                None => object.doubt = Some("some of the schema's fields are not known".into()),
            }
        }
        Shape { form: Form::Object(fields), ..object }
    }

    /// The key of the field's struct tag that contains `span`, or else of its first validation tag.
    pub fn tag_at(&self, field: VarKey, span: Span) -> Option<Sym> {
        let spans = self.resolver.program.spans(field.file);
        let mut tags = self.table.tags.iter().filter_map(|&key| Some((sym(key), self.tag(field, key)?.0)));
        tags.clone().find(|tag| spans[tag.1].contains(span)).or_else(|| tags.next()).map(|tag| tag.0)
    }

    fn tag(&self, field: VarKey, key: &str) -> Option<(NodeId, &'a str)> {
        let code = self.resolver.code(field.file);
        code[field.id].annotations.iter().find_map(|&tag| match &code[tag] {
            Node::Annotation { target, args } if code[*target].last_name()? == key => {
                Some((tag, code[*args.first()?].as_text()?))
            }
            _ => None,
        })
    }

    /// The shape of a type, from the struct tags with the key `key`, such as `validate`. A nested struct is validated
    /// even if the field that holds it has no tag.
    pub fn tagged(&self, ty: &Ty, key: Sym, depth: usize) -> Shape {
        let mut shape = Shape::of(ty.clone());
        if let Some(declared) =
            ty.declaration().filter(|&ty| self.resolver[ty].kind == TypeKind::Struct && depth < MAX_NESTING)
        {
            let fields = self.resolver[declared].fields.iter().map(|&field| declared.to(field));
            let seen = fields.filter(|&field| {
                self.resolver[field].visibility == Visibility::Public
                    || self.resolver[field].modifiers.contains(Modifiers::EMBEDDED)
            });
            shape.form = Form::Object(
                seen.map(|field| (self.resolver[field].name, self.tagged_field(field, key, depth))).collect(),
            );
        }
        shape
    }

    fn tagged_field(&self, field: VarKey, key: Sym, depth: usize) -> Shape {
        let rules = self.tag(field, &key).map_or("", |tag| tag.1);
        self.with_rules(&self.resolver.var_ty(field), &rules.split(',').collect::<Vec<_>>(), key, depth)
    }

    fn with_rules(&self, ty: &Ty, rules: &[&str], key: Sym, depth: usize) -> Shape {
        let mut shape = self.tagged(ty, key, depth + 1);
        // The validator treats a pointer, a slice or a map as omitted only if it is nil, and any other value if it is
        // zero.
        let is_scalar = !matches!(self.evaluator.representation(ty), Ty::Pointer(_) | Ty::List(_) | Ty::Map(..));
        let mut is_demanding = false;
        for (position, written) in rules.iter().enumerate() {
            let (name, argument) = written.split_once('=').unwrap_or((written, ""));
            match (tag_bound(name).zip(argument.parse().ok()), (self.table.rule)(name).unwrap_or(Rule::Unknown)) {
                (Some(bound), _) => shape.bounds.push(bound),
                _ if name == "dive" => {
                    let element = self.resolver.contents(self.file, ty).unwrap_or_default().1;
                    shape.form = Form::List(Box::new(self.with_rules(&element, &rules[position + 1..], key, depth)));
                    break;
                }
                (_, Rule::Optional) => (shape.is_optional, shape.takes_zero) = (true, is_scalar.then_some(true)),
                (_, Rule::NotEmpty) if !is_scalar => is_demanding = true,
                (_, Rule::OneOf) if !argument.contains(['\'', '|']) => {
                    shape.form = Form::Exactly(Literal::Text(argument.split(' ').next().unwrap_or_default().into()));
                    is_demanding = true;
                }
                (_, rule) if self.apply_plain(&mut shape, rule) => is_demanding |= !name.is_empty(),
                _ => shape.doubt = Some(format!("what `{name}` accepts is not known")),
            }
        }
        let is_pointer = matches!(ty, Ty::Pointer(_));
        let needs_value = |(_, field): &(Sym, Shape)| !field.is_optional || field.doubt.is_some();
        let needs_parts = !is_pointer && matches!(&shape.form, Form::Object(fields) if fields.iter().any(needs_value));
        let takes_nothing = shape.takes(0.0) && (!is_pointer || shape.bounds.is_empty());
        shape.is_optional |= !is_demanding && !needs_parts && takes_nothing;
        shape
    }

    /// Whether a method only calls the validator, as `func (o Order) Validate() error { return validate.Struct(o) }`
    /// does.
    pub fn only_validates(&self, method: FuncKey) -> bool {
        let code = self.resolver.code(method.file);
        let (&[only], []) = (code.statements(method.id), &code[method.id].params[..]) else { return false };
        let Node::Return(Some(call)) = code[only] else { return false };
        let Node::Call { callee, args } = &code[call] else { return false };
        let [argument] = args[..] else { return false };
        let Node::Name { binding: Some(Binding::Var(var)), .. } = code[argument] else { return false };
        code[*callee].last_name().is_some_and(|name| name == "Struct") && Some(var) == code[method.id].receiver
    }
}

fn unknown_schema() -> Shape {
    Shape { doubt: Some("a part of the schema is not known".into()), ..Shape::default() }
}
