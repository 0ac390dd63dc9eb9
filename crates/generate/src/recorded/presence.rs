//! Strengthens a test that only checks that a value is not null, by adding assertions on the recorded value.
//!
//! ```text
//! assertNotNull(user);    adds    assertEquals("Ada", user.getName());
//! ```

use heck::ToUpperCamelCase;
use itertools::Itertools;
use lacuna_ir::{
    CodePoints, Expectation, FileId, Home, Named, Node, NodeId, NodeKey, ObservedValue, PlanType, ProbeResult, Row,
    Subject, Sym, Term, TestFileEdit, TestId, TestKind, TestPlan, VarKey, Visibility, sym,
};
use lacuna_language::behaviour::Nullability;
use lacuna_language::rules::MemberLookup;
use lacuna_language::testing::Check;
use lacuna_language::writer::{PlaceInTest, PlacedPlan, Work};
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Program, Resolver, Ty};
use lacuna_semantic::test_model::Assertions;

use super::super::names::Names;
use super::literals::{declaration, literal};

/// A value that a test checks for presence.
pub struct Presence {
    file: FileId,
    value: NodeId,
    /// The statement that contains the check.
    statement: NodeId,
}

/// The values that a test checks for presence.
pub fn presences(program: &Program, index: &Index, file: FileId, test: &TestId) -> Vec<Presence> {
    let resolver = Resolver::new(program);
    let code = program.code(file);
    let spans = program.spans(file);
    let Some(test) = index.suite(file).tests.iter().find(|it| it.name_span(code, spans) == test.name_span) else {
        return Vec::new();
    };
    let assertions = Assertions::new(&resolver).of(file.at(test.body));
    let own = assertions.iter().filter(|assertion| assertion.through.is_none());
    let claims = own
        .flat_map(|it| it.claims.iter().filter(|claim| claim.check == Check::Present).map(|claim| (it.at.id, claim)));
    let presence = |(at, value): (NodeId, NodeKey)| {
        // Only a statement of the body itself is sure to run, and to leave the value in scope.
        let statement =
            std::iter::once(at).chain(code.ancestors(at)).find(|it| code.statements(test.body).contains(it))?;
        let is_within =
            value.file == file && code.owner(value.id) == test.body && !matches!(code[statement], Node::Block(_));
        is_within.then_some(Presence { file, value: value.id, statement })
    };
    claims.filter_map(|(at, claim)| presence((at, claim.actual?))).collect()
}

/// An edit that makes the test print the value.
pub fn probe_of(program: &Program, presence: &Presence) -> Result<TestFileEdit, String> {
    let (term, is_async) = presence.term(program);
    presence.write(program, vec![plan(term, PlanType::Unnamed, is_async, Expectation::Probe(0))])
}

/// An edit that asserts what both `observations` show: the whole value if it has a literal form, or else each readable
/// field that has one. Two runs are compared so that values which vary are left out.
pub fn pins_of(
    program: &Program,
    presence: &Presence,
    observations: &[ProbeResult; 2],
) -> Result<TestFileEdit, String> {
    let [ProbeResult::Gives(first), ProbeResult::Gives(second)] = observations else {
        return Err("the value cannot be read again".into());
    };
    let (first, second) = first.first().zip(second.first()).ok_or("no value was seen")?;
    let resolver = Resolver::new(program);
    let names = Names { resolver: &resolver, file: presence.file };
    let (ty, (term, is_async)) = (resolver.ty(presence.file.at(presence.value)), presence.term(program));
    let whole = names.ty_or_unnamed(&ty);
    if let Some(value) = literal(names, first, &whole).filter(|_| first == second) {
        return presence.write(program, vec![plan(term, whole, is_async, Expectation::Pinned(vec![value]))]);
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
    presence.write(program, plans)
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

impl Presence {
    /// The value as the test spells it, and whether it has to be awaited.
    fn term(&self, program: &Program) -> (Term, bool) {
        let awaited = if let Node::Await(promise) = program.code(self.file)[self.value] { Some(promise) } else { None };
        (Term::Written(program.text(self.file.at(awaited.unwrap_or(self.value))).into()), awaited.is_some())
    }

    fn write(&self, program: &Program, plans: Vec<TestPlan>) -> Result<TestFileEdit, String> {
        let source = program.source(self.file);
        let code = program.code(self.file);
        let test = code.owner(self.statement);
        let within = PlaceInTest {
            statement: program.spans(self.file)[self.statement],
            names: code.vars.iter().map(|var| var.name).collect(),
            parameter: code[test].params.first().map(|&param| code[param].name).unwrap_or_default(),
        };
        let placed = plans.iter().map(|plan| PlacedPlan { source, plan }).collect_vec();
        let written = program.language(self.file).test_writer()?.write(
            program,
            &source.path,
            Work::Checks(&placed, &within),
            &[],
        )?;
        written.edit.ok_or_else(|| written.declined.into_iter().map(|(_, reason)| reason).unique().join("; "))
    }
}
