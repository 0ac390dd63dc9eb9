//! Reports a subtype that a tested function branches on and that no test passes to it.

use lacuna_ir::{Node, Severity, TestKind};
use lacuna_semantic::cases::{Case, Site};

use super::{gaps, listed};
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "untested-subtype", severity: Severity::Info, page: include_str!("untested_subtype.md"), check };

fn check(context: &Context) -> Vec<Report> {
    // A label that names a supertype counts as tested once any of its subtypes is.
    let is_untaken = |(site, missing): &(Site, Vec<Case>)| {
        missing.len() == site.cases.len() || matches!(context.code[site.at.id], Node::Binary { .. })
    };
    let reports = gaps(context, TestKind::Subtype).into_iter().filter(is_untaken).map(|(site, missing)| {
        let name = site.input.name(context.resolver, site.function);
        let types = listed(context, &missing, "`");
        context.at_site(&site, format!("`{name}` is never tested as {types}. Add a test that passes one."))
    });
    reports.collect()
}
