//! Executes reactive publishers. An operator only records its operands, and nothing runs until the test subscribes to the
//! result of the function under test.
//!
//! ```text
//! members.findById(7).map(View::of).switchIfEmpty(Mono.error(missing))
//! ```

use lacuna_ir::{FuncKey, NodeKey, PrimitiveKind};
use lacuna_language::behaviour::Nullability;
use lacuna_language::library::{Family, Publishing, Structure};
use lacuna_semantic::resolve::{Resolver, Ty};

use super::structures::structure;
use super::{Data, Exit, Flow, PathExecutor, Point, Source, Value};

const TUPLE: Structure =
    Structure { name: "Tuple", checked: &[], has_properties: false, builders: &[], elements: None };
const TUPLE_MEMBERS: [&str; 6] = ["getT1", "getT2", "getT3", "getT4", "getT5", "getT6"];

/// How a test waits for what a function publishes.
pub struct Subscription {
    /// The methods that it calls on the publisher, one after the other.
    pub methods: &'static [&'static str],
    /// The type of what the last of them returns.
    pub result: Ty,
    is_single: bool,
}

impl Subscription {
    /// `None` if the function returns no publisher.
    pub fn of(resolver: &Resolver, function: FuncKey) -> Option<Subscription> {
        let behaviour = resolver.program.language(function.file).behaviour;
        let Ty::Foreign(path, args) = resolver.result(function) else { return None };
        let (methods, list) = (behaviour.collaborators.subscription)(&path)?;
        let result = list.map_or(args.first()?.clone(), |list| Ty::Foreign(list.into(), args.clone()));
        let null = resolver.primitive(function.file, PrimitiveKind::Null);
        let result = if behaviour.nullability == Nullability::Enforced { Ty::any_of([result, null]) } else { result };
        Some(Subscription { methods, result, is_single: list.is_none() })
    }
}

