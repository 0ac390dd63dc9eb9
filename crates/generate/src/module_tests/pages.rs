//! Writes the browser tests for the pages of a front end.

use itertools::Itertools;
use lacuna_ir::{FileId, Generated, Obstacle, Reason, TestKind};
use lacuna_language::web::FrontEnd;
use lacuna_semantic::resolve::Program;

use super::{add_file, left_out};

/// Adds the tests for the module that `member` is in, if it has pages.
pub fn add(program: &Program, member: FileId, generated: &mut Generated) -> Result<(), Reason> {
    let files = program.file_ids().filter(|&file| program.module_root(file) == program.module_root(member));
    let pages = files.filter_map(|file| Some((file, route(program, file)?)));
    let (open, fixed): (Vec<_>, Vec<_>) = pages.partition(|(_, route)| route.contains([':', '*', '{', '[']));
    let reason = Obstacle::Unwritable.because("its route has a parameter, whose values only the application knows");
    generated.left_out.extend(open.iter().map(|page| left_out(program, page.0, TestKind::Page, reason.clone())));
    let Some(&(source, _)) = fixed.first() else { return Ok(()) };
    let routes = fixed.into_iter().map(|page| page.1).sorted().dedup().collect_vec();
    let writer = program.language(source).test_writer().map_err(|reason| Obstacle::Unwritable.because(reason))?;
    match writer.page_test(program, program.source(source), &routes) {
        Ok(file) => add_file(program, file, TestKind::Page, routes.into_iter().map(|it| (it.clone(), it)), generated),
        Err(reason) => generated.left_out.push(left_out(program, source, TestKind::Page, reason)),
    }
    Ok(())
}

/// The route of a file that is a page.
pub fn route(program: &Program, file: FileId) -> Option<String> {
    match program.project(file).front_end(program.path(file))? {
        FrontEnd::Page(route) => Some(format!("/{}", route.trim_matches('/'))),
        _ => None,
    }
}
