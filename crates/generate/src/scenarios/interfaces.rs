//! Describes a mocked type, for a language whose tests declare the types of their mocks themselves.

use itertools::Itertools;
use lacuna_ir::scenario::{Interface, Method};
use lacuna_ir::{FuncKey, Modifiers, Sym, TypeKind};
use lacuna_semantic::resolve::{Arguments, Ty};

use crate::names::{Names, results_in};

/// The methods of `ty`. A function type has one, which is named after the mock's `role`.
pub fn of(names: Names, ty: &Ty, role: Sym) -> Option<Interface> {
    let resolver = names.resolver;
    let is_defined = ty.declaration().is_some_and(|class| resolver[class].kind == TypeKind::Defined);
    if let Ty::Signature(params, result) = if is_defined { resolver.underlying_of(ty) } else { ty.clone() } {
        let params = names.all_spelled(&params).ok()?.into_iter().map(|ty| (Sym::default(), ty)).collect();
        let results = names.all_spelled(&results_in(&result)).ok()?;
        let methods = vec![Method { name: role, params, is_variadic: false, results }];
        return Some(Interface { methods, is_complete: true, is_function: true });
    }
    let Ty::Instance(class, args) = ty else { return None };
    let own = Arguments::of(&resolver[*class].type_params, args);
    let mut methods = Vec::new();
    let mut is_complete = true;
    for ancestor in resolver.lineage(*class).iter() {
        let Ty::Instance(base, args) = own.apply(ancestor) else {
            is_complete = false;
            continue;
        };
        let inherited = Arguments::of(&resolver[base].type_params, &args);
        let types = if base == *class { &own } else { &inherited };
        for &id in &resolver[base].functions {
            let described = method(names, base.to(id), types);
            is_complete &= described.is_some();
            methods.extend(described);
        }
    }
    let methods = methods.into_iter().unique_by(|method| method.name).collect();
    Some(Interface { methods, is_complete, is_function: false })
}

/// Describes a method, unless a test cannot declare it.
fn method(names: Names, function: FuncKey, types: &Arguments) -> Option<Method> {
    let resolver = names.resolver;
    let declared = &resolver[function];
    let params = declared.params.iter().map(|&param| function.to(param)).collect_vec();
    let is_variadic = params.last().is_some_and(|&last| resolver[last].modifiers.contains(Modifiers::VARIADIC));
    let is_array = |ty: &Option<lacuna_ir::TypeRef>| matches!(ty, Some(lacuna_ir::TypeRef::Array { .. }));
    let has_array = is_array(&declared.returns) || params.iter().any(|&param| is_array(&resolver[param].ty));
    if has_array || !names.can_see(function.file, declared.visibility) {
        return None;
    }
    let spelled = |&param: &lacuna_ir::VarKey| {
        Some((resolver[param].name, names.spelled(&types.apply(&resolver.var_ty(param))).ok()?))
    };
    Some(Method {
        name: declared.name,
        params: params.iter().map(spelled).collect::<Option<_>>()?,
        is_variadic,
        results: names.all_spelled(&results_in(&types.apply(&resolver.result(function)))).ok()?,
    })
}
