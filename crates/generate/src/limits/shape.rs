//! All the constraints that a validator puts on one value.

use lacuna_ir::{BinaryOp, Literal, Sym};
use lacuna_semantic::resolve::Ty;
use regex::Regex;

use crate::inputs::MAX_SPELLED_LENGTH;
use crate::patterns;

#[derive(Clone, Default)]
pub struct Shape {
    pub ty: Ty,
    pub form: Form,
    /// The path of the first annotation or call that constrains the value, which tells the validation library.
    pub library: Sym,
    /// The bounds on a number's value, or on the length of anything else. `(Less, 5.0)` accepts what is less than 5.
    pub bounds: Vec<(BinaryOp, f64)>,
    /// The format of a string: its prefix, the character that fills it, and its suffix.
    pub format: Option<(&'static str, char, &'static str)>,
    pub patterns: Vec<Regex>,
    pub is_optional: bool,
    pub is_required: bool,
    pub is_whole: bool,
    /// Overrides the bounds for zero, or a length of zero: `Some(true)` allows it, `Some(false)` forbids it, and `None`
    /// leaves it to the bounds.
    pub takes_zero: Option<bool>,
    /// How many refinements (custom checks, such as Zod's `.refine(…)`) wrap this schema, or `None` if anything else
    /// wraps it too.
    pub refinements: Option<usize>,
    /// Why the validator may disagree with this shape, if one of the rules is not understood.
    pub doubt: Option<String>,
}

#[derive(Clone, Default)]
pub enum Form {
    /// Any value of the shape's type.
    #[default]
    Plain,
    Exactly(Literal),
    List(Box<Shape>),
    Object(Vec<(Sym, Shape)>),
}

impl Shape {
    pub fn of(ty: Ty) -> Shape {
        Shape { ty, refinements: Some(0), ..Shape::default() }
    }

    /// Whether a number, or a length, is valid.
    pub fn takes(&self, measure: f64) -> bool {
        let holds = |&(op, limit): &(BinaryOp, f64)| match op {
            BinaryOp::Less => measure < limit,
            BinaryOp::LessOrEqual => measure <= limit,
            BinaryOp::Greater => measure > limit,
            BinaryOp::GreaterOrEqual => measure >= limit,
            _ => measure == limit,
        };
        let is_within = || self.bounds.iter().all(holds) && !(self.is_whole && measure.fract() != 0.0);
        self.takes_zero.filter(|_| measure == 0.0).unwrap_or_else(is_within)
    }

    /// The valid numbers or lengths that are worth trying, the plainest first.
    pub fn measures(&self) -> impl Iterator<Item = f64> {
        let limits = || self.bounds.iter().map(|bound| bound.1);
        let formatted = self.format.map(|(start, _, end)| (start.len() + 1 + end.len()) as f64);
        let middle = limits().sum::<f64>() / self.bounds.len() as f64;
        let near = limits().flat_map(|limit| [limit.round(), limit.round() + 1.0, limit.round() - 1.0]);
        // A pattern may ask for any length.
        let counted = (2..=if self.patterns.is_empty() { 0 } else { 64 }).map(f64::from);
        let all = formatted.into_iter().chain([1.0]).chain(near).chain([middle]).chain(counted);
        all.filter(|&measure| measure.is_finite() && self.takes(measure))
    }

    /// A string of this length that has the format and matches the patterns.
    pub fn text(&self, length: usize) -> Option<String> {
        let formats =
            self.format.map_or(['a', '1', 'A'].map(|letter| ("", letter, "")).to_vec(), |format| vec![format]);
        let text = |(start, letter, end): (&str, char, &str)| {
            let filled = length
                .checked_sub(start.len() + end.len())
                .filter(|&filled| filled > 0 || start.len() + end.len() == 0)?;
            // The local part of an email address has at most 64 characters.
            let is_too_long = (end.starts_with('@') && filled > 64)
                || (length > MAX_SPELLED_LENGTH && (start, letter, end) != ("", 'a', ""));
            (!is_too_long).then(|| format!("{start}{}{end}", letter.to_string().repeat(filled)))
        };
        let examples = self.patterns.iter().filter_map(|pattern| patterns::example(pattern.as_str(), length));
        let examples = examples.filter(|text| text.len() == length && self.format.is_none());
        formats
            .into_iter()
            .filter_map(text)
            .chain(examples)
            .find(|text| self.patterns.iter().all(|pattern| pattern.is_match(text)))
    }
}
