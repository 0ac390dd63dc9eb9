//! How Jest, Vitest, Mocha, Jasmine, node:test, AVA and Playwright declare tests.

use lacuna_language::testing::{Hook, Mode, Part, Rows};

pub fn is_modifier(step: &str) -> bool {
    matches!(
        step,
        "skip"
            | "ignore"
            | "only"
            | "todo"
            | "fixme"
            | "failing"
            | "fails"
            | "fail"
            | "concurrent"
            | "sequential"
            | "serial"
            | "parallel"
            | "shuffle"
            | "always"
            | "each()"
            | "for()"
            | "extend()"
            | "skipIf()"
            | "runIf()"
            | "if()"
            | "prop()"
    )
}

pub fn declaration(path: &str) -> Option<(Part, Mode)> {
    let mut steps = super::steps(path);
    // QUnit calls a suite a module.
    if path.starts_with("qunit.") || path.starts_with("QUnit.") {
        steps[0] = match steps[0] {
            "module" => "describe",
            "module(callback)" => "describe(callback)",
            other => other,
        };
    }
    // A subtest is declared on the context that its parent test receives.
    let start = steps.iter().rposition(|step| step.ends_with("(callback)")).map_or(0, |context| context + 1);
    if start > 0 {
        part(steps[0].split('(').next()?)?;
    }
    let (mut declared, mut mode) = part(steps.get(start)?)?;
    for &step in &steps[start + 1..] {
        match step {
            "skip" | "fixme" | "ignore" => mode = Mode::Skipped,
            "only" => mode = Mode::Focused,
            "todo" => mode = Mode::Todo,
            "failing" | "fails" | "fail" => mode = Mode::ExpectsFailure,
            _ if is_modifier(step) => {}
            // In Playwright and AVA, suites and hooks are members of `test`.
            _ => declared = part(step).filter(|_| declared == Part::Test)?.0,
        }
    }
    Some((declared, mode))
}

pub fn rows(path: &str) -> Option<Rows> {
    declaration(path)?;
    match path.rsplit('.').next()? {
        "each()" => Some(Rows::Table { spread: true }),
        "for()" => Some(Rows::Table { spread: false }),
        _ => None,
    }
}

fn part(name: &str) -> Option<(Part, Mode)> {
    Some(match name {
        "it" | "test" | "specify" => (Part::Test, Mode::Runs),
        "xit" | "xtest" | "xspecify" => (Part::Test, Mode::Skipped),
        "fit" => (Part::Test, Mode::Focused),
        "describe" | "suite" | "context" => (Part::Suite, Mode::Runs),
        "xdescribe" | "xcontext" => (Part::Suite, Mode::Skipped),
        "fdescribe" => (Part::Suite, Mode::Focused),
        "beforeEach" | "setup" => (Part::Hook(Hook::BeforeEach), Mode::Runs),
        "afterEach" | "teardown" => (Part::Hook(Hook::AfterEach), Mode::Runs),
        "beforeAll" | "afterAll" | "before" | "after" | "suiteSetup" | "suiteTeardown" => {
            (Part::Hook(Hook::Once), Mode::Runs)
        }
        _ => return None,
    })
}
