//! How a test class names types and static methods: by an import that it has, by a new one, or in full.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::{FileIr, Import, ImportKind, SourceFile};
use lacuna_language::render::{ImportStatement, Landmarks, Names, TestFile, file_stem, folder_of};
use lacuna_language::writer::Files;
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub struct Imports<'a> {
    landmarks: &'a Landmarks,
    existing: &'a [Import],
    package: &'a str,
    /// The origin of each simple name: a package, or the class of a static member. `None` for the file's own
    /// declarations.
    bound: FxHashMap<String, Option<String>>,
    /// The identifiers in the file's code. A new import must not change what one of them means.
    used: Rc<Names>,
    /// The new imports: whether each is static, and what it imports.
    added: BTreeSet<(bool, String)>,
}

impl<'a> Imports<'a> {
    pub fn of(files: &'a dyn Files, source: &SourceFile, test: &Path, landmarks: &'a Landmarks) -> Self {
        let package = source.facts.code.package.unwrap_or_default().as_str();
        let file = files.source(test);
        let code: Option<&FileIr> = file.map(|file| &file.facts.code);
        let existing = code.map_or(&[][..], |code| &code.imports);

        // From the outermost scope inwards, so that the name that shadows wins.
        let mut bound = FxHashMap::default();
        let folders = [folder_of(&source.path), folder_of(test)];
        for sibling in folders.iter().flat_map(|folder| files.layout().sources_in(folder)) {
            bound.insert(file_stem(sibling).into(), Some(package.into()));
        }
        for import in existing {
            if let ImportKind::Name { local, .. } = import.kind {
                bound.insert(local.to_string(), Some(import.from.to_string()));
            }
        }
        for code in code.iter() {
            let declared = code.types.iter().map(|ty| ty.name).chain(code.functions.iter().map(|method| method.name));
            bound.extend(declared.map(|name| (name.to_string(), None)));
        }

        let lines = file.iter().flat_map(|file| file.text.lines());
        let code_lines = lines.filter(|line| !line.trim_start().starts_with(['*', '/']));
        let outside_texts = code_lines.flat_map(|line| line.split('"').step_by(2));
        let used = Names::of(outside_texts.flat_map(|code| code.split(|next: char| !next.is_alphanumeric())));
        Imports { landmarks, existing, package, bound, used: Rc::new(used), added: BTreeSet::new() }
    }

    /// Returns the name by which the file can refer to a top-level type, and imports the type if possible.
    pub fn class(&mut self, package: &str, name: &str) -> String {
        let is_implied = package == self.package || package == "java.lang";
        // Names without a package arrive here as members of `java.lang`. One in lower case is a variable and not a
        // class, so it is neither imported nor qualified.
        let is_variable = package == "java.lang" && name.starts_with(char::is_lowercase);
        if package.is_empty() || is_variable || self.bind(package, name, false, is_implied) {
            name.into()
        } else {
            format!("{package}.{name}")
        }
    }

    /// Returns the name by which the file can call the static method `name` of `class`. That is `Class.name` if the
    /// file imports the class and none of its members, and otherwise a static import is added if possible.
    pub fn static_method(&mut self, package: &str, class: &str, name: &str) -> String {
        let owner = format!("{package}.{class}");
        let imports_class = self.bound.get(class).is_some_and(|home| home.as_deref() == Some(package));
        let qualifies = imports_class && !self.existing.iter().any(|import| import.from == owner);
        if !qualifies && self.bind(&owner, name, true, false) {
            return name.into();
        }
        format!("{}.{name}", self.class(package, class))
    }

    /// Reserves the name of a new nested class. Returns false if that would shadow another name.
    pub fn declare(&mut self, class: &str) -> bool {
        let is_free = !self.bound.contains_key(class) && !self.used.has(class);
        if is_free {
            self.bound.insert(class.into(), None);
        }
        is_free
    }

