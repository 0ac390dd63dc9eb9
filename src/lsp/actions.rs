//! Lists the code actions at a position. Listing is cheap: no test is planned until the user picks an action.

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{Finding, Offer, TestKind};
use serde::Serialize;
use tower_lsp::lsp_types::{CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, Command};

use super::generation::{self, GenerateArguments};
use super::runs::{self, Place};
use super::view::View;
use super::{configure, diagnostics, fixes};

/// The kinds of code action that are offered. An action is a quick fix if it closes a gap that is shown, and otherwise
/// a refactoring, so that editors list both in the same menu.
pub const KINDS: [CodeActionKind; 2] = [CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR];

pub fn list(view: &View, params: &CodeActionParams) -> anyhow::Result<Vec<CodeActionOrCommand>> {
    let Some(buffer) = view.indexed_buffer(&params.text_document.uri) else {
        return Ok(configure::spelling_fixes(view, params).into_iter().map(Into::into).collect());
    };
    let positions = view.positions(&buffer.text);
    let at = positions.span(params.range);
    let is_wanted = |kind: &CodeActionKind| {
        params.context.only.as_ref().is_none_or(|only| only.contains(kind) || only.contains(&CodeActionKind::EMPTY))
    };

    let mut actions = Vec::new();
    let mut run_actions = Vec::new();
    for (depth, offer) in generation::offers(view, buffer, at)?.into_iter().enumerate() {
        let requesting_finding =
            view.findings(buffer).iter().find(|finding| finding.unchecked.as_ref() == Some(&offer.target));
        let place = requesting_finding.map(|finding| finding.span).or(offer.target.symbol).unwrap_or(at);
        let arguments = |kinds: &[TestKind]| GenerateArguments {
            uri: buffer.uri.clone(),
            position: positions.position(place.start),
            kinds: kinds.iter().map(|kind| kind.name().to_owned()).collect(),
            symbol: Some(offer.symbol.clone()),
            fingerprint: Some(generation::fingerprint(&buffer.text)),
        };
        let has_default = offer.kinds.contains(&TestKind::Scenario);
        let reported = offer.kinds.iter().copied().filter(|kind| matches!(kind, TestKind::Branch | TestKind::Mutant));
        let runnable_kinds: Vec<_> = TestKind::DEFAULT.into_iter().filter(|_| has_default).chain(reported).collect();
        if depth == 0 && !runnable_kinds.is_empty() && is_wanted(&CodeActionKind::REFACTOR) {
            let title = format!("Generate verified tests for `{}` by running it", offer.symbol);
            let action = CodeAction { title, kind: Some(CodeActionKind::REFACTOR), ..Default::default() };
            run_actions.push(run(view, action, runs::VERIFY, arguments(&runnable_kinds))?);
        }
        let has_own_action = |kind: &&TestKind| match kind {
            TestKind::Boundary | TestKind::Enum | TestKind::Subtype => true,
            _ => !has_default || !kind.is_covered_by_default(),
        };
        let own = offer.kinds.iter().filter(has_own_action).map(std::slice::from_ref);
        for kinds in has_default.then_some(&TestKind::DEFAULT[..]).into_iter().chain(own) {
            let gaps = view.findings(buffer).iter().filter(|finding| closes(&offer, kinds, finding, at));
            let gaps: Vec<_> = gaps.map(|finding| diagnostics::convert(finding, &positions)).collect();
            // Inside a method, offer only the default for the enclosing class, or the menu would be twice as long.
            if depth > 0 && gaps.is_empty() && has_default && kinds != TestKind::DEFAULT {
                continue;
            }
            let fits = |kind: &CodeActionKind| *kind != CodeActionKind::QUICKFIX || !gaps.is_empty();
            let Some(kind) = KINDS.into_iter().filter(fits).find(is_wanted) else { continue };
            let action = CodeAction {
                title: title(&offer, kinds),
                kind: Some(kind),
                diagnostics: (!gaps.is_empty()).then_some(gaps),
                ..Default::default()
            };
            actions.push(with_arguments(view, action, &arguments(kinds))?);
        }
    }
    let is_weak =
        |finding: &&Finding| matches!(finding.code, "existence-only" | "no-assertion") && finding.span.touches(at);
    for finding in view.findings(buffer).iter().filter(is_weak).filter(|_| is_wanted(&CodeActionKind::QUICKFIX)) {
        let action = CodeAction {
            title: "Run this test and check the values that it sees".into(),
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostics::convert(finding, &positions)]),
            ..Default::default()
        };
        let place = Place { uri: buffer.uri.clone(), position: positions.position(finding.span.start), name: None };
        run_actions.push(run(view, action, runs::STRENGTHEN, place)?);
    }
    let drafts = view.findings(buffer).iter().filter(|finding| finding.code == "unfinished-test").collect_vec();
    let line = positions.position(at.start).line;
    if let Some(draft) = drafts.iter().find(|draft| positions.position(draft.span.start).line == line)
        && is_wanted(&CodeActionKind::QUICKFIX)
    {
        let own = ("Run this draft and fill in its value", runs::FINISH_DRAFT);
        let all =
            (drafts.len() > 1).then_some(("Run the drafts of this file and fill in their values", runs::FINISH_DRAFTS));
        for (title, command) in [own].into_iter().chain(all) {
            let action = CodeAction {
                title: title.into(),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![diagnostics::convert(draft, &positions)]),
                ..Default::default()
            };
            let place = Place { uri: buffer.uri.clone(), position: positions.position(draft.span.start), name: None };
            run_actions.push(run(view, action, command, place)?);
        }
    }
    actions.append(&mut run_actions);
    if view.capabilities.takes_actions && is_wanted(&CodeActionKind::QUICKFIX) {
        actions.extend(fixes::list(view, buffer, params.range)?.into_iter().map(Into::into));
    }
    if view.capabilities.takes_actions && is_wanted(&CodeActionKind::QUICKFIX) {
        let here = view.findings(buffer).iter().filter(|finding| finding.span.touches(at));
        for code in
            here.map(|finding| finding.code).filter(|code| lacuna_analysis::rules::find(code).is_some()).unique()
        {
            let action = CodeAction {
                title: format!("Turn `{code}` off in {}", lacuna_semantic::config::FILE_NAME),
                kind: Some(CodeActionKind::QUICKFIX),
                ..Default::default()
            };
            let change = configure::Change { uri: buffer.uri.clone(), rule: Some(code.into()) };
            actions.push(run(view, action, configure::TURN_OFF, change)?);
        }
    }
    // Fixing a whole file takes longer than listing, so it is offered only to a client that asks for its kind.
    let includes_fix_all =
        |kind: &CodeActionKind| ["source", "source.fixAll", fixes::FIX_ALL.as_str()].contains(&kind.as_str());
    if params.context.only.iter().flatten().any(includes_fix_all) {
        actions.extend(fixes::fix_all(view, buffer)?.map(Into::into));
    }
    Ok(actions)
}

