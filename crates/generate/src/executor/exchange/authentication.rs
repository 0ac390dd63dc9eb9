//! Executes the calls by which code learns or proves who sent a request.
//!
//! ```text
//! c.Cookie("session")                          an input, which the test sends as that cookie
//! bcrypt.CompareHashAndPassword(hash, given)   known once the search has put the table's hash into `hash`
//! ```

use lacuna_ir::{NodeKey, PrimitiveKind, sym};
use lacuna_language::library::{Authentication, Family};

use super::REQUEST;
use crate::executor::operators::address_of;
use crate::executor::{Data, Flow, ForeignOrigin, PathExecutor, Point, Source, Value};
use crate::inputs::{Addition, Choice, Request, Slot};

const WRONG_PASSWORD: &str = "wrong";

impl PathExecutor<'_> {
    pub(super) fn authenticate(&mut self, node: NodeKey, step: Authentication, operands: &[(NodeKey, Value)]) -> Flow {
        match (step, operands) {
            _ if !self.is_scenario() => Ok(self.may_fail(node)),
            (Authentication::Cookie { value, missing }, [(_, name)]) => self.cookie(node, name, value, missing),
            (Authentication::Basic, _) => self.credentials(),
            (Authentication::ChecksPassword { hash, password }, [(_, stored), (_, given)]) => {
                self.check_password(node, (stored, hash), (given, password))
            }
            (Authentication::Signs, [(_, key)]) if key.data.family() == Some(Family::List) => {
                Ok(results([Data::Opaque(Family::Text).computed(), Data::Null.constant()]))
            }
            _ => Ok(self.may_fail(node)),
        }
    }

    fn text_input(&mut self, slot: Slot, name: &str) -> Flow {
        let text = self.resolver.primitive(self.goal.at.file, PrimitiveKind::Text);
        self.input(&Request::present(slot, sym(name), &text))
    }

    fn cookie(&mut self, node: NodeKey, name: &Value, member: Option<&str>, missing: &str) -> Flow {
        // Libraries quote or escape other characters, each in its own way.
        let is_plain = |text: &&str| text.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
        let Some(name) = name.data.text().filter(|name| is_plain(name) && !name.is_empty()) else {
            self.note_branch_input(name, Vec::new());
            return Ok(self.may_fail(node));
        };
        let value = self.text_input(REQUEST.part(7).addition(&Addition::Set(sym(name))), name)?;
        self.note_branch_input(&value, Vec::new());
        let Some(text) = value.data.text().filter(is_plain) else {
            self.note_branch_input(&value, vec![Choice::Text("c00kie".into())]);
            return Ok(self.may_fail(node));
        };
        if text.is_empty() {
            let error = Data::foreign(Family::Other, ForeignOrigin::Constant(sym(missing))).constant();
            return Ok(results([if member.is_some() { Data::Null.constant() } else { value }, error]));
        }
        let cookies = &mut self.trace.exchange.request.cookies;
        if cookies.iter().all(|(known, _)| known != name) {
            cookies.push((name.into(), text.into()));
        }
        let Some(member) = member else { return Ok(results([value, Data::Null.constant()])) };
        let cookie = Data::record(None, [(sym(member), value)]);
        cookie.object().inspect(|object| object.is_open.set(true));
        Ok(results([address_of(cookie.computed()), Data::Null.constant()]))
    }

    fn credentials(&mut self) -> Flow {
        let slot = REQUEST.part(8);
        if self.select(slot, "credentials", &["given", ""]) == 1 {
            let empty = Data::Text("".into()).constant();
            return Ok(results([empty.clone(), empty, Data::Bool(false).constant()]));
        }
        let user = self.text_input(slot.part(0), "username")?;
        let password = self.text_input(slot.part(1), "password")?;
        let text = |value: &Value| value.data.text().unwrap_or_default().to_owned();
        self.trace.exchange.request.credentials = Some((text(&user), text(&password)));
        Ok(results([user, password, Data::Bool(true).constant()]))
    }

    /// Compares a hash with a password. Each comes with the table's value for it.
    fn check_password(
        &mut self,
        node: NodeKey,
        (stored, hash): (&Value, &str),
        (given, password): (&Value, &str),
    ) -> Flow {
        let Some((own_hash, own_password)) = text_in(stored).zip(text_in(given)) else {
            return Ok(self.may_fail(node));
        };
        if own_hash != hash {
            if !matches!(stored.source, Source::Input(_)) {
                return Ok(self.may_fail(node));
            }
            self.note_branch_input(stored, vec![Choice::Text(hash.into())]);
            return self.fail(node, &Value::default());
        }
        let is_right = own_password == password;
        self.note_point(Point::Decision(node, is_right));
        self.note_branch_input(given, vec![Choice::Text(if is_right { WRONG_PASSWORD } else { password }.into())]);
        Ok(if is_right { Data::Null.constant() } else { Data::error(sym("mismatch"), None).computed() })
    }
}

fn results<const COUNT: usize>(values: [Value; COUNT]) -> Value {
    Data::Tuple(values.into()).computed()
}

/// The string that a list of bytes spells.
fn text_in(bytes: &Value) -> Option<String> {
    let byte = |item: Value| if let Data::Int(code) = item.data { u8::try_from(code).ok() } else { None };
    let items = if bytes.data.is_absent() { Vec::new() } else { bytes.data.items()? };
    String::from_utf8(items.into_iter().map(byte).collect::<Option<_>>()?).ok()
}
