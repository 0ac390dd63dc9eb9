//! Renders an architecture test that reads the module's imports with the standard library.

use itertools::Itertools;
use lacuna_ir::{Obstacle, Reason, SourceFile};
use lacuna_language::architecture::Architecture;
use lacuna_language::render::{folder_of, licence_header};
use lacuna_language::writer::{Files, NewTestFile};

use super::style::Style;
use crate::COMMENTS;

pub fn test(files: &dyn Files, source: &SourceFile, architecture: &Architecture) -> Result<NewTestFile, Reason> {
    let root = files.profile(source).root.clone();
    let package = files.project(source).package(&source.path, &source.facts.code).unwrap_or_default();
    let folder = folder_of(&source.path)
        .strip_prefix(&root)
        .map(|folder| folder.iter().map(|it| it.to_string_lossy()).join("/"));
    // A package's key starts with its module's folder if two modules have one path.
    let module = folder.ok().and_then(|folder| package.rsplit(':').next()?.strip_suffix(&format!("/{folder}")));
    let module = module.filter(|_| files.profile(source).build_tool.is_some());
    let module = module.ok_or_else(|| Obstacle::Unwritable.because("it is in no Go module"))?;
    let path = root.join("archtest/architecture_test.go");
    let quoted = |component: &String| format!("{:?}", architecture.qualified(component, "/"));
    let rows = architecture.rules.iter().map(|rule| {
        let forbidden = rule.forbidden.iter().map(|component| format!("\t\t\t{},\n", quoted(component))).join("");
        format!("\t\t{{{}, []string{{\n{forbidden}\t\t}}}},\n", quoted(&rule.component))
    });
    let text = include_str!("architecture.go.txt")
        .replace("{{module}}", &format!("{:?}", format!("{module}/")))
        .replace("{{rows}}\n", &rows.collect::<String>());
    let format = Style::of(files, source, &path).format;
    Ok(NewTestFile { path, text: licence_header(&source.text, &COMMENTS) + &text, format })
}
