//! Flattens a Markdown document into lines of plain text, each tagged with the kind of block that it came from.

use lacuna_ir::text::{LineIndex, Unit};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Form {
    Heading(usize),
    /// The first line of a list's item.
    Item,
    /// The first line of a paragraph.
    #[default]
    Paragraph,
    /// A later line of an item or a paragraph.
    Continued,
    /// A line in a code block that may be Gherkin.
    Code,
    /// A table row: each cell's column heading and text. A line break in a cell is `\n`.
    Row(Vec<(String, String)>),
}

#[derive(Debug, Default)]
pub struct Line {
    pub number: u32,
    pub form: Form,
    pub text: String,
    /// The number of lists that enclose the line.
    pub depth: usize,
    pub starts_bold: bool,
    /// Whether the line starts with a link within the document, as entries in a table of contents do.
    pub starts_with_link: bool,
}

const GHERKIN: [&str; 6] = ["", "gherkin", "feature", "cucumber", "text", "txt"];

pub fn of(document: &str) -> Vec<Line> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_HEADING_ATTRIBUTES
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let index = LineIndex::new(document);
    let mut flat = Flattener::default();
    let mut events = Parser::new_ext(document, options).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let number = index.position(range.start as u32, Unit::Char).line + 1;
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language)))
                if !GHERKIN.contains(&language.to_lowercase().trim()) =>
            {
                events.find(|(event, _)| *event == Event::End(TagEnd::CodeBlock));
            }
            Event::Start(Tag::MetadataBlock(_)) => {
                events.find(|(event, _)| matches!(event, Event::End(TagEnd::MetadataBlock(_))));
            }
            // The stars in `2*3*4` and in `*/ and /*` were meant as text, not as emphasis.
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis)
                if document[..range.start].ends_with(char::is_alphanumeric)
                    || document[range.start + 1..].starts_with(['/', '.']) =>
            {
                flat.add(&document[range.start..=range.start], number);
            }
            event => flat.take(event, number),
        }
    }
    flat.start(Form::Paragraph);
    flat.lines
}

#[derive(Default)]
struct Flattener {
    lines: Vec<Line>,
    line: Line,
    depth: usize,
    headings: Vec<String>,
    /// The cells of the table row that is being read.
    cells: Option<Vec<String>>,
}

impl Flattener {
    fn take(&mut self, event: Event, number: u32) {
        let is_at_start = self.line.text.is_empty() && self.cells.as_ref().is_none_or(Vec::is_empty);
        match event {
            Event::Start(Tag::Heading { level, .. }) => self.start(Form::Heading(level as usize)),
            Event::Start(Tag::List(_)) => self.depth += 1,
            Event::End(TagEnd::List(_)) => self.depth -= 1,
            Event::Start(Tag::Item) => self.start(Form::Item),
            Event::Start(Tag::Paragraph) if is_at_start && self.line.form == Form::Item => {}
            Event::Start(Tag::Paragraph) | Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::Item) => {
                self.start(Form::Paragraph);
            }
            Event::Start(Tag::CodeBlock(_)) => self.start(Form::Code),
            Event::Start(Tag::TableHead | Tag::TableRow) => {
                self.start(Form::Paragraph);
                self.cells = Some(Vec::new());
            }
            Event::End(TagEnd::TableCell) => {
                self.cells.get_or_insert_default().push(std::mem::take(&mut self.line.text).trim().into());
            }
            Event::End(TagEnd::TableHead) => self.headings = self.cells.take().unwrap_or_default(),
            Event::End(TagEnd::TableRow) => {
                let cells = self.cells.take().unwrap_or_default();
                self.line.text = format!("| {} |", cells.join(" | ").replace('\n', " "));
                self.line.form = Form::Row(self.headings.iter().cloned().zip(cells).collect());
                self.start(Form::Paragraph);
            }
            Event::Start(Tag::Strong) => self.line.starts_bold |= is_at_start,
            Event::Start(Tag::Link { dest_url, .. }) => {
                self.line.starts_with_link |= is_at_start && dest_url.starts_with('#')
            }
            Event::SoftBreak | Event::HardBreak => self.start(Form::Continued),
            Event::Text(text) if self.line.form == Form::Code => {
                for (line, number) in text.split_inclusive('\n').zip(number..) {
                    self.add(line, number);
                    if line.ends_with('\n') {
                        self.start(Form::Code);
                    }
                }
            }
            Event::Code(code) => self.add(&format!("`{code}`"), number),
            Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => match self.cells {
                Some(_) => self.add("\n", number),
                None => self.start(Form::Continued),
            },
            Event::InlineHtml(tag) if ["<!--", "<a ", "</a>"].iter().any(|start| tag.starts_with(start)) => {}
            // Other tags are more likely `List<String>` or `<amount>`.
            Event::Text(text) | Event::InlineHtml(text) => self.add(&text, number),
            _ => {}
        }
    }

    fn add(&mut self, text: &str, number: u32) {
        if self.line.number == 0 {
            (self.line.number, self.line.depth) = (number, self.depth);
        }
        self.line.text += text;
    }

    fn start(&mut self, form: Form) {
        let ended = std::mem::replace(&mut self.line, Line { form, ..Line::default() });
        let text = ended.text.split_whitespace().collect::<Vec<_>>().join(" ");
        self.lines.extend((!text.is_empty()).then_some(Line { text, ..ended }));
    }
}
