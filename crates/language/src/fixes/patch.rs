//! Collects the edits of one quick fix, and offers helpers for reading and re-indenting the code around them.

use std::cell::OnceCell;
use std::sync::Arc;

use itertools::Itertools;
use lacuna_ir::text::{Replacement, Span, replace_within};
use lacuna_ir::{FileFacts, FileIr, FuncId, Node, NodeId, Profile, SourceFile, Spans, sym};

use crate::render::Format;
use crate::writer::Files;

/// Words that are never used as fresh names, because each is a keyword in at least one language.
const RESERVED: &str = "boolean byte case catch char class const default delete do double enum export final float for \
                        function import in int interface long new package private public range return short static \
                        switch this throw type var void while with";

/// The edits of one quick fix to one file. New code ends its lines with `\n`, and the patch converts that to the file's
/// own line ends.
pub struct Patch<'a> {
    pub file: &'a SourceFile,
    pub code: &'a FileIr,
    pub spans: &'a Spans,
    /// One level of indentation.
    pub step: String,
    line_end: &'static str,
    files: &'a dyn Files,
    edits: Vec<Replacement>,
    new_names: Vec<String>,
    /// The spans of all string literals, templates and JSX elements, sorted and without overlaps. They are computed on
    /// the first call of [`Patch::verbatim_around`].
    verbatim: OnceCell<Vec<Span>>,
}

impl<'a> Patch<'a> {
    pub fn new(files: &'a dyn Files, file: &'a SourceFile) -> Self {
        let FileFacts { code, spans } = &file.facts;
        let Format { line_end, indent: step, .. } = Format::of(files, &file.path, &[], "    ");
        Patch {
            file,
            code,
            spans,
            step,
            line_end,
            files,
            edits: Vec::new(),
            new_names: Vec::new(),
            verbatim: OnceCell::new(),
        }
    }

    pub fn profile(&self) -> Arc<Profile> {
        self.files.profile(self.file)
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.edits.push(Replacement::new(span, text));
    }

    pub fn insert(&mut self, at: u32, text: impl Into<String>) {
        self.edits.push(Replacement::insertion(at, text));
    }

    /// Inserts a line above the code that starts at offset `at`, with the same indentation.
    pub fn insert_above(&mut self, at: u32, line: &str) {
        self.insert(at, format!("{line}\n{}", self.margin(at)));
    }

    /// Replaces a statement with `code`, which contains the `kept` spans of the statement. Comments outside those spans
    /// are moved above the new code, so that none is lost.
    pub fn rewrite(&mut self, statement: NodeId, kept: &[Span], code: &str) {
        let span = self.spans[statement];
        let margin = self.margin(self.spans[statement].start);
        let lost = self.comments_in(span).filter(|&it| !kept.iter().any(|part| part.contains(it))).collect_vec();
        self.replace(span, format!("{}{margin}{code}", self.comment_lines(&lost, margin)).trim_start());
    }

    /// Removes an item and its comma from a list. Returns `None` if that would also remove a comment.
    pub fn remove_item(&mut self, list: &[NodeId], item: NodeId) -> Option<()> {
        let position = list.iter().position(|&other| other == item)?;
        let span = self.spans[item];
        let gone = match (list[..position].last(), list.get(position + 1)) {
            (_, Some(&next)) => Span { end: self.spans[next].start, ..span },
            (Some(&previous), None) => Span { start: self.spans[previous].end, ..span },
            (None, None) => self.through(span, ','),
        };
        self.comments_in(gone).next().is_none().then(|| self.replace(gone, ""))
    }

    /// The file's text with the edits so far applied.
    pub fn result(&self) -> String {
        replace_within(&self.file.text, Span::new(0, self.file.text.len()), self.edits.clone())
    }

    /// Returns the edits in order. Adjacent edits are merged, because editors disagree on the order in which to apply
    /// them.
    pub fn into_edits(self) -> Vec<Replacement> {
        let line_end = self.line_end;
        let join = |first: Replacement, next: Replacement| match first.span.touches(next.span) {
            true => Ok(Replacement::new(first.span.cover(next.span), first.text + &next.text)),
            false => Err((first, next)),
        };
        let edits = self.edits.into_iter().sorted_by_key(|edit| edit.span).coalesce(join);
        edits.map(|edit| Replacement::new(edit.span, edit.text.replace("\r\n", "\n").replace('\n', line_end))).collect()
    }

