//! Reports a limit, such as `age >= 18`, that the tests do not try from both sides.

use lacuna_ir::{Severity, TestKind};
use lacuna_semantic::cases::Case;
use lacuna_semantic::cases::limits::{self, Holder, Limit};

use super::{gaps, listed};
use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "untested-boundary", severity: Severity::Info, page: include_str!("untested_boundary.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let message = |name: String, is_length: bool, missing: &[Case]| {
        let length = if is_length { "length " } else { "" };
        let values = listed(context, missing, "");
        format!(
            "`{name}` is never tested at {length}{values}. Test both sides of this limit, or an off-by-one goes unseen."
        )
    };
    let guards = gaps(context, TestKind::Boundary).into_iter().map(|(site, missing)| {
        let name = site.input.name(context.resolver, site.function);
        context.at_site(&site, message(name, site.input.is_length, &missing))
    });
    let is_judged = |limit: &Limit| match limit.holder {
        Holder::Parameter(function, _) => context.measured.is_reached(function.id),
        Holder::Field(_) | Holder::Schema(_) => true,
    };
    let declared = limits::of(context.evaluator, context.file).into_iter().filter(is_judged).filter_map(|limit| {
        let missing = context.coverage.of_limit(&limit).certain()?;
        let message = message(limit.name(context.resolver), limit.is_length, &missing);
        Some(Report::new(limit.span, limit.symbol(context.resolver), message))
    });
    guards.chain(declared).collect()
}
