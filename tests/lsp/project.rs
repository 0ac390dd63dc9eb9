//! A project of any files, in which places are found by their text.

use serde_json::{Value, json};

use crate::client::{Client, capabilities, uri};
use crate::support::TempProject;

pub const PACKAGE: (&str, &str) = ("package.json", r#"{"devDependencies": {"vitest": "^3"}}"#);

pub struct Project {
    pub client: Client,
    pub disk: TempProject,
}

impl Project {
    pub fn of(files: &[(&str, &str)]) -> Project {
        Project::for_client(files, capabilities())
    }

    pub fn for_client(files: &[(&str, &str)], capabilities: Value) -> Project {
        let disk = TempProject::with_files(files.iter().copied());
        Project { client: Client::ready(&disk.path(""), capabilities), disk }
    }

    pub fn uri(&self, file: &str) -> String {
        uri(&self.disk.path(file))
    }

    /// Opens a file, and returns the `uri` and `position` of the first occurrence of `text`.
    pub fn at(&mut self, file: &str, text: &str) -> Value {
        let uri = self.uri(file);
        let contents = std::fs::read_to_string(self.disk.path(file)).unwrap();
        self.client.open(&uri, &contents);
        let before = &contents[..contents.find(text).unwrap()];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({ "uri": uri, "position": { "line": before.matches('\n').count(), "character": column } })
    }

    pub fn hover(&mut self, file: &str, text: &str) -> Value {
        let at = self.at(file, text);
        self.client.result("textDocument/hover", json!({ "textDocument": at, "position": at["position"] }))
    }

    /// The items of the hover's list.
    pub fn trails(&mut self, file: &str, text: &str) -> Vec<String> {
        let hover = self.hover(file, text);
        let lines = hover["contents"]["value"].as_str().unwrap().lines();
        lines.filter_map(|line| line.strip_prefix("- ")).map(String::from).collect()
    }

    pub fn run(&mut self, command: &str, argument: Value) -> Value {
        self.client.result("workspace/executeCommand", json!({ "command": command, "arguments": [argument] }))
    }

    /// A location or a shown document as `file:line`.
    pub fn place(&self, uri: &Value, range: &Value) -> String {
        let file = uri.as_str().unwrap().strip_prefix(&self.uri("")).unwrap().trim_start_matches('/');
        format!("{file}:{}", range["start"]["line"].as_u64().unwrap() + 1)
    }

    pub fn places(&self, locations: &Value) -> Vec<String> {
        locations.as_array().unwrap().iter().map(|it| self.place(&it["uri"], &it["range"])).collect()
    }

    pub fn shown(&mut self) -> String {
        let shown = self.client.await_method("window/showDocument")["params"].clone();
        self.place(&shown["uri"], &shown["selection"])
    }
}
