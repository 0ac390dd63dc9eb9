//! What `go test` needs in the sandbox.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use lacuna_language::toolchain::sandbox::{Host, SandboxNeeds};

/// The settings that affect what is built. The sandbox gets the user's values, because Go would otherwise reuse no
/// entry of the build cache.
const BUILD_SETTINGS: [&str; 12] = [
    "GOFLAGS",
    "GOEXPERIMENT",
    "GOARCH",
    "GOAMD64",
    "GOARM64",
    "CGO_ENABLED",
    "CC",
    "CXX",
    "CGO_CFLAGS",
    "CGO_CPPFLAGS",
    "CGO_CXXFLAGS",
    "CGO_LDFLAGS",
];

pub fn needs(host: &Host) -> SandboxNeeds {
    let mut needs = SandboxNeeds { programs: &["go", "cc"], ..SandboxNeeds::default() };
    // `go env` knows the user's settings file, and the toolchain that this module switches to.
    let settings = (host.output_of)("go env -json").and_then(|json| serde_json::from_str(&json).ok());
    let settings: HashMap<String, String> = settings.unwrap_or_default();
    let setting = |name: &str| settings.get(name).filter(|value| !value.is_empty());
    for name in BUILD_SETTINGS.into_iter().chain(["GOMODCACHE"]) {
        if let Some(value) = setting(name) {
            needs.set(name, value);
        }
    }
    needs.readable.extend(["GOROOT", "GOMODCACHE"].into_iter().filter_map(setting).map(PathBuf::from));
    if let Some(root) = setting("GOROOT") {
        needs.set_path("PATH", &Path::new(root).join("bin"));
    }
    let build_cache = host.sandbox_home.join("go-build");
    needs.set_path("GOCACHE", &build_cache);
    needs.caches.extend(setting("GOCACHE").map(|cache| (cache.into(), build_cache)));
    needs.set("GOTOOLCHAIN", "local");
    needs.set("GOPROXY", "off");
    needs
}
