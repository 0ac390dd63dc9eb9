//! Measures the wall-clock time that a user waits in the editor. No edit is saved to disk.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use itertools::Itertools;
use regex::Regex;
use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::client::{Client, uri};
use crate::floor::Source;
use crate::process::Lacuna;

const LINES: usize = 2000;
/// How many statements are typed in a file, and at how many places actions are asked for.
const PLACES: usize = 6;

static TEST_PATH: LazyLock<Regex> = LazyLock::new(|| regex(r"(_test|\.test|\.spec|Tests?)\.\w+$"));
static STATEMENT: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"^[ \t]+(\w+ :?= |(const|val|final \w+|\w+) \w+ = )?\w+[.(][\w .,()"']*\);?$"#));
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| regex(r"^[\w \t]*\b(func|fun|function|void|class) \w+"));

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

pub fn run(lacuna: Lacuna, folder: &Path, files: &[Source]) -> Result<()> {
    println!("Medians and 95th percentiles, as multiples of one full parse of the file.");
    println!(
        "{:<64} lines  parse    statement     renaming       moving      listing     a method      a class",
        "file"
    );
    let mut client = Client::start(lacuna, folder)?;
    for file in subjects(files.iter()) {
        let parse = file.parse_time()?;
        let ratio = |times: Vec<Duration>| {
            let ranks = [50, 95].into_iter().filter_map(|rank| percentile(&times, rank));
            ranks.map(|time| format!("{:.1}", time.div_duration_f64(parse))).join(" / ")
        };
        let mut document = Document::open(&mut client, &file.path)?;
        let statements = ratio(document.type_statements()?);
        let renaming = ratio(document.rename()?);
        let moving = ratio(document.move_a_copy(&file.path)?);
        let [listing, method, class] = document.ask_for_actions()?.map(ratio);
        let name = file.path.strip_prefix(folder)?.display().to_string();
        let parse = format!("{parse:.0?}");
        println!(
            "{name:<64} {:>5} {parse:>6} {statements:>12} {renaming:>12} {moving:>12} {listing:>12} {method:>12} {class:>12}",
            file.lines
        );
        document.close()?;
    }

    let Some(part) = tenth(folder, files) else { return client.stop().map(drop) };
    let mut alone = Client::start(lacuna, &part)?;
    let mut small = Vec::new();
    let mut large = Vec::new();
    for file in subjects(files.iter().filter(|file| file.path.starts_with(&part))) {
        for (client, times) in [(&mut alone, &mut small), (&mut client, &mut large)] {
            let mut document = Document::open(client, &file.path)?;
            times.extend(document.type_statements()?);
            document.close()?;
        }
    }
    if let Some((small, large)) = percentile(&small, 95).zip(percentile(&large, 95)) {
        let name = part.strip_prefix(folder)?.display();
        let ratio = large.div_duration_f64(small);
        println!("Typing in {name}: {small:.1?} when it is alone, {large:.1?} in the whole: {ratio:.2} ×.");
    }
    alone.stop().and(client.stop()).map(drop)
}

pub fn endure(lacuna: Lacuna, folder: &Path, files: &[Source]) -> Result<()> {
    let file = subjects(files.iter()).into_iter().next().context("there is no file to edit")?;
    for wanted in [1_000, 10_000] {
        let mut client = Client::start(lacuna, folder)?;
        let mut document = Document::open(&mut client, &file.path)?;
        while document.version < wanted {
            let edits = document.type_statements()?.len() + document.rename()?.len();
            anyhow::ensure!(edits > 0, "there is nothing to type in {}", file.path.display());
        }
        println!("The server's peak memory after {wanted} edits: {:.0} MB", client.stop()?.megabytes);
    }
    Ok(())
}

