//! The places in a test file where code is inserted, found by `queries/<language>/layout.scm`.
//!
//! | capture | marks |
//! | --- | --- |
//! | `@package` | the package clause |
//! | `@statement` | a top-level statement, where imports go before the first |
//! | `@import` | a whole import statement |
//! | `@import.source` | what it imports from |
//! | `@import.list` | its list, with the brackets |
//! | `@import.item` | one entry of it |
//! | `@container` | a top-level type that may hold tests |
//! | `@container.name`, `@container.end` | its name, and its closing bracket |

use lacuna_ir::text::Span;

use crate::syntax::{Capture, Mask, Query};

/// The positions of a test file's package clause, imports and top-level types.
#[derive(Debug)]
pub struct Landmarks {
    pub package: Option<Span>,
    pub first_statement: Option<Span>,
    pub imports: Vec<ImportStatement>,
    containers: Vec<(String, u32)>,
}

#[derive(Debug)]
pub struct ImportStatement {
    pub span: Span,
    /// The module that is imported from, without quotes. Empty if each item names its own module, as in Go.
    pub source: String,
    pub list: Option<Span>,
    pub items: Vec<Span>,
}

impl Landmarks {
    pub fn find(layout: &Query, mask: Mask, text: &str) -> Result<Self, String> {
        let captures = layout.captures(mask, text).map_err(|reason| format!("the test file {reason}"))?;
        let all = |name, within| spans(&captures, name, within);
        let whole = Span::new(0, text.len());
        let import = |span| ImportStatement {
            span,
            source: all("import.source", span)
                .next()
                .map_or("", |at| text[at.range()].trim_matches(['"', '\'']))
                .into(),
            list: all("import.list", span).next(),
            items: all("import.item", span).collect(),
        };
        let container = |span| {
            Some((text[all("container.name", span).next()?.range()].into(), all("container.end", span).next()?.start))
        };
        Ok(Landmarks {
            package: all("package", whole).next(),
            first_statement: all("statement", whole).next(),
            imports: all("import", whole).map(import).collect(),
            containers: all("container", whole).filter_map(container).collect(),
        })
    }

    /// The offset of the closing bracket of the top-level type with this name.
    pub fn end_of(&self, container: &str) -> Option<u32> {
        self.containers.iter().find(|(name, _)| name == container).map(|&(_, end)| end)
    }
}

fn spans(captures: &[Capture], name: &str, within: Span) -> impl Iterator<Item = Span> {
    let named = captures.iter().filter(move |capture| capture.name == name);
    named.map(|capture| capture.span).filter(move |&span| within.contains(span))
}
