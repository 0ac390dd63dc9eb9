//! Executes calls that create and read a library's objects which only hold values.
//!
//! ```text
//! ResponseEntity.status(CREATED).body(view)    getStatusCode() is CREATED, and getBody() is `view`
//! page.map(this::toView)                       the same page, with other elements
//! ```

use lacuna_ir::{NodeKey, Sym, sym};
use lacuna_language::library::{Family, Filling, Member, Operation, PageFact, Structure, Visit};
use lacuna_language::serving::status_named;
use lacuna_semantic::resolve::simple_name;

use super::{Data, Exit, Flow, ForeignOrigin, PathExecutor, Source, Value};

pub type Members = Vec<(&'static str, Value)>;

impl Data {
    pub fn structure(&self) -> Option<(&'static Structure, &Members)> {
        let Data::Foreign(foreign) = self else { return None };
        if let ForeignOrigin::Structure(class, members) = &foreign.origin { Some((class, members)) } else { None }
    }

    /// A structure with each member replaced by what `change` makes of it. Any other value is returned as it is.
    pub fn with_members(&self, mut change: impl FnMut(&'static str, &Value) -> Value) -> Data {
        let Some((class, members)) = self.structure() else { return self.clone() };
        structure(class, members.iter().map(|(name, value)| (*name, change(name, value))).collect())
    }

    /// A member of a structure, by its own name or by that of the property for a getter.
    pub fn structure_member(&self, name: &str) -> Option<&Value> {
        let is_it = |own: &str| own == name || own.strip_prefix("get").is_some_and(|it| it.eq_ignore_ascii_case(name));
        self.structure()?.1.iter().find(|member| is_it(member.0)).map(|member| &member.1)
    }
}

/// Creates a structure from the first of `overloads` for which there are enough arguments.
pub fn assemble(class: &'static Structure, overloads: &[&[Member]], args: &[Value]) -> Data {
    let members = overloads.iter().find_map(|members| filled(members, args));
    members.map_or(Data::Opaque(Family::Other), |members| structure(class, members))
}

pub fn structure(class: &'static Structure, members: Members) -> Data {
    Data::foreign(Family::Other, ForeignOrigin::Structure(class, members))
}

fn filled(members: &[Member], args: &[Value]) -> Option<Members> {
    let value = |filling: Filling| {
        Some(match filling {
            Filling::Argument(position) => args.get(position)?.clone(),
            Filling::Constant(path) => Data::foreign(Family::Other, ForeignOrigin::Constant(sym(path))).constant(),
            Filling::Int(whole) => Data::Int(whole.into()).constant(),
            Filling::Status(position) => {
                status_of(args.get(position)?).map_or(Value::default(), |it| Data::Int(it.into()).constant())
            }
            Filling::Null => Data::Null.constant(),
            Filling::Page(fact) => page_fact(fact, args).unwrap_or(Data::Opaque(Family::Scalar)).constant(),
        })
    };
    members.iter().map(|&(name, filling)| Some((name, value(filling)?))).collect()
}

/// The HTTP status that a number is, or that a library's constant names.
pub fn status_of(value: &Value) -> Option<u16> {
    match &value.data {
        Data::Int(code) => u16::try_from(*code).ok(),
        Data::Foreign(constant) if let ForeignOrigin::Constant(path) = constant.origin => {
            status_named(simple_name(path))
        }
        _ => None,
    }
}

/// The integer at `position` among the operands of the call that created a value.
fn integer_operand(value: &Value, position: usize) -> Option<&Value> {
    let Data::Foreign(foreign) = &value.data else { return None };
    let ForeignOrigin::Call { operands, .. } = &foreign.origin else { return None };
    operands.get(position).filter(|operand| matches!(operand.data, Data::Int(_)))
}

fn page_fact(fact: PageFact, args: &[Value]) -> Option<Data> {
    let integer = |value: &Value| if let Data::Int(whole) = value.data { Some(whole) } else { None };
    let length = args.first()?.data.items()?.len() as i128;
    let (number, size, total) = match args {
        _ if fact == PageFact::HasElements => return Some(Data::Bool(length > 0)),
        [_] => (0, length, length),
        [_, request, total] => {
            (integer(integer_operand(request, 0)?)?, integer(integer_operand(request, 1)?)?, integer(total)?)
        }
        _ => return None,
    };
    // The last page corrects the total.
    let total = if length > 0 && (number + 1) * size > total { number * size + length } else { total };
    let count = if size == 0 { 1 } else { (total + size - 1) / size };
    Some(match fact {
        PageFact::Number => Data::Int(number),
        PageFact::Size => Data::Int(size),
        PageFact::Length => Data::Int(length),
        PageFact::Total => Data::Int(total),
        PageFact::PageCount => Data::Int(count),
        PageFact::HasElements => Data::Bool(length > 0),
        PageFact::HasPrevious | PageFact::IsFirst => Data::Bool((number > 0) == (fact == PageFact::HasPrevious)),
        PageFact::HasNext | PageFact::IsLast => Data::Bool((number + 1 < count) == (fact == PageFact::HasNext)),
    })
}

impl PathExecutor<'_> {
    /// Calls a method of a structure.
    pub(super) fn on_structure(&mut self, node: NodeKey, receiver: &Value, name: Sym, args: Vec<Value>) -> Flow {
        let Some((class, members)) = receiver.data.structure() else { return Ok(self.may_fail(node)) };
        let elements = class.elements.and_then(|member| Some((member, receiver.data.structure_member(member)?)));
        let changed = match (receiver.data.structure_member(&name), elements) {
            (Some(member), _) if args.is_empty() => {
                elements.inspect(|(_, list)| self.note_branch_input(list, Vec::new()));
                return Ok(member.clone());
            }
            (_, Some((member, list))) if let Some(operation) = self.library.method(Family::List, &name) => {
                let result = self.apply(node, operation, &[std::slice::from_ref(list), &args].concat())?;
                if operation != Operation::Visits(Visit::Map) {
                    return Ok(result);
                }
                Some(vec![(member, result)])
            }
            _ if let Some(Operation::Continues { is_flat }) = self.library.method(Family::Other, &name)
                && let ([(member, value)], [function]) = (&members[..], &args[..]) =>
            {
                match self.call_back(node, function, vec![value.clone()]) {
                    Ok(future) if is_flat => return Ok(future),
                    Ok(result) => Some(vec![(*member, result)]),
                    // The future would keep the error, and not throw it.
                    Err(Exit::Throw(_)) => None,
                    Err(exit) => return Err(exit),
                }
            }
            _ => {
                let builder = class.builders.iter().find(|builder| builder.0.split(' ').any(|own| name == own));
                builder.and_then(|builder| filled(builder.1, &args))
            }
        };
        let Some(changed) = changed else {
            let is_getter = args.is_empty() && name.starts_with("get");
            return Ok(if is_getter { Value::default() } else { self.may_fail(node) });
        };
        let kept = members.iter().filter(|member| changed.iter().all(|other| other.0 != member.0)).cloned();
        let members = kept.chain(changed.iter().cloned()).collect();
        Ok(structure(class, members).from(Source::Computed(receiver.source.slot())))
    }
}
