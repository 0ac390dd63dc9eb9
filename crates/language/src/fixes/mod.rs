//! How a language spells quick fixes. `fixes` finds out what is to be changed, and whether that is safe.

mod patch;

use lacuna_ir::text::{Replacement, Span};
use lacuna_ir::{FuncId, NodeId, Sym, TypeId, VarId};
pub use patch::Patch;

/// Each method gives the fix's title, or None if the language has no certain way. The patch is then thrown away.
pub trait FixSyntax: Sync {
    /// `marker` is the call or the option that focuses a test.
    fn unfocus(&self, _patch: &mut Patch, _marker: NodeId) -> Option<String> {
        None
    }

    fn wait_for(&self, _patch: &mut Patch, _assertion: &Unawaited) -> Option<String> {
        None
    }

    /// `matcher` is a statement that names one and does not call it.
    fn call_matcher(&self, _patch: &mut Patch, _matcher: NodeId) -> Option<String> {
        None
    }

    fn make_discoverable(&self, _patch: &mut Patch, _test: &LostTest) -> Option<String> {
        None
    }

    fn expect_failure(&self, _patch: &mut Patch, _attempt: &Attempt) -> Option<String> {
        None
    }

    fn fold(&self, patch: &mut Patch, table: &Table) -> Option<String>;
}

/// An assertion that gives a promise.
pub struct Unawaited {
    pub statement: NodeId,
    /// Its function is a test or a hook, so the runner would wait for it too.
    pub is_run_by_runner: bool,
    /// More than assertions comes after it.
    pub is_followed_by_code: bool,
}

/// A function that its runner passes over.
pub struct LostTest<'a> {
    pub function: FuncId,
    pub is_marked: bool,
    /// The inner classes around it that are not marked as holding tests.
    pub unmarked_classes: Vec<TypeId>,
    /// The library annotation that marks it, or else the file's other tests.
    pub marker: Option<Sym>,
    /// Whether its package declares a name.
    pub is_taken: &'a dyn Fn(&str) -> bool,
}

/// A `try` with one `catch`, which is there because an error is expected.
pub struct Attempt {
    pub statement: NodeId,
    /// What is to fail, without the `fail()` after it. Never empty.
    pub steps: Vec<NodeId>,
    /// The last step is a call of a function that can only fail through its promise.
    pub calls_async_function: bool,
    /// The test asserts nothing outside the `catch`.
    pub has_all_assertions: bool,
    pub error: Option<VarId>,
    /// The block of the `catch`.
    pub handler: NodeId,
    /// The library annotation that marks the test.
    pub marker: Option<Sym>,
}

/// Tests that differ only in literals. The table takes the place of the first, and the others are already removed.
pub struct Table {
    /// The first test.
    pub function: FuncId,
    /// The call that declares it, if one does.
    pub call: Option<NodeId>,
    pub marker: Option<Sym>,
    /// The first test, with the comments about it.
    pub place: Span,
    pub rows: Vec<Row>,
    pub columns: Vec<Column>,
    /// For a test that is a function of its own: what the names have in common, if that is free.
    pub name: String,
}

pub struct Row {
    /// A text literal.
    pub title: String,
    /// Those that stood above or beside its test, and those in it that not every test has.
    pub comments: Vec<Span>,
}

pub struct Column {
    /// A suggestion, which may be taken.
    pub name: String,
    /// Where the first test has the value.
    pub holes: Vec<NodeId>,
    /// Each row's literal as it is written.
    pub cells: Vec<String>,
    pub kind: CellKind,
    pub slot: Slot,
    /// The variable that only names the value, and its declaration. A parameter can take its place.
    pub alias: Option<(VarId, NodeId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    Bool,
    Int {
        long: bool,
    },
    Float {
        single: bool,
    },
    /// Numbers of more than one kind.
    Numbers,
    Char,
    Text,
}

/// The type that a literal's place needs. A literal fits many, and a variable only its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// Whatever the literal is by itself.
    Free,
    /// A type that the test's file can name so.
    Typed(&'static str),
    Unknown,
}

impl Table {
    pub fn title(&self) -> String {
        format!("Fold {} tests into one table", self.rows.len())
    }

    /// A line for each row, with its comments above it. `spell` gets the row's title and its cells.
    pub fn lines(&self, patch: &Patch, margin: &str, spell: impl Fn(usize, &str, Vec<&str>) -> String) -> String {
        let line = |(index, row): (usize, &Row)| {
            let cells = self.columns.iter().map(|column| column.cells[index].as_str()).collect();
            format!("{}{margin}{}\n", patch.comment_lines(&row.comments, margin), spell(index, &row.title, cells))
        };
        self.rows.iter().enumerate().map(line).collect()
    }

    /// The changes that take the comments of the first row out of the first test.
    pub fn without_row_comments(&self, patch: &Patch) -> Vec<Replacement> {
        let inside = self.rows[0].comments.iter().filter(|&&it| patch.spans[self.function].whole.contains(it));
        let with_space = |&comment: &Span| match patch.starts_line(comment.start) {
            true => patch.with_its_line(comment),
            false => Span { start: patch.file.text[..comment.start as usize].trim_end().len() as u32, ..comment },
        };
        inside.map(|comment| Replacement::new(with_space(comment), "")).collect()
    }

    /// A fresh name for each column, and the changes to the first test's body that make it use them.
    pub fn parameters(&self, patch: &mut Patch) -> (Vec<String>, Vec<Replacement>) {
        let (mut names, mut changes) = (Vec::new(), self.without_row_comments(patch));
        for column in &self.columns {
            if let Some((variable, declaration)) = column.alias {
                names.push(patch.code[variable].name.to_string());
                changes.push(Replacement::new(patch.with_its_line(patch.statement(declaration)), ""));
            } else {
                let name = patch.fresh_name(&column.name, self.function);
                changes.extend(column.holes.iter().map(|&hole| Replacement::new(patch.spans[hole], &name)));
                names.push(name);
            }
        }
        (names, changes)
    }
}
