//! What the test writers of all languages have in common.
//!
//! A writer makes code with `\n` for a line end and `\t` for a level of indentation. [`TestFile`] turns both into what
//! the file uses.

mod factories;
mod file;
mod format;
mod insertion_points;
mod landmarks;
mod mentions;
mod names;
mod neighbours;
mod outlines;
mod row_group;
mod scenario;
mod set_up;
mod spelling;
mod techniques;
mod wrapping;

pub use factories::{Factory, factory_uses, shared_factories};
pub use file::TestFile;
pub use format::Format;
pub use insertion_points::{Additions, Group, InsertionPoint};
use lacuna_ir::scenario::Scenario;
use lacuna_ir::techniques::Verification;
use lacuna_ir::{Term, TestKind, TestPlan, WrittenTest};
pub use landmarks::{ImportStatement, Landmarks};
pub use mentions::mentions;
pub use names::{Names, identifier_words};
pub use neighbours::{
    MAX_SAMPLED_TESTS, check_writable, file_habits, file_stem, folder_of, is_blank, licence_header, most_frequent,
    nearest_tests,
};
pub use outlines::Outline;
pub use row_group::{PIN_COMMENT, RowCheck, RowGroup, with_should};
pub use scenario::{Assertion, Part, ScenarioSpelling, assertions, test_body, variable_names};
pub use set_up::SetUp;
pub use spelling::{
    block, comma_separated, decimal, indented, json, quoted, round_duration, short_text, unicode_escape, whole_units,
};
pub use techniques::{STATE_COMMENT, relative_pacts, with_server_url};
pub use wrapping::Wrapping;

use super::writer::{PlaceInTest, PlacedPlan, Work, Written};

/// A list of up to this many equal items is written item by item. A longer list is built with a call.
pub const MAX_SPELLED_ITEMS: usize = 6;

/// Source text, or the reason why the language cannot spell what was asked for.
pub type RenderResult = Result<String, String>;

/// The code for one plan.
pub struct Rendered {
    pub code: String,
    pub insertion_point: InsertionPoint,
    /// The name of each row group's test.
    pub test_names: Vec<String>,
}

/// Writes tests for one file, and records the names and imports that they use. The renderer is cloned before each plan,
/// so that a declined plan leaves no names or imports behind.
pub trait Renderer: Clone {
    fn render(&mut self, placed: PlacedPlan, row_groups: &[RowGroup]) -> Result<Rendered, String>;

    /// Renders a scenario as one test. `behaviour` says what the function does in it, as in `saves the new name`.
    fn scenario(&mut self, placed: PlacedPlan, scenario: &Scenario, behaviour: &str) -> Result<Rendered, String>;

    /// Renders the test that replays pacts against the application that is the plan's call.
    fn verification(&mut self, _: PlacedPlan, _: &Verification) -> Result<Rendered, String> {
        unwritable("a provider's verification")
    }

    /// Renders the draft test for a requirement's outline.
    fn draft(&mut self, outline: &Outline) -> Result<Rendered, String>;

    /// Sets up the renderer's scope for the place `within` an existing test, where the code from later calls of
    /// [`Renderer::statement`] is going to be inserted.
    fn enter_test(&mut self, _within: &PlaceInTest) {}

    /// Renders the call and the check of a row group with one row, without a test around them.
    fn statement(&mut self, row_group: &RowGroup) -> RenderResult;

    /// Renders a value in a place that says nothing about its type.
    fn value(&mut self, value: &Term) -> RenderResult;

    /// Splits a plan into row groups, each of which becomes one test.
    fn row_groups<'p>(&self, plan: &'p TestPlan) -> Vec<RowGroup<'p>> {
        RowGroup::all_of(plan)
    }

    /// Inserts the tests into the file, with the imports and helpers that they need.
    fn finish(self, file: &mut TestFile, tests: Additions);
}

