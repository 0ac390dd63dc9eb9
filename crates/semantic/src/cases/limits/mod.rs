//! The limits that validation annotations and schemas declare, and the values on either side of them.
//!
//! ```text
//! @Min(16) int age   →  a limit on `age`, with the cases 15 and 16
//! ```

mod annotated;
mod schemas;
mod supply;

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{BinaryOp, FileId, FileIr, FuncKey, NodeId, NodeKey, Sym, VarKey};
use lacuna_language::validation::{Bound, Measure, Source, Validation};

use super::boundaries::cases_around;
use super::{Case, Input, Root};
use crate::eval::{Evaluator, Value};
use crate::resolve::{Resolver, Ty};

#[derive(Clone, Debug)]
pub struct Limit {
    pub holder: Holder,
    /// The path from the holder's value to the limited value.
    pub path: Vec<Part>,
    pub is_length: bool,
    pub span: Span,
    /// The two or three boundary values, in ascending order.
    pub cases: Vec<Case>,
}

/// What a limit is declared on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Field(VarKey),
    Parameter(FuncKey, usize),
    /// The variable that holds a schema.
    Schema(VarKey),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Field(Sym),
    Element,
}

/// The limits of a file, in source order.
pub fn of(evaluator: &Evaluator, file: FileId) -> Vec<Limit> {
    let resolver = evaluator.resolver;
    let table = resolver.program.language(file).validation;
    let mut finder = Finder { evaluator, resolver, file, code: resolver.code(file), table, limits: Vec::new() };
    finder.find_annotated();
    finder.find_schemas();
    finder.limits.sort_by_key(|limit| limit.span.start);
    finder.limits
}

/// The comparison that valid values satisfy, as its operator and its limit. `bound` says which argument of the
/// annotation or call at `at` holds the limit. Returns `None` if that argument is not given.
pub fn written_bound(evaluator: &Evaluator, bound: Bound, at: NodeKey) -> Option<(BinaryOp, Value)> {
    let code = evaluator.resolver.code(at.file);
    let written = |node: Option<NodeId>| Some(evaluator.constant(at.to(node?)));
    let limit = match bound.limit {
        Source::Zero => Value::Int(0),
        Source::One => Value::Int(1),
        Source::Position(position) => written(code.arguments(at.id).get(position).copied())?,
        Source::Key(key) => written(code.named_argument(at.id, key))?,
    };
    let is_exclusive = written(code.named_argument(at.id, "inclusive")) == Some(Value::Bool(false));
    let accepts = match bound.accepts {
        BinaryOp::GreaterOrEqual if is_exclusive => BinaryOp::Greater,
        BinaryOp::LessOrEqual if is_exclusive => BinaryOp::Less,
        accepts => accepts,
    };
    Some((accepts, limit))
}

/// The comparison that a rule of a struct tag stands for, if the rule is a limit.
pub fn tag_bound(name: &str) -> Option<BinaryOp> {
    Some(match name {
        "min" | "gte" => BinaryOp::GreaterOrEqual,
        "max" | "lte" => BinaryOp::LessOrEqual,
        "gt" => BinaryOp::Greater,
        "lt" => BinaryOp::Less,
        "len" => BinaryOp::Equal,
        _ => return None,
    })
}

impl Limit {
    /// The name for messages, such as `age`, `room.floor` or `tags[]`.
    pub fn name(&self, resolver: &Resolver) -> String {
        let start = match self.holder {
            Holder::Schema(_) if matches!(self.path.first(), Some(Part::Field(_))) => None,
            Holder::Field(var) | Holder::Schema(var) => Some(resolver[var].name),
            Holder::Parameter(function, position) => {
                Some(resolver[function.to(resolver[function].params[position])].name)
            }
        };
        let steps = self.path.iter().map(|part| match part {
            Part::Field(name) => format!(".{name}"),
            Part::Element => "[]".to_owned(),
        });
        start.iter().map(Sym::to_string).chain(steps).join("").trim_start_matches('.').to_owned()
    }

    /// The name of the type, function or schema that declares the limit.
    pub fn symbol(&self, resolver: &Resolver) -> String {
        match self.holder {
            Holder::Field(var) => resolver[var].parent.as_type().map(|ty| resolver[var.to(ty)].name.to_string()),
            Holder::Parameter(function, _) => Some(resolver.code(function.file).qualified_name(function.id)),
            Holder::Schema(var) => Some(resolver[var].name.to_string()),
        }
        .unwrap_or_default()
    }
}

struct Finder<'e> {
    evaluator: &'e Evaluator<'e>,
    resolver: &'e Resolver<'e>,
    file: FileId,
    code: &'e FileIr,
    table: &'static Validation,
    limits: Vec<Limit>,
}

/// A value on which a limit can be declared.
#[derive(Clone)]
struct Place {
    holder: Holder,
    path: Vec<Part>,
    ty: Ty,
}

impl Finder<'_> {
    /// Adds the limit for a bound, if the annotation or call at `at` specifies it.
    fn add_written(&mut self, place: &Place, bound: Bound, at: NodeId, span: Span) {
        let written = written_bound(self.evaluator, bound, self.file.at(at));
        self.limits
            .extend(written.and_then(|(accepts, limit)| self.limit(place, bound.measure, accepts, &limit, span)));
    }

    fn limit(&self, place: &Place, measure: Measure, accepts: BinaryOp, limit: &Value, span: Span) -> Option<Limit> {
        let limit = limit.as_text().map_or(Some(limit.clone()), |text| text.parse().ok().map(Value::number))?;
        let is_length = measure == Measure::Length;
        let input = Input {
            root: Root::Receiver,
            path: Vec::new(),
            is_length,
            is_trimmed: false,
            ty: place.ty.clone(),
            default: None,
        };
        let cases = cases_around(self.evaluator, &input, accepts, &limit, self.file)?;
        Some(Limit { holder: place.holder, path: place.path.clone(), is_length, span, cases })
    }
}
