//! The text edits that create mutants. All supported languages spell these operators the same way.
//!
//! A node may have been lowered from other syntax, as Kotlin's `in` becomes two comparisons. So each edit also checks
//! the source text that it replaces.

use std::sync::LazyLock;

use lacuna_ir::text::Span;
use lacuna_ir::{
    FileFacts, FileId, FileIr, Literal, Mark, MutantEdit, MutationKind, Node, NodeId, PrimitiveKind, SourceFile, Spans,
};
use lacuna_language::library::Operation;
use lacuna_language::probing::Probing;
use lacuna_language::rules::Keywords;
use lacuna_semantic::cases::errors;
use lacuna_semantic::resolve::{Resolver, Symbol, Ty};
use lacuna_semantic::test_model::look_up;
use regex::Regex;

static INTEGER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"-?\b\d[\d_]*").expect("a valid pattern"));

pub struct MutantEditor<'a> {
    resolver: &'a Resolver<'a>,
    file: FileId,
    source: &'a SourceFile,
    code: &'a FileIr,
    spans: &'a Spans,
    probing: Option<&'static Probing>,
    keywords: &'static Keywords,
}

impl<'a> MutantEditor<'a> {
    pub fn new(resolver: &'a Resolver<'a>, file: FileId) -> Self {
        let source = resolver.program.source(file);
        let FileFacts { code, spans } = &source.facts;
        MutantEditor {
            resolver,
            file,
            source,
            code,
            spans,
            keywords: &resolver.semantics(file).keywords,
            probing: resolver.program.language(file).probing(),
        }
    }

    pub fn is_editable(&self) -> bool {
        self.source.is_utf8 && !self.code.has_syntax_error
    }

    pub fn moved_boundary(&self, node: NodeId) -> Option<MutantEdit> {
        let swaps = [("<", "<="), ("<=", "<"), (">", ">="), (">=", ">")];
        self.swapped(node, &swaps, MutationKind::Boundary)
    }

    pub fn other_operator(&self, node: NodeId) -> Option<MutantEdit> {
        let swaps = [("+", "-"), ("-", "+"), ("*", "/"), ("/", "*"), ("%", "*"), ("//", "*")];
        self.swapped(node, &swaps, MutationKind::Arithmetic).filter(|_| self.kind_of(node) != Some(PrimitiveKind::Text))
    }

    /// Negates the condition of an `if`, or of a call such as `require`.
    pub fn negated_fork(&self, fork: NodeId) -> Option<MutantEdit> {
        match &self.code[fork] {
            &Node::If { condition, .. } => {
                let Span { start, end } = self.spans[condition];
                let is_bracket = |letter: char| letter.is_whitespace() || matches!(letter, '(' | ')');
                let before = self.source.text[..start as usize].trim_end_matches(is_bracket);
                let after = self.source.text[end as usize..].trim_start_matches(is_bracket);
                let is_written = before.ends_with("if")
                    || (before.ends_with(';') && after.starts_with('{'))
                    || after.strip_prefix('?').is_some_and(|rest| !rest.starts_with([':', '.', '?']));
                is_written.then(|| self.negated(condition))
            }
            Node::Call { args, .. } => {
                let operation = look_up(self.resolver, self.file.at(fork), |path| {
                    self.resolver.program.language(self.file).library.function(path)
                });
                self.negated_test(*args.first().filter(|_| matches!(operation, Some(Operation::Requires(_))))?)
            }
            _ => None,
        }
    }

    /// Negates a boolean expression.
    pub fn negated_test(&self, node: NodeId) -> Option<MutantEdit> {
        let compares = matches!(self.code[node], Node::Binary { op, .. } if op.is_ordering() || op.is_equality());
        let is_condition = |parent| matches!(self.code[parent], Node::If { condition, .. } if condition == node);
        let by_fork = || self.negated_fork(self.code.parent(node).filter(|&parent| is_condition(parent))?);
        (compares || self.kind_of(node) == Some(PrimitiveKind::Bool)).then(|| self.negated(node)).or_else(by_fork)
    }

