//! After anything that a user may do, the server shows what a fresh `lacuna check` finds.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::client::{Client, capabilities, marks, range, uri};
use crate::support::{TempProject, texts};

const STEPS: usize = 30;
const SNIPPETS: [&str; 8] = ["// 🧪 é\r\n", "\r\n", "\n", "/* 😀 */", "x", "}", "(", "\""];
/// Only a test that fails waits this long for the watcher.
const TIMEOUT: Duration = Duration::from_secs(60);

#[test]
fn go() {
    let test = ("kept_test.go", "package shipping\nimport \"testing\"\nfunc TestKept(t *testing.T) {}\n");
    (0..2).for_each(|seed| Session::of("go", test, seed).run());
}

#[test]
fn java() {
    let test = ("src/test/java/KeptTest.java", "class KeptTest { @org.junit.jupiter.api.Test void isKept() {} }");
    (2..4).for_each(|seed| Session::of("java", test, seed).run());
}

#[test]
fn typescript() {
    let test = ("src/kept.test.ts", "it('is kept', () => {});");
    (4..6).for_each(|seed| Session::of("typescript", test, seed).run());
}

#[test]
fn a_switch_of_branch_that_touches_5000_files_settles() {
    let source =
        |n: usize| (format!("p{}/f{n}.go", n / 100), format!("package p\nfunc F{n}(n int) int {{ return n * 2 }}\n"));
    let test = |n: usize, called: usize| {
        let text = format!("package p\nimport \"testing\"\nfunc TestF{n}(t *testing.T) {{ t.Error(F{called}(1)) }}\n");
        (format!("p{}/f{n}_test.go", n / 100), text)
    };
    let disk = TempProject::with_files([source(0), source(1), test(0, 0), ("go.mod".into(), "module shop\n".into())]);
    let mut client = Client::ready(&disk.path(""), capabilities());
    let [first, second] = [0, 1].map(|n| uri(&disk.path(source(n).0)));
    client.open(&first, &source(0).1);
    client.open(&second, &source(1).1);
    client.await_marks(&second, &["untested-method@1"]);

    fs::remove_file(disk.path(test(0, 0).0)).unwrap();
    (2..2502).flat_map(|n| [source(n), test(n, n)]).chain([test(1, 1)]).for_each(|(path, text)| disk.write(path, text));
    let gaps = |client: &mut Client| [&first, &second].map(|uri| marks(&client.pull(uri)).len());
    settle(|| gaps(&mut client), [1, 0]);
    let last = uri(&disk.path(source(2501).0));
    client.open(&last, &(source(2501).1 + "func Spare(n int) int { return n * 3 }\n"));
    settle(|| marks(&client.pull(&last)), vec!["untested-method@2".to_owned()]);
}

/// Polls until the expected value is shown, since the watcher reports at an unknown time.
#[track_caller]
fn settle<T: PartialEq + std::fmt::Debug>(mut shown: impl FnMut() -> T, expected: T) {
    let start = Instant::now();
    while shown() != expected && start.elapsed() < TIMEOUT {
        std::thread::sleep(Duration::from_millis(50));
    }
    assert_eq!(shown(), expected);
}

struct Session {
    disk: TempProject,
    client: Client,
    random: Rng,
    /// Every source file that has existed in this session, with its original text.
    known: Vec<(String, String)>,
    buffers: BTreeMap<String, String>,
    version: i32,
}

impl Session {
    fn of(language: &str, lasting_test: (&str, &str), seed: u64) -> Session {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(language);
        let files = texts(&root, ignore::Walk::new(&root));
        let disk = TempProject::with_files(&files);
        // Without any test, the editor would mark only a few of the gaps.
        disk.write(lasting_test.0, lasting_test.1);
        let is_source = |(path, _): &(String, String)| [".go", ".java", ".ts"].iter().any(|end| path.ends_with(end));
        let client = Client::ready(&disk.path(""), capabilities());
        let known = files.into_iter().filter(is_source);
        Session {
            disk,
            client,
            random: Rng::with_seed(seed),
            known: known.collect(),
            buffers: BTreeMap::new(),
            version: 1,
        }
    }

    fn run(mut self) {
        for step in 1..=STEPS {
            self.step();
            if step % 10 == 0 {
                self.compare();
            }
        }
    }

    fn uri(&self, path: &str) -> String {
        uri(&self.disk.path(path))
    }

