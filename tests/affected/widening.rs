//! Changes that select whole modules, and groups.

use std::fs;

use serde_json::json;

use crate::git::{branched, commit, git};
use crate::support::TempProject;
use crate::{NONE, after, report, selected, shop};

/// A monorepo in which `app` imports `core`, `tool` only declares it as a dependency, and `site` is unrelated.
fn monorepo() -> TempProject {
    let test = |code: &str| {
        format!("import {{ it }} from 'vitest'\nimport {{ run }} from './index'\nit('runs', () => {{ run(); {code} }})")
    };
    let run = "export function run() { return 1 + 1 }\n";
    branched(&[
        ("package.json", r#"{ "workspaces": ["packages/*"] }"#),
        ("README.md", "# All\n"),
        ("docs/guide.md", "# Guide\n"),
        ("packages/core/package.json", r#"{ "name": "core", "main": "index.ts" }"#),
        ("packages/core/index.ts", run),
        ("packages/core/plugin.ts", run),
        ("packages/core/data/rates.json", "[1]"),
        ("packages/core/core.test.ts", &test("")),
        ("packages/app/package.json", r#"{ "name": "app" }"#),
        (
            "packages/app/index.ts",
            "import { run as inner } from '../core/index'\nexport function run() { return inner() }\n",
        ),
        ("packages/app/app.test.ts", &test("")),
        ("packages/tool/package.json", r#"{ "name": "tool", "dependencies": { "core": "*" } }"#),
        ("packages/tool/index.ts", run),
        ("packages/tool/tool.test.ts", &test("")),
        ("packages/site/package.json", r#"{ "name": "site" }"#),
        ("packages/site/index.ts", run),
        ("packages/site/pages/home.md", "# Home\n"),
        ("packages/site/site.test.ts", &test("load('../../docs')")),
    ])
}

const CORE_AND_DEPENDENTS: [&str; 3] = ["app.test.ts", "core.test.ts", "tool.test.ts"];

#[test]
fn what_the_code_does_not_show_selects_the_module_and_those_that_depend_on_it() {
    let project = monorepo();
    for (path, old, new) in [
        ("package.json", "index.ts", "./index.ts"),
        ("data/rates.json", "1", "2"),
        ("index.ts", "1 + 1 }", "1 + ("),
        ("plugin.ts", "1 + 1", "2"),
    ] {
        assert_eq!(after(&project, &format!("packages/core/{path}"), old, new), CORE_AND_DEPENDENTS, "for {path}");
    }
    assert_eq!(after(&project, "packages/site/package.json", "site", "web"), ["site.test.ts"]);
    assert_eq!(after(&project, "package.json", "*", "**").len(), 4);
}

#[test]
fn a_deleted_or_renamed_file_selects_its_module() {
    let project = monorepo();
    git(&project, "mv packages/site/index.ts packages/site/main.ts");
    assert_eq!(selected(&project), ["site.test.ts"]);
    git(&project, "reset --hard");
    fs::remove_file(project.path("packages/core/plugin.ts")).unwrap();
    assert_eq!(selected(&project), CORE_AND_DEPENDENTS);
    let reason = "packages/core/plugin.ts was deleted or renamed, which may affect the whole module";
    assert_eq!(report(&project)["tests"][0]["reason"], reason);
}

#[test]
fn a_document_selects_only_the_modules_that_may_read_it() {
    let project = monorepo();
    project.write(".lacuna/history.jsonl", "");
    assert_eq!(after(&project, "README.md", "All", "Ours"), NONE);
    assert_eq!(after(&project, "docs/guide.md", "Guide", "Manual"), ["site.test.ts"]);
    assert_eq!(after(&project, "packages/site/pages/home.md", "Home", "Start"), ["site.test.ts"]);
}

#[test]
fn an_embedded_document_is_a_resource() {
    let project = shop();
    project.write("help.go", "package shop\n\nimport _ \"embed\"\n\n//go:embed README.md\nvar Help string\n");
    commit(&project);
    git(&project, "branch --force main");
    assert_eq!(after(&project, "README.md", "Shop", "Store"), ["label_test.go", "price_test.go"]);
}

#[test]
fn a_mandatory_group_always_runs_and_another_when_it_is_triggered() {
    let project = shop();
    let groups = "[groups.smoke]\ntests = ['label/']\nmandatory = true\n\n[groups.docs]\ntests = ['price_*']\ntriggers = ['*.md']\n\n\
                  [groups.gone]\ntests = ['e2e/']\nmandatory = true\n";
    project.write("lacuna.toml", groups);
    let unchanged = report(&project);
    assert_eq!(unchanged["tests"][0]["reason"], "the group `smoke` is mandatory");
    assert_eq!((&unchanged["selected"], &unchanged["emptyGroups"]), (&json!(1), &json!(["gone"])));
    assert_eq!(after(&project, "README.md", "Shop", "Store"), ["label_test.go", "price_test.go"]);
}

#[test]
fn a_mistake_in_a_group_is_an_error() {
    let project = shop();
    for (text, message) in [
        (
            "[groups.smoke]\nmandatroy = true",
            "lacuna.toml:2:1: There is no setting `mandatroy`. Did you mean `mandatory`?",
        ),
        ("[groups.smoke]\nmandatory = 'yes'", "lacuna.toml:2:13: `mandatory` takes `true` or `false`."),
        ("[groups]\nsmoke = ['e2e']", "lacuna.toml:2:9: `smoke` takes a table."),
    ] {
        project.write("lacuna.toml", text);
        assert_eq!(project.lacuna(&["affected", "--base", "main"]).stderr, format!("error: {message}\n"));
    }
}

#[test]
fn code_that_is_loaded_by_a_path_in_a_text_selects_the_tests_of_its_loader() {
    let test = |name: &str| format!("import {{ run }} from './{name}.js'\nit('{name}', () => {{ run() }})");
    let run = |body: &str| format!("export function run(name) {{ return {body} }}\n");
    let project = branched(&[
        ("package.json", r#"{ "devDependencies": { "jest": "29" } }"#),
        ("en.js", &run("1 + 1")),
        ("en.test.js", &test("en")),
        ("load.js", &run("import(`./${name}.js`)")),
        ("load.test.js", &test("load")),
        ("pool.js", &run("new Worker(new URL('./en.js', import.meta.url))")),
        ("pool.test.js", &test("pool")),
        ("other.js", &run("'./notes.txt'")),
        ("other.test.js", &test("other")),
    ]);
    assert_eq!(after(&project, "en.js", "1 + 1", "3"), ["en", "load", "pool"]);
}
