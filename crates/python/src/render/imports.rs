//! Collects the imports that new tests need, and adds them where isort and Ruff would.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{Home, ImportKind, Named, SourceFile};
use lacuna_language::render::{Names, TestFile};
use lacuna_language::syntax::{Parser, Syntax};

use super::printer::wrapped;
use crate::built_ins::is_standard;
use crate::project::Workspace;
use crate::{GRAMMAR, root_of};

#[derive(Clone)]
pub struct Imports {
    workspace: Rc<Workspace>,
    /// What the file imports already: the module, the name in it if any, and the local name.
    existing: Rc<[Import]>,
    added: Vec<Import>,
    /// The names that the file declares at its top level.
    declared: Rc<Names>,
}

#[derive(Clone, PartialEq)]
struct Import {
    module: String,
    name: Option<String>,
    local: String,
}

/// The order of an import statement: its section, whether it starts with `from`, and its module.
type Rank = (u8, bool, String);

impl Imports {
    pub fn of(workspace: Rc<Workspace>, file: Option<&SourceFile>) -> Imports {
        let code = file.map(|file| &file.facts.code);
        // An import inside a function, or one for type checkers only, binds nothing for a new test.
        let top_level =
            file.map_or(String::new(), |file| statements(&file.text).into_iter().map(|it| it.text).join("\n"));
        let existing = code.into_iter().flat_map(|code| &code.imports).filter_map(|import| {
            let (name, local) = match import.kind {
                ImportKind::Name { name, local } => (Some(name.to_string()), local),
                ImportKind::Whole { local } => (None, local?),
                _ => return None,
            };
            let mut words = top_level.split(|letter: char| !letter.is_alphanumeric() && !"_.".contains(letter));
            let is_bound = words.any(|word| word == local.as_str());
            is_bound.then(|| Import { module: import.from.to_string(), name, local: local.to_string() })
        });
        let declared = Names::of(code.into_iter().flat_map(|code| code.globals.iter().map(|global| global.0)));
        Imports { workspace, existing: existing.collect(), added: Vec::new(), declared: Rc::new(declared) }
    }

    pub fn binds(&self, name: &str) -> bool {
        self.existing.iter().chain(&self.added).any(|import| import.local == name)
    }

    /// The local name of a module.
    pub fn module(&mut self, module: &str) -> String {
        self.local(module, None)
    }

    /// The local name of a module's member.
    pub fn member(&mut self, module: &str, name: &str) -> String {
        let whole = self.existing.iter().find(|import| match &import.name {
            None => import.module == module,
            Some(last) => {
                module.strip_suffix(last.as_str()).and_then(|it| it.strip_suffix('.')) == Some(&import.module)
            }
        });
        match whole.filter(|_| !self.binds(name)) {
            Some(whole) => format!("{}.{name}", whole.local),
            None => self.local(module, Some(name)),
        }
    }

    pub fn named(&mut self, named: &Named) -> Result<String, String> {
        let first = match &named.home {
            Home::Global => named.path[0].to_string(),
            Home::Library(module) => self.member(module, &named.path[0]),
            Home::Workspace { file, .. } => self.member(&self.module_name(file)?, &named.path[0]),
        };
        Ok([first].into_iter().chain(named.path[1..].iter().map(ToString::to_string)).join("."))
    }

    pub fn module_name(&self, file: &Path) -> Result<String, String> {
        self.workspace.module_name(file).ok_or_else(|| "its module has a name that cannot be imported".into())
    }

    fn local(&mut self, module: &str, name: Option<&str>) -> String {
        let is_it = |import: &&Import| import.module == module && import.name.as_deref() == name;
        if let Some(known) = self.existing.iter().chain(&self.added).find(is_it) {
            return known.local.clone();
        }
        // A package passes on what its modules declare.
        let is_passed_on = |import: &&Import| {
            name.is_some() && import.name.as_deref() == name && module.starts_with(&format!("{}.", import.module))
        };
        if let Some(known) = self.existing.iter().find(is_passed_on) {
            return known.local.clone();
        }
        let wanted = name.unwrap_or(module);
        // pytest would collect an imported function or class that is named like a test.
        let is_free = |local: &String| {
            !self.binds(local) && !self.declared.has(local) && !local.to_lowercase().starts_with("test")
        };
        let qualified = format!("{}_{wanted}", module.rsplit('.').next().unwrap_or(module));
        let numbered = (2..).map(|number| format!("imported_{wanted}_{number}"));
        let local = [wanted.into(), qualified].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        self.added.push(Import { module: module.into(), name: name.map(String::from), local: local.clone() });
        local
    }

    fn rank(&self, module: &str, is_from: bool) -> Rank {
        let section = match () {
            () if module == "__future__" => 0,
            () if module.starts_with('.') => 4,
            () if is_standard(module) => 1,
            () if self.workspace.has_top_level(root_of(module)) => 3,
            () => 2,
        };
        (section, is_from, module.to_lowercase())
    }

