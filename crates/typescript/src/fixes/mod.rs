//! Renders quick fixes in TypeScript and JavaScript. The two smallest are here, and the others in submodules.
//!
//! ```text
//! expect(total).toBeDefined;            →   expect(total).toBeDefined();
//! expect(load()).rejects.toThrow();     →   await expect(load()).rejects.toThrow();
//! ```

mod attempt;
mod focus;
mod table;

use lacuna_ir::{ImportKind, Modifiers, Node, NodeId, Profile, Purpose, VarId, sym};
use lacuna_language::fixes::{Attempt, FixSyntax, Patch, Table, UnawaitedAssertion};

use super::profile::libraries::{JEST, VITEST};

/// The matchers of Jest and Vitest that need no argument.
const MATCHERS_WITHOUT_ARGUMENTS: &str = "toBeDefined toBeFalsy toBeNaN toBeNull toBeTruthy toBeUndefined toBeCalled \
    toHaveBeenCalled toHaveBeenCalledOnce toHaveReturned toThrow toThrowError toBeInTheDocument toBeVisible";

pub struct FixWriter;

impl FixSyntax for FixWriter {
    fn unfocus(&self, patch: &mut Patch, marker: NodeId) -> Option<String> {
        focus::remove(patch, marker)
    }

    fn wait_for(&self, patch: &mut Patch, assertion: &UnawaitedAssertion) -> Option<String> {
        let code = patch.code;
        let id = patch.code.owner(assertion.statement);
        // Under a fake clock, the code that follows may be what lets the promise settle.
        let fakes_time = ["FakeTimers", "timers.enable", "clock"].iter().any(|sign| patch.file.text.contains(sign));
        let taker = code.site(id).and_then(|site| code.parent(site)).and_then(|call| match code[call] {
            Node::Call { callee, .. } => Some(callee),
            _ => None,
        });
        let is_dropped = taker.is_some_and(|callee| code[callee].last_name() == Some(sym("forEach")));
        if is_dropped || fakes_time && assertion.is_followed_by_code {
            return None;
        }
        patch.insert(patch.spans[assertion.statement].start, "await ");
        let function = &code[id];
        if function.modifiers.contains(Modifiers::ASYNC) {
            return Some("Add the missing `await`".into());
        }
        // Runners reject a test that both takes `done` and returns a promise.
        let has_rows = matches!(code[taker?], Node::Call { .. });
        let is_member = |used: NodeId| code.parent(used).is_some_and(|it| matches!(code[it], Node::Member { .. }));
        let may_be_done =
            |&param: &VarId| code.uses(param).any(|used| code.is_callee(used) || !has_rows && !is_member(used));
        let can_wait = assertion.is_run_by_runner
            && function.returns.is_none()
            && !function.modifiers.contains(Modifiers::GENERATOR)
            && !function.params.iter().filter(|&&param| !code[param].name.is_empty()).any(may_be_done);
        patch.insert(patch.spans[id].whole.start, "async ");
        can_wait.then(|| "Add the missing `await` and `async`".into())
    }

    fn call_matcher(&self, patch: &mut Patch, matcher: NodeId) -> Option<String> {
        let name = patch.code[matcher].last_name()?;
        patch.insert(patch.spans[matcher].end, "()");
        MATCHERS_WITHOUT_ARGUMENTS.split(' ').any(|whole| name == whole).then(|| format!("Call `{name}`"))
    }

    fn expect_failure(&self, patch: &mut Patch, attempt: &Attempt) -> Option<String> {
        attempt::write(patch, attempt)
    }

    fn local_declaration(&self, name: &str, _: &Profile) -> Option<String> {
        Some(format!("const {name} = "))
    }

    fn fold(&self, patch: &mut Patch, table: &Table) -> Option<String> {
        table::write(patch, table).map(|()| table.title())
    }
}

/// The module from which the file imports a name.
fn source_of(patch: &Patch, name: &str) -> Option<&'static str> {
    let binds = |kind: ImportKind| match kind {
        ImportKind::Name { local, .. } | ImportKind::Whole { local: Some(local) } => local == name,
        _ => false,
    };
    patch.code.imports.iter().find(|import| binds(import.kind)).map(|import| import.from.as_str())
}

/// Whether a name such as `expect` or `it` comes from Jest, or from a runner with the same API.
fn is_like_jest(patch: &Patch, name: &str) -> bool {
    match source_of(patch, name) {
        Some(module) => matches!(module, "vitest" | "@jest/globals" | "bun:test"),
        None if patch.code.globals.iter().any(|global| global.0 == name) => false,
        None => {
            let profile = patch.profile();
            let mut runners = profile.libraries_for(Purpose::Test).map(|library| library.name).peekable();
            // Playwright's functions are never globals, so a global must belong to one of the other runners.
            runners.peek().is_some() && runners.all(|name| [JEST.name, VITEST.name, "Playwright"].contains(&name))
        }
    }
}

fn has_types(patch: &Patch) -> bool {
    patch.file.path.extension().and_then(|extension| extension.to_str()).is_some_and(|it| it.contains("ts"))
}

/// Returns `;` if the statement ends in a semicolon, and otherwise an empty string, so that new code can follow its
/// style.
fn terminator(patch: &Patch, statement: NodeId) -> &'static str {
    if patch.file.slice(patch.statement(statement)).ends_with(';') { ";" } else { "" }
}
