//! Java and Kotlin, with Maven and Gradle.
//!
//! The two share a crate because they call each other and use the same libraries and build tools. Kotlin's tables hold
//! only what differs from Java's.

mod java;
mod kotlin;
#[cfg(test)]
mod test_support;

pub use java::JAVA;
pub use kotlin::KOTLIN;
