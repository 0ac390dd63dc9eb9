//! Renders a requirement as draft methods that fail, in a nested class for the requirement's group.

use std::sync::LazyLock;

use lacuna_language::render::{Outline, Rendered, block};
use regex::Regex;

use super::junit::{JUPITER, TestRenderer};
use super::style::Runner;
use super::terms::text;
use crate::java::COMMENTS;

/// Matches a Unicode escape, which the compiler reads even in a comment unless its backslash is itself escaped.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(^|[^\\])((?:\\\\)*)\\u").expect("a valid pattern"));

impl TestRenderer<'_> {
    pub fn outline(&mut self, outline: &Outline) -> Rendered {
        let is_junit_5 = self.style.runner == Runner::JUnit5;
        let imports = &mut self.terms.imports;
        let mut display_name = |title: String| match is_junit_5 {
            true => format!("@{}({})\n", imports.class(JUPITER, "DisplayName"), text(&title)),
            false => String::new(),
        };
        let group_name = display_name(outline.group_title());
        let own_name = display_name(outline.title());
        let group =
            is_junit_5.then(|| self.classes.of_group(&outline.group_identifier(), &group_name, self.style, imports));
        let insertion_point = group.flatten().unwrap_or(self.classes.outermost());
        let name = self.classes.fresh_method(&insertion_point, &outline.method_name());
        let marker = self.terms.imports.class(if is_junit_5 { JUPITER } else { "org.junit" }, "Test");
        let mut comments = outline.comments(&COMMENTS);
        while ESCAPE.is_match(&comments) {
            comments = ESCAPE.replace_all(&comments, r"$1$2\\u").into();
        }
        let body = format!("{comments}{};", self.library_call("fail", &[&text(&outline.placeholder())]));
        let code = block(&format!("@{marker}\n{own_name}{}void {name}()", self.style.modifier), &body, "");
        Rendered { code, insertion_point, test_names: vec![name] }
    }
}
