//! Renders values and types as Java expressions.

use std::fmt::Display;

use itertools::Itertools;
use lacuna_ir::{Home, Literal, Named, PlanType, PrimitiveKind, Sym, Term};
use lacuna_language::render::{
    MAX_SPELLED_ITEMS, RenderResult, SetUp, comma_separated, decimal, quoted, round_duration, short_text,
    unicode_escape, unwritable, whole_units,
};
use lacuna_language::writer::Files;

use super::imports::Imports;
use super::overloads;
use crate::java::staging::field_name;

#[derive(Clone)]
pub struct TermRenderer<'a> {
    pub files: &'a dyn Files,
    pub imports: Imports<'a>,
    pub is_java_8: bool,
    /// The types of a scenario's variables. Empty for any other test.
    pub variable_types: Vec<PlanType>,
    pub set_up: SetUp,
}

pub fn text(text: &str) -> String {
    quoted(text, '"', escape)
}

/// Escapes a character. Java expands Unicode escapes before it reads a literal, so control characters use octal.
fn escape(letter: char) -> String {
    if letter < ' ' { format!("\\{:03o}", letter as u32) } else { unicode_escape(letter) }
}

pub fn kind_of(ty: &PlanType) -> Option<PrimitiveKind> {
    if let PlanType::Primitive(primitive) = ty { Some(primitive.kind) } else { None }
}

pub fn is_unboxed(ty: &PlanType) -> bool {
    matches!(ty, PlanType::Primitive(primitive) if primitive.name.starts_with(char::is_lowercase))
}

