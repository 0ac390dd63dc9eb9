//! Reads the models and enums of Prisma schemas.
//!
//! ```text
//! model Post {
//!   id     String @id
//!   tags   Tag[]
//!   author User?  @relation(fields: [authorId], references: [id])
//! }
//! ```

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lacuna_ir::{PrimitiveKind, sym};
use lacuna_language::Layout;
use lacuna_language::data_schema::{Column, ColumnKind, DataSchema};

pub const EXTENSION: &str = ".prisma";

/// The schema of each package, which may be spread over several files.
pub struct Schemas(BTreeMap<PathBuf, DataSchema>);

impl Schemas {
    pub fn read(layout: &Layout, package_of: impl Fn(&Path) -> PathBuf) -> Schemas {
        let mut by_package = BTreeMap::new();
        for (path, text) in layout.manifests.iter().filter(|(path, _)| path.to_string_lossy().ends_with(EXTENSION)) {
            let empty = || DataSchema { library: "@prisma/client", ..DataSchema::default() };
            read_into(by_package.entry(package_of(path)).or_insert_with(empty), text);
        }
        Schemas(by_package)
    }

    /// The schema of a package. A monorepo usually keeps its only schema in a package of its own, for all the others.
    pub fn of(&self, package: &Path) -> Option<&DataSchema> {
        self.0.get(package).or_else(|| self.0.values().next().filter(|_| self.0.len() == 1))
    }
}

fn read_into(schema: &mut DataSchema, text: &str) {
    let mut block = None;
    for line in text.lines() {
        let words: Vec<_> = line.split("//").next().unwrap_or_default().split_whitespace().collect();
        match (block, &words[..]) {
            (_, ["}"]) => block = None,
            (None, &[keyword, name, ..]) => block = Some((keyword, sym(name.trim_end_matches('{')))),
            (_, [attribute, ..]) if attribute.starts_with('@') => {}
            (Some(("enum", name)), [constant, ..]) => schema.enums.entry(name).or_default().push(sym(constant)),
            (Some(("model" | "view" | "type", name)), [field, ty, ..]) => {
                schema.models.entry(name).or_default().push(column(field, ty));
            }
            _ => {}
        }
    }
}

fn column(name: &str, ty: &str) -> Column {
    let kind = match ty.trim_end_matches(['[', ']', '?']) {
        "String" => ColumnKind::Primitive(PrimitiveKind::Text),
        "Int" | "Float" => ColumnKind::Primitive(PrimitiveKind::Number),
        "Boolean" => ColumnKind::Primitive(PrimitiveKind::Bool),
        "DateTime" => ColumnKind::Time,
        other => ColumnKind::Named(sym(other)),
    };
    Column { name: sym(name), kind, is_list: ty.ends_with("[]"), is_nullable: ty.ends_with('?') }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn models_and_enums_are_read_without_comments_attributes_and_settings() {
        let text = "datasource db {\r\n  url = env(\"URL\")\r\n}\r\n/// A post.\nmodel Post {\n  // id Int\n  \
                    tags Tag[]\n  seen DateTime? @map(\"at\")\n  @@index([seen])\n}\nenum Role{ \n}\n\
                    enum State {\n  OPEN @map(\"open\")\n  DONE\n}\n";
        let mut schema = DataSchema::default();
        read_into(&mut schema, text);
        let tags = Column { name: sym("tags"), kind: ColumnKind::Named(sym("Tag")), is_list: true, is_nullable: false };
        let seen = Column { name: sym("seen"), kind: ColumnKind::Time, is_list: false, is_nullable: true };
        assert_eq!(schema.models, [(sym("Post"), vec![tags, seen])].into());
        assert_eq!(schema.enums, [(sym("State"), vec![sym("OPEN"), sym("DONE")])].into());
    }
}
