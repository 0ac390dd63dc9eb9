//! Renders mocks with `unittest.mock`: how they are made, stubbed and verified.

use itertools::Itertools;
use lacuna_ir::scenario::{Answer, MockCall, Scenario};
use lacuna_ir::{Home, PlanType, Sym, Term};
use lacuna_language::render::{RenderResult, comma_separated, unwritable};

use super::TestRenderer;
use super::terms::identifier;

const LIBRARY: &str = "unittest.mock";

/// Whether a mock of this type is made from its class, which then tells the mock its methods and their signatures.
pub fn is_autospecced(ty: &PlanType) -> bool {
    matches!(ty, PlanType::Named { name, .. } if matches!(name.home, Home::Workspace { .. }))
}

impl TestRenderer<'_> {
    pub(super) fn mock_helper(&mut self, name: &str) -> String {
        self.imports.member(LIBRARY, name)
    }

    pub(super) fn mock_term(&mut self, ty: &PlanType, members: &[(Sym, Term)]) -> RenderResult {
        let member = |(name, value): &(Sym, Term)| match value {
            Term::Lambda { results, .. } => {
                let result = results.first().map_or(Ok("None".into()), |result| self.term(&result.1))?;
                Ok(format!("{}={}(return_value={result})", identifier(name)?, self.mock_helper("MagicMock")))
            }
            // The constructor of a mock takes these two for itself.
            _ if name == "name" || name == "parent" => Ok(String::new()),
            _ => Ok(format!("{}={}", identifier(name)?, self.term(value)?)),
        };
        let mut args: Vec<_> = members.iter().map(member).collect::<Result<_, String>>()?;
        args.retain(|arg| !arg.is_empty());
        let mock = match ty {
            PlanType::Named { name, .. } if is_autospecced(ty) => {
                args.splice(0..0, [self.imports.named(name)?, "instance=True".into()]);
                format!("{}({})", self.mock_helper("create_autospec"), args.join(", "))
            }
            _ => format!("{}({})", self.mock_helper("MagicMock"), args.join(", ")),
        };
        let reserved = members.iter().filter(|member| member.0 == "name" || member.0 == "parent").collect_vec();
        if reserved.is_empty() {
            return Ok(mock);
        }
        let local = self.local("named_mock");
        self.prelude += &format!("{local} = {mock}\n");
        for (name, value) in reserved {
            let value = self.term(value)?;
            self.prelude += &format!("{local}.{name} = {value}\n");
        }
        Ok(local)
    }

    /// The mock of the method that a call names.
    pub(super) fn mocked_method(&self, call: &MockCall) -> RenderResult {
        if call.method.ends_with("__") && !call.method.ends_with("enter__") {
            return unwritable("a mock of a special method");
        }
        let mock = &self.variables[call.mock];
        Ok(if call.method == "()" { mock.clone() } else { format!("{mock}.{}", identifier(&call.method)?) })
    }

    /// Stubs a method with the answers for all its calls, if `call` is the first of them.
    pub(super) fn stub(&mut self, scenario: &Scenario, call: &MockCall, answer: &Answer) -> RenderResult {
        let mut all =
            scenario.stubs().filter(|(other, _)| (other.mock, other.method) == (call.mock, call.method)).collect_vec();
        // The stubs of a shared fixture are not among the scenario's own.
        if !all.iter().any(|stub| std::ptr::eq(stub.0, call)) {
            all = vec![(call, answer)];
        }
        if !std::ptr::eq(all[0].0, call) {
            return Ok(String::new());
        }
        if all.iter().any(|(call, _)| call.callback.is_some()) {
            return unwritable("a mock that calls back");
        }
        let method = self.mocked_method(call)?;
        let setting = match all[0].1 {
            _ if !all.iter().map(|stub| stub.1).all_equal() => {
                let in_turn = all.iter().flat_map(|&(call, answer)| vec![answer; call.times.max(1)]);
                Some(("side_effect", format!("[{}]", comma_separated(in_turn, |answer| self.answer(answer))?)))
            }
            Answer::Default => None,
            Answer::Echoes(position) => Some(("side_effect", format!("lambda *args, **_: args[{position}]"))),
            answer @ Answer::Throws(_) => Some(("side_effect", self.answer(answer)?)),
            answer => Some(("return_value", self.answer(answer)?)),
        };
        Ok(match setting {
            Some(("return_value", value)) if call.is_property => format!("{method} = {value}\n"),
            Some(_) if call.is_property => return unwritable("a property that changes"),
            _ if call.is_async && !is_autospecced(&scenario.variables[call.mock].ty) => {
                if call.method == "()" {
                    return unwritable("a mock of a coroutine function");
                }
                let argument = setting.map(|(key, value)| format!("{key}={value}")).unwrap_or_default();
                format!("{method} = {}({argument})\n", self.mock_helper("AsyncMock"))
            }
            Some((key, value)) => format!("{method}.{key} = {value}\n"),
            None => String::new(),
        })
    }

    fn answer(&mut self, answer: &Answer) -> RenderResult {
        match answer {
            Answer::Default => Ok("None".into()),
            Answer::Returns(results) => results.first().map_or(Ok("None".into()), |result| self.term(result)),
            Answer::Throws(error) => self.term(error),
            Answer::Echoes(_) => unwritable("a mock that returns its argument only once"),
        }
    }
}
