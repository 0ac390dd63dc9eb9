//! Builds the answers of mocks: on demand for a scenario, and in advance for a draft that no execution went through.

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};
use lacuna_ir::scenario::Answer;
use lacuna_ir::{Literal, PrimitiveKind, Sym, Term};
use lacuna_language::behaviour::ErrorStyle;
use lacuna_semantic::resolve::{Space, Ty};

use super::constructions::Construction;
use super::expressions::{TYPICAL_PAGE, asked_page};
use super::{
    Addition, BuildResult, BuiltValue, Catalog, Choice, Choices, InputBuilder, Optionality, Picked, Recipe, Signature,
    Slot,
};
use crate::executor::{Data, ForeignOrigin, StubbedCall, Usage};
use crate::names::{Names, results_in};
use crate::verbs::{Verb, is_query};
use crate::words::{participle, verb_and_object};

/// Builds the simplest call, with a stub for each of `methods` on every mock whose type has that method.
pub fn answering(names: Names, catalog: &Catalog, signature: &Signature, methods: &[Sym]) -> BuildResult<Term> {
    with_stubs(names, catalog, methods, |builder| Ok(builder.subject(signature)?.0))
}

/// Builds a real object of `ty`, with a stub for each of `methods` on every mock whose type has that method.
pub fn receiver(names: Names, catalog: &Catalog, ty: &Ty, methods: &[Sym]) -> BuildResult<Term> {
    with_stubs(names, catalog, methods, |builder| {
        Ok(builder.value(Slot::RECEIVER, ty, Optionality::Present)?.given()?.0)
    })
}

fn with_stubs(
    names: Names,
    catalog: &Catalog,
    methods: &[Sym],
    build: impl Fn(&mut InputBuilder) -> BuildResult<Term>,
) -> BuildResult<Term> {
    let mut choices = Choices::new();
    let mut plain = InputBuilder::new(names, catalog, &Choices::new(), None);
    let mut term = build(&mut plain)?;
    let mut mocks: Vec<_> =
        plain.slots.iter().filter_map(|(&slot, info)| Some((slot, Ty::instance(info.ty?)))).collect();
    mocks.retain(|(slot, ty)| plain.slots[slot].is_collaborator && plain.can_mock(ty));
    mocks.sort_by_key(|mock| mock.0);
    for ((slot, ty), &name) in itertools::iproduct!(&mocks, methods) {
        let mut more = choices.clone();
        more.extend([Addition::Stub { name, is_call: true }.to(*slot)]);
        if names.resolver.member(ty, name, Space::Callable).is_some()
            && let Ok(answered) = build(&mut InputBuilder::new(names, catalog, &more, None))
        {
            (choices, term) = (more, answered);
        }
    }
    Ok(term)
}

