use super::*;

fn workspace(manifests: &[(&str, &str)], sources: &str) -> Workspace {
    Workspace::of(&Layout {
        roots: vec![at("")],
        manifests: manifests.iter().map(|&(path, text)| (at(path), text.into())).collect(),
        sources: sources.split_whitespace().map(at).collect(),
        ..Layout::default()
    })
}

fn at(path: &str) -> PathBuf {
    Path::new("/w").join(path)
}

fn resolve(workspace: &Workspace, from: &str, specifier: &str) -> ImportTarget {
    workspace.resolve(&at(from), specifier.into())
}

#[test]
fn a_member_of_a_workspace_imports_another() {
    let manifests = [("api/pyproject.toml", ""), ("core/pyproject.toml", "")];
    let workspace = workspace(&manifests, "api/src/api/main.py core/src/acme/core/rules.py");
    let module = ImportTarget::Module(at("core/src/acme/core/rules.py"));
    assert_eq!(resolve(&workspace, "api/src/api/main.py", "acme.core.rules"), module);
}

#[test]
fn a_module_in_a_package_does_not_hide_a_library() {
    let workspace = workspace(&[], "shop/__init__.py shop/redis.py shop/cart.py");
    assert_eq!(resolve(&workspace, "shop/cart.py", "redis"), ImportTarget::Library("redis".into()));
    assert_eq!(resolve(&workspace, "shop/cart.py", ".redis"), ImportTarget::Module(at("shop/redis.py")));
}

#[test]
fn pytest_ini_wins_over_pyproject() {
    let manifests = [
        ("pytest.ini", "[pytest]\npython_functions =\n    check_*\n    *_holds\n"),
        ("pyproject.toml", "[tool.pytest.ini_options]\npython_functions = ['verify']"),
    ];
    let workspace = workspace(&manifests, "a.py");
    let collects = |name| workspace.collects(&at("a.py"), Collected::Function(name));
    assert_eq!(["check_total", "total_holds", "verify_total"].map(collects), [true, true, false]);
}

#[test]
fn dependencies_come_from_every_kind_of_list() {
    let manifests = [
        ("pyproject.toml", "[tool.poetry.group.dev.dependencies]\nHypothesis = '*'"),
        ("requirements-dev.txt", "-r requirements.txt\nPytest_Asyncio[x]>=0.23,<1 # async"),
        ("setup.cfg", "[options.extras_require]\ntest =\n    coverage"),
    ];
    let workspace = workspace(&manifests, "a.py");
    let found = workspace.projects[&at("")].dependencies.iter().map(|it| (it.name.as_str(), it.version.as_deref()));
    assert_eq!(found.collect_vec(), [("hypothesis", None), ("pytest-asyncio", Some("0.23")), ("coverage", None)]);
}
