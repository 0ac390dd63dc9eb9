//! Executes the features that only Kotlin has so far: named arguments, implicit receivers of extension functions,
//! property accessors and overloaded operators.

use lacuna_ir::{
    BinaryOp, FuncKey, FunctionKind, Mark, Modifiers, Node, NodeId, NodeKey, Origin, Parent, Sym, TypeKey, VarId,
    VarKey, sym,
};
use lacuna_language::accessor_name;
use lacuna_language::library::{DecimalOperation, Family, Operation, Scope, Sequence};
use lacuna_semantic::resolve::{Callee, Space, Symbol, Ty, simple_name};

use super::scopes::converted_source;
use super::{Data, Exit, Flow, ForeignOrigin, PathExecutor, Source, Value};
use crate::inputs::Choice;

/// How the operator `/` rounds a decimal to the scale of the dividend.
const DIVISION_ROUNDING: &str = "java.math.RoundingMode.HALF_EVEN";

fn decimal_operation(op: BinaryOp) -> Option<DecimalOperation> {
    match op {
        BinaryOp::Add => Some(DecimalOperation::Add),
        BinaryOp::Subtract => Some(DecimalOperation::Subtract),
        BinaryOp::Multiply => Some(DecimalOperation::Multiply),
        BinaryOp::Divide => Some(DecimalOperation::Divide),
        _ => None,
    }
}

fn getter_name(property: Sym) -> Sym {
    let is_question = property.strip_prefix("is").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    if is_question { property } else { accessor_name(property, FunctionKind::Getter) }
}

