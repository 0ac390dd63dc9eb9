//! Works out the strings that an expression may evaluate to, with holes for the parts that are unknown.

use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_ir::{BinaryOp, FuncKey, Literal, Node, NodeId, NodeKey, Origin, Shape, Step, Sym, VarKey};
use regex::Regex;

use crate::index::web::HOLE;
use crate::resolve::{Callee, Resolver, Symbol, simple_name};

/// A field of a format string, such as `{0}`.
static FIELD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{[^{}]*\}").expect("a valid pattern"));

const MAX_TEXTS: usize = 256;
const MAX_DEPTH: u32 = 12;

pub struct PossibleStrings<'a, 'p> {
    pub resolver: &'a Resolver<'p>,
    /// The parameters whose values are known, each with the argument that was passed for it.
    pub arguments: &'a [(VarKey, NodeKey)],
}

pub fn hole() -> Vec<String> {
    vec![HOLE.into()]
}

impl PossibleStrings<'_, '_> {
    pub fn of(&self, node: NodeKey) -> Vec<String> {
        self.texts(node, 0)
    }

    fn texts(&self, node: NodeKey, depth: u32) -> Vec<String> {
        let texts: Vec<_> =
            self.sources(node, depth).into_iter().flat_map(|source| self.spelled(source, depth + 1)).collect();
        if texts.is_empty() || texts.len() > MAX_TEXTS { hole() } else { texts }
    }

    fn spelled(&self, node: NodeKey, depth: u32) -> Vec<String> {
        let of = |child: &NodeId| self.texts(node.to(*child), depth);
        match (&self.resolver[node], self.resolver.symbol(node)) {
            _ if depth > MAX_DEPTH => hole(),
            (Node::Literal(Literal::Text(text)), _) => vec![text.to_string()],
            (Node::Literal(Literal::Int { value, .. }), _) => vec![value.to_string()],
            (Node::Binary { op: BinaryOp::Add, left, right }, _) => concatenate([of(left), of(right)]),
            (Node::Binary { op: BinaryOp::Remainder, left, .. }, _) => without_verbs(of(left)),
            (Node::Template(parts), _) => concatenate(parts.iter().map(of)),
            (Node::Composite { shape: Shape::List, items, .. }, _) => items.iter().flat_map(of).collect(),
            (Node::Call { callee, args }, _) => match (self.resolver.callee(node), &self.resolver[node.to(*callee)]) {
                (Callee::Library(path), &Node::Member { object, .. }) if simple_name(path) == "formatted" => {
                    without_verbs(of(&object))
                }
                (Callee::Library(path), &Node::Member { object, .. }) if path == "str.format" => {
                    let value = |field: &str, position: usize| {
                        let named = args.iter().find_map(|&arg| match self.resolver[node.to(arg)] {
                            Node::Entry { key, value } => {
                                self.resolver.program.text(node.to(key)).eq(field).then_some(value)
                            }
                            _ => None,
                        });
                        let position = if field.is_empty() { Some(position) } else { field.parse().ok() };
                        named.or_else(|| args.get(position?).copied()).map_or_else(hole, |arg| of(&arg))
                    };
                    of(&object).iter().flat_map(|format| with_fields(format, value)).collect()
                }
                (Callee::Library(path), _) if ["Sprintf", "format", "create"].contains(&simple_name(path)) => {
                    args.first().map(of).map_or_else(hole, without_verbs)
                }
                (Callee::Functions { candidates, .. }, _) if candidates.len() == 1 => {
                    self.returned(candidates[0], args.iter().map(|&arg| node.to(arg)), depth)
                }
                _ => hole(),
            },
            // A library's constant for an HTTP method is named after it.
            (_, Some(Symbol::Library(path))) => {
                lacuna_language::web::http_method(simple_name(path)).map_or_else(hole, |method| vec![method.into()])
            }
            _ => hole(),
        }
    }

    /// The strings that a helper returns, if its body is a single `return`.
    fn returned(&self, helper: FuncKey, args: impl Iterator<Item = NodeKey>, depth: u32) -> Vec<String> {
        let code = self.resolver.body(helper);
        let &[only] = code.statements(helper.id) else { return hole() };
        let Node::Return(Some(value)) = code[only] else { return hole() };
        let passed = code[helper.id].params.iter().map(|&param| helper.to(param)).zip(args);
        let arguments: Vec<_> = passed.chain(self.arguments.iter().copied()).collect();
        PossibleStrings { arguments: &arguments, ..*self }.texts(helper.to(value), depth + 1)
    }

