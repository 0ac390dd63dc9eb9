//! The report as Markdown and as HTML. The templates escape every value that they print.

use anyhow::Result;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};

use super::{Report, charts};
use crate::commands::wording::{escape_markdown, printable};

impl Report {
    pub fn markdown(&self) -> Result<String> {
        let mut templates = templates()?;
        templates.set_formatter(|out, _, value| {
            let text = value.to_string();
            Ok(out.write_str(&if value.is_safe() { text } else { escape_markdown(&text) })?)
        });
        templates.add_filter("code", |text: &str| Value::from_safe_string(code_span(text)));
        let values = context! { report => Serde(self), basis => self.basis() };
        Ok(templates.render_named_str("report.md", include_str!("report.md.jinja"), values)?)
    }

    pub fn html(&self) -> Result<String> {
        let values = context! {
            report => Serde(self),
            basis => self.basis(),
            treemap => Serde(charts::treemap(&self.audit.classes)),
            stops => Serde(charts::trend(&self.trend)),
            style => Value::from_safe_string(include_str!("report.css").into()),
            script => Value::from_safe_string(include_str!("report.js").into()),
        };
        Ok(templates()?.render_named_str("report.html", include_str!("report.html.jinja"), values)?)
    }
}

fn templates() -> Result<Environment<'static>> {
    let mut templates = Environment::new();
    templates
        .set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?);
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    Ok(templates)
}

/// Wraps text in a Markdown code span. Not for use in a table, where a `|` ends the cell even in code.
fn code_span(text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or_default();
    let (fence, space) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{space}{}{space}{fence}", printable(text))
}
