//! Finds the packages that a browser runs, and the paths at which Next.js serves their files.

use std::path::Path;

use lacuna_language::web::FrontEnd;

use super::packages::Package;

const FRAMEWORKS: &[&str] =
    &["next", "react-dom", "preact", "vue", "nuxt", "svelte", "solid-js", "astro", "lit", "@angular/core", "vite"];

/// The folders of a package whose code runs outside the browser.
const NOT_IN_BROWSER: &[&str] = &["backend", "bin", "cli", "server", "tools"];

/// The files of the app router that take part in every page of their folder and below it.
const AROUND_PAGES: &[&str] = &["layout", "template", "loading", "error", "global-error", "not-found", "default"];

pub fn front_end(package: &Package, path: &Path) -> Option<FrontEnd> {
    let relative = path.strip_prefix(&package.folder).ok()?;
    // A framework that renders on the server runs that code for its pages too.
    let is_full_stack = ["next", "nuxt", "@sveltejs/kit", "astro"].iter().any(|it| package.depends_on(it));
    let is_elsewhere = !is_full_stack && NOT_IN_BROWSER.iter().any(|folder| relative.starts_with(folder));
    let served = || package.depends_on("next").then(|| served_by_next(relative)).flatten();
    (FRAMEWORKS.iter().any(|it| package.depends_on(it)) && !is_elsewhere).then(|| served().unwrap_or(FrontEnd::Part))
}

fn served_by_next(relative: &Path) -> Option<FrontEnd> {
    let relative = relative.strip_prefix("src").unwrap_or(relative);
    let name = relative.file_stem()?.to_str()?;
    let folders: Vec<_> = relative.parent()?.iter().filter_map(|folder| folder.to_str()).collect();
    Some(match (&folders[..], name) {
        ([], "middleware" | "proxy" | "instrumentation") => FrontEnd::Around(String::new()),
        (["app", below @ ..], "route") => FrontEnd::Handler(pattern(below)),
        (["pages", "api", ..], "index") => FrontEnd::Handler(pattern(&folders[1..])),
        (["pages", "api", ..], _) => FrontEnd::Handler(pattern(&[&folders[1..], &[name]].concat())),
        (["pages"], "_app" | "_document" | "_error" | "404" | "500") => FrontEnd::Around(String::new()),
        (["app", below @ ..], "page") | (["pages", below @ ..], "index") => FrontEnd::Page(pattern(below)),
        (["app", below @ ..], _) if AROUND_PAGES.contains(&name) => FrontEnd::Around(pattern(below)),
        (["pages", below @ ..], _) => FrontEnd::Page(pattern(&[below, &[name]].concat())),
        _ => return None,
    })
}

/// The route that folders spell. A `(group)` and an `@slot` are no part of it. A locale is often added by a redirect,
/// and so may be absent.
fn pattern(folders: &[&str]) -> String {
    let segment = |folder: &&str| match folder.strip_prefix('[') {
        Some(name) if name.contains("...") || matches!(name, "locale]" | "lang]" | "lng]") => "/*".to_owned(),
        Some(_) => "/:name".to_owned(),
        None => format!("/{folder}"),
    };
    folders.iter().filter(|folder| !folder.starts_with(['(', '@'])).map(segment).collect()
}
