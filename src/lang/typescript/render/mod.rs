//! Writes planned tests for Vitest, Jest, Mocha and node:test.

mod assertions;
mod imports;
mod locals;
mod nesting;
mod placement;
pub(super) mod runner;
mod selection;
mod style;
mod suites;
mod terms;

use std::path::{Path, PathBuf};

use self::imports::Imports;
use self::style::Style;
use self::suites::Suites;
use self::terms::Terms;
use super::profile::libraries::FAST_CHECK;
use super::{PLAIN, WITH_JSX, mask::mask};
use crate::lang::render::{Landmarks, TestFile, file_habits, mentions, write_plans};
use crate::lang::writer::{Files, Placed, TestWriter, Written};
use crate::model::{Habit, Profile, SourceFile, TestPlan};
use crate::syntax::Query;

const LAYOUT: &str = include_str!("../../../../queries/typescript/layout.scm");
static PLAIN_LAYOUT: Query = Query::new(&PLAIN, LAYOUT);
static JSX_LAYOUT: Query = Query::new(&WITH_JSX, LAYOUT);

pub struct Writer;

impl TestWriter for Writer {
    fn place(&self, files: &dyn Files, source: &SourceFile, plan: &TestPlan) -> Result<PathBuf, String> {
        placement::test_file(files, source, &mentions(plan).names)
    }

    fn write(&self, files: &dyn Files, path: &Path, plans: &[Placed]) -> Result<Written, String> {
        let Some(&Placed { source, .. }) = plans.first() else { return Ok(Written::default()) };
        let existing = files.source(path).map(|file| &**file);
        let style = Style::of(files, source, path)?;
        let file = TestFile::open(path, existing, &style.header, style.format.clone());
        let layout = if matches!(extension(path), "ts" | "mts" | "cts") { &PLAIN_LAYOUT } else { &JSX_LAYOUT };
        let landmarks = Landmarks::find(layout, mask, &file.text)?;
        let imports = Imports::new(files.project(source), path, existing, &landmarks, &style);
        let terms = Terms { imports, style: &style, set_up: Default::default() };
        Ok(write_plans(Suites::new(terms, existing), file, plans))
    }

    fn property_marks(&self, profile: &Profile) -> &'static [&'static str] {
        if profile.has(FAST_CHECK.name) { &["property", "asyncProperty"] } else { &[] }
    }

    fn house_style(&self, files: &dyn Files, source: &SourceFile) -> Result<Vec<Habit>, String> {
        let path = placement::test_file(files, source, &[])?;
        let style = Style::of(files, source, &path)?;
        Ok([style.habits(), file_habits(files, source, &path, &style.header).into()].concat())
    }
}

fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}
