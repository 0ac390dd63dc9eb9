//! Quick fixes, one a file, worked out only when one finding is asked about. Where a mend is not certain there is none.

mod attempt;
mod call;
mod columns;
mod fold;
mod ignore;
mod make_discoverable;
mod unfocus;
mod wait;

use lacuna_ir::text::Span;
use lacuna_ir::{FileId, FileIr, Finding, Fix, FuncId, Node, NodeId, Spans, Sym};
use lacuna_language::fixes::{FixSyntax, Patch};
use lacuna_language::testing::Marker;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Program, Resolver, alternatives};
use lacuna_semantic::test_model::{self, Assertion, Assertions, Effect, Suite};

/// Fills the patch, and gives the title.
type MakeFix = fn(&Scene, &mut Patch) -> Option<String>;

const FIXES: [(&str, MakeFix); 6] = [
    ("copy-paste", fold::mend),
    ("focused-test", unfocus::mend),
    ("incomplete-assertion", call::mend),
    ("incomplete-assertion", wait::mend),
    ("never-run", make_discoverable::mend),
    ("swallowed-failure", attempt::mend),
];

/// A finding, and what is known of its file.
struct Scene<'a> {
    at: Span,
    file: FileId,
    code: &'a FileIr,
    spans: &'a Spans,
    suite: &'a Suite,
    resolver: &'a Resolver<'a>,
    assertions: Assertions<'a, 'a>,
    /// `None` if the language has no writer.
    fixes: Option<&'static dyn FixSyntax>,
}

/// The best first.
pub fn of(program: &Program, index: &Index, file: FileId, finding: &Finding) -> Vec<Fix> {
    let resolver = Resolver::new(program);
    let scene = Scene {
        at: finding.span,
        file,
        code: program.code(file),
        spans: program.spans(file),
        suite: index.suite(file),
        resolver: &resolver,
        assertions: Assertions::new(&resolver),
        fixes: program.language(file).writer.as_ref().map(|writer| writer.fixes),
    };
    let fix = |is_mend: bool, fill: &dyn Fn(&mut Patch) -> Option<String>| {
        let mut patch = Patch::new(program, program.source(file));
        Some(Fix { title: fill(&mut patch)?, edits: patch.into_edits(), is_mend })
    };
    let fixes = FIXES.iter().filter(|(code, _)| *code == finding.code && !scene.code.has_syntax_error);
    let fixes = fixes.filter_map(|(_, mend)| fix(true, &|patch| mend(&scene, patch)));
    fixes.chain(fix(false, &|patch| ignore::silence(patch, finding))).collect()
}

impl Scene<'_> {
    /// The assertion that the finding is on, if it has this effect.
    fn marked_assertion(&self, effect: Effect) -> Option<Assertion> {
        let is_marked = |node: NodeId| self.spans[node].start == self.at.start;
        let function = self.code.owner(self.code.node_ids().find(|&node| is_marked(node))?);
        let assertions = self.assertions.of(self.file.at(function));
        assertions.iter().find(|it| it.through.is_none() && it.effect == effect && is_marked(it.at.id)).cloned()
    }

    /// The library annotation that makes a function a test.
    fn marker_of(&self, function: FuncId) -> Option<Sym> {
        let markers = test_model::markers(self.resolver, self.file, &self.code[function].annotations);
        let (_, annotation) = markers.into_iter().find(|marker| matches!(marker.0, Marker::Test { .. }))?;
        let table = test_model::testing(self.resolver, self.file).annotation;
        let paths = self.resolver.library_annotations(self.file.at(annotation)).into_iter().flat_map(alternatives);
        paths.into_iter().find(|path| matches!(table(path), Some(Marker::Test { .. })))
    }

    /// Whether the file's package has a function or a global of this name.
    fn is_declared(&self, name: &str) -> bool {
        let program = self.resolver.program;
        let package = program.package_of(self.file).and_then(|name| program.package(name));
        let neighbours = package.into_iter().flat_map(|package| &package.files).map(|&file| program.code(file));
        self.code.functions.iter().any(|function| function.name == name)
            || neighbours.flat_map(|code| &code.globals).any(|global| global.0 == name)
    }

    /// Whether code in the file uses a function's name.
    fn is_mentioned(&self, function: FuncId) -> bool {
        let name = self.code[function].name;
        self.code.nodes.iter().any(|node| node.last_name() == Some(name))
    }

    fn statements(&self, block: NodeId) -> Option<&[NodeId]> {
        if let Node::Block(statements) = &self.code[block] { Some(statements) } else { None }
    }
}
