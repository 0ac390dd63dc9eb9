//! The code that may read a file, judging by its strings and directives: the file's name, a folder around it, or a
//! pattern that fits it.

use std::ffi::OsStr;
use std::path::Path;

use globset::{Glob, GlobMatcher};
use itertools::Itertools;
use lacuna_ir::{FileId, FuncId, FuncKey, Node};
use lacuna_semantic::resolve::Program;
use rustc_hash::{FxHashMap, FxHashSet};

use super::indirect::PatternsByLanguage;

/// How readily a changed file is taken to be meant.
#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    Data,
    /// A document or a tool's settings. A string with the name of its module does not mean it.
    Document,
    /// A source or build file. Such names recur in every module, and their folders are named for many other reasons.
    Code,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    String,
    /// Such as `//go:embed`.
    Directive,
    Import,
}

/// One segment of a path.
struct Segment<'a> {
    reader: FuncKey,
    origin: Origin,
    /// The segment before this one, unless that is only dots.
    parent: Option<&'a str>,
}

pub struct Mentions<'a> {
    program: &'a Program,
    segments: FxHashMap<&'a str, Vec<Segment<'a>>>,
    /// The segments that are patterns for a file's name, or bare extensions.
    patterns: Vec<(&'a str, GlobMatcher)>,
    /// The files with a path that leads upwards, and so perhaps into another module.
    leaving: FxHashSet<FileId>,
    /// The files that list a folder.
    listing: FxHashSet<FileId>,
}

/// Stands for each path that is only dots.
const HERE: &str = ".";

impl<'a> Mentions<'a> {
    pub fn new(program: &'a Program, patterns: &PatternsByLanguage) -> Self {
        let lists = |&file: &FileId| patterns.of(program, file).lists_folder.is_match(&program.source(file).text);
        let mut mentions = Mentions {
            program,
            segments: FxHashMap::default(),
            patterns: Vec::new(),
            leaving: FxHashSet::default(),
            listing: program.file_ids().filter(lists).collect(),
        };
        program.file_ids().for_each(|file| mentions.add_file(file));
        mentions.patterns = mentions.segments.keys().filter_map(|&name| Some((name, matcher(name)?))).collect();
        mentions
    }

    fn add_file(&mut self, file: FileId) {
        let program = self.program;
        let code = program.code(file);
        let top_level = file.at(FuncId::TOP_LEVEL);
        for node in code.node_ids() {
            let reader = file.at(code.owner(node));
            if let Some(text) = code[node].as_text() {
                self.add(text, reader, Origin::String);
            } else if let Node::Load { specifier, .. } = &code[node] {
                self.add(specifier.as_str(), reader, Origin::Import);
            }
        }
        for import in &code.imports {
            self.add(import.from.as_str(), top_level, Origin::Import);
        }
        for &comment in &program.spans(file).comments {
            // A directive starts without a space, and prose with one.
            let text = program
                .language(file)
                .comments
                .strip_opening_marker(program.source(file).slice(comment))
                .unwrap_or_default();
            if text.starts_with(char::is_alphabetic) {
                self.add(text, top_level, Origin::Directive);
            }
        }
    }

    fn add(&mut self, text: &'a str, reader: FuncKey, origin: Origin) {
        let is_dots = |part: &str| matches!(part, "" | "." | "..");
        let mut push = |name, parent| self.segments.entry(name).or_default().push(Segment { reader, origin, parent });
        if text.contains(' ') {
            text.rsplit(['/', '\\']).take(1).for_each(|name| push(name, None));
        }
        for path in text.split([' ', '\t', '\n', '?', '"', '\'', '`', '=', ':']).filter(|path| !path.is_empty()) {
            let parts = || path.split(['/', '\\']);
            if origin != Origin::Import && parts().contains(&"..") {
                self.leaving.insert(reader.file);
            }
            if path == text && path.starts_with('.') && parts().all(is_dots) {
                push(HERE, None);
            }
            let mut parent = None;
            for name in parts().filter(|part| !is_dots(part)) {
                push(name, parent);
                parent = Some(name);
            }
        }
    }

