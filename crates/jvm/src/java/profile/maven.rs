//! Reads a `pom.xml`, with the parents and the sibling modules that the workspace has.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_language::Layout;
use lacuna_language::profile::{Build, Dependency};
use oxc_resolver::PathUtil;
use regex::{Captures, Regex};
use roxmltree::{Document, Node, ParsingOptions};

use super::libraries::works_at_run_time;
use super::{oldest_release, unpack_starters};

static PROPERTY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{([^}]+)\}").expect("a valid pattern"));
/// The elements that may name the Java release.
const RELEASE_SETTINGS: [&str; 6] =
    ["maven.compiler.release", "maven.compiler.source", "java.version", "jdk.version", "release", "source"];
/// A property's value may refer to other properties. Such references are expanded to this depth.
const MAX_INDIRECTIONS: usize = 4;

pub struct Pom<'l> {
    pub path: &'l Path,
    pub document: Document<'l>,
}

/// Reads a module's Maven build, or returns `None` if its folder has no `pom.xml`.
pub fn read(layout: &Layout, root: &Path) -> Option<Build> {
    let (path, text) = layout.manifests.get_key_value(&root.join("pom.xml"))?;
    let mut build = Build { tool: Some("Maven"), ..Build::default() };
    let hierarchy = match Pom::parse(path, text) {
        Ok(pom) => PomHierarchy::of(layout, pom, &mut build.problems),
        Err(problem) => return Some(Build { problems: vec![problem], ..build }),
    };
    let is_for_tests =
        |declared: &Node| text_of(*declared, "scope") != Some("runtime") || is_used_at_run_time(*declared);
    let declared = hierarchy.dependencies().filter(|it| is_for_tests(&it.1)).collect_vec();
    build.dependencies = declared.iter().filter_map(|&(pom, node)| hierarchy.dependency(pom, node)).collect();

    for sibling in declared.iter().filter_map(|it| Pom::find(layout, text_of(it.1, "artifactId")?)) {
        let sibling = PomHierarchy::of(layout, sibling, &mut Vec::new());
        let passed_on = sibling.dependencies().filter(|&(_, node)| {
            text_of(node, "scope").is_none_or(|scope| scope == "compile") && text_of(node, "optional") != Some("true")
        });
        build.dependencies.extend(passed_on.filter_map(|(pom, node)| sibling.dependency(pom, node)));
    }
    for pom in &hierarchy.0 {
        let is_managed = |node: &Node| node.ancestors().any(|outer| outer.has_tag_name("pluginManagement"));
        let plugins = pom.document.descendants().filter(|node| node.has_tag_name("plugin") && !is_managed(node));
        // The parent's version is also the version of a framework's starters.
        let named = plugins.chain(child(pom.project(), "parent"));
        build.dependencies.extend(named.filter_map(|node| hierarchy.dependency(pom, node)));
    }
    unpack_starters(&mut build.dependencies, |starter, part| {
        let own = declared.iter().filter(|it| text_of(it.1, "artifactId") == Some(starter));
        let mut exclusions = own.flat_map(|it| child(it.1, "exclusions")).flat_map(|list| list.children());
        exclusions.any(|exclusion| text_of(exclusion, "artifactId") == Some(part))
    });

    build.language_version = hierarchy.0.iter().find_map(|pom| {
        let settings = pom.document.descendants().filter(|node| RELEASE_SETTINGS.contains(&node.tag_name().name()));
        oldest_release(settings.filter_map(|node| Some(hierarchy.expanded(node.text()?))))
    });
    let test_folder = hierarchy.0.iter().find_map(|pom| text_of(child(pom.project(), "build")?, "testSourceDirectory"));
    build.test_roots.extend(test_folder.map(|folder| {
        root.normalize_with(hierarchy.expanded(&folder.replace("${project.basedir}", ".").replace("${basedir}", ".")))
    }));
    Some(build)
}

impl<'l> Pom<'l> {
    pub fn parse(path: &'l Path, text: &'l str) -> Result<Self, (PathBuf, String)> {
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        let document = Document::parse_with_options(text.trim_start(), options);
        document.map(|document| Pom { path, document }).map_err(|error| (path.into(), format!("not XML: {error}")))
    }

    /// Finds the POM of an artifact in the workspace.
    fn find(layout: &'l Layout, artifact: &str) -> Option<Self> {
        let poms =
            layout.manifests.iter().filter(|(path, text)| path.ends_with("pom.xml") && may_declare(text, artifact));
        poms.filter_map(|(path, text)| Pom::parse(path, text).ok()).find(|pom| pom.artifact() == Some(artifact))
    }

