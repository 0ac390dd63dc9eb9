//! Values that pass through the members that Lombok generates.

use std::path::Path;

use itertools::Itertools;
use lacuna_ir::Origin;
use lacuna_language::syntax::Parser;
use lacuna_semantic::eval::Evaluator;
use lacuna_semantic::resolve::{Change, Program, Resolver};

/// The integer value of an expression in a file with these classes, if the evaluator knows it.
fn evaluate(classes: &str, expression: &str) -> Option<i128> {
    lacuna::register_languages();
    let text = format!("import lombok.*; import lombok.experimental.*; class T {{ int t = {expression}; }} {classes}");
    let source = lacuna_language::parse(&mut Parser::default(), Path::new("/A.java"), text.into()).expect("a language");
    let mut program = Program::default();
    program.apply(vec![Change::Source(source.into())]);
    let file = program.file_ids().next().expect("a file");
    let Origin::Value(value) = program.code(file).vars[0].origin else { panic!("`t` has no value") };
    Evaluator::new(&Resolver::new(&program)).constant(file.at(value)).as_int()
}

#[test]
fn values_pass_through_generated_members() {
    let classes = "@Value @With @Builder(toBuilder = true) class A { int a; @Builder.Default int b = 3; } \
                   @Data @Accessors(chain = true) class B { int n = 1; } \
                   @Getter @SuperBuilder class C { int c; } @Getter @SuperBuilder class D extends C { int d; }";
    let (expressions, expected): (Vec<_>, Vec<_>) = [
        ("A.builder().a(7).b(8).build().getA()", Some(7)),
        ("A.builder().a(7).build().getB()", Some(3)),
        ("A.builder().b(8).build().getB()", Some(8)),
        ("A.builder().build().getA()", Some(0)),
        ("new A(1, 2).withB(5).getB()", Some(5)),
        ("new A(1, 2).toBuilder().build().getA()", None),
        ("new B().setN(2).getN()", Some(2)),
        ("D.builder().c(4).d(5).build().getC()", Some(4)),
        ("D.builder().c(4).d(5).build().getD()", Some(5)),
    ]
    .into_iter()
    .unzip();
    assert_eq!(expressions.into_iter().map(|expression| evaluate(classes, expression)).collect_vec(), expected);
}
