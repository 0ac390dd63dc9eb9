//! Lets a test use the object that its class has set up already, in place of making an equal one.

use lacuna_ir::{
    FileId, FuncId, FunctionKind, Home, Modifiers, Named, Node, NodeId, Origin, Parent, PlanType, Sym, Term, TestKind,
    TestPlan, TypeKey, VarId, Visibility,
};
use lacuna_language::testing::Hook;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Callee, Resolver, Symbol};

/// A field of the test class that holds an object which is made without arguments, and is then left alone.
pub struct Fixture {
    name: Sym,
    ty: TypeKey,
    /// Several calls in one test cannot disturb each other.
    is_stateless: bool,
}

pub fn of(resolver: &Resolver, index: &Index, file: FileId) -> Vec<Fixture> {
    let code = resolver.code(file);
    let mut classes = code.type_ids().filter(|&ty| code[ty].parent == Parent::TOP_LEVEL);
    let (Some(class), None, true) = (classes.next(), classes.next(), resolver.semantics(file).implicit_this) else {
        return Vec::new();
    };
    let hook = |function: FuncId| index.suite(file).hook(function);
    let fixture = |&field: &VarId| {
        let is_it = |&node: &NodeId| {
            code[node].last_name() == Some(code[field].name)
                && resolver.symbol(file.at(node)) == Some(Symbol::Var(file.at(field)))
        };
        let in_set_up = |&node: &NodeId| index.suite(file).test(code.owner(node)).is_none();
        let value = match (
            code[field].origin,
            &code
                .node_ids()
                .filter(is_it)
                .filter(in_set_up)
                .filter(|&node| code[code.owner(node)].kind != FunctionKind::Lambda)
                .collect::<Vec<_>>()[..],
        ) {
            (Origin::Value(value), []) => value,
            (Origin::None, &[only])
                if hook(code.owner(only)) == Some(Hook::BeforeEach)
                    && code[code.owner(only)].parent == Parent::Type(class) =>
            {
                let Node::Assign { value, .. } = code[code.assignment_to(only)?] else { return None };
                value
            }
            _ => return None,
        };
        let Callee::Construct { ty, .. } = resolver.callee(file.at(value)) else { return None };
        let is_fixed = |ty: TypeKey| {
            resolver[ty].fields.iter().map(|&field| ty.to(field)).all(|field| {
                let modifiers = resolver[field].modifiers;
                modifiers.contains(Modifiers::STATIC)
                    || (modifiers.contains(Modifiers::FINAL) && resolver.var_ty(field).kind().is_some())
            })
        };
        let is_plain = code.arguments(value).is_empty()
            && code[field].annotations.is_empty()
            && !code[field].modifiers.contains(Modifiers::STATIC)
            && resolver[ty].type_params.is_empty()
            && resolver.var_ty(file.at(field)).declaration() == Some(ty);
        is_plain.then(|| Fixture { name: code[field].name, ty, is_stateless: resolver.ancestors(ty).all(is_fixed) })
    };
    code[class].fields.iter().filter_map(fixture).collect()
}

/// Replaces the receiver of the plan's call.
pub fn apply(resolver: &Resolver, fixtures: &[Fixture], plan: &mut TestPlan) {
    let Term::Method { receiver, .. } = &mut plan.call else { return };
    let Term::New {
        ty: PlanType::Named { name: Named { home: Home::Workspace { file, .. }, path, .. }, .. },
        outer: None,
        args,
    } = &**receiver
    else {
        return;
    };
    let fits = |fixture: &&Fixture| {
        args.is_empty()
            && resolver.program.source(fixture.ty.file).path == *file
            && path.last() == Some(&resolver[fixture.ty].name)
            && plan.kind != TestKind::Property
            && (fixture.is_stateless || plan.rows.len() == 1)
            && plan.columns.iter().all(|column| column.name != *fixture.name)
    };
    if let Some(fixture) = fixtures.iter().find(fits) {
        **receiver =
            Term::Constant(Named { home: Home::Global, path: vec![fixture.name], visibility: Visibility::Public });
    }
}
