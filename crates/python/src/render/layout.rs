//! Puts new fixtures, tests and imports into a test file.

use itertools::Itertools;
use lacuna_language::render::{TestFile, indented};
use lacuna_language::syntax::Parser;

use super::TestRenderer;
use super::printer::wrapped;
use crate::GRAMMAR;

pub struct Test {
    /// What the test's class is named after, in a test of unittest.
    pub class: String,
    pub set_up: String,
    pub code: String,
    pub is_async: bool,
}

impl TestRenderer<'_> {
    pub(super) fn lay_out(mut self, file: &mut TestFile) {
        let definitions = match self.style.is_unittest {
            true => self.classes(),
            false => {
                let fixtures = self.fixtures.iter().map(|fixture| &fixture.code).filter(|code| !code.is_empty());
                fixtures.chain(self.tests.iter().map(|test| &test.code)).cloned().collect()
            }
        };
        self.imports.insert(file, self.style.width);
        if definitions.is_empty() {
            return;
        }
        let code = wrapped(&definitions.join("\n\n"), self.style.width);
        let text = file.text.clone();
        let has_code = !text.trim().is_empty() || !self.imports.is_empty();
        match main_block(&text) {
            Some(start) => file.insert_first_test(start, &format!("{code}\n\n")),
            None => {
                let line_ends = text[text.trim_end().len()..].matches('\n').count();
                let line_ends = if self.imports.is_empty() || text.contains("import ") || text.contains("def ") {
                    line_ends
                } else {
                    1
                };
                let gap = "\n".repeat(if has_code { 3usize.saturating_sub(line_ends) } else { 0 });
                file.insert_first_test(text.len() as u32, &format!("{gap}{code}"));
            }
        }
    }

    /// One `TestCase` for the tests of each class or function that share a set-up.
    fn classes(&mut self) -> Vec<String> {
        let tests = std::mem::take(&mut self.tests);
        let keys = tests.iter().map(|test| (&test.class, &test.set_up)).unique().collect_vec();
        let class = |(topic, set_up): (&String, &String)| {
            let own = tests.iter().filter(|test| (&test.class, &test.set_up) == (topic, set_up)).collect_vec();
            let base = if own.iter().any(|test| test.is_async) { "IsolatedAsyncioTestCase" } else { "TestCase" };
            let names = [topic.clone(), format!("{topic}Behavior")];
            let names =
                names.map(|it| if self.style.has_class_prefix { format!("Test{it}") } else { format!("{it}Test") });
            let name = self.names.fresh(&[&names[0], &names[1]]);
            let set_up = (!set_up.is_empty()).then(|| format!("def setUp(self):\n{}", indented(set_up)));
            let methods = set_up.iter().chain(own.iter().map(|test| &test.code)).join("\n");
            format!("class {name}({}.{base}):\n{}", self.imports.module("unittest"), indented(&methods))
        };
        keys.into_iter().map(class).collect()
    }
}

/// The start of the `if __name__ == "__main__"` that ends a file, which has to stay below all tests.
fn main_block(text: &str) -> Option<u32> {
    let tree = Parser::default().parse(&GRAMMAR, |_, _| None, text).ok()?;
    let last = tree.root().children().last()?;
    last.field("condition").filter(|condition| condition.text().contains("__name__")).map(|_| last.span().start)
}
