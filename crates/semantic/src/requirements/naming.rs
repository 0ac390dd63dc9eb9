//! Finds the tests that name each requirement.

use itertools::Itertools;
use lacuna_ir::{FileIr, FuncKey, Node, Parent, Requirement};
use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::ids;
use crate::index::Index;
use crate::resolve::Program;
use crate::test_model::TestCase;

/// For each requirement, the bodies of the tests that name its id in a title, display name, tag or identifier, either
/// their own or their suite's. Drafts and skipped tests are included.
pub fn tests_naming(program: &Program, index: &Index, requirements: &[Requirement]) -> Vec<Vec<FuncKey>> {
    let mut tests = vec![Vec::new(); requirements.len()];
    let Some(finder) = IdFinder::new(requirements) else { return tests };
    for file in program.file_ids() {
        for test in &index.suite(file).tests {
            for position in labels(program.code(file), test).into_iter().flat_map(|label| finder.find(label)).unique() {
                tests[position].push(file.at(test.body));
            }
        }
    }
    tests
}

/// All names and strings in which a test may name a requirement.
fn labels<'c>(code: &'c FileIr, test: &'c TestCase) -> Vec<&'c str> {
    let mut labels = vec![test.name.as_str()];
    let mut roots = Vec::from_iter(test.call);
    for scope in code.scopes(Parent::Function(test.body)) {
        let (name, annotations) = match scope {
            Parent::Type(ty) => (code[ty].name, &code[ty].annotations),
            Parent::Function(function) => {
                let call = code.site(function).and_then(|site| code.parent(site));
                roots.extend(call.filter(|&call| matches!(code[call], Node::Call { .. })));
                (code[function].name, &code[function].annotations)
            }
        };
        labels.push(name.as_str());
        roots.extend(annotations);
    }
    // A computed title comes from a table near the test, so search the enclosing body too.
    roots.extend(test.call.filter(|_| test.name.contains('…')).and_then(|call| code[code.owner(call)].body));
    labels.extend(roots.into_iter().flat_map(|root| code.descendants(root)).filter_map(|node| code[node].as_text()));
    labels
}

pub(super) struct IdFinder {
    /// Matches the words of any id, however they are joined, and all the numbers after them.
    pattern: Regex,
    positions: FxHashMap<String, Vec<usize>>,
}

impl IdFinder {
    pub(super) fn new(requirements: &[Requirement]) -> Option<Self> {
        let spelled = |it: &Requirement| {
            ids::split(&it.id).0.split(['-', '_', '.']).filter(|word| !word.is_empty()).join("[-_. ]?")
        };
        let words = requirements.iter().map(spelled).unique().sorted_by_key(|it| std::cmp::Reverse(it.len())).join("|");
        let pattern = format!(r"((?i-u:{words}))[-_ ]?([0-9]+(?:[-._][0-9]+)*[a-z]*)");
        let positions = requirements.iter().enumerate().map(|(at, it)| (ids::key_of(&it.id), at)).into_group_map();
        let pattern = RegexBuilder::new(&pattern).size_limit(usize::MAX).build().ok().filter(|_| !words.is_empty())?;
        Some(IdFinder { pattern, positions: positions.into_iter().collect() })
    }

    pub(super) fn find(&self, label: &str) -> Vec<usize> {
        let named = |found: regex::Captures| {
            let before = &label[..found.get(0)?.start()];
            let words = &found[1];
            let is_mid_word = before.ends_with(char::is_alphabetic)
                && !(before.ends_with(char::is_lowercase) && words.starts_with(char::is_uppercase));
            // Do not find `REQ-1` at the end of `PRICE-REQ-1`.
            let is_mid_id = before.strip_suffix('-').is_some_and(|it| it.ends_with(char::is_uppercase));
            self.positions.get(&ids::key(words, &found[2])).filter(|_| !is_mid_word && !is_mid_id)
        };
        self.pattern.captures_iter(label).filter_map(named).flatten().copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::requirements::parse;

    #[test]
    fn an_id_is_found_in_any_spelling_and_not_inside_another() {
        let finder = IdFinder::new(&parse("- PRICE-REQ-1.3: a\n- REQ-2: b\n- S3-4: c\n").unwrap()).unwrap();
        for label in
            ["[PRICE-REQ-1.3] a", "is PRICE-REQ-1.3.", "priceReq1_3Gives", "TestPRICE_REQ_1_3_gives", "PRICE-REQ-1_3 a"]
        {
            assert_eq!(finder.find(label), [0], "{label}");
        }
        assert_eq!(finder.find("testReq2 and s3_4"), [1, 2]);
        for label in
            ["PRICE-REQ-1.30", "PRICE-REQ-1.3.1", "priceReq13", "priceReq1_3_1", "TAX-REQ-2", "prereq2", "REQ-2a"]
        {
            assert_eq!(finder.find(label), [0; 0], "{label}");
        }
    }
}
