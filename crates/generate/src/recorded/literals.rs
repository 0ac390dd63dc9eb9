//! Turns a value that was observed in a run into a term that a test can write.

use lacuna_ir::{
    CodePoints, Function, Home, Literal, Named, ObservedValue, PlanType, PrimitiveKind, Term, TypeKey, TypeKind,
    VarKey, sym,
};
use lacuna_language::behaviour::Sample;
use lacuna_semantic::resolve::Ty;

use crate::executor::TUPLE;
use crate::names::Names;

/// The term for an observed value of the type `ty`, or `None` if the value has no literal form.
pub fn literal(names: Names, seen: &ObservedValue, ty: &PlanType) -> Option<Term> {
    let ty = match ty {
        PlanType::Nullable(inner) if *seen != ObservedValue::Null => inner,
        ty => ty,
    };
    let scalar = |value: Literal| {
        let semantics = names.resolver.semantics(names.file);
        let natural =
            semantics.primitive((semantics.literal_type)(&value)).map_or(PlanType::Unnamed, PlanType::Primitive);
        let is_vague = names.semantics().typing.erased
            || matches!(kind_of(names, ty), Some(PrimitiveKind::Any))
            || *ty == PlanType::Unnamed;
        Some(Term::Literal { ty: if is_vague && value != Literal::Null { natural } else { ty.clone() }, value })
    };
    match (seen, kind_of(names, ty)) {
        (
            ObservedValue::Opaque
            | ObservedValue::Printed(_)
            | ObservedValue::Map(_)
            | ObservedValue::Optional(_)
            | ObservedValue::Same(_)
            | ObservedValue::Mock(_),
            _,
        ) => None,
        (ObservedValue::Set(_), _) if names.semantics().typing.erased => None,
        (ObservedValue::Null, _) => scalar(Literal::Null),
        (ObservedValue::Undefined, _) => scalar(Literal::Undefined),
        (ObservedValue::Bool(value), _) => scalar(Literal::Bool(*value)),
        (ObservedValue::Text(CodePoints(text)), _) => scalar(Literal::Text(text.as_deref()?.into())),
        (ObservedValue::Char(point), _) => scalar(Literal::Char(char::from_u32(*point)?)),
        (ObservedValue::Int(digits), Some(PrimitiveKind::Char)) => {
            scalar(Literal::Char(char::from_u32(digits.parse().ok()?)?))
        }
        (ObservedValue::Int(digits), _) if sample(names, ty) == Some(Sample::Duration) => {
            Some(Term::Duration { nanoseconds: digits.parse().ok()? })
        }
        (ObservedValue::Int(digits) | ObservedValue::Big(digits), _) => {
            scalar(Literal::Int { value: digits.parse().ok()?, long: matches!(seen, ObservedValue::Big(_)) })
        }
        (ObservedValue::Float(digits), kind) => {
            let value = digits
                .parse()
                .ok()
                .filter(|value: &f64| value.is_finite() && (*value != 0.0 || value.is_sign_positive()))?;
            scalar(Literal::Float { value, single: kind == Some(PrimitiveKind::Float { bits: 32 }) })
        }
        (ObservedValue::Decimal(digits), _) => {
            let args = vec![Term::untyped(Literal::Text(digits.as_str().into()))];
            let is_exact = matches!(ty, PlanType::Named { name, .. } if name.last().starts_with("Big") || name.last() == "Decimal");
            is_exact.then(|| Term::New { ty: ty.clone(), outer: None, args })
        }
        (ObservedValue::Constant(CodePoints(constant)), _) => {
            let PlanType::Named { name, kind: Some(TypeKind::Enum) | None, .. } = ty else { return None };
            let path = name.path.iter().copied().chain([sym(constant.as_deref()?)]).collect();
            Some(Term::Constant(Named { path, ..name.clone() }))
        }
        (ObservedValue::List(items) | ObservedValue::Set(items), _) => {
            let (ty, element) = match ty {
                _ if names.semantics().typing.erased => {
                    (PlanType::List(Box::new(PlanType::Unnamed)), &PlanType::Unnamed)
                }
                PlanType::List(element) => (ty.clone(), &**element),
                PlanType::Named { name, args, kind: None } if ["List", "Set"].contains(&name.last().as_str()) => {
                    (ty.clone(), args.first()?)
                }
                _ => return None,
            };
            Some(Term::List {
                ty,
                items: items.iter().map(|item| literal(names, item, element)).collect::<Option<_>>()?,
            })
        }
        (ObservedValue::Tuple(items), _) => Some(Term::List {
            ty: names.spelled(&Ty::Foreign(sym(TUPLE), [].into())).ok()?,
            items: items.iter().map(|item| literal(names, item, &PlanType::Unnamed)).collect::<Option<_>>()?,
        }),
        (ObservedValue::Record(fields), _) => {
            let field = |(name, value): &(CodePoints, ObservedValue)| {
                Some((sym(name.0.as_deref()?), literal(names, value, &PlanType::Unnamed)?))
            };
            Some(Term::Record { ty: PlanType::Unnamed, fields: fields.iter().map(field).collect::<Option<_>>()? })
        }
        (ObservedValue::Object(..), _) if let PlanType::Pointer(target) = ty => {
            Some(Term::AddressOf(Box::new(literal(names, seen, target)?)))
        }
        (ObservedValue::Object(_, fields), _) => object(names, fields, ty),
    }
}

