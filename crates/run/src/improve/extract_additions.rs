//! Takes only the additions from another program's version of a test file, so that the program cannot weaken an
//! existing test.

use lacuna_ir::text::{Replacement, Span, replace_within};
use lacuna_ir::{FunctionKind, SourceFile, TestId};
use similar::{DiffTag, TextDiff};

/// Returns the old text with the additions of `new`, and whether some other change was dropped. `tests` are the tests
/// of the old file.
pub fn extract_additions(old: &SourceFile, tests: &[TestId], new: &str) -> (String, bool) {
    let (code, spans) = (&old.facts.code, &old.facts.spans);
    // The code that must survive unchanged: tests, helpers and hooks. A suite's callback may grow, since it holds
    // tests.
    let holds_test = |span: &Span| tests.iter().any(|test| span.contains(test.extent) && *span != test.extent);
    let functions =
        code.function_ids().filter(|&id| code[id].kind != FunctionKind::Initializer).map(|id| spans[id].whole);
    let guarded: Vec<_> =
        functions.filter(|span| !holds_test(span)).chain(tests.iter().map(|test| test.extent)).collect();

    let new = if old.text.contains("\r\n") { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new.into() };
    let diff = TextDiff::from_lines(&*old.text, &new);
    let (old_lines, new_lines): (Vec<_>, Vec<_>) =
        (old.text.split_inclusive('\n').collect(), new.split_inclusive('\n').collect());
    let offset = |line: usize| old_lines.iter().take(line).map(|text| text.len()).sum::<usize>();
    let whole = Span::new(0, old.text.len());

    let (mut kept, mut has_lost) = (Vec::new(), false);
    for (tag, before, after) in diff.ops().iter().map(|op| op.as_tag_tuple()).filter(|op| op.0 != DiffTag::Equal) {
        let span = Span::new(offset(before.start), offset(before.end));
        let text: String = new_lines.iter().take(after.end).skip(after.start).copied().collect();
        // Two replacements count as additions: a longer list of imports, and a last line that gains its line break.
        let only_grows =
            tag == DiffTag::Insert || text.starts_with(old.slice(span)) || is_wider_import(old.slice(span), &text);
        let change = Replacement::new(span, text);
        let changed = replace_within(&old.text, whole, vec![change.clone()]);
        match only_grows && guarded.iter().all(|&part| changed.contains(old.slice(part))) {
            true => kept.push(change),
            false => has_lost = true,
        }
    }
    (replace_within(&old.text, whole, kept), has_lost)
}

fn is_wider_import(old: &str, new: &str) -> bool {
    let words = |text: &str| text.split(|it: char| !it.is_alphanumeric()).map(String::from).collect::<Vec<_>>();
    let is_import = |line: &str| line.trim().is_empty() || line.starts_with("import") || line.contains("require(");
    let grown = words(new);
    old.lines().all(is_import) && words(old).iter().all(|word| grown.contains(word))
}

/// Returns `text` with these tests cut out, each with the blank lines before it.
pub fn without(text: &str, tests: &[&TestId]) -> String {
    let removal = |test: &&TestId| {
        let start = text[..test.extent.start as usize].trim_end().len();
        let end = test.extent.end as usize + usize::from(text[test.extent.end as usize..].starts_with(';'));
        Replacement::new(Span::new(start, end), "")
    };
    replace_within(text, Span::new(0, text.len()), tests.iter().map(removal).collect())
}
