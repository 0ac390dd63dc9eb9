//! Adds the imports that a fix needs, and removes those that it leaves unused.

use itertools::Itertools;
use lacuna_ir::ImportKind;
use lacuna_ir::text::Span;
use lacuna_language::fixes::Patch;
use lacuna_language::syntax::{Token, Tokens, tokens};

use crate::java::COMMENTS;

/// Returns the name by which the file can refer to a type, and imports the type if possible. To keep new imports
/// sorted, ask for several types in the order of their paths.
pub fn class(patch: &mut Patch, package: &str, name: &str) -> String {
    if bind(patch, package, name, false) { name.into() } else { format!("{package}.{name}") }
}

/// Returns the name by which the file can call the static method `name` of the class `owner`. That is `Owner.name` if
/// the file imports the class and none of its members, and otherwise a static import is added if possible.
pub fn method(patch: &mut Patch, package: &str, owner: &str, name: &str) -> String {
    let path = format!("{package}.{owner}");
    let qualifies = home(patch, owner) == Some(package) && !patch.code.imports.iter().any(|import| import.from == path);
    if !qualifies && bind(patch, &path, name, true) {
        name.into()
    } else {
        format!("{}.{name}", class(patch, package, owner))
    }
}

/// Removes the import of each of these names that the edits so far leave unused.
pub fn prune(patch: &mut Patch, names: &[&str]) {
    let result = patch.result();
    for name in names.iter().filter(|name| tokens(&result, &COMMENTS).filter(|token| token.text == **name).count() == 1)
    {
        let is_it = |it: &Statement| it.keyword == "import" && it.path.rsplit('.').next() == Some(name);
        if let Some(statement) = statements(patch).into_iter().find(is_it) {
            patch.replace(patch.with_its_line(statement.span), "");
        }
    }
}

fn home<'a>(patch: &Patch<'a>, name: &str) -> Option<&'a str> {
    let binds = |kind: ImportKind| matches!(kind, ImportKind::Name { local, .. } if local == name);
    patch.code.imports.iter().find(|import| binds(import.kind)).map(|import| import.from.as_str())
}

/// Imports `name` from `from` if necessary. Returns false if the file already means something else by that name.
fn bind(patch: &mut Patch, from: &str, name: &str, is_static: bool) -> bool {
    let code = patch.code;
    if code.types.iter().map(|ty| ty.name).chain(code.functions.iter().map(|it| it.name)).any(|own| own == name) {
        return false;
    }
    if let Some(home) = home(patch, name) {
        return home == from;
    }
    if code.imports.iter().any(|import| import.kind == ImportKind::All && import.from == from) {
        return true;
    }
    if tokens(&patch.file.text, &COMMENTS).any(|token| token.text == name) {
        return false;
    }
    let keyword = if is_static { "import static" } else { "import" };
    let path = format!("{from}.{name}");
    let (line, all) = (format!("{keyword} {path};"), statements(patch));
    let peers = all.iter().filter(|it| it.keyword == "import" && it.is_static == is_static).collect_vec();
    match (peers.iter().rfind(|peer| peer.path < path), peers.first(), all.last()) {
        (Some(before), ..) => patch.insert(line_end(patch, before.span), format!("\n{line}")),
        (None, Some(first), _) if !patch.starts_line(first.span.start) || first.span.start == 0 => {
            patch.insert_above(first.span.start, &line);
        }
        // Insert at the end of the previous line, so that this edit does not touch one that removes the first import.
        (None, Some(first), _) => patch.insert(patch.with_its_line(first.span).start, format!("\n{line}")),
        (None, None, Some(last)) => patch.insert(line_end(patch, last.span), format!("\n\n{line}")),
        (None, None, None) => patch.insert(0, format!("{line}\n\n")),
    }
    true
}

/// The offset after a statement, and after any line comment that follows it.
fn line_end(patch: &Patch, statement: Span) -> u32 {
    let rest = patch.file.text[statement.end as usize..].lines().next().unwrap_or_default();
    statement.end + if rest.trim_start().starts_with("//") { rest.len() as u32 } else { 0 }
}

struct Statement<'a> {
    /// The statement's keyword, `package` or `import`.
    keyword: &'a str,
    is_static: bool,
    path: String,
    span: Span,
}

fn statements<'a>(patch: &Patch<'a>) -> Vec<Statement<'a>> {
    let tokens = Tokens::of(&patch.file.text, &COMMENTS);
    let header = tokens.all.split_inclusive(|token| token.text == ";");
    let header = header.take_while(|words| words.len() > 2 && matches!(words[0].text, "package" | "import"));
    let statement = |words: &[Token<'a>]| {
        let is_static = words[1].text == "static";
        let last = words.len() - 1;
        let path = words[1 + usize::from(is_static)..last].iter().map(|word| word.text).collect();
        Statement { keyword: words[0].text, is_static, path, span: Span::new(words[0].start, words[last].end()) }
    };
    header.map(statement).collect()
}
