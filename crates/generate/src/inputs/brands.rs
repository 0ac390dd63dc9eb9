//! Builds the values of branded types, which are plain strings and numbers when the code runs.
//!
//! ```text
//! type Sku = string & { brand: 'Sku' }      'sku' as Sku
//! ```

use itertools::Itertools;
use lacuna_ir::{Home, Literal, Named, PlanType, PrimitiveKind, Term, TypeKey, TypeKind, Visibility};
use lacuna_semantic::resolve::Ty;

use super::{InputBuilder, Slot};

/// A branded type.
pub struct Brand {
    /// The string or number type that its values have.
    pub primitive: Ty,
    /// The alias to which a test casts them.
    pub alias: Named,
}

fn branded_primitive(ty: &Ty) -> Option<Ty> {
    let Ty::Intersection(parts) = ty else { return None };
    parts.iter().find(|part| matches!(part.kind(), Some(PrimitiveKind::Text | PrimitiveKind::Number))).cloned()
}

impl InputBuilder<'_> {
    /// The brand of a type, if it has one that a test can name.
    pub(super) fn brand_of(&self, ty: &Ty) -> Option<Brand> {
        let resolver = self.resolver;
        let aliases = || self.catalog.aliases(resolver.program).iter().copied();
        let meaning = |alias: TypeKey| resolver.underlying_of(&Ty::instance(alias));
        // A name that no import explains may be an alias that the project declares globally.
        if let Ty::Foreign(name, _) = ty {
            let alias = aliases().filter(|&alias| resolver[alias].name == *name).exactly_one().ok()?;
            let named = Named { home: Home::Global, path: vec![*name], visibility: Visibility::Public };
            return Some(Brand { primitive: branded_primitive(&meaning(alias))?, alias: named });
        }
        let primitive = branded_primitive(ty)?;
        let mut candidates = aliases().filter(|&alias| meaning(alias) == *ty).collect_vec();
        // The aliases of one generic brand look alike here, so only the value's name tells them apart.
        if candidates.len() > 1 {
            candidates.retain(|&alias| resolver[alias].name.eq_ignore_ascii_case(&self.name));
        }
        let &[alias] = &candidates[..] else { return None };
        Some(Brand { primitive, alias: self.names.declared_type(alias).ok()? })
    }

    /// The type with the primitive in place of its brand. `None` if it has no brand.
    pub(super) fn without_brand(&mut self, slot: Slot, ty: &Ty) -> Option<Ty> {
        let core = ty.core();
        let Brand { primitive, alias } = self.brand_of(&core)?;
        if alias.last().eq_ignore_ascii_case("uuid") {
            self.name = "uuid".into();
        }
        let alias = PlanType::Named { name: alias, kind: Some(TypeKind::Alias), args: Vec::new() };
        self.scenario.brands.insert(slot, alias);
        Some(Ty::any_of(ty.members().iter().map(|member| if *member == core { &primitive } else { member }).cloned()))
    }

    /// Gives the literal in a slot its branded type, if the slot has one.
    pub(super) fn apply_brand(&self, slot: Slot, term: &mut Term) {
        let Some(alias) = self.scenario.brands.get(&slot) else { return };
        let value = match term {
            Term::Literal { value: Literal::Null | Literal::Undefined, .. } => return,
            Term::Literal { value, .. } => value.clone(),
            Term::TextOfLength(length) => Literal::Text("a".repeat(*length).into()),
            _ => return,
        };
        *term = Term::Literal { value, ty: alias.clone() };
    }
}
