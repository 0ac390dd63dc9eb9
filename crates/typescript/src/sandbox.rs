//! What Node.js and its package managers need in the sandbox.

use std::path::PathBuf;

use lacuna_language::toolchain::sandbox::{Host, SandboxNeeds};

pub fn needs(host: &Host) -> SandboxNeeds {
    let mut needs =
        SandboxNeeds { programs: &["node", "npm", "npx", "yarn", "pnpm", "bun"], ..SandboxNeeds::default() };
    // Corepack keeps the package managers, and with Plug'n'Play the packages stay in Yarn's cache.
    let corepack = host.folder("COREPACK_HOME", ".cache/node/corepack");
    let yarn = host.folder("YARN_GLOBAL_FOLDER", ".yarn/berry");
    needs.set_path("COREPACK_HOME", &corepack);
    needs.set_path("YARN_GLOBAL_FOLDER", &yarn);
    needs.readable.extend([corepack, yarn]);
    needs.readable.extend((host.variable)("PNPM_HOME").map(PathBuf::from));

    needs.set("NODE_OPTIONS", host.options_without_credentials("NODE_OPTIONS"));
    needs.set("COREPACK_ENABLE_NETWORK", "0");
    needs.set("npm_config_offline", "true");
    needs.set("npm_config_update_notifier", "false");
    needs
}
