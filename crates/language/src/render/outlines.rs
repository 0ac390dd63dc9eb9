//! Turns a requirement from a specification into the names and comments of draft tests.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use itertools::Itertools;
use lacuna_ir::{DRAFT_MARKER, Example, Requirement};

use super::spelling::is_invisible;
use crate::syntax::CommentSyntax;

const MAX_TITLE_LENGTH: usize = 100;
const MAX_NAME_WORDS: usize = 9;
const COMMENT_WIDTH: usize = 88;
/// A compiler or a linter would read a comment that starts with one of these prefixes as a directive.
const DIRECTIVES: [&str; 8] = ["@", "+build", "/", "lacuna:", "eslint", "nolint", "prettier-", "biome-"];

/// The content of one draft test. A requirement has an outline for each of its examples, and at least one.
pub struct Outline<'r> {
    pub requirement: &'r Requirement,
    example: Option<&'r Example>,
}

impl<'r> Outline<'r> {
    pub fn all_of(requirement: &'r Requirement) -> Vec<Self> {
        let examples = requirement.examples.iter().map(Some).pad_using(1, |_| None);
        examples.map(|example| Outline { requirement, example }).collect()
    }

    /// What the test should show, in the document's words.
    fn phrase(&self) -> String {
        let Requirement { title, examples, description, .. } = self.requirement;
        let outcome = self.example.and_then(|it| it.clauses.iter().find(|clause| clause.keyword == "Then"));
        let own = self.example.map(|example| &example.title).into_iter().chain(outcome.map(|clause| &clause.text));
        let own = own.filter(|_| title.is_empty() || examples.len() > 1).find(|text| !text.is_empty());
        let parts = [Some(title), own].into_iter().flatten().filter(|text| !text.is_empty());
        let phrase = parts.map(|text| text.trim_end_matches('.')).dedup().join(", ");
        let phrase =
            [&phrase].into_iter().chain(description).find(|text| !text.is_empty()).map_or("holds", String::as_str);
        let mut length = 0;
        let fits = |word: &&str| {
            length += word.chars().count() + 1;
            length <= MAX_TITLE_LENGTH
        };
        phrase.split_whitespace().take_while(fits).join(" ").trim_end_matches('.').into()
    }

    /// The test's title, such as `PRICE-REQ-1.3: Bulk discount`.
    pub fn title(&self) -> String {
        titled(&self.requirement.id, &self.phrase())
    }

    pub fn group_title(&self) -> String {
        titled(&self.requirement.group.0, &self.requirement.group.1)
    }

    /// The id of the requirement's group as an identifier, such as `PriceReq1`.
    pub fn group_identifier(&self) -> String {
        mangled(&self.requirement.group.0)
    }

    /// The first words of the test's description, reduced to ASCII letters and digits. The result starts with a letter,
    /// so that in a test's name it cannot be read as part of the requirement's id before it.
    pub fn words(&self) -> String {
        let phrase = self.phrase().replace(|letter: char| !letter.is_ascii() || letter == '\'', "");
        let words = phrase.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        match words.take(MAX_NAME_WORDS).join(" ") {
            none if none.is_empty() => "holds".into(),
            words if words.starts_with(char::is_numeric) => format!("for {words}"),
            words => words,
        }
    }

    /// The test's name in upper camel case, such as `PriceReq1_3BulkDiscount`.
    pub fn identifier(&self) -> String {
        mangled(&self.requirement.id) + &self.words().to_upper_camel_case()
    }

    /// The test's name in lower camel case, such as `priceReq1_3BulkDiscount`.
    pub fn method_name(&self) -> String {
        let name = self.identifier();
        name[..1].to_lower_camel_case() + &name[1..]
    }

    /// The requirement's text as line comments, which, unlike a block comment, nothing in the text can end early.
    pub fn comments(&self, syntax: &CommentSyntax) -> String {
        let Requirement { title, description, .. } = self.requirement;
        let clauses = self.example.iter().flat_map(|example| &example.clauses);
        let clauses = clauses.map(|clause| format!("{} {}", clause.keyword, clause.text));
        // Repeat the title only if it did not fit into the test's name.
        let title = Some(title).filter(|title| !self.words().starts_with(title.trim_end_matches('.')));
        title.into_iter().chain(description).cloned().chain(clauses).map(|text| comment(&text, syntax)).collect()
    }

    pub fn placeholder(&self) -> String {
        format!("{DRAFT_MARKER}: test {}", self.requirement.id)
    }
}

fn titled(id: &str, title: &str) -> String {
    if title.is_empty() { id.into() } else { format!("{id}: {title}") }
}

/// Turns an id into an identifier: `PRICE-REQ-1.3` becomes `PriceReq1_3`. Only adjacent numbers get a separator.
fn mangled(id: &str) -> String {
    id.split(['-', '_', '.']).fold(String::new(), |name, part| {
        let separator = if name.ends_with(char::is_numeric) && part.starts_with(char::is_numeric) { "_" } else { "" };
        let (first, rest) = part.split_at(part.len().min(1));
        format!("{name}{separator}{first}{}", rest.to_lowercase())
    })
}

fn comment(text: &str, syntax: &CommentSyntax) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.replace(is_invisible, " ").split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < COMMENT_WIDTH => *line += &format!(" {word}"),
            _ if DIRECTIVES.iter().any(|start| word.starts_with(start)) => lines.push(format!("> {word}")),
            _ => lines.push(word.into()),
        }
    }
    lines.iter().map(|line| syntax.line_comment(line)).collect()
}
