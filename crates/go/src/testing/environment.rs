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

/// The packages that work only on the values which they are given, each with the packages below it.
const SELF_CONTAINED: &str = "bufio bytes cmp container context crypto encoding errors fmt hash io iter maps math net/url \
    path reflect regexp slices sort strconv strings sync testing time unicode github.com/stretchr/testify \
    github.com/google/go-cmp github.com/google/uuid github.com/onsi/gomega gotest.tools github.com/frankban/quicktest";

/// The parts of those packages that reach files, processes or networks, or run other tests.
const OUTWARD: &str = "crypto/tls io/ioutil path/filepath.Abs path/filepath.Eval path/filepath.Glob path/filepath.Walk \
    github.com/stretchr/testify/suite.Run github.com/onsi/gomega/g gotest.tools/v3/fs gotest.tools/v3/golden gotest.tools/v3/icmd";

pub fn is_self_contained(path: &str) -> bool {
    let is_below =
        |package| path.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']));
    let is_predeclared = (crate::semantics::SEMANTICS.builtin)(path).is_some() || (is_global(path) && path != "C");
    let reads_files = path.contains("FileExists") || path.contains("DirExists");
    (is_predeclared || SELF_CONTAINED.split(' ').any(is_below))
        && !OUTWARD.split(' ').any(|start| path.starts_with(start))
        && !reads_files
}
