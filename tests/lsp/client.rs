//! A small language client.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::support::lacuna_in;

/// How long to wait for a message. Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(30);

pub struct Client {
    server: Child,
    input: Option<ChildStdin>,
    messages: Receiver<Value>,
    last_id: u64,
    /// Every message that the server has sent.
    pub received: Vec<Value>,
    /// The server's requests that the test answers itself, or never.
    pub unanswered: Vec<&'static str>,
}

pub fn uri(path: &Path) -> String {
    Url::from_file_path(path).unwrap().into()
}

pub fn folder(path: &Path) -> Value {
    json!({ "uri": uri(path), "name": "folder" })
}

pub fn range(start: (u32, u32), end: (u32, u32)) -> Value {
    json!({ "start": { "line": start.0, "character": start.1 }, "end": { "line": end.0, "character": end.1 } })
}

/// The capabilities of an editor that accepts pushed diagnostics, resolves actions, and watches no files.
pub fn capabilities() -> Value {
    json!({
        "window": { "workDoneProgress": true, "showDocument": { "support": true } },
        "workspace": {
            "applyEdit": true,
            "workspaceEdit": { "documentChanges": true, "resourceOperations": ["create"] },
        },
        "textDocument": { "codeAction": {
            "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } },
            "dataSupport": true,
            "resolveSupport": { "properties": ["edit"] },
        } },
    })
}

pub fn server() -> Command {
    lacuna_in(&std::env::temp_dir(), &["server"])
}

/// Each diagnostic as `code@line`.
pub fn marks(diagnostics: &Value) -> Vec<String> {
    let mark = |found: &Value| format!("{}@{}", found["code"].as_str().unwrap(), found["range"]["start"]["line"]);
    diagnostics.as_array().unwrap().iter().map(mark).collect()
}

impl Client {
    pub fn spawn(command: &mut Command) -> Client {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it)));
        Client {
            input: server.stdin.take(),
            server,
            messages,
            last_id: 0,
            received: Vec::new(),
            unanswered: Vec::new(),
        }
    }

    /// A server that has indexed `root`.
    pub fn ready(root: &Path, capabilities: Value) -> Client {
        let mut client = Client::spawn(&mut server());
        client.initialize(&[root], capabilities);
        client.await_indexings(1);
        client
    }

    /// Initializes the server, and returns its capabilities.
    pub fn initialize(&mut self, folders: &[&Path], capabilities: Value) -> Value {
        let folders: Vec<_> = folders.iter().map(|path| folder(path)).collect();
        let result = self.result("initialize", json!({ "capabilities": capabilities, "workspaceFolders": folders }));
        self.notify("initialized", json!({}));
        result["capabilities"].clone()
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn write_frame(&mut self, body: &[u8]) {
        self.write(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.write_frame(message.to_string().as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// Sends a request, and returns its id.
    pub fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    pub fn response_to(&mut self, id: u64) -> Value {
        self.await_message(|message| message["id"] == id && message.get("method").is_none())
    }

    pub fn response(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        self.response_to(id)
    }

    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let response = self.response(method, params);
        response.get("result").unwrap_or_else(|| panic!("{method} failed: {response}")).clone()
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        let item = json!({ "uri": uri, "languageId": "", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
    }

    pub fn edit(&mut self, uri: &str, version: i32, range: Value, text: &str) {
        let changes = json!([{ "range": range, "text": text }]);
        let params = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": changes });
        self.notify("textDocument/didChange", params);
    }

    pub fn close(&mut self, uri: &str) {
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    }

    /// Pulls a document's diagnostics, which reflect every message sent so far.
    pub fn pull(&mut self, uri: &str) -> Value {
        self.result("textDocument/diagnostic", json!({ "textDocument": { "uri": uri } }))["items"].clone()
    }

    /// The parameters of each message of a method so far.
    pub fn all(&self, method: &str) -> Vec<&Value> {
        self.received.iter().filter(|message| message["method"] == method).map(|message| &message["params"]).collect()
    }

    pub fn pushed(&self, uri: &str) -> Vec<&Value> {
        self.all("textDocument/publishDiagnostics").into_iter().filter(|params| params["uri"] == uri).collect()
    }

    /// Waits until the diagnostics that were last pushed are these.
    #[track_caller]
    pub fn await_marks(&mut self, uri: &str, expected: &[&str]) {
        self.wait(|client| client.pushed(uri).last().filter(|last| marks(&last["diagnostics"]) == expected).map(drop));
    }

    #[track_caller]
    pub fn await_indexings(&mut self, count: usize) {
        let ended = |client: &Client| client.all("$/progress").iter().filter(|it| it["value"]["kind"] == "end").count();
        self.wait(|client| (ended(client) >= count).then_some(()));
    }

    #[track_caller]
    pub fn await_method(&mut self, method: &str) -> Value {
        self.await_message(|message| message["method"] == method)
    }

    #[track_caller]
    pub fn await_message(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        self.wait(|client| client.received.iter().find(|message| is_it(message)).cloned())
    }

    #[track_caller]
    pub fn wait<T>(&mut self, found: impl Fn(&Client) -> Option<T>) -> T {
        loop {
            if let Some(found) = found(self) {
                return found;
            }
            let message = match self.messages.recv_timeout(TIMEOUT) {
                Ok(message) => message,
                Err(error) => panic!("{error}, after:\n{}", itertools::join(&self.received, "\n")),
            };
            if let (Some(id), Some(method)) = (message.get("id"), message["method"].as_str())
                && !self.unanswered.contains(&method)
            {
                let result = match method {
                    "workspace/applyEdit" => json!({ "applied": true }),
                    "window/showDocument" => json!({ "success": true }),
                    _ => Value::Null,
                };
                self.send(json!({ "id": id, "result": result }));
            }
            self.received.push(message);
        }
    }

    pub fn end_input(&mut self) {
        self.input = None;
    }

    pub fn await_exit(&mut self) -> Option<i32> {
        loop {
            match self.messages.recv_timeout(TIMEOUT) {
                Ok(message) => self.received.push(message),
                Err(RecvTimeoutError::Disconnected) => return self.server.wait().unwrap().code(),
                Err(RecvTimeoutError::Timeout) => panic!("the server did not exit"),
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}

fn read_message(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let mut lines = output.by_ref().lines().map_while(Result::ok);
    let length = lines.next()?.strip_prefix("Content-Length: ").unwrap().parse().unwrap();
    assert_eq!(lines.next()?, "");
    let mut body = vec![0; length];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
