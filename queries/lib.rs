//! The tree-sitter queries of all languages, as strings. They form a crate so that a published package includes them.

pub const GO_LAYOUT: &str = include_str!("go/layout.scm");
pub const JAVA_LAYOUT: &str = include_str!("java/layout.scm");
pub const KOTLIN_LAYOUT: &str = include_str!("kotlin/layout.scm");
pub const TYPESCRIPT_LAYOUT: &str = include_str!("typescript/layout.scm");
