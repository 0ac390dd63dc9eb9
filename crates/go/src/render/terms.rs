//! Renders values and types as Go expressions.

use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::{Home, Literal, Named, PlanType, Sym, Term, TypeKind, TypeRef};
use lacuna_language::render::{
    MAX_SPELLED_ITEMS, Names, RenderResult, block, comma_separated, decimal, quoted, round_duration, short_text,
    unicode_escape, unwritable, whole_units,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::imports::Imports;
use super::scenario::package::Package;
use super::zeros;
use crate::library::KNOWN_OBJECT_ID;

#[derive(Clone)]
pub struct TermRenderer<'a> {
    pub imports: Imports<'a>,
    /// The module's Go release has `any`.
    has_any: bool,
    pub package: Package,
    /// The state of the test function that is being written.
    pub scope: Scope,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub names: Names,
    /// The expression for each of a table's columns.
    pub columns: Vec<String>,
    /// The positions of the columns, or of a scenario's variables, that have been read.
    pub read: FxHashSet<usize>,
    /// For a variable that holds the stub of a function, the method that is passed in its place.
    pub methods: FxHashMap<usize, &'static str>,
    /// The variable that holds a scenario's shared fixture. Empty if there is none.
    pub fixture: String,
    /// The receiver and the type of the testify suite that the test is a method of.
    pub suite: Option<(Sym, Sym)>,
    /// Statements that have to run before the expression that was last written.
    pub set_up: String,
    /// The name of the `*testing.T` parameter. `err` is the name of the variable for errors.
    pub t: String,
    pub err: String,
    pub is_err_declared: bool,
    /// How a failure message names the compared value. `None` means the usual `Function()`, for the result of the
    /// function under test.
    pub checked: Option<String>,
}

/// What an expression's surroundings decide about its spelling.
#[derive(Clone, Copy, Default)]
pub struct Place {
    /// Whether the context already has the value's type, so that a constant needs no conversion.
    pub is_typed: bool,
    /// Whether the expression is one of several arguments, where gofmt puts no spaces around operators.
    pub omits_operator_spaces: bool,
}

pub const TYPED: Place = Place { is_typed: true, omits_operator_spaces: false };
pub const UNTYPED: Place = Place { is_typed: false, omits_operator_spaces: false };

pub fn text(text: &str) -> String {
    quoted(text, '"', unicode_escape)
}

/// A string as a raw literal, if that saves escapes.
pub fn raw(content: &str) -> String {
    let is_raw = content.contains('"') && content.chars().all(|letter| letter != '`' && !letter.is_control());
    if is_raw { format!("`{content}`") } else { text(content) }
}

/// The text in a slice of bytes, if it has some and all are printable.
fn printable_bytes(ty: &PlanType, items: &[Term]) -> Option<String> {
    let is_bytes =
        matches!(ty, PlanType::List(element) if matches!(**element, PlanType::Primitive(it) if it.name == "byte"));
    let letter = |item: &Term| match item {
        &Term::Literal { value: Literal::Int { value: code @ 0x20..0x7f, .. }, .. } => Some(char::from(code as u8)),
        _ => None,
    };
    (is_bytes && !items.is_empty()).then(|| items.iter().map(letter).collect())?
}

/// The first byte of the MongoDB id that a call stands for. Its other bytes are zero.
fn object_id(function: &Named, args: &[Term]) -> Option<u8> {
    let (Home::Library(package), [Term::Literal { value: Literal::Text(hex), .. }]) = (&function.home, args) else {
        return None;
    };
    let is_id = format!("{package}.{}", function.last()) == KNOWN_OBJECT_ID;
    u8::from_str_radix(hex.get(..2).filter(|_| is_id)?, 16).ok()
}

pub fn is_rune(ty: &PlanType) -> bool {
    matches!(ty, PlanType::Primitive(primitive) if primitive.name == "rune")
}

impl<'a> TermRenderer<'a> {
    pub fn new(imports: Imports<'a>, package: Package, has_any: bool) -> Self {
        TermRenderer { imports, has_any, package, scope: Scope::default() }
    }

    pub fn named(&mut self, name: &Named) -> RenderResult {
        self.imports.qualify(&name.home, &name.last())
    }

