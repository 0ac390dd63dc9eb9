//! Spells declarations and types as a test of the source file would, or says why a test cannot refer to them.

use lacuna_ir::{
    Export, FileId, FuncKey, Home, Key, Named, Node, NodeId, NodeKey, Parent, PlanType, PrimitiveKind, Sym, TypeKey,
    VarKey, Visibility, sym,
};
use lacuna_ir::{Obstacle, Reason};
use lacuna_language::Semantics;
use lacuna_language::behaviour::{Behaviour, Nullability};
use lacuna_language::collaborators::Returns;
use lacuna_language::rules::ModuleUnit;
use lacuna_language::writer::{TestWriter, Tool};
use lacuna_semantic::resolve::{Program, Resolver, Space, Symbol, Ty, alternatives, simple_name};

/// What [`Names::describe`] calls a type that has no name.
pub const UNNAMED_TYPE: &str = "…";

#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub resolver: &'a Resolver<'a>,
    /// The source file whose tests are planned.
    pub file: FileId,
}

impl Names<'_> {
    pub fn behaviour(&self) -> &'static Behaviour {
        self.resolver.program.language(self.file).behaviour
    }

    pub fn semantics(&self) -> &'static Semantics {
        self.resolver.semantics(self.file)
    }

    /// Whether a test of the source file can use a declaration of `file` that has this visibility.
    pub fn can_see(&self, file: FileId, visibility: Visibility) -> bool {
        let package = self.resolver.program.package_of(file);
        match visibility {
            Visibility::Public => true,
            Visibility::Private => false,
            Visibility::Protected if self.resolver.semantics(self.file).hides_protected => false,
            Visibility::Package | Visibility::Protected => {
                self.semantics().modules.unit != ModuleUnit::File
                    && package == self.resolver.program.package_of(self.file)
            }
        }
    }

    /// Whether a method may throw an error of this type without declaring it.
    pub fn is_unchecked(&self, error: &Ty) -> bool {
        let is_unchecked = self.behaviour().collaborators.is_unchecked;
        match error {
            Ty::Foreign(path, _) => is_unchecked(path),
            Ty::Instance(own, _) => self.resolver.foreign_supertypes(*own).iter().any(|base| is_unchecked(base)),
            _ => false,
        }
    }

    /// Whether a function declares an exception that its callers have to declare too.
    pub fn throws_checked(&self, function: FuncKey) -> bool {
        let scope = function.to(Parent::Function(function.id));
        self.resolver[function].throws.iter().any(|thrown| !self.is_unchecked(&self.resolver.written(scope, thrown)))
    }

    /// Whether a variable has an annotation with one of these simple names.
    pub fn is_marked(&self, var: VarKey, marks: &[&str]) -> bool {
        let code = self.resolver.code(var.file);
        code[var.id].annotations.iter().any(|&annotation| {
            matches!(code[annotation], Node::Annotation { target, .. }
                if code[target].last_name().is_some_and(|name| marks.contains(&name.as_str())))
        })
    }

    pub fn function(&self, key: FuncKey) -> Result<Named, String> {
        let function = &self.resolver[key];
        self.check_opt_in(key.file, function.name, &function.annotations)?;
        let parent = self.resolver.owner(key).map_or(key.to(function.parent), |owner| owner.to(Parent::Type(owner.id)));
        self.declaration(parent, function.name, function.visibility, Symbol::Function(key))
    }

    pub fn variable(&self, key: VarKey) -> Result<Named, String> {
        let var = &self.resolver[key];
        self.declaration(key.to(var.parent), var.name, var.visibility, Symbol::Var(key))
    }

    pub fn declared_type(&self, key: TypeKey) -> Result<Named, String> {
        let ty = &self.resolver[key];
        self.check_opt_in(key.file, ty.name, &ty.annotations)?;
        self.declaration(key.to(ty.parent), ty.name, ty.visibility, Symbol::Type(key))
    }

    fn check_opt_in(&self, file: FileId, name: Sym, annotations: &[NodeId]) -> Result<(), String> {
        let resolver = self.resolver;
        let marks = self.behaviour().opt_in_marks;
        let target =
            |at: NodeKey| if let Node::Annotation { target, .. } = resolver[at] { Some(at.to(target)) } else { None };
        let is_mark = |at: NodeKey| {
            target(at).and_then(|it| resolver[it].last_name()).is_some_and(|name| marks.contains(&name.as_str()))
        };
        let mut classes = annotations.iter().filter_map(|&it| resolver.named_ty(target(file.at(it))?).declaration());
        if !marks.is_empty() && classes.any(|class| resolver[class].annotations.iter().any(|&it| is_mark(class.to(it))))
        {
            return Err(format!("`{name}` needs an opt-in"));
        }
        Ok(())
    }

    fn declaration(
        &self,
        parent: Key<Parent>,
        name: Sym,
        visibility: Visibility,
        symbol: Symbol,
    ) -> Result<Named, String> {
        let program = self.resolver.program;
        let file = parent.file;
        if name.is_empty() {
            return Err("it belongs to a class or function without a name".into());
        }
        let mut named = match parent.id {
            Parent::Type(outer) => self.declared_type(file.at(outer))?,
            Parent::TOP_LEVEL => {
                let exported_as =
                    (self.semantics().modules.unit == ModuleUnit::File).then(|| self.export_of(file, name, symbol));
                let exported_as =
                    exported_as.map(|found| found.ok_or_else(|| format!("`{name}` is not exported"))).transpose()?;
                let home = match exported_as {
                    Some(exported)
                        if program.module_root(file) != program.module_root(self.file)
                            && !self.semantics().modules.are_namespaces =>
                    {
                        self.package_with(file, exported)?
                    }
                    _ => None,
                };
                let home = home.map_or_else(
                    || Home::Workspace {
                        file: program.source(file).path.clone(),
                        package: program.package_of(file),
                        exported_as,
                    },
                    Home::Library,
                );
                Named { home, path: Vec::new(), visibility: Visibility::Public }
            }
            Parent::Function(_) => return Err(format!("`{name}` is declared inside a function")),
        };
        if !self.can_see(file, visibility) {
            return Err(format!(
                "`{name}` is {}",
                if visibility == Visibility::Private { "private" } else { "not public" }
            ));
        }
        named.path.push(name);
        named.visibility = named.visibility.min(visibility);
        Ok(named)
    }

    /// The package name under which the source file imports `name` from another module of the workspace. Returns `None`
    /// if it imports from that module by a relative path.
    fn package_with(&self, file: FileId, name: Sym) -> Result<Option<Sym>, String> {
        let resolver = self.resolver;
        let program = self.resolver.program;
        let offers = |module: FileId, space: Space| {
            resolver.export(module, name, space).is_some_and(|it| Some(it) == resolver.export(file, name, space))
        };
        let mut imports = resolver.code(self.file).imports.iter();
        let found = imports.find_map(|import| match resolver.module(self.file, import.from)? {
            Symbol::Module(module) if import.from.starts_with('.') => {
                (program.module_root(module) == program.module_root(file)).then_some(None)
            }
            Symbol::Module(module) => {
                (offers(module, Space::Value) || offers(module, Space::Type)).then_some(Some(import.from))
            }
            _ => None,
        });
        found.ok_or_else(|| format!("`{name}` belongs to a package that its file does not import"))
    }

    fn export_of(&self, file: FileId, own_name: Sym, symbol: Symbol) -> Option<Sym> {
        let offered = self.resolver.code(file).exports.iter().filter_map(|export| match *export {
            Export::Local { name, .. } | Export::Value { name, .. } => Some(name),
            Export::Whole(_) => Some(sym("default")),
            _ => None,
        });
        let is_it = |found: Symbol| match symbol {
            _ if found == symbol => true,
            Symbol::Function(function) => self.resolver.symbol_ty(found) == Ty::Function(function),
            _ => false,
        };
        // Try the declaration's own name first. It reads best, and `module.exports = { name }` lists no export.
        std::iter::once(own_name).chain(offered).find(|&name| {
            [Space::Value, Space::Type].iter().any(|&space| self.resolver.export(file, name, space).is_some_and(is_it))
        })
    }

    /// Resolves a path that star imports leave ambiguous to the alternative for which the language has a sample value.
    pub fn library_path(&self, path: Sym) -> Option<Sym> {
        match alternatives(path)[..] {
            [only] => Some(only),
            ref several => several.iter().copied().find(|path| (self.behaviour().sample)(path).is_some()),
        }
    }

    pub fn library(&self, path: Sym) -> Option<Named> {
        let path = self.library_path(path)?.as_str();
        let dots = || path.match_indices('.').map(|(dot, _)| dot);
        let split = if self.resolver.semantics(self.file).dotted_packages {
            Some(dots().find(|&dot| path[dot + 1..].starts_with(char::is_uppercase))?)
        } else if self.semantics().modules.are_namespaces {
            // A module's name ends before the first class, and those of `datetime` are in lower case.
            let class =
                dots().find(|&dot| path[dot + 1..].starts_with(char::is_uppercase) || &path[..dot] == "datetime");
            if path.contains('(') || !path.contains('.') && (self.semantics().builtin)(path).is_none() {
                return None;
            }
            class.or(dots().next_back())
        } else if self.semantics().modules.unit == ModuleUnit::File {
            let is_imported =
                |module: &str| self.resolver.code(self.file).imports.iter().any(|import| import.from == module);
            let split = dots().find(|&dot| is_imported(&path[..dot]));
            // Without an import the name is a global, or comes from a library that only another file imports.
            if split.is_none() && (!path.starts_with(char::is_uppercase) || path.contains(['/', ':', '('])) {
                return None;
            }
            split
        } else {
            Some(dots().next_back()?)
        };
        let (home, rest) =
            split.map_or((Home::Global, path), |dot| (Home::Library(sym(&path[..dot])), &path[dot + 1..]));
        Some(Named { home, path: rest.split('.').map(sym).collect(), visibility: Visibility::Public })
    }

    /// Spells a type that the test needs. Where types are optional, one that cannot be spelled is left unnamed.
    pub fn ty(&self, ty: &Ty) -> Result<PlanType, String> {
        self.spelled(ty)
            .or_else(|reason| if self.semantics().typing.erased { Ok(PlanType::Unnamed) } else { Err(reason) })
    }

    /// Spells a type if that is possible, for a place where the test can do without it.
    pub fn ty_or_unnamed(&self, ty: &Ty) -> PlanType {
        self.spelled(ty).unwrap_or(PlanType::Unnamed)
    }

    pub fn all_spelled(&self, types: &[Ty]) -> Result<Vec<PlanType>, String> {
        types.iter().map(|ty| self.spelled(ty)).collect()
    }

    pub fn spelled(&self, ty: &Ty) -> Result<PlanType, String> {
        let boxed = |inner: &Ty| self.spelled(inner).map(Box::new);
        Ok(match ty {
            Ty::Primitive(primitive) => PlanType::Primitive(primitive),
            Ty::Instance(declared, args) => {
                let name = self.declared_type(*declared)?;
                PlanType::Named { name, kind: Some(self.resolver[*declared].kind), args: self.all_spelled(args)? }
            }
            Ty::Foreign(path, args) => {
                let name = self
                    .library(*path)
                    .ok_or_else(|| format!("it is not known where `{}` comes from", self.describe(ty)))?;
                PlanType::Named { name, kind: None, args: self.all_spelled(args)? }
            }
            Ty::List(element) => PlanType::List(boxed(element)?),
            Ty::Map(key, value) => PlanType::Map(boxed(key)?, boxed(value)?),
            Ty::Pointer(target) => PlanType::Pointer(boxed(target)?),
            Ty::Union(_)
                if self.behaviour().nullability == Nullability::Enforced && !matches!(ty.core(), Ty::Union(_)) =>
            {
                PlanType::Nullable(boxed(&ty.core())?)
            }
            Ty::Signature(params, result) if !self.semantics().typing.erased => PlanType::Function {
                params: self.all_spelled(params)?,
                results: self.all_spelled(&results_in(result))?,
            },
            _ => return Err("it takes a type that a test cannot spell".into()),
        })
    }

    /// A short name of a type, for messages to the user.
    pub fn describe(&self, ty: &Ty) -> String {
        match ty.core() {
            Ty::Primitive(primitive) => primitive.name.into(),
            Ty::Instance(declared, _) if !self.resolver[declared].name.is_empty() => {
                self.resolver[declared].name.to_string()
            }
            Ty::Foreign(path, _) => simple_name(path).into(),
            Ty::List(element) => format!("{}[]", self.describe(&element)),
            _ => UNNAMED_TYPE.into(),
        }
    }
}

