//! Edges for the tests that are written in a language which Lacuna cannot read, such as Spock's Groovy. Such a test may
//! run whatever it names.

use heck::ToLowerCamelCase;
use lacuna_ir::Sym;

use super::Linker;
use super::requests::UNKNOWN;
use crate::index::graph::Vertex;

impl Linker<'_, '_> {
    /// Links the file's declarations that an unread test names, and returns whether there are any.
    pub(super) fn link_unread_tests(&mut self) -> bool {
        let project = self.resolver.program.project(self.file);
        // Groovy calls an accessor by the name of its property.
        let is_named = |name: &Sym| {
            let property = ["get", "set", "is"].iter().find_map(|prefix| name.strip_prefix(prefix));
            project.is_in_unread_tests(name)
                || property.is_some_and(|it| project.is_in_unread_tests(&it.to_lower_camel_case()))
        };
        let declared = self.code.functions.iter().map(|it| it.name).chain(self.code.types.iter().map(|it| it.name));
        let named: Vec<_> = declared.filter(is_named).collect();
        let loaded = Vertex::loaded(self.file);
        named.iter().for_each(|&name| self.add(loaded, Vertex::Mention(self.language, name)));
        let boots = self.runtime.container_annotations.iter().any(|name| project.is_in_unread_tests(name));
        if boots {
            self.add(loaded, Vertex::Container);
            self.send(loaded, UNKNOWN);
        }
        boots || !named.is_empty()
    }
}
