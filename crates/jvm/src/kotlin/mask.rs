//! Valid Kotlin that the grammar rejects or misreads, rewritten in place. Lowering reads the unmasked text.

use lacuna_language::syntax::{MaskStage, Tokens};

use crate::java::COMMENTS;

/// The deepest nesting of strings that is parsed. The grammar's scanner aborts the process at about five times this.
const MAX_NESTED_STRINGS: usize = 100;

pub fn mask(text: &str, stage: MaskStage) -> Option<String> {
    let mut masked = text.as_bytes().to_vec();
    match stage {
        MaskStage::Always => {
            if text.lines().any(|line| line.starts_with([' ', '\t']) && line.trim_start().starts_with('(')) {
                end_statements(&Tokens::of(text, &COMMENTS), &mut masked);
            }
            if text.matches("${").count() > MAX_NESTED_STRINGS {
                flatten_strings(&mut masked);
            }
        }
        MaskStage::AfterError => hide_unknown_syntax(&Tokens::of(text, &COMMENTS), &mut masked),
    }
    String::from_utf8(masked).ok().filter(|masked| masked != text)
}

/// Inserts a semicolon before a parenthesis that starts a line. Kotlin starts a statement there, but the grammar reads
/// arguments for the previous line.
fn end_statements(source: &Tokens, masked: &mut [u8]) {
    let mut open: Vec<usize> = Vec::new();
    let mut last_closed = 0;
    for (index, token) in source.all.iter().enumerate() {
        if token.text == "(" && open.last().is_some_and(|&opener| source.at(opener) == "{") {
            let before = source.all[index - 1];
            let gap = &source.text[before.end()..token.start];
            let ends_value = match before.text {
                ")" => last_closed == 0 || !matches!(source.at(last_closed - 1), "if" | "while" | "for"),
                "}" | "]" => true,
                "!" => source.at(index - 2) == "!",
                "else" | "do" | "in" | "is" | "constructor" | "if" | "while" | "for" | "when" | "catch" => false,
                _ if index > 1 && matches!(source.at(index - 2), "class" | "fun") => false,
                text => before.is_word() || text.ends_with(['"', '\'']),
            };
            if ends_value && gap.contains('\n') && gap.ends_with([' ', '\t']) {
                masked[token.start - 1] = b';';
            }
        }
        match token.text {
            "(" | "[" | "{" => open.push(index),
            ")" | "]" | "}" => last_closed = open.pop().unwrap_or_default(),
            _ => {}
        }
    }
}

/// Blanks the rest of the source from where its strings nest too deeply.
fn flatten_strings(masked: &mut [u8]) {
    // For each open string, the number of open braces of a `${…}` in it. Zero means the string's plain text.
    let mut strings: Vec<usize> = Vec::new();
    let mut at = 0;
    while at < masked.len() {
        match (&masked[at..], strings.last_mut()) {
            ([b'\\', ..], _) | ([b'\'', b'"', b'\'', ..], None | Some(1..)) => at += 1,
            ([b'"', ..], Some(0)) => drop(strings.pop()),
            ([b'"', ..], _) => strings.push(0),
            ([b'$', b'{', ..], Some(braces @ 0)) => (*braces, at) = (1, at + 1),
            ([b'{', ..], Some(braces @ 1..)) => *braces += 1,
            ([b'}', ..], Some(braces @ 1..)) => *braces -= 1,
            _ => {}
        }
        if strings.len() > MAX_NESTED_STRINGS {
            return masked[at..].fill(b' ');
        }
        at += 1;
    }
}

fn hide_unknown_syntax(source: &Tokens, masked: &mut [u8]) {
    for (index, token) in source.all.iter().enumerate() {
        let before = index.checked_sub(1).map_or("", |before| source.at(before));
        let blank = |end: usize| {
            source.all[index..end].iter().for_each(|token| masked[token.start..token.end()].fill(b' '));
        };
        match token.text {
            "context" if !matches!(before, "." | "fun") => after_context(source, index + 1).into_iter().for_each(blank),
            "all" if before == "@" && source.at(index + 1) == ":" => {
                masked[token.start..token.end()].copy_from_slice(b"get");
            }
            // The grammar requires a line end after the last member of a class.
            "}" if source.text[..token.start].ends_with(' ') => masked[token.start - 1] = b'\n',
            _ => {}
        }
    }
}

/// The token index after the context parameters `(name: Type)` or `(Type)`, whose `(` is at `opener`. `None` if the
/// parentheses are the arguments of a call of a function named `context`.
fn after_context(source: &Tokens, opener: usize) -> Option<usize> {
    let end = source.after_group(opener).filter(|_| source.at(opener) == "(")?;
    let starts_function_type = source.at(end) == "(" && source.after_group(end).is_some_and(|it| source.at(it) == "-");
    let declares =
        starts_function_type || source.at(opener + 2) == ":" || source.at(opener + 1).starts_with(char::is_uppercase);
    (declares && !matches!(source.at(end), "{" | "." | "")).then_some(end)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::test_support::lower;
    use lacuna_language::ir_dump::body;

    use lacuna_language::syntax::Parser;

    fn statements(text: &str) -> String {
        body(&lower("A.kt", &format!("fun f() {{\n{text}\n}}")), "f")
    }

    #[test]
    fn a_parenthesis_starts_a_statement() {
        assert_eq!(statements("  a()\n  (b + 1).c()"), "(Call a) (Call (Member c (Add b 1)))");
        assert_eq!(statements("  if (a)\n    (b + 1).c()"), "(If a (Block (Call (Member c (Add b 1)))))");
        assert_eq!(
            statements("when {\n  (a || b) -> 1\n  (c || d) -> 2\n}"),
            "(Match (Arm (Or a b) (Block 1)) (Arm (Or c d) (Block 2)))"
        );
    }

    #[test]
    fn context_parameters_are_passed_over() {
        let text =
            "class A {\n context(log: Log, _: B<C>)\n fun f(g: context(Log) () -> Unit) { context(X) { g() } }\n}";
        assert_eq!(body(&lower("A.kt", text), "f"), "(Call context X (Function (Return (Call $g))))");
        assert_eq!(body(&lower("A.kt", "fun f(g: context(a.b.Log) () -> Unit) { g() }"), "f"), "(Call $g)");
    }

    #[test]
    fn a_class_may_stand_on_one_line() {
        let code = lower("A.kt", "class A(@all:B val c: Int) { fun f() { g(\" }\") } }");
        assert_eq!(body(&code, "f"), "(Call g \" }\")");
    }

    #[test]
    fn strings_that_nest_deeply_are_a_syntax_error() {
        for level in ["\"${", "\"}${", "\"\"\"${"] {
            let text = format!("val a = {}1{}", level.repeat(700), "}\"".repeat(700));
            let file = crate::test_support::parse(&mut Parser::default(), Path::new("A.kt"), text.into()).unwrap();
            assert!(file.facts.code.has_syntax_error);
        }
    }
}
