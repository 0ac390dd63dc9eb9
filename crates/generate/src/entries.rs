//! Finds the functions that a test can call to run a given function: that function itself, or else its callers.

use itertools::Itertools;
use lacuna_ir::{FuncKey, FunctionKind, Node, NodeId};
use lacuna_semantic::resolve::Callee;

use super::inputs::Signature;
use super::names::Names;

const MAX_CALLERS: usize = 4;
/// How many calls may lie between a test and the function.
const MAX_DISTANCE: usize = 3;

pub struct Entries {
    /// The functions that a test can call, the nearest first.
    pub signatures: Vec<Signature>,
    /// Why a test cannot call the function itself.
    pub obstacle: Option<String>,
}

pub fn of(names: Names, function: FuncKey) -> Entries {
    let obstacle = match Signature::of(names, function) {
        Ok(signature) => return Entries { signatures: vec![signature], obstacle: None },
        Err(reason) => Some(reason),
    };
    let mut signatures = Vec::new();
    let mut seen = vec![function];
    let mut level = vec![function];
    for _ in 0..MAX_DISTANCE {
        let callers = level.iter().flat_map(|&callee| callers(names, callee));
        let callers = callers.unique().filter(|caller| !seen.contains(caller)).collect_vec();
        seen.extend(&callers);
        level.clear();
        for caller in callers {
            match Signature::of(names, caller) {
                Ok(signature) => signatures.push(signature),
                Err(_) => level.push(caller),
            }
        }
    }
    signatures.truncate(MAX_CALLERS);
    Entries { signatures, obstacle }
}

/// The callers in the function's own file. A function that a test cannot call is not visible outside that file.
fn callers(names: Names, callee: FuncKey) -> Vec<FuncKey> {
    let resolver = names.resolver;
    let code = names.resolver.code(callee.file);
    let calls_it = |&node: &NodeId| {
        let may_call = match code[node] {
            Node::Call { callee: name, .. } => code[name].last_name().is_none_or(|name| name == code[callee.id].name),
            Node::New { .. } => code[callee.id].kind == FunctionKind::Constructor,
            _ => false,
        };
        may_call
            && match resolver.callee(callee.to(node)) {
                Callee::Functions { candidates, .. } | Callee::Construct { constructors: candidates, .. } => {
                    candidates.contains(&callee)
                }
                _ => false,
            }
    };
    code.node_ids()
        .filter(calls_it)
        .filter_map(|call| Some(callee.to(code.enclosing_written_function(call)?)))
        .collect()
}
