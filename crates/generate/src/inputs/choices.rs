//! The positions of the values in a call, and what a search can ask for at each.

use std::hash::BuildHasher;
use std::rc::Rc;

use lacuna_ir::{FuncKey, Sym};
use lacuna_semantic::resolve::{Ty, Variant};
use rustc_hash::FxBuildHasher;

use crate::executor::Usage;

const MAX_ARGUMENTS: usize = 8;

/// The position of a value in a call, such as "the second argument of the receiver's constructor".
///
/// A slot is a hash of the steps that lead to the value. Two slots can be joined, so the choices that satisfy a
/// constructor can be reused wherever that constructor is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot {
    offset: u64,
    scale: u64,
}

impl Slot {
    pub(super) const CALL: Slot = Slot { offset: 0, scale: 1 };
    pub const RECEIVER: Slot = Slot::CALL.part(1 << 20);

    /// The slot of an argument of the call under test.
    pub const fn argument(position: usize) -> Slot {
        Slot::CALL.part(position)
    }

    /// Whether this is the slot of one of the first arguments of the call under test.
    pub fn is_argument(self) -> bool {
        (0..MAX_ARGUMENTS).any(|position| Slot::argument(position) == self)
    }

    /// The slot of an argument, field or element of the value in this slot.
    pub const fn part(self, position: usize) -> Slot {
        self.join(Slot { offset: (position as u64).wrapping_add(7), scale: 0x9e37_79b9_7f4a_7c15 })
    }

    /// The slot that `inner` denotes when its steps start from this slot.
    pub(super) const fn join(self, inner: Slot) -> Slot {
        let offset = self.offset.wrapping_mul(inner.scale).wrapping_add(inner.offset);
        Slot { offset, scale: self.scale.wrapping_mul(inner.scale) }
    }

    pub fn addition(self, addition: &Addition) -> Slot {
        self.part(match *addition {
            Addition::Stub { name, .. } | Addition::Set(name) | Addition::Build(name) | Addition::Inject(name) => {
                FxBuildHasher.hash_one(name.as_str())
            }
            Addition::Call(method, turn) => FxBuildHasher.hash_one((method, turn)),
        } as usize)
    }
}

/// A set-up step that is applied to an object after it is constructed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Addition {
    /// A stub for a member of a mock. `is_call` says whether the code calls the member or only reads it.
    Stub { name: Sym, is_call: bool },
    /// A call of a method. The number counts the earlier calls of the same method.
    Call(FuncKey, usize),
    /// An assignment to a field.
    Set(Sym),
    /// A call of the builder's method for this field, while the object is built.
    Build(Sym),
    /// An assignment to a field that only a dependency injection container, or reflection, can set.
    Inject(Sym),
}

impl Addition {
    /// The slot and the choice that apply this step to the object in the slot `object`.
    pub fn to(self, object: Slot) -> (Slot, Choice) {
        (object.addition(&self), Choice::Adds(object, self))
    }
}

/// What the search wants in a slot, in place of the simplest value.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    Integer(i128),
    Float(f64),
    Text(Rc<str>),
    Length(usize),
    Variant(Variant),
    /// A value of this subtype. The number, if given, selects one of the subtype's constructions by its position.
    Subtype(Ty, Option<usize>),
    /// No value. This is `null` if `is_null` is set and the type allows it, and otherwise whatever stands for no value,
    /// such as `undefined` or an empty optional.
    Absent {
        is_null: bool,
    },
    /// Any value that is not absent. The number, if given, selects one of the type's constructions by its position.
    Present(Option<usize>),
    /// A set-up step for the object in this slot.
    Adds(Slot, Addition),
    /// The construction at this position among those of the slot's type.
    Construction(usize),
    /// A value that is not absent, if one can be built. The code reads it, so a scenario should not leave it out.
    Wanted,
    /// A string that matches this regular expression, and differs from the other inputs if it can.
    Matching(Rc<str>),
    /// The set-up step that would be in this slot is not taken.
    Omitted,
    /// A typical value that differs from the one which the slot would get.
    Another,
    /// The library's constant at this path, such as a sentinel error.
    LibraryConstant(Sym),
    /// The code uses the value in this way. The choice stands in the value's [`Slot::usage`].
    Used(Usage),
    /// The stub in the slot fails with an error of this type.
    Fails(Ty),
    /// The very object that the method under test is called on.
    Receiver,
    /// A second object that is built as the receiver is, from the same values.
    LikeReceiver,
}

pub type Choices = std::collections::BTreeMap<Slot, Choice>;