impl InputBuilder<'_> {
    /// Builds the answer to a call and records it for the test. Returns `None` if the mock returns an argument.
    pub(super) fn answer(&mut self, call: &StubbedCall, stubs_every_call: bool) -> BuildResult<Option<Recipe>> {
        let (slot, method) = (call.answer, &call.method);
        let choice = self.choices.get(&slot).cloned();
        let has_result = method.result.kind() != Some(PrimitiveKind::Void);
        if Verb::of(&method.name).has_effect() {
            self.written
                .entry(call.mock)
                .or_default()
                .splice(0..0, call.args.iter().flat_map(|it| criteria_in(&it.data, 3)));
        }
        // A mock that is called itself is named for what it does.
        let own = self.slots.get(&call.mock).filter(|_| method.name == "()").map(|mock| mock.name);
        self.name = own.unwrap_or(method.name);
        let (answer, recipe) = match (&choice, call.echo) {
            (Some(Choice::Fails(error)), _) => {
                self.scenario.picks.entry(slot).or_default().picked = Picked::Failure(self.name);
                self.failure(slot, &method.result, error)?
            }
            _ if call.is_fluent => {
                let mock = self.scenario.terms.get(&call.mock).cloned();
                (Answer::Returns(Vec::from_iter(mock)), Recipe::Known(Data::Undefined))
            }
            _ if !has_result && call.needs_promise => (Answer::Returns(Vec::new()), Recipe::Known(Data::Undefined)),
            _ if !has_result || !(call.is_used || stubs_every_call) => {
                self.scenario.answers.entry(slot).or_insert(Answer::Default);
                return Ok(Some(Recipe::Known(Data::Undefined)));
            }
            (None, Some(position)) => {
                self.scenario.answers.insert(slot, Answer::Echoes(position));
                return Ok(None);
            }
            _ if matches!(method.result, Ty::Unknown | Ty::Library(_)) && !self.is_shapeless(&method.result) => {
                return Err(format!("it is not known what a mock's `{}` returns", method.name));
            }
            _ => {
                if let Some(usage) = call.usage.filter(|_| self.is_shapeless(&method.result.core())) {
                    let usage = if usage == Usage::Sized { Usage::List } else { usage };
                    self.choices.entry(slot.part(0).usage()).or_insert(Choice::Used(usage));
                }
                let name = setting_name(call).or_else(|| self.text_name(call)).or_else(|| self.row_name(call));
                // A bare `get` says nothing of its result.
                let variable = call.variable.filter(|_| method.name == "get" && self.shapes_by_usage());
                self.name = name.or(variable).unwrap_or(self.name);
                self.hints = hints(call);
                self.hints.extend(self.fields_of_key(call));
                // A row that is read back by its id has what was written before.
                if self.hints.iter().any(|hint| hint.0 == "id") {
                    self.hints.extend(self.written.get(&call.mock).cloned().unwrap_or_default());
                }
                self.asked_page = asked_page(&call.args).unwrap_or(TYPICAL_PAGE);
                // An error comes only from `Choice::Fails`, which also empties the other results.
                let error = results_in(&method.result).iter().rposition(|ty| ty.kind() == Some(PrimitiveKind::Error));
                error.inspect(|&position| drop(self.choices.remove(&slot.part(position))));
                let stub = self.stub(slot, &self.possible_result(call));
                self.hints.clear();
                let (results, recipe) = stub?;
                (Answer::Returns(results.into_iter().map(|(_, term)| term).collect()), recipe)
            }
        };
        self.scenario.answers.insert(slot, answer);
        Ok(Some(recipe))
    }

    /// The numbers and strings of an argument that stands for the object which a query returns, as the principal does in
    /// `getUser(userPrincipal)`.
    fn fields_of_key(&self, call: &StubbedCall) -> Vec<(String, Choice)> {
        let result = match call.method.result.core() {
            Ty::Foreign(_, args) => args.first().and_then(Ty::declaration),
            ty => ty.declaration(),
        };
        let is_lookup = ["get", "find", "load"].contains(&verb_and_object(&call.method.name).0.as_str());
        let Some(wanted) = result.filter(|_| is_lookup).map(|class| self.resolver[class].name) else {
            return Vec::new();
        };
        let keys = call.args.iter().filter_map(|arg| arg.data.object());
        let keys =
            keys.filter(|key| key.ty.is_some_and(|class| self.resolver[class].name.starts_with(wanted.as_str())));
        keys.flat_map(|key| key.entries()).filter_map(|(name, field)| hint(&name, &field.data)).collect()
    }

    /// The type of what a stub may answer. Where types are erased, code often guards against a lookup that finds nothing
    /// although its type rules that out. Only the mocks of a new set-up have no types, and accept such an answer.
    fn possible_result(&self, call: &StubbedCall) -> Ty {
        let result = &call.method.result;
        let is_untyped = self.shapes_by_usage()
            && self.catalog.set_up.borrow().is_none()
            && !self.scenario.imports.contains_key(&call.mock);
        match self.names.semantics().primitive("null") {
            Some(null) if is_untyped && is_query(&call.method.name) && matches!(result, Ty::Instance(..)) => {
                Ty::any_of([result.clone(), Ty::Primitive(null)])
            }
            _ => result.clone(),
        }
    }

    /// The method's name with that of its table, for a call such as `prisma.coupon.findUnique(…)`.
    fn row_name(&self, call: &StubbedCall) -> Option<Sym> {
        let table = self.slots.get(&call.mock)?;
        let is_nested = table.parent.is_some_and(|parent| parent != Slot::RECEIVER) && self.shapes_by_usage();
        let (verb, object) = verb_and_object(&call.method.name);
        let gives_row = ["find", "create", "update", "upsert", "delete"].contains(&verb.as_str()) && object.is_empty();
        // A mock that another one returns is named after that call, and not after a table.
        let is_table = Verb::of(&table.name) == Verb::Unknown || table.name.starts_with("order");
        let name = format!("{}{}", call.method.name, table.name.to_upper_camel_case());
        (is_nested && gives_row && is_table && table.name != "orderBy").then(|| name.as_str().into())
    }

    /// A name for the string that a method returns: `token` for `generateTokenForUser`, and `encodedPassword` for
    /// `encode(password)`.
    fn text_name(&self, call: &StubbedCall) -> Option<Sym> {
        let (verb, object) = verb_and_object(&call.method.name);
        let is_text = call.method.result.core().kind() == Some(PrimitiveKind::Text);
        let name = match call.args.first().and_then(|arg| self.slots.get(&arg.source.slot()?)) {
            _ if !is_text || call.args.is_empty() || verb.is_empty() => return None,
            _ if ["hash", "encode", "encrypt", "sign"].contains(&verb.as_str()) && !object.is_empty() => {
                format!("{} {object}", participle(&verb))
            }
            _ if !object.is_empty() => object,
            _ if !is_query(&verb) || ["get", "find", "load"].contains(&verb.as_str()) => return None,
            Some(argument) => format!("{} {}", participle(&verb), argument.name),
            None => format!("{} value", participle(&verb)),
        };
        Some(name.to_lower_camel_case().as_str().into())
    }

    /// Builds the answer of a method with this result type that fails with an error of the type `error`.
    fn failure(&mut self, slot: Slot, result: &Ty, error: &Ty) -> BuildResult<(Answer, Recipe)> {
        if self.names.behaviour().error_style == ErrorStyle::Exception {
            let (term, recipe) = self.stub_error(slot.part(usize::MAX), error)?.given()?;
            return Ok((Answer::Throws(term), Recipe::Throwing(Box::new(recipe))));
        }
        let mut results = results_in(result);
        results.pop();
        let zeros = results.iter().map(|ty| self.make(slot, &Construction::Zero(ty.clone()))?.given());
        let (mut terms, mut recipes): (Vec<_>, Vec<_>) = zeros.collect::<BuildResult<_>>()?;
        let (term, recipe) = self.stub_error(slot.part(results.len()), error)?.given()?;
        terms.push(term);
        recipes.push(recipe);
        Ok((Answer::Returns(terms), Recipe::Failing(Box::new(Recipe::Stub(recipes)))))
    }

    fn stub_error(&mut self, slot: Slot, ty: &Ty) -> BuildResult {
        let collaborators = self.names.behaviour().collaborators;
        let path = match ty {
            _ if ty.declaration().is_some() || self.choices.contains_key(&slot) => {
                return self.value(slot, ty, Optionality::Present);
            }
            Ty::Foreign(path, _) if (collaborators.keeps_message)(path) => *path,
            Ty::Foreign(..) => return Err(self.cannot_make(ty)),
            _ => collaborators.general_error.into(),
        };
        let message = format!("{} failed", self.name.to_snake_case().replace('_', " "));
        let args = vec![Term::untyped(Literal::Text(message.as_str().into()))];
        let term = match self.names.behaviour().error_style {
            ErrorStyle::Exception => Term::New { ty: self.names.spelled(ty)?, outer: None, args },
            ErrorStyle::ReturnedValue => Term::Call { function: self.library(&path)?, type_args: Vec::new(), args },
        };
        let term = self.with_error_codes(slot, term)?;
        let mut made = BuiltValue::exact(term, Recipe::Known(Data::error(path, Some(message.into()))));
        (self.name, self.named_slot) = ("failure".into(), Some(slot));
        self.keep(slot, ty, &mut made);
        Ok(BuiltValue { recipe: Recipe::Input(slot, Box::new(made.recipe)), ..made })
    }
}

