//! The rows of a library table, and the index that finds them.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{Family, Operation};
use crate::Yields;

/// What is known about some functions or methods. A row has three columns: the type of the call, the operation for the
/// path executor, and the operation for the constant evaluator.
///
/// A row may leave a column open, as `None`. Each column is taken from the first row that matches and fills it, so
/// specific rows come before wildcards, and Kotlin's rows before Java's.
#[derive(Clone, Copy)]
pub struct Row {
    /// Paths or method names, separated by spaces. `{a,b}` lists alternatives, `*` stands for any text without a dot,
    /// and `**` for any text.
    names: &'static str,
    predicate: Option<fn(&str) -> bool>,
    pub(super) families: &'static [Family],
    /// The type of the call. `Some(None)` says that the type is not known, whatever later rows say.
    pub(super) result_type: Option<Option<Yields>>,
    /// What the call does when a path is executed. `Some(None)` says that it may fail, whatever later rows say.
    pub(super) executed: Option<Option<Operation>>,
    /// How the constant evaluator computes the result. That evaluator assumes that the call succeeds.
    pub(super) folded: Option<Operation>,
}

/// A row for the functions or constructors at these paths.
pub const fn function(paths: &'static str) -> Row {
    method(&[], paths)
}

/// A row for the functions whose paths satisfy `predicate`.
pub const fn functions_where(predicate: fn(&str) -> bool) -> Row {
    Row { predicate: Some(predicate), ..function("") }
}

/// A row for the methods with these names, on a receiver of one of these families.
pub const fn method(families: &'static [Family], names: &'static str) -> Row {
    Row { names, predicate: None, families, result_type: None, executed: None, folded: None }
}

impl Row {
    /// Sets the type of the call.
    pub const fn returns(self, result_type: Yields) -> Row {
        Row { result_type: Some(Some(result_type)), ..self }
    }

    /// Says that the type of the call is not known.
    pub const fn untyped(self) -> Row {
        Row { result_type: Some(None), ..self }
    }

    /// Sets the operation for both the path executor and the constant evaluator.
    pub const fn computes(self, operation: Operation) -> Row {
        self.executes(operation).folds(operation)
    }

    /// Sets the operation for the path executor, which also tells whether and how the call fails.
    pub const fn executes(self, operation: Operation) -> Row {
        Row { executed: Some(Some(operation)), ..self }
    }

    /// Sets the operation for the constant evaluator.
    pub const fn folds(self, operation: Operation) -> Row {
        Row { folded: Some(operation), ..self }
    }

    /// Says that the call may fail in ways that no operation describes.
    pub const fn may_fail(self) -> Row {
        Row { executed: Some(None), ..self }
    }
}

/// Rows in their order of precedence, with an index that is built on first use.
pub struct Table {
    sections: &'static [&'static [Row]],
    index: OnceLock<Index>,
}

#[derive(Default)]
struct Index {
    /// For each name that is written out, all the rows that match it, wildcards included.
    by_name: FxHashMap<String, Vec<&'static Row>>,
    wildcards: Vec<(Wildcard, &'static Row)>,
}

enum Wildcard {
    Pattern { prefix: String, suffix: String, crosses_dots: bool },
    Predicate(fn(&str) -> bool),
}

impl Table {
    pub const fn new(sections: &'static [&'static [Row]]) -> Table {
        Table { sections, index: OnceLock::new() }
    }

    /// Reads a column from the first row that matches `name` and fills that column.
    pub(super) fn find<T>(&self, name: &str, column: impl Fn(&Row) -> Option<T>) -> Option<T> {
        let index = self.index();
        if let Some(rows) = index.by_name.get(name) {
            return rows.iter().find_map(|row| column(row));
        }
        index.wildcards.iter().find_map(|(wildcard, row)| column(row).filter(|_| wildcard.matches(name)))
    }

    /// The names that rows write out in full.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.index().by_name.keys().map(String::as_str)
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for row in self.sections.iter().copied().flatten() {
                if let Some(predicate) = row.predicate {
                    index.add_wildcard(Wildcard::Predicate(predicate), row);
                }
                for name in row.names.split_whitespace().flat_map(expand_braces) {
                    match Wildcard::parse(&name) {
                        Some(wildcard) => index.add_wildcard(wildcard, row),
                        None => index.add_name(name, row),
                    }
                }
            }
            index
        })
    }
}

impl Index {
    fn add_name(&mut self, name: String, row: &'static Row) {
        let earlier_wildcards = |name: &String| {
            self.wildcards.iter().filter(|(wildcard, _)| wildcard.matches(name)).map(|(_, row)| *row).collect()
        };
        self.by_name.entry(name).or_insert_with_key(earlier_wildcards).push(row);
    }

    fn add_wildcard(&mut self, wildcard: Wildcard, row: &'static Row) {
        for (name, rows) in &mut self.by_name {
            if wildcard.matches(name) {
                rows.push(row);
            }
        }
        self.wildcards.push((wildcard, row));
    }
}

impl Wildcard {
    fn parse(name: &str) -> Option<Wildcard> {
        let (prefix, rest) = name.split_once('*')?;
        let suffix = rest.trim_start_matches('*');
        Some(Wildcard::Pattern { prefix: prefix.into(), suffix: suffix.into(), crosses_dots: rest.starts_with('*') })
    }

    fn matches(&self, name: &str) -> bool {
        match self {
            Wildcard::Predicate(predicate) => predicate(name),
            Wildcard::Pattern { prefix, suffix, crosses_dots } => name
                .strip_prefix(prefix.as_str())
                .and_then(|rest| rest.strip_suffix(suffix.as_str()))
                .is_some_and(|middle| *crosses_dots || !middle.contains('.')),
        }
    }
}

/// Turns `{a,b}.{x,y}` into `a.x`, `a.y`, `b.x` and `b.y`.
fn expand_braces(name: &str) -> Vec<String> {
    let Some((before, rest)) = name.split_once('{') else { return vec![name.to_owned()] };
    let (alternatives, after) = rest.split_once('}').unwrap_or((rest, ""));
    alternatives.split(',').flat_map(|alternative| expand_braces(&format!("{before}{alternative}{after}"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    static TABLE: Table = Table::new(&[&[
        function("math.Parse").may_fail(),
        function("math.{Min,Least}").executes(Operation::Min),
        function("math.*").executes(Operation::Same),
        function("math.Abs").computes(Operation::Abs),
        function("**.Trim").executes(Operation::Trim),
    ]]);

    #[test]
    fn each_column_comes_from_the_first_matching_row_that_fills_it() {
        let executed = |path| TABLE.find(path, |row| row.executed).flatten();
        assert_eq!(executed("math.Parse"), None);
        assert_eq!(executed("math.Least"), Some(Operation::Min));
        assert_eq!(executed("math.Abs"), Some(Operation::Same));
        assert_eq!(TABLE.find("math.Abs", |row| row.folded), Some(Operation::Abs));
    }

    #[test]
    fn only_a_double_star_matches_dots() {
        let executed = |path| TABLE.find(path, |row| row.executed).flatten();
        assert_eq!(executed("math.Sqrt"), Some(Operation::Same));
        assert_eq!(executed("math.Big.Sqrt"), None);
        assert_eq!(executed("math.Big.Trim"), Some(Operation::Trim));
    }
}
