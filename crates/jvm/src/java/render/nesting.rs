//! Finds or creates the `@Nested` class that holds the tests of one method.

use heck::ToUpperCamelCase;
use lacuna_ir::{Parent, SourceFile};
use lacuna_language::render::{Group, Names, Spot, identifier_words};
use rustc_hash::FxHashMap;

use super::imports::Imports;
use super::style::{Style, is_marked};

#[derive(Clone)]
pub struct Classes {
    /// The offset of the test class's closing brace.
    end: u32,
    /// The nested classes, by the lower-case name of the method that they are named after.
    nested: FxHashMap<String, Spot>,
    /// The nested classes by their exact names.
    by_name: FxHashMap<String, Spot>,
    /// The names of the methods that each class has, or will have.
    methods: Vec<(Spot, Names)>,
}

impl Classes {
    pub fn of(file: Option<&SourceFile>, end: u32) -> Self {
        let (mut nested, mut by_name, mut methods) = (FxHashMap::default(), FxHashMap::default(), Vec::new());
        for file in file.iter() {
            let (code, spans) = (&file.facts.code, &file.facts.spans);
            for id in code.type_ids() {
                let spot = Spot { end: Some(spans[id].whole.end - 1), groups: Vec::new() };
                let own = code.functions.iter().filter(|method| method.parent == Parent::Type(id));
                methods.push((spot.clone(), Names::of(own.map(|method| method.name))));
                let is_member = code[id]
                    .parent
                    .as_type()
                    .is_some_and(|outer| code[outer].parent == Parent::TOP_LEVEL && spans[outer].whole.end == end + 1);
                let has = |name| is_marked(file, &code[id].annotations, name);
                if is_member && has("Nested") && !has("Disabled") {
                    by_name.insert(code[id].name.to_string(), spot.clone());
                    let name = code[id].name.to_lowercase().replace('_', "");
                    let subject = ["tests", "test", "method"].iter().find_map(|end| name.strip_suffix(end));
                    nested.insert(subject.unwrap_or(&name).to_owned(), spot);
                }
            }
        }
        Classes { end, nested, by_name, methods }
    }

    /// Reserves a name that no other method of a class has.
    pub fn fresh_method(&mut self, class: &Spot, wish: &str) -> String {
        let position = self.methods.iter().position(|known| known.0 == *class).unwrap_or_else(|| {
            self.methods.push((class.clone(), Names::default()));
            self.methods.len() - 1
        });
        self.methods[position].1.fresh(&[wish])
    }

    pub fn outermost(&self) -> Spot {
        Spot { end: Some(self.end), groups: Vec::new() }
    }

    /// The nested class for a method under test: an existing one, or a new one if the project nests its tests.
    pub fn of_subject(&mut self, subject: &str, style: &Style, imports: &mut Imports) -> Option<Spot> {
        let name = identifier_words(subject).to_upper_camel_case();
        if style.nests && !self.nested.contains_key(&name.to_lowercase()) {
            let class = [name.clone(), format!("{name}Tests")].into_iter().find(|name| imports.declare(name))?;
            let spot = self.new_class(&class, "", style, imports);
            self.nested.insert(name.to_lowercase(), spot);
        }
        self.nested.get(&name.to_lowercase()).cloned()
    }

    /// The nested class with this name, which is created if necessary. `annotations` are the lines above a new class.
    pub fn of_group(&mut self, name: &str, annotations: &str, style: &Style, imports: &mut Imports) -> Option<Spot> {
        if imports.declare(name) {
            let spot = self.new_class(name, annotations, style, imports);
            self.by_name.insert(name.into(), spot);
        }
        self.by_name.get(name).cloned()
    }

    fn new_class(&self, name: &str, annotations: &str, style: &Style, imports: &mut Imports) -> Spot {
        let marker = imports.class("org.junit.jupiter.api", "Nested");
        let head = format!("@{marker}\n{annotations}class {name} {{\n{}", if style.pads_classes { "\n" } else { "" });
        let tail = if style.format.pads_ends { "\n}\n" } else { "}\n" }.into();
        Spot { groups: vec![Group { head, tail }], ..self.outermost() }
    }
}
