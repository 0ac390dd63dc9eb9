//! Describes a file's API without its implementation, so that tests can be written from the contract alone.
//!
//! An outline is built from declarations and never copied from the source text. That way no body, default value,
//! constant value or ordinary comment can leak into it.

mod types;

use itertools::Itertools;
use lacuna_ir::text::Span;
use lacuna_ir::{
    DeclSpan, FileId, FileIr, FuncId, FunctionKind, Modifiers, Node, Origin, Parent, SourceFile, Sym, TestKind, TypeId,
    TypeKind, Var, Visibility,
};
use lacuna_language::Language;
use lacuna_semantic::cases::{self, Case, limits};
use lacuna_semantic::eval::Evaluator;
use lacuna_semantic::resolve::{Program, Resolver, Subtype, Ty};
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Outline {
    #[serde(flatten)]
    members: Members,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    limits: Vec<Limit>,
}

#[derive(Default, Serialize)]
struct Members {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    types: Vec<Type>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fields: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    functions: Vec<Signature>,
}

#[derive(Serialize)]
struct Type {
    declaration: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    doc: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    values: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    subtypes: Vec<String>,
    #[serde(flatten)]
    members: Members,
}

#[derive(Serialize)]
struct Signature {
    signature: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    doc: Option<String>,
}

/// A limit on an input that tests should try from both sides.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Limit {
    symbol: String,
    input: String,
    is_length: bool,
    /// The values on both sides of the limit, in ascending order.
    values: Vec<String>,
    /// Whether the limit comes from an annotation, a tag or a schema, rather than from a comparison in a body.
    is_declared: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// The contract, plus the limits found in function bodies and the helpers that only the package's tests can call.
    All,
    /// Only what a caller from outside can see.
    Contract,
}

pub fn of(program: &Program, file: FileId, detail: Detail) -> Outline {
    let resolver = &Resolver::new(program);
    let evaluator = Evaluator::new(resolver);
    let code = program.code(file);
    // Go, the language without overriding, has no private members. What is visible only in its package takes their
    // place, and is left out of the contract.
    let hides_package = detail == Detail::Contract && !resolver.semantics(file).overriding;
    let hidden = if hides_package { Visibility::Package } else { Visibility::Private };
    let builder = OutlineBuilder { resolver, file, code, hidden, source: program.source(file) };
    let names = |cases: &[Case]| cases.iter().map(|case| case.name(resolver)).collect();

    let is_open = |limit: &limits::Limit| match limit.holder {
        limits::Holder::Parameter(function, _) => builder.shows_function(function.id),
        _ if detail == Detail::All => true,
        // In a language with private fields, a limit on a private field is still part of its class's contract.
        limits::Holder::Field(var) => {
            let Var { parent, visibility, .. } = code[var.id];
            let is_shown = !builder.is_local(parent) && parent.as_type().is_some_and(|ty| builder.shows_type(ty));
            is_shown && (visibility > hidden || !hides_package)
        }
        limits::Holder::Schema(var) => code[var.id].visibility > hidden && !builder.is_local(code[var.id].parent),
    };
    let declared = limits::of(&evaluator, file).into_iter().filter(is_open).map(|limit| {
        let symbol = limit.symbol(resolver);
        let input = limit.name(resolver);
        Limit { symbol, input, is_length: limit.is_length, values: names(&limit.cases), is_declared: true }
    });
    let functions = code.function_ids().filter(|&id| detail == Detail::All && builder.shows_function(id));
    let guards = functions.flat_map(|id| cases::of(&evaluator, file.at(id))).filter(|it| it.kind == TestKind::Boundary);
    let compared = guards.map(|site| {
        let symbol = code.qualified_name(site.function.id);
        let input = site.input.name(resolver, site.function);
        Limit { symbol, input, is_length: site.input.is_length, values: names(&site.cases), is_declared: false }
    });
    Outline { members: builder.members(Parent::TOP_LEVEL), limits: declared.chain(compared).collect() }
}

struct OutlineBuilder<'a> {
    resolver: &'a Resolver<'a>,
    file: FileId,
    code: &'a FileIr,
    source: &'a SourceFile,
    /// Declarations with this visibility or less are left out.
    hidden: Visibility,
}

