//! Mutation testing: changes the code in small ways, and counts the changes that make a test fail.
//!
//! A project that has PIT or Stryker is mutated by that tool. For any other, Lacuna runs a sample of its own mutants.

mod instrument;
mod project_tool;
mod sample;
pub mod schemata;
mod score;

use anyhow::Result;
use lacuna_language::toolchain::OfflineWork;
use sample::Sample;
pub use score::MutationScore;
use serde::Serialize;

use crate::session::RunSession;
use crate::session::scope::Scope;
use crate::session::suite::Suite;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize, clap::ValueEnum, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// No mutation
    Light,
    /// 60% of mutants must be killed
    #[default]
    Standard,
    /// 70% of more mutants must be killed
    Thorough,
}

impl Tier {
    pub fn kill_rate(self) -> Option<u32> {
        match self {
            Tier::Light => None,
            Tier::Standard => Some(60),
            Tier::Thorough => Some(70),
        }
    }

    /// How many of Lacuna's own mutants are run for one build.
    pub fn sample_size(self) -> usize {
        match self {
            Tier::Light => 0,
            Tier::Standard => 30,
            Tier::Thorough => 100,
        }
    }
}

/// The outcome of one mutation run.
pub struct Mutation {
    /// The kill rate that the project's own tool is configured to demand.
    pub threshold: Option<u32>,
    /// The score, or the reason why there is none.
    pub score: Result<MutationScore, String>,
    /// The sample of Lacuna's own mutants, or `None` if the project's own tool made the mutants.
    sample: Option<Sample>,
}

impl Mutation {
    /// Mutates the scope, and hands the outcome to the session as a report. `suite` must have passed. `sample_size` is
    /// the number of Lacuna's own mutants to run if the project has no mutation tool.
    pub fn run(session: &mut RunSession, scope: &Scope, suite: &Suite, sample_size: usize) -> Result<Mutation> {
        if let Some(mutator) = project_tool::mutator(session, scope) {
            session.scratch_build.confine(OfflineWork { mutation_tool: true, ..OfflineWork::default() })?;
            session.find_exclusions(suite)?;
            return project_tool::run(session, scope, mutator);
        }
        Sample::draw(&session.now, scope, sample_size)?.run(session, scope, suite)
    }

    /// Measures again after tests were added. The project's tool runs in full. Of Lacuna's sample, only the surviving
    /// and uncovered mutants run again, and only with the new tests.
    pub fn again(&self, session: &mut RunSession, scope: &Scope, suite: &Suite) -> Result<Mutation> {
        match &self.sample {
            Some(sample) => sample.clone().run(session, scope, suite),
            None => Mutation::run(session, scope, suite, 0),
        }
    }
}
