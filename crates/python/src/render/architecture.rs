//! Renders an architecture test that hands its contracts to Import Linter.

use itertools::Itertools;
use lacuna_ir::{Obstacle, Reason, SourceFile};
use lacuna_language::architecture::Architecture;
use lacuna_language::render::licence_header;
use lacuna_language::writer::{Files, NewTestFile};

use super::placement;
use super::style::Style;
use crate::COMMENTS;
use crate::profile::libraries::IMPORT_LINTER;
use crate::project::Workspace;

pub fn test(files: &dyn Files, source: &SourceFile, architecture: &Architecture) -> Result<NewTestFile, Reason> {
    let profile = files.profile(source);
    if !profile.has(IMPORT_LINTER) {
        return Err(Obstacle::MissingLibrary.because("architecture tests need `import-linter`"));
    }
    let workspace = Workspace::of(files.layout());
    let module = |component: &String| {
        let package = profile.root.join(architecture.qualified(component, "/")).join("__init__.py");
        workspace.module_name(&package).filter(|_| files.source(&package).is_some())
    };
    let mut roots = Vec::new();
    let mut contracts = String::new();
    for rule in &architecture.rules {
        let forbidden = rule.forbidden.iter().filter_map(module).collect_vec();
        let Some(own) = module(&rule.component).filter(|_| !forbidden.is_empty()) else { continue };
        roots.extend(forbidden.iter().chain([&own]).map(|name| crate::root_of(name).to_owned()));
        contracts += &format!(
            "\n[importlinter:contract:{own}]\nname = {}\ntype = forbidden\nallow_indirect_imports = True\n\
             source_modules = {own}\nforbidden_modules =\n\t{}\n",
            rule.title(),
            forbidden.join("\n\t"),
        );
    }
    if roots.is_empty() {
        return Err(Obstacle::Unwritable.because("Import Linter needs an `__init__.py` in each package"));
    }
    let path = placement::named_file(files, source, "architecture");
    let style = Style::of(files, source, &path);
    let (import, head, margin, check) = match style.is_unittest {
        true => (
            "import unittest\n",
            "class ArchitectureTest(unittest.TestCase):\n\tdef {name}(self):",
            "\t\t",
            "self.assertEqual(status, 0)",
        ),
        false => ("", "def {name}():", "\t", "assert status == 0"),
    };
    let body = [
        "with tempfile.TemporaryDirectory() as folder:",
        "\tsettings = Path(folder, 'contracts.ini')",
        "\tsettings.write_text(CONTRACTS, encoding='utf-8')",
        "\tstatus = lint_imports(str(settings), no_cache=True)",
    ];
    let text = format!(
        "{}import tempfile\n{import}from pathlib import Path\n\nfrom importlinter.cli import lint_imports\n\n\
         CONTRACTS = \"\"\"\n[importlinter]\nroot_packages =\n\t{}\n{contracts}\"\"\"\n\n\n{}\n{}\n{margin}{check}\n",
        licence_header(&source.text, &COMMENTS),
        roots.iter().sorted().dedup().join("\n\t"),
        head.replace("{name}", &format!("{}_packages_keep_to_their_dependencies", style.test_prefix)),
        body.iter().map(|line| format!("{margin}{}\n", line.replace('\'', &style.quote.to_string()))).join(""),
    );
    Ok(NewTestFile { path, text, format: style.format })
}
