//! `lacuna improve`: plans tests for the gaps, verifies them and measures again, in a loop.
//!
//! All of it happens in a scratch copy. The caller gets the test files that have grown, and writes them.

pub mod acceptance;
pub mod extract_additions;
pub mod fixer;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use itertools::Itertools;
use lacuna_engine::{Plans, Recordings, Snapshot};
use lacuna_ir::{GenerationRequest, LeftOut, Share, Target, TestKind};
use lacuna_language::toolchain::OfflineWork;
use serde::Serialize;

use crate::Show;
use crate::generate::{Proof, prove};
use crate::improve::fixer::Fixer;
use crate::record::scenarios;
use crate::runner::{self, Control, Overlay, Stopped, Unrunnable};
use crate::session::RunSession;
use crate::session::gaps::Gaps;
use crate::session::mutation::{Mutation, MutationScore, Tier};
use crate::session::scope::Scope;
use crate::session::suite::Suite;
use crate::validate::{Coverage, Receipt};
use crate::verify::trial::WrittenPlans;

/// The loop stops once a round gains fewer percentage points than this, in both coverage and kill rate.
const MIN_GAIN: f64 = 2.0;
const SPARE_TIME: Duration = Duration::from_secs(3);
const KINDS: [TestKind; 2] = [TestKind::Branch, TestKind::Mutant];

pub struct ImproveOptions {
    pub loops: usize,
    /// Stop when lines and branches both reach this percentage.
    pub coverage_target: Option<f64>,
    pub tier: Tier,
    pub sample_size: Option<usize>,
    /// The user's program that gets the remaining gaps, with its arguments.
    pub fixer: Option<Vec<String>>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Improvement {
    /// The time ran out, so figures may be missing.
    pub is_partial: bool,
    pub builds: Vec<BuildGain>,
    /// The gaps that remain.
    pub gaps: Gaps,
    pub receipt: Receipt,
    /// The test files that have gained tests.
    #[serde(skip)]
    pub files: Overlay,
    #[serde(skip)]
    pub left_out: Vec<LeftOut>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BuildGain {
    pub folder: String,
    pub before: Figures,
    pub after: Figures,
    pub loops: usize,
    pub fixer_rounds: usize,
    pub stopped_because: String,
    /// Sentences for the user on what could not be measured, and which tests were thrown away.
    pub notes: Vec<String>,
}

#[derive(Clone, Default, Serialize)]
pub struct Figures {
    pub tests: Option<usize>,
    pub coverage: Option<Coverage>,
    pub mutation: Option<MutationScore>,
}

/// The state of `improve` for one build.
pub(crate) struct BuildImprovement<'a, 'b> {
    pub session: RunSession<'b>,
    pub scope: Scope,
    pub suite: Suite,
    pub gain: BuildGain,
    pub show: Show<'a>,
    options: &'a ImproveOptions,
    mutation: Option<Mutation>,
    /// The calls that earlier loops have planned, so that none is tried twice.
    tried: HashSet<String>,
    left_out: Vec<LeftOut>,
}

pub fn improve(
    snapshot: &Snapshot,
    targets: &[Target],
    options: &ImproveOptions,
    control: &Control,
    show: Show,
) -> Result<Improvement> {
    let (start, mut result) =
        (Instant::now(), Improvement { receipt: Receipt::of(snapshot), ..Improvement::default() });
    control.confinement.mechanism()?;
    let builds = runner::builds(snapshot, targets.iter().map(|target| target.path.clone()));
    let reasons = builds.iter().filter_map(|build| build.as_ref().err()).map(|it| &it.reason).unique().join("; ");
    ensure!(builds.is_empty() || builds.iter().any(Result::is_ok), "the tests cannot be run: {reasons}");
    let mut red = Vec::new();
    for build in &builds {
        let untouched = |folder, stopped_because| BuildGain { folder: show(folder), stopped_because, ..<_>::default() };
        let build = match build {
            Ok(build) => build,
            Err(Unrunnable { folder, reason, .. }) => {
                result.builds.push(untouched(folder, format!("its tests cannot be run: {reason}")));
                continue;
            }
        };
        let begun = RunSession::open(snapshot, build, control)
            .and_then(|session| BuildImprovement::begin(session, targets, options, show));
        let Some(mut improvement) = unless_out_of_time(begun)? else {
            result.is_partial = true;
            result.builds.push(untouched(&build.folder, "the time ran out before its tests had run once".into()));
            continue;
        };
        if let Err(error) = improvement.suite.require_green() {
            result.builds.push(untouched(&build.folder, error.to_string()));
            red.push(error);
            continue;
        }
        let reason = unless_out_of_time(improvement.run())?;
        result.is_partial |= reason.is_none();
        improvement.gain.stopped_because = reason.unwrap_or("the time ran out").into();
        result.gaps.append(Gaps::of(&improvement.session.now, &improvement.scope, show)?);
        result.receipt.add_tests(&improvement.suite);
        result.receipt.add_commands(&improvement.gain.folder, improvement.session.scratch_build.steps);
        result.files.extend(improvement.session.kept);
        result.left_out.extend(improvement.left_out);
        result.builds.push(improvement.gain);
    }
    result.receipt.finish(start);
    // In a monorepo, a build whose tests already fail is only reported. The command fails if that is so for every
    // build.
    let is_all_red = red.len() == builds.iter().flatten().count();
    red.into_iter().next().filter(|_| is_all_red).map_or(Ok(result), Err)
}

fn unless_out_of_time<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if Stopped::is_out_of_time(&error) => Ok(None),
        outcome => outcome.map(Some),
    }
}

