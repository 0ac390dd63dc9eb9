//! Parses Istanbul JSON, as written by Jest, Vitest, nyc and c8.

use std::collections::BTreeMap;

use anyhow::Result;
use lacuna_ir::text::Position;
use lacuna_ir::{FileReport, FunctionCount, LineCount, Measurement, Share, ToolQuirks};
use serde::Deserialize;

use super::line;

type ById<T> = BTreeMap<String, T>;

/// The coverage of one file. `s`, `f` and `b` are the hit counts of its statements, functions and branches. They are
/// signed, since counts that come from V8 may be negative.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    statement_map: ById<Range>,
    fn_map: ById<Function>,
    branch_map: ById<Branch>,
    s: ById<Option<i64>>,
    f: ById<Option<i64>>,
    b: ById<Vec<Option<i64>>>,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    decl: Option<Range>,
    loc: Range,
}

#[derive(Deserialize)]
struct Branch {
    r#type: String,
    loc: Option<Range>,
    locations: Vec<Range>,
}

#[derive(Clone, Copy, Deserialize)]
struct Range {
    start: Point,
}

/// A source position. An implicit `else` has neither a line nor a column.
#[derive(Clone, Copy, Deserialize)]
struct Point {
    line: Option<u32>,
    column: Option<i64>,
}

pub fn parse(text: &str) -> Result<Measurement> {
    let files: BTreeMap<String, File> = serde_json::from_str(text)?;
    let files = files.into_iter().map(|(name, file)| file.report(&name)).collect();
    let quirks = ToolQuirks { measures_scripts: true, ..ToolQuirks::default() };
    Ok(Measurement { tool: "Istanbul", files, quirks, ..Measurement::default() })
}

impl Range {
    fn position(self) -> Option<Position> {
        let column = self.start.column.and_then(|column| column.try_into().ok()).unwrap_or_default();
        Some(Position { line: line(self.start.line?), column })
    }
}

impl File {
    fn report(self, name: &str) -> FileReport {
        let has_run = |count: Option<&Option<i64>>| count != Some(&Some(0));
        let mut report = FileReport { name: name.replace('\\', "/"), ..FileReport::default() };
        for (id, range) in &self.statement_map {
            let (Some(start), ran) = (range.position(), has_run(self.s.get(id))) else { continue };
            report.lines.entry(start.line).or_default().ran |= ran;
            report.idle.extend((!ran).then_some(start));
        }
        // Istanbul's line coverage counts only the lines on which a statement starts. So the total is taken here,
        // before the lines on which only a branch starts are added.
        report.statements = Some(report.lines.values().map(|count| Share::of(count.ran)).sum());
        for (id, branch) in &self.branch_map {
            let start = branch.loc.iter().chain(&branch.locations).find_map(|range| range.position());
            let (Some(start), Some(counts)) = (start, self.b.get(id)) else { continue };
            let taken: Share = counts.iter().map(|count| Share::of(has_run(Some(count)))).sum();
            let count =
                report.lines.entry(start.line).or_insert(LineCount { ran: taken.covered > 0, ..<_>::default() });
            count.branches = count.branches + taken;
            // Istanbul gives the first branch of an `if` the location of the whole statement, so `if`s are left out.
            let idle = branch.locations.iter().zip(counts).filter(|it| branch.r#type != "if" && !has_run(Some(it.1)));
            report.idle.extend(idle.filter_map(|(range, _)| range.position()));
        }
        for (id, Function { name, decl, loc }) in self.fn_map {
            let start = decl.unwrap_or(loc).position();
            let ran = has_run(self.f.get(&id));
            report.functions.extend(start.map(|start| FunctionCount { name, line: start.line, ran }));
        }
        report
    }
}
