//! Reads how a test file declares one of its mocks: its type, its methods, and whether each test gets it unused.

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{Node, NodeId, Origin, SourceFile, Sym, TypeRef, VarId};
use lacuna_language::render::TestFile;

use super::style::Style;

pub struct DeclaredMock<'f> {
    file: &'f SourceFile,
    /// `None` for a mock that only a testing module holds.
    var: Option<VarId>,
    /// The object literal that lists the mock's methods. `None` if a library creates them on demand.
    literal: Option<NodeId>,
}

impl<'f> DeclaredMock<'f> {
    /// The mock at `path`, which is a variable that is visible in the suite at `scope`, or a property of one.
    pub fn find(file: &'f SourceFile, scope: Span, path: &str) -> Option<Self> {
        let mut properties = path.split('.');
        let name = properties.next()?;
        let (code, spans) = (&file.facts.code, &file.facts.spans);
        let is_visible = |var: &VarId| match code[*var].parent {
            lacuna_ir::Parent::Function(function) => {
                function == lacuna_ir::FuncId::TOP_LEVEL
                    || (spans[function].whole.start <= scope.start && scope.end <= spans[function].whole.end)
            }
            lacuna_ir::Parent::Type(_) => false,
        };
        let declared = code.node_ids().flat_map(|node| match &code[node] {
            Node::Let { vars, .. } => &vars[..],
            _ => &[],
        });
        let var = declared.copied().filter(|&var| code[var].name == name).filter(is_visible).last();
        let mut mock = DeclaredMock { file, var, literal: None };
        mock.literal = match var {
            Some(_) => mock.value().and_then(|value| mock.literal_behind(value)),
            None => Some(mock.provided(name)?),
        };
        for property in properties {
            if let Some(literal) = mock.literal {
                mock.literal = Some(mock.literal_behind(mock.entry(literal, property)?)?);
            }
        }
        Some(mock)
    }

    fn value(&self) -> Option<NodeId> {
        let code = &self.file.facts.code;
        let var = self.var?;
        let assigned = code.uses(var).find_map(|node| match code[code.assignment_to(node)?] {
            Node::Assign { value, .. } => Some(value),
            _ => None,
        });
        assigned.or(if let Origin::Value(value) = code[var].origin { Some(value) } else { None })
    }

    fn entry(&self, object: NodeId, name: &str) -> Option<NodeId> {
        let code = &self.file.facts.code;
        let Node::Composite { items, .. } = &code[object] else { return None };
        items.iter().find_map(|&item| match code[item] {
            Node::Entry { key, value } if code[key].as_text() == Some(name) => Some(value),
            _ => None,
        })
    }

    /// The object literal that an expression is, or that a testing module provides for `module.get(Token)`.
    fn literal_behind(&self, value: NodeId) -> Option<NodeId> {
        let code = &self.file.facts.code;
        match &code[value] {
            Node::Composite { .. } => Some(value),
            Node::Cast { value, .. } | Node::Await(value) => self.literal_behind(*value),
            Node::Name { binding: Some(lacuna_ir::Binding::Var(var)), .. }
                if let Origin::Value(value) = code[*var].origin =>
            {
                self.literal_behind(value)
            }
            Node::Call { args, .. } => self.provided(self.file.slice(self.file.facts.spans[*args.first()?])),
            _ => None,
        }
    }

    /// The object literal that a testing module provides for a token.
    fn provided(&self, token: &str) -> Option<NodeId> {
        let has_token = |&node: &NodeId| {
            self.entry(node, "provide").is_some_and(|own| self.file.slice(self.file.facts.spans[own]) == token)
        };
        let provider = self.file.facts.code.node_ids().find(has_token)?;
        self.literal_behind(self.entry(provider, "useValue")?)
    }

    /// Whether a test can refer to the mock.
    pub fn has_variable(&self) -> bool {
        self.var.is_some()
    }

    fn ty(&self) -> Option<&TypeRef> {
        self.file.facts.code[self.var?].ty.as_ref()
    }