impl<'a, 'b> BuildImprovement<'a, 'b> {
    fn begin(
        mut session: RunSession<'b>,
        targets: &[Target],
        options: &'a ImproveOptions,
        show: Show<'a>,
    ) -> Result<Self> {
        let scope = Scope::of(&session.now, &session.build.files, targets);
        // Forget the work tree's reports, which may come from runs with other settings.
        session.learn(Vec::new(), true);
        session.check_types_first()?;
        let suite = Suite::run(&mut session, None, true)?;
        let mut gain = BuildGain { folder: show(&session.build.folder), ..BuildGain::default() };
        gain.before = Figures::of(&session, &scope, &suite)?;
        gain.after = gain.before.clone();
        let missing = session.build.toolchain.coverage_tool().err();
        gain.notes.extend(missing.map(|reason| format!("Coverage was not measured: {reason}.")));
        Ok(BuildImprovement {
            session,
            scope,
            suite,
            gain,
            show,
            options,
            mutation: None,
            tried: HashSet::new(),
            left_out: Vec::new(),
        })
    }

    /// Measures the kill rate, generates tests in loops, and then runs the user's fixer program. Returns the reason for
    /// stopping.
    fn run(&mut self) -> Result<&'static str> {
        if !self.has_met_target() {
            self.enter_sandbox()?;
        }
        if self.options.tier != Tier::Light && !self.has_met_target() {
            let (scope, suite, most) =
                (&self.scope, &self.suite, self.options.sample_size.unwrap_or(self.options.tier.sample_size()));
            let first = unless_out_of_time(
                self.session.with_time_share(|left| left / 3, |session| Mutation::run(session, scope, suite, most)),
            )?;
            let kills = first.as_ref().map_or(Err("it took too long".into()), |it| it.score.clone());
            self.gain.notes.extend(kills.as_ref().err().map(|reason| format!("Mutation was not measured: {reason}.")));
            self.mutation = first.filter(|_| kills.is_ok());
            (self.gain.before.mutation, self.gain.after.mutation) = (kills.clone().ok(), kills.ok());
        }
        let reason = self.generate_in_loops()?;
        match &self.options.fixer {
            Some(command) if !self.has_met_target() => Fixer::open(self, command)?.run(self),
            _ => Ok(reason),
        }
    }

    /// Moves the build into the sandbox. If some tests do not pass there, the "before" figures are measured again
    /// without those tests, so that later figures can be compared with them.
    fn enter_sandbox(&mut self) -> Result<()> {
        let mutation_tool = self.options.tier != Tier::Light && self.session.build.toolchain.mutator(None).is_some();
        self.session.scratch_build.confine(OfflineWork { mutation_tool, ..OfflineWork::default() })?;
        self.session.find_exclusions(&self.suite)?;
        let Some(note) = self.session.exclusions.note() else { return Ok(()) };
        self.gain.notes.push(note);
        self.suite = Suite::run(&mut self.session, None, true)?;
        self.gain.before = Figures::of(&self.session, &self.scope, &self.suite)?;
        self.gain.after = self.gain.before.clone();
        Ok(())
    }

    fn generate_in_loops(&mut self) -> Result<&'static str> {
        loop {
            if self.has_met_target() {
                return Ok("the coverage target is met");
            }
            if self.gain.loops == self.options.loops {
                return Ok("it has done its loops");
            }
            self.gain.loops += 1;
            self.session.scratch_build.control.tell(format!("Loop {}: planning tests", self.gain.loops));
            let earlier = self.gain.after.clone();
            self.session.expect_runs_like(self.suite.run.finished.time);
            // Time is reserved for a last run of the whole suite, which verified tests must pass before they are kept.
            let reserve = self.suite.run.finished.time * 2 + SPARE_TIME;
            let mut left_out = Vec::new();
            let work = |session: &mut RunSession| {
                let proven = new_plans(session, &self.scope, &mut self.tried)
                    .and_then(|plans| prove(session, plans, Proof::KillsIfPossible, &mut left_out));
                (proven, session.scratch_build.control.check())
            };
            let (proven, in_time) = self.session.with_time_share(|left| left.saturating_sub(reserve), work);
            // A later loop does not repeat the runs of an earlier one, so the first reason is the real one.
            left_out.retain(|left: &LeftOut| self.left_out.iter().all(|known| known.site != left.site));
            self.left_out.append(&mut left_out);
            let (verified, _) = proven?;
            if verified.is_empty() {
                in_time?;
                return Ok("no further test could be verified");
            }
            let files = WrittenPlans::of(&self.session, verified)?.files;
            if let Some(trouble) = self.adopt(&files)? {
                self.gain.notes.push(format!("The tests of loop {} were thrown away: {trouble}", self.gain.loops));
                return Ok("the new tests do not pass together with the others");
            }
            in_time?;
            if self.gain.after.gain_over(&earlier).is_some_and(|points| points < MIN_GAIN) && !self.has_met_target() {
                return Ok("the last loop gained under 2 points");
            }
        }
    }

    /// Keeps the verified test files and measures again. Returns `None` on success. If the files break the suite, none
    /// is kept, and the reason is returned.
    pub fn adopt(&mut self, files: &Overlay) -> Result<Option<String>> {
        let earlier = (self.session.now.clone(), self.session.kept.clone());
        self.suite = match self.suite_with(files) {
            Ok(Ok(suite)) => suite,
            // The files are also dropped when time runs out, since they have not passed together with the other tests.
            outcome => {
                (self.session.now, self.session.kept) = earlier;
                return outcome.map(Result::err);
            }
        };
        self.gain.after = Figures::of(&self.session, &self.scope, &self.suite)?;
        if let Some(mutation) = self.mutation.take() {
            let again = mutation.again(&mut self.session, &self.scope, &self.suite)?;
            self.gain.after.mutation = again.score.clone().ok();
            self.mutation = Some(again);
        }
        self.gain.before.widen_to(&self.gain.after);
        Ok(None)
    }

    /// Runs the whole suite with the new files. The inner error names a test that now fails, is flaky or no longer
    /// runs.
    fn suite_with(&mut self, files: &Overlay) -> Result<Result<Suite, String>> {
        let known = files.keys().filter(|path| self.session.now.file(path).is_some());
        let old: Vec<_> = known.map(|path| self.session.now.tests_in(path)).flatten_ok().try_collect()?;
        self.session.keep(files);
        let suite = Suite::run(&mut self.session, None, true)?;
        let is_new = |title: &&String| !self.suite.flaky.contains(*title) && !self.suite.has(title);
        let flaky = suite.flaky.iter().find(is_new).map(|title| format!("{title} is flaky"));
        let ran = |suite: &Suite, test| suite.run.verdict_of(self.session.build, test).is_some();
        let gone = old.iter().find(|test| ran(&self.suite, test) && !ran(&suite, test));
        let lost = suite.lost_since(&self.suite).or(gone.map(|test| format!("{} no longer runs", test.name)));
        Ok(suite.trouble_beside_drafts().or(flaky).or(lost).map_or(Ok(suite), Err))
    }

    pub fn has_met_target(&self) -> bool {
        self.options.coverage_target.is_some_and(|target| self.gain.after.meets(target))
    }
}

