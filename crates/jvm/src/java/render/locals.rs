//! Renders the values that need statements to build: prepared variables, fakes, and Mockito's mocks.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use lacuna_ir::{FakeMethod, Home, Named, PlanType, Preparation, Sym, Term};
use lacuna_language::render::{Names, RenderResult, SetUp, block, comma_separated, indented, unwritable};

use super::terms::TermRenderer;

/// Names that a variable cannot have: keywords, and the top-level packages that it would hide in a qualified name.
pub const RESERVED: &str = "abstract assert boolean break byte case catch char class const continue default do double \
    else enum final float for goto if import int interface long native new null package private protected public \
    return short static super switch this throw throws transient try void volatile while java javax jakarta org com \
    net io";

impl TermRenderer<'_> {
    /// Starts a new test, with no set-up statements yet. `params` are the names of its parameters, which its variables
    /// must avoid.
    pub fn open_test(&mut self, params: &[String]) {
        self.variable_types.clear();
        self.set_up = SetUp::new(Names::of(RESERVED.split(' ').chain(params.iter().map(String::as_str))));
    }

    pub(super) fn local(&mut self, local: &Term, columns: &[String]) -> RenderResult {
        let Term::Local { name, ty, value, steps } = local else { return self.term(local, columns) };
        if let Some(variable) = self.set_up.variable_for(local) {
            return Ok(variable);
        }
        let value = match &**value {
            Term::Fake { ty, methods } => self.anonymous(ty, methods, columns)?,
            value => self.term(value, columns)?,
        };
        let variable = self.declare(name, ty, &value)?;
        if steps.is_empty() {
            self.set_up.keep(local, &variable);
        }
        for step in steps {
            let statement = match step {
                Preparation::Call(method, args) => {
                    format!("{variable}.{method}({});", comma_separated(args, |arg| self.term(arg, columns))?)
                }
                Preparation::Set(field, value) => format!("{variable}.{field} = {};", self.term(value, columns)?),
            };
            self.set_up.add(&statement);
        }
        Ok(variable)
    }

    pub(super) fn declare(&mut self, name: &str, ty: &PlanType, value: &str) -> RenderResult {
        let last = if RESERVED.split(' ').any(|word| word == name) || name.is_empty() { "value" } else { name };
        let ty = self.ty(ty)?;
        let variable = self.set_up.names.fresh(&[last]);
        self.set_up.add(&format!("{ty} {variable} = {value};"));
        Ok(variable)
    }

    /// Renders a fake as an anonymous class. A class that spans lines would make a call hard to read, so it gets a
    /// variable.
    pub(super) fn fake(
        &mut self,
        fake: &Term,
        ty: &PlanType,
        methods: &[FakeMethod],
        columns: &[String],
    ) -> RenderResult {
        match (ty, self.set_up.variable_for(fake)) {
            (_, Some(variable)) => Ok(variable),
            (PlanType::Named { name, .. }, None) if !methods.is_empty() => {
                let class = self.anonymous(ty, methods, columns)?;
                let variable = self.declare(&name.last().to_lower_camel_case(), ty, &class)?;
                self.set_up.keep(fake, &variable);
                Ok(variable)
            }
            _ => self.anonymous(ty, methods, columns),
        }
    }

    pub(super) fn anonymous(&mut self, ty: &PlanType, methods: &[FakeMethod], columns: &[String]) -> RenderResult {
        let methods = methods.iter().map(|method| self.fake_method(method, columns)).collect::<Result<Vec<_>, _>>()?;
        let body = if methods.is_empty() { String::new() } else { format!("\n{}", indented(&methods.join("\n"))) };
        Ok(format!("new {}() {{{body}}}", self.ty(ty)?))
    }

    fn fake_method(&mut self, method: &FakeMethod, columns: &[String]) -> RenderResult {
        let (names, value) = self.stub_parameters_and_result(method.params.len(), &method.results, columns)?;
        let params =
            comma_separated(method.params.iter().zip(names), |(ty, name)| Ok(format!("{} {name}", self.ty(ty)?)))?;
        let signature = format!("{}({params})", method.name);
        let Some(((ty, _), value)) = method.results.first().zip(value) else {
            return Ok(format!("@Override\npublic void {signature} {{}}\n"));
        };
        Ok(block(&format!("@Override\npublic {} {signature}", self.ty(ty)?), &format!("return {value};"), ""))
    }

    /// Returns names for the unused parameters of a stub function, and its result rendered with those names reserved.
    pub(super) fn stub_parameters_and_result(
        &mut self,
        params: usize,
        results: &[(PlanType, Term)],
        columns: &[String],
    ) -> Result<(Vec<String>, Option<String>), String> {
        let names: Vec<_> = (0..params).map(|_| self.set_up.names.fresh(&["ignored"])).collect();
        let result = results.first().map(|result| self.term(&result.1, columns)).transpose()?;
        names.iter().for_each(|name| self.set_up.names.release(name));
        Ok((names, result))
    }

    pub(super) fn mock(&mut self, ty: &PlanType, members: &[(Sym, Term)], columns: &[String]) -> RenderResult {
        let PlanType::Named { name, .. } = ty else { return unwritable("a mock of a type without a name") };
        let mock = format!("{}({}.class)", self.mockito("Mockito", "mock"), self.raw_type(ty)?);
        if members.is_empty() {
            return Ok(mock);
        }
        let whole = Term::Mock { ty: ty.clone(), members: members.into() };
        if let Some(variable) = self.set_up.variable_for(&whole) {
            return Ok(variable);
        }
        let variable = self.declare(&name.last().to_lower_camel_case(), ty, &mock)?;
        // A mock is not reused if it returns a prepared object, which the last call may have changed.
        if !members.iter().any(|member| SetUp::is_needed(&member.1)) {
            self.set_up.keep(&whole, &variable);
        }
        for (method, answer) in members {
            let Term::Lambda { params, results, .. } = answer else { return unwritable("a mock with a field") };
            let Some((result_type, result)) = results.first() else { continue };
            let may_call_mock = result.find_map(&|term| is_made_from_mock(term).then_some(())).is_some();
            let mut result = self.term(result, columns)?;
            // Mockito rejects creating or calling a mock in the middle of stubbing another.
            if may_call_mock || result.contains("mock(") {
                result = self.declare("answer", result_type, &result)?;
            }
            let matchers = comma_separated(params, |param| Ok(self.matcher(param)))?;
            let when = self.mockito("Mockito", "when");
            self.set_up.add(&format!("{when}({variable}.{method}({matchers})).thenReturn({result});"));
        }
        Ok(variable)
    }

    pub(super) fn matcher(&mut self, param: &PlanType) -> String {
        let suffix = match param {
            PlanType::Primitive(primitive) if primitive.name.starts_with(char::is_lowercase) => primitive.name,
            _ => "",
        };
        self.mockito("ArgumentMatchers", &format!("any{}", suffix.to_upper_camel_case())) + "()"
    }

    pub(super) fn mockito(&mut self, class: &str, method: &str) -> String {
        self.imports.static_method("org.mockito", class, method)
    }

    pub(super) fn map(&mut self, entries: &[(Term, Term)], columns: &[String]) -> RenderResult {
        let parts = entries.iter().flat_map(|(key, value)| [key, value]);
        let parts = comma_separated(parts, |part| self.term(part, columns))?;
        match (self.is_java_8, entries.len()) {
            (false, _) => Ok(format!("{}.of({parts})", self.imports.class("java.util", "Map"))),
            (true, 1) => Ok(format!("{}.singletonMap({parts})", self.imports.class("java.util", "Collections"))),
            _ => unwritable("a map with several entries"),
        }
    }
}

/// Whether a term passes something that may be a mock to code of the workspace.
fn is_made_from_mock(term: &Term) -> bool {
    let (Term::New { args, .. }
    | Term::Method { args, .. }
    | Term::Call { function: Named { home: Home::Workspace { .. }, .. }, args, .. }) = term
    else {
        return false;
    };
    let may_be_mock = |part: &Term| matches!(part, Term::Variable(_) | Term::Mock { .. }).then_some(());
    args.iter().any(|arg| arg.find_map(&may_be_mock).is_some())
}
