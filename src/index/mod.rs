//! Links each file's references, and keeps the fixed point of what tests reach.

#[derive(Clone, Default)]
pub struct Index {}