    /// The expressions that a `return` or a `yield` may produce. There are none if it returns an error.
    pub fn results(&self, node: NodeId) -> Vec<NodeId> {
        let (Node::Return(Some(value)) | Node::Yield(value)) = self.code[node] else { return Vec::new() };
        match &self.code[value] {
            _ if self.is_failure(node) => Vec::new(),
            Node::Tuple(values) => values.iter().take(1).copied().collect(),
            _ => self.leaves(value),
        }
    }

    /// The expressions that may produce `value`: those in its branches if it is a conditional, and otherwise itself.
    pub fn leaves(&self, value: NodeId) -> Vec<NodeId> {
        match &self.code[value] {
            &Node::If { then, otherwise: Some(otherwise), .. } => [self.leaves(then), self.leaves(otherwise)].concat(),
            Node::Match { arms, .. } => arms.iter().flat_map(|&arm| self.leaves(arm)).collect(),
            &Node::Arm { body, .. } => self.leaves(body),
            Node::Block(statements) => statements.last().map(|&last| self.leaves(last)).unwrap_or_default(),
            _ => Vec::from_iter(self.is_value(value).then_some(value)),
        }
    }

    pub fn is_value(&self, node: NodeId) -> bool {
        let is_expression = matches!(
            self.code[node],
            Node::Literal(_)
                | Node::Name { .. }
                | Node::Member { .. }
                | Node::Index { .. }
                | Node::Call { .. }
                | Node::New { .. }
                | Node::Composite { .. }
                | Node::Template(_)
                | Node::Unary { .. }
                | Node::Binary { .. }
                | Node::Cast { .. }
                | Node::Is { .. }
                | Node::Await(_)
        );
        is_expression && self.kind_of(node) != Some(PrimitiveKind::Void)
    }

    pub fn changed_value(&self, value: NodeId) -> Option<MutantEdit> {
        let is_simple =
            matches!(self.code[value], Node::Literal(_) | Node::Name { .. } | Node::Member { .. } | Node::Call { .. });
        let text = if is_simple { self.text(value).to_owned() } else { format!("({})", self.text(value)) };
        let replacement = match (self.other_constant(value), &self.code[value], self.kind_of(value)) {
            // The literal is not in the source, like the 1 that `count++` adds.
            (_, Node::Literal(Literal::Int { .. }), _)
                if !text.starts_with(|it: char| it.is_ascii_digit() || it == '-') =>
            {
                return None;
            }
            (Some(other), ..) => other,
            (_, Node::Literal(Literal::Bool(holds)), _) => self.keywords.boolean(!holds).into(),
            (.., Some(PrimitiveKind::Bool)) => format!("{}{text}", self.keywords.not),
            (.., Some(PrimitiveKind::Int { .. } | PrimitiveKind::Float { .. } | PrimitiveKind::Number)) => {
                format!("{text} + 1")
            }
            (.., Some(PrimitiveKind::Text)) => format!("{text} + \"?\""),
            _ => return None,
        };
        Some(self.mutant(self.spans[value], replacement, MutationKind::Result))
    }

    /// A mutant that replaces a value by null. Literals and errors get none.
    pub fn lost_value(&self, value: NodeId) -> Option<MutantEdit> {
        let is_there =
            !matches!(self.code[value], Node::Literal(_)) && self.kind_of(value) != Some(PrimitiveKind::Error);
        let absent = self.probing?.absent.filter(|_| is_there && self.is_value(value))?;
        Some(self.mutant(self.spans[value], absent.into(), MutationKind::Result))
    }

    pub fn other_error(&self, node: NodeId) -> Option<MutantEdit> {
        let error = match self.code[node] {
            Node::Throw(error) if self.text(node).starts_with(self.keywords.throw) => error,
            Node::Return(Some(value)) if self.is_failure(node) => match &self.code[value] {
                Node::Tuple(values) => *values.last()?,
                _ => value,
            },
            _ => return None,
        };
        Some(self.mutant(self.spans[error], (self.probing?.other_error)(self.text(error)), MutationKind::Other))
    }

