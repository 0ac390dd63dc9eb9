//! Decides whether a Go file is production code, a test or a test helper, from its path and its content.

use std::path::Path;

use itertools::Itertools;
use lacuna_ir::{FileIr, Node, Role, TypeRef};

/// A file that imports one of these packages, or a package below one, is test code.
const TEST_LIBRARIES: &[&str] = &[
    "github.com/cucumber/godog",
    "github.com/stretchr/testify",
    "github.com/golang/mock",
    "go.uber.org/mock",
    "github.com/gojuno/minimock",
    "github.com/onsi/ginkgo",
    "github.com/onsi/gomega",
    "github.com/smartystreets/goconvey",
    "github.com/matryer/is",
    "github.com/frankban/quicktest",
    "github.com/go-quicktest/qt",
    "github.com/DATA-DOG/go-sqlmock",
    "github.com/jarcoal/httpmock",
    "gopkg.in/check.v1",
    "gotest.tools",
];

const DOUBLES: &[&str] = &["mock", "mocks", "fake", "fakes"];

/// The suffixes that may follow `test` or `testing` in the name of a helper package, as in `testutil`.
const HELPER_ENDINGS: &[&str] =
    &["", "s", "util", "utils", "helper", "helpers", "support", "kit", "lib", "env", "fixtures", "tools", "suite"];

/// Ordinary words that end in `test`, and so must not be taken for helper packages like `httptest`.
const WORDS_ENDING_IN_TEST: &[&str] = &[
    "latest",
    "contest",
    "attest",
    "protest",
    "detest",
    "greatest",
    "fastest",
    "shortest",
    "smartest",
    "hottest",
    "lightest",
    "brightest",
    "fittest",
    "softest",
    "strictest",
    "backtest",
    "speedtest",
    "pentest",
    "abtest",
];

pub fn of(relative: &Path, code: &FileIr) -> Role {
    let name = relative.file_name().unwrap_or_default().to_string_lossy();
    let folders = || relative.parent().into_iter().flatten().map(|folder| folder.to_string_lossy());
    let is_hidden = |folder: &str| folder.starts_with(['_', '.']) || holds_foreign_code(folder);
    if is_left_out_of_builds(relative, code) || folders().any(|folder| is_hidden(&folder)) {
        return Role::Background;
    }
    let is_test = name.ends_with("_test.go");
    let imports = |libraries: &[&str]| {
        code.imports.iter().any(|import| libraries.iter().any(|library| super::below(&import.from, library).is_some()))
    };
    if code.generated {
        let is_double = name.split(['_', '.']).any(|word| DOUBLES.contains(&word))
            || folders().any(|folder| is_support_package(&folder)) && !is_test
            || code.imports.iter().any(|import| import.from.ends_with("/gomock") || import.from.ends_with("/mock"));
        return if is_double { Role::TestSupport } else { Role::Background };
    }
    if is_test {
        Role::Test
    } else if imports(TEST_LIBRARIES) || uses_testing(code) || folders().any(|folder| is_support_package(&folder)) {
        Role::TestSupport
    } else {
        Role::Production
    }
}

/// Whether a file uses the `testing` package for more than `testing.Testing()`, which is meant for production code.
fn uses_testing(code: &FileIr) -> bool {
    if !code.imports.iter().any(|import| import.from == "testing") {
        return code.imports.iter().any(|import| import.from.starts_with("testing/"));
    }
    let is_handle =
        |ty: &TypeRef| ty.last_name().is_some_and(|name| matches!(name.as_str(), "T" | "B" | "TB" | "F" | "M"));
    let members = code.nodes().iter().filter_map(|node| match *node {
        Node::Member { object, name } if code[object].last_name()? == "testing" => Some(name),
        _ => None,
    });
    let only_asks = members.dedup().exactly_one().is_ok_and(|name| name == "Testing")
        && !code.vars.iter().filter_map(|var| var.ty.as_ref()).any(is_handle);
    !only_asks || code.imports.iter().any(|import| import.from.starts_with("testing/"))
}

pub fn holds_foreign_code(folder: &str) -> bool {
    matches!(folder, "vendor" | "testdata")
}

/// Whether `go build` always excludes the file from its folder's package.
pub fn is_left_out_of_builds(path: &Path, code: &FileIr) -> bool {
    let needs_unset_tag = |alternative: &str| {
        alternative.split("&&").any(|term| matches!(term.trim_matches([' ', '(', ')']), "ignore" | "tools"))
    };
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(['_', '.']))
        || code.build_constraint.is_some_and(|constraint| constraint.split("||").all(needs_unset_tag))
}

fn is_support_package(folder: &str) -> bool {
    let name = folder.to_lowercase().replace(['_', '-'], "");
    let follows = |prefix| name.strip_prefix(prefix).is_some_and(|ending| HELPER_ENDINGS.contains(&ending));
    follows("test")
        || follows("testing")
        || DOUBLES.contains(&name.as_str())
        || ["mock", "mocks", "fakes", "testutil", "testutils"].iter().any(|ending| name.ends_with(ending))
        || name.ends_with("test") && !WORDS_ENDING_IN_TEST.contains(&name.as_str())
}
