//! The parts of Kotlin's environment that affect a test: time, randomness and inherited members.

use lacuna_language::testing::Ambient;

use super::JVM;

pub fn ambient(path: &str, arguments: usize) -> Option<Ambient> {
    Some(match path {
        "kotlinx.coroutines.delay" => Ambient::Suspends,
        "kotlinx.coroutines.runBlocking" | "kotlin.repeat" => Ambient::Waits,
        "kotlinx.coroutines.test.runTest" | "kotlinx.coroutines.test.runBlockingTest" => Ambient::WaitsVirtually,
        "kotlin.time.Clock.System.now" | "kotlinx.datetime.Clock.System.now" => Ambient::Clock,
        "kotlin.uuid.Uuid.random" => Ambient::RandomId,
        "io.mockk.mockkStatic" | "io.mockk.mockkObject" => Ambient::Fakes,
        _ if path.starts_with("kotlin.random.Random.") && !path.contains('(') => Ambient::RandomNumber,
        _ if path.starts_with("io.kotest.extensions.time.withConstantNow") => Ambient::Fakes,
        _ => return (JVM.ambient)(path, arguments),
    })
}

/// Whether a name needs no declaration: the members of `Any`, of enums and of coroutines.
pub fn is_global(name: &str) -> bool {
    ["javaClass", "coroutineContext"].contains(&name) || (name != "log" && (JVM.is_global)(name))
}

pub fn is_self_contained(path: &str) -> bool {
    let starts =
        ["kotlin.", "kotlinx.coroutines.", "io.kotest.", "io.mockk.", "assertk.", "strikt.", "app.cash.turbine."];
    let outward = [
        "kotlin.io.",
        "kotlin.createTemp",
        "kotlin.reflect.",
        "kotlin.js.",
        "io.kotest.extensions.",
        ".file.",
        ".paths.",
        "Resource",
    ];
    (starts.iter().any(|start| path.starts_with(start)) && !outward.iter().any(|part| path.contains(part)))
        || (JVM.is_self_contained)(path)
}
