//! `cargo bench -- FOLDER [PART…]` measures the real binary on a workspace, against a program that only reads and
//! parses the same files. `docs/results.md` describes the rows.

mod batch;
mod client;
mod floor;
mod growth;
mod process;
mod typing;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Parser, ValueEnum};

#[derive(Parser)]
struct Arguments {
    /// The workspace
    #[arg(default_value = "tests/samples")]
    folder: PathBuf,
    /// What to measure, if not all
    parts: Vec<Part>,
    /// Act as the baseline: read and parse the files, then exit
    #[arg(long, hide = true)]
    floor: bool,
    /// Ignored; cargo passes this flag
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// `check` and a server's start, with and without the cache
    Batch,
    /// Keystrokes and code actions
    Typing,
    /// Memory over 10,000 edits
    Endurance,
    /// Synthetic projects, at one size and at ten times that size
    Growth,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let folder = dunce::canonicalize(&arguments.folder)?;
    if arguments.floor {
        return floor::run(&folder);
    }
    let copy = tempfile::Builder::new().prefix("workspace").tempdir()?;
    copy_workspace(&folder, copy.path())?;
    let folder = dunce::canonicalize(copy.path())?;
    let cache = tempfile::tempdir()?;
    let lacuna = process::Lacuna { cache: cache.path() };
    let files = floor::Source::all(&folder)?;
    for part in
        Part::value_variants().iter().filter(|part| arguments.parts.is_empty() || arguments.parts.contains(part))
    {
        match part {
            Part::Batch => batch::run(lacuna, &folder, &files)?,
            Part::Typing => typing::run(lacuna, &folder, &files)?,
            Part::Endurance => typing::endure(lacuna, &folder, &files)?,
            Part::Growth => growth::run(lacuna)?,
        }
        println!();
    }
    Ok(())
}

/// Copies the files that git does not ignore, since some measurements change them.
fn copy_workspace(from: &Path, to: &Path) -> Result<()> {
    let mut walk = ignore::WalkBuilder::new(from);
    walk.require_git(false).parents(false).hidden(false);
    for entry in walk.filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != "node_modules").build() {
        let path = entry?.into_path();
        let target = to.join(path.strip_prefix(from)?);
        if path.is_dir() {
            fs::create_dir_all(target)?;
        } else if path.is_file() {
            fs::write(target, fs::read(path)?)?;
        }
    }
    Ok(())
}
