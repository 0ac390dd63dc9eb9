//! Renders the comparison of a result with a snapshot of Jest or Vitest.

use std::path::Path;

use itertools::Itertools;
use lacuna_ir::techniques::{Mask, PathStep};
use lacuna_language::render::{RenderResult, folder_of};
use lacuna_language::writer::SnapshotStore;

use super::scenarios::Statements;

pub fn store(test_file: &Path) -> Option<SnapshotStore> {
    Some(SnapshotStore {
        folder: folder_of(test_file).join("__snapshots__"),
        pattern: format!("{}.snap", test_file.file_name()?.display()),
        approval: None,
        // Jest writes a missing snapshot only outside CI. Vitest has a variable of its own.
        variables: &["CI=false", "UPDATE_SNAPSHOT=true"],
    })
}

impl Statements<'_, '_> {
    pub fn snapshot_check(&mut self, actual: &str, masks: &[Mask]) -> RenderResult {
        let expect = self.renderer.runner_function(&["expect"])?;
        let paths = masks.iter().map(|mask| [&mask.holder[..], &[PathStep::Field(mask.field)]].concat()).collect_vec();
        let paths = paths.iter().map(Vec::as_slice).collect_vec();
        let matchers = if paths.is_empty() { String::new() } else { self.matchers(&paths, &expect) };
        Ok(self.statement(&format!("{expect}({actual}).toMatchSnapshot({matchers})")))
    }

    /// The property matchers that accept any value at the end of each path.
    fn matchers(&self, paths: &[&[PathStep]], expect: &str) -> String {
        let below = |step: PathStep| {
            self.matchers(&paths.iter().filter_map(|path| path.strip_prefix(&[step])).collect_vec(), expect)
        };
        match paths.first() {
            None => "{}".into(),
            Some([]) => format!("{expect}.anything()"),
            Some(&&[PathStep::Item { count, .. }, ..]) => {
                format!("[{}]", (0..count).map(|position| below(PathStep::Item { position, count })).join(", "))
            }
            Some(_) => {
                let fields = paths
                    .iter()
                    .filter_map(|path| if let Some(&PathStep::Field(name)) = path.first() { Some(name) } else { None });
                self.renderer
                    .terms
                    .object(fields.unique().map(|name| (name.as_str(), below(PathStep::Field(name)))).collect())
            }
        }
    }
}
