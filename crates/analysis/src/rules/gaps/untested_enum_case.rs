//! Reports an enum value that a tested function branches on and that no test passes to it.

use lacuna_ir::{Severity, TestKind};

use super::{gaps, listed};
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "untested-enum-case", severity: Severity::Info, page: include_str!("untested_enum_case.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let reports = gaps(context, TestKind::Enum).into_iter().map(|(site, missing)| {
        let name = site.input.name(context.resolver, site.function);
        let values = listed(context, &missing, "`");
        context.at_site(&site, format!("`{name}` is never tested as {values}. Add a test for this case."))
    });
    reports.collect()
}
