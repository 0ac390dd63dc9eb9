//! Parses Cobertura XML, as written by Istanbul, gocover-cobertura, coverage.py and the JVM converters.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use lacuna_ir::{FileReport, FunctionCount, LineCount, Measurement, Share, ToolQuirks};
use roxmltree::Node;

use super::{children, line, xml};

const SCRIPT_EXTENSIONS: [&str; 8] = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];

pub fn parse(text: &str) -> Result<Measurement> {
    let document = xml(text)?;
    if !document.root_element().has_tag_name("coverage") {
        return Ok(Measurement::default());
    }
    // A file is listed once for each of its classes.
    let mut files: BTreeMap<String, FileReport> = BTreeMap::new();
    for class in document.descendants().filter(|node| node.has_tag_name("class")) {
        let Some(name) = class.attribute("filename") else { continue };
        add_class(files.entry(name.replace('\\', "/")).or_default(), class)?;
    }
    let sources = document.descendants().filter(|node| node.has_tag_name("source")).filter_map(|node| node.text());
    Ok(Measurement {
        tool: "Cobertura",
        source_folders: sources.map(|folder| folder.trim().replace('\\', "/")).collect(),
        quirks: quirks(&files),
        files: files.into_iter().map(|(name, file)| FileReport { name, ..file }).collect(),
        ..Measurement::default()
    })
}

/// Guesses the measuring tool's quirks from the file extensions, since the format does not name the tool.
fn quirks(files: &BTreeMap<String, FileReport>) -> ToolQuirks {
    let has_any = |extensions: &[&str]| {
        files.keys().filter_map(|name| name.rsplit_once('.')).any(|(_, extension)| extensions.contains(&extension))
    };
    ToolQuirks {
        misses_throws: has_any(&["java", "kt"]),
        measures_scripts: has_any(&SCRIPT_EXTENSIONS),
        sees_own_folder_only: has_any(&["go"]),
        misses_block_heads: has_any(&["go"]),
    }
}

fn add_class(file: &mut FileReport, class: Node) -> Result<()> {
    for (at, count) in lines_of(class)? {
        let merged = file.lines.entry(at).or_default();
        merged.ran |= count.ran;
        if (count.branches.total, count.branches.covered) > (merged.branches.total, merged.branches.covered) {
            merged.branches = count.branches;
        }
    }
    for method in children(class, "methods").flat_map(|methods| children(methods, "method")) {
        let lines = lines_of(method)?;
        let Some(first) = lines.iter().map(|&(at, _)| at).min() else { continue };
        let name = match method.attribute("name").unwrap_or_default() {
            "<init>" => class.attribute("name").unwrap_or_default().rsplit(['.', '/', '$']).next().unwrap_or_default(),
            name => name,
        };
        let ran = lines.iter().any(|(_, count)| count.ran);
        file.functions.push(FunctionCount { name: name.into(), line: first, ran });
    }
    Ok(())
}

/// The line counts of a `<class>` or `<method>` element.
fn lines_of(owner: Node) -> Result<Vec<(u32, LineCount)>> {
    let count = |node: Node| {
        let number = node.attribute("number")?.trim().parse().ok()?;
        let hits: f64 = node.attribute("hits")?.trim().parse().ok()?;
        let branches = node.attribute("condition-coverage").and_then(branches).unwrap_or_default();
        Some((line(number), LineCount { ran: hits != 0.0, branches }))
    };
    let error_message = |node: Node| {
        format!(
            "the <line> on line {} needs a `number` and `hits`",
            node.document().text_pos_at(node.range().start).row
        )
    };
    let nodes = children(owner, "lines").flat_map(|lines| children(lines, "line"));
    nodes.map(|node| count(node).with_context(|| error_message(node))).collect()
}

/// Parses a `condition-coverage` attribute such as `50% (1/2)`.
fn branches(text: &str) -> Option<Share> {
    let (_, fraction) = text.trim().strip_suffix(')')?.split_once('(')?;
    let (covered, total) = fraction.split_once('/')?;
    let share = Share { covered: covered.trim().parse().ok()?, total: total.trim().parse().ok()? };
    (share.covered <= share.total).then_some(share)
}
