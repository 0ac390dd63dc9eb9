//! Strengthens a test that checks nothing, or only that a value is there, by adding assertions on the recorded value.
//!
//! ```text
//! assertNotNull(user);    adds       assertEquals("Ada", user.getName());
//! total(250, 3);          becomes    const result = total(250, 3); expect(result).toBe(750);
//! ```

use heck::ToUpperCamelCase;
use itertools::Itertools;
use lacuna_ir::text::Insertion;
use lacuna_ir::{
    CodePoints, Expectation, FileId, Home, Named, Node, NodeId, NodeKey, ObservedValue, Parent, PlanType,
    PrimitiveKind, ProbeResult, Role, Row, Subject, Sym, Term, TestFileEdit, TestId, TestKind, TestPlan, VarId, VarKey,
    Visibility, sym,
};
use lacuna_language::behaviour::Nullability;
use lacuna_language::rules::MemberLookup;
use lacuna_language::writer::{PlaceInTest, PlacedPlan, Work};
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Callee, Program, Resolver, Symbol, Ty};
use lacuna_semantic::test_model::{Assertions, is_existence, measured};

use super::super::names::Names;
use super::literals::{declaration, literal};

/// A value that a test has at hand, and checks only for existence or not at all.
pub struct UncheckedValue {
    file: FileId,
    source: Source,
    /// The statement of the test's body after which the value can be read. Only such a statement is sure to run, and to
    /// leave the value in scope.
    statement: NodeId,
}

enum Source {
    Expression(NodeId),
    Variable(VarId),
    /// The result of the statement itself, which gets this name. `declaration` goes before the statement.
    DroppedResult {
        name: String,
        declaration: String,
    },
}

/// The values that a test should check, the most telling first: those that it checks for existence, or else the results
/// and then the receivers of its calls of production code, from the last call backwards.
pub fn unchecked_values(program: &Program, index: &Index, file: FileId, test: &TestId) -> Vec<UncheckedValue> {
    let resolver = Resolver::new(program);
    let code = program.code(file);
    let spans = program.spans(file);
    let Some(test) = index.suite(file).tests.iter().find(|it| it.name_span(code, spans) == test.name_span) else {
        return Vec::new();
    };
    let assertions = Assertions::new(&resolver).of(file.at(test.body));
    if assertions.is_empty() {
        let calls = code
            .statements(test.body)
            .iter()
            .rev()
            .filter_map(|&it| Some((it, production_call(&resolver, file.at(it))?)));
        let calls = calls.collect_vec();
        let results = calls
            .iter()
            .filter_map(|&(statement, call)| Some((statement, result_of(&resolver, file.at(statement), call)?)));
        let receivers = calls.iter().filter_map(|&(statement, call)| {
            let object =
                code.receiver(call).filter(|&it| matches!(resolver.symbol(file.at(it)), Some(Symbol::Var(_))))?;
            Some((statement, Source::Expression(object)))
        });
        return results
            .chain(receivers)
            .map(|(statement, source)| UncheckedValue { file, source, statement })
            .collect();
    }
    let own = assertions.iter().filter(|assertion| assertion.through.is_none());
    let claims = own
        .flat_map(|it| it.claims.iter().filter(|claim| is_existence(&resolver, claim)).map(|claim| (it.at.id, claim)));
    let unchecked = |at: NodeId, value: NodeKey| {
        let statement =
            std::iter::once(at).chain(code.ancestors(at)).find(|it| code.statements(test.body).contains(it))?;
        let is_within =
            value.file == file && code.owner(value.id) == test.body && !matches!(code[statement], Node::Block(_));
        is_within.then_some(UncheckedValue { file, source: Source::Expression(value.id), statement })
    };
    // A list says more than its length, but may have no literal form.
    let values = |actual: NodeKey| measured(&resolver, actual).into_iter().chain([actual]);
    claims
        .flat_map(|(at, claim)| claim.actual.into_iter().flat_map(values).filter_map(move |value| unchecked(at, value)))
        .collect()
}

/// The call of production code that a statement makes, or whose result it declares.
fn production_call(resolver: &Resolver, statement: NodeKey) -> Option<NodeId> {
    let code = resolver.code(statement.file);
    let value = match code[statement.id] {
        Node::Let { value, .. } => value?,
        Node::Assign { value, .. } => value,
        _ => statement.id,
    };
    let call = if let Node::Await(promise) = code[value] { promise } else { value };
    let file = match resolver.callee(statement.to(call)) {
        Callee::Functions { candidates, .. } => candidates.first()?.file,
        Callee::Construct { ty, .. } => ty.file,
        _ => return None,
    };
    (resolver.program.role(file) == Role::Production).then_some(call)
}

