//! Renders a requirement as draft tests that fail. Where the runner allows it, they go into a nested class or a
//! container for the requirement's group.

use lacuna_language::render::{Group, InsertionPoint, Outline, Rendered, block};

use super::cases::TestRenderer;
use super::style::{JUPITER, Naming, Runner};
use super::terms::text;
use crate::java::COMMENTS;
use crate::kotlin::imports::escaped;

impl TestRenderer<'_> {
    pub fn outline(&mut self, outline: &Outline) -> Rendered {
        let body = outline.comments(&COMMENTS) + &self.failure(&text(&outline.placeholder()));
        let mut insertion_point = InsertionPoint { end: Some(self.end), groups: Vec::new() };
        let package = match self.style.runner {
            Runner::KotlinTest => "kotlin.test",
            Runner::JUnit5 => JUPITER,
            Runner::JUnit4 => "org.junit",
            Runner::Kotest(spec) => {
                insertion_point
                    .groups
                    .extend(spec.container.map(|container| self.container(container, &outline.group_title())));
                let name = self.names.fresh_title(&outline.title());
                return Rendered {
                    code: block(&spec.test.replace("{}", &text(&name)), &body, ""),
                    insertion_point,
                    test_names: vec![name],
                };
            }
        };
        if self.style.runner == Runner::JUnit5 {
            insertion_point = self.nested_class(outline, insertion_point);
        }
        let name = match self.style.naming {
            // The JVM allows no dot in a name.
            Naming::Backticks => {
                self.names.fresh_title(&format!("{} {}", outline.requirement.id.replace('.', "_"), outline.words()))
            }
            _ => self.names.fresh(&[&outline.method_name()]),
        };
        let head = format!("@{}\nfun {}()", self.terms.imports.name(package, "Test"), escaped(&name));
        Rendered { code: block(&head, &body, ""), insertion_point, test_names: vec![name] }
    }

    fn nested_class(&mut self, outline: &Outline, outer: InsertionPoint) -> InsertionPoint {
        let name = outline.group_identifier();
        let existing = self.file.and_then(|file| {
            let id = file.facts.code.type_ids().find(|&id| file.facts.code[id].name == name)?;
            let whole = file.facts.spans[id].whole;
            file.slice(whole).trim_end().strip_suffix('}').map(|inside| whole.start + inside.len() as u32)
        });
        if existing.is_some() {
            return InsertionPoint { end: existing, groups: Vec::new() };
        }
        let nested = self.terms.imports.name(JUPITER, "Nested");
        let display = self.terms.imports.name(JUPITER, "DisplayName");
        let head = format!("@{nested}\n@{display}({})\ninner class {name} {{\n", text(&outline.group_title()));
        InsertionPoint { groups: vec![Group { head, tail: "}\n".into() }], ..outer }
    }
}
