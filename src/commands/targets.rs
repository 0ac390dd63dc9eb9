//! What a `TARGET` argument stands for: a folder, a file, `FILE::symbol`, or a bare symbol.

use std::path::{self, Path, PathBuf};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use lacuna_engine::workspace;
use lacuna_ir::{Role, SourceFile, Target};

use super::project::{Load, Project, locate};
use super::wording::{NOT_A_SOURCE_FILE, Skipped};

/// A project, and the parts of its production code that the arguments name.
pub struct Selection {
    pub project: Project,
    pub targets: Vec<Target>,
    pub skipped: Vec<Skipped>,
}

struct Argument<'a> {
    /// The file or folder, or None for a bare symbol, which is looked for in the whole workspace of the current folder.
    path: Option<PathBuf>,
    symbol: Option<&'a str>,
}

impl Selection {
    pub fn load(arguments: &[String]) -> Result<Self> {
        Self::load_with(&Project::load, arguments)
    }

    /// Like [`Selection::load`], but an argument may also name a test file.
    pub fn load_with_tests(arguments: &[String]) -> Result<Self> {
        Self::select(&Project::load, arguments, true)
    }

    pub fn load_with(load: Load, arguments: &[String]) -> Result<Self> {
        Self::select(load, arguments, false)
    }

    fn select(load: Load, arguments: &[String], takes_tests: bool) -> Result<Self> {
        let arguments: Vec<_> = arguments.iter().map(|text| Argument::parse(text)).try_collect()?;
        let here = locate(Path::new("."))?;
        let paths = arguments.iter().map(|argument| argument.path.as_ref().unwrap_or(&here).clone()).collect_vec();
        let project = load(&paths)?;
        let (mut targets, mut skipped) = (Vec::new(), Vec::new());
        for Argument { path, symbol } in arguments {
            let is_test = |file: &Path| takes_tests && project.snapshot.role(file).is_some_and(Role::is_test_code);
            let files = match path {
                Some(file) if is_test(&file) => Vec::from_iter(project.snapshot.file(&file).map(|file| &**file)),
                Some(file) if !file.is_dir() => vec![production_file(&project, &file)?],
                folder => production_files(&project, folder.unwrap_or_else(|| workspace::root_of(&here, &here))),
            };
            if let Some(name) = symbol {
                targets.extend(find_symbol(&project, &files, name)?);
                continue;
            }
            for file in files {
                match &file.skipped {
                    Some(reason) => skipped.push(Skipped { path: project.show(&file.path), reason: reason.clone() }),
                    None => targets.push(Target { path: file.path.clone(), symbol: None }),
                }
            }
        }
        targets.sort_by(|a, b| (&a.path, a.symbol).cmp(&(&b.path, b.symbol)));
        // A whole file sorts before its symbols, and makes them redundant.
        targets.dedup_by(|next, kept| next == kept || (next.path == kept.path && kept.symbol.is_none()));
        skipped.sort();
        skipped.dedup();
        Ok(Self { project, targets, skipped })
    }
}

impl<'a> Argument<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let looks_like_path = text.contains(path::is_separator) || workspace::is_relevant(Path::new(text));
        let (path, symbol) = match text.rsplit_once("::") {
            _ if Path::new(text).exists() => (Some(text), None),
            Some((file, symbol)) => (Some(file), Some(symbol)),
            None if looks_like_path => (Some(text), None),
            None => (None, Some(text)),
        };
        ensure!(path != Some("") && symbol != Some(""), "`{text}` is not a folder, a file, FILE::symbol or a symbol");
        Ok(Self { path: path.map(|path| locate(Path::new(path))).transpose()?, symbol })
    }
}

fn production_file<'a>(project: &'a Project, path: &Path) -> Result<&'a SourceFile> {
    let shown = project.show(path);
    let (Some(file), Some(role)) = (project.snapshot.file(path), project.snapshot.role(path)) else {
        bail!("{shown} is {NOT_A_SOURCE_FILE}");
    };
    ensure!(!role.is_test_code(), "{shown} is test code; name the code to be tested instead");
    ensure!(role == Role::Production, "{shown} is generated, vendored or part of the build, so it gets no tests");
    if let Some(reason) = &file.skipped {
        bail!("{shown} was skipped: {reason}");
    }
    Ok(file)
}

fn production_files(project: &Project, folder: PathBuf) -> Vec<&SourceFile> {
    let files = project.files_in(&[folder]).into_iter().map(|file| &**file);
    files.filter(|file| project.snapshot.role(&file.path) == Some(Role::Production)).collect()
}

/// Finds the one declaration of this name, with its overloads. An ambiguous name is an error.
fn find_symbol(project: &Project, files: &[&SourceFile], name: &str) -> Result<Vec<Target>> {
    let mut found = Vec::new();
    for file in files {
        let targets = project.snapshot.targets_named(&file.path, name);
        found.extend(targets.into_iter().map(|target| (method_name(file, &target).unwrap_or(name.into()), target)));
    }
    // A top-level function wins over a method of the same name in its file, because only the method can be named as
    // `Type.method`.
    if found.iter().map(|(_, target)| &target.path).all_equal() && found.iter().any(|(full, _)| full == name) {
        found.retain(|(full, _)| full == name);
    }
    let spellings = found.iter().map(|(full, target)| format!("{}::{full}", project.show(&target.path)));
    match (spellings.unique().collect_vec().as_slice(), files) {
        ([_], _) => Ok(found.into_iter().map(|(_, target)| target).collect()),
        ([], [file]) => bail!("no function or type `{name}` in {}", project.show(&file.path)),
        ([], _) => bail!("no file or folder `{name}`, and no function or type of that name in production code"),
        (several, _) => bail!("`{name}` is ambiguous; name one of these:\n  {}", several.join("\n  ")),
    }
}

/// The target's name as `Type.method`, or its plain name if it is a top-level function. Returns `None` if the target is
/// a type.
fn method_name(file: &SourceFile, target: &Target) -> Option<String> {
    let (code, spans) = (&file.facts.code, &file.facts.spans);
    let is_type = code.type_ids().any(|id| Some(spans[id].name) == target.symbol);
    let function = code.function_ids().find(|&id| Some(spans[id].name) == target.symbol);
    function.filter(|_| !is_type).map(|id| code.qualified_name(id).to_string())
}