fn title(offer: &Offer, kinds: &[TestKind]) -> String {
    match kinds {
        [kind] => format!("Generate {} tests for `{}`", kind.name(), offer.symbol),
        _ => format!("Write tests for `{}`", offer.symbol),
    }
}

/// Whether tests of these `kinds` for the offer's function would close the gap that a finding reports. `at` is the
/// range for which the client asked for actions.
fn closes(offer: &Offer, kinds: &[TestKind], finding: &Finding, at: Span) -> bool {
    match ["untested-", "uncovered-", "survived-"].iter().find_map(|start| finding.code.strip_prefix(start)) {
        Some("method" | "success-path") => {
            offer.target.symbol == Some(finding.span) && kinds.iter().all(|kind| kind.is_covered_by_default())
        }
        // A gap inside a function is named after the kind of test that closes it, as `untested-enum-case` is after
        // `enum`.
        Some(gap) => {
            let closes_it = |kind: &TestKind| {
                gap.starts_with(kind.name()) || (*kind == TestKind::Scenario && gap.starts_with("error"))
            };
            finding.symbol == offer.symbol && finding.span.touches(at) && kinds.iter().any(closes_it)
        }
        None => finding.unchecked.as_ref() == Some(&offer.target),
    }
}

/// Completes an action that generates tests, in the form that the client supports. The command is set right away,
/// because not every client accepts one from `codeAction/resolve`.
fn with_arguments(
    view: &View,
    action: CodeAction,
    arguments: &GenerateArguments,
) -> serde_json::Result<CodeActionOrCommand> {
    let arguments = serde_json::to_value(arguments)?;
    let command = |name: &str| Command::new(action.title.clone(), name.into(), Some(vec![arguments.clone()]));
    Ok(if view.capabilities.resolves_edits {
        CodeAction { command: Some(command(generation::SHOW_TEST)), data: Some(arguments), ..action }.into()
    } else if view.capabilities.takes_actions {
        CodeAction { command: Some(command(generation::GENERATE)), ..action }.into()
    } else {
        command(generation::GENERATE).into()
    })
}

/// Completes an action that runs the project's code or writes to the disk. It is a plain command with no edit to resolve, since a client may
/// resolve an action just to preview it.
fn run(
    view: &View,
    action: CodeAction,
    name: &str,
    argument: impl Serialize,
) -> serde_json::Result<CodeActionOrCommand> {
    let command = Command::new(action.title.clone(), name.into(), Some(vec![serde_json::to_value(argument)?]));
    Ok(if view.capabilities.takes_actions {
        CodeAction { command: Some(command), ..action }.into()
    } else {
        command.into()
    })
}
