//! How MockK and mockito-kotlin stub the methods of a mock.

use lacuna_language::testing::Stubbing;

use super::JVM;

pub fn stubbing(name: &str, path: &str) -> Option<Stubbing> {
    if !path.starts_with("io.mockk.") {
        let is_mockito = path.starts_with("org.mockito.") || path.contains("mockitokotlin2");
        return match name {
            "whenever" | "wheneverBlocking" | "on" | "onBlocking" if is_mockito => Some(Stubbing::Describes),
            _ => (JVM.stubbing)(name, path),
        };
    }
    Some(match name {
        "every" | "coEvery" => Stubbing::Describes,
        "returns" | "returnsMany" | "throws" | "andThen" | "andThenThrows" => Stubbing::Answers,
        "answers" | "coAnswers" | "andThenAnswer" => Stubbing::Implements,
        "clearMocks" | "clearAllMocks" | "unmockkAll" | "unmockkObject" | "unmockkStatic" => Stubbing::Restores,
        _ => return None,
    })
}
