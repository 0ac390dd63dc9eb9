//! Tests that are declared by a call, as with `it("…", () => …)` and `t.Run("…", func…)`.

use lacuna_ir::{BinaryOp, FileIr, FuncId, FunctionKind, Literal, Node, NodeId, sym};
use lacuna_language::testing::{Mode, Part};

use super::{Finder, Fixture, Switch, TestCase, look_up};
use crate::resolve::{Ty, alternatives};

/// The title of a declaring call, and the arguments after it. The title is the first argument, or else is in the
/// receiver, as in `"name" { … }` and `test("name").config(…) { … }`, or in the options, as in `test({ name, fn })`.
pub fn title(code: &FileIr, call: NodeId) -> Option<(NodeId, &[NodeId])> {
    let args = code.arguments(call);
    let (&first, rest) = args.split_first()?;
    if let Some(name) = option_value(code, first, "name") {
        return Some((name, args));
    }
    match code.receiver(call).filter(|_| matches!(code[first], Node::Function(_) | Node::Entry { .. })) {
        Some(text) if matches!(code[text], Node::Literal(_) | Node::Template(_)) => Some((text, args)),
        Some(named) if let &[title] = code.arguments(named) => Some((title, args)),
        _ => Some((code.unnamed(first), rest)),
    }
}

/// The value that an object literal has under a key.
fn option_value(code: &FileIr, options: NodeId, name: &str) -> Option<NodeId> {
    let Node::Composite { ty: None, items, .. } = &code[options] else { return None };
    items.iter().find_map(|&item| match code[item] {
        Node::Entry { key, value } if code[key].as_text() == Some(name) => Some(value),
        _ => None,
    })
}

pub(super) fn is_option(code: &FileIr, node: NodeId) -> bool {
    code.ancestors(node).nth(1).is_some_and(|options| matches!(code[options], Node::Composite { .. }))
}

impl Finder<'_, '_> {
    pub(super) fn find_declarations(&mut self) {
        for call in self.code.node_ids() {
            let Node::Call { callee, args } = &self.code[call] else { continue };
            let declared = look_up(self.resolver, self.file.at(call), self.testing.declaration);
            if let Some((part, mode)) = declared.or_else(|| self.chosen_at_run_time(*callee)) {
                self.declare(call, part, mode, args);
            }
        }
    }

    /// The declaration in `(onCi ? it : it.skip)(…)`. It is conditional, so it counts as neither skipped nor focused.
    fn chosen_at_run_time(&self, callee: NodeId) -> Option<(Part, Mode)> {
        let Ty::Union(options) = self.resolver.ty(self.file.at(callee)) else { return None };
        let Ty::Library(path) = options[0] else { return None };
        alternatives(path).iter().find_map(|path| (self.testing.declaration)(path)).map(|(part, _)| (part, Mode::Runs))
    }

    fn declare(&mut self, call: NodeId, part: Part, mode: Mode, args: &[NodeId]) {
        let mut candidates = args.iter().map(|&arg| option_value(self.code, arg, "fn").unwrap_or(arg));
        let body = candidates.find_map(|arg| match self.resolver.ty(self.file.at(arg)) {
            Ty::Function(function) if function.file == self.file => Some(function.id),
            _ => None,
        });
        if let Part::Hook(hook) = part {
            self.suite.fixtures.extend(body.map(|function| Fixture { function, hook }));
            return;
        }
        // Inside a test, `test.skip(condition, "why")` declares nothing.
        let Some((first, rest)) = title(self.code, call) else { return };
        let is_row = part == Part::Suite && !rest.is_empty();
        let has_no_body = !is_row && rest.iter().all(|&arg| self.resolver.ty(self.file.at(arg)).kind().is_some());
        let name = match self.code[first] {
            // Deno and node:test name a test after its function.
            Node::Function(function) if !self.code[function].name.is_empty() => self.code[function].name.to_string(),
            Node::Function(_) => return,
            _ if has_no_body => return,
            _ => self.name(first),
        };
        let marked = self.testing.name_marks.iter().find(|mark| name.starts_with(mark.0)).map(|mark| (mark.1, first));
        let (mode, marker) = rest.iter().find_map(|&arg| self.option(arg)).or(marked).unwrap_or((mode, call));
        if matches!(mode, Mode::Skipped | Mode::Focused) {
            self.suite.switches.push(Switch { mode, marker, name: name.clone() });
        }
        if mode == Mode::Skipped {
            let written_here =
                args.iter().flat_map(|&arg| self.code.descendants(arg)).filter_map(|node| match self.code[node] {
                    Node::Function(function) => Some(function),
                    _ => None,
                });
            self.suite.dormant.extend(written_here);
        }
        let is_shared = |&body: &FuncId| self.code[body].kind != FunctionKind::Lambda && mode == Mode::Skipped;
        if let Some(body) = body.filter(|body| part == Part::Test && !is_shared(body)) {
            self.suite.tests.push(TestCase { body, name, call: Some(call), mode, is_group: false, defect: None });
        }
    }

    /// The mode that an option such as `{ skip: true }` or `{ skip: "why" }` sets. A computed value is a condition, and
    /// sets none.
    fn option(&self, options: NodeId) -> Option<(Mode, NodeId)> {
        let modes = [
            ("skip", Mode::Skipped),
            ("ignore", Mode::Skipped),
            ("only", Mode::Focused),
            ("todo", Mode::Todo),
            ("fails", Mode::ExpectsFailure),
        ];
        if let Node::Entry { key, value } = self.code[options] {
            let is_off =
                self.code[key].as_text() == Some("enabled") && self.code[value] == Node::Literal(Literal::Bool(false));
            return is_off.then_some((Mode::Skipped, options));
        }
        // Ginkgo sets the mode with a decorator argument.
        if let Ty::Library(path) = self.resolver.ty(self.file.at(options))
            && path.contains("onsi/ginkgo")
        {
            let decorators = [(".Pending", Mode::Skipped), (".Focus", Mode::Focused)];
            return decorators.into_iter().find(|(end, _)| path.ends_with(end)).map(|(_, mode)| (mode, options));
        }
        modes.into_iter().find_map(|(key, mode)| {
            let value = self.resolver.entry(self.file.at(options), sym(key))?.id;
            let is_set = matches!(self.code[value], Node::Literal(Literal::Bool(true) | Literal::Text(_)));
            is_set.then_some((mode, self.code.parent(value)?))
        })
    }

    /// The text of a title. The computed parts of it are replaced by `…`.
    fn name(&self, node: NodeId) -> String {
        match &self.code[node] {
            Node::Literal(Literal::Text(text)) => text.to_string(),
            Node::Template(parts) => parts.iter().map(|&part| self.name(part)).collect(),
            &Node::Binary { op: BinaryOp::Add, left, right } => self.name(left) + &self.name(right),
            _ => "…".to_owned(),
        }
    }
}
