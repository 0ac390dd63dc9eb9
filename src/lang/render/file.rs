//! A test file that is being added to. Text is only ever inserted.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use crate::model::{SourceFile, TestFileEdit, WrittenTest};
use crate::text::{Insertion, insert_all};

pub struct TestFile {
    path: PathBuf,
    /// For a new file, its skeleton.
    pub text: Arc<str>,
    exists: bool,
    line_end: &'static str,
    indent: String,
    insertions: Vec<Insertion>,
    /// The insertion that holds the tests.
    tests: usize,
}

impl TestFile {
    /// `models` are texts to take line ends and indentation from where the file shows none, best first. A new file
    /// starts as `skeleton`.
    pub fn open(path: &Path, existing: Option<&SourceFile>, skeleton: &str, models: &[&str], indent: &str) -> Self {
        let texts = || existing.map(|file| &*file.text).into_iter().chain(models.iter().copied());
        let line_end = texts().find_map(line_end_of).unwrap_or("\n");
        TestFile {
            path: path.into(),
            text: existing.map_or_else(|| skeleton.replace('\n', line_end).into(), |file| file.text.clone()),
            exists: existing.is_some(),
            line_end,
            indent: texts().find_map(indent_of).unwrap_or(indent).into(),
            insertions: Vec::new(),
            tests: 0,
        }
    }

    /// For a language whose formatter allows one indentation only.
    pub fn indented_with(self, indent: &str) -> Self {
        TestFile { indent: indent.into(), ..self }
    }

    /// Insertions at one place keep the order in which they were made.
    pub fn insert(&mut self, at: u32, code: &str) {
        let text = code.replace('\t', &self.indent).replace('\n', self.line_end);
        self.insertions.push(Insertion { at, text });
    }

    /// Inserts whole lines after the line on which `offset` is, or straight at `offset` if more code follows there.
    pub fn insert_below(&mut self, offset: u32, lines: &str) {
        let rest = self.text[offset as usize..].split(['\r', '\n']).next().unwrap_or_default();
        let is_last_on_line = rest.trim().is_empty() || rest.trim_start().starts_with("//");
        let at = if is_last_on_line { offset + rest.len() as u32 } else { offset };
        self.insert(at, &format!("\n{lines}{}", if is_last_on_line { "" } else { "\n" }));
    }

    /// Inserts the tests, after a blank line, before the closing bracket at `end` or at the end of the file.
    pub fn insert_tests(&mut self, end: Option<u32>, code: &str) {
        let before = &self.text[..end.map_or(self.text.len(), |end| end as usize)];
        let before_indent = before.trim_end_matches([' ', '\t']);
        let at = if before_indent.ends_with('\n') { before_indent.len() } else { before.len() };
        let content = before.trim_end();
        let wanted: usize = match end {
            Some(_) if content.ends_with('{') => 1,
            None if content.is_empty() => 0,
            _ => 2,
        };
        let missing = wanted.saturating_sub(before[content.len()..].matches('\n').count());
        self.tests = self.insertions.len();
        self.insert(at as u32, &("\n".repeat(missing) + code));
    }

    /// The white space before `offset`, if nothing else precedes it on its line.
    pub fn indentation_at(&self, offset: u32) -> Option<&str> {
        self.text[..offset as usize].rsplit('\n').next().filter(|before| before.trim().is_empty())
    }

    pub(super) fn into_edit(self, tests: Vec<WrittenTest>) -> TestFileEdit {
        let sorted = self.insertions.into_iter().enumerate().sorted_by_key(|(_, insertion)| insertion.at);
        let (mut insertions, mut reveal, mut added) = (Vec::<Insertion>::new(), 0, 0);
        for (position, insertion) in sorted {
            if position == self.tests {
                reveal = insertion.at + added + (insertion.text.len() - insertion.text.trim_start().len()) as u32;
            }
            added += insertion.text.len() as u32;
            match insertions.last_mut() {
                Some(last) if last.at == insertion.at => last.text += &insertion.text,
                _ => insertions.push(insertion),
            }
        }
        if !self.exists {
            insertions = vec![Insertion { at: 0, text: insert_all(&self.text, &insertions) }];
        }
        TestFileEdit { path: self.path, before: self.exists.then_some(self.text), insertions, reveal, tests }
    }
}

fn line_end_of(text: &str) -> Option<&'static str> {
    let all = text.matches('\n').count();
    (all > 0).then(|| if text.matches("\r\n").count() * 2 > all { "\r\n" } else { "\n" })
}

/// The commonest step by which a line is indented after an opening brace.
fn indent_of(text: &str) -> Option<&str> {
    fn margin(line: &str) -> &str {
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let openings = lines.tuple_windows().filter(|(line, _)| line.trim_end().ends_with('{'));
    let steps = openings.filter_map(|(line, next)| margin(next).strip_prefix(margin(line)));
    let counts = steps.filter(|step| !step.is_empty()).counts();
    counts.into_iter().max_by_key(|&(step, count)| (count, std::cmp::Reverse(step))).map(|(step, _)| step)
}
