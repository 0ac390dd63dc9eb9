//! Checks values, with testify or with `if` statements.

use heck::ToUpperCamelCase;
use itertools::Itertools;
use lacuna_ir::scenario::{Access, Expected, ExpectedValue};
use lacuna_ir::{Literal, PlanType, PrimitiveKind, Term};
use lacuna_language::render::{Assertion, Part, RenderResult, assertions, block, unwritable};

use super::Statements;
use super::fixture::upper_first;
use super::literals::{is_any, literal};
use crate::render::checks::{is_comparable, is_kind, is_nil, is_printable};
use crate::render::terms::{Place, TYPED, UNTYPED, is_rune, text};

/// An expected value that is longer than this goes into a variable, since a plain check mentions it twice.
const MAX_REPEATED_LENGTH: usize = 32;

/// The place of a value that is one of an assertion's arguments.
pub const ARGUMENT: Place = Place { is_typed: false, omits_operator_spaces: true };

/// Whether a test goes on after a check has failed.
#[derive(Clone, Copy, PartialEq)]
pub enum Severity {
    Continues,
    Stops,
}

impl Statements<'_, '_> {
    pub fn result_name(&mut self, position: usize) -> String {
        let noun = match &self.subject.results[position] {
            PlanType::Primitive(primitive) => primitive.name.into(),
            PlanType::Named { name, .. } => name.last().to_string(),
            _ => "value".to_owned(),
        };
        self.scope().names.fresh(&["got", &format!("got{}", noun.to_upper_camel_case())])
    }

    /// Renders a call of testify's `function`, or `None` if the file's tests do not use testify.
    pub fn testify(&mut self, severity: Severity, function: &str, args: &[&str]) -> Option<RenderResult> {
        let testify = self.renderer.style.testify?;
        let package = if severity == Severity::Stops { testify.error_package } else { testify.result_package };
        Some(self.renderer.testify(package, function, args))
    }

    /// Renders `if condition { t.Errorf("actual = message", args) }`.
    pub fn fails_if(
        &mut self,
        severity: Severity,
        condition: &str,
        actual: &str,
        message: &str,
        args: &[&str],
    ) -> String {
        let is_only_result = self.results.len() == 1 && self.results[0] == actual;
        let label = match actual.split_once('.') {
            _ if is_only_result => format!("{}()", self.subject.name.last()),
            Some((fixture, rest)) if self.renderer.terms.scope.fixture == fixture => rest.to_owned(),
            _ => actual.to_owned(),
        };
        let format = text(&format!("{} {message}", label.replace('%', "%%")));
        let args = [format.as_str()].iter().chain(args).join(", ");
        let method = if severity == Severity::Stops { "Fatalf" } else { "Errorf" };
        block(&format!("if {condition}"), &format!("{}.{method}({args})", self.scope().t), "")
    }

    pub fn value_check(&mut self, actual: &str, expected: &Expected) -> RenderResult {
        // Short of a literal for the whole value, each part is checked on its own.
        match literal(expected).filter(|_| expected.term().is_none()) {
            Some(whole) => self.equality(actual, &expected.ty, &whole),
            None if expected.value == ExpectedValue::Present && self.results.iter().any(|it| it == actual) => {
                let is_alone = !self.scenario.results().iter().any(Expected::is_known);
                if is_alone && can_be_nil(&expected.ty) { self.presence(actual) } else { Ok(String::new()) }
            }
            None => assertions(self, actual, expected),
        }
    }

    fn presence(&mut self, pointer: &str) -> RenderResult {
        if !self.present.insert(pointer.into()) {
            return Ok(String::new());
        }
        self.testify(Severity::Stops, "NotNil", &[pointer])
            .unwrap_or_else(|| Ok(self.fails_if(Severity::Stops, &format!("{pointer} == nil"), pointer, "is nil", &[])))
    }

