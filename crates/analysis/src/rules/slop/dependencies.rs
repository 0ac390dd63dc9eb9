//! Decides whether a test depends on nothing but test code and libraries that keep to themselves.
//!
//! The search starts at the test, its hooks and the code around it, and follows every name to its declaration. It ends
//! at the first thing that is production code or may lead there, so for most tests it takes a few steps.

use std::collections::VecDeque;

use lacuna_ir::{
    FileId, FuncId, FuncKey, FunctionKind, ImportKind, Key, Mark, Modifiers, Node, NodeId, NodeKey, Origin, Parent,
    Sym, TypeKey, VarKey, sym,
};
use lacuna_language::testing::{Hook, Part};
use lacuna_semantic::resolve::{Callee, Symbol, Ty, alternatives, simple_name};
use lacuna_semantic::test_model::{self, TestCase};
use rustc_hash::FxHashSet;

use crate::rules::Context;

/// Something that a test may run or read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Dependency {
    /// A statement or an expression, with all that is inside it.
    Code(NodeKey),
    Function(FuncKey),
    Var(VarKey),
    Type(TypeKey),
}

/// The search has found production code, or something through which a test may get there.
struct Outside;

type Searched = Result<(), Outside>;

struct Search<'c, 'a> {
    context: &'c Context<'a>,
    test: &'c TestCase,
    /// The test's body, and the suites, classes and parent tests around it.
    scopes: Vec<Parent>,
    pending: VecDeque<Dependency>,
    seen: FxHashSet<Dependency>,
    /// The search is still at what the test itself runs or reads. Later it is at the code that only runs around it.
    is_in_test: bool,
}

/// Whether a test would certainly pass with all production code deleted.
pub fn is_isolated(context: &Context, test: &TestCase) -> bool {
    let scopes = context.code.scopes(Parent::Function(test.body)).collect();
    let mut search =
        Search { context, test, scopes, pending: VecDeque::new(), seen: FxHashSet::default(), is_in_test: true };
    search.add(Dependency::Function(context.file.at(test.body)));
    search.finish().and_then(|()| search.add_surroundings()).and_then(|()| search.finish()).is_ok()
}

fn require(is_inside: bool) -> Searched {
    if is_inside { Ok(()) } else { Err(Outside) }
}

impl Search<'_, '_> {
    fn add(&mut self, dependency: Dependency) {
        match dependency {
            _ if !self.seen.insert(dependency) => {}
            // A variable leads to all its uses in the file, so it waits until no call has ended the search.
            Dependency::Var(_) => self.pending.push_front(dependency),
            _ => self.pending.push_back(dependency),
        }
    }

    fn add_code(&mut self, file: FileId, nodes: impl IntoIterator<Item = NodeId>) {
        nodes.into_iter().for_each(|node| self.add(Dependency::Code(file.at(node))));
    }

    fn finish(&mut self) -> Searched {
        while let Some(dependency) = self.pending.pop_back() {
            match dependency {
                Dependency::Function(Key { file, .. })
                | Dependency::Var(Key { file, .. })
                | Dependency::Type(Key { file, .. })
                    if self.is_replaced(file) => {}
                Dependency::Code(node) => self.visit_code(node)?,
                Dependency::Function(function) => self.visit_function(function)?,
                Dependency::Var(var) => self.visit_var(var)?,
                Dependency::Type(ty) => self.visit_type(ty)?,
            }
        }
        Ok(())
    }

    /// Adds what runs for the test although the test does not name it.
    fn add_surroundings(&mut self) -> Searched {
        let context = self.context;
        let code = context.code;
        self.is_in_test = false;
        require(!self.has_initializer())?;
        for import in code.imports.iter().filter(|import| import.kind == ImportKind::Effects) {
            self.visit_symbol(context.resolver.module(context.file, import.from))?;
        }
        for hook in [Hook::BeforeEach, Hook::AfterEach, Hook::Once] {
            context.hooks(self.test, hook).into_iter().for_each(|hook| self.add(Dependency::Function(hook)));
        }
        let own_class = context.resolver.owner(context.file.at(self.test.body));
        let classes = self.scopes.iter().filter_map(|scope| Some(context.file.at(scope.as_type()?))).chain(own_class);
        for class in classes.flat_map(|class| context.resolver.ancestors(class)).collect::<Vec<_>>() {
            self.visit_test_class(class)?;
        }
        for scope in self.scopes.clone().into_iter().skip(1) {
            let Parent::Function(function) = scope else { continue };
            // A suite's declarations count only where they are used, but all of a parent test has run before its subtest.
            let is_parent_test = context.suite.test(function).is_some();
            // A function that declares tests for its callers gets its subject and its hooks from them.
            require(is_parent_test || code[function].kind != FunctionKind::Named)?;
            let has_effect = |&statement: &NodeId| {
                is_parent_test || !matches!(code[statement], Node::Let { .. } | Node::Function(_) | Node::Class(_))
            };
            self.add_code(context.file, code.statements(function).iter().copied().filter(has_effect));
            self.add_code(context.file, code[function].annotations.iter().copied());
        }
        Ok(())
    }

