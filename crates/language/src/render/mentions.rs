//! The declarations that a plan refers to.

use lacuna_ir::scenario::Visitor;
use lacuna_ir::{Expectation, Named, PlanType, Preparation, Rejection, Sym, Term, TestPlan};

/// Collects every name that a test of the plan may have to spell. The lists may contain duplicates.
pub fn mentions(plan: &TestPlan) -> Mentions {
    let mut found = Mentions { names: vec![plan.subject.name.clone()], members: Vec::new() };
    found.term(&mut plan.call.clone());
    plan.columns.iter().for_each(|column| found.ty(&column.ty));
    for mut row in plan.rows.iter().cloned() {
        row.cells.iter_mut().for_each(|cell| found.term(cell));
        match row.expects {
            Expectation::Rejects(Rejection::Throws(Some(ty))) => found.ty(&ty),
            Expectation::Rejects(Rejection::ReturnsError(sentinel)) => found.names.extend(sentinel),
            Expectation::Pinned(mut values) => {
                values.iter_mut().for_each(|value| found.term(value));
                plan.subject.results.iter().for_each(|ty| found.ty(ty));
            }
            Expectation::Scenario(mut scenario) => scenario.visit(&mut found),
            _ => {}
        }
    }
    found
}

pub struct Mentions {
    pub names: Vec<Named>,
    /// The names of fields and methods.
    pub members: Vec<Sym>,
}

impl Mentions {
    fn signature(&mut self, params: &[PlanType], results: &[(PlanType, Term)]) {
        params.iter().chain(results.iter().map(|result| &result.0)).for_each(|ty| self.ty(ty));
    }
}

impl Visitor for Mentions {
    fn member(&mut self, name: Sym) {
        self.members.push(name);
    }

    fn ty(&mut self, ty: &PlanType) {
        match ty {
            PlanType::Primitive(_) | PlanType::Unnamed => {}
            PlanType::Named { name, args, .. } => {
                self.names.push(name.clone());
                args.iter().for_each(|arg| self.ty(arg));
            }
            PlanType::List(inner) | PlanType::Pointer(inner) | PlanType::Nullable(inner) => self.ty(inner),
            PlanType::Map(key, value) => [key, value].into_iter().for_each(|part| self.ty(part)),
            PlanType::Function { params, results } => params.iter().chain(results).for_each(|part| self.ty(part)),
        }
    }

    fn term(&mut self, term: &mut Term) {
        match &*term {
            Term::Constant(name) => self.names.push(name.clone()),
            Term::HelperCall(helper) => self.names.push(helper.function.clone()),
            Term::Literal { ty, .. }
            | Term::List { ty, .. }
            | Term::Repeated { ty, .. }
            | Term::EmptyMap(ty)
            | Term::Record { ty, .. }
            | Term::Zero(ty)
            | Term::Map { ty, .. }
            | Term::Mock { ty, .. }
            | Term::New { ty, .. } => self.ty(ty),
            Term::Call { function, type_args, .. } => {
                self.names.push(function.clone());
                type_args.iter().for_each(|ty| self.ty(ty));
            }
            Term::Method { type_args, .. } => type_args.iter().for_each(|ty| self.ty(ty)),
            Term::Lambda { params, results, .. } => self.signature(params, results),
            Term::Fake { ty, methods } => {
                self.ty(ty);
                methods.iter().for_each(|method| self.signature(&method.params, &method.results));
            }
            _ => {}
        }
        match &*term {
            Term::Record { fields, .. } | Term::Mock { members: fields, .. } => {
                self.members.extend(fields.iter().map(|field| field.0));
            }
            Term::Local { steps, .. } => {
                self.members.extend(steps.iter().map(|(Preparation::Call(name, _) | Preparation::Set(name, _))| *name));
            }
            Term::Method { name, .. } | Term::Property { name, .. } => self.members.push(*name),
            Term::Fake { methods, .. } => self.members.extend(methods.iter().map(|method| method.name)),
            _ => {}
        }
        term.each_part_mut(&mut |part| self.term(part));
    }
}
