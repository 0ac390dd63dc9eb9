//! Overload resolution. A candidate is ruled out only when the types of the arguments certainly do not fit.

use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::{
    FileId, FuncKey, Modifiers, NodeId, Parent, Primitive, PrimitiveKind, Sym, TypeKey, TypeKind, TypeRef, VarId,
};
use rustc_hash::FxHashMap;

use super::{Program, Resolver, Ty, simple_name};

/// How well an argument suits a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    No,
    Maybe,
    /// The argument fits if an earlier type test has narrowed it.
    IfNarrowed,
    /// The argument fits. A lower cost means a more specific parameter.
    Yes(u32),
}

const EXACT: Fit = Fit::Yes(0);
const SUPERTYPE_COST: u32 = 1000;
const BOXING_COST: u32 = 2000;
const ANY_COST: u32 = 3000;
const VARIADIC_COST: u32 = 4000;

/// The number of overloads, as in a visitor, from which they are grouped by first parameter instead of tried one by
/// one.
pub const MANY_OVERLOADS: usize = 16;

/// The methods of one name that a type has, without those that are overridden.
#[derive(Default)]
pub(super) struct Overloads {
    pub all: Vec<FuncKey>,
    /// The overloads by the type of their first parameter, with `None` for types outside the workspace. Empty if there
    /// are few overloads.
    by_first_parameter: FxHashMap<Option<TypeKey>, Vec<FuncKey>>,
}

