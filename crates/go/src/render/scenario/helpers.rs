//! Declares the functions that the handler tests of a package share.

use lacuna_ir::Sym;
use lacuna_language::render::{RenderResult, block, unwritable};

use super::Statements;
use super::requests::{HTTP, HTTPTEST};

const VALIDATOR: &str = "structTagValidator";

impl Statements<'_, '_> {
    pub fn gin_helper(&mut self, gin: Sym) -> RenderResult {
        let is_parallel = self.renderer.style.is_parallel;
        self.shared_function("newGinContext", |this| {
            let (request, context) = (this.standard(HTTP, "Request")?, this.standard(&gin, "Context")?);
            let head = format!("(req *{request}) (*{context}, *{})", this.standard(HTTPTEST, "ResponseRecorder")?);
            // The mode is global, so parallel tests must not set it.
            let mut body = String::new();
            if !is_parallel {
                body += &format!("{}({})\n", this.standard(&gin, "SetMode")?, this.standard(&gin, "TestMode")?);
            }
            body += &format!("rec := {}()\n", this.standard(HTTPTEST, "NewRecorder")?);
            body += &format!(
                "c, _ := {}(rec)\nc.Request = req\nreturn c, rec\n",
                this.standard(&gin, "CreateTestContext")?
            );
            Ok(block(&head, &body, ""))
        })
    }

    /// Declares a helper unless the package has it, and returns its name. `define` renders all that follows the name.
    pub fn shared_function(&mut self, name: &str, define: impl Fn(&mut Self) -> RenderResult) -> RenderResult {
        let imports = self.renderer.terms.imports.clone();
        let definition = define(self)?;
        for name in [name.to_owned(), name.replacen("new", "newTest", 1)] {
            let code = format!("func {name}{definition}");
            if self.renderer.terms.package.has(&code) {
                self.renderer.terms.imports = imports;
                return Ok(name);
            }
            if self.renderer.terms.imports.declared.take(&name) {
                self.renderer.terms.package.added.push(code);
                return Ok(name);
            }
        }
        unwritable("a name for its helper")
    }

    /// The function that returns an Echo instance with a validator, which the application sets only when it starts.
    pub fn echo_helper(&mut self, echo: Sym) -> RenderResult {
        let imports = &self.renderer.terms.imports;
        let root = imports.files.profile(imports.source).root.clone();
        let paths = imports.files.layout().sources_below(&root);
        let sources = paths.filter_map(|path| imports.files.source(path));
        let mut imported = sources.flat_map(|file| &file.facts.code.imports).map(|import| import.from);
        let library = imported.find(|path| path.contains("go-playground/validator") && !path.contains("/translations"));
        let is_taken = imports.declared.has(VALIDATOR)
            && !self.renderer.terms.package.has(&format!("type {VALIDATOR} struct{{}}"));
        let Some(library) = library.filter(|_| !is_taken) else { return unwritable("the application's validator") };
        self.shared_function("newValidatingEcho", |this| {
            let instance =
                format!("e := {}()\ne.Validator = {VALIDATOR}{{}}\n\nreturn e", this.standard(&echo, "New")?);
            let function = block(&format!("() *{}", this.standard(&echo, "Echo")?), &instance, "");
            let head = format!(
                "func ({VALIDATOR}) Validate(value {}) error",
                if this.renderer.style.has_any { "any" } else { "interface{}" }
            );
            let method = block(&head, &format!("return {}().Struct(value)", this.standard(&library, "New")?), "");
            Ok(format!("{function}\ntype {VALIDATOR} struct{{}}\n\n{method}"))
        })
    }
}
