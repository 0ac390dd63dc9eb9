//! Reads a statement that the writer has made, as far as its layout depends on its structure.

pub struct Statement<'t> {
    /// What stands before ` = `: a variable, with its type if it is declared here.
    pub target: Option<&'t str>,
    /// `return `, or nothing.
    pub keyword: &'t str,
    pub value: Expression<'t>,
}

pub enum Expression<'t> {
    /// Names and calls joined by dots. The first may be a literal or a constructor call.
    Chain(Vec<Link<'t>>),
    /// The parameters and the body.
    Lambda(&'t str, Box<Expression<'t>>),
    /// The type, with its parentheses, and the operand.
    Cast(&'t str, Box<Expression<'t>>),
}

pub struct Link<'t> {
    pub name: &'t str,
    pub arguments: Option<Vec<Expression<'t>>>,
    /// An array index after the link, with its brackets, or nothing.
    pub index: &'t str,
}

impl<'t> Statement<'t> {
    /// `text` is one line, without its semicolon.
    pub fn read(text: &'t str) -> Self {
        let (keyword, text) = text.split_at(if text.starts_with("return ") { "return ".len() } else { 0 });
        match outermost(text).find(|&at| text[at..].starts_with(" = ")) {
            Some(at) => Statement { target: Some(&text[..at]), keyword, value: Expression::read(&text[at + 3..]) },
            None => Statement { target: None, keyword, value: Expression::read(text) },
        }
    }
}

impl<'t> Expression<'t> {
    fn read(text: &'t str) -> Self {
        if let Some(at) = outermost(text).find(|&at| text[at..].starts_with(" -> ")) {
            return Expression::Lambda(&text[..at], Box::new(Expression::read(&text[at + 4..])));
        }
        if let Some(at) = outermost(text).find(|&at| text[at..].starts_with(") ")).filter(|_| text.starts_with('(')) {
            return Expression::Cast(&text[..=at], Box::new(Expression::read(&text[at + 2..])));
        }
        // The dots in a number, and in the name of a class that is created, do not separate links.
        let start = match text.as_bytes().first() {
            Some(b'-' | b'0'..=b'9') => text.len(),
            _ if text.starts_with("new ") => {
                outermost(text).find(|&at| text[at..].starts_with(['(', '['])).unwrap_or(0)
            }
            _ => 0,
        };
        Expression::Chain(split(text, '.', start).into_iter().map(Link::read).collect())
    }

    pub fn text(&self) -> String {
        match self {
            Expression::Chain(links) => links.iter().map(Link::text).collect::<Vec<_>>().join("."),
            Expression::Lambda(parameters, body) => format!("{parameters} -> {}", body.text()),
            Expression::Cast(ty, operand) => format!("{ty} {}", operand.text()),
        }
    }
}

impl<'t> Link<'t> {
    fn read(text: &'t str) -> Self {
        let bracket = |letter: char| outermost(text).find(|&at| text[at..].starts_with(letter));
        let Some((open, close)) = bracket('(').zip(bracket(')')).filter(|(open, _)| *open > 0) else {
            return Link { name: text, arguments: None, index: "" };
        };
        let arguments = split(&text[open + 1..close], ',', 0).into_iter().filter(|argument| !argument.is_empty());
        let arguments = arguments.map(|argument| Expression::read(argument.trim_start())).collect();
        Link { name: &text[..open], arguments: Some(arguments), index: &text[close + 1..] }
    }

    pub fn text(&self) -> String {
        let list = |arguments: &[Expression]| arguments.iter().map(Expression::text).collect::<Vec<_>>().join(", ");
        let arguments = self.arguments.as_ref().map(|arguments| format!("({})", list(arguments)));
        format!("{}{}{}", self.name, arguments.unwrap_or_default(), self.index)
    }

    /// Whether the link is a literal or creates an object, and so is no name.
    pub fn is_primary(&self) -> bool {
        self.name.starts_with("new ") || self.name.starts_with(['"', '('])
    }
}

/// Splits at each outermost `separator` from the offset `start` on.
pub fn split(text: &str, separator: char, start: usize) -> Vec<&str> {
    let mut from = 0;
    let ends = outermost(text).filter(|&at| at >= start && text[at..].starts_with(separator)).chain([text.len()]);
    ends.map(|end| &text[std::mem::replace(&mut from, end + 1)..end]).collect()
}

/// The offsets of the characters that are outside literals, and that are outermost brackets or stand outside them.
fn outermost(text: &str) -> impl Iterator<Item = usize> {
    let (mut quote, mut is_escaped, mut depth) = (None, false, 0);
    text.char_indices().filter_map(move |(at, letter)| {
        match (quote, letter) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = (open != letter).then_some(open),
            (None, '"' | '\'') => quote = Some(letter),
            (None, _) => {
                depth -= i32::from(")]}>".contains(letter) && !text[..at].ends_with('-'));
                let is_outermost = depth == 0;
                depth += i32::from("([{<".contains(letter));
                return is_outermost.then_some(at);
            }
        }
        None
    })
}
