//! Builds objects as literals, where types are structural and erased, and values whose type is not known.
//!
//! ```text
//! Pick<User, 'id' | 'email'>     { id: 7, email: 'ada@example.com' }    every field that the type requires
//! an entity that a stub returns  { id: 7, name: 'Aurora' }              only the fields that the code reads
//! an unknown type                a list, a number or a mock, depending on how the code uses it
//! ```

use heck::ToSnakeCase;
use lacuna_ir::{
    FileId, FuncKey, Literal, Node, Parent, PlanType, PrimitiveKind, Sym, Term, TypeKey, TypeKind, TypeRef, VarKey, sym,
};
use lacuna_language::behaviour::Sample;
use lacuna_language::library::Family;
use lacuna_semantic::resolve::{Shape, ShapeField, Space, Symbol, Ty, simple_name};

use super::constructions::Construction;
use super::{Addition, BuildResult, BuiltValue, Choice, InputBuilder, Optionality, Recipe, Slot};
use crate::executor::Usage;

/// A class that requires at most this many fields is written as a literal.
const MAX_REQUIRED_FIELDS: usize = 8;
/// A type that requires at most this many fields is written in full even where the compiler would not check it.
const MAX_UNCHECKED_FIELDS: usize = 4;
/// How many fields a partial object has before the code asks for more.
const USUAL_FIELDS: usize = 2;

/// The words that show what a value is, at the start of a method's name or at the end of any name.
const FLAG_VERBS: &str = "is has can exists exist should matches compare includes enabled";
const NUMBER_WORDS: &str = "id count total size limit page offset port amount price qty quantity affected length age \
    ttl sec seconds ms timeout max min level cents";
const OBJECT_VERBS: &str = "find first create save update upsert insert load fetch query select where verify decode \
    delete remove";
const NOUN_VERBS: &str = "get generate build list register login add";
const TEXT_WORDS: &str = "name token url path hash key code email text message string type context throw status";
const SINGULAR_WORDS: &str = "status address pass class alias access success progress expires s";
const OBJECT_WORDS: &str =
    "params headers settings credentials user session data body options config result row entity request req";

impl Slot {
    /// The slot whose choice says how the value in this slot is used.
    pub fn usage(self) -> Slot {
        self.part(usize::MAX - 2)
    }
}

