//! Findings as GitHub Actions' workflow commands, which become annotations on a pull request.

use std::env;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use lacuna_ir::Severity;
use lacuna_run::ui;

use crate::commands::check::{Report, Reported};

/// The top folder of the GitHub checkout, to which the paths of annotations are relative. `None` outside GitHub
/// Actions.
pub fn checkout() -> Option<PathBuf> {
    env::var_os("GITHUB_WORKSPACE").and_then(|folder| dunce::canonicalize(folder).ok())
}

pub fn render(report: &Report) -> String {
    let checkout = checkout();
    let findings = report.findings.iter().map(|finding| annotation(finding, checkout.as_deref()));
    findings.chain(report.remarks().map(|remark| notice(&remark))).chain([report.summary()]).collect()
}

/// The findings of `lacuna ui`. A page is no file, so its path goes into the message.
pub fn render_pages(report: &ui::Report) -> String {
    let warning = |it: &ui::PageFinding| {
        format!("::warning title=lacuna ({})::{}\n", it.code, message(&format!("{}: {}", it.path, it.message)))
    };
    report.findings.iter().map(warning).chain(report.remarks.iter().map(|remark| notice(remark))).collect()
}

fn notice(remark: &str) -> String {
    format!("::notice title=lacuna::{}\n", message(remark.trim_end()))
}

/// Formats a finding as an annotation. Its path is made relative to `checkout`, as GitHub expects whichever folder a
/// step runs in.
fn annotation(finding: &Reported, checkout: Option<&Path>) -> String {
    let Reported { code, line, column, end_line, end_column, .. } = finding;
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "notice",
    };
    let in_checkout = checkout.and_then(|checkout| finding.file.path.strip_prefix(checkout).ok());
    let path = in_checkout.map_or(finding.path.clone(), |path| path.to_string_lossy().replace(MAIN_SEPARATOR, "/"));
    // GitHub allows columns only in an annotation of a single line.
    let columns = if line == end_line { format!(",col={column},endColumn={end_column}") } else { String::new() };
    let (file, text) = (property(&path), message(&finding.message));
    format!("::{command} file={file},line={line},endLine={end_line}{columns},title=lacuna ({code})::{text}\n")
}

fn message(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
