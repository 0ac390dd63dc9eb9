//! Writes the rules for a module's dependencies that hold today. A module's components are the packages or folders
//! directly below the one that holds all its code.
//!
//! ```text
//! web → service → store     store uses no other component, service only store, and web only service
//! ```
//!
//! A dependency that closes a cycle is reported, and its component gets no rule, which would have to allow it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use itertools::Itertools;
use lacuna_ir::{Export, FileId, Generated, ImportKind, Node, Obstacle, Reason, Role, TestKind, sym};
use lacuna_language::architecture::{Architecture, Rule};
use lacuna_semantic::resolve::{Callee, Program, Resolver, Symbol};

use super::{add_file, left_out};

/// Folders that only group the components.
const GROUPS: [&str; 2] = ["internal", "pkg"];

/// What shows that a test is about the architecture.
pub const MARKS: [&str; 6] = ["archunit", "konsist", "dependency-cruiser", "depcruise", "importlinter", "go/parser"];
/// With fewer components, or fewer files in them, a module's structure is plain without a test.
const MANY_COMPONENTS: usize = 3;
const MANY_FILES: usize = 12;

/// For each pair of a component and one that it uses, the files that do so.
type Dependencies<'c> = BTreeMap<(&'c str, &'c str), Vec<FileId>>;

/// Adds the rules for the module that `member` is in.
pub fn add(program: &Program, member: FileId, generated: &mut Generated) -> Result<(), Reason> {
    let resolver = Resolver::new(program);
    let (base, components) = components(&resolver, member);
    let names: BTreeSet<&str> = components.values().map(String::as_str).collect();
    let source = components.keys().find(|&&file| {
        program.role(file) == Role::Production && program.module_root(file) == program.module_root(member)
    });
    let Some(&source) = source.filter(|_| names.len() > 1) else {
        return Err(Obstacle::NothingToCheck.because("its module has fewer than two packages or folders side by side"));
    };
    let base_package = base.join(".") + ".";
    let mut dependencies = Dependencies::new();
    for (&file, own) in &components {
        let used = used_files(&resolver, file).into_iter().filter_map(|used| components.get(&used));
        // The build may generate classes into a component's package, and those are in no file.
        let imports = program.code(file).imports.iter().filter(|_| resolver.semantics(file).dotted_packages);
        let by_name = imports.filter_map(|import| import.from.strip_prefix(&base_package)?.split('.').next());
        let used = used.map(String::as_str).chain(by_name.filter_map(|name| names.get(name).copied()));
        used.filter(|&used| used != own)
            .unique()
            .for_each(|used| dependencies.entry((own, used)).or_default().push(file));
    }
    let breaches = breaches(&dependencies);
    let rule = |&component: &&str| {
        let others = names.iter().filter(|&&other| other != component).map(|other| other.to_string());
        let (allowed, forbidden): (Vec<_>, Vec<_>) =
            others.partition(|other| dependencies.contains_key(&(component, other.as_str())));
        let holds = !forbidden.is_empty() && breaches.iter().all(|breach| breach.0 != component);
        holds.then(|| Rule { component: component.into(), allowed, forbidden })
    };
    let architecture =
        Architecture { base, rules: names.iter().filter_map(rule).collect(), is_acyclic: breaches.is_empty() };
    for pair @ (from, to) in &breaches {
        let reason = Obstacle::Cycle.because(format!("it makes `{from}` depend on `{to}`, which closes a cycle"));
        generated.left_out.extend(
            dependencies[pair].iter().map(|&file| left_out(program, file, TestKind::Architecture, reason.clone())),
        );
    }
    if architecture.rules.is_empty() {
        return Ok(());
    }
    let writer = program.language(source).test_writer().map_err(|reason| Obstacle::Unwritable.because(reason))?;
    let file = writer.architecture_test(program, program.source(source), &architecture)?;
    let tests = architecture.rules.iter().map(|rule| (rule.title(), rule.component.clone()));
    add_file(program, file, TestKind::Architecture, tests, generated);
    Ok(())
}

/// The base of the module that `member` is in, and the component of each file below it that is no test code. A file
/// directly in the base, such as the one that starts the program, is in none.
fn components(resolver: &Resolver, member: FileId) -> (Vec<String>, BTreeMap<FileId, String>) {
    let program = resolver.program;
    let root = program.module_root(member);
    let has_packages = resolver.semantics(member).dotted_packages;
    // A rule for a package holds for its classes in other modules too, as they may be on the class path.
    let is_in_reach = |&file: &FileId| {
        program.platform(file) == program.platform(member)
            && !program.role(file).is_test_code()
            && (has_packages || program.module_root(file) == root)
    };
    let files = program.file_ids().filter(is_in_reach).map(|file| (file, steps(resolver, root, file))).collect_vec();
    let own = files.iter().filter(|it| program.module_root(it.0) == root && program.role(it.0) == Role::Production);
    let base = base_of(own.map(|it| &it.1[..]).collect());
    let components = files.iter().filter_map(|(file, steps)| Some((*file, component(steps, &base, has_packages)?)));
    let components = components.collect();
    (base, components)
}

