//! Gives the error of a stub the properties by which the code tells errors apart, where types are erased.
//!
//! ```text
//! if (error.code === '23505')      Object.assign(new Error('save failed'), { code: '23505' })
//! ```

use lacuna_ir::{Preparation, PrimitiveKind, Term, sym};

use super::{Addition, BuildResult, Choice, InputBuilder, Optionality, Slot};

pub const ERROR_CODES: [&str; 4] = ["code", "errno", "status", "statusCode"];

impl InputBuilder<'_> {
    /// Adds the properties that the search has chosen to `error`, the term for the error in `slot`.
    pub(super) fn with_error_codes(&mut self, slot: Slot, error: Term) -> BuildResult<Term> {
        let anything = self.resolver.primitive(self.names.file, PrimitiveKind::Any);
        let mut steps = Vec::new();
        for name in ERROR_CODES.map(sym) {
            let own = slot.addition(&Addition::Set(name));
            if !matches!(self.choices.get(&own), None | Some(Choice::Absent { is_null: false })) {
                let (value, _) = self.named_value(name, own, &anything, Optionality::Required)?.given()?;
                steps.push(Preparation::Set(name, value));
            }
        }
        Ok(match &error {
            Term::New { ty, .. } if !steps.is_empty() => {
                Term::Local { name: "failure".into(), ty: ty.clone(), value: Box::new(error), steps }
            }
            _ => error,
        })
    }
}
