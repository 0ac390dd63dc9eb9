//! The saved audits: a line of JSON for each. Users keep this file, so every later release must read all of it.
//!
//! Lines are only ever added, so what a release does not know stays as it is. A field may be added to a format. Anything
//! else needs a new number, and a reader for each old one.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use jiff::Timestamp;
use lacuna_analysis::audit::Summary;
use lacuna_engine::workspace::{StagedFile, WriteLock};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Record {
    format: u64,
    /// RFC 3339, in UTC.
    pub time: String,
    commit: Option<String>,
    /// The audited path from the top of the workspace, with `/`. Empty for the whole workspace.
    pub path: String,
    #[serde(flatten)]
    pub summary: Summary,
}

impl Record {
    pub fn now(path: String, commit: Option<String>, summary: Summary) -> Result<Record> {
        let time = Timestamp::from_second(Timestamp::now().as_second())?.to_string();
        Ok(Record { format: FORMAT, time, commit, path, summary })
    }
}

pub struct History {
    root: PathBuf,
    pub path: PathBuf,
}

#[derive(Default)]
pub struct Saved {
    pub records: Vec<Record>,
    /// The numbers of the lines that end in the middle of a record, as a write that was interrupted leaves them.
    pub cut_off_lines: Vec<usize>,
}

impl History {
    pub fn of(root: &Path) -> History {
        History { root: root.into(), path: root.join(".lacuna").join("history.jsonl") }
    }

    pub fn read(&self) -> Result<Saved> {
        let bytes = self.bytes()?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let mut saved = Saved::default();
        for (number, line) in (1..).zip(bytes.split(|&byte| byte == b'\n')) {
            // After a crash, a file system may fill what was never written with zeros.
            let line = line.split(|&byte| byte == 0).next().unwrap_or_default().trim_ascii();
            if line.is_empty() {
                continue;
            }
            match serde_json::from_slice(line) {
                Ok(value) => saved.records.push(record_of(number, value)?),
                Err(error) if error.is_eof() => saved.cut_off_lines.push(number),
                Err(_) if str::from_utf8(line).is_err() => bail!(damaged(number, "it is not UTF-8")),
                Err(_) => bail!(damaged(number, "it is not JSON")),
            }
        }
        Ok(saved)
    }

    /// Adds a record to the history. Call this only after [`History::read`] has succeeded, so that a damaged file is
    /// left alone. The file is replaced whole, so that a process which is killed cannot leave half a line.
    pub fn append(&self, record: &Record) -> Result<()> {
        let _lock = WriteLock::acquire(std::slice::from_ref(&self.root))?;
        ensure!(!fs::metadata(&self.path).is_ok_and(|file| file.permissions().readonly()), "it is read-only");
        let mut bytes = self.bytes()?;
        let line_end: &[u8] = if bytes.windows(2).any(|pair| pair == b"\r\n") { b"\r\n" } else { b"\n" };
        if !bytes.is_empty() && !bytes.ends_with(b"\n") {
            bytes.extend(line_end);
        }
        serde_json::to_writer(&mut bytes, record)?;
        bytes.extend(line_end);
        Ok(StagedFile::new(&self.path, &bytes)?.commit()?)
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        // Links are refused, since a cloned repository could make the history a link to any file of the user's.
        ensure!(!self.path.ancestors().take(2).any(Path::is_symlink), "it is a link, or lies behind one");
        match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            bytes => Ok(bytes?),
        }
    }
}

fn record_of(number: usize, value: Value) -> Result<Record> {
    match value["format"].as_u64() {
        Some(FORMAT) => Record::deserialize(value).map_err(|error| anyhow!(damaged(number, &error.to_string()))),
        Some(newer @ FORMAT..) => bail!("line {number} has format {newer}, which needs a newer release of Lacuna"),
        _ => bail!(damaged(number, "it has no format")),
    }
}

fn damaged(number: usize, why: &str) -> String {
    format!("line {number} is damaged ({why}); mend or delete that line")
}
