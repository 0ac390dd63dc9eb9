use itertools::Itertools;
use lacuna_ir::Requirement;
use lacuna_semantic::requirements::{parse, tests_naming};

use crate::testing::fixture::{Fixture, GO_MOD};

/// One line for each requirement: its line number, id and title, and the clauses of its examples.
fn outline(document: &str) -> Vec<String> {
    let line = |it: Requirement| {
        let clauses = |example: &lacuna_ir::Example| {
            format!(" [{}]", example.clauses.iter().map(|it| format!("{}: {}", it.keyword, it.text)).join("; "))
        };
        format!("{} {} '{}'{}", it.line, it.id, it.title, it.examples.iter().map(clauses).join(""))
    };
    let outline = parse(document).unwrap().into_iter().map(line).collect_vec();
    assert_eq!(parse(&format!("\u{feff}{}", document.trim_end().replace('\n', "\r\n"))), parse(document));
    outline
}

#[test]
fn headings_hold_the_clauses_below_them() {
    let document = "## PRICE-REQ-1: Discounts\n\n### PRICE-REQ-1.3 — Bulk\n\nFor trade.\n\n- **Given** 10 items\n  in a cart\n\
        - **When:** priced\n- **Then** 2*3*4 is off\n\n### Free (PRICE-REQ-1.4)\nGiven a\nThen b\n\nGiven c, when d, then e\n\n\
        ## Notes\n\nWhen in doubt, ask.\n";
    assert_eq!(
        outline(document),
        [
            "3 PRICE-REQ-1.3 'Bulk' [Given: 10 items in a cart; When: priced; Then: 2*3*4 is off]",
            "12 PRICE-REQ-1.4 'Free' [Given: a; Then: b] [Given: c; When: d; Then: e]"
        ]
    );
    let first = &parse(document).unwrap()[0];
    assert_eq!((&*first.group.0, &*first.group.1, &*first.description[0]), ("PRICE-REQ-1", "Discounts", "For trade."));
}

#[test]
fn items_and_bold_ids_declare_but_sentences_do_not() {
    let document = "- [ ] FR-1: Rounds\n  - Given a\n  - Then b\n- **FR-2** never negative\n- FR-2 is why\n- UTF-8: always\n\n\
        **FR-3**: WHEN a THEN b\n`FR-4`: Last\n\nAs said in\nFR-1 Rounds.\n";
    assert_eq!(
        outline(document),
        [
            "1 FR-1 'Rounds' [Given: a; Then: b]",
            "4 FR-2 'never negative'",
            "8 FR-3 '' [When: a; Then: b]",
            "9 FR-4 'Last'"
        ]
    );
}

#[test]
fn tables_have_a_requirement_in_each_row() {
    let document = "| ID | Priority | Title | Given | Then |\n|-|-|-|-|-|\n| R-1 | high | One | a<br>b | c \\| d |\n| R-2 | low | Two | | |\n";
    assert_eq!(outline(document), ["3 R-1 'One' [Given: a; And: b; Then: c | d]", "4 R-2 'Two'"]);
}

#[test]
fn gherkin_is_read_and_other_code_is_not() {
    let document = "```gherkin\nFeature: Cart\n  Background:\n    Given a cart\n  @slow @C-1\n  Scenario: One\n    Then a\n      | 1 |\n\
        \x20 Scenario: Other\n    Then b\n  @C-1\n  Scenario: Again\n    Then c\n  Scenario: C-2 Two\n    Then d\n```\n```js\nC-3: x\n```\n";
    assert_eq!(
        outline(document),
        [
            "6 C-1 'One' [Given: a cart; Then: a; : | 1 |] [Given: a cart; Then: c]",
            "14 C-2 'Two' [Given: a cart; Then: d]"
        ]
    );
}

#[test]
fn an_index_may_repeat_an_id_but_a_second_requirement_may_not() {
    let index = "- [R-1 One](#r-1)\n\n| id | status |\n|-|-|\n| R-1 | done |\n\n## R-1 One\n";
    assert_eq!(outline(index), ["7 R-1 'One'"]);
    let error = parse("## R-1 One\n\n## R-1 Two\n").unwrap_err();
    assert_eq!(error.to_string(), "the id R-1 is used twice, on lines 1 and 3");
}

#[test]
fn titles_suites_tags_and_rows_name_a_requirement_and_bodies_do_not() {
    let java = "import org.junit.jupiter.api.*; class ATest { @Test @Tag(\"R-1\") void a() { use(\"R-5\"); } }";
    let script =
        "import { describe, it } from 'vitest'; describe('R-2', () => { it('R-3 a', () => {}); it('b', () => {}); });";
    let go = "package a\nimport \"testing\"\nfunc TestA(t *testing.T) {\nfor _, name := range []string{\"R-4\"} {\n\
        t.Run(name, func(t *testing.T) {})\n}\n}\n";
    let files = [GO_MOD, ("src/test/java/ATest.java", java), ("a.test.ts", script), ("a_test.go", go)];
    let Fixture { program, index } = Fixture::new(&files);
    let requirements = parse("- R-1: a\n- R-2: a\n- R-3: a\n- R-4: a\n- R-5: a\n").unwrap();
    assert_eq!(tests_naming(&program, &index, &requirements).iter().map(Vec::len).collect_vec(), [1, 2, 1, 1, 0]);
}
