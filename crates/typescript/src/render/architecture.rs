//! Renders an architecture test that reads the package's imports with dependency-cruiser.

use itertools::Itertools;
use lacuna_ir::{Obstacle, Reason, SourceFile};
use lacuna_language::architecture::Architecture;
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
    let beside = placement::named_file(files, source, "architecture", &[]).map_err(unwritable)?;
    let style = Style::of(files, source, &beside).map_err(unwritable)?;
    // A test beside its source goes above all components.
    let base = profile.root.join(architecture.base.join("/"));
    let is_in_component = beside.starts_with(&base) && beside.parent() == source.path.parent();
    let path = beside.file_name().filter(|_| is_in_component).map_or(beside.clone(), |name| base.join(name));
    let folder = |component: &String| style.text(&format!("{}/", architecture.qualified(component, "/")));
    let start = if architecture.base.is_empty() { ".".into() } else { architecture.base.join("/") };
    let rows = architecture.rules.iter().map(|rule| {
        let forbidden = rule.forbidden.iter().map(|component| format!("\t\t\t{},\n", folder(component))).join("");
        format!("\t{{\n\t\tfolder: {},\n\t\tforbidden: [\n{forbidden}\t\t],\n\t}},\n", folder(&rule.component))
    });
    let has_tsconfig = files.layout().manifests.contains_key(&profile.root.join("tsconfig.json"));
    let arguments = format!(
        "--no-config --ts-pre-compilation-deps --output-type json{}",
        if has_tsconfig { " --ts-config" } else { "" }
    );
    let import = match (style.has_globals, runner.name == VITEST.name) {
        (true, _) => "",
        (false, true) => "import { beforeAll, expect, it } from 'vitest';\n",
        (false, false) => "import { beforeAll, expect, it } from '@jest/globals';\n",
    };
    if style.uses_require || style.has_types && style.node_assert.is_none() {
        return Err(
            Obstacle::MissingLibrary.because("architecture tests need ES imports, and in TypeScript `@types/node`")
        );
    }
    let quote = &style.text("")[..1];
    let template = include_str!("architecture.ts.txt").replace("{{import}}", import).replace('\'', quote);
    let typed = |with: &'static str| if style.has_types { with } else { "" };
    let text = template
        .replace(";\n", &format!("{}\n", style.semicolon))
        .replace("{{type}}", typed(": { source: string; dependencies: { resolved: string }[] }[]"))
        .replace("{{command}}", &style.text(&format!("npx --no -- depcruise {arguments} --do-not-follow node_modules")))
        .replace("{{start}}", &style.text(&start))
        .replace("{{rows}}\n", &rows.collect::<String>());
    Ok(NewTestFile { path, text: style.header.clone() + &text, format: style.format })
}