    fn step(&mut self) {
        let (path, first_text) = self.random.choice(&self.known).unwrap().clone();
        let file = self.disk.path(&path);
        let is_open = self.buffers.contains_key(&path);
        match self.random.u8(..10) {
            0 if file.exists() => fs::remove_file(file).unwrap(),
            1 if file.exists() => {
                let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
                let renamed = format!("{folder}x{name}");
                fs::rename(file, self.disk.path(&renamed)).unwrap();
                self.known.push((renamed, first_text));
            }
            2 => self.disk.write(&path, first_text.replace('\n', "\r\n")),
            3 if is_open => self.save(&path),
            4 if is_open => {
                self.buffers.remove(&path);
                self.client.close(&self.uri(&path));
            }
            _ if is_open => self.edit(&path),
            _ => self.open(&path, fs::read_to_string(file).unwrap_or(first_text)),
        }
    }

    fn open(&mut self, path: &str, text: String) {
        self.client.open(&self.uri(path), &text);
        self.buffers.insert(path.into(), text);
    }

    fn save(&mut self, path: &str) {
        self.disk.write(path, &self.buffers[path]);
        self.keep_as_it_is(path);
    }

    /// Saves by hand, which makes the server analyse text that does not parse instead of keeping its last good
    /// findings.
    fn keep_as_it_is(&mut self, path: &str) {
        self.client.notify("textDocument/willSave", json!({ "textDocument": { "uri": self.uri(path) }, "reason": 1 }));
    }

    /// Deletes a line, copies one, or types something anywhere.
    fn edit(&mut self, path: &str) {
        let uri = self.uri(path);
        let random = &mut self.random;
        let text = self.buffers.get_mut(path).unwrap();
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|end| end.0 + 1)).chain([text.len()]);
        let lines = starts.tuple_windows().map(|(start, end)| start..end).collect_vec();
        let line = random.choice(&lines).unwrap().clone();
        let other = random.choice(&lines).unwrap().clone();
        let within = text.floor_char_boundary(line.start + random.usize(..=text[line.clone()].trim_end().len()));
        let (replaced, typed) = match random.u8(..3) {
            0 => (line, String::new()),
            1 => (line.start..line.start, text[other].to_owned()),
            _ => (within..within, random.choice(SNIPPETS).unwrap().to_owned()),
        };
        self.version += 1;
        let changed = range(position(&text[..replaced.start]), position(&text[..replaced.end]));
        self.client.edit(&uri, self.version, changed, &typed);
        text.replace_range(replaced, &typed);
    }

    fn compare(&mut self) {
        let mut files = self.disk.files();
        for (path, _) in self.known.clone() {
            if let Some(text) = files.get(&path).filter(|_| !self.buffers.contains_key(&path)) {
                self.open(&path, text.clone());
            }
        }
        files.extend(self.buffers.clone());
        let fresh = TempProject::with_files(files);
        // The server turns this rule off by default, so `check` must too.
        fresh.write("lacuna.toml", "[rules]\nundefined-variable = \"off\"\n");
        let report = fresh.lacuna(&["check", "--format", "json"]).json();

        for path in self.buffers.keys().cloned().collect_vec() {
            // The server keeps a last good analysis only after it has seen the document broken, so pull first.
            self.client.pull(&self.uri(&path));
            self.keep_as_it_is(&path);
        }
        for (path, text) in self.buffers.clone() {
            let found = report["findings"].as_array().unwrap().iter().filter(|finding| finding["path"] == path);
            let place = |finding: &Value| {
                let [line, column] = ["line", "column"].map(|key| finding[key].as_u64().unwrap() as usize - 1);
                let before = text.lines().nth(line).unwrap().chars().take(column);
                json!([finding["code"], line, before.map(char::len_utf16).sum::<usize>()])
            };
            let expected = found.map(place).collect_vec();
            let uri = self.uri(&path);
            let start =
                |it: &Value| json!([it["code"], it["range"]["start"]["line"], it["range"]["start"]["character"]]);
            let shown = || self.client.pull(&uri).as_array().unwrap().iter().map(start).collect_vec();
            settle(shown, expected);
        }
    }
}

/// The line and UTF-16 column of the end of a text.
fn position(before: &str) -> (u32, u32) {
    (before.matches('\n').count() as u32, before.rsplit('\n').next().unwrap().encode_utf16().count() as u32)
}
