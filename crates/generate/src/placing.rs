//! Hands plans to their language's writer, one test file at a time.

use std::collections::BTreeMap;
use std::path::PathBuf;

use heck::ToSnakeCase;
use lacuna_ir::{Generated, Obstacle, SourceFile, TestKind, TestPlan};
use lacuna_language::render::file_stem;
use lacuna_language::writer::{PlacedPlan, TestWriter, Work, Written};
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Program, Resolver};

use super::{Pending, Plans, fixtures};

pub fn write(program: &Program, index: &Index, Plans { pending, left_out, .. }: Plans) -> Generated {
    let mut generated = Generated { left_out, ..Generated::default() };
    let mut by_file: BTreeMap<PathBuf, (Vec<usize>, Vec<Pending>)> = BTreeMap::new();
    for (position, pending) in pending.iter().enumerate() {
        let file = pending.file;
        let writer = program.language(file).test_writer().map_err(String::from);
        match writer.and_then(|writer| place(program, writer, program.source(file), &pending.plan)) {
            Ok(path) => by_file.entry(path).or_default().extend([(position, pending.clone())]),
            Err(reason) => _ = generated.declined.insert(position, reason),
        }
    }
    let mut edits_by_folder: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (path, (positions, mut plans)) in by_file {
        let edits = edits_by_folder.entry(path.parent().map(PathBuf::from)).or_default();
        let resolver = Resolver::new(program);
        let own = program.file_id(&path).map(|file| fixtures::of(&resolver, index, file)).unwrap_or_default();
        plans.iter_mut().for_each(|pending| fixtures::apply(&resolver, &own, &mut pending.plan));
        let placed: Vec<_> =
            plans.iter().map(|it| PlacedPlan { source: program.source(it.file), plan: &it.plan }).collect();
        let writer = program.language(plans[0].file).test_writer().map_err(String::from);
        match writer.and_then(|writer| writer.write(program, &path, Work::Plans(&placed), edits)) {
            Ok(Written { mut edit, declined }) => {
                edit.iter_mut().flat_map(|edit| &mut edit.tests).for_each(|test| test.plan = positions[test.plan]);
                edits.extend(edit);
                generated.declined.extend(declined.into_iter().map(|(plan, reason)| (positions[plan], reason)));
            }
            Err(reason) => generated.declined.extend(positions.iter().map(|&position| (position, reason.clone()))),
        }
    }
    generated.edits = edits_by_folder.into_values().flatten().collect();
    generated.edits.sort_by(|a, b| a.path.cmp(&b.path));
    for (position, pending) in pending.into_iter().enumerate() {
        match generated.declined.get(&position) {
            Some(reason) => generated.left_out.extend(pending.left_out(Obstacle::Unwritable.because(reason))),
            None => generated.served.extend(pending.origins),
        }
    }
    generated.left_out.sort_by(|a, b| (&a.site.path, a.site.span.start).cmp(&(&b.site.path, b.site.span.start)));
    generated
}

fn place(program: &Program, writer: &dyn TestWriter, source: &SourceFile, plan: &TestPlan) -> Result<PathBuf, String> {
    if let Some(verification) = plan.verification() {
        return provider_file(program, writer, source, &verification.provider);
    }
    let has_technique = plan.scenario().is_some_and(|scenario| scenario.technique.is_some());
    let own = has_technique.then(|| own_file(program, writer, source, plan.kind)).flatten();
    own.unwrap_or_else(|| writer.place(program, source, plan))
}

/// The file for a kind of test that starts a server, and so stays out of the file with the unit tests.
pub fn own_file(
    program: &Program,
    writer: &dyn TestWriter,
    source: &SourceFile,
    kind: TestKind,
) -> Option<Result<PathBuf, String>> {
    let ending = match kind {
        TestKind::Contract => "pact",
        TestKind::Broker => "broker",
        _ => return None,
    };
    Some(writer.place_server_tests(program, source, &words(&format!("{} {ending}", file_stem(&source.path)))))
}

pub fn provider_file(
    program: &Program,
    writer: &dyn TestWriter,
    source: &SourceFile,
    provider: &str,
) -> Result<PathBuf, String> {
    // The file's name may become that of a class, which has to start with a letter.
    let name = match provider.starts_with(|first: char| first.is_ascii_alphabetic()) {
        true => format!("{provider} provider pact"),
        false => format!("provider {provider} pact"),
    };
    writer.place_server_tests(program, source, &words(&name))
}

fn words(name: &str) -> Vec<String> {
    name.to_snake_case().split('_').map(String::from).collect()
}
