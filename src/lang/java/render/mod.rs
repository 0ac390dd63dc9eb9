//! Writes planned tests as JUnit 5 methods.

mod imports;
mod junit;
mod libraries;
mod locals;
mod placement;
mod terms;

use std::path::{Path, PathBuf};

use self::imports::Imports;
use self::junit::JUnit;
use self::libraries::Libraries;
use self::terms::Terms;
use super::{GRAMMAR, mask::mask};
use crate::lang::render::{Landmarks, Names, TestFile, file_stem, licence_header, nearest_tests, write_plans};
use crate::lang::writer::{Files, Placed, TestWriter, Written};
use crate::model::{SourceFile, TestPlan};
use crate::syntax::Query;

static LAYOUT: Query = Query::new(&GRAMMAR, include_str!("../../../../queries/java/layout.scm"));

pub struct Writer;

impl TestWriter for Writer {
    fn place(&self, files: &dyn Files, source: &SourceFile, plan: &TestPlan) -> Result<PathBuf, String> {
        let tests = nearest_tests(files, source, &source.path);
        Libraries::of(files, source, &tests)?;
        placement::test_file(files, source, &tests, plan.subject.name.path.first().map_or("", |name| name))
    }

    fn write(&self, files: &dyn Files, path: &Path, plans: &[Placed]) -> Result<Written, String> {
        let Some(&Placed { source, .. }) = plans.first() else { return Ok(Written::default()) };
        let tests = nearest_tests(files, source, path);
        let libraries = Libraries::of(files, source, &tests)?;
        let existing = files.source(path).map(|file| &**file);
        let (class, package) = (file_stem(path), source.facts.code.package);

        let model = tests.first().map_or(&source.text, |test| &test.text);
        let clause = package.map(|package| format!("package {package};\n\n")).unwrap_or_default();
        let skeleton = format!("{}{clause}class {class} {{\n}}\n", licence_header(model));
        let file = TestFile::open(path, existing, &skeleton, &[model, &source.text], "    ");
        let landmarks = Landmarks::find(&LAYOUT, mask, &file.text)?;
        let end = landmarks.end_of(class).ok_or_else(|| format!("{class}.java has no class {class}"))?;

        let imports = Imports::of(files, source, path, &landmarks);
        let methods = Names::of(existing.iter().flat_map(|file| &file.facts.code.functions).map(|method| method.name));
        let terms = Terms { imports, is_java_8: libraries.is_java_8, set_up: Default::default() };
        Ok(write_plans(JUnit { terms, methods, has_params: libraries.has_params, end }, file, plans))
    }
}
