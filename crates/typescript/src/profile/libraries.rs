//! The test libraries that are recognised in JavaScript and TypeScript packages.

use lacuna_ir::Purpose::{Assertion, Coverage, Mock, Mutation, Property, Test, Validation};
use lacuna_language::profile::{KnownLibrary, known};

pub const VITEST: KnownLibrary = known("Vitest", &[Test, Assertion, Mock], "vitest", "vitest");
pub const JEST: KnownLibrary = known(
    "Jest",
    &[Test, Assertion, Mock, Coverage],
    "jest ts-jest @jest/globals @swc/jest jest-expo jest-preset-angular react-scripts",
    "@jest/globals",
);
pub const MOCHA: KnownLibrary = known("Mocha", &[Test], "mocha ts-mocha", "mocha");
pub const NODE_TEST: KnownLibrary = known("node:test", &[Test, Mock], "node:test", "node:test");
pub const CHAI: KnownLibrary = known("Chai", &[Assertion], "chai", "chai");
pub const NODE_ASSERT: KnownLibrary = known("node:assert", &[Assertion], "node:test", "node:assert assert");
pub const SUPERTEST: KnownLibrary = known("supertest", &[], "supertest", "supertest");
pub const NEST_TESTING: KnownLibrary = known("@nestjs/testing", &[], "@nestjs/testing", "@nestjs/testing");
pub const DEPENDENCY_CRUISER: KnownLibrary =
    known("dependency-cruiser", &[], "dependency-cruiser", "dependency-cruiser");
pub const AXE: KnownLibrary = known("axe-core for Playwright", &[], "@axe-core/playwright", "@axe-core/playwright");
pub const PACT: KnownLibrary = known("Pact", &[], "@pact-foundation/pact", "@pact-foundation/pact");
pub const FAST_CHECK: KnownLibrary = known("fast-check", &[Property], "fast-check", "fast-check");

/// Other runners that provide a `test` or an `expect`. Lacuna recognises them, but writes no tests for them.
pub const OTHER_RUNNERS: [KnownLibrary; 7] = [
    known("Jasmine", &[Test, Assertion, Mock], "jasmine jasmine-core", "jasmine"),
    known("AVA", &[Test, Assertion], "ava", "ava"),
    known("tap", &[Test, Assertion], "tap tape", "tap tape"),
    known("uvu", &[Test, Assertion], "uvu", "uvu"),
    known("bun:test", &[Test, Assertion, Mock], "", "bun:test"),
    known("Playwright", &[Test, Assertion], "@playwright/test", "@playwright/test"),
    known("Cypress", &[Test], "cypress", "cypress"),
];

pub const LIBRARIES: &[KnownLibrary] = &{
    let [jasmine, ava, tap, uvu, bun, playwright, cypress] = OTHER_RUNNERS;
    [
        VITEST,
        JEST,
        MOCHA,
        NODE_TEST,
        DEPENDENCY_CRUISER,
        AXE,
        PACT,
        jasmine,
        ava,
        tap,
        uvu,
        bun,
        playwright,
        cypress,
        CHAI,
        NODE_ASSERT,
        known("Sinon", &[Mock], "sinon", "sinon"),
        known("ts-mockito", &[Mock], "ts-mockito", "ts-mockito"),
        known("jest-mock-extended", &[Mock], "jest-mock-extended", "jest-mock-extended"),
        known("vitest-mock-extended", &[Mock], "vitest-mock-extended", "vitest-mock-extended"),
        SUPERTEST,
        NEST_TESTING,
        FAST_CHECK,
        known("zod", &[Validation], "zod", "zod"),
        known("class-validator", &[Validation], "class-validator", "class-validator"),
        known("Vitest coverage", &[Coverage], "@vitest/coverage-*", ""),
        known("c8", &[Coverage], "c8", ""),
        known("nyc", &[Coverage], "nyc", ""),
        known("Stryker", &[Mutation], "@stryker-mutator/core", ""),
    ]
};
