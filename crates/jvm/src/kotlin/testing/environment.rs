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

/// Whether a name needs no declaration: the members of `Any` and of enums, and the first segments of package names.
pub fn is_global(name: &str) -> bool {
    ["javaClass", "coroutineContext", "org", "io", "com"].contains(&name) || (name != "log" && (JVM.is_global)(name))
}
