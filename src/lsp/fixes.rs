//! Offers quick fixes as code actions. The fixes are small and touch one file, so each action includes its edit.

use itertools::Itertools;
use lacuna_ir::Fix;
use lacuna_ir::text::Span;
use similar::{DiffOp, DiffTag, TextDiff};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, Range,
    TextDocumentEdit, TextEdit, WorkspaceEdit,
};

use super::positions::without_bom;
use super::view::{Buffer, View};
use super::{diagnostics, last_good_analysis};

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.lacuna");

/// The most findings for which fixes are listed. More occur only in a large selection, where nobody picks among them.
const MAX_FINDINGS: usize = 8;

/// The fixes for all findings on the lines of a range, since the cursor is seldom exactly on the finding. Repairs come
/// before ignore comments.
pub fn list(view: &View, buffer: &Buffer, range: Range) -> anyhow::Result<Vec<CodeAction>> {
    let positions = view.positions(&buffer.text);
    let lines = range.start.line..=range.end.line;
    let marks = last_good_analysis::displayed_findings(view, buffer).into_iter();
    let mut actions = Vec::new();
    for finding in marks.filter(|it| lines.contains(&positions.position(it.span.start).line)).take(MAX_FINDINGS) {
        for Fix { title, edits, is_repair } in view.snapshot.fixes(&buffer.path, &finding)? {
            let edits = edits.into_iter().map(|edit| TextEdit::new(positions.range(edit.span), edit.text)).collect();
            actions.push(CodeAction {
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![diagnostics::convert(&finding, &positions)]),
                edit: Some(workspace_edit(view, buffer, edits)),
                is_preferred: is_repair.then_some(true),
                ..Default::default()
            });
        }
    }
    actions.sort_by_key(|action| action.is_preferred.is_none());
    Ok(actions.into_iter().dedup_by(|one, next| one.edit == next.edit).collect())
}

/// The action that makes all certain fixes in a buffer, or `None` if there are none.
pub fn fix_all(view: &View, buffer: &Buffer) -> anyhow::Result<Option<CodeAction>> {
    let fixed = view.snapshot.fix_all(&buffer.path, |_| true)?;
    Ok(fixed.map(|fixed| CodeAction {
        title: "Fix all of Lacuna's findings that have a certain fix".into(),
        kind: Some(FIX_ALL),
        edit: Some(replacing(view, buffer, &fixed.text)),
        ..Default::default()
    }))
}

/// The edit that gives a buffer the text `new`, by replacing only the words that differ.
pub fn replacing(view: &View, buffer: &Buffer, new: &str) -> WorkspaceEdit {
    let (old, positions) = (without_bom(&buffer.text), view.positions(&buffer.text));
    let diff = TextDiff::from_words(old, new);
    let length = |words: &[&str]| words.iter().map(|word| word.len()).sum::<usize>();
    let (old_words, new_words) = (diff.iter_old_slices().collect_vec(), diff.iter_new_slices().collect_vec());
    let edit = |change: &DiffOp| {
        let start = length(&old_words[..change.old_range().start]);
        let span = Span::new(start, start + length(&old_words[change.old_range()]));
        TextEdit::new(positions.range(span), new_words[change.new_range()].concat())
    };
    workspace_edit(view, buffer, diff.ops().iter().filter(|it| it.tag() != DiffTag::Equal).map(edit).collect())
}

fn workspace_edit(view: &View, buffer: &Buffer, edits: Vec<TextEdit>) -> WorkspaceEdit {
    if !view.capabilities.takes_versioned_edits {
        return WorkspaceEdit::new([(buffer.uri.clone(), edits)].into());
    }
    let text_document = OptionalVersionedTextDocumentIdentifier::new(buffer.uri.clone(), buffer.version);
    let edit = TextDocumentEdit { text_document, edits: edits.into_iter().map(OneOf::Left).collect() };
    WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(vec![edit])), ..Default::default() }
}
