//! Quick fixes for findings.
//!
//! Each fix has its own file, and is computed only when the editor asks about one finding. A fix decides *what* to
//! change, in the same way for all languages, and the language's [`FixSyntax`] writes the new source. A fix that is not
//! certain to be correct is not offered.

mod await_assertion;
mod call_matcher;
mod columns;
mod expect_failure;
mod fold;
mod ignore;
mod make_discoverable;
mod unfocus;

use lacuna_ir::text::Span;
use lacuna_ir::{FileId, FileIr, Finding, Fix, FuncId, Node, NodeId, Spans, Sym};
use lacuna_language::fixes::{FixSyntax, Patch};
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Program, Resolver};
use lacuna_semantic::test_model::{self, Assertion, Assertions, Effect, Suite};

/// Adds a fix's edits to the patch and returns the fix's title, or returns `None` if the fix does not apply.
type MakeFix = fn(&FixContext, &mut Patch) -> Option<String>;

/// The fixes, each with the code of the rule whose findings it repairs.
const FIXES: [(&str, MakeFix); 6] = [
    ("copy-paste", fold::fix),
    ("focused-test", unfocus::fix),
    ("incomplete-assertion", call_matcher::fix),
    ("incomplete-assertion", await_assertion::fix),
    ("never-run", make_discoverable::fix),
    ("swallowed-failure", expect_failure::fix),
];

/// Whether a finding's repair may be made without the user choosing it. Folding copies into a table is right, but
/// rewrites tests that work.
pub fn is_automatic(finding: &Finding) -> bool {
    finding.code != "copy-paste" && FIXES.iter().any(|(code, _)| *code == finding.code)
}

/// The input of a fix: the position of a finding, and what is known about its file.
struct FixContext<'a> {
    /// The span of the finding.
    at: Span,
    file: FileId,
    code: &'a FileIr,
    spans: &'a Spans,
    suite: &'a Suite,
    resolver: &'a Resolver<'a>,
    assertions: Assertions<'a, 'a>,
    /// Writes the source of fixes in the file's language. `None` if the language has no writer.
    fixes: Option<&'static dyn FixSyntax>,
}

/// Returns the fixes for a finding. Repairs come first, and the ignore comment comes last.
pub fn of(program: &Program, index: &Index, file: FileId, finding: &Finding) -> Vec<Fix> {
    let resolver = Resolver::new(program);
    let context = FixContext {
        at: finding.span,
        file,
        code: program.code(file),
        spans: program.spans(file),
        suite: index.suite(file),
        resolver: &resolver,
        assertions: Assertions::new(&resolver),
        fixes: program.language(file).writer.as_ref().map(|writer| writer.fixes),
    };
    let build = |is_repair: bool, fill: &dyn Fn(&mut Patch) -> Option<String>| {
        let mut patch = Patch::new(program, program.source(file));
        Some(Fix { title: fill(&mut patch)?, edits: patch.into_edits(), is_repair })
    };
    let fixes = FIXES.iter().filter(|(code, _)| *code == finding.code && !context.code.has_syntax_error);
    let fixes = fixes.filter_map(|(_, fix)| build(true, &|patch| fix(&context, patch)));
    fixes.chain(build(false, &|patch| ignore::silence(patch, finding))).collect()
}

impl FixContext<'_> {
    /// The assertion that the finding is on, if it has this effect.
    fn marked_assertion(&self, effect: Effect) -> Option<Assertion> {
        let is_marked = |node: NodeId| self.spans[node].start == self.at.start;
        let function = self.code.owner(self.code.node_ids().find(|&node| is_marked(node))?);
        let assertions = self.assertions.of(self.file.at(function));
        assertions.iter().find(|it| it.through.is_none() && it.effect == effect && is_marked(it.at.id)).cloned()
    }

    fn marker_of(&self, function: FuncId) -> Option<Sym> {
        test_model::test_annotation(self.resolver, self.file.at(function))
    }

    /// The names of the file's functions, and of its package's globals.
    fn declared_names(&self) -> impl Iterator<Item = Sym> {
        let program = self.resolver.program;
        let package = program.package_of(self.file).and_then(|name| program.package(name));
        let neighbours = package.into_iter().flat_map(|package| &package.files).map(|&file| program.code(file));
        let globals = neighbours.flat_map(|code| &code.globals).map(|global| global.0);
        self.code.functions.iter().map(|function| function.name).chain(globals)
    }

    /// Whether code in the file uses a function's name.
    fn is_mentioned(&self, function: FuncId) -> bool {
        let name = self.code[function].name;
        self.code.nodes().iter().any(|node| node.last_name() == Some(name))
    }

    /// The statements of a node, if the node is a block.
    fn statements(&self, block: NodeId) -> Option<&[NodeId]> {
        if let Node::Block(statements) = &self.code[block] { Some(statements) } else { None }
    }
}
