//! The transport's guarantees, which tower-lsp alone lacks: message order, bad frames, waiting, cancelling and exit.

use serde_json::{Value, json};

use crate::client::{Client, capabilities, marks, range, server};
use crate::shop::{self, BOTH_GAPS, EMPTY_TEST, SOURCE, Shop, action_params};

fn started() -> Client {
    let mut client = Client::spawn(&mut server());
    client.initialize(&[], json!({}));
    client
}

#[test]
fn edits_apply_in_order_and_each_request_sees_exactly_those_before_it() {
    let mut shop = Shop::open();
    let test = shop.uri("price_test.go");
    shop.client.open(&test, EMPTY_TEST);
    let mut pulls = Vec::new();
    for step in 0..200 {
        // The second edit makes a comment of what the first one typed, and of nothing else.
        shop.client.edit(&test, 2 * step + 2, range((step as u32 + 1, 0), (step as u32 + 1, 0)), "/\n");
        shop.client.edit(&test, 2 * step + 3, range((step as u32 + 1, 1), (step as u32 + 1, 1)), "/ note");
        pulls.push(shop.client.ask("textDocument/diagnostic", json!({ "textDocument": { "uri": test } })));
    }
    for (step, id) in pulls.into_iter().enumerate() {
        assert_eq!(marks(&shop.client.response_to(id)["result"]["items"]), [format!("no-assertion@{}", step + 5)]);
    }
}

#[test]
#[cfg(debug_assertions)]
fn a_handler_that_panics_gives_an_error_and_the_server_goes_on() {
    let mut client = Client::spawn(server().stderr(std::process::Stdio::null()));
    client.initialize(&[], json!({}));
    assert_eq!(client.response("lacuna/panic", Value::Null)["error"]["code"], -32603);
    assert_eq!(client.result("shutdown", Value::Null), Value::Null);
}

#[test]
#[cfg(unix)]
fn a_request_that_blocks_holds_up_no_other_and_can_be_cancelled() {
    let mut shop = Shop::open();
    let _never_opened = shop::Gate::at(shop.disk.path("price_test.go"));
    let actions = shop.client.result("textDocument/codeAction", action_params(&shop.source, 5));
    let blocked = shop.client.ask("codeAction/resolve", actions[0].clone());
    assert_eq!(shop.client.result("textDocument/codeAction", action_params(&shop.source, 5)), actions);
    assert_eq!(marks(&shop.client.pull(&shop.source)), BOTH_GAPS);
    shop.client.notify("$/cancelRequest", json!({ "id": blocked }));
    assert_eq!(shop.client.response_to(blocked)["error"]["code"], -32800);
}