/// Renders all the work for one test file. A plan that cannot be rendered is declined, and the rest is written.
pub fn write_work(mut renderer: impl Renderer, mut file: TestFile, work: Work) -> Written {
    if let Work::Checks(plans, within) = work {
        return write_checks(renderer, file, plans, within);
    }
    if let Work::Values(plans, offsets) = work {
        return write_values(renderer, file, plans, offsets);
    }
    let mut code = Additions::default();
    let mut tests = Vec::new();
    let mut declined = Vec::new();
    for (position, &placed) in work.plans().iter().enumerate() {
        let row_groups = renderer.row_groups(placed.plan);
        let mut attempt = renderer.clone();
        let rendered = match placed.plan.scenario() {
            Some(scenario) => attempt.scenario(placed, scenario, &placed.plan.rows[0].label),
            None if let Some(verification) = placed.plan.verification() => attempt.verification(placed, verification),
            None => attempt.render(placed, &row_groups),
        };
        match rendered {
            Ok(rendered) => {
                code.push(rendered.insertion_point, rendered.code);
                renderer = attempt;
                tests.extend(rendered.test_names.into_iter().enumerate().map(|(group, name)| WrittenTest {
                    name,
                    symbol: placed.plan.subject.symbol(),
                    kind: placed.plan.kind,
                    is_draft: row_groups.get(group).is_some_and(|group| group.check == RowCheck::Draft),
                    plan: position,
                }));
            }
            Err(reason) => declined.push((position, reason)),
        }
    }
    let requirements = if let Work::Requirements(_, requirements) = work { requirements } else { &[] };
    for (position, requirement) in requirements.iter().enumerate() {
        for outline in Outline::all_of(requirement) {
            match renderer.draft(&outline) {
                Ok(Rendered { code: test, insertion_point, test_names }) => {
                    code.push(insertion_point, test);
                    let symbol = requirement.id.clone();
                    let kind = TestKind::Requirement;
                    tests.push(WrittenTest { name: test_names.concat(), symbol, kind, is_draft: true, plan: position });
                }
                Err(reason) => declined.push((position, reason)),
            }
        }
    }
    let edit = (!tests.is_empty()).then(|| {
        renderer.finish(&mut file, code);
        file.into_edit(tests)
    });
    Written { edit, declined }
}

fn write_checks(
    mut renderer: impl Renderer,
    mut file: TestFile,
    plans: &[PlacedPlan],
    within: &PlaceInTest,
) -> Written {
    let row_groups: Vec<_> = plans.iter().flat_map(|placed| RowGroup::all_of(placed.plan)).collect();
    renderer.enter_test(within);
    match row_groups.iter().map(|row_group| renderer.statement(row_group)).collect::<RenderResult>() {
        Ok(code) => {
            file.insert_statements(within.statement, &(file.comments.line_comment(PIN_COMMENT) + &code));
            renderer.finish(&mut file, Additions::default());
            Written { edit: Some(file.into_edit(Vec::new())), declined: Vec::new() }
        }
        Err(reason) => Written { edit: None, declined: vec![(0, reason)] },
    }
}

fn write_values(mut renderer: impl Renderer, mut file: TestFile, plans: &[PlacedPlan], offsets: &[u32]) -> Written {
    let mut declined = Vec::new();
    for (position, (placed, &offset)) in plans.iter().zip(offsets).enumerate() {
        let mut attempt = renderer.clone();
        match attempt.value(&placed.plan.call) {
            Ok(code) => {
                file.insert(offset, &code);
                renderer = attempt;
            }
            Err(reason) => declined.push((position, reason)),
        }
    }
    renderer.finish(&mut file, Additions::default());
    Written { edit: Some(file.into_edit(Vec::new())), declined }
}

/// Returns the error that declines a plan because the language has no way to write a value. `what` describes the value,
/// as in "a type without a name".
pub fn unwritable<T>(what: &str) -> Result<T, String> {
    Err(format!("the test would need {what}, which cannot be written here"))
}
