//! Chooses among functions of one name. One is ruled out only when the arguments' types show it for certain.

use super::{Program, Resolver, Ty, simple_name};
use crate::model::*;

/// How well an argument suits a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    No,
    Maybe,
    /// The lower the cost, the more specific the parameter.
    Yes(u32),
}

const EXACT: Fit = Fit::Yes(0);
const SUPERTYPE_COST: u32 = 1000;
const BOXING_COST: u32 = 2000;
const ANY_COST: u32 = 3000;
const VARIADIC_COST: u32 = 4000;

impl Resolver<'_> {
    pub(super) fn best_overloads(&self, functions: &[FuncKey], file: FileId, args: &[NodeId]) -> Vec<FuncKey> {
        if !self.semantics(file).overloads {
            return functions.to_vec();
        }
        let by_count: Vec<_> =
            functions.iter().copied().filter(|&function| takes(self.program, function, args.len())).collect();
        if by_count.len() < 2 {
            return by_count;
        }
        let types: Vec<_> = args.iter().map(|&arg| self.ty(file.at(arg))).collect();
        let mut rated: Vec<_> = by_count.iter().map(|&function| (function, self.rate(function, &types))).collect();
        rated.retain(|(_, fits)| !fits.contains(&Fit::No));
        let beats = |better: &[Fit], worse: &[Fit]| {
            let at_least_as_good =
                |(a, b): (&Fit, &Fit)| matches!((a, b), (Fit::Yes(a), Fit::Yes(b)) if a <= b) || *a == EXACT;
            better != worse && better.iter().zip(worse).all(at_least_as_good)
        };
        let unbeaten = rated.iter().filter(|(_, fits)| !rated.iter().any(|(_, other)| beats(other, fits)));
        let best: Vec<_> = unbeaten.map(|&(function, _)| function).collect();
        if best.is_empty() { by_count } else { best }
    }

    /// One fit for each argument, and a last one for the function as a whole.
    fn rate(&self, function: FuncKey, args: &[Ty]) -> Vec<Fit> {
        let (params, is_variadic) = (&self[function].params, is_variadic(self.program, function));
        let fit = |(position, arg): (usize, &Ty)| {
            let param = self.var_ty(function.to(params[position.min(params.len() - 1)]));
            match (&param, self.fit(function.file, arg, &param)) {
                (Ty::List(element), Fit::No) if is_variadic && position + 1 >= params.len() => {
                    match self.fit(function.file, arg, element) {
                        Fit::Yes(cost) => Fit::Yes(cost + VARIADIC_COST),
                        doubt => doubt,
                    }
                }
                (_, fit) => fit,
            }
        };
        let spreads = is_variadic && args.len() != params.len();
        args.iter().enumerate().map(fit).chain([Fit::Yes(u32::from(spreads))]).collect()
    }

    fn fit(&self, file: FileId, arg: &Ty, param: &Ty) -> Fit {
        let maybe = |possible: bool| if possible { Fit::Maybe } else { Fit::No };
        match (arg, param) {
            (Ty::Union(members), _) => maybe(members.iter().any(|member| self.fit(file, member, param) != Fit::No)),
            (_, Ty::Unknown | Ty::Param(..)) | (Ty::Unknown | Ty::Library(_) | Ty::Param(..), _) => Fit::Maybe,
            (Ty::Primitive(arg), Ty::Primitive(param)) => primitive_fit(arg, param),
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
            (Ty::Instance(arg, _), Ty::Instance(..)) => maybe(self.lineage(*arg).contains(&Ty::Unknown)),
            (Ty::Instance(arg, _), Ty::Foreign(..)) => {
                maybe(self[*arg].kind != TypeKind::Class || self.ancestors(*arg).count() < self.lineage(*arg).len())
            }
            (Ty::Foreign(arg, _), Ty::Foreign(param, _)) if simple_name(*arg) == simple_name(*param) => EXACT,
            // A list may be an array or any collection that a library made.
            (Ty::List(arg), Ty::List(param)) => maybe(self.fit(file, arg, param) != Fit::No),
            (Ty::Foreign(..) | Ty::List(_) | Ty::Class(_), Ty::Foreign(..)) => Fit::Maybe,
            _ => Fit::No,
        }
    }
}

fn is_variadic(program: &Program, function: FuncKey) -> bool {
    program[function]
        .params
        .last()
        .is_some_and(|&last| program[function.to(last)].modifiers.contains(Modifiers::VARIADIC))
}

/// Whether a function can be called with this many arguments, where none may be left out.
pub fn takes(program: &Program, function: FuncKey, arguments: usize) -> bool {
    let count = program[function].params.len();
    if is_variadic(program, function) { arguments + 1 >= count } else { arguments == count }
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
    fn erased(code: &Code, function: FuncId, ty: Option<&TypeRef>) -> Option<(Sym, usize)> {
        match ty? {
            TypeRef::List(element) => erased(code, function, Some(element)).map(|(name, rank)| (name, rank + 1)),
            ty => {
                Some((ty.last_name().filter(|&name| code.type_param(Parent::Function(function), name).is_none())?, 0))
            }
        }
    }
    let of = |function: FuncKey, param: VarId| {
        erased(program.code(function.file), function.id, program[function.to(param)].ty.as_ref())
    };
    let alike = |(&x, &y): (&VarId, &VarId)| of(a, x).zip(of(b, y)).is_none_or(|(x, y)| x == y);
    let (first, second) = (&program[a].params, &program[b].params);
    !program.language(a.file).semantics.overloads
        || (first.len() == second.len() && first.iter().zip(second).all(alike))
}
