//! `lacuna audit`, run as a user runs it. `tests/e2e/audit.test.js` has the page in a browser.

#[path = "../support/git.rs"]
mod git;
mod history;
#[path = "../support/mod.rs"]
pub mod support;

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};
use support::TempProject;

/// Two functions of four lines each.
const CART: &str = "export class Cart {
  total(net: number) {
    if (net < 0) throw new RangeError('negative')
    return net * 2
  }
  tip(net: number) {
    const tip = net / 10
    return tip + 1
  }
}
";
const TAX: &str = "export function tax(net: number) {\n  return net / 5\n}\n";
const CART_TEST: &str = "import { expect, it } from 'vitest'
import { Cart } from './cart'
it('doubles the net', () => { expect(new Cart().total(2)).toBe(4) })
it('takes large sums', () => { new Cart().total(9000) })
it.skip('takes coupons', () => { expect(new Cart().total(3)).toBe(5) })
it('gives a total', () => { expect(new Cart().total(5)).toBeDefined() })
";
const PACKAGE: &str = r#"{ "devDependencies": { "vitest": "3" } }"#;
const SHOP: [(&str, &str); 4] =
    [("package.json", PACKAGE), ("src/cart.ts", CART), ("src/cart.test.ts", CART_TEST), ("src/tax.ts", TAX)];

#[track_caller]
fn printed(project: &TempProject, arguments: &[&str]) -> String {
    let outcome = project.lacuna(&[&["audit"], arguments].concat());
    assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""), "{outcome:#?}");
    outcome.stdout
}

#[track_caller]
fn audit(project: &TempProject, arguments: &[&str]) -> Value {
    serde_json::from_str(&printed(project, &[&["--format", "json"], arguments].concat())).unwrap()
}

/// Picks some fields from each entry of a JSON list.
fn columns(list: &Value, fields: &[&str]) -> Value {
    list.as_array().unwrap().iter().map(|it| fields.iter().map(|&field| it[field].clone()).collect::<Value>()).collect()
}

#[test]
fn the_score_follows_its_formula_and_nothing_is_written() {
    let project = TempProject::with_files(SHOP);
    let before = project.files();
    let report = audit(&project, &[]);
    // 4 of 11 lines; 1 − (1 + 1 + ½) / 4 tests; the one tested function lacks its boundary.
    assert_eq!(report["percent"], json!({"tested": 36, "sound": 37, "thorough": 0}));
    assert_eq!((&report["score"], &report["measure"]), (&json!(9), &json!("reach")));
    assert_eq!(
        columns(&report["classes"], &["name", "status", "percent", "complexity", "risk", "estimatedTests"]),
        json!([["Cart", "partly-tested", 50, 3, 2.0, 3], ["tax.ts", "untested", 0, 1, 1.0, 1]])
    );
    assert_eq!(
        columns(&report["weakTests"], &["line", "flaw"]),
        json!([[4, "ineffective"], [5, "skipped"], [3, "slop"], [6, "slop"]])
    );
    assert_eq!(project.files(), before);
}

#[test]
fn a_class_is_under_tested_below_half_and_well_tested_from_four_fifths() {
    let status = |called: usize| {
        let functions: String =
            (0..10).map(|n| format!("export function f{n}(a: number) {{ return a + {n} }}\n")).collect();
        let calls: String = (0..called).map(|n| format!("expect(all.f{n}(1)).toBe({});", n + 1)).collect();
        let test = format!("import * as all from './all'\nit('adds up', () => {{ {calls} }})");
        audit(&TempProject::with_files([("all.ts", functions), ("all.test.ts", test)]), &[])["classes"][0]["status"]
            .clone()
    };
    let expected = ["untested", "under-tested", "partly-tested", "partly-tested", "well-tested"];
    assert_eq!([0, 4, 5, 7, 8].map(status), expected);
}

