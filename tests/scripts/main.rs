//! The commands that run a JavaScript package's tests, as `lacuna affected` prints them.
//! `tests/e2e/evidence/scripts.test.js` runs such commands with the real runners.

#[path = "../support/git.rs"]
mod git;
#[path = "../support/mod.rs"]
pub mod support;

use serde_json::{Value, json};

const TEST: &str = "it('counts', () => { expect([1].length).toBe(1); });\n";
const INSTALLED: [&str; 4] = ["jest", "vitest", "mocha", "@playwright/test"];

/// The commands, or the problems, for a change that adds these test files to a package with another test.
fn commands(package: &Value, others: &[(&str, &str)], added: &[(&str, &str)]) -> Vec<String> {
    let package = package.to_string();
    let files = [("package.json", package.as_str()), (".gitignore", "node_modules\n"), ("src/old.test.js", TEST)];
    let project = git::branched(&[&files, others].concat());
    for name in INSTALLED {
        project.write(format!("node_modules/{name}/package.json"), "{}");
    }
    for (path, text) in added {
        project.write(path, text);
    }
    let report = project.lacuna(&["affected", "--base", "main", "--format", "json"]).json();
    let shown = |command: &Value| match command["problem"].as_str() {
        Some(problem) => problem.to_owned(),
        None => {
            let words = command["arguments"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
            words.collect::<Vec<_>>().join(" ")
        }
    };
    report["commands"].as_array().unwrap().iter().map(shown).collect()
}

#[track_caller]
fn assert_command(scripts: Value, expected: &str) {
    assert_eq!(commands(&json!({ "scripts": scripts }), &[], &[("src/new.test.js", TEST)]), [expected]);
}

#[test]
fn a_script_that_ends_with_its_runner_gets_the_files_as_arguments() {
    for script in [
        "jest",
        "dotenv -e .env.test -- jest --ci",
        "cross-env TZ=UTC jest --config 'my jest.js'",
        "node --env-file=.env.test --experimental-vm-modules node_modules/jest/bin/jest.js",
        "rimraf .cache/jest && jest --maxWorkers $CORES",
    ] {
        assert_command(json!({ "test": script }), "npm test -- --runTestsByPath src/new.test.js");
    }
    assert_command(json!({ "test:unit": "vitest run", "test:e2e": "jest" }), "npm run test:unit -- src/new.test.js");
}

#[test]
fn no_command_watches_files() {
    assert_command(json!({ "test": "vitest" }), "npm test -- --run src/new.test.js");
    assert_command(json!({ "test": "vitest watch" }), "npm exec --no --call vitest run src/new.test.js");
    assert_command(json!({ "test": "jest --watchAll" }), "npm exec --no --call jest --runTestsByPath src/new.test.js");
    for script in ["react-scripts test", "craco test --env=jsdom"] {
        assert_command(json!({ "test": script }), "npm test -- --watchAll=false --runTestsByPath src/new.test.js");
    }
}

#[test]
fn only_the_runners_arguments_change_where_none_can_be_appended() {
    for (script, expected) in [
        ("vitest run --globals --bail 1", "vitest run --globals --run"),
        ("jest --bail src --coverageReporters text lcov -i", "jest -i --runTestsByPath"),
        ("TZ=$ZONE mocha --exit 'src/**/*.test.js' -r ./setup.js", "TZ=$ZONE mocha --exit -r ./setup.js"),
        ("node --import tsx --test src/*.test.js", "node --import tsx --test"),
        ("nyc --check-coverage mocha src", "nyc --check-coverage=false mocha"),
        ("dotenv -e .env.test c8 --all mocha", "dotenv -e .env.test -- c8 --check-coverage=false --all mocha"),
        ("dotenv -e .env.test jest", "dotenv -e .env.test -- jest --runTestsByPath"),
        ("rm -r out; (cd gen && make) && jest 2>&1 | tee log", "rm -r out ; (cd gen && make) && jest --runTestsByPath"),
        ("eslint . && pnpm exec jest && codecov", "jest --runTestsByPath"),
    ] {
        assert_command(json!({ "test": script }), &format!("npm exec --no --call {expected} src/new.test.js"));
    }
}

#[test]
fn scripts_that_a_script_starts_keep_their_wrappers_and_arguments() {
    let scripts = |test: &str| json!({ "test": test, "lint": "eslint .", "build": "tsc -p .", "unit": "jest" });
    for (test, expected) in [
        ("npm run lint && yarn build && pnpm run unit --ci", "tsc -p . && jest --ci"),
        ("cross-env TZ=UTC npm run unit -- --ci", "cross-env TZ=UTC jest --ci"),
        ("run-s lint build unit", "tsc -p . && jest"),
    ] {
        assert_command(scripts(test), &format!("npm exec --no --call {expected} --runTestsByPath src/new.test.js"));
    }
}

#[test]
fn a_script_with_two_runs_gives_each_its_own_files() {
    let scripts = json!({ "test": "npm run a && npm run b", "a": "jest src", "b": "DB=1 mocha 'api/*.js'" });
    assert_eq!(
        commands(&json!({ "scripts": scripts }), &[], &[("src/new.test.js", TEST), ("api/new.test.js", TEST)]),
        ["npm exec --no --call jest --runTestsByPath src/new.test.js && DB=1 mocha api/new.test.js"]
    );
}

#[test]
fn the_printed_command_uses_the_projects_package_manager() {
    let package = json!({ "packageManager": "pnpm@10.0.0", "scripts": { "test": "vitest run" } });
    assert_eq!(commands(&package, &[], &[("src/new.test.js", TEST)]), ["pnpm run test src/new.test.js"]);
}

#[test]
fn a_test_goes_to_the_script_whose_configuration_picks_it_up() {
    let scripts = json!({
        "test": "jest",
        "test:w": "jest --config test/jest-e2e.json --watch",
        "ship": "npm publish && jest --config test/jest-e2e.json",
        "test:e2e": "jest --config ./test/jest-e2e.json",
    });
    let package = json!({ "scripts": scripts, "jest": { "rootDir": "src", "testRegex": ".*\\.(spec|test)\\.[jt]s$" } });
    let config = ("test/jest-e2e.json", r#"{ "rootDir": ".", "testRegex": ".e2e-spec.ts$" }"#);
    assert_eq!(
        commands(&package, &[config], &[("src/new.spec.ts", TEST), ("test/app.e2e-spec.ts", TEST)]),
        ["npm test -- --runTestsByPath src/new.spec.ts", "npm run test:e2e -- --runTestsByPath test/app.e2e-spec.ts"]
    );
}

#[test]
fn a_test_that_the_usual_configuration_excludes_goes_to_another_script() {
    let package = json!({ "scripts": { "test": "vitest run", "test:db": "vitest run -c vitest.db.config.ts" } });
    let configs = [
        ("vitest.config.ts", "export default { test: { exclude: ['db/**'], coverage: { exclude: ['src/**'] } } }"),
        ("vitest.db.config.ts", "export default { test: {} }"),
    ];
    assert_eq!(
        commands(&package, &configs, &[("src/new.test.js", TEST), ("db/new.test.js", TEST)]),
        ["npm test -- src/new.test.js", "npm run test:db -- --run db/new.test.js"]
    );
}

#[test]
fn browser_tests_go_to_their_own_runners() {
    let package = json!({ "scripts": { "test": "jest" }, "devDependencies": { "@playwright/test": "1" } });
    let spec = |from: &str| format!("import {{ test }} from '{from}';\ntest('opens', async ({{ page }}) => {{}});\n");
    let fixtures = ("ui/fixtures.js", "export { test } from '@playwright/test';\n");
    let added =
        [("ui/a.spec.js", &*spec("@playwright/test")), ("ui/b.spec.js", &spec("./fixtures")), ("c.cy.js", TEST)];
    assert_eq!(
        commands(&package, &[fixtures], &added),
        [
            "they are for Cypress, which Lacuna cannot start",
            r"npx --no -- playwright test ui\/a\.spec\.js ui\/b\.spec\.js"
        ]
    );
}

#[cfg(unix)]
#[test]
fn a_browser_that_is_not_installed_is_no_failure_of_a_test() {
    use std::os::unix::fs::PermissionsExt;

    let error = json!({ "message": "Error: browserType.launch: Executable doesn't exist at /browsers/chrome" });
    let test = json!({ "status": "unexpected", "results": [{ "duration": 1, "error": error }] });
    let file = json!({ "title": "a.spec.js", "file": "a.spec.js", "specs": [{ "title": "opens", "tests": [test] }] });
    let results = json!({ "config": { "rootDir": "." }, "suites": [file], "errors": [] }).to_string();
    let project = git::branched(&[
        ("package.json", r#"{ "devDependencies": { "@playwright/test": "1" } }"#),
        ("lacuna.toml", "[commands]\ntest = ['bin/playwright', 'test']\n"),
        ("bin/playwright", "#!/bin/sh\ncp results.json \"$PLAYWRIGHT_JSON_OUTPUT_NAME\"\nexit 1\n"),
        ("results.json", &results),
        ("node_modules/@playwright/test/package.json", "{}"),
    ]);
    std::fs::set_permissions(project.path("bin/playwright"), PermissionsExt::from_mode(0o755)).unwrap();
    project.write("a.spec.js", "import { test } from '@playwright/test';\ntest('opens', async ({ page }) => {});\n");
    let outcome = project.lacuna(&["affected", "--base", "main", "--run"]);
    assert_eq!(outcome.status, Some(2), "{outcome:#?}");
    assert!(outcome.stdout.contains("`Playwright's browser` is not installed"), "{outcome:#?}");
}
