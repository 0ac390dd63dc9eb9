//! The project that most tests work on: a Go package with two functions and no tests.

use serde_json::{Value, json};

use crate::client::{Client, capabilities, range, uri};
use crate::support::TempProject;

pub const MODULE: &str = "module example.com/shop\n\ngo 1.22\n";

pub const SOURCE: &str = r#"package shop

import "errors"

func Price(qty int) (int, error) {
	if qty < 1 {
		return 0, errors.New("too few")
	}
	return qty * 3, nil
}

func Tax(net int) int {
	return net / 5
}
"#;

pub const PRICE_GAP: &str = "untested-method@4";
pub const TAX_GAP: &str = "untested-method@11";
pub const BOTH_GAPS: [&str; 2] = [PRICE_GAP, TAX_GAP];

/// A test of `Tax` that works in any folder of the module.
pub const TAX_TEST: &str = r#"package shop_test

import (
	"testing"

	"example.com/shop"
)

func TestTaxIsAFifth(t *testing.T) {
	if got := shop.Tax(10); got != 2 {
		t.Errorf("got %d", got)
	}
}
"#;

/// A test file whose only finding is on the test's name, in line 4.
pub const EMPTY_TEST: &str = "package shop\n\nimport \"testing\"\n\nfunc TestPricesAdd(t *testing.T) { Tax(1) }\n";

pub fn files() -> TempProject {
    TempProject::with_files([("go.mod", MODULE), ("price.go", SOURCE)])
}

pub struct Shop {
    pub client: Client,
    pub disk: TempProject,
    /// The URI of `price.go`, which is open.
    pub source: String,
}

impl Shop {
    pub fn open() -> Shop {
        Shop::open_in(files(), capabilities())
    }

    pub fn open_in(disk: TempProject, capabilities: Value) -> Shop {
        let mut client = Client::ready(&disk.path(""), capabilities);
        let source = uri(&disk.path("price.go"));
        client.open(&source, SOURCE);
        Shop { client, disk, source }
    }

    pub fn uri(&self, relative: &str) -> String {
        uri(&self.disk.path(relative))
    }

    #[track_caller]
    pub fn await_gaps(&mut self, expected: &[&str]) {
        self.client.await_marks(&self.source, expected);
    }

    /// The argument of `lacuna.generate` for `Price`.
    pub fn price_order(&self) -> Value {
        json!({ "uri": self.source, "position": { "line": 5, "character": 2 } })
    }
}

pub fn action_params(uri: &str, line: u32) -> Value {
    json!({ "textDocument": { "uri": uri }, "range": range((line, 6), (line, 6)), "context": { "diagnostics": [] } })
}

/// A named pipe in place of a file, which blocks any reader until the gate is opened.
#[cfg(unix)]
pub struct Gate(std::path::PathBuf);

#[cfg(unix)]
impl Gate {
    pub fn at(pipe: std::path::PathBuf) -> Gate {
        std::fs::create_dir_all(pipe.parent().unwrap()).unwrap();
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        Gate(pipe)
    }

    pub fn open(self) {
        let _writer = std::fs::File::options().write(true).open(&self.0).unwrap();
        std::fs::remove_file(&self.0).unwrap();
    }
}
