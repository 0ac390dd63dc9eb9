//! Writes planned tests as JUnit methods.

mod assertions;
mod imports;
mod junit;
mod locals;
mod nesting;
mod overloads;
mod placement;
mod style;
mod tables;
mod terms;

use std::path::{Path, PathBuf};

use self::imports::Imports;
use self::junit::JUnit;
use self::nesting::Classes;
use self::style::Style;
use self::terms::Terms;
use super::profile::libraries::JQWIK;
use super::{GRAMMAR, mask::mask};
use crate::lang::render::{Landmarks, TestFile, file_habits, file_stem, write_plans};
use crate::lang::writer::{Files, Placed, TestWriter, Written};
use crate::model::{Habit, Profile, SourceFile, TestPlan};
use crate::syntax::Query;

static LAYOUT: Query = Query::new(&GRAMMAR, include_str!("../../../../queries/java/layout.scm"));

pub struct Writer;

impl TestWriter for Writer {
    fn place(&self, files: &dyn Files, source: &SourceFile, plan: &TestPlan) -> Result<PathBuf, String> {
        placement::test_file(files, source, plan.subject.name.path.first().map_or("", |name| name))
    }

    fn write(&self, files: &dyn Files, path: &Path, plans: &[Placed]) -> Result<Written, String> {
        let Some(&Placed { source, .. }) = plans.first() else { return Ok(Written::default()) };
        let style = Style::of(files, source, path)?;
        let existing = files.source(path).map(|file| &**file);
        let (class, package) = (file_stem(path), source.facts.code.package);

        let clause = package.map(|package| format!("package {package};\n\n")).unwrap_or_default();
        let padding = if style.pads_classes { "\n" } else { "" };
        let skeleton = format!("{}{clause}{}class {class} {{\n{padding}}}\n", style.header, style.modifier);
        let file = TestFile::open(path, existing, &skeleton, style.format.clone());
        let landmarks = Landmarks::find(&LAYOUT, mask, &file.text)?;
        let end = landmarks.end_of(class).ok_or_else(|| format!("{class}.java has no class {class}"))?;

        let imports = Imports::of(files, source, path, &landmarks);
        let is_java_8 = files.profile(source).is_older_than(&[11]);
        let terms = Terms { files, imports, is_java_8, set_up: Default::default() };
        Ok(write_plans(JUnit { terms, style: &style, classes: Classes::of(existing, end) }, file, plans))
    }

    fn property_marks(&self, profile: &Profile) -> &'static [&'static str] {
        if profile.has(JQWIK.name) { &["Property"] } else { &[] }
    }

    fn house_style(&self, files: &dyn Files, source: &SourceFile) -> Result<Vec<Habit>, String> {
        let path = placement::test_file(files, source, file_stem(&source.path))?;
        let style = Style::of(files, source, &path)?;
        Ok([style.habits(), file_habits(files, source, &path, &style.header).into()].concat())
    }
}
