//! macOS: a policy as a Seatbelt profile for `sandbox-exec`.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use super::Policy;
use super::policy::Access;

/// The permissions that every process needs. Sockets and the services of the keychain and the pasteboard are left out
/// on purpose.
const BASE_PROFILE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read ipc-posix-sem pseudo-tty file-read-metadata)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
"#;

/// The command that runs `confined` under the policy. Paths are passed as parameters, so none is read as profile text.
pub fn wrap(confined: &Command, policy: &Policy) -> Command {
    let mut command = Command::new("/usr/bin/sandbox-exec");
    let mut profile = BASE_PROFILE.to_owned();
    let rules = policy.rules.iter().map(|(path, access)| (path.as_path(), *access));
    // The last rule that matches wins, and a folder comes before its contents.
    for (number, (path, access)) in rules.chain([(Path::new(confined.get_program()), Access::Read)]).enumerate() {
        let operations = match access {
            Access::Hidden => "deny file-read-data file-map-executable",
            Access::Read => "allow file-read* file-map-executable",
            Access::Write => "allow file-read* file-map-executable file-write*",
        };
        profile += &format!("({operations} (subpath (param \"PATH{number}\")))\n");
        let mut parameter = OsString::from(format!("-DPATH{number}="));
        parameter.push(path);
        command.arg(parameter);
    }
    command.arg("-p").arg(profile).arg("--").arg(confined.get_program()).args(confined.get_args()).env_clear();
    command
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use itertools::Itertools;

    use super::*;

    #[test]
    fn a_path_is_a_parameter_and_an_inner_rule_comes_after_the_outer_one() {
        let rules = [("/opt/app\") (allow default", Access::Hidden), ("/opt", Access::Read)];
        let rules = rules.map(|(path, access)| (PathBuf::from(path), access)).into();
        let command =
            wrap(&Command::new("/lacuna"), &Policy { private_folder: "/x".into(), rules, caches: Vec::new() });

        let arguments = command.get_args().map(|argument| argument.to_str().unwrap()).collect_vec();
        assert_eq!(arguments[..3], ["-DPATH0=/opt", "-DPATH1=/opt/app\") (allow default", "-DPATH2=/lacuna"]);
        let added = arguments[4].strip_prefix(BASE_PROFILE).unwrap().lines().take(2).collect_vec();
        assert_eq!(
            added,
            [
                r#"(allow file-read* file-map-executable (subpath (param "PATH0")))"#,
                r#"(deny file-read-data file-map-executable (subpath (param "PATH1")))"#,
            ]
        );
    }
}
