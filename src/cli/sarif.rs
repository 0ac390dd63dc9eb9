//! Findings in SARIF 2.1.0, which code scanning services take.

use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_analysis::rules::{self, Rule};
use lacuna_ir::Severity;
use lacuna_run::ui;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;
use serde_json::{Value, json};

use crate::commands::check::{Report, Reported};
use crate::commands::wording::Skipped;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn log(report: &Report) -> Value {
    let notifications = report.skipped.iter().map(notification).collect();
    log_of(rules::all().map(descriptor).collect(), notifications, report.findings.iter().map(result).collect())
}

/// The findings of `lacuna ui`. Each has its page's URL as its location.
pub fn log_of_pages(report: &ui::Report) -> Value {
    let result = |finding: &ui::PageFinding| {
        json!({
            "ruleId": finding.code,
            "level": "warning",
            "message": message(&finding.message),
            "locations": [{ "physicalLocation": { "artifactLocation": { "uri": finding.url } } }],
        })
    };
    let rules = report.findings.iter().map(|finding| &finding.code).unique().map(|code| json!({ "id": code }));
    let notifications = report.remarks.iter().map(|remark| json!({ "level": "note", "message": message(remark) }));
    log_of(rules.collect(), notifications.collect(), report.findings.iter().map(result).collect())
}

fn log_of(rules: Value, notifications: Value, results: Value) -> Value {
    let run = json!({
        "tool": { "driver": { "name": "lacuna", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
        "columnKind": "unicodeCodePoints",
        "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notifications }],
        "results": results,
    });
    json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] })
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.code,
        "shortDescription": { "text": rule.summary() },
        "fullDescription": { "text": rule.page.split("\n\n").take(2).flat_map(str::lines).join(" ") },
        "help": { "text": rule.page, "markdown": rule.page },
        "defaultConfiguration": { "level": level(rule.severity) },
    })
}

fn result(finding: &Reported) -> Value {
    let region = json!({
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.end_line,
        "endColumn": finding.end_column,
    });
    json!({
        "ruleId": finding.code,
        "ruleIndex": rules::all().position(|rule| rule.code == finding.code),
        "level": level(finding.severity),
        "message": message(&finding.message),
        "locations": [{
            "physicalLocation": { "artifactLocation": artifact(&finding.path), "region": region },
            "logicalLocations": [{ "name": finding.symbol }],
        }],
    })
}

fn notification(file: &Skipped) -> Value {
    json!({
        "level": "warning",
        "message": message(&format!("Skipped: {}.", file.reason)),
        "locations": [{ "physicalLocation": { "artifactLocation": artifact(&file.path) } }],
    })
}

/// A SARIF message with its syntax escaped: single braces would be placeholders, and `[text](target)` a link.
fn message(text: &str) -> Value {
    // Backslashes before a bracket are doubled, so that they cannot cancel its escape.
    static BRACKET: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\\*)([\[\]])").expect("the pattern is valid"));
    let text = BRACKET.replace_all(text, r"${1}${1}\${2}");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

fn artifact(path: &str) -> Value {
    json!({ "uri": utf8_percent_encode(path, ESCAPED_IN_PATHS).to_string(), "uriBaseId": "%SRCROOT%" })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "note",
    }
}
