//! The rules of a language that resolution and reach depend on, as data.

use crate::model::Primitive;

pub struct Semantics {
    pub primitives: &'static [Primitive],
}
