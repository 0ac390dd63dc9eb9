//! Finds the whole application of a module, with its real dependencies, for a test that starts it on a port.

use std::sync::Arc;

use lacuna_ir::{FileId, Literal, Node, NodeKey, Obstacle, Reason, Subject, Sym, Term};
use lacuna_semantic::resolve::{Callee, Symbol, alternatives};

use super::servers::{self, Server};
use crate::inputs::Catalog;
use crate::names::Names;

pub struct Application {
    pub file: FileId,
    /// The library path of the call that creates it.
    pub framework: Sym,
    pub subject: Subject,
    /// The application, or the class from which its framework builds it.
    pub term: Term,
}

/// Each application that a file creates by a call of one of `makers`, or the reason why a test cannot get it.
pub fn all(names: Names, makers: &[&str]) -> Vec<Result<Application, Reason>> {
    let Names { resolver, file } = names;
    let code = resolver.code(file);
    let calls = code.node_ids().filter(|&node| code.callee(node).is_some()).map(|node| file.at(node));
    let application = |call: NodeKey| {
        let Callee::Library(path) = resolver.callee(call) else { return None };
        let framework = alternatives(path).into_iter().find(|path| makers.contains(&path.as_str()))?;
        let made = match root_class(names, call) {
            Some(class) => class.map_err(|reason| Obstacle::Unwritable.because(reason)),
            None => with_real_dependencies(names, call).map_err(|reason| Obstacle::NoInputs.because(reason)),
        };
        Some(made.map(|(subject, term)| Application { file, framework, subject, term }))
    };
    calls.filter_map(application).collect()
}

/// The class that a container is started with, if the call gets one.
fn root_class(names: Names, call: NodeKey) -> Option<Result<(Subject, Term), String>> {
    let code = names.resolver.code(call.file);
    let Node::Call { callee, args } = &code[call.id] else { return None };
    let class = match &code[*callee] {
        Node::Instantiate { args, .. } => {
            names.resolver.written(names.resolver.scope_of(call), args.first()?).declaration()
        }
        _ => code.descendants(*args.first()?).find_map(|node| match names.resolver.symbol(call.to(node)) {
            Some(Symbol::Type(class)) => Some(class),
            _ if matches!(code[node], Node::Type(_)) => names.resolver.named_ty(call.to(node)).declaration(),
            _ => None,
        }),
    }?;
    let mut called = code.nodes().iter().filter_map(Node::last_name);
    if let Some(setting) = called.find(|&it| it == "setGlobalPrefix" || it == "enableVersioning") {
        let file = names.resolver.program.path(call.file).file_name()?.display();
        return Some(Err(format!("`{setting}` in {file} changes its routes, and a test cannot call that code")));
    }
    Some(names.declared_type(class).map(|name| (servers::subject_of(name.clone()), Term::Constant(name))))
}

fn with_real_dependencies(names: Names, call: NodeKey) -> Result<(Subject, Term), String> {
    let Server { subject, term, .. } = servers::own_router(names, &Catalog::typical(&Arc::default()), call, call)?;
    let is_made_up = |term: &Term| {
        let is_double = matches!(term, Term::Mock { .. } | Term::Fake { .. } | Term::Zero(_) | Term::Lambda { .. });
        (is_double || matches!(term, Term::Literal { value: Literal::Null, .. })).then_some(())
    };
    match term.find_map(&is_made_up) {
        Some(()) => Err(format!("a test cannot build the real dependencies of `{}`", subject.symbol())),
        None => Ok((subject, term)),
    }
}
