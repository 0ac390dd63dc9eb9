//! Declares one stub type for each interface that a package's tests mock. A stub records its calls, and each test
//! supplies the answers that it needs as functions.
//!
//! ```go
//! type stubSeats struct {
//!     HoldFunc  func(ctx context.Context, seat string) error
//!     HoldCalls []string
//! }
//! ```

use itertools::Itertools;
use lacuna_ir::scenario::{Interface, Method};
use lacuna_ir::{Home, Named, PlanType, PrimitiveKind, Sym};
use lacuna_language::render::{Names, RenderResult, block, comma_separated, unwritable};

use super::fixture::{lower_first, type_name, upper_first};
use super::is_context;
use crate::render::checks::is_kind;
use crate::render::functions::{KEYWORDS, TestRenderer};
use crate::render::layout::aligned;

/// A larger interface's stub has only the methods that the package uses.
const MAX_METHODS_IN_FULL: usize = 3;

/// The names of interfaces that say little without the name of their package.
pub const GENERIC_NOUNS: [&str; 8] =
    ["Client", "Interface", "Repo", "Repository", "Service", "Store", "UseCase", "Usecase"];

const SILENT_LOGGER: &str = "nopLogger";

/// The method of a function's stub that is passed in place of the function.
pub const FUNCTION_METHOD: &str = "Call";

#[derive(Clone)]
pub struct StubType {
    pub name: String,
    pub interface: Interface,
    /// The stub is a logger's, and does nothing.
    pub is_silent: bool,
    /// The methods whose calls' type has the stub's name in its own, because the short name was taken.
    qualified: Vec<Sym>,
}

impl StubType {
    pub fn method(&self, name: Sym) -> Result<&Method, String> {
        let found = self.interface.methods.iter().find(|method| method.name == name);
        found.map_or_else(|| unwritable("a stub for a method whose types cannot be named"), Ok)
    }

    /// The name of the field with the method's answer (`Func`) or with its calls (`Calls`).
    pub fn field(&self, method: &Method, suffix: &str) -> String {
        format!("{}{suffix}", if self.interface.is_function { "" } else { method.name.as_str() })
    }
}

/// The positions of the parameters whose arguments a stub records.
pub fn recorded(method: &Method) -> Vec<usize> {
    let is_recorded = |(_, ty): &(Sym, PlanType)| !is_context(ty) && !matches!(ty, PlanType::Function { .. });
    method.params.iter().positions(is_recorded).collect()
}

/// Whether a method works without an answer, because it returns nothing or only an error.
pub fn has_default(method: &Method) -> bool {
    method.results.len() < 2 && method.results.iter().all(|ty| is_kind(ty, PrimitiveKind::Error))
}

/// A name for each parameter, which the interface may have left out.
pub fn parameter_names(method: &Method) -> Vec<String> {
    let mut taken = Names::of(KEYWORDS.split_whitespace().chain(["append", "nil", "s"]));
    let name = |(name, ty): &(Sym, PlanType)| match ty {
        _ if !name.is_empty() && *name != "_" => taken.fresh(&[name, "arg"]),
        _ if is_context(ty) => taken.fresh(&["ctx"]),
        PlanType::Primitive(primitive) if primitive.kind == PrimitiveKind::Text => taken.fresh(&["text"]),
        PlanType::Primitive(primitive) if primitive.kind.exact_integers().is_some() => taken.fresh(&["number"]),
        PlanType::Primitive(_) => taken.fresh(&[&format!("{}Arg", lower_first(&type_name(ty).unwrap_or_default()))]),
        _ => taken.fresh(&[&lower_first(&type_name(ty).unwrap_or_default()), "arg"]),
    };
    method.params.iter().map(name).collect()
}

