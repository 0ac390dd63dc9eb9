//! Reports a test that changes a variable which another test reads, when nothing resets the variable in between.

use std::collections::HashMap;

use itertools::Itertools;
use lacuna_ir::{FuncId, FunctionKind, Modifiers, Node, NodeId, Parent, Severity, Sym, TypeKind, VarKey};
use lacuna_language::testing::{Hook, Mutation};
use lacuna_semantic::resolve::{Callee, Symbol};
use lacuna_semantic::test_model;

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "shared-state", severity: Severity::Info, page: include_str!("shared_state.md"), check };

/// The methods that put a mock or a spy back as it was.
const MOCK_RESETS: &[&str] = &["mockRestore", "mockReset", "mockClear", "restore", "resetHistory"];

/// One read or write of a shared variable.
struct Access {
    /// The assignment or mutating call, or the variable's name for a read.
    at: NodeId,
    kind: AccessKind,
    /// The fields that lead to the accessed part: `["a", "b"]` for `state.a.b`.
    path: Vec<Sym>,
}

impl Access {
    /// Whether this access touches the same part as `other`, or an object that contains that part.
    fn covers(&self, other: &Access) -> bool {
        other.path.starts_with(&self.path)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum AccessKind {
    Read,
    /// Changes the value in place, as `list.add(x)` does.
    Mutate,
    /// Discards the old value, as an assignment or `list.clear()` does.
    Replace,
}

fn check(context: &Context) -> Vec<Report> {
    let shared =
        context.variables.all().iter().filter(|(var, mentions)| mentions.len() > 1 && is_shared(context, **var));
    shared.flat_map(|(&var, mentions)| leaks(context, var, mentions)).collect()
}

/// Whether a variable outlives a test.
fn is_shared(context: &Context, var: VarKey) -> bool {
    let resolver = context.resolver;
    let declaration = &context.resolver[var];
    match declaration.parent {
        Parent::TOP_LEVEL => true,
        Parent::Type(class) => {
            let shares_instance =
                |&annotation: &NodeId| resolver.program.text(var.to(annotation)).contains("PER_CLASS");
            // A suite that is a struct, as in testify, runs all its test methods on one value.
            declaration.modifiers.contains(Modifiers::STATIC)
                || resolver[var.to(class)].annotations.iter().any(shares_instance)
                || resolver[var.to(class)].kind == TypeKind::Struct
        }
        Parent::Function(function) => {
            let is_test = |scope| matches!(scope, Parent::Function(outer) if context.suite.test(outer).is_some());
            var.file == context.file
                && context.code[function].kind == FunctionKind::Lambda
                && !context.code.scopes(declaration.parent).any(is_test)
        }
    }
}

/// Reports each test that leaves a change in `var` for another test to read. `mentions` are the nodes that name `var`.
fn leaks(context: &Context, var: VarKey, mentions: &[NodeId]) -> Vec<Report> {
    let accesses = mentions
        .iter()
        .filter(|&&name| context.is_live(name) && !is_of_local_class(context, name))
        .map(|&name| access(context, name));
    let accesses = accesses.filter(|access| !is_housekeeping(context, var, access));
    let mut by_test = accesses.into_group_map_by(|access| context.variables.test_around(access.at));
    let outside = by_test.remove(&None).unwrap_or_default();
    if by_test.len() < 2 || outside.iter().any(|access| may_reset(context, access)) || is_reset_elsewhere(context, var)
    {
        return Vec::new();
    }
    let mut readers: HashMap<&[Sym], Vec<FuncId>> = HashMap::new();
    for write in by_test.values().flatten().filter(|access| access.kind != AccessKind::Read) {
        let exposed = by_test.iter().filter(|(_, accesses)| is_exposed(context, accesses, write));
        readers.entry(&write.path).or_insert_with(|| exposed.filter_map(|(reader, _)| *reader).sorted().collect());
    }
    let scopes = by_test.keys().flatten().flat_map(|&test| context.code.scopes(Parent::Function(test))).unique();
    let ordered = scopes.filter(|&scope| test_model::is_ordered(context.resolver, scope, context.file)).collect_vec();
    let leak = |(writer, accesses): (&Option<FuncId>, &Vec<Access>)| {
        let mut writes =
            accesses.iter().filter(|write| write.kind != AccessKind::Read && !is_restored(context, accesses, write));
        // A test's clean-up runs after its subtests, and so undoes their writes too.
        let around = writer.iter().flat_map(|&test| context.variables.tests_around(test));
        let mut outer = around.filter(|test| test != writer).filter_map(|test| by_test.get(&test)).flatten();
        if outer.any(|access| access.kind == AccessKind::Replace && is_clean_up(context, access)) {
            return None;
        }
        let (write, reader) = writes.find_map(|write| {
            let is_other = |&&reader: &&FuncId| !is_related(context, &ordered, Some(reader), *writer);
            Some((write, *readers[&write.path[..]].iter().find(is_other)?))
        })?;
        let name = context.resolver[var].name;
        let reader = &context.suite.test(reader)?.name;
        let message = format!(
            "This changes `{name}`, which `{reader}` reads, so the tests depend on their order. Reset it before each test, or make it local."
        );
        Some(context.at_node(write.at, &context.symbol_around(write.at), message))
    };
    by_test.iter().filter_map(leak).collect()
}

/// Whether a mention is an inherited attribute of a class that a function declares, and that ends with it.
fn is_of_local_class(context: &Context, name: NodeId) -> bool {
    let Node::Member { object, .. } = context.code[name] else { return false };
    matches!(context.resolver.symbol(context.file.at(object)), Some(Symbol::Type(class))
        if matches!(context.resolver[class].parent, Parent::Function(outer) if outer != FuncId::TOP_LEVEL))
}

/// Classifies one mention of a variable as a read, a mutation or a replacement.
fn access(context: &Context, name: NodeId) -> Access {
    let code = context.code;
    let is_part = |&(inner, outer): &(NodeId, NodeId)| match code[outer] {
        Node::Member { object, .. } | Node::Index { object, .. } => object == inner,
        _ => false,
    };
    let steps = std::iter::once(name).chain(code.ancestors(name)).tuple_windows().take_while(is_part);
    let steps = steps.map(|step| step.1).collect_vec();
    let end = steps.last().copied().unwrap_or(name);
    // `list.length` depends on the whole list, so it is not treated as a separate field.
    let field = |&step: &NodeId| code[step].last_name().filter(|field| !code.is_callee(step) && field != "length");
    let path = steps.iter().map_while(field).collect_vec();
    if let Some(at) = code.assignment_to(end) {
        let is_whole = steps.iter().all(|&step| matches!(code[step], Node::Member { .. }));
        let replaces = is_whole && matches!(code[at], Node::Assign { op: None, .. });
        return Access { at, kind: if replaces { AccessKind::Replace } else { AccessKind::Mutate }, path };
    }
    let call = code.parent(end).filter(|_| !steps.is_empty() && code.is_callee(end));
    let mutation = call.and_then(|call| {
        let is_library =
            matches!(context.resolver.callee(context.file.at(call)), Callee::Library(path) if !path.contains("()"));
        let table = test_model::testing(context.resolver, context.file).mutation;
        Some((call, table(&code[end].last_name()?).filter(|_| is_library)?))
    });
    match mutation {
        Some((at, Mutation::Changes)) => Access { at, kind: AccessKind::Mutate, path },
        Some((at, Mutation::Clears)) => Access { at, kind: AccessKind::Replace, path },
        None => Access { at: name, kind: AccessKind::Read, path },
    }
}

/// Whether a read cannot bring another test's value into a check: it resets a mock, guards such a reset, or copies
/// the variable into its own next value.
fn is_housekeeping(context: &Context, var: VarKey, access: &Access) -> bool {
    let code = context.code;
    let resets = |node: NodeId| {
        let name = code.callee(node).and_then(|callee| code[callee].last_name());
        name.is_some_and(|name| MOCK_RESETS.contains(&name.as_str()))
    };
    let names_it = |node: NodeId| code.descendants(node).any(|part| context.variables.at(part) == Some(var));
    let mut outer = code.ancestors(access.at);
    access.kind == AccessKind::Read
        && outer.any(|outer| match code[outer] {
            Node::Call { callee, .. } => resets(outer) && context.is_within(access.at, callee),
            Node::If { condition, then, .. } => condition == access.at && code.descendants(then).any(resets),
            Node::Assign { target, op: None, .. } => {
                names_it(target) && code.ancestors(access.at).any(|it| matches!(code[it], Node::Spread(_)))
            }
            _ => false,
        })
}

/// Whether an access outside the tests may reset the variable: any mention in a before-each or after-each hook, or a
/// replacement in a named helper.
fn may_reset(context: &Context, access: &Access) -> bool {
    let code = context.code;
    code.scopes(Parent::Function(code.owner(access.at))).any(|scope| match scope {
        Parent::Function(function) => match context.suite.hook(function) {
            Some(hook) => matches!(hook, Hook::BeforeEach | Hook::AfterEach),
            None => access.kind == AccessKind::Replace && code[function].kind == FunctionKind::Named,
        },
        Parent::Type(_) => false,
    })
}

/// Whether `var` is declared in another file and a hook may reset it out of sight. That is assumed if either file has a
/// before-each or after-each hook.
fn is_reset_elsewhere(context: &Context, var: VarKey) -> bool {
    let hooks = &context.index.suite(var.file).fixtures;
    let has_hook = |fixtures: &[test_model::Fixture]| {
        fixtures.iter().any(|fixture| matches!(fixture.hook, Hook::BeforeEach | Hook::AfterEach))
    };
    var.file != context.file && (has_hook(hooks) || has_hook(&context.suite.fixtures))
}

/// Whether a test restores the variable after `write`, either directly or in clean-up code. `accesses` are all of that
/// test's accesses to the variable.
fn is_restored(context: &Context, accesses: &[Access], write: &Access) -> bool {
    let code = context.code;
    let same = accesses.iter().filter(|access| access.covers(write)).collect_vec();
    let writes = same.iter().filter(|access| access.kind != AccessKind::Read).count();
    // A write that is the test's last statement is taken for clean-up, if the test also reads the variable.
    let is_last_statement = |access: &Access| {
        let statements = code.statements(code.owner(access.at));
        statements.len() > 1
            && statements.last() == Some(&access.at)
            && same.iter().any(|other| other.kind == AccessKind::Read)
    };
    same.iter().any(|access| access.kind != AccessKind::Read && is_clean_up(context, access))
        || same.last().is_some_and(|last| last.kind == AccessKind::Replace && (writes > 1 || is_last_statement(last)))
}

/// Whether an access runs when its test ends: in `finally`, `defer` or a clean-up callback.
fn is_clean_up(context: &Context, access: &Access) -> bool {
    let code = context.code;
    let is_finally =
        |(inner, outer): (NodeId, NodeId)| matches!(&code[outer], Node::Try { body, .. } if *body != inner);
    let site = code.site(code.owner(access.at)).filter(|_| context.suite.test(code.owner(access.at)).is_none());
    let defers = |outer: NodeId| match code[outer] {
        Node::Call { callee, .. } => code[callee].last_name().is_some_and(|name| {
            ["Cleanup", "after", "onTestFinished", "teardown", "DeferCleanup"].contains(&name.as_str())
        }),
        ref other => matches!(other, Node::Later { .. }),
    };
    code.ancestors(access.at).tuple_windows().any(is_finally)
        || code.ancestors(access.at).chain(site.into_iter().flat_map(|site| code.ancestors(site))).any(defers)
}

/// Whether a test reads the part that `write` changed, without first setting that part itself. `accesses` are all of
/// the reading test's accesses to the variable.
fn is_exposed(context: &Context, accesses: &[Access], write: &Access) -> bool {
    let spans = context.spans;
    let is_set_before = |read: &Access| {
        // A test that fills a collection itself most likely reads its own entries.
        let is_own = |own: &Access| {
            own.kind == AccessKind::Replace || (own.kind == AccessKind::Mutate && is_keyed(context, own))
        };
        accesses
            .iter()
            .filter(|own| own.covers(write))
            .any(|own| is_own(own) && spans[own.at].end <= spans[read.at].start)
    };
    let sees = |read: &&Access| read.kind == AccessKind::Read && write.covers(read);
    accesses.iter().filter(sees).any(|read| !is_set_before(read))
}

/// Whether a write sets one key, as `map.set(key, value)` and `map[key] = value` do.
fn is_keyed(context: &Context, write: &Access) -> bool {
    match &context.code[write.at] {
        Node::Assign { op, .. } => op.is_none(),
        _ => context.code.arguments(write.at).len() == 2,
    }
}

/// Whether two tests may share state by design: one is a subtest of the other, or both are in one of the `ordered`
/// suites, whose tests run in a fixed order.
fn is_related(context: &Context, ordered: &[Parent], a: Option<FuncId>, b: Option<FuncId>) -> bool {
    let Some((a, b)) = a.map(Parent::Function).zip(b.map(Parent::Function)) else { return false };
    let mut common = context.code.scopes(a).filter(|&outer| context.code.scopes(b).contains(&outer));
    common.any(|scope| scope == a || scope == b || ordered.contains(&scope))
}
