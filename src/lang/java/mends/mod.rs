//! Quick fixes in Java.

mod attempt;
mod enrol;
mod imports;
mod table;

use crate::lang::mends::{Attempt, LostTest, Mends, Patch, Table};
use crate::lang::profile::Known;
use crate::model::Sym;

use super::profile::libraries::{JUNIT_4, JUNIT_5, TESTNG};

pub struct Mender;

impl Mends for Mender {
    fn enrol(&self, patch: &mut Patch, test: &LostTest) -> Option<String> {
        enrol::write(patch, test)
    }

    fn expect_failure(&self, patch: &mut Patch, attempt: &Attempt) -> Option<String> {
        attempt::write(patch, attempt)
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
    /// By the annotation on a test, else by the file's imports, else the only one that the module has.
    fn of(patch: &Patch, marker: Option<Sym>) -> Option<Runner> {
        let runners = [(Runner::Jupiter, &JUNIT_5), (Runner::JUnit4, &JUNIT_4), (Runner::TestNg, &TESTNG)];
        let only = |fits: &dyn Fn(&Known) -> bool| {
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
