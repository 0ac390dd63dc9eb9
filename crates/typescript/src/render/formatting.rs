//! Detects how a project formats its code, from the settings of Prettier or Biome, or else from its files.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_ir::SourceFile;
use lacuna_language::profile::manifests_above;
use lacuna_language::render::{Format, Wrapping, most_frequent, quoted, unicode_escape};
use lacuna_language::writer::Files;
use regex::Regex;
use serde_json::Value;

use super::printer::Printer;
use super::runner::depends_on;

const DEFAULT_WIDTH: usize = 100;
const PRETTIER_WIDTH: usize = 80;

static WIDTH_SETTING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\b(?:printWidth|lineWidth)["']?\s*[:=]\s*(\d+)"#).expect("a valid pattern"));

static COMMA_SETTING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\btrailingCommas?["']?\s*[:=]\s*["']?(all|es5|none)"#).expect("a valid pattern"));

static SEMICOLON_SETTING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\bsemi["']?\s*[:=]\s*(true|false)"#).expect("a valid pattern"));

/// Prettier's `singleQuote`, or Biome's `quoteStyle`.
static QUOTE_SETTING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\b(?:singleQuote|quoteStyle)["']?\s*[:=]\s*["']?(true|false|single|double)"#)
        .expect("a valid pattern")
});

static ARROW_SETTING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\barrowParens["']?\s*[:=]\s*["']?(avoid|always)"#).expect("a valid pattern"));

static ONE_PARAMETER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\((\w+)\) =>").expect("a valid pattern"));

/// The columns that Prettier counts for a tab.
const TAB_WIDTH: usize = 2;

pub struct Formatting {
    pub format: Format,
    pub wrapping: Wrapping,
    /// What follows the last item of an object or an array that spans lines: a comma, or nothing.
    pub trailing_in_literals: &'static str,
    pub semicolon: &'static str,
    pub quote: char,
    /// Whether the first of two casts stands in brackets, as Prettier wrote it in version 1.
    pub brackets_casts: bool,
    /// Whether the only parameter of an arrow function stands in brackets.
    brackets_parameter: bool,
}

impl Formatting {
    /// Detects the formatting for the file at `path`, which need not exist. `samples` are the files to imitate, the best
    /// first.
    pub fn of(files: &dyn Files, path: &Path, packages: &[Value], samples: &[&SourceFile]) -> Self {
        let manifests = manifests_above(files.layout(), path);
        let has = |name| packages.iter().any(|package| depends_on(package, name));
        let setting =
            |pattern: &Regex| manifests.iter().find_map(|(_, text)| Some(pattern.captures(text)?.get(1)?.as_str()));
        let format = Format::of(files, path, samples, "  ");
        let set_width = manifests.iter().find_map(|(_, text)| WIDTH_SETTING.captures(text)?[1].parse().ok());
        // A shared ESLint configuration may bring Prettier, which then shows only in a script.
        let runs_prettier = packages.iter().any(|package| package["scripts"].to_string().contains("prettier "));
        let usual_width =
            if has("prettier") || runs_prettier || has("@biomejs/biome") { PRETTIER_WIDTH } else { DEFAULT_WIDTH };
        let set_commas = setting(&COMMA_SETTING);
        // Prettier's default was `es5` until version 3.
        let version = packages.iter().find_map(|package| package["devDependencies"]["prettier"].as_str());
        let major = version.and_then(|version| version.chars().find(char::is_ascii_digit));
        let set_commas =
            set_commas.or(major.and_then(|major| (major > '1').then_some(if major == '2' { "es5" } else { "all" })));
        let set_commas = set_commas.or((runs_prettier && major.is_none()).then_some("all"));
        let set_quote =
            setting(&QUOTE_SETTING).map(|quote| if matches!(quote, "true" | "single") { '\'' } else { '"' });
        let ends_statements = setting(&SEMICOLON_SETTING).map(|semi| semi == "true");
        let ends_statements = ends_statements.or_else(|| samples.iter().find_map(|file| has_semicolons(&file.text)));
        let trailing = |settings: &[&str], closers: &[&str]| {
            let is_set = set_commas.map(|setting| settings.contains(&setting));
            let is_usual = is_set.or_else(|| samples.iter().find_map(|file| has_trailing_commas(&file.text, closers)));
            if is_usual == Some(false) { "" } else { "," }
        };
        Formatting {
            wrapping: Wrapping {
                width: set_width.or(format.width).unwrap_or(usual_width),
                trailing: Some(trailing(&["all"], &[")"])),
            },
            trailing_in_literals: trailing(&["all", "es5"], &["}", "]"]),
            semicolon: if ends_statements.unwrap_or(true) { ";" } else { "" },
            quote: set_quote.or_else(|| samples.iter().find_map(|file| quote_of(file))).unwrap_or('\''),
            brackets_casts: major == Some('1'),
            brackets_parameter: setting(&ARROW_SETTING).map_or(major != Some('1'), |arrows| arrows == "always"),
            format,
        }
    }

    /// The start of an arrow function that takes one parameter without a type.
    pub fn arrow_from(&self, parameter: &str) -> String {
        if self.brackets_parameter { format!("({parameter}) =>") } else { format!("{parameter} =>") }
    }

    /// Renders a string literal. Like formatters, this switches to the other quote where that saves an escape.
    pub fn text(&self, text: &str) -> String {
        let other = if self.quote == '"' { '\'' } else { '"' };
        let quote = if text.matches(self.quote).count() > text.matches(other).count() { other } else { self.quote };
        quoted(text, quote, unicode_escape)
    }

    /// The printer for code whose levels of indentation take `level` columns.
    pub fn printer(&self, level: usize) -> Printer {
        let trailing = self.wrapping.trailing.unwrap_or_default();
        Printer { width: self.wrapping.width, level, trailing, trailing_in_literals: self.trailing_in_literals }
    }

    /// Formats a whole file. The template has single quotes, semicolons, tabs and one statement on a line. Each of its
    /// `{{names}}` is replaced by that name's code, which is not searched for further names.
    pub fn fill(&self, template: &str, values: &[(&str, &str)]) -> String {
        let styled = template.replace('\'', &self.quote.to_string()).replace(";\n", &format!("{}\n", self.semicolon));
        let styled = ONE_PARAMETER.replace_all(&styled, self.arrow_from("${1}"));
        let fill_start = |piece: &str| {
            let known =
                values.iter().find_map(|(name, code)| Some((code, piece.strip_prefix(name)?.strip_prefix("}}")?)));
            known.map_or(piece.into(), |(code, rest)| format!("{code}{rest}"))
        };
        let level = if self.format.indent == "\t" { TAB_WIDTH } else { self.format.indent.len() };
        self.printer(level).format(&styled.split("{{").map(fill_start).join(""), 0)
    }
}

/// Whether most lists that end on a line of their own with one of `closers` have a comma after their last item, or
/// `None` if the text has no such list.
fn has_trailing_commas(text: &str, closers: &[&str]) -> Option<bool> {
    let pairs = text.lines().map(str::trim).tuple_windows();
    let last_lines = pairs.filter(|(_, next)| closers.iter().any(|closer| next.starts_with(closer))).map(|pair| pair.0);
    // A closing brace also ends a block, so only a line with a key counts there.
    let is_item =
        |line: &&str| closers.contains(&")") || (line.contains(": ") && !line.ends_with([';', '{', '}', ')']));
    most_frequent(last_lines.filter(is_item).map(|line| line.ends_with(',')))
}

fn has_semicolons(text: &str) -> Option<bool> {
    let lines = || text.lines().map(str::trim).filter(|line| !line.starts_with(['/', '*', '@']));
    let is_statement = |line: &&str| {
        ["import ", "return ", "throw ", "const ", "expect(", "})"].iter().any(|start| line.starts_with(start))
    };
    let ended = lines().filter(is_statement).filter(|line| !line.ends_with(['{', '(', '[', ',', '=', '>']));
    let (with, without): (Vec<_>, Vec<_>) = ended.partition(|line| line.ends_with(';'));
    (with.len() != without.len()).then_some(with.len() > without.len())
}

fn quote_of(file: &SourceFile) -> Option<char> {
    let starts = file.facts.spans.nodes.iter().filter_map(|&span| file.slice(span).chars().next());
    let (single, double): (Vec<_>, Vec<_>) =
        starts.filter(|first| "'\"".contains(*first)).partition(|&quote| quote == '\'');
    let of_import = || file.text.split_once(" from ")?.1.chars().next().filter(|first| "'\"".contains(*first));
    if single.len() == double.len() { of_import() } else { Some(if single.len() > double.len() { '\'' } else { '"' }) }
}
