//! The report for a terminal: the totals, and the start of each list.

use itertools::Itertools;
use lacuna_analysis::audit::{Class, Measure, ScoreParts, Summary, Totals};

use super::Report;
use crate::commands::wording::{Skipped, count, printable};

impl Report {
    /// Says whether "tested" comes from coverage reports or from static analysis.
    pub(super) fn basis(&self) -> String {
        let classes = &self.audit.classes;
        match self.audit.summary.measure {
            Measure::Coverage => "Tested is measured by fresh coverage reports.".into(),
            Measure::Reach => "Tested is estimated from static reach, as there is no fresh coverage report.".into(),
            Measure::Mixed => format!(
                "Tested is measured by fresh coverage for {} of {} classes, and estimated from static reach for the rest.",
                classes.iter().filter(|class| class.measure == Measure::Coverage).count(),
                classes.len()
            ),
        }
    }

    /// The report as text for a terminal. Each list is cut off after `top` entries.
    pub fn text(&self, top: usize) -> String {
        let audit = &self.audit;
        let in_need = audit.classes.iter().filter(|class| class.estimated_tests > 0).map(advice);
        let weak = audit.weak_tests.iter().map(|it| vec![format!("{}:{} {} ({})", it.path, it.line, it.name, it.code)]);
        let requirements = audit.requirements.untested.iter().map(|it| {
            let drafted = if it.is_drafted { " (drafted)" } else { "" };
            vec![format!("{}:{} {} {}{drafted}", it.path, it.line, it.id, it.title)]
        });
        let techniques = audit.techniques.iter().map(|it| {
            let obstacle = it.obstacle.as_ref().map_or(String::new(), |obstacle| format!("; {obstacle}"));
            vec![format!("{}: {} tests, as {}{obstacle}", it.path, it.kind, it.reason), format!("  {}", it.command)]
        });
        let sections = [
            self.totals(),
            list("Where to start, by risk", in_need.collect(), top),
            list("Further kinds of test", techniques.collect(), top),
            list("Weak tests", weak.collect(), top),
            list("Requirements without a test", requirements.collect(), top),
            self.skipped.iter().map(Skipped::line).join(""),
        ];
        sections.iter().filter(|section| !section.is_empty()).join("\n")
    }

    fn totals(&self) -> String {
        let Summary { score, percent: ScoreParts { tested, sound, thorough }, totals, .. } = &self.audit.summary;
        let Totals {
            classes,
            untested,
            under_tested,
            partly_tested,
            well_tested,
            tests,
            ineffective,
            skipped,
            slop,
            ..
        } = totals;
        let before = self.trend.iter().rev().nth(1).map_or(String::new(), |last| {
            format!(" It was {} on {}.", last.summary.score, printable(last.time.get(..10).unwrap_or_default()))
        });
        let requirements = &self.audit.requirements;
        let mut text = format!(
            "Health: {score} of 100 ({tested}% tested, {sound}% sound, {thorough}% thorough).{before}\n{}\n\n\
             Classes: {classes}, of which {untested} untested, {under_tested} under-tested, {partly_tested} partly tested and {well_tested} well tested.\n\
             Tests: {tests}, of which {ineffective} ineffective, {skipped} skipped and {slop} slop.\n",
            self.basis()
        );
        if requirements.total > 0 {
            text += &format!(
                "Requirements: {}, of which {} without a test.\n",
                requirements.total,
                requirements.untested.len()
            );
        }
        text += &format!("To write: about {}.\n", count(totals.estimated_tests, "test"));
        if self.knows_commits { text } else { text + "Risk leaves out recent change, as there is no git history.\n" }
    }
}

fn advice(class: &Class) -> Vec<String> {
    let Class { name, path, line, percent, risk, layer, technique, .. } = class;
    let tests = count(class.estimated_tests, "test");
    let advice = format!("  {percent}% tested, risk {risk:.0}; {}; about {tests} ({technique})", layer.name());
    [format!("{path}:{line} {name}"), advice]
        .into_iter()
        .chain(class.command.as_ref().map(|it| format!("  {it}")))
        .collect()
}

fn list(title: &str, entries: Vec<Vec<String>>, top: usize) -> String {
    let lines = entries.iter().take(top).flatten().map(|line| format!("  {}\n", printable(line))).join("");
    match entries.len() {
        0 => String::new(),
        all if all > top => {
            format!("{title}:\n{lines}  and {} more, which --top or another --format shows\n", all - top)
        }
        _ => format!("{title}:\n{lines}"),
    }
}
