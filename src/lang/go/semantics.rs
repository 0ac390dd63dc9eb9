use crate::lang::Semantics;

pub static SEMANTICS: Semantics = Semantics { primitives: &[] };