fn result_of(resolver: &Resolver, statement: NodeKey, call: NodeId) -> Option<Source> {
    let program = resolver.program;
    let code = program.code(statement.file);
    if let Node::Let { vars, .. } = &code[statement.id] {
        return vars.iter().copied().find(|&var| !code[var].name.is_empty()).map(Source::Variable);
    }
    if let Node::Assign { target, value, .. } = code[statement.id] {
        // A result that is assigned to Go's blank is gone, so the call is made again.
        let is_kept = matches!(resolver.symbol(statement.to(target)), Some(Symbol::Var(_)));
        let is_single = !matches!(code[target], Node::Tuple(_));
        return is_single.then_some(Source::Expression(if is_kept { target } else { value }));
    }
    let ty = resolver.ty(statement);
    let is_promise = matches!(&ty, Ty::Foreign(name, _) if name == "Promise");
    let has_one_result = !matches!(ty, Ty::Tuple(_)) && ty.kind() != Some(PrimitiveKind::Void) && !is_promise;
    let returns_nothing = ty == Ty::Unknown && !matches!(resolver.callee(statement.to(call)), Callee::Construct { .. });
    let mut names = (1..).map(|number| if number == 1 { "result".to_owned() } else { format!("result{number}") });
    let name = names.find(|name| {
        code.vars.iter().all(|var| var.name != name.as_str() || var.parent != Parent::Function(code.owner(call)))
    })?;
    let fixes = program.language(statement.file).writer.as_ref()?.fixes;
    let declaration = fixes.local_declaration(&name, &program.profile(statement.file))?;
    (has_one_result && !returns_nothing).then_some(Source::DroppedResult { name, declaration })
}

/// An edit that makes the test print the value.
pub fn probe_of(program: &Program, unchecked: &UncheckedValue) -> Result<TestFileEdit, String> {
    let (term, is_async) = unchecked.term(program);
    unchecked.write(program, vec![plan(term, PlanType::Unnamed, is_async, Expectation::Probe(0))])
}

/// An edit that asserts what both `observations` show: the whole value if it has a literal form, or else each readable
/// field that has one. Two runs are compared so that values which vary are left out.
pub fn pins_of(
    program: &Program,
    unchecked: &UncheckedValue,
    observations: &[ProbeResult; 2],
) -> Result<TestFileEdit, String> {
    let [ProbeResult::Gives(first), ProbeResult::Gives(second)] = observations else {
        return Err("the value cannot be read again".into());
    };
    let (first, second) = first.first().zip(second.first()).ok_or("no value was seen")?;
    let resolver = Resolver::new(program);
    let names = Names { resolver: &resolver, file: unchecked.file };
    let (ty, (term, is_async)) = (unchecked.ty(&resolver), unchecked.term(program));
    let whole = names.ty_or_unnamed(&ty);
    if let Some(value) = literal(names, first, &whole).filter(|_| first == second) {
        return unchecked.write(program, vec![plan(term, whole, is_async, Expectation::Pinned(vec![value]))]);
    }
    let (
        ObservedValue::Object(_, fields) | ObservedValue::Record(fields),
        ObservedValue::Object(_, again) | ObservedValue::Record(again),
    ) = (first, second)
    else {
        return Err(
            if first == second { "its value has no literal form" } else { "its value differs between runs" }.into()
        );
    };
    // A nullable value is read with `?.`, in the languages whose types say that a value is nullable.
    let may_be_absent =
        ty.core() != ty && (names.semantics().typing.erased || names.behaviour().nullability == Nullability::Enforced);
    let pin = |(name, seen): &(CodePoints, ObservedValue)| {
        let (read, ty) = reading(names, &term, &whole, name.0.as_deref()?, may_be_absent)?;
        let value =
            literal(names, seen, &ty).filter(|_| !matches!(seen, ObservedValue::Null | ObservedValue::Undefined))?;
        Some(plan(read, ty, false, Expectation::Pinned(vec![value])))
    };
    let plans = fields.iter().filter(|field| again.contains(field) && !is_async).filter_map(pin).collect_vec();
    if plans.is_empty() {
        return Err("no part of its value both repeats and has a literal form".into());
    }
    unchecked.write(program, plans)
}