/// The last part of the key in a call such as `config.get("mail.host")`.
fn setting_name(call: &StubbedCall) -> Option<Sym> {
    let key = call.args.first().filter(|key| key.source.is_constant() && call.method.name.starts_with("get"))?;
    key.data.text()?.rsplit(['.', ':']).next().filter(|name| name.starts_with(char::is_alphabetic)).map(Sym::from)
}

/// The numbers and strings in an object of criteria, such as `{ where: { id: 7 } }`, by lower-case name.
fn criteria_in(value: &Data, depth: usize) -> Vec<(String, Choice)> {
    let fields = value.object().filter(|object| object.ty.is_none() && depth > 0).map(|object| object.entries());
    // An object that the test has built, such as the current user, has an id of its own.
    let is_input = value.object().is_some_and(|object| object.input.get().is_some());
    let hints = fields.into_iter().flatten().filter(|(name, _)| !is_input || *name != "id").flat_map(
        |(name, field)| match hint(&name, &field.data) {
            Some(hint) => vec![hint],
            None => {
                let is_operator = |inner: &str| ["equals", "contains", "set", "$eq"].contains(&inner);
                let own = name.to_lowercase().replace('_', "");
                let inner = criteria_in(&field.data, depth - 1).into_iter();
                inner.map(|(inner, choice)| (if is_operator(&inner) { own.clone() } else { inner }, choice)).collect()
            }
        },
    );
    hints.collect()
}

