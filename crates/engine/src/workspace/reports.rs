//! Finds and reads the coverage and mutation reports that builds have written. Reports are in folders that git ignores,
//! so they are looked for at their usual paths and not by the workspace scan.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::SystemTime;

use lacuna_ir::{Measurement, Removals, Report, Stamp, Stamps};
use rayon::prelude::*;
use regex::Regex;

use super::read::{decode, read};
use super::removals::RemovalLog;
use crate::report_formats::FORMATS;

/// A report file on disk. Two values are equal as long as the file has not been written again.
#[derive(Clone, Debug, PartialEq)]
pub struct FoundReport {
    pub path: PathBuf,
    /// The folder of the build that wrote the report.
    home: PathBuf,
    /// The report's position in [`FORMATS`].
    format: usize,
    written: SystemTime,
    size: u64,
}

/// The folders in which reports are looked for: the roots, and each folder with a build file.
pub fn homes<'a>(
    roots: impl IntoIterator<Item = &'a Path>,
    files: impl Iterator<Item = &'a Path>,
) -> BTreeSet<PathBuf> {
    files
        .filter(|path| lacuna_language::is_manifest(path))
        .filter_map(Path::parent)
        .chain(roots)
        .map(Path::to_owned)
        .collect()
}

pub fn find(homes: &BTreeSet<PathBuf>) -> Vec<FoundReport> {
    let mut found: Vec<FoundReport> = Vec::new();
    for home in homes {
        for (format, places) in FORMATS.iter().map(|format| format.places).enumerate() {
            for path in places.split_whitespace().flat_map(|place| matching(home, place)) {
                let Some((written, size)) =
                    fs::metadata(&path).ok().and_then(|it| Some((it.modified().ok()?, it.len())))
                else {
                    continue;
                };
                found.push(FoundReport { path, home: home.clone(), format, written, size });
            }
        }
    }
    found
}

/// Reads the reports. The workspace's `files` are read too, to record their modification times and digests, from which
/// staleness is judged later.
pub fn load<'a>(found: &[FoundReport], files: impl Iterator<Item = &'a Path>) -> Vec<Arc<Report>> {
    let Some(oldest) = found.iter().map(|file| file.written).min() else { return Vec::new() };
    let sources: Vec<_> = files.filter(|path| lacuna_language::language_of(path).is_some()).collect();
    let stamp = |path: &Path| {
        let digest = Stamp::digest(&read(path).ok()??.text);
        Some((path.to_owned(), Stamp { modified: modified(path)?, digest }))
    };
    let homes = found.iter().map(|file| file.home.as_path()).collect();
    let log = RemovalLog::read(&homes, &sources, oldest);
    let stamps = Arc::new(sources.into_par_iter().filter_map(stamp).collect());
    let report = |file: &FoundReport| Report { removals: log.after(file.written), ..file.read(&stamps) };
    found.par_iter().map(report).map(Arc::new).collect()
}

/// The files below a folder that match a pattern.
pub fn matching(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    // Most folders have no reports, and checking for the fixed prefix is faster than compiling the glob.
    let fixed = pattern.split('/').take_while(|part| !part.contains('*'));
    if !folder.join(PathBuf::from_iter(fixed)).exists() {
        return Vec::new();
    }
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy()));
    glob::glob(&pattern).into_iter().flatten().flatten().filter(|path| path.is_file()).collect()
}

impl FoundReport {
    pub fn read(&self, sources: &Arc<Stamps>) -> Report {
        let text = fs::read(&self.path).map(|bytes| decode(&bytes).text.replace("\r\n", "\n").replace('\r', "\n"));
        let parsed = text.map_err(Into::into).and_then(|text| (FORMATS[self.format].parse)(&text));
        let (mut measurement, problem) = match parsed {
            Ok(measurement) => (measurement, None),
            Err(error) => (Measurement::default(), Some(format!("the report cannot be read: {error:#}"))),
        };
        measurement.test_counts = self.classes_that_ran(sources);
        measurement.tests.extend(measurement.test_counts.keys().cloned());
        let FoundReport { path, home, written, .. } = self.clone();
        Report {
            path,
            home,
            written,
            sources: sources.clone(),
            removals: Removals::default(),
            is_own: false,
            problem,
            measurement,
        }
    }

    /// The test classes that ran, each with its number of tests. Results older than the last source edit are skipped,
    /// since Maven leaves the result files of earlier runs in place.
    fn classes_that_ran(&self, sources: &Stamps) -> BTreeMap<String, usize> {
        let own = sources.range(self.home.clone()..).take_while(|(path, _)| path.starts_with(&self.home));
        let last_edit = own.map(|(_, stamp)| stamp.modified).max();
        let results = FORMATS[self.format].class_results.iter().flat_map(|place| matching(&self.home, place));
        let class = |path: PathBuf| {
            let name = path.file_stem()?.to_str()?.strip_prefix("TEST-")?;
            Some((name.to_owned(), test_count(&path).unwrap_or_default()))
        };
        results.filter(|path| modified(path) >= last_edit).filter_map(class).collect()
    }
}

/// Reads the number of tests from the opening tag of a JUnit result file, whose rest may be megabytes of output.
fn test_count(path: &Path) -> Option<usize> {
    static COUNT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"<testsuite\s[^>]*\btests="(\d+)""#).expect("the pattern is valid"));
    let mut head = Vec::new();
    fs::File::open(path).ok()?.take(4096).read_to_end(&mut head).ok()?;
    COUNT.captures(&String::from_utf8_lossy(&head))?[1].parse().ok()
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}
