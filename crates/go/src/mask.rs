//! Rewrites valid Go that the grammar rejects into text of the same length that parses.

use lacuna_language::syntax::{MaskStage, Tokens};

use crate::COMMENTS;

pub fn mask(text: &str, stage: MaskStage) -> Option<String> {
    if stage == MaskStage::Always {
        return None;
    }
    let source = Tokens::of(text, &COMMENTS);
    let mut masked = text.as_bytes().to_vec();
    for (index, token) in source.all.iter().enumerate() {
        match (token.text, source.at(index + 1)) {
            // The grammar requires a type after `new` and `make`. Under another name, any expression parses.
            ("new" | "make", "(") if !is_type_literal_argument(&source, index + 2) => masked[token.start] = b'_',
            ("const" | "var", "(") => _ = end_last_spec(&source, index + 1, &mut masked),
            // The grammar allows only one label at the end of a block. A label named `_` has no effect, so it is
            // removed.
            ("_", ":") if source.at(index + 2) != "=" => masked[token.start..source.all[index + 1].end()].fill(b' '),
            ("if" | "switch", ";") => masked[source.all[index + 1].start] = b' ',
            // The type in a method expression such as `interface{ M() }.M` becomes one long name.
            ("struct" | "interface", "{") => {
                if let Some(dot) = source.after_group(index + 1).filter(|&after| source.at(after) == ".") {
                    masked[token.start..source.all[dot].start].fill(b'_');
                }
            }
            _ => {}
        }
    }
    String::from_utf8(masked).ok().filter(|masked| masked != text)
}

/// Whether the argument at `start` is a type that could not be read as an expression, such as `[]T` or `*chan T`.
fn is_type_literal_argument(source: &Tokens, start: usize) -> bool {
    let first = (start..).find(|&index| !matches!(source.at(index), "*" | "(" | "<" | "-")).unwrap_or(start);
    matches!(source.at(first), "[" | "map" | "chan" | "func" | "struct" | "interface")
        && after_type(source, start).is_some_and(|end| matches!(source.at(end), ")" | ","))
}

fn after_type(source: &Tokens, mut index: usize) -> Option<usize> {
    loop {
        index = match source.at(index) {
            "*" | "chan" | "<" | "-" | "map" => index + 1,
            "[" => source.after_group(index)?,
            "(" => return source.after_group(index),
            "struct" | "interface" => return source.after_group(index + 1),
            "func" => match source.after_group(index + 1)? {
                end if matches!(source.at(end), ")" | ",") => return Some(end),
                result => result,
            },
            _ if source.all.get(index)?.is_word() => {
                let end = if source.at(index + 1) == "." { index + 3 } else { index + 1 };
                return if source.at(end) == "[" { source.after_group(end) } else { Some(end) };
            }
            _ => return None,
        };
    }
}

/// Ends the last entry of a group such as `const ( a = 1 )`, after which the grammar requires a line end or a
/// semicolon. `opener` is the index of the group's `(`.
fn end_last_spec(source: &Tokens, opener: usize, masked: &mut [u8]) -> Option<()> {
    let closer = source.after_group(opener)? - 1;
    let last = source.all[closer - 1];
    let end = source.all[closer].start;
    let gap = &source.text[last.end()..end];
    if matches!(last.text, "(" | ";") || gap.contains('\n') {
        return None;
    }
    if gap.is_empty() {
        // There is no room for a semicolon. A single spec means the same without its parentheses.
        let start = source.all[opener].start;
        if !source.text[start..end].contains([';', '\n']) {
            (masked[start], masked[end]) = (b' ', b' ');
        }
    } else {
        masked[last.end()..end].fill(b' ');
        masked[last.end()] = b';';
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use crate::test_support::lower;
    use lacuna_language::ir_dump::body;

    fn statements(text: &str) -> String {
        body(&lower("a.go", &format!("package p\nfunc f(x int) {{\n{text}\n}}\n")), "f")
    }

    #[test]
    fn new_takes_an_expression() {
        assert_eq!(
            statements("new(42); new(g(x)); new(T{}); new([]int{1}); new(x); new(true); new(-x)"),
            "(Call new 42) (Call new (Call g $x)) (Call new (Composite (Type T))) \
             (Call new (Composite (Type) 1)) (Call new $x) (Call new Bool(true)) (Call new (Negate $x))"
        );
    }

    #[test]
    fn types_stay_types_beside_a_masked_call() {
        assert_eq!(
            statements("new(\"new(\"); new(*a.T); new(G[int]); make(map[K][]V, 1); new(func() error); make(<-chan T)"),
            "(Call new \"new(\") (Call new (Type T)) (Call new (Type G)) (Call make (Type) 1) \
             (Call new (Type)) (Call make (Type))"
        );
    }

    #[test]
    fn an_initializer_may_be_empty() {
        assert_eq!(statements("if ; x {}; switch ; x {}"), "(If $x (Block)) (Match $x)");
    }

    #[test]
    fn a_method_expression_may_start_with_a_type_literal() {
        assert_eq!(statements("g(interface{ M() }.M)"), "(Call g (Member M interface{ M() }))");
    }

    #[test]
    fn blank_labels_may_end_a_block() {
        assert_eq!(statements("a, _ := g()\n_:\n_:"), "(Let a (Call g))");
    }

    #[test]
    fn a_file_may_end_without_a_line_end() {
        assert_eq!(body(&lower("a.go", "package p\nconst a = 1"), ""), "(Let a 1)");
    }

    #[test]
    fn make_can_be_shadowed() {
        assert_eq!(statements("make := g; make(1, 2)"), "(Let make g) (Call $make 1 2)");
    }

    #[test]
    fn a_group_may_close_on_the_line_of_its_last_spec() {
        assert_eq!(statements("const ( a = iota; b ); var (c = 2)"), "(Let a 0) (Let b 1) (Let c 2)");
    }
}