/// Whether these files of one module are spread over enough components for rules to be worth having.
pub fn has_several_components(program: &Program, sources: &[FileId]) -> bool {
    let resolver = Resolver::new(program);
    let all = sources.iter().map(|&file| steps(&resolver, program.module_root(file), file)).collect_vec();
    let base = base_of(all.iter().map(Vec::as_slice).collect());
    let has_packages = sources.iter().any(|&file| resolver.semantics(file).dotted_packages);
    let sizes = all.iter().filter_map(|steps| component(steps, &base, has_packages)).counts();
    sizes.len() >= MANY_COMPONENTS && sizes.values().sum::<usize>() >= MANY_FILES
}

/// The parts of a file's package, or else the folders from `root` down to it.
fn steps(resolver: &Resolver, root: &Path, file: FileId) -> Vec<String> {
    if resolver.semantics(file).dotted_packages {
        return resolver.code(file).package.unwrap_or_default().split('.').map(String::from).collect();
    }
    let folder = resolver.program.path(file).parent().and_then(|folder| folder.strip_prefix(root).ok());
    folder.into_iter().flatten().map(|step| step.to_string_lossy().into_owned()).collect()
}

fn component(steps: &[String], base: &[String], has_packages: bool) -> Option<String> {
    let below = steps.strip_prefix(base)?;
    let depth = if GROUPS.contains(&below.first()?.as_str()) && !has_packages { 2 } else { 1 };
    Some(below.get(..depth)?.join("/"))
}

/// The deepest folder or package that holds nearly all of these, which leaves out a few scripts and settings.
fn base_of(mut all: Vec<&[String]>) -> Vec<String> {
    let mut base = Vec::new();
    loop {
        let counts = all.iter().filter_map(|steps| steps.get(base.len())).counts();
        let nested: usize = counts.values().sum();
        let Some((step, count)) = counts.into_iter().max_by_key(|&(step, count)| (count, step)) else { return base };
        all.retain(|steps| steps.get(base.len()) == Some(step));
        let has_more_below = all.iter().any(|steps| steps.len() > base.len() + 1);
        if !has_more_below || (count < nested && !["src", "lib"].contains(&step.as_str()) && count * 10 < nested * 9) {
            return base;
        }
        base.push(step.clone());
    }
}

/// The files that a file imports, or whose declarations it uses without an import.
fn used_files(resolver: &Resolver, file: FileId) -> BTreeSet<FileId> {
    let code = resolver.code(file);
    let home = |symbol: Symbol| match symbol {
        Symbol::Function(key) => Some(key.file),
        Symbol::Type(key) => Some(key.file),
        Symbol::Var(key) => Some(key.file),
        Symbol::Value(key) => Some(key.file),
        Symbol::Module(module) => Some(module),
        Symbol::Package(name) => {
            resolver.program.package(name)?.files.iter().copied().find(|&it| !resolver.program.role(it).is_test_code())
        }
        Symbol::Library(_) => None,
    };
    let passed_on = code.exports.iter().filter_map(|export| match *export {
        Export::From { from, .. } | Export::AllFrom(from) => Some(from),
        _ => None,
    });
    let imported = code.imports.iter().flat_map(|import| {
        let member = if let ImportKind::Name { name, .. } = import.kind { Some(name) } else { None };
        [Some(import.from), member.map(|name| sym(&format!("{}.{name}", import.from)))]
    });
    let modules = imported.flatten().chain(passed_on).filter_map(|specifier| resolver.module(file, specifier));
    let mut used: BTreeSet<_> = modules.filter_map(home).collect();
    if !resolver.semantics(file).dotted_packages {
        return used;
    }
    // Compiled classes depend on every type that their code touches, also by a qualified name or through a result.
    for node in code.node_ids().map(|id| file.at(id)) {
        used.extend(resolver.symbol(node).filter(|it| !matches!(it, Symbol::Package(_))).and_then(home));
        used.extend(resolver.ty(node).declaration().map(|ty| ty.file));
        if let (Node::New { .. }, Callee::Construct { ty, .. }) = (&resolver[node], resolver.callee(node)) {
            used.insert(ty.file);
        }
    }
    let declared = code.var_ids().map(|id| resolver.var_ty(file.at(id)));
    let results = code.function_ids().map(|id| resolver.result(file.at(id)));
    used.extend(declared.chain(results).filter_map(|ty| Some(ty.declaration()?.file)));
    used.extend(code.type_ids().flat_map(|id| {
        resolver.lineage(file.at(id)).iter().filter_map(|base| Some(base.declaration()?.file)).collect_vec()
    }));
    used
}

/// The dependencies that close a cycle. Those of the most files are taken to be the intended ones.
fn breaches<'c>(dependencies: &Dependencies<'c>) -> Vec<(&'c str, &'c str)> {
    let mut accepted: Vec<(&str, &str)> = Vec::new();
    let mut breaches = Vec::new();
    for (&(from, to), _) in dependencies.iter().sorted_by_key(|(_, files)| Reverse(files.len())) {
        let (mut reached, mut pending) = (BTreeSet::from([to]), vec![to]);
        while let Some(next) = pending.pop() {
            pending.extend(accepted.iter().filter(|edge| edge.0 == next && reached.insert(edge.1)).map(|edge| edge.1));
        }
        if reached.contains(from) { &mut breaches } else { &mut accepted }.push((from, to));
    }
    breaches
}
