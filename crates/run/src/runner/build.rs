//! Finds the build that compiles and tests each file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use lacuna_engine::Snapshot;
use lacuna_ir::{LanguageId, Role};
use lacuna_language::toolchain::sandbox::{Host, SandboxNeeds};
use lacuna_language::toolchain::{BuildSite, Command, OTHER_PLATFORM, Toolchain};
use lacuna_language::{Language, ToolchainSupport};
use lacuna_semantic::config::Commands;

/// One build tool and test task, run from one folder: a Maven reactor, a Gradle project, an npm package or a Go module.
pub struct Build {
    /// The root of the workspace, which is what gets copied.
    pub root: PathBuf,
    pub folder: PathBuf,
    /// The files passed to [`builds`] that belong to this build.
    pub files: Vec<PathBuf>,
    /// The test task, such as `integrationTest`, or None for the build's usual one.
    pub task: Option<String>,
    pub toolchain: Box<dyn Toolchain>,
    pub sandbox_needs: fn(&Host) -> SandboxNeeds,
    /// How long one command may take.
    pub time_limit: Duration,
    own_compile: Command,
}

/// Files for which nothing can be run.
pub struct Unrunnable {
    pub folder: PathBuf,
    pub files: Vec<PathBuf>,
    pub reason: String,
}

/// What the files of one build have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BuildKey {
    folder: PathBuf,
    platform: LanguageId,
    task: Option<String>,
}

/// Groups source and test files by the build that compiles and runs them. Nothing is started.
pub fn builds(snapshot: &Snapshot, files: impl IntoIterator<Item = PathBuf>) -> Vec<Result<Build, Unrunnable>> {
    let mut groups: BTreeMap<BuildKey, Vec<PathBuf>> = BTreeMap::new();
    let mut tops = BTreeMap::new();
    for path in files {
        let Some((language, profile)) = snapshot.language(&path).zip(snapshot.profile(&path)) else { continue };
        let platform = language.platform_id();
        let Ok(ToolchainSupport { tooling, .. }) = language.toolchain_support() else {
            // The files are still grouped, so that `open` reports the missing toolchain once for each module.
            groups.entry(BuildKey { folder: profile.root.clone(), platform, task: None }).or_default().push(path);
            continue;
        };
        let top = tops.entry((profile.root.clone(), platform));
        let top = top.or_insert_with(|| (tooling.top)(snapshot.layout(), &profile.root));
        let test_file = snapshot.file(&path).filter(|_| snapshot.role(&path).is_some_and(Role::is_test_code));
        let task = test_file.and_then(|file| (tooling.task_of)(snapshot.layout(), top, file));
        groups.entry(BuildKey { folder: top.clone(), platform, task }).or_default().push(path);
    }
    groups.into_iter().map(|(key, files)| open(snapshot, key, files)).collect()
}

fn open(snapshot: &Snapshot, key: BuildKey, files: Vec<PathBuf>) -> Result<Build, Unrunnable> {
    let BuildKey { folder, platform, task } = key;
    if task.as_deref() == Some(OTHER_PLATFORM) {
        return Err(Unrunnable { folder, files, reason: "they are built only for another platform".into() });
    }
    let support = match Language::get(platform).toolchain_support() {
        Ok(support) => support,
        Err(unsupported) => return Err(Unrunnable { folder, files, reason: unsupported.to_string() }),
    };
    let layout = snapshot.layout();
    let modules = files.iter().filter_map(|path| snapshot.profile(path)).unique_by(Arc::as_ptr).collect_vec();
    let Commands { compile, test, timeout } = snapshot.configuration().commands(&folder);
    let site = BuildSite {
        layout,
        folder: &folder,
        modules: &modules,
        task: task.as_deref(),
        test_command: &test,
        exists: &Path::exists,
    };
    let toolchain = match (support.tooling.open)(&site) {
        Ok(toolchain) => toolchain,
        Err(reason) => return Err(Unrunnable { folder, files, reason }),
    };
    let root = layout.roots.iter().filter(|root| folder.starts_with(root)).min().unwrap_or(&folder).clone();
    let time_limit = Duration::from_secs(timeout.unwrap_or(Commands::DEFAULT_TIMEOUT).into());
    let sandbox_needs = support.sandbox_needs;
    Ok(Build { root, folder, files, task, toolchain, sandbox_needs, time_limit, own_compile: compile })
}

/// The build task that runs a test file, such as `integrationTest`, or `None` for the build's usual test task.
pub fn task_of(snapshot: &Snapshot, path: &Path) -> Option<String> {
    let tooling = snapshot.language(path)?.toolchain_support().ok()?.tooling;
    let top = (tooling.top)(snapshot.layout(), &snapshot.profile(path)?.root);
    (tooling.task_of)(snapshot.layout(), &top, snapshot.file(path)?)
}

impl Build {
    /// The user's compile command, or else the toolchain's. The error names the tool that is missing.
    pub fn compile_command(&self) -> Result<Command, String> {
        if self.own_compile.is_empty() { self.toolchain.compile() } else { Ok(self.own_compile.clone()) }
    }

    /// Whether running any test compiles everything, so that [`Build::compile_command`] need not run as well.
    pub fn compiles_with_tests(&self) -> bool {
        self.own_compile.is_empty() && self.toolchain.test_compiles_modules()
    }
}
