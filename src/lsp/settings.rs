//! The settings that an editor sends.

use serde::Deserialize;
use serde_json::Value;

use crate::config::{self, Level, Levels};
use crate::rules;

/// In an editor, the compiler says these already.
const OFF_BY_DEFAULT: [&str; 1] = ["undefined-variable"];

/// The levels that `{"rules": {"<code>": "<level>"}}` asks for, and what is wrong with it.
pub fn read(settings: &Value) -> (Levels, Vec<String>) {
    let mut levels: Levels = OFF_BY_DEFAULT.iter().map(|&code| (code.into(), Level::Off)).collect();
    let mut problems = Vec::new();
    let codes = || rules::all().map(|rule| rule.code);
    for (code, level) in settings["rules"].as_object().into_iter().flatten().filter(|(_, level)| !level.is_null()) {
        match Level::deserialize(level) {
            _ if !codes().any(|known| known == code) => problems.push(config::unknown("rule", code, codes())),
            Ok(level) => drop(levels.insert(code.clone(), level)),
            Err(_) => problems.push(format!("`{code}` takes off, hint, info, warning or error, and not {level}.")),
        }
    }
    (levels, problems)
}
