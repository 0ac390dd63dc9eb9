//! Lowers a comprehension to calls of methods that no Python code can name, so that it is read like a pipeline.
//!
//! ```text
//! [f(x) for x in xs if x]   →   xs.[filter](lambda x: x).[map](lambda x: f(x))
//! ```

use itertools::Itertools;

use super::{Function, FunctionKind, Lowerer, Mark, Node, NodeId, Origin, Shape, Syntax, Var, first_part, parts};

pub const MAP: &str = "[map]";
pub const FILTER: &str = "[filter]";
pub const FLAT_MAP: &str = "[flatMap]";

impl<'t> Lowerer<'t> {
    pub(super) fn comprehension(&mut self, syntax: Syntax<'t>) -> NodeId {
        let clauses = parts(syntax).filter(|part| part.kind().ends_with("_clause")).collect_vec();
        let items = self.pipeline(&clauses, syntax);
        match syntax.kind() {
            "set_comprehension" => self.call_built_in("set", [items], syntax),
            "dictionary_comprehension" => self.call_built_in("dict", [items], syntax),
            kind => self.builder.mark(items, (kind == "generator_expression").then_some(Mark::Generator)),
        }
    }

    /// Lowers the first `for` of `clauses` with its conditions, and the later ones inside it.
    fn pipeline(&mut self, clauses: &[Syntax<'t>], whole: Syntax<'t>) -> NodeId {
        let Some((&source, rest)) = clauses.split_first() else { return self.unparsed(whole) };
        let (conditions, inner) = rest.split_at(rest.iter().take_while(|it| it.kind() == "if_clause").count());
        let mut items = self.operand(source, "right");
        for &clause in conditions {
            let test = self.callback(source, clause, |this| this.required(first_part(clause), clause));
            items = self.call_method(items, FILTER, [test], whole);
        }
        let body = whole.field("body").unwrap_or(whole);
        let result = self.callback(source, body, |this| match body.kind() {
            _ if !inner.is_empty() => this.pipeline(inner, whole),
            "pair" => {
                let items = [this.operand(body, "key"), this.operand(body, "value")].into();
                let pair = this.add(Node::Composite { shape: Shape::List, ty: None, items }, body);
                this.builder.mark(pair, Mark::Tuple)
            }
            _ => this.operand(whole, "body"),
        });
        self.call_method(items, if inner.is_empty() { MAP } else { FLAT_MAP }, [result], whole)
    }

    /// A lambda whose parameter is the target of the `for` clause `source`.
    fn callback(&mut self, source: Syntax<'t>, at: Syntax<'t>, result: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        let header = Function { kind: FunctionKind::Lambda, ..Function::default() };
        let id = self.builder.open_function(header, at.span().into());
        let target = source.field("left").unwrap_or(source);
        let element = Var { origin: Origin::Argument(0), ..Var::default() };
        let param = match target.kind() {
            "identifier" => self.builder.declare_bound(Var { name: target.sym(), ..element }, target.span()),
            _ => {
                let whole = self.builder.declare(element, target.span());
                self.declare_local_pattern(target, Origin::Var(whole));
                whole
            }
        };
        let value = result(self);
        let statement = self.add(Node::Return(Some(value)), at);
        let body = self.add(Node::Block([statement].into()), at);
        (self.builder.function(id).params, self.builder.function(id).body) = ([param].into(), Some(body));
        self.builder.close();
        self.add(Node::Function(id), at)
    }
}
