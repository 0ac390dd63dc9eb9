//! What test libraries mean, as data.

pub struct Testing {}
