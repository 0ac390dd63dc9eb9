//! Silences a finding with an ignore comment on the line above it. This fix is offered for every rule.
//!
//! ```text
//! Thread.sleep(500);
//! // becomes
//! // lacuna: ignore sleep
//! Thread.sleep(500);
//! ```

use lacuna_ir::Finding;
use lacuna_language::Language;
use lacuna_language::fixes::Patch;

use crate::rules::{self, ignores};

pub fn silence(patch: &mut Patch, finding: &Finding) -> Option<String> {
    let rule = rules::find(finding.code)?;
    // For a finding on a function's name, the comment goes above the function's annotations.
    let declaration = patch.spans.functions.iter().find(|function| function.name == finding.span);
    let mut at = patch.line_start(declaration.map_or(finding.span, |function| function.whole).start);
    let comment_around = |at: u32| patch.spans.comments.iter().copied().find(|it| it.start < at && at < it.end);
    while let Some(around) = patch.verbatim_around(at).or_else(|| comment_around(at)) {
        at = patch.line_start(around.start);
    }
    // Another tool's `…-next-line` directive must stay directly above the line that it applies to, so the ignore
    // comment goes above the directive.
    let syntax = Language::get(patch.file.language).comments;
    let is_directive = |line: &str| syntax.starts_comment(line.trim_start()) && line.contains("-next-line");
    while patch.file.text[..at as usize].lines().next_back().is_some_and(is_directive) {
        at = patch.file.text[..at as usize - 1].rfind('\n').map_or(0, |end| end as u32 + 1);
    }
    patch.insert(at, format!("{}{}", patch.margin(at), ignores::comment(rule.code, syntax)));
    Some(format!("Ignore `{}` here", rule.code))
}
