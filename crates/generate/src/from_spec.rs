//! Drafts a test for each requirement of a document that no test names yet. This reads only paths, test names and the
//! module's style, and never a function's body.
//!
//! ```text
//! - PRICE-REQ-1 Members get 10% off.    in pricing.md, becomes a draft with that id in its name
//! ```

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use heck::ToSnakeCase;
use itertools::Itertools;
use lacuna_ir::{Drafted, FileId, Requirement, Role, SpecRequest};
use lacuna_language::writer::Work;
use lacuna_semantic::index::Index;
use lacuna_semantic::requirements;
use lacuna_semantic::resolve::Program;

pub fn from_spec(program: &Program, index: &Index, request: &SpecRequest) -> Result<Drafted> {
    let all = requirements::parse(&request.text)?;
    ensure!(
        !all.is_empty(),
        "it has no requirements. Start a heading, a list item or a table row with an id, such as `PRICE-REQ-1.3`"
    );
    let named = requirements::tests_naming(program, index, &all).into_iter().map(|tests| !tests.is_empty());
    let requirements = all.iter().cloned().zip(named).collect_vec();
    let open = requirements.iter().filter(|it| !it.1).map(|it| &it.0).collect_vec();
    if open.is_empty() {
        return Ok(Drafted { edit: None, requirements });
    }
    let topic = topic(&request.path, &all[0]);
    let (neighbour, path) = place(program, request, &topic)?;
    let work = Work::Requirements(program.source(neighbour), &open);
    let writer = program.language(neighbour).test_writer()?;
    let written = writer.write(program, &path, work, &[]).map_err(|reason| anyhow!(reason))?;
    if let Some((position, reason)) = written.declined.first() {
        bail!("{} cannot be written: {reason}", open[*position].id);
    }
    Ok(Drafted { edit: written.edit, requirements })
}

/// The words that name the test file, ending in `requirements`. They come from the document's name, or from the prefix
/// of its ids if the name is generic.
fn topic(document: &Path, first: &Requirement) -> Vec<String> {
    let words = |text: &str| {
        let says_nothing =
            |word: &&str| ["spec", "specs", "specification", "requirements", "req", "readme", "index"].contains(word);
        let snake = text.replace(|letter: char| !letter.is_ascii_alphanumeric(), " ").to_snake_case();
        let words = snake.split('_').filter(|word| !says_nothing(word));
        words.skip_while(|word| !word.starts_with(char::is_alphabetic)).map(String::from).collect_vec()
    };
    let own = words(&document.file_stem().unwrap_or_default().to_string_lossy());
    let start = if own.is_empty() { words(first.id.split(['-', '_']).next().unwrap_or_default()) } else { own };
    start.into_iter().chain(["requirements".into()]).collect()
}

/// Chooses a source file whose tests the drafts go beside, and the path of the new test file.
fn place(program: &Program, request: &SpecRequest, topic: &[String]) -> Result<(FileId, std::path::PathBuf)> {
    let mut sources = match &request.targets[..] {
        [] => program.file_ids().collect_vec(),
        targets => targets.iter().filter_map(|path| program.file_id(path)).collect(),
    };
    sources.retain(|&file| program.role(file) == Role::Production && program.source(file).skipped.is_none());
    ensure!(!sources.is_empty(), "there is no source file to show the language of its tests, and where they go");
    let fit = |&file: &FileId| {
        let path = &program.source(file).path;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().to_snake_case();
        let is_about_it = topic.len() > 1 && name.starts_with(&topic[0]);
        (program.code(file).build_constraint.is_some(), !is_about_it, path.iter().count(), file)
    };
    let modules = sources.into_iter().into_group_map_by(|&file| (program.module_root(file), program.platform(file)));
    let mut places = Vec::new();
    let mut obstacle = None;
    for ((root, _), files) in modules.into_iter().sorted_by_key(|(key, files)| (key.0, Reverse(files.len()), key.1)) {
        let Some(file) = files.into_iter().min_by_key(fit) else { continue };
        let writer = program.language(file).test_writer().map_err(String::from);
        match writer.and_then(|writer| writer.place_topic(program, program.source(file), topic)) {
            Ok(path) => places.push((root, file, path)),
            Err(reason) => drop(obstacle.get_or_insert(reason)),
        }
    }
    // Of several languages in one folder, the one with the most files gets the drafts.
    places.dedup_by_key(|place| place.0);
    let around = places.iter().rposition(|place| request.path.starts_with(place.0));
    match (around.or((places.len() == 1).then_some(0)), obstacle) {
        (Some(position), _) => Ok((places[position].1, places.swap_remove(position).2)),
        (_, Some(reason)) if places.is_empty() => bail!(reason),
        _ => {
            let below_root = |path: &Path| {
                let relative = program.layout().roots.iter().find_map(|root| path.strip_prefix(root).ok());
                relative.unwrap_or(path).display().to_string()
            };
            let names = places.iter().map(|place| below_root(place.0)).join("\n  ");
            bail!("several modules could take its tests; name one of these as the target:\n  {names}")
        }
    }
}
