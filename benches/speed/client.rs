//! A minimal language client for the measurements.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::process::{Cost, Lacuna};

pub struct Client {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    last_id: u64,
}

pub fn uri(path: &Path) -> Result<Url> {
    Url::from_file_path(path).map_err(|()| anyhow!("{} is not absolute", path.display()))
}

impl Client {
    /// Starts a server, and returns once it has indexed the folder.
    pub fn start(lacuna: Lacuna, folder: &Path) -> Result<Client> {
        let mut server = lacuna.command(folder, &["server"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = server.stdin.take().zip(server.stdout.take()).context("the server has no pipes")?;
        let mut client = Client { server, input, output: BufReader::new(output), last_id: 0 };
        let capabilities = json!({
            "window": { "workDoneProgress": true },
            "workspace": {
                "applyEdit": true,
                "workspaceEdit": { "documentChanges": true, "resourceOperations": ["create"] },
                "didChangeWatchedFiles": { "dynamicRegistration": true },
            },
            "textDocument": { "codeAction": {
                "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } },
                "dataSupport": true,
                "resolveSupport": { "properties": ["edit"] },
            } },
        });
        let folders = json!([{ "uri": uri(folder)?, "name": "workspace" }]);
        client.ask("initialize", json!({ "capabilities": capabilities, "workspaceFolders": folders }))?;
        client.notify("initialized", json!({}))?;
        client.await_message(|message| message["params"]["value"]["kind"] == "end")?;
        Ok(client)
    }

    pub fn stop(mut self) -> Result<Cost> {
        self.send(json!({ "id": 0, "method": "shutdown" }))?;
        self.await_message(|message| message["id"] == 0 && message.get("method").is_none())?;
        self.send(json!({ "method": "exit" }))?;
        Cost::of(self.server)
    }

    pub fn notify(&mut self, method: &str, params: Value) -> Result<()> {
        self.send(json!({ "method": method, "params": params }))
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        let id = self.last_id;
        self.send(json!({ "id": id, "method": method, "params": params }))?;
        let mut response = self.await_message(|message| message["id"] == id && message.get("method").is_none())?;
        ensure!(response.get("error").is_none(), "{method} failed: {response}");
        Ok(response["result"].take())
    }

    /// Waits for a matching message. Requests from the server get an empty response in the meantime.
    pub fn await_message(&mut self, is_it: impl Fn(&Value) -> bool) -> Result<Value> {
        loop {
            let message = self.receive()?;
            if is_it(&message) {
                return Ok(message);
            }
            if let (Some(id), Some(_)) = (message.get("id"), message.get("method")) {
                self.send(json!({ "id": id, "result": null }))?;
            }
        }
    }

    fn send(&mut self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = json!("2.0");
        let body = message.to_string();
        Ok(self.input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?)
    }

    fn receive(&mut self) -> Result<Value> {
        let header = self.output.by_ref().lines().take(2).collect::<Result<String, _>>()?;
        let mut body = vec![0; header.strip_prefix("Content-Length: ").context("the server has ended")?.parse()?];
        self.output.read_exact(&mut body)?;
        Ok(serde_json::from_slice(&body)?)
    }
}
