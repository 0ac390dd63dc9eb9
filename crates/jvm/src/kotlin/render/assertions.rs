//! Renders a row's expectation as assertions of kotlin.test, JUnit, Kotest or AssertJ.

use lacuna_ir::{Literal, PlanType, PrimitiveKind, Rejection, Row, Term};
use lacuna_language::render::{RenderResult, RowCheck, RowGroup};

use super::cases::TestRenderer;
use super::style::{Assertions, JUPITER};
use super::terms::{kind_of, text};
use super::wrapping::is_assignment;
use crate::kotlin::probing;

const THROWABLES: &str = "io.kotest.assertions.throwables";
const TYPE_MATCHERS: &str = "io.kotest.matchers.types";

/// Kotest's assertions take a block with a result, and have a variant for one that ends in an assignment.
fn kotest_variant(function: &str, call: &str) -> String {
    format!("{function}{}", if is_assignment(call) { "Unit" } else { "" })
}

impl TestRenderer<'_> {
    /// The statements that make a call and check its outcome.
    pub fn assertion(&mut self, row_group: &RowGroup, row: &Row, call: &str) -> RenderResult {
        let subject = &row_group.plan.subject;
        let placeholder = || text(&row_group.placeholder(row));
        // The lambdas of Java's libraries cannot suspend.
        if subject.is_async && matches!(self.style.assertions, Assertions::AssertJ | Assertions::JUnit4) {
            let thrown = format!("runCatching {{ {call} }}.exceptionOrNull()");
            match row_group.check {
                RowCheck::Rejects(Rejection::Throws(Some(ty))) => {
                    let test = format!("{thrown} is {}", self.terms.ty(ty)?);
                    return Ok(self.truth(&test, true)? + "\n");
                }
                RowCheck::Rejects(_) | RowCheck::Accepts => {
                    return Ok(self.truth(&format!("{thrown} == null"), row_group.check == RowCheck::Accepts)? + "\n");
                }
                _ if row_group.is_error_draft() => {
                    return Ok(self.equality(&placeholder(), &format!("{thrown}?.message"), None)? + "\n");
                }
                _ => {}
            }
        }
        let statement = match (row_group.check, RowGroup::pinned(row)) {
            _ if let Some(probe) = row_group.probe(call) => probing::statement(probe),
            (RowCheck::Rejects(Rejection::Throws(Some(ty))), _) => {
                let class = self.terms.ty(ty)?;
                self.rejection(&class, call)
            }
            (RowCheck::Rejects(_), _) => self.rejection("Throwable", call),
            _ if row_group.is_error_draft() && self.style.assertions == Assertions::AssertJ => {
                format!("{} {{ {call} }}.hasMessage({})", self.function("assertThatThrownBy"), placeholder())
            }
            _ if row_group.is_error_draft() => {
                let thrown = self.terms.set_up.names.fresh(&["thrown"]);
                let check = self.equality(&placeholder(), &format!("{thrown}.message"), None)?;
                format!("val {thrown} = {}\n{check}", self.rejection("Exception", call))
            }
            (RowCheck::Draft, _) if subject.results.is_empty() => format!("{call}\n{}", self.failure(&placeholder())),
            (RowCheck::Draft, _) => self.equality(&placeholder(), call, None)?,
            (_, []) => self.acceptance(call)?,
            (_, [expected, ..]) => {
                self.result(subject.results.first().unwrap_or(&PlanType::Unnamed), expected, call, &[])?
            }
        };
        Ok(statement + "\n")
    }

    /// Returns the name of one of the assertion library's functions, and imports it.
    pub fn function(&mut self, name: &str) -> String {
        let home = match self.style.assertions {
            Assertions::KotlinTest => "kotlin.test",
            Assertions::JUnit5 => "org.junit.jupiter.api.Assertions",
            Assertions::JUnit4 => "org.junit.Assert",
            Assertions::Kotest => THROWABLES,
            Assertions::AssertJ => "org.assertj.core.api.Assertions",
        };
        self.terms.imports.name(home, name)
    }

    pub fn rejection(&mut self, class: &str, call: &str) -> String {
        let start = match self.style.assertions {
            Assertions::KotlinTest => format!("{}<{class}>", self.function("assertFailsWith")),
            Assertions::JUnit5 => format!("{}<{class}>", self.terms.imports.name(JUPITER, "assertThrows")),
            Assertions::JUnit4 => format!("{}({class}::class.java)", self.function("assertThrows")),
            Assertions::Kotest => format!("{}<{class}>", self.function(&kotest_variant("shouldThrow", call))),
            Assertions::AssertJ => {
                return format!(
                    "{} {{ {call} }}.isInstanceOf({class}::class.java)",
                    self.function("assertThatThrownBy")
                );
            }
        };
        format!("{start} {{ {call} }}")
    }

    pub fn acceptance(&mut self, call: &str) -> RenderResult {
        Ok(match self.style.assertions {
            Assertions::JUnit5 => format!("{} {{ {call} }}", self.terms.imports.name(JUPITER, "assertDoesNotThrow")),
            Assertions::Kotest => format!("{} {{ {call} }}", self.function(&kotest_variant("shouldNotThrowAny", call))),
            Assertions::AssertJ => {
                format!("{} {{ {call} }}.doesNotThrowAnyException()", self.function("assertThatCode"))
            }
            Assertions::KotlinTest | Assertions::JUnit4 => {
                self.truth(&format!("runCatching {{ {call} }}.isSuccess"), true)?
            }
        })
    }

    pub fn failure(&mut self, message: &str) -> String {
        match self.style.assertions {
            Assertions::KotlinTest | Assertions::JUnit4 => format!("{}({message})", self.function("fail")),
            Assertions::JUnit5 => format!("{}({message})", self.terms.imports.name(JUPITER, "fail")),
            Assertions::Kotest | Assertions::AssertJ => format!("throw AssertionError({message})"),
        }
    }

    pub fn truth(&mut self, condition: &str, holds: bool) -> RenderResult {
        let word = if holds { "True" } else { "False" };
        Ok(match self.style.assertions {
            Assertions::Kotest if condition.contains(" is ") || condition.contains(" == ") => {
                self.equality(&holds.to_string(), &format!("({condition})"), None)?
            }
            Assertions::Kotest => self.equality(&holds.to_string(), condition, None)?,
            Assertions::AssertJ => format!("{}({condition}).is{word}()", self.function("assertThat")),
            _ => format!("{}({condition})", self.function(&format!("assert{word}"))),
        })
    }

    /// Checks that `call`, of the type `ty`, equals a term. `variables` are those that the term may refer to.
    pub fn result(&mut self, ty: &PlanType, expected: &Term, call: &str, variables: &[String]) -> RenderResult {
        match (expected, self.style.assertions) {
            (&Term::Literal { value: Literal::Bool(holds), .. }, _) if matches!(ty, PlanType::Primitive(it) if it.kind == PrimitiveKind::Bool) => {
                self.truth(call, holds)
            }
            (Term::Literal { value: Literal::Null | Literal::Undefined, .. }, Assertions::AssertJ) => {
                Ok(format!("{}({call}).isNull()", self.function("assertThat")))
            }
            (Term::Literal { value: Literal::Null | Literal::Undefined, .. }, style) if style != Assertions::Kotest => {
                Ok(format!("{}({call})", self.function("assertNull")))
            }
            _ => {
                let wanted = self.terms.term(expected, variables)?;
                self.equality(&wanted, call, Some(ty))
            }
        }
    }

    pub fn identity(&mut self, expected: &str, actual: &str) -> RenderResult {
        Ok(match self.style.assertions {
            Assertions::Kotest => {
                format!(
                    "{actual} {} {expected}",
                    self.terms.imports.extension(TYPE_MATCHERS, "shouldBeSameInstanceAs")?
                )
            }
            Assertions::AssertJ => format!("{}({actual}).isSameAs({expected})", self.function("assertThat")),
            _ => format!("{}({expected}, {actual})", self.function("assertSame")),
        })
    }

    /// The assertion that checks a value's class and returns the value as that class, if the library has one.
    pub fn narrowing(&mut self, actual: &str, class: &str) -> Option<String> {
        match self.style.assertions {
            Assertions::KotlinTest => Some(format!("{}<{class}>({actual})", self.function("assertIs"))),
            Assertions::Kotest => {
                let matcher = self.terms.imports.extension(TYPE_MATCHERS, "shouldBeInstanceOf").ok()?;
                Some(format!("{actual}.{matcher}<{class}>()"))
            }
            _ => None,
        }
    }

    /// Renders an equality assertion for two sides of one type, which is neither an array nor a float.
    pub fn plain_equality(&mut self, expected: &str, actual: &str) -> RenderResult {
        match self.style.assertions {
            Assertions::Kotest => self.equality(expected, actual, None),
            Assertions::AssertJ => Ok(format!("{}({actual}).isEqualTo({expected})", self.function("assertThat"))),
            _ => Ok(format!("{}({expected}, {actual})", self.function("assertEquals"))),
        }
    }

    /// Renders an equality assertion. If `ty` is `None`, the two sides need not have a common type.
    fn equality(&mut self, expected: &str, actual: &str, ty: Option<&PlanType>) -> RenderResult {
        let is_array = matches!(ty, Some(PlanType::List(_)));
        Ok(match self.style.assertions {
            Assertions::Kotest => {
                format!("{actual} {} {expected}", self.terms.imports.extension("io.kotest.matchers", "shouldBe")?)
            }
            Assertions::AssertJ if ty.is_none_or(|ty| *ty == PlanType::Unnamed) => {
                format!("{}({actual} as Any?).isEqualTo({expected})", self.function("assertThat"))
            }
            Assertions::AssertJ => format!("{}({actual}).isEqualTo({expected})", self.function("assertThat")),
            Assertions::KotlinTest if is_array => {
                format!("{}({expected}, {actual})", self.function("assertContentEquals"))
            }
            _ if is_array => format!("{}({expected}, {actual})", self.function("assertArrayEquals")),
            Assertions::KotlinTest if ty.is_none() => {
                format!("{}<Any?>({expected}, {actual})", self.function("assertEquals"))
            }
            Assertions::JUnit4
                if let Some(ty @ PlanType::Primitive(_)) = ty
                    && let Some(PrimitiveKind::Float { bits }) = kind_of(ty) =>
            {
                format!(
                    "{}({expected}, {actual}, {})",
                    self.function("assertEquals"),
                    if bits == 32 { "0f" } else { "0.0" }
                )
            }
            _ => format!("{}({expected}, {actual})", self.function("assertEquals")),
        })
    }
}
