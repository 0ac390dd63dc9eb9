//! Evaluates build constraints, to find the tags that `go test` needs to build a file on this machine.
//!
//! A constraint is a `//go:build` line, or a suffix of the file's name such as `_windows_test.go`.

use std::iter::Peekable;

use itertools::Itertools;
use lacuna_ir::SourceFile;

const UNIX_SYSTEMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris";
const OTHER_SYSTEMS: &str = "js nacl plan9 wasip1 windows zos";
const ARCHITECTURES: &str = "386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 \
                             mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm";
/// Tags that only another compiler or another build of Go sets, and `ignore`, which by convention is never set.
const NEVER_SET: &str = "ignore gccgo tinygo boringcrypto msan asan";
/// At most this many of a constraint's custom tags are tried in combination, since each tag doubles the number of
/// combinations.
const MAX_TAGS: usize = 12;

/// The smallest set of tags with which the file is built, or `None` if no tags get it built on this machine.
pub fn needed_tags(file: &SourceFile) -> Option<Vec<&str>> {
    if !name_fits_this_machine(&file.path.file_name()?.to_string_lossy()) {
        return None;
    }
    let Some(constraint) = file.facts.code.build_constraint else { return Some(Vec::new()) };
    let tokens = tokens(constraint.as_str());
    let is_free = |token: &&str| token.starts_with(is_tag_character) && preset(token).is_none();
    let free = tokens.iter().copied().filter(is_free).sorted().dedup().take(MAX_TAGS);
    free.powerset().find(|chosen| any_of(&mut tokens.iter().copied().peekable(), chosen))
}

fn name_fits_this_machine(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    let parts = stem.strip_suffix("_test").unwrap_or(stem).split('_').skip(1).collect_vec();
    match parts[..] {
        [.., system, last] if is_system(system) && lists(ARCHITECTURES, last) => {
            system == this_system() && last == this_architecture()
        }
        [.., last] if is_system(last) => last == this_system(),
        [.., last] if lists(ARCHITECTURES, last) => last == this_architecture(),
        _ => true,
    }
}

/// Whether the Go toolchain sets a tag on this machine, or `None` for a custom tag that the user sets with `-tags`.
fn preset(tag: &str) -> Option<bool> {
    match tag {
        "unix" => Some(lists(UNIX_SYSTEMS, this_system())),
        "gc" | "cgo" => Some(true),
        _ if tag.starts_with("go1.") => Some(true),
        _ if tag.starts_with("goexperiment.") || lists(NEVER_SET, tag) => Some(false),
        _ if is_system(tag) => Some(tag == this_system()),
        _ if lists(ARCHITECTURES, tag) => Some(tag == this_architecture()),
        _ => None,
    }
}

fn is_system(word: &str) -> bool {
    lists(UNIX_SYSTEMS, word) || lists(OTHER_SYSTEMS, word)
}

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').contains(&word)
}

fn this_system() -> &'static str {
    match std::env::consts::OS {
        "macos" => "darwin",
        other => other,
    }
}

fn this_architecture() -> &'static str {
    match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "x86" => "386",
        "aarch64" => "arm64",
        "loongarch64" => "loong64",
        "powerpc64" if cfg!(target_endian = "little") => "ppc64le",
        "powerpc64" => "ppc64",
        other => other,
    }
}

fn is_tag_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = match first {
            _ if text.starts_with("&&") || text.starts_with("||") => 2,
            _ if is_tag_character(first) => text.find(|next| !is_tag_character(next)).unwrap_or(text.len()),
            _ => first.len_utf8(),
        };
        let (token, rest) = text.split_at(length);
        tokens.push(token);
        text = rest.trim_start();
    }
    // Go refuses a longer expression too, and this limit bounds the recursion of the evaluation.
    tokens.truncate(2000);
    tokens
}

fn any_of<'t>(tokens: &mut Peekable<impl Iterator<Item = &'t str>>, chosen: &[&str]) -> bool {
    let mut holds = all_of(tokens, chosen);
    while tokens.next_if_eq(&"||").is_some() {
        holds |= all_of(tokens, chosen);
    }
    holds
}

fn all_of<'t>(tokens: &mut Peekable<impl Iterator<Item = &'t str>>, chosen: &[&str]) -> bool {
    let mut holds = term(tokens, chosen);
    while tokens.next_if_eq(&"&&").is_some() {
        holds &= term(tokens, chosen);
    }
    holds
}

fn term<'t>(tokens: &mut Peekable<impl Iterator<Item = &'t str>>, chosen: &[&str]) -> bool {
    match tokens.next() {
        Some("!") => !term(tokens, chosen),
        Some("(") => {
            let holds = any_of(tokens, chosen);
            tokens.next();
            holds
        }
        Some(tag) => preset(tag).unwrap_or_else(|| chosen.contains(&tag)),
        // A malformed constraint is left for Go to report.
        None => true,
    }
}