    /// Visits what a runner does with a test's class: it reads the annotations, and runs the base classes' code.
    fn visit_test_class(&mut self, class: TypeKey) -> Searched {
        let resolver = self.context.resolver;
        self.require_test_code(class.file)?;
        resolver.foreign_supertypes(class).into_iter().try_for_each(|base| self.visit_library(class.file, base))?;
        let fields = resolver[class].fields.iter().flat_map(|&field| &resolver[class.to(field)].annotations);
        self.add_code(class.file, resolver[class].annotations.iter().chain(fields).copied());
        // The constructor of a Kotest spec declares all its tests, and is among the scopes.
        let is_scope = |function: &FuncKey| {
            function.file == self.context.file && self.scopes.contains(&Parent::Function(function.id))
        };
        let constructors: Vec<_> = resolver.constructors(class).into_iter().filter(|it| !is_scope(it)).collect();
        constructors.into_iter().for_each(|constructor| self.add(Dependency::Function(constructor)));
        Ok(())
    }

    /// Whether a mock replaces a whole module for the test, so that none of its code runs.
    fn is_replaced(&self, module: FileId) -> bool {
        let context = self.context;
        module != context.file
            && context.index.is_replaced(context.file.at(self.test.body), module.at(FuncId::TOP_LEVEL))
    }

    fn require_test_code(&self, file: FileId) -> Searched {
        let program = self.context.resolver.program;
        let stem = |file: FileId| program.path(file).file_name()?.to_str()?.split('.').next();
        // A helper that the test file is named after is the subject of its tests.
        let is_subject = file != self.context.file
            && stem(file).zip(stem(self.context.file)).is_some_and(|(helper, own)| own.contains(helper));
        require(program.role(file).is_test_code() && !is_subject && !program.code(file).has_syntax_error)
    }

    fn visit_function(&mut self, function: FuncKey) -> Searched {
        self.require_test_code(function.file)?;
        let declaration = &self.context.resolver[function];
        // A method without a body stands for its overrides, which may be anywhere.
        self.add_code(function.file, [declaration.body.ok_or(Outside)?]);
        self.add_code(function.file, declaration.annotations.iter().copied());
        declaration.params.iter().for_each(|&param| self.add(Dependency::Var(function.to(param))));
        Ok(())
    }

    fn visit_type(&mut self, ty: TypeKey) -> Searched {
        let resolver = self.context.resolver;
        self.require_test_code(ty.file)?;
        if ty.file == self.context.file && self.scopes.contains(&Parent::Type(ty.id)) {
            return Ok(());
        }
        self.add_code(ty.file, resolver[ty].annotations.iter().copied());
        let members = resolver[ty].functions.iter().map(|&id| ty.to(id)).chain(resolver.methods(ty).to_vec());
        let is_run = |member: &FuncKey| {
            resolver[*member].body.is_some() && self.context.index.suite(member.file).test(member.id).is_none()
        };
        let members: Vec<_> = members.filter(is_run).collect();
        members.into_iter().for_each(|member| self.add(Dependency::Function(member)));
        resolver[ty].fields.iter().for_each(|&field| self.add(Dependency::Var(ty.to(field))));
        let underlying = resolver[ty].underlying.iter().map(|it| resolver.written(ty.to(Parent::Type(ty.id)), it));
        resolver.supertypes(ty).into_iter().chain(underlying).try_for_each(|base| self.visit_ty(ty.file, &base))
    }

    fn visit_ty(&mut self, file: FileId, ty: &Ty) -> Searched {
        match ty {
            Ty::Instance(declaration, arguments) => {
                self.add(Dependency::Type(*declaration));
                arguments.iter().try_for_each(|argument| self.visit_ty(file, argument))
            }
            Ty::Foreign(path, arguments) => {
                self.visit_library(file, *path)?;
                arguments.iter().try_for_each(|argument| self.visit_ty(file, argument))
            }
            Ty::List(inner) | Ty::Pointer(inner) | Ty::Channel(inner) => self.visit_ty(file, inner),
            Ty::Map(key, value) => self.visit_ty(file, key).and_then(|()| self.visit_ty(file, value)),
            Ty::Tuple(parts) | Ty::Union(parts) | Ty::Intersection(parts) | Ty::Signature(parts, _) => {
                parts.iter().try_for_each(|part| self.visit_ty(file, part))
            }
            other => require(*other != Ty::Unknown),
        }
    }