impl OutlineBuilder<'_> {
    fn shows_function(&self, id: FuncId) -> bool {
        let function = &self.code[id];
        function.visibility > self.hidden
            && !matches!(function.kind, FunctionKind::Lambda | FunctionKind::Initializer)
            && !self.is_local(function.parent)
    }

    fn is_local(&self, parent: Parent) -> bool {
        self.code.scopes(parent).any(|scope| matches!(scope, Parent::Function(outer) if outer != FuncId::TOP_LEVEL))
    }

    fn members(&self, parent: Parent) -> Members {
        let code = self.code;
        let spans = &self.source.facts.spans;
        let is_field = |var: &&Var| {
            (var.parent == parent && !var.name.is_empty() && var.visibility > self.hidden)
                && !var.modifiers.contains(Modifiers::VARIANT)
                && !matches!(var.origin, Origin::Value(value) if matches!(code[value], Node::Function(_)))
        };
        let signature = |id: FuncId| {
            let is_written = !code[id].modifiers.contains(Modifiers::SYNTHETIC);
            Signature {
                signature: types::signature(code, id),
                doc: self.doc(spans[id], code[id].name).filter(|_| is_written),
            }
        };
        let types = code.type_ids().filter(|&id| code[id].parent == parent && self.shows_type(id));
        let functions = code.function_ids().filter(|&id| code[id].parent == parent && self.shows_function(id));
        Members {
            types: types.map(|id| self.describe(id)).collect(),
            fields: code.vars.iter().filter(is_field).map(|var| types::variable(code, var)).collect(),
            functions: functions.map(signature).collect(),
        }
    }

    /// Whether a type is in the outline. An unexported type is included if a shown signature uses it, since a test must
    /// build that argument.
    fn shows_type(&self, id: TypeId) -> bool {
        let code = self.code;
        let ty = &self.code[id];
        let names_it =
            |function| types::signature(code, function).split(|it: char| !it.is_alphanumeric()).contains(&&*ty.name);
        let is_needed = || code.function_ids().filter(|&function| self.shows_function(function)).any(names_it);
        !ty.name.is_empty()
            && (ty.visibility > self.hidden
                || (matches!(ty.kind, TypeKind::Interface | TypeKind::Alias) && is_needed()))
    }

    fn describe(&self, id: TypeId) -> Type {
        let resolver = self.resolver;
        let own = Ty::instance(self.file.at(id));
        let ty = if self.code[id].kind == TypeKind::Alias { resolver.underlying_of(&own) } else { own };
        let value = |variant| Case::Variant(variant).name(resolver);
        let subtype = |subtype: Subtype| Case::Subtype(subtype).name(resolver);
        Type {
            declaration: types::declaration(self.code, id),
            doc: self.doc(self.source.facts.spans[id], self.code[id].name),
            values: resolver.variants(&ty).into_iter().flatten().map(value).collect(),
            subtypes: resolver.subtypes(&ty).into_iter().flatten().map(subtype).collect(),
            members: self.members(Parent::Type(id)),
        }
    }

    /// A declaration's documentation: a `/** … */` comment just above it, or Go-style line comments that start with its
    /// name.
    fn doc(&self, declaration: DeclSpan, name: Sym) -> Option<String> {
        let source = self.source;
        let comments = &self.source.facts.spans.comments;
        let start = declaration.whole.start.min(declaration.name.start);
        // Search from the start of the line, since words such as `export const` may precede the declaration.
        let mut end = source.text[..start as usize].rfind('\n').map_or(0, |at| at as u32 + 1);
        let above = comments[..comments.partition_point(|comment| comment.end <= end)].iter().rev();
        let is_adjacent = |comment: &&Span| {
            let gap = source.slice(Span { start: comment.end, end: std::mem::replace(&mut end, comment.start) });
            gap.trim().is_empty() && gap.matches('\n').count() <= 1
        };
        let mut texts = above.take_while(is_adjacent).map(|&comment| source.slice(comment)).collect_vec();
        let syntax = Language::get(source.language).comments;
        let named_opening = format!("{} {name} ", syntax.line);
        let opens = |text: &&str| syntax.starts_documentation_block(text) || text.starts_with(&named_opening);
        let first = texts.iter().position(opens)?;
        texts = match syntax.starts_documentation_block(texts[first]) {
            true => vec![texts[first]],
            false => texts.drain(..=first).rev().collect(),
        };
        let lines = texts.into_iter().flat_map(|text| syntax.strip_closing_marker(text).lines());
        let mut lines = lines.map(|line| line.trim().trim_start_matches(|it| syntax.is_marker_character(it)).trim());
        Some(lines.join("\n").trim().into())
    }
}
