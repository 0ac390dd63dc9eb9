use lacuna_ir::Layer;
use lacuna_semantic::layers::of_function;
use lacuna_semantic::resolve::Resolver;

use crate::testing::fixture::{Fixture, GO_MOD};

/// The layer of the function called `run`.
fn layer(path: &str, text: &str) -> Layer {
    let fixture = Fixture::new(&[GO_MOD, (path, text)]);
    of_function(&Resolver::new(&fixture.program), &fixture.index, fixture.function("run"))
}

#[test]
fn an_annotation_outweighs_a_name_and_a_library() {
    let text = "import org.springframework.stereotype.Service; import javax.sql.DataSource;
        @Service class OrderRepository { DataSource source; void run() {} }";
    assert_eq!(layer("A.java", text), Layer::Service);
    let text =
        "import org.springframework.kafka.annotation.KafkaListener\nclass Orders {\n@KafkaListener fun run() {}\n}";
    assert_eq!(layer("A.kt", text), Layer::EventHandler);
}

#[test]
fn a_name_counts_by_its_last_word_and_is_inherited() {
    assert_eq!(
        layer("A.java", "interface OrderDao {} class InMemory implements OrderDao { void run() {} }"),
        Layer::Repository
    );
    assert_eq!(layer("A.java", "class BillingServiceImpl { void run() {} }"), Layer::Service);
    assert_eq!(layer("A.java", "class ServiceLevel { void run() {} }"), Layer::Domain);
    assert_eq!(layer("A.java", "class Disservice { void run() {} }"), Layer::Domain);
    assert_eq!(layer("src/repositories/orders.ts", "export function run() {}"), Layer::Repository);
    assert_eq!(layer("src/orders.service.ts", "export function run() {}"), Layer::Service);
}

#[test]
fn routes_make_a_controller() {
    let text = "import express from 'express'; export function run() { express().get('/a', () => {}); }";
    assert_eq!(layer("app.ts", text), Layer::Controller);
}

#[test]
fn a_library_shows_the_layer_of_what_holds_or_takes_it() {
    let store = "package a\nimport \"database/sql\"\ntype Orders struct { db *sql.DB }\nfunc (o *Orders) run() {}\n";
    assert_eq!(layer("a.go", store), Layer::Repository);
    let handler = "package a\nimport \"net/http\"\nfunc run(w http.ResponseWriter, r *http.Request) {}\n";
    assert_eq!(layer("a.go", handler), Layer::Controller);
    assert_eq!(layer("a.ts", "import { query } from 'pg'; export function run() { query(); }"), Layer::Repository);
    assert_eq!(layer("a.ts", "import { sign } from 'pgp'; export function run() { sign(); }"), Layer::Domain);
}

#[test]
fn what_holds_only_collaborators_is_a_service() {
    let with = |fields: &str| {
        layer("A.java", &format!("interface Bank {{ void pay(); }} class Till {{ {fields} void run() {{}} }}"))
    };
    assert_eq!(with("final Bank bank; final int limit;"), Layer::Service);
    assert_eq!(with("final Bank bank; int cents;"), Layer::Domain);
}
