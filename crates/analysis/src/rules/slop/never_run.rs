//! Reports a function that looks like a test but that its runner will not discover.

use std::collections::HashMap;

use itertools::Itertools;
use lacuna_ir::{FileId, FuncId, Modifiers, Node, Parent, Role, Severity, Sym, TypeKey, TypeKind, TypeRef, VarId};
use lacuna_language::testing::TestClass;
use lacuna_semantic::test_model::{self, Defect, Effect, TestCase};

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
            Defect::EndsInValue => "it returns the value of its last expression. Declare its result as `Unit`",
            Defect::TakesParameter => "its suite cannot call a method with parameters. Remove them",
            Defect::Shadowed => "a later function of the same name replaces it. Rename one of them",
            Defect::Nested => "it is declared inside another function. Move it out",
            Defect::NotAwaited => "it is a coroutine that nothing awaits. Use a plugin or a base class for async tests",
            Defect::Misnamed => "its name does not start with `test`. Rename it",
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
    defective.chain(lost).chain(in_passed_over_classes(context)).collect()
}

/// Reports the tests of each class or suite that the build does not run.
fn in_passed_over_classes(context: &Context) -> Vec<Report> {
    let code = context.code;
    let outermost_class = |test: &TestCase| {
        let around = code.scopes(code[test.body].parent).filter_map(Parent::as_type).last();
        around.map(|class| context.file.at(class)).or_else(|| context.resolver.owner(context.file.at(test.body)))
    };
    // A syntax error may have cost a class its name or its annotations.
    let tests = context.live_tests().filter(|test| test.call.is_none() && !code.has_syntax_error);
    let by_class = tests.filter_map(|test| Some((outermost_class(test)?, test))).into_group_map();
    let mut reports = Vec::new();
    for (class, tests) in by_class {
        let reasons = tests.iter().map(|test| runner_annotation(context, test)).unique();
        let reasons: HashMap<_, _> =
            reasons.filter_map(|marker| Some((marker, why_passed_over(context, class, marker)?))).collect();
        reports.extend(tests.iter().filter_map(|test| {
            let reason = reasons.get(&runner_annotation(context, test))?;
            Some(context.at_name(test, format!("`{}` never runs, as {reason}.", code[test.body].name)))
        }));
    }
    reports
}

/// The library path of the annotation that makes a function a test, or an empty path if it is one by convention.
fn runner_annotation(context: &Context, test: &TestCase) -> Sym {
    test_model::test_annotation(context.resolver, context.file.at(test.body)).unwrap_or_default()
}

fn why_passed_over(context: &Context, class: TypeKey, annotation: Sym) -> Option<String> {
    let program = context.resolver.program;
    let declaration = &context.resolver[class];
    let test_class = TestClass {
        path: program.path(class.file),
        name: &declaration.name,
        annotation: &annotation,
        project: program.project(class.file),
        has_bases: !declaration.supertypes.is_empty() || !declaration.annotations.is_empty(),
        has_constructor: !context.resolver.constructors(class).is_empty(),
    };
    let reason = (test_model::testing(context.resolver, context.file).passed_over)(program.layout(), &test_class)?;
    // A class that other code names may be run through that code: a subclass, a suite, or Go's `suite.Run`.
    let is_its_name = |ty: &TypeRef| ty.last_name() == Some(declaration.name);
    let names_it = |file: FileId| {
        let code = program.code(file);
        let is_receiver = |var: VarId| code.functions.iter().any(|function| function.receiver == Some(var));
        code.nodes().iter().any(|node| match node {
            Node::Type(ty) => is_its_name(ty),
            other => other.last_name() == Some(declaration.name),
        }) || code.types.iter().flat_map(|ty| &ty.supertypes).any(is_its_name)
            || (0..)
                .map(VarId)
                .zip(&code.vars)
                .any(|(id, var)| var.ty.as_ref().is_some_and(is_its_name) && !is_receiver(id))
    };
    let mut users = context.index.users(class.file).chain([class.file]);
    (!declaration.modifiers.contains(Modifiers::ABSTRACT)
        && declaration.kind != TypeKind::Interface
        && !users.any(names_it))
    .then_some(reason)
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
                .nodes()
                .iter()
                .any(|node| node.last_name() == Some(name) || node.as_text() == Some(&name))
    };
    asserts && is_among_tests && !context.code.has_syntax_error && !context.index.users(context.file).any(is_named)
}
