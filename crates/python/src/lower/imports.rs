//! Lowers imports, and lists what a module offers. An import inside a function counts for the whole file.

use itertools::Itertools;
use lacuna_ir::{Export, Import, ImportKind};

use super::{Lowerer, Sym, Syntax, dotted, literals, parts, sym};
use crate::project::{ENCLOSING_PACKAGE, NEAREST_CONFTEST};

impl<'t> Lowerer<'t> {
    /// Python loads a module's package before the module, and pytest the `conftest.py` files above a test.
    pub(super) fn add_implied_imports(&mut self) {
        for specifier in [ENCLOSING_PACKAGE, NEAREST_CONFTEST] {
            self.add_import(sym(specifier), ImportKind::Effects);
        }
    }

    fn add_import(&mut self, from: Sym, kind: ImportKind) {
        if let ImportKind::Name { local, .. } | ImportKind::Whole { local: Some(local) } = kind {
            self.imported.insert(local);
        }
        let import = Import { from, kind, is_static: false, type_only: self.is_type_checking };
        self.builder.code().imports.push(import);
    }

    pub(super) fn import(&mut self, statement: Syntax<'t>) {
        for (name, alias) in statement.fields("name").map(name_and_alias) {
            self.add_import(name, ImportKind::Whole { local: Some(alias.unwrap_or(name)) });
            // `import a.b.c` also makes `a` and `a.b` usable.
            for (dot, _) in name.as_str().match_indices('.').filter(|_| alias.is_none()) {
                let outer = sym(&name[..dot]);
                if !self.imported.contains(&outer) {
                    self.add_import(outer, ImportKind::Whole { local: Some(outer) });
                }
            }
        }
    }

    pub(super) fn import_from(&mut self, statement: Syntax<'t>) {
        let Some(module) = statement.field("module_name") else { return };
        let from = sym(&module.text().split_whitespace().collect::<String>());
        if statement.child("wildcard_import").is_some() {
            self.add_import(from, ImportKind::All);
            self.builder.code().exports.push(Export::AllFrom(from));
        }
        for (name, alias) in statement.fields("name").map(name_and_alias) {
            self.add_import(from, ImportKind::Name { name, local: alias.unwrap_or(name) });
        }
    }

    /// Reads a module's `pytest_plugins`, whose fixtures every test can request, or its `__all__`.
    pub(super) fn module_list(&mut self, name: &str, value: Syntax<'t>) {
        let texts = parts(value).chain([value]).filter_map(literals::string).map(|text| sym(&text));
        for text in texts {
            match name {
                "pytest_plugins" => self.add_import(text, ImportKind::Effects),
                "__all__" if self.imported.contains(&text) => {
                    self.builder.code().exports.push(Export::Local { name: text, local: text });
                }
                _ => {}
            }
        }
    }

    /// Exports each top-level declaration. Of several with one name, the last one stands.
    pub(super) fn publish_exports(&mut self) {
        let code = self.builder.code();
        code.globals = code.globals.iter().rev().unique_by(|global| global.0).copied().collect();
        code.globals.reverse();
        code.exports.extend(code.globals.iter().map(|&(name, _)| Export::Local { name, local: name }));
    }
}

fn name_and_alias(imported: Syntax) -> (Sym, Option<Sym>) {
    let name = dotted(imported.field("name").unwrap_or(imported)).unwrap_or_default();
    (sym(&name.iter().join(".")), imported.field("alias").map(Syntax::sym))
}
