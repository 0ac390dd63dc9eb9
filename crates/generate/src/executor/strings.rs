//! Executes library calls on strings, string builders and regular expressions.

use lacuna_ir::{NodeKey, PrimitiveKind, sym};
use lacuna_language::behaviour::ErrorStyle;
use lacuna_language::library::{Family, Operation};
use lacuna_semantic::eval::scalar::string_operation;

use super::{Data, Exit, Fact, Flow, PathExecutor, Source, Value};
use crate::inputs::Choice;
use crate::patterns;

/// A string that is longer than this is not split into a list of characters.
const MAX_CHARACTERS: usize = 4096;

/// The string with which a scenario makes the parsing of a number fail.
pub const NOT_A_NUMBER: &str = "abc";

impl PathExecutor<'_> {
    pub(super) fn characters(&self, text: &str) -> Data {
        if !text.is_ascii() || text.len() > MAX_CHARACTERS {
            return Data::Opaque(Family::List);
        }
        Data::list((0..text.len()).map(|at| self.character(text, at).computed()).collect())
    }

    pub(super) fn on_text(&mut self, operation: Operation, first: &Value, rest: &[Value]) -> Value {
        let part = rest.first().and_then(|part| match part.data {
            Data::Int(code @ 0..=127) if !self.semantics.collections.characters_are_strings => {
                Some(char::from(code as u8).to_string())
            }
            Data::Text(ref part) => Some(part.to_string()),
            _ => None,
        });
        if let Some(part) = part.as_ref().filter(|_| operation != Operation::Replaces) {
            let typical =
                plain(first).filter(|own| self.is_scenario() && !own.is_empty() && !own.contains(part.as_str()));
            let gap = if part.starts_with(char::is_alphanumeric) { " " } else { "" };
            let strings = match operation {
                Operation::Split if self.is_scenario() => {
                    vec![format!("first{part}second"), format!("first{part}second{part}third")]
                }
                Operation::StartsWith if let Some(own) = typical => vec![format!("{part}{own}"), part.clone()],
                Operation::EndsWith if let Some(own) = typical => vec![format!("{own}{part}"), part.clone()],
                _ if let Some(own) = typical => vec![format!("{own}{gap}{part}{gap}more"), part.clone()],
                Operation::Split => vec![format!("a{part}a"), format!("a{part}a{part}a")],
                Operation::StartsWith => vec![format!("{part}a"), part.clone()],
                Operation::EndsWith => vec![format!("a{part}"), part.clone()],
                _ => vec![format!("a{part}a"), part.clone()],
            };
            self.note_branch_input(first, strings.into_iter().map(|text| Choice::Text(text.into())).collect());
        }
        let text = plain(first);
        let computed = |operands: &[&str]| string_operation(operation, operands).map_or(Data::Unknown, Data::of_scalar);
        let data = match (operation, text, part.as_deref()) {
            (Operation::Trim | Operation::LowerCase | Operation::UpperCase, Some(text), _) => computed(&[text]),
            (Operation::Replaces, Some(text), Some(part)) if !text.contains(part) => first.data.clone(),
            (Operation::Replaces, Some(_), None) if self.finds(rest.first(), first, false) == Some(false) => {
                first.data.clone()
            }
            (Operation::Trim | Operation::LowerCase | Operation::UpperCase | Operation::Replaces, ..) => {
                Data::Opaque(Family::Text)
            }
            (Operation::IsBlank, Some(text), _) => {
                self.note_branch_input(first, Vec::new());
                computed(&[text])
            }
            (Operation::Split, Some(text), Some(part)) if is_split_alike(text, part, rest.get(1)) => {
                Data::list(text.split(part).map(|piece| Data::Text(piece.into()).computed()).collect())
            }
            (Operation::Split, Some(text), None)
                if rest.is_empty() && !self.semantics.collections.characters_are_strings =>
            {
                self.note_branch_input(first, Vec::new());
                Data::list(text.split_whitespace().map(|word| Data::Text(word.into()).computed()).collect())
            }
            (Operation::Split, ..) => Data::Opaque(Family::List),
            _ if rest.len() > 1 => Data::Opaque(Family::Scalar),
            (
                Operation::Contains | Operation::StartsWith | Operation::EndsWith | Operation::IndexOf,
                Some(text),
                Some(part),
            ) => computed(&[text, part]),
            _ => Data::Opaque(Family::Scalar),
        };
        if let (&Data::Bool(holds), Some(part)) = (&data, &part) {
            self.note_fact(first, Fact::HasPart(operation, part.as_str().into(), holds));
        }
        // A string that the call leaves unchanged still counts as the input.
        if text.is_some() && data.text() == text {
            first.clone()
        } else {
            data.from(Source::Computed(first.source.slot()))
        }
    }

    pub(super) fn replace_all(&self, text: &Value, args: &[Value], is_pattern: bool) -> Data {
        let replaced = || match (plain(text)?, plain(args.first()?)?, plain(args.get(1)?)?) {
            // The languages give these characters their own meanings in a replacement, and differ on an empty match.
            (_, part, replacement) if part.is_empty() || replacement.contains(['$', '\\']) => None,
            (text, part, replacement) if is_pattern => self.cache.patterns.replace_all(part, text, replacement),
            (text, part, replacement) => Some(text.replace(part, replacement)),
        };
        replaced().map_or(Data::Opaque(Family::Text), |text| Data::Text(text.into()))
    }

    pub(super) fn on_buffer(&mut self, node: NodeKey, operation: Operation, first: &Value, rest: &[Value]) -> Flow {
        let known = if let Data::Buffer(text) = &first.data { text.borrow().clone() } else { None };
        let text = known.as_deref().map_or(Data::Opaque(Family::Text), |text| Data::Text(text.into())).computed();
        match (operation, &first.data, rest) {
            (Operation::Copy, ..) => return Ok(text),
            (Operation::At, _, [index]) => return self.element(node, &text, index),
            (Operation::Push, Data::Buffer(own), [part]) => {
                // Characters are held as numbers, so only the argument's type tells them apart.
                let argument =
                    self.resolver.code(node.file).arguments(node.id).first().map(|&it| self.resolver.ty(node.to(it)));
                let part = match (&part.data, argument.and_then(|ty| ty.kind())) {
                    (&Data::Int(code @ 0..=127), Some(PrimitiveKind::Char)) => Some(char::from(code as u8).to_string()),
                    (data, _) => data.text().map(str::to_owned),
                };
                own.replace(known.zip(part).map(|(start, part)| start + &part));
            }
            (_, Data::Buffer(own), _) => drop(own.take()),
            _ => {}
        }
        Ok(first.clone())
    }

    pub(super) fn on_pattern(&mut self, operation: Operation, first: &Value, rest: &[Value]) -> Data {
        let second = rest.first();
        match (operation, &first.data, second.map(|second| &second.data)) {
            (Operation::Compiles, Data::Text(source), None) => Data::Pattern(source.clone(), None),
            (Operation::Compiles, Data::Text(source), Some(Data::Text(flags))) if !flags.contains(['m', 'y']) => {
                Data::Pattern(if flags.contains('i') { format!("(?i){source}").into() } else { source.clone() }, None)
            }
            (Operation::Matcher, Data::Pattern(source, _), _) => {
                Data::Pattern(source.clone(), second.cloned().map(Into::into))
            }
            (Operation::Matches { is_whole }, ..) => {
                let (pattern, text) = match (&first.data, second) {
                    (Data::Pattern(_, Some(text)), _) => (first.clone(), &**text),
                    (Data::Text(_), Some(Value { data: Data::Text(source), .. })) => {
                        (Data::Pattern(source.clone(), None).computed(), first)
                    }
                    (Data::Text(_), Some(pattern)) => (pattern.clone(), first),
                    (_, text) => (first.clone(), text.unwrap_or(first)),
                };
                let matches = self.finds(Some(&pattern), text, is_whole);
                let other = match (&pattern.data, matches) {
                    (Data::Pattern(source, _), Some(false)) => {
                        patterns::example(source, 0).map(|_| Choice::Matching(source.clone()))
                    }
                    _ => Some(Choice::Text("?".into())),
                };
                matches.inspect(|&holds| self.note_fact(text, Fact::IsWellFormed(holds)));
                self.note_branch_input(text, Vec::from_iter(other));
                Data::truth(matches)
            }
            _ => Data::Opaque(Family::Pattern),
        }
    }

    fn finds(&self, pattern: Option<&Value>, text: &Value, is_whole: bool) -> Option<bool> {
        let Data::Pattern(source, _) = &pattern?.data else { return None };
        let source = if is_whole { format!("^(?:{source})$") } else { source.to_string() };
        self.cache.patterns.is_match(&source, plain(text)?)
    }

    /// Executes a call that parses the string `first` as a number. `rest` may hold the radix, and `error` is the
    /// library path of the error for a malformed string.
    pub(super) fn parse(&mut self, node: NodeKey, error: &str, first: &Value, rest: &[Value]) -> Flow {
        match first.data {
            Data::Float(real) | Data::Decimal(real, _) if real.is_finite() => {
                return Ok(Data::Int(real as i128).from(Source::Computed(first.source.slot())));
            }
            Data::Int(_) | Data::Float(_) => return Ok(first.clone()),
            _ => {}
        }
        let source = Source::Computed(first.source.slot());
        let is_decimal = rest.first().is_none_or(|radix| radix.data.number() == Some(10.0));
        let number = plain(first).filter(|_| is_decimal).and_then(|text| match text.parse::<u16>() {
            Ok(whole) => Some(Some(Data::Int(whole.into()).from(source))),
            Err(_) => (text.starts_with(char::is_lowercase)
                || (text.is_empty() && !self.behaviour.parsing_returns_nan))
                .then_some(None),
        });
        let returns_error = self.behaviour.error_style == ErrorStyle::ReturnedValue && self.is_scenario();
        let is_valid = matches!(number, Some(Some(_)));
        self.note_branch_input(
            first,
            vec![Choice::Text(if returns_error && is_valid { NOT_A_NUMBER } else { "1" }.into())],
        );
        // A number in a request is passed through, and not computed.
        let number = number.map(|it| it.map(|it| if returns_error { it.data.from(first.source) } else { it }));
        let error = Data::error(sym(error), None).computed();
        Ok(match number {
            Some(number) if self.behaviour.error_style == ErrorStyle::ReturnedValue => {
                let results = number.map_or([Data::Int(0).computed(), error], |number| [number, Data::Null.constant()]);
                Data::Tuple(results.into()).computed()
            }
            Some(Some(number)) => number,
            Some(None) if self.behaviour.parsing_returns_nan => Data::Float(f64::NAN).from(source),
            Some(None) => return Err(Exit::Throw(error)),
            None if self.behaviour.parsing_returns_nan => Data::Opaque(Family::Scalar).from(source),
            None if self.behaviour.error_style == ErrorStyle::ReturnedValue => Value::default(),
            None => self.may_fail(node),
        })
    }
}

