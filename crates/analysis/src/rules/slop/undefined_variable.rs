//! Reports a name in a test that nothing declares.

use heck::ToKebabCase;
use lacuna_ir::{Export, FileId, Import, ImportKind, Node, NodeId, Parent, Role, Severity, Sym, UnaryOp};
use lacuna_semantic::resolve::Symbol;
use lacuna_semantic::test_model;

use crate::rules::{Context, Report, Rule};

pub const RULE: Rule = Rule {
    code: "undefined-variable",
    severity: Severity::Warning,
    page: include_str!("undefined_variable.md"),
    check,
};

/// The usual first parts of package names.
const TOP_LEVEL_PACKAGES: &[&str] = &["java", "javax", "jakarta", "android", "androidx", "org", "com", "io", "net"];

fn check(context: &Context) -> Vec<Report> {
    let code = context.code;
    if code.has_syntax_error {
        return Vec::new();
    }
    let undefined = code.node_ids().filter_map(|node| match code[node] {
        Node::Name { name, binding: None } if is_undeclared(context, node, name) => Some((node, name)),
        _ => None,
    });
    let certain = undefined.filter(|&(node, name)| {
        context.is_live(node) && !is_excused(context, node, name) && !may_be_hidden(context, name)
    });
    let report = |(node, name): (NodeId, Sym)| {
        let message = format!("Nothing here declares `{name}`. Declare it, import it, or mend its spelling.");
        context.at_node(node, &context.symbol_around(node), message)
    };
    certain.map(report).collect()
}

/// Whether a name has no declaration, import or built-in meaning. The resolver treats such a name as a library global,
/// unless a library's wildcard import or base class may provide it.
fn is_undeclared(context: &Context, node: NodeId, name: Sym) -> bool {
    let resolver = context.resolver;
    let file = context.file;
    resolver.symbol(file.at(node)) == Some(Symbol::Library(name))
        // Syntax such as JSX lowers to names that are not written.
        && context.text(context.spans[node]) == name
        && resolver.import_of(file, name).is_none()
        && (resolver.semantics(file).builtin)(&name).is_none()
        && !(test_model::testing(resolver, file).is_global)(&name)
        && context.code.type_param(Parent::Function(context.code.owner(node)), name).is_none()
}

/// Whether the code around a name shows that it need not be a declared variable.
fn is_excused(context: &Context, node: NodeId, name: Sym) -> bool {
    let resolver = context.resolver;
    let code = context.code;
    let semantics = resolver.semantics(context.file);
    let parent = code.parent(node).map(|parent| &code[parent]);
    let is_qualifier = matches!(parent, Some(Node::Member { .. } | Node::MethodReference { .. }));
    let is_label = match parent {
        Some(&Node::Entry { key, .. }) => key == node,
        // An enum's constants need no qualifier in a switch.
        Some(Node::Arm { .. } | Node::Guarded { .. }) => semantics.implicit_this,
        Some(&Node::Annotation { target, .. }) => target == node && !semantics.typing.erased,
        _ => false,
    };
    if semantics.modules.are_namespaces {
        let signs = &test_model::testing(resolver, context.file).undeclared_globals;
        let text = &resolver.program.source(context.file).text;
        let rest_of_line = text[context.spans[node].end as usize..].lines().next().unwrap_or_default();
        let around = code.enclosing_written_function(node).map_or(&**text, |it| context.text(context.spans[it].whole));
        // A module that is imported with a star may get its names in ways that are not seen.
        return code.imports.iter().any(|import| import.kind == ImportKind::All)
            || contains_any(rest_of_line, signs.suppressions)
            || contains_any(around, signs.expected_errors);
    }
    if semantics.modules.open_globals {
        // A test may check whether a global exists, or expect the error for a missing one.
        let is_probed = code.nodes().iter().any(|other| match *other {
            Node::Unary { op: UnaryOp::TypeOf, operand } => code[operand].last_name() == Some(name),
            _ => false,
        });
        let signs = &test_model::testing(resolver, context.file).undeclared_globals;
        let before = &resolver.program.source(context.file).text[..context.spans[node].start as usize];
        let is_waived = before.lines().rev().take(2).any(|line| contains_any(line, signs.suppressions));
        let test = context.test_around(node).map(|test| context.text(context.spans[test.body].whole));
        let is_expected = test.is_some_and(|text| contains_any(text, signs.expected_errors));
        // A capitalized name is usually a global from a typings package, unless the workspace exports that name.
        let is_foreign = name.starts_with(char::is_uppercase) && !is_exported(context, name);
        return is_probed || is_waived || is_expected || is_foreign;
    }
    if semantics.dotted_packages {
        // A class may be generated, or be in another module's part of the package. A name may also be the start of a
        // qualified class name, like `java` in `java.util.List`.
        let members = code.ancestors(node).map_while(|outer| match code[outer] {
            Node::Member { name, .. } => Some(name),
            _ => None,
        });
        let is_class = |(position, member): (usize, Sym)| {
            // A name in capitals may be a variable's constant, but not after two names, as in `java.util.UUID`.
            member.starts_with(char::is_uppercase) && (member.contains(char::is_lowercase) || position > 0)
        };
        let leads_to_class =
            members.enumerate().any(is_class) || (is_qualifier && TOP_LEVEL_PACKAGES.contains(&name.as_str()));
        let is_type = name.starts_with(char::is_uppercase) && (is_qualifier || name.contains(char::is_lowercase));
        // The arguments of an anonymous class may name what its base declares.
        let is_anonymous =
            |outer| matches!(code[outer], Node::New { class, .. } if matches!(code[class], Node::Class(_)));
        return is_label
            || code.ancestors(node).any(is_anonymous)
            || leads_to_class
            || is_type
            || (semantics.smart_casts && may_narrow_receiver(context, node))
            || has_wildcard_import_of_unknown_members(context);
    }
    // A library's package name may differ from the end of its import path. The sign of that is an import whose guessed
    // name is never used.
    let is_misnamed = |import: &Import| {
        import.kind == ImportKind::Whole { local: None }
            && resolver
                .local_name(context.file, import)
                .is_none_or(|local| !code.nodes().iter().any(|other| other.last_name() == Some(local)))
    };
    is_label || (is_qualifier && code.imports.iter().any(is_misnamed))
}

