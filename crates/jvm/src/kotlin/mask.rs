//! Valid Kotlin that the grammar rejects or misreads, rewritten in place. Lowering reads the unmasked text.

use lacuna_language::syntax::{MaskStage, Tokens};

use crate::java::COMMENTS;

/// The deepest nesting of strings that is parsed. The grammar's scanner aborts the process at about five times this.
const MAX_NESTED_STRINGS: usize = 100;

/// How many tokens may stand between `class` and `constructor`.
const MAX_CLASS_HEAD: usize = 64;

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
    // For each closing bracket, the index of its opener.
    let mut openers = vec![0_usize; source.all.len()];
    for (index, token) in source.all.iter().enumerate() {
        if token.text == "(" && open.last().is_some_and(|&opener| source.at(opener) == "{") {
            let gap = &source.text[source.all[index - 1].end()..token.start];
            if gap.contains('\n') && gap.ends_with([' ', '\t']) {
                // An annotation on the statement would take the parenthesis for its arguments, and is left out.
                let name = if source.at(index - 1) == ")" { openers[index - 1].saturating_sub(1) } else { index - 1 };
                let start = name.checked_sub(1).filter(|&sign| starts_annotation(source, sign)).unwrap_or(index);
                source.all[start..index].iter().for_each(|token| masked[token.start..token.end()].fill(b' '));
                if ends_value(source, start - 1, &openers) {
                    // After a comment or a blank line, the grammar may end the statement itself and reject a semicolon.
                    let end = source.all[start - 1].end();
                    masked[if masked[end].is_ascii_whitespace() { end } else { token.start - 1 }] = b';';
                }
            }
        }
        match token.text {
            "(" | "[" | "{" => open.push(index),
            ")" | "]" | "}" => openers[index] = open.pop().unwrap_or_default(),
            _ => {}
        }
    }
}

/// Whether a token is the `@` of an annotation, and not that of a label such as `return@outer`.
fn starts_annotation(source: &Tokens, index: usize) -> bool {
    source.at(index) == "@" && source.text[..source.all[index].start].ends_with(char::is_whitespace)
}

/// Whether an expression may end with the token at `index`.
fn ends_value(source: &Tokens, index: usize, openers: &[usize]) -> bool {
    const PREFIXES: &[&str] = &["as", "break", "continue", "else", "in", "is", "return", "throw", "val", "var"];
    let before = index.checked_sub(1).map(|before| source.all[before]);
    let is_operand = |at: usize| match source.at(at) {
        ")" => openers[at] == 0 || !matches!(source.at(openers[at] - 1), "if" | "while" | "for"),
        "}" | "]" => true,
        "!" => at > 0 && source.at(at - 1) == "!",
        "else" | "do" | "in" | "is" | "constructor" | "if" | "while" | "for" | "when" | "catch" => false,
        text => source.all[at].is_word() || text.ends_with(['"', '\'']),
    };
    // A word right after an operand is an infix function, such as `or` or `shouldBe`. After another infix function, it is
    // that function's operand.
    let is_on_one_line = |at: usize| !source.text[source.all[at - 1].end()..source.all[at].start].contains('\n');
    let follows_operand = |&at: &usize| {
        source.all[at].is_word() && is_on_one_line(at) && is_operand(at - 1) && !PREFIXES.contains(&source.at(at - 1))
    };
    let is_infix = (1..=index).rev().take_while(follows_operand).count() % 2 == 1;
    is_operand(index) && !is_infix && !before.is_some_and(|it| matches!(it.text, "class" | "fun"))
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

/// Puts a primary constructor with modifiers on the line of its class's name, where the grammar needs it. `keyword` is
/// the index of `class`.
fn join_constructor(source: &Tokens, keyword: usize, masked: &mut [u8]) {
    let head = (keyword + 1..source.all.len()).take(MAX_CLASS_HEAD);
    let mut head = head.take_while(|&at| !matches!(source.at(at), "{" | "}" | "(" | "class" | "fun" | "val" | "var"));
    let Some(end) = head.find(|&at| source.at(at) == "constructor") else { return };
    source.all[keyword..=end].windows(2).for_each(|pair| masked[pair[0].end()..pair[1].start].fill(b' '));
}

fn hide_unknown_syntax(source: &Tokens, masked: &mut [u8]) {
    // The grammar's scanner takes a NUL in a string for the end of the file.
    masked.iter_mut().filter(|byte| **byte == 0).for_each(|byte| *byte = b' ');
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
            "@" => after_type_annotation(source, index).into_iter().for_each(blank),
            // An annotation's default may be an empty array.
            "[" if before == "=" && source.at(index + 1) == "]" => {
                masked[token.start] = b'_';
                masked[source.all[index + 1].start] = b' ';
            }
            // At the start of a statement, the `(a)` of `(a)(b)` or `(a).b` is taken for a parameter list or a type.
            "(" if matches!(before, "{" | ";")
                && source.at(index + 2) == ")"
                && matches!(source.at(index + 3), "(" | ".") =>
            {
                masked[token.start] = b' ';
                masked[source.all[index + 2].start] = b' ';
            }
            // A parameter whose name is also a modifier, as in `vararg data: Row`.
            "data" | "value" | "inner" | "annotation" if before == "vararg" => masked[token.start] = b'_',
            "class" if before != ":" => join_constructor(source, index, masked),
            // The grammar requires a line end after the last member of a class.
            "}" if source.text[..token.start].ends_with(' ') => masked[token.start - 1] = b'\n',
            _ => {}
        }
    }
}

/// The token index after an annotation on a function type, as in `@Composable () -> Unit`, whose `@` is at `sign`. The
/// grammar takes the type's parameters for the annotation's arguments.
fn after_type_annotation(source: &Tokens, sign: usize) -> Option<usize> {
    let name = source.all.get(sign + 1).filter(|name| name.is_word())?;
    let end = source.after_group(sign + 2).filter(|_| source.at(sign + 2) == "(")?;
    let is_apart = source.all[sign + 2].start > name.end();
    let is_arrow = |at: usize| source.at(at) == "-" && source.at(at + 1) == ">";
    // A nullable function type stands in parentheses: `@Composable (() -> Unit)?`.
    (is_apart && (is_arrow(end) || (sign + 2..end).any(is_arrow))).then_some(sign + 2)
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
    fn a_parenthesis_continues_an_infix_call() {
        assert_eq!(statements("  a or\n    (b)"), statements("  a or b"));
        assert_eq!(statements("  val c = a or b\n  (d).e()"), statements("  val c = a or b; d.e()"));
        assert_eq!(statements("  a()\n  @Suppress(\"X\")\n  (b).c()"), "(Call a) (Call (Member c b))");
    }

    #[test]
    fn valid_code_that_the_grammar_rejects_has_no_syntax_error() {
        for text in [
            "fun f(a: @Composable () -> Unit, b: @Composable (() -> Unit)? = null) {}",
            "actual class A<T>\n// Why.\nactual constructor(val b: Int) : B() {\n}",
            "annotation class A(val b: Array<String> = [])",
            "class A(vararg data: Int) : B()",
            "val a = b.let { (c)(it) }",
            "fun f() {\n  a()\n  // Why.\n  (b as C).d()\n}",
        ] {
            let file = crate::test_support::parse(&mut Parser::default(), Path::new("A.kt"), text.into()).unwrap();
            assert!(!file.facts.code.has_syntax_error, "{text}");
        }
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
