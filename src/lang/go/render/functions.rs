//! A scenario as a Go test function.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use itertools::Itertools;

use super::terms::{Place, Scope, TYPED, Terms, UNTYPED, is_rune, text};
use crate::lang::render::*;
use crate::lang::writer::Placed;
use crate::model::{Home, Literal, PlanType, PrimitiveKind, Rejection, Row, Term, TestPlan, TypeKind};

type Code = Result<String, String>;

const KEYWORDS: &str = "break case chan const continue default defer else fallthrough for func go goto if import \
    interface map package range return select struct switch type var";
/// What a variable must not hide.
const PREDECLARED: &str =
    "bool byte bytes error errors int make new nil recover reflect rune string strings testing time";

#[derive(Clone)]
pub struct Functions<'a> {
    pub terms: Terms<'a>,
}

/// What a result is compared with.
struct Wanted {
    code: String,
    /// `!=` can compare it.
    is_comparable: bool,
    /// It is a constant that a message can spell.
    is_constant: bool,
}

impl Renderer for Functions<'_> {
    fn render(&mut self, _: Placed, scenarios: &[Scenario]) -> Result<Rendered, String> {
        let name = |scenario: &Scenario| {
            let subject = scenario.symbol().split('.').map(capitalised).join("");
            let phrase = identifier_words(&scenario.phrase()).to_upper_camel_case();
            self.terms.imports.declared.fresh(&[&format!("Test{subject}{phrase}")])
        };
        let test_names = scenarios.iter().map(name).collect_vec();
        let functions = scenarios.iter().zip(&test_names).map(|(scenario, name)| self.function(scenario, name));
        Ok(Rendered { code: functions.process_results(|mut functions| functions.join("\n"))?, test_names })
    }

    fn finish(self, file: &mut TestFile, tests: &str) {
        self.terms.imports.insert(file);
        file.insert_tests(
            None,
            &[tests].into_iter().chain(self.terms.fakes.iter().map(|fake| fake.2.as_str())).join("\n"),
        );
    }
}

