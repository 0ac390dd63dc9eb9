//! What JavaScript's test libraries mean: how tests are declared, what asserts, and how mocks are stubbed.

mod assertions;
mod environment;
mod mocks;
mod runners;

use lacuna_language::testing::{Check, FixtureInjection, Promises, Testing, UndeclaredGlobals};

pub static TESTING: Testing = Testing {
    declaration: runners::declaration,
    name_marks: &[],
    annotation: |_| None,
    fixes_order: |path| path.contains("describe.serial"),
    convention: |_| None,
    general_errors: &["Error", "HttpException"],
    runs_steps: |path| path.contains("cucumber") || path.starts_with("playwright-bdd"),
    passed_over: |_, _| None,
    meaning: assertions::meaning,
    matcher: assertions::matcher,
    rows: runners::rows,
    equality_functions: &["equals", "isEqual", "isDeepStrictEqual"],
    predicate: |name| match name {
        "isArray" | "isBuffer" => Some(Check::OfType),
        "hasOwnProperty" => Some(Check::Present),
        _ => None,
    },
    lengths: &["length", "size"],
    is_self_contained: environment::is_self_contained,
    is_shared_state: environment::is_shared_state,
    markup_libraries: &["react", "@testing-library/react"],
    is_observer: |path| {
        ["@testing-library/", "supertest", "document.", "@vue/test-utils"].iter().any(|start| path.starts_with(start))
            || (path.contains("playwright") && [".locator", ".getBy", ".request."].iter().any(|it| path.contains(it)))
    },
    returned: |_| None,
    promises: Promises {
        continuations: &["then", "catch", "finally"],
        failure_handler: "catch",
        combinators: &["Promise.all", "Promise.any", "Promise.race", "Promise.resolve"],
        dropping_visitors: &["forEach"],
        command_queues: &["cy", "Cypress", "browser", "$q", "$rootScope", "$scope"],
    },
    difference_functions: &[],
    handles: &["node:test.TestContext", "ava.ExecutionContext", "vitest.TestContext", "vitest.ExpectStatic"],
    compile_time_checks: &["@ts-expect-error", " satisfies ", "expectTypeOf", "assertType", "expectType"],
    benchmark_parameter: None,
    property_decorator: None,
    failure_types: &["any", "unknown"],
    method_meaning: |_| None,
    stub_properties: &[],
    stubbing: mocks::stubbing,
    ambient: environment::ambient,
    mutation: environment::mutation,
    is_global: environment::is_global,
    hidden_declarations: &["/* global", "/*global", "stubGlobal", "(global", "(window"],
    conditional_visitors: &[],
    demands_assertion: |path| matches!(path.split(['.', '(']).next(), Some("qunit" | "QUnit" | "ava")),
    set_up_settings: &["setupFiles"],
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
    "qunit",
    "QUnit",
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
