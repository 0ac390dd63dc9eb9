//! Renders values and types as TypeScript expressions.

use itertools::Itertools;
use lacuna_ir::{Literal, Named, PlanType, PrimitiveKind, Term};
use lacuna_language::render::{RenderResult, SetUp, comma_separated, decimal, short_text, unwritable};

use super::imports::Imports;
use super::stubs::ITSELF;
use super::style::Style;

/// A list of up to this many equal items is written item by item, which is shorter than `Array(n).fill(item)`.
const MAX_SPELLED_ITEMS: usize = 3;

#[derive(Clone)]
pub struct TermRenderer<'a> {
    pub imports: Imports<'a>,
    pub style: &'a Style,
    pub set_up: SetUp,
}

impl TermRenderer<'_> {
    pub fn named(&mut self, name: &Named, type_only: bool) -> RenderResult {
        let Some((first, rest)) = name.path.split_first() else { return unwritable("a value without a name") };
        let top = self.imports.name(&name.home, first, type_only)?;
        Ok(rest.iter().fold(top, |owner, name| self.member(&owner, name)))
    }

    pub(super) fn member(&self, owner: &str, name: &str) -> String {
        if is_identifier(name) { format!("{owner}.{name}") } else { format!("{owner}[{}]", self.style.text(name)) }
    }

    pub(super) fn ty(&mut self, ty: &PlanType) -> RenderResult {
        Ok(match ty {
            PlanType::Primitive(primitive) => primitive.name.into(),
            PlanType::Named { name, args, .. } => self.named(name, true)? + &self.type_args(args)?,
            PlanType::List(element) => self.ty(element)? + "[]",
            PlanType::Map(key, value) => format!("Record<{}, {}>", self.ty(key)?, self.ty(value)?),
            _ => "unknown".into(),
        })
    }

    fn type_args(&mut self, args: &[PlanType]) -> RenderResult {
        if args.is_empty() || args.contains(&PlanType::Unnamed) || !self.style.has_types {
            return Ok(String::new());
        }
        Ok(format!("<{}>", comma_separated(args, |arg| self.ty(arg))?))
    }

    /// Renders a term. `columns` are the variables that hold a table's columns.
    pub fn term(&mut self, term: &Term, columns: &[String]) -> RenderResult {
        Ok(match term {
            Term::Variable(column) => return columns.get(*column).cloned().map_or_else(|| unwritable("a column"), Ok),
            Term::Literal { value, ty } => self.literal(value, ty)?,
            Term::Constant(name) => self.named(name, false)?,
            Term::TextOfLength(length) => match short_text(*length) {
                Some(short) => self.style.text(&short),
                None => format!("{}.repeat({length})", self.style.text("a")),
            },
            Term::List { ty, items } => {
                let array = format!("[{}]", self.terms(items, columns)?);
                self.collection(ty, array)?
            }
            Term::Repeated { ty, item, count } => {
                let array = match *count {
                    count @ ..=MAX_SPELLED_ITEMS => {
                        format!("[{}]", self.terms(&vec![(**item).clone(); count], columns)?)
                    }
                    count => format!("{}({count}).fill({})", self.imports.global("Array"), self.term(item, columns)?),
                };
                if *count > 1 && is_set(ty) {
                    return unwritable("a set of equal items");
                } else {
                    self.collection(ty, array)?
                }
            }
            Term::EmptyMap(PlanType::Named { name, .. }) if name.last().ends_with("Map") => {
                format!("new {}()", self.imports.global("Map"))
            }
            Term::EmptyMap(_) => "{}".into(),
            Term::Map { ty, entries } => self.map(ty, entries, columns)?,
            Term::Local { .. } => self.local(term, columns)?,
            Term::Mock { ty, members } => self.mock(ty, members, columns)?,
            Term::Record { fields, .. } => {
                let entries: Vec<_> = fields
                    .iter()
                    .map(|(key, value)| self.term(value, columns).map(|value| (key.as_str(), value)))
                    .try_collect()?;
                self.object(entries)
            }
            Term::Zero(_) => "undefined".into(),
            Term::New { ty: PlanType::Named { name, args: type_args, .. }, args, .. } => {
                format!(
                    "new {}{}({})",
                    self.named(name, false)?,
                    self.type_args(type_args)?,
                    self.terms(args, columns)?
                )
            }
            Term::Call { function, type_args, args } => {
                format!(
                    "{}{}({})",
                    self.named(function, false)?,
                    self.type_args(type_args)?,
                    self.terms(args, columns)?
                )
            }
            Term::Method { receiver, name, args, .. } if *name == ITSELF => {
                format!("{}({})", self.term(receiver, columns)?, self.terms(args, columns)?)
            }
            Term::Method { receiver, name, type_args, args } => {
                let receiver = self.term(receiver, columns)?;
                format!(
                    "{}{}({})",
                    self.member(&receiver, name),
                    self.type_args(type_args)?,
                    self.terms(args, columns)?
                )
            }
            Term::Property { receiver, name } => {
                let receiver = self.term(receiver, columns)?;
                self.member(&receiver, name)
            }
            Term::Spread(list) => match &**list {
                Term::List { items, .. } => self.terms(items, columns)?,
                Term::Repeated { item, count: count @ ..=MAX_SPELLED_ITEMS, .. } => {
                    self.terms(&vec![(**item).clone(); *count], columns)?
                }
                _ => format!("...{}", self.term(list, columns)?),
            },
            Term::Lambda { results, .. } => self.arrow(results, false, columns)?,
            Term::Fake { methods, .. } => {
                let entries = methods.iter().map(|method| {
                    self.arrow(&method.results, method.is_async, columns).map(|arrow| (method.name.as_str(), arrow))
                });
                let entries: Vec<_> = entries.try_collect()?;
                self.object(entries)
            }
            Term::Request(request) => self.request(request)?,
            Term::Written(code) => code.clone(),
            Term::HelperCall(helper) => self.helped(helper)?,
            Term::New { .. }
            | Term::Injected(..)
            | Term::AddressOf(_)
            | Term::Checked(_)
            | Term::Duration { .. }
            | Term::Any(_)
            | Term::Argument { .. } => {
                return unwritable("a kind of value");
            }
        })
    }

    fn terms(&mut self, terms: &[Term], columns: &[String]) -> RenderResult {
        let parts: Vec<String> = terms.iter().map(|term| self.term(term, columns)).try_collect()?;
        // A spread of an empty list renders as nothing.
        Ok(parts.iter().filter(|part| !part.is_empty()).join(", "))
    }

    pub fn object(&self, entries: Vec<(&str, String)>) -> String {
        let entry = |(key, value): &(&str, String)| match is_identifier(key) {
            true if key == value && !matches!(*key, "true" | "false" | "null") => value.clone(),
            true => format!("{key}: {value}"),
            false => format!("{}: {value}", self.style.text(key)),
        };
        if entries.is_empty() { "{}".into() } else { format!("{{ {} }}", entries.iter().map(entry).join(", ")) }
    }

    fn collection(&mut self, ty: &PlanType, array: String) -> RenderResult {
        Ok(match ty {
            _ if is_set(ty) => format!("new {}({array})", self.imports.global("Set")),
            PlanType::Named { name, kind: None, .. }
                if name.last().ends_with("Array") && name.last().contains(char::is_numeric) =>
            {
                format!("new {}({array})", self.named(name, false)?)
            }
            _ => array,
        })
    }

    fn arrow(&mut self, results: &[(PlanType, Term)], is_async: bool, columns: &[String]) -> RenderResult {
        let body = match results.first().map(|result| self.term(&result.1, columns)).transpose()? {
            Some(value) if value.starts_with('{') => format!("({value})"),
            Some(value) => value,
            None => "{}".into(),
        };
        Ok(format!("{}() => {body}", if is_async { "async " } else { "" }))
    }

    fn literal(&self, value: &Literal, ty: &PlanType) -> RenderResult {
        let is_big = matches!(ty, PlanType::Primitive(primitive) if primitive.kind == PrimitiveKind::BigInt);
        Ok(match value {
            Literal::Null => "null".into(),
            Literal::Undefined => "undefined".into(),
            Literal::Bool(value) => value.to_string(),
            Literal::Int { value, long } => format!("{value}{}", if is_big || *long { "n" } else { "" }),
            Literal::Float { value, .. } => decimal(*value)?.trim_end_matches(".0").into(),
            Literal::Char(value) => self.style.text(&value.to_string()),
            Literal::Text(value) => self.style.text(value),
        })
    }
}

fn is_set(ty: &PlanType) -> bool {
    matches!(ty, PlanType::Named { name, kind: None, .. } if name.last().ends_with("Set"))
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_numeric())
        && name.chars().all(|next| next.is_alphanumeric() || "_$".contains(next))
}
