//! Finds the project's own testify, mockery or gomock mock of an interface.

use std::path::Path;

use itertools::Itertools;
use lacuna_ir::scenario::Interface;
use lacuna_ir::{Function, Home, Named, PlanType, SourceFile, Sym, TestPlan, TypeRef, Visibility, is_at_least, sym};
use lacuna_language::render::{file_stem, folder_of};
use lacuna_language::writer::Files;

use crate::render::functions::TestRenderer;
use crate::render::tables::is_same_type;

pub const TESTIFY_MOCK: &str = "github.com/stretchr/testify/mock";
const GOMOCKS: [&str; 2] = ["go.uber.org/mock/gomock", "github.com/golang/mock/gomock"];

#[derive(Clone)]
pub struct GeneratedMock {
    pub name: Named,
    /// The import path of the mock library.
    pub library: Sym,
    /// The function that creates the mock from the test or from a gomock controller.
    pub constructor: Option<Named>,
    /// A program wrote the mock, so it accepts an untyped nil and a function in place of a result.
    pub is_generated: bool,
    /// The release of gomock checks for missing calls only when the test tells it to.
    pub needs_finish: bool,
    pub interface: Interface,
}

impl GeneratedMock {
    pub fn is_testify(&self) -> bool {
        self.library == TESTIFY_MOCK
    }
}

impl TestRenderer<'_> {
    /// The project's mock of an interface, if the test file can use it.
    pub fn generated_mock(&self, ty: &PlanType, interface: &Interface) -> Option<GeneratedMock> {
        let imports = &self.terms.imports;
        let (files, source) = (imports.files, imports.source);
        let is_in_reach =
            |(file, _): &(&SourceFile, GeneratedMock)| match file.facts.code.package == Some(self.package_name) {
                true if folder_of(&file.path) == folder_of(&source.path) => true,
                _ => {
                    let makes_cycle = imports.is_internal() && imports_package_of(files, file, source);
                    !is_test_file(&file.path) && !makes_cycle
                }
            };
        let (file, mut mock) = mocks_of(files, source, ty, interface).into_iter().find(is_in_reach)?;
        if is_test_file(&file.path) {
            mock.constructor.iter_mut().chain([&mut mock.name]).for_each(|name| name.home = Home::Global);
        }
        Some(mock)
    }
}

/// Whether a plan has a mock whose package imports the code under test. Only an external test can import both.
pub fn needs_external_package(files: &dyn Files, source: &SourceFile, plan: &TestPlan) -> bool {
    let variables = plan.scenario().into_iter().flat_map(|scenario| &scenario.variables);
    let mut mocks =
        variables.filter_map(|it| mocks_of(files, source, &it.ty, it.interface.as_ref()?).into_iter().next());
    mocks.any(|(file, _)| folder_of(&file.path) != folder_of(&source.path) && imports_package_of(files, file, source))
}

fn is_test_file(path: &Path) -> bool {
    file_stem(path).ends_with("_test")
}