    pub fn part_of(&mut self, whole: &str, ty: &PlanType, part: Part, statements: &mut String) -> RenderResult {
        let is_variable = self.scope().columns.iter().any(|variable| variable == whole);
        if matches!(ty, PlanType::Pointer(_)) && !is_variable {
            *statements += &self.presence(whole)?;
        }
        let operand = if whole.starts_with('*') { format!("({whole})") } else { whole.to_owned() };
        Ok(match part {
            Part::Member(Access::Field(name)) => format!("{operand}.{name}"),
            Part::Member(Access::Getter(name)) => format!("{operand}.{name}()"),
            Part::Item { position, .. } => format!("{operand}[{position}]"),
            Part::Entry(key) => format!("{operand}[{}]", self.renderer.terms.term(key, TYPED)?),
            Part::Content if matches!(ty, PlanType::Pointer(_)) => format!("*{whole}"),
            Part::Content => return unwritable("the value behind a pointer in an interface"),
            Part::As(class) => {
                let class = self.ty(class)?;
                if let Some(check) = self.testify(Severity::Stops, "IsType", &[&zero_of(&class), whole]) {
                    *statements += &check?;
                } else {
                    let condition = format!("_, ok := {operand}.({class}); !ok");
                    let message = format!("has type %T, want {class}");
                    *statements += &self.fails_if(Severity::Stops, &condition, whole, &message, &[whole]);
                }
                format!("{operand}.({class})")
            }
        })
    }

    pub fn single_check(&mut self, actual: &str, ty: &PlanType, assertion: Assertion) -> RenderResult {
        match assertion {
            Assertion::Equals(value) => self.equality(actual, ty, value),
            Assertion::Same(variable) if self.doubles.contains_key(&variable) && !is_printable(ty) => Ok(String::new()),
            Assertion::Same(variable) => {
                let is_pointer = matches!(self.scenario.variables[variable].ty, PlanType::Pointer(_))
                    || self.doubles.contains_key(&variable);
                let wanted = self.read(variable);
                let function = if is_pointer { "Same" } else { "Equal" };
                self.testify(Severity::Continues, function, &[&wanted, actual]).unwrap_or_else(|| {
                    let differs = format!("{actual} != {wanted}");
                    Ok(self.fails_if(Severity::Continues, &differs, actual, "= %v, want %v", &[actual, &wanted]))
                })
            }
            Assertion::Size(size) => self.size(actual, size),
            Assertion::Items { items, .. } => {
                let mut checks = self.size(actual, items.len())?;
                let element = if let PlanType::List(element) = ty { &**element } else { &PlanType::Unnamed };
                for (position, item) in items.iter().enumerate() {
                    checks += &self.equality(&format!("{actual}[{position}]"), element, item)?;
                }
                Ok(checks)
            }
            Assertion::EmptyOptional => self.equality(actual, ty, &Term::untyped(Literal::Null)),
        }
    }

    pub fn size(&mut self, collection: &str, size: usize) -> RenderResult {
        let (severity, check) = match size {
            0 => (Severity::Continues, self.testify(Severity::Continues, "Empty", &[collection])),
            _ => (Severity::Stops, self.testify(Severity::Stops, "Len", &[collection, &size.to_string()])),
        };
        check.unwrap_or_else(|| {
            let length = format!("len({collection})");
            let message = format!("has length %d, want {size}");
            Ok(self.fails_if(severity, &format!("{length} != {size}"), collection, &message, &[&length]))
        })
    }

    pub fn equality(&mut self, actual: &str, ty: &PlanType, value: &Term) -> RenderResult {
        match value {
            _ if !is_printable(ty) => return Ok(String::new()),
            _ if is_nil(value) && matches!(ty, PlanType::List(_) | PlanType::Map(..)) => return self.size(actual, 0),
            // The value's exact type is not known, so only what it prints is checked.
            Term::Literal { value: scalar, .. } if is_any(ty) && !is_nil(value) => return self.printed(actual, scalar),
            _ => {}
        }
        if self.renderer.style.testify.is_some() {
            let wanted = self.renderer.terms.term(value, ARGUMENT)?;
            let (function, args) = match wanted.as_str() {
                "nil" if is_kind(ty, PrimitiveKind::Error) => ("NoError", vec![actual]),
                "nil" => ("Nil", vec![actual]),
                "true" => ("True", vec![actual]),
                "false" => ("False", vec![actual]),
                "\"\"" => ("Empty", vec![actual]),
                _ if matches!(value, Term::New { args, .. } if args.is_empty()) => ("Zero", vec![actual]),
                _ => ("Equal", vec![wanted.as_str(), actual]),
            };
            if wanted.len() <= 2 * MAX_REPEATED_LENGTH || !wanted.ends_with('}') {
                return self.testify(Severity::Continues, function, &args).unwrap_or(Ok(String::new()));
            }
            let (variable, declaration) = self.wanted(actual, value)?;
            let check = self.testify(Severity::Continues, "Equal", &[&variable, actual]).transpose()?;
            return Ok(declaration + &check.unwrap_or_default());
        }
        self.plain_equality(actual, ty, value)
    }

