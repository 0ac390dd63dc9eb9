//! The tags of go-playground's validator, also under the key that gin gives it.

use crate::lang::validation::Validation;

pub static VALIDATION: Validation = Validation { bounds: |_| &[], schema: |_| None, tags: &["validate", "binding"] };