impl TermRenderer<'_> {
    pub fn named(&mut self, name: &Named) -> String {
        let Some((first, rest)) = name.path.split_first() else { return String::new() };
        let package = match &name.home {
            Home::Workspace { package, .. } => package.unwrap_or_default().as_str(),
            Home::Library(package) => package,
            Home::Global => "java.lang",
        };
        [self.imports.class(package, first)].into_iter().chain(rest.iter().map(ToString::to_string)).join(".")
    }

    /// A type without its arguments, as a class literal or an array needs it.
    pub fn raw_type(&mut self, ty: &PlanType) -> RenderResult {
        match ty {
            PlanType::Primitive(primitive) if is_unboxed(ty) => Ok(primitive.name.into()),
            PlanType::Primitive(primitive) => Ok(self.imports.class("java.lang", primitive.name)),
            PlanType::Named { name, .. } => Ok(self.named(name)),
            PlanType::List(element) => Ok(self.raw_type(element)? + "[]"),
            _ => unwritable("a type without a name"),
        }
    }

    pub fn ty(&mut self, ty: &PlanType) -> RenderResult {
        match ty {
            PlanType::Named { name, args, .. } => Ok(self.named(name) + &self.type_args(args)?),
            PlanType::List(element) => Ok(self.ty(element)? + "[]"),
            _ => self.raw_type(ty),
        }
    }

    fn type_args(&mut self, args: &[PlanType]) -> RenderResult {
        let spell = |arg: &PlanType| if *arg == PlanType::Unnamed { Ok("?".into()) } else { self.ty(arg) };
        let args: Vec<String> = args.iter().map(spell).try_collect()?;
        Ok(if args.is_empty() { String::new() } else { format!("<{}>", args.join(", ")) })
    }

    /// Renders a term. `columns` are the variables that hold a table's columns.
    pub fn term(&mut self, term: &Term, columns: &[String]) -> RenderResult {
        Ok(match term {
            Term::Variable(column) => return columns.get(*column).cloned().map_or_else(|| unwritable("a column"), Ok),
            Term::Literal { value, ty } => self.literal(value, ty)?,
            Term::Constant(name) => self.named(name),
            Term::TextOfLength(length) => match short_text(*length) {
                Some(short) => text(&short),
                None => self.text_of_length(length),
            },
            Term::List { ty, items } => {
                let items = self.terms(items, columns)?;
                self.collection(ty, &items)?
            }
            Term::Repeated { ty, item, count } => self.repeated(ty, item, *count, columns)?,
            Term::EmptyMap(_) => format!("new {}<>()", self.util("HashMap")),
            Term::Map { entries, .. } => self.map(entries, columns)?,
            Term::Local { .. } => self.local(term, columns)?,
            Term::Mock { ty, members } => self.mock(ty, members, columns)?,
            Term::Zero(ty) => match kind_of(ty).filter(|_| is_unboxed(ty)) {
                Some(PrimitiveKind::Bool) => "false".into(),
                Some(_) => self.literal(&Literal::int(0), ty)?,
                None => self.literal(&Literal::Null, ty)?,
            },
            Term::New { ty, outer, args } => self.construction(ty, outer.as_deref(), args, columns)?,
            Term::Call { function, type_args, args } => {
                let owner = Named { path: function.path[..function.path.len() - 1].into(), ..function.clone() };
                let class = self.named(&owner);
                let type_args = self.type_args(type_args)?;
                let args = self.arguments(Some(&owner), function.last(), args, columns)?;
                format!("{class}.{type_args}{}({args})", function.last())
            }
            Term::Method { receiver, name, type_args, args } => {
                let object = self.term(receiver, columns)?;
                let type_args = self.type_args(type_args)?;
                let class = overloads::class_of(receiver, &self.variable_types).cloned();
                let args = self.arguments(class.as_ref(), *name, args, columns)?;
                format!("{object}.{type_args}{name}({args})")
            }
            Term::Property { receiver, name } => format!("{}.{name}", self.term(receiver, columns)?),
            // Passing the array selects the variadic overload, whereas its items might match another.
            Term::Spread(inner) | Term::Checked(inner) => self.term(inner, columns)?,
            Term::Lambda { params, results, .. } => {
                let (names, body) = self.stub_parameters_and_result(params.len(), results, columns)?;
                let names = if let [only] = &names[..] { only.clone() } else { format!("({})", names.join(", ")) };
                format!("{names} -> {}", body.as_deref().unwrap_or("{}"))
            }
            Term::Fake { ty, methods } => self.fake(term, ty, methods, columns)?,
            Term::Duration { nanoseconds } => {
                let (round, step) = round_duration(*nanoseconds);
                let (count, unit) = whole_units(round, ["Hours", "Minutes", "Seconds", "Millis", "Nanos"]);
                let suffix = if i32::try_from(count).is_ok() { "" } else { "L" };
                let step = match step {
                    -1 => ".minusNanos(1)",
                    1 => ".plusNanos(1)",
                    _ => "",
                };
                match (self.imports.class("java.time", "Duration"), count) {
                    (class, 0) => format!("{class}.ZERO"),
                    (class, _) => format!("{class}.of{unit}({count}{suffix}){step}"),
                }
            }
            Term::Request(request) => self.request(request)?,
            Term::Injected(class, stage) => field_name(class, stage),
            Term::HelperCall(_) => return unwritable("a helper"),
            Term::Written(code) => code.clone(),
            Term::Any(_) => return unwritable("a range of values"),
            Term::Argument { .. } => return unwritable("a named argument"),
            Term::Record { .. } | Term::AddressOf(_) => return unwritable("a struct literal"),
        })
    }

    fn terms(&mut self, terms: &[Term], columns: &[String]) -> RenderResult {
        comma_separated(terms, |term| self.term(term, columns))
    }

    fn arguments(&mut self, class: Option<&Named>, method: Sym, args: &[Term], columns: &[String]) -> RenderResult {
        let is_unambiguous =
            class.is_some_and(|class| overloads::is_unambiguous(self.files, class, method, args.len()));
        comma_separated(args, |arg| match arg {
            Term::Literal { value: Literal::Null, .. } if is_unambiguous => Ok("null".into()),
            Term::Zero(ty) if is_unambiguous && !is_unboxed(ty) => Ok("null".into()),
            _ => self.term(arg, columns),
        })
    }

    pub fn text_of_length(&mut self, length: impl Display) -> String {
        match self.is_java_8 {
            true => format!("String.join(\"\", {})", self.copies(length, "\"a\"")),
            false => format!("\"a\".repeat({length})"),
        }
    }

    fn util(&mut self, class: &str) -> String {
        self.imports.class("java.util", class)
    }

    fn literal(&mut self, value: &Literal, ty: &PlanType) -> RenderResult {
        Ok(match (value, kind_of(ty)) {
            // `null` is cast to its type, so that it selects one overload.
            (Literal::Null | Literal::Undefined, _) => self.ty(ty).map_or("null".into(), |ty| format!("({ty}) null")),
            (Literal::Bool(value), _) => value.to_string(),
            (Literal::Text(value), _) => text(value),
            (&Literal::Char(value), None | Some(PrimitiveKind::Char | PrimitiveKind::Any)) => {
                quoted(&value.to_string(), '\'', escape)
            }
            (&Literal::Char(value), _) => self.literal(&Literal::int(value as i64), ty)?,
            (&Literal::Int { value, long }, kind) => match kind {
                Some(PrimitiveKind::Int { bits: 8, .. }) => format!("(byte) {value}"),
                Some(PrimitiveKind::Int { bits: 16, .. }) => format!("(short) {value}"),
                Some(PrimitiveKind::Int { bits: 32, .. }) => value.to_string(),
                Some(PrimitiveKind::Int { .. }) => format!("{value}L"),
                Some(PrimitiveKind::Char) => match u8::try_from(value) {
                    Ok(letter) if letter.is_ascii_graphic() => self.literal(&Literal::Char(letter.into()), ty)?,
                    _ => format!("(char) {value}"),
                },
                Some(PrimitiveKind::Float { .. }) => {
                    self.literal(&Literal::Float { value: value as f64, single: false }, ty)?
                }
                _ if long || i32::try_from(value).is_err() => format!("{value}L"),
                _ => value.to_string(),
            },
            (&Literal::Float { value, single }, kind) => match kind {
                Some(PrimitiveKind::Float { bits: 32 }) => decimal(value).map(|_| format!("{:?}f", value as f32))?,
                _ if single => decimal(value)? + "f",
                _ => decimal(value)?,
            },
        })
    }

    fn collection(&mut self, ty: &PlanType, items: &str) -> RenderResult {
        let PlanType::Named { name, .. } = ty else { return Ok(format!("new {} {{{items}}}", self.raw_type(ty)?)) };
        // One array would be taken for the list's elements.
        if let PlanType::Named { args, .. } = ty
            && let [element @ PlanType::List(_)] = &args[..]
        {
            let list = format!("{}.<{}>asList({items})", self.util("Arrays"), self.ty(element)?);
            return Ok(self.converted(name, list));
        }
        // `List.of` and `Set.of` reject null.
        let is_old = self.is_java_8 || items.split(", ").any(|item| item == "null" || item.ends_with(") null"));
        if name.last() == "Set" && !is_old {
            return Ok(format!("{}.of({items})", self.util("Set")));
        }
        let list = match is_old {
            true if items.is_empty() => format!("{}.emptyList()", self.util("Collections")),
            true => format!("{}.asList({items})", self.util("Arrays")),
            false => format!("{}.of({items})", self.util("List")),
        };
        Ok(self.converted(name, list))
    }

    /// Converts a list expression to a collection of the wanted type.
    fn converted(&mut self, wanted: &Named, list: String) -> String {
        match wanted.last().as_str() {
            "List" | "Collection" | "Iterable" => list,
            "Set" => format!("new {}<>({list})", self.util("HashSet")),
            "Queue" | "Deque" => format!("new {}<>({list})", self.util("ArrayDeque")),
            _ => format!("new {}<>({list})", self.named(wanted)),
        }
    }

    fn copies(&mut self, count: impl Display, item: &str) -> String {
        format!("{}.nCopies({count}, {item})", self.util("Collections"))
    }

    fn repeated(&mut self, ty: &PlanType, item: &Term, count: usize, columns: &[String]) -> RenderResult {
        if count == 0 {
            return self.collection(ty, "");
        }
        match ty {
            PlanType::Named { name, .. } if name.last().ends_with("Set") && count > 1 => {
                unwritable("a set of equal items")
            }
            PlanType::List(element) if count > MAX_SPELLED_ITEMS && is_unboxed(element) => {
                Ok(format!("new {}[{count}]", self.raw_type(element)?))
            }
            _ => {
                let item = self.term(item, columns)?;
                match ty {
                    PlanType::Named { name, .. } if count > 1 => {
                        let list = self.copies(count, &item);
                        Ok(self.converted(name, list))
                    }
                    PlanType::List(_) if count > MAX_SPELLED_ITEMS => {
                        let empty = self.raw_type(ty)?.replacen("[]", "[0]", 1);
                        Ok(format!("{}.toArray(new {empty})", self.copies(count, &item)))
                    }
                    _ => self.collection(ty, &vec![item; count].join(", ")),
                }
            }
        }
    }

    fn construction(&mut self, ty: &PlanType, outer: Option<&Term>, args: &[Term], columns: &[String]) -> RenderResult {
        let (mut class, type_args) = match (ty, outer) {
            (PlanType::Named { name, args, .. }, Some(outer)) => {
                (format!("{}.new {}", self.term(outer, columns)?, name.last()), &args[..])
            }
            (PlanType::Named { name, args, .. }, None) => (format!("new {}", self.named(name)), &args[..]),
            _ => (format!("new {}", self.raw_type(ty)?), &[][..]),
        };
        class += &if type_args.contains(&PlanType::Unnamed) { "<>".into() } else { self.type_args(type_args)? };
        let args = match ty {
            PlanType::Named { name, .. } => self.arguments(Some(name), name.last(), args, columns)?,
            _ => self.terms(args, columns)?,
        };
        Ok(format!("{class}({args})"))
    }
}
