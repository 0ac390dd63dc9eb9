//! Evaluates the rules in struct tags, such as `required,min=2,email`, and finds values that satisfy them.

use lacuna_ir::{NodeKey, sym};
use lacuna_language::validation::Rule;

use crate::executor::{Data, PathExecutor, Point, Value};
use crate::inputs::Choice;

const MAX_DEPTH: usize = 4;
/// Up to this length, a string that has to be longer or shorter is made from the one that it replaces.
const MAX_READABLE: i128 = 60;

/// Text that satisfies every rule about the characters of a string.
const PLAIN_LETTERS: &str = "abcdef";

/// The verdict of one rule on a value, and a choice that would change it.
struct Verdict {
    /// `None` if it is not known whether the rule holds.
    holds: Option<bool>,
    change: Option<Choice>,
}

impl PathExecutor<'_> {
    pub(super) fn validation_tags(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.resolver.program.language(self.goal.at.file).validation.tags.iter().copied()
    }

    /// The error of validating a struct by its tags with this key, or null.
    pub(super) fn validation_error(&mut self, node: NodeKey, key: &str, value: &Value) -> Value {
        match self.is_valid(key, value, 0).filter(|_| value.data.object().is_some()) {
            Some(true) => Data::Null.constant(),
            Some(false) => Data::error(sym(key), None).computed(),
            None => self.may_fail(node),
        }
    }

    fn is_valid(&mut self, key: &str, value: &Value, depth: usize) -> Option<bool> {
        let Some(object) = value.data.object().filter(|object| !object.is_mock) else { return Some(true) };
        let class = object.ty.filter(|_| depth < MAX_DEPTH)?;
        let mut verdicts = Vec::new();
        for field in self.resolver[class].fields.iter().map(|&field| class.to(field)) {
            let name = self.resolver[field].name;
            let rules = self.tag(field, key).unwrap_or_default();
            if rules == "-" || self.tagged(field, key).is_none() {
                continue;
            }
            // A rule that the project registers itself makes a validator without it panic, whatever the value.
            if !rules.split(',').all(|rule| self.is_known_rule(rule)) {
                return None;
            }
            let held = self.field(object, name)?;
            if !rules.is_empty() && !rules.starts_with("omitempty") {
                self.note_read(object, name, &held);
            }
            let (own, of_items) = rules.split_once("dive").unwrap_or((&rules, ""));
            let own_verdicts = self.verdicts(own, &held);
            // Each field that becomes valid is progress for the search, although the function's path stays the same.
            if let Some(&tag) = self.resolver[field].annotations.first() {
                let is_met = own_verdicts.iter().all(|verdict| verdict.holds == Some(true));
                self.note_point(Point::Decision(field.to(tag), is_met));
            }
            for verdict in own_verdicts {
                if verdict.change.is_some() || verdict.holds != Some(true) {
                    self.note_branch_input(&held, Vec::from_iter(verdict.change));
                }
                verdicts.push(verdict.holds);
            }
            let items = held.data.items().filter(|_| own.len() < rules.len()).unwrap_or_default();
            for item in &items {
                verdicts.extend(self.verdicts(of_items, item).into_iter().map(|verdict| verdict.holds));
            }
            verdicts.extend(
                items.iter().chain([&held]).map(|inner| self.is_valid(key, inner, depth + 1)).collect::<Vec<_>>(),
            );
        }
        if verdicts.contains(&Some(false)) { Some(false) } else { (!verdicts.contains(&None)).then_some(true) }
    }

    fn is_known_rule(&self, rule: &str) -> bool {
        let name = rule.split('=').next().unwrap_or_default();
        let known = (self.resolver.program.language(self.goal.at.file).validation.rule)(name);
        name == "dive" || bound_verdict(name, 0, &Data::Int(0)).is_some() || known.is_some_and(|it| it != Rule::Unknown)
    }

    /// A choice that satisfies the first of the rules that `value` may break.
    pub(super) fn repair(&self, rules: &str, value: &Value) -> Option<Choice> {
        let own = rules.split("dive").next().unwrap_or_default();
        self.verdicts(own, value).into_iter().find(|verdict| verdict.holds != Some(true))?.change
    }

    fn verdicts(&self, rules: &str, value: &Value) -> Vec<Verdict> {
        let rules = rules.split(',').filter(|rule| !rule.is_empty());
        let is_optional = rules.clone().next() == Some("omitempty");
        match &value.data {
            data if is_optional && data.is_empty() && data.items().is_none() => Vec::new(),
            // Every rule rejects a nil pointer, but a nil slice merely has no elements.
            Data::Null => {
                rules.map(|rule| Verdict { holds: (rule == "required").then_some(false), change: None }).collect()
            }
            Data::Cell(inner) => {
                rules.filter(|rule| *rule != "required").map(|rule| self.verdict(rule, &inner.data)).collect()
            }
            data => rules.map(|rule| self.verdict(rule, data)).collect(),
        }
    }

    fn verdict(&self, rule: &str, data: &Data) -> Verdict {
        let (name, argument) = rule.split_once('=').unwrap_or((rule, ""));
        if let Some(verdict) = argument.parse().ok().and_then(|limit| bound_verdict(name, limit, data)) {
            return verdict;
        }
        let text = data.text();
        let like = |example: String, holds: bool| match text {
            Some("") => {
                Verdict { holds: (name == "email").then_some(false), change: Some(Choice::Text(example.into())) }
            }
            Some(own) if holds || own == example => Verdict { holds: Some(true), change: None },
            _ => Verdict { holds: None, change: text.map(|_| Choice::Text(example.into())) },
        };
        match (self.resolver.program.language(self.goal.at.file).validation.rule)(name) {
            Some(Rule::Optional) => Verdict { holds: Some(true), change: None },
            Some(Rule::NotEmpty) => match data {
                Data::Text(text) => Verdict {
                    holds: Some(!text.is_empty()),
                    change: (!text.is_empty()).then(|| Choice::Text("".into())),
                },
                Data::Int(whole) => {
                    Verdict { holds: Some(*whole != 0), change: (*whole != 0).then_some(Choice::Integer(0)) }
                }
                Data::Unknown | Data::Opaque(_) => Verdict { holds: None, change: None },
                Data::List(_) | Data::Map(_) => Verdict { holds: Some(true), change: None },
                data => Verdict { holds: Some(!data.is_empty()), change: None },
            },
            Some(Rule::OneOf) if !argument.contains(['\'', '|']) => {
                let first = argument.split(' ').next().unwrap_or_default();
                let (own, change) = match data {
                    Data::Int(whole) => (Some(whole.to_string()), first.parse().ok().map(Choice::Integer)),
                    _ => (text.map(String::from), Some(Choice::Text(first.into()))),
                };
                let holds = own.map(|own| argument.split(' ').any(|allowed| allowed == own));
                Verdict { holds, change: change.filter(|_| holds != Some(true)) }
            }
            Some(Rule::Harmless) => {
                like(PLAIN_LETTERS.into(), text.is_some_and(|it| it.chars().all(|it| PLAIN_LETTERS.contains(it))))
            }
            Some(Rule::Format(prefix, letter, suffix)) => {
                let middle = text.and_then(|text| text.strip_prefix(prefix)?.strip_suffix(suffix));
                let is_alike = |own: char| own == letter || own.is_ascii_lowercase() && letter.is_ascii_lowercase();
                let holds = middle.is_some_and(|middle| !middle.is_empty() && middle.chars().all(is_alike));
                like(format!("{prefix}{}{suffix}", letter.to_string().repeat(3)), holds)
            }
            Some(Rule::Example(example)) => like(example.into(), false),
            _ => Verdict { holds: None, change: None },
        }
    }
}

