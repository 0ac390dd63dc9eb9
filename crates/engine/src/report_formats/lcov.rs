//! Parses LCOV tracefiles, as written by Istanbul, c8 and Node.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use lacuna_ir::{FileReport, FunctionCount, Measurement, Share, ToolQuirks};

use super::line;

/// The records of one source file. A merged report may have a section for the file from each run.
#[derive(Default)]
struct Records<'t> {
    file: FileReport,
    /// Whether each branch ran, by its line, block and branch id.
    branches: BTreeMap<(u32, &'t str, &'t str), bool>,
}

pub fn parse(text: &str) -> Result<Measurement> {
    let mut files: BTreeMap<&str, Records> = BTreeMap::new();
    let mut current = None;
    let mut uncounted = Vec::new();
    for (number, record) in (1..).zip(text.lines()) {
        match (record.trim().split_once(':').unwrap_or((record.trim(), "")), current) {
            (("SF", name), _) => current = Some(name),
            (("end_of_record", _), _) => (current, uncounted) = (None, Vec::new()),
            ((key, value), Some(name)) => {
                let records = files.entry(name).or_default();
                records.add(key, value, &mut uncounted).with_context(|| format!("line {number} is not LCOV"))?;
            }
            _ => {}
        }
    }
    ensure!(current.is_none(), "it is cut short");
    let quirks = ToolQuirks { measures_scripts: true, ..ToolQuirks::default() };
    let files = files.into_iter().map(|(name, records)| records.finish(name)).collect();
    Ok(Measurement { tool: "LCOV", files, quirks, ..Measurement::default() })
}

impl<'t> Records<'t> {
    /// Adds one record, or returns `None` if it is malformed. `uncounted` holds the functions that still await their
    /// `FNDA` count. Function names repeat, so counts are matched to functions in order.
    fn add(&mut self, key: &str, value: &'t str, uncounted: &mut Vec<usize>) -> Option<()> {
        let fields = value.split(',').collect_vec();
        let has_run = |count: &str| !matches!(count, "0" | "-");
        let functions = &mut self.file.functions;
        match (key, &fields[..]) {
            // Node writes `undefined` for code that has no position in the source map.
            ("DA" | "BRDA" | "FN", &["undefined", ..]) => {}
            ("DA", &[at, count, ..]) => {
                self.file.lines.entry(line(at.parse().ok()?)).or_default().ran |= has_run(count)
            }
            ("BRDA", &[at, block, branch, .., count]) => {
                *self.branches.entry((line(at.parse().ok()?), block, branch)).or_default() |= has_run(count);
            }
            ("FN", &[at, .., name]) => {
                uncounted.push(functions.len());
                functions.push(FunctionCount { name: name.into(), line: line(at.parse().ok()?), ran: false });
            }
            ("FNDA", &[count, .., name]) => {
                if let Some(first) = uncounted.iter().position(|&function| functions[function].name == name) {
                    functions[uncounted.remove(first)].ran = has_run(count);
                }
            }
            ("DA" | "BRDA" | "FN" | "FNDA", _) => return None,
            _ => {}
        }
        Some(())
    }

    fn finish(mut self, name: &str) -> FileReport {
        for ((at, ..), ran) in self.branches {
            if let Some(count) = self.file.lines.get_mut(&at) {
                count.branches = count.branches + Share::of(ran);
            }
        }
        FileReport { name: name.replace('\\', "/"), ..self.file }
    }
}