    /// Declares a variable for an expected value. Returns its name and the declaration.
    fn wanted(&mut self, actual: &str, value: &Term) -> Result<(String, String), String> {
        let code = self.renderer.terms.term(value, UNTYPED)?;
        let noun = super::words(code.split(['{', '(', '"']).next().unwrap_or_default()).last().unwrap_or("text");
        let calls = actual.rsplit('.').next().filter(|field| field.ends_with("Calls"));
        let named = format!("want{}", upper_first(calls.unwrap_or(noun)));
        let variable = self.scope().names.fresh(&[if calls.is_some() { &named } else { "want" }, &named]);
        let declaration = self.after_set_up(&format!("{variable} := {code}\n"));
        Ok((variable, declaration))
    }

    fn plain_equality(&mut self, actual: &str, ty: &PlanType, value: &Term) -> RenderResult {
        let is_scalar = is_comparable(value) && !matches!(value, Term::Constant(_) if !is_scalar_type(ty));
        let place = Place { is_typed: is_scalar, omits_operator_spaces: true };
        let mut wanted = self.renderer.terms.term(value, place)?;
        let mut declaration = String::new();
        if wanted.len() > MAX_REPEATED_LENGTH || wanted.ends_with('}') {
            (wanted, declaration) = self.wanted(actual, value)?;
        }
        // A call is made once, and not again for the message.
        if is_scalar && is_kind(ty, PrimitiveKind::Text) && actual.ends_with("\")") {
            let got = self.scope().names.clone().fresh(&["got", "value"]);
            let label = actual.rsplit('"').nth(1).unwrap_or(actual);
            let differs = format!("{got} := {actual}; {got} != {wanted}");
            return Ok(
                declaration + &self.fails_if(Severity::Continues, &differs, label, "= %q, want %q", &[&got, &wanted])
            );
        }
        let differs = match wanted.as_str() {
            "true" => format!("!{actual}"),
            "false" => actual.to_owned(),
            _ if is_scalar => format!("{actual} != {wanted}"),
            _ => format!("!{}({actual}, {wanted})", self.renderer.terms.imports.standard("reflect", "DeepEqual")?),
        };
        let verb = match ty {
            _ if is_kind(ty, PrimitiveKind::Text) || is_rune(ty) => "%q",
            _ if is_scalar => "%v",
            _ => "%+v",
        };
        let is_spelled_out =
            matches!(value, Term::Literal { .. }) && declaration.is_empty() && !wanted.contains(['"', '\'']);
        let check = match is_spelled_out {
            true => {
                self.fails_if(Severity::Continues, &differs, actual, &format!("= {verb}, want {wanted}"), &[actual])
            }
            false => self.fails_if(
                Severity::Continues,
                &differs,
                actual,
                &format!("= {verb}, want {verb}"),
                &[actual, &wanted],
            ),
        };
        Ok(declaration + &check)
    }

    fn printed(&mut self, actual: &str, value: &Literal) -> RenderResult {
        let code = self.renderer.terms.term(&Term::untyped(value.clone()), UNTYPED)?;
        if let Some(check) = self.testify(Severity::Continues, "EqualValues", &[&code, actual]) {
            return check;
        }
        let wanted = match value {
            Literal::Text(_) => code,
            Literal::Int { .. } | Literal::Bool(_) => text(&code),
            _ => return Ok(String::new()),
        };
        let differs = format!("{}({actual}) != {wanted}", self.renderer.terms.imports.standard("fmt", "Sprint")?);
        Ok(self.fails_if(Severity::Continues, &differs, actual, "= %v, want %v", &[actual, &wanted]))
    }
}

fn zero_of(class: &str) -> String {
    class.strip_prefix('*').map_or_else(|| format!("{class}{{}}"), |target| format!("&{target}{{}}"))
}

fn is_scalar_type(ty: &PlanType) -> bool {
    matches!(ty, PlanType::Primitive(_) | PlanType::Named { kind: Some(lacuna_ir::TypeKind::Defined), .. })
}

fn can_be_nil(ty: &PlanType) -> bool {
    use lacuna_ir::TypeKind::{Defined, Interface};
    matches!(ty, PlanType::Pointer(_) | PlanType::Named { kind: Some(Interface | Defined), .. })
}
