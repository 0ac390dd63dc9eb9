//! The files in the repository that are made from the code, and tests that they are up to date.

use std::path::Path;
use std::{env, fs};

use itertools::Itertools;
use lacuna_analysis::rules;
use lacuna_semantic::config;

#[track_caller]
fn assert_current(file: &str, made: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if env::var_os("UPDATE").is_some() {
        fs::write(&path, made).unwrap();
    }
    let kept = fs::read_to_string(&path).unwrap_or_default();
    assert!(kept == made, "{file} is stale. Run `UPDATE=1 cargo test --test internals generated_files`.");
}

#[test]
fn the_schema_is_current() {
    let schema = config::schema(&rules::catalogue());
    assert_current("editors/lacuna.schema.json", &format!("{schema:#}\n"));
}

#[test]
fn the_manual_of_rules_is_current() {
    let rules = rules::all().sorted_by_key(|rule| (!rule.code.starts_with("untested-"), rule.code)).collect_vec();
    let mut manual = String::from(
        "<!-- Made from the pages under crates/analysis/src/rules by `UPDATE=1 cargo test --test internals generated_files`. -->\n\n# Rules\n\n\
         `lacuna explain CODE` prints a rule's page, and a hover on a finding links to it. [Settings](settings.md) change a\n\
         rule's level, and a comment silences one finding. In each good example, the files that are not shown stay as\n\
         they are in the bad one.\n\n| code | default | what it finds |\n| --- | --- | --- |\n",
    );
    for rule in &rules {
        manual += &format!("| [`{0}`](#{0}) | {1} | {2} |\n", rule.code, rule.severity.name(), rule.summary());
    }
    for rule in &rules {
        manual += &format!("\n## {}\n\n{}", rule.code, rule.page);
    }
    assert_current("docs/rules.md", &manual);
}
