//! Finds the modules of a Maven reactor. A module may be anywhere, as with `<module>../core</module>`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use lacuna_language::Layout;
use oxc_resolver::PathUtil;

use crate::java::profile::maven::Pom;

/// The outermost folder whose pom includes this module. Only a build from there also builds the module's siblings.
pub fn top(layout: &Layout, module: &Path) -> PathBuf {
    let mut chain = vec![module];
    let mut current = module;
    while let Some(next) = aggregator(layout, current).filter(|folder| !chain.contains(folder)) {
        chain.push(next);
        current = next;
    }
    current.into()
}

/// A folder, and all the modules that its pom includes directly or indirectly.
pub fn members(layout: &Layout, top: &Path) -> Vec<PathBuf> {
    let mut found = BTreeSet::new();
    let mut pending = vec![top.to_owned()];
    while let Some(folder) = pending.pop() {
        if found.insert(folder.clone()) {
            pending.extend(listed_modules(layout, &folder));
        }
    }
    found.into_iter().collect()
}

/// The folder whose pom lists a module. The nearest one above the module comes before any other.
fn aggregator<'l>(layout: &'l Layout, module: &Path) -> Option<&'l Path> {
    if !layout.manifests.contains_key(&module.join("pom.xml")) {
        return None;
    }
    let name = module.file_name()?.to_str()?;
    let poms = layout.manifests.iter().filter(|(path, text)| path.ends_with("pom.xml") && text.contains("<module>"));
    let folders = poms.filter(|(_, text)| text.contains(name)).filter_map(|(path, _)| path.parent());
    let listing = folders.filter(|folder| listed_modules(layout, folder).iter().any(|listed| listed == module));
    listing.max_by_key(|folder| (module.starts_with(folder), folder.iter().count()))
}

fn listed_modules(layout: &Layout, folder: &Path) -> Vec<PathBuf> {
    let path = folder.join("pom.xml");
    let Some(pom) = layout.manifests.get(&path).and_then(|text| Pom::parse(&path, text).ok()) else {
        return Vec::new();
    };
    let names = pom.document.descendants().filter(|node| node.has_tag_name("module")).filter_map(|node| node.text());
    let folders = names.map(|name| folder.normalize_with(name.trim().trim_end_matches("pom.xml")));
    folders.filter(|module| layout.manifests.contains_key(&module.join("pom.xml"))).collect()
}
