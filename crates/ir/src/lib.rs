//! The plain data that all of Lacuna's crates share: positions in text, the lowered code of a file, findings, test
//! plans and the results of runs.
//!
//! A language's front end lowers each source file to a [`FileIr`], whose few dozen kinds of [`Node`] are the same for
//! all languages. Nothing in this crate knows a grammar, a protocol or the disk.

mod builder;
mod code;
mod declarations;
mod evidence;
pub mod exchange;
mod finding;
mod fingerprint;
mod generation;
mod ids;
mod layer;
mod layered;
mod lazy;
mod marks;
mod node;
mod plan;
mod probe;
mod profile;
mod reason;
mod report;
mod requirement;
mod run;
pub mod scenario;
mod source;
pub mod techniques;
pub mod text;
mod types;

pub use builder::Builder;
pub use code::{Bodies, DeclSpan, FileFacts, FileIr, Spans};
pub use declarations::{
    Binding, Export, Function, FunctionKind, Import, ImportKind, Modifiers, Origin, Parent, Step, TypeDecl, TypeKind,
    Var, Visibility,
};
pub use evidence::{Counterparts, Landmark, ReachingTest, TestedFunction};
pub use finding::{Finding, Fix, Severity};
pub use fingerprint::{Fingerprint, FunctionFingerprint};
pub use generation::{
    DRAFT_MARKER, Generated, GenerationRequest, LeftOut, Offer, Target, TestFileEdit, TestKind, TestSite, WrittenTest,
};
pub use ids::{Anchor, FileId, FuncId, FuncKey, Key, NodeId, NodeKey, TypeId, TypeKey, VarId, VarKey};
pub use layer::Layer;
pub use layered::{Harness, Helper, HttpRequest, JsonMapper, Plugins, Principal, Stage};
pub use lazy::Lazy;
pub use marks::Mark;
pub use node::{BinaryOp, Jump, Literal, Node, Nodes, Shape, UnaryOp};
pub use plan::{
    Column, Expectation, FakeMethod, Home, Named, PlanType, Preparation, Range, Rejection, Row, Subject, Term, TestPlan,
};
pub use probe::{CodePoints, Observation, ObservedFields, ObservedValue, PROBE_MARKER, ProbeResult};
pub use profile::{Habit, Library, Profile, Purpose, is_at_least};
pub use reason::{Obstacle, Reason};
pub use report::{
    FileCoverage, FileReport, FunctionCount, LineCount, Measurement, Mutant, MutantChange, MutantStatus, MutationKind,
    Removals, Report, Share, Stamp, Stamps, Survivor, ToolQuirks,
};
pub use requirement::{Clause, Drafted, Example, Requirement, SpecRequest};
pub use run::{MutantEdit, TestId, TestResult, Verdict};
pub use source::{LanguageId, MAX_FILE_BYTES, Role, SourceFile};
pub use types::{Primitive, PrimitiveKind, TypeParam, TypeRef};

/// An interned name: `Copy`, compared by pointer, and usable as a `&str`.
pub type Sym = ustr::Ustr;

pub fn sym(name: &str) -> Sym {
    ustr::ustr(name)
}

/// Releases a list's spare memory. `shrink_to_fit` is not enough, because the allocator keeps a block that stays half
/// full.
pub fn trim<T>(list: &mut Vec<T>) {
    if list.capacity() > list.len() {
        let mut exact = Vec::with_capacity(list.len());
        exact.append(list);
        *list = exact;
    }
}
