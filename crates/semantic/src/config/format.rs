//! The format of `lacuna.toml`.
//!
//! These types are the format's only definition. The JSON schema is generated from them, and files are validated
//! against that schema. Their doc comments become the schema's descriptions, which users see. A key may be added but
//! never removed, since users keep these files.

use std::collections::BTreeMap;

use lacuna_ir::Severity;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::{Value, json};
use toml::Spanned;

use super::Thresholds;

/// Lacuna's settings for the folder of this file and all below it.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "lacuna.toml")]
pub struct Contents {
    /// Files that get no findings and no generated tests, as `.gitignore` patterns.
    /// They are still read, so the tests among them count.
    #[schemars(with = "Vec<String>")]
    pub exclude: Vec<Spanned<String>>,
    /// Folders that hold test code, besides those that Lacuna finds.
    /// They are relative to this file, and `*` stands for any name.
    #[schemars(with = "Vec<String>")]
    pub test_roots: Vec<Spanned<String>>,
    /// Functions and methods whose call is an assertion, such as `sameInvoice`, `Ledger.balances` or `prove*`.
    #[schemars(with = "Vec<String>")]
    pub assertions: Vec<Spanned<String>>,
    /// The level of each rule, by its code.
    pub rules: Levels,
    /// The counts from which rules report, and the figures that `lacuna validate` asks for.
    pub thresholds: WrittenThresholds,
    /// Tests that `lacuna affected` selects although it sees no way from them to a change, by a name of your choice.
    pub groups: BTreeMap<String, WrittenGroup>,
    /// How to run the build whose file stands beside this one. Nothing is run unless you ask for it.
    pub commands: Commands,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Commands {
    /// The program that compiles or type-checks the code and its tests, and its arguments.
    pub compile: Vec<String>,
    /// The program that starts the test runner, and its arguments. Lacuna adds the runner's own options.
    pub test: Vec<String>,
    /// How many seconds one command may take.
    #[schemars(with = "u32", range(min = 1), extend("default" = Commands::DEFAULT_TIMEOUT))]
    pub timeout: Option<u32>,
}

impl Commands {
    pub const DEFAULT_TIMEOUT: u32 = 1800;
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct WrittenThresholds {
    /// How many tests of a file must differ only in their literals for `copy-paste`.
    #[schemars(with = "u32", range(min = 2), extend("default" = Thresholds::DEFAULT.copy_paste))]
    pub copy_paste: Option<usize>,
    /// How many stub answers a test must set for `over-mocked`.
    #[schemars(with = "u32", range(min = 1), extend("default" = Thresholds::DEFAULT.over_mocked))]
    pub over_mocked: Option<usize>,
    /// The per cent of lines that must be covered.
    #[schemars(with = "u32", range(min = 0, max = 100))]
    pub coverage: Option<u32>,
    /// The per cent of mutants that must be killed, in place of the tier's.
    #[schemars(with = "u32", range(min = 0, max = 100))]
    pub kill_rate: Option<u32>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct WrittenGroup {
    /// Its test files, as `.gitignore` patterns.
    #[schemars(with = "Vec<String>")]
    pub tests: Vec<Spanned<String>>,
    /// Whether it always runs.
    pub mandatory: bool,
    /// It runs when one of these files changes, as `.gitignore` patterns.
    #[schemars(with = "Vec<String>")]
    pub triggers: Vec<Spanned<String>>,
}

/// The level of each rule, by the rule's code.
pub type Levels = BTreeMap<String, Level>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Hint,
    Info,
    Warning,
    Error,
}

impl Level {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Level::Off => None,
            Level::Hint => Some(Severity::Hint),
            Level::Info => Some(Severity::Info),
            Level::Warning => Some(Severity::Warning),
            Level::Error => Some(Severity::Error),
        }
    }
}

/// The facts about a rule that the settings schema needs.
pub struct RuleInfo {
    pub code: &'static str,
    pub severity: Severity,
    pub summary: String,
}

/// The JSON schema of `lacuna.toml`. It uses draft 7, the latest that editors' TOML support understands.
pub fn schema(rules: &[RuleInfo]) -> Value {
    let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = generator.into_root_schema_for::<Contents>().to_value();
    let table = &mut schema["properties"]["rules"];
    let level = std::mem::replace(&mut table["additionalProperties"], json!(false));
    table["properties"] = json!({});
    for rule in rules {
        let entry = &mut table["properties"][rule.code];
        *entry = level.clone();
        entry["description"] = json!(rule.summary);
        entry["default"] = json!(rule.severity.name());
    }
    schema
}
