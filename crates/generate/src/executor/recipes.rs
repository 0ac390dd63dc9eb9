//! Executes recipes, which build the inputs of a test and make its call.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Data, Exit, Flow, Frame, List, Object, PathExecutor, Refusal, Value, operators, strings};
use crate::inputs::{Addition, Recipe};

impl PathExecutor<'_> {
    /// Starts a call of a recipe, which is the call under test or builds an input.
    pub(super) fn start(&mut self, is_subject: bool) {
        self.in_subject = is_subject;
        if is_subject {
            self.trace.seal_inputs();
        }
    }

    /// Applies a set-up step, such as a setter call, to an input object.
    fn prepare(&mut self, object: &Value, addition: &Addition, mut args: Vec<Value>) -> Flow<()> {
        match *addition {
            Addition::Call(method, _) => {
                let first_input = self.branch_inputs.len();
                self.trace.set_up_reads.clear();
                let result = self.invoke(self.dispatch(method, object), Some(object.clone()), None, args);
                let result = result.and_then(|result| {
                    let last = if let Data::Tuple(results) = &result.data { results.last() } else { Some(&result) };
                    let is_refused = matches!(last, Some(Value { data: Data::Error { .. }, .. }));
                    if is_refused { Err(Exit::Throw(result)) } else { Ok(()) }
                });
                if result.is_err() {
                    let class = object.data.object().and_then(|object| object.ty);
                    let reads = std::mem::take(&mut self.trace.set_up_reads);
                    self.trace.refusal = Some(Refusal { object: None, class, method, reads, first_input });
                }
                result
            }
            Addition::Inject(name) => {
                object.data.object().inspect(|object| object.set(name, args.pop().unwrap_or_default()));
                Ok(())
            }
            Addition::Set(name) | Addition::Build(name) | Addition::Stub { name, .. } => {
                self.set_field(self.goal.at, object, name, args.pop().unwrap_or_default())
            }
        }
    }

    /// Executes a recipe, which builds an input or, with `is_subject`, makes the call under test.
    pub(super) fn execute_recipe(&mut self, recipe: &Recipe, is_subject: bool) -> Flow {
        let all = |this: &mut Self, parts: &[Recipe]| -> Flow<Vec<Value>> {
            // A struct is copied into a list or another struct, so its own variable does not see later changes.
            let copies_structs = this.semantics.objects.copies_structs;
            let stored = |value: Value| if copies_structs { value.copied() } else { value };
            parts.iter().map(|part| this.execute_recipe(part, false).map(stored)).collect()
        };
        Ok(match recipe {
            Recipe::Known(data) => data.clone().computed(),
            Recipe::Again(inner) => {
                self.reuses_inputs = true;
                let made = self.execute_recipe(inner, false);
                self.reuses_inputs = false;
                made?
            }
            Recipe::Input(slot, _) if let Some(made) = self.trace.inputs.get(slot).filter(|_| self.reuses_inputs) => {
                made.clone()
            }
            Recipe::Input(slot, inner) => {
                let was_sure = self.doubt.is_none();
                let made = self.execute_recipe(inner, false);
                if let Some(refusal) = &mut self.trace.refusal {
                    refusal.object.get_or_insert(*slot);
                }
                if matches!(made, Err(Exit::Throw(_))) {
                    self.trace.rejected_input.get_or_insert(*slot);
                }
                if made.is_err() || (was_sure && self.doubt.is_some()) {
                    self.push_branch_input(*slot, Vec::new(), false);
                }
                // A promise is represented by the value in it, which has a slot of its own.
                if matches!(**inner, Recipe::Input(..)) { made? } else { self.note_input(*slot, made?.data) }
            }
            Recipe::Constant(var) => self.global(*var).data.computed(),
            Recipe::Library(path, args) => {
                let (args, operation) = (all(self, args)?, self.library.function(path));
                let operation = operation.ok_or_else(|| Exit::Fail(format!("what `{path}` does is not known")))?;
                self.apply_function(self.goal.at, *path, operation, &args)?
            }
            Recipe::Zero(ty) => self.zero(ty, 0).data.computed(),
            Recipe::Repeated { item, count, is_frozen } => {
                let item = self.execute_recipe(item, false)?;
                let copy = || if self.semantics.objects.copies_structs { item.copied() } else { item.clone() };
                let items = std::iter::repeat_with(copy).take(*count).collect::<Vec<_>>().into();
                Data::List(Rc::new(List { items, is_frozen: *is_frozen, library_type: None })).computed()
            }
            Recipe::Buffer(length) => strings::buffer(Some(&"a".repeat(*length))).computed(),
            Recipe::List(items) => Data::list(all(self, items)?).computed(),
            Recipe::FrozenList(items) => Data::frozen_list(all(self, items)?).computed(),
            Recipe::Written(node) => {
                let was_replay = std::mem::replace(&mut self.is_replay, true);
                let value = self.within(Frame::default(), |this| this.evaluate(*node));
                self.is_replay = was_replay;
                value?
            }
            Recipe::Failing(inner) | Recipe::Throwing(inner) => self.execute_recipe(inner, false)?,
            Recipe::Table { keys, values, is_frozen } => {
                let keys = all(self, keys)?;
                let is_set = values.is_none();
                let values = values.as_ref().map_or(Ok(keys.clone()), |values| all(self, values))?;
                Data::table(keys.into_iter().zip(values).collect(), is_set, *is_frozen).computed()
            }
            Recipe::Optional(inner) => Data::Optional(all(self, inner)?.pop().map(Rc::new)).computed(),
            Recipe::Mock { ty, mocked, names, values } => {
                let fields = RefCell::new(names.iter().copied().zip(all(self, values)?).collect());
                let mock = Object { ty: *ty, fields, is_mock: true, mocked: mocked.clone(), ..Default::default() };
                if self.behaviour.collaborators.mocks_functions {
                    mock.order.replace(names.clone());
                }
                Data::Object(Rc::new(mock)).computed()
            }
            Recipe::Prepared(object, addition, args) => {
                let object = self.execute_recipe(object, false)?;
                let args = all(self, args)?;
                self.prepare(&object, addition, args)?;
                object
            }
            Recipe::Record { ty, names, values } => {
                Data::record(*ty, names.iter().copied().zip(all(self, values)?)).computed()
            }
            Recipe::AddressOf(inner) => operators::address_of(self.execute_recipe(inner, false)?),
            Recipe::Stub(results) => {
                let result = match &all(self, results)?[..] {
                    [] => Data::Undefined.constant(),
                    [only] => only.clone(),
                    several => Data::Tuple(several.into()).computed(),
                };
                Data::Stub(Rc::new(result)).computed()
            }
            Recipe::Checked(call) => match self.execute_recipe(call, false)?.data {
                Data::Tuple(results) if matches!(results[..], [_, Value { data: Data::Null, .. }]) => {
                    results[0].clone()
                }
                _ => return Err(Exit::Throw(Value::default())),
            },
            Recipe::New { ty, constructor, outer, args } => {
                let outer = outer.as_deref().map(|outer| self.execute_recipe(outer, false)).transpose()?;
                let args = all(self, args)?;
                self.start(is_subject);
                self.instantiate(*ty, *constructor, outer, args)?
            }
            Recipe::Served(route, args) => {
                let args = all(self, args)?;
                self.serve(route, args)?
            }
            Recipe::Applied(function, property, args) => {
                let args = all(self, args)?;
                let result = self.execute_recipe(function, is_subject)?;
                let held = property.and_then(|name| result.data.object()?.field(name));
                let function = held.unwrap_or(result);
                self.call_awaited(self.goal.at, &function, args)?
            }
            Recipe::Call { function, receiver, args } => {
                let receiver = receiver.as_deref().map(|receiver| self.execute_recipe(receiver, false)).transpose()?;
                let args = all(self, args)?;
                let function = receiver.as_ref().map_or(*function, |receiver| self.dispatch(*function, receiver));
                self.start(is_subject);
                self.invoke(function, receiver, None, args)?
            }
        })
    }
}