/// Plans and records the tests for the scope's gaps, without those that are among `tried`.
fn new_plans(session: &mut RunSession, scope: &Scope, tried: &mut HashSet<String>) -> Result<Plans> {
    let kinds = TestKind::DEFAULT.into_iter().chain(KINDS).collect();
    let request = GenerationRequest { targets: scope.targets.clone(), kinds, drafts: true };
    let mut plans = session.now.plan(&request, Some(&Recordings::default()))?;
    // An earlier loop has seen all that a run of the same function can show.
    plans.probes.retain(|probe| !tried.contains(&format!("{:?}", probe.origins)));
    tried.extend(plans.probes.iter().map(|probe| format!("{:?}", probe.origins)));
    session.scratch_build.runs_left = if plans.probes.is_empty() { 5 } else { 7 };
    scenarios::record(session, &request, &mut plans)?;
    // A plain call is a draft only where its scenario could not be recorded, so two more runs would not finish it.
    plans.pending.retain(|plan| plan.plan.kind != TestKind::Basic);
    plans.pending = plans.pending.iter().filter_map(|it| it.with_rows(|row| tried.insert(it.row_key(row)))).collect();
    Ok(plans)
}

impl Figures {
    fn of(session: &RunSession, scope: &Scope, suite: &Suite) -> Result<Figures> {
        Ok(Figures { tests: Some(suite.run.tests.len()), coverage: Coverage::of(&session.now, scope)?, mutation: None })
    }