    pub fn removed_call(&self, node: NodeId) -> Option<MutantEdit> {
        let call = if let Node::Await(call) = self.code[node] { call } else { node };
        let is_statement = matches!(self.code[self.code.parent(node)?], Node::Block(_));
        (is_statement
            && matches!(self.code[call], Node::Call { .. })
            && !self.code.has_mark(node, Mark::ContextManager))
        .then(|| self.mutant(self.spans[node], self.keywords.empty_statement.into(), MutationKind::Call))
    }

    /// Mutates a limit in an annotation, a tag or a schema: moves each number up and down by one, and removes an
    /// annotation.
    pub fn moved_limit(&self, limit: Span) -> Vec<MutantEdit> {
        let text = self.source.slice(limit);
        let moves = |number: regex::Match| {
            let span = Span::new(limit.start as usize + number.start(), limit.start as usize + number.end());
            let value: Option<i128> = number.as_str().replace('_', "").parse().ok();
            let moved = value.into_iter().flat_map(|value| [value.saturating_add(1), value.saturating_sub(1)]);
            moved.map(move |moved| self.mutant(span, moved.to_string(), MutationKind::Boundary))
        };
        let removal = text.starts_with('@').then(|| self.mutant(limit, String::new(), MutationKind::Other));
        INTEGER.find_iter(text).flat_map(moves).chain(removal).collect()
    }

    fn is_failure(&self, statement: NodeId) -> bool {
        let function = self.file.at(self.code.owner(statement));
        let Node::Return(Some(value)) = self.code[statement] else { return false };
        let last = if let Node::Tuple(values) = &self.code[value] { values.last().copied() } else { Some(value) };
        errors::returns_error(self.resolver, function)
            && last.is_some_and(|last| self.code[last] != Node::Literal(Literal::Null))
    }

    /// The source text of an enum constant, changed to name another constant of the same enum.
    fn other_constant(&self, value: NodeId) -> Option<String> {
        let (Node::Member { name, .. }, Some(Symbol::Var(own))) =
            (&self.code[value], self.resolver.symbol(self.file.at(value)))
        else {
            return None;
        };
        let mut constants = self.resolver.constants(self.resolver.constant_type(own)?).into_iter();
        let other = self.resolver[constants.find(|&other| other != own)?].name;
        Some(format!("{}{other}", self.text(value).strip_suffix(name.as_str())?))
    }

    fn swapped(&self, node: NodeId, swaps: &[(&str, &str)], kind: MutationKind) -> Option<MutantEdit> {
        let Node::Binary { left, right, .. } = self.code[node] else { return None };
        let whole = self.spans[node];
        let gap = Span { start: self.spans[left].end, end: self.spans[right].start };
        let between = self.source.slice(gap);
        let written = between.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '(' | ')'));
        let (old, new) = swaps.iter().find(|swap| swap.0 == written).filter(|_| whole.contains(gap))?;
        let [before, after] =
            [Span { end: gap.start, ..whole }, Span { start: gap.end, ..whole }].map(|it| self.source.slice(it));
        Some(self.mutant(whole, format!("{before}{}{after}", between.replace(old, new)), kind))
    }

    fn negated(&self, node: NodeId) -> MutantEdit {
        self.mutant(self.spans[node], format!("{}({})", self.keywords.not, self.text(node)), MutationKind::Condition)
    }

    fn kind_of(&self, node: NodeId) -> Option<PrimitiveKind> {
        match self.resolver.ty(self.file.at(node)) {
            ty @ Ty::Instance(..) => self.resolver.underlying_of(&ty).kind(),
            // A library call that is returned has the function's declared result type.
            Ty::Unknown | Ty::Library(_)
                if self.code.parent(node).is_some_and(|it| matches!(self.code[it], Node::Return(_))) =>
            {
                self.resolver.result(self.file.at(self.code.owner(node))).kind()
            }
            ty => ty.kind(),
        }
    }

    fn text(&self, node: NodeId) -> &'a str {
        self.source.slice(self.spans[node])
    }

    fn mutant(&self, span: Span, replacement: String, kind: MutationKind) -> MutantEdit {
        MutantEdit { path: self.source.path.clone(), span, replacement, kind }
    }
}
