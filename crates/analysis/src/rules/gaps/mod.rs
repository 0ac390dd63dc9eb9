//! The gap rules, which run on production code and report what the tests miss.

mod expected_errors;
mod raised_error;
mod survived_mutant;
mod uncovered_branch;
mod untested_boundary;
mod untested_enum_case;
mod untested_error_path;
pub mod untested_method;
mod untested_subtype;
mod untested_success_path;

use itertools::Itertools;
use lacuna_ir::TestKind;
use lacuna_semantic::cases::{self, Case, Site};

use super::{Context, Rule};

/// All gap rules, in alphabetical order.
pub const RULES: &[Rule] = &[
    survived_mutant::RULE,
    uncovered_branch::RULE,
    untested_boundary::RULE,
    untested_enum_case::RULE,
    untested_error_path::RULE,
    untested_method::RULE,
    untested_subtype::RULE,
    untested_success_path::RULE,
];

/// The sites of one kind in tested functions, each with the values that certainly no test supplies. A site is left out
/// if no value is missing, or if that is in doubt.
fn gaps(context: &Context, kind: TestKind) -> Vec<(Site, Vec<Case>)> {
    let sites = context.sites.get_or_init(|| {
        context.tested_functions().flat_map(|function| cases::of(context.evaluator, function)).collect()
    });
    let gap = |site: &Site| Some((site.clone(), context.coverage.of(site).certain()?));
    // There is no gap if a coverage report shows that the site's branch ran, unless another label of the same arm may
    // have made it run.
    let is_refuted = |site: &Site| {
        site.kind != TestKind::Boundary
            && site.branch.is_some_and(|branch| context.measured.has_run_all_of(branch.id))
            && sites.iter().filter(|it| it.branch == site.branch).all(|it| context.coverage.of(it).missing == it.cases)
    };
    let open = sites.iter().filter(|site| site.kind == kind && !site.is_default).filter_map(gap);
    open.filter(|(site, _)| !is_refuted(site)).collect()
}

/// Lists the names of cases for a message, as in "0, 1 and 2". `quote` is put before and after each name.
fn listed(context: &Context, cases: &[Case], quote: &str) -> String {
    let mut names = cases.iter().map(|case| format!("{quote}{}{quote}", case.name(context.resolver))).collect_vec();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}
