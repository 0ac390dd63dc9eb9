//! Adds cases to a table-driven test that the file already has for the function.
//!
//! ```go
//! {name: "first of three", page: 1, size: 10, want: 3},      // the project's row
//! {name: "returns zero when page is 0", page: 0, size: 20, want: 0},
//! ```

use itertools::Itertools;
use lacuna_ir::scenario::{Arrangement, Check, Scenario};
use lacuna_ir::{Literal, Node, NodeId, PlanType, SourceFile, Subject, Sym, Term, TestPlan, TypeRef};
use lacuna_language::render::{
    InsertionPoint, RenderResult, Rendered, RowCheck, RowGroup, comma_separated, unwritable,
};

use super::checks::place_of;
use super::functions::TestRenderer;
use super::layout::with_long_literals_broken;
use super::scenario::literal;
use super::terms::{Scope, TYPED, text};
use crate::COMMENTS;

const NAME_FIELDS: [&str; 6] = ["name", "desc", "description", "title", "testName", "scenario"];
const EXPECTED_PREFIXES: [&str; 5] = ["want", "exp", "out", "result", "err"];

/// What a field of a table's rows holds.
#[derive(Clone, PartialEq)]
enum Column {
    Name,
    Argument(usize),
    /// A struct of this type with these fields, each of which is the argument at a position.
    Arguments(Sym, Vec<(Sym, usize)>),
    Result(usize),
    /// Whether the call returns an error.
    Fails,
    /// The error that the call returns.
    Error,
}

struct Table {
    test: Sym,
    columns: Vec<(Sym, Column)>,
    is_keyed: bool,
    /// The end of the last row, after its comma, and the indentation of that row.
    end: u32,
    margin: String,
}

/// One call and its outcome.
struct Case {
    label: String,
    args: Vec<Term>,
    /// The results, or the sentinel error if one is known.
    outcome: Result<Vec<Term>, Option<Term>>,
}

impl TestRenderer<'_> {
    /// Renders a scenario as a row of an existing table, if it is a plain call that such a table can express.
    pub fn scenario_as_row(&mut self, plan: &TestPlan, scenario: &Scenario, label: &str) -> Option<Rendered> {
        let values = plain_values(scenario)?;
        let outcome = match &scenario.checks[..] {
            [Check::Returns(results)] => {
                Ok(results.iter().map(|it| Some(literal(it)?.filled(&values))).collect::<Option<_>>()?)
            }
            [Check::Fails(failure)] if plan.subject.returns_error => Err(failure.cause.clone()),
            _ => return None,
        };
        let Term::Call { args, .. } = scenario.act.filled(&values) else { return None };
        self.add_rows(&plan.subject, &[Case { label: label.into(), args, outcome }], scenario.is_pinned)
    }

    /// Renders the rows of a plan as rows of an existing table, if it can express them all.
    pub fn groups_as_rows(&mut self, plan: &TestPlan, row_groups: &[RowGroup]) -> Option<Rendered> {
        let mut cases = Vec::new();
        for (group, row) in row_groups.iter().flat_map(|group| group.rows.iter().map(move |row| (group, row))) {
            let outcome = match group.check {
                RowCheck::Pins => Ok(RowGroup::pinned(row).to_vec()),
                RowCheck::Accepts if group.range().is_none() => Ok(Vec::new()),
                RowCheck::Rejects(lacuna_ir::Rejection::ReturnsError(sentinel)) => {
                    Err(sentinel.clone().map(Term::Constant))
                }
                _ => return None,
            };
            let Term::Call { args, .. } = plan.call.filled(&row.cells) else { return None };
            cases.push(Case { label: row.label.clone(), args, outcome });
        }
        let mut rendered = self.add_rows(&plan.subject, &cases, row_groups.iter().any(RowGroup::needs_pin_comment))?;
        rendered.test_names.resize(row_groups.len(), rendered.test_names[0].clone());
        Some(rendered)
    }

    fn add_rows(&mut self, subject: &Subject, cases: &[Case], is_pinned: bool) -> Option<Rendered> {
        let table = find_table(self.existing?, subject)?;
        // Many tables compare the results even of a call that fails.
        let has_failure = cases.iter().any(|case| case.outcome.is_err());
        if has_failure && !subject.results.is_empty() && !fails_with_zeros(self.terms.imports.source, subject) {
            return None;
        }
        let mut attempt = self.clone();
        attempt.terms.scope = Scope::default();
        let rows = cases.iter().map(|case| attempt.row(&table, subject, case)).collect::<RenderResult>().ok()?;
        if !attempt.terms.scope.set_up.is_empty() {
            return None;
        }
        *self = attempt;
        let comment = COMMENTS.line_comment(super::PIN_COMMENT);
        let has_comment = self.rows.iter().any(|(end, rows)| *end == table.end && rows.contains(comment.trim()));
        let rows = if is_pinned && !has_comment { comment + &rows } else { rows };
        let lines = with_long_literals_broken(&rows).lines().map(|line| format!("{}{line}", table.margin)).join("\n");
        self.rows.push((table.end, lines));
        let name = format!("{}/{}", table.test, cases[0].label.replace(' ', "_"));
        Some(Rendered { code: String::new(), insertion_point: InsertionPoint::default(), test_names: vec![name] })
    }

    fn row(&mut self, table: &Table, subject: &Subject, case: &Case) -> RenderResult {
        let has = |wanted: Column| table.columns.iter().any(|(_, column)| *column == wanted);
        let passed = table.columns.iter().map(|(_, column)| match column {
            Column::Arguments(_, fields) => fields.len(),
            column => usize::from(matches!(column, Column::Argument(_))),
        });
        let fits = match &case.outcome {
            Ok(results) => results.len() == subject.results.len(),
            Err(sentinel) => has(Column::Fails) || has(Column::Error) && matches!(sentinel, Some(Term::Constant(_))),
        };
        if !fits || passed.sum::<usize>() != case.args.len() {
            return unwritable("a row that its table has no fields for");
        }
        let mut cells = Vec::new();
        for (name, column) in &table.columns {
            let cell = match (column, &case.outcome) {
                (Column::Name, _) => text(&case.label),
                (Column::Argument(position), _) => self.terms.term(&case.args[*position], TYPED)?,
                (Column::Arguments(ty, fields), _) => {
                    let fields = comma_separated(fields, |(name, position)| {
                        Ok(format!("{name}: {}", self.terms.term(&case.args[*position], TYPED)?))
                    })?;
                    format!("{ty}{{{fields}}}")
                }
                (Column::Result(position), Ok(results)) => {
                    self.terms.term(&results[*position], place_of(&results[*position], &subject.results[*position]))?
                }
                (Column::Fails, Err(_)) => "true".into(),
                (Column::Error, Err(Some(sentinel))) => self.terms.term(sentinel, TYPED)?,
                _ if table.is_keyed => continue,
                (Column::Result(position), _) => {
                    self.terms.term(&Term::Zero(subject.results[*position].clone()), TYPED)?
                }
                (Column::Fails, _) => "false".into(),
                (Column::Error, _) => "nil".into(),
            };
            cells.push(if table.is_keyed { format!("{name}: {cell}") } else { cell });
        }
        Ok(format!("{{{}}},\n", cells.join(", ")))
    }
}