impl TestRenderer<'_> {
    /// Finds or declares a stub type for `ty` that has the `needed` methods. `role` is the name of the mock.
    pub fn stub_type(
        &mut self,
        ty: &PlanType,
        role: &str,
        interface: &Interface,
        needed: &[Sym],
    ) -> Result<StubType, String> {
        if is_logger(ty, interface)
            && let Some(stub) = self.silent_stub(interface)?
        {
            return Ok(stub);
        }
        let noun = match ty {
            PlanType::Named { name, args, .. } => args
                .iter()
                .take(1)
                .filter_map(type_name)
                .chain([name.last().to_string()])
                .map(|it| upper_first(&it))
                .join(""),
            _ if !interface.is_function => upper_first(role),
            _ => interface.methods.iter().map(|method| upper_first(&method.name)).join(""),
        };
        let package = match ty {
            PlanType::Named { name, .. } => self.terms.clone().named(name)?.split_once('.').map(|it| upper_first(it.0)),
            _ => None,
        };
        let qualified = package.unwrap_or_default() + &noun;
        let noun = if GENERIC_NOUNS.contains(&noun.as_str()) { qualified.clone() } else { noun };
        let lowered = lower_first(&noun);
        for name in [format!("stub{noun}"), format!("stub{qualified}"), format!("fake{noun}"), format!("{lowered}Stub")]
        {
            let fields = self.terms.package.fields_of(&name);
            let is_qualified = |method: &&Method| match &fields {
                Some(fields) => {
                    !fields.iter().any(|field| field.ends_with(&format!("[]{}Call", lower_first(&method.name))))
                }
                None => self.terms.imports.declared.has(&format!("{}Call", lower_first(&method.name))),
            };
            let qualified = interface.methods.iter().filter(is_qualified).map(|method| method.name).collect();
            let stub = StubType { name, interface: interface.clone(), is_silent: false, qualified };
            if self.terms.imports.declared.take(&stub.name) {
                let code = self.stub_declaration(&stub, ty, needed)?;
                self.terms.package.added.push(code);
                return Ok(stub);
            }
            if self.clone().is_declared(&stub, ty, needed)? {
                return Ok(stub);
            }
        }
        unwritable("a name for its stub")
    }

    /// Finds or declares a logger that does nothing. `None` if another type has its name.
    fn silent_stub(&mut self, interface: &Interface) -> Result<Option<StubType>, String> {
        let imports = self.terms.imports.clone();
        let mut code = format!("type {SILENT_LOGGER} struct{{}}\n");
        for method in &interface.methods {
            code += &format!("\nfunc ({SILENT_LOGGER}) {}{} {{}}\n", method.name, self.method_signature(method, None)?);
        }
        let is_known = self.terms.package.has(&code);
        let is_new = !is_known && self.terms.imports.declared.take(SILENT_LOGGER);
        if is_new {
            self.terms.package.added.push(code);
        } else {
            self.terms.imports = imports;
        }
        let stub = StubType {
            name: SILENT_LOGGER.into(),
            interface: interface.clone(),
            is_silent: true,
            qualified: Vec::new(),
        };
        Ok((is_known || is_new).then_some(stub))
    }

    /// Whether the package's type of this name is a stub for `ty`, as this module writes it, with the `needed` methods.
    fn is_declared(&mut self, stub: &StubType, ty: &PlanType, needed: &[Sym]) -> Result<bool, String> {
        let Some(fields) = self.terms.package.fields_of(&stub.name) else { return Ok(false) };
        let is_embedded = !stub.interface.is_function && self.terms.ty(ty).is_ok_and(|name| fields.contains(&name));
        for method in stub.interface.methods.iter().filter(|method| !is_embedded || needed.contains(&method.name)) {
            if !self.stub_fields(stub, method)?.iter().all(|(name, ty)| fields.contains(&format!("{name} {ty}"))) {
                return Ok(false);
            }
        }
        Ok(is_embedded || stub.interface.is_complete)
    }

    fn stub_declaration(&mut self, stub: &StubType, ty: &PlanType, needed: &[Sym]) -> RenderResult {
        let all = &stub.interface.methods;
        let is_wanted = |method: &&Method| {
            all.len() <= MAX_METHODS_IN_FULL
                || *ty == PlanType::Unnamed
                || needed.contains(&method.name)
                || self.terms.package.used_members.contains(&method.name)
        };
        let methods = all.iter().filter(is_wanted).collect_vec();
        let mut groups = Vec::new();
        if methods.len() < all.len() || !stub.interface.is_complete {
            groups.push(self.terms.ty(ty)? + "\n");
        }
        let mut declarations = Vec::new();
        for method in methods {
            groups.push(aligned(&self.stub_fields(stub, method)?));
            declarations.extend(self.call_type(stub, method)?);
            declarations.push(self.stub_method(stub, method)?);
        }
        declarations.insert(0, block(&format!("type {} struct", stub.name), &groups.join("\n"), ""));
        Ok(declarations.join("\n"))
    }

    fn stub_fields(&mut self, stub: &StubType, method: &Method) -> Result<Vec<(String, String)>, String> {
        let mut fields = Vec::new();
        if has_answer(method) {
            fields.push((stub.field(method, "Func"), format!("func{}", self.method_signature(method, None)?)));
        }
        let calls = match recorded(method)[..] {
            [] => "int".into(),
            [only] => format!("[]{}", self.terms.ty(&method.params[only].1)?),
            _ => format!("[]{}", call_type_name(stub, method)),
        };
        fields.push((stub.field(method, "Calls"), calls));
        Ok(fields)
    }

    /// Declares the struct that holds the arguments of one call, if the method has several to record.
    fn call_type(&mut self, stub: &StubType, method: &Method) -> Result<Option<String>, String> {
        let positions = recorded(method);
        if positions.len() < 2 {
            return Ok(None);
        }
        let name = call_type_name(stub, method);
        if !self.terms.imports.declared.take(&name) {
            return unwritable("a name for its stub");
        }
        let names = parameter_names(method);
        let field = |&position: &usize| Ok((names[position].clone(), self.terms.ty(&method.params[position].1)?));
        let fields = positions.iter().map(field).collect::<Result<Vec<_>, String>>()?;
        Ok(Some(block(&format!("type {name} struct"), &aligned(&fields), "")))
    }

    fn stub_method(&mut self, stub: &StubType, method: &Method) -> RenderResult {
        let names = parameter_names(method);
        let positions = recorded(method);
        let calls = format!("s.{}", stub.field(method, "Calls"));
        let arguments = positions.iter().map(|&position| &names[position]).join(", ");
        let mut body = match positions.len() {
            0 => format!("{calls}++\n"),
            1 => format!("{calls} = append({calls}, {arguments})\n"),
            _ => format!("{calls} = append({calls}, {}{{{arguments}}})\n", call_type_name(stub, method)),
        };
        let function = format!("s.{}", stub.field(method, "Func"));
        let call = format!("{function}({}{})", names.join(", "), if method.is_variadic { "..." } else { "" });
        if !method.results.is_empty() {
            body.extend(has_default(method).then(|| block(&format!("if {function} == nil"), "return nil", "")));
            body += &format!("return {call}\n");
        } else if has_answer(method) {
            body += &block(&format!("if {function} != nil"), &call, "");
        }
        let is_read = |position: usize| has_answer(method) || positions.contains(&position);
        let names = names.iter().enumerate().map(|(at, name)| if is_read(at) { name.clone() } else { "_".into() });
        let signature = self.method_signature(method, Some(&names.collect_vec()))?;
        let name = if stub.interface.is_function { FUNCTION_METHOD } else { method.name.as_str() };
        Ok(block(&format!("func (s *{}) {name}{signature}", stub.name), &body, ""))
    }

    /// Renders a method's parameters, with these names if there are any, and its results.
    pub fn method_signature(&mut self, method: &Method, names: Option<&[String]>) -> RenderResult {
        let mut types = method.params.iter().map(|(_, ty)| self.terms.ty(ty)).collect::<Result<Vec<_>, _>>()?;
        if let Some(last) = types.last_mut().filter(|_| method.is_variadic) {
            *last = format!("...{}", last.strip_prefix("[]").unwrap_or(last));
        }
        let params = comma_separated(types.iter().enumerate(), |(position, ty)| {
            Ok(match names {
                None => ty.clone(),
                Some(names) if types.get(position + 1) == Some(ty) => names[position].clone(),
                Some(names) => format!("{} {ty}", names[position]),
            })
        })?;
        let results = self.terms.signature(&[], &method.results)?;
        Ok(format!("({params}{}", &results[1..]))
    }
}

/// Whether an interface is a logger's, whose methods return nothing.
pub fn is_logger(ty: &PlanType, interface: &Interface) -> bool {
    let PlanType::Named { name: name @ Named { home: Home::Workspace { package, .. }, .. }, .. } = ty else {
        return false;
    };
    let package = package.unwrap_or_default();
    let is_named = name.last() == "Logger"
        || name.last() == "Interface" && (package.ends_with("/logger") || package.ends_with("/log"));
    is_named && interface.is_complete && !interface.is_function && !interface.methods.iter().any(has_answer)
}

/// Whether a test may have to say what a method does: it has results, or it takes a function.
fn has_answer(method: &Method) -> bool {
    !method.results.is_empty() || method.params.iter().any(|(_, ty)| matches!(ty, PlanType::Function { .. }))
}

pub fn call_type_name(stub: &StubType, method: &Method) -> String {
    match stub.qualified.contains(&method.name) {
        true => format!("{}{}Call", stub.name, upper_first(&method.name)),
        false => format!("{}Call", lower_first(&method.name)),
    }
}