impl PathExecutor<'_> {
    /// What the test gets from the result of the function under test.
    pub(super) fn awaited(&mut self, result: Value) -> Flow {
        let Some(subscription) = Subscription::of(self.resolver, self.goal.function) else { return Ok(result) };
        let mut items = self.subscribe(self.goal.at, &result)?;
        Ok(if subscription.is_single {
            items.pop().unwrap_or(Data::Null.constant())
        } else {
            Data::list(items).computed()
        })
    }

    /// Waits for a publisher inside the code under test.
    pub(super) fn await_publisher(&mut self, node: NodeKey, how: Publishing, publisher: &Value) -> Flow {
        let mut items = self.subscribe(node, publisher)?;
        self.note_branch_input(publisher, Vec::new());
        match (how, items.len()) {
            (Publishing::AwaitsAll, _) => Ok(Data::list(items).from(Source::Computed(publisher.source.slot()))),
            (_, 1) => Ok(items.remove(0)),
            (Publishing::Awaits(true), 0) => Ok(Data::Null.from(publisher.source)),
            _ => self.fail(node, publisher),
        }
    }

    /// The values that a publisher emits. `user` is the call that subscribes.
    fn subscribe(&mut self, user: NodeKey, publisher: &Value) -> Flow<Vec<Value>> {
        self.step()?;
        let &Data::Publisher(node, how, ref operands) = &publisher.data else {
            return Err(Exit::Lost(format!("what {} subscribes to is not known", self.quote(user))));
        };
        let items = match (how, &operands[..]) {
            (Publishing::Just, items) => items.to_vec(),
            (Publishing::JustPresent, [given]) => {
                let value =
                    if given.data.is_function() { self.call_back(node, given, Vec::new())? } else { given.clone() };
                match &value.data {
                    Data::Optional(inner) => inner.iter().map(|inner| (**inner).clone()).collect(),
                    Data::Unknown => {
                        return Err(Exit::Lost(format!("what {} publishes is not known", self.quote(node))));
                    }
                    data => Vec::from_iter((!data.is_absent()).then_some(value.clone())),
                }
            }
            (Publishing::Zip, operands) => self.zipped(node, operands)?,
            (Publishing::Elements, [all]) if let Some(items) = all.data.items() => items,
            (Publishing::Fails, [error]) => {
                let error =
                    if error.data.is_function() { self.call_back(node, error, Vec::new())? } else { error.clone() };
                self.note_failure(node);
                return Err(Exit::Throw(error));
            }
            (Publishing::Defers, [maker]) => {
                let made = self.call_back(node, maker, Vec::new())?;
                self.subscribe(node, &made)?
            }
            (_, [source, rest @ ..]) if source.data.family() == Some(Family::Publisher) => {
                let items = self.subscribe(node, source)?;
                self.transformed(node, how, source, items, rest)?
            }
            _ => return Err(Exit::Lost(format!("what {} publishes is not known", self.quote(node)))),
        };
        match items.iter().find(|item| item.data.is_absent()) {
            Some(absent) => self.fail(node, absent),
            None => Ok(items),
        }
    }

    fn zipped(&mut self, node: NodeKey, operands: &[Value]) -> Flow<Vec<Value>> {
        let (sources, combine) = match operands {
            [sources @ .., last] if last.data.is_function() => (sources, Some(last)),
            sources => (sources, None),
        };
        let mut columns = Vec::new();
        for source in sources {
            columns.push(self.subscribe(node, source)?);
            // The later sources may be cancelled before they have done their work.
            if columns.last().is_some_and(Vec::is_empty) {
                return Ok(Vec::new());
            }
        }
        let mut emitted = Vec::new();
        for row in 0..columns.iter().map(Vec::len).min().unwrap_or_default() {
            let values = columns.iter().map(|column| column[row].clone());
            emitted.push(match combine {
                Some(function) => self.call_back(node, function, values.collect())?,
                None => structure(&TUPLE, TUPLE_MEMBERS.into_iter().zip(values).collect()).computed(),
            });
        }
        Ok(emitted)
    }

    /// The values that an operator emits, given the `items` of its `source` and its other operands.
    fn transformed(
        &mut self,
        node: NodeKey,
        how: Publishing,
        source: &Value,
        items: Vec<Value>,
        rest: &[Value],
    ) -> Flow<Vec<Value>> {
        if matches!(how, Publishing::OrElse | Publishing::HasAny) {
            self.note_branch_input(source, Vec::new());
            self.note_point(Point::Decision(node, items.is_empty()));
        }
        let from_source = Source::Computed(source.source.slot());
        let other = match (how, rest) {
            (Publishing::Collects, []) => return Ok(vec![Data::list(items).from(from_source)]),
            (Publishing::HasAny, []) => return Ok(vec![Data::Bool(!items.is_empty()).from(from_source)]),
            (Publishing::First, []) => return Ok(items.into_iter().take(1).collect()),
            (Publishing::OrElse, [maker]) if items.is_empty() && maker.data.is_function() => {
                let made = self.call_back(node, maker, Vec::new())?;
                return self.subscribe(node, &made);
            }
            (Publishing::Then, []) => return Ok(Vec::new()),
            (Publishing::OrElse, [_]) if !items.is_empty() => return Ok(items),
            (Publishing::OrElse | Publishing::Then, [other]) => {
                let is_plain = other.data.family().is_some_and(|family| family != Family::Publisher);
                return if is_plain { Ok(vec![other.clone()]) } else { self.subscribe(node, other) };
            }
            (_, [function]) => function,
            _ => return Err(Exit::Lost(format!("what {} publishes is not known", self.quote(node)))),
        };
        let mut emitted = Vec::new();
        for item in items {
            let result = self.call_back(node, other, vec![item.clone()])?;
            match how {
                Publishing::MapPresent if result.data.is_absent() => {}
                Publishing::Map | Publishing::MapPresent => emitted.push(result),
                Publishing::FlatMap => emitted.extend(self.subscribe(node, &result)?),
                Publishing::Filter if !self.holds(&result) => {}
                _ => emitted.push(item),
            }
        }
        Ok(emitted)
    }
}
