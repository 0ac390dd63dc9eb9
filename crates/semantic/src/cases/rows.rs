//! The arguments that a runner gives a parameterised test.

use itertools::Itertools;
use lacuna_ir::{FuncKey, Mark, Node, NodeId, NodeKey, PrimitiveKind, Sym, VarId, VarKey, sym};
use lacuna_language::testing::Rows;

use crate::eval::{Arguments, Evaluator, Value};
use crate::resolve::{Resolver, Space, Symbol, alternatives};
use crate::test_model;

const MAX_COMBINED_ROWS: usize = 1000;

/// The rows of a parameterised test, or `None` if the function has no table.
pub(super) fn of(evaluator: &Evaluator, test: FuncKey) -> Option<Vec<Arguments>> {
    let reader = Reader { evaluator, resolver: evaluator.resolver, test };
    reader.of_declaration().or_else(|| reader.of_named_tables()).or_else(|| reader.of_annotations())
}

struct Reader<'e> {
    evaluator: &'e Evaluator<'e>,
    resolver: &'e Resolver<'e>,
    test: FuncKey,
}

impl Reader<'_> {
    /// The rows of a test that is declared as `it.each(table)("name", test)`.
    fn of_declaration(&self) -> Option<Vec<Arguments>> {
        let code = self.resolver.code(self.test.file);
        let call = self.test.to(code.parent(code.site(self.test.id)?)?);
        let Rows::Table { spread } =
            test_model::look_up(self.resolver, call, test_model::testing(self.resolver, call.file).rows)?
        else {
            return None;
        };
        let Node::Call { callee, .. } = code[call.id] else { return None };
        let &[table] = code.arguments(callee) else { return None };
        match &code[table] {
            Node::Template(parts) => self.of_template(parts),
            _ => Some(vec![Arguments::Elements { over: call.to(table), spread }]),
        }
    }

    /// The rows of a template table, which has a line of column names and then the cells as `${…}`.
    fn of_template(&self, parts: &[NodeId]) -> Option<Vec<Arguments>> {
        let code = self.resolver.code(self.test.file);
        let columns = code[*parts.first()?].as_text()?.split('|').map(|name| sym(name.trim())).collect_vec();
        let is_cell = |&&part: &&NodeId| code.has_mark(part, Mark::Interpolated);
        let cells = parts.iter().filter(is_cell).map(|&cell| self.evaluator.constant(self.test.to(cell))).collect_vec();
        let row = |cells: &[Value]| Value::record(None, columns.iter().copied().zip(cells.iter().cloned()).collect());
        Some(cells.chunks(columns.len()).map(row).map(only).collect())
    }

    /// The rows of tables that name their parameters. With several, each row of one meets each row of the others.
    fn of_named_tables(&self) -> Option<Vec<Arguments>> {
        let tables = Some(self.resolver.tables_of(self.test)).filter(|tables| !tables.is_empty())?;
        let cells = |(table, names): &(NodeKey, Vec<Sym>)| {
            let code = self.resolver.code(table.file);
            let rows = self.evaluator.constant(table.to(code.unnamed(*code.arguments(table.id).get(1)?)));
            let row = |row: &Value| match (row.as_list(), names.len()) {
                (Some(cells), 2..) => names.iter().copied().zip(cells.iter().cloned()).collect_vec(),
                (None, 2..) => Vec::new(),
                _ => names.iter().map(|&name| (name, row.clone())).collect(),
            };
            Some(rows.as_list()?.iter().map(row).collect_vec())
        };
        let all = tables.iter().map(cells).collect::<Option<Vec<_>>>();
        let Some(all) = all.filter(|all| {
            all.iter().fold(1, |count: usize, rows| count.saturating_mul(rows.len())) <= MAX_COMBINED_ROWS
        }) else {
            return Some(vec![Arguments::Unknown]);
        };
        let arguments = |rows: Vec<&Vec<(Sym, Value)>>| {
            let cell = |&param: &VarId| {
                let found =
                    rows.iter().copied().flatten().find(|cell| cell.0 == self.resolver[self.test.to(param)].name);
                found.map_or(Value::UNKNOWN, |cell| cell.1.clone())
            };
            Arguments::Values(self.resolver[self.test].params.iter().map(cell).collect())
        };
        Some(all.iter().multi_cartesian_product().map(arguments).collect())
    }

    fn of_annotations(&self) -> Option<Vec<Arguments>> {
        let table = test_model::testing(self.resolver, self.test.file).rows;
        let mut all = Vec::new();
        for annotation in self.resolver[self.test].annotations.iter().map(|&annotation| self.test.to(annotation)) {
            let paths = self.resolver.library_annotations(annotation);
            // The arguments of a composed annotation do not belong to the source annotations that it stands for.
            let Node::Annotation { target, .. } = self.resolver[annotation] else { continue };
            let is_direct = matches!(self.resolver.symbol(annotation.to(target)), Some(Symbol::Library(_)));
            let readings = paths.into_iter().flat_map(alternatives).filter_map(|path| table(&path));
            // With several star imports, prefer the package that is known to have this annotation.
            if let Some(rows) = readings.min_by_key(|&rows| rows == Rows::Unknown) {
                let read = is_direct.then(|| self.of_source(annotation, rows)).flatten();
                all.extend(read.unwrap_or_else(|| vec![Arguments::Unknown]));
            }
        }
        (!all.is_empty()).then_some(all)
    }

    fn of_source(&self, annotation: NodeKey, rows: Rows) -> Option<Vec<Arguments>> {
        let empty = || match self.resolver.var_ty(self.test.to(*self.resolver[self.test].params.first()?)).kind() {
            Some(PrimitiveKind::Text) => Some(Value::text("")),
            _ => Some(Value::list([])),
        };
        match rows {
            Rows::Values => {
                let &[entry] = self.resolver.code(annotation.file).arguments(annotation.id) else { return None };
                let Node::Entry { value, .. } = self.resolver[annotation.to(entry)] else { return None };
                Some(self.listed(annotation.to(value)).into_iter().map(|value| self.converted(&[value])).collect())
            }
            Rows::Csv => self.of_csv(annotation),
            Rows::Variants => self.of_variants(annotation),
            Rows::Members => self.of_members(annotation),
            Rows::Absent => Some(vec![only(Value::Null)]),
            Rows::Empty => Some(vec![only(empty()?)]),
            Rows::AbsentAndEmpty => Some(vec![only(Value::Null), only(empty()?)]),
            Rows::Table { .. } | Rows::Named | Rows::Unknown => None,
        }
    }

    fn of_csv(&self, annotation: NodeKey) -> Option<Vec<Arguments>> {
        let delimiter = match self.option(annotation, "delimiter").first() {
            Some(&Value::Char(delimiter)) => delimiter.to_string(),
            _ => self.texts(annotation, "delimiterString")?.pop().unwrap_or_else(|| ",".into()),
        };
        let block = self.texts(annotation, "textBlock")?.concat();
        let block = block.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let has_header = self.option(annotation, "useHeadersInDisplayName") == [Value::Bool(true)];
        let lines = self.texts(annotation, "value")?;
        let lines = lines.iter().map(String::as_str).chain(block).skip(usize::from(has_header));
        Some(lines.map(|line| self.converted(&cells(line, &delimiter))).collect())
    }

    fn of_variants(&self, annotation: NodeKey) -> Option<Vec<Arguments>> {
        let code = self.resolver.code(annotation.file);
        let ty = self.resolver.var_ty(self.test.to(*self.resolver[self.test].params.first()?)).declaration()?;
        let names = self.texts(annotation, "names")?;
        let mode = code.named_argument(annotation.id, "mode").map(|mode| code[mode].last_name().unwrap_or_default());
        let includes = match mode.as_deref() {
            _ if ["from", "to"].iter().any(|key| code.named_argument(annotation.id, key).is_some()) => return None,
            None | Some("INCLUDE") => true,
            Some("EXCLUDE") => false,
            Some(_) => return None,
        };
        let is_chosen = |&constant: &VarKey| {
            names.is_empty() || names.iter().any(|name| self.resolver[constant].name == **name) == includes
        };
        let chosen = self.resolver.constants(ty).into_iter().filter(is_chosen);
        Some(chosen.map(|constant| only(self.evaluator.variant(constant))).collect())
    }

    fn of_members(&self, annotation: NodeKey) -> Option<Vec<Arguments>> {
        let mut names = self.texts(annotation, "value")?;
        if names.is_empty() {
            names.push(self.resolver[self.test].name.to_string());
        }
        let class = self.resolver.owner(self.test)?;
        let mut rows = Vec::new();
        for name in names.iter().map(|name| sym(name)) {
            let mut methods = self.resolver.ancestors(class).flat_map(|ty| self.resolver.methods(ty).to_vec());
            let method = methods.find(|&method| self.resolver[method].name == name && method != self.test);
            let table = match (method, self.resolver.declared_member(class, name, Space::Value)) {
                (Some(method), _) => self.evaluator.result(method, None, &[]),
                (None, Some(Symbol::Var(field))) => self.evaluator.constant(self.resolver.fixed_value(field)?),
                _ => return None,
            };
            rows.extend(table.as_list()?.iter().map(|row| match row.as_list() {
                Some(cells) => self.converted(cells),
                None if row.is_unknown() => Arguments::Unknown,
                None => only(row.clone()),
            }));
        }
        Some(rows)
    }

    /// Converts each string cell to the type of its parameter, as the runner does.
    fn converted(&self, cells: &[Value]) -> Arguments {
        let convert = |(cell, &param): (&Value, &VarId)| {
            let (Some(text), ty) = (cell.as_text(), self.resolver.var_ty(self.test.to(param))) else {
                return Some(cell.clone());
            };
            match ty.kind() {
                _ if !self.resolver[self.test.to(param)].annotations.is_empty() => None,
                Some(PrimitiveKind::Text) => Some(cell.clone()),
                Some(PrimitiveKind::Int { .. }) => text.replace('_', "").parse().ok().map(Value::Int),
                Some(PrimitiveKind::Float { .. }) => text.parse().ok().map(Value::Float),
                Some(PrimitiveKind::Bool) => text.parse().ok().map(Value::Bool),
                Some(PrimitiveKind::Char) => text.parse().ok().map(Value::Char),
                _ => {
                    let constants = self.resolver.constants(ty.declaration()?);
                    let named = constants.into_iter().find(|&constant| self.resolver[constant].name == text)?;
                    Some(self.evaluator.variant(named))
                }
            }
        };
        let values = cells.iter().zip(&self.resolver[self.test].params).map(convert);
        Arguments::Values(values.map(|value| value.unwrap_or(Value::UNKNOWN)).collect())
    }

    /// The values of an annotation's array argument. An array of one value may be written without its braces.
    fn listed(&self, value: NodeKey) -> Vec<Value> {
        let value = self.evaluator.constant(value);
        value.as_list().map(<[Value]>::to_vec).unwrap_or_else(|| vec![value])
    }

    fn option(&self, annotation: NodeKey, key: &str) -> Vec<Value> {
        let value = self.resolver.code(annotation.file).named_argument(annotation.id, key);
        value.map(|value| self.listed(annotation.to(value))).unwrap_or_default()
    }

    /// The strings of an annotation's argument, or `None` if any cannot be evaluated.
    fn texts(&self, annotation: NodeKey, key: &str) -> Option<Vec<String>> {
        self.option(annotation, key).iter().map(|value| value.as_text().map(str::to_owned)).collect()
    }
}

fn only(value: Value) -> Arguments {
    Arguments::Values([value].into())
}

/// Splits a line of JUnit's CSV dialect: single quotes, cells trimmed, and an empty unquoted cell meaning null.
fn cells(line: &str, delimiter: &str) -> Vec<Value> {
    let is_open = |cell: &str| cell.trim().starts_with('\'') && cell.matches('\'').count() % 2 == 1;
    let pieces = line.split(delimiter).map(str::to_owned);
    let whole =
        pieces.coalesce(|cell, next| if is_open(&cell) { Ok(cell + delimiter + &next) } else { Err((cell, next)) });
    let value = |cell: String| match cell.trim().strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        Some(quoted) => Value::text(&quoted.replace("''", "'")),
        None if cell.trim().is_empty() => Value::Null,
        None => Value::text(cell.trim()),
    };
    whole.map(value).collect()
}
