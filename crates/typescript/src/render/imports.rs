//! Tracks the imports of a test file, and adds the ones that new tests need.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{Home, Import, ImportKind, Node, SourceFile, Sym, sym};
use lacuna_language::render::{ImportStatement, Landmarks, Names, TestFile, file_stem, folder_of, identifier_words};
use lacuna_language::{ImportTarget, Project};

use super::extension;
use super::style::{Ending, REFLECTION, Style};

/// Names that an import must not take, because the tests may use them as globals.
const GLOBALS: [&str; 6] = ["describe", "it", "test", "expect", "Array", "default"];

#[derive(Clone)]
pub struct Imports<'a> {
    project: &'a dyn Project,
    path: &'a Path,
    landmarks: &'a Landmarks,
    style: &'a Style,
    existing: Vec<Import>,
    /// The names that are declared at the file's top level.
    declared: Names,
    /// The declared names, and the globals that the file uses.
    taken: Names,
    /// The path aliases by which the source file imports modules of the workspace.
    aliases: Vec<(PathBuf, Sym)>,
    /// The new imports, by specifier and exported name.
    added: BTreeMap<(String, String), Added>,
}

#[derive(Clone)]
struct Added {
    local: String,
    type_only: bool,
}

impl<'a> Imports<'a> {
    pub fn new(
        project: &'a dyn Project,
        path: &'a Path,
        file: Option<&SourceFile>,
        landmarks: &'a Landmarks,
        style: &'a Style,
    ) -> Self {
        let mut existing = Vec::new();
        let mut declared = Vec::new();
        let mut free = Vec::new();
        if let Some(file) = file {
            let code = &file.facts.code;
            existing = code.imports.iter().cloned().chain(required(file, landmarks)).collect();
            declared.extend(code.globals.iter().map(|global| global.0));
            declared.extend(existing.iter().filter_map(local_name));
            free.extend(
                code.nodes()
                    .iter()
                    .filter_map(|node| if let Node::Name { name, binding: None } = node { Some(*name) } else { None }),
            );
        }
        let taken = Names::of(declared.iter().chain(&free).map(Sym::as_str).chain(GLOBALS));
        Imports {
            project,
            path,
            landmarks,
            style,
            existing,
            declared: Names::of(declared),
            taken,
            aliases: Vec::new(),
            added: BTreeMap::new(),
        }
    }

    /// Makes new imports use the path aliases that `source` uses for the same modules. A path from the base folder, such
    /// as `src/orders`, is not copied, since runners are often not set up for it.
    pub fn with_aliases_of(mut self, source: &SourceFile) -> Self {
        for import in source.facts.code.imports.iter().filter(|import| import.from.starts_with(['@', '~', '#'])) {
            let target = self.project.resolve(&source.path, import.from);
            // The alias has to mean the same in the test's folder.
            if let ImportTarget::Module(module) = &target
                && self.project.resolve(self.path, import.from) == target
            {
                self.aliases.push((module.clone(), import.from));
            }
        }
        self
    }

    /// Returns the name by which the file can refer to a top-level declaration, and imports it if necessary.
    pub fn name(&mut self, home: &Home, declared: &str, type_only: bool) -> Result<String, String> {
        match home {
            Home::Global => Ok(self.global(declared)),
            Home::Library(module) if declared == "default" => {
                Ok(self.whole(module, declared, &[&identifier_words(module).to_lower_camel_case()]))
            }
            Home::Library(module) => Ok(self.import(&ImportTarget::Library(*module), declared, &[declared], type_only)),
            Home::Workspace { exported_as: None, .. } => Err(format!("`{declared}` is not exported")),
            Home::Workspace { file, exported_as: Some(export), .. } => {
                let module = identifier_words(file_stem(file)).to_lower_camel_case();
                let own = [export.as_str(), declared].into_iter().find(|name| *name != "default");
                let alias = format!("{module} {}", own.unwrap_or("default")).to_lower_camel_case();
                Ok(self.import(
                    &ImportTarget::Module(file.clone()),
                    export,
                    &[own.unwrap_or(&module), &alias],
                    type_only,
                ))
            }
        }
    }