    /// Imports `name` from `from` if necessary. `is_implied` says that the name is visible without an import, as in
    /// `java.lang` or the file's own package. Returns false if the file already means something else by that name.
    fn bind(&mut self, from: &str, name: &str, is_static: bool, is_implied: bool) -> bool {
        if let Some(home) = self.bound.get(name) {
            return home.as_deref() == Some(from);
        }
        let has_star = self.existing.iter().any(|import| import.kind == ImportKind::All && import.from == from);
        if !is_implied && !has_star {
            if self.used.has(name) {
                return false;
            }
            self.added.insert((is_static, format!("{from}.{name}")));
        }
        self.bound.insert(name.into(), Some(from.into()));
        true
    }

    /// Inserts the new imports. In a file without imports, they are arranged like those of `model`.
    pub fn insert(&self, file: &mut TestFile, model: &SourceFile) {
        if self.landmarks.imports.is_empty() && !self.added.is_empty() {
            let lines = arranged(&self.added, &model.text);
            return match self.landmarks.package {
                Some(clause) => file.insert_below(clause.end, &format!("\n{lines}")),
                None => file.insert(0, &format!("{lines}\n\n")),
            };
        }
        let text = file.text.clone();
        let is_static =
            |import: &&ImportStatement| text[import.span.range()].split_whitespace().nth(1) == Some("static");
        let statements = &self.landmarks.imports;
        for statics in [true, false] {
            let line = |name: &str| format!("import {}{name};", if statics { "static " } else { "" });
            let names = self.added.iter().filter(|added| added.0 == statics).map(|added| added.1.as_str());
            let peers = statements.iter().filter(|import| is_static(import) == statics).collect_vec();
            if !peers.is_empty() {
                names.for_each(|name| insert_sorted(file, &peers, name, &line(name)));
                continue;
            }
            let group = names.map(line).join("\n");
            match (statements.first().filter(|_| statics), statements.last()) {
                _ if group.is_empty() => {}
                (Some(first), ..) => file.insert(first.span.start, &format!("{group}\n\n")),
                (_, last) => file.insert_below(last.map_or(0, |last| last.span.end), &format!("\n{group}")),
            }
        }
    }
}

/// Renders imports in the order and groups that the file with the text `model` uses. Each import joins the group of the
/// most similar import there. The boolean of an import says whether it is static.
fn arranged(imports: &BTreeSet<(bool, String)>, model: &str) -> String {
    let lines = model.lines().map(str::trim).skip_while(|line| !line.starts_with("import "));
    let lines = lines.take_while(|line| line.is_empty() || line.starts_with("import ")).collect_vec();
    let groups = lines.split(|line| line.is_empty()).enumerate();
    let known = groups.flat_map(|(group, lines)| lines.iter().map(move |&line| (group, line))).collect_vec();
    let place = |(is_static, name): &(bool, String)| {
        let line = format!("import {}{name};", if *is_static { "static " } else { "" });
        let peers = known.iter().filter(|peer| peer.1.starts_with("import static ") == *is_static);
        let likeness =
            |peer: &&(usize, &str)| peer.1.split('.').zip(line.split('.')).take_while(|(a, b)| a == b).count();
        // If the model has no import of the same kind, a static import goes first, and any other goes last.
        let group = peers.max_by_key(likeness).map_or(if *is_static { 0 } else { usize::MAX }, |peer| peer.0 + 1);
        (group, *is_static, line)
    };
    let groups = imports.iter().map(place).sorted().chunk_by(|import| import.0);
    groups.into_iter().map(|(_, group)| group.map(|import| import.2).join("\n")).join("\n\n")
}

/// Inserts the import `line` for `name` among the existing imports `peers`, in sorted order. Peers with the same first
/// segment are preferred, as files often keep `java.*` apart.
fn insert_sorted(file: &mut TestFile, peers: &[&ImportStatement], name: &str, line: &str) {
    let related =
        peers.iter().copied().filter(|peer| peer.source.split('.').next() == name.split('.').next()).collect_vec();
    let peers = if related.is_empty() { peers } else { &related };
    match peers.iter().rfind(|peer| peer.source.as_str() < name) {
        Some(before) => file.insert_below(before.span.end, line),
        None => file.insert(peers[0].span.start, &format!("{line}\n")),
    }
}
