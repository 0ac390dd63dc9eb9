use crate::model::{Builder, FileFacts};
use crate::syntax::Tree;

pub fn lower(tree: &Tree) -> FileFacts {
    Builder::new(false, tree.root().span()).finish(Vec::new())
}
