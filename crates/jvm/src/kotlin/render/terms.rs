//! Renders values and types as Kotlin expressions. A plan may also name Java declarations.

use itertools::Itertools;
use lacuna_ir::{
    FileFacts, Home, Literal, Modifiers, Named, PlanType, Primitive, PrimitiveKind, SourceFile, Sym, Term,
};
use lacuna_language::render::{
    MAX_SPELLED_ITEMS, RenderResult, SetUp, comma_separated, decimal, quoted, short_text, unicode_escape, unwritable,
    whole_units,
};
use lacuna_language::writer::Files;

use super::mocks::MockLibrary;
use crate::java::staging::field_name;
use crate::kotlin::imports::{Imports, escaped};
use crate::kotlin::semantics::SEMANTICS;

pub const FLOW: &str = "kotlinx.coroutines.flow";

#[derive(Clone)]
pub struct TermRenderer<'a> {
    pub files: &'a dyn Files,
    /// The file that declares the subject.
    pub source: &'a SourceFile,
    pub imports: Imports<'a>,
    pub set_up: SetUp,
    pub mock_library: MockLibrary,
}

pub fn text(text: &str) -> String {
    let literal = quoted(text, '"', unicode_escape);
    // Only a dollar sign before a name or a brace starts a template.
    let starts_template =
        |rest: &str| rest.starts_with(|next: char| !next.is_ascii() || next.is_alphabetic() || "_{`".contains(next));
    let mut parts = literal.split('$');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |done, rest| done + if starts_template(rest) { "\\$" } else { "$" } + rest)
}

pub fn kind_of(ty: &PlanType) -> Option<PrimitiveKind> {
    match ty {
        PlanType::Primitive(primitive) => Some(primitive.kind),
        PlanType::Nullable(inner) => kind_of(inner),
        _ => None,
    }
}

pub fn non_null(ty: &PlanType) -> &PlanType {
    if let PlanType::Nullable(inner) = ty { inner } else { ty }
}

/// Kotlin's name for a primitive of either language.
pub fn primitive_name(kind: PrimitiveKind) -> &'static str {
    SEMANTICS.primitives.iter().find(|own| own.kind == kind).map_or("Any", |own| own.name)
}