/// For each language, the source file and the test file that come closest to [`LINES`].
fn subjects<'a>(files: impl Iterator<Item = &'a Source>) -> Vec<&'a Source> {
    let kind = |file: &&'a Source| (file.path.extension(), TEST_PATH.is_match(&file.path.to_string_lossy()));
    let is_typed =
        |file: &&Source| ["go", "java", "kt", "ts"].iter().any(|&it| file.path.extension() == Some(it.as_ref()));
    let has_statements = |file: &&Source| {
        fs::read_to_string(&file.path).is_ok_and(|text| text.lines().any(|line| STATEMENT.is_match(line)))
    };
    let by_size = files.filter(is_typed).sorted_by_key(|file| file.lines.abs_diff(LINES));
    by_size.filter(has_statements).unique_by(kind).sorted_by_key(kind).collect()
}

/// The folder at the top that comes closest to a tenth of the workspace.
fn tenth(folder: &Path, files: &[Source]) -> Option<PathBuf> {
    let top = |file: &Source| Some((folder.join(file.path.strip_prefix(folder).ok()?.iter().next()?), file.lines));
    let sizes = files.iter().filter_map(top).into_grouping_map().sum();
    let total: usize = sizes.values().sum();
    let folders = sizes.into_iter().filter(|(path, _)| path.is_dir());
    folders.min_by_key(|(_, lines)| lines.abs_diff(total / 10)).map(|(path, _)| path)
}

fn percentile(times: &[Duration], rank: usize) -> Option<Duration> {
    times.iter().copied().sorted().nth((times.len() * rank).div_ceil(100).checked_sub(1)?)
}

pub struct Document<'a> {
    client: &'a mut Client,
    uri: Url,
    text: String,
    version: usize,
}

impl<'a> Document<'a> {
    pub fn open(client: &'a mut Client, path: &Path) -> Result<Self> {
        let mut document = Document { client, uri: uri(path)?, text: fs::read_to_string(path)?, version: 0 };
        let item = json!({ "uri": document.uri, "languageId": "", "version": 0, "text": document.text });
        document.client.notify("textDocument/didOpen", json!({ "textDocument": item }))?;
        document.await_diagnostics().map(|()| document)
    }

