//! Writes the mocks that replace the modules which the code under test imports.
//!
//! ```ts
//! jest.mock('bcrypt', () => ({ compare: jest.fn() }));
//! const bcrypt = jest.requireMock('bcrypt');
//!
//! const findUser = vi.hoisted(() => vi.fn());
//! vi.mock('./users', () => ({ findUser }));
//! ```

use itertools::Itertools;
use lacuna_ir::scenario::MockedImport;
use lacuna_ir::{Home, Term};
use lacuna_language::render::RenderResult;

use super::fixture::SharedMock;
use super::runner::Runner;
use super::scenarios::Statements;
use super::suites::TestRenderer;

/// One mocked export of a module, or the whole of it.
#[derive(Clone)]
pub struct ModuleMock {
    import: MockedImport,
    specifier: String,
    /// The export's own mock, followed by those of its properties.
    mocks: Vec<SharedMock>,
    /// The test file has the module mocked already.
    is_existing: bool,
}

impl Statements<'_, '_> {
    /// Declares the scenario's module mocks for the whole file, and makes the scenario refer to them.
    pub fn module_mocks(&mut self) -> Result<(), String> {
        for (variable, declared) in self.scenario.variables.iter().enumerate() {
            let Some(import) = &declared.import else { continue };
            let position = self.renderer.module_mock(import)?;
            let mut pending = vec![(variable, self.renderer.module_mocks[position].mocks[0].path.clone())];
            while let Some((mock, path)) = pending.pop() {
                let Some(Term::Mock { members, .. }) = self.initial_value(mock) else { continue };
                for (name, value) in members {
                    let Term::Variable(inner) = value else {
                        return Err("it reads a value from a mocked module".into());
                    };
                    pending.push((*inner, format!("{path}.{name}")));
                }
                let methods = self.methods_of(mock);
                SharedMock::add(&mut self.renderer.module_mocks[position].mocks, &path, methods);
                self.variables[mock] = path;
                self.imported.push(mock);
            }
        }
        Ok(())
    }
}

impl TestRenderer<'_> {
    /// The position of the mock for an import, which is added if it is new.
    fn module_mock(&mut self, import: &MockedImport) -> Result<usize, String> {
        let is_it = |known: &ModuleMock| (&known.import.home, known.import.export) == (&import.home, import.export);
        if let Some(position) = self.module_mocks.iter().position(is_it) {
            return Ok(position);
        }
        let style = self.terms.style;
        self.mock_library()?;
        if style.runner == Runner::Jest && (style.is_module || (style.has_types && !style.has_globals)) {
            return Err("it needs a mocked module, which Jest offers only to CommonJS files with its globals".into());
        }
        let specifier = match &import.home {
            Home::Workspace { file, .. } => self.terms.imports.specifier(file),
            Home::Library(name) => name.to_string(),
            Home::Global => return Err("it needs a mock of a global".into()),
        };
        let text = self.file.map_or("", |file| file.text.trim());
        let is_existing =
            style.runner == Runner::Jest && text.contains(&format!("jest.mock({})", style.text(&specifier)));
        let is_mixed = self
            .module_mocks
            .iter()
            .any(|known| known.specifier == specifier && known.import.export.is_none() != import.export.is_none());
        if (!text.is_empty() && !is_existing) || is_mixed {
            return Err(format!("it needs a mock of `{specifier}`, which would change the other tests of its file"));
        }
        let path = self.terms.imports.reserve(&[&import.local, &format!("{}Mock", import.local)]);
        let mocks = vec![SharedMock { path, methods: Vec::new() }];
        self.module_mocks.push(ModuleMock { import: import.clone(), specifier, mocks, is_existing });
        Ok(self.module_mocks.len() - 1)
    }

    /// The statements that mock the modules, which stand before all new tests.
    pub fn module_mock_code(&mut self) -> RenderResult {
        let all = std::mem::take(&mut self.module_mocks);
        let mut blocks = Vec::new();
        for specifier in all.iter().map(|mock| &mock.specifier).unique() {
            blocks.push(self.mocked_module(&all.iter().filter(|mock| mock.specifier == *specifier).collect_vec())?);
        }
        Ok(blocks.join("\n"))
    }

    fn mocked_module(&mut self, exports: &[&ModuleMock]) -> RenderResult {
        let style = self.terms.style;
        let (library, end, specifier) =
            (self.mock_library()?, style.formatting.semicolon, style.text(&exports[0].specifier));
        let (mut before, mut after, mut entries, mut whole) = (String::new(), String::new(), Vec::new(), None);
        let module = format!("{library}.requireMock({specifier})");
        let mut bindings = Vec::new();
        for ModuleMock { import, mocks, is_existing, .. } in exports {
            let name = &mocks[0].path;
            let mut value = self.shared_mock(&mocks[0], mocks)?;
            let is_default = import.export.is_some_and(|export| export == "default");
            if style.runner == Runner::Vitest {
                let created = if value.starts_with('{') { format!("({value})") } else { value };
                before += &format!("const {name} = {library}.hoisted(() => {created}){end}\n");
                value = name.clone();
            } else {
                // The automatic mock of a CommonJS library is its own default export.
                let export =
                    import.export.filter(|_| !(is_default && *is_existing && matches!(import.home, Home::Library(_))));
                match export {
                    Some(export) if export == name.as_str() => bindings.push(name.clone()),
                    Some(export) => bindings.push(format!("{export}: {name}")),
                    None => after += &format!("const {name} = {module}{end}\n"),
                }
                entries.extend(is_default.then(|| ("__esModule", "true".into())));
            }
            match import.export {
                Some(export) => entries.push((export.as_str(), value)),
                None => whole = Some(value),
            }
        }
        if !bindings.is_empty() {
            after += &format!("const {{ {} }} = {module}{end}\n", bindings.join(", "));
        }
        if exports[0].is_existing {
            return Ok(after);
        }
        let module = whole.unwrap_or_else(|| self.terms.object(entries));
        let module = if module.starts_with('{') { format!("({module})") } else { module };
        Ok(format!("{before}{library}.mock({specifier}, () => {module}){end}\n{after}"))
    }
}
