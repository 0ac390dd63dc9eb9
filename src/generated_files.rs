//! The files in the repository that are made from the code, and tests that they are up to date.

use std::path::Path;
use std::{env, fs};

use crate::{config, rules};

#[track_caller]
fn assert_current(file: &str, made: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if env::var_os("UPDATE").is_some() {
        fs::write(&path, made).unwrap();
    }
    let kept = fs::read_to_string(&path).unwrap_or_default();
    assert!(kept == made, "{file} is stale. Run `UPDATE=1 cargo test --lib generated_files`.");
}

#[test]
fn the_schema_is_current() {
    let schema = config::schema(&rules::catalogue());
    assert_current("editors/lacuna.schema.json", &format!("{schema:#}\n"));
}
