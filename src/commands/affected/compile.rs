//! Compiles a build, since a change can break code that no selected test runs.

use anyhow::Result;
use itertools::Itertools;
use lacuna_analysis::affected::ChangedFile;
use lacuna_run::runner::{Ending, Overlay, ScratchBuild};

pub enum Compilation {
    Succeeded,
    /// Every error was there at the base too, and none keeps a test from running.
    FailedBefore,
    Failed(String),
    NotInstalled(String),
}

/// Runs the compile `command` in the scratch copy `lab`. With `tolerates_old_errors`, a failed build is compiled again
/// with the `changed` files as they were at the base, and only new errors count. That is for a build whose tests can
/// pass although it does not compile.
pub fn compile(
    lab: &mut ScratchBuild,
    command: &[String],
    changed: &[ChangedFile],
    tolerates_old_errors: bool,
) -> Result<Compilation> {
    let now = lab.execute("Compiling", command.to_vec())?;
    let Some(complaint) = now.complaint() else { return Ok(Compilation::Succeeded) };
    match now.ending {
        Ending::Missing(_) => return Ok(Compilation::NotInstalled(complaint)),
        Ending::Failed if tolerates_old_errors => {}
        _ => return Ok(Compilation::Failed(complaint)),
    }

    lab.lay(&texts_at_base(changed))?;
    let before = lab.execute("Compiling the base", command.to_vec())?;
    lab.lay(&Overlay::new())?;
    if before.ending != Ending::Failed {
        return Ok(Compilation::Failed(complaint));
    }
    let added = added_lines(&before.output, &now.output);
    Ok(if added.is_empty() { Compilation::FailedBefore } else { Compilation::Failed(added.join("\n")) })
}

/// An overlay that takes the changed sources back to the base. A source that did not exist there becomes an empty file.
fn texts_at_base(changed: &[ChangedFile]) -> Overlay {
    let old = |change: &ChangedFile| {
        let text = change.old_text.clone().or_else(|| lacuna_language::language_of(&change.path).map(|_| "".into()))?;
        Some((change.path.clone(), text))
    };
    changed.iter().filter_map(old).collect()
}

/// The lines of compiler output that are new. Digits are ignored, since an edit changes the line numbers of old errors.
fn added_lines<'t>(before: &str, now: &'t str) -> Vec<&'t str> {
    let without_digits = |line: &str| line.trim().replace(|it: char| it.is_ascii_digit(), "");
    let mut known = before.lines().map(without_digits).counts();
    let is_added = |line: &&str| match known.get_mut(&without_digits(line)) {
        Some(left) if *left > 0 => {
            *left -= 1;
            false
        }
        _ => !line.trim().is_empty(),
    };
    now.lines().filter(is_added).collect()
}
