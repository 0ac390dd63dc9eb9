//! Fuzzes lowering, rules, fixes and generation. An input is a project in the format of `tests/cases`.

#![no_main]

#[path = "../tests/internals/testing/invariants.rs"]
mod invariants;

use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// One thread, so that a run repeats, with a stack as large as the engine's.
static POOL: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(1).stack_size(64 << 20).build().expect("a thread"));

const EXTREMES: [&str; 8] =
    ["0", "-1", "2147483647", "9223372036854775807", "-9223372036854775808", "1e308", "\"\"", "\"é🧪\\n\""];

fuzz_target!(|archive: &str| POOL.install(|| {
    let snapshot = invariants::open(&invariants::unpack(archive));
    invariants::question(&snapshot);
    invariants::generate(&snapshot);
}));

// Random bytes seldom parse, and no test is generated for a file that does not. So most changes move whole parts.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = Rng::with_seed(seed.into());
    match rearranged(&data[..size], &mut random).filter(|changed| changed.len() <= max_size) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
});

/// Puts a word, a line or what a bracket holds in the place of another, or an extreme value in that of a number.
fn rearranged(text: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let way = random.u8(..6);
    let parts = match way {
        0 => runs(text, u8::is_ascii_digit),
        1 => runs(text, u8::is_ascii_alphanumeric),
        2 => runs(text, |&byte| byte != b'\n'),
        3 => enclosed(text, *b"()"),
        4 => enclosed(text, *b"{}"),
        _ => return None,
    };
    let old = random.choice(&parts)?;
    let new = if way == 0 { random.choice(EXTREMES)?.as_bytes() } else { &text[random.choice(&parts)?.clone()] };
    Some([&text[..old.start], new, &text[old.end..]].concat())
}

fn runs(text: &[u8], belongs: fn(&u8) -> bool) -> Vec<Range<usize>> {
    let starts = (0..text.len()).filter(|&at| belongs(&text[at]) && (at == 0 || !belongs(&text[at - 1])));
    starts.map(|start| start..start + text[start..].iter().take_while(|byte| belongs(byte)).count()).collect()
}

fn enclosed(text: &[u8], [opener, closer]: [u8; 2]) -> Vec<Range<usize>> {
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for (at, &byte) in text.iter().enumerate() {
        if byte == opener {
            open.push(at + 1);
        } else if byte == closer {
            found.extend(open.pop().map(|start| start..at));
        }
    }
    found
}
