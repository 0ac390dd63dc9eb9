//! Tables of what well-known functions, identified by name, do with the lambda that they are given.

use lacuna_language::Callback;

/// The collection functions that pass each element to their lambda.
pub const VISITORS: &[&str] = &[
    "all",
    "any",
    "associate",
    "associateBy",
    "associateWith",
    "count",
    "distinctBy",
    "dropWhile",
    "filter",
    "filterNot",
    "find",
    "first",
    "firstNotNullOfOrNull",
    "firstOrNull",
    "flatMap",
    "forAll",
    "forEach",
    "groupBy",
    "indexOfFirst",
    "last",
    "lastOrNull",
    "map",
    "mapNotNull",
    "maxBy",
    "maxByOrNull",
    "maxOf",
    "minBy",
    "minByOrNull",
    "minOf",
    "none",
    "onEach",
    "partition",
    "removeIf",
    "single",
    "singleOrNull",
    "sortedBy",
    "sortedByDescending",
    "sumOf",
    "takeWhile",
];

pub fn callback(name: &str) -> Option<Callback> {
    Some(match name {
        "let" | "also" | "takeIf" | "takeUnless" | "use" => Callback::ReceiverAsArgument,
        "apply" | "run" => Callback::OnReceiver,
        "with" => Callback::OnArgument,
        "mockk" | "spyk" => Callback::OnTypeArgument,
        "runCatching" => Callback::Catches,
        "fold" | "reduce" | "forEachIndexed" | "mapIndexed" | "mapValues" | "mapKeys" | "joinToString" | "zip"
        | "repeat" | "getOrElse" | "getOrPut" => Callback::Plain,
        _ if VISITORS.contains(&name) || is_plain_block(name) => Callback::Plain,
        _ => return None,
    })
}

/// Whether a function's lambda has neither a receiver nor a parameter.
fn is_plain_block(name: &str) -> bool {
    matches!(name, "lazy" | "require" | "check" | "requireNotNull" | "checkNotNull" | "synchronized" | "withLock")
        || ["assertFails", "assertThrows", "assertDoesNotThrow", "shouldThrow", "shouldNotThrow"]
            .iter()
            .any(|start| name.starts_with(start))
}

/// Whether a function's lambda has no parameter, so that an `it` inside it belongs to an outer lambda.
pub fn has_no_parameter(name: &str) -> bool {
    is_plain_block(name)
        || matches!(
            name,
            "apply"
                | "run"
                | "with"
                | "runCatching"
                | "buildString"
                | "buildList"
                | "runBlocking"
                | "runTest"
                | "launch"
                | "async"
                | "withContext"
                | "coroutineScope"
                | "every"
                | "coEvery"
                | "verify"
                | "coVerify"
                | "test"
                | "invoke"
        )
}

/// Whether a function ignores its lambda's result, so that the lambda's last expression is an ordinary statement.
pub fn ignores_result(name: &str) -> bool {
    let of_library =
        ["forEach", "forEachIndexed", "onEach", "also", "apply", "repeat", "launch", "runBlocking", "runTest"];
    let of_kotest = ["test", "it", "should", "then", "Then", "scenario", "expect", "invoke", "config", "assertSoftly"];
    of_library.contains(&name)
        || of_kotest.contains(&name)
        || ["verify", "coVerify", "before", "after"].iter().any(|start| name.starts_with(start))
}
