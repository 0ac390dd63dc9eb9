//! What Maven and Gradle need in the sandbox: their caches, and the user's settings without the credentials.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_language::toolchain::sandbox::{Host, SandboxNeeds, may_hold_credential};
use regex::Regex;
use roxmltree::{Document, Node};

static USER_IN_URL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"://[^/@<\s]*@").expect("a valid pattern"));

/// The sandbox starts a Gradle daemon of its own, which lives for one command. Without the optimising compiler, it gets
/// through its first build in two thirds of the time.
const QUICK_COMPILER_ONLY: &str = "-XX:TieredStopAtLevel=1";

pub fn needs(host: &Host) -> SandboxNeeds {
    let mut needs = SandboxNeeds { programs: &["java", "mvn", "gradle"], ..SandboxNeeds::default() };
    for name in ["JAVA_HOME", "MAVEN_HOME"] {
        if let Some(folder) = (host.variable)(name) {
            needs.readable.push(PathBuf::from(&folder));
            needs.set(name, folder);
        }
    }
    // A build's toolchain may be a JDK that a version manager or an IDE has installed.
    needs.readable.extend([".sdkman/candidates/java", ".jdks"].map(|folder| host.user_home.join(folder)));

    // The JVM takes its home folder from the user database, and ignores TMPDIR.
    let mut options = vec![
        host.options_without_credentials("JAVA_TOOL_OPTIONS"),
        quoted_option("-Duser.home=", host.sandbox_home),
        quoted_option("-Djava.io.tmpdir=", host.sandbox_temporary),
    ];
    if host.tool == "Gradle" {
        add_gradle(host, &mut needs);
        // Lacuna's init script takes this variable as the sign that it runs in the sandbox.
        needs.set("LACUNA_TEST_JVM_OPTIONS", options.join(" "));
        options.push(QUICK_COMPILER_ONLY.into());
    } else {
        let repository = add_maven(host, &mut needs);
        let agent = mocking_agent(&repository).filter(|_| !host.has_private_loopback);
        options.extend(agent.map(|jar| quoted_option("-javaagent:", &jar)));
    }
    needs.set("JAVA_TOOL_OPTIONS", options.join(" "));
    needs
}

fn quoted_option(name: &str, path: &Path) -> String {
    format!("{name}\"{}\"", path.display())
}

/// Adds what Maven needs, and returns the path of its local repository.
fn add_maven(host: &Host, needs: &mut SandboxNeeds) -> PathBuf {
    let user_folder = host.user_home.join(".m2");
    let settings = fs::read_to_string(user_folder.join("settings.xml")).unwrap_or_default();
    let document = Document::parse(&settings).ok();
    let sections = || document.iter().flat_map(|document| document.root_element().children());

    let options = host.options_without_credentials("MAVEN_OPTS");
    let in_options = options.split(' ').find_map(|option| option.strip_prefix("-Dmaven.repo.local="));
    let in_settings = sections().find(|node| node.has_tag_name("localRepository")).and_then(|node| node.text());
    let stated =
        in_options.or(in_settings).map(|path| path.trim().replace("${user.home}", &host.user_home.to_string_lossy()));
    let repository = stated.map_or_else(|| user_folder.join("repository"), PathBuf::from);
    needs.readable.extend([repository.clone(), user_folder.join("wrapper"), user_folder.join("toolchains.xml")]);

    // Maven uses a cached artifact only if the repository or mirror that it came from is still declared.
    let is_kept =
        |node: &Node| ["mirrors", "profiles", "activeProfiles", "pluginGroups"].contains(&node.tag_name().name());
    let kept = sections().filter(is_kept).map(|node| without_credentials(node, &settings)).join("");
    let location = repository.to_string_lossy().replace('&', "&amp;").replace('<', "&lt;");
    let own =
        format!("<settings><localRepository>{location}</localRepository><offline>true</offline>{kept}</settings>");
    needs.files.push((".m2/settings.xml", own));

    // Maven 4 would put lock files into the repository, and Kotlin's daemon would need a socket.
    let own_options = "-Daether.syncContext.named.factory=rwlock-local -Dkotlin.compiler.daemon=false";
    needs.set("MAVEN_OPTS", format!("{options} {own_options}"));
    repository
}

/// The XML of an element without its comments, the properties that may be credentials, and the user info in its URLs.
fn without_credentials(node: Node, source: &str) -> String {
    let name = node.tag_name().name();
    if node.is_text() {
        return USER_IN_URL.replace_all(&source[node.range()], "://").into();
    }
    let is_property = node.parent().is_some_and(|parent| parent.has_tag_name("properties"));
    if !node.is_element() || (is_property && may_hold_credential(&source[node.range()])) {
        return String::new();
    }
    format!("<{name}>{}</{name}>", node.children().map(|child| without_credentials(child, source)).join(""))
}

/// Finds the Byte Buddy agent to preload. Without it, Mockito and MockK attach the agent through a socket in `/tmp`.
fn mocking_agent(repository: &Path) -> Option<PathBuf> {
    let versions = fs::read_dir(repository.join("net/bytebuddy/byte-buddy-agent")).ok()?.flatten();
    let jars =
        versions.map(|version| version.path().join(format!("byte-buddy-agent-{}.jar", version.file_name().display())));
    jars.filter(|jar| jar.is_file()).max_by_key(|jar| jar.metadata().and_then(|metadata| metadata.modified()).ok())
}

/// Adds what Gradle needs. Gradle gets a user folder of its own, so that it does not reuse daemons outside the sandbox.
fn add_gradle(host: &Host, needs: &mut SandboxNeeds) {
    let user_folder = host.folder("GRADLE_USER_HOME", ".gradle");
    let own_folder = host.sandbox_home.join(".gradle");
    needs.caches.extend(["caches", "wrapper", "jdks"].map(|name| (user_folder.join(name), own_folder.join(name))));
    needs.set_path("GRADLE_USER_HOME", &own_folder);
    needs.set("GRADLE_OPTS", host.options_without_credentials("GRADLE_OPTS"));
    needs.needs_loopback = true;

    // A build may insist that a repository's password is set, even when it is offline. So a property that may be secret
    // keeps its name, and only its value is hidden.
    let masked = |line: &str| match line.split_once(['=', ':']) {
        Some((name, _)) if may_hold_credential(line) || !name.contains('.') => format!("{name}=hidden"),
        _ => line.to_owned(),
    };
    let properties = fs::read_to_string(user_folder.join("gradle.properties")).unwrap_or_default();
    let settings = properties.lines().filter(|line| !line.starts_with('#') && line.contains(['=', ':']));
    needs.files.push((".gradle/gradle.properties", settings.map(masked).join("\n")));
}
