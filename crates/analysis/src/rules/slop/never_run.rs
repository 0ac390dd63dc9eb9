//! Reports a function that looks like a test but that its runner will not discover.

use lacuna_ir::{FileId, FuncId, Parent, Role, Severity, TypeKey};
use lacuna_semantic::test_model::{Defect, Effect};

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule =
    Rule { code: "never-run", severity: Severity::Warning, page: include_str!("never_run.md"), check };

fn check(context: &Context) -> Vec<Report> {
    let code = context.code;
    let defective = context.suite.tests.iter().filter_map(|test| {
        let advice = match test.defect? {
            Defect::Private => "it is private. Remove `private`",
            Defect::Static => "it is static. Remove `static`",
            Defect::NotNested => "its inner class is not marked. Add `@Nested` to the class",
            Defect::ReturnsValue => "it returns a value. Make it `void`",
        };
        Some(context.at_name(test, format!("`{}` never runs, as {advice}.", code[test.body].name)))
    });
    let lost =
        context.suite.lookalikes.iter().filter(|&&function| is_undiscovered_test(context, function)).map(|&function| {
            let name = code[function].name;
            let advice = match code[function].parent.as_type() {
                Some(_) => "it has no test annotation and nothing calls it. Mark it as a test",
                None => "the runner wants `Test` and then a capital letter. Rename it",
            };
            Report::new(context.spans[function].name, name.as_str(), format!("`{name}` never runs, as {advice}."))
        });
    defective.chain(lost).collect()
}

/// Whether a function that looks like a test was meant as one. A helper can look the same, so a function whose name is
/// used anywhere does not count.
fn is_undiscovered_test(context: &Context, function: FuncId) -> bool {
    let resolver = context.resolver;
    let key = context.file.at(function);
    let program = resolver.program;
    let name = resolver[key].name;
    let asserts = context.assertions.of(key).iter().any(|assertion| assertion.effect != Effect::Possible)
        || !resolver[key].params.is_empty();
    // A method that a base class declares is called by that class, and a class without tests holds helpers.
    let is_among_tests = resolver.owner(key).is_none_or(|class| {
        let tests = || context.suite.tests.iter();
        let is_inherited = |base: TypeKey| resolver.methods(base).iter().any(|&method| resolver[method].name == name);
        let has_test_name = name.starts_with("test") || name.starts_with("should");
        let has_tests = tests().any(|test| resolver.owner(key.to(test.body)) == Some(class));
        let is_test_class = program.role(context.file) == Role::Test && resolver[class].parent == Parent::TOP_LEVEL;
        !resolver.ancestors(class).skip(1).any(is_inherited)
            && (has_test_name || resolver.foreign_supertypes(class).is_empty())
            && (has_tests || (has_test_name && is_test_class && resolver.foreign_supertypes(class).is_empty()))
    });
    let is_named = |file: FileId| {
        program.source(file).text.contains(name.as_str())
            && program
                .code(file)
                .nodes
                .iter()
                .any(|node| node.last_name() == Some(name) || node.as_text() == Some(&name))
    };
    asserts && is_among_tests && !context.code.has_syntax_error && !context.index.users(context.file).any(is_named)
}