    pub fn project(&self) -> Node<'_, 'l> {
        self.document.root_element()
    }

    fn artifact(&self) -> Option<&str> {
        text_of(self.project(), "artifactId")
    }

    /// The `<project>` element, and its profiles that are active by default.
    pub fn active_parts(&self) -> impl Iterator<Item = Node<'_, 'l>> {
        let profiles = child(self.project(), "profiles").into_iter().flat_map(|list| list.children());
        let is_active = |profile: &Node| {
            child(*profile, "activation").and_then(|it| text_of(it, "activeByDefault")) == Some("true")
        };
        [self.project()].into_iter().chain(profiles.filter(is_active))
    }
}

/// Whether a POM's text may be that of `artifact`, judging by the text before its dependencies, where a project names
/// itself. This quick check avoids parsing every POM for every dependency.
fn may_declare(pom: &str, artifact: &str) -> bool {
    pom.split("<dependencies>").next().is_some_and(|head| head.contains(artifact))
}

/// A POM and its parents, nearest first.
pub struct PomHierarchy<'l>(pub Vec<Pom<'l>>);

impl<'l> PomHierarchy<'l> {
    /// Reads a module's POM and its parents, or returns `None` if the module's folder has no valid `pom.xml`.
    pub fn at(layout: &'l Layout, module: &Path) -> Option<Self> {
        let (path, text) = layout.manifests.get_key_value(&module.join("pom.xml"))?;
        Some(PomHierarchy::of(layout, Pom::parse(path, text).ok()?, &mut Vec::new()))
    }

    fn of(layout: &'l Layout, pom: Pom<'l>, problems: &mut Vec<(PathBuf, String)>) -> Self {
        let mut poms = vec![pom];
        while let Some(last) = poms.last()
            && let Some(declared) = child(last.project(), "parent")
            && let Some(artifact) = text_of(declared, "artifactId")
        {
            let place = last.path.with_file_name("").normalize_with(text_of(declared, "relativePath").unwrap_or(".."));
            let beside =
                layout.manifests.get_key_value(&place).or(layout.manifests.get_key_value(&place.join("pom.xml")));
            let beside = beside.and_then(|(path, text)| Pom::parse(path, text).map_err(|it| problems.push(it)).ok());
            match beside.filter(|pom| pom.artifact() == Some(artifact)).or_else(|| Pom::find(layout, artifact)) {
                Some(parent) if poms.iter().all(|known| known.path != parent.path) => poms.push(parent),
                _ => break,
            }
        }
        PomHierarchy(poms)
    }

    fn dependencies(&self) -> impl Iterator<Item = (&Pom<'l>, Node<'_, 'l>)> {
        self.0.iter().flat_map(|pom| {
            let lists = pom.active_parts().filter_map(|part| child(part, "dependencies"));
            lists.flat_map(|list| list.children()).filter(Node::is_element).map(move |node| (pom, node))
        })
    }

    fn dependency(&self, pom: &Pom, declared: Node) -> Option<Dependency> {
        let artifact = text_of(declared, "artifactId")?;
        let managed = || {
            let lists =
                self.0.iter().filter_map(|pom| child(child(pom.project(), "dependencyManagement")?, "dependencies"));
            let mut entries = lists.flat_map(|list| list.children());
            entries.find(|entry| text_of(*entry, "artifactId") == Some(artifact)).and_then(|it| text_of(it, "version"))
        };
        let version =
            text_of(declared, "version").map(|own| self.expanded(own)).or_else(|| Some(self.expanded(managed()?)));
        Some(Dependency::new(&self.expanded(artifact), version.as_deref(), pom.path))
    }

    /// Replaces the references to known properties in a text with their values.
    pub fn expanded(&self, text: &str) -> String {
        let value = |reference: &Captures| {
            let mut lists = self.0.iter().flat_map(Pom::active_parts).filter_map(|part| child(part, "properties"));
            lists.find_map(|list| text_of(list, &reference[1])).unwrap_or(&reference[0]).to_owned()
        };
        (0..MAX_INDIRECTIONS).fold(text.trim().to_owned(), |text, _| PROPERTY.replace_all(&text, value).into_owned())
    }
}

fn is_used_at_run_time(declared: Node) -> bool {
    text_of(declared, "artifactId").is_some_and(works_at_run_time)
}

pub fn child<'d, 'l>(parent: Node<'d, 'l>, name: &str) -> Option<Node<'d, 'l>> {
    parent.children().find(|node| node.has_tag_name(name))
}

pub fn text_of<'d>(parent: Node<'d, '_>, name: &str) -> Option<&'d str> {
    child(parent, name)?.text().map(str::trim)
}