    fn visit_var(&mut self, var: VarKey) -> Searched {
        let context = self.context;
        let declaration = &context.resolver[var];
        self.require_test_code(var.file)?;
        if !context.resolver.semantics(var.file).typing.erased
            && let Some(ty) = context.resolver.declared_ty(var)
        {
            self.visit_ty(var.file, &ty)?;
        }
        self.add_code(var.file, declaration.annotations.iter().copied().chain(declaration.default));
        match declaration.origin {
            Origin::Value(node) | Origin::Element(node) | Origin::Key(node) | Origin::Narrowed(node) => {
                self.add_code(var.file, [node]);
            }
            Origin::Var(source) => self.add(Dependency::Var(var.to(source))),
            Origin::None | Origin::Argument(_) => {}
        }
        let is_global = declaration.parent == Parent::TOP_LEVEL || declaration.modifiers.contains(Modifiers::STATIC);
        if var.file != context.file {
            // Only the test's own file is searched for the code that fills a variable.
            return require(!is_global || declaration.modifiers.contains(Modifiers::FINAL));
        }
        let mentions = context.variables.mentions(var);
        let is_assigned = mentions.iter().any(|&mention| context.code.assignment_to(mention).is_some());
        let is_constant = declaration.modifiers.contains(Modifiers::VARIANT);
        require(!is_global || declaration.origin != Origin::None || is_assigned || is_constant)?;
        mentions.iter().try_for_each(|&mention| self.visit_other_use(mention))
    }

    /// Visits a use of a variable through which other code may change what the test reads from it.
    fn visit_other_use(&mut self, mention: NodeId) -> Searched {
        let context = self.context;
        let code = context.code;
        let table = test_model::testing(context.resolver, context.file);
        let is_mutated = code.parent(mention).is_some_and(|member| {
            code[member].last_name().is_some_and(|name| (table.mutation)(&name).is_some())
                || code.assignment_to(member).is_some()
        });
        let owner = code.owner(mention);
        if code.assignment_to(mention).is_some() || is_mutated || self.scopes.contains(&Parent::Function(owner)) {
            let is_statement = |&node: &NodeId| test_model::is_dropped(code, node);
            self.add_code(context.file, code.ancestors(mention).find(is_statement));
        }
        if context.suite.hook(owner).is_some() && context.variables.serves(owner, self.test.body) {
            self.add(Dependency::Function(context.file.at(owner)));
        }
        // Production code may call a mock while it loads, if the mock is part of a replaced module.
        let sites = code.scopes(Parent::Function(owner)).filter_map(|scope| match scope {
            Parent::Function(function) => code.parent(code.site(function)?),
            Parent::Type(_) => None,
        });
        let replacers = context.resolver.program.language(context.file).runtime.mocks.module_replacers;
        let replaces = |path: &str| replacers.iter().any(|end| path.ends_with(end)).then_some(());
        let mut replacements =
            sites.filter_map(|call| test_model::look_up(context.resolver, context.file.at(call), replaces));
        require(replacements.next().is_none() || !self.imports_production_code())
    }

    fn imports_production_code(&self) -> bool {
        let context = self.context;
        let program = context.resolver.program;
        lacuna_language::profile::loaded(program.source(context.file)).any(|specifier| {
            match context.resolver.module(context.file, specifier) {
                Some(Symbol::Library(_)) => false,
                Some(Symbol::Module(module)) => !self.is_replaced(module),
                _ => true,
            }
        })
    }

    fn visit_code(&mut self, root: NodeKey) -> Searched {
        let code = self.context.resolver.code(root.file);
        let mut nodes = vec![root.id];
        while let Some(node) = nodes.pop() {
            let replacements =
                if root.file == self.context.file { self.context.stubs().replacements(node) } else { &[] };
            if !replacements.is_empty() {
                self.visit_shared_state()?;
                self.add_code(root.file, replacements.iter().copied());
            } else if !self.declares_another_test(root.to(node)) {
                self.visit_node(root.to(node))?;
                code[node].each_child(|child| nodes.push(child));
            }
        }
        Ok(())
    }

