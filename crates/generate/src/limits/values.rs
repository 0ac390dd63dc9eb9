//! Builds values of a [`Shape`]: valid ones, and ones in which one part has a chosen number or length.

use lacuna_ir::{Literal, PlanType, PrimitiveKind, Sym, Term};
use lacuna_semantic::cases::limits::Part;
use lacuna_semantic::resolve::Ty;

use super::shape::{Form, Shape};
use crate::inputs::{self, Catalog, Choice};
use crate::names::Names;

pub struct ValueBuilder<'a> {
    pub names: Names<'a>,
    pub catalog: &'a Catalog,
    aim: Choice,
    /// The term and type of the part that has the chosen number or length, and whether that part is valid. This is
    /// `None` until the part has been built.
    pub made: Option<((Term, PlanType), bool)>,
    /// Why the validator may come to a different verdict.
    pub doubt: Option<String>,
}

impl<'a> ValueBuilder<'a> {
    pub fn new(names: Names<'a>, catalog: &'a Catalog) -> Self {
        ValueBuilder { names, catalog, aim: Choice::Integer(0), made: None, doubt: None }
    }

    pub fn aimed_at(&self, aim: Choice) -> Self {
        ValueBuilder { aim, ..ValueBuilder::new(self.names, self.catalog) }
    }

    /// Builds a value that is valid everywhere except perhaps at the end of `path`. There it has `Term::Variable(0)`, and
    /// the chosen value for that column is stored in `made`.
    pub fn value(&mut self, shape: &Shape, path: &[Part]) -> Result<Term, String> {
        self.note(shape);
        match (path, &shape.form) {
            ([], _) => {
                let measure = match self.aim {
                    Choice::Length(length) => length as f64,
                    Choice::Integer(whole) => whole as f64,
                    Choice::Float(real) => real,
                    _ => f64::NAN,
                };
                let term = self.measuring(shape, self.aim.clone())?;
                self.made = Some(((term, self.names.ty_or_unnamed(&shape.ty)), shape.takes(measure)));
                Ok(Term::Variable(0))
            }
            (&[Part::Field(name), ref rest @ ..], Form::Object(fields)) => {
                self.object(shape, fields, Some((name, rest)))
            }
            ([Part::Element, rest @ ..], Form::List(element)) => {
                let count = shape.measures().find(|&count| count >= 1.0).ok_or("the list must be empty")?;
                let item = self.value(element, rest)?;
                self.list(shape, count as usize, item)
            }
            _ => Err("no way was found to give it a chosen value".into()),
        }
    }

    /// Builds the simplest valid value.
    pub fn usual(&mut self, shape: &Shape) -> Result<Term, String> {
        self.note(shape);
        let is_list = matches!(shape.form, Form::List(_));
        match (&shape.form, self.kind(&shape.ty)) {
            (Form::Object(fields), _) => self.object(shape, fields, None),
            (Form::Exactly(value), _) if self.names.semantics().typing.erased => Ok(Term::untyped(value.clone())),
            (Form::Exactly(Literal::Text(text)), Some(PrimitiveKind::Text)) => {
                self.made(&shape.ty, Choice::Text((**text).into()))
            }
            (Form::Exactly(Literal::Text(text)), _) if let Ok(whole) = text.parse() => {
                self.made(&shape.ty, Choice::Integer(whole))
            }
            (_, Some(PrimitiveKind::Bool)) => Ok(Term::untyped(Literal::Bool(true))),
            (_, None) if !is_list && shape.bounds.is_empty() => {
                inputs::value(self.names, self.catalog, &shape.ty, None)
            }
            (_, kind) => {
                let has_length = kind.is_none_or(|kind| kind == PrimitiveKind::Text);
                let choices =
                    shape.measures().filter(|&measure| !has_length || (measure >= 0.0 && measure.fract() == 0.0));
                let mut made = choices.map(|measure| match measure.fract() == 0.0 {
                    true if has_length => self.measuring(shape, Choice::Length(measure as usize)),
                    true => self.measuring(shape, Choice::Integer(measure as i128)),
                    false => self.measuring(shape, Choice::Float(measure)),
                });
                made.find(Result::is_ok).unwrap_or_else(|| Err("no valid value was found for another field".into()))
            }
        }
    }

    fn note(&mut self, shape: &Shape) {
        self.doubt = self.doubt.take().or_else(|| shape.doubt.clone());
    }

    fn kind(&self, ty: &Ty) -> Option<PrimitiveKind> {
        ty.core().kind().or_else(|| self.names.resolver.underlying_of(ty).kind())
    }

    fn made(&self, ty: &Ty, choice: Choice) -> Result<Term, String> {
        inputs::value(self.names, self.catalog, ty, Some(choice))
    }

    fn measuring(&mut self, shape: &Shape, choice: Choice) -> Result<Term, String> {
        match (&shape.form, choice) {
            (Form::Exactly(_) | Form::Object(_), _) => Err("another rule allows only some values".into()),
            (Form::List(element), Choice::Length(count @ 1..)) => {
                let item = self.usual(element)?;
                self.list(shape, count, item)
            }
            (_, Choice::Length(length)) if shape.format.is_some() || !shape.patterns.is_empty() => {
                // An empty string that breaks the length limit is invalid anyway, so it need not meet the other rules.
                let text = shape.text(length).or_else(|| (length == 0 && !shape.takes(0.0)).then(String::new));
                match text.ok_or_else(|| format!("no text of length {length} was found that meets the other rules"))? {
                    plain if plain.bytes().all(|letter| letter == b'a') => self.made(&shape.ty, Choice::Length(length)),
                    text => self.made(&shape.ty, Choice::Text(text.into())),
                }
            }
            (_, choice) => self.made(&shape.ty, choice),
        }
    }

    fn list(&self, shape: &Shape, count: usize, item: Term) -> Result<Term, String> {
        match self.made(&shape.ty, Choice::Length(0))? {
            Term::List { ty, .. } if count == 1 => Ok(Term::List { ty, items: vec![item] }),
            Term::List { ty, .. } => Ok(Term::Repeated { ty, item: Box::new(item), count }),
            _ => Err("its elements cannot be made to order".into()),
        }
    }

    fn object(&mut self, shape: &Shape, fields: &[(Sym, Shape)], aim: Option<(Sym, &[Part])>) -> Result<Term, String> {
        let mut values = Vec::new();
        for (name, field) in fields {
            match aim {
                Some((aimed, rest)) if aimed == *name => values.push((*name, self.value(field, rest)?)),
                // An unknown rule in a struct tag fails validation even for an omitted field, so keep its doubt.
                _ if field.is_optional && !self.names.semantics().typing.erased => self.note(field),
                _ if field.is_optional => {}
                _ => values.push((*name, self.usual(field)?)),
            }
        }
        let record = Term::Record { ty: self.names.ty(&shape.ty.core())?, fields: values };
        Ok(if matches!(shape.ty, Ty::Pointer(_)) { Term::AddressOf(Box::new(record)) } else { record })
    }
}
