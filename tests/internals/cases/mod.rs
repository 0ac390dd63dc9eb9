//! Sites and their coverage, in each language.

mod coverage;
mod listing;

use itertools::Itertools;
use lacuna_semantic::cases::{Case, Coverage, Site, of};
use lacuna_semantic::eval::Evaluator;
use lacuna_semantic::resolve::Resolver;

use crate::testing::fixture::{Fixture, GO_MOD};

/// One line for each site of the function `f`, or `F` in Go.
fn describe(files: &[(&str, &str)], line: impl Fn(&Site, &Resolver, &Coverage) -> Option<String>) -> Vec<String> {
    let fixture = Fixture::new(files);
    let resolver = Resolver::new(&fixture.program);
    let evaluator = Evaluator::new(&resolver);
    let coverage = Coverage::new(&evaluator, &fixture.index);
    let function = fixture.function(if files[0] == GO_MOD { "F" } else { "f" });
    of(&evaluator, function).iter().filter_map(|site| line(site, &resolver, &coverage)).collect()
}

fn names(cases: &[Case], resolver: &Resolver) -> String {
    cases.iter().map(|case| case.name(resolver)).join(" ")
}
