//! Patches a pom in the scratch copy, where one of its settings would override a command-line option.

use std::ops::Range;

use itertools::Itertools;
use roxmltree::Node;

use crate::java::profile::maven::{Pom, child, text_of};

/// The settings that move a plugin's reports from their usual place, or change their format.
const REPORT_SETTINGS: [(&str, &[&str]); 4] = [
    ("maven-surefire-plugin", &["reportsDirectory", "disableXmlReport"]),
    ("maven-failsafe-plugin", &["reportsDirectory", "disableXmlReport"]),
    ("jacoco-maven-plugin", &["outputDirectory", "formats"]),
    ("pitest-maven", &["reportsDirectory", "outputFormats"]),
];

/// The patched text of a pom, or `None` if it needs no change.
pub fn patched(pom: &Pom) -> Option<String> {
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for (artifact, names) in REPORT_SETTINGS {
        let found = settings(pom, artifact).filter(|setting| names.contains(&setting.tag_name().name()));
        edits.extend(found.map(|setting| (setting.range(), String::new())));
    }
    // Moved into a property, PIT's targets keep the project's value, but a command-line option can narrow them.
    if let Ok(targets) = settings(pom, "pitest-maven").filter(|it| it.has_tag_name("targetClasses")).exactly_one() {
        let texts = targets.descendants().filter(Node::is_text).filter_map(|node| node.text());
        let patterns = texts.map(str::trim).filter(|pattern| !pattern.is_empty()).join(",");
        if patterns != "${targetClasses}" {
            edits.push((targets.range(), String::new()));
            edits.push(add_property(pom, &format!("<targetClasses>{patterns}</targetClasses>")));
        }
    }
    if edits.is_empty() {
        return None;
    }
    let mut text = pom.document.input_text().to_owned();
    for (range, replacement) in edits.into_iter().sorted_by_key(|(range, _)| range.start).rev() {
        text.replace_range(range, &replacement);
    }
    Some(text)
}

/// The settings of a plugin and of its executions, in all profiles.
pub fn settings<'p, 'l>(pom: &'p Pom<'l>, artifact: &'p str) -> impl Iterator<Item = Node<'p, 'l>> {
    let plugins = pom.document.descendants().filter(|node| node.has_tag_name("plugin"));
    let plugins = plugins.filter(move |plugin| text_of(*plugin, "artifactId") == Some(artifact));
    let configurations = plugins.flat_map(|it| it.descendants()).filter(|node| node.has_tag_name("configuration"));
    configurations.flat_map(|configuration| configuration.children()).filter(Node::is_element)
}

fn add_property(pom: &Pom, property: &str) -> (Range<usize>, String) {
    let list = format!("<properties>{property}</properties>");
    let before_first_child = |parent: Node| parent.first_child().map(|first| first.range().start..first.range().start);
    let Some(properties) = child(pom.project(), "properties") else {
        return (before_first_child(pom.project()).unwrap_or_default(), list);
    };
    match before_first_child(properties) {
        Some(place) => (place, property.into()),
        None => (properties.range(), list),
    }
}