    /// A test that reads a global object sees production code at work there, if its file loads any.
    fn visit_shared_state(&self) -> Searched {
        require(!self.is_in_test || !(self.imports_production_code() || self.has_set_up_files()))
    }

    /// Whether the runner loads files before the test, which may run production code.
    fn has_set_up_files(&self) -> bool {
        let program = self.context.resolver.program;
        let settings = test_model::testing(self.context.resolver, self.context.file).set_up_settings;
        let manifests = lacuna_language::profile::manifests_above(program.layout(), program.path(self.context.file));
        manifests.iter().any(|(_, text)| settings.iter().any(|setting| text.contains(setting)))
    }

    /// Whether the test's package has production code that runs when it is loaded, as Go's `init` does.
    fn has_initializer(&self) -> bool {
        let program = self.context.resolver.program;
        let names = program.language(self.context.file).runtime.initializers;
        let package = program.package_of(self.context.file).and_then(|name| program.package(name));
        let files = package.into_iter().flat_map(|it| &it.files).filter(|&&file| !program.role(file).is_test_code());
        !names.is_empty()
            && files.flat_map(|&file| &program.code(file).functions).any(|it| names.contains(&it.name.as_str()))
    }

    /// Whether a node in the code around the test declares another test or suite.
    fn declares_another_test(&self, node: NodeKey) -> bool {
        let context = self.context;
        let table = test_model::testing(context.resolver, node.file).declaration;
        !self.is_in_test
            && node.file == context.file
            && matches!(test_model::look_up(context.resolver, node, table), Some((Part::Test | Part::Suite, _)))
            && !context.spans[node.id].contains(context.spans[self.test.body].whole)
    }

    fn visit_node(&mut self, node: NodeKey) -> Searched {
        let resolver = self.context.resolver;
        let code = resolver.code(node.file);
        let is_qualifier = code.parent(node.id).is_some_and(|outer| matches!(code[outer], Node::Member { .. }));
        self.add_operator_functions(node);
        if code.has_mark(node.id, Mark::Markup) {
            let libraries = test_model::testing(resolver, node.file).markup_libraries;
            require(code.imports.iter().any(|import| libraries.contains(&import.from.as_str())))?;
        }
        match code[node.id] {
            Node::Name { name, binding: None } if self.may_be_undeclared(node, name) => return Err(Outside),
            Node::Name { .. } | Node::Member { .. } if is_qualifier && self.is_qualified_name(node) => {}
            Node::Name { .. } => self.visit_symbol(resolver.symbol(node))?,
            Node::Member { object, name } => self.visit_member(node, node.to(object), name)?,
            Node::Call { .. } | Node::New { .. } | Node::MethodReference { .. } => match resolver.callee(node) {
                Callee::Functions { candidates, .. } => {
                    candidates.into_iter().for_each(|function| self.add(Dependency::Function(function)));
                }
                Callee::Construct { ty, .. } => self.add(Dependency::Type(ty)),
                _ => {}
            },
            // A class's own members, such as `getResource`, lead to the class path.
            Node::Type(_) if is_qualifier => return Err(Outside),
            Node::Type(ref ty) if ty.last_name().is_some_and(|name| self.is_type_undeclared(node, name)) => {
                return Err(Outside);
            }
            Node::Type(_) => self.visit_ty(node.file, &resolver.named_ty(node))?,
            Node::Function(function)
                if node.file != self.context.file || !self.scopes.contains(&Parent::Function(function)) =>
            {
                self.add(Dependency::Function(node.to(function)));
            }
            Node::Class(ty) => self.add(Dependency::Type(node.to(ty))),
            Node::Load { specifier, .. } => self.visit_symbol(resolver.module(node.file, specifier))?,
            // Mocha's `this` has whatever a hook in any file has stored there.
            Node::This => require(resolver.ty(node) != Ty::Unknown)?,
            Node::Unparsed(_) => return Err(Outside),
            _ => {}
        }
        Ok(())
    }

    /// Adds the extensions that an operator or a destructuring declaration may call.
    fn add_operator_functions(&mut self, node: NodeKey) {
        let resolver = self.context.resolver;
        let Some(extensions) = resolver.semantics(node.file).extensions else { return };
        let mut names: Vec<_> = (extensions.operators)(&resolver[node]).iter().map(|&name| sym(name)).collect();
        if let Node::Let { vars, .. } = &resolver[node] {
            names.extend((1..=vars.len()).map(|position| sym(&format!("component{position}"))));
        }
        let functions = names.into_iter().flat_map(|name| resolver.extensions(node, &Ty::Unknown, name));
        functions.for_each(|function| self.add(Dependency::Function(function)));
    }

