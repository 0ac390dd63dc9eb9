//! Finds the fields that tell an error from others of its class, where an assertion can match an error by a pattern.
//!
//! ```text
//! throw new HttpException('no such order', 404)      status is 404
//! ```

use lacuna_ir::scenario::{Access, Expected};
use lacuna_ir::sym;
use lacuna_semantic::resolve::Ty;

use super::expected::Observer;
use crate::executor::{Data, Value};

impl Observer<'_, '_> {
    pub(super) fn error_fields(&mut self, error: &Value) -> Vec<(Access, Expected)> {
        if !self.names.semantics().typing.erased || self.variable_of(error).is_some() {
            return Vec::new();
        }
        let resolver = self.names.resolver;
        let fields = match &error.data {
            Data::Error { details, .. } => Vec::from_iter(details.status.clone().map(|status| (sym("status"), status))),
            // The fields of a class whose constructor takes nothing are the same in every instance.
            Data::Object(object) => {
                let constructors = object.ty.into_iter().flat_map(|class| resolver.constructors(class));
                let takes_arguments = constructors.into_iter().any(|it| !resolver[it].params.is_empty());
                if takes_arguments { object.entries() } else { Vec::new() }
            }
            _ => Vec::new(),
        };
        let was_pinned = self.is_pinned;
        let is_telling = |(name, value): &(lacuna_ir::Sym, Value)| {
            let is_checked_elsewhere =
                ["name", "stack", "message"].contains(&name.as_str()) && value.data.object().is_none();
            !is_checked_elsewhere && !name.starts_with(['#', '<']) && !value.data.is_absent()
        };
        let expected = |(name, value): (_, Value)| {
            let ty = match value.data.number() {
                Some(_) => resolver.primitive(self.names.file, lacuna_ir::PrimitiveKind::Number),
                None => Ty::Unknown,
            };
            let is_plain =
                value.data.object().is_none_or(|object| object.ty.is_none()) && value.data.error_details().is_none();
            Some((Access::Field(name), self.expected(&value, &ty))).filter(|field| is_plain && field.1.is_known())
        };
        let fields = fields.into_iter().filter(is_telling).filter_map(expected).collect();
        self.is_pinned = was_pinned;
        fields
    }
}
