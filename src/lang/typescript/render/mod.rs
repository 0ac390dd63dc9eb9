//! Writes planned tests for Vitest and Jest.

mod imports;
mod locals;
mod placement;
mod runner;
mod style;
mod suites;
mod terms;

use std::path::{Path, PathBuf};

use self::imports::Imports;
use self::runner::Runner;
use self::style::Style;
use self::suites::Suites;
use self::terms::Terms;
use super::{PLAIN, WITH_JSX, mask::mask};
use crate::lang::render::{Landmarks, TestFile, licence_header, nearest_tests, write_plans};
use crate::lang::writer::{Files, Placed, TestWriter, Written};
use crate::model::{SourceFile, TestPlan};
use crate::syntax::Query;

const LAYOUT: &str = include_str!("../../../../queries/typescript/layout.scm");
static PLAIN_LAYOUT: Query = Query::new(&PLAIN, LAYOUT);
static JSX_LAYOUT: Query = Query::new(&WITH_JSX, LAYOUT);

pub struct Writer;

impl TestWriter for Writer {
    fn place(&self, files: &dyn Files, source: &SourceFile, plan: &TestPlan) -> Result<PathBuf, String> {
        let tests = nearest_tests(files, source, &source.path);
        let runner = Runner::of(files, source, &tests)?;
        placement::test_file(files, source, &tests, runner, plan)
    }

    fn write(&self, files: &dyn Files, path: &Path, plans: &[Placed]) -> Result<Written, String> {
        let Some(&Placed { source, .. }) = plans.first() else { return Ok(Written::default()) };
        let mut tests = nearest_tests(files, source, path);
        let runner = Runner::of(files, source, &tests)?;
        tests.retain(|test| runner.runs(test));
        let existing = files.source(path).map(|file| &**file);
        let style = Style::of(files, source, path, existing.or(tests.first().copied()), runner);

        let model = tests.first().map_or(&source.text, |test| &test.text);
        let file = TestFile::open(path, existing, &licence_header(model), &[model, &source.text], "  ");
        let layout = if matches!(extension(path), "ts" | "mts" | "cts") { &PLAIN_LAYOUT } else { &JSX_LAYOUT };
        let landmarks = Landmarks::find(layout, mask, &file.text)?;
        let imports = Imports::new(files.project(source), path, existing, &landmarks, &style);
        Ok(write_plans(
            Suites::new(Terms { imports, style: &style, set_up: Default::default() }, existing),
            file,
            plans,
        ))
    }
}

fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}
