//! What a language's build tools need in order to work in the sandbox, where they have no network and an empty home.

use std::path::{Path, PathBuf};

/// What a language may know about the user's machine and about the sandbox.
pub struct Host<'a> {
    /// The [`super::Toolchain::name`] of the build.
    pub tool: &'a str,
    pub user_home: &'a Path,
    pub sandbox_home: &'a Path,
    pub sandbox_temporary: &'a Path,
    /// Whether the sandbox has a loopback interface and a `/tmp` of its own.
    pub has_private_loopback: bool,
    /// Reads a variable of the user's environment.
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// Runs a command outside the sandbox, in the build's folder, and returns its output. The command must run no code
    /// of the project.
    pub output_of: &'a dyn Fn(&str) -> Option<String>,
}

/// What a build's tools must be able to reach inside the sandbox.
#[derive(Default)]
pub struct SandboxNeeds {
    /// The programs on the PATH whose whole installation must be readable.
    pub programs: &'static [&'static str],
    /// Other installations, and caches that the tools only read. A path in the user's home is linked into the sandbox's
    /// home.
    pub readable: Vec<PathBuf>,
    /// Caches that the tools add to, each as its path on the user's machine and its path in the sandbox's home. What
    /// the tools add in the sandbox is thrown away.
    pub caches: Vec<(PathBuf, PathBuf)>,
    /// Settings files for the sandbox's home, with their texts.
    pub files: Vec<(&'static str, String)>,
    pub variables: Vec<(String, String)>,
    /// Whether the tool cannot work without a loopback interface.
    pub needs_loopback: bool,
}

impl Host<'_> {
    /// The folder that an environment variable names, or else the folder `usual` in the user's home.
    pub fn folder(&self, variable: &str, usual: &str) -> PathBuf {
        (self.variable)(variable).map_or_else(|| self.user_home.join(usual), PathBuf::from)
    }

    /// The options in the environment variable `variable`, such as `-Xmx2g` in `MAVEN_OPTS`, without any option that
    /// may hold a credential. Empty if the variable is not set.
    pub fn options_without_credentials(&self, variable: &str) -> String {
        let options = (self.variable)(variable).unwrap_or_default();
        options.split_whitespace().filter(|option| !may_hold_credential(option)).collect::<Vec<_>>().join(" ")
    }
}

impl SandboxNeeds {
    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.variables.push((name.into(), value.into()));
    }

    pub fn set_path(&mut self, name: &str, path: &Path) {
        self.set(name, path.to_string_lossy());
    }
}

/// Whether a setting looks as if it holds a password, a token or a URL that may contain one.
pub fn may_hold_credential(setting: &str) -> bool {
    let setting = setting.to_lowercase();
    ["pass", "pwd", "secret", "token", "key", "credential", "auth", "proxy", "://"]
        .iter()
        .any(|word| setting.contains(word))
}
