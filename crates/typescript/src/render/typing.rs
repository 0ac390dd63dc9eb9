//! Gives the values of a scenario the types that the compiler needs: a cast for each mock of the shared set-up, a
//! call of the file's helper for each other partial object, and an annotation for each literal in a variable.

use lacuna_ir::scenario::Arrangement;
use lacuna_ir::{Literal, PlanType, Preparation, Term, TypeKind};
use lacuna_language::render::{RenderResult, block};

use super::scenarios::Statements;
use super::suites::TestRenderer;
use crate::COMMENTS;

/// The name of the function that holds the one cast for the partial objects of all tests in a file.
const PARTIAL_HELPER: &str = "fromPartial";

/// What the compiler knows about the place where a value is written.
#[derive(PartialEq)]
enum Place {
    /// The type of the place is inferred from the value.
    Untyped,
    Typed,
    /// The value is passed for a parameter whose type is spelled like this.
    Parameter(String),
}

impl TestRenderer<'_> {
    /// The name of the function that passes a partial object for a whole one. The file gets it if it has none.
    fn partial_helper(&mut self) -> String {
        if self.file.is_some_and(|file| file.text.contains(&format!("function {PARTIAL_HELPER}<"))) {
            return PARTIAL_HELPER.into();
        }
        self.partial_helper.get_or_insert_with(|| self.terms.imports.reserve(&[PARTIAL_HELPER, "asWhole"])).clone()
    }

    /// The declaration of that function, if the new tests need it.
    pub fn partial_helper_code(&self) -> Option<String> {
        let name = self.partial_helper.as_ref()?;
        let comment = COMMENTS.line_comment("Passes an object that has only the members which the code uses.");
        let body = format!("return members as T{}", self.terms.style.formatting.semicolon);
        Some(comment + &block(&format!("function {name}<T = never>(members: unknown): T"), &body, ""))
    }
}

impl Statements<'_, '_> {
    /// Renders a term for a place that the compiler does not check, such as an expected value.
    pub fn term(&mut self, term: &Term) -> RenderResult {
        self.renderer.terms.term(&without_casts(term), &self.variables)
    }

    /// Renders a term for a place that has a declared type. The mocks in it are cast.
    pub fn typed_term(&mut self, term: &Term) -> RenderResult {
        self.term_at(term, &Place::Typed)
    }

    fn term_at(&mut self, term: &Term, place: &Place) -> RenderResult {
        let mut term = term.clone();
        self.add_casts(&mut term, place)?;
        self.renderer.terms.term(&term, &self.variables)
    }

    /// Casts each mock and each branded literal in `term` to its type.
    fn add_casts(&mut self, term: &mut Term, place: &Place) -> Result<(), String> {
        let ty = match &*term {
            Term::Variable(variable) if self.is_untyped_mock(*variable) => {
                self.scenario.variables[*variable].ty.clone()
            }
            Term::Mock { ty, .. } => ty.clone(),
            Term::Literal { ty: ty @ PlanType::Named { kind: Some(TypeKind::Alias), .. }, .. } => {
                *term = Term::Written(format!("{} as {}", self.term(term)?, self.renderer.terms.ty(ty)?));
                return Ok(());
            }
            _ => return self.add_casts_to_parts(term, place),
        };
        let value = self.term(term)?;
        *term = Term::Written(match (ty, place) {
            _ if !self.renderer.terms.style.has_types => value,
            (PlanType::Primitive(_), _) => value,
            (PlanType::Unnamed, Place::Parameter(ty)) if self.is_in_set_up => {
                format!("{} as {ty}", self.as_unknown(&value))
            }
            (PlanType::Unnamed, Place::Untyped) if self.is_in_set_up => format!("{value} as never"),
            (PlanType::Unnamed, Place::Typed) => format!("{}({value})", self.renderer.partial_helper()),
            (ty, _) if self.is_in_set_up && value == "{}" => format!("{value} as {}", self.renderer.terms.ty(&ty)?),
            (ty, _) if self.is_in_set_up => format!("{} as {}", self.as_unknown(&value), self.renderer.terms.ty(&ty)?),
            (ty, Place::Untyped) if ty != PlanType::Unnamed => {
                format!("{}<{}>({value})", self.renderer.partial_helper(), self.renderer.terms.ty(&ty)?)
            }
            _ => format!("{}({value})", self.renderer.partial_helper()),
        });
        Ok(())
    }

    fn add_casts_to_parts(&mut self, term: &mut Term, place: &Place) -> Result<(), String> {
        let parameters = if self.is_in_set_up { self.parameters_of(term)? } else { None };
        if let Term::Method { receiver, .. } = term
            && !matches!(**receiver, Term::Variable(_))
        {
            self.add_casts(receiver, &Place::Untyped)?;
        }
        let (Term::New { args, .. } | Term::Call { args, .. } | Term::Method { args, .. }) = term else {
            let inner = if *place == Place::Untyped { Place::Untyped } else { Place::Typed };
            let mut result = Ok(());
            term.each_part_mut(&mut |part| result = result.clone().and(self.add_casts(part, &inner)));
            return result;
        };
        for (position, argument) in args.iter_mut().enumerate() {
            let place = parameters.as_ref().map_or(Place::Typed, |all| Place::Parameter(format!("{all}[{position}]")));
            self.add_casts(argument, &place)?;
        }
        Ok(())
    }

