//! Mutant schemata in JavaScript and TypeScript. A global says which mutant is on, and each test file is its own driver:
//! it declares its suites once for each mutant, so that its modules are loaded only once.

use itertools::Itertools;
use lacuna_ir::text::{Insertion, insert_all};
use lacuna_ir::{FuncId, TestId, TestResult, Verdict};
use lacuna_language::schemata::{Effect, MutatedBody, Reading, Schedule, Schemata};

use crate::profile::libraries::{JEST, MOCHA, VITEST};

pub static SCHEMATA: Schemata = Schemata {
    branch,
    ends_with_else: true,
    stops_endless_loops: false,
    header: NO_TYPE_CHECK,
    // A promise that one mutant rejects, and that no test awaits, would end the process and with it all other mutants.
    variables: &[("NODE_OPTIONS", "--unhandled-rejections=warn")],
    switches: |_| None,
    driver_path: |test_file, _| test_file.into(),
    driver,
    read,
};

const NO_TYPE_CHECK: &str = "// @ts-nocheck\n";
/// Starts the title of the suite for a mutant, which is followed by its number.
const SUITE: &str = "lacuna-mutant:";
/// The test that fails if the mutant's function has run while its module was loaded, before any mutant was on.
const LOADING_TEST: &str = "lacuna-loading";
/// The suites run without a mutant before and after the others. If they fail then, a failure says nothing of a mutant.
const CONTROLS: [&str; 2] = ["first", "last"];

fn branch(&MutatedBody { mutant, code, is_expression, .. }: &MutatedBody) -> String {
    let is_on = format!(
        "globalThis.lacunaMutant === undefined ? !(globalThis.lacunaEarly{mutant} = true) : globalThis.lacunaMutant === '{mutant}'"
    );
    if is_expression { format!("({is_on}) ? (\n{code}\n) : ") } else { format!("if ({is_on}) {{\n{code}\n}} else ") }
}

fn driver(schedule: &Schedule) -> Option<String> {
    let file = schedule.tests.first()?.1;
    // A snapshot is stored under the test's title, which would change.
    if file.text.contains("Snapshot") || file.text.contains(".concurrent") || file.text.starts_with("#!") {
        return None;
    }
    let has = |library: &lacuna_language::profile::KnownLibrary| schedule.profile.has(library.name);
    let (import, runner, before) = match () {
        _ if VITEST.is_imported_by(file) || has(&VITEST) && !has(&JEST) => {
            ("import * as lacunaRunner from 'vitest';\n", "lacunaRunner.", "beforeAll")
        }
        _ if file.text.contains("node:test") => return None,
        _ if has(&JEST) && !has(&VITEST) => ("", "", "beforeAll"),
        _ if has(&MOCHA) && !has(&JEST) => ("", "", "before"),
        _ => return None,
    };
    let mutants_of = |is_wanted: &dyn Fn(&TestId) -> bool| {
        let own = schedule.mutants.iter().filter(|it| it.tests.iter().any(|&test| is_wanted(schedule.tests[test].0)));
        let numbers = own.map(|mutant| mutant.number.to_string());
        let all = itertools::chain!([CONTROLS[0].to_owned()], numbers, [CONTROLS[1].to_owned()]);
        format!("[{}]", all.map(|name| format!("'{name}'")).join(", "))
    };
    let mut insertions = Vec::new();
    let mut insert = |at: u32, text: String| insertions.push(Insertion { at, text });
    for &statement in file.facts.code.statements(FuncId::TOP_LEVEL) {
        let span = file.facts.spans[statement];
        let is_inside = |test: &TestId| span.contains(test.name_span);
        let own = schedule.tests.iter().map(|test| test.0).filter(|test| is_inside(test)).sorted_by_key(|it| it.extent);
        if own.len() == 0 {
            continue;
        }
        insert(
            span.start,
            format!(
                ";{}.forEach((lacunaMutant) => {runner}describe('{SUITE}' + lacunaMutant, () => {{ \
                 {runner}{before}(() => {{ globalThis.lacunaMutant = lacunaMutant; }}); \
                 {runner}it('{LOADING_TEST}', () => {{ if (globalThis['lacunaEarly' + lacunaMutant]) throw new Error(); }}); ",
                mutants_of(&is_inside)
            ),
        );
        for test in own.filter(|test| span.contains(test.extent)) {
            // A skipped test takes the place of one that does not reach the mutant, as a suite must not be empty.
            if ["it(", "it.", "test(", "test."].iter().any(|start| file.slice(test.extent).starts_with(start)) {
                let is_wanted = format!("{}.includes(lacunaMutant)", mutants_of(&|other| other == test));
                insert(test.extent.start, format!("true !== {is_wanted} ? {runner}it.skip('-', () => {{}}) : "));
            }
        }
        insert(span.end, "\n}));".into());
    }
    // Comments such as `@vitest-environment` have to stay at the top, and an import may stand anywhere.
    let text = insert_all(&file.text, &insertions);
    let after_docblock = text.starts_with("/*").then(|| text.find("*/")).flatten().map_or(0, |end| end + 2);
    Some(format!("{}\n{NO_TYPE_CHECK}{}\n{import}", &text[..after_docblock], &text[after_docblock..]))
}

fn read(schedule: &Schedule, results: &[&TestResult], is_of: &dyn Fn(&TestResult, &TestId) -> bool) -> Vec<Reading> {
    let by_suite = results.iter().filter_map(|&result| {
        Some((result.name.strip_prefix(SUITE)?.split_once(' ')?.0, result))
            .filter(|_| result.verdict != Verdict::Skipped)
    });
    let by_suite = by_suite.into_group_map();
    let worst = |suite: &str, is_wanted: &dyn Fn(&TestResult) -> bool| {
        by_suite.get(suite)?.iter().filter(|result| is_wanted(result)).map(|result| result.verdict).max()
    };
    let verdict = |suite: &str, test: usize| worst(suite, &|result| is_of(result, schedule.tests[test].0));
    let is_steady = |test: usize| CONTROLS.iter().all(|suite| verdict(suite, test) == Some(Verdict::Passed));
    let is_steady = (0..schedule.tests.len()).map(is_steady).collect_vec();
    let first_control = format!("{SUITE}{} ", CONTROLS[0]);
    let red_or_skipped =
        results.iter().filter(|it| it.verdict != Verdict::Passed && it.name.starts_with(&first_control)).collect_vec();
    let fails_alone = schedule.tests.iter().map(|test| red_or_skipped.iter().any(|it| is_of(it, test.0))).collect_vec();
    let mut readings = Vec::new();
    for mutant in &schedule.mutants {
        let suite = mutant.number.to_string();
        let is_loaded_first = worst(&suite, &|result| result.name.ends_with(LOADING_TEST)) == Some(Verdict::Passed);
        readings.extend(mutant.tests.iter().map(|&test| {
            let effect = match verdict(&suite, test).filter(|_| is_steady[test]) {
                Some(Verdict::Failed) => Effect::Killed,
                Some(Verdict::Unfinished) => Effect::TimedOut,
                Some(Verdict::Passed) if is_loaded_first => Effect::Survived,
                _ if fails_alone[test] => Effect::FailsAlone,
                _ => Effect::Unknown,
            };
            Reading { mutant: mutant.number, test, effect }
        }));
    }
    readings
}
