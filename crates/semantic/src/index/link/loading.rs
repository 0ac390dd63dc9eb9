//! Edges for the code that runs when a file is loaded, and for a module's exports as a whole.

use lacuna_ir::{Export, FuncId, FunctionKind, ImportKind, Parent, Sym, sym};

use super::Linker;
use crate::index::graph::Vertex;
use crate::resolve::{Space, Symbol};

impl Linker<'_, '_> {
    pub(super) fn link_loading(&mut self) {
        let program = self.resolver.program;
        let loaded = Vertex::loaded(self.file);
        // Outside the JVM, top-level code runs for a whole package at once. Each file loads the first file, which loads
        // the rest, so a package of n files needs only 2n edges.
        if !self.resolver.semantics(self.file).dotted_packages {
            match program.package_of(self.file).and_then(|name| Some((name, program.first_file(name)?))) {
                Some((name, first)) if first == self.file => {
                    let others = program.package(name).into_iter().flat_map(|package| &package.files[1..]);
                    others.for_each(|&other| self.add(loaded, Vertex::loaded(other)));
                }
                Some((_, first)) => self.add(loaded, Vertex::loaded(first)),
                None => {}
            }
            let imported = self.code.imports.iter().filter(|import| !import.type_only).map(|import| import.from);
            let passed_on = self.code.exports.iter().filter_map(|export| match *export {
                Export::From { from, .. } | Export::AllFrom(from) => Some(from),
                _ => None,
            });
            imported.chain(passed_on).for_each(|specifier| self.load(loaded, specifier));
            self.load_imported_submodules();
        }
        for id in self.code.function_ids() {
            let function = &self.code[id];
            let is_top_level = function.parent == Parent::TOP_LEVEL && function.receiver.is_none();
            // On the JVM, a file's top-level code runs when one of its functions is first called.
            if function.parent == Parent::TOP_LEVEL
                && self.resolver.semantics(self.file).dotted_packages
                && !self.code.statements(FuncId::TOP_LEVEL).is_empty()
                && function.kind == FunctionKind::Named
            {
                self.add(self.function(id), loaded);
            }
            if is_top_level && self.runtime.initializers.contains(&function.name.as_str()) {
                self.add(loaded, self.function(id));
            }
        }
        for name in (self.runtime.implied_calls)(program.path(self.file)) {
            self.add(loaded, Vertex::Mention(self.language, sym(name)));
        }
        self.link_exports();
    }

    /// Loads the modules that are imported by name from their packages.
    fn load_imported_submodules(&mut self) {
        let are_namespaces = self.resolver.semantics(self.file).modules.are_namespaces;
        for import in self.code.imports.iter().filter(|import| are_namespaces && !import.type_only) {
            if let ImportKind::Name { local, .. } = import.kind
                && let Some(Symbol::Module(module)) = self.resolver.export(self.file, local, Space::Value)
            {
                self.add(Vertex::loaded(self.file), Vertex::loaded(module));
            }
        }
    }

    pub(super) fn load(&mut self, from: Vertex, specifier: Sym) {
        let file = match self.resolver.module(self.file, specifier) {
            Some(Symbol::Module(file)) => Some(file),
            Some(Symbol::Package(name)) => self.resolver.program.first_file(name),
            _ => None,
        };
        if let Some(file) = file {
            self.add(from, Vertex::loaded(file));
        }
    }

    fn link_exports(&mut self) {
        let all = Vertex::Exports(self.file);
        for export in &self.code.exports {
            let symbol = match *export {
                Export::Local { name, .. } | Export::Value { name, .. } | Export::From { name, .. } => {
                    self.resolver.export(self.file, name, Space::Value)
                }
                Export::Whole(_) => self.resolver.export(self.file, sym("default"), Space::Value),
                Export::AllFrom(from) => self.resolver.module(self.file, from),
            };
            if let Some(symbol) = symbol {
                self.use_symbol(all, symbol);
            }
        }
    }
}
