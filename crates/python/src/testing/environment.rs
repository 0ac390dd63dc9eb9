//! How Python's libraries relate to time, randomness and the world around a test.

use lacuna_language::testing::{Ambient, Mutation};

use crate::built_ins::built_in;
use crate::{is_among, root_of};

pub fn ambient(path: &str, _arguments: usize) -> Option<Ambient> {
    Some(match path {
        "time.sleep" | "asyncio.sleep" => Ambient::Sleeps,
        "time.time" | "time.time_ns" | "datetime.datetime.now" | "datetime.datetime.utcnow" | "datetime.date.today" => {
            Ambient::Clock
        }
        "random.random" | "random.randint" | "random.uniform" | "random.randrange" | "random.choice" => {
            Ambient::RandomNumber
        }
        "uuid.uuid4" => Ambient::RandomId,
        "random.seed" | "freezegun.freeze_time" | "time_machine.travel" => Ambient::Fakes,
        _ => return None,
    })
}

pub fn mutation(name: &str) -> Option<Mutation> {
    match name {
        "clear" => Some(Mutation::Clears),
        _ => {
            is_among("append extend insert add update pop remove discard setdefault", name).then_some(Mutation::Changes)
        }
    }
}

pub fn is_self_contained(path: &str) -> bool {
    let root = root_of(path);
    match built_in(root) {
        Some(name) => !is_among("open eval exec compile __import__ getattr globals vars", name),
        None => {
            is_among("[] math decimal fractions string itertools functools collections re datetime copy json", root)
                || path.starts_with("unittest.TestCase.assert")
                || is_among("pytest.raises pytest.approx", path)
        }
    }
}
