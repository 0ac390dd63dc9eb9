//! Parsers for the reports of coverage and mutation tools, and the paths where those tools usually write them.
//!
//! Each format has its own file and one entry in [`FORMATS`]. Nothing here reads the disk.

mod cobertura;
mod go;
mod istanbul;
mod jacoco;
mod lcov;
mod pit;
mod stryker;

use anyhow::Result;
use lacuna_ir::Measurement;
use roxmltree::{Document, Node, ParsingOptions};

pub struct Format {
    /// The globs where reports are found, relative to a build file's folder and separated by spaces.
    pub places: &'static str,
    /// Parses a report. A file that has a report's name but other content yields an empty measurement.
    pub parse: fn(&str) -> Result<Measurement>,
    /// The globs where the same build writes a result file for each test class that ran. They show whether a report
    /// covers all tests. Empty if the build writes no such files.
    pub class_results: &'static [&'static str],
}

const fn format(parse: fn(&str) -> Result<Measurement>, places: &'static str) -> Format {
    Format { places, parse, class_results: &[] }
}

const JVM_CLASS_RESULTS: &[&str] = &["target/*-reports/TEST-*.xml", "build/test-results/*/TEST-*.xml"];

pub const FORMATS: [Format; 7] = [
    Format {
        class_results: JVM_CLASS_RESULTS,
        places: "target/site/jacoco*/jacoco.xml target/jacoco-report/jacoco.xml target/site/kover/*.xml \
                 build/reports/jacoco/*.xml build/reports/jacoco/*/*.xml build/reports/kover/*.xml \
                 build/reports/kover/*/*.xml",
        parse: jacoco::parse,
    },
    format(lcov::parse, "lcov.info coverage/lcov.info coverage/*/lcov.info coverage/*/*/lcov.info"),
    format(
        istanbul::parse,
        "coverage/coverage-final.json coverage/*/coverage-final.json coverage/*/*/coverage-final.json",
    ),
    format(
        go::parse,
        "coverage.out cover.out c.out coverage.txt cover.profile coverage.cov profile.cov coverage/*.out",
    ),
    Format {
        class_results: JVM_CLASS_RESULTS,
        places: "coverage.xml cobertura.xml cobertura-coverage.xml coverage.cobertura.xml coverage/coverage.xml \
                 coverage/*cobertura*.xml coverage/*/*cobertura*.xml coverage/*/*/*cobertura*.xml \
                 target/site/cobertura/coverage.xml target/site/cobertura.xml build/reports/cobertura/*.xml",
        parse: cobertura::parse,
    },
    format(
        pit::parse,
        "target/pit-reports/mutations.xml target/pit-reports/*/mutations.xml build/reports/pitest/mutations.xml \
         build/reports/pitest/*/mutations.xml",
    ),
    format(stryker::parse, "reports/mutation/mutation*.json reports/mutation.json"),
];

/// Parses XML. A DTD is allowed because JaCoCo declares one, but it is never fetched.
fn xml(text: &str) -> Result<Document<'_>> {
    Ok(Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() })?)
}

fn children<'a, 'i>(node: Node<'a, 'i>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(move |child| child.has_tag_name(tag))
}

/// Converts a tool's one-based line number to a zero-based one.
fn line(number: u32) -> u32 {
    number.saturating_sub(1)
}
