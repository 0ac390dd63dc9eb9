//! Indexes into one file's tables, and keys that make them unique in a workspace.

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(FileId, NodeId, FuncId, TypeId, VarId);

impl FuncId {
    /// The function that holds a file's top-level code.
    pub const TOP_LEVEL: FuncId = FuncId(0);
}

impl FileId {
    pub fn at<Id>(self, id: Id) -> Key<Id> {
        Key { file: self, id }
    }
}

/// Something in a particular file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key<Id> {
    pub file: FileId,
    pub id: Id,
}

impl<Id> Key<Id> {
    /// Something else in the same file.
    pub fn to<Other>(self, id: Other) -> Key<Other> {
        self.file.at(id)
    }
}

pub type NodeKey = Key<NodeId>;
pub type FuncKey = Key<FuncId>;
pub type TypeKey = Key<TypeId>;
pub type VarKey = Key<VarId>;
