//! Decides when two objects of the workspace's classes are equal: by an `equals` of their own, by the components of a
//! data class, or by identity.

use std::rc::Rc;

use lacuna_ir::{FuncKey, Modifiers, NodeKey, Sym, TypeKey, sym};
use lacuna_semantic::resolve::Resolver;

use super::{Data, Flow, Object, PathExecutor, Value};

/// How the objects of a class are compared.
#[derive(Clone, Default)]
pub enum Comparison {
    #[default]
    Unknown,
    Identity,
    /// Objects of the same class are equal if these fields are.
    Components(Rc<[Sym]>),
}

/// The primary constructor of a data class that has no `equals` of its own. Its parameters are the class's components.
pub fn data_constructor(resolver: &Resolver, class: TypeKey) -> Option<FuncKey> {
    let is_copy = |&method: &FuncKey| {
        resolver[method].name == "copy" && resolver[method].modifiers.contains(Modifiers::SYNTHETIC)
    };
    let is_data = resolver.methods(class).iter().any(is_copy) && own_equals(resolver, class).is_none();
    is_data.then(|| resolver.constructors(class).into_iter().min())?
}

fn own_equals(resolver: &Resolver, class: TypeKey) -> Option<FuncKey> {
    let mut methods = resolver.ancestors(class).flat_map(|ty| resolver.methods(ty).to_vec());
    methods.find(|&method| resolver[method].name == sym("equals") && resolver[method].params.len() == 1)
}

impl Object {
    /// Whether two distinct objects are equal, if that is known without running any code.
    pub(super) fn equals(&self, other: &Object) -> Option<bool> {
        match &self.comparison {
            Comparison::Unknown => None,
            Comparison::Components(names) if self.ty == other.ty => {
                let components = names.iter().map(|&name| self.field(name)?.equals(&other.field(name)?));
                let components: Vec<_> = components.collect();
                if components.contains(&Some(false)) { Some(false) } else { components.into_iter().min().flatten() }
            }
            _ => Some(false),
        }
    }
}

impl PathExecutor<'_> {
    pub(super) fn comparison_of(&self, class: TypeKey) -> Comparison {
        let resolver = self.resolver;
        // Elsewhere a code generator may have added an `equals`.
        if resolver.semantics(class.file).extensions.is_none() {
            return Comparison::Unknown;
        }
        if let Some(constructor) = data_constructor(resolver, class) {
            let names = resolver[constructor].params.iter().map(|&param| resolver[constructor.to(param)].name);
            return Comparison::Components(names.collect());
        }
        let has_library_base = resolver.ancestors(class).count() < resolver.lineage(class).len();
        let is_wrapper = resolver[class].modifiers.contains(Modifiers::INLINE);
        match resolver[class].fields[..] {
            _ if has_library_base || own_equals(resolver, class).is_some() => Comparison::Unknown,
            [only, ..] if is_wrapper => Comparison::Components([resolver[class.to(only)].name].into()),
            _ => Comparison::Identity,
        }
    }

    /// The result of `a == b` if `a` has an `equals` of its own that is understood. Otherwise tells the search how to
    /// make the components of a data class equal or different.
    pub(super) fn compare_objects(&mut self, node: NodeKey, a: &Value, b: &Value) -> Flow<Option<bool>> {
        let (Data::Object(ours), Data::Object(theirs)) = (&a.data, &b.data) else { return Ok(None) };
        if let Comparison::Components(names) = &ours.comparison {
            for (a, b) in names.iter().filter_map(|&name| ours.field(name).zip(theirs.field(name))) {
                self.note_comparison(&a, &b);
                self.note_comparison(&b, &a);
                self.compare_objects(node, &a, &b)?;
            }
        }
        let is_real = !ours.is_mock && !theirs.is_mock && self.is_scenario() && self.has_extensions(node);
        let Some(equals) = ours.ty.filter(|_| is_real).and_then(|class| own_equals(self.resolver, class)) else {
            return Ok(None);
        };
        Ok(self.invoke(equals, Some(a.clone()), None, vec![b.clone()])?.data.is_truthy())
    }
}