fn hint(name: &str, value: &Data) -> Option<(String, Choice)> {
    let choice = match value {
        Data::Int(whole) => Choice::Integer(*whole),
        Data::Text(text) => Choice::Text(text.clone()),
        _ => return None,
    };
    Some((name.to_lowercase().replace('_', ""), choice))
}

/// The values that a call asks for, by lower-case name. The member that `findById(7)` returns should have the id 7.
fn hints(call: &StubbedCall) -> Vec<(String, Choice)> {
    let method = call.method.name.to_snake_case();
    let criteria: Vec<_> = method.split_once("_by_").map_or(Vec::new(), |(_, rest)| rest.split("_and_").collect());
    let mut hints: Vec<_> = call.args.iter().flat_map(|arg| criteria_in(&arg.data, 3)).collect();
    for (position, (param, arg)) in call.method.params.iter().zip(&call.args).enumerate() {
        // `findAllByEmailIn(emails)` asks for an object with one of those addresses.
        let first = arg.data.items().and_then(|items| items.into_iter().next());
        let choice = match &first.as_ref().unwrap_or(arg).data {
            Data::Int(whole) => Choice::Integer(*whole),
            Data::Text(text) => Choice::Text(text.clone()),
            Data::Foreign(foreign) => match &foreign.origin {
                ForeignOrigin::Call { operands, .. }
                    if let [only] = &operands[..]
                        && let Data::Text(text) = &only.data =>
                {
                    Choice::Text(text.clone())
                }
                _ => continue,
            },
            _ => continue,
        };
        let criterion = criteria.get(position).or(criteria.last().filter(|_| position + 1 == call.args.len()));
        let criterion = criterion.map(|criterion| criterion.strip_suffix("_in").unwrap_or(criterion));
        // A library's `findOne(7)` has no name for its parameter.
        let is_by_id =
            param.name.is_empty() && call.args.len() == 1 && method.starts_with("find") && criteria.is_empty();
        let names = criterion.into_iter().chain([if is_by_id { "id" } else { param.name.as_str() }]);
        // `findByAddressCity` may name a field of a part, but the `id` in `findByOwnerId` is not the answer's own.
        let names = names.chain(criterion.and_then(|it| it.rsplit('_').next()).filter(|&word| word != "id"));
        hints.extend(names.map(|name| (name.to_lowercase().replace('_', ""), choice.clone())));
    }
    hints
}
