//! Looks up what a plan leaves out about the workspace's declarations: wildcards, `throws` clauses and constructors.

use lacuna_ir::{FuncId, Function, FunctionKind, Home, Named, PlanType, SourceFile, Sym, TypeRef};
use lacuna_language::writer::Files;

/// How many supertypes are searched for an inherited method.
const MAX_ANCESTORS: usize = 8;

/// The library methods whose result type has a wildcard.
const WILDCARD_RESULTS: [&str; 1] = ["getAuthorities"];

fn file_of<'f>(files: &'f dyn Files, name: &Named) -> Option<&'f SourceFile> {
    let Home::Workspace { file, .. } = &name.home else { return None };
    files.source(file).map(|file| &**file)
}

/// The file of a class, and the files that are named like its supertypes.
pub fn lineage<'f>(files: &'f dyn Files, file: &'f SourceFile) -> Vec<&'f SourceFile> {
    let mut found = vec![file];
    for next in 0..MAX_ANCESTORS {
        let Some(&file) = found.get(next) else { break };
        let bases = file.facts.code.types.iter().flat_map(|ty| &ty.supertypes).filter_map(TypeRef::last_name);
        for base in bases {
            let namesakes = files.layout().sources_named(&base).iter().filter(|path| **path != file.path);
            let shared_folders =
                |path: &&std::path::PathBuf| path.iter().zip(&file.path).take_while(|(a, b)| a == b).count();
            found.extend(namesakes.max_by_key(shared_folders).and_then(|path| files.source(path)).map(|it| &**it));
        }
    }
    found
}

/// Whether the result type of a method of this name has a wildcard, as in `List<? extends Pet>`. A plan has only the
/// bound. `owner` is any declaration in the file of the method's class.
pub fn returns_wildcard(files: &dyn Files, owner: &Named, method: Sym) -> bool {
    let has_wildcard = |file: &SourceFile, id: FuncId| {
        let (spans, function) = (&file.facts.spans, &file.facts.code[id]);
        let start = function.annotations.iter().map(|&it| spans[it].end).fold(spans[id].whole.start, u32::max);
        function.name == method
            && file.text.get(start as usize..spans[id].name.start as usize).is_some_and(|head| head.contains('?'))
    };
    let mut family = file_of(files, owner).into_iter().flat_map(|file| lineage(files, file));
    WILDCARD_RESULTS.contains(&method.as_str())
        || family.any(|file| file.facts.code.function_ids().any(|id| has_wildcard(file, id)))
}

/// Whether a function of this name declares `Throwable`, which `throws Exception` does not cover.
pub fn declares_throwable(files: &dyn Files, function: &Named) -> bool {
    let declares = |it: &Function| {
        it.name == function.last() && it.throws.iter().any(|ty| ty.last_name().is_some_and(|name| name == "Throwable"))
    };
    file_of(files, function).is_some_and(|file| file.facts.code.functions.iter().any(declares))
}

/// Whether a class has no other constructor with at least this many parameters, so that `@InjectMocks` picks this one.
pub fn is_largest_constructor(files: &dyn Files, class: &Named, parameters: usize) -> bool {
    file_of(files, class).is_some_and(|file| {
        let code = &file.facts.code;
        let is_rival = |it: &&Function| {
            it.kind == FunctionKind::Constructor
                && it.parent.as_type().is_some_and(|owner| code[owner].name == class.last())
                && it.params.len() >= parameters
        };
        code.functions.iter().filter(is_rival).count() < 2
    })
}

pub fn declares_field(files: &dyn Files, class: &Named, field: &str) -> bool {
    file_of(files, class).is_some_and(|file| {
        let code = &file.facts.code;
        code.types.iter().any(|ty| ty.name == class.last() && ty.fields.iter().any(|&id| code[id].name == field))
    })
}

/// Whether a constructor in the file of a class declares exceptions.
pub fn constructor_throws(files: &dyn Files, class: &PlanType) -> bool {
    let PlanType::Named { name, .. } = class else { return false };
    let throws = |it: &Function| it.kind == FunctionKind::Constructor && !it.throws.is_empty();
    file_of(files, name).is_some_and(|file| file.facts.code.functions.iter().any(throws))
}
