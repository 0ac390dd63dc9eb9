//! The parts of JavaScript's environment that affect a test: time, randomness, shared containers and globals.

use javascript_globals::GLOBALS;
use lacuna_language::testing::{Ambient, Mutation};

pub fn ambient(path: &str, arguments: usize) -> Option<Ambient> {
    let path =
        ["globalThis.", "window.", "global."].iter().find_map(|global| path.strip_prefix(global)).unwrap_or(path);
    let name = path.rsplit('.').next()?;
    Some(match path {
        "setTimeout" | "node:timers.setTimeout" => Ambient::Schedules,
        "node:timers/promises.setTimeout" | "node:timers/promises.scheduler.wait" => Ambient::Delays,
        "Bun.sleep" | "delay" | "sleep-promise" => Ambient::Delays,
        "Date.now" | "performance.now" | "node:perf_hooks.performance.now" => Ambient::Clock,
        "Date" | "dayjs" | "moment" | "luxon.DateTime.now" if arguments == 0 => Ambient::Clock,
        "Math.random" | "node:crypto.randomInt" => Ambient::RandomNumber,
        "crypto.randomUUID" | "node:crypto.randomUUID" | "uuid.v4" | "nanoid.nanoid" => Ambient::RandomId,
        "mockdate.set" | "timekeeper.freeze" | "@sinonjs/fake-timers.install" => Ambient::Fakes,
        _ if path.ends_with("timers.enable") || path.ends_with("clock().install") => Ambient::Fakes,
        _ => match name {
            "waitForTimeout" => Ambient::Delays,
            "useFakeTimers" | "setSystemTime" | "mockDate" | "fakeAsync" | "stubGlobal" => Ambient::Fakes,
            "spyOn" | "stub" | "method" => Ambient::MayFake,
            "useRealTimers" => Ambient::Unfakes,
            _ => return None,
        },
    })
}

pub fn mutation(method: &str) -> Option<Mutation> {
    match method {
        "push" | "pop" | "shift" | "unshift" | "splice" | "set" | "add" | "delete" => Some(Mutation::Changes),
        "clear" => Some(Mutation::Clears),
        _ => None,
    }
}

/// Whether a name needs no declaration. A file does not say where it runs, so the globals of every platform and runner
/// count, as do names like `__DEV__` that bundlers define.
pub fn is_global(name: &str) -> bool {
    // These platforms run no tests, and have globals such as `sort` and `rm` that tests use as names of their own
    // variables.
    const NO_TEST_PLATFORMS: &[&str] =
        &["shelljs", "mongo", "nashorn", "applescript", "wsh", "couch", "rhino", "prototypejs"];
    const OTHERS: &[&str] = &["arguments", "import", "new", "cy", "sinon", "should"];
    let mut platforms = GLOBALS.entries().filter(|(platform, _)| !NO_TEST_PLATFORMS.contains(platform));
    OTHERS.contains(&name) || name.starts_with("__") || platforms.any(|(_, names)| names.contains_key(name))
}

/// The globals and modules that work only on the values which they are given.
const SELF_CONTAINED: &str = "Array ArrayBuffer BigInt Boolean Buffer DataView Date Infinity Intl JSON Map Math NaN Number \
    Object Promise Proxy Reflect RegExp Set String Symbol WeakMap WeakSet Uint8Array Float32Array URL URLSearchParams \
    TextDecoder TextEncoder AbortController Blob File FormData Headers Request Response atob btoa console crypto \
    performance decodeURI decodeURIComponent encodeURI encodeURIComponent isFinite isNaN parseFloat parseInt \
    structuredClone queueMicrotask setTimeout clearTimeout setInterval clearInterval undefined arguments \
    node:assert node:assert/strict node:buffer node:crypto node:events node:path node:url node:util chai sinon \
    describe it test expect jest vi jasmine beforeEach afterEach beforeAll afterAll before after context fail \
    vitest @jest/globals node:test bun:test mocha react react/jsx-runtime @testing-library/react @testing-library/dom \
    @testing-library/user-event @testing-library/jest-dom <jsx> zod";

/// The members of those that load a module or read a file.
const OUTWARD: &[&str] = &["requireActual", "importActual", "isolateModules", "Snapshot", "inject", "lazy"];

pub fn is_shared_state(path: &str) -> bool {
    let path = path.strip_prefix("window.").unwrap_or(path);
    let root = path.split(['.', '(']).next().unwrap_or(path);
    ["document", "localStorage", "sessionStorage", "Node", "getComputedStyle"].contains(&root)
        || (is_global(root) && (root.ends_with("Event") || root.ends_with("Element")))
        || path.starts_with("process.env")
}

pub fn is_self_contained(path: &str) -> bool {
    let root = path.split(['.', '(']).next().unwrap_or(path);
    let is_error_class = root.ends_with("Error") && is_global(root);
    (SELF_CONTAINED.split(' ').any(|known| known == root) || is_error_class)
        && !OUTWARD.iter().any(|member| path.contains(member))
}
