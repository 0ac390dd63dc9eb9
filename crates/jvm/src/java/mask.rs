//! Valid Java that the grammar rejects, rewritten in place so that it parses. Lowering reads the unmasked text.

use std::ops::Range;

use lacuna_language::syntax::{MaskStage, Tokens};

use crate::java::COMMENTS;

pub fn mask(text: &str, stage: MaskStage) -> Option<String> {
    if stage == MaskStage::Always {
        return None;
    }
    let source = Tokens::of(text, &COMMENTS);
    let mut masker = Masker { source: &source, masked: text.as_bytes().to_vec() };
    for (index, token) in source.all.iter().enumerate() {
        let before = index.checked_sub(1).map_or("", |before| source.at(before));
        match token.text {
            "module" if before == "import" && source.is_word(index + 1) => masker.blank(index..index + 1),
            // The grammar rejects `this(…)` and `super(…)` after other statements, but accepts them under another name.
            "this" | "super" if matches!(before, ";" | "}" | ".") && source.at(index + 1) == "(" => {
                masker.join(index..index + 1);
            }
            "@" => {
                let end = after_modifiers(&source, index);
                if (end..end + 3).all(|dot| source.at(dot) == ".") {
                    masker.blank(index..end);
                }
            }
            "case" => masker.labels(index + 1),
            "instanceof" => masker.pattern(index + 1),
            _ => {}
        }
    }
    String::from_utf8(masker.masked).ok().filter(|masked| masked != text)
}

struct Masker<'s> {
    source: &'s Tokens<'s>,
    masked: Vec<u8>,
}

impl Masker<'_> {
    fn blank(&mut self, tokens: Range<usize>) {
        for token in &self.source.all[tokens] {
            self.masked[token.start..token.end()].fill(b' ');
        }
    }

    /// Turns a range of tokens into one identifier.
    fn join(&mut self, tokens: Range<usize>) {
        self.masked[self.source.all[tokens.start].start..self.source.all[tokens.end - 1].end()].fill(b'$');
    }

    /// Masks the labels of a `case`, which start at the token index `first`. The grammar rejects a list of patterns but
    /// accepts a list of names, so each pattern in a list becomes a name. Nothing is lost, because Java allows such
    /// patterns to declare no variables.
    fn labels(&mut self, first: usize) {
        let source = self.source;
        let pattern_at = |start| Some(start..after_pattern(source, start)?);
        let next = |last: &Range<usize>| pattern_at(last.end + 1).filter(|_| source.at(last.end) == ",");
        let patterns: Vec<_> = std::iter::successors(pattern_at(first), next).collect();
        if patterns.len() < 2 {
            return self.pattern(first);
        }
        for pattern in patterns {
            let name = after_modifiers(source, pattern.start);
            self.blank(pattern.start..name);
            self.join(name..pattern.end);
        }
    }

    /// Masks the modifiers and qualified record names in a pattern, which the grammar does not know.
    fn pattern(&mut self, mut index: usize) {
        let Some(end) = after_pattern(self.source, index) else { return };
        while index < end {
            let name = after_modifiers(self.source, index);
            self.blank(index..name);
            let after = after_name(self.source, name).unwrap_or(name + 1);
            if after > name + 1 && self.source.at(after) == "(" {
                self.join(name..after);
            }
            index = after;
        }
    }
}

/// The index after a qualified name such as `a.b.C`.
fn after_name(source: &Tokens, start: usize) -> Option<usize> {
    let last = (start..).step_by(2).find(|&word| source.at(word + 1) != "." || !source.is_word(word + 2))?;
    source.is_word(start).then_some(last + 1)
}

/// The index after any annotations and `final`.
fn after_modifiers(source: &Tokens, mut index: usize) -> usize {
    loop {
        index = match (source.at(index), after_name(source, index + 1)) {
            ("final", _) => index + 1,
            ("@", Some(end)) if source.at(end) == "(" => source.after_group(end).unwrap_or(end),
            ("@", Some(end)) => end,
            _ => return index,
        };
    }
}

