//! How Jest, Vitest, Jasmine, node:test, Sinon and ts-mockito stub the methods of a mock.

use lacuna_language::testing::Stubbing;

pub fn stubbing(name: &str, path: &str) -> Option<Stubbing> {
    let is_from = |libraries: &[&str]| libraries.iter().any(|library| path.contains(library));
    let is_sinon = path.starts_with("sinon") && !path.contains(".assert");
    let is_jest = is_from(&["jest.", "vi."]) && !path.contains("()");
    let is_node = path.starts_with("node:test") && path.contains("mock.");
    Some(match name.strip_suffix("Once").unwrap_or(name) {
        // A mock often has the type of what it replaces, so these methods are recognised by name alone.
        "mockReturnValue" | "mockResolvedValue" | "mockRejectedValue" | "mockReturnThis" => Stubbing::Answers,
        "mockImplementation" => Stubbing::Implements,
        "returnValue" | "returnValues" | "resolveTo" | "rejectWith" | "throwError" => Stubbing::Answers,
        "callFake" | "callsFake" => Stubbing::Implements,
        "mockRestore" | "restoreAllMocks" | "mockReset" | "resetAllMocks" | "callThrough" => Stubbing::Restores,
        "restore" | "restoreAll" | "reset" if is_sinon || is_node => Stubbing::Restores,
        "fn" if is_jest || is_node => Stubbing::Makes,
        "createSpy" if is_from(&["jasmine."]) => Stubbing::Makes,
        "stubGlobal" if is_jest => Stubbing::ReplacesGlobal,
        "mocked" if is_jest => Stubbing::Retypes,
        "spyOn" if is_jest || path == "spyOn" => Stubbing::Replaces,
        "method" if is_node => Stubbing::Replaces,
        "stub" if is_sinon => Stubbing::Replaces,
        "returns" | "resolves" | "rejects" | "throws" if is_sinon || path.is_empty() => Stubbing::Answers,
        "when" if is_from(&["ts-mockito", "jest-when", "vitest-when"]) => Stubbing::Describes,
        "thenReturn" | "thenResolve" | "thenReject" | "thenThrow" => Stubbing::Answers,
        "thenCall" => Stubbing::Implements,
        _ => return None,
    })
}
