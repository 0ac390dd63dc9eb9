//! Finds words for a function's result, where its type has none.

use itertools::Itertools;
use lacuna_ir::{FuncKey, Node, NodeKey};

use crate::executor::{PathEnd, PathRun, Source, Value};
use crate::inputs::{ScenarioInputs, Slot};
use crate::names::Names;
use crate::words::{verb_and_object, words};

/// Names of variables that say nothing about their values.
const EMPTY_NAMES: [&str; 9] = ["result", "results", "res", "ret", "value", "out", "data", "response", "sb"];

/// First words of methods whose other words name their result.
const RESULT_VERBS: [&str; 7] = ["get", "find", "load", "calculate", "compute", "build", "generate"];

#[derive(Clone)]
pub struct ResultWords {
    /// What the function's own code calls its result.
    pub name: Option<String>,
    /// The plain arguments and fields that the code has read.
    pub operands: Vec<String>,
}

impl ResultWords {
    pub fn of(names: Names, function: FuncKey, run: &PathRun, inputs: &ScenarioInputs) -> Self {
        let slots = inputs.slots();
        let arguments = (0..names.resolver[function].params.len()).map(Slot::argument);
        let is_plain = |slot: &Slot| run.trace.inputs.get(slot).is_some_and(|input| input.data.object().is_none());
        let operands = arguments.chain(run.trace.input_reads.iter().copied()).filter(is_plain);
        let operands = operands.filter_map(|slot| Some(words(&slots.get(&slot)?.name))).filter(|name| name.len() > 2);
        let returned_field = || match &run.end {
            PathEnd::Returns(Value { source: Source::Input(slot), .. }) if run.trace.input_reads.contains(slot) => {
                Some(words(&slots.get(slot)?.name))
            }
            _ => None,
        };
        let name = result_name(names, function, &run.failures).or_else(returned_field);
        ResultWords { name, operands: operands.unique().collect() }
    }
}

/// The words for what a function returned, by the variable or the getter in its `return`. `exits` are the statements
/// that the path left functions by.
fn result_name(names: Names, function: FuncKey, exits: &[NodeKey]) -> Option<String> {
    let code = names.resolver.code(function.file);
    let exit = exits.iter().rfind(|exit| code.owner(exit.id) == function.id)?;
    let Node::Return(Some(mut value)) = code[exit.id] else { return None };
    if let Node::Await(awaited) = code[value] {
        value = awaited;
    }
    let name = match code.callee(value) {
        Some(callee) => {
            Some(verb_and_object(&code[callee].last_name()?)).filter(|it| RESULT_VERBS.contains(&it.0.as_str()))?.1
        }
        None => words(&code[value].last_name()?),
    };
    (name.len() > 2 && !EMPTY_NAMES.contains(&name.as_str())).then_some(name)
}
