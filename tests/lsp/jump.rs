//! Jumping from source to tests and back.

use serde_json::json;

use crate::client::capabilities;
use crate::project::{PACKAGE, Project};
use crate::shop::{MODULE, SOURCE, TAX_TEST};

const CART: &str = "src/main/java/shop/Cart.java";
const CART_TEST: &str = "src/test/java/shop/CartTest.java";
const BILL_TEST: &str = "src/test/java/shop/BillTest.java";

fn java() -> Project {
    let cart = "package shop; public class Cart {
        int sum; Cart(int start) { sum = start; }
        void add(int price) { if (price > 0) { sum += price * 2 + 1; } }
        int total() { return sum + 1; }
        void clear() { sum = sum - sum; } }";
    let bill = "package shop; class Bill { static int of(Cart cart) { return cart.total() * 2; } }";
    let class = |body: &str| format!("package shop; import org.junit.jupiter.api.Test;\n{body}");
    let cart_test = class("class CartTest {\n@Test void totalGrows() { Cart c = new Cart(0); c.add(1); c.total(); } }");
    let bill_test = class("class BillTest {\n@Test void doubles() { Bill.of(new Cart(0)); } }");
    let bill = ("src/main/java/shop/Bill.java", bill);
    Project::of(&[("pom.xml", "<project/>"), (CART, cart), bill, (CART_TEST, &cart_test), (BILL_TEST, &bill_test)])
}

fn jump(project: &mut Project, file: &str, text: &str) -> Vec<String> {
    let origin = project.at(file, text);
    let locations = project.run("lacuna.jump", origin);
    project.places(&locations)
}

fn told(project: &mut Project) -> String {
    project.client.await_method("window/showMessage")["params"]["message"].as_str().unwrap().into()
}

#[test]
fn a_method_leads_to_its_tests_and_the_nearest_is_shown() {
    let mut project = java();
    assert_eq!(jump(&mut project, CART, "sum + 1"), [format!("{CART_TEST}:3"), format!("{BILL_TEST}:3")]);
    assert_eq!(project.shown(), format!("{CART_TEST}:3"));
}

#[test]
fn a_test_leads_first_to_the_function_that_it_is_named_after() {
    assert_eq!(jump(&mut java(), CART_TEST, "c.add"), [4, 3, 2].map(|line| format!("{CART}:{line}")));
}

#[test]
fn a_file_leads_to_its_namesake() {
    let mut project = java();
    assert_eq!(jump(&mut project, CART, "package"), [format!("{CART_TEST}:1")]);
    assert_eq!(jump(&mut project, BILL_TEST, "package"), ["src/main/java/shop/Bill.java:1"]);
}

#[test]
fn a_file_without_a_namesake_leads_to_those_that_it_has_calls_with() {
    let unrelated = ("tip.go", "package shop\n");
    let mut project = Project::of(&[("go.mod", MODULE), ("price.go", SOURCE), unrelated, ("all_test.go", TAX_TEST)]);
    assert_eq!(jump(&mut project, "price.go", "package"), ["all_test.go:1"]);
    assert_eq!(jump(&mut project, "all_test.go", "package"), ["price.go:1"]);
}

#[test]
fn an_untested_method_says_so_and_leads_to_the_test_file() {
    let mut project = java();
    assert_eq!(jump(&mut project, CART, "clear")[0], format!("{CART_TEST}:1"));
    assert_eq!(told(&mut project), "No test reaches `Cart.clear`.");
}

#[test]
fn a_namesake_in_another_folder_counts_only_if_it_imports_the_file() {
    let source = "export const rate = 5\n";
    let test = ("test/index.spec.ts", "import { rate } from '../tax/index'\n");
    let mut project = Project::of(&[PACKAGE, ("tax/index.ts", source), ("tip/index.ts", source), test]);
    assert_eq!(jump(&mut project, "tax/index.ts", "rate"), ["test/index.spec.ts:1"]);
    assert_eq!(jump(&mut project, "test/index.spec.ts", "rate"), ["tax/index.ts:1"]);
    assert_eq!(jump(&mut project, "tip/index.ts", "rate"), [""; 0]);
    assert_eq!(told(&mut project), "No test file was found for index.ts.");
}

#[test]
fn a_client_that_cannot_show_a_document_is_told_the_place() {
    let mut unable = capabilities();
    unable["window"]["showDocument"] = json!({ "support": false });
    let files = [("go.mod", MODULE), ("price.go", SOURCE), ("price_test.go", TAX_TEST)];
    let mut project = Project::for_client(&files, unable);
    assert_eq!(jump(&mut project, "price_test.go", "got"), ["price.go:12"]);
    assert_eq!(told(&mut project), "See Tax (price.go:12).");
}

#[test]
fn a_closed_file_gets_a_message_and_a_bad_argument_an_error() {
    let mut project = java();
    let origin = json!({ "uri": project.uri(CART), "position": { "line": 0, "character": 0 } });
    assert_eq!(project.run("lacuna.jump", origin), json!([]));
    assert_eq!(told(&mut project), "This file is not open, or not part of the workspace.");
    let bad = json!({ "command": "lacuna.jump", "arguments": [{ "uri": project.uri(CART) }] });
    assert_eq!(
        project.client.response("workspace/executeCommand", bad)["error"]["message"],
        "missing field `position`"
    );
}