    pub fn ty(&mut self, ty: &PlanType) -> RenderResult {
        Ok(match ty {
            // `any` needs Go 1.18, and the module may target an older release.
            PlanType::Primitive(primitive) if primitive.name == "any" && !self.has_any => "interface{}".into(),
            PlanType::Primitive(primitive) => primitive.name.into(),
            PlanType::Named { name, args, .. } => self.named(name)? + &self.type_args(args)?,
            PlanType::List(element) => format!("[]{}", self.ty(element)?),
            PlanType::Map(key, value) => format!("map[{}]{}", self.ty(key)?, self.ty(value)?),
            PlanType::Pointer(target) => format!("*{}", self.ty(target)?),
            PlanType::Function { params, results } => format!("func{}", self.signature(params, results)?),
            PlanType::Unnamed | PlanType::Nullable(_) => return unwritable("a type without a name"),
        })
    }

    fn types<'t>(&mut self, types: impl IntoIterator<Item = &'t PlanType>) -> RenderResult {
        comma_separated(types, |ty| self.ty(ty))
    }

    fn type_args(&mut self, args: &[PlanType]) -> RenderResult {
        Ok(if args.is_empty() { String::new() } else { format!("[{}]", self.types(args)?) })
    }

    pub(super) fn signature<'t>(
        &mut self,
        params: &[PlanType],
        results: impl IntoIterator<Item = &'t PlanType>,
    ) -> RenderResult {
        let params = self.types(params)?;
        let results = results.into_iter().collect_vec();
        Ok(match results[..] {
            [] => format!("({params})"),
            [only] => format!("({params}) {}", self.ty(only)?),
            _ => format!("({params}) ({})", self.types(results)?),
        })
    }

    pub fn term(&mut self, term: &Term, place: Place) -> RenderResult {
        Ok(match term {
            Term::Variable(column) => {
                let Some(variable) = self.scope.columns.get(*column) else { return unwritable("a column") };
                self.scope.read.insert(*column);
                [variable.as_str()].iter().chain(self.scope.methods.get(column)).join(".")
            }
            Term::Literal { value, ty } => self.literal(value, ty, place)?,
            Term::Constant(name) => self.named(name)?,
            Term::TextOfLength(length) => match short_text(*length) {
                Some(short) => text(&short),
                None => format!("{}(\"a\", {length})", self.imports.standard("strings", "Repeat")?),
            },
            Term::List { ty, items } if let Some(content) = printable_bytes(ty, items) => {
                format!("{}({})", self.ty(ty)?, raw(&content))
            }
            Term::List { ty, items } => self.list(ty, items.iter())?,
            Term::Repeated { ty, item, count } if *count <= MAX_SPELLED_ITEMS => {
                self.list(ty, std::iter::repeat_n(&**item, *count))?
            }
            Term::Repeated { ty, item, count } => self.long_slice(ty, item, *count)?,
            Term::EmptyMap(ty) => self.ty(ty)? + "{}",
            Term::Map { ty, entries } => self.map(ty, entries)?,
            Term::Local { name, value, steps, .. } => self.local(name, value, steps)?,
            Term::Mock { ty, members } => self.mock(ty, members)?,
            Term::Record { ty, fields } => {
                let fields =
                    comma_separated(fields, |(name, value)| Ok(format!("{name}: {}", self.term(value, TYPED)?)))?;
                format!("{}{{{fields}}}", self.ty(ty)?)
            }
            Term::Zero(ty) => self.zero(ty, place)?,
            Term::Call { function, args, .. } if let Some(instant) = instant(function, args) => self.date(instant)?,
            Term::Call { function, args, .. } if let Some(byte) = object_id(function, args) => {
                format!("{}{{{byte}}}", self.imports.qualify(&function.home, "ObjectID")?)
            }
            Term::AddressOf(inner) => match &**inner {
                Term::Local { value, steps, .. } if steps.is_empty() && matches!(**value, Term::Variable(_)) => {
                    format!("&{}", self.term(value, UNTYPED)?)
                }
                Term::Zero(ty) => format!("new({})", self.ty(ty)?),
                _ => format!("&{}", self.term(inner, UNTYPED)?),
            },
            Term::Call { function, type_args, args } => {
                let callee = self.named(function)? + &self.type_args(type_args)?;
                format!("{callee}({})", self.arguments(Some(&function.home), function.last(), args, place)?)
            }
            Term::Method { receiver, name, args, .. } => {
                let receiver = self.operand(receiver, place.omits_operator_spaces || without_spread(args).len() > 1)?;
                let dot = if name.is_empty() { "" } else { "." };
                format!("{receiver}{dot}{name}({})", self.arguments(None, *name, args, place)?)
            }
            Term::Property { receiver, name } => {
                format!("{}.{name}", self.operand(receiver, place.omits_operator_spaces)?)
            }
            Term::Spread(list) => self.term(list, UNTYPED)? + "...",
            Term::Checked(call) => self.checked(call)?,
            Term::Lambda { ty, params, results } => {
                let signature = self.signature(params, results.iter().map(|result| &result.0))?;
                let body = self.returned(results)?.map(|statement| format!(" {statement} ")).unwrap_or_default();
                let function = format!("func{signature} {{{body}}}");
                if matches!(ty, PlanType::Named { .. }) { self.converted(ty, function, place)? } else { function }
            }
            Term::Fake { ty, methods } => self.fake(ty, methods)? + "{}",
            Term::Duration { nanoseconds } => self.duration(*nanoseconds, place)?,
            Term::Request(request) => self.request(request)?,
            Term::HelperCall(helper) => self.helped(helper)?,
            Term::Injected(..) => return unwritable("a container"),
            Term::Written(code) => code.clone(),
            Term::Any(_) => return unwritable("a range of values"),
            Term::New { ty, args, .. } if args.is_empty() => self.ty(ty)? + "{}",
            Term::New { .. } => return unwritable("a constructor"),
            Term::Argument { .. } => return unwritable("a named argument"),
        })
    }

    fn operand(&mut self, receiver: &Term, omits_operator_spaces: bool) -> RenderResult {
        let code = self.term(receiver, Place { is_typed: false, omits_operator_spaces })?;
        Ok(if matches!(receiver, Term::AddressOf(_) | Term::Duration { .. }) { format!("({code})") } else { code })
    }

    pub(super) fn arguments(
        &mut self,
        home: Option<&Home>,
        function: Sym,
        args: &[Term],
        place: Place,
    ) -> RenderResult {
        let file = match home {
            Some(Home::Workspace { file, .. }) => self.imports.files.source(file).map(|file| &**file),
            Some(_) => None,
            None => Some(self.imports.source),
        };
        // Keep the spread for a generic function, whose type argument may be inferred from the slice alone.
        let is_plain = home.is_none()
            || file.is_some_and(|file| {
                let mut functions = file.facts.code.functions.iter();
                functions.all(|declared| declared.name != function || declared.type_params.is_empty())
            });
        let args = if is_plain { without_spread(args) } else { args.iter().collect() };
        let omits_operator_spaces = place.omits_operator_spaces || args.len() > 1;
        comma_separated(args.into_iter().enumerate(), |(position, arg)| {
            // A constant may only omit its conversion if the parameter has exactly its type. A generic or interface
            // parameter would give the constant its default type, such as `int`.
            let is_typed = file.is_some_and(|file| {
                let code = &file.facts.code;
                let namesakes = code.functions.iter().filter(|declared| declared.name == function);
                let mut types = namesakes.map(|declared| code[*declared.params.get(position)?].ty.as_ref());
                types.all_equal_value().is_ok_and(|declared| declared.is_some_and(|declared| is_type_of(declared, arg)))
            });
            self.term(arg, Place { is_typed, omits_operator_spaces })
        })
    }

    fn list<'t>(&mut self, ty: &PlanType, items: impl Iterator<Item = &'t Term>) -> RenderResult {
        let slice = self.ty(ty)?;
        let element = slice.strip_prefix("[]").unwrap_or_default();
        let items = comma_separated(items, |item| self.element(item, element))?;
        Ok(format!("{slice}{{{items}}}"))
    }

    /// Renders an element or a key whose type is spelled `ty`. A literal does not repeat that, which matches `gofmt -s`.
    pub(super) fn element(&mut self, item: &Term, ty: &str) -> RenderResult {
        let code = self.term(item, TYPED)?;
        let head = ty.strip_prefix('*').map_or(ty.into(), |target| format!("&{target}"));
        let is_whole = !matches!(item, Term::Method { .. } | Term::Property { .. });
        Ok(code.strip_prefix(&head).filter(|bare| is_whole && bare.starts_with('{')).unwrap_or(&code).into())
    }

    /// Renders a slice of `count` equal items. The expected result depends on the item, so `make` alone is only enough
    /// if the item is the zero value.
    fn long_slice(&mut self, ty: &PlanType, item: &Term, count: usize) -> RenderResult {
        let slice = self.ty(ty)?;
        let made = format!("make({slice}, {count})");
        if matches!(item, Term::Zero(_)) || matches!(item, Term::Record { fields, .. } if fields.is_empty()) {
            return Ok(made);
        }
        let item = self.term(item, TYPED)?;
        if slice == "[]byte" {
            return Ok(format!("{}({slice}{{{item}}}, {count})", self.imports.standard("bytes", "Repeat")?));
        }
        let items = self.scope.names.fresh(&["items"]);
        let index = self.scope.names.fresh(&["i", "j", "k"]);
        let fill = block(&format!("for {index} := range {items}"), &format!("{items}[{index}] = {item}"), "");
        self.scope.set_up += &format!("{items} := {made}\n{fill}");
        Ok(items)
    }

    fn converted(&mut self, ty: &PlanType, value: String, place: Place) -> RenderResult {
        Ok(match ty {
            _ if place.is_typed => value,
            PlanType::Pointer(_) | PlanType::Function { .. } => format!("({})({value})", self.ty(ty)?),
            _ => format!("{}({value})", self.ty(ty)?),
        })
    }

    fn literal(&mut self, value: &Literal, ty: &PlanType, place: Place) -> RenderResult {
        let (code, default_type) = match value {
            Literal::Null | Literal::Undefined => return Ok("nil".into()),
            Literal::Bool(value) => (value.to_string(), "bool"),
            Literal::Int { value, .. } if is_rune(ty) => match u8::try_from(*value) {
                Ok(ascii @ (b'\t' | b'\n' | b'\r' | b' '..=b'~')) => {
                    return self.literal(&Literal::Char(ascii.into()), ty, place);
                }
                _ if *value > b'~'.into() => (format!("0x{value:04X}"), "int"),
                _ => (value.to_string(), "int"),
            },
            Literal::Int { value, .. } => (value.to_string(), "int"),
            Literal::Float { value, .. } => (decimal(*value)?, "float64"),
            Literal::Char(value) => (quoted(&value.to_string(), '\'', unicode_escape), "rune"),
            Literal::Text(value) => (text(value), "string"),
        };
        match ty {
            PlanType::Primitive(primitive) if [default_type, "any"].contains(&primitive.name) => Ok(code),
            PlanType::Unnamed => Ok(code),
            _ => self.converted(ty, code, place),
        }
    }

    fn zero(&mut self, ty: &PlanType, place: Place) -> RenderResult {
        Ok(match ty {
            PlanType::Primitive(primitive) => match primitive.name {
                "bool" => "false".into(),
                "string" => text(""),
                "error" | "any" => "nil".into(),
                _ => self.literal(&Literal::int(0), ty, place)?,
            },
            PlanType::Named { kind: Some(TypeKind::Struct), .. } => self.ty(ty)? + "{}",
            PlanType::Named { kind: Some(TypeKind::Interface), .. } | PlanType::Unnamed => "nil".into(),
            PlanType::Named { name, .. } => match zeros::of(self.imports.files, name) {
                Some("{}") => self.ty(ty)? + "{}",
                Some(zero) => self.converted(ty, zero.into(), place)?,
                // `*new(T)` is the zero value of any type.
                None => format!("*new({})", self.ty(ty)?),
            },
            _ => "nil".into(),
        })
    }

    fn checked(&mut self, call: &Term) -> RenderResult {
        let made = match call {
            Term::Call { function, .. } => function.last().trim_start_matches("New").to_lower_camel_case(),
            _ => String::new(),
        };
        let call = self.term(call, UNTYPED)?;
        self.scope.is_err_declared = true;
        let Scope { names, set_up, t, err, .. } = &mut self.scope;
        let variable = names.fresh(&[&made, "value"]);
        *set_up += &format!(
            "{variable}, {err} := {call}\n{}",
            block(&format!("if {err} != nil"), &format!("{t}.Fatal({err})"), "")
        );
        Ok(variable)
    }

    pub(super) fn returned(&mut self, results: &[(PlanType, Term)]) -> Result<Option<String>, String> {
        let values = comma_separated(results, |result| self.term(&result.1, TYPED))?;
        Ok((!results.is_empty()).then(|| format!("return {values}")))
    }

    /// Renders a time that is given as ISO 8601 text in UTC.
    fn date(&mut self, instant: &str) -> RenderResult {
        const MONTHS: &str = "January February March April May June July August September October November December";
        let parts = instant.trim_end_matches('Z').split(['-', 'T', ':']).map(|part| part.parse::<usize>().ok());
        let Some(&[year, month, day, hour, minute, second]) = parts.collect::<Option<Vec<_>>>().as_deref() else {
            return unwritable("a time with a fraction of a second");
        };
        let month = self.imports.standard("time", MONTHS.split(' ').nth(month - 1).unwrap_or_default())?;
        let (date, utc) = (self.imports.standard("time", "Date")?, self.imports.standard("time", "UTC")?);
        Ok(format!("{date}({year}, {month}, {day}, {hour}, {minute}, {second}, 0, {utc})"))
    }

    fn duration(&mut self, nanoseconds: i64, place: Place) -> RenderResult {
        let (round, step) = round_duration(nanoseconds);
        let (count, unit) = whole_units(round, ["Hour", "Minute", "Second", "Millisecond", "Nanosecond"]);
        let space = if place.omits_operator_spaces { "" } else { " " };
        let round = match count {
            0 if place.is_typed => return Ok("0".into()),
            0 => return Ok(self.imports.standard("time", "Duration")? + "(0)"),
            1 => self.imports.standard("time", unit)?,
            _ if step != 0 => format!("{count}*{}", self.imports.standard("time", unit)?),
            _ => format!("{count}{space}*{space}{}", self.imports.standard("time", unit)?),
        };
        if step == 0 {
            return Ok(round);
        }
        let sign = if step < 0 { '-' } else { '+' };
        Ok(format!("{round}{space}{sign}{space}{}", self.imports.standard("time", "Nanosecond")?))
    }
}