#[test]
fn coverage_takes_the_place_of_reach_while_it_is_fresh() {
    let project = TempProject::with_files(SHOP);
    let (cart, tax) =
        ("SF:src/cart.ts\nDA:3,1\nDA:4,0\nDA:7,0\nDA:8,0\nend_of_record\n", "SF:src/tax.ts\nDA:2,0\nend_of_record\n");
    let classes = || columns(&audit(&project, &[])["classes"], &["name", "measure", "percent"]);
    project.write("coverage/lcov.info", [cart, tax].concat());
    assert_eq!(classes(), json!([["Cart", "coverage", 25], ["tax.ts", "coverage", 0]]));
    assert!(printed(&project, &[]).contains("measured by fresh coverage reports"));

    project.write("coverage/lcov.info", cart);
    assert!(printed(&project, &[]).contains("fresh coverage for 1 of 2 classes"));

    let test = std::fs::File::options().write(true).open(project.path("src/cart.test.ts")).unwrap();
    test.set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(60)).unwrap();
    assert_eq!(classes(), json!([["Cart", "reach", 50], ["tax.ts", "reach", 0]]));
}

#[test]
fn callers_and_recent_commits_raise_the_risk() {
    let caller = "import { tax } from './called'\nexport const gross = (net: number) => net + tax(net)\n";
    let project = git::branched(&[("a.ts", TAX), ("busy.ts", TAX), ("called.ts", TAX), ("z.ts", caller)]);
    for round in 1..=2 {
        project.write("busy.ts", format!("{TAX}// {round}\n"));
        git::commit(&project);
    }
    assert_eq!(
        columns(&audit(&project, &[])["classes"], &["name", "callers", "commits", "risk"]),
        json!([["called.ts", 1, 1, 4.0], ["busy.ts", 0, 3, 3.0], ["a.ts", 0, 1, 2.0], ["z.ts", 0, 1, 2.0]])
    );
}

#[test]
fn a_client_and_a_module_with_layers_are_recommended_their_techniques() {
    let client = "export async function stock(base: string): Promise<{ count: number }> {
  return (await fetch(`${base}/stock`)).json()
}";
    let layers = ["web", "service", "store"]
        .into_iter()
        .flat_map(|layer| (1..=4).map(move |it| format!("src/{layer}/f{it}.ts")));
    let project = TempProject::with_files(layers.map(|path| (path, TAX)));
    project.write("package.json", PACKAGE);
    project.write("src/store/stock.ts", client);
    let recommended = || columns(&audit(&project, &[])["techniques"], &["command", "obstacle"]);
    let contract = "lacuna generate src/store/stock.ts --kind contract";
    assert_eq!(
        recommended(),
        json!([[contract, "its test needs `@pact-foundation/pact`"], ["lacuna generate . --kind architecture", null]])
    );

    project.write(
        "package.json",
        PACKAGE.replace(
            "\"vitest",
            r#""@pact-foundation/pact": "15", "dependency-cruiser": "16", "@types/node": "22", "vitest"#,
        ),
    );
    assert_eq!(recommended()[0], json!([contract, null]));
    assert_eq!(project.lacuna(&["generate", ".", "--kind", "contract,architecture"]).status, Some(0));
    assert_eq!(recommended(), json!([]));
}

#[test]
fn each_class_has_its_layer_and_technique() {
    let class = |name: &str, body: &str| {
        let text = format!("package shop;\npublic class {name} {{ public int run(int n) {{ {body} return n * 2; }} }}");
        (format!("src/main/java/shop/{name}.java"), text)
    };
    let plain = ["Doubler", "OrderController", "OrderListener", "OrderRepository", "OrderService"];
    let files = plain.map(|name| class(name, "")).into_iter().chain([class("Age", "if (n < 18) return 0;")]);
    assert_eq!(
        columns(&audit(&TempProject::with_files(files), &[])["classes"], &["name", "layer", "technique"]),
        json!([
            ["Age", "domain", "boundary"],
            ["Doubler", "domain", "property"],
            ["OrderController", "controller", "contract"],
            ["OrderListener", "event handler", "unit with mocks"],
            ["OrderRepository", "repository", "integration"],
            ["OrderService", "service", "unit with mocks"],
        ])
    );
}

