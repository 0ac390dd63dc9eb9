//! `validate`, and its gap report as text and as Markdown.

use anyhow::Result;
use itertools::Itertools;
use lacuna_ir::Target;
use lacuna_run::runner::{Control, shown};
use lacuna_run::{Gap, Gaps, Receipt, Tier, Validation};

use super::project::Project;
use super::wording::{count, escape_markdown, printable};

/// How many gaps of one kind the text lists. The other formats have all.
const GAPS_SHOWN: usize = 30;

/// Validates the targets. `mutants` is the number of Lacuna's own mutants to run, or `None` for the tier's default.
pub fn run(
    project: &Project,
    targets: &[Target],
    tier: Tier,
    mutants: Option<usize>,
    control: &Control,
) -> Result<Validation> {
    lacuna_run::validate(&project.snapshot, targets, (tier, mutants), control, &|path| project.show_folder(path))
}

pub fn text(validation: &Validation) -> String {
    let mut text = String::new();
    for build in &validation.builds {
        text += &format!("{} ({})\n", printable(&build.folder), build.tool.unwrap_or("no build"));
        for stage in &build.stages {
            let detail = stage.detail.lines().map(printable).join(&format!("\n{:21}", ""));
            text += format!("  {:<9} {:<9}{detail}", stage.name, stage.status.name()).trim_end();
            text += "\n";
        }
    }
    for (title, gaps) in validation.gaps.sections().into_iter().filter(|(_, gaps)| !gaps.is_empty()) {
        text += &format!("\n{title} ({}):\n", gaps.len());
        for Gap { path, line, code, message, .. } in gaps.iter().take(GAPS_SHOWN) {
            text += &format!("  {}:{line} {code}: {}\n", printable(path), printable(message));
        }
        text += if gaps.len() > GAPS_SHOWN { "  and more, which --format json lists\n" } else { "" };
    }
    text += "\nReceipt:\n";
    for (title, lines) in receipt(&validation.receipt) {
        text += &format!("  {title}\n{}", lines.iter().map(|line| format!("    {}\n", printable(line))).join(""));
    }
    text + &format!("\n{}\n", verdict(validation))
}

pub fn markdown(validation: &Validation) -> String {
    let mut page = format!("# Gap report\n\n{}\n", verdict(validation));
    for build in &validation.builds {
        page += &format!("\n## {} ({})\n\n", escape_markdown(&build.folder), build.tool.unwrap_or("no build"));
        page += "| stage | status | detail |\n| --- | --- | --- |\n";
        for stage in &build.stages {
            let detail = stage.detail.lines().map(escape_markdown).join("<br>");
            page += &format!("| {} | {} | {detail} |\n", stage.name, stage.status.name());
        }
    }
    page += &gap_lists(&validation.gaps);
    page += "\n## Receipt\n\n";
    for (title, lines) in receipt(&validation.receipt) {
        page += &format!("- {title}\n{}", lines.iter().map(|line| format!("  - {}\n", escape_markdown(line))).join(""));
    }
    page
}

fn gap_lists(gaps: &Gaps) -> String {
    let item = |Gap { path, line, code, message, .. }: &Gap| {
        format!("- [ ] {}:{line} `{code}`: {}\n", escape_markdown(path), escape_markdown(message))
    };
    let sections = gaps.sections().into_iter().filter(|(_, gaps)| !gaps.is_empty());
    sections.map(|(title, gaps)| format!("\n## {title}\n\n{}", gaps.iter().map(item).join(""))).collect()
}

fn verdict(validation: &Validation) -> &'static str {
    match validation.verdict {
        _ if validation.builds.is_empty() => "There is no production code to validate.",
        "passed" => "Validation passed.",
        "failed" => "Validation failed.",
        _ => "Validation is incomplete: no stage failed, but some were skipped.",
    }
}

/// The receipt as headings, each with its lines. Only the lines hold user text, and so need escaping.
fn receipt(receipt: &Receipt) -> Vec<(String, Vec<String>)> {
    let Receipt { fingerprint, seconds, totals, commands, slowest, failed_attempts, flaky } = receipt;
    let ran =
        commands.iter().map(|it| format!("{:.1} s, {}: {}", it.step.seconds, it.step.outcome, shown(&it.step.command)));
    let attempts = failed_attempts.iter().map(|it| format!("{} (attempt {}): {}", it.test, it.attempt, it.message));
    let lists = [
        (format!("{} in {seconds:.1} s:", count(commands.len(), "command")), ran.collect_vec()),
        ("Slowest tests:".into(), slowest.iter().map(|it| format!("{:.3} s: {}", it.seconds, it.test)).collect()),
        ("Failed attempts:".into(), attempts.collect()),
        ("Flaky tests:".into(), flaky.clone()),
    ];
    let facts = [
        format!("Sources: {fingerprint}"),
        format!("Tests: {} passed, {} failed, {} skipped", totals.passed, totals.failed, totals.skipped),
    ];
    facts
        .into_iter()
        .map(|fact| (fact, Vec::new()))
        .chain(lists.into_iter().filter(|list| !list.1.is_empty()))
        .collect()
}
