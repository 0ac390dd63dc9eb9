//! Renders an architecture test that reads the package's imports with dependency-cruiser.

use itertools::Itertools;
use lacuna_ir::{Obstacle, Reason, SourceFile};
use lacuna_language::architecture::{Architecture, Rule};
use lacuna_language::writer::{Files, NewTestFile};

use super::placement;
use super::style::Style;
use crate::profile::libraries::{DEPENDENCY_CRUISER, JEST, VITEST};

pub fn test(files: &dyn Files, source: &SourceFile, architecture: &Architecture) -> Result<NewTestFile, Reason> {
    let profile = files.profile(source);
    let runner = [VITEST, JEST].into_iter().find(|runner| profile.has(runner.name));
    let Some(runner) = runner.filter(|_| profile.has(DEPENDENCY_CRUISER.name)) else {
        return Err(
            Obstacle::MissingLibrary.because("architecture tests need `dependency-cruiser`, and Vitest or Jest")
        );
    };
    let unwritable = |reason| Obstacle::Unwritable.because(reason);
    let beside = placement::file_for_node(files, source, "architecture").map_err(unwritable)?;
    let style = Style::of(files, source, &beside).map_err(unwritable)?;
    // A test beside its source goes above all components.
    let base = profile.root.join(architecture.base.join("/"));
    let is_in_component = beside.starts_with(&base) && beside.parent() == source.path.parent();
    let path = beside.file_name().filter(|_| is_in_component).map_or(beside.clone(), |name| base.join(name));
    let folder = |component: &String| style.text(&format!("{}/", architecture.qualified(component, "/")));
    let start = if architecture.base.is_empty() { ".".into() } else { architecture.base.join("/") };
    if style.uses_require || style.has_types && style.node_assert.is_none() {
        return Err(
            Obstacle::MissingLibrary.because("architecture tests need ES imports, and in TypeScript `@types/node`")
        );
    }
    let rule = |rule: &Rule| {
        let forbidden = rule.forbidden.iter().map(folder).join(", ");
        format!("{{ folder: {}, forbidden: [{forbidden}] }}", folder(&rule.component))
    };
    let has_tsconfig = files.layout().manifests.contains_key(&profile.root.join("tsconfig.json"));
    let options = ["--no-config", "--ts-pre-compilation-deps"].into_iter().chain(has_tsconfig.then_some("--ts-config"));
    let words = options.chain(["--output-type json", "--do-not-follow node_modules"]).map(|word| style.text(word));
    let program = style.text("npx --no -- depcruise");
    let command = format!("{program}, {}, JSON.stringify({})", words.format(", "), style.text(&start));
    let globals = style.text(if runner.name == VITEST.name { "vitest" } else { "@jest/globals" });
    let import = format!("import {{ beforeAll, expect, it }} from {globals}{}\n", style.formatting.semicolon);
    let ty = ": { source: string; dependencies: { resolved: string }[] }[]";
    let values = [
        ("import", if style.has_globals { "" } else { &import }),
        ("rules", &architecture.rules.iter().map(rule).join(", ")),
        ("command", &command),
        ("type", if style.has_types { ty } else { "" }),
    ];
    let text = style.header.clone() + &style.formatting.fill(include_str!("architecture.ts.txt"), &values);
    Ok(NewTestFile { path, text, format: style.formatting.format })
}
