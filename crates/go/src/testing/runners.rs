//! How `go test`, testify's suites and Ginkgo find tests.

use lacuna_ir::Sym;
use lacuna_language::testing::{Candidate, Hook, Mode, Part};

pub fn declaration(path: &str) -> Option<(Part, Mode)> {
    let (owner, name) = path.rsplit_once('.')?;
    if name == "Run" && (owner == "testing.T" || owner.ends_with("/suite.Suite") || owner.contains("/quicktest.")) {
        return Some((Part::Test, Mode::Runs));
    }
    if !owner.starts_with("github.com/onsi/ginkgo") || owner.contains("()") {
        return None;
    }
    let part = |name: &str| match name {
        "It" | "Specify" | "DescribeTable" => Some(Part::Test),
        "Describe" | "Context" | "When" | "DescribeTableSubtree" | "Entry" => Some(Part::Suite),
        "BeforeEach" | "JustBeforeEach" => Some(Part::Hook(Hook::BeforeEach)),
        "AfterEach" | "JustAfterEach" => Some(Part::Hook(Hook::AfterEach)),
        "BeforeAll" | "AfterAll" | "BeforeSuite" | "AfterSuite" => Some(Part::Hook(Hook::Once)),
        _ => None,
    };
    let prefixed = |prefix: char, mode| Some((part(name.strip_prefix(prefix)?)?, mode));
    (part(name).map(|part| (part, Mode::Runs)))
        .or_else(|| prefixed('F', Mode::Focused))
        .or_else(|| prefixed('X', Mode::Skipped))
        .or_else(|| prefixed('P', Mode::Skipped))
}

pub fn convention(candidate: &Candidate) -> Option<Part> {
    let function = candidate.function;
    let name = function.name.as_str();
    let takes = |path: &str| matches!(candidate.param_types[..], [only] if only == path);
    // `TestXxx`, where `Xxx` does not start with a lower-case letter.
    let has_prefix = |prefix| name.strip_prefix(prefix).is_some_and(|rest: &str| !rest.starts_with(char::is_lowercase));
    let Some(bases) = &candidate.bases else {
        return match name {
            "TestMain" if takes("testing.M") => Some(Part::Hook(Hook::Once)),
            _ if has_prefix("Test") && takes("testing.T") => Some(Part::Test),
            _ if has_prefix("Fuzz") && takes("testing.F") => Some(Part::Hook(Hook::Standalone)),
            // An example runs only if it has an `// Output:` comment, which is lowered as an annotation.
            _ if has_prefix("Example") && !function.annotations.is_empty() => Some(Part::Hook(Hook::Standalone)),
            _ if name.to_lowercase().starts_with("test") && takes("testing.T") && function.returns.is_none() => {
                Some(Part::Lookalike)
            }
            _ => None,
        };
    };
    let is_in_suite = bases.iter().any(|base| base.ends_with("Suite")) || takes("gopkg.in/check.v1.C");
    let is_testify = |base: &Sym| base.ends_with("testify/suite.Suite");
    match name {
        _ if !is_in_suite => None,
        "SetupTest" | "SetUpTest" | "BeforeTest" | "SetupSubTest" => Some(Part::Hook(Hook::BeforeEach)),
        "TearDownTest" | "AfterTest" | "TearDownSubTest" => Some(Part::Hook(Hook::AfterEach)),
        "SetupSuite" | "SetUpSuite" | "TearDownSuite" | "HandleStats" => Some(Part::Hook(Hook::Once)),
        _ if name.starts_with("Test") && !function.params.is_empty() && bases.iter().any(is_testify) => {
            Some(Part::Defective(lacuna_language::testing::Defect::TakesParameter))
        }
        _ if name.starts_with("Test") => Some(Part::Test),
        _ if name.starts_with("test") && function.params.is_empty() && function.returns.is_none() => {
            Some(Part::Lookalike)
        }
        _ => None,
    }
}
