//! Finds the suites of a test file, and picks the one that should hold a function's new tests.

use std::sync::LazyLock;

use lacuna_ir::text::Span;
use lacuna_ir::{FileIr, FuncId, Node, NodeId, Parent, SourceFile};
use lacuna_language::render::file_stem;
use regex::Regex;

/// Matches set-up that may change what the function under test does.
static MOCKING_SET_UP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"spyOn|\.mock|\.stub|[fF]akeTimers").expect("a valid pattern"));

/// An existing suite for new tests. `end` is the offset of its closing brace. `names` counts the parts of the tested
/// function's name that the titles of this suite and those around it already state: for `Cart.add`, 1 inside
/// `describe("Cart")` and 2 inside `describe("Cart.add")`.
pub struct MatchingSuite {
    pub end: u32,
    pub names: usize,
}

struct Suite<'f> {
    title: &'f str,
    body: FuncId,
}

/// The title and the other arguments of each plain call of one of these functions.
fn declarations<'c>(code: &'c FileIr, functions: &'c [&str]) -> impl Iterator<Item = (NodeId, &'c [NodeId])> {
    code.nodes().iter().filter_map(move |node| {
        let Node::Call { callee, args } = node else { return None };
        let is_wanted = matches!(code[*callee], Node::Name { name, .. } if functions.contains(&name.as_str()));
        args.split_first().filter(|_| is_wanted).map(|(title, rest)| (*title, rest))
    })
}

pub fn titles(file: &SourceFile) -> Vec<&str> {
    let code = &file.facts.code;
    declarations(code, &["it", "test"]).filter_map(|(title, _)| code[title].as_text()).collect()
}

fn suites(file: &SourceFile) -> impl Iterator<Item = Suite<'_>> {
    let code = &file.facts.code;
    declarations(code, &["describe"]).filter_map(|(title, rest)| {
        let &[callback] = rest else { return None };
        let Node::Function(body) = code[callback] else { return None };
        let title = code[title].as_text().unwrap_or(file.slice(file.facts.spans[title]).trim_end_matches(".name"));
        file.slice(file.facts.spans[callback]).ends_with('}').then_some(Suite { title, body })
    })
}

/// The offset of the closing brace of the suite with exactly this title.
pub fn end_of_suite(file: &SourceFile, title: &str) -> Option<u32> {
    let suite = suites(file).find(|suite| suite.title == title)?;
    Some(file.facts.spans[file.facts.code.site(suite.body)?].end - 1)
}

/// The offset of the closing brace of the suite whose callback is at `scope`. `None` if the scope is the whole file.
pub fn end_of_scope(file: &SourceFile, scope: Span) -> Option<u32> {
    let suite = suites(file).find(|suite| file.facts.spans[suite.body].whole == scope)?;
    Some(file.facts.spans[file.facts.code.site(suite.body)?].end - 1)
}

/// The offset of the closing brace of a suite directly inside `scope` that has this title and no set-up of its own.
pub fn plain_suite_in(file: &SourceFile, scope: Span, title: &str) -> Option<u32> {
    let (code, spans) = (&file.facts.code, &file.facts.spans);
    let is_inside =
        |suite: &Suite| matches!(code[suite.body].parent, Parent::Function(outer) if spans[outer].whole == scope);
    let has_only_tests = |suite: &Suite| {
        let mut statements = code.statements(suite.body).iter().map(|&statement| file.slice(spans[statement]));
        statements.all(|text| text.starts_with("it(") || text.starts_with("test("))
    };
    let suite =
        suites(file).filter(is_inside).filter(has_only_tests).find(|suite| letters(suite.title) == letters(title))?;
    Some(spans[code.site(suite.body)?].end - 1)
}

pub fn has_nested_suites(file: &SourceFile) -> bool {
    suites(file).any(|suite| file.facts.code[suite.body].parent != Parent::TOP_LEVEL)
}

/// The innermost suite of the test file `file` that is named after the function under test, its class, or its module
/// `source`. `subject` is `[function]` or `[Class, method]`, and `code` is the text of the new tests. A suite is
/// skipped if it declares a name that `code` uses, or sets up mocks or fake timers. `None` if no suite fits.
pub fn suite_for(file: &SourceFile, source: &SourceFile, subject: &[&str], code: &str) -> Option<MatchingSuite> {
    let module = file_stem(&source.path);
    // In `price.ts`, a suite titled `price` belongs to the function of that name, if there is one.
    let is_module = |title: &str| {
        letters(title) == letters(module)
            && !source.facts.code.globals.iter().any(|it| letters(&it.0) == letters(title))
    };
    let (mut found, mut scope) = (None::<MatchingSuite>, Parent::TOP_LEVEL);
    loop {
        let named = found.as_ref().map_or(0, |found| found.names);
        let names_of = |title: &str| {
            let counts = (named + 1..=subject.len()).rev();
            let mut fitting = counts.filter(|&count| {
                [0, named].iter().any(|&from| letters(title) == letters(&subject[from..count].concat()))
            });
            fitting.next().or((found.is_none() && is_module(title)).then_some(0))
        };
        let inner =
            suites(file).filter(|suite| file.facts.code[suite.body].parent == scope && is_neutral(file, suite, code));
        let Some((names, suite)) =
            inner.filter_map(|suite| Some((names_of(suite.title)?, suite))).max_by_key(|it| it.0)
        else {
            return found;
        };
        let end = file.facts.spans[file.facts.code.site(suite.body)?].end - 1;
        (found, scope) = (Some(MatchingSuite { end, names }), Parent::Function(suite.body));
    }
}

fn is_neutral(file: &SourceFile, suite: &Suite, code: &str) -> bool {
    let facts = &file.facts.code;
    let scope = Parent::Function(suite.body);
    let variables = facts.vars.iter().filter(|var| var.parent == scope).map(|var| var.name);
    let functions = facts.functions.iter().filter(|function| function.parent == scope).map(|function| function.name);
    let types = facts.types.iter().filter(|ty| ty.parent == scope).map(|ty| ty.name);
    let is_word = |next: char| next.is_alphanumeric() || "_$.".contains(next);
    let outside_texts = || code.split(['\'', '"']).step_by(2).flat_map(|part| part.split(|next| !is_word(next)));
    let is_used = |name: &str| !name.is_empty() && outside_texts().any(|path| path.split('.').next() == Some(name));
    let statements = facts.statements(suite.body).iter().map(|&statement| file.slice(file.facts.spans[statement]));
    let mut set_up = statements.filter(|text| !["it", "test", "describe"].iter().any(|start| text.starts_with(start)));
    !variables.chain(functions).chain(types).any(|name| is_used(&name))
        && !set_up.any(|text| MOCKING_SET_UP.is_match(text))
}

/// Normalises a title, so that `Cart#add()` and `cart.add` are equal.
fn letters(title: &str) -> String {
    title.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
