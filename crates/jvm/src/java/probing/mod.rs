//! The Java code for probes and mutants, and the library calls that are unsafe to run.

mod schemata;

use std::path::{Path, PathBuf};

use lacuna_language::probing::{Probe, Probing, SideEffect};

pub static PROBING: Probing = Probing {
    support,
    statement: |probe, _| statement(probe),
    crash_guard: |_| None,
    schemata: Some(&schemata::SCHEMATA),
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
    side_effect,
    accidental_errors: &[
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

fn side_effect(path: &str) -> Option<SideEffect> {
    let (owner, name) = path.trim_end_matches("()").rsplit_once('.')?;
    let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    let handles_files =
        ["java.io.File", "java.nio.file.", "kotlin.io", "org.apache.commons.io.", "org.springframework.util.File"];
    let changes_files = handles_files.iter().any(|start| owner.starts_with(start))
        && starts(&[
            "delete",
            "forceDelete",
            "clean",
            "rename",
            "move",
            "copy",
            "write",
            "newOutputStream",
            "newBufferedWriter",
        ]);
    let opens_for_writing = owner == "java.io" && starts(&["FileOutputStream", "FileWriter", "RandomAccessFile"]);
    let starts_program = name == "ProcessBuilder" || (owner.starts_with("java.lang.Runtime") && name == "exec");
    if changes_files || opens_for_writing || starts_program {
        return Some(SideEffect::Destructive);
    }
    let connects = starts(&["Socket", "send", "openConnection", "openStream", "getConnection"]);
    (connects && (owner.starts_with("java.net") || owner == "java.sql.DriverManager")).then_some(SideEffect::Network)
}

pub fn statement(Probe { number, call, subject, watched }: Probe) -> String {
    let body = if subject.results.is_empty() { format!("{{ {call}; return null; }}") } else { call.into() };
    format!("LacunaProbe.see({number}, () -> {body}, new Object[] {{{watched}}});\n")
}
