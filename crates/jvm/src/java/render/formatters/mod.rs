//! Lays out new tests as the project's formatter would. A build that checks its formatting fails on any other layout.
//!
//! `syntax` reads a statement, `google` and `spring` break it, and `lines` applies them to the members of a class.

mod google;
mod lines;
mod spring;
mod syntax;

use std::path::Path;

use lacuna_language::profile::manifests_above;
use lacuna_language::writer::Files;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Formatter {
    Google,
    Spring,
}

/// The texts by which a build file turns each formatter on, in Maven, in Gradle, or through Spotless.
const SIGNS: [(Formatter, &[&str]); 2] = [
    (Formatter::Spring, &["io.spring.javaformat"]),
    (Formatter::Google, &["googleJavaFormat", "fmt-maven-plugin", "google-java-format"]),
];

impl Formatter {
    /// The formatter that the build of a file uses.
    pub fn of(files: &dyn Files, path: &Path) -> Option<Formatter> {
        let builds = manifests_above(files.layout(), path);
        let is_used = |signs: &[&str]| builds.iter().any(|(_, text)| signs.iter().any(|sign| text.contains(sign)));
        SIGNS.iter().find(|(_, signs)| is_used(signs)).map(|found| found.0)
    }

    fn width(self) -> usize {
        if self == Formatter::Spring { 120 } else { 100 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STUB: &str = "when(addresses.findByCountryAndCityAndStreet(\"Portugal\", \"Lisbon\", \"12 Main Street\", \"a, (b\", 7L, 12L, 23L))\n\t\t.thenReturn(address);\n";

    #[test]
    fn google_keeps_the_argument_of_a_short_call_on_its_line() {
        assert_eq!(
            Formatter::Google.apply(STUB, 4, 2),
            "when(addresses.findByCountryAndCityAndStreet(\n\t\t\t\t\"Portugal\", \"Lisbon\", \"12 Main Street\", \"a, (b\", 7L, 12L, 23L))\n\t\t.thenReturn(address);\n"
        );
    }

    #[test]
    fn spring_indents_a_chain_by_one_tab() {
        assert_eq!(Formatter::Spring.apply(STUB, 8, 4), STUB.replace("\t\t", "\t"));
    }

    #[test]
    fn a_declaration_breaks_after_its_equals_sign_or_between_its_arguments() {
        let line = "OrderNotFoundException thrown = assertThrows(OrderNotFoundException.class, () -> orderService.findByNumber(7L));\n";
        assert_eq!(Formatter::Google.apply(line, 4, 2), line.replace(" = ", " =\n\t\t"));
        assert_eq!(Formatter::Spring.apply(line, 12, 4), line.replace(", () ->", ",\n\t\t() ->"));
    }

    #[test]
    fn the_rows_of_a_table_are_joined_if_they_fit() {
        let table = "@CsvSource({\n\t\"1, a\",\n\t\"2, b\"\n})\n";
        assert_eq!(Formatter::Google.apply(table, 2, 2), "@CsvSource({\"1, a\", \"2, b\"})\n");
        assert_eq!(Formatter::Spring.apply(table, 4, 4), "@CsvSource({ \"1, a\", \"2, b\" })\n");
    }
}
