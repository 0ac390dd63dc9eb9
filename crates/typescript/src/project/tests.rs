use super::*;
use crate::test_support::lower;

/// A workspace at `/test/w`, so that a folder above the root would be mistaken for a folder of tests.
fn project(manifests: &[(&str, &str)], sources: &str) -> Box<dyn Project> {
    read(&Layout {
        roots: vec![at("")],
        manifests: manifests.iter().map(|&(path, text)| (at(path), text.into())).collect(),
        sources: sources.split_whitespace().map(at).collect(),
        ..Layout::default()
    })
}

fn at(path: &str) -> PathBuf {
    Path::new("/test/w").join(path)
}

#[track_caller]
fn check(project: &dyn Project, from: &str, expected: &[(&str, &str)]) {
    for &(specifier, expected) in expected {
        let expected = match expected.strip_prefix("library ") {
            Some(name) => ImportTarget::Library(sym(name)),
            None if expected == "missing" => ImportTarget::Missing,
            None => ImportTarget::Module(at(expected)),
        };
        assert_eq!(project.resolve(&at(from), sym(specifier)), expected, "{specifier}");
    }
}

#[test]
fn relative_imports_find_sources() {
    let project =
        project(&[("package.json", "{ broken")], "src/a.ts src/b.js src/b.d.ts src/c/index.tsx src/d.service.mts");
    let expected = [
        ("./a.js", "src/a.ts"),
        ("./a.ts", "src/a.ts"),
        ("./b", "src/b.js"),
        ("../src/c/", "src/c/index.tsx"),
        ("./d.service.mjs", "src/d.service.mts"),
        ("../dist/a", "src/a.ts"),
        ("./gone", "missing"),
        ("./a.css", "library ./a.css"),
        ("assert/strict", "library node:assert/strict"),
        ("node:test", "library node:test"),
        ("vitest", "library vitest"),
    ];
    check(&*project, "src/a.test.ts", &expected);
}

#[test]
fn tsconfig_paths_survive_comments_and_a_missing_base() {
    let manifests = [
        ("tsconfig.json", r#"{ "files": [], "references": [{ "path": "./tsconfig.app.json" }] }"#),
        (
            "tsconfig.app.json",
            r#"{ "extends": ["@tsconfig/node20/tsconfig.json", "./tsconfig.base"], "include": ["src"] }"#,
        ),
        (
            "tsconfig.base.json",
            r#"{ /* why */ "compilerOptions": { "baseUrl": ".", "paths": { "@app/*": ["src/*"], }, } }"#,
        ),
    ];
    let expected =
        [("@app/a", "src/a.ts"), ("src/a", "src/a.ts"), ("@app/gone", "missing"), ("react", "library react")];
    check(&*project(&manifests, "src/a.ts src/b.ts"), "src/b.ts", &expected);
}

#[test]
fn a_broken_tsconfig_leaves_relative_imports_working() {
    check(&*project(&[("tsconfig.json", "{ \"compilerOp")], "a.ts b.ts"), "b.ts", &[("./a", "a.ts")]);
}

#[test]
fn workspace_packages_lead_to_their_sources() {
    let manifests = [
        (
            "app/package.json",
            r##"{ "name": "app", "main": "lib/main.js", "imports": { "#u/*": "./dist/util/*.js" } }"##,
        ),
        (
            "core/package.json",
            r#"{ "name": "@w/core", "exports": { ".": { "import": "./dist/esm/api.js" }, "./x/*": "./dist/x/*.js" } }"#,
        ),
        ("odd/package.json", r#"{ "name": "odd", "types": "target/entry.d.ts" }"#),
        ("odd/tsconfig.json", r#"{ "compilerOptions": { "outDir": "target", "rootDir": "code" } }"#),
        ("core/test/fixtures/react/package.json", r#"{ "name": "react" }"#),
    ];
    let sources = "app/lib/main.js app/main.js app/src/util/u.ts core/src/api.ts core/dist/esm/api.js core/src/x/y.ts odd/code/entry.ts";
    let project = project(&manifests, sources);
    let expected = [
        ("@w/core", "core/src/api.ts"),
        ("@w/core/x/y", "core/src/x/y.ts"),
        ("@w/core/gone", "missing"),
        ("odd", "odd/code/entry.ts"),
        ("app", "app/lib/main.js"),
        ("..", "app/lib/main.js"),
        ("#u/u", "app/src/util/u.ts"),
        ("react", "library react"),
    ];
    check(&*project, "app/src/a.ts", &expected);
    assert_eq!(project.module_root(&at("core/src/x/y.ts")), at("core"));
}

#[test]
fn a_neighbour_in_a_folder_named_like_build_output_is_itself() {
    let project = project(&[("package.json", "{}")], "lib/a.js lib/b.js src/a.js");
    check(&*project, "lib/b.js", &[("./a", "lib/a.js")]);
}

#[test]
fn runners_aliases_apply_in_their_package() {
    let manifests = [
        (
            "a/package.json",
            r#"{ "jest": { "rootDir": "src", "moduleNameMapper": { "^@lib/(.*)$": "<rootDir>/lib/$1" } } }"#,
        ),
        (
            "b/vitest.config.ts",
            "export default { resolve: { alias: { '@': path.resolve(__dirname, './src'), react: 'preact' } } }",
        ),
        (
            "c/vite.config.js",
            "const alias = [{ find: '~', replacement: '/src' }]; export default { resolve: { alias } }",
        ),
    ];
    let project = project(&manifests, "a/src/lib/x.ts b/src/x.ts c/src/x.ts");
    check(&*project, "a/t.ts", &[("@lib/x", "a/src/lib/x.ts"), ("@/x", "missing")]);
    check(&*project, "b/t.ts", &[("@/x", "b/src/x.ts"), ("@scope/x", "library @scope/x"), ("react", "library react")]);
    check(&*project, "c/t.ts", &[("~/x", "c/src/x.ts")]);
}

#[test]
fn roles_follow_the_path_below_the_root() {
    let project = project(&[("p/package.json", "{}")], "");
    for (role, paths) in [
        (Role::Production, "src/a.ts p/src/build/a.ts p/src/app.config.ts src/latest.ts"),
        (Role::Test, "a.test.ts p/a.e2e-spec.ts a.test-d.ts a_test.js src/__tests__/a.ts p/test/a.js"),
        (
            Role::TestSupport,
            "src/__mocks__/a.ts src/test-utils/a.ts a.mock.ts vitest.setup.ts src/setupTests.js test/fixtures/a.ts",
        ),
        (Role::Background, "a.d.ts p/vite.config.ts .eslintrc.js p/dist/a.js p/dist/a.test.js a.min.js a.stories.tsx"),
    ] {
        for path in paths.split(' ') {
            assert_eq!(project.role(&at(path), &lower("a.ts", "")), role, "{path}");
        }
    }
    assert_eq!(project.role(&at("src/a.ts"), &lower("a.ts", "import { vi } from 'vitest'")), Role::TestSupport);
}

#[test]
fn configurations_are_manifests() {
    for name in ["tsconfig.build.json", "jest-e2e.json", "vitest.config.mts", "jest.config.cjs", ".mocharc.yml"] {
        assert!(is_manifest(name), "{name}");
    }
    for name in ["vitest.setup.ts", "jest.ts", "package-lock.json"] {
        assert!(!is_manifest(name), "{name}");
    }
}