/// The term that reads a field, directly or through a getter, and the type of that term.
fn reading(names: Names, object: &Term, ty: &PlanType, field: &str, may_be_absent: bool) -> Option<(Term, PlanType)> {
    let resolver = names.resolver;
    let property = || match object {
        Term::Written(code) if may_be_absent => Term::Written(format!("{code}?.{field}")),
        _ => object.clone().property(field),
    };
    let is_name = field.starts_with(char::is_alphabetic) && field.chars().all(|it| it.is_alphanumeric() || it == '_');
    let owner = declaration(names, ty).filter(|_| is_name);
    let var =
        owner.and_then(|key| resolver[key].fields.iter().map(|&id| key.to(id)).find(|&it| resolver[it].name == field));
    let is_visible = |var: VarKey| {
        resolver[var].visibility != Visibility::Private && names.can_see(var.file, resolver[var].visibility)
    };
    if names.semantics().objects.member_lookup == MemberLookup::ByName {
        return (is_name && var.is_none_or(is_visible)).then(|| (property(), PlanType::Unnamed));
    }
    if let Some(var) = var.filter(|&var| is_visible(var)) {
        return Some((property(), names.spelled(&resolver.var_ty(var)).ok()?));
    }
    let spellings =
        [field.to_owned(), format!("get{}", field.to_upper_camel_case()), format!("is{}", field.to_upper_camel_case())];
    let getters =
        spellings.iter().flat_map(|name| owner.into_iter().flat_map(|key| resolver.members_named(key, sym(name))));
    let mut getters =
        getters.filter(|&it| resolver[it].params.is_empty() && names.can_see(it.file, resolver[it].visibility));
    let getter = getters.find(|&it| {
        var.is_some_and(|var| resolver.result(it) == resolver.var_ty(var) && resolver.var_ty(var) != Ty::Unknown)
    })?;
    Some((object.clone().method(&resolver[getter].name, Vec::new()), names.spelled(&resolver.result(getter)).ok()?))
}

pub(super) fn plan(call: Term, ty: PlanType, is_async: bool, expects: Expectation) -> TestPlan {
    let label = match &call {
        Term::Method { name, .. } | Term::Property { name, .. } => *name,
        Term::Written(code) => sym(code),
        _ => Sym::default(),
    };
    let name = Named { home: Home::Global, path: vec![label], visibility: Visibility::Public };
    let subject = Subject {
        name,
        is_constructor: false,
        is_async,
        results: vec![ty],
        returns_error: false,
        declares_exceptions: false,
    };
    let rows = vec![Row { label: label.to_string(), cells: Vec::new(), expects }];
    TestPlan { kind: TestKind::Basic, subject, topic: String::new(), call, columns: Vec::new(), rows }
}

impl UncheckedValue {
    /// The value as the test spells it, and whether it has to be awaited.
    fn term(&self, program: &Program) -> (Term, bool) {
        let code = program.code(self.file);
        match self.source {
            Source::Expression(value) => {
                let awaited = if let Node::Await(promise) = code[value] { Some(promise) } else { None };
                (Term::Written(program.text(self.file.at(awaited.unwrap_or(value))).into()), awaited.is_some())
            }
            Source::Variable(var) => (Term::Written(code[var].name.to_string()), false),
            Source::DroppedResult { ref name, .. } => (Term::Written(name.clone()), false),
        }
    }

    fn ty(&self, resolver: &Resolver) -> Ty {
        match self.source {
            Source::Expression(value) => resolver.ty(self.file.at(value)),
            Source::Variable(var) => resolver.var_ty(self.file.at(var)),
            Source::DroppedResult { .. } => resolver.ty(self.file.at(self.statement)),
        }
    }

    fn write(&self, program: &Program, plans: Vec<TestPlan>) -> Result<TestFileEdit, String> {
        let source = program.source(self.file);
        let code = program.code(self.file);
        let test = code.owner(self.statement);
        let new_name = if let Source::DroppedResult { name, .. } = &self.source { Some(sym(name)) } else { None };
        let is_in_scope = |scope: Parent| code.scopes(Parent::Function(test)).any(|around| around == scope);
        let within = PlaceInTest {
            statement: program.spans(self.file)[self.statement],
            names: code.vars.iter().filter(|var| is_in_scope(var.parent)).map(|var| var.name).chain(new_name).collect(),
            parameter: code[test].params.first().map(|&param| code[param].name).unwrap_or_default(),
        };
        let placed = plans.iter().map(|plan| PlacedPlan { source, plan }).collect_vec();
        let written = program.language(self.file).test_writer()?.write(
            program,
            &source.path,
            Work::Checks(&placed, &within),
            &[],
        )?;
        let mut edit =
            written.edit.ok_or_else(|| written.declined.into_iter().map(|(_, reason)| reason).unique().join("; "))?;
        if let Source::DroppedResult { declaration, .. } = &self.source {
            edit.insertions.push(Insertion { at: within.statement.start, text: declaration.clone() });
            edit.insertions.sort_by_key(|insertion| insertion.at);
            edit.reveal += declaration.len() as u32;
        }
        Ok(edit)
    }
}