/// The text of a planned time, which is a call of `time.Date` with ISO 8601 text.
fn instant<'t>(function: &Named, args: &'t [Term]) -> Option<&'t str> {
    let [Term::Literal { value: Literal::Text(text), .. }] = args else { return None };
    (function.last() == "Date" && function.home == Home::Library("time".into())).then_some(text)
}

/// The arguments, with a spread of a short slice replaced by the slice's items.
fn without_spread(args: &[Term]) -> Vec<&Term> {
    let Some((Term::Spread(list), fixed)) = args.split_last() else { return args.iter().collect() };
    match &**list {
        Term::List { items, .. } => fixed.iter().chain(items).collect(),
        Term::Repeated { item, count: count @ ..=MAX_SPELLED_ITEMS, .. } => {
            fixed.iter().chain(std::iter::repeat_n(&**item, *count)).collect()
        }
        _ => args.iter().collect(),
    }
}

/// Whether a parameter is declared with exactly the type of a value.
fn is_type_of(declared: &TypeRef, value: &Term) -> bool {
    let name = match value {
        Term::Duration { .. } => "Duration",
        Term::Literal { ty, .. } | Term::Zero(ty) | Term::Lambda { ty, .. } => match ty {
            PlanType::Primitive(primitive) => primitive.name,
            PlanType::Named { name, .. } => name.last().as_str(),
            _ => return false,
        },
        _ => return false,
    };
    declared.last_name().is_some_and(|declared| declared == name)
}
