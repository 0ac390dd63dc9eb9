//! How Mockito and EasyMock stub the methods of a mock.

use lacuna_language::testing::Stubbing;

pub fn stubbing(name: &str, path: &str) -> Option<Stubbing> {
    if !["org.mockito.", "org.easymock.", "org.powermock."].iter().any(|library| path.contains(library)) {
        return None;
    }
    let verb = ["then", "will", "do", "andStub", "and"].iter().find_map(|prefix| name.strip_prefix(prefix));
    Some(match (name, verb) {
        ("when" | "given" | "expect", _) => Stubbing::Describes,
        ("reset", _) | (_, Some("CallRealMethod" | "DelegateTo")) => Stubbing::Restores,
        (_, Some("Return" | "Throw")) => Stubbing::Answers,
        ("will", _) | (_, Some("Answer")) => Stubbing::Implements,
        _ => return None,
    })
}