impl<'a> TermRenderer<'a> {
    pub fn home(&self, name: &Named) -> Option<&'a SourceFile> {
        let Home::Workspace { file, .. } = &name.home else { return None };
        self.files.source(file).map(|file| &**file)
    }

    /// Fails with a reason if a test cannot simply call the function: it has context parameters, extends a companion
    /// object, needs an opt-in, or is deprecated with the level `ERROR` or `HIDDEN`.
    pub fn check_callable(&self, function: &Named) -> Result<(), String> {
        let Some(SourceFile { facts: FileFacts { code, spans }, text, .. }) = self.home(function) else {
            return Ok(());
        };
        let functions = code.function_ids().filter(|&id| code[id].name == function.last()).map(|id| spans[id]);
        let types = code.type_ids().filter(|&id| function.path.contains(&code[id].name)).map(|id| spans[id]);
        for span in functions.chain(types) {
            // Context parameters are masked, so they lie before the span that the parser reports.
            let before = text[..span.whole.start as usize].trim_end().rsplit('\n').next().unwrap_or_default();
            let head = &text[span.whole.start as usize..span.name.start as usize];
            if before.trim_start().starts_with("context(") || head.contains("context(") {
                return Err(format!("`{}` has context parameters", function.last()));
            }
            if head.ends_with("Companion.") {
                return Err(format!("`{}` extends a companion object", function.last()));
            }
            // A library's opt-in annotations can only be recognised by their names.
            let needs_opt_in = |word: &str| {
                word.starts_with("@Experimental")
                    || (word.starts_with('@')
                        && ["Api", "API"].iter().any(|end| word.ends_with(end))
                        && word != "@PublishedApi")
            };
            if head.split_whitespace().any(needs_opt_in)
                || ["Level.ERROR", "Level.HIDDEN"].iter().any(|it| head.contains(it))
            {
                return Err(format!("`{}` is withdrawn, or needs an opt-in", function.last()));
            }
        }
        Ok(())
    }

    pub fn named(&mut self, name: &Named) -> String {
        let is_object = |owner: Sym| {
            let mut types = self.home(name).into_iter().flat_map(|file| &file.facts.code.types);
            types.any(|ty| ty.name == owner && ty.modifiers.contains(Modifiers::SINGLETON))
        };
        let (path, end) = match &name.path[..] {
            [class @ .., last] if *last == "class" => (class, "::class.java"),
            [.., owner, last] if *last == "INSTANCE" && is_object(*owner) => (&name.path[..name.path.len() - 1], ""),
            whole => (whole, ""),
        };
        let Some((first, rest)) = path.split_first() else { return String::new() };
        let package = match &name.home {
            Home::Workspace { package, .. } => package.unwrap_or_default().as_str(),
            Home::Library(package)
                if *package == "java.util" && ["List", "Set", "Map", "Collection"].contains(&first.as_str()) =>
            {
                "kotlin"
            }
            Home::Library(package) => package,
            Home::Global => "kotlin",
        };
        [self.imports.name(package, first)].into_iter().chain(rest.iter().map(|part| escaped(part))).join(".") + end
    }

    pub fn ty(&mut self, ty: &PlanType) -> RenderResult {
        Ok(match ty {
            PlanType::Primitive(primitive) => primitive_name(primitive.kind).into(),
            PlanType::Named { name, args, .. } => self.named(name) + &self.type_args(args)?,
            PlanType::List(element) => format!("Array<{}>", self.ty(element)?),
            PlanType::Nullable(inner) if matches!(**inner, PlanType::Function { .. }) => {
                format!("({})?", self.ty(inner)?)
            }
            PlanType::Nullable(inner) => self.ty(inner)? + "?",
            PlanType::Function { params, results } => {
                let result = results.first().map_or(Ok("Unit".into()), |result| self.ty(result))?;
                format!("({}) -> {result}", comma_separated(params, |param| self.ty(param))?)
            }
            _ => return unwritable("a type without a name"),
        })
    }

    /// Renders type arguments. The result is empty if one of them has no name, so that the compiler infers them all.
    fn type_args(&mut self, args: &[PlanType]) -> RenderResult {
        if args.is_empty() || args.contains(&PlanType::Unnamed) {
            return Ok(String::new());
        }
        Ok(format!("<{}>", comma_separated(args, |arg| self.ty(arg))?))
    }

    /// Renders a term. `columns` are the variables that hold a table's columns.
    pub fn term(&mut self, term: &Term, columns: &[String]) -> RenderResult {
        Ok(match term {
            Term::Variable(column) => return columns.get(*column).cloned().map_or_else(|| unwritable("a column"), Ok),
            Term::Literal { value, ty } => literal(value, ty)?,
            Term::Constant(name) => self.named(name),
            Term::TextOfLength(length) => short_text(*length).map_or(format!("\"a\".repeat({length})"), |it| text(&it)),
            Term::List { ty, items } => {
                let items = comma_separated(items, |item| self.term(item, columns))?;
                self.collection(ty, &items)?
            }
            Term::Repeated { ty, item, count } => self.repeated(ty, item, *count, columns)?,
            Term::Spread(list) => self.spread(list, columns)?,
            Term::EmptyMap(ty) => self.collection(ty, "")?,
            Term::Map { ty, entries } => {
                let pair = |(key, value): &(Term, Term)| {
                    Ok(format!("{} to {}", self.term(key, columns)?, self.term(value, columns)?))
                };
                let pairs = comma_separated(entries, pair)?;
                self.collection(ty, &pairs)?
            }
            Term::Argument { name, value } => format!("{} = {}", escaped(name), self.term(value, columns)?),
            Term::Call { function, args, .. }
                if function.path[..] == ["List", "of"] && self.home(function).is_none() =>
            {
                format!("listOf({})", comma_separated(args, |arg| self.term(arg, columns))?)
            }
            Term::New { ty: PlanType::Named { name, kind: None, .. }, args, .. } if name.last() == "Pair" => {
                format!("{}({})", self.named(name), comma_separated(args, |arg| self.term(arg, columns))?)
            }
            Term::New { ty: ty @ PlanType::Named { name, .. }, outer, args } => {
                self.check_callable(name)?;
                let class = match outer {
                    Some(outer) => format!("{}.{}", self.receiver(outer, columns)?, name.last()),
                    None => self.ty(ty)?,
                };
                format!("{class}({})", self.arguments(self.home(name), name.last(), args, columns)?)
            }
            Term::Call { function, type_args, args } => {
                self.check_callable(function)?;
                let start = self.named(function) + &self.type_args(type_args)?;
                format!("{start}({})", self.arguments(self.home(function), function.last(), args, columns)?)
            }
            Term::Method { receiver, name, args, .. }
                if let [value] = &args[..]
                    && self.has_only_setter(*name) =>
            {
                format!("{}.{} = {}", self.receiver(receiver, columns)?, escaped(name), self.term(value, columns)?)
            }
            Term::Method { receiver, name, type_args, args } => {
                let start =
                    format!("{}.{}{}", self.receiver(receiver, columns)?, escaped(name), self.type_args(type_args)?);
                format!("{start}({})", self.arguments(Some(self.source), *name, args, columns)?)
            }
            Term::Property { receiver, name } => format!("{}.{}", self.receiver(receiver, columns)?, escaped(name)),
            Term::Checked(inner) => self.term(inner, columns)?,
            Term::Local { .. } => self.local(term, columns)?,
            Term::Lambda { params, results, .. } => self.lambda(params.len(), results, columns)?,
            Term::Fake { ty, methods } => self.fake(term, ty, methods, columns)?,
            Term::Mock { ty, members } => self.mock(ty, members, columns)?,
            Term::Duration { nanoseconds } => {
                let (count, unit) = whole_units(*nanoseconds, ["Hours", "Minutes", "Seconds", "Millis", "Nanos"]);
                format!("{}.of{unit}({count})", self.imports.name("java.time", "Duration"))
            }
            Term::Request(request) => self.status_of(request)?,
            Term::Injected(class, stage) => escaped(&field_name(class, stage)),
            Term::HelperCall(_) => return unwritable("a helper"),
            Term::Written(code) => code.clone(),
            Term::Any(_) => return unwritable("a range of values"),
            Term::New { .. } | Term::Zero(_) | Term::Record { .. } | Term::AddressOf(_) => {
                return unwritable("a value without a constructor");
            }
        })
    }

    /// Renders a term whose type the context shows, so that an empty collection needs no type arguments.
    pub fn inferred(&mut self, term: &Term, columns: &[String]) -> RenderResult {
        let ty = match term {
            Term::Argument { name, value } => {
                return Ok(format!("{} = {}", escaped(name), self.inferred(value, columns)?));
            }
            Term::List { ty, items } if items.is_empty() => ty,
            Term::EmptyMap(ty) => ty,
            _ => return self.term(term, columns),
        };
        Ok(match self.collection(ty, "_")?.replace('_', "").as_str() {
            "listOf()" => "emptyList()".into(),
            "setOf()" => "emptySet()".into(),
            "mapOf()" => "emptyMap()".into(),
            other => other.into(),
        })
    }

    /// Renders a term that precedes a dot, in parentheses if it needs them.
    fn receiver(&mut self, term: &Term, columns: &[String]) -> RenderResult {
        let code = self.typed(term, columns)?;
        Ok(if code.starts_with(['-', '{']) || code.starts_with("null as") { format!("({code})") } else { code })
    }

    /// Renders a term, and casts a `null` to its type so that it selects one overload.
    fn typed(&mut self, term: &Term, columns: &[String]) -> RenderResult {
        match term {
            Term::Literal { value: Literal::Null, ty: ty @ PlanType::Nullable(_) } => {
                Ok(format!("null as {}", self.ty(ty)?))
            }
            _ => self.term(term, columns),
        }
    }

    pub fn arguments(
        &mut self,
        home: Option<&SourceFile>,
        function: Sym,
        args: &[Term],
        columns: &[String],
    ) -> RenderResult {
        let namesakes = home.iter().flat_map(|file| &file.facts.code.functions).filter(|it| it.name == function);
        match namesakes.collect_vec()[..] {
            [only] if only.type_params.is_empty() => comma_separated(args, |arg| self.inferred(arg, columns)),
            [_, _, ..] => comma_separated(args, |arg| self.typed(arg, columns)),
            _ => comma_separated(args, |arg| self.term(arg, columns)),
        }
    }

    fn collection(&mut self, ty: &PlanType, items: &str) -> RenderResult {
        let (function, args) = match ty {
            PlanType::Nullable(inner) => return self.collection(inner, items),
            PlanType::List(element) => ("arrayOf", std::slice::from_ref(&**element)),
            PlanType::Named { name, args, .. } => match name.last().as_str() {
                "List" | "Collection" | "Iterable" => ("listOf", &args[..]),
                "MutableList" => ("mutableListOf", &args[..]),
                "Set" => ("setOf", &args[..]),
                "MutableSet" => ("mutableSetOf", &args[..]),
                "Sequence" => ("sequenceOf", &args[..]),
                "Flow" => {
                    self.imports.extension(FLOW, "flowOf")?;
                    ("flowOf", &args[..])
                }
                "ArrayList" => ("arrayListOf", &args[..]),
                "Map" => ("mapOf", &args[..]),
                "MutableMap" => ("mutableMapOf", &args[..]),
                _ => return unwritable("a collection of that type"),
            },
            _ => ("listOf", &[][..]),
        };
        Ok(format!("{function}{}({items})", if items.is_empty() { self.type_args(args)? } else { String::new() }))
    }

    fn repeated(&mut self, ty: &PlanType, item: &Term, count: usize, columns: &[String]) -> RenderResult {
        let item = self.term(item, columns)?;
        let class = match self.collection(ty, "_")?.as_str() {
            _ if count <= 2 => return self.collection(ty, &vec![item; count].join(", ")),
            "listOf(_)" => "List",
            "mutableListOf(_)" => "MutableList",
            "arrayOf(_)" => "Array",
            _ => return unwritable("a set of equal items"),
        };
        Ok(format!("{class}({count}) {{ {item} }}"))
    }

    /// Renders a list as variadic arguments. A primitive parameter needs its own array type, such as `IntArray`.
    fn spread(&mut self, list: &Term, columns: &[String]) -> RenderResult {
        match list {
            Term::Repeated { item, count, .. } if *count <= MAX_SPELLED_ITEMS => {
                Ok(vec![self.term(item, columns)?; *count].join(", "))
            }
            Term::Repeated { ty: PlanType::List(element), item, count } => {
                let kind = match **element {
                    PlanType::Primitive(Primitive { kind: PrimitiveKind::Text | PrimitiveKind::Any, .. }) => "",
                    PlanType::Primitive(primitive) => primitive_name(primitive.kind),
                    _ => "",
                };
                Ok(format!("*{kind}Array({count}) {{ {} }}", self.term(item, columns)?))
            }
            Term::List { items, .. } => comma_separated(items, |item| self.term(item, columns)),
            _ => unwritable("a list as several arguments"),
        }
    }
}

