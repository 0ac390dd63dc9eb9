//! Rewrites valid code that the grammar misreads or rejects. Names and literals are always taken from the original
//! text, so a rewrite that lands in a string or a comment changes nothing.

use std::ops::Range;
use std::sync::LazyLock;

use lacuna_language::syntax::MaskStage;
use regex::Regex;

/// Longer type arguments are not masked, which keeps the search for brackets linear.
const MAX_TYPE_BYTES: usize = 4000;

/// Bytes to overwrite, and the text that is repeated over them.
type Patch = (Range<usize>, &'static str);

/// A pattern, and the text that is repeated over whatever the pattern's first group matches. `STRING` in the pattern
/// stands for a plain string literal.
struct Rewrite(Regex, &'static str);

impl Rewrite {
    fn new(pattern: &str, fill: &'static str) -> Self {
        let pattern = pattern.replace("STRING", r#"(?:'[^'"`\\\n]*'|"[^'"`\\\n]*")"#).replace(r"\b", r"(?-u:\b)");
        Rewrite(Regex::new(&pattern).expect("a valid pattern"), fill)
    }

    fn patches(&self, text: &str) -> impl Iterator<Item = Patch> {
        self.0.captures_iter(text).filter_map(|found| Some((found.get(1)?.range(), self.1)))
    }
}

/// Masks `typeof import("x")`, which among type arguments the grammar reads as a comparison with a call.
static MODULE_TYPE: LazyLock<Rewrite> = LazyLock::new(|| Rewrite::new(r"typeof\s+(import\(\s*STRING\s*\))", "_"));

static REJECTED: LazyLock<Vec<Rewrite>> = LazyLock::new(|| {
    vec![
        // `export type * from "x"`
        Rewrite::new(r"\bexport\s+(type)\s*\*", " "),
        // `export * from "x" with { type: "json" }`
        Rewrite::new(r"\bfrom\s*STRING[ \t]*((?:with|assert)\s*\{(?:\s*(?:\w+|STRING)\s*:\s*STRING,?)+\s*\})", " "),
        // `export import a = require("x")`
        Rewrite::new(r"\b(export)\s+import\s+(?:type\s+)?\w+\s*=\s*require\b", " "),
        // `import defer * as a from "x"`
        Rewrite::new(r"\bimport\s+(defer)\s*\*", " "),
        // `import source a from "x"`, `import.defer("x")`
        Rewrite::new(r"\bimport\s+(source)\s+\w+\s+from\b", " "),
        Rewrite::new(r"\bimport(\.defer|\.source)\(", " "),
        // `@decorator<T>()`, `f<T>?.()`, `f<<T>() => T>()`
        Rewrite::new(r"@[\w.]+(<[\w.,|\[\] ]+>)\(", " "),
        Rewrite::new(r"\w(<[\w.,|\[\] ]+>)\?\.\(", " "),
        Rewrite::new(r"\w<(<\w+(?: extends [\w.|\[\] ]+)?>)\(", " "),
        // `interface A<in T, out U>`
        Rewrite::new(r"[<,](?:\s|//.*\n|/\*.*?\*/)*(in\s+out|in|out)\s+[A-Z_]", " "),
        // `import("x").A<B>`, `import("x").A[]`
        Rewrite::new(r"\b(import\(\s*STRING\s*\))\s*\.\s*(?:[A-Z]|\w+\.[A-Z]|default\b)", "_"),
        // `using a: T = b` and `for (using a of b)`, with or without `await`
        Rewrite::new(r"\b(await)\s+using[ \t]+\w+(?::|\s+of\b)", " "),
        Rewrite::new(r"\b(using)[ \t]+\w+(?::|\s+of\b)", "const"),
        // Modifiers that the grammar knows only in some combinations.
        Rewrite::new(r"\b(?:static|abstract|override)[ \t]+(accessor)[ \t]+[#\w]", " "),
        Rewrite::new(r"\babstract[ \t]+(override)[ \t]+\w", " "),
        Rewrite::new(r"\b(static)[ \t]+(?:readonly[ \t]+)?\[\w+:", " "),
        Rewrite::new(r"\bstatic[ \t]+(declare)[ \t]+\w", " "),
        // Keywords as the names of properties, of a tuple's elements and of variables.
        Rewrite::new(
            r"[\n{\[(,;][ \t]*(abstract|accessor|in|instanceof|any|boolean|number|object|string|symbol)\??:",
            "_",
        ),
        Rewrite::new(r"\b(abstract|using)[ \t]*[=.]", "_"),
        // An ampersand that starts no entity: in a JSX attribute, in the text before a closing tag, or in `P&L: {sum}`.
        Rewrite::new(r#"\s[\w-]+="([^"`\\\n]*&[^"`\\\n]*)""#, "_"),
        Rewrite::new(r#"[>}]([^<>{}'"`/\\]*&[^<>{}'"`/\\]*)</"#, "_"),
        Rewrite::new(r"(?m)^[ \t]*[A-Z][\w ]*(&)[A-Z][\w :]*\{", "_"),
    ]
});

pub fn mask(text: &str, stage: MaskStage) -> Option<String> {
    let patches: Vec<Patch> = match stage {
        MaskStage::Always => MODULE_TYPE.patches(text).chain(tag_type_arguments(text)).collect(),
        MaskStage::AfterError => {
            REJECTED.iter().flat_map(|rewrite| rewrite.patches(text)).chain(signature_separators(text)).collect()
        }
    };
    if patches.is_empty() {
        return None;
    }
    let mut masked = text.as_bytes().to_vec();
    for (range, fill) in patches {
        masked[range].iter_mut().zip(fill.bytes().cycle()).for_each(|(byte, fill)| *byte = fill);
    }
    String::from_utf8(masked).ok()
}

/// Blanks the `<T>` of ``tag<T>`…` ``.
fn tag_type_arguments(text: &str) -> impl Iterator<Item = Patch> {
    text.match_indices(">`").filter_map(|(close, _)| {
        let open = close - bracket_distance(text[..=close].bytes().rev(), b'>', b'<')?;
        let inside = &text[open + 1..close];
        // Rule out markup, and anything whose removal would change where a string or a template ends.
        let is_type = !inside.replace("=>", "").contains(['`', '\\', '$', '='])
            && !inside.starts_with('/')
            && !inside.ends_with('/')
            && [['\'', '\''], ['"', '"'], ['{', '}'], ['(', ')']]
                .iter()
                .all(|pair| inside.matches(pair).count() % 2 == 0);
        let follows_tag = text[..open].ends_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | ')'));
        let ahead = &text[close..text.floor_char_boundary(close + MAX_TYPE_BYTES)];
        let is_closed = || ahead.contains(&format!("</{inside}>"));
        (follows_tag && is_type && !is_closed()).then_some((open..close + 1, " "))
    })
}

/// Puts a semicolon before each line that starts with `<T>(`, if the code before that line ends a type. Such a line is
/// a generic call signature, which the grammar would otherwise read as the previous type's arguments.
fn signature_separators(text: &str) -> Vec<Patch> {
    let mut patches = Vec::new();
    let mut offset = 0;
    let mut previous = "";
    for line in text.split_inclusive('\n') {
        let code = line.trim_start_matches([' ', '\t']);
        let start = offset + line.len() - code.len();
        if start > offset && code.starts_with('<') && ends_type(previous) {
            let close = bracket_distance(text[start..].bytes(), b'<', b'>');
            if close.is_some_and(|close| text[start + close + 1..].trim_start().starts_with('(')) {
                patches.push((start - 1..start, ";"));
            }
        }
        if !(code.trim_end().is_empty() || code.starts_with(['/', '*'])) {
            previous = code.split(" //").next().unwrap_or(code).trim_end();
        }
        offset += line.len();
    }
    patches
}

fn ends_type(line: &str) -> bool {
    let last_word = line.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    line.ends_with(|c: char| c.is_alphanumeric() || ">])}'\"`_".contains(c))
        && !line.ends_with("=>")
        && !matches!(last_word, "extends" | "as" | "satisfies" | "new" | "async" | "default")
}

/// The distance in bytes from the bracket `first`, with which `bytes` starts, to its `matching` bracket. To search
/// backwards, pass the bytes in reverse. `None` if there is no match within [`MAX_TYPE_BYTES`]. The `>` of `=>` is not
/// a bracket.
fn bracket_distance(bytes: impl Iterator<Item = u8>, first: u8, matching: u8) -> Option<usize> {
    let mut bytes = bytes.take(MAX_TYPE_BYTES).enumerate().peekable();
    let mut depth = 0;
    let mut last = 0;
    while let Some((distance, byte)) = bytes.next() {
        let before = if first == b'<' { last } else { bytes.peek().map_or(0, |&(_, byte)| byte) };
        last = byte;
        if (before, byte) != (b'=', b'>') {
            depth += i32::from(byte == first) - i32::from(byte == matching);
        }
        if depth == 0 {
            return (distance > 0).then_some(distance);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use crate::test_support::lower;
    use lacuna_language::ir_dump::body;

    #[test]
    fn valid_syntax_that_the_grammar_rejects_parses() {
        for text in [
            "export type * from 'x'",
            "export type * as n from 'x'",
            "export { a } from 'x' with { type: 'json' }",
            "export import a = require('x')",
            "import defer * as a from 'x'",
            "import source a from 'x'; import.defer('y'); import.source('z')",
            "export * from 'x' with { 'type': 'json', b: 'c' }",
            "export import type A = require('x')",
            "class A { @a<B, C[]>() m() {}\n static declare b: C }",
            "g<string>?.(); g<<T>() => T>()",
            "interface A<\n  /** one */\n  out T, // two\n  in U\n> {}",
            "interface A<in T, out U, in out V> {}",
            "interface A {\r\n\t<T>(a: T): B<T> // one\r\n\r\n\t/** two */\r\n\t<T extends () => void>(): T\r\n}",
            "type A = import('x').B<C>[]",
            "await using a: T = b(); for (using c of d) {}",
            "abstract class A { static accessor x = 1; abstract override y: T; static [key: string]: B }",
            "interface A {\n  abstract: B\n  in: C\n}",
            "type A = (any: B) => [string: C, symbol?: D]",
            "const using = 1; using.a",
        ] {
            assert_eq!(lower("a.ts", &format!("{text}\nfunction f() {{ g() }}")).globals.last().unwrap().0, "f");
        }
    }

    #[test]
    fn masked_text_keeps_its_meaning() {
        let code = lower("a.tsx", r#"function f() { <a href="?b&c=d">R&D</a>; g({ in: h && i }) }"#);
        let link = r#"(Call <jsx> "a" (Composite (Entry "href" "?b&c=d") (Entry "children" "R&D")))"#;
        assert_eq!(body(&code, "f"), format!(r#"{link} (Call g (Composite (Entry "in" (And h i))))"#));
    }

    #[test]
    fn type_arguments_are_not_comparisons() {
        let code = lower("a.ts", "function f() { it.each<{ a: 'b'; c: () => D<E> }>`x`(n) }");
        assert_eq!(body(&code, "f"), r#"(Call (Call (Member each it) (Template "x")) n)"#);
        let code = lower("a.ts", "async function f() { await vi.importActual<typeof import('x')>('x') }");
        assert_eq!(body(&code, "f"), r#"(Await (Call (Instantiate (Member importActual vi)) "x"))"#);
    }

    #[test]
    fn markup_is_not_a_type_argument() {
        let code = lower("a.tsx", "function f() { `a<${b}>`; <p>see<b>`c`</b></p> }");
        let bold = r#"(Call <jsx> "b" (Composite (Entry "children" "`c`")))"#;
        let paragraph = format!(r#"(Call <jsx> "p" (Composite (Entry "children" (Composite "see" {bold}))))"#);
        assert_eq!(body(&code, "f"), format!(r#"(Template "a<" b ">") {paragraph}"#));
    }
}
