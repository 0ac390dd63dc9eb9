//! A test file that new tests are added to. Text is only ever inserted, so existing code is never changed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use lacuna_ir::text::{Insertion, Span, insert_all};
use lacuna_ir::{SourceFile, TestFileEdit, WrittenTest};

use super::format::{Format, margin};
use super::insertion_points::Additions;
use super::neighbours::is_blank;
use super::wrapping::{TAB_WIDTH, Wrapping};
use crate::syntax::CommentSyntax;

pub struct TestFile {
    path: PathBuf,
    /// The text that offsets refer to: the file's content, or the skeleton if the file is new or blank.
    pub text: Arc<str>,
    before: Option<Arc<str>>,
    is_new: bool,
    format: Format,
    pub(super) comments: &'static CommentSyntax,
    insertions: Vec<Insertion>,
    /// The index in `insertions` of the first new test, which the editor scrolls to. `None` until a test is inserted.
    first_test: Option<usize>,
}

impl TestFile {
    /// Opens a test file for insertions. `existing` is the file's current state, or `None` if it does not exist yet. A
    /// new or blank file starts with the text `skeleton`, such as a package clause and an empty class.
    pub fn open(
        path: &Path,
        existing: Option<&SourceFile>,
        skeleton: &str,
        format: Format,
        comments: &'static CommentSyntax,
    ) -> Self {
        let begun = existing.filter(|file| !is_blank(file));
        TestFile {
            path: path.into(),
            text: begun.map_or_else(|| skeleton.replace('\n', format.line_end).into(), |file| file.text.clone()),
            before: existing.map(|file| file.text.clone()),
            is_new: begun.is_none(),
            format,
            comments,
            insertions: Vec::new(),
            first_test: None,
        }
    }

    /// Inserts code at an offset. Insertions at the same offset keep the order in which they were made.
    pub fn insert(&mut self, at: u32, code: &str) {
        let text = code.replace('\t', &self.format.indent).replace('\n', self.format.line_end);
        self.insertions.push(Insertion { at, text });
    }

    /// Inserts tests that are laid out already, and makes them the place that the editor scrolls to.
    pub fn insert_first_test(&mut self, at: u32, code: &str) {
        self.first_test.get_or_insert(self.insertions.len());
        self.insert(at, code);
    }

    /// Inserts whole lines below the line that contains `offset`, or directly at `offset` if more code follows on that
    /// line.
    pub fn insert_below(&mut self, offset: u32, lines: &str) {
        let rest = self.text[offset as usize..].split(['\r', '\n']).next().unwrap_or_default();
        let is_last_on_line = rest.trim().is_empty() || rest.trim_start().starts_with(self.comments.line);
        let at = if is_last_on_line { offset + rest.len() as u32 } else { offset };
        self.insert(at, &format!("\n{lines}{}", if is_last_on_line { "" } else { "\n" }));
    }

    /// Inserts lines below a statement, with that statement's indentation.
    pub fn insert_statements(&mut self, after: Span, code: &str) {
        let own_margin = margin(self.text[..after.start as usize].rsplit('\n').next().unwrap_or_default()).to_owned();
        let end = after.end + u32::from(self.text[after.end as usize..].starts_with(';'));
        self.first_test.get_or_insert(self.insertions.len());
        self.insert_below(end, &code.lines().map(|line| format!("{own_margin}{line}")).join("\n"));
    }

    /// Inserts tests at the ends of their classes and suites, or of the file. `wrapping` says how to break long lines,
    /// and `None` leaves them whole.
    pub fn insert_tests(&mut self, tests: &Additions, wrapping: Option<Wrapping>) {
        let comments = self.comments;
        self.insert_formatted_tests(tests, |code, margin, level| match wrapping {
            Some(it) => Wrapping { width: it.width.saturating_sub(margin), ..it }.apply(code, level, comments),
            None => code.into(),
        });
    }

    /// Inserts tests after passing them through `format`. It also gets the widths in columns of the margin that the
    /// code will have, and of one level of indentation.
    pub fn insert_formatted_tests(&mut self, tests: &Additions, format: impl Fn(&str, usize, usize) -> String) {
        let width_of = |margin: &str| margin.replace('\t', &" ".repeat(TAB_WIDTH)).len();
        let text = self.text.clone();
        for (end, code) in tests.by_end() {
            let before = &text[..end.map_or(text.len(), |end| end as usize)];
            let last_line = before.rsplit('\n').next().unwrap_or_default();
            let own_margin = end.map(|_| margin(last_line).to_owned() + &self.format.indent).unwrap_or_default();
            let code = format(&code, width_of(&own_margin), width_of(&self.format.indent));

            let content = before.trim_end();
            let wanted: usize = match end {
                Some(_) if content.ends_with('{') => 1,
                None if content.is_empty() => 0,
                _ => 2,
            };
            let mut lines = "\n".repeat(wanted.saturating_sub(before[content.len()..].matches('\n').count()));
            for line in code.replace('\t', &self.format.indent).lines() {
                lines += &format!("{}{line}\n", if line.is_empty() { "" } else { &own_margin });
            }
            if end.is_some() && self.format.pads_ends {
                lines += "\n";
            }
            let is_alone_on_line = last_line.trim().is_empty();
            if end.is_some() && !is_alone_on_line {
                lines += margin(last_line);
            }
            let at = before.len() - if is_alone_on_line { last_line.len() } else { 0 };
            self.first_test.get_or_insert(self.insertions.len());
            self.insertions.push(Insertion { at: at as u32, text: lines.replace('\n', self.format.line_end) });
        }
    }

    /// The white space before `offset`, if nothing else precedes it on its line.
    pub fn indentation_at(&self, offset: u32) -> Option<&str> {
        self.text[..offset as usize].rsplit('\n').next().filter(|before| before.trim().is_empty())
    }

    pub(super) fn into_edit(self, tests: Vec<WrittenTest>) -> TestFileEdit {
        let sorted = self.insertions.into_iter().enumerate().sorted_by_key(|(_, insertion)| insertion.at);
        let (mut insertions, mut reveal, mut added) = (Vec::<Insertion>::new(), 0, 0);
        for (position, insertion) in sorted {
            if Some(position) == self.first_test {
                reveal = insertion.at + added + (insertion.text.len() - insertion.text.trim_start().len()) as u32;
            }
            added += insertion.text.len() as u32;
            match insertions.last_mut() {
                Some(last) if last.at == insertion.at => last.text += &insertion.text,
                _ => insertions.push(insertion),
            }
        }
        if self.is_new {
            insertions = vec![Insertion { at: 0, text: insert_all(&self.text, &insertions) }];
        }
        TestFileEdit { path: self.path, before: self.before, insertions, reveal, tests }
    }
}