/// The value of each of a scenario's variables, if its set-up does nothing but declare them.
pub fn plain_values(scenario: &Scenario) -> Option<Vec<Term>> {
    let mut values = Vec::new();
    for (position, step) in scenario.arrange.iter().enumerate() {
        let Arrangement::Let(variable, value) = step else { return None };
        if *variable != position || matches!(value, Term::Mock { .. }) {
            return None;
        }
        values.push(value.filled(&values));
    }
    (scenario.incoming.values.is_empty() && scenario.incoming.environment.is_empty()).then_some(values)
}

/// The table whose loop calls the subject, and does nothing else with a row than to name it and compare its outcome.
fn find_table(file: &SourceFile, subject: &Subject) -> Option<Table> {
    let code = &file.facts.code;
    let spans = &file.facts.spans;
    let is_call =
        |&node: &NodeId| code.callee(node).is_some_and(|it| code[it].last_name() == Some(subject.name.last()));
    code.node_ids().filter(|_| subject.name.path.len() == 1).find_map(|node| {
        let Node::Composite { ty: Some(ty), items, .. } = &code[node] else { return None };
        let Node::Type(ty) = &code[*ty] else { return None };
        let TypeRef::List(element) = &**ty else { return None };
        let &TypeRef::Inline(row_type) = &**element else { return None };
        let test = &code[code.owner(node)];
        let call = code.deep_descendants(test.body?).filter(is_call).exactly_one().ok()?;
        let fields = code[row_type].fields.iter().map(|&field| (code[field].name, code[field].ty.as_ref()));
        let columns = columns(file, fields, code.arguments(call), subject)?;
        // A result that is converted or taken apart before it is compared may differ from its field.
        let is_direct = code
            .parent(call)
            .is_some_and(|parent| matches!(code[parent], Node::Let { .. } | Node::Assign { .. } | Node::Binary { .. }))
            || code
                .parent(call)
                .and_then(|parent| code[code.callee(parent)?].last_name())
                .is_some_and(|name| name.contains("Equal"));
        let last = *items.last()?;
        let Node::Composite { items: cells, .. } = &code[last] else { return None };
        let span = spans[last];
        let margin = file.text[..span.start as usize].rsplit('\n').next()?;
        let after = file.text[span.end as usize..].lines().next()?;
        (test.name.starts_with("Test") && is_direct && margin.trim().is_empty() && after.trim() == ",").then(|| Table {
            test: test.name,
            columns,
            is_keyed: cells.iter().any(|&cell| matches!(code[cell], Node::Entry { .. })),
            end: span.end + 1,
            margin: margin.into(),
        })
    })
}

