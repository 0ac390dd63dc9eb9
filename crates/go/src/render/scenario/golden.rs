//! Renders the comparison of a result with a golden file.

use itertools::Itertools;
use lacuna_ir::techniques::{Mask, PathStep};
use lacuna_language::render::{RenderResult, block};

use super::Statements;
use crate::render::terms::TYPED;

impl Statements<'_, '_> {
    pub fn golden_check(&mut self, actual: &str, masks: &[Mask]) -> RenderResult {
        let mut statements = String::new();
        if !masks.is_empty() {
            statements += "// These differ from run to run.\n";
        }
        for Mask { holder, field, zero } in masks {
            let step = |step: &PathStep| {
                if let PathStep::Field(name) = step { format!(".{name}") } else { format!("[{step}]") }
            };
            let zero =
                self.renderer.terms.term(zero.as_ref().ok_or("a field that varies has no zero value")?, TYPED)?;
            statements += &format!("{actual}{}.{field} = {zero}\n", holder.iter().map(step).join(""));
        }
        let helper = self.shared_function("assertGoldenJSON", |this| {
            let any = if this.renderer.style.has_any { "any" } else { "interface{}" };
            let head = format!("(t *{}, value {any})", this.standard("testing", "T")?);
            let mut body = include_str!("golden.go.txt").to_owned();
            let used = [
                ("encoding/json", "MarshalIndent"),
                ("path/filepath", "Join"),
                ("os", "Getenv"),
                ("os", "MkdirAll"),
                ("os", "WriteFile"),
                ("os", "ReadFile"),
                ("strings", "ReplaceAll"),
            ];
            for (package, name) in used {
                body = body.replace(&format!("{{{name}}}"), &this.standard(package, name)?);
            }
            Ok(block(&head, &body, ""))
        })?;
        Ok(format!("{statements}{helper}({}, {actual})\n", self.scope().t))
    }
}
