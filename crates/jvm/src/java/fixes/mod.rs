//! Renders quick fixes in Java. Each submodule but `imports` holds one fix.

mod attempt;
mod imports;
mod make_discoverable;
mod table;

use lacuna_ir::{Profile, Sym};
use lacuna_language::fixes::{Attempt, FixSyntax, Patch, Table, UndiscoveredTest};
use lacuna_language::profile::KnownLibrary;

use super::profile::libraries::{JUNIT_4, JUNIT_5, TESTNG};

pub struct FixWriter;

impl FixSyntax for FixWriter {
    fn make_discoverable(&self, patch: &mut Patch, test: &UndiscoveredTest) -> Option<String> {
        make_discoverable::write(patch, test)
    }

    fn expect_failure(&self, patch: &mut Patch, attempt: &Attempt) -> Option<String> {
        attempt::write(patch, attempt)
    }

    fn local_declaration(&self, name: &str, profile: &Profile) -> Option<String> {
        (!profile.is_older_than(&[10])).then(|| format!("var {name} = "))
    }

    fn fold(&self, patch: &mut Patch, table: &Table) -> Option<String> {
        table::write(patch, table).map(|()| table.title())
    }
}

const JUPITER: &str = "org.junit.jupiter.api";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Runner {
    Jupiter,
    JUnit4,
    TestNg,
}

impl Runner {
    /// Detects the runner from `marker`, the library path of a test's annotation. Without a marker, the runner is the
    /// only one that the file imports, or else the only one that the module has. `None` if that leaves it unclear.
    fn of(patch: &Patch, marker: Option<Sym>) -> Option<Runner> {
        let runners = [(Runner::Jupiter, &JUNIT_5), (Runner::JUnit4, &JUNIT_4), (Runner::TestNg, &TESTNG)];
        let only = |fits: &dyn Fn(&KnownLibrary) -> bool| {
            let fitting: Vec<_> = runners.iter().filter(|(_, library)| fits(library)).collect();
            if let [&(runner, _)] = fitting[..] { Some(runner) } else { None }
        };
        match marker.map(|marker| marker.as_str()) {
            Some("org.junit.Test") => Some(Runner::JUnit4),
            Some(path) if path.starts_with("org.junit.jupiter.") => Some(Runner::Jupiter),
            Some(path) => path.starts_with("org.testng.").then_some(Runner::TestNg),
            None => only(&|it| it.is_imported_by(patch.file)).or_else(|| only(&|it| patch.profile().has(it.name))),
        }
    }
}
