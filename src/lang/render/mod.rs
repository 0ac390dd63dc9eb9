//! What the test writers of all languages have in common.
//!
//! A writer makes code with `\n` for a line end and `\t` for a level of indentation. [`TestFile`] turns both into what
//! the file uses.

mod file;
mod landmarks;
mod mentions;
mod names;
mod neighbours;
mod scenario;
mod set_up;
mod spelling;

pub use file::TestFile;
pub use landmarks::{ImportStatement, Landmarks};
pub use mentions::mentions;
pub use names::{Names, identifier_words};
pub use neighbours::{check_writable, file_stem, folder_of, licence_header, nearest_tests};
pub use scenario::{Check, PIN_COMMENT, Scenario};
pub use set_up::SetUp;
pub use spelling::{block, comma_separated, decimal, indented, quoted, short_text, unicode_escape, whole_units};

use super::writer::{Placed, Written};
use crate::model::WrittenTest;

/// Up to this many equal items are written out one by one.
pub const MAX_SPELLED_ITEMS: usize = 6;

/// The code for one plan.
pub struct Rendered {
    pub code: String,
    /// One for each scenario.
    pub test_names: Vec<String>,
}

/// Writes tests for one file, and notes the names and imports that they take. It is cloned before each plan, so that
/// one that is declined leaves nothing behind.
pub trait Renderer: Clone {
    fn render(&mut self, placed: Placed, scenarios: &[Scenario]) -> Result<Rendered, String>;

    /// What stands between the code so far and the next plan's.
    fn joint(&self, _next: &str) -> String {
        "\n".into()
    }

    /// Inserts the tests, and what they need.
    fn finish(self, file: &mut TestFile, tests: &str);
}

pub fn write_plans(mut renderer: impl Renderer, mut file: TestFile, plans: &[Placed]) -> Written {
    let (mut code, mut tests, mut declined) = (String::new(), Vec::new(), Vec::new());
    for (position, &placed) in plans.iter().enumerate() {
        let scenarios = Scenario::all_of(placed.plan);
        let mut attempt = renderer.clone();
        match attempt.render(placed, &scenarios) {
            Ok(rendered) => {
                if !code.is_empty() {
                    code += &renderer.joint(&rendered.code);
                }
                code += &rendered.code;
                renderer = attempt;
                tests.extend(rendered.test_names.into_iter().zip(&scenarios).map(|(name, scenario)| WrittenTest {
                    name,
                    symbol: scenario.symbol(),
                    kind: placed.plan.kind,
                    is_draft: scenario.check == Check::Draft,
                }));
            }
            Err(reason) => declined.push((position, reason)),
        }
    }
    let edit = (!tests.is_empty()).then(|| {
        renderer.finish(&mut file, &code);
        file.into_edit(tests)
    });
    Written { edit, declined }
}

/// The reason to decline a plan with a value that a language has no way to write.
pub fn unwritable<T>(what: &str) -> Result<T, String> {
    Err(format!("the test would need {what}, which cannot be written here"))
}
