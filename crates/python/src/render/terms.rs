//! Renders the values of a test.

use itertools::Itertools;
use lacuna_ir::{Literal, Named, PlanType, Preparation, PrimitiveKind, Sym, Term};
use lacuna_language::render::{
    MAX_SPELLED_ITEMS, RenderResult, comma_separated, decimal, quoted, short_text, unicode_escape, unwritable,
};

use super::{KEYWORDS, TestRenderer};
use crate::is_among;

impl TestRenderer<'_> {
    pub(super) fn term(&mut self, term: &Term) -> RenderResult {
        Ok(match term {
            Term::Variable(position) => self.variables.get(*position).cloned().ok_or("a value has no name")?,
            Term::Literal { value, ty } => self.literal(value, ty)?,
            Term::Written(code) => code.clone(),
            Term::Constant(name) => self.imports.named(name)?,
            Term::TextOfLength(length) => match short_text(*length) {
                Some(text) => self.string(&text),
                None => format!("{} * {length}", self.string("a")),
            },
            Term::List { ty, items } => collection(ty, &self.terms(items)?, items.len()),
            Term::Repeated { ty, item, count } if *count <= MAX_SPELLED_ITEMS => {
                collection(ty, &vec![self.term(item)?; *count].join(", "), *count)
            }
            Term::Repeated { ty, item, count } if !is_named(ty, "set") => {
                format!("{} * {count}", collection(ty, &self.term(item)?, 1))
            }
            Term::EmptyMap(_) => "{}".into(),
            Term::Map { entries, .. } => {
                let entry = |(key, value): &(Term, Term)| Ok(format!("{}: {}", self.term(key)?, self.term(value)?));
                format!("{{{}}}", comma_separated(entries, entry)?)
            }
            Term::Record { ty: PlanType::Map(..), fields } => {
                let entry = |(key, value): &(Sym, Term)| Ok(format!("{}: {}", self.string(key), self.term(value)?));
                format!("{{{}}}", comma_separated(fields, entry)?)
            }
            Term::Record { fields, .. } => {
                let class = self.imports.member("types", "SimpleNamespace");
                format!("{class}({})", self.keywords(fields)?)
            }
            Term::Zero(_) => "None".into(),
            Term::Call { function, .. } if function.last().ends_with("__") => {
                return unwritable("a direct call of a special function");
            }
            Term::New { ty: PlanType::Named { name, .. }, args, .. } | Term::Call { function: name, args, .. } => {
                format!("{}({})", self.imports.named(name)?, self.terms(args)?)
            }
            Term::Method { receiver, name, args, .. } => self.method(receiver, name, args)?,
            Term::Property { receiver, name } => format!("{}.{name}", self.term(receiver)?),
            Term::Spread(items) => format!("*{}", self.term(items)?),
            Term::Argument { name, value } => format!("{name}={}", self.term(value)?),
            Term::Lambda { results, .. } => match results.first() {
                Some((_, result)) => format!("lambda *_: {}", self.term(result)?),
                None => "lambda *_: None".into(),
            },
            Term::Mock { ty, members } => self.mock_term(ty, members)?,
            Term::Local { name, value, steps, .. } => {
                let value = self.term(value)?;
                let name = self.local(name);
                self.prelude += &format!("{name} = {value}\n");
                for step in steps {
                    let statement = self.preparation(&name, step)?;
                    self.prelude += &statement;
                }
                name
            }
            Term::Duration { nanoseconds } => self.duration(*nanoseconds)?,
            Term::Request(_) => return unwritable("a request"),
            _ => return unwritable("a value of a kind that Python lacks"),
        })
    }

    pub(super) fn terms(&mut self, terms: &[Term]) -> RenderResult {
        comma_separated(terms, |term| self.term(term))
    }

    /// A special method is called through the syntax that it serves.
    fn method(&mut self, receiver: &Term, name: &str, args: &[Term]) -> RenderResult {
        let (receiver, arguments) = (self.term(receiver)?, self.terms(args)?);
        let plain = name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or_default();
        Ok(match (plain, args.len()) {
            ("len" | "str" | "repr" | "bool" | "hash", 0) => format!("{plain}({receiver})"),
            ("call", _) => format!("{receiver}({arguments})"),
            ("getitem", 1) => format!("{receiver}[{arguments}]"),
            ("contains", 1) => format!("({arguments} in {receiver})"),
            (_, _) if !plain.is_empty() => return unwritable("a direct call of a special method"),
            _ => format!("{receiver}.{name}({arguments})"),
        })
    }

    pub(super) fn keywords(&mut self, fields: &[(Sym, Term)]) -> RenderResult {
        comma_separated(fields, |(name, value)| Ok(format!("{}={}", identifier(name)?, self.term(value)?)))
    }

    pub(super) fn preparation(&mut self, object: &str, step: &Preparation) -> RenderResult {
        Ok(match step {
            Preparation::Call(method, args) => format!("{object}.{method}({})\n", self.terms(args)?),
            Preparation::Set(field, value) => format!("{object}.{} = {}\n", identifier(field)?, self.term(value)?),
        })
    }

    /// Uses the other quote for a text that would need more escapes with the usual one, as formatters do.
    pub(super) fn string(&self, text: &str) -> String {
        let (usual, other) = if self.style.quote == '"' { ('"', '\'') } else { ('\'', '"') };
        let quote = if text.matches(usual).count() > text.matches(other).count() { other } else { usual };
        quoted(text, quote, unicode_escape)
    }

    fn literal(&mut self, value: &Literal, ty: &PlanType) -> RenderResult {
        let is_float = matches!(ty, PlanType::Primitive(own) if matches!(own.kind, PrimitiveKind::Float { .. }));
        Ok(match value {
            Literal::Null | Literal::Undefined => "None".into(),
            Literal::Bool(value) => if *value { "True" } else { "False" }.into(),
            Literal::Int { value, .. } if is_float => format!("{value}.0"),
            Literal::Int { value, .. } => value.to_string(),
            Literal::Float { value, .. } => decimal(*value)?,
            Literal::Char(letter) => self.string(&letter.to_string()),
            Literal::Text(text) => self.string(text),
        })
    }

    fn duration(&mut self, nanoseconds: i64) -> RenderResult {
        let units = [
            ("hours", 3_600_000_000_000),
            ("minutes", 60_000_000_000),
            ("seconds", 1_000_000_000),
            ("microseconds", 1000),
        ];
        let Some((unit, size)) = units.into_iter().find(|unit| nanoseconds % unit.1 == 0) else {
            return unwritable("a duration in nanoseconds");
        };
        Ok(format!("{}({unit}={})", self.imports.member("datetime", "timedelta"), nanoseconds / size))
    }
}

pub fn identifier(name: &str) -> Result<&str, String> {
    let is_word = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    let is_valid = is_word && name.starts_with(|first: char| !first.is_numeric()) && !is_among(KEYWORDS, name);
    if is_valid { Ok(name) } else { unwritable(&format!("an attribute named `{name}`")) }
}

pub fn is_named(ty: &PlanType, wanted: &str) -> bool {
    matches!(ty, PlanType::Named { name: Named { path, .. }, .. } if path.iter().exactly_one().is_ok_and(|it| it == wanted))
}

/// The display of a list, a tuple or a set, with `count` items.
pub fn collection(ty: &PlanType, items: &str, count: usize) -> String {
    match count {
        0 if is_named(ty, "set") => "set()".into(),
        _ if is_named(ty, "set") => format!("{{{items}}}"),
        _ if is_named(ty, "frozenset") => format!("frozenset([{items}])"),
        1 if is_named(ty, "tuple") => format!("({items},)"),
        _ if is_named(ty, "tuple") => format!("({items})"),
        _ => format!("[{items}]"),
    }
}
