//! Lacuna's support for Java and Kotlin, with Maven and Gradle.
//!
//! The two share a crate because they call each other and use the same libraries and build tools. The crate exports
//! [`JAVA`] and [`KOTLIN`]. Kotlin's tables hold only what differs from Java's. Both folders have this layout, except
//! that only `java` has the build-related modules:
//!
//! ```text
//! front end   mask, lower, project, profile, testing
//! semantics   semantics, behaviour, library, runtime, web, serving, layers, validation
//! writer      render (tests), fixes (quick fixes)
//! toolchain   toolchain (Maven and Gradle), sandbox, probing
//! ```

mod approvals;
mod archunit;
mod java;
mod kotlin;
mod pact;
#[cfg(test)]
mod test_support;
mod tools;

pub use java::JAVA;
pub use kotlin::KOTLIN;