/// The result type of a one-parameter method that `ty` inherits from a library interface, such as `findById`.
pub fn inherited_result(resolver: &Resolver, ty: TypeKey, method: Sym) -> Option<Ty> {
    resolver.lineage(ty).iter().find_map(|base| {
        let Ty::Foreign(path, args) = base else { return None };
        let collaborators = resolver.program.language(ty.file).behaviour.collaborators;
        Some(match (collaborators.result)(simple_name(*path), &method, 1)? {
            Returns::Library(holder, [Returns::TypeArgument(0)]) => {
                Ty::Foreign(sym(holder), [args.first()?.clone()].into())
            }
            Returns::Argument(0) | Returns::TypeArgument(0) => args.first()?.clone(),
            Returns::Primitive(name) => primitive_named(resolver.semantics(ty.file), name),
            _ => return None,
        })
    })
}

/// The types of the separate values that a function with this result type returns.
pub fn results_in(result: &Ty) -> Vec<Ty> {
    match result {
        Ty::Tuple(several) => several.to_vec(),
        Ty::Unknown => Vec::new(),
        _ if result.kind() == Some(PrimitiveKind::Void) => Vec::new(),
        _ => vec![result.clone()],
    }
}

/// The primitive type that a table of the platform names. Kotlin spells Java's primitive types with a capital.
pub fn primitive_named(semantics: &Semantics, name: &str) -> Ty {
    let capitalized = || semantics.primitive(&heck::AsUpperCamelCase(name).to_string());
    semantics.primitive(name).or_else(capitalized).map_or(Ty::Unknown, Ty::Primitive)
}

/// Fails if the module of `file` lacks the library for a tool.
pub fn require_tool(program: &Program, writer: &dyn TestWriter, file: FileId, tool: Tool) -> Result<(), Reason> {
    let Some(library) = writer.missing_tool(program, program.source(file), tool) else { return Ok(()) };
    let reason = program.profile(file).explain_missing_library(format!("its test needs {library}"));
    Err(Obstacle::MissingLibrary.because(reason))
}