    fn as_unknown(&self, value: &str) -> String {
        if self.renderer.terms.style.formatting.brackets_casts {
            format!("({value} as unknown)")
        } else {
            format!("{value} as unknown")
        }
    }

    /// Renders a term for a variable whose type is inferred from it.
    pub fn unannotated_term(&mut self, term: &Term) -> RenderResult {
        let mut term = term.clone();
        if self.renderer.terms.style.needs_typed_nulls {
            type_nulls(&mut term);
        }
        self.term(&term)
    }

    /// The type that lists the parameters of what `call` calls.
    fn parameters_of(&mut self, call: &Term) -> Result<Option<String>, String> {
        Ok(match call {
            Term::New { ty: PlanType::Named { name, .. }, .. } => {
                Some(format!("ConstructorParameters<typeof {}>", self.renderer.terms.named(name, false)?))
            }
            Term::Call { function, .. } => {
                Some(format!("Parameters<typeof {}>", self.renderer.terms.named(function, false)?))
            }
            Term::Method { receiver, name, .. } if let Term::Variable(receiver) = **receiver => {
                Some(format!("Parameters<typeof {}.{name}>", self.variables[receiver]))
            }
            _ => None,
        })
    }

    fn is_untyped_mock(&self, variable: usize) -> bool {
        self.is_shared_mock(variable) || matches!(self.initial_value(variable), Some(Term::Mock { .. }))
    }

    /// Whether a variable's value reaches a place with a declared type, which is anywhere but a stub or a check.
    fn is_type_checked(&self, variable: usize) -> bool {
        let shared = self.scenario.fixture.iter().flat_map(|fixture| &fixture.steps);
        let passes_it_on = |step: &Arrangement| match step {
            Arrangement::Let(other, value) if !matches!(value, Term::Mock { .. }) => {
                mentions(value, variable) && (!is_literal(value) || self.is_type_checked(*other))
            }
            Arrangement::Prepare(_, Preparation::Call(_, args)) => args.iter().any(|arg| mentions(arg, variable)),
            _ => false,
        };
        mentions(&self.scenario.act, variable) || shared.chain(&self.scenario.arrange).any(passes_it_on)
    }

    /// Declares an object or a list that is written as a literal. In a variable it loses the type that it would get as
    /// an argument, so it is annotated if its type has a name.
    pub fn literal_variable(&mut self, variable: usize, value: &Term) -> RenderResult {
        let name = self.variables[variable].clone();
        let ty = &self.scenario.variables[variable].ty.clone();
        let is_checked = self.is_type_checked(variable) || self.has_typed_mocks();
        if !self.renderer.terms.style.has_types || !is_checked {
            return Ok(format!("const {name} = {}", self.unannotated_term(value)?));
        }
        if *ty != PlanType::Unnamed {
            return Ok(format!("const {name}: {} = {}", self.renderer.terms.ty(ty)?, self.typed_term(value)?));
        }
        let mut value = value.clone();
        self.keep_narrow(&mut value);
        Ok(format!("const {name} = {}", self.term_at(&value, &Place::Untyped)?))
    }

    /// Adds `as const` to each literal that stands for a literal type, which the compiler would otherwise widen.
    fn keep_narrow(&self, term: &mut Term) {
        match term {
            Term::Literal { value: Literal::Text(text), ty: PlanType::Unnamed } => {
                *term = Term::Written(format!("{} as const", self.renderer.terms.style.text(text)));
            }
            _ => term.each_part_mut(&mut |part| self.keep_narrow(part)),
        }
    }
}

/// Gives a type to each value in a literal from which the compiler would infer `any`.
fn type_nulls(term: &mut Term) {
    let value = match term {
        Term::Literal { value: Literal::Null, .. } => "null",
        Term::Literal { value: Literal::Undefined, .. } => "undefined",
        Term::List { ty: PlanType::List(_) | PlanType::Unnamed, items } if items.is_empty() => "[]",
        Term::Record { .. } | Term::Mock { .. } | Term::List { .. } => return term.each_part_mut(&mut type_nulls),
        _ => return,
    };
    *term = Term::Written(format!("{value} as unknown"));
}

pub fn is_literal(term: &Term) -> bool {
    matches!(term, Term::Record { .. } | Term::List { .. } | Term::Fake { .. } | Term::Map { .. } | Term::EmptyMap(_))
}

/// Whether a term refers to a variable outside any mock.
fn mentions(term: &Term, variable: usize) -> bool {
    let mut found = *term == Term::Variable(variable);
    if !matches!(term, Term::Mock { .. }) {
        term.clone().each_part_mut(&mut |part| found |= mentions(part, variable));
    }
    found
}

/// The term with plain objects in place of its mocks, except in the arguments of calls.
fn without_casts(term: &Term) -> Term {
    let mut term = match term {
        Term::Mock { members, .. } => Term::Record { ty: PlanType::Unnamed, fields: members.clone() },
        Term::New { .. } | Term::Call { .. } | Term::Method { .. } => return term.clone(),
        _ => term.clone(),
    };
    term.each_part_mut(&mut |part| *part = without_casts(part));
    term
}
