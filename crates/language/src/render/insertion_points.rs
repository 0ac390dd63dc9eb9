//! Where in a test file new tests go.

use itertools::Itertools;

use super::indented;

/// The place in a test file where a new test goes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InsertionPoint {
    /// The offset of the closing brace of the class or suite that gets the tests, or `None` for the end of the file.
    pub end: Option<u32>,
    /// The new groups to put around the tests, outermost first. Tests with equal groups share them.
    pub groups: Vec<Group>,
}

/// A new suite or nested class.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    /// The lines that open the group. `tail` holds the lines that close it.
    pub head: String,
    pub tail: String,
}

/// The new pieces of code, each with the place where it goes.
#[derive(Default)]
pub struct Additions(Vec<(InsertionPoint, String)>);

impl Additions {
    pub fn push(&mut self, insertion_point: InsertionPoint, code: String) {
        self.0.extend((!code.is_empty()).then_some((insertion_point, code)));
    }

    /// Adds a piece that goes before all others at its place, such as a shared set-up.
    pub fn prepend(&mut self, insertion_point: InsertionPoint, code: String) {
        self.0.insert(0, (insertion_point, code));
    }

    /// Joins the pieces that have the same [`InsertionPoint::end`], and returns each `end` with its code. The ends come
    /// in the order in which they were first used.
    pub(super) fn by_end(&self) -> impl Iterator<Item = (Option<u32>, String)> {
        self.0.iter().map(|(insertion_point, _)| insertion_point.end).unique().map(|end| {
            let pieces = self.0.iter().filter(|(insertion_point, _)| insertion_point.end == end);
            (
                end,
                grouped(
                    &pieces.map(|(insertion_point, code)| (&insertion_point.groups[..], code.as_str())).collect_vec(),
                ),
            )
        })
    }
}

fn grouped(pieces: &[(&[Group], &str)]) -> String {
    let code_of = |group: Option<&Group>| {
        let members = pieces.iter().filter(|(groups, _)| groups.first() == group);
        let Some(Group { head, tail }) = group else { return members.map(|piece| piece.1).join("\n") };
        let inner = grouped(&members.map(|&(groups, code)| (&groups[1..], code)).collect_vec());
        format!("{head}{}{tail}", indented(&inner))
    };
    pieces.iter().map(|(groups, _)| groups.first()).unique().map(code_of).join("\n")
}
