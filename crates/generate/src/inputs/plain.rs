//! Builds values that need no workspace constructor: numbers, strings, functions and well-known library types.

use std::rc::Rc;

use heck::ToLowerCamelCase;
use lacuna_ir::{Literal, Named, PlanType, PrimitiveKind, Term, TypeKind, TypeRef, sym};
use lacuna_language::behaviour::{NEXT_HANDLER, NOTHING, Sample};
use lacuna_language::library::Family;
use lacuna_semantic::resolve::Ty;

use super::{BuildResult, BuiltValue, Choice, InputBuilder, MAX_SPELLED_LENGTH, Optionality, Recipe, Slot};
use crate::calendar::Time;
use crate::executor::{Data, ForeignOrigin};

const MAX_TEXT_LENGTH: usize = 1 << 21;
const SECOND: i128 = 1_000_000_000;

impl InputBuilder<'_> {
    pub(super) fn sample(&self, ty: &Ty) -> Option<Sample> {
        let table = self.names.behaviour().sample;
        match ty {
            Ty::Foreign(path, _) => table(&self.names.library_path(*path)?),
            Ty::Pointer(target) if let Ty::Foreign(path, _) = &**target => table(&format!("*{path}")),
            Ty::Primitive(primitive) if matches!(primitive.kind, PrimitiveKind::Error | PrimitiveKind::Void) => {
                table(primitive.name)
            }
            _ => None,
        }
    }

    /// The underlying type of a defined type. For an array of fixed length it is unknown, as that cannot be resized.
    pub(super) fn underlying(&self, ty: &Ty) -> Ty {
        match ty {
            Ty::Instance(declared, _) if self.resolver[*declared].kind == TypeKind::Defined => {
                let is_array = matches!(self.resolver[*declared].underlying, Some(TypeRef::Array { .. }));
                if is_array { Ty::Unknown } else { self.resolver.underlying_of(ty) }
            }
            _ => ty.clone(),
        }
    }

    /// Builds the chosen value, as the first member of a union type that can hold it.
    pub(super) fn chosen(&mut self, slot: Slot, ty: &Ty, choice: &Choice) -> BuildResult {
        if let Choice::Variant(variant) = choice {
            return self.variant(slot, variant);
        }
        if let Choice::Matching(pattern) = choice {
            let examples = self.catalog.cache.patterns.examples(pattern);
            let example = self.samples.one_of(slot, &examples.iter().map(String::as_str).collect::<Vec<_>>());
            return self.chosen(slot, ty, &example);
        }
        if let &Choice::LibraryConstant(path) = choice {
            let constant = Data::foreign(Family::Other, ForeignOrigin::Constant(path));
            return Ok(BuiltValue::exact(Term::Constant(self.library(&path)?), Recipe::Known(constant)));
        }
        for member in ty.members() {
            if let Choice::Text(text) = choice
                && self.is_bytes(member)
            {
                return self.bytes(member, text);
            }
            if let (Choice::Length(count), Some(element)) = (choice, self.element_of(member)) {
                return self.list(slot, member, &element, *count);
            }
            if let (Choice::Length(count), Some(entry)) = (choice, self.entry_of(member)) {
                return self.map(slot, member, &entry, *count);
            }
            if let Some(made) = self.scalar(member, choice)? {
                return Ok(made);
            }
            if let Ty::Pointer(target) = member
                && let Some(made) = self.scalar(target, choice)?
            {
                return self.pointer_to(target, made);
            }
        }
        Err(format!("a value of type `{}` cannot be made to order", self.names.describe(ty)))
    }

    /// Whether a type is a list of bytes, in a language that converts a string to one.
    pub(super) fn is_bytes(&self, ty: &Ty) -> bool {
        self.names.semantics().objects.struct_literals
            && matches!(ty, Ty::List(element) if element.kind() == Some(PrimitiveKind::Int { bits: 8, signed: false }))
    }

    fn bytes(&self, ty: &Ty, text: &str) -> BuildResult {
        let byte = |code: u8| (Term::untyped(Literal::int(code.into())), Recipe::Known(Data::Int(code.into())));
        let (items, recipes) = text.bytes().map(byte).unzip();
        Ok(BuiltValue::exact(Term::List { ty: self.names.ty(ty)?, items }, Recipe::List(recipes)))
    }

    /// Builds a pointer to a value. The value goes into a local variable, since a literal has no address.
    fn pointer_to(&self, target: &Ty, made: BuiltValue) -> BuildResult {
        let (value, recipe) = made.given()?;
        let name = self.name.to_lower_camel_case();
        let local = Term::Local { name, ty: self.names.ty(target)?, value: Box::new(value), steps: Vec::new() };
        Ok(BuiltValue::exact(Term::AddressOf(Box::new(local)), Recipe::AddressOf(Box::new(recipe))))
    }

    /// Builds an exact decimal such as a `BigDecimal` from its digits.
    fn decimal(&self, ty: &Ty, choice: &Choice) -> BuildResult<Option<BuiltValue>> {
        let number = match *choice {
            Choice::Integer(whole) => whole as f64,
            Choice::Float(real) if real.is_finite() => real,
            _ => return Ok(None),
        };
        let text = self.names.ty(&self.resolver.primitive(self.names.file, PrimitiveKind::Text))?;
        let args = vec![Term::Literal { value: Literal::Text(number.to_string().into()), ty: text }];
        Ok(Some(BuiltValue::exact(
            Term::New { ty: self.names.ty(ty)?, outer: None, args },
            Recipe::Known(Data::Decimal(number, number.to_string().into())),
        )))
    }

    /// Builds a library's value by calling the function at `path` with a string.
    fn parsed(&self, path: &str, text: &str) -> BuildResult {
        let ty = self.names.ty(&self.resolver.primitive(self.names.file, PrimitiveKind::Text))?;
        let args = vec![Term::Literal { value: Literal::Text(text.into()), ty }];
        let operands = vec![Data::Text(text.into()).constant()];
        // Where classes are values, the path may be that of a constructor.
        let is_new = self.names.semantics().typing.classes_are_values && !path.contains('.');
        let data = match self.catalog.is_for_scenarios {
            true => Data::foreign(Family::Harmless, ForeignOrigin::Call { path: sym(path), is_new, operands }),
            false => Data::Opaque(Family::Harmless),
        };
        let name = self.library(path)?;
        let term = match is_new {
            true => Term::New { ty: PlanType::Named { name, kind: None, args: Vec::new() }, outer: None, args },
            false => Term::Call { function: name, type_args: Vec::new(), args },
        };
        Ok(BuiltValue::exact(term, Recipe::Known(data)))
    }

    /// Builds the chosen number or string, or returns `None` if `ty` cannot hold it.
    fn scalar(&self, ty: &Ty, choice: &Choice) -> BuildResult<Option<BuiltValue>> {
        let underlying = self.underlying(ty);
        let sample = self.sample(ty);
        let own_kind = match sample {
            Some(Sample::Decimal) => return self.decimal(ty, choice),
            Some(Sample::Parsed(path, texts)) => {
                let form_of = |text: &str| Time::parse(text).map(|time| time.form);
                let is_valid = |text: &&Rc<str>| {
                    texts.contains(&&***text) || form_of(text).is_some_and(|it| form_of(texts[0]) == Some(it))
                };
                let text = if let Choice::Text(text) = choice { Some(text).filter(is_valid) } else { None };
                return text.map(|text| self.parsed(path, text)).transpose();
            }
            Some(Sample::Buffer) if let Choice::Length(length @ ..=MAX_TEXT_LENGTH) = *choice => {
                let args = Vec::from_iter((length > 0).then_some(Term::TextOfLength(length)));
                return Ok(Some(BuiltValue::exact(
                    Term::New { ty: self.names.ty(ty)?, outer: None, args },
                    Recipe::Buffer(length),
                )));
            }
            Some(Sample::Text) => Some(PrimitiveKind::Text),
            Some(Sample::Integer) => Some(lacuna_language::signed(32)),
            _ => underlying.kind(),
        };
        let is_any = own_kind == Some(PrimitiveKind::Any);
        if is_any && matches!(underlying, Ty::Primitive(primitive) if primitive.name == "object") {
            return Ok(None);
        }
        let kind = match choice {
            Choice::Text(_) | Choice::Length(_) if is_any => Some(PrimitiveKind::Text),
            _ if is_any => self.resolver.primitive(self.names.file, lacuna_language::signed(64)).kind(),
            _ => own_kind,
        };
        let value = match (choice, kind) {
            (&Choice::Integer(whole), _) if sample == Some(Sample::Duration) => {
                let term = i64::try_from(whole).ok().map(|nanoseconds| Term::Duration { nanoseconds });
                return Ok(term.map(|term| BuiltValue::exact(term, Recipe::Known(Data::Int(whole)))));
            }
            (&Choice::Length(length), Some(PrimitiveKind::Text)) if length <= MAX_TEXT_LENGTH => {
                if ty.declaration().is_none() {
                    let made = BuiltValue::exact(
                        Term::TextOfLength(length),
                        Recipe::Known(Data::Text("a".repeat(length).into())),
                    );
                    return Ok(Some(BuiltValue { is_exact: ty.kind() == kind, ..made }));
                }
                Some(Literal::Text("a".repeat(length).into())).filter(|_| length <= MAX_SPELLED_LENGTH)
            }
            (Choice::Text(text), Some(PrimitiveKind::Text)) => Some(Literal::Text((**text).into())),
            (&Choice::Integer(whole), Some(PrimitiveKind::Char)) => {
                u16::try_from(whole).ok().and_then(|unit| char::from_u32(unit.into())).map(Literal::Char)
            }
            (&Choice::Integer(whole), Some(PrimitiveKind::Float { bits })) => {
                Some(Literal::Float { value: whole as f64, single: bits == 32 })
            }
            (&Choice::Integer(whole), Some(kind))
                if kind.exact_integers().is_some_and(|range| range.contains(&whole)) =>
            {
                i64::try_from(whole).ok().map(|value| Literal::Int { value, long: kind == PrimitiveKind::BigInt })
            }
            (&Choice::Float(value), Some(PrimitiveKind::Float { bits })) => {
                Some(Literal::Float { value, single: bits == 32 })
            }
            (&Choice::Float(value), Some(PrimitiveKind::Number)) => Some(Literal::Float { value, single: false }),
            (Choice::Integer(whole), None) if let Ty::Literal(only @ Literal::Int { value, .. }) = ty => {
                (i128::from(*value) == *whole).then(|| only.clone())
            }
            _ => None,
        };
        let Some(value) = value else { return Ok(None) };
        let is_exact = !is_any && sample != Some(Sample::Text);
        let written = if is_exact {
            ty.clone()
        } else {
            kind.map(|kind| self.resolver.primitive(self.names.file, kind)).unwrap_or_default()
        };
        let recipe = Recipe::Known(Data::of(&value));
        // A boxed number is written like a primitive one, so it may select the primitive's overload.
        let is_boxed = kind != Some(PrimitiveKind::Text)
            && self.names.behaviour().boxed_primitives
            && matches!(ty, Ty::Primitive(it) if it.name.starts_with(char::is_uppercase));
        Ok(Some(BuiltValue {
            term: Some(Term::Literal { value, ty: self.names.ty(&written)? }),
            recipe,
            is_exact: is_exact && !is_boxed,
        }))
    }

    pub(super) fn plain(&mut self, slot: Slot, ty: &Ty) -> BuildResult {
        match self.underlying(ty) {
            Ty::Tuple(parts) if self.names.behaviour().tuple_types => self.tuple(slot, &parts),
            Ty::Pointer(target)
                if self.underlying(&target).kind().is_some()
                    || matches!(self.sample(&target), Some(Sample::Parsed(..))) =>
            {
                let made = self.value(slot.part(0), &target, Optionality::Present)?;
                self.pointer_to(&target, made)
            }
            Ty::Intersection(_) => self.record(slot, ty),
            Ty::Signature(params, result) => {
                self.check_nesting(ty)?;
                let (results, recipe) = self.stub(slot, &result)?;
                let params =
                    if self.names.semantics().typing.erased { Vec::new() } else { self.names.all_spelled(&params)? };
                Ok(BuiltValue::exact(Term::Lambda { ty: self.names.ty(ty)?, params, results }, recipe))
            }
            Ty::Foreign(_, args) if self.sample(ty) == Some(Sample::Parts) => self.parts(slot, ty, &args),
            Ty::Foreign(_, args) if let Some(sample) = self.sample(ty) => self.well_known(slot, ty, &args, sample),
            _ if let Some(sample) = self.sample(ty) => self.well_known(slot, ty, &[], sample),
            _ => Err(self.cannot_make(ty)),
        }
    }

    pub(super) fn library(&self, path: &str) -> BuildResult<Named> {
        self.names.library(sym(path)).ok_or_else(|| format!("`{path}` cannot be named"))
    }

    /// Builds `Order.class` for a `Class<Order>`. Where any class will do, it is that of strings.
    fn class_literal(&self, ty: &Ty, argument: Option<&Ty>) -> BuildResult {
        let class = match argument {
            Some(class) if *class != Ty::Unknown => class.clone(),
            _ => self.resolver.primitive(self.names.file, PrimitiveKind::Text),
        };
        let mut name = match self.names.spelled(&class)? {
            PlanType::Named { name, args, .. } if args.is_empty() => name,
            PlanType::Primitive(primitive) if primitive.name.starts_with(char::is_uppercase) => {
                self.library(&format!("java.lang.{}", primitive.name))?
            }
            _ => return Err(self.cannot_make(ty)),
        };
        name.path.push("class".into());
        let recipe = Recipe::Known(Data::foreign(Family::Other, crate::executor::ForeignOrigin::Class(class)));
        Ok(BuiltValue::exact(Term::Constant(name), recipe))
    }

    fn well_known(&mut self, slot: Slot, ty: &Ty, args: &[Ty], sample: Sample) -> BuildResult {
        let names = self.names;
        let text = names.ty(&self.resolver.primitive(names.file, PrimitiveKind::Text))?;
        let texts = |texts: &[&str]| {
            let literal = |it: &str| if it == NOTHING { Literal::Null } else { Literal::Text(it.into()) };
            texts.iter().map(|it| Term::Literal { value: literal(it), ty: text.clone() }).collect()
        };
        Ok(match (sample, args) {
            (Sample::Text, _) => self.chosen(slot, ty, &Choice::Text("a".into()))?,
            (Sample::ClassLiteral, _) => self.class_literal(ty, args.first())?,
            (Sample::Integer | Sample::Decimal, _) => self.chosen(slot, ty, &Choice::Integer(1))?,
            (Sample::Exchange(kind, _), _) if self.is_argument_of_scenario() => self.exchange_part(ty, kind)?,
            (Sample::Handler(..), _) if self.is_argument_of_scenario() => self.exchange_part(ty, NEXT_HANDLER)?,
            (Sample::Exchange(_, other), _) => self.well_known(slot, ty, args, *other)?,
            (Sample::Parsed(path, texts), _) => self.parsed(path, texts[0])?,
            (Sample::Composed(expression), _) => {
                self.check_nesting(ty)?;
                let (term, recipe) = self.expression(slot, args, *expression)?;
                BuiltValue::exact(term, recipe).inexact()
            }
            (Sample::Buffer, _) => self.chosen(slot, ty, &Choice::Length(0))?,
            (Sample::Duration, _) => self.chosen(slot, ty, &Choice::Integer(SECOND))?,
            (Sample::List, _) if let Some(path) = names.behaviour().growing_list => {
                let ty = PlanType::Named { name: self.library(path)?, kind: None, args: vec![PlanType::Unnamed] };
                BuiltValue::exact(Term::New { ty, outer: None, args: Vec::new() }, Recipe::List(Vec::new())).inexact()
            }
            (Sample::Optional(..), _) => self.optional(slot, ty, true)?,
            (Sample::Function(params, result), _) => {
                let result = match result {
                    Some(PrimitiveKind::Any) => {
                        args.last().filter(|it| **it != Ty::Unknown).ok_or_else(|| self.cannot_make(ty))?.clone()
                    }
                    kind => self.resolver.primitive(names.file, kind.unwrap_or(PrimitiveKind::Void)),
                };
                let (results, recipe) = self.stub(slot, &result)?;
                BuiltValue::exact(
                    Term::Lambda { ty: names.ty_or_unnamed(ty), params: vec![PlanType::Unnamed; params], results },
                    recipe,
                )
                .inexact()
            }
            (Sample::Implementation(path, args, family), _) => {
                let ty = PlanType::Named { name: self.library(path)?, kind: None, args: Vec::new() };
                BuiltValue::exact(Term::New { ty, outer: None, args: texts(args) }, opaque(family)).inexact()
            }
            (Sample::Empty(family), _) => {
                let record = Term::Record { ty: names.spelled(&ty.core())?, fields: Vec::new() };
                BuiltValue::exact(
                    if matches!(ty, Ty::Pointer(_)) { Term::AddressOf(Box::new(record)) } else { record },
                    opaque(family),
                )
            }
            (Sample::Call(path, args, _), _) if ty.kind() == Some(PrimitiveKind::Error) => BuiltValue::exact(
                Term::Call { function: self.library(path)?, type_args: Vec::new(), args: texts(args) },
                Recipe::Known(Data::error(sym(path), args.first().map(|&message| message.into()))),
            ),
            (Sample::Argument, [inner]) => self.value(slot.part(0), inner, Optionality::Present)?,
            (Sample::Promised(path), [inner]) => {
                let (results, Recipe::Stub(mut recipes)) = self.stub(slot, inner)? else {
                    return Err(self.cannot_make(ty));
                };
                let args = results.into_iter().map(|result| result.1).collect();
                BuiltValue::exact(
                    Term::Call { function: self.library(path)?, type_args: Vec::new(), args },
                    recipes.pop().unwrap_or(Recipe::Known(Data::Undefined)),
                )
            }
            // A `Record` whose keys are a closed set would need an entry for each key.
            (Sample::EmptyRecord, [key, _]) if key.kind().is_none() => return Err(self.cannot_make(ty)),
            (Sample::EmptyRecord, _) => {
                let recipe = Recipe::Record { ty: None, names: Vec::new(), values: Vec::new() };
                BuiltValue::exact(Term::Record { ty: PlanType::Unnamed, fields: Vec::new() }, recipe)
            }
            (Sample::Call(path, args, family), _) => BuiltValue::exact(
                Term::Call { function: self.library(path)?, type_args: Vec::new(), args: texts(args) },
                opaque(family),
            ),
            (Sample::New(args @ [message], _), _)
                if let Ty::Foreign(path, _) = ty
                    && (names.behaviour().collaborators.keeps_message)(path)
                    && lacuna_language::library::names_an_error(path) =>
            {
                let error = Recipe::Known(Data::error(*path, Some((*message).into())));
                BuiltValue::exact(Term::New { ty: names.spelled(ty)?, outer: None, args: texts(args) }, error)
            }
            (Sample::New(args, family), _) => {
                BuiltValue::exact(Term::New { ty: names.spelled(ty)?, outer: None, args: texts(args) }, opaque(family))
            }
            (Sample::Constant(path), _) => {
                BuiltValue::exact(Term::Constant(self.library(path)?), opaque(Family::Other))
            }
            _ => return Err(self.cannot_make(ty)),
        })
    }
}

fn opaque(family: Family) -> Recipe {
    if family == Family::Buffer { Recipe::Buffer(0) } else { Recipe::Known(Data::Opaque(family)) }
}
