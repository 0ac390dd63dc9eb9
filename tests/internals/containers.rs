//! Which test classes start a container without needing it.

use std::sync::Arc;

use lacuna_language::syntax::Parser;
use lacuna_semantic::resolve::{Change, Program};

fn is_idle(members: &str) -> bool {
    lacuna::register_languages();
    let path = std::path::Path::new("/w/src/test/java/TaxTest.java");
    let text = format!(
        "import org.junit.jupiter.api.Test;\nimport org.springframework.boot.test.context.SpringBootTest;\n\
         @SpringBootTest class TaxTest {{ {members} }}"
    );
    let source = lacuna_language::parse(&mut Parser::default(), path, text.into()).unwrap();
    let mut program = Program::default();
    program.apply(vec![Change::Source(Arc::new(source)), Change::Roots(vec!["/w".into()])]);
    !lacuna_analysis::containers::idle(&program, program.file_id(path).unwrap()).is_empty()
}

#[test]
fn a_container_is_needed_by_what_is_injected_and_by_an_empty_test() {
    assert!(is_idle("@Test void adds() { assert new Tax().of(5) == 1; }"));
    assert!(!is_idle("@Autowired Tax tax; @Test void adds() { assert tax.of(5) == 1; }"));
    assert!(!is_idle("@Test void adds(@Autowired Tax tax) { assert tax.of(5) == 1; }"));
    assert!(!is_idle("@Test void contextLoads() {}"));
}
