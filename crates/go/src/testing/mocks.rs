//! How testify, mockery and gomock set a mock's answers.

use lacuna_language::testing::Stubbing;

/// Generated mocks are files of the workspace, so most steps are known by their name alone.
pub fn stubbing(name: &str, path: &str) -> Option<Stubbing> {
    Some(match name {
        "On" if path.contains("testify/mock") => Stubbing::Names,
        "EXPECT" => Stubbing::Records,
        "Return" => Stubbing::Answers,
        "DoAndReturn" | "RunAndReturn" => Stubbing::Implements,
        "Unset" if path.contains("testify/mock") => Stubbing::Restores,
        _ => return None,
    })
}