    pub fn global(&mut self, name: &str) -> String {
        self.taken.take(name);
        if self.declared.has(name) { format!("globalThis.{name}") } else { name.into() }
    }

    /// The local name of the runner's `it`, `expect` or `describe`, or `None` if that is a global which the file
    /// shadows.
    pub fn of_runner(&mut self, name: &str) -> Option<String> {
        if self.style.has_globals {
            return (!self.declared.has(name)).then(|| name.into());
        }
        Some(self.of_library(self.style.runner.module(), name))
    }

    /// Imports a function of a test library, which the file may have been using as a global.
    pub fn of_library(&mut self, module: &str, name: &str) -> String {
        // The file may already import the function as a default, as in `import test from 'node:test'`.
        let is_it = |import: &Import| import.from == module && local_name(import).is_some_and(|local| local == name);
        if self.existing.iter().any(is_it) {
            return name.into();
        }
        if !self.declared.has(name) {
            self.taken.release(name);
        }
        self.import(&ImportTarget::Library(sym(module)), name, &[name, &format!("{name}Case")], false)
    }

    /// The local name of a whole library. If the file does not import `module` yet, its `export` is imported under the
    /// first of `choices` that is free. An `export` of `*` imports the module's namespace.
    pub fn whole(&mut self, module: &str, export: &str, choices: &[&str]) -> String {
        let is_whole = |import: &&Import| match import.kind {
            ImportKind::Name { name, .. } => name == "default" || name == export,
            _ => true,
        };
        let own = self.existing.iter().filter(|import| import.from == module && !import.type_only).filter(is_whole);
        match own.filter_map(local_name).next() {
            Some(local) => local.to_string(),
            None => self.import(&ImportTarget::Library(sym(module)), export, choices, false),
        }
    }

    fn import(&mut self, target: &ImportTarget, export: &str, choices: &[&str], type_only: bool) -> String {
        let leads_there = |import: &&Import| {
            self.project.resolve(self.path, import.from) == *target || *target == ImportTarget::Library(import.from)
        };
        let from_target = self.existing.iter().filter(leads_there).collect_vec();
        for import in from_target.iter().filter(|import| type_only || !import.type_only) {
            match import.kind {
                ImportKind::Name { name, local } if name == export => return local.to_string(),
                ImportKind::Whole { local: Some(local) } if export != "default" => return format!("{local}.{export}"),
                _ => {}
            }
        }
        let specifier = match (from_target.first(), target) {
            (Some(import), _) => import.from.to_string(),
            (None, ImportTarget::Module(file)) => self.specifier(file),
            (None, ImportTarget::Library(name) | ImportTarget::Package(name)) => name.to_string(),
            (None, ImportTarget::Missing) => String::new(),
        };
        let type_only = type_only && self.style.marks_type_imports;
        let entry = self.added.entry((specifier, export.into()));
        let added = entry.or_insert_with(|| Added { local: self.taken.fresh(choices), type_only });
        added.type_only &= type_only;
        self.declared.take(&added.local);
        added.local.clone()
    }

    /// Takes the first of these names that is free, for a declaration at the file's top level.
    pub fn reserve(&mut self, choices: &[&str]) -> String {
        let name = self.taken.fresh(choices);
        self.declared.take(&name);
        name
    }

    /// The specifier by which the test imports a module of the workspace.
    pub fn specifier(&self, file: &Path) -> String {
        if let Some((_, alias)) = self.aliases.iter().find(|alias| alias.0 == file) {
            return alias.to_string();
        }
        let relative = self.relative(file);
        relative.starts_with("../../").then(|| self.alias_like_others(file)).flatten().unwrap_or(relative)
    }

    /// A specifier for a module that starts with one of the aliases which the source file uses for other modules.
    fn alias_like_others(&self, file: &Path) -> Option<String> {
        let stem = file.with_extension("");
        let names = stem.iter().map(|name| name.to_string_lossy()).collect_vec();
        let prefixes = self.aliases.iter().filter_map(|alias| alias.1.split('/').next()).unique();
        let ending = if self.style.ending == Ending::None { "" } else { ".js" };
        itertools::iproduct!(1..names.len(), prefixes)
            .map(|(count, prefix)| format!("{prefix}/{}{ending}", names[names.len() - count..].join("/")))
            .find(|specifier| self.project.resolve(self.path, sym(specifier)) == ImportTarget::Module(file.into()))
    }

