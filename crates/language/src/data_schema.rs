//! The tables and enums of a database schema, from which a library generates types that are not in the workspace.

use std::collections::BTreeMap;

use lacuna_ir::{PrimitiveKind, Sym};

#[derive(Debug, Default, PartialEq)]
pub struct DataSchema {
    /// The start of the library paths of the generated types, such as `@prisma/client`.
    pub library: &'static str,
    pub models: BTreeMap<Sym, Vec<Column>>,
    /// Each enum's constants, whose values are their names.
    pub enums: BTreeMap<Sym, Vec<Sym>>,
}

#[derive(Debug, PartialEq)]
pub struct Column {
    pub name: Sym,
    pub kind: ColumnKind,
    pub is_list: bool,
    pub is_nullable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnKind {
    Primitive(PrimitiveKind),
    Time,
    /// An enum, a related model, or a type whose values are not known.
    Named(Sym),
}