impl InputBuilder<'_> {
    fn shapes_by_usage(&self) -> bool {
        self.catalog.is_for_scenarios && self.names.semantics().typing.erased
    }

    /// Whether nothing is known about the values of a type.
    pub(super) fn is_shapeless(&self, ty: &Ty) -> bool {
        self.shapes_by_usage()
            && match ty {
                Ty::Unknown | Ty::Library(_) | Ty::Object(_) | Ty::Param(..) => true,
                Ty::Foreign(..) | Ty::Intersection(_) => {
                    self.resolver.shape(ty).is_none() && matches!(self.sample(ty), None | Some(Sample::EmptyRecord))
                }
                _ => ty.kind() == Some(PrimitiveKind::Any),
            }
    }

    /// Runs `build` for a place that the compiler checks, or for one that it does not, such as a stub's answer.
    pub(super) fn with_checking<T>(&mut self, is_checked: bool, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_unchecked, !is_checked);
        let built = build(self);
        self.is_unchecked = outer;
        built
    }

    fn observed_usage(&self, slot: Slot) -> Option<Usage> {
        if let Some(Choice::Used(usage)) = self.choices.get(&slot.usage()) { Some(*usage) } else { None }
    }

    /// The type with which a slot is filled. For a shapeless type that is the type that its usage calls for.
    pub(super) fn type_by_usage(&mut self, slot: Slot, ty: &Ty) -> Ty {
        let core = ty.core();
        if slot == Slot::RECEIVER || !self.is_shapeless(&core) {
            return ty.clone();
        }
        let is_any = matches!(core, Ty::Primitive(any) if any.name != "object");
        let is_free = is_any || (self.is_unchecked && self.sample(&core).is_none() && core.kind().is_none());
        let usage = match self.observed_usage(slot).unwrap_or_else(|| self.usual_usage(slot, is_any)) {
            Usage::Mock => Usage::Mock,
            usage if is_free => usage,
            _ => Usage::Object,
        };
        self.scenario.usages.insert(slot, usage);
        let primitive = |kind| self.resolver.primitive(self.names.file, kind);
        let present = match usage {
            Usage::Object | Usage::Mock => core.clone(),
            Usage::Bool => primitive(PrimitiveKind::Bool),
            Usage::Number => primitive(PrimitiveKind::Number),
            Usage::Error => Ty::Foreign(sym("Error"), Default::default()),
            Usage::Text | Usage::Sized | Usage::Printed => primitive(PrimitiveKind::Text),
            Usage::Time => Ty::Foreign(sym("Date"), Default::default()),
            Usage::List => Ty::list(if is_any { core.clone() } else { Ty::Unknown }),
        };
        if !is_free {
            return ty.clone();
        }
        let absent = ["undefined", "null"].into_iter().filter_map(|name| self.names.semantics().primitive(name));
        Ty::any_of([present].into_iter().chain(absent.map(Ty::Primitive)))
    }

    /// What a value probably is, going by its name, until the code shows what it needs.
    fn usual_usage(&self, slot: Slot, is_any: bool) -> Usage {
        let name = self.name.to_snake_case();
        let name = name.split("_by_").next().unwrap_or_default();
        let (first, last) = (name.split('_').next().unwrap_or_default(), name.rsplit('_').next().unwrap_or_default());
        let is_among = |words: &str, word: &str| words.split_whitespace().any(|own| own == word);
        let is_element = self.named_slot.is_some_and(|named| self.open.last().is_some_and(|open| open.0 == named));
        match () {
            () if self.is_dependency() && (!is_any || self.has_method_calls(self.name)) => Usage::Mock,
            () if is_among(FLAG_VERBS, first) => Usage::Bool,
            () if is_among(OBJECT_VERBS, first) && self.named_slot != Some(slot) && !is_element => Usage::Object,
            () if is_among("err error exception", last) => Usage::Error,
            () if last == "at" => Usage::Time,
            () if is_among(NUMBER_WORDS, last) || (is_element && last == "ids") => Usage::Number,
            () if is_among(NOUN_VERBS, first) && first != last && !is_among(TEXT_WORDS, last) => Usage::Object,
            () if is_among(OBJECT_WORDS, last) || (is_element && !is_any) => Usage::Object,
            () if last.ends_with('s')
                && !is_element
                && self.named_slot == Some(slot)
                && !is_among(SINGULAR_WORDS, last) =>
            {
                Usage::List
            }
            () => Usage::Text,
        }
    }

    /// Whether the source file calls a method of something with this name that strings and lists do not have.
    fn has_method_calls(&self, name: Sym) -> bool {
        let code = self.resolver.code(self.names.file);
        let library = self.resolver.program.language(self.names.file).library;
        code.node_ids().filter_map(|node| code.callee(node)).any(|callee| {
            matches!(code[callee], Node::Member { object, name: method }
                if code[object].last_name().is_some_and(|own| own.trim_start_matches(['_', '#']) == name.as_str())
                    && [Family::Text, Family::List].iter().all(|&family| library.method(family, &method).is_none()))
        })
    }

    /// Puts the object literal that suits a slot first among the present values of its `constructions`.
    pub(super) fn prefer_literal(
        &mut self,
        slot: Slot,
        ty: &Ty,
        need: Optionality,
        constructions: &mut Vec<Construction>,
    ) {
        let core = ty.core();
        if slot == Slot::RECEIVER || !self.names.semantics().typing.erased || self.prescribed(slot, ty).is_some() {
            return;
        }
        let start = usize::from(matches!(constructions.first(), Some(Construction::LeftOut(_))));
        if self.is_shapeless(&core) {
            let is_mock = self.scenario.usages.get(&slot) == Some(&Usage::Mock) || self.is_collaborator(ty);
            // A caller passes an optional connection or transaction only to share it.
            if self.is_collaborator(ty) && need == Optionality::Optional && !self.is_dependency() {
                *constructions = vec![Construction::LeftOut(ty.clone())];
                return;
            }
            constructions.retain(Construction::is_absent);
            return constructions
                .insert(start, if is_mock { Construction::Mock(core) } else { Construction::Partial(core) });
        }
        let is_taken = matches!(constructions.get(start), Some(Construction::Factory(..))) || self.is_collaborator(ty);
        let Some(shape) = self.resolver.shape(&core).filter(|_| !is_taken) else { return };
        let class = core.declaration().filter(|&class| self.resolver[class].kind == TypeKind::Class);
        if !self.shapes_by_usage() {
            constructions
                .splice(start..start, (shape.is_plain && class.is_none()).then_some(Construction::Record(core)));
            return;
        }
        let has_behaviour = class
            .is_some_and(|class| self.resolver.ancestors(class).any(|own| !self.resolver.constructors(own).is_empty()));
        let has_methods = class.is_some_and(|class| {
            self.resolver.methods(class).iter().any(|&it| self.resolver[it].kind == lacuna_ir::FunctionKind::Named)
        });
        let preferred = match self.observed_usage(slot) {
            _ if has_behaviour || has_methods => None,
            Some(Usage::Mock) if class.is_none() || self.is_unchecked => Some(Construction::Mock(core.clone())),
            _ if self.is_small(&core, 1) && !self.is_abridged(&shape) => Some(Construction::Record(core.clone())),
            _ if self.is_dependency() && class.is_none() => Some(Construction::Mock(core.clone())),
            _ if self.is_unchecked || (class.is_none() && !shape.is_plain) => Some(Construction::Partial(core.clone())),
            _ => class.is_none().then(|| Construction::Record(core.clone())),
        };
        if !has_behaviour && !has_methods {
            self.scenario
                .usages
                .insert(slot, self.observed_usage(slot).filter(|it| *it == Usage::Mock).unwrap_or(Usage::Object));
            constructions
                .retain(|it| !matches!(it, Construction::Mock(_) | Construction::Plain(_) | Construction::Record(_)));
            let end = constructions.iter().rposition(|it| !it.is_absent()).map_or(start, |last| last + 1);
            constructions.insert(end, Construction::Partial(core));
        }
        constructions.splice(start..start, preferred);
    }

    /// Whether a class without a constructor can be created without arguments, although it has a library's base.
    pub(super) fn has_plain_bases(&self, class: TypeKey) -> bool {
        let plain = self.names.behaviour().collaborators.plain_bases;
        // A base of unknown type is the result of a mixin.
        self.resolver.lineage(class).iter().all(|base| match base {
            Ty::Foreign(path, _) => {
                let source = self.resolver.program.source(class.file);
                plain.contains(&simple_name(*path))
                    || source.text.contains(&format!("implements {}", simple_name(*path)))
                    || self.resolver.shape(base).is_some()
            }
            _ => true,
        })
    }

    /// Gives the object that is passed for `param` the type that the parameter is written with, if it has no other.
    pub(super) fn name_type_as_written(&mut self, param: VarKey, term: Option<&Term>) {
        let Some(&Term::Variable(position)) = term.filter(|_| self.shapes_by_usage()) else { return };
        let written = self.resolver[param].ty.as_ref().and_then(|ty| self.spelled_as_written(param.file, ty));
        let given = &mut self.scenario.givens[position];
        if let (PlanType::Unnamed, Some(written)) = (&given.ty, written) {
            if let Term::Mock { ty, .. } = &mut given.term {
                ty.clone_from(&written);
            }
            given.ty = written;
        }
    }

    fn spelled_as_written(&self, file: FileId, ty: &TypeRef) -> Option<PlanType> {
        let TypeRef::Named { path, args } = ty else { return None };
        match self.resolver.path(file.at(Parent::TOP_LEVEL), path, Space::Type)? {
            Symbol::Type(alias) => Some(PlanType::Named {
                name: self.names.declared_type(alias).ok()?,
                kind: Some(self.resolver[alias].kind),
                args: args.iter().map(|arg| self.spelled_as_written(file, arg)).collect::<Option<_>>()?,
            }),
            Symbol::Library(path) if self.names.semantics().primitive(simple_name(path)).is_none() => {
                Some(PlanType::Named {
                    name: self.names.library(path)?,
                    kind: None,
                    args: args.iter().map(|arg| self.spelled_as_written(file, arg)).collect::<Option<_>>()?,
                })
            }
            _ => self.names.spelled(&self.resolver.written(file.at(Parent::TOP_LEVEL), ty)).ok(),
        }
    }

    /// Whether a literal that needs no type would be longer than is worth writing. The mocks of an existing set-up may
    /// have types.
    fn is_abridged(&self, shape: &Shape) -> bool {
        let mut required = shape.fields.iter().filter(|field| !field.is_optional);
        self.is_unchecked
            && self.catalog.set_up.borrow().is_none()
            && (required.clone().count() > MAX_UNCHECKED_FIELDS
                || required.any(|it| self.resolver.shape(&it.ty.core()).is_some()))
    }

    /// Whether a literal of this type is short. `depth` is how many levels of objects it may contain.
    fn is_small(&self, ty: &Ty, depth: usize) -> bool {
        let is_simple = |field: &ShapeField| {
            let core = field.ty.core();
            let ty = self.element_of(&core).unwrap_or(core);
            match self.resolver.shape(&ty) {
                Some(_) => depth > 0 && self.is_small(&ty, depth - 1),
                None => !self.is_shapeless(&ty) || ty.kind().is_some() || self.sample(&ty).is_some(),
            }
        };
        self.resolver.shape(ty).is_some_and(|shape| {
            let mut required = shape.fields.iter().filter(|field| !field.is_optional);
            shape.is_plain && required.clone().count() <= MAX_REQUIRED_FIELDS && required.all(is_simple)
        })
    }

    /// Builds an object literal with every field that its type requires. `None` unless the type is plain data.
    pub(super) fn whole_literal(&mut self, slot: Slot, ty: &Ty) -> Option<BuildResult> {
        let shape = self.resolver.shape(ty).filter(|shape| shape.is_plain && self.names.semantics().typing.erased)?;
        // An object without fields would not show whether it is passed on.
        let is_empty = self.catalog.is_for_scenarios && shape.fields.iter().all(|field| field.is_optional);
        let telling = shape.fields.iter().position(|field| is_empty && field.name != "id" && is_scalar(&field.ty));
        let mut build = || {
            self.check_nesting(ty)?;
            let (mut fields, mut names, mut values) = (Vec::new(), Vec::new(), Vec::new());
            for (position, field) in shape.fields.iter().enumerate() {
                let is_needed = !field.is_optional || telling == Some(position);
                let need = if is_needed { Optionality::Required } else { Optionality::Optional };
                let made = self.named_value(field.name, slot.part(position), &field.ty, need)?;
                fields.extend(made.term.map(|term| (field.name, term)));
                names.push(field.name);
                values.push(made.recipe);
            }
            let recipe = Recipe::Record { ty: None, names, values };
            Ok(BuiltValue::exact(Term::Record { ty: self.names.ty(ty)?, fields }, recipe))
        };
        Some(build())
    }

    /// Builds an object literal that has only the fields which the code reads. It has to be cast to its type.
    pub(super) fn partial_literal(&mut self, ty: &Ty) -> BuildResult {
        let known = self.resolver.shape(ty).unwrap_or_default().fields;
        let usual = known.iter().filter(|field| !field.is_optional && is_scalar(&field.ty)).take(USUAL_FIELDS);
        let mut usual: Vec<_> = usual.map(|field| field.name).collect();
        // A library's object, such as a response that is not used, has no id.
        let is_of_library = !self.is_unchecked
            && self.names.spelled(ty).is_ok_and(|it| matches!(it, PlanType::Named { kind: None, .. }));
        if usual.is_empty() && self.read_fields().is_empty() && !self.is_dependency() && !is_of_library {
            usual.push(sym("id"));
        }
        let (members, values) = self.properties(ty, usual)?;
        let recipe = Recipe::Record { ty: None, names: members.iter().map(|member| member.0).collect(), values };
        let takes_any_object = match ty {
            Ty::Foreign(_, args) => {
                self.sample(ty) == Some(Sample::EmptyRecord)
                    && args.len() == 2
                    && args.iter().all(|arg| arg.kind().is_some())
            }
            _ => ty.kind() == Some(PrimitiveKind::Any),
        };
        let term = match takes_any_object {
            true => Term::Record { ty: PlanType::Unnamed, fields: members },
            false => Term::Mock { ty: self.names.ty(ty)?, members },
        };
        Ok(BuiltValue::exact(term, recipe))
    }

    /// Calls a test's builder with the fields that the code reads. `None` unless the builder takes such overrides.
    pub(super) fn overriding_call(&mut self, ty: &Ty, builder: FuncKey) -> Option<BuildResult> {
        let &[param] = &self.resolver[builder].params[..] else { return None };
        let overrides = self.resolver.var_ty(builder.to(param));
        if !self.shapes_by_usage()
            || !matches!(&overrides, Ty::Foreign(name, args) if name == "Partial" && args[..] == [ty.clone()])
        {
            return None;
        }
        let mut build = || {
            let (mut fields, values) = self.built_fields(ty, Vec::new(), true)?;
            let record = Recipe::Record { ty: None, names: fields.iter().map(|field| field.0).collect(), values };
            fields.retain(|field| !matches!(field.1, Term::Literal { value: Literal::Undefined, .. }));
            let args = Vec::from_iter((!fields.is_empty()).then_some(Term::Record { ty: PlanType::Unnamed, fields }));
            let term = Term::Call { function: self.names.function(builder)?, type_args: Vec::new(), args };
            Ok(BuiltValue::exact(term, Recipe::Call { function: builder, receiver: None, args: vec![record] }))
        };
        Some(build())
    }

    /// The fields that the code reads from the object that is being built.
    fn read_fields(&self) -> Vec<Sym> {
        let additions = self.additions(self.open.last().map_or(Slot::CALL, |open| open.0)).into_iter();
        additions
            .filter_map(|(_, addition)| if let Addition::Set(name) = addition { Some(name) } else { None })
            .collect()
    }

    /// Builds the fields `usual` of a partial object or a mock, and those that the code reads from it.
    pub(super) fn properties(&mut self, ty: &Ty, usual: Vec<Sym>) -> BuildResult<(Vec<(Sym, Term)>, Vec<Recipe>)> {
        self.built_fields(ty, usual, false)
    }

    fn built_fields(
        &mut self,
        ty: &Ty,
        usual: Vec<Sym>,
        is_checked: bool,
    ) -> BuildResult<(Vec<(Sym, Term)>, Vec<Recipe>)> {
        let object = self.open.last().map_or(Slot::CALL, |open| open.0);
        self.scenario.partial.insert(object);
        let known = self.resolver.shape(ty).unwrap_or_default().fields;
        let mut names = [usual, self.read_fields()].concat();
        names.sort_by_key(|name| {
            (known.iter().position(|field| field.name == *name).unwrap_or(usize::MAX), *name != "id")
        });
        names.dedup();
        let (mut members, mut recipes) = (Vec::new(), Vec::new());
        for name in names {
            let field_ty = match (known.iter().find(|field| field.name == name), ty) {
                (Some(field), _) if field.is_optional => Ty::any_of(
                    [field.ty.clone()]
                        .into_iter()
                        .chain(self.names.semantics().primitive("undefined").map(Ty::Primitive)),
                ),
                (Some(field), _) => field.ty.clone(),
                (None, Ty::Foreign(_, args)) if self.sample(ty) == Some(Sample::EmptyRecord) => {
                    args.get(1).cloned().unwrap_or_default()
                }
                (None, _) => self.resolver.member_ty(ty, name),
            };
            let slot = object.addition(&Addition::Set(name));
            let made = self.with_checking(is_checked, |this| {
                this.named_value(name, slot.part(0), &field_ty, Optionality::Required)
            });
            let (term, recipe) = made?.given()?;
            members.push((name, term));
            recipes.push(recipe);
        }
        Ok((members, recipes))
    }
}

fn is_scalar(ty: &Ty) -> bool {
    ty.core().members().iter().all(|member| member.kind().is_some_and(|kind| kind != PrimitiveKind::Any))
}
