//! Validates a settings file against the schema. Plain deserialization would stop at the first error, and could not
//! suggest a correction.

use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Problem, unknown};

/// Removes the invalid entries from a parsed file, and returns a problem for each.
pub fn prune(file: &mut DeTable, schema: &Value) -> Vec<Problem> {
    let mut checker = Checker { root: schema, problems: Vec::new() };
    checker.table(file, schema, "");
    checker.problems
}

struct Checker<'a> {
    root: &'a Value,
    problems: Vec<Problem>,
}

impl Checker<'_> {
    fn table(&mut self, table: &mut DeTable, schema: &Value, name: &str) {
        for (key, mut value) in std::mem::take(table) {
            let entry = schema["properties"].get(key.get_ref().as_ref()).unwrap_or(&schema["additionalProperties"]);
            if !entry.is_object() {
                self.problems.push(Problem::new(key.span(), self.unknown_key(key.get_ref(), schema, name)));
            } else if let Err(problem) = self.value(&mut value, entry, key.get_ref()) {
                self.problems.push(problem);
            } else {
                table.insert(key, value);
            }
        }
    }

    fn value(&mut self, value: &mut Spanned<DeValue>, schema: &Value, key: &str) -> Result<(), Problem> {
        let span = value.span();
        let wrong = || Problem::new(span.clone(), format!("`{key}` takes {}.", wanted(schema)));
        match (value.get_mut(), schema["type"].as_str()) {
            (DeValue::Table(table), Some("object")) => self.table(table, schema, key),
            (DeValue::Array(items), Some("array")) => {
                for item in items.iter_mut() {
                    self.value(item, &schema["items"], key).map_err(|it| Problem { span: it.span, ..wrong() })?;
                }
            }
            (DeValue::String(text), Some("string")) => {
                if schema["enum"].is_array() && !choices(schema).any(|choice| choice == text) {
                    return Err(Problem::new(span, unknown("value", text, choices(schema))));
                }
            }
            (DeValue::Integer(number), Some("integer")) => {
                let number = u32::from_str_radix(number.as_str(), number.radix()).map_err(|_| wrong())?;
                let least = schema["minimum"].as_u64();
                let most = schema["maximum"].as_u64();
                if !(least.unwrap_or(0)..=most.unwrap_or(u64::MAX)).contains(&number.into()) {
                    return Err(wrong());
                }
            }
            (DeValue::Boolean(_), Some("boolean")) => {}
            _ => return Err(wrong()),
        }
        Ok(())
    }

    fn unknown_key(&self, key: &str, schema: &Value, table: &str) -> String {
        let has_key = |schema: &Value| keys(schema).any(|known| known == key);
        let is_section = table.is_empty() || keys(self.root).any(|known| known == table);
        if !is_section {
            unknown("setting", key, keys(schema))
        } else if has_key(self.root) {
            format!("`{key}` does not belong under `[{table}]`. Move it above the first table.")
        } else if let Some(home) = keys(self.root).find(|name| has_key(&self.root["properties"][name])) {
            format!("`{key}` belongs under `[{home}]`.")
        } else {
            unknown(table.strip_suffix('s').unwrap_or("setting"), key, keys(schema))
        }
    }
}

fn keys(schema: &Value) -> impl Iterator<Item = &str> {
    schema["properties"].as_object().into_iter().flat_map(|entries| entries.keys()).map(String::as_str)
}

fn choices(schema: &Value) -> impl Iterator<Item = &str> {
    schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn wanted(schema: &Value) -> String {
    match schema["type"].as_str() {
        Some("object") => "a table".into(),
        Some("array") => "a list of quoted texts, as in `[\"a\", \"b\"]`".into(),
        Some("boolean") => "`true` or `false`".into(),
        Some("integer") if schema["maximum"].is_number() => {
            format!("a whole number from {} to {}", schema["minimum"], schema["maximum"])
        }
        Some("integer") => format!("a whole number from {} up", schema["minimum"]),
        _ if schema["enum"].is_array() => format!("one of `\"{}\"`", itertools::join(choices(schema), "\"`, `\"")),
        _ => "a quoted text".into(),
    }
}