#[test]
fn bad_frames_get_errors_and_the_server_goes_on() {
    let mut client = started();
    client.write_frame(b"{\"jsonrpc\": ");
    client.write_frame(b"[1]");
    client.write_frame(br#"{"jsonrpc": "2.0", "id": 70, "method": 5}"#);
    client.write(b"Content-Length: many\r\n\r\nContent-Length: 2\r\n\r\n{\"longer\": \"than it said\"}");
    assert_eq!(client.result("shutdown", Value::Null), Value::Null);
    let errors = client.received.iter().filter_map(|it| Some((it["id"].as_u64(), it["error"]["code"].as_i64()?)));
    assert_eq!(errors.collect::<Vec<_>>(), [(None, -32700), (None, -32600), (Some(70), -32600), (None, -32700)]);
}

#[test]
fn an_edit_that_is_not_unicode_is_applied_with_its_width() {
    for odd in [br"\ud83d".as_slice(), b"\xe9"] {
        let mut shop = Shop::open();
        let test = shop.uri("price_test.go");
        shop.client.open(&test, EMPTY_TEST);
        let changes = json!([{ "range": range((4, 0), (4, 0)), "text": "/*ODD*/" }]);
        let params = json!({ "textDocument": { "uri": test, "version": 2 }, "contentChanges": changes });
        let message = json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": params }).to_string();
        let (before, after) = message.split_once("ODD").unwrap();
        shop.client.write_frame(&[before.as_bytes(), odd, after.as_bytes()].concat());
        assert_eq!(shop.client.pull(&test)[0]["range"], range((4, 10), (4, 23)));
    }
}

#[test]
fn unknown_and_untimely_requests_are_answered_with_errors() {
    let mut client = Client::spawn(&mut server());
    assert_eq!(client.response("textDocument/codeAction", action_params("file:///a.go", 0))["error"]["code"], -32002);
    client.initialize(&[], json!({}));
    assert_eq!(client.response("$/unheardOf", json!({}))["error"]["code"], -32601);
    for command in ["lacuna.unheardOf", "lacuna.generate", "lacuna.showTest"] {
        assert_eq!(client.response("workspace/executeCommand", json!({ "command": command }))["error"]["code"], -32602);
    }
}

#[test]
fn the_end_of_input_ends_the_server_while_it_waits_for_the_client() {
    let disk = shop::files();
    let mut client = Client::spawn(&mut server());
    client.unanswered.push("window/workDoneProgress/create");
    client.initialize(&[&disk.path("")], capabilities());
    client.await_method("window/workDoneProgress/create");
    client.end_input();
    assert_eq!(client.await_exit(), Some(1));
}

#[test]
fn shutdown_takes_null_params_and_exit_ends_the_server_while_its_input_is_open() {
    let mut shop = Shop::open();
    let pull = shop.client.ask("textDocument/diagnostic", json!({ "textDocument": { "uri": shop.source } }));
    let shutdown = shop.client.ask("shutdown", Value::Null);
    shop.client.notify("exit", Value::Null);
    assert_eq!(shop.client.await_exit(), Some(0));
    assert_eq!(shop.client.response_to(shutdown).get("result"), Some(&Value::Null));
    assert_eq!(marks(&shop.client.response_to(pull)["result"]["items"]), BOTH_GAPS);
}

#[test]
fn exit_without_shutdown_is_a_failure() {
    let mut client = started();
    client.notify("exit", Value::Null);
    assert_eq!(client.await_exit(), Some(1));
}

#[test]
fn hundreds_of_edits_that_the_client_has_not_answered_hold_up_nothing() {
    let mut shop = Shop::open();
    shop.client.unanswered.push("workspace/applyEdit");
    let command = json!({ "command": "lacuna.generate", "arguments": [shop.price_order()] });
    let ids: Vec<_> = (0..200).map(|_| shop.client.ask("workspace/executeCommand", command.clone())).collect();
    for id in ids {
        assert_eq!(shop.client.response_to(id).get("result"), Some(&Value::Null));
    }
    shop.client.wait(|client| (client.all("workspace/applyEdit").len() == 200).then_some(()));
    assert_eq!(marks(&shop.client.pull(&shop.source)), BOTH_GAPS);
}

#[test]
fn a_command_may_be_cancelled_while_the_client_applies_its_edit() {
    let mut shop = Shop::open();
    shop.client.unanswered.push("workspace/applyEdit");
    let command = json!({ "command": "lacuna.generate", "arguments": [shop.price_order()] });
    let id = shop.client.ask("workspace/executeCommand", command);
    let apply = shop.client.await_method("workspace/applyEdit");
    shop.client.notify("$/cancelRequest", json!({ "id": id }));
    shop.client.response_to(id);
    shop.client.send(json!({ "id": apply["id"], "result": { "applied": true } }));
    assert_eq!(shop.client.await_method("window/showDocument")["params"]["uri"], shop.uri("price_test.go"));
}

#[test]
fn a_document_is_one_however_it_is_escaped_and_is_answered_as_it_was_opened() {
    let mut shop = Shop::open();
    let plain = shop.uri("price_test.go");
    let escaped = shop.uri("price_test.go").replace("_test.go", "%5Ftest%2Ego");
    shop.client.open(&escaped, EMPTY_TEST);
    shop.client.edit(&plain, 2, range((1, 0), (1, 0)), "\n");
    shop.client.await_marks(&escaped, &["no-assertion@5"]);
    assert_eq!(shop.client.pushed(&plain).len(), 0);
}

#[test]
fn a_uri_may_have_a_raw_space() {
    let mut shop = Shop::open();
    let test = shop.uri("a b_test.go").replace("%20", " ");
    shop.client.open(&test, EMPTY_TEST);
    assert_eq!(marks(&shop.client.pull(&test)), ["no-assertion@4"]);
}

#[test]
fn a_document_of_another_scheme_does_not_stand_for_the_file() {
    let mut shop = Shop::open();
    let old_version = shop.source.replace("file:", "git:");
    shop.client.open(&old_version, &format!("\n\n{SOURCE}"));
    assert_eq!(shop.client.pull(&old_version), json!([]));
    assert_eq!(marks(&shop.client.pull(&shop.source)), BOTH_GAPS);
    shop.client.close(&old_version);
    assert_eq!(marks(&shop.client.pull(&shop.source)), BOTH_GAPS);
    assert_eq!(shop.client.pushed(&old_version).len(), 0);
}

#[test]
fn the_client_may_name_its_process_and_give_shutdown_empty_parameters() {
    let id = std::process::id().to_string();
    for arguments in [vec![format!("--clientProcessId={id}")], vec!["--clientProcessId".into(), id]] {
        let mut client = Client::spawn(server().arg("--stdio").args(arguments));
        client.initialize(&[], capabilities());
        assert_eq!(client.response("shutdown", json!({})).get("result"), Some(&json!(null)));
    }
}
