//! Applies all certain fixes to one file, for `check --fix` and the editors' "fix all".

use std::path::Path;

use anyhow::{Result, ensure};
use lacuna_analysis::fixes;
use lacuna_ir::Finding;
use lacuna_ir::text::{Replacement, Span, replace_within};
use lacuna_language::syntax::Parser;
use rustc_hash::FxHashSet;

use crate::Snapshot;
use crate::workspace::{self, Contents};

/// How often a file is analysed again. Each round makes at most one fix in each test.
const MAX_ROUNDS: usize = 100;

pub struct FixedFile {
    pub text: String,
    /// The number of findings that were fixed.
    pub count: usize,
}

impl Snapshot {
    /// A file's text with the certain fixes for the findings that `is_wanted` accepts, or `None` if there are none.
    pub fn fix_all(&self, path: &Path, is_wanted: impl Fn(&Finding) -> bool) -> Result<Option<FixedFile>> {
        let mut snapshot = self.clone();
        let mut fixed = None::<FixedFile>;
        for _ in 0..MAX_ROUNDS {
            let (edits, count) = snapshot.independent_fixes(path, &is_wanted)?;
            let Some(file) = snapshot.file(path).filter(|_| count > 0) else { break };
            let text = replace_within(&file.text, Span::new(0, file.text.len()), edits);
            let contents = Contents { text: text.as_str().into(), is_utf8: true };
            snapshot =
                snapshot.with(workspace::interpret(&mut Parser::default(), path, contents).into_iter().collect());
            let parses = snapshot.file(path).is_some_and(|file| !file.facts.code.has_syntax_error);
            ensure!(parses, "its fixes would leave a syntax error; please report this");
            fixed = Some(FixedFile { text, count: count + fixed.map_or(0, |earlier| earlier.count) });
        }
        Ok(fixed)
    }

    /// The edits of fixes that can be made together, and the number of those fixes. Two fixes in one test cannot, since
    /// each may choose the same new name. An edit that several fixes share, such as an import, is made once.
    fn independent_fixes(
        &self,
        path: &Path,
        is_wanted: impl Fn(&Finding) -> bool,
    ) -> Result<(Vec<Replacement>, usize)> {
        let mut edits: Vec<Replacement> = Vec::new();
        let mut tests = FxHashSet::default();
        for finding in self.findings(path)?.into_iter().filter(|it| fixes::is_automatic(it) && is_wanted(it)) {
            if tests.contains(&finding.symbol) {
                continue;
            }
            let Some(fix) = self.fixes(path, &finding)?.into_iter().find(|fix| fix.is_repair) else { continue };
            let new: Vec<_> = fix.edits.into_iter().filter(|edit| !edits.contains(edit)).collect();
            if new.iter().all(|edit| edits.iter().all(|made| !made.span.touches(edit.span))) {
                edits.extend(new);
                tests.insert(finding.symbol);
            }
        }
        Ok((edits, tests.len()))
    }
}
