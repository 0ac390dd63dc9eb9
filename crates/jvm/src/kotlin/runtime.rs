//! The code that Kotlin calls implicitly, in addition to what the JVM and its frameworks call.

use lacuna_ir::{Function, FunctionKind, Visibility};
use lacuna_language::{Mocks, Runtime};

use crate::java::JAVA;

const JVM: &Runtime = JAVA.runtime;

pub static RUNTIME: Runtime = Runtime {
    standard_prefixes: &["java."],
    protocols: &[
        &["toString"],
        &["equals"],
        &["hashCode"],
        &["compareTo"],
        &["finalize"],
        &["close"],
        &["iterator"],
        &["hasNext", "next"],
        &["message"],
        &["cause"],
        &["fillInStackTrace"],
        &["readObject"],
        &["writeObject"],
        &["readResolve"],
        &["writeReplace"],
    ],
    // Scope functions such as `let` can turn a string or a number into anything.
    returns_only_library_types: |_| false,
    implied_calls: |_| &["component1", "component2", "component3", "component4", "component5"],
    in_source_tests: None,
    inspects_arguments,
    is_inspected,
    is_inert: |name| INERT_ANNOTATIONS.contains(&name) || name.starts_with("Experimental") || (JVM.is_inert)(name),
    only_names_class: |name| {
        ["assertFailsWith", "assertIs", "shouldThrow", "shouldBe", "expectThrows", "isA", "filterIsInstance", "slot"]
            .iter()
            .any(|start| name.starts_with(start))
            || (JVM.only_names_class)(name)
    },
    indirect: JVM.indirect,
    mocks: Mocks {
        makers: &[
            "io.mockk.mockk",
            "io.mockk.mockkClass",
            "mockito.kotlin.mock",
            "mockitokotlin2.mock",
            "Mockito.mock",
        ],
        annotations: &["MockK", "RelaxedMockK", "MockkBean", "Mock", "MockBean", "MockitoBean", "InjectMock"],
        call_through: &["callOriginal", "CALLS_REAL_METHODS", "thenCallRealMethod", "doCallRealMethod"],
        recorders: &["Mockito.verify", "mockito.kotlin.verify", "whenever", "when", "given"],
        ..Mocks::NONE
    },
    ..*JVM
};

const INERT_ANNOTATIONS: &[&str] = &[
    "BuilderInference",
    "DelicateCoroutinesApi",
    "DslMarker",
    "JsName",
    "JvmField",
    "JvmInline",
    "JvmName",
    "JvmOverloads",
    "JvmStatic",
    "JvmSynthetic",
    "MustBeDocumented",
    "OptIn",
    "OverloadResolutionByLambdaReturnType",
    "PublishedApi",
    "RequiresOptIn",
    "Retention",
    "Suppress",
    "SuppressLint",
    "Target",
    "Throws",
    "Volatile",
];

fn inspects_arguments(path: &str) -> bool {
    const PASSIVE: &[&str] = &["kotlin.", "kotlinx.coroutines.", "io.kotest.", "io.mockk.", "assertk.", "strikt."];
    !PASSIVE.iter().any(|prefix| path.starts_with(prefix)) && (JVM.inspects_arguments)(path)
}

fn is_inspected(function: &Function) -> bool {
    let is_accessor = matches!(function.kind, FunctionKind::Getter | FunctionKind::Setter);
    (is_accessor && function.visibility == Visibility::Public) || (JVM.is_inspected)(function)
}