fn literal(value: &Literal, ty: &PlanType) -> RenderResult {
    Ok(match (value, kind_of(ty)) {
        (Literal::Null | Literal::Undefined, _) => "null".into(),
        (Literal::Bool(value), _) => value.to_string(),
        (Literal::Text(value), _) => text(value),
        (Literal::Char(value), _) if value.len_utf16() == 1 => quoted(&value.to_string(), '\'', unicode_escape),
        (Literal::Char(_), _) => return unwritable("a character beyond 16 bits"),
        (&Literal::Int { value, long }, kind) => match kind {
            Some(PrimitiveKind::Int { bits: 32, signed: true }) if value == i64::from(i32::MIN) => {
                "Int.MIN_VALUE".into()
            }
            Some(PrimitiveKind::Int { bits: 32, signed }) => format!("{value}{}", if signed { "" } else { "u" }),
            _ if value == i64::MIN => "Long.MIN_VALUE".into(),
            Some(PrimitiveKind::Int { bits: 64, signed }) => format!("{value}{}L", if signed { "" } else { "u" }),
            Some(kind @ (PrimitiveKind::Int { .. } | PrimitiveKind::Char)) => {
                format!(
                    "{}.to{}()",
                    if value < 0 { format!("({value})") } else { value.to_string() },
                    primitive_name(kind)
                )
            }
            Some(PrimitiveKind::Float { .. }) => literal(&Literal::Float { value: value as f64, single: false }, ty)?,
            _ => format!("{value}{}", if long { "L" } else { "" }),
        },
        (&Literal::Float { value, single }, kind) if single || kind == Some(PrimitiveKind::Float { bits: 32 }) => {
            decimal(value).map(|_| format!("{:?}f", value as f32))?
        }
        (&Literal::Float { value, .. }, _) => decimal(value)?,
    })
}
