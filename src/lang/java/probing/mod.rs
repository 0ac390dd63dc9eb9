//! Probes and faults in Java.

use std::path::{Path, PathBuf};

use crate::lang::probing::{Probe, Probing};

pub static PROBING: Probing = Probing {
    support,
    outside_world: &[
        "java.io.File",
        "java.io.RandomAccessFile",
        "java.nio.file.Files",
        "java.net.Socket",
        "java.net.ServerSocket",
        "java.net.InetAddress",
        "java.net.http.",
        "java.net.URL.open",
        "java.sql.DriverManager",
        "java.lang.Runtime",
        "java.lang.ProcessBuilder",
        "java.lang.System.exit",
        "java.lang.System.getenv",
        "java.lang.System.getProperty",
        "java.lang.System.identityHashCode",
        "java.lang.System.lineSeparator",
        "java.time.ZoneId.systemDefault",
        "java.util.Locale.getDefault",
        "java.util.TimeZone.getDefault",
        "java.text.SimpleDateFormat",
        "kotlin.system.",
    ],
    accidents: &[
        "NullPointerException",
        "ClassCastException",
        "ArithmeticException",
        "IndexOutOfBoundsException",
        "ArrayIndexOutOfBoundsException",
        "StringIndexOutOfBoundsException",
        "NegativeArraySizeException",
        "NumberFormatException",
        "StackOverflowError",
        "OutOfMemoryError",
        "NoClassDefFoundError",
        "AssertionError",
        "ExceptionInInitializerError",
        "LinkageError",
        "RuntimeException",
        "Exception",
        "Error",
    ],
    absent: Some("null"),
    other_error: |_| "new LinkageError()".into(),
};

fn support(test_file: &Path, package: &str) -> (PathBuf, String) {
    let clause = if package.is_empty() { String::new() } else { format!("package {package};\n\n") };
    (test_file.with_file_name("LacunaProbe.java"), clause + include_str!("probe.java.txt"))
}

pub fn statement(Probe { number, call, subject }: Probe) -> String {
    let body = if subject.results.is_empty() { format!("{{ {call}; return null; }}") } else { call.into() };
    format!("LacunaProbe.see({number}, () -> {body});\n")
}
