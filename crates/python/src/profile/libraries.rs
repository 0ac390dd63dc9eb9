//! The libraries that Python tests may use.

use lacuna_ir::Purpose::{Assertion, Coverage, Mock, Property, Test, Validation};
use lacuna_language::profile::{KnownLibrary, known};

pub const PYTEST: &str = "pytest";
pub const PYTEST_ASYNCIO: &str = "pytest-asyncio";
pub const ANYIO: &str = "AnyIO";
pub const DJANGO: &str = "Django";
pub const HYPOTHESIS: &str = "Hypothesis";
pub const IMPORT_LINTER: &str = "Import Linter";
pub const PACT: &str = "Pact";
pub const SYRUPY: &str = "syrupy";

pub const LIBRARIES: &[KnownLibrary] = &[
    known(PYTEST, &[Test, Assertion], "pytest pytest-*", "pytest"),
    known("unittest", &[Test, Assertion], "unittest", "unittest !unittest.mock"),
    known("unittest.mock", &[Mock], "unittest", "unittest.mock"),
    known("pytest-mock", &[Mock], "pytest-mock", "pytest_mock"),
    known(PYTEST_ASYNCIO, &[], "pytest-asyncio", "pytest_asyncio"),
    known(ANYIO, &[], "anyio", "anyio"),
    known(DJANGO, &[], "django", "django"),
    known(HYPOTHESIS, &[Property], "hypothesis", "hypothesis"),
    known(IMPORT_LINTER, &[], "import-linter", "importlinter"),
    known(PACT, &[], "pact-python", "pact"),
    known(SYRUPY, &[], "syrupy", "syrupy"),
    known("pydantic", &[Validation], "pydantic", "pydantic"),
    known("coverage.py", &[Coverage], "coverage pytest-cov", "coverage"),
];