impl Functions<'_> {
    fn function(&mut self, scenario: &Scenario, name: &str) -> Code {
        let mut names = self.reserved(scenario.plan);
        let (t, err) = (names.fresh(&["t", "tb"]), names.fresh(&["err", "gotErr"]));
        let param = format!("{t} *{}", self.terms.imports.standard("testing", "T")?);
        let scope = Scope { names, t: t.clone(), err, ..Scope::default() };
        let subtest = |name: &str, body: &str| block(&format!("{t}.Run({name}, func({param})"), body, ")");

        let mut body = if scenario.pins_today() { format!("{PIN_COMMENT}\n") } else { String::new() };
        let mut tabled = self.clone();
        tabled.terms.scope = scope.clone();
        if let Some(table) = tabled.table(scenario, &subtest) {
            *self = tabled;
            body += &table;
        } else {
            for row in &scenario.rows {
                self.terms.scope = scope.clone();
                let wanted = self.wanted(scenario, row)?;
                let check = self.check(scenario, row, &scenario.plan.call.filled(&row.cells), &wanted)?;
                body += &if scenario.rows.len() == 1 { check } else { subtest(&text(&row.label), &check) };
            }
        }
        Ok(block(&format!("func {name}({param})"), &body, ""))
    }

    /// The names that a test's variables must leave visible.
    fn reserved(&self, plan: &TestPlan) -> Names {
        let mut names = Names::of(KEYWORDS.split(' ').chain(PREDECLARED.split(' ')));
        let mut imports = self.terms.imports.clone();
        for name in mentions(plan).names.iter().filter(|name| name.home != Home::Global) {
            let qualified = imports.qualify(&name.home, &name.last()).unwrap_or_default();
            names.take(qualified.split('.').next().unwrap_or_default());
        }
        names
    }

    /// None where rows cannot share one, as when a cell takes statements to build.
    fn table(&mut self, scenario: &Scenario, subtest: &dyn Fn(&str, &str) -> String) -> Option<String> {
        let plan = scenario.plan;
        if scenario.rows.len() < 2 || scenario.check == Check::Draft || plan.columns.is_empty() {
            return None;
        }
        let (tests, tt) =
            (self.terms.scope.names.fresh(&["tests", "cases"]), self.terms.scope.names.fresh(&["tt", "tc"]));
        let results = if scenario.check == Check::Pins { &plan.subject.results[..] } else { &[] };
        let mut taken = Names::of(KEYWORDS.split(' ').chain(["name"]));
        let wants = results.iter().map(|ty| (taken.fresh(&["want"]), ty)).collect_vec();
        let inputs =
            plan.columns.iter().map(|column| (taken.fresh(&[&column.name.to_lower_camel_case(), "input"]), &column.ty));
        let fields = inputs.chain(wants).collect_vec();

        let width = fields.iter().map(|field| field.0.chars().count()).fold("name".len(), usize::max);
        let mut declarations = format!("{:width$} string\n", "name");
        for (name, ty) in &fields {
            declarations += &format!("{name:width$} {}\n", self.terms.ty(ty).ok()?);
        }
        let mut rows = String::new();
        for row in &scenario.rows {
            let cells = comma_separated(
                fields.iter().zip(row.cells.iter().chain(Scenario::pinned(row))),
                |((name, ty), cell)| Ok(format!("{name}: {}", self.terms.term(cell, place_of(cell, ty))?)),
            );
            rows += &format!("{{name: {}, {}}},\n", text(&row.label), cells.ok()?);
        }
        if !self.terms.scope.set_up.is_empty() {
            return None;
        }

        self.terms.scope.columns = fields.iter().map(|field| format!("{tt}.{}", field.0)).collect();
        let wanted = self.terms.scope.columns[plan.columns.len()..].iter().enumerate().map(|(position, code)| {
            let mut values = scenario.rows.iter().filter_map(|row| Scenario::pinned(row).get(position));
            let is_comparable = values.all(|value| is_comparable(value) && !is_nil(value));
            Wanted { code: code.clone(), is_comparable, is_constant: false }
        });
        let wanted = wanted.collect_vec();
        let check = self.check(scenario, scenario.rows[0], &plan.call, &wanted).ok()?;
        let run = block(&format!("for _, {tt} := range {tests}"), &subtest(&format!("{tt}.name"), &check), "");
        Some(format!("{tests} := []struct {{\n{}}}{{\n{}}}\n{run}", indented(&declarations), indented(&rows)))
    }

    fn wanted(&mut self, scenario: &Scenario, row: &Row) -> Result<Vec<Wanted>, String> {
        let wanted = |(value, ty): (&Term, &PlanType)| {
            // A text or a character would need a second layer of escapes there.
            let is_plain = matches!(value, Term::Literal { value, .. } if !matches!(value, Literal::Text(_)));
            let is_constant = is_plain && !is_rune(ty) && place_of(value, ty).is_typed || is_nil(value);
            let code = self.terms.term(value, if is_constant { TYPED } else { UNTYPED })?;
            Ok(Wanted { code, is_comparable: is_comparable(value), is_constant })
        };
        Scenario::pinned(row).iter().zip(&scenario.plan.subject.results).map(wanted).collect()
    }

    /// The statements that make the call and check its outcome.
    fn check(&mut self, scenario: &Scenario, row: &Row, call: &Term, wanted: &[Wanted]) -> Code {
        let subject = &scenario.plan.subject;
        let call = self.terms.term(call, UNTYPED)?;
        let Scope { t, err, is_err_declared, set_up, .. } = self.terms.scope.clone();
        let name = subject.name.last();
        let fails = |condition: &str, how: &str, message: &str, args: &str| {
            block(&format!("if {condition}"), &format!("{t}.{how}({}{args})", text(&format!("{name}() {message}"))), "")
        };
        let deferred = |check: String| block("defer func()", &check, "()");
        let blanks = |count: usize| vec!["_".to_owned(); count];
        let assign = |mut variables: Vec<String>, keeps_error: bool| {
            let is_new = variables.iter().any(|variable| variable != "_") || keeps_error && !is_err_declared;
            variables.extend(subject.returns_error.then(|| if keeps_error { err.clone() } else { "_".into() }));
            match variables.is_empty() {
                true => format!("{call}\n"),
                false => format!("{} {} {call}\n", variables.join(", "), if is_new { ":=" } else { "=" }),
            }
        };
        let ignored = blanks(subject.results.len());
        let (is_failure, with_error) = (format!("{err} != nil"), format!(", {err}"));
        let stops_on_error = match subject.returns_error {
            true => fails(&is_failure, "Fatalf", "error = %v, want none", &with_error),
            false => String::new(),
        };

        let statements = match scenario.check {
            Check::Rejects(Rejection::Throws(_)) => {
                deferred(fails("recover() == nil", "Error", "did not panic", "")) + &assign(ignored, false)
            }
            Check::Rejects(Rejection::ReturnsError(None)) => {
                assign(ignored, true) + &fails(&format!("{err} == nil"), "Error", "returned no error", "")
            }
            Check::Rejects(Rejection::ReturnsError(Some(sentinel))) => {
                let (is, sentinel) = (self.terms.imports.standard("errors", "Is")?, self.terms.named(sentinel)?);
                let args = format!(", {err}, {sentinel}");
                assign(ignored, true)
                    + &fails(&format!("!{is}({err}, {sentinel})"), "Errorf", "error = %v, want %v", &args)
            }
            Check::Accepts if subject.returns_error => assign(ignored, true) + &stops_on_error,
            Check::Accepts => {
                deferred(fails("r := recover(); r != nil", "Errorf", "panicked: %v", ", r")) + &assign(ignored, false)
            }
            Check::Draft => {
                let mut variable =
                    |ty| if is_printable(ty) { self.terms.scope.names.fresh(&["got"]) } else { "_".into() };
                let variables = subject.results.iter().map(&mut variable).collect_vec();
                let shown = variables.iter().filter(|variable| *variable != "_").collect_vec();
                let verbs = if shown.is_empty() {
                    String::new()
                } else {
                    format!("; got {}", vec!["%v"; shown.len()].join(", "))
                };
                let message = text(&(scenario.placeholder(row).replace('%', "%%") + &verbs));
                let failure = format!("{t}.Errorf({})\n", [&message].into_iter().chain(shown).join(", "));
                assign(variables, subject.returns_error) + &stops_on_error + &failure
            }
            Check::Pins => {
                let variables = wanted.iter().map(|_| self.terms.scope.names.fresh(&["got"])).collect_vec();
                let mut statements = assign(variables.clone(), true) + &stops_on_error;
                for ((got, wanted), ty) in variables.iter().zip(wanted).zip(&subject.results) {
                    let mut want = wanted.code.clone();
                    if !wanted.is_constant && self.terms.scope.columns.is_empty() {
                        want = self.terms.scope.names.fresh(&["want"]);
                        statements += &format!("{want} := {}\n", wanted.code);
                    }
                    let differs = match (wanted.is_comparable, want.as_str()) {
                        (true, "true") if is_kind(ty, PrimitiveKind::Bool) => format!("!{got}"),
                        (true, "false") if is_kind(ty, PrimitiveKind::Bool) => got.clone(),
                        (true, _) => format!("{got} != {want}"),
                        _ => format!("!{}({got}, {want})", self.terms.imports.standard("reflect", "DeepEqual")?),
                    };
                    let verb = if is_kind(ty, PrimitiveKind::Text) || is_rune(ty) {
                        "%q"
                    } else if is_printable(ty) {
                        "%v"
                    } else {
                        "%p"
                    };
                    statements += &match wanted.is_constant {
                        true => fails(&differs, "Errorf", &format!("= {verb}, want {want}"), &format!(", {got}")),
                        false => {
                            fails(&differs, "Errorf", &format!("= {verb}, want {verb}"), &format!(", {got}, {want}"))
                        }
                    };
                }
                statements
            }
        };
        Ok(set_up.clone() + &statements)
    }
}