/// Whether code around a node tests or casts `this`, after which the members of a subtype need no qualifier.
fn may_narrow_receiver(context: &Context, node: NodeId) -> bool {
    let code = context.code;
    let function = code.enclosing_written_function(node).unwrap_or(code.owner(node));
    // A `this` that is passed on may be narrowed by a contract, as in `assertIs<Done>(this)`.
    let is_examined = |this: NodeId| code.parent(this).is_some_and(|outer| !matches!(code[outer], Node::Member { .. }));
    context.nodes_of(function).any(|it| code[it] == Node::This && is_examined(it))
}

fn contains_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

fn is_exported(context: &Context, name: Sym) -> bool {
    let program = context.resolver.program;
    let exports = |file: FileId| {
        let offers = |export: &Export| matches!(*export, Export::Local { name: offered, .. } if offered == name);
        program.role(file) != Role::Background && program.code(file).exports.iter().any(offers)
    };
    program.file_ids().any(exports)
}

/// Whether a static wildcard import may bring in unknown names: its class is from a library or extends one.
fn has_wildcard_import_of_unknown_members(context: &Context) -> bool {
    let mut wildcards = context.code.imports.iter().filter(|import| import.kind == ImportKind::All && import.is_static);
    wildcards.any(|import| match context.resolver.module(context.file, import.from) {
        Some(Symbol::Type(class)) => !context.resolver.foreign_supertypes(class).is_empty(),
        _ => true,
    })
}

/// Whether `after`, the text that follows a name, neither continues the identifier nor calls it.
fn ends_name_without_call(after: &str) -> bool {
    !after.starts_with(|next: char| next.is_alphanumeric() || "(_$".contains(next))
}

/// Whether another file may declare the name in a way that Lacuna does not analyse.
fn may_be_hidden(context: &Context, name: Sym) -> bool {
    let resolver = context.resolver;
    let program = context.resolver.program;
    let testing = test_model::testing(resolver, context.file);
    let hides = |text: &str| testing.hidden_declarations.iter().any(|mark| text.contains(mark));
    if let Some(package) = program.package_of(context.file).and_then(|package| program.package(package)) {
        return package.files.iter().map(|&file| program.source(file)).any(|source| {
            let is_unread = source.skipped.is_some() || source.facts.code.has_syntax_error;
            (is_unread && (source.text.is_empty() || source.text.contains(name.as_str()))) || hides(&source.text)
        });
    }
    if resolver.semantics(context.file).modules.are_namespaces {
        let shares = |file: FileId| {
            let text = &program.source(file).text;
            program.platform(file) == program.platform(context.file) && text.contains(&format!("builtins.{name}"))
        };
        return hides(&program.source(context.file).text) || program.file_ids().any(shares);
    }
    let declares_globally = |file: FileId| {
        let source = program.source(file);
        let code = program.code(file);
        // A file without imports and exports is a script, whose top-level declarations are global. A test file always
        // runs as a module, even without them.
        let is_script = code.imports.is_empty() && code.exports.is_empty() && program.role(file) != Role::Test;
        let is_member_of_global = |node: &Node| {
            let Node::Member { object, name: member } = *node else { return false };
            let mut holders = code.descendants(object).filter_map(|inner| code[inner].last_name());
            member == name && holders.any(|holder| testing.undeclared_globals.global_objects.contains(&holder.as_str()))
        };
        let is_declared_so = |line: &str| {
            let mut words = line.split_inclusive(|letter: char| !letter.is_alphanumeric() && !"_$".contains(letter));
            hides(line) && words.any(|word| word.strip_prefix(name.as_str()).is_some_and(ends_name_without_call))
        };
        let is_in_block =
            |start: &&str| source.text.split_once(start).is_some_and(|(_, block)| block.contains(name.as_str()));
        source.text.contains(name.as_str())
            && ((is_script && code.globals.iter().any(|global| global.0 == name))
                || code.nodes().iter().any(is_member_of_global)
                || source.text.lines().any(is_declared_so)
                || testing.undeclared_globals.declaration_blocks.iter().any(is_in_block))
    };
    // A typo is unlikely to be repeated, so a name that other files also use without declaring it is taken for a
    // library's global.
    let uses_it_too = |file: FileId| {
        let is_use = |node: NodeId| {
            program.code(file)[node] == Node::Name { name, binding: None }
                && resolver.symbol(file.at(node)) == Some(Symbol::Library(name))
        };
        file != context.file
            && program.source(file).text.contains(name.as_str())
            && program.code(file).node_ids().any(is_use)
    };
    // A dependency may declare a global that is named after it, as `jest-fetch-mock` declares `fetchMock`.
    let package_end = name.to_kebab_case() + "\"";
    let package_end = if package_end.contains('-') { package_end } else { format!("\"{package_end}") };
    let path = program.path(context.file);
    let mut manifests = program
        .layout()
        .manifests
        .iter()
        .filter(|(manifest, _)| manifest.parent().is_some_and(|folder| path.starts_with(folder)));
    manifests
        .any(|(_, text)| testing.auto_importers.iter().any(|tool| text.contains(tool)) || text.contains(&package_end))
        || program.file_ids().any(|file| declares_globally(file) || uses_it_too(file))
}