impl Resolver<'_> {
    pub(super) fn overloads_of(&self, ty: TypeKey, name: Sym) -> Rc<Overloads> {
        self.remember(&self.overloads, (ty, name), || {
            let mut all: Vec<FuncKey> = Vec::new();
            for ancestor in self.ancestors(ty) {
                let nearer = all.len();
                for method in self.own_methods_named(ancestor, name) {
                    if !all[..nearer].iter().any(|&known| same_signature(self.program, known, method)) {
                        all.push(method);
                    }
                }
            }
            let mut by_first_parameter: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for &method in all.iter().filter(|_| all.len() >= MANY_OVERLOADS) {
                let first = self[method].params.first().map(|&param| self.var_ty(method.to(param)));
                let class = if let Some(Ty::Instance(class, _)) = first { Some(class) } else { None };
                by_first_parameter.entry(class).or_default().push(method);
            }
            Rc::new(Overloads { all, by_first_parameter })
        })
    }

    pub(super) fn choose(&self, overloads: &Overloads, file: FileId, args: &[NodeId]) -> Vec<FuncKey> {
        // The shortcut by first parameter is not used in Kotlin, where a type test may have narrowed the argument to a
        // subtype.
        let is_sorted = !overloads.by_first_parameter.is_empty() && self.semantics(file).extensions.is_none();
        let first = args.first().filter(|_| is_sorted);
        if let Some(Ty::Instance(class, _)) = first.map(|&arg| self.ty(file.at(arg)))
            && !self.lineage(class).contains(&Ty::Unknown)
        {
            let classes = self.ancestors(class).map(Some).chain([None]);
            let possible = classes.filter_map(|class| overloads.by_first_parameter.get(&class)).flatten();
            let best = self.best_overloads(&possible.copied().collect_vec(), file, args);
            if !best.is_empty() {
                return best;
            }
        }
        self.best_overloads(&overloads.all, file, args)
    }

    pub(super) fn best_overloads(&self, functions: &[FuncKey], file: FileId, args: &[NodeId]) -> Vec<FuncKey> {
        if !self.semantics(file).overloads {
            return functions.to_vec();
        }
        let by_count: Vec<_> = functions.iter().copied().filter(|&it| self.accepts(it, file, args)).collect();
        if by_count.len() < 2 {
            return by_count;
        }
        Some(self.fitting(&by_count, file, None, args).0).filter(|best| !best.is_empty()).unwrap_or(by_count)
    }

    /// The best candidates that the argument types do not rule out, and whether one of them certainly fits.
    pub(super) fn fitting(
        &self,
        functions: &[FuncKey],
        file: FileId,
        receiver: Option<&Ty>,
        args: &[NodeId],
    ) -> (Vec<FuncKey>, bool) {
        let mut rated: Vec<_> = functions.iter().map(|&it| (it, self.rate(it, file, receiver, args))).collect();
        rated.retain(|(_, fits)| !fits.contains(&Fit::No));
        let beats = |better: &[Fit], worse: &[Fit]| {
            let at_least_as_good = |(a, b): (&Fit, &Fit)| {
                matches!((a, b), (Fit::Yes(a), Fit::Yes(b)) if a <= b) || (*a == EXACT && *b != Fit::IfNarrowed)
            };
            better != worse && better.iter().zip(worse).all(at_least_as_good)
        };
        let ratings = rated.iter().map(|(_, fits)| fits).dedup().collect_vec();
        let unbeaten = rated.iter().filter(|(_, fits)| !ratings.iter().any(|other| beats(other, fits)));
        let is_sure = rated.iter().any(|(_, fits)| fits.iter().all(|fit| matches!(fit, Fit::Yes(_))));
        (unbeaten.map(|&(function, _)| function).collect(), is_sure)
    }

    /// Rates how well a call suits `function`: one fit for each argument, one for an extension's receiver, and a last
    /// one for the function as a whole.
    fn rate(&self, function: FuncKey, file: FileId, receiver: Option<&Ty>, args: &[NodeId]) -> Vec<Fit> {
        let params = &self[function].params;
        let code = self.code(file);
        let fit = |(position, &arg): (Option<usize>, &NodeId)| {
            let Some(param) = position.map(|position| function.to(params[position])) else { return Fit::Maybe };
            let arg = self.ty(file.at(code.unnamed(arg)));
            let ty = self.var_ty(param);
            match (&ty, self.fit(file, &arg, &ty)) {
                (Ty::List(element), Fit::No) if self[param].modifiers.contains(Modifiers::VARIADIC) => {
                    match self.fit(file, &arg, element) {
                        Fit::Yes(cost) => Fit::Yes(cost + VARIADIC_COST),
                        doubt => doubt,
                    }
                }
                (_, fit) => fit,
            }
        };
        let received = match receiver {
            _ if !self.is_extension(function) => EXACT,
            Some(receiver) => self.receiver_fit(function, receiver),
            None => Fit::Maybe,
        };
        let whole = Fit::Yes(u32::from(args.len() != params.len()));
        self.parameters_for(function, file, args).zip(args).map(fit).chain([received, whole]).collect()
    }

    fn receiver_fit(&self, extension: FuncKey, receiver: &Ty) -> Fit {
        let declared = self[extension].receiver.map(|var| self.var_ty(extension.to(var))).unwrap_or_default();
        // A class name stands for its companion object, or for an instance in a method reference.
        let receiver = if let Ty::Class(ty) = *receiver { &Ty::instance(ty) } else { receiver };
        self.fit(extension.file, receiver, &declared)
    }

    pub(super) fn may_accept_receiver(&self, extension: FuncKey, receiver: &Ty) -> bool {
        self.receiver_fit(extension, receiver) != Fit::No
    }

    pub(super) fn certainly_accepts_receiver(&self, extension: FuncKey, receiver: &Ty) -> bool {
        matches!(self.receiver_fit(extension, receiver), Fit::Yes(_))
    }

    fn fit(&self, file: FileId, arg: &Ty, param: &Ty) -> Fit {
        let maybe = |possible: bool| if possible { Fit::Maybe } else { Fit::No };
        let smart_casts = self.semantics(file).smart_casts;
        match (arg, param) {
            (_, Ty::Union(_)) if arg.kind() == Some(PrimitiveKind::Null) => Fit::Maybe,
            (_, Ty::Union(_))
                if let core = param.core()
                    && core != *param =>
            {
                self.fit(file, &arg.core(), &core)
            }
            (Ty::Union(members), _) => maybe(members.iter().any(|member| self.fit(file, member, param) != Fit::No)),
            (_, Ty::Unknown | Ty::Param(..)) | (Ty::Unknown | Ty::Library(_) | Ty::Param(..), _) => Fit::Maybe,
            (Ty::Primitive(any), _) if smart_casts && any.kind == PrimitiveKind::Any && arg != param => Fit::IfNarrowed,
            (Ty::Primitive(arg), Ty::Primitive(param)) => match (primitive_fit(arg, param), arg.kind, param.kind) {
                (Fit::No, PrimitiveKind::Int { .. }, PrimitiveKind::Int { .. })
                    if self.semantics(file).literals_adapt =>
                {
                    Fit::Maybe
                }
                (fit, ..) => fit,
            },
            (Ty::Function(_) | Ty::Signature(..) | Ty::Instance(..) | Ty::Foreign(..), Ty::Signature(..)) => Fit::Maybe,
            (Ty::Function(_) | Ty::Signature(..), Ty::Primitive(any)) if smart_casts => {
                maybe(any.kind == PrimitiveKind::Any)
            }
            (Ty::Function(_) | Ty::Signature(..), Ty::Instance(ty, _)) => maybe(self[*ty].kind == TypeKind::Interface),
            (Ty::Function(_) | Ty::Signature(..), _) => maybe(matches!(param, Ty::Foreign(..))),
            (_, Ty::Primitive(param)) if param.kind == PrimitiveKind::Any => Fit::Yes(ANY_COST),
            (Ty::Primitive(arg), _) if arg.kind == PrimitiveKind::Null => Fit::Maybe,
            (Ty::Primitive(_), Ty::Foreign(path, _)) => {
                maybe(self.semantics(file).primitive_supertypes.contains(&simple_name(*path)))
            }
            (Ty::Instance(arg, _), Ty::Instance(param, _)) if arg == param => EXACT,
            (Ty::Instance(arg, _), Ty::Instance(param, _)) if self.inherits(*arg, *param) => {
                Fit::Yes(SUPERTYPE_COST.saturating_sub(self.lineage(*param).len() as u32))
            }
            (Ty::Instance(arg, _), Ty::Instance(param, _)) if smart_casts && self.inherits(*param, *arg) => {
                Fit::IfNarrowed
            }
            (Ty::Foreign(..) | Ty::List(_), Ty::Instance(param, _))
                if smart_casts && !self.foreign_supertypes(*param).is_empty() =>
            {
                Fit::IfNarrowed
            }
            (Ty::Class(_), Ty::Instance(..)) if smart_casts => Fit::Maybe,
            (Ty::Instance(arg, _), Ty::Instance(..)) => maybe(self.lineage(*arg).contains(&Ty::Unknown)),
            (Ty::Instance(arg, _), Ty::Foreign(..)) => {
                maybe(self[*arg].kind != TypeKind::Class || self.ancestors(*arg).count() < self.lineage(*arg).len())
            }
            (Ty::Foreign(arg, _), Ty::Foreign(param, _)) if simple_name(*arg) == simple_name(*param) => EXACT,
            // A `List` type may be an array or any collection from a library.
            (Ty::List(arg), Ty::List(param)) => maybe(self.fit(file, arg, param) != Fit::No),
            (Ty::Foreign(..) | Ty::List(_) | Ty::Class(_), Ty::Foreign(..)) => Fit::Maybe,
            _ => Fit::No,
        }
    }
}

