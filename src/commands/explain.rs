//! `explain FILE::symbol`: why a function counts as reached or not. [`Explained`] serialises to the JSON format.

use std::fmt::Write;

use anyhow::{Result, ensure};
use lacuna_analysis::navigate::explanation::Step;
use lacuna_ir::text::LineIndex;
use serde::Serialize;

use super::project::Project;
use super::targets::Selection;
use super::wording::line_and_column;

#[derive(Serialize)]
pub struct Explained {
    functions: Vec<Function>,
}

#[derive(Serialize)]
struct Function {
    path: String,
    symbol: String,
    reached: bool,
    steps: Vec<ShownStep>,
}

#[derive(Serialize)]
struct ShownStep {
    text: String,
    path: Option<String>,
    line: Option<u32>,
    assumed: bool,
}

impl Explained {
    pub fn of(target: &str) -> Result<Self> {
        let Selection { project, targets, .. } = Selection::load(&[target.to_owned()])?;
        let mut functions = Vec::new();
        for (path, name) in targets.iter().filter_map(|target| Some((&target.path, target.symbol?))) {
            functions.extend(project.snapshot.explain(path, name)?.into_iter().map(|function| Function {
                path: project.show(path),
                symbol: function.symbol,
                reached: function.is_reached,
                steps: function.steps.into_iter().map(|step| ShownStep::of(&project, step)).collect(),
            }));
        }
        ensure!(!functions.is_empty(), "`{target}` names no function with a body");
        Ok(Explained { functions })
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for function in &self.functions {
            let verdict = match function.reached {
                true if function.steps.iter().any(|step| step.assumed) => "counts as reached, by an assumption",
                true => "is reached",
                false => "is not reached",
            };
            let _ = writeln!(text, "`{}` {verdict}:", function.symbol);
            for step in &function.steps {
                let line = step.line.map(|line| format!(":{line}")).unwrap_or_default();
                let place = step.path.as_ref().map(|path| format!(" ({path}{line})")).unwrap_or_default();
                let _ = writeln!(text, "  {}{}{place}", if step.assumed { "assumed: " } else { "" }, step.text);
            }
        }
        text
    }
}

impl ShownStep {
    fn of(project: &Project, step: Step) -> Self {
        let file = step.path.as_ref().and_then(|path| project.snapshot.file(path)).filter(|_| step.span.end > 0);
        ShownStep {
            line: file.map(|file| line_and_column(&LineIndex::new(&file.text), step.span.start).0),
            path: step.path.map(|path| project.show(&path)),
            text: step.text,
            assumed: step.is_assumed,
        }
    }
}
