//! Projects and random edits for the seeded tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use fastrand::Rng;
use itertools::Itertools;
use regex::Regex;

use crate::testing::invariants::{Files, unpack};

static FUNCTION_NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+\(").unwrap());

/// The number of rounds to run: `usual`, unless `LACUNA_ROUNDS` sets another.
pub fn rounds(usual: usize) -> usize {
    std::env::var("LACUNA_ROUNDS").map_or(usual, |count| count.parse().unwrap())
}

/// Makes a random edit: deletes a line, copies a line, or replaces one of the file's names with another.
pub fn edit(text: &str, random: &mut Rng) -> String {
    let mut lines = text.lines().map(str::to_owned).collect_vec();
    let is_balanced = |line: &String| line.matches(['{', '(']).count() == line.matches(['}', ')']).count();
    let balanced = lines.iter().positions(|line| is_balanced(line) && line.contains('(')).collect_vec();
    let any = random.usize(..lines.len().max(1));
    let mut pick = || random.choice(&balanced).copied().filter(|_| random.u8(..8) > 0).unwrap_or(any);
    let one = pick();
    let other = pick();
    match random.u8(..4) {
        _ if lines.is_empty() => {}
        0 => drop(lines.remove(one)),
        1 => lines.insert(one, lines[other].clone()),
        2 => {
            let names = FUNCTION_NAME.find_iter(text).collect_vec();
            if let (Some(old), Some(new)) = (random.choice(&names), random.choice(&names)) {
                return [&text[..old.start()], new.as_str(), &text[old.end()..]].concat();
            }
        }
        _ => {
            let words = |line: &str| line.split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect_vec();
            let mut word_of =
                |line: &str| random.choice(words(line).into_iter().filter(|it| !it.is_empty()).collect_vec());
            if let (Some(old), Some(new)) = (word_of(&lines[one]), word_of(&lines[other])) {
                lines[one] = lines[one].replacen(&old, &new, 1);
            }
        }
    }
    lines.join("\n")
}

/// The projects of the cases in some folders of `tests/cases`, by name.
pub fn cases(kinds: &[&str]) -> Vec<(String, Files)> {
    let folders = kinds.iter().map(|kind| Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(kind));
    let paths = folders.flat_map(ignore::Walk::new).map(|entry| entry.unwrap().into_path());
    let read = |path: PathBuf| (path.display().to_string(), unpack(&fs::read_to_string(&path).unwrap()));
    paths.filter(|path| path.is_file()).sorted().map(read).collect()
}