pub fn buffer(start: Option<&str>) -> Data {
    Data::Buffer(std::rc::Rc::new(start.map(str::to_owned).into()))
}

/// A different string of the same shape, made by changing the last character.
pub fn another(text: &str) -> String {
    let mut other = text.to_owned();
    let next = match other.pop() {
        Some(last @ ('a'..='y' | 'A'..='Y' | '0'..='8')) => char::from(last as u8 + 1),
        _ => 'a',
    };
    other + next.encode_utf8(&mut [0; 4])
}

/// The string in a value, if it is printable ASCII. Beyond that, the languages disagree on case and white space.
fn plain(value: &Value) -> Option<&str> {
    value.data.text().filter(|text| text.bytes().all(|byte| (b' '..=b'~').contains(&byte)))
}

/// Whether every language splits this string the same way. They disagree on empty pieces, on a limit that is reached, and on whether
/// the separator is a regular expression.
fn is_split_alike(text: &str, separator: &str, limit: Option<&Value>) -> bool {
    let pieces = text.split(separator).count() as f64;
    let is_limited = limit.is_some_and(|limit| limit.data.number().is_none_or(|most| most < pieces));
    let is_whole = !text.contains(separator);
    !separator.is_empty()
        && !separator.contains(['\\', '[', '+', '*', '|', '('])
        && (is_whole || (!is_limited && text.split(separator).all(|piece| !piece.is_empty())))
}