    /// The percentage of branches covered, or of lines where the tool counts no branches.
    fn covered(&self) -> Option<f64> {
        self.coverage.and_then(|coverage| coverage.branches.percent().or(coverage.lines.percent()))
    }

    /// Whether lines and branches both reach `target`. Branches alone would mislead, since V8 lists none for a function
    /// that never ran.
    pub fn meets(&self, target: f64) -> bool {
        let lines = self.coverage.and_then(|coverage| coverage.lines.percent());
        self.covered().is_some_and(|covered| covered >= target) && lines.is_none_or(|lines| lines >= target)
    }

    /// Raises the total numbers of lines and branches to those of a `later` run. JavaScript's tools leave out a file
    /// that no test loads, so an earlier total may be too small.
    fn widen_to(&mut self, later: &Figures) {
        let Some(later) = later.coverage else { return };
        let own =
            self.coverage.get_or_insert(Coverage { lines: Share::default(), branches: Share::default(), ..later });
        own.lines.total = own.lines.total.max(later.lines.total);
        own.branches.total = own.branches.total.max(later.branches.total);
    }

    /// The larger of the gains in coverage and in kill rate, in percentage points. None if neither was measured.
    fn gain_over(&self, earlier: &Figures) -> Option<f64> {
        let mut earlier = earlier.clone();
        earlier.widen_to(self);
        let rate = |figures: &Figures| figures.mutation.as_ref()?.kill_rate;
        let pairs = [self.covered().zip(earlier.covered()), rate(self).zip(rate(&earlier))];
        pairs.into_iter().flatten().map(|(now, then)| now - then).reduce(f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn figures(lines: (u32, u32), branches: (u32, u32)) -> Figures {
        let [lines, branches] = [lines, branches].map(|(covered, total)| Share { covered, total });
        Figures {
            coverage: Some(Coverage { tool: "Istanbul", lines, counts_statements: false, branches }),
            ..Figures::default()
        }
    }

    #[test]
    fn a_target_is_met_by_lines_and_branches_together() {
        assert!(figures((24, 30), (4, 5)).meets(80.0));
        assert!(figures((24, 30), (0, 0)).meets(80.0));
        assert!(!figures((16, 30), (4, 5)).meets(80.0));
        assert!(!figures((30, 30), (3, 5)).meets(80.0));
        assert!(!Figures::default().meets(0.0));
    }
}
