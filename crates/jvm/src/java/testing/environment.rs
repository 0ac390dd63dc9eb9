//! The parts of Java's environment that affect a test: time, randomness, shared containers and inherited members.

use lacuna_language::testing::{Ambient, Mutation};

pub fn ambient(path: &str, arguments: usize) -> Option<Ambient> {
    let (owner, name) = path.rsplit_once('.').unwrap_or_default();
    let class = owner.rsplit('.').next().unwrap_or_default();
    Some(match (class, name) {
        ("Thread" | "currentThread()", "sleep") | ("LockSupport", "parkNanos") => Ambient::Sleeps,
        ("Uninterruptibles", "sleepUninterruptibly") => Ambient::Sleeps,
        (_, "sleep") if owner.starts_with("java.util.concurrent.TimeUnit.") => Ambient::Sleeps,
        ("System", "currentTimeMillis" | "nanoTime") | ("Calendar", "getInstance") => Ambient::Clock,
        // With an argument, the clock may be a fixed one.
        (_, "now") if arguments == 0 && (owner.starts_with("java.time.") || owner.starts_with("org.joda.")) => {
            Ambient::Clock
        }
        ("util", "Date" | "GregorianCalendar") if arguments == 0 => Ambient::Clock,
        ("util", "Random" | "SplittableRandom") | ("security", "SecureRandom") if arguments == 0 => {
            Ambient::RandomNumber
        }
        ("Math", "random") | ("ThreadLocalRandom", "current") => Ambient::RandomNumber,
        ("UUID", "randomUUID") => Ambient::RandomId,
        (_, "mockStatic") | ("DateTimeUtils", "setCurrentMillisFixed") => Ambient::Fakes,
        _ => return None,
    })
}

pub fn mutation(method: &str) -> Option<Mutation> {
    let starts = ["add", "put", "remove", "push", "pop", "poll", "offer", "append", "increment", "decrement", "getAnd"];
    match method {
        "clear" | "setLength" => Some(Mutation::Clears),
        "set" | "merge" => Some(Mutation::Changes),
        _ => starts.iter().any(|start| method.starts_with(start)).then_some(Mutation::Changes),
    }
}

/// Whether a name needs no declaration: the members of `Object` and of enums, and the logger that Lombok adds.
pub fn is_global(name: &str) -> bool {
    let of_object = ["getClass", "toString", "hashCode", "equals", "clone", "finalize", "notify", "notifyAll", "wait"];
    let of_enum = ["name", "ordinal", "values", "valueOf", "compareTo", "getDeclaringClass"];
    of_object.contains(&name) || of_enum.contains(&name) || name == "log"
}

/// The starts of the paths that work only on the values which they are given.
const SELF_CONTAINED: &str = "java.lang. java.util. java.time. java.math. java.text. java.nio.charset. java.nio.ByteBuffer \
    java.io.String java.io.ByteArray java.io.IOException java.net.URI java.net.URLEncoder java.net.URLDecoder \
    java.security.MessageDigest java.security.SecureRandom org.junit. junit.framework. org.testng. org.assertj. \
    org.hamcrest. org.mockito. com.google.common.truth.";

/// Parts of those paths that lead to classes, resources, files, processes or rules.
const OUTWARD: &[&str] = &[
    "Class.",
    "ClassLoader",
    "Module",
    "Package",
    ".reflect.",
    ".invoke.",
    ".management.",
    "Process",
    "Runtime.",
    "System.get",
    "System.load",
    "ServiceLoader",
    "ResourceBundle",
    ".jar.",
    ".logging.",
    ".prefs.",
    "ZipFile",
    "File",
    "TempDir",
    "Rule",
    "contentOf",
    "linesOf",
    "ArgumentsSource",
    "MethodSource",
    "FieldSource",
    "Parameterized.",
    ".platform.",
    "ProvidedBy",
    "Extension.",
];

pub fn is_self_contained(path: &str) -> bool {
    SELF_CONTAINED.split(' ').any(|start| path.starts_with(start)) && !OUTWARD.iter().any(|part| path.contains(part))
}