/// The mocks in the source file's module that implement an interface, the nearest to the interface first.
fn mocks_of<'f>(
    files: &'f dyn Files,
    source: &SourceFile,
    ty: &PlanType,
    interface: &Interface,
) -> Vec<(&'f SourceFile, GeneratedMock)> {
    let PlanType::Named { name: name @ Named { home: Home::Workspace { file: home, .. }, .. }, args, .. } = ty else {
        return Vec::new();
    };
    let profile = files.profile(source);
    if !args.is_empty() || !interface.is_complete || !(profile.has("testify") || profile.has("gomock")) {
        return Vec::new();
    }
    let project = files.project(source);
    let gomock_version = profile.library("gomock").and_then(|gomock| gomock.version.as_deref());
    let noun = name.last().to_lowercase();
    let mock_in = |file: &'f SourceFile| {
        let code = &file.facts.code;
        let mut imported = code.imports.iter().map(|import| import.from);
        let library = imported.find(|path| *path == TESTIFY_MOCK || GOMOCKS.contains(&path.as_str()))?;
        let is_named =
            |own: &str| [noun.clone(), format!("mock{noun}"), format!("{noun}mock")].contains(&own.to_lowercase());
        let own = code.types.iter().map(|ty| ty.name).find(|own| is_named(own) && implements(file, *own, interface))?;
        let is_visible = own.starts_with(char::is_uppercase) || folder_of(&file.path) == folder_of(&source.path);
        if !is_visible || code.build_constraint.is_some() || project.module_root(&file.path) != profile.root {
            return None;
        }
        let named = |name: Sym| Named {
            home: Home::Workspace {
                file: file.path.clone(),
                package: project.package(&file.path, code),
                exported_as: None,
            },
            path: vec![name],
            visibility: Visibility::Public,
        };
        let constructor = sym(&format!("New{own}"));
        let has_constructor =
            code.generated && code.functions.iter().any(|it| it.name == constructor && it.params.len() == 1);
        let mock = GeneratedMock {
            name: named(own),
            library,
            constructor: has_constructor.then(|| named(constructor)),
            is_generated: code.generated,
            needs_finish: library == GOMOCKS[1]
                && gomock_version.is_some_and(|it| is_at_least(it, &[1, 5]) == Some(false)),
            interface: interface.clone(),
        };
        // A testify mock may pass a variadic parameter on as one slice or as its elements.
        let is_ambiguous = interface.methods.iter().any(|it| it.is_variadic) && !file.text.contains("_ca = append(");
        (if mock.is_testify() { !is_ambiguous } else { has_constructor }).then_some((file, mock))
    };
    let sources = files.layout().sources_below(&profile.root);
    let found = sources.filter_map(|path| mock_in(files.source(path)?)).filter(|(file, _)| can_import(source, file));
    let closeness =
        |file: &SourceFile| file.path.components().zip(home.components()).take_while(|(a, b)| a == b).count();
    found.sorted_by_key(|(file, _)| std::cmp::Reverse(closeness(file))).collect()
}

/// Whether the type `name` of a file has each method of the interface, with types of the same names.
fn implements(file: &SourceFile, name: Sym, interface: &Interface) -> bool {
    let code = &file.facts.code;
    let is_own = |function: &&Function| {
        function.receiver.and_then(|receiver| code[receiver].ty.as_ref()?.last_name()) == Some(name)
    };
    interface.methods.iter().all(|method| {
        code.functions.iter().filter(is_own).any(|function| {
            let results = match &function.returns {
                Some(TypeRef::Tuple(several)) => &several[..],
                other => other.as_slice(),
            };
            let params = function.params.iter().filter_map(|&param| code[param].ty.as_ref());
            let wanted = method.params.iter().map(|param| &param.1).chain(&method.results);
            function.name == method.name
                && (function.params.len(), results.len()) == (method.params.len(), method.results.len())
                && params.chain(results).zip(wanted).all(|(written, wanted)| is_same_type(written, wanted))
        })
    })
}

/// Whether Go's rule for `internal` folders lets `source` import the package of `file`.
fn can_import(source: &SourceFile, file: &SourceFile) -> bool {
    let internal = folder_of(&file.path).ancestors().find(|folder| folder.ends_with("internal"));
    internal.and_then(Path::parent).is_none_or(|owner| source.path.starts_with(owner))
}

/// Whether the package of `file` imports that of `source`, directly or through other packages of the workspace.
fn imports_package_of(files: &dyn Files, file: &SourceFile, source: &SourceFile) -> bool {
    let project = files.project(source);
    let package_of = |file: &SourceFile| project.package(&file.path, &file.facts.code);
    let paths = files.layout().sources.iter().filter(|path| !is_test_file(path));
    let members = paths.filter_map(|path| files.source(path)).filter(|other| other.language == source.language);
    let members = members.into_group_map_by(|other| package_of(other));
    let mut reached = vec![package_of(file)];
    let mut next = 0;
    while let Some(package) = reached.get(next) {
        let imports = members.get(package).into_iter().flatten().flat_map(|member| &member.facts.code.imports);
        let new = imports.map(|import| Some(import.from)).unique().filter(|it| !reached.contains(it)).collect_vec();
        reached.extend(new);
        next += 1;
    }
    reached[1..].contains(&package_of(source))
}
