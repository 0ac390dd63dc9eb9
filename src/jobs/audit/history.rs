//! The saved audits: a line of JSON for each. Users keep this file, so every later release must read all of it.
//!
//! Lines are only ever added, so what a release does not know stays as it is. A field may be added to a format. Anything
//! else needs a new number, and a reader for each old one.

use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::audit::Summary;

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Record {
    format: u64,
    /// RFC 3339, in UTC.
    pub time: String,
    commit: Option<String>,
    /// From the top of the workspace, with `/`. Empty for all of it.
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
    pub path: PathBuf,
}

impl History {
    pub fn of(root: &Path) -> History {
        History { path: root.join(".lacuna").join("history.jsonl") }
    }

    pub fn read(&self) -> Result<Vec<Record>> {
        // A repository from elsewhere could point it at any file of the user's.
        ensure!(!self.path.ancestors().take(2).any(Path::is_symlink), "it is a link, or lies behind one");
        let mut file = match fs::File::open(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            file => file?,
        };
        file.lock_shared()?;
        let text = text_of(&mut file)?;
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines()).filter(|(_, line)| !line.trim().is_empty());
        lines.map(|(number, line)| parse(number, line)).collect()
    }

    /// Call it after [`History::read`] has found the file in order.
    pub fn append(&self, record: &Record) -> Result<()> {
        fs::create_dir_all(self.path.parent().context("it has no folder")?)?;
        let mut file = OpenOptions::new().read(true).append(true).create(true).open(&self.path)?;
        file.lock()?;
        let text = text_of(&mut file)?;
        let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let start = if text.is_empty() || text.ends_with('\n') { "" } else { end };
        let written = file.write_all(format!("{start}{}{end}", serde_json::to_string(record)?).as_bytes());
        // Half a line, as on a full disk, would damage the file.
        written.and_then(|()| file.sync_all()).or_else(|error| file.set_len(text.len() as u64).and(Err(error)))?;
        Ok(())
    }
}

fn text_of(file: &mut fs::File) -> Result<String> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    String::from_utf8(bytes).ok().context("it is not UTF-8")
}

fn parse(number: usize, line: &str) -> Result<Record> {
    let damaged = |why: &str| format!("line {number} is damaged ({why}); mend or delete that line");
    let value: Value = serde_json::from_str(line).ok().with_context(|| damaged("it is not JSON"))?;
    match value["format"].as_u64() {
        Some(FORMAT) => Record::deserialize(value).map_err(|error| anyhow::anyhow!(damaged(&error.to_string()))),
        Some(newer @ FORMAT..) => bail!("line {number} has format {newer}, which needs a newer release of Lacuna"),
        _ => bail!(damaged("it has no format")),
    }
}
