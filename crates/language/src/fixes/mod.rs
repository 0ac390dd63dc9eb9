//! How a language renders quick fixes. The analysis crate decides what to change and whether that is safe, and
//! describes the change with the types here. A [`FixSyntax`] turns that description into edits on a [`Patch`].

mod patch;

use lacuna_ir::text::{Replacement, Span};
use lacuna_ir::{FuncId, NodeId, Profile, Sym, TypeId, VarId};
pub use patch::Patch;

/// Renders quick fixes. Each method fills the patch and returns the fix's title. It returns `None` if the language has
/// no safe way to make the fix, and the caller then discards the patch.
pub trait FixSyntax: Sync {
    /// Removes the focus from a test. `marker` is the call or the option that focuses it, as in `it.only(…)`.
    fn unfocus(&self, _patch: &mut Patch, _marker: NodeId) -> Option<String> {
        None
    }

    /// Adds the missing `await` before an assertion.
    fn wait_for(&self, _patch: &mut Patch, _assertion: &UnawaitedAssertion) -> Option<String> {
        None
    }

    /// Adds the missing call to a statement that only names a matcher, such as `expect(x).toBeTruthy`.
    fn call_matcher(&self, _patch: &mut Patch, _matcher: NodeId) -> Option<String> {
        None
    }

    /// Adds what a function needs for its runner to discover it as a test.
    fn make_discoverable(&self, _patch: &mut Patch, _test: &UndiscoveredTest) -> Option<String> {
        None
    }

    /// Replaces a `try` that expects an error with an assertion that says so.
    fn expect_failure(&self, _patch: &mut Patch, _attempt: &Attempt) -> Option<String> {
        None
    }

    /// The code that stores the value of the expression after it in a new local variable, such as `val name = `.
    fn local_declaration(&self, _name: &str, _profile: &Profile) -> Option<String> {
        None
    }

    /// Replaces similar tests with one table-driven test.
    fn fold(&self, patch: &mut Patch, table: &Table) -> Option<String>;
}

/// An assertion that returns a promise which nothing awaits.
pub struct UnawaitedAssertion {
    pub statement: NodeId,
    /// Whether the enclosing function is a test or a hook, whose returned promise the runner would await.
    pub is_run_by_runner: bool,
    /// Whether code other than assertions follows the statement.
    pub is_followed_by_code: bool,
}

/// A function that looks like a test, but that the runner does not discover.
pub struct UndiscoveredTest<'a> {
    pub function: FuncId,
    /// Whether the function already has a test annotation.
    pub is_marked: bool,
    /// The inner classes around the function that lack an annotation such as `@Nested`.
    pub unmarked_classes: Vec<TypeId>,
    /// The library path of the function's test annotation, or else of the annotation that the file's other tests have.
    /// `None` if there is no such annotation.
    pub marker: Option<Sym>,
    /// Tells whether the function's package already declares the given name.
    pub is_taken: &'a dyn Fn(&str) -> bool,
}

/// A `try` with one `catch`, which a test uses to expect an error.
pub struct Attempt {
    pub statement: NodeId,
    /// The statements that are expected to fail, without the `fail()` after them. Never empty.
    pub steps: Vec<NodeId>,
    /// Whether the last step calls an async function, which can only fail by rejecting its promise.
    pub calls_async_function: bool,
    /// Whether all of the test's assertions are inside the `catch`.
    pub has_all_assertions: bool,
    pub error: Option<VarId>,
    /// The block of the `catch`.
    pub handler: NodeId,
    /// The library path of the annotation that marks the test, such as `org.junit.Test`, or `None` if it has none.
    pub marker: Option<Sym>,
}

/// Tests that differ only in literals, and are to become one table-driven test. The table replaces the first test. The
/// patch already removes the others.
pub struct Table {
    /// The first test.
    pub function: FuncId,
    /// The call that declares the first test, such as `it(…)`, if it is declared by a call.
    pub call: Option<NodeId>,
    pub marker: Option<Sym>,
    /// The span of the first test and its comments, which the table replaces.
    pub place: Span,
    pub rows: Vec<Row>,
    pub columns: Vec<Column>,
    /// The name for the new test function: what the old names have in common, if that name is free.
    pub name: String,
}

/// One of the folded tests, as a row of the table.
pub struct Row {
    /// The row's title, as a string literal in source form.
    pub title: String,
    /// The comments above or beside the row's test, and those inside it that not every test has.
    pub comments: Vec<Span>,
}

/// A literal in which the folded tests differ, which becomes a parameter.
pub struct Column {
    /// A suggested parameter name, which may clash with an existing name.
    pub name: String,
    /// The literals in the first test that the parameter replaces.
    pub holes: Vec<NodeId>,
    /// Each row's literal as it is written.
    pub cells: Vec<String>,
    pub kind: CellKind,
    pub slot: Slot,
    /// A variable that does nothing but hold the literal, as in `int n = 1`, and the statement that declares it. The
    /// parameter replaces the variable. `None` if the literal is used directly.
    pub alias: Option<(VarId, NodeId)>,
}

/// The kind of the literals in a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    Bool,
    Int {
        long: bool,
    },
    Float {
        single: bool,
    },
    /// A mix of numeric kinds, such as integers and floats.
    Numbers,
    Char,
    Text,
}

/// The type that the code around a literal expects. A literal converts to many types, but the parameter that replaces
/// it has only one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// Any type is accepted, so the parameter takes the literal's own type.
    Free,
    /// The expected type, as the test file can spell it.
    Typed(&'static str),
    Unknown,
}

impl Table {
    pub fn title(&self) -> String {
        format!("Fold {} tests into one table", self.rows.len())
    }

    /// Renders one line for each row, indented by `margin`, with the row's comments above it. `spell` gets the row's
    /// index, title and cells, and returns the text of its line.
    pub fn lines(&self, patch: &Patch, margin: &str, spell: impl Fn(usize, &str, Vec<&str>) -> String) -> String {
        let line = |(index, row): (usize, &Row)| {
            let cells = self.columns.iter().map(|column| column.cells[index].as_str()).collect();
            format!("{}{margin}{}\n", patch.comment_lines(&row.comments, margin), spell(index, &row.title, cells))
        };
        self.rows.iter().enumerate().map(line).collect()
    }

    /// The changes that delete the first row's comments from the first test. The first test's body is shared by all
    /// rows, so those comments move to their row in the table.
    pub fn without_row_comments(&self, patch: &Patch) -> Vec<Replacement> {
        let inside = self.rows[0].comments.iter().filter(|&&it| patch.spans[self.function].whole.contains(it));
        let with_space = |&comment: &Span| match patch.starts_line(comment.start) {
            true => patch.with_its_line(comment),
            false => Span { start: patch.file.text[..comment.start as usize].trim_end().len() as u32, ..comment },
        };
        inside.map(|comment| Replacement::new(with_space(comment), "")).collect()
    }

    /// Returns a fresh parameter name for each column, and the changes that make the first test's body use them.
    pub fn parameters(&self, patch: &mut Patch) -> (Vec<String>, Vec<Replacement>) {
        let mut names = Vec::new();
        let mut changes = self.without_row_comments(patch);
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
