//! Finds the test classes that start a dependency-injection container without needing it.

use lacuna_ir::{FileId, Landmark, TypeId};
use lacuna_language::testing::Marker;
use lacuna_semantic::resolve::{Program, Resolver};
use lacuna_semantic::test_model;

/// The classes of a file that start a container and have nothing injected. An empty test checks the start itself, so
/// its class is not among them.
pub fn idle(program: &Program, file: FileId) -> Vec<Landmark> {
    let resolver = Resolver::new(program);
    let code = program.code(file);
    let is_idle = |&id: &TypeId| {
        let class = &code[id];
        let boots = test_model::markers(&resolver, file, &class.annotations).iter().any(|it| it.0 == Marker::Boots);
        let takes_nothing = code.functions.iter().filter(|it| it.is_written()).all(|it| it.params.is_empty())
            && code.vars.iter().all(|var| var.annotations.is_empty());
        boots
            && takes_nothing
            && class.supertypes.is_empty()
            && class.annotations.len() == 1
            && !program.text(file.at(class.annotations[0])).contains("PORT")
            && class.functions.iter().all(|&it| !code[it].is_written() || !code.statements(it).is_empty())
            && !class.functions.is_empty()
    };
    let landmark = |id: TypeId| Landmark {
        path: program.path(file).into(),
        span: program.spans(file)[id].name,
        name: code[id].name.to_string(),
    };
    code.type_ids().filter(is_idle).map(landmark).collect()
}
