//! The report for a person: each finding with its line of code.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use lacuna_ir::Severity;

use crate::commands::check::{Report, Reported};

pub fn render(report: &Report, renderer: &Renderer) -> String {
    let findings = report.findings.iter().map(|finding| snippet(finding, renderer));
    findings.chain(report.remarks()).chain([report.summary()]).collect()
}

fn snippet(finding: &Reported, renderer: &Renderer) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::HELP,
    };
    let line = finding.first_line;
    let within = |offset: u32| (offset.clamp(line.start, line.end) - line.start) as usize;
    let snippet = Snippet::source(finding.file.slice(line))
        .path(&finding.path)
        .line_start(finding.line as usize)
        .annotation(AnnotationKind::Primary.span(within(finding.span.start)..within(finding.span.end)));
    let title = level.with_name(finding.severity.name()).primary_title(&finding.message).id(finding.code);
    renderer.render(&[title.element(snippet)]) + "\n\n"
}
