//! What Python needs in the sandbox. A virtual environment in the project is part of the scratch copy.

use std::path::PathBuf;

use lacuna_language::toolchain::sandbox::{Host, SandboxNeeds};

use super::{ENVIRONMENTS, FALLBACK, INTERPRETERS};

/// Prints an interpreter's installation and its environment. With `-I -S`, it loads nothing of the project.
const WHERE: &str = "-I -S -c print(__import__('sys').base_prefix,__import__('sys').executable,sep='\\n')";
/// The variables that say which interpreter or which settings a run uses.
const KEPT_VARIABLES: [&str; 3] = ["PYENV_ROOT", "PYENV_VERSION", "DJANGO_SETTINGS_MODULE"];

pub fn needs(host: &Host) -> SandboxNeeds {
    let mut needs = SandboxNeeds { programs: &[FALLBACK], ..SandboxNeeds::default() };
    let places = itertools::iproduct!([".", "..", "../.."], ENVIRONMENTS, INTERPRETERS);
    let interpreters = places.map(|(folder, name, program)| format!("{folder}/{name}/{program}"));
    for interpreter in interpreters.chain([FALLBACK.into()]) {
        let Some(output) = (host.output_of)(&format!("{interpreter} {WHERE}")) else { continue };
        let mut lines = output.lines().map(PathBuf::from);
        needs.readable.extend(lines.next());
        // An activated environment lies two levels above its interpreter. Its folder goes first on the path, since the
        // shim of a version manager may not work in the sandbox.
        if let Some(folder) = lines.next().as_deref().and_then(|it| it.parent()).filter(|_| interpreter == FALLBACK) {
            needs.set_path("PATH", folder);
            needs.readable.extend(folder.parent().map(PathBuf::from));
        }
    }
    for name in KEPT_VARIABLES {
        needs.variables.extend((host.variable)(name).map(|value| (name.into(), value)));
    }
    needs
}
