//! Uses the set-up that the project's own tests have for the object under test: a testify suite, or a function that
//! returns the object with its mocks.
//!
//! ```go
//! func (s *BookerSuite) SetupTest() { s.seats = mocks.NewSeats(s.T()); s.booker = NewBooker(s.seats) }
//! func newBooker(t *testing.T) (*Booker, *MockSeats)
//! ```

use itertools::Itertools;
use lacuna_ir::scenario::{Arrangement, Check, Fixture};
use lacuna_ir::{Function, SourceFile, Sym, Term, TypeKind, TypeRef};

use super::fixture::type_name;
use super::{Double, Statements, words};

/// The other methods by which a suite may change what its tests start with or must do.
const OTHER_HOOKS: [&str; 4] = ["BeforeTest", "AfterTest", "SetupSuite", "SetupSubTest"];

impl Statements<'_, '_> {
    /// Binds the fixture's variables to the test file's own set-up, and returns whether there is one that fits.
    pub fn adopt_set_up(&mut self, fixture: &Fixture) -> bool {
        let is_changed =
            |step: &Arrangement| matches!(step, Arrangement::Prepare(variable, _) if *variable == fixture.subject);
        let is_plain = takes_only_mocks(fixture) && !self.scenario.arrange.iter().any(is_changed);
        let Some(file) = self.renderer.existing.filter(|_| is_plain) else { return false };
        let is_set_up = |function: &&Function| self.creates_subject(fixture, body_of(file, function));
        let candidates = file.facts.code.functions.iter().filter(is_set_up).collect_vec();
        candidates.into_iter().any(|function| match function.receiver {
            Some(_) => self.adopt_suite(file, function, fixture).is_some(),
            None => self.adopt_helper(file, function, fixture).is_some(),
        })
    }

    /// Whether some code creates the object under test, and tells its mocks to expect nothing.
    fn creates_subject(&self, fixture: &Fixture, code: &str) -> bool {
        let source = self.renderer.terms.imports.source;
        let Some(class) = type_name(&self.scenario.variables[fixture.subject].ty) else { return false };
        let literal = format!("{class}{{");
        let constructors = source.facts.code.functions.iter().filter(|it| it.receiver.is_none() && !it.name.is_empty());
        let mut constructors = constructors.filter(|function| body_of(source, function).contains(&literal));
        constructors.any(|function| words(code).any(|word| word == function.name.as_str()))
            && !words(code).any(|word| ["On", "EXPECT", "if", "for"].contains(&word))
    }

    fn adopt_suite(&mut self, file: &SourceFile, set_up: &Function, fixture: &Fixture) -> Option<()> {
        let code = &file.facts.code;
        let class_of = |function: &Function| code[function.receiver?].ty.as_ref()?.last_name();
        let suite = class_of(set_up).filter(|_| set_up.name == "SetupTest")?;
        if code.functions.iter().any(|it| class_of(it) == Some(suite) && OTHER_HOOKS.contains(&it.name.as_str())) {
            return None;
        }
        let fields =
            code.types.iter().find(|ty| ty.name == suite)?.fields.iter().map(|&field| &code[field]).collect_vec();
        fields.iter().find(|field| field.ty.as_ref().and_then(TypeRef::last_name).is_some_and(|it| it == "Suite"))?;
        let places = self.places(fixture, &fields.iter().map(|field| field.ty.as_ref()).collect_vec())?;
        let receiver = code[set_up.receiver?].name;
        let members =
            places.iter().map(|&(variable, at)| (variable, format!("{receiver}.{}", fields[at].name))).collect_vec();
        // Each member is assigned, and each mock is passed on.
        let body = body_of(file, set_up);
        let is_wired = |(variable, member): &(usize, String)| {
            body.contains(&format!("{member} = "))
                && (*variable == fixture.subject || body.matches(member.as_str()).count() > 1)
        };
        if !members.iter().all(is_wired) || !self.scope().names.take(&receiver) {
            return None;
        }
        let scope = self.scope();
        for (variable, member) in members {
            scope.columns[variable] = member;
            scope.read.insert(variable);
        }
        scope.t = format!("{receiver}.T()");
        scope.suite = Some((receiver, suite));
        Some(())
    }

