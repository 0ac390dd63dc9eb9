//! Renders the comparison of a result with a snapshot of syrupy.

use std::path::Path;

use itertools::Itertools;
use lacuna_ir::techniques::{Mask, PathStep};
use lacuna_ir::{Home, PlanType, SourceFile};
use lacuna_language::render::{RenderResult, file_stem, folder_of, unwritable};
use lacuna_language::writer::{Files, SnapshotStore};

use super::TestRenderer;

/// The name of syrupy's fixture.
pub const FIXTURE: &str = "snapshot";

pub fn store(test_file: &Path) -> SnapshotStore {
    SnapshotStore {
        folder: folder_of(test_file).join("__snapshots__"),
        pattern: format!("{}.ambr", file_stem(test_file)),
        approval: None,
        variables: &["PYTEST_ADDOPTS=--snapshot-update"],
    }
}

/// The head of a class's declaration, with its decorators and its bases.
fn head_of<'f>(files: &'f dyn Files, ty: &PlanType) -> Option<&'f str> {
    let PlanType::Named { name, .. } = ty else { return None };
    let Home::Workspace { file, .. } = &name.home else { return None };
    let source: &SourceFile = files.source(file)?;
    let class = source.facts.code.type_ids().find(|&id| source.facts.code[id].name == name.last())?;
    let start = source.facts.code[class]
        .annotations
        .iter()
        .map(|&it| source.facts.spans[it].start)
        .chain([source.facts.spans[class].whole.start])
        .min()?;
    let rest = &source.text[start as usize..];
    [":\n", ":\r\n"].into_iter().filter_map(|end| rest.find(end)).min().map(|end| &rest[..end])
}

impl TestRenderer<'_> {
    pub(super) fn snapshot_check(&mut self, actual: &str, ty: &PlanType, masks: &[Mask]) -> RenderResult {
        if self.style.is_unittest {
            return unwritable("a fixture of pytest in a test of unittest");
        }
        let element = match ty {
            PlanType::List(element) => Some(&**element),
            PlanType::Named { kind: None, args, .. } if args.len() == 1 => args.first(),
            _ => None,
        };
        let actual = match element.and_then(|element| self.as_dictionary("item", element)) {
            Some(item) => format!("[{item} for item in {actual}]"),
            None => self.as_dictionary(actual, ty).unwrap_or(actual.into()),
        };
        if masks.is_empty() {
            return Ok(format!("assert {actual} == {FIXTURE}\n"));
        }
        let path = |mask: &Mask| self.string(&mask.holder.iter().chain([&PathStep::Field(mask.field)]).join("."));
        let paths = masks.iter().map(path).join(", ");
        Ok(format!(
            "assert {actual} == {FIXTURE}(exclude={}({paths}))\n",
            self.imports.member("syrupy.filters", "paths")
        ))
    }

    /// syrupy stores an object that has a `repr` as that one line, in which it cannot mask anything.
    fn as_dictionary(&mut self, value: &str, ty: &PlanType) -> Option<String> {
        let head = head_of(self.files, ty)?;
        match head.contains("dataclass") {
            true => Some(format!("{}({value})", self.imports.member("dataclasses", "asdict"))),
            false => head.contains("BaseModel").then(|| format!("{value}.model_dump()")),
        }
    }
}