/// What each field holds, if that is clear for all of them. `args` are the arguments of the loop's call.
fn columns<'t>(
    file: &SourceFile,
    fields: impl Iterator<Item = (Sym, Option<&'t TypeRef>)>,
    args: &[NodeId],
    subject: &Subject,
) -> Option<Vec<(Sym, Column)>> {
    let code = &file.facts.code;
    let mut columns = Vec::new();
    let mut results = 0;
    for (name, ty) in fields {
        let is_field = |node: NodeId| matches!(code[node], Node::Member { object, name: own } if own == name && matches!(code[object], Node::Name { .. }));
        let inner = args.iter().enumerate().filter_map(|(position, &arg)| match code[arg] {
            Node::Member { object, name } if is_field(object) => Some((name, position)),
            _ => None,
        });
        let inner = inner.collect_vec();
        let ty = ty?;
        let is_expected = EXPECTED_PREFIXES.iter().any(|prefix| name.to_lowercase().starts_with(prefix));
        let is_about_error = subject.returns_error && name.to_lowercase().contains("err");
        let column = match ty.last_name().as_deref() {
            Some("any") => return None,
            _ if let Ok(position) = args.iter().positions(|&arg| is_field(arg)).exactly_one() => {
                Column::Argument(position)
            }
            Some(_) if !inner.is_empty() && matches!(ty, TypeRef::Named { .. }) => {
                Column::Arguments(ty.last_name()?, inner)
            }
            Some("string") if NAME_FIELDS.contains(&name.as_str()) => Column::Name,
            Some("bool") if is_about_error => Column::Fails,
            Some("error") if is_about_error => Column::Error,
            _ if is_expected && subject.results.get(results).is_some_and(|wanted| is_same_type(ty, wanted)) => {
                results += 1;
                Column::Result(results - 1)
            }
            _ => return None,
        };
        columns.push((name, column));
    }
    (results == subject.results.len()).then_some(columns)
}

/// Whether a written type has the same shape and names as a planned one.
pub fn is_same_type(written: &TypeRef, wanted: &PlanType) -> bool {
    match (written, wanted) {
        (TypeRef::Pointer(written), PlanType::Pointer(wanted)) | (TypeRef::List(written), PlanType::List(wanted)) => {
            is_same_type(written, wanted)
        }
        (TypeRef::Map { key, value }, PlanType::Map(keys, values)) => {
            is_same_type(key, keys) && is_same_type(value, values)
        }
        (TypeRef::Function { .. }, PlanType::Function { .. }) => true,
        (TypeRef::Named { .. }, PlanType::Named { name, .. }) => written.last_name() == Some(name.last()),
        (TypeRef::Named { .. }, PlanType::Primitive(primitive)) => {
            written.last_name().is_some_and(|it| it == primitive.name)
        }
        _ => false,
    }
}

/// Whether the subject returns only zero values together with an error.
fn fails_with_zeros(source: &SourceFile, subject: &Subject) -> bool {
    let code = &source.facts.code;
    let is_zero = |&node: &NodeId| match &code[node] {
        Node::Literal(Literal::Null | Literal::Bool(false) | Literal::Int { value: 0, .. }) => true,
        Node::Literal(Literal::Text(text)) => text.is_empty(),
        Node::Composite { items, .. } => {
            items.is_empty() && !matches!(subject.results[..], [PlanType::List(_) | PlanType::Map(..)])
        }
        _ => false,
    };
    let functions = code.functions.iter().filter(|function| function.name == subject.name.last());
    functions.filter_map(|function| function.body).flat_map(|body| code.descendants(body)).all(|node| {
        match &code[node] {
            Node::Return(Some(value)) if let Node::Tuple(values) = &code[*value] => values
                .split_last()
                .is_some_and(|(&error, rest)| code[error] == Node::Literal(Literal::Null) || rest.iter().all(is_zero)),
            node => !matches!(node, Node::Return(_)),
        }
    })
}
