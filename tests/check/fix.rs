//! `check --fix` and `check --diff`.

use std::fs;

use super::check;
use crate::support::TempProject;

const SOURCE: &str = "export const book = async (count: number) => count\n";
const BROKEN: &str = "\u{feff}import { expect, it } from 'vitest'\r\nimport { book } from './seats'\r\n\
    it.only('books seats', () => {\r\n  expect(book(1)).resolves.toBe(1)\r\n  expect(book(2)).resolves.toBe(2)\r\n})\r\n\
    it('books a row', () => {\r\n  book(4).then((seats) => expect(seats).toBe(4))\r\n})\r\n\
    it('books nothing', () => { book(0) })\r\n";

fn fixed() -> String {
    let text = BROKEN
        .replace(".only", "")
        .replace("  expect(book", "  await expect(book")
        .replace("  book(4)", "  await book(4)");
    text.replace("seats', ()", "seats', async ()").replace("row', ()", "row', async ()")
}

fn project() -> TempProject {
    TempProject::with_files([
        ("package.json", "{}"),
        ("seats.ts", SOURCE),
        ("seats.test.ts", BROKEN),
        ("more.test.ts", BROKEN),
    ])
}

fn text(project: &TempProject, file: &str) -> String {
    fs::read_to_string(project.path(file)).unwrap()
}

#[test]
fn fix_repairs_the_named_files_and_reports_what_is_left() {
    let project = project();
    assert_eq!(check(&project, &["--fix", "seats.test.ts"]), ["seats.test.ts:10 no-assertion"]);
    assert_eq!(text(&project, "seats.test.ts"), fixed());
    assert_eq!(text(&project, "more.test.ts"), BROKEN);
}

#[test]
fn diff_shows_the_fixes_and_writes_nothing() {
    let project = project();
    let outcome = project.lacuna(&["check", "--diff"]);
    assert_eq!((outcome.status, outcome.stderr.trim()), (Some(1), "Would fix 8 findings in 2 files."));
    assert!(outcome.stdout.contains("+++ b/seats.test.ts"), "{}", outcome.stdout);
    assert!(outcome.stdout.contains("+it('books seats', async () => {"), "{}", outcome.stdout);
    assert_eq!(text(&project, "seats.test.ts"), BROKEN);

    project.lacuna(&["check", "--fix"]);
    let outcome = project.lacuna(&["check", "--diff"]);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(0), ""));
}

#[test]
fn fix_leaves_a_rule_alone_that_is_switched_off() {
    let project = project();
    project.write("lacuna.toml", "[rules]\nfocused-test = \"off\"\n");
    project.lacuna(&["check", "--fix"]);
    assert_eq!(text(&project, "seats.test.ts"), fixed().replace("it('books seats", "it.only('books seats"));
}

#[test]
fn fix_leaves_alone_what_it_could_break() {
    let go = |name: &str| format!("package seats\n\nimport \"testing\"\n\nfunc {name}(t *testing.T) {{ t.Fatal() }}\n");
    let (first, second) = (go("testBook"), go("Testbook"));
    let java = "import org.junit.jupiter.api.*;\nclass SeatsTest {\n  @Test void books() { Assertions.fail(); }\n\n  \
        // @Test wipes the database\n  void wipes() { Assertions.assertEquals(1, new Object().hashCode()); }\n}\n";
    let typescript = "import { expect, it, vi } from 'vitest'\nit('waits', () => {\n  vi.useFakeTimers()\n  \
        new Promise((done) => setTimeout(done, 9)).then((seats) => expect(seats).toBe(4))\n})\n";
    let files = [
        ("go.mod", "module seats\n"),
        ("a_test.go", &first),
        ("b_test.go", &second),
        ("src/test/java/SeatsTest.java", java),
        ("clock.test.ts", typescript),
    ];
    let project = TempProject::with_files(files);
    let left = check(&project, &["--fix"]);
    for finding in
        ["a_test.go:5 never-run", "b_test.go:5 never-run", "SeatsTest.java:6 never-run", ":4 incomplete-assertion"]
    {
        assert!(left.iter().any(|it| it.ends_with(finding)), "{finding} in {left:?}");
    }
    files.iter().for_each(|(file, before)| assert_eq!(text(&project, file), *before));
}
