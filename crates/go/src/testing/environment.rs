//! The parts of Go's environment that affect a test: time, randomness, shared containers and predeclared names.

use lacuna_language::testing::{Ambient, Mutation};

pub fn ambient(path: &str, _: usize) -> Option<Ambient> {
    Some(match path.rsplit_once('.')? {
        ("time", "Sleep") => Ambient::Sleeps,
        ("time", "After") => Ambient::Delays,
        ("time", "Now") => Ambient::Clock,
        ("testing/synctest", "Test" | "Run") | ("math/rand", "Seed") => Ambient::Fakes,
        ("math/rand" | "math/rand/v2", name) if !name.starts_with("New") && name != "Shuffle" && name != "Read" => {
            Ambient::RandomNumber
        }
        ("github.com/google/uuid", "New" | "NewString") | ("crypto/rand", "Text") => Ambient::RandomId,
        _ => return None,
    })
}

pub fn mutation(method: &str) -> Option<Mutation> {
    match method {
        "Store" | "Add" | "Delete" | "Swap" | "Write" | "WriteString" | "PushBack" | "PushFront" => {
            Some(Mutation::Changes)
        }
        "Reset" | "Clear" => Some(Mutation::Clears),
        _ => None,
    }
}

/// Whether a name needs no declaration. `C` is the pseudo-package of cgo.
pub fn is_global(name: &str) -> bool {
    matches!(name, "_" | "iota" | "true" | "false" | "C")
}