/// The term for an observed object. Only structs, records and data classes have one, as only they compare by fields.
fn object(names: Names, fields: &[(CodePoints, ObservedValue)], ty: &PlanType) -> Option<Term> {
    let resolver = names.resolver;
    let key = declaration(names, ty)?;
    let value = |var: VarKey| {
        let (_, seen) = fields.iter().find(|(name, _)| name.0.as_deref() == Some(&resolver[var].name))?;
        literal(names, seen, &names.spelled(&resolver.var_ty(var)).ok()?)
    };
    match resolver[key].kind {
        TypeKind::Struct => {
            let field = |(name, _): &(CodePoints, ObservedValue)| {
                let var = resolver[key]
                    .fields
                    .iter()
                    .map(|&id| key.to(id))
                    .find(|&it| name.0.as_deref() == Some(&resolver[it].name))?;
                names.can_see(var.file, resolver[var].visibility).then_some((resolver[var].name, value(var)?))
            };
            Some(Term::Record { ty: ty.clone(), fields: fields.iter().map(field).collect::<Option<_>>()? })
        }
        TypeKind::Record => resolver.constructors(key).into_iter().find_map(|constructor| {
            let Function { params, visibility, .. } = &resolver[constructor];
            let args = params.iter().map(|&param| value(constructor.to(param))).collect::<Option<Vec<_>>>()?;
            let fits = args.len() == fields.len() && names.can_see(key.file, *visibility);
            fits.then(|| Term::New { ty: ty.clone(), outer: None, args })
        }),
        _ => None,
    }
}

/// The workspace's type that a plan's type names.
pub fn declaration(names: Names, ty: &PlanType) -> Option<TypeKey> {
    match ty {
        PlanType::Pointer(inner) | PlanType::Nullable(inner) => declaration(names, inner),
        PlanType::Named { name: name @ Named { home: Home::Workspace { file, .. }, .. }, .. } => {
            let file = names.resolver.program.file_id(file)?;
            let mut types = names.resolver.code(file).type_ids().map(|id| file.at(id));
            types.find(|&key| names.declared_type(key).is_ok_and(|found| found.path == name.path))
        }
        _ => None,
    }
}

fn kind_of(names: Names, ty: &PlanType) -> Option<PrimitiveKind> {
    match ty {
        PlanType::Primitive(primitive) => Some(primitive.kind),
        _ => names.resolver.underlying_of(&Ty::instance(declaration(names, ty)?)).kind(),
    }
}

fn sample(names: Names, ty: &PlanType) -> Option<Sample> {
    let PlanType::Named { name: name @ Named { home: Home::Library(library), .. }, .. } = ty else { return None };
    (names.behaviour().sample)(&format!("{library}.{}", name.last()))
}