    /// Whether the variable has a type other than that of its own mock functions.
    pub fn is_typed(&self) -> bool {
        let code = &self.file.facts.code;
        match self.ty() {
            Some(ty) => !is_loose(ty),
            None => self.value().is_some_and(|value| matches!(code[value], Node::Cast { .. })),
        }
    }

    /// Whether the variable's type gives its methods the members of mock functions, as `jest.Mocked<T>` does.
    pub fn has_mock_type(&self) -> bool {
        let name = self.ty().and_then(TypeRef::last_name);
        name.is_some_and(|name| name.contains("Mock"))
    }

    /// The object literal that has to be given a method, or `None` if the mock has that method.
    pub fn literal_without(&self, method: Sym) -> Option<NodeId> {
        let code = &self.file.facts.code;
        let literal = self.literal?;
        let Node::Composite { items, .. } = &code[literal] else { return None };
        let may_be_it = |&item: &NodeId| match code[item] {
            Node::Entry { key, .. } => code[key].as_text().is_none_or(|name| method == name),
            _ => true,
        };
        (!items.iter().any(may_be_it)).then_some(literal)
    }

    /// Whether the mock may still have the calls or the answers that an earlier test gave it.
    pub fn is_left_dirty(&self) -> bool {
        let code = &self.file.facts.code;
        let Some(var) = self.var else { return false };
        let is_created_once = self.literal.map_or(matches!(code[var].origin, Origin::Value(_)), |literal| {
            lacuna_ir::Parent::Function(code.owner(literal)) == code[var].parent
        });
        let is_reset = self.file.text.contains("resetAllMocks");
        is_created_once && !is_reset
    }
}

/// Adds entries to the end of an object literal. If its line gets too long, each entry gets a line, as Prettier does it.
pub fn add_entries(file: &mut TestFile, source: &SourceFile, literal: NodeId, entries: &[String], style: &Style) {
    let (code, spans) = (&source.facts.code, &source.facts.spans);
    let Node::Composite { items, .. } = &code[literal] else { return };
    let end = items.last().map_or(spans[literal].start + 1, |&last| spans[last].end);
    let (before, after) = source.text.split_at(end as usize);
    let before = before.rsplit('\n').next().unwrap_or_default();
    let after = after.lines().next().unwrap_or_default();
    let margin = &before[..before.len() - before.trim_start().len()];
    let separator = if items.is_empty() { "" } else { "," };
    if !items.is_empty() && source.slice(spans[literal]).contains('\n') {
        return file.insert(end, &entries.iter().map(|entry| format!(",\n{margin}{entry}")).join(""));
    }
    let inline = format!("{separator} {}{}", entries.join(", "), if items.is_empty() { " " } else { "" });
    if before.len() + inline.len() + after.len() <= style.formatting.wrapping.width {
        return file.insert(end, &inline);
    }
    // Text can only be inserted, so a space that is there already becomes the last one of a new line's indentation.
    let mut break_before = |at: u32, head: &str, indentation: &str| {
        let reuses_space = source.text[..at as usize].ends_with(' ') && indentation.ends_with(' ');
        let kept = usize::from(reuses_space);
        file.insert(at - kept as u32, &format!("{head}\n{}", &indentation[..indentation.len() - kept]));
    };
    let inner = format!("{margin}{}", style.formatting.format.indent);
    items.iter().for_each(|&item| break_before(spans[item].start, "", &inner));
    let added = entries.iter().map(|entry| format!("\n{inner}{entry}")).join(",");
    let separator = if after.starts_with(',') { "" } else { separator };
    break_before(
        spans[literal].end - 1,
        &format!("{separator}{added}{}", style.formatting.trailing_in_literals),
        margin,
    );
}

/// Whether a type leaves a mock's answers unchecked, as `{ save: jest.Mock }` and `Record<string, jest.Mock>` do.
fn is_loose(ty: &TypeRef) -> bool {
    matches!(ty, TypeRef::Inline(_)) || ty.last_name().is_some_and(|name| name == "Record" || name == "any")
}