fn capitalised(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The place of a value in a field or beside a result of this type.
fn place_of(value: &Term, ty: &PlanType) -> Place {
    match value {
        Term::Literal { ty: own, .. } | Term::Zero(own) | Term::Lambda { ty: own, .. } if own != ty => UNTYPED,
        _ => TYPED,
    }
}

fn is_kind(ty: &PlanType, kind: PrimitiveKind) -> bool {
    matches!(ty, PlanType::Primitive(primitive) if primitive.kind == kind)
}

/// `go vet` rejects a function as the operand of `%v`.
fn is_printable(ty: &PlanType) -> bool {
    !matches!(ty, PlanType::Function { .. })
}

fn is_nil(value: &Term) -> bool {
    matches!(
        value,
        Term::Literal { value: Literal::Null, .. }
            | Term::Zero(PlanType::List(_) | PlanType::Map(..) | PlanType::Pointer(_) | PlanType::Function { .. })
            | Term::Zero(PlanType::Named { kind: Some(TypeKind::Interface), .. })
    )
}

fn is_comparable(value: &Term) -> bool {
    is_nil(value)
        || matches!(value, Term::Literal { .. } | Term::Constant(_) | Term::TextOfLength(_) | Term::Duration { .. })
        || matches!(value, Term::Zero(PlanType::Primitive(_)))
}