    fn close(self) -> Result<()> {
        self.client.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri } }))
    }

    /// Evenly spaced lines that match a pattern, with their line numbers.
    fn places(&self, pattern: &Regex) -> Vec<(usize, String)> {
        let all = self.text.lines().enumerate().filter(|(_, line)| line.is_ascii() && pattern.is_match(line));
        let all = all.map(|(number, line)| (number, line.to_owned())).collect_vec();
        let step = all.len().div_ceil(PLACES).max(1);
        all.into_iter().step_by(step).collect()
    }

    /// Types a statement again below itself, key by key, and deletes it.
    fn type_statements(&mut self) -> Result<Vec<Duration>> {
        let mut times = Vec::new();
        for (number, statement) in self.places(&STATEMENT) {
            let line = number + 1;
            let indentation = statement.len() - statement.trim_start().len();
            times.push(self.edit((line, 0), (line, 0), "\n")?);
            let mut length = 0;
            for typed in (indentation + 1..=statement.len()).map(|end| with_closers(&statement[..end])) {
                times.push(self.edit((line, 0), (line, length), &typed)?);
                length = typed.len();
            }
            times.push(self.edit((line, 0), (line + 1, 0), "")?);
        }
        Ok(times)
    }

    /// Adds letters to the name of a function or class, and deletes them.
    fn rename(&mut self) -> Result<Vec<Duration>> {
        let mut times = Vec::new();
        for (line, text) in self.places(&DECLARATION) {
            let end = DECLARATION.find(&text).map_or(0, |found| found.end());
            for letter in ["o", "w", "T"] {
                times.push(self.edit((line, end), (line, end), letter)?);
            }
            times.push(self.edit((line, end), (line, end + 3), "")?);
        }
        Ok(times)
    }

    /// Puts a copy of the file beside it, moves that, and deletes it. Each time is until the server has caught up.
    fn move_a_copy(&mut self, path: &Path) -> Result<Vec<Duration>> {
        let beside =
            |start: &str| path.with_file_name(format!("{start}{}", path.file_name().unwrap_or_default().display()));
        let (first, second) = (beside("A"), beside("Z"));
        let mut times = Vec::new();
        for _ in 0..3 {
            fs::copy(path, &first)?;
            times.push(self.tell_of(&[&first])?);
            fs::rename(&first, &second)?;
            times.push(self.tell_of(&[&first, &second])?);
            fs::remove_file(&second)?;
            times.push(self.tell_of(&[&second])?);
        }
        Ok(times)
    }

    /// Makes the server read files again, and waits until this document's findings take them into account. Closing a
    /// document does that in order, whereas the watcher's events are handled in the background.
    fn tell_of(&mut self, paths: &[&Path]) -> Result<Duration> {
        // An earlier change may still be on its way through the loader.
        std::thread::sleep(Duration::from_millis(400));
        let start = Instant::now();
        for path in paths {
            let item = json!({ "uri": uri(path)?, "languageId": "", "version": 0, "text": "" });
            self.client.notify("textDocument/didOpen", json!({ "textDocument": item }))?;
            self.client.notify("textDocument/didClose", json!({ "textDocument": { "uri": item["uri"] } }))?;
        }
        self.edit((0, 0), (0, 0), "")?;
        Ok(start.elapsed())
    }

    /// The times to list the actions at a place, to resolve each that writes tests for a method, and each that does so
    /// for a class.
    fn ask_for_actions(&mut self) -> Result<[Vec<Duration>; 3]> {
        let [mut listing, mut methods, mut classes]: [Vec<Duration>; 3] = Default::default();
        for (line, text) in [self.places(&STATEMENT), self.places(&DECLARATION)].concat() {
            let at = range((line, text.len()), (line, text.len()));
            let params = json!({ "textDocument": { "uri": self.uri }, "range": at, "context": { "diagnostics": [] } });
            let start = Instant::now();
            let actions = self.client.ask("textDocument/codeAction", params)?;
            listing.push(start.elapsed());
            for action in actions.as_array().into_iter().flatten().filter(|action| action.get("data").is_some()) {
                let start = Instant::now();
                self.client.ask("codeAction/resolve", action.clone())?;
                let time = start.elapsed();
                let symbol = action["title"].as_str().and_then(|title| title.rsplit(['`', '.']).nth(1));
                let is_class = symbol.is_some_and(|name| self.declares_type(name));
                if is_class { classes.push(time) } else { methods.push(time) }
            }
        }
        Ok([listing, methods, classes])
    }

    fn declares_type(&self, name: &str) -> bool {
        regex(&format!(r"\b(class|enum|interface|object|record|type) {}\b", regex::escape(name))).is_match(&self.text)
    }

    fn edit(&mut self, from: (usize, usize), to: (usize, usize), text: &str) -> Result<Duration> {
        self.version += 1;
        let document = json!({ "uri": self.uri, "version": self.version });
        let changes = json!([{ "range": range(from, to), "text": text }]);
        let start = Instant::now();
        self.client.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }))?;
        self.await_diagnostics().map(|()| start.elapsed())
    }

    fn await_diagnostics(&mut self) -> Result<()> {
        let is_fresh = |params: &Value| params["uri"] == self.uri.as_str() && params["version"] == self.version;
        self.client.await_message(|message| is_fresh(&message["params"])).map(drop)
    }
}

fn range(from: (usize, usize), to: (usize, usize)) -> Value {
    json!({ "start": { "line": from.0, "character": from.1 }, "end": { "line": to.0, "character": to.1 } })
}

/// Adds the closing brackets and quotes that an editor would insert for the typed text.
fn with_closers(typed: &str) -> String {
    let mut open = Vec::new();
    for letter in typed.chars() {
        match letter {
            _ if open.last() == Some(&letter) => drop(open.pop()),
            '(' => open.push(')'),
            '"' | '\'' => open.push(letter),
            _ => {}
        }
    }
    typed.chars().chain(open.into_iter().rev()).collect()
}
