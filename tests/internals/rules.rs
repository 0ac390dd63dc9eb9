//! How rules are run.

use itertools::Itertools;
use lacuna_analysis::rules::{Context, Report, Rule, apply};
use lacuna_ir::Severity;

use crate::testing::fixture::Fixture;

#[test]
fn a_rule_that_panics_is_named_and_the_others_go_on() {
    let rule = |code, check| Rule { code, severity: Severity::Info, page: "", check };
    let finds: fn(&Context) -> Vec<Report> = |_| vec![Report::new(Default::default(), "", "found")];
    let rules = [rule("before", finds), rule("broken", |_| panic!("on purpose")), rule("after", finds)];
    let Fixture { program, index } = Fixture::new(&[("a.ts", "")]);
    let findings = apply(&rules, &program, &index, program.file_ids().next().unwrap());
    assert_eq!(findings.iter().map(|finding| finding.code).collect_vec(), ["before", "skipped", "after"]);
    assert!(findings[1].message.contains("`broken`"), "{findings:?}");
}
