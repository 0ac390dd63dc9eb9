//! Formats text for the client as Markdown or plain text, without letting names from the user's code act as markup.

use tower_lsp::lsp_types::{MarkupContent, MarkupKind, Url};

use super::locations::Destination;

/// Longer names are cut, since a test's title may be a whole paragraph.
const MAX_NAME_CHARS: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    Markdown,
    Plain,
}

impl Markup {
    /// Formats a name. In Markdown it becomes a code span, which avoids backslash escapes that some editors would show.
    pub fn name(self, name: &str) -> String {
        let name = one_line(name);
        if self == Markup::Plain {
            return name;
        }
        let longest_run = name.split(|character| character != '`').map(str::len).max().unwrap_or_default();
        let fence = "`".repeat(longest_run + 1);
        let padding = if longest_run > 0 || name.is_empty() { " " } else { "" };
        format!("{fence}{padding}{name}{padding}{fence}")
    }

    pub fn link(self, to: &Destination) -> String {
        let name = self.name(&to.name);
        match self {
            Markup::Plain => format!("{name} ({})", to.place),
            Markup::Markdown => format!("[{name}]({}#L{})", destination(&to.uri), to.range.start.line + 1),
        }
    }

    /// Says where a rule's manual page is. `address` is the file that holds it, if there is one.
    pub fn page_link(self, code: &str, address: Option<&Url>) -> String {
        match (self, address) {
            (Markup::Markdown, Some(address)) => format!("More on [`{code}`]({})", destination(address)),
            _ => format!("More: {}", self.name(&format!("lacuna explain {code}"))),
        }
    }

    pub fn join(self, sections: &[String]) -> MarkupContent {
        match self {
            Markup::Markdown => MarkupContent { kind: MarkupKind::Markdown, value: sections.join("\n\n---\n\n") },
            Markup::Plain => MarkupContent { kind: MarkupKind::PlainText, value: sections.join("\n\n") },
        }
    }
}

fn destination(address: &Url) -> String {
    address.as_str().replace('(', "%28").replace(')', "%29")
}

fn one_line(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_NAME_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
