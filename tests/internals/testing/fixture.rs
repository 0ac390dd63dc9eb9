//! Small programs for tests.

use std::path::Path;

use lacuna_ir::FuncKey;
use lacuna_language::syntax::Parser;
use lacuna_semantic::index::Index;
use lacuna_semantic::resolve::{Change, Program};

pub const GO_MOD: (&str, &str) = ("go.mod", "module example.com/shop\n\ngo 1.22\n");

pub struct Fixture {
    pub program: Program,
    pub index: Index,
}

impl Fixture {
    /// Builds a program from the path and text of each file.
    pub fn new(files: &[(&str, &str)]) -> Self {
        lacuna::register_languages();
        let root = Path::new("/project");
        let change = |&(path, text): &(&str, &str)| {
            let path = root.join(path);
            match lacuna_language::parse(&mut Parser::default(), &path, text.into()) {
                Some(file) if file.facts.code.has_syntax_error => panic!("{text} has a syntax error"),
                Some(file) => Change::Source(file.into()),
                None => Change::Manifest { path, text: text.into() },
            }
        };
        let mut program = Program::default();
        let mut index = Index::default();
        let outdated = program.apply(files.iter().map(change).chain([Change::Roots(vec![root.into()])]).collect());
        index.update(&Program::default(), &program, &outdated);
        Fixture { program, index }
    }

    pub fn function(&self, name: &str) -> FuncKey {
        let mut all =
            self.program.file_ids().flat_map(|file| self.program.code(file).function_ids().map(move |id| file.at(id)));
        all.find(|&function| self.program[function].name == name).expect("a function of that name")
    }
}
