//! Renders the browser tests for a front end's pages, with Playwright and axe-core.

use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_ir::{Obstacle, Reason, SourceFile};
use lacuna_language::writer::{Files, NewTestFile};
use regex::Regex;

use super::extension;
use super::formatting::Formatting;
use super::runner::packages;
use crate::profile::libraries::AXE;

static TEST_FOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\btestDir:\s*["'](?:\./)?([\w/-]+)["']"#).expect("a valid pattern"));

pub fn test(files: &dyn Files, source: &SourceFile, routes: &[String]) -> Result<NewTestFile, Reason> {
    let profile = files.profile(source);
    if !profile.has("Playwright") || !profile.has(AXE.name) {
        return Err(Obstacle::MissingLibrary.because("page tests need `@playwright/test` and `@axe-core/playwright`"));
    }
    let named = |ending: &&str| files.source(&profile.root.join(format!("playwright.config.{ending}")));
    let settings = ["ts", "mts", "js", "mjs"].iter().find_map(named).filter(|file| file.text.contains("baseURL"));
    // Outside a folder of its own, the runner of the unit tests would pick the file up too.
    let Some((settings, folder)) = settings.and_then(|file| Some((file, TEST_FOLDER.captures(&file.text)?))) else {
        return Err(
            Obstacle::MissingSetUp.because("page tests need a `playwright.config` with a `testDir` and a `baseURL`")
        );
    };
    let path = profile.root.join(&folder[1]).join("pages.spec").with_added_extension(extension(&settings.path));
    let formatting = Formatting::of(files, &path, &packages(files, &source.path), &[settings]);
    let routes = routes.iter().map(|route| formatting.text(route)).join(", ");
    let strings = if extension(&path).ends_with("ts") { ": string[]" } else { "" };
    let text = formatting.fill(include_str!("pages.ts.txt"), &[("routes", &routes), ("strings", strings)]);
    Ok(NewTestFile { format: formatting.format, path, text })
}
