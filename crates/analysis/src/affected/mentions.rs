//! Finds the code that may read a file: code whose strings or directives contain the file's name, the name of a folder
//! above it, or a glob that matches it.

use std::ffi::OsStr;
use std::path::Path;

use globset::{Glob, GlobMatcher};
use itertools::Itertools;
use lacuna_ir::{FileId, FuncId, FuncKey, Node};
use lacuna_semantic::resolve::Program;
use rustc_hash::{FxHashMap, FxHashSet};

use super::indirect::PatternsByLanguage;

/// The kind of a changed file. It decides how exactly code must name the file to count as reading it.
#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    /// A file that programs may read while they run. Every mention counts.
    Data,
    /// A document or a tool's settings. A string that only names the file's module does not count.
    Document,
    /// A source or build file. A mention counts only if its path may lead to this very file, since such file names
    /// recur in every module. Naming the file's folder counts only in a directive, or in code that lists folders.
    Code,
}

/// Where in the code a path is written.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    String,
    /// A comment that a tool reads, such as `//go:embed`.
    Directive,
    Import,
}

/// One segment of a path that the code mentions, such as `data` in `"test/data/a.json"`.
struct Segment<'a> {
    /// The function that contains the path.
    reader: FuncKey,
    origin: Origin,
    /// The previous segment of the path, not counting `.` and `..`.
    parent: Option<&'a str>,
}

/// An index of all path segments that the program's code mentions.
pub struct Mentions<'a> {
    program: &'a Program,
    segments: FxHashMap<&'a str, Vec<Segment<'a>>>,
    /// The segments that are globs for a file name, or bare extensions.
    patterns: Vec<(&'a str, GlobMatcher)>,
    /// The files that mention a path with `..`, which may lead into another module.
    with_parent_paths: FxHashSet<FileId>,
    /// The files whose code lists the contents of a folder.
    listing: FxHashSet<FileId>,
}

/// The segment under which paths made only of dots, such as `.` and `../..`, are indexed.
const CURRENT_FOLDER: &str = ".";

impl<'a> Mentions<'a> {
    pub fn new(program: &'a Program, patterns: &PatternsByLanguage) -> Self {
        let lists = |&file: &FileId| patterns.of(program, file).lists_folder.is_match(&program.source(file).text);
        let mut mentions = Mentions {
            program,
            segments: FxHashMap::default(),
            patterns: Vec::new(),
            with_parent_paths: FxHashSet::default(),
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
            // A directive has no space after the comment marker, while prose has one.
            let comment = program.source(file).slice(comment);
            let text = program.language(file).comments.strip_opening_marker(comment).unwrap_or_default();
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
                self.with_parent_paths.insert(reader.file);
            }
            if path == text && path.starts_with('.') && parts().all(is_dots) {
                push(CURRENT_FOLDER, None);
            }
            let mut parent = None;
            for name in parts().filter(|part| !is_dots(part)) {
                push(name, parent);
                parent = Some(name);
            }
        }
    }

    /// The functions that may read the file at `path`. `top` is the folder of that file's module, or else of its
    /// workspace. For a document, naming `top` or a folder above it does not count as reading the document.
    pub fn readers(&self, path: &Path, kind: FileKind, top: &Path) -> Vec<FuncKey> {
        let Some(name) = path.file_name().and_then(OsStr::to_str) else { return Vec::new() };
        let is_listed = |it: &&Segment| it.origin == Origin::Directive || self.listing.contains(&it.reader.file);
        let counts = |it: &&Segment| it.origin != Origin::Import && (kind != FileKind::Code || is_listed(it));

        let by_name = self.named(name).filter(|segment| {
            kind != FileKind::Code || (segment.origin != Origin::Import && self.may_lead_to(segment, path))
        });
        let fitting = self.patterns.iter().filter(|(_, matcher)| matcher.is_match(name));
        let by_pattern = fitting.flat_map(|&(pattern, _)| {
            // A lone `*` in a string is usually not a glob.
            let is_specific = pattern.contains(char::is_alphanumeric);
            self.named(pattern).filter(move |segment| is_specific || segment.origin == Origin::Directive)
        });
        let by_pattern = by_pattern.filter(counts).filter(|segment| self.may_lead_to(segment, path));
        let by_folder = self.folders_around(path, kind, top).flat_map(|folder| {
            let name = folder.file_name().and_then(OsStr::to_str).unwrap_or_default();
            self.named(name).filter(counts).filter(move |segment| self.may_lead_to(segment, folder))
        });
        let by_walk = self
            .named(CURRENT_FOLDER)
            .filter(is_listed)
            .filter(|segment| self.program.role(segment.reader.file).is_test_code() && self.may_lead_to(segment, path));
        let all = by_name.chain(by_pattern).chain(by_folder).chain(by_walk.filter(counts));
        all.map(|segment| segment.reader).unique().collect()
    }

    /// The files with a string that has `name` as a path segment.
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

    /// Whether a segment with a matching name may refer to `target`, rather than to another file or folder of that
    /// name.
    fn may_lead_to(&self, segment: &Segment, target: &Path) -> bool {
        let module = self.program.module_root(segment.reader.file);
        let around = target.parent().unwrap_or(target);
        target.starts_with(module)
            || module.starts_with(around)
            || self.with_parent_paths.contains(&segment.reader.file)
            || segment.parent.is_some_and(|parent| around.ends_with(parent))
    }
}

/// Compiles a segment as a glob if it is one, like `*.md`, or is a bare extension, like `.md`.
fn matcher(segment: &str) -> Option<GlobMatcher> {
    let is_extension = |text: &str| (1..=10).contains(&text.len()) && text.chars().all(|it| it.is_ascii_alphanumeric());
    let pattern = match segment.trim_start_matches("%s").trim_start_matches("%v").strip_prefix('.') {
        Some(extension) if is_extension(extension) => format!("*.{extension}"),
        _ if segment.contains('*') && segment.len() < 100 => segment.to_owned(),
        _ => return None,
    };
    Some(Glob::new(&pattern).ok()?.compile_matcher())
}
