//! Decides when a scenario takes a library call that has no row in the library table to succeed.
//!
//! ```text
//! Strings.padStart(code, 8, '0')      succeeds, with an unknown result
//! BeanUtils.copyProperties(a, b)      succeeds, and the fields of `a` and `b` are no longer known
//! Jwts.parser().parse(token)          may fail, since made-up text is rarely valid
//! http.get(url)                       has an effect outside the test
//! ```

use heck::ToSnakeCase;
use lacuna_ir::{FuncKey, Modifiers, Node, NodeId, NodeKey, Parent, Sym};
use lacuna_language::library::{Family, Operation};
use lacuna_language::rules::Uninitialized;
use lacuna_semantic::resolve::{Symbol, Ty, Variant, alternatives, simple_name};

use super::{Data, Exit, Flow, PathExecutor, Source, Value};
use crate::inputs::Choice;

/// Words in the name of a function that rejects most inputs, or that needs something which a unit test does not have.
const RISKY_WORDS: &str = "parse decode decrypt deserialize unmarshal verify validate check assert require must ensure \
    load read open connect dial fetch send post request execute exec query lookup resolve invoke call scan listen serve \
    start run sleep wait await block exit throw fatal panic current context env getenv from authenticate sign init";

/// The names of functions that look something up by a string, and fail for one that a test has made up.
const LOOKUPS: [&str; 7] = ["of", "value_of", "for_name", "get_instance", "of_pattern", "url", "uri"];

/// Words in the name of a function that changes the objects that it is given.
const MUTATING_WORDS: &str = "copy assign populate set fill merge bind update map sort shuffle reverse add put remove";

