//! Renders what is known about a value as one expression: a literal that it equals, or a pattern that it matches.

use lacuna_ir::scenario::{Access, Expected, ExpectedValue};
use lacuna_ir::{Literal, PlanType, Term, TypeKind};

use super::scenarios::Statements;
use super::style::Assertions;

/// An expression, or `None` if the value cannot be described in the requested way.
type Pattern = Result<Option<String>, String>;

impl Statements<'_, '_> {
    /// A literal that the value deeply equals, if all of the value is known.
    pub fn exact_literal(&mut self, expected: &Expected) -> Pattern {
        match &expected.value {
            // Only the `expect` of Vitest and Jest ignores an object's class and its undefined fields.
            ExpectedValue::Object { .. }
                if self.renderer.terms.style.assertions != Assertions::Expect && !is_plain(expected) =>
            {
                Ok(None)
            }
            ExpectedValue::Object { is_complete: false, .. } => Ok(None),
            _ => self.composed(expected, Self::exact_literal),
        }
    }

    /// A literal for `toMatchObject`, which has the known fields of each object.
    pub fn partial_literal(&mut self, expected: &Expected) -> Pattern {
        match &expected.value {
            ExpectedValue::Anything | ExpectedValue::Present => self.matcher(expected),
            ExpectedValue::Object { members, is_complete: false, .. } if members.is_empty() => self.matcher(expected),
            ExpectedValue::List { items, .. } if !items.iter().any(Expected::is_known) => Ok(None),
            _ => self.composed(&defined_members(expected), Self::partial_literal),
        }
    }

    /// A literal or an asymmetric matcher, as `toHaveBeenCalledWith` takes it.
    pub fn matcher(&mut self, expected: &Expected) -> Pattern {
        let pattern = match &expected.value {
            ExpectedValue::Anything => return Ok(None),
            ExpectedValue::Present => None,
            ExpectedValue::Object { is_complete: false, .. } => {
                let mut fields = defined_members(expected);
                if let ExpectedValue::Object { members, .. } = &mut fields.value {
                    members.retain(|member| matches!(member.0, Access::Field(_)));
                }
                let expect = self.renderer.runner_function(&["expect"])?;
                let fields = self.composed(&fields, Self::matcher)?.filter(|fields| fields != "{}");
                fields.map(|fields| format!("{expect}.objectContaining({fields})"))
            }
            _ => self.composed(expected, Self::matcher)?,
        };
        if pattern.is_some() {
            return Ok(pattern);
        }
        let expect = self.renderer.runner_function(&["expect"])?;
        Ok(Some(match &expected.value {
            ExpectedValue::Object {
                class: Some(PlanType::Named { name, kind: Some(TypeKind::Class), .. }), ..
            } => {
                format!("{expect}.any({})", self.renderer.terms.named(name, false)?)
            }
            _ => format!("{expect}.anything()"),
        }))
    }

    /// Renders a value whose parts are each rendered by `part`.
    fn composed(&mut self, expected: &Expected, part: fn(&mut Self, &Expected) -> Pattern) -> Pattern {
        Ok(Some(match &expected.value {
            ExpectedValue::Equal(term) => self.term(term)?,
            ExpectedValue::Same(variable) => self.variables[*variable].clone(),
            ExpectedValue::Object { members, is_complete, .. } if *is_complete || !members.is_empty() => {
                let mut entries = Vec::new();
                for (access, member) in members {
                    let (Access::Field(name), Some(value)) = (access, part(self, member)?) else { return Ok(None) };
                    entries.push((name.as_str(), value));
                }
                self.renderer.terms.object(entries)
            }
            ExpectedValue::List { items, is_ordered } => {
                let items: Option<Vec<_>> = items.iter().map(|item| part(self, item)).collect::<Result<_, _>>()?;
                let Some(array) = items.map(|items| format!("[{}]", items.join(", "))) else { return Ok(None) };
                if *is_ordered { array } else { format!("new {}({array})", self.renderer.terms.imports.global("Set")) }
            }
            ExpectedValue::Map(entries) => {
                let mut pairs = Vec::new();
                for (key, value) in entries {
                    let Some(value) = part(self, value)? else { return Ok(None) };
                    pairs.push(format!("[{}, {value}]", self.term(key)?));
                }
                let pairs = if pairs.is_empty() { String::new() } else { format!("[{}]", pairs.join(", ")) };
                format!("new {}({pairs})", self.renderer.terms.imports.global("Map"))
            }
            _ => return Ok(None),
        }))
    }
}

/// Whether the value is an object literal, and not an instance of a class.
fn is_plain(expected: &Expected) -> bool {
    matches!(expected.value, ExpectedValue::Object { class: None, .. })
        && !matches!(expected.ty, PlanType::Named { kind: Some(TypeKind::Class), .. })
}

/// The value without what only the calls of its methods show, at any depth.
pub fn without_methods(expected: &Expected) -> Expected {
    let mut expected = expected.clone();
    match &mut expected.value {
        ExpectedValue::Object { members, .. } => {
            members.retain(|member| matches!(member.0, Access::Field(_)));
            members.iter_mut().for_each(|member| member.1 = without_methods(&member.1));
        }
        ExpectedValue::List { items, .. } => items.iter_mut().for_each(|item| *item = without_methods(item)),
        _ => {}
    }
    expected
}

/// The value without its undefined members, which a partial match would require to exist.
fn defined_members(expected: &Expected) -> Expected {
    let mut expected = expected.clone();
    if let ExpectedValue::Object { members, .. } = &mut expected.value {
        members.retain(|member| !matches!(member.1.term(), Some(Term::Literal { value: Literal::Undefined, .. })));
    }
    expected
}
