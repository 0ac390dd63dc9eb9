//! Parses JaCoCo XML, which Kover writes too.

use anyhow::Result;
use lacuna_ir::{FileReport, FunctionCount, LineCount, Measurement, Share, ToolQuirks};
use roxmltree::Node;

use super::{children, line, xml};

pub fn parse(text: &str) -> Result<Measurement> {
    let document = xml(text)?;
    // JaCoCo gives its methods a `line` attribute, and Kover does not.
    let is_kover =
        document.descendants().find(|it| it.has_tag_name("method")).is_some_and(|it| !it.has_attribute("line"))
            && !text.contains("JACOCO");
    let packages = document.descendants().filter(|node| node.has_tag_name("package"));
    Ok(Measurement {
        tool: if is_kover { "Kover" } else { "JaCoCo" },
        files: packages.flat_map(|package| children(package, "sourcefile").map(move |it| file(package, it))).collect(),
        quirks: ToolQuirks { misses_throws: !is_kover, ..ToolQuirks::default() },
        ..Measurement::default()
    })
}

fn file(package: Node, source: Node) -> FileReport {
    let name = source.attribute("name").unwrap_or_default();
    let count = |node: Node| {
        let covered = number(node, "cb");
        let branches = Share { covered, total: covered.saturating_add(number(node, "mb")) };
        (line(number(node, "nr")), LineCount { ran: number(node, "ci") > 0, branches })
    };
    let classes = children(package, "class").filter(|class| class.attribute("sourcefilename") == Some(name));
    FileReport {
        name: format!("{}/{name}", package.attribute("name").unwrap_or_default()).trim_start_matches('/').into(),
        lines: children(source, "line").map(count).collect(),
        functions: classes.flat_map(|class| children(class, "method").map(move |it| function(class, it))).collect(),
        ..FileReport::default()
    }
}

fn function(class: Node, method: Node) -> FunctionCount {
    let name = match method.attribute("name").unwrap_or_default() {
        "<init>" => class.attribute("name").unwrap_or_default().rsplit(['/', '$']).next(),
        // Kotlin adds a suffix to the names of internal functions and of functions that take a value class.
        name => name.split(['$', '-']).next(),
    };
    FunctionCount {
        name: name.unwrap_or_default().into(),
        line: method.attribute("line").and_then(|number| number.parse().ok()).map_or(u32::MAX, line),
        ran: children(method, "counter").any(|counter| number(counter, "covered") > 0),
    }
}

fn number(node: Node, attribute: &str) -> u32 {
    node.attribute(attribute).and_then(|text| text.parse().ok()).unwrap_or_default()
}