    /// Inserts the new imports.
    pub fn insert(&self, file: &mut TestFile, width: usize) {
        let text = file.text.clone();
        let existing = statements(&text);
        let mut lines: BTreeMap<Rank, Vec<String>> = BTreeMap::new();
        let plain = self.added.iter().filter(|import| import.name.as_ref() == Some(&import.local));
        for (module, imports) in plain.into_group_map_by(|import| &import.module) {
            let names = imports
                .iter()
                .map(|import| import.local.as_str())
                .sorted_by_key(|name| member_rank(name))
                .collect_vec();
            let same = existing.iter().find(|it| it.is_from && it.module == *module && !it.names.is_empty());
            if !same.is_some_and(|statement| statement.extend(file, &names, width)) {
                lines.entry(self.rank(module, true)).or_default().push(from_line(module, &names.join(", "), width));
            }
        }
        for Import { module, name, local } in self.added.iter().filter(|it| it.name.as_ref() != Some(&it.local)) {
            let line = match name {
                Some(name) => from_line(module, &format!("{name} as {local}"), width),
                None if local == module => format!("import {module}\n"),
                None => format!("import {module} as {local}\n"),
            };
            lines.entry(self.rank(module, name.is_some())).or_default().push(line);
        }
        let ranks = existing.iter().map(|statement| self.rank(&statement.module, statement.is_from)).collect_vec();
        let place = |rank: &Rank| ranks.iter().rposition(|other| other <= rank);
        for (after, group) in &lines.into_iter().chunk_by(|line| place(&line.0)) {
            let next = after.map_or(0, |after| after + 1);
            let mut section = after.map(|after| ranks[after].0);
            let mut code = String::new();
            for (rank, own) in group {
                // An import that opens the section of the next statement goes below the blank line before that.
                if after.is_some() && section != Some(rank.0) && ranks.get(next).is_some_and(|it| it.0 == rank.0) {
                    file.insert(existing[next].span.start, &own.concat());
                    continue;
                }
                code += if section.is_some_and(|section| section != rank.0) { "\n" } else { "" };
                code += &own.concat();
                section = Some(rank.0);
            }
            match (after, existing.first()) {
                _ if code.is_empty() => {}
                (Some(after), _) => file.insert_below(existing[after].span.end, code.trim_end()),
                (None, Some(first)) => {
                    file.insert(first.span.start, &(code + if section == Some(ranks[0].0) { "" } else { "\n" }))
                }
                (None, None) => insert_first(file, &code),
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty()
    }
}

/// Inserts the only imports of a file, below its docstring and above its code.
fn insert_first(file: &mut TestFile, code: &str) {
    let text = file.text.clone();
    let Ok(tree) = Parser::default().parse(&GRAMMAR, |_, _| None, &text) else { return };
    match tree.root().children().next() {
        Some(first) if is_docstring(first) => file.insert_below(first.span().end, &format!("\n{}", code.trim_end())),
        Some(first) => file.insert(first.span().start, &format!("{code}\n\n")),
        None => file.insert(text.len() as u32, code),
    }
}

fn is_docstring(statement: Syntax) -> bool {
    statement.kind() == "expression_statement" && statement.children().all(|part| part.kind() == "string")
}

/// An import statement at the top level of a file.
struct Statement {
    span: Span,
    text: String,
    module: String,
    is_from: bool,
    /// The imported names with their spans.
    names: Vec<(String, Span)>,
}

impl Statement {
    /// Adds names to the statement, unless its line would get too long.
    fn extend(&self, file: &mut TestFile, names: &[&str], width: usize) -> bool {
        let is_spread = self.names.iter().all(|name| file.indentation_at(name.1.start).is_some());
        let length = self.text.len() + names.iter().map(|name| name.len() + 2).sum::<usize>();
        if !is_spread && length > width {
            return false;
        }
        let separator = if is_spread { ",\n\t" } else { ", " };
        for name in names {
            match self.names.iter().find(|other| member_rank(&other.0) > member_rank(name)) {
                Some(next) => file.insert(next.1.start, &format!("{name}{separator}")),
                None => file.insert(self.names[self.names.len() - 1].1.end, &format!("{separator}{name}")),
            }
        }
        true
    }
}

fn statements(text: &str) -> Vec<Statement> {
    let Ok(tree) = Parser::default().parse(&GRAMMAR, |_, _| None, text) else { return Vec::new() };
    let read = |syntax: Syntax| {
        let first = syntax.field("module_name").or(syntax.field("name")).map_or("", Syntax::text);
        Statement {
            span: syntax.span(),
            text: syntax.text().into(),
            module: if syntax.kind().starts_with("future") { "__future__" } else { first }.into(),
            is_from: syntax.child("from").is_some(),
            names: syntax.fields("name").map(|name| (name.text().into(), name.span())).collect(),
        }
    };
    tree.root().children().filter(|syntax| syntax.kind().contains("import")).map(read).collect()
}

/// Constants come first, then classes, then other names.
fn member_rank(name: &str) -> (u8, String) {
    let kind = match name.starts_with(char::is_uppercase) {
        true if name.len() > 1 && !name.contains(char::is_lowercase) => 0,
        true => 1,
        false => 2,
    };
    (kind, name.to_lowercase())
}

fn from_line(module: &str, names: &str, width: usize) -> String {
    let line = format!("from {module} import {names}\n");
    if line.len() <= width + 1 { line } else { wrapped(&format!("from {module} import ({names})"), width) }
}
