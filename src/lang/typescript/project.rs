use std::path::{Path, PathBuf};

use crate::lang::{ImportTarget, Layout, Project};
use crate::model::{Code, Role, Sym};

pub fn is_manifest(_name: &str) -> bool {
    false
}

pub fn read(_layout: &Layout) -> Box<dyn Project> {
    Box::new(Flat)
}

struct Flat;

impl Project for Flat {
    fn role(&self, _path: &Path, _code: &Code) -> Role {
        Role::Production
    }

    fn package(&self, _path: &Path, code: &Code) -> Option<Sym> {
        code.package
    }

    fn resolve(&self, _from: &Path, specifier: Sym) -> ImportTarget {
        ImportTarget::Package(specifier)
    }

    fn module_root(&self, path: &Path) -> PathBuf {
        path.with_file_name("")
    }
}
