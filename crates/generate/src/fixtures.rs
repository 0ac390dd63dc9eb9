//! Lets a generated test use an object that its class already sets up, instead of constructing an equal one.
//!
//! ```text
//! new Cart().total()    becomes    cart.total()    given a field `Cart cart = new Cart();`
//! ```

use itertools::Itertools;
use lacuna_ir::{
    FileId, FuncId, FunctionKind, Home, Modifiers, Named, Node, NodeId, Origin, Parent, PlanType, Sym, Term, TestKind,
    TestPlan, TypeKey, VarId, Visibility,
};
use lacuna_language::testing::Hook;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Callee, Resolver, Symbol};

/// A field of the test class that holds an object which is constructed without arguments and not set up any further.
pub struct Fixture {
    name: Sym,
    ty: TypeKey,
    /// The object has no mutable state, so several calls in one test cannot affect each other.
    is_stateless: bool,
}

pub fn of(resolver: &Resolver, index: &Index, file: FileId) -> Vec<Fixture> {
    let code = resolver.code(file);
    if !resolver.semantics(file).implicit_this {
        return Vec::new();
    }
    let Ok(class) = code.type_ids().filter(|&ty| code[ty].parent == Parent::TOP_LEVEL).exactly_one() else {
        return Vec::new();
    };
    let hook = |function: FuncId| index.suite(file).hook(function);
    let fixture = |&field: &VarId| {
        let is_it = |&node: &NodeId| {
            code[node].last_name() == Some(code[field].name)
                && resolver.symbol(file.at(node)) == Some(Symbol::Var(file.at(field)))
        };
        let in_set_up = |&node: &NodeId| index.suite(file).test(code.owner(node)).is_none();
        let outside_lambdas = |&node: &NodeId| code[code.owner(node)].kind != FunctionKind::Lambda;
        let set_up_uses = code.node_ids().filter(is_it).filter(in_set_up).filter(outside_lambdas).collect_vec();
        let value = match (code[field].origin, &set_up_uses[..]) {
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

/// Replaces the receiver of the plan's call by a fixture, if one fits.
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
