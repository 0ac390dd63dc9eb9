//! Merges a plugin's executions and settings from a pom and its parents.

use itertools::Itertools;
use roxmltree::Node;

use crate::java::profile::maven::{PomHierarchy, child, text_of};

pub struct Plugin<'p, 'l> {
    hierarchy: &'p PomHierarchy<'l>,
    /// The `<plugin>` elements, of which an earlier one overrides a later one.
    elements: Vec<Node<'p, 'l>>,
    /// The properties of the profile that is switched on.
    properties: Vec<Node<'p, 'l>>,
    /// Whether the plugin is declared in `<plugins>`, and not only in `<pluginManagement>`.
    pub is_declared: bool,
}

impl<'p, 'l> Plugin<'p, 'l> {
    /// Collects a plugin's configuration, with `profile` active in addition to the default profiles.
    pub fn of(hierarchy: &'p PomHierarchy<'l>, artifact: &str, profile: Option<&str>) -> Self {
        let mut declared = Vec::new();
        let mut managed = Vec::new();
        let mut properties = Vec::new();
        for pom in &hierarchy.0 {
            let chosen =
                items(pom.project(), "profiles").filter(|it| profile.is_some() && text_of(*it, "id") == profile);
            let chosen = chosen.collect_vec();
            properties.extend(chosen.iter().flat_map(|profile| items(*profile, "properties")));
            for build in chosen.into_iter().chain(pom.active_parts()).filter_map(|part| child(part, "build")) {
                declared.extend(items(build, "plugins"));
                managed.extend(child(build, "pluginManagement").into_iter().flat_map(|it| items(it, "plugins")));
            }
        }
        let is_wanted = |plugin: &Node| text_of(*plugin, "artifactId") == Some(artifact);
        let is_declared = declared.iter().any(is_wanted);
        Plugin {
            hierarchy,
            elements: declared.into_iter().chain(managed).filter(is_wanted).collect(),
            properties,
            is_declared,
        }
    }

    pub fn version(&self) -> Option<String> {
        let version = self.elements.iter().find_map(|plugin| text_of(*plugin, "version"))?;
        Some(self.hierarchy.expanded(version))
    }

    /// The ids of the executions that run a goal.
    pub fn executions_of(&self, goal: &str) -> Vec<&'p str> {
        let has_goal = |execution: &Node| items(*execution, "goals").any(|it| it.text().map(str::trim) == Some(goal));
        let ids = self.executions().filter(has_goal).map(id).unique();
        ids.filter(|id| self.phase(id) != Some("none")).collect()
    }

    pub fn phase(&self, execution: &str) -> Option<&'p str> {
        self.executions().filter(|it| id(*it) == execution).find_map(|it| text_of(it, "phase"))
    }

    /// A setting of an execution, with known properties expanded.
    pub fn value(&self, execution: &str, name: &str) -> Option<String> {
        Some(self.expanded(self.setting(execution, name)?.text()?))
    }

    /// The items of a setting that is a list, or is separated by commas.
    pub fn list(&self, execution: &str, name: &str) -> Vec<String> {
        let nodes = self.setting(execution, name).into_iter().flat_map(|setting| setting.descendants());
        let texts = nodes.filter(Node::is_text).filter_map(|node| node.text());
        let joined = texts.map(|text| self.expanded(text)).join(",");
        joined.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect()
    }

    fn expanded(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for property in &self.properties {
            text = text.replace(&format!("${{{}}}", property.tag_name().name()), property.text().unwrap_or_default());
        }
        self.hierarchy.expanded(&text).trim().into()
    }

    fn setting(&self, execution: &str, name: &str) -> Option<Node<'p, 'l>> {
        let own = self.executions().filter(|it| id(*it) == execution);
        own.chain(self.elements.iter().copied()).find_map(|holder| child(child(holder, "configuration")?, name))
    }

    fn executions(&self) -> impl Iterator<Item = Node<'p, 'l>> {
        self.elements.iter().flat_map(|plugin| items(*plugin, "executions"))
    }
}

/// Whether a parent outside the workspace, such as Spring Boot's, may add versions and executions.
pub fn has_unknown_parent(hierarchy: &PomHierarchy) -> bool {
    hierarchy.0.last().is_some_and(|pom| child(pom.project(), "parent").is_some())
}

/// The elements in a list such as `<plugins>`.
pub fn items<'p, 'l>(parent: Node<'p, 'l>, list: &str) -> impl Iterator<Item = Node<'p, 'l>> + use<'p, 'l> {
    child(parent, list).into_iter().flat_map(|list| list.children()).filter(Node::is_element)
}

fn id<'p>(execution: Node<'p, '_>) -> &'p str {
    text_of(execution, "id").unwrap_or("default")
}
