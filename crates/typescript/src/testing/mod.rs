//! What JavaScript's test libraries mean: how tests are declared, what asserts, and how mocks are stubbed.

mod assertions;
mod environment;
mod mocks;
mod runners;

use lacuna_language::testing::{FixtureInjection, Testing, UndeclaredGlobals};

pub static TESTING: Testing = Testing {
    declaration: runners::declaration,
    name_marks: &[],
    annotation: |_| None,
    fixes_order: |path| path.contains("describe.serial"),
    convention: |_| None,
    meaning: assertions::meaning,
    matcher: |_| None,
    rows: runners::rows,
    equality_functions: &["equals", "isEqual", "isDeepStrictEqual"],
    difference_functions: &[],
    handles: &["node:test.TestContext", "ava.ExecutionContext", "vitest.TestContext", "vitest.ExpectStatic"],
    compile_time_checks: &["@ts-expect-error", " satisfies "],
    failure_types: &["any", "unknown"],
    stubbing: mocks::stubbing,
    ambient: environment::ambient,
    mutation: environment::mutation,
    is_global: environment::is_global,
    hidden_declarations: &["/* global", "/*global", "stubGlobal", "(global", "(window"],
    auto_importers: &["nuxt", "auto-import", "\"wxt\"", "nitro"],
    fixtures: FixtureInjection {
        constructor_parameters: true,
        annotated_fields: true,
        // Playwright and Vitest declare fixtures with `test.extend({ … })`.
        is_untyped_fixture: |path| path.contains(".extend()"),
        ..FixtureInjection::NONE
    },
    undeclared_globals: UndeclaredGlobals {
        suppressions: &["@ts-", "no-undef"],
        expected_errors: &["ReferenceError", "is not defined"],
        global_objects: &["global", "globalThis", "window", "self"],
        declaration_blocks: &["declare global"],
    },
};

/// Modules that export what other runners define as globals. The default export of each is its `test` function.
const RUNNERS: &[&str] = &[
    "vitest",
    "@jest/globals",
    "node:test",
    "bun:test",
    "mocha",
    "ava",
    "tap",
    "tape",
    "uvu",
    "@playwright/test",
    "playwright/test",
    "@fast-check/vitest",
    "@fast-check/jest",
    "@effect/vitest",
    "vite-plus/test",
    "@rstest/core",
    "@std/testing/bdd",
    "Deno",
];

/// Splits a library path into steps without the runner's module, so that `vitest.it.skip` equals the global `it.skip`.
fn steps(path: &str) -> Vec<&str> {
    let mut steps: Vec<_> = path.split('.').collect();
    let module = steps[0].split('(').next().unwrap_or_default();
    if RUNNERS.contains(&module) {
        let is_default_export =
            steps.len() == 1 || steps[0] != module || runners::is_modifier(steps[1].trim_end_matches("(callback)"));
        match steps[0] {
            _ if !is_default_export => drop(steps.remove(0)),
            first if first.ends_with("(callback)") => steps[0] = "test(callback)",
            _ => steps[0] = "test",
        }
    }
    steps
}