fn primitive_fit(arg: &Primitive, param: &Primitive) -> Fit {
    let is_boxed = |primitive: &Primitive| primitive.name.starts_with(char::is_uppercase);
    let width = |kind| match kind {
        PrimitiveKind::Int { bits, .. } => Some(u32::from(bits)),
        PrimitiveKind::Char => Some(16),
        PrimitiveKind::Float { bits } => Some(100 + u32::from(bits)),
        _ => None,
    };
    match (width(arg.kind), width(param.kind)) {
        _ if arg == param => EXACT,
        _ if arg.kind == PrimitiveKind::Null && is_boxed(param) => Fit::Maybe,
        _ if param.kind == PrimitiveKind::Any => Fit::Yes(if is_boxed(arg) { SUPERTYPE_COST } else { ANY_COST }),
        _ if arg.kind == param.kind => Fit::Yes(BOXING_COST),
        (Some(from), Some(to)) if from < to && !is_boxed(param) && param.kind != PrimitiveKind::Char => {
            Fit::Yes(to + if is_boxed(arg) { BOXING_COST } else { 0 })
        }
        _ => Fit::No,
    }
}

/// Whether one of two methods of the same name may override the other. A type parameter stands for any type.
pub fn same_signature(program: &Program, a: FuncKey, b: FuncKey) -> bool {
    let of = |function: FuncKey, param: VarId| erased(program, function, program[function.to(param)].ty.as_ref());
    let alike = |(&x, &y): (&VarId, &VarId)| of(a, x).zip(of(b, y)).is_none_or(|(x, y)| x == y);
    let (first, second) = (&program[a].params, &program[b].params);
    // Two languages spell the same type differently, so only the number of parameters is compared.
    let is_mixed = program.language_id(a.file) != program.language_id(b.file);
    !program.language(a.file).semantics.overloads
        || (first.len() == second.len()
            && (is_mixed || (program[a].kind == program[b].kind && first.iter().zip(second).all(alike))))
}

/// The erased type of a method's first parameter. Methods for which it is known and differs do not have the
/// [`same_signature`].
pub fn first_parameter(program: &Program, function: FuncKey) -> Option<(Sym, usize)> {
    let first = program[function].params.first().filter(|_| program.language(function.file).semantics.overloads)?;
    erased(program, function, program[function.to(*first)].ty.as_ref())
}

/// A type's name and its number of array dimensions. `None` for a type parameter.
fn erased(program: &Program, function: FuncKey, ty: Option<&TypeRef>) -> Option<(Sym, usize)> {
    let is_parameter =
        |name| program.declarations(function.file).type_param(Parent::Function(function.id), name).is_some();
    match ty? {
        TypeRef::List(element) => erased(program, function, Some(element)).map(|(name, rank)| (name, rank + 1)),
        ty => Some((ty.last_name().filter(|&name| !is_parameter(name))?, 0)),
    }
}
