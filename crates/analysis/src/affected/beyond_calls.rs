//! Extends a [`Plan`] with tests that a change may affect although no chain of calls leads from them to it.

use itertools::Itertools;
use lacuna_ir::{FileId, Role};
use lacuna_semantic::index::{Hit, Touch};
use rustc_hash::{FxHashMap, FxHashSet};

use super::indirect::{self, Access};
use super::{Goal, ModuleSelectionCause, Plan};

impl Plan<'_> {
    /// Selects whole modules if a resource, such as a service list, names a class that reaches changed code. A library
    /// may load that class in any test that has the resource on its class path.
    pub(super) fn add_classes_named_in_resources(&mut self) {
        let program = self.program;
        let files = self.named.classes.iter().map(|&(file, _)| file).unique().collect_vec();
        let touches = self.touches.iter().map(|goal| goal.touch).collect_vec();
        let reached: FxHashMap<_, _> = files.iter().copied().zip(self.impact.follow_files(&files, &touches)).collect();
        for (file, resource) in self.named.classes.clone() {
            let Some(position) = reached[&file] else { continue };
            let changed = &program.source(self.touches[position].changed).path;
            self.select_modules(changed, self.modules.around(resource), ModuleSelectionCause::NamedInResource);
        }
    }

    /// Adds a goal for each place that starts a process, loads code by name or scans for classes, if it may get at one
    /// of the `changed` files. Such a place may depend on anything in its module and in the modules that it uses.
    pub(super) fn add_indirect_sites(&mut self, changed: &[FileId]) {
        let program = self.program;
        let sites = indirect::sites(program, self.patterns);
        let production = program.file_ids().filter(|&file| program.role(file) == Role::Production);
        let with_production: FxHashSet<_> =
            production.map(|it| (program.module_root(it), program.platform(it))).collect();
        let is_test = |file: FileId| program.role(file) == Role::Test;
        let mut added = FxHashSet::default();
        for &file in changed.iter().unique_by(|&&file| (program.module_root(file), is_test(file))) {
            let users = self.modules.with_dependents(vec![program.module_root(file)]);
            let names = users.iter().filter_map(|module| module.file_name()?.to_str());
            let naming = names.flat_map(|name| self.mentions.files_naming(name)).map(|it| program.module_root(it));
            let naming: FxHashSet<_> = naming.collect();
            for site in &sites {
                let module = program.module_root(site.file);
                let is_near = users.contains(module);
                let applies = match site.access {
                    Access::ScansCode => is_near,
                    _ if is_test(file) => false,
                    // A module that holds only tests exists to run the programs of other modules.
                    Access::StartsProcess => {
                        is_near
                            || naming.contains(module)
                            || program.source(file).path.starts_with(module)
                            || !with_production.contains(&(module, program.platform(site.file)))
                    }
                    Access::LoadsByName | Access::ReadsFile => is_near,
                };
                if applies && added.insert(site.touch) {
                    self.touches.push(Goal { touch: site.touch, changed: file, access: Some(site.access) });
                }
            }
        }
    }

    /// Makes sure that at least one selected test loads each edited file of a language without a compile step. An error
    /// in a function that no test calls can still stop the file from loading.
    ///
    /// `hits` has an item for each test entry, and is filled in for the tests that are added. `is_met` says for each
    /// goal whether some test reaches it.
    pub(super) fn add_loading_tests(&mut self, hits: &mut [Option<Hit>], is_met: &[bool]) {
        let program = self.program;
        let own = |goal: &Goal| matches!(goal.touch, Touch::Function(it) if it.file == goal.changed);
        let edited = || self.touches.iter().zip(is_met).filter(|(goal, _)| own(goal));
        let loaded: FxHashSet<_> = edited().filter(|it| *it.1).map(|it| it.0.changed).collect();
        let is_pending =
            |file: &FileId| program.language(*file).semantics.modules.runs_on_import && !loaded.contains(file);
        let mut pending = edited().map(|it| it.0.changed).filter(is_pending).unique().collect_vec();
        while !pending.is_empty() {
            let (found, _) = self.impact.follow(&pending.iter().map(|&file| Touch::File(file)).collect_vec());
            let found = found.into_iter().enumerate().filter_map(|(entry, hit)| Some((entry, hit?)));
            let nearest = found.sorted_by_key(|(_, hit)| hit.functions.len()).unique_by(|(_, hit)| hit.touch);
            let mut settled = FxHashSet::default();
            for (entry, hit) in nearest {
                let file = pending[hit.touch];
                settled.insert(file);
                hits[entry].get_or_insert(Hit { touch: self.touches.len(), ..hit });
                self.touches.push(Goal { touch: Touch::File(file), changed: file, access: None });
            }
            if settled.is_empty() {
                return;
            }
            pending.retain(|file| !settled.contains(file));
        }
    }
}
