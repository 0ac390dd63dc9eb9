//! Indexes into one file's tables, and keys that make them unique in a workspace.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(FileId, FuncId, TypeId, VarId);

/// The index of a node in its file. It is stored plus one, so that `Option<NodeId>` takes no extra room, which makes
/// every node a quarter smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NodeId(NonZeroU32);

impl NodeId {
    pub fn at(index: usize) -> Self {
        NodeId(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl FuncId {
    /// The function that holds a file's top-level code.
    pub const TOP_LEVEL: FuncId = FuncId(0);
}

impl FileId {
    pub fn at<Id>(self, id: Id) -> Key<Id> {
        Key { file: self, id }
    }
}

/// An id together with its file, which makes it unique in the workspace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key<Id> {
    pub file: FileId,
    pub id: Id,
}

impl<Id> Key<Id> {
    /// The key of another id in the same file.
    pub fn to<Other>(self, id: Other) -> Key<Other> {
        self.file.at(id)
    }
}

pub type NodeKey = Key<NodeId>;
pub type FuncKey = Key<FuncId>;
pub type TypeKey = Key<TypeId>;
pub type VarKey = Key<VarId>;

/// Identifies a node by its function and its position among that function's nodes. Unlike a [`NodeId`], an anchor stays
/// valid when other functions are edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Anchor(pub(super) FuncId, pub(super) u32);
