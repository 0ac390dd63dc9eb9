//! The assertions of pytest, unittest and `unittest.mock`. The `assert` statement is a node of its own.

use lacuna_language::testing::{Check, Meaning, Operands};
use lacuna_language::web::last_step;

use crate::is_among;

/// A mock invents any attribute, so these look like assertions and are none.
const INVENTED: &str = "called_once called_once_with called_with not_called has_calls any_call";

pub fn meaning(path: &str) -> Option<Meaning> {
    match path {
        "pytest.raises" => Some(Meaning::ExpectsError),
        // A filter makes a warning fail the test.
        "pytest.warns" | "pytest.deprecated_call" | "warnings.simplefilter" | "warnings.filterwarnings" => {
            Some(Meaning::Asserts(Check::Other, Operands::NONE))
        }
        // Leaving Pact's mock server fails if a request did not match, or did not come.
        "pact.Pact().serve" | "pact.Pact.serve" => Some(Meaning::Asserts(Check::Other, Operands::NONE)),
        "pytest.fail" => Some(Meaning::Fails),
        "pytest.skip" => Some(Meaning::Skips),
        "print" | "pytest.importorskip" | "pytest.approx" | "pytest.param" => Some(Meaning::Harmless),
        _ if path.ends_with("TestCase.fail") => Some(Meaning::Fails),
        _ => path.contains('.').then(|| method_meaning(last_step(path)))?,
    }
}

pub fn method_meaning(name: &str) -> Option<Meaning> {
    let one = |check| Some(Meaning::Asserts(check, Operands::one(0)));
    let two = |check| Some(Meaning::Asserts(check, Operands::two(0, 1)));
    let of_mock = |check| Some(Meaning::Asserts(check, Operands { has_receiver: true, ..Operands::one(0) }));
    match name {
        "assertEqual" | "assertListEqual" | "assertDictEqual" | "assertSetEqual" | "assertTupleEqual" => {
            two(Check::Equal)
        }
        "assertSequenceEqual" | "assertMultiLineEqual" | "assertAlmostEqual" => two(Check::Equal),
        "assertNotEqual" | "assertIsNot" => two(Check::Different),
        "assertIs" => two(Check::Same),
        "assertGreater" => two(Check::Greater),
        "assertGreaterEqual" => two(Check::AtLeast),
        "assertLess" => two(Check::Less),
        "assertLessEqual" => two(Check::AtMost),
        "assertIsInstance" => two(Check::OfType),
        "assertIn" | "assertNotIn" | "assertCountEqual" | "assertRegex" | "assertNotRegex" => two(Check::Other),
        "assertTrue" => one(Check::True),
        "assertFalse" => one(Check::False),
        "assertIsNone" => one(Check::Absent),
        "assertIsNotNone" => one(Check::Present),
        "assertRaises" | "assertRaisesRegex" | "assertRaisesMessage" => Some(Meaning::ExpectsError),
        "skipTest" => Some(Meaning::Skips),
        "assert_called" | "assert_called_once" | "assert_called_with" | "assert_called_once_with" => {
            of_mock(Check::Called)
        }
        "assert_awaited" | "assert_awaited_once" | "assert_awaited_with" | "assert_awaited_once_with" => {
            of_mock(Check::Called)
        }
        "assert_any_call" | "assert_any_await" | "assert_has_calls" | "assert_has_awaits" => of_mock(Check::Called),
        "assert_not_called" | "assert_not_awaited" => Some(Meaning::Asserts(Check::Other, Operands::NONE)),
        // The checks of `requests`, `httpx` and `subprocess`.
        "raise_for_status" | "check_returncode" | "check_call" | "check_output" | "fail" => {
            Some(Meaning::Asserts(Check::Other, Operands::NONE))
        }
        _ => is_among(INVENTED, name).then_some(Meaning::Invented),
    }
}
