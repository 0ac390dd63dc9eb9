//! Formats text for the client as Markdown or plain text, without letting names from the user's code act as markup.

use tower_lsp::lsp_types::{MarkupContent, MarkupKind};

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
            Markup::Markdown => {
                let address = to.uri.as_str().replace('(', "%28").replace(')', "%29");
                format!("[{name}]({address}#L{})", to.range.start.line + 1)
            }
        }
    }

    /// Formats a manual page, whose source is Markdown.
    pub fn page(self, title: &str, page: &str) -> String {
        if self == Markup::Markdown {
            return format!("**{title}**\n\n{}", page.trim_end());
        }
        let lines = page.lines().filter(|line| !line.starts_with("```")).map(|line| line.trim_start_matches("### "));
        format!("{title}\n\n{}", itertools::join(lines, "\n"))
    }

    pub fn join(self, sections: &[String]) -> MarkupContent {
        match self {
            Markup::Markdown => MarkupContent { kind: MarkupKind::Markdown, value: sections.join("\n\n---\n\n") },
            Markup::Plain => MarkupContent { kind: MarkupKind::PlainText, value: sections.join("\n\n") },
        }
    }
}

fn one_line(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_NAME_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