impl PathExecutor<'_> {
    pub(super) fn has_extensions(&self, node: NodeKey) -> bool {
        self.resolver.semantics(node.file).extensions.is_some()
    }

    /// Whether `node` is the last statement in a branch of an `if` or a `try` whose value is used.
    pub(super) fn is_value_of_block(&self, node: NodeKey) -> bool {
        if !self.has_extensions(node) {
            return false;
        }
        let code = self.resolver.code(node.file);
        let mut outer = code.ancestors(node.id).filter(|&it| it != node.id);
        let is_last = |&block: &NodeId| matches!(&code[block], Node::Block(all) if all.last() == Some(&node.id));
        let Some((block, holder)) = outer.next().filter(is_last).zip(outer.next()) else { return false };
        let whole = match code[holder] {
            Node::If { otherwise: Some(_), .. } => Some(holder),
            Node::Try { body, .. } if body == block => Some(holder),
            Node::Catch { .. } => outer.next(),
            _ => None,
        };
        whole.is_some_and(|whole| self.is_result_used(node.to(whole)))
    }

    /// Matches positional and named arguments to parameters. A parameter without an argument gets `Undefined`, so that
    /// its default applies.
    pub(super) fn match_arguments(&mut self, call: NodeKey, function: FuncKey, args: &[NodeId]) -> Flow<Vec<Value>> {
        let resolver = self.resolver;
        let params = &self.resolver[function].params;
        let mut given = vec![Vec::new(); params.len()];
        let mut other_names = Vec::new();
        let takes_names =
            |param: VarId| resolver[function.to(param)].modifiers.contains(Modifiers::VARIADIC | Modifiers::NAMED);
        for (&arg, position) in args.iter().zip(resolver.parameters_for(function, call.file, args)) {
            let is_variadic = |at: usize| resolver[function.to(params[at])].modifiers.contains(Modifiers::VARIADIC);
            match *self.node(call.to(arg)) {
                Node::Entry { key, value } if position.is_some_and(|at| takes_names(params[at])) => {
                    other_names.push((self.evaluate(call.to(key))?, self.evaluate(call.to(value))?));
                    continue;
                }
                // A map is spread by its keys. Any other spread may fill several parameters, unless it is empty.
                Node::Spread(inner) if !position.is_some_and(|at| is_variadic(at) && !takes_names(params[at])) => {
                    let lost = Exit::Lost(format!("the arguments of {} are not known", self.quote(call)));
                    let entries = match self.evaluate(call.to(inner))?.data {
                        data if data.is_empty() => Some(Vec::new()),
                        Data::Map(map) if resolver.program.text(call.to(arg)).starts_with("**") => {
                            map.entries.borrow().clone()
                        }
                        _ => None,
                    };
                    let Some(entries) = entries else { return Err(lost) };
                    for (key, value) in entries {
                        let is_named = |&param: &VarId| key.data.text() == Some(&resolver[function.to(param)].name);
                        match params.iter().position(is_named).filter(|&at| !is_variadic(at)) {
                            Some(at) if given[at].is_empty() => given[at].push(value),
                            None if params.iter().any(|&param| takes_names(param)) => other_names.push((key, value)),
                            _ => return Err(lost),
                        }
                    }
                    continue;
                }
                _ => {}
            }
            let values = self.all(call, &[resolver.code(call.file).unnamed(arg)])?;
            let Some((position, values)) = position.zip(values) else {
                return Err(Exit::Lost(format!("the arguments of {} are not known", self.quote(call))));
            };
            given[position].extend(values);
        }
        let value = |(&param, mut values): (&VarId, Vec<Value>)| match resolver[function.to(param)].modifiers {
            _ if takes_names(param) => Data::table(std::mem::take(&mut other_names), false, false).computed(),
            modifiers if modifiers.contains(Modifiers::VARIADIC) => Data::list(values).computed(),
            _ => values.pop().unwrap_or(Data::Undefined.constant()),
        };
        Ok(params.iter().zip(given).map(value).collect())
    }

    /// The implicit receiver and the name, if `node` is a bare name for a library member, such as `length` inside `fun
    /// String.f()`.
    pub(super) fn implied_receiver(&self, node: NodeKey) -> Option<(Value, Sym)> {
        let &Node::Name { name, binding: None } = self.node(node) else { return None };
        let this = self.has_extensions(node).then(|| self.this())?;
        // Without a receiver, as in a companion object, `run` is the function of that name.
        let has_receiver = !matches!(this.data, Data::Unknown);
        if has_receiver && self.is_known_extension(node, name) || self.is_member_of_part(node) {
            return Some((this, name));
        }
        let is_plain = this.data.is_mock()
            || matches!(
                this.data.family(),
                Some(Family::Text | Family::Scalar | Family::List | Family::Map | Family::Buffer)
            );
        let is_library_function =
            matches!(self.resolver.symbol(node), Some(Symbol::Library(path)) if self.operation_of(path).is_some());
        let is_free = is_library_function
            || (self.resolver.semantics(node.file).builtin)(&name).is_some()
            || self.resolver.import_of(node.file, name).is_some();
        (is_plain && !is_free).then_some((this, name))
    }

    /// Whether `node` is a bare name for a member of the implicit receiver, and that is a part of a handler's exchange.
    pub(super) fn is_member_of_part(&self, node: NodeKey) -> bool {
        let &Node::Name { name, binding: None } = self.node(node) else { return false };
        let has_member = |kind| self.library.function(&format!("{kind}.{name}")).is_some();
        self.has_extensions(node) && self.this().data.exchange_part().is_some_and(has_member)
    }

    /// The name of the property of `holder` that a reference such as `Line::label` stands for.
    pub(super) fn referenced_property(&self, reference: NodeKey, holder: &Value) -> Option<Sym> {
        let name = self.node(reference).last_name().filter(|_| self.has_extensions(reference))?;
        let class = holder.data.object().filter(|object| !object.is_mock)?.ty?;
        self.resolver.declared_member(class, name, Space::Value).map(|_| name)
    }

    /// Executes a property's getter. Returns `None` for `object.property`, which is read like any other member.
    pub(super) fn property(&mut self, node: NodeKey, getter: FuncKey) -> Flow<Option<Value>> {
        let declared = &self.resolver[getter];
        let owner = self.resolver.owner(getter).filter(|_| !declared.modifiers.contains(Modifiers::STATIC));
        let this = match (self.node(node), owner) {
            (&Node::Member { object, .. }, _) if self.resolver.is_extension(getter) => {
                let receiver = self.evaluate(node.to(object))?;
                if self.skips_absent(node, node.to(object), &receiver) {
                    return Ok(Some(receiver));
                }
                Some(receiver)
            }
            _ if self.resolver.is_extension(getter) => Some(self.this()),
            (Node::Member { .. }, Some(_)) => return Ok(None),
            (_, Some(owner)) => return self.member(&self.instance_of(owner), declared.name, node).map(Some),
            (_, None) => None,
        };
        self.invoke(getter, this, None, Vec::new()).map(Some)
    }

    /// The setter that an assignment to `target`, a property of a class, runs. Inside that setter there is none.
    pub(super) fn setter_of(&self, target: NodeKey, class: Option<TypeKey>, name: Sym) -> Option<FuncKey> {
        let resolver = self.resolver;
        let class = class.filter(|class| resolver.semantics(class.file).extensions.is_some())?;
        let mut functions =
            resolver.ancestors(class).flat_map(|ty| resolver[ty].functions.iter().map(move |&id| ty.to(id)));
        let setter = functions.find(|&it| (resolver[it].kind, resolver[it].name) == (FunctionKind::Setter, name))?;
        let code = resolver.code(target.file);
        code.scopes(Parent::Function(code.owner(target.id)))
            .all(|scope| target.to(scope) != setter.to(Parent::Function(setter.id)))
            .then_some(setter)
    }

    /// The result of an operator that is a method call, such as `list + item`. Returns `None` for a built-in operator.
    pub(super) fn overloaded(
        &mut self,
        node: NodeKey,
        op: BinaryOp,
        first: &Value,
        second: &Value,
    ) -> Flow<Option<Value>> {
        if !self.has_extensions(node) || op.is_equality() {
            return Ok(None);
        }
        let source = Source::Computed(first.source.slot().or(second.source.slot()));
        Ok(match (&first.data, first.data.family()) {
            (Data::List(_) | Data::Map(_), _)
                if self.is_scenario() && matches!(op, BinaryOp::Add | BinaryOp::Subtract) =>
            {
                let function = if op == BinaryOp::Add { Sequence::Plus } else { Sequence::Minus };
                Some(self.collection_operator(node, function, first, second)?)
            }
            (Data::Decimal(..), _) if let Some(operation) = decimal_operation(op) => {
                let rounding = Data::foreign(Family::Other, ForeignOrigin::Constant(sym(DIVISION_ROUNDING))).constant();
                let operands = [first.clone(), second.clone()].into_iter();
                let operands: Vec<_> = operands.chain((op == BinaryOp::Divide).then_some(rounding)).collect();
                self.check_operands(node, Operation::Decimals(operation), &operands)?;
                Some(self.on_decimals(node, operation, &operands))
            }
            (Data::Decimal(..), _) if op == BinaryOp::Remainder => Some(self.may_fail(node)),
            (_, Some(family @ (Family::List | Family::Map))) => Some(Data::Opaque(family).from(source)),
            (_, Some(Family::Text)) => None,
            (Data::Object(object), _) if object.is_variant() && op.is_ordering() => None,
            (Data::Object(_), _) => Some(self.may_fail(node)),
            _ if second.data.object().is_some() || self.resolver.ty(node).declaration().is_some() => {
                Some(self.may_fail(node))
            }
            _ => None,
        })
    }

    /// Executes `as` or `as?`. Neither converts the value, and `as?` results in null instead of failing.
    pub(super) fn checked_cast(&mut self, node: NodeKey, value: Value, ty: &Ty) -> Flow {
        let is_safe = self.resolver.has_mark(node, Mark::SafeCast);
        match self.is_instance(&value, &ty.core()) {
            Some(true) => Ok(value),
            Some(false) if is_safe || (value.data.is_absent() && *ty != ty.core()) => {
                self.note_branch_input(&value, Vec::new());
                Ok(Data::Null.computed())
            }
            Some(false) => {
                self.note_branch_input(&value, vec![Choice::Subtype(ty.core(), None)]);
                self.fail(node, &value)
            }
            None if is_safe => Ok(Value::default()),
            None => Ok(self.may_fail(node)),
        }
    }

    /// The function that `node` leaves, if it is a `return` without a label in a lambda.
    pub(super) fn left_past_lambda(&self, node: NodeKey) -> Option<FuncKey> {
        let code = self.resolver.code(node.file);
        let owner = code.owner(node.id);
        if code[owner].kind != FunctionKind::Lambda || !code.has_mark(node.id, Mark::UnlabelledReturn) {
            return None;
        }
        code.scopes(Parent::Function(owner)).find_map(|scope| match scope {
            Parent::Function(id) if code[id].kind != FunctionKind::Lambda => Some(node.to(id)),
            _ => None,
        })
    }

    /// Whether the name is that of a library's extension function that the executor follows on any receiver.
    pub(super) fn is_known_extension(&self, node: NodeKey, name: Sym) -> bool {
        self.has_extensions(node)
            && matches!(
                self.library.method(Family::Other, &name),
                Some(
                    Operation::Passes { .. }
                        | Operation::ClassOf
                        | Operation::Scope(Scope::KeepsIf(_) | Scope::Pair | Scope::UnwrapsCall(_))
                )
            )
    }

    /// Whether the call `node` on a mock is that of an imported extension function, whose own calls on the mock are not
    /// known.
    pub(super) fn is_unknown_extension(&self, node: NodeKey, name: Sym) -> bool {
        self.has_extensions(node)
            && self.resolver.import_of(node.file, name).is_some()
            && !matches!(self.resolver.callee(node), Callee::Functions { .. })
    }

    /// Reads a property of a library's value through the method that the library table has for its getter.
    pub(super) fn library_property(&mut self, node: NodeKey, holder: &Value, name: Sym) -> Flow<Option<Value>> {
        let Some(family) = holder.data.family().filter(|_| self.has_extensions(node)) else { return Ok(None) };
        if let Some(constant) = holder.data.object().and_then(|object| object.constant.get()).filter(|_| name == "name")
        {
            return Ok(Some(Data::Text(self.resolver[constant].name.as_str().into()).from(converted_source(holder))));
        }
        match self.library.method(family, &getter_name(name)) {
            None | Some(Operation::Returns(_) | Operation::AlwaysReturns(_)) => Ok(None),
            Some(operation) => self.apply(node, operation, std::slice::from_ref(holder)).map(Some),
        }
    }

    /// What assigning a property of a library's value does, if the library table follows its setter.
    pub(super) fn library_setter(&self, node: NodeKey, holder: &Value, name: Sym) -> Option<Operation> {
        let family = holder.data.family().filter(|_| self.has_extensions(node))?;
        let operation = self.library.method(family, &accessor_name(name, FunctionKind::Setter))?;
        matches!(operation, Operation::InAmbient(_)).then_some(operation)
    }

    /// Whether `node` reads a property that the workspace declares in the type `owner`.
    pub(super) fn is_declared_property(&self, node: NodeKey, owner: &Ty, name: Sym) -> bool {
        self.has_extensions(node)
            && matches!(self.node(node), Node::Name { .. } | Node::Member { .. })
            && match owner.declaration().and_then(|ty| self.resolver.declared_member(ty, name, Space::Value)) {
                Some(Symbol::Var(var)) => self.resolver.semantics(var.file).extensions.is_some(),
                Some(Symbol::Function(getter)) => self.resolver[getter].kind == FunctionKind::Getter,
                _ => false,
            }
    }

    /// Reads a property of a mock of the type `mocked`, which is a call of its getter.
    pub(super) fn read_mocked_property(&mut self, node: NodeKey, mock: &Value, mocked: &Ty, name: Sym) -> Flow {
        match self.is_declared_property(node, mocked, name) {
            true => self.call_stub(node, mock, name, &[], Vec::new()),
            false if self.is_unknown_extension(node, name) || name == "javaClass" => Ok(self.may_fail(node)),
            false => self.call_stub(node, mock, getter_name(name), &[], Vec::new()),
        }
    }

    /// Executes `holder[key] = value` on a mock, if the library table says which method that calls.
    pub(super) fn set_on_mock(&mut self, target: NodeKey, mock: &Value, key: Value, value: Value) -> Flow<()> {
        let mocked = mock.data.object().map(|object| object.mocked.clone());
        let operation = match mocked {
            Some(Ty::Foreign(path, _)) if self.is_scenario() => self.library.function(&format!("{path}.set")),
            _ => None,
        };
        match operation {
            Some(Operation::Scope(Scope::Calls(method))) => {
                self.call_stub(target, mock, method.into(), &[], vec![key, value])?
            }
            _ => self.may_fail(target),
        };
        Ok(())
    }

    /// Whether `call` writes to a library's logger, which may be inherited or be of an unknown type.
    pub(super) fn is_logging(&self, call: NodeKey, receiver: &Value, target: &Callee) -> bool {
        let code = self.resolver.code(call.file);
        let name_of = |node: Option<NodeId>| node.and_then(|node| code[node].last_name()).unwrap_or_default();
        self.is_scenario()
            && !self.semantics.typing.erased
            && receiver.data.object().is_none()
            && !receiver.data.is_absent()
            && !matches!(target, Callee::Functions { .. })
            && ["trace", "debug", "info", "warn", "error"].contains(&name_of(code.callee(call.id)).as_str())
            && ["log", "logger"].iter().any(|name| name_of(code.receiver(call.id)).eq_ignore_ascii_case(name))
    }

    /// Evaluates the arguments of a call that logs. A lambda for the message runs only if its level is enabled.
    pub(super) fn log(&mut self, call: NodeKey, args: &[NodeId]) -> Flow {
        self.all(call, args).map(|_| Data::Undefined.constant())
    }

    /// Executes `list + item` or `list - item`. As part of `+=` or `-=`, it changes a mutable collection in place.
    fn collection_operator(&mut self, node: NodeKey, function: Sequence, first: &Value, second: &Value) -> Flow {
        let code = self.resolver.code(node.file);
        let result = self.on_sequence(node, function, first, std::slice::from_ref(second))?;
        let is_target = |parent: NodeId| matches!(code[parent], Node::Assign { target, .. } if target == node.id);
        let is_read_only = matches!(self.resolver.ty(node).core(), Ty::Foreign(path, _)
            if ["List", "Set", "Collection"].contains(&simple_name(path)));
        if !code.parent(node.id).is_some_and(is_target) || is_read_only {
            return Ok(result);
        }
        self.replace_elements(node, first, &result);
        Ok(first.clone())
    }

    /// Assigns the property that a constructor's parameter declares, if `param` is such a parameter. In an `init` block
    /// the name stands for both.
    pub(super) fn assign_declared_property(&mut self, target: NodeKey, param: VarKey, value: &Value) -> Flow<()> {
        let Parent::Function(constructor) = self.resolver[param].parent else { return Ok(()) };
        let Some(class) = self.resolver.owner(param.to(constructor)).filter(|_| self.has_extensions(target)) else {
            return Ok(());
        };
        if self.resolver[class]
            .fields
            .iter()
            .any(|&field| self.resolver[class.to(field)].origin == Origin::Var(param.id))
        {
            self.set_field(target, &self.instance_of(class), self.resolver[param].name, value.clone())?;
        }
        Ok(())
    }
}