    pub fn text(&self, node: NodeId) -> &'a str {
        self.file.slice(self.spans[node])
    }

    /// The span of a statement, including its semicolon.
    pub fn statement(&self, node: NodeId) -> Span {
        self.through(self.spans[node], ';')
    }

    /// The span from the first of the statements to the last, or `None` if there are none.
    pub fn statements(&self, nodes: &[NodeId]) -> Option<Span> {
        Some(self.statement(*nodes.first()?).cover(self.statement(*nodes.last()?)))
    }

    /// Renders existing statements as a block in braces, whose closing brace is indented by `margin`.
    pub fn block(&self, statements: Span, margin: &str) -> String {
        let inner = format!("{margin}{}", self.step);
        format!("{{\n{inner}{}\n{margin}}}", self.moved(statements, &inner, Vec::new()))
    }

    fn through(&self, span: Span, mark: char) -> Span {
        let rest = self.file.text[span.end as usize..].trim_start_matches([' ', '\t']).strip_prefix(mark);
        rest.map_or(span, |rest| Span::new(span.start as usize, self.file.text.len() - rest.len()))
    }

    pub fn line_start(&self, at: u32) -> u32 {
        self.file.text[..at as usize].rfind(['\n', '\r']).map_or(0, |end| end as u32 + 1)
    }

    /// The indentation of the line that contains an offset.
    pub fn margin(&self, at: u32) -> &'a str {
        let line = &self.file.text[self.line_start(at) as usize..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    pub fn starts_line(&self, at: u32) -> bool {
        self.line_start(at) + self.margin(at).len() as u32 == at
    }

    /// Extends a span to its whole line if nothing else is on that line, so that deleting it leaves no empty line.
    pub fn with_its_line(&self, span: Span) -> Span {
        let before = self.file.text[..span.start as usize].trim_end_matches([' ', '\t']);
        let after = self.file.text[span.end as usize..].trim_start_matches([' ', '\t']);
        match before.strip_suffix('\n').filter(|_| after.starts_with(['\r', '\n'])) {
            Some(before) => Span::new(before.trim_end_matches('\r').len(), self.file.text.len() - after.len()),
            None => span,
        }
    }

    pub fn comments_in(&self, span: Span) -> impl Iterator<Item = Span> + use<'a> {
        let later = &self.spans.comments[self.spans.comments.partition_point(|comment| comment.start < span.start)..];
        later.iter().copied().take_while(move |comment| comment.end <= span.end)
    }

    /// Renders existing comments on lines of their own, indented by `margin`.
    pub fn comment_lines(&self, comments: &[Span], margin: &str) -> String {
        comments
            .iter()
            .map(|&comment| format!("{margin}{}\n", self.moved(comment, margin, Vec::new()).trim_end()))
            .collect()
    }

    /// The span of the literal, template or JSX element that contains the offset `at`, or `None` if `at` is in ordinary
    /// code. Indentation and comments cannot be inserted into such a span, because they would become part of its
    /// content.
    pub fn verbatim_around(&self, at: u32) -> Option<Span> {
        let is_verbatim = |&node: &NodeId| match self.code[node] {
            Node::Literal(_) | Node::Template(_) => true,
            Node::Call { .. } | Node::Composite { .. } => self.text(node).starts_with('<'),
            _ => false,
        };
        let all = self.verbatim.get_or_init(|| {
            let join = |first: Span, next: Span| {
                if next.start < first.end { Ok(first.cover(next)) } else { Err((first, next)) }
            };
            self.code.node_ids().filter(is_verbatim).map(|node| self.spans[node]).sorted().coalesce(join).collect()
        });
        all.get(all.partition_point(|span| span.end <= at)).copied().filter(|span| span.start < at)
    }

    /// Returns a span's text with `changes` applied, re-indented for a place where its first line is indented by
    /// `margin`. Lines inside string literals keep their indentation.
    pub fn moved(&self, span: Span, margin: &str, mut changes: Vec<Replacement>) -> String {
        let old = self.margin(span.start);
        for (offset, _) in self.file.slice(span).match_indices('\n') {
            let start = span.start + offset as u32 + 1;
            let line = &self.file.text[start as usize..];
            let is_in_text = self.verbatim_around(start).is_some_and(|it| !self.file.slice(it).starts_with('<'));
            if line.starts_with(old) && !line.starts_with(['\r', '\n']) && !is_in_text {
                changes.push(Replacement::new(Span { start, end: start + old.len() as u32 }, margin));
            }
        }
        replace_within(&self.file.text, span, changes)
    }

    /// Reserves a name that the function neither declares nor uses: `wanted` if it is free, else `wantedValue`,
    /// `wanted2` and so on.
    pub fn fresh_name(&mut self, wanted: &str, function: FuncId) -> String {
        let code = self.code;
        let whole = self.spans[function].whole;
        let declared = code.vars.iter().zip(&self.spans.vars).filter(|(_, span)| whole.contains(span.name));
        let used = code[function].body.into_iter().flat_map(|body| code.deep_descendants(body));
        let used = used.filter_map(|node| if let Node::Name { name, .. } = code[node] { Some(name) } else { None });
        let taken = declared.map(|(var, _)| var.name).chain(used).collect_vec();
        let is_free = |name: &String| {
            !taken.contains(&sym(name)) && !self.new_names.contains(name) && !RESERVED.split(' ').contains(&&**name)
        };
        let numbered = (2..).map(|number| format!("{wanted}{number}"));
        let longer =
            (wanted != "value" && !self.new_names.iter().any(|it| it == wanted)).then(|| format!("{wanted}Value"));
        let name = [wanted.into()].into_iter().chain(longer).chain(numbered).find(is_free).unwrap_or_default();
        self.new_names.push(name.clone());
        name
    }
}
