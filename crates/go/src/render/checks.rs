//! The statements that make a call and check its outcome, with `testing` alone or with testify.

use itertools::Itertools;
use lacuna_ir::{
    Home, Literal, Named, PlanType, PrimitiveKind, Rejection, Row, Subject, Sym, Term, TestPlan, TypeKind,
};
use lacuna_language::probing::Probe;
use lacuna_language::render::{RenderResult, RowCheck, RowGroup, block};

use super::functions::TestRenderer;
use super::style::Testify;
use super::terms::{Place, TYPED, UNTYPED, is_rune, text};
use crate::probing;

/// The expected value that a result is compared with.
pub struct ExpectedValue {
    pub code: String,
    /// Whether `!=` can compare the value.
    pub is_comparable: bool,
    /// Whether the value is a constant that a failure message can spell out.
    pub is_constant: bool,
}

impl TestRenderer<'_> {
    pub fn wanted(&mut self, row_group: &RowGroup, row: &Row) -> Result<Vec<ExpectedValue>, String> {
        let wanted = |(value, ty): (&Term, &PlanType)| {
            // A string or a character would need a second layer of escapes inside the message.
            let is_plain = matches!(value, Term::Literal { value, .. } if !matches!(value, Literal::Text(_)));
            // testify also compares types, so the expected value must spell out its type.
            let is_constant = is_plain && !is_rune(ty) && place_of(value, ty).is_typed && self.style.testify.is_none();
            let is_constant = is_constant || is_nil(value);
            let code = self.terms.term(value, if is_constant { TYPED } else { UNTYPED })?;
            Ok(ExpectedValue { code, is_comparable: is_comparable(value), is_constant })
        };
        RowGroup::pinned(row).iter().zip(&row_group.plan.subject.results).map(wanted).collect()
    }

    pub fn check(&mut self, row_group: &RowGroup, row: &Row, call: &Term, wanted: &[ExpectedValue]) -> RenderResult {
        let subject = &row_group.plan.subject;
        let call = self.terms.term(call, UNTYPED)?;
        let ignored = vec!["_".to_owned(); subject.results.len()];
        let statements = match row_group.check {
            RowCheck::Probe(number) => {
                probing::statement(Probe { number, call: &call, subject, watched: "" }, &self.terms.scope.t)
            }
            RowCheck::Rejects(Rejection::Throws(_) | Rejection::Says(_)) => self.panics(subject, &call, true)?,
            RowCheck::Rejects(_) if let Some(field) = self.validated_field(row_group.plan) => {
                self.assignment(subject, &ignored, true, &call) + &self.blames_field(subject, field)?
            }
            RowCheck::Rejects(Rejection::ReturnsError(sentinel)) => {
                self.assignment(subject, &ignored, true, &call) + &self.has_error(subject, sentinel.as_ref())?
            }
            RowCheck::Accepts if !subject.returns_error => self.panics(subject, &call, false)?,
            RowCheck::Accepts => self.assignment(subject, &ignored, true, &call) + &self.has_no_error(subject)?,
            RowCheck::Draft if row_group.is_error_draft() => {
                self.has_message(subject, &call, &text(&row_group.placeholder(row)))?
            }
            RowCheck::Draft => self.draft(subject, &call, &text(&row_group.placeholder(row)))?,
            // A variable of an existing test needs no second name.
            RowCheck::Pins
                if let ([wanted], [ty]) = (wanted, &subject.results[..])
                    && is_identifier(&call) =>
            {
                self.comparison(subject, &call, wanted, ty)?
            }
            RowCheck::Pins => {
                let variables = wanted.iter().map(|_| self.terms.scope.names.fresh(&["got"])).collect_vec();
                let mut statements = self.assignment(subject, &variables, true, &call) + &self.has_no_error(subject)?;
                for ((got, wanted), ty) in variables.iter().zip(wanted).zip(&subject.results) {
                    statements += &self.comparison(subject, got, wanted, ty)?;
                }
                statements
            }
        };
        Ok(self.terms.scope.set_up.clone() + &statements)
    }

    /// Renders `call`, with its results assigned to `variables`. If the function also returns an error, that goes into
    /// the test's error variable with `keeps_error`, and into `_` without.
    pub fn assignment(&self, subject: &Subject, variables: &[String], keeps_error: bool, call: &str) -> String {
        let scope = &self.terms.scope;
        let error = subject.returns_error.then_some(if keeps_error { scope.err.as_str() } else { "_" });
        let is_new = variables.iter().any(|variable| variable != "_") || keeps_error && !scope.is_err_declared;
        match variables.iter().map(String::as_str).chain(error).join(", ") {
            targets if targets.is_empty() => format!("{call}\n"),
            targets => format!("{targets} {} {call}\n", if is_new { ":=" } else { "=" }),
        }
    }

    /// Renders `if condition { t.how("Subject() message", args) }`, where `how` is a method such as `Errorf` or
    /// `Fatalf`.
    fn fails_if(&self, subject: &Subject, condition: &str, how: &str, message: &str, args: &[&str]) -> String {
        let checked = self.terms.scope.checked.clone().unwrap_or_else(|| format!("{}()", subject.name.last()));
        let message = text(&format!("{checked} {message}"));
        let args = [message.as_str()].iter().chain(args).join(", ");
        block(&format!("if {condition}"), &format!("{}.{how}({args})", self.terms.scope.t), "")
    }

    pub fn testify(&mut self, package: &str, function: &str, args: &[&str]) -> RenderResult {
        if let Some((suite, _)) = self.terms.scope.suite {
            let severity = if package.ends_with("require") || function.contains("Error") { ".Require()" } else { "" };
            return Ok(format!("{suite}{severity}.{function}({})\n", args.join(", ")));
        }
        let function = self.terms.imports.standard(package, function)?;
        Ok(format!("{function}({}, {})\n", self.terms.scope.t, args.join(", ")))
    }

    pub fn panics(&mut self, subject: &Subject, call: &str, should_panic: bool) -> RenderResult {
        let call = self.assignment(subject, &vec!["_".to_owned(); subject.results.len()], false, call);
        if let Some(Testify { result_package, .. }) = self.style.testify {
            let function = block("func()", &call, "");
            return self.testify(
                result_package,
                if should_panic { "Panics" } else { "NotPanics" },
                &[function.trim_end()],
            );
        }
        let check = match should_panic {
            true => self.fails_if(subject, "recover() == nil", "Error", "did not panic", &[]),
            false => self.fails_if(subject, "r := recover(); r != nil", "Errorf", "panicked: %v", &["r"]),
        };
        Ok(block("defer func()", &check, "()") + &call)
    }

    fn has_error(&mut self, subject: &Subject, sentinel: Option<&Named>) -> RenderResult {
        let err = self.terms.scope.err.clone();
        let sentinel = sentinel.map(|sentinel| self.terms.named(sentinel)).transpose()?;
        match (self.style.testify, sentinel) {
            (Some(Testify { error_package, .. }), None) => self.testify(error_package, "Error", &[&err]),
            (Some(Testify { error_package, has_error_is: true, .. }), Some(sentinel)) => {
                self.testify(error_package, "ErrorIs", &[&err, &sentinel])
            }
            (_, None) => Ok(self.fails_if(subject, &format!("{err} == nil"), "Error", "returned no error", &[])),
            (_, Some(sentinel)) => {
                let differs = format!("!{}({err}, {sentinel})", self.terms.imports.standard("errors", "Is")?);
                Ok(self.fails_if(subject, &differs, "Errorf", "error = %v, want %v", &[&err, &sentinel]))
            }
        }
    }

    /// The field whose values a plan hands to the validator, if the validator's error is sure to name it.
    fn validated_field(&self, plan: &TestPlan) -> Option<Sym> {
        let Term::Method { receiver, name, args, .. } = &plan.call else { return None };
        let is_library = matches!(
            &**receiver,
            Term::Constant(Named { home: Home::Library(_), .. })
                | Term::Call { function: Named { home: Home::Library(_), .. }, .. }
        );
        let [Term::Record { fields, .. }] = &args[..] else { return None };
        let (field, _) = fields.iter().find(|(_, value)| *value == Term::Variable(0))?;
        let files = self.terms.imports.files;
        let mut sources = files.layout().sources.iter().filter_map(|path| files.source(path));
        let is_named = match name.as_str() {
            "Struct" => true,
            // gin's validator is shared, and the project may have told it to use other names.
            "ValidateStruct" => !sources.any(|file| file.text.contains("RegisterTagNameFunc")),
            _ => false,
        };
        (is_library && is_named).then_some(*field)
    }

    /// Checks that a validator's error is about this field.
    fn blames_field(&mut self, subject: &Subject, field: Sym) -> RenderResult {
        let err = self.terms.scope.err.clone();
        let mention = text(&format!(".{field}"));
        let message = format!("{err}.Error()");
        match self.style.testify {
            Some(Testify { error_package, result_package, .. }) if error_package.ends_with("require") => Ok(self
                .testify(error_package, "Error", &[&err])?
                + &self.testify(result_package, "Contains", &[&message, &mention])?),
            _ => {
                let lacks = format!(
                    "{err} == nil || !{}({message}, {mention})",
                    self.terms.imports.standard("strings", "Contains")?
                );
                Ok(self.fails_if(subject, &lacks, "Errorf", &format!("error = %v, want one about {field}"), &[&err]))
            }
        }
    }

    /// Renders a check of the message of the error that the call returns, or of its panic if it returns no error.
    fn has_message(&mut self, subject: &Subject, call: &str, message: &str) -> RenderResult {
        let call = self.assignment(subject, &vec!["_".to_owned(); subject.results.len()], subject.returns_error, call);
        let err = self.terms.scope.err.clone();
        let want = self.terms.scope.names.fresh(&["want"]);
        Ok(match (self.style.testify, subject.returns_error) {
            (Some(Testify { error_package, .. }), true) => {
                call + &self.testify(error_package, "EqualError", &[&err, message])?
            }
            (Some(Testify { result_package, .. }), false) => {
                self.testify(result_package, "PanicsWithValue", &[message, block("func()", &call, "").trim_end()])?
            }
            (None, true) => {
                let differs = format!("{err} == nil || {err}.Error() != {want}");
                let check = self.fails_if(subject, &differs, "Errorf", "error = %v, want %q", &[&err, &want]);
                format!("{call}{want} := {message}\n{check}")
            }
            (None, false) => {
                let differs = format!("r := recover(); r != {want}");
                let check = self.fails_if(subject, &differs, "Errorf", "panic = %v, want %q", &["r", &want]);
                format!("{want} := {message}\n{}{call}", block("defer func()", &check, "()"))
            }
        })
    }

    pub fn has_no_error(&mut self, subject: &Subject) -> RenderResult {
        let err = self.terms.scope.err.clone();
        match self.style.testify {
            _ if !subject.returns_error => Ok(String::new()),
            Some(Testify { error_package, .. }) => self.testify(error_package, "NoError", &[&err]),
            None => Ok(self.fails_if(subject, &format!("{err} != nil"), "Fatalf", "error = %v, want none", &[&err])),
        }
    }

    /// Renders a draft. Each result is compared with the placeholder, so that replacing the placeholder with a value
    /// finishes the test.
    fn draft(&mut self, subject: &Subject, call: &str, placeholder: &str) -> RenderResult {
        let mut variable = |ty| if is_printable(ty) { self.terms.scope.names.fresh(&["got"]) } else { "_".into() };
        let variables = subject.results.iter().map(&mut variable).collect_vec();
        let mut statements =
            self.assignment(subject, &variables, subject.returns_error, call) + &self.has_no_error(subject)?;
        for (got, ty) in variables.iter().zip(&subject.results).filter(|(variable, _)| *variable != "_") {
            let is_text = is_kind(ty, PrimitiveKind::Text);
            let wanted = ExpectedValue { code: placeholder.into(), is_comparable: is_text, is_constant: false };
            statements += &self.comparison(subject, got, &wanted, if is_text { ty } else { &PlanType::Unnamed })?;
        }
        if variables.iter().all(|variable| variable == "_") {
            // `go vet` rejects a `%` in the argument of `t.Error`, so `Errorf` is used, with each `%` escaped.
            statements += &format!("{}.Errorf({})\n", self.terms.scope.t, placeholder.replace('%', "%%"));
        }
        Ok(statements)
    }

    pub fn comparison(&mut self, subject: &Subject, got: &str, wanted: &ExpectedValue, ty: &PlanType) -> RenderResult {
        let is_bool = is_kind(ty, PrimitiveKind::Bool);
        if let Some(Testify { result_package, .. }) = self.style.testify.filter(|_| is_printable(ty)) {
            return match wanted.code.as_str() {
                "nil" => self.testify(result_package, "Nil", &[got]),
                "true" if is_bool => self.testify(result_package, "True", &[got]),
                "false" if is_bool => self.testify(result_package, "False", &[got]),
                "\"\"" if is_kind(ty, PrimitiveKind::Text) => self.testify(result_package, "Empty", &[got]),
                want => self.testify(result_package, "Equal", &[want, got]),
            };
        }
        let mut declaration = String::new();
        let mut want = wanted.code.clone();
        if !wanted.is_constant && !self.terms.scope.columns.contains(&want) {
            want = self.terms.scope.names.fresh(&["want"]);
            declaration = format!("{want} := {}\n", wanted.code);
        }
        let differs = match (wanted.is_comparable, want.as_str()) {
            (true, "true") if is_bool => format!("!{got}"),
            (true, "false") if is_bool => got.into(),
            (true, _) => format!("{got} != {want}"),
            _ => format!("!{}({got}, {want})", self.terms.imports.standard("reflect", "DeepEqual")?),
        };
        let verb = match ty {
            _ if is_kind(ty, PrimitiveKind::Text) || is_rune(ty) => "%q",
            _ if is_printable(ty) => "%v",
            _ => "%p",
        };
        Ok(declaration
            + &match wanted.is_constant {
                true => self.fails_if(subject, &differs, "Errorf", &format!("= {verb}, want {want}"), &[got]),
                false => self.fails_if(subject, &differs, "Errorf", &format!("= {verb}, want {verb}"), &[got, &want]),
            })
    }
}

