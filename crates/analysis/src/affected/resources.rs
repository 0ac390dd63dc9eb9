//! Finds the classes and members that are named in resources, such as service lists, bean definitions and templates.

use std::path::{Path, PathBuf};

use heck::ToLowerCamelCase;
use itertools::Itertools;
use lacuna_ir::{FileId, Parent};
use lacuna_semantic::resolve::Program;
use rustc_hash::{FxHashMap, FxHashSet};

/// A text file that a program may load while it runs.
pub struct Resource {
    pub path: PathBuf,
    pub text: String,
}

#[derive(Default)]
pub struct NamedInResources<'a> {
    /// Each source file whose class is named by its qualified name, with the resource that names it.
    pub classes: Vec<(FileId, &'a Path)>,
    /// The words that follow a dot, as in `${order.total}` and `{{.Total}}`.
    members: FxHashSet<&'a str>,
}

impl<'a> NamedInResources<'a> {
    pub fn find(program: &Program, resources: &'a [Resource]) -> Self {
        let declared = classes_by_name(program);
        let mut named = NamedInResources::default();
        for resource in resources {
            let words = resource.text.split(|it: char| !it.is_alphanumeric() && !matches!(it, '_' | '.'));
            for word in words.filter(|word| word.contains('.')) {
                named.members.extend(word.split('.').skip(1));
                // The word may continue after the class's name, as in `a.B.member`, so each prefix that ends at a dot
                // is tried.
                let starts = word.match_indices('.').map(|(end, _)| &word[..end]).chain([word]);
                let files = starts.filter_map(|start| declared.get(start)).flatten();
                named.classes.extend(files.map(|&file| (file, resource.path.as_path())));
            }
        }
        named.classes = named.classes.into_iter().unique().collect();
        named
    }

    /// Whether a resource may refer to a method. A template refers to `getTotal` as `total`.
    pub fn has_member(&self, name: &str) -> bool {
        let property = name.strip_prefix("get").or_else(|| name.strip_prefix("is")).unwrap_or(name);
        self.members.contains(name) || self.members.contains(&*property.to_lower_camel_case())
    }
}

fn classes_by_name(program: &Program) -> FxHashMap<String, Vec<FileId>> {
    let mut declared: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for file in program.file_ids().filter(|&file| program.language(file).semantics.dotted_packages) {
        let code = program.code(file);
        let Some(package) = code.package else { continue };
        for class in code.types.iter().filter(|class| class.parent == Parent::TOP_LEVEL) {
            declared.entry(format!("{package}.{}", class.name)).or_default().push(file);
        }
    }
    declared
}
