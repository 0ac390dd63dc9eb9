//! Linux: namespaces where the system lets users make them, and Landlock where it does not.

mod landlock;
mod mounts;
mod namespaces;
mod privileges;

pub use landlock::restrict;
pub use namespaces::{init, unshare_and_start_init};

/// The devices that a run may read and write.
const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