    fn adopt_helper(&mut self, file: &SourceFile, helper: &Function, fixture: &Fixture) -> Option<()> {
        let Some(TypeRef::Tuple(results)) = &helper.returns else { return None };
        let &[param] = &helper.params[..] else { return None };
        file.facts.code[param].ty.as_ref()?.last_name().filter(|name| *name == "T" || *name == "TB")?;
        let places = self.places(fixture, &results.iter().map(Some).collect_vec())?;
        if places.len() != results.len() || self.scope().columns.iter().any(|name| name == helper.name.as_str()) {
            return None;
        }
        let variables = places.into_iter().sorted_by_key(|place| place.1).map(|place| place.0).collect();
        self.helper = Some((helper.name, variables));
        Some(())
    }

    /// The call of the adopted helper. It can only be written once the test is, since it names just what that reads.
    pub fn helper_call(&self) -> Option<String> {
        let (helper, variables) = self.helper.as_ref()?;
        let scope = &self.renderer.terms.scope;
        let name = |variable: &usize| if scope.read.contains(variable) { &scope.columns[*variable] } else { "_" };
        Some(format!("{} := {helper}({})\n", variables.iter().map(name).join(", "), scope.t))
    }

    /// Pairs the subject and each mock with the position of the only one of `types` that can hold it.
    fn places(&self, fixture: &Fixture, types: &[Option<&TypeRef>]) -> Option<Vec<(usize, usize)>> {
        let names = types.iter().map(|ty| ty.and_then(TypeRef::last_name)).collect_vec();
        let only =
            |fits: &dyn Fn(Sym) -> bool| names.iter().positions(|name| name.is_some_and(fits)).exactly_one().ok();
        let class = type_name(&self.scenario.variables[fixture.subject].ty)?;
        let mut places = Vec::new();
        for &mock in &fixture.mocks {
            let Double::Generated(generated) = self.doubles.get(&mock)? else { return None };
            places.push((mock, only(&|name| name == generated.name.last())?));
        }
        let subject =
            only(&|name| name == class.as_str()).or_else(|| only(&|name| self.is_called_through(fixture, name)))?;
        places.push((fixture.subject, subject));
        places.iter().map(|place| place.1).all_unique().then_some(places)
    }

    /// Whether the module's interface of this name has all that the test needs of the object under test.
    fn is_called_through(&self, fixture: &Fixture, interface: Sym) -> bool {
        let imports = &self.renderer.terms.imports;
        let method = self.subject.name.last();
        let declares = |file: &SourceFile| {
            let code = &file.facts.code;
            let mut types = code.types.iter().filter(|ty| ty.name == interface && ty.kind == TypeKind::Interface);
            types.any(|ty| ty.functions.iter().any(|&function| code[function].name == method))
        };
        let mut sources = imports.files.layout().sources.iter().filter_map(|path| imports.files.source(path));
        let reads_state =
            self.scenario.checks.iter().any(|it| matches!(it, Check::State(own, _) if *own == fixture.subject));
        !reads_state && sources.any(|file| declares(file))
    }
}

/// Whether the object under test is made of nothing but its mocks, so that any set-up with those mocks gives the same.
fn takes_only_mocks(fixture: &Fixture) -> bool {
    let [Arrangement::Let(_, value)] = &fixture.steps[..] else { return false };
    let is_mock = |part: &Term| matches!(part, Term::Variable(position) if fixture.mocks.contains(position));
    match if let Term::AddressOf(target) = value { target } else { value } {
        Term::Call { args, .. } => args.iter().all(is_mock),
        Term::Record { fields, .. } => fields.iter().all(|field| is_mock(&field.1)),
        _ => false,
    }
}

fn body_of<'f>(file: &'f SourceFile, function: &Function) -> &'f str {
    function.body.map_or("", |body| file.slice(file.facts.spans[body]))
}