    /// The functions that may read a file. `top` is the folder of its module, or else of its workspace.
    pub fn readers(&self, path: &Path, kind: FileKind, top: &Path) -> Vec<FuncKey> {
        let Some(name) = path.file_name().and_then(OsStr::to_str) else { return Vec::new() };
        let is_listed = |it: &&Segment| it.origin == Origin::Directive || self.listing.contains(&it.reader.file);
        let counts = |it: &&Segment| it.origin != Origin::Import && (kind != FileKind::Code || is_listed(it));

        let by_name = self.named(name).filter(|segment| {
            kind != FileKind::Code || (segment.origin != Origin::Import && self.may_lead_to(segment, path))
        });
        let fitting = self.patterns.iter().filter(|(_, matcher)| matcher.is_match(name));
        let by_pattern = fitting.flat_map(|&(pattern, _)| {
            // A lone `*` in a string means many other things.
            let is_specific = pattern.contains(char::is_alphanumeric);
            self.named(pattern).filter(move |segment| is_specific || segment.origin == Origin::Directive)
        });
        let by_pattern = by_pattern.filter(counts).filter(|segment| self.may_lead_to(segment, path));
        let by_folder = self.folders_around(path, kind, top).flat_map(|folder| {
            let name = folder.file_name().and_then(OsStr::to_str).unwrap_or_default();
            self.named(name).filter(counts).filter(move |segment| self.may_lead_to(segment, folder))
        });
        let by_walk = self
            .named(HERE)
            .filter(is_listed)
            .filter(|segment| self.program.role(segment.reader.file).is_test_code() && self.may_lead_to(segment, path));
        let all = by_name.chain(by_pattern).chain(by_folder).chain(by_walk.filter(counts));
        all.map(|segment| segment.reader).unique().collect()
    }

    /// The files with a string that has this name as a segment.
    pub fn files_naming(&self, name: &str) -> impl Iterator<Item = FileId> {
        self.named(name).filter(|segment| segment.origin != Origin::Import).map(|segment| segment.reader.file)
    }

    fn named<'s>(&'s self, name: &str) -> impl Iterator<Item = &'s Segment<'a>> + use<'s, 'a> {
        self.segments.get(name).into_iter().flatten()
    }

    fn folders_around<'p>(&self, path: &'p Path, kind: FileKind, top: &Path) -> impl Iterator<Item = &'p Path> {
        let roots = &self.program.layout().roots;
        let is_inside = move |folder: &&Path| {
            !roots.iter().any(|root| root.starts_with(folder)) && (kind != FileKind::Document || *folder != top)
        };
        path.ancestors().skip(1).take_while(is_inside)
    }

    /// Whether a segment with the right name may stand for this file or folder, and not for a namesake elsewhere.
    fn may_lead_to(&self, segment: &Segment, target: &Path) -> bool {
        let module = self.program.module_root(segment.reader.file);
        let around = target.parent().unwrap_or(target);
        target.starts_with(module)
            || module.starts_with(around)
            || self.leaving.contains(&segment.reader.file)
            || segment.parent.is_some_and(|parent| around.ends_with(parent))
    }
}

/// For `*.md`, and for a bare `.md` that is added to a name or compared with one.
fn matcher(segment: &str) -> Option<GlobMatcher> {
    let is_extension = |text: &str| (1..=10).contains(&text.len()) && text.chars().all(|it| it.is_ascii_alphanumeric());
    let pattern = match segment.trim_start_matches("%s").trim_start_matches("%v").strip_prefix('.') {
        Some(extension) if is_extension(extension) => format!("*.{extension}"),
        _ if segment.contains('*') && segment.len() < 100 => segment.to_owned(),
        _ => return None,
    };
    Some(Glob::new(&pattern).ok()?.compile_matcher())
}
