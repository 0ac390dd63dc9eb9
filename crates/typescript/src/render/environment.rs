//! Gives a test the environment variables that its scenario reads, and restores the environment afterwards.
//!
//! ```ts
//! process.env = { ...originalEnv, TOKEN_SECRET: 'secret' };
//! ```

use itertools::Itertools;
use lacuna_language::render::{RenderResult, block};

use super::scenarios::Statements;
use super::suites::TestRenderer;

const ORIGINAL: &str = "originalEnv";

impl Statements<'_, '_> {
    /// The statement that sets the scenario's variables, and removes those that it needs to be missing.
    pub fn environment(&mut self) -> RenderResult {
        let variables = &self.scenario.incoming.environment;
        if variables.is_empty() {
            return Ok(String::new());
        }
        let original = self.renderer.original_environment()?;
        let style = self.renderer.terms.style;
        let value = |text: &str| if text.is_empty() { "undefined".into() } else { style.text(text) };
        let entries = variables.iter().map(|(name, text)| format!("{name}: {}", value(text))).join(", ");
        Ok(self.statement(&format!("process.env = {{ ...{original}, {entries} }}")))
    }
}

impl TestRenderer<'_> {
    /// The name of the constant that keeps the environment as it was.
    fn original_environment(&mut self) -> RenderResult {
        let text = self.file.map_or("", |file| &file.text);
        if text.contains(&format!("process.env = {ORIGINAL}")) && text.contains(&format!("\nconst {ORIGINAL} ")) {
            return Ok(ORIGINAL.into());
        }
        if text.contains("process.env") {
            return Err("it sets environment variables, and its test file has its own way of doing that".into());
        }
        self.runner_function(&["afterEach"])?;
        Ok(self.environment.get_or_insert_with(|| self.terms.imports.reserve(&[ORIGINAL])).clone())
    }

    /// The declaration of that constant and the hook that restores it, if the new tests need them.
    pub fn environment_code(&mut self) -> Option<String> {
        let original = self.environment.clone()?;
        let end = self.terms.style.formatting.semicolon;
        let head = format!("{}({}", self.runner_function(&["afterEach"]).ok()?, self.callback(false, ""));
        let hook = block(&head, &format!("process.env = {original}{end}"), &format!("){end}"));
        Some(format!("const {original} = process.env{end}\n\n{hook}"))
    }
}
