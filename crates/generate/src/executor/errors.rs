//! Creates errors with their messages and causes, and formats strings.

use std::rc::Rc;

use lacuna_ir::{NodeId, NodeKey, Sym, sym};
use lacuna_language::behaviour::ErrorStyle;
use lacuna_language::library::{Family, Operation};
use lacuna_semantic::resolve::{Ty, alternatives, simple_name};

use super::value::ErrorDetails;
use super::{Data, Flow, ForeignOrigin, PathExecutor, Source, Value};

impl PathExecutor<'_> {
    /// Executes a call of the library's error constructor at `path`.
    pub(super) fn new_error(&mut self, node: NodeKey, path: Sym, args: &[NodeId]) -> Flow {
        let is_formatted = self.behaviour.error_style == ErrorStyle::ReturnedValue;
        let evaluate = if is_formatted { Self::printable_arguments } else { Self::arguments };
        let operands = self.as_message(true, |this| evaluate(this, node, args))?;
        let is_plain = alternatives(path).iter().any(|path| (self.behaviour.collaborators.keeps_message)(path));
        // A framework's exception may build its message from its operands.
        if let Some(absent) =
            operands.iter().find(|it| matches!(it.data, Data::Null) && self.semantics.overloads && !is_plain)
        {
            return self.fail(node, absent);
        }
        let format = operands.first().and_then(|first| first.data.text());
        let wraps = !is_formatted || format.is_some_and(|format| format.matches("%w").count() == 1);
        let is_error = |operand: &&Value| match operand.data {
            Data::Object(_) | Data::Pointer(_) | Data::Foreign(_) if is_formatted => true,
            _ => operand.data.error_details().is_some(),
        };
        let mut errors = operands.iter().filter(is_error);
        let cause = errors.next().filter(|_| wraps && errors.next().is_none()).cloned();
        let sentinel = match &cause {
            Some(Value { data: Data::Error { sentinel, .. }, .. }) if is_formatted => *sentinel,
            _ => None,
        };
        let message = match format {
            _ if !is_plain => None,
            Some(_) if is_formatted && operands.len() > 1 => self.formatted(&operands).data.text().map(Rc::from),
            text => text.map(Rc::from),
        };
        let status = operands.get(1).filter(|_| simple_name(path) == "HttpException").cloned();
        Ok(Data::Error { path, sentinel, details: Rc::new(ErrorDetails { message, cause, status }) }.computed())
    }

    /// The error of a failed precondition. `message` is its argument for the message: a string, or a function that
    /// returns one.
    pub(super) fn precondition_error(&mut self, node: NodeKey, path: &str, message: &[Value]) -> Value {
        let text = match message {
            [maker] if maker.data.is_function() => {
                match self.as_message(true, |this| this.call_back(node, maker, Vec::new())) {
                    Err(super::Exit::Throw(own)) => return own,
                    text => text.unwrap_or_default(),
                }
            }
            [text] => text.clone(),
            _ => Value::default(),
        };
        Data::error(sym(path), text.data.text().map(Rc::from)).computed()
    }

    /// Fills in a format such as `order %d of %s`, whose arguments follow it. The result is unknown unless every
    /// directive has a value that all platforms print alike.
    pub(super) fn formatted(&self, operands: &[Value]) -> Value {
        let fill = || {
            let (format, mut values) = (operands.first()?.data.text()?, operands[1..].iter());
            let mut text = String::new();
            let mut letters = format.chars();
            while let Some(letter) = letters.next() {
                match (letter == '%').then(|| letters.next()) {
                    None => text.push(letter),
                    Some(Some('%')) => text.push('%'),
                    Some(Some(flag @ ('.' | '0'))) => {
                        let digits = letters.next()?.to_digit(10)? as usize;
                        text += &self.padded(flag, digits, letters.next()?, &values.next()?.data)?;
                    }
                    Some(directive) => text += &self.printed(directive?, &values.next()?.data)?,
                }
            }
            values.next().is_none().then_some(text)
        };
        fill().map_or(Data::Opaque(Family::Text), |text| Data::Text(text.into())).from(Source::of(operands))
    }

    /// Prints a number for a directive such as `%.2f` or `%04d`.
    fn padded(&self, flag: char, digits: usize, directive: char, value: &Data) -> Option<String> {
        match (flag, directive, value) {
            ('0', 'd', Data::Int(whole)) => Some(format!("{whole:0digits$}")),
            // Other platforms take the decimal point from the locale.
            ('.', 'f', Data::Float(real)) if self.behaviour.error_style == ErrorStyle::ReturnedValue => {
                real.is_finite().then(|| format!("{real:.digits$}"))
            }
            _ => None,
        }
    }

    /// The text of an id such as a UUID, which prints as the sample that it was parsed from.
    pub(super) fn parsed_text(&self, value: &Data) -> Option<Rc<str>> {
        let Data::Foreign(foreign) = value else { return None };
        let ForeignOrigin::Call { path, operands, .. } = &foreign.origin else { return None };
        let is_sample = matches!(self.library.function(path), Some(Operation::ParsesSample(_)));
        operands.first().filter(|_| is_sample)?.data.text().map(Rc::from)
    }

    fn printed(&self, directive: char, value: &Data) -> Option<String> {
        let returns_errors = self.behaviour.error_style == ErrorStyle::ReturnedValue;
        match (directive, value) {
            ('s' | 'v', Data::Text(text)) => Some(text.to_string()),
            ('q', Data::Text(text)) if text.chars().all(|it| it.is_ascii_alphanumeric() || " -_.@".contains(it)) => {
                Some(format!("\"{text}\""))
            }
            ('d', Data::Int(whole)) => Some(whole.to_string()),
            ('s' | 'v', _) if let Some(text) = self.parsed_text(value) => Some(text.to_string()),
            ('s' | 'v', Data::Foreign(_)) if returns_errors => {
                self.instant_text(value).map(|text| text.replace('T', " ").replace('Z', " +0000 UTC"))
            }
            ('v', Data::Int(whole)) if returns_errors => Some(whole.to_string()),
            ('v' | 't', Data::Bool(value)) if returns_errors => Some(value.to_string()),
            // Where errors are returned, `%s` does not print a number.
            ('s', Data::Int(whole)) if !returns_errors => Some(whole.to_string()),
            ('s' | 'v' | 'w', Data::Error { details, .. }) if returns_errors => {
                details.message.as_deref().map(Into::into)
            }
            _ => None,
        }
    }
}

/// Whether a `catch` of this type takes every error that ordinary code throws. An unknown type stands for a `catch`
/// without one.
pub(super) fn is_any_error(ty: &Ty) -> bool {
    match ty {
        Ty::Foreign(path, _) => ["Exception", "Throwable"].contains(&simple_name(*path)),
        ty => *ty == Ty::Unknown,
    }
}