    /// Whether a name is only assumed to come from a star import or a base class. It may as well be that of generated
    /// code, unless a table knows it.
    fn may_be_undeclared(&self, node: NodeKey, name: Sym) -> bool {
        let resolver = self.context.resolver;
        let Some(Symbol::Library(path)) = resolver.symbol(node) else { return false };
        let semantics = resolver.semantics(node.file);
        let table = test_model::testing(resolver, node.file);
        let is_known = |path: &Sym| match name.starts_with(char::is_uppercase) {
            true => {
                (table.annotation)(path).is_some()
                    || (table.matcher)(path).is_some()
                    || semantics.containers.contains(&name.as_str())
            }
            false => (table.meaning)(path).is_some() || (table.matcher)(path).is_some(),
        };
        path != name
            && resolver.import_of(node.file, name).is_none()
            && (semantics.builtin)(&name).is_none()
            && !alternatives(path).iter().any(is_known)
    }

    /// Like [`Search::may_be_undeclared`], for a type that is created or named as a value.
    fn is_type_undeclared(&self, node: NodeKey, name: Sym) -> bool {
        let resolver = self.context.resolver;
        let semantics = resolver.semantics(node.file);
        let has_star_import = resolver.code(node.file).imports.iter().any(|import| import.kind == ImportKind::All);
        has_star_import
            && matches!(resolver.named_ty(node), Ty::Foreign(..))
            && resolver.import_of(node.file, name).is_none()
            && (semantics.builtin)(&name).is_none()
            && !semantics.containers.contains(&name.as_str())
    }

    /// Whether a node is a dotted name that starts at a library or a package, such as `java.io.File`.
    fn is_qualified_name(&self, node: NodeKey) -> bool {
        match self.context.resolver[node] {
            _ if node.file == self.context.file && !self.context.stubs().replacements(node.id).is_empty() => false,
            Node::Member { object, .. } => {
                !matches!(
                    self.context.resolver.symbol(node),
                    Some(Symbol::Type(_) | Symbol::Var(_) | Symbol::Function(_))
                ) && self.is_qualified_name(node.to(object))
            }
            Node::Name { .. } => {
                matches!(self.context.resolver.symbol(node), Some(Symbol::Library(_) | Symbol::Package(_)))
            }
            _ => false,
        }
    }

    fn visit_member(&mut self, member: NodeKey, object: NodeKey, name: Sym) -> Searched {
        let resolver = self.context.resolver;
        if resolver.semantics(member.file).extensions.is_some() {
            let extensions = resolver.extensions(member, &resolver.ty(object).core(), name);
            extensions.into_iter().for_each(|extension| self.add(Dependency::Function(extension)));
        }
        let reflects = resolver.program.language(member.file).runtime.reflects_by_name.contains(&name.as_str());
        match resolver.symbol(member) {
            Some(symbol) if self.is_qualified_name(member) || resolver[object] == Node::This => {
                self.visit_symbol(Some(symbol))
            }
            // A library's object was made by other code that the search visits.
            None | Some(Symbol::Library(_)) => require(!reflects),
            symbol => self.visit_symbol(symbol),
        }
    }

    fn visit_symbol(&mut self, symbol: Option<Symbol>) -> Searched {
        match symbol.ok_or(Outside)? {
            Symbol::Function(function) => self.add(Dependency::Function(function)),
            Symbol::Type(ty) => self.add(Dependency::Type(ty)),
            Symbol::Var(var) => self.add(Dependency::Var(var)),
            Symbol::Value(node) => {
                self.require_test_code(node.file)?;
                self.add(Dependency::Code(node));
            }
            Symbol::Library(path) => self.visit_library(self.context.file, path)?,
            Symbol::Module(module) => require(self.is_replaced(module))?,
            Symbol::Package(_) => return Err(Outside),
        }
        Ok(())
    }

    fn visit_library(&self, file: FileId, path: Sym) -> Searched {
        let resolver = self.context.resolver;
        let table = test_model::testing(resolver, file);
        // A hook that only uses the platform's globals leaves nothing behind that the test reads.
        let root = path.split(['.', '(']).next().unwrap_or_default();
        let is_unrelated = !self.is_in_test && resolver.semantics(file).modules.open_globals && (table.is_global)(root);
        if is_unrelated || (table.is_shared_state)(&path) {
            return self.visit_shared_state();
        }
        let reflects = resolver.program.language(file).runtime.reflects_by_name.contains(&simple_name(path));
        require(!reflects && alternatives(path).iter().all(|path| (table.is_self_contained)(path)))
    }
}
