//! How testify, mockery and gomock stub the methods of a mock.

use lacuna_language::testing::Stubbing;

/// The role of one call in a stubbing chain. Generated mocks are workspace files without a library path, so most calls
/// are recognised by name alone.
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
