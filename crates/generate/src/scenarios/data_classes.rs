//! Expects an immutable data class as a whole, by constructing an equal object.
//!
//! ```text
//! assertEquals(MemberView(id = 7L, name = "Grace", email = "ada@example.com"), result)
//! ```

use lacuna_ir::scenario::{Expected, ExpectedValue};
use lacuna_ir::{Modifiers, Node, PlanType, Term, VarId, VarKey};
use lacuna_language::behaviour::Sample;
use lacuna_semantic::resolve::Ty;

use super::expected::Observer;
use crate::executor::{Data, Value, data_constructor};

/// A constructor with more parameters than this gets its arguments by name.
const MAX_POSITIONAL: usize = 2;

impl Observer<'_, '_> {
    /// A new object that equals one which only hides a string or a number, where assertions compare objects by their
    /// fields.
    fn equal_wrapper(&mut self, value: &Value) -> Option<Term> {
        let resolver = self.names.resolver;
        let object = value.data.object().filter(|object| !object.is_open.get())?;
        let class = object.ty.filter(|&class| resolver[class].type_params.is_empty())?;
        let (fields, constructors) = (object.entries(), resolver.constructors(class));
        let ([(field, held)], &[constructor]) = (&fields[..], &constructors[..]) else {
            return None;
        };
        let is_hidden = resolver.shape(&Ty::instance(class))?.fields.is_empty() && !field.starts_with(['#', '<']);
        let is_public = resolver[constructor].visibility == lacuna_ir::Visibility::Public;
        let &[param] = &resolver[constructor].params[..] else { return None };
        if !is_hidden || !is_public || held.data.scalar().is_none() {
            return None;
        }
        let copy = self.reader.construct(class, constructor, held)?.data.object()?.entries();
        if !matches!(&copy[..], [(_, own)] if own.equals(held) == Some(true)) {
            return None;
        }
        // The value has to have the parameter's type, which an input of unknown type may lack.
        let ty = resolver.var_ty(constructor.to(param)).core();
        if (ty.kind()? == lacuna_ir::PrimitiveKind::Text) != held.data.text().is_some() {
            return None;
        }
        let args = vec![self.term(held, &ty)?];
        Some(Term::New { ty: self.names.spelled(&Ty::instance(class)).ok()?, outer: None, args })
    }

    /// The term that constructs an object equal to `value`, whose static type is `ty`. `None` unless the value is an
    /// immutable data class whose components are all known.
    pub(super) fn equal_object(&mut self, value: &Value, ty: &Ty) -> Option<Term> {
        if self.names.semantics().typing.erased {
            return self.equal_wrapper(value);
        }
        let resolver = self.names.resolver;
        if let Ty::Foreign(path, parts) = ty.core()
            && (self.names.behaviour().sample)(&path) == Some(Sample::Parts)
        {
            let items = value.data.items().filter(|items| items.len() == parts.len())?;
            let args = items
                .iter()
                .zip(parts.iter())
                .map(|(item, ty)| whole_term(&self.expected(item, ty)))
                .collect::<Option<_>>()?;
            return Some(Term::New { ty: self.names.spelled(&ty.core()).ok()?, outer: None, args });
        }
        let object = value.data.object().filter(|object| !object.is_mock)?;
        let class = object.ty?;
        let constructor =
            data_constructor(resolver, class).filter(|&it| self.names.can_see(it.file, resolver[it].visibility))?;
        let is_variable = |&field: &VarId| !resolver[class.to(field)].modifiers.contains(Modifiers::FINAL);
        let own = if ty.declaration() == Some(class) { ty.core() } else { Ty::instance(class) };
        let spelled = self.names.spelled(&own).ok()?;
        let has_type_args = matches!(&spelled, PlanType::Named { args, .. }
            if args.len() == resolver[class].type_params.len() && !args.contains(&PlanType::Unnamed));
        if resolver[class].fields.iter().any(is_variable) || !has_type_args {
            return None;
        }
        let params = &resolver[constructor].params;
        let mut is_named = params.len() > MAX_POSITIONAL;
        let mut args = Vec::new();
        for param in params.iter().map(|&param| constructor.to(param)) {
            let name = resolver[param].name;
            let held = self.reader.field(object, name);
            let term = whole_term(&self.expected(&held, &resolver.member_ty(&own, name)))?;
            if self.is_default(param, &term) {
                is_named = true;
            } else {
                args.push(if is_named { Term::Argument { name, value: Box::new(term) } } else { term });
            }
        }
        Some(Term::New { ty: spelled, outer: None, args })
    }

    /// Whether a term is the literal that a parameter has by default.
    fn is_default(&self, param: VarKey, term: &Term) -> bool {
        let resolver = self.names.resolver;
        match (term, resolver[param].default.map(|default| &resolver[param.to(default)])) {
            (Term::Literal { value, .. }, Some(Node::Literal(default))) => Data::of(value).is_same(&Data::of(default)),
            _ => false,
        }
    }
}

/// The term that a value equals, also if the value is a list or a set of such values.
fn whole_term(expected: &Expected) -> Option<Term> {
    let ty = if let PlanType::Nullable(inner) = &expected.ty { inner } else { &expected.ty };
    match (&expected.value, ty) {
        (_, PlanType::Unnamed) => None,
        (ExpectedValue::List { items, .. }, PlanType::Named { name, .. })
            if name.last() == "List" || name.last() == "Set" =>
        {
            Some(Term::List { ty: ty.clone(), items: items.iter().map(whole_term).collect::<Option<_>>()? })
        }
        _ => expected.term(),
    }
}
