//! Reads what precedes a file's declarations: its annotations, its package and its imports.

use itertools::Itertools;
use lacuna_ir::{FileIr, Import, ImportKind, Sym, sym};
use lacuna_language::syntax::Syntax;

use super::annotations::jvm_name;
use super::identifier;

pub fn read(root: Syntax, code: &mut FileIr) {
    for item in root.children() {
        match item.kind() {
            "package_header" => code.package = Some(sym(&path(item).iter().join("."))),
            "import_header" => code.imports.extend(import(item)),
            "import_list" | "ERROR" => read(item, code),
            "file_annotation" => code.facade = jvm_name(item).or(code.facade),
            _ => {}
        }
    }
}

fn path(header: Syntax) -> Vec<Sym> {
    header.child("identifier").into_iter().flat_map(Syntax::children).map(identifier).collect()
}

fn import(header: Syntax) -> Option<Import> {
    let mut from = path(header);
    let kind = if header.child("wildcard_import").is_some() {
        ImportKind::All
    } else {
        let name = from.pop()?;
        let alias = header.child("import_alias").and_then(|alias| alias.children().next());
        ImportKind::Name { name, local: alias.map_or(name, identifier) }
    };
    Some(Import { from: sym(&from.iter().join(".")), kind, is_static: false, type_only: false })
}