/// The verdict of a rule such as `min=2` on a number, or on the length of a string or a list.
fn bound_verdict(name: &str, limit: i128, data: &Data) -> Option<Verdict> {
    let allowed = match name {
        "min" | "gte" => limit..=i128::MAX,
        "gt" => limit + 1..=i128::MAX,
        "max" | "lte" => i128::MIN..=limit,
        "lt" => i128::MIN..=limit - 1,
        "len" => limit..=limit,
        _ => return None,
    };
    let (least, greatest) = (*allowed.start(), *allowed.end());
    let length = data.text().map(|text| text.chars().count()).or_else(|| Some(data.items()?.len()));
    let measure = length.map(|length| length as f64).or(data.number())?;
    let holds = match name {
        "gt" => measure > limit as f64,
        "lt" => measure < limit as f64,
        _ => least as f64 <= measure && measure <= greatest as f64,
    };
    let wanted = match (holds, least == i128::MIN) {
        (true, true) => greatest + 1,
        (true, false) => least - 1,
        (false, true) => greatest,
        (false, false) => least,
    };
    let change = match (data.text(), length) {
        (Some(text), _) if !holds && !text.is_empty() && (1..=MAX_READABLE).contains(&wanted) => {
            Some(Choice::Text(resized(text, wanted as usize).into()))
        }
        (_, Some(_)) => usize::try_from(wanted).ok().map(Choice::Length),
        _ => Some(Choice::Integer(wanted)),
    };
    Some(Verdict { holds: Some(holds), change })
}

/// The text, repeated or cut to this length.
fn resized(text: &str, length: usize) -> String {
    let separator = text.contains(' ').then_some(' ');
    let mut letters: Vec<_> = text.chars().chain(separator).cycle().take(length).collect();
    // The code may trim the text before it is validated.
    letters.last_mut().filter(|last| **last == ' ').into_iter().for_each(|last| *last = '.');
    letters.into_iter().collect()
}