    fn relative(&self, file: &Path) -> String {
        let ending = match (self.style.ending, extension(file)) {
            (Ending::Source, own) => own,
            (_, "mts" | "mjs") => "mjs",
            (_, "cts" | "cjs") => "cjs",
            (Ending::Compiled, _) => "js",
            (Ending::None, _) => "",
        };
        let stem = file_stem(file).trim_end_matches(".d");
        let name = if ending.is_empty() { stem.into() } else { format!("{stem}.{ending}") };
        let folder = pathdiff::diff_paths(folder_of(file), folder_of(self.path)).unwrap_or_default();
        let way = folder.join(name).iter().map(|part| part.to_string_lossy()).join("/");
        if way.starts_with("../") { way } else { format!("./{way}") }
    }

    pub fn end_of_imports(&self) -> Option<u32> {
        Some(self.landmarks.imports.last()?.span.end)
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.taken.has(name)
    }

    fn statement(&self, from: &str, type_only: bool, default: Option<&str>, items: &[String]) -> String {
        let source = self.style.text(from);
        let end = self.style.formatting.semicolon;
        let with = |list: String| {
            let clause = default.into_iter().chain((!items.is_empty()).then_some(list.as_str())).join(", ");
            match self.style.uses_require {
                true => format!("const {clause} = require({source}){end}"),
                false => format!("import {}{clause} from {source}{end}", if type_only { "type " } else { "" }),
            }
        };
        let line = with(format!("{{ {} }}", items.join(", ")));
        // Prettier never breaks the import of a single name.
        if line.len() <= self.style.formatting.wrapping.width || (items.len() == 1 && default.is_none()) {
            line
        } else {
            with(format!("{{\n\t{}{}\n}}", items.join(",\n\t"), self.style.formatting.trailing_in_literals))
        }
    }

    pub fn insert(&self, file: &mut TestFile) {
        let rename = if self.style.uses_require { ":" } else { " as" };
        let mut statements = Vec::new();
        let by_statement = self.added.iter().into_group_map_by(|((from, export), added)| {
            // A default import can share a statement with named imports only in an `import` of values, and not in
            // `import type` or `require`. A `*` import never can.
            let stands_alone = export == "*" || export == "default" && (added.type_only || self.style.uses_require);
            (from.starts_with('.'), from.as_str(), added.type_only, stands_alone)
        });
        for ((is_relative, from, type_only, _), names) in
            by_statement.into_iter().sorted_by_key(|(key, _)| (order(key.1), !key.2, *key))
        {
            let (default, named): (Vec<_>, Vec<_>) =
                names.into_iter().partition(|((_, export), _)| export == "default" || export == "*");
            let item = |((_, export), Added { local, .. }): (&(String, String), &Added)| {
                if export == local { local.clone() } else { format!("{export}{rename} {local}") }
            };
            let mut items = named.into_iter().map(item).sorted_by_key(|item| item.to_lowercase()).collect_vec();
            let takes_items = |statement: &&ImportStatement| {
                let is_for_types = file.text[statement.span.range()].split_whitespace().nth(1) == Some("type");
                statement.source == from && !statement.items.is_empty() && is_for_types == type_only
            };
            if let Some(statement) = self.landmarks.imports.iter().find(takes_items) {
                items.drain(..).for_each(|item| insert_item(file, statement, &item));
            }
            let default = default.first().map(|((_, export), Added { local, .. })| {
                if export == "*" && !self.style.uses_require { format!("* as {local}") } else { local.clone() }
            });
            if default.is_some() || !items.is_empty() {
                statements.push(((is_relative, from), self.statement(from, type_only, default.as_deref(), &items)));
            }
        }

        let existing = &self.landmarks.imports;
        let Some(first) = existing.first() else {
            if !statements.is_empty() {
                let groups = statements.chunk_by(|a, b| !self.style.parts_imports || a.0.0 == b.0.0);
                let mut lines = groups.map(|group| group.iter().map(|statement| &statement.1).join("\n")).join("\n\n");
                if self.style.needs_reflection {
                    let gap = if self.style.parts_imports { "\n\n" } else { "\n" };
                    lines.insert_str(
                        0,
                        &format!("import {}{}{gap}", self.style.text(REFLECTION), self.style.formatting.semicolon),
                    );
                }
                match self.landmarks.first_statement {
                    // `'use strict'` counts only at the very top.
                    Some(first) if file.text[first.range()].starts_with(['"', '\'']) => {
                        file.insert_below(first.end, &format!("\n{lines}"));
                    }
                    // If the header has no blank line after it, the tests that follow will add one.
                    None if !file.text.is_empty() && !file.text.replace('\r', "").ends_with("\n\n") => {
                        file.insert(file.text.len() as u32, &format!("{lines}\n"));
                    }
                    first => file.insert(first.map_or(file.text.len() as u32, |it| it.start), &format!("{lines}\n\n")),
                }
            }
            return;
        };
        // Packages get a group of their own above a file's relative imports, if the project parts its imports.
        let starts_group = self.style.parts_imports && first.source.starts_with('.');
        let last_package = statements.iter().rposition(|(key, _)| !key.0).filter(|_| starts_group);
        for (position, (key, line)) in statements.into_iter().enumerate() {
            let before = existing.iter().rfind(|import| order(&import.source) <= order(key.1));
            let next = existing.iter().find(|import| import.source.starts_with('.'));
            // The first relative import goes below the blank line that ends the imports of packages.
            if let Some(next) = next.filter(|_| key.0 && before.is_some_and(|before| !before.source.starts_with('.'))) {
                file.insert(next.span.start, &format!("{line}\n"));
                continue;
            }
            // An import for its effects, such as a polyfill, has to stay first.
            let has_effects = !file.text[first.span.range()].contains("from");
            match before.or(has_effects.then_some(first)) {
                Some(before) => file.insert_below(before.span.end, &line),
                None if last_package == Some(position) => file.insert(first.span.start, &format!("{line}\n\n")),
                None => file.insert(first.span.start, &format!("{line}\n")),
            }
        }
    }
}

