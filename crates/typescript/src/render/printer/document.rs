//! A description of code with the places where it may break, and the algorithm that fits it into a line width. This is
//! Wadler's pretty printer, with the additions that Prettier makes to it.

#[derive(Clone)]
pub enum Document {
    Text(String),
    /// A line break if the group around it is broken, and otherwise this text.
    Line(&'static str),
    /// A line break that also breaks every group around it.
    ForcedLine,
    /// Text that appears only if the group around it is broken.
    IfBroken(&'static str),
    Indent(Box<Document>),
    Sequence(Vec<Document>),
    /// Stays on one line if it fits and is not marked as broken.
    Group {
        content: Box<Document>,
        is_broken: bool,
    },
    /// The first of these layouts whose first line fits, or else the last.
    Layouts(Vec<Document>),
    /// The value of an assignment. It moves to the next line if it does not fit up to its first possible break.
    Hanging(Box<Document>),
}

use Document::{ForcedLine, Group, Hanging, IfBroken, Indent, Layouts, Line, Sequence, Text};

impl Document {
    pub fn text(text: &str) -> Self {
        Text(text.into())
    }

    pub fn group(parts: Vec<Document>) -> Self {
        let content = Sequence(parts);
        Group { is_broken: content.must_break(), content: Box::new(content) }
    }

    pub fn broken(parts: Vec<Document>) -> Self {
        Group { content: Box::new(Sequence(parts)), is_broken: true }
    }

    pub fn indent(parts: Vec<Document>) -> Self {
        Indent(Box::new(Sequence(parts)))
    }

    pub fn must_break(&self) -> bool {
        match self {
            ForcedLine => true,
            Group { is_broken, .. } => *is_broken,
            Indent(inner) | Hanging(inner) => inner.must_break(),
            Sequence(parts) => parts.iter().any(Document::must_break),
            Layouts(layouts) => layouts[0].must_break(),
            Text(_) | Line(_) | IfBroken(_) => false,
        }
    }
}

/// A document that is still to be printed, with its levels of indentation and whether its group is broken.
type Pending<'d> = (usize, bool, &'d Document);

/// Prints a document that starts after `depth` tabs. Each tab is `level` columns wide.
pub fn print(document: &Document, depth: usize, level: usize, width: usize) -> String {
    let mut out = "\t".repeat(depth);
    let mut column = depth * level;
    let mut pending: Vec<Pending> = vec![(depth, true, document)];
    while let Some((depth, is_broken, document)) = pending.pop() {
        let room = width as isize - column as isize;
        let mut write = |text: &str| {
            out += text;
            column += text.chars().count();
        };
        match document {
            Text(text) => write(text),
            IfBroken(text) => write(if is_broken { text } else { "" }),
            Line(text) if !is_broken => write(text),
            Line(_) | ForcedLine => {
                out += &format!("\n{}", "\t".repeat(depth));
                column = depth * level;
            }
            Indent(inner) => pending.push((depth + 1, is_broken, inner)),
            Sequence(parts) => pending.extend(parts.iter().rev().map(|part| (depth, is_broken, part))),
            Group { content, is_broken: must_break } => {
                let breaks = *must_break || (is_broken && !fits((depth, false, content), &pending, room));
                pending.push((depth, breaks, content));
            }
            Layouts(layouts) => {
                let fitting = layouts.iter().position(|layout| fits((depth, false, layout), &pending, room));
                let position = fitting.unwrap_or(layouts.len() - 1);
                // A layout that holds a forced break has to measure its other groups again.
                let breaks = fitting.is_none() || layouts[position].must_break();
                pending.push((depth, breaks, &layouts[position]));
            }
            Hanging(value) if !is_broken || fits((depth, true, value), &pending, room - 1) => {
                write(" ");
                pending.push((depth, is_broken, value));
            }
            Hanging(value) => pending.extend([(depth + 1, true, &**value), (depth + 1, true, &ForcedLine)]),
        }
    }
    out
}

/// Whether `next` and what follows it take at most `room` columns before the first line break.
fn fits(next: Pending, rest: &[Pending], mut room: isize) -> bool {
    let mut pending = vec![(next.1, next.2)];
    let mut rest = rest.iter().rev();
    while room >= 0 {
        let Some((is_broken, document)) = pending.pop().or_else(|| rest.next().map(|it| (it.1, it.2))) else {
            return true;
        };
        match document {
            Text(text) => room -= text.chars().count() as isize,
            Line(text) if !is_broken => room -= text.len() as isize,
            Hanging(value) if !is_broken => {
                room -= 1;
                pending.push((false, value));
            }
            Line(_) | ForcedLine | Hanging(_) => return true,
            IfBroken(text) => room -= if is_broken { text.len() as isize } else { 0 },
            Indent(inner) => pending.push((is_broken, inner)),
            Sequence(parts) => pending.extend(parts.iter().rev().map(|part| (is_broken, part))),
            Group { content, is_broken: must_break } => pending.push((is_broken || *must_break, content)),
            Layouts(layouts) => pending.push((is_broken, &layouts[if is_broken { layouts.len() - 1 } else { 0 }])),
        }
    }
    false
}