impl PathExecutor<'_> {
    /// Executes a call that cannot be followed into its library. `receiver` is `None` for a function.
    pub(super) fn unknown_library_call(
        &mut self,
        node: NodeKey,
        path: Sym,
        receiver: Option<&Value>,
        args: &[NodeId],
    ) -> Flow {
        if !self.is_scenario() {
            return self.unknown_call(node, args);
        }
        let Some(operands) = self.all(node, args)? else { return Ok(self.may_fail(node)) };
        self.hand_to_library(node, receiver, &operands)?;
        let side_effect = self.resolver.program.language(node.file).probing().map(|probing| probing.side_effect);
        if alternatives(path).iter().any(|path| side_effect.is_some_and(|effect_of| effect_of(path).is_some())) {
            self.side_effect.get_or_insert(path);
            return Ok(self.may_fail(node));
        }
        if self.semantics.objects.uninitialized == Uninitialized::ZeroValue {
            let probing = self.resolver.program.language(node.file).probing();
            let is_outside = probing.is_some_and(|it| it.reads_outside_world(&path));
            // The zero value of a library's type may be a nil interface, and a library may write through a pointer.
            let is_zero =
                |value: &Value| matches!(value.data, Data::Unknown) && !matches!(value.source, Source::Computed(_));
            let is_pointer = |value: &Value| matches!(value.data, Data::Pointer(_) | Data::Cell(_) | Data::Buffer(_));
            if is_outside || receiver.into_iter().chain(&operands).any(is_zero) || operands.iter().any(is_pointer) {
                return Ok(self.may_fail(node));
            }
        }
        if self.may_use_client(node, receiver) {
            return Ok(self.lasting_doubt(format!("{} may fail", self.quote(node))));
        }
        let name = simple_name(path).to_snake_case();
        let has_word = |words: &str| name.split('_').any(|own| words.split_whitespace().any(|word| word == own));
        let code = self.resolver.code(node.file);
        let parent = code.parent(node.id).map(|parent| &code[parent]);
        let is_awaited = matches!(parent, Some(Node::Await(_)));
        // The method is inherited from a library's class, and works on state that the executor does not see.
        let is_inherited = receiver.is_some_and(|receiver| receiver.data.object().is_some());
        let changes_receiver =
            matches!(receiver, Some(Value { data: Data::List(_) | Data::Map(_) | Data::Buffer(_), .. }));
        let is_safe = operands.iter().all(|operand| self.is_safe_operand(operand));
        let is_made_up = |operand: &Value| operand.data.family() == Some(Family::Text) && !operand.source.is_constant();
        // Where a class stands for an id or an address, its constructor parses the string that it is given.
        let may_parse = self.observes_usage() && matches!(code[node.id], Node::New { .. });
        let looks_up = (may_parse || LOOKUPS.contains(&name.as_str())) && operands.iter().any(is_made_up);
        // Changing something that a library keeps for itself, such as a request's context, needs that to be set up.
        let changes_library = matches!(receiver, Some(Value { data: Data::Unknown, .. }))
            && matches!(parent, Some(Node::Block(_)))
            && has_word(MUTATING_WORDS);
        // Where no compiler checks types, a made-up operand may not even have the type that the library needs.
        let may_have_wrong_type = self.semantics.primitive("any").is_none()
            && self.semantics.typing.erased
            && operands.iter().any(|operand| operand.source.slot().is_some());
        if has_word(RISKY_WORDS)
            || may_have_wrong_type
            || changes_library
            || looks_up
            || is_awaited
            || is_inherited
            || changes_receiver
            || !is_safe
        {
            return Ok(self.may_fail(node));
        }
        if has_word(MUTATING_WORDS) || matches!(parent, Some(Node::Block(_))) {
            for operand in &operands {
                match (&operand.data, operand.data.object()) {
                    (_, Some(object)) if !object.is_shared.get() => object.forget(),
                    (Data::List(_) | Data::Map(_) | Data::Buffer(_), _) => drop(self.may_fail(node)),
                    _ => {}
                }
            }
        }
        Ok(Value::default())
    }

    /// The result of a function such as `generateToken()`, which makes up strings from nothing. No input of a test can
    /// make it fail, so it is not followed.
    pub(super) fn generated_strings(&self, function: FuncKey) -> Option<Value> {
        let declared = &self.resolver[function];
        let name = declared.name.to_lowercase();
        let is_generator = declared.params.is_empty() && (name.starts_with("generate") || name.starts_with("random"));
        if !is_generator || !self.is_scenario() || !self.semantics.calls.multiple_results {
            return None;
        }
        let results = crate::names::results_in(&self.resolver.result(function));
        let string = Data::Opaque(lacuna_language::library::Family::Text).computed();
        match results.len() {
            _ if results.iter().any(|ty| ty.kind() != Some(lacuna_ir::PrimitiveKind::Text)) => None,
            0 => None,
            1 => Some(string),
            count => Some(Data::Tuple(vec![string; count].into()).computed()),
        }
    }

    /// Executes the `values` or `valueOf` that the compiler adds to an enum. `None` for any other call.
    pub(super) fn enum_function(&mut self, node: NodeKey, args: &[NodeId]) -> Option<Flow> {
        let code = self.resolver.code(node.file);
        let Node::Member { object, name } = code[code.callee(node.id)?] else { return None };
        let Symbol::Type(class) = self.resolver.symbol(node.to(object))? else { return None };
        let variants = self.resolver.variants(&Ty::instance(class))?.into_iter();
        let constants = variants.map(|it| if let Variant::Constant(var) = it { Some(var) } else { None });
        let constants: Vec<_> = constants.collect::<Option<_>>()?;
        let wanted = match (name.as_str(), args) {
            ("values", []) => {
                return Some(Ok(Data::list(constants.iter().map(|&it| self.global(it)).collect()).computed()));
            }
            ("valueOf", &[wanted]) => self.evaluate(node.to(wanted)),
            _ => return None,
        };
        let Ok(wanted) = &wanted else { return Some(wanted) };
        let names = constants.iter().map(|&constant| self.resolver[constant].name.as_str());
        self.note_branch_input(wanted, names.clone().take(1).map(|name| Choice::Text(name.into())).collect());
        let Some(text) = wanted.data.text() else { return Some(Ok(self.may_fail(node))) };
        let found = names.zip(&constants).find(|(name, _)| *name == text).map(|(_, &constant)| constant);
        Some(match found {
            Some(constant) => Ok(self.global(constant).data.from(Source::Computed(wanted.source.slot()))),
            // An unknown name is part of the function's contract only if the function handles it.
            None if self.trace.catching.is_empty() => self.fail(node, wanted),
            None => Err(Exit::Throw(Data::error(self.unknown_name_error()?, None).computed())),
        })
    }

    /// The path of the error that an enum's `valueOf` throws, which the library table has under that name.
    fn unknown_name_error(&self) -> Option<Sym> {
        if let Operation::Parses(error) = self.library.function("valueOf")? { Some(error.into()) } else { None }
    }

    /// Whether a library can be given this value without failing on it, and without running code that matters.
    fn is_safe_operand(&self, operand: &Value) -> bool {
        match &operand.data {
            Data::Null | Data::Undefined | Data::Optional(None) => false,
            Data::Closure(function, _) => self.is_self_contained(*function),
            Data::Reference(_, receiver) => receiver.is_none(),
            data => !data.is_mock() && data.exchange_part().is_none(),
        }
    }

    /// Whether a function only computes a result from its arguments: it throws nothing, assigns nothing, and uses no
    /// member of the object around it.
    pub(super) fn is_self_contained(&self, function: FuncKey) -> bool {
        let code = self.resolver.code(function.file);
        let is_member = |node: NodeId| match self.resolver.symbol(function.to(node)) {
            Some(Symbol::Var(var)) => match self.resolver[var].parent {
                Parent::Type(_) => !self.is_global(var),
                Parent::Function(owner) => owner != function.id && self.resolver.var_ty(var).kind().is_none(),
            },
            Some(Symbol::Function(other)) => !self.resolver[other].modifiers.contains(Modifiers::STATIC),
            _ => false,
        };
        code[function.id].body.into_iter().flat_map(|body| code.deep_descendants(body)).all(|node| match code[node] {
            Node::Throw(_) | Node::Assign { .. } | Node::This => false,
            Node::Name { .. } => !is_member(node),
            _ => true,
        })
    }

    /// The result of using a value of which nothing is known. A scenario takes a library's result to be usable.
    pub(super) fn use_unknown(&mut self, node: NodeKey) -> Value {
        if self.is_scenario() { Value::default() } else { self.may_fail(node) }
    }
}
