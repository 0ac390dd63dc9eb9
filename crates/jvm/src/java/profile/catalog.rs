//! Reads Gradle's version catalogs.

use std::path::Path;

use lacuna_language::profile::Dependency;
use toml::{Table, Value};

pub struct Catalog<'l> {
    /// The name that scripts use for the catalog: `libs` for `libs.versions.toml`.
    pub name: &'l str,
    tables: Table,
}

impl<'l> Catalog<'l> {
    /// Parses a catalog. Returns `None` if the file is not a version catalog, and `Some(Err)` if it is one but is not
    /// valid TOML.
    pub fn read(path: &'l Path, text: &str) -> Option<Result<Self, String>> {
        let name = path.file_name()?.to_str()?.strip_suffix(".versions.toml")?;
        let tables = text.parse::<Table>().map_err(|error| format!("not TOML: {}", error.message()));
        Some(tables.map(|tables| Catalog { name, tables }))
    }

    /// The dependencies that an accessor such as `junit.jupiter`, `bundles.testing` or `plugins.pitest` stands for.
    /// `script` is the build script that uses the accessor.
    pub fn look_up(&self, accessor: &str, script: &Path) -> Vec<Dependency> {
        let entries = match accessor.split_once('.') {
            Some(("bundles", alias)) => {
                let members = self.entry("bundles", alias).and_then(Value::as_array).into_iter().flatten();
                members.filter_map(|member| self.entry("libraries", member.as_str()?)).collect()
            }
            Some(("plugins", alias)) => Vec::from_iter(self.entry("plugins", alias)),
            _ => Vec::from_iter(self.entry("libraries", accessor)),
        };
        let is_plugin = accessor.starts_with("plugins.");
        entries.into_iter().filter_map(|entry| self.dependency(entry, is_plugin, script)).collect()
    }

    /// Looks up an alias. Gradle treats `-`, `_` and `.` in an alias as the same character.
    fn entry(&self, table: &str, alias: &str) -> Option<&Value> {
        let is_meant = |key: &str| key.split(['-', '_', '.']).eq(alias.split(['-', '_', '.']));
        self.tables.get(table)?.as_table()?.iter().find(|(key, _)| is_meant(key)).map(|(_, entry)| entry)
    }

    fn dependency(&self, entry: &Value, is_plugin: bool, script: &Path) -> Option<Dependency> {
        let field = |name| entry.get(name).and_then(Value::as_str);
        let (name, version) = match entry.as_str().or(field("module")) {
            Some(notation) => {
                let mut parts = notation.split(':').skip(usize::from(!is_plugin));
                (parts.next()?, parts.next())
            }
            None => (field("name").or(field("id"))?, None),
        };
        let referred = || self.entry("versions", entry.get("version")?.get("ref")?.as_str()?)?.as_str();
        Some(Dependency::new(name, version.or(field("version")).or_else(referred), script))
    }
}
