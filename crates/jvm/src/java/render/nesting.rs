//! Finds or creates the `@Nested` class that holds the tests of one method.

use heck::ToUpperCamelCase;
use lacuna_ir::{Parent, SourceFile};
use lacuna_language::render::{Group, InsertionPoint, Names, identifier_words};
use rustc_hash::FxHashMap;

use super::imports::Imports;
use super::style::{Style, is_marked};

#[derive(Clone)]
pub struct NestedClasses {
    /// The offset of the test class's closing brace.
    end: u32,
    /// The nested classes, by the lower-case name of the method that they are named after.
    nested: FxHashMap<String, InsertionPoint>,
    /// The nested classes by their exact names.
    by_name: FxHashMap<String, InsertionPoint>,
    /// The names of the methods that each class has, or will have.
    methods: Vec<(InsertionPoint, Names)>,
}

impl NestedClasses {
    pub fn of(file: Option<&SourceFile>, end: u32) -> Self {
        let mut nested = FxHashMap::default();
        let mut by_name = FxHashMap::default();
        let mut methods = Vec::new();
        for file in file.iter() {
            let code = &file.facts.code;
            let spans = &file.facts.spans;
            for id in code.type_ids() {
                let insertion_point = InsertionPoint { end: Some(spans[id].whole.end - 1), groups: Vec::new() };
                let own = code.functions.iter().filter(|method| method.parent == Parent::Type(id));
                methods.push((insertion_point.clone(), Names::of(own.map(|method| method.name))));
                let is_member = code[id]
                    .parent
                    .as_type()
                    .is_some_and(|outer| code[outer].parent == Parent::TOP_LEVEL && spans[outer].whole.end == end + 1);
                let has = |name| is_marked(file, &code[id].annotations, name);
                if is_member && has("Nested") && !has("Disabled") {
                    by_name.insert(code[id].name.to_string(), insertion_point.clone());
                    let name = code[id].name.to_lowercase().replace('_', "");
                    let subject = ["tests", "test", "method"].iter().find_map(|end| name.strip_suffix(end));
                    nested.insert(subject.unwrap_or(&name).to_owned(), insertion_point);
                }
            }
        }
        NestedClasses { end, nested, by_name, methods }
    }

    /// Reserves a name that no other method of a class has.
    pub fn fresh_method(&mut self, class: &InsertionPoint, preferred_name: &str) -> String {
        let position = self.methods.iter().position(|known| known.0 == *class).unwrap_or_else(|| {
            self.methods.push((class.clone(), Names::default()));
            self.methods.len() - 1
        });
        self.methods[position].1.fresh(&[preferred_name])
    }

    pub fn outermost(&self) -> InsertionPoint {
        InsertionPoint { end: Some(self.end), groups: Vec::new() }
    }

    /// The nested class for the method named `subject`: an existing one, or a new one if the project nests its tests.
    /// `None` if there is none and none can be added, so that the tests belong in the outer class.
    pub fn of_subject(&mut self, subject: &str, style: &Style, imports: &mut Imports) -> Option<InsertionPoint> {
        let name = identifier_words(subject).to_upper_camel_case();
        if style.nests && !self.nested.contains_key(&name.to_lowercase()) {
            let class = [name.clone(), format!("{name}Tests")].into_iter().find(|name| imports.declare(name))?;
            let insertion_point = self.new_class(&class, "", style, imports);
            self.nested.insert(name.to_lowercase(), insertion_point);
        }
        self.nested.get(&name.to_lowercase()).cloned()
    }

    /// The nested class with this name, which is created if necessary. `annotations` are the lines above a new class.
    /// `None` if something else already has the name.
    pub fn of_group(
        &mut self,
        name: &str,
        annotations: &str,
        style: &Style,
        imports: &mut Imports,
    ) -> Option<InsertionPoint> {
        if imports.declare(name) {
            let insertion_point = self.new_class(name, annotations, style, imports);
            self.by_name.insert(name.into(), insertion_point);
        }
        self.by_name.get(name).cloned()
    }

    fn new_class(&self, name: &str, annotations: &str, style: &Style, imports: &mut Imports) -> InsertionPoint {
        let marker = imports.class("org.junit.jupiter.api", "Nested");
        let head = format!("@{marker}\n{annotations}class {name} {{\n{}", if style.pads_classes { "\n" } else { "" });
        let tail = if style.format.pads_ends { "\n}\n" } else { "}\n" }.into();
        InsertionPoint { groups: vec![Group { head, tail }], ..self.outermost() }
    }
}
