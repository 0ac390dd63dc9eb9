//! Edges for the modules that code names in strings, and for those that a framework loads by convention.

use lacuna_ir::{FileId, FuncId, Node, NodeId, Parent, Sym, sym};

use super::Linker;
use super::strings::PossibleStrings;
use crate::index::graph::Vertex;
use crate::index::web::HOLE;
use crate::resolve::{Space, Symbol};

impl Linker<'_, '_> {
    /// Links a string that is the dotted path of a module or of one of its members, as in a framework's settings.
    /// Tests name such paths to patch them, which runs nothing.
    pub(super) fn link_dotted_path(&mut self, node: NodeId, text: &str) {
        let is_path = text.contains('.')
            && text.split(['.', ':']).all(|part| {
                part.starts_with(|first: char| first.is_alphabetic() || first == '_')
                    && part.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
            });
        let is_patched = || {
            let user = self.code.parent(node).and_then(|call| match self.code[call] {
                Node::Call { callee, .. } | Node::Annotation { target: callee, .. } => self.code[callee].last_name(),
                _ => None,
            });
            user.is_some_and(|name| {
                ["patch", "setattr", "delattr", "object", "dict", "getLogger"].contains(&name.as_str())
            })
        };
        if is_path && self.resolver.semantics(self.file).modules.are_namespaces && !is_patched() {
            self.link_named_module(self.owner(node), text, false);
        }
    }

    /// Links a call that loads the module which its first argument names.
    pub(super) fn link_loader(&mut self, from: Vertex, function: &str, args: &[NodeId]) {
        let project = self.resolver.program.project(self.file);
        let is_loader = self.runtime.loads_by_name.contains(&function);
        let Some(&name) = args.first().filter(|_| is_loader || project.command_files(function, "").is_some()) else {
            return;
        };
        for text in (PossibleStrings { resolver: self.resolver, arguments: &[] }).of(self.file.at(name)) {
            match project.command_files(function, &text) {
                Some(files) => self.files_at(files).into_iter().for_each(|file| self.use_module(from, file)),
                None if let Some((start, _)) = text.split_once(HOLE) => self.link_package(from, start),
                // A table of URLs is only loaded. Its routes say what runs.
                None => self.link_named_module(from, &text, function != "include"),
            }
        }
    }

    /// Links all modules of the package that the start of a computed name, such as `app.commands.`, lies in.
    fn link_package(&mut self, from: Vertex, start: &str) {
        let package = start.rsplit_once('.').and_then(|(package, _)| self.resolver.module(self.file, sym(package)));
        let Some(Symbol::Module(package)) = package else { return };
        let program = self.resolver.program;
        let folder = program.path(package).parent().unwrap_or(program.path(package));
        let modules = program.layout().sources_below(folder).cloned().collect();
        self.files_at(modules).into_iter().for_each(|file| self.use_module(from, file));
    }

    fn link_named_module(&mut self, from: Vertex, path: &str, uses_exports: bool) {
        let module = |specifier: &str| match self.resolver.module(self.file, sym(specifier))? {
            Symbol::Module(module) => Some(module),
            _ => None,
        };
        match (module(path), path.rsplit_once(['.', ':'])) {
            (Some(whole), _) if uses_exports => self.use_module(from, whole),
            (Some(whole), _) => self.add(from, Vertex::loaded(whole)),
            (None, Some((outer, name))) if let Some(holder) = module(outer) => {
                self.add(from, Vertex::loaded(holder));
                let member = self.resolver.export(holder, Sym::from(name), Space::Value);
                member.into_iter().for_each(|member| self.use_symbol(from, member));
                if let Some(Symbol::Type(class)) = member {
                    self.add(from, Vertex::Inspected(class));
                }
            }
            _ => {}
        }
    }

    fn use_module(&mut self, from: Vertex, module: FileId) {
        self.add(from, Vertex::loaded(module));
        self.add(from, Vertex::Exports(module));
    }

    /// Links the modules that a framework loads before it runs the tests of this file.
    pub(super) fn link_framework_files(&mut self) {
        let program = self.resolver.program;
        if let Some(files) = program.project(self.file).framework_files(program.path(self.file), self.code) {
            self.files_at(files)
                .into_iter()
                .for_each(|file| self.add(self.function(FuncId::TOP_LEVEL), Vertex::loaded(file)));
        }
    }

    /// Links the special functions of a module, which the language calls for whoever uses the module.
    pub(super) fn link_module_hooks(&mut self) {
        for id in self.code.function_ids() {
            if self.code[id].parent == Parent::TOP_LEVEL && (self.runtime.is_special_method)(&self.code[id].name) {
                self.add(Vertex::loaded(self.file), self.function(id));
            }
        }
    }

    fn files_at(&self, paths: Vec<std::path::PathBuf>) -> Vec<FileId> {
        // The result depends on which files there are, even if it is empty.
        self.resolver.program.layout();
        paths.iter().filter_map(|path| self.resolver.program.file_id(path)).collect()
    }
}
