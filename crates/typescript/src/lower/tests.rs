use itertools::Itertools;
use lacuna_ir::*;
use lacuna_language::ir_dump::{body, marked, show};
use lacuna_language::syntax::Parser;

use crate::test_support::{lower, parse};

fn top(code: &FileIr) -> String {
    code.statements(FuncId::TOP_LEVEL).iter().map(|&statement| show(code, statement)).join(" ")
}

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(top(&lower("a.ts", text)), expected);
}

fn function<'c>(code: &'c FileIr, name: &str) -> &'c Function {
    code.functions.iter().find(|function| function.name == name).expect("a function of that name")
}

fn var<'c>(code: &'c FileIr, name: &str) -> &'c Var {
    code.vars.iter().find(|var| var.name == name).expect("a variable of that name")
}

fn named(name: &str) -> TypeRef {
    TypeRef::named(sym(name))
}

fn file(text: &str) -> SourceFile {
    parse(&mut Parser::default(), "a.tsx".as_ref(), text.into()).expect("a known language")
}

#[test]
fn literals_have_their_values() {
    check("[0x1F, 1_000, 0b11, 017, 019, , 0]", "(Composite 31 1000 3 15 19 Undefined 0)");
    check("1.5; 7n", "Float { value: 1.5, single: false } Int { value: 7, long: true }");
    check(r"'\x41\u{1F600}\uD83D\uDE00\'\0'", r#""A😀😀'\0""#);
    check("`a\r\nb`; `é${x}\\n${y}`", r#""a\nb" (Template "é" x "\n" y)"#);
    check("/a+/g", r#"(New RegExp "a+" "g")"#);
}

#[test]
fn expressions_take_their_neutral_form() {
    check("(a!.b satisfies C)?.['c'][0] as const", "(Index (Member c (Member b a)) 0)");
    check("a ??= b; i--; <T>x; y as U", "(Assign Coalesce a b) (Assign Subtract i 1) (Cast T x) (Cast U y)");
    check("a instanceof B ? void c : typeof d", "(If (Is a B) (Other c) (TypeOf d))");
    check("({a, [b]: e, ...c} = d)", r#"(Assign (Composite (Entry "a" a) (Entry b e) (Spread c)) d)"#);
    check("require('x'); import('y'); import(z)", "(Load x) (Load y) (Other z)");
}

#[test]
fn operators_stay_outside_generic_calls() {
    check("await f<T>(1)", "(Await (Call (Instantiate f) 1))");
    check("await a.f<T>(1).g()", "(Await (Call (Member g (Call (Instantiate (Member f a)) 1))))");
    check("!f<T>(1) && g<T>(2)", "(And (Not (Call (Instantiate f) 1)) (Call (Instantiate g) 2))");
    check("(await f)<T>(1)", "(Call (Instantiate (Await f)) 1)");
    let file = file("await f<T>(1)");
    let call = file.facts.code.node_ids().find(|&id| matches!(file.facts.code[id], Node::Call { .. })).unwrap();
    assert_eq!(file.slice(file.facts.spans[call]), "f<T>(1)");
}

#[test]
fn names_bind_to_their_scopes() {
    let code = lower("a.js", "import i from 'i'; function f() { g(i, v, l); { var v; let l } } function g() {}");
    assert_eq!(body(&code, "f"), "(Call $g i $v l) (Block (Let v) (Let l))");
    check("(function own() { own }); own", "(Function $own) own");
    check("var a = 1; var a = 2", "(Let a 1) (Assign $a 2)");
    check("using r = open(); r", "(Let r (Call open)) $r");
}

#[test]
fn functions_take_the_name_of_what_they_initialise() {
    let code =
        lower("a.ts", "const f = async () => 1; x.g = function () {}; h({ i() {}, get j() {}, k: () => 2 }, () => 3)");
    let functions = code.functions[1..].iter().map(|function| format!("{}:{:?}", function.name, function.kind));
    assert_eq!(functions.format(" ").to_string(), "f:Named g:Named i:Named j:Getter k:Named :Lambda");
    assert_eq!(function(&code, "f").modifiers, Modifiers::ASYNC);
    assert_eq!(body(&code, "f"), "(Return 1)");
}

#[test]
fn parameters_and_patterns_say_where_values_come_from() {
    let code = lower("a.ts", "function f(this: T, { a: [, b = 1], ...c }: P, d?: string, ...e: number[]) {}");
    let params = &function(&code, "f").params;
    assert_eq!(params.iter().map(|&param| code[param].name.as_str()).collect_vec(), ["", "d", "e"]);
    assert_eq!(var(&code, "b").origin, Origin::Var(params[0]));
    assert_eq!(*var(&code, "b").path, [Step::Field(sym("a")), Step::Position(1)]);
    assert_eq!(var(&code, "b").default.map(|default| show(&code, default)).as_deref(), Some("1"));
    assert_eq!(*var(&code, "c").path, [Step::Rest]);
    assert_eq!((var(&code, "d").origin, var(&code, "d").modifiers), (Origin::Argument(1), Modifiers::OPTIONAL));
    assert_eq!(var(&code, "e").modifiers, Modifiers::VARIADIC);
}

#[test]
fn control_flow_is_spelled_out() {
    check(
        "switch (x) { case 1: case 2: a; break; case 3: b; case 4: { return } default: }",
        "(Match x (Arm 1 2 (Block a)) (Arm 3 (Block b (FallThrough))) (Arm 4 (Block (Return))) (Arm (Default) (Block)))",
    );
    check("for (let i = 0; i < n; i++) f()", "(Block (Let i 0) (Loop (Less $i n) (Assign Add $i 1) (Call f)))");
    check("l: for (;;) break l", "(Loop (Labelled))");
    check("try { a } catch (e) { e } finally { b }", "(Try (Block a) (Catch (Block $e)) (Block b))");
    let code = lower("a.ts", "for (const v of xs) v; for (const k in xs) k");
    assert_eq!(top(&code), "(Each xs $v) (Each xs $k)");
    assert!(matches!((var(&code, "v").origin, var(&code, "k").origin), (Origin::Element(_), Origin::Key(_))));
}

#[test]
fn a_class_has_its_members() {
    let code = lower(
        "a.ts",
        "@Injectable() export abstract class A<T> extends B<T> implements C {
            @Type(() => D) static #n = 1;
            constructor(private readonly s: S, plain: number) { super() }
            m(a: string): void;
            @Get('/') m(a: unknown) {}
            protected p = () => this.m();
            abstract q(): void;
            *[Symbol.iterator]() {}
        }",
    );
    let class = &code.types[0];
    let methods = class.functions.iter().map(|&id| &code[id]).filter(|method| method.kind != FunctionKind::Initializer);
    assert_eq!(methods.map(|method| method.name).join(" "), "A m p q [Symbol.iterator]");
    assert_eq!(class.fields.iter().map(|&field| code[field].name).join(" "), "#n s");
    assert_eq!(class.supertypes[0], TypeRef::Named { path: [sym("B")].into(), args: [named("T")].into() });
    assert_eq!(class.supertypes[1], named("C"));
    assert_eq!((class.visibility, class.modifiers), (Visibility::Public, Modifiers::ABSTRACT));
    assert_eq!(show(&code, class.annotations[0]), "(Annotation Injectable)");
    assert_eq!(show(&code, function(&code, "m").annotations[0]), r#"(Annotation Get "/")"#);
    assert_eq!(function(&code, "p").visibility, Visibility::Protected);
    let field = &code[class.fields[1]];
    let parameter = function(&code, "A").params[0];
    assert_eq!((field.origin, field.visibility), (Origin::Var(parameter), Visibility::Private));
}

#[test]
fn a_computed_base_class_runs_in_the_static_initialiser() {
    let code = lower("a.ts", "class A extends mixin(B) {}");
    assert_eq!(*code.types[0].supertypes, [TypeRef::Unknown]);
    assert_eq!(show(&code, code.statements(code.types[0].functions[0])[0]), "(Call mixin B)");
}

#[test]
fn types_are_kept_as_written() {
    let code = lower(
        "a.ts",
        "type U = | 'a' | -1 | null | readonly n.T[] | keyof X; interface I { (): x is Y; [k: string]: V }",
    );
    let list = TypeRef::List(Box::new(TypeRef::Named { path: [sym("n"), sym("T")].into(), args: [].into() }));
    let text = TypeRef::Literal(Literal::Text("a".into()));
    let number = TypeRef::Literal(Literal::int(-1));
    let keys = TypeRef::Named { path: [sym("keyof")].into(), args: [named("X")].into() };
    assert_eq!(code.types[0].underlying, Some(TypeRef::Union([text, number, named("null"), list, keys].into())));
    assert_eq!(function(&code, "()").returns, Some(named("boolean")));
    assert_eq!(var(&code, "[]").ty, Some(named("V")));
}

#[test]
fn enums_and_namespaces_have_static_members() {
    let code = lower("a.ts", "enum E { A, 'b' = A + 1 } namespace N.M { export const c = () => d(); function d() {} }");
    assert_eq!(var(&code, "A").modifiers, Modifiers::STATIC | Modifiers::FINAL | Modifiers::VARIANT);
    let Origin::Value(value) = var(&code, "b").origin else { panic!("it has a value") };
    assert_eq!(show(&code, value), "(Add $A 1)");
    let inner = Parent::Type(TypeId(2));
    assert_eq!((var(&code, "c").parent, var(&code, "c").visibility), (inner, Visibility::Public));
    assert_eq!((function(&code, "d").parent, function(&code, "d").visibility), (inner, Visibility::Private));
    assert_eq!(body(&code, "c"), "(Return (Call $d))");
    assert_eq!(code.globals.iter().map(|(name, _)| name).join(" "), "E N");
    assert_eq!(code.exports, []);
}

#[test]
fn imports_of_every_form_are_recorded() {
    let code = lower(
        "a.ts",
        "import d, { a as b, type T } from 'x'; import * as n from 'y'; import r = require('z'); import 'e'",
    );
    let name = |name, local| ImportKind::Name { name: sym(name), local: sym(local) };
    let whole = |local| ImportKind::Whole { local: Some(sym(local)) };
    assert_eq!(
        code.imports.iter().map(|import| (import.from.as_str(), import.kind, import.type_only)).collect_vec(),
        [
            ("x", name("default", "d"), false),
            ("x", name("a", "b"), false),
            ("x", name("T", "T"), true),
            ("y", whole("n"), false),
            ("z", whole("r"), false),
            ("e", ImportKind::Effects, false),
        ]
    );
}

#[test]
fn only_what_is_exported_is_public() {
    let code = lower(
        "a.ts",
        "export function a(x: 1): void; export function a(x) {} const b = () => 1, c = () => 2; export { b as z };
        export * from 'x'; export * as n from 'y'; export default () => 3",
    );
    let value = *code.statements(FuncId::TOP_LEVEL).last().unwrap();
    assert_eq!(
        code.exports,
        [
            Export::Local { name: sym("a"), local: sym("a") },
            Export::Local { name: sym("z"), local: sym("b") },
            Export::AllFrom(sym("x")),
            Export::From { name: sym("n"), original: None, from: sym("y") },
            Export::Value { name: sym("default"), value },
        ]
    );
    let public = code.functions[1..].iter().filter(|function| function.visibility == Visibility::Public);
    assert_eq!(public.map(|function| function.name).join(" "), "a b default");
}

#[test]
fn commonjs_exports_are_statements_and_exports() {
    let code =
        lower("a.js", "function a() {} function b() {} module.exports = { a }; exports.c = () => 1; exports.c()");
    let statements = code.statements(FuncId::TOP_LEVEL);
    assert_eq!(code.exports, [Export::Whole(statements[2]), Export::Value { name: sym("c"), value: statements[3] }]);
    assert_eq!(["a", "b"].map(|name| function(&code, name).visibility), [Visibility::Public, Visibility::Private]);
}

#[test]
fn ambient_declarations_are_global() {
    let code = lower(
        "a.d.ts",
        "declare const a: A; declare global { function b(): void } declare module 'm' { export const c: C }",
    );
    assert_eq!(code.globals.iter().map(|(name, _)| name).join(" "), "a b");
    assert_eq!((var(&code, "a").visibility, function(&code, "b").visibility), (Visibility::Public, Visibility::Public));
}

#[test]
fn jsx_elements_are_calls() {
    let code = lower("a.tsx", "<A b c='d' {...e}>\n  <p>hi {f}</p>\n</A>");
    let paragraph = r#"(Call <jsx> "p" (Composite (Entry "children" (Composite "hi" f))))"#;
    let props = format!(r#"(Entry "b" Bool(true)) (Entry "c" "d") (Spread e) (Entry "children" {paragraph})"#);
    assert_eq!(top(&code), format!("(Call A (Composite {props}))"));
}

#[test]
fn no_identifier_of_broken_code_is_lost() {
    for text in
        ["function f() { g(1 lost 2) }", "class A { m() {} ) lost( }", "describe('a', () => { it('b', () => { lost("]
    {
        let code = file(text).facts.code;
        let is_kept = code.nodes().iter().any(|node| match node {
            Node::Unparsed(names) => names.contains(&sym("lost")),
            _ => node.last_name() == Some(sym("lost")) || code.functions.iter().any(|function| function.name == "lost"),
        });
        assert!(code.has_syntax_error && is_kept, "{text}");
    }
}

#[test]
fn every_prefix_of_a_file_lowers() {
    let text =
        "import a, { b } from 'é'; export class A<T> extends B { @d(1) x = `a${b}`; get y() { return <p a={1}>é</p> } }
        namespace N { export const { c = 1, ...d } = e } switch (a) { case 1: for (const x of y) try {} catch {} }
        module.exports.f = async (g: { h: T[] }) => await i<T>(/j/)";
    for (end, _) in text.char_indices() {
        assert_eq!(file(&text[..end]).skipped, None, "{}", &text[..end]);
    }
}

#[test]
fn generated_files_are_recognised() {
    assert!(lower("a.ts", "// Code generated by protoc. DO NOT EDIT.\nexport const a = 1").generated);
    assert!(lower("a.js", &"a=b(c,d);".repeat(400)).generated);
    assert!(!lower("a.ts", "/** Returns an automatically generated id. */\nexport function id() {}").generated);
    assert!(!lower("a.js", &format!("const image = '{}'", "A".repeat(4000))).generated);
}

#[test]
fn operators_leave_their_details_as_marks() {
    let with = |mark, text| marked(&lower("a.ts", text), mark);
    assert_eq!(with(Mark::StrictEquality, "a == b; c === d; e !== f"), "(Equal c d) (NotEqual e f)");
    assert_eq!(with(Mark::KeyTest, "a in b; c >>> d"), "(Other a b)");
    assert_eq!(with(Mark::OptionalAccess, "a?.b.c; d?.[0]; e?.()"), "(Member b a) (Index d 0) (Call e)");
    assert_eq!(with(Mark::Postfix, "a++; ++b; c += 1"), "(Assign Add a 1)");
    assert_eq!(with(Mark::Delete, "delete a.b; void c"), "(Other (Member b a))");
    assert_eq!(with(Mark::Interpolated, "`a${'b'}c`"), "\"b\"");
}