#[test]
fn each_command_writes_tests_when_a_shell_runs_it() {
    let project = TempProject::with_files(SHOP);
    project.write("src/it's $HOME.ts", format!("{CART}{TAX}"));
    let commands = columns(&audit(&project, &[])["classes"], &["command"]);
    assert_eq!(commands.as_array().unwrap().len(), 4);
    for command in commands.as_array().unwrap() {
        let words = shlex::split(command[0].as_str().unwrap()).unwrap();
        let arguments: Vec<_> = words[1..].iter().map(String::as_str).chain(["--dry-run"]).collect();
        let outcome = project.lacuna(&arguments);
        assert!(outcome.stderr.starts_with("Would write"), "{command}: {outcome:#?}");
    }
}

#[test]
fn a_path_narrows_the_classes_and_keeps_the_tests_of_their_module() {
    let project = TempProject::with_files(SHOP);
    let report = audit(&project, &["src/cart.ts"]);
    assert_eq!((&report["totals"]["classes"], &report["totals"]["tests"]), (&json!(1), &json!(4)));
    let refusal = project.lacuna(&["audit", "src/cart.test.ts"]);
    assert!(refusal.status == Some(2) && refusal.stderr.contains("no production code"), "{refusal:#?}");
}

#[test]
fn requirements_that_no_running_test_names_are_listed() {
    let project = TempProject::with_files(SHOP);
    let requirement =
        |id| format!("## CART-REQ-{id}: Rule {id}\n\n- Given a cart\n- When it is paid\n- Then it is empty\n\n");
    project.write("docs/cart.md", [1, 2, 3].map(requirement).concat());
    project.write("docs/twice.md", [7, 7].map(requirement).concat());
    project.write("CHANGELOG.md", "- SHOP-12: Mend the cart\n");
    project.write(
        "src/cart.test.ts",
        CART_TEST.replace("doubles", "CART-REQ-1 doubles").replace("takes coupons", "CART-REQ-2"),
    );
    let report = audit(&project, &[]);
    assert_eq!(report["requirements"]["total"], 3);
    let untested = columns(&report["requirements"]["untested"], &["id", "path", "isDrafted"]);
    assert_eq!(untested, json!([["CART-REQ-2", "docs/cart.md", true], ["CART-REQ-3", "docs/cart.md", false]]));
    assert_eq!(columns(&report["skipped"], &["path"]), json!([["docs/twice.md"]]));
}

#[cfg(unix)]
#[test]
fn names_stay_text_in_every_format() {
    let (file, title) = ("<script>|`*x*`.ts", "<script>alert(1)</script> | [a](b) &amp; _c_");
    let test =
        format!("import {{ it }} from 'vitest'\nit('{title}', () => {{}})\nit('two\\nlines \\x1b[31m', () => {{}})");
    let project = TempProject::with_files([("package.json", PACKAGE), (file, TAX), ("a.test.ts", &test)]);

    let report = audit(&project, &[]);
    assert_eq!((&report["classes"][0]["name"], &report["weakTests"][0]["name"]), (&json!(file), &json!(title)));

    let text = printed(&project, &[]);
    assert!([file, title, r"two\nlines \u{1b}[31m"].iter().all(|name| text.contains(name)), "{text}");

    let markdown = printed(&project, &["--format", "markdown"]);
    let mut shown = String::new();
    let mut boxes = 0;
    for event in Parser::new_ext(&markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Text(text) | Event::Code(text) => shown += &text,
            Event::Start(Tag::TableCell) => shown += "¦",
            Event::TaskListMarker(false) => boxes += 1,
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Emphasis) => {
                panic!("{markdown}")
            }
            _ => {}
        }
    }
    let command = report["classes"][0]["command"].as_str().unwrap();
    assert!([title, command, &format!("¦{file}¦{file}¦untested¦")].iter().all(|it| shown.contains(it)), "{markdown}");
    assert_eq!(boxes, 3);

    assert_eq!(printed(&project, &["--format", "html"]).matches("<script").count(), 1);
}