    /// The expressions that a node may get its value from, following variables, parameters and the rows of a table.
    pub fn sources(&self, node: NodeKey, depth: u32) -> Vec<NodeKey> {
        let behind = match (&self.resolver[node], self.resolver.symbol(node)) {
            _ if depth > MAX_DEPTH => None,
            (&Node::If { then, otherwise: Some(otherwise), .. }, _) => Some(vec![node.to(then), node.to(otherwise)]),
            (&Node::Cast { value, .. }, _) => Some(vec![node.to(value)]),
            (_, Some(Symbol::Value(value))) => Some(vec![value]),
            (&Node::Member { object, name }, symbol) => match symbol {
                Some(Symbol::Var(var)) if self.resolver.fixed_value(var).is_some() => self.values_of(var, depth),
                _ => self
                    .sources(node.to(object), depth + 1)
                    .into_iter()
                    .map(|row| self.field(row, name, symbol))
                    .collect(),
            },
            (_, Some(Symbol::Var(var))) => self.values_of(var, depth),
            _ => None,
        };
        match behind {
            Some(nodes) if nodes.len() <= MAX_TEXTS => {
                nodes.into_iter().flat_map(|inner| self.sources(inner, depth + 1)).collect()
            }
            _ => vec![node],
        }
    }

    fn values_of(&self, var: VarKey, depth: u32) -> Option<Vec<NodeKey>> {
        if let Some(value) = self
            .arguments
            .iter()
            .find(|known| known.0 == var)
            .map(|known| known.1)
            .or_else(|| self.resolver.fixed_value(var))
        {
            return Some(vec![value]);
        }
        let code = self.resolver.code_of_var(var);
        let Origin::Element(collection) = code[var.id].origin else { return None };
        let mut rows = Vec::new();
        for table in self.sources(var.to(collection), depth + 1) {
            let Node::Composite { items, .. } = &self.resolver[table] else { return None };
            rows.extend(items.iter().map(|&item| match self.resolver[table.to(item)] {
                Node::Entry { value, .. } => table.to(value),
                _ => table.to(item),
            }));
        }
        let take = |row: NodeKey, step: &Step| match (*step, &self.resolver[row]) {
            (Step::Field(name), _) => self.field(row, name, None),
            (Step::Position(position), Node::Composite { items, .. }) => Some(row.to(*items.get(position as usize)?)),
            _ => None,
        };
        rows.into_iter().map(|row| code[var.id].path.iter().try_fold(row, take)).collect()
    }

    /// The value of the field `name` in the literal `row`. It is found by its key, or in a literal without keys, by the
    /// position of the field's `declaration`.
    fn field(&self, row: NodeKey, name: Sym, declaration: Option<Symbol>) -> Option<NodeKey> {
        self.resolver.entry(row, name).or_else(|| {
            let (Node::Composite { items, .. }, Some(Symbol::Var(field))) = (&self.resolver[row], declaration) else {
                return None;
            };
            let fields = &self.resolver[field.to(self.resolver[field].parent.as_type()?)].fields;
            let item = row.to(*items.get(fields.iter().position(|&other| other == field.id)?)?);
            (!matches!(self.resolver[item], Node::Entry { .. })).then_some(item)
        })
    }
}

fn concatenate(parts: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    parts.into_iter().fold(vec![String::new()], |starts, ends| match starts.len() * ends.len() {
        ..=MAX_TEXTS => starts.iter().cartesian_product(&ends).map(|(start, end)| format!("{start}{end}")).collect(),
        _ => hole(),
    })
}

/// Replaces each field of a format string with `value` of the text between its braces and of its position.
fn with_fields(format: &str, value: impl Fn(&str, usize) -> Vec<String>) -> Vec<String> {
    let texts = FIELD.split(format).map(|text| vec![text.to_owned()]);
    let fields = FIELD.find_iter(format).enumerate();
    concatenate(texts.interleave(fields.map(|(at, field)| value(field.as_str().trim_matches(['{', '}']), at))))
}

/// Replaces each `%s` or other verb of a format string with a hole.
fn without_verbs(formats: Vec<String>) -> Vec<String> {
    let fill = |format: &String| {
        let mut parts = format.split('%');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |text, part| format!("{text}{HOLE}{}", part.get(1..).unwrap_or_default()))
    };
    formats.iter().map(fill).collect()
}
