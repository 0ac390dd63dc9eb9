//! Plans a snapshot test for a large result. Every field that is not known to be the same in each run is masked.

use lacuna_ir::techniques::{Mask, PathStep, Technique};
use lacuna_ir::{FuncKey, Node, Obstacle, PrimitiveKind, Reason, Sym, Term, TestPlan, TestSite, Visibility};
use lacuna_language::writer::{TestWriter, Tool};
use lacuna_semantic::resolve::{Callee, Space, Symbol, Ty};

use super::{Aim, has_technique};
use crate::executor::{Data, ForeignOrigin, Value, settled};
use crate::names::{Names, results_in};
use crate::plan_set::PlanSet;
use crate::scenarios::attempt::Subject;
use crate::scenarios::{Scenarios, instance_fields};

/// A result with fewer values reads better as plain assertions.
const MIN_VALUES: usize = 8;
const MAX_DEPTH: usize = 6;

/// Whether a function's result is an object or a collection, as far as its type tells.
pub fn may_return_much(names: Names, function: FuncKey) -> bool {
    let result = results_in(&settled(&names.resolver.result(function))).into_iter().next();
    names.resolver[function].kind == lacuna_ir::FunctionKind::Named
        && result.is_some_and(|ty| ty.core().kind().is_none_or(|kind| kind == PrimitiveKind::Any))
}

/// Whether a function creates its own result, and that has enough fields for a snapshot. This needs no planning.
pub fn builds_large_object(names: Names, function: FuncKey) -> bool {
    let (resolver, code) = (names.resolver, names.resolver.code(function.file));
    let result = results_in(&settled(&resolver.result(function))).into_iter().next().map(|ty| ty.core());
    let Some(class) = result.and_then(|ty| ty.declaration()) else { return false };
    let creates_it = |node| {
        matches!(code[node], Node::New { .. } | Node::Composite { .. })
            || matches!(resolver.callee(function.to(node)), Callee::Construct { ty, .. } if ty == class)
    };
    let mut nodes = code[function.id].body.into_iter().flat_map(|body| code.descendants(body));
    instance_fields(resolver, class).len() >= MIN_VALUES && nodes.any(creates_it)
}

impl Scenarios<'_> {
    pub(super) fn snapshot_test(
        &self,
        writer: &dyn TestWriter,
        function: FuncKey,
        site: &TestSite,
        plan_set: &mut PlanSet,
    ) -> Result<Option<TestPlan>, Reason> {
        if self.existing.has_snapshot(function) {
            return Ok(None);
        }
        let small = || Obstacle::NothingToCheck.because(format!("its result has fewer than {MIN_VALUES} known values"));
        let planned = self.main_path(function, Some(&Aim::Snapshot), site, plan_set);
        let mut plan = planned.map_err(|reason| Obstacle::NothingToCheck.because(reason.message))?;
        has_technique(&plan).then_some(()).ok_or_else(small)?;
        self.require(writer, Tool::Snapshots)?;
        if !self.is_recording() {
            return Err(Obstacle::NeedsRun.because("its snapshot has to be taken from a run"));
        }
        plan.rows[0].label = "matches its snapshot".into();
        if let lacuna_ir::Expectation::Scenario(scenario) = &mut plan.rows[0].expects {
            scenario.is_pinned = false;
        }
        Ok(Some(plan))
    }
}

/// Counts the values of a result, and lists those that may vary.
struct Survey<'a> {
    names: Names<'a>,
    path: Vec<PathStep>,
    known: usize,
    masks: Vec<Mask>,
}

impl Survey<'_> {
    /// Whether all of a value is either known or masked. If not, it adds nothing.
    fn covers(&mut self, value: &Value) -> bool {
        let (known, masks) = (self.known, self.masks.len());
        let is_covered = self.path.len() <= MAX_DEPTH && self.covers_parts(value);
        if !is_covered {
            self.known = known;
            self.masks.truncate(masks);
        }
        is_covered
    }

    fn covers_parts(&mut self, value: &Value) -> bool {
        match &value.data {
            Data::Object(object) | Data::Pointer(object) if !object.is_variant() => {
                let is_whole = !object.is_mock && !object.is_open.get();
                is_whole && object.entries().into_iter().all(|(name, field)| self.covers_field(object.ty, name, &field))
            }
            Data::Map(table) if !table.is_set => table.entries.borrow().as_ref().is_some_and(|entries| {
                entries.iter().all(|(key, value)| {
                    match key.data.text().filter(|_| self.names.semantics().typing.erased) {
                        Some(key) => self.covers_field(None, key.into(), value),
                        None => key.data.scalar().is_some() && self.is_constant(value),
                    }
                })
            }),
            Data::List(list) => {
                let items = list.items.borrow().clone();
                let step = |position| PathStep::Item { position, count: items.len() };
                items.iter().enumerate().all(|(position, item)| self.covers_below(step(position), item))
            }
            // A set has no fixed order.
            Data::Map(_) | Data::Optional(_) => {
                value.data.items().is_some_and(|items| items.len() < 2 && items.iter().all(|it| self.is_constant(it)))
            }
            Data::Cell(inner) => self.covers(inner),
            Data::Foreign(made) => {
                self.known += 1;
                matches!(made.origin, ForeignOrigin::Input | ForeignOrigin::Constant(_) | ForeignOrigin::Call { .. })
            }
            data => {
                self.known += usize::from(!data.is_absent());
                data.scalar().is_some() || data.object().is_some()
            }
        }
    }

    /// Whether a value is covered without a mask, which could not name a place inside it.
    fn is_constant(&mut self, value: &Value) -> bool {
        let masks = self.masks.len();
        self.covers_below(PathStep::Item { position: 0, count: 1 }, value) && self.masks.len() == masks
    }

    fn covers_below(&mut self, step: PathStep, value: &Value) -> bool {
        self.path.push(step);
        let is_covered = self.covers(value);
        self.path.pop();
        is_covered
    }

    fn covers_field(&mut self, class: Option<lacuna_ir::TypeKey>, field: Sym, value: &Value) -> bool {
        let resolver = self.names.resolver;
        let has_zeros = self.names.semantics().objects.struct_literals;
        let declared = class.and_then(|class| resolver.declared_member(class, field, Space::Value));
        let var = if let Some(Symbol::Var(var)) = declared { Some(var) } else { None };
        // An encoder does not see the unexported fields of a struct.
        let is_hidden = field.starts_with('<')
            || has_zeros && var.is_some_and(|var| resolver[var].visibility != Visibility::Public);
        if is_hidden || self.covers_below(PathStep::Field(field), value) {
            return true;
        }
        let ty = var.filter(|_| has_zeros).map(|var| resolver.var_ty(var));
        let zero = ty.and_then(|ty: Ty| self.names.spelled(&ty).ok()).map(Term::Zero);
        let can_mask = zero.is_some() || !has_zeros;
        self.masks.push(Mask { holder: self.path.clone(), field, zero });
        can_mask
    }
}

impl Subject<'_> {
    pub(super) fn snapshot(&self, results: &[Value]) -> Option<Technique> {
        let [result] = results else { return None };
        let mut survey = Survey { names: self.names, path: Vec::new(), known: 0, masks: Vec::new() };
        // What a mock has returned is the test's own data.
        let is_own = !matches!(result.source, crate::executor::Source::Input(_));
        (is_own && survey.covers(result) && survey.known >= MIN_VALUES).then_some(Technique::Snapshot(survey.masks))
    }
}