/// The key by which import sorters order a specifier: packages first, and `.`, `/`, `_` and `-` before any letter.
fn order(specifier: &str) -> (bool, Vec<u32>) {
    let rank = |letter: char| "./_-".find(letter).map_or(u32::from(letter.to_ascii_lowercase()), |rank| rank as u32);
    (specifier.starts_with('.'), specifier.chars().map(rank).collect())
}

fn local_name(import: &Import) -> Option<Sym> {
    match import.kind {
        ImportKind::Name { local, .. } => Some(local),
        ImportKind::Whole { local } => local,
        _ => None,
    }
}

fn insert_item(file: &mut TestFile, statement: &ImportStatement, item: &str) {
    let gap = file.indentation_at(statement.items[0].start).map_or(" ", |_| "\n\t");
    let follows =
        |span: &&Span| file.text[span.range()].trim_start_matches("type ").to_lowercase() > item.to_lowercase();
    match statement.items.iter().find(follows) {
        Some(next) => file.insert(next.start, &format!("{item},{gap}")),
        None => file.insert(statement.items[statement.items.len() - 1].end, &format!(",{gap}{item}")),
    }
}

/// Reads `const { a, b: c } = require(…)` and `const a = require(…)` as imports.
fn required<'a>(file: &'a SourceFile, landmarks: &'a Landmarks) -> impl Iterator<Item = Import> + 'a {
    let statements = landmarks.imports.iter().filter(|statement| !file.slice(statement.span).starts_with("import"));
    statements.flat_map(move |statement| {
        let declared = file.slice(statement.span).split([' ', '=']).nth(1).filter(|_| statement.list.is_none());
        let whole = declared.map(|local| ImportKind::Whole { local: Some(sym(local)) });
        let named = statement.items.iter().map(move |&item| {
            let (name, local) = file.slice(item).split_once(':').unwrap_or((file.slice(item), file.slice(item)));
            ImportKind::Name { name: sym(name.trim()), local: sym(local.trim()) }
        });
        named.chain(whole).map(|kind| Import { from: sym(&statement.source), kind, is_static: false, type_only: false })
    })
}