/// The index after a pattern, or `None` if a constant or a bare type starts at `start`.
fn after_pattern(source: &Tokens, start: usize) -> Option<usize> {
    let mut index = after_name(source, after_modifiers(source, start))?;
    let mut depth = 0;
    loop {
        match source.at(index) {
            "<" => depth += 1,
            ">" if depth > 0 => depth -= 1,
            "[" | "]" => {}
            "," | "." | "?" if depth > 0 => {}
            "(" if depth == 0 => return source.after_group(index),
            _ if !source.is_word(index) => return None,
            _ if depth == 0 => return Some(index + 1),
            _ => {}
        }
        index += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::lower;
    use lacuna_language::ir_dump::body;

    use lacuna_ir::*;

    fn method(statements: &str) -> FileIr {
        lower("A.java", &format!("class A {{ void f(Object x) {{ {statements} }} }}"))
    }

    fn type_of(code: &FileIr, is_wanted: impl Fn(&Var) -> bool) -> Option<TypeRef> {
        code.vars.iter().find(|var| is_wanted(var))?.ty.clone()
    }

    #[test]
    fn varargs_may_be_annotated() {
        let code = lower("A.java", "class A { void f(@Kept T @a.B @C(\")\") ... xs) {} }");
        assert_eq!(code.vars[0].ty, Some(TypeRef::List(TypeRef::named(sym("T")).into())));
        assert_eq!((code.vars[0].modifiers, code.vars[0].annotations.len()), (Modifiers::VARIADIC, 1));
    }

    #[test]
    fn a_record_pattern_keeps_its_qualified_type() {
        let code = method("switch (x) { case Shape . Circle(geo.Point(var r, _)) when a.b(r) -> g(r); }");
        assert_eq!(
            body(&code, "f"),
            "(Match $x (Arm (Guarded (Type Circle) (Call (Member b a) $r)) (Block (Call g $r))))"
        );
        let path = [sym("Shape"), sym("Circle")].into();
        assert_eq!(type_of(&code, |var| var.name.is_empty()), Some(TypeRef::Named { path, args: Box::default() }));
        assert_eq!(
            body(&method("if (x instanceof Shape.Circle(final int r) && a.b(r)) {}"), "f"),
            "(If (And (Is $x (Type Circle)) (Call (Member b a) $r)) (Block))"
        );
    }

    #[test]
    fn a_label_may_list_patterns() {
        let code =
            method("switch (x) { case A _, b.B<K, ?> _, C(_, D _) -> {} case final E e -> g(e); case F, G -> {} }");
        assert_eq!(
            body(&code, "f"),
            "(Match $x (Arm (Type A) (Type B) (Type C) (Block)) (Arm (Type E) (Block (Call g $e))) (Arm F G (Block)))"
        );
    }

    #[test]
    fn statements_may_precede_a_constructor_call() {
        let constructor = |text| body(&lower("A.java", &format!("class A {{ A(int x) {{ {text} }} }}")), "A");
        assert_eq!(constructor("g(); super(x);"), "(Call g) (Call (Super) $x)");
        assert_eq!(constructor("if (a) {} this(x, 1);"), "(If a (Block)) (Call (This) $x 1)");
    }

    #[test]
    fn a_module_may_be_imported() {
        let code = lower("A.java", "import module java.sql; import module.Thing; class A {}");
        let imports: Vec<_> = code.imports.iter().map(|it| (it.from.as_str(), it.kind == ImportKind::All)).collect();
        assert_eq!(imports, [("java.sql", true), ("module", false)]);
    }

    #[test]
    fn strings_comments_and_unfinished_code_stay_as_they_are() {
        let code = "case A _, B _ -> ; super(); import module a;";
        let quoted = format!("'\"' \"{code}\" /* {code} */ // {code}\n \"\"\"\n \" \\\"\"\" \n{code}\"\"\"");
        for text in [&quoted, "case", "case A.", "x instanceof A.B(", "@", "@A(", "case A<"] {
            assert_eq!(mask(text, MaskStage::AfterError), None, "{text}");
        }
    }
}