/// The [`Place`] in which to render a value that is stored in, or compared with, something of type `ty`. It is
/// `UNTYPED` if the value has another type than `ty`, and so must spell out its own.
pub fn place_of(value: &Term, ty: &PlanType) -> Place {
    match value {
        Term::Literal { ty: own, .. } | Term::Zero(own) | Term::Lambda { ty: own, .. } if own != ty => UNTYPED,
        _ => TYPED,
    }
}

pub fn is_kind(ty: &PlanType, kind: PrimitiveKind) -> bool {
    matches!(ty, PlanType::Primitive(primitive) if primitive.kind == kind)
}

/// Whether a value of this type can be printed. `go vet` rejects a function as the operand of `%v`.
pub fn is_printable(ty: &PlanType) -> bool {
    !matches!(ty, PlanType::Function { .. })
}

pub fn is_nil(value: &Term) -> bool {
    matches!(
        value,
        Term::Literal { value: Literal::Null, .. }
            | Term::Zero(PlanType::List(_) | PlanType::Map(..) | PlanType::Pointer(_) | PlanType::Function { .. })
            | Term::Zero(PlanType::Named { kind: Some(TypeKind::Interface), .. })
    )
}

pub fn is_comparable(value: &Term) -> bool {
    is_nil(value)
        || matches!(value, Term::Literal { .. } | Term::Constant(_) | Term::TextOfLength(_) | Term::Duration { .. })
        || matches!(value, Term::Zero(PlanType::Primitive(_)))
}

fn is_identifier(code: &str) -> bool {
    code.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}
