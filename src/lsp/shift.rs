//! Maps spans of a text to their positions after the text was edited.

use std::time::{Duration, Instant};

use lacuna_ir::text::Span;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// The time limit for a diff. After it the diff gets coarser, which at worst hides some diagnostics.
const MAX_COMPARISON_TIME: Duration = Duration::from_millis(100);

/// The ranges of the old text that the new text still contains, in order, each with its new start.
pub struct Shift(Vec<(Span, u32)>);

impl Shift {
    /// Diffs two texts. Whole lines are matched before words, so that a half-typed line is not mistaken for the start
    /// of the line below it.
    pub fn between(old: &str, new: &str) -> Shift {
        let whole = |text: &str| Span::new(0, text.len());
        let mut kept = Vec::new();
        for (is_same, before, after) in compare((old, whole(old)), (new, whole(new)), |left, _| left == '\n') {
            let parts = if is_same {
                vec![(true, before, after)]
            } else {
                compare((old, before), (new, after), |left, right| !(is_in_word(left) && is_in_word(right)))
            };
            kept.extend(parts.into_iter().filter(|part| part.0).map(|(_, before, after)| (before, after.start)));
        }
        Shift(kept)
    }

    /// The new position of a span, or `None` if the span's own text was edited.
    pub fn span(&self, span: Span) -> Option<Span> {
        let next = self.0.partition_point(|(kept, _)| kept.start <= span.start);
        let (kept, new_start) = self.0[..next].last().filter(|(kept, _)| kept.contains(span))?;
        let start = new_start + (span.start - kept.start);
        Some(Span { start, end: start + (span.end - span.start) })
    }
}

type Stretch<'a> = (&'a str, Span);

/// Diffs two ranges of text, after cutting them between each two characters for which `splits` is true. Returns the
/// corresponding parts: whether they are equal, the span in `old`, and the span in `new`.
fn compare(old: Stretch, new: Stretch, splits: fn(char, char) -> bool) -> Vec<(bool, Span, Span)> {
    let ((old_cuts, old_pieces), (new_cuts, new_pieces)) = (cut(old, splits), cut(new, splits));
    let deadline = Instant::now() + MAX_COMPARISON_TIME;
    let steps = capture_diff_slices_deadline(Algorithm::Myers, &old_pieces, &new_pieces, Some(deadline));
    let pairs = steps.iter().map(|step| {
        let (tag, before, after) = step.as_tag_tuple();
        let before = Span::new(old_cuts[before.start], old_cuts[before.end]);
        (tag == DiffTag::Equal, before, Span::new(new_cuts[after.start], new_cuts[after.end]))
    });
    pairs.collect()
}

/// Cuts a range of text between each two characters for which `splits` is true. Returns the offsets of the cuts,
/// including both ends, and the pieces.
fn cut<'a>((text, span): Stretch<'a>, splits: fn(char, char) -> bool) -> (Vec<usize>, Vec<&'a str>) {
    let part = &text[span.range()];
    let range = span.range();
    let neighbours = part.chars().zip(part.char_indices().skip(1));
    let inner = neighbours.filter(|&(left, (_, right))| splits(left, right)).map(|(_, (at, _))| range.start + at);
    let cuts: Vec<_> = [range.start].into_iter().chain(inner).chain([range.end]).collect();
    let pieces = cuts.windows(2).map(|ends| &text[ends[0]..ends[1]]).collect();
    (cuts, pieces)
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where the last `marked` of the old text starts in the new one.
    fn moved(old: &str, marked: &str, new: &str) -> Option<usize> {
        let start = old.rfind(marked).unwrap();
        let span = Shift::between(old, new).span(Span::new(start, start + marked.len()))?;
        assert_eq!(&new[span.range()], marked);
        Some(span.start as usize)
    }

    #[test]
    fn a_mark_between_two_edits_follows_its_text() {
        assert_eq!(moved("a\nfunc Tax()\nb\n", "Tax", "é(\r\na\nfunc Tax()\nb{\n"), Some(12));
    }

    #[test]
    fn a_mark_outlasts_edits_on_both_sides_in_its_own_line() {
        assert_eq!(moved("func Tax() {}", "Tax", "\tfunc Tax(net, {}"), Some(6));
    }

    #[test]
    fn a_half_typed_copy_does_not_take_the_mark() {
        assert_eq!(moved("expect(a).toBe(a)\n", "expect(a).toBe(a)", "expect(\nexpect(a).toBe(a)\n"), Some(8));
    }

    #[test]
    fn a_mark_goes_with_its_text() {
        assert_eq!(moved("func Tax() {}\n", "Tax", "func Taxes( {}\n"), None);
        assert_eq!(moved("func Tax() {}\n", "Tax", ""), None);
    }
}
