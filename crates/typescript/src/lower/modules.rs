//! Lowers the imports and exports of ES modules and of CommonJS.

use rustc_hash::FxHashSet;

use super::declarations::dotted_parts;
use super::expressions::bare;
use super::literals::constant_key;
use super::{
    Binding, Export, Import, ImportKind, Label, Lowerer, Node, NodeId, Parent, Shape, Sym, Syntax, TypeId, Visibility,
    first_part, parts, sym,
};

/// The value of a name or a specifier, which may be written as a string.
fn spelled(syntax: Option<Syntax>) -> Option<Sym> {
    syntax.and_then(constant_key)
}

/// The two names of `a as b`. Without `as`, both are `a`.
fn renaming(specifier: Syntax) -> Option<(Sym, Sym)> {
    let name = spelled(specifier.field("name"))?;
    Some((name, spelled(specifier.field("alias")).unwrap_or(name)))
}

fn is_type_only(syntax: Syntax) -> bool {
    syntax.tokens().any(|token| matches!(token.kind(), "type" | "typeof"))
}

impl<'t> Lowerer<'t> {
    pub(super) fn import(&mut self, statement: Syntax<'t>) {
        let required = statement.child("import_require_clause");
        let Some(from) = spelled(required.unwrap_or(statement).field("source")) else { return };
        let whole = |clause| ImportKind::Whole { local: spelled(first_part(clause)) };
        let mut kinds: Vec<_> = required.map(|clause| (whole(clause), false)).into_iter().collect();
        for part in statement.child("import_clause").into_iter().flat_map(parts) {
            match part.kind() {
                "namespace_import" => kinds.push((whole(part), false)),
                "named_imports" => kinds.extend(parts(part).filter_map(|specifier| {
                    let (name, local) = renaming(specifier)?;
                    Some((ImportKind::Name { name, local }, is_type_only(specifier)))
                })),
                _ => kinds.push((ImportKind::Name { name: sym("default"), local: part.sym() }, false)),
            }
        }
        if kinds.is_empty() {
            kinds.push((ImportKind::Effects, false));
        }
        for (kind, type_only) in kinds {
            let type_only = type_only || is_type_only(statement);
            self.builder.code().imports.push(Import { from, kind, is_static: false, type_only });
        }
    }

    pub(super) fn export(&mut self, statement: Syntax<'t>, out: &mut Vec<NodeId>) {
        let from = spelled(statement.field("source"));
        if let Some(declaration) = statement.field("declaration") {
            self.export_declaration(statement, declaration, out);
        } else if let Some(clause) = statement.child("export_clause") {
            for (local, name) in parts(clause).filter_map(renaming) {
                let forwarded = from.map(|from| Export::From { name, original: Some(local), from });
                self.record_export(forwarded.unwrap_or(Export::Local { name, local }));
            }
        } else if let Some(from) = from {
            let name = spelled(statement.child("namespace_export").and_then(first_part));
            self.record_export(name.map_or(Export::AllFrom(from), |name| Export::From { name, original: None, from }));
        } else if statement.child("namespace").is_none()
            && let Some(syntax) = parts(statement).last()
        {
            self.outside_members(|this| {
                let value = this.default_export(syntax);
                if let Node::Class(class) = *this.builder.node(value) {
                    this.decorate_export(class, statement);
                }
                let is_whole = statement.child("=").is_some();
                this.record_export(if is_whole {
                    Export::Whole(value)
                } else {
                    Export::Value { name: sym("default"), value }
                });
                out.push(value);
            });
        }
    }

    fn export_declaration(&mut self, statement: Syntax<'t>, declaration: Syntax<'t>, out: &mut Vec<NodeId>) {
        let first = self.bound.len();
        let depth = self.builder.depth();
        self.statement(declaration, out);
        let declared: Vec<_> = self.bound[first..].iter().filter(|bound| bound.0 == depth).copied().collect();
        for (_, local, binding) in declared {
            self.set_visibility(binding, Visibility::Public);
            let name = if statement.child("default").is_some() { sym("default") } else { local };
            self.record_export(Export::Local { name, local });
            if let Binding::Type(class) = binding {
                self.decorate_export(class, statement);
            }
        }
    }

    /// Adds the decorators that precede `export` to the exported class.
    fn decorate_export(&mut self, class: TypeId, statement: Syntax<'t>) {
        let before = self.decorators(statement.children());
        let annotations = &mut self.builder.type_decl(class).annotations;
        *annotations = [&*before, annotations].concat().into();
    }

    fn default_export(&mut self, value: Syntax<'t>) -> NodeId {
        let inner = bare(value);
        self.named_value(value, Some(inner.field("name").map_or_else(|| Label::implied("default", inner), Label::of)))
    }

    /// Records an export, unless it belongs to a namespace or repeats the previous export, as an overload does.
    fn record_export(&mut self, export: Export) {
        let exports = &mut self.builder.code().exports;
        if self.namespace.is_none() && exports.last() != Some(&export) {
            exports.push(export);
        }
    }

    /// If `target = value` is a CommonJS export, records the export and returns the lowered value in place of the
    /// assignment.
    pub(super) fn commonjs_export(&mut self, target: Syntax<'t>, value: Syntax<'t>) -> Option<NodeId> {
        if self.builder.parent() != Parent::TOP_LEVEL
            || !["module", "exports"].iter().any(|start| target.text().starts_with(start))
        {
            return None;
        }
        let (object, key) = match target.field("index") {
            Some(index) if index.kind() == "string" => (target.field("object")?, Some(index)),
            _ => (target, None),
        };
        let path: Vec<_> = dotted_parts(object).into_iter().chain(key).map(Label::of_key).collect();
        if self.builder.lookup(path[0].name).is_some() {
            return None;
        }
        match path.iter().map(|label| label.name.as_str()).collect::<Vec<_>>()[..] {
            ["exports"] => Some(self.default_export(value)),
            ["module", "exports"] => {
                let value = self.default_export(value);
                self.record_export(Export::Whole(value));
                Some(value)
            }
            ["exports", name] | ["module", "exports", name] => {
                let value = self.named_value(value, path.last().copied());
                self.record_export(Export::Value { name: sym(name), value });
                Some(value)
            }
            _ => None,
        }
    }

    /// Makes public the top-level declarations that are exported by a separate statement, such as `export { a }`.
    pub(super) fn publish_exports(&mut self) {
        let code = self.builder.code();
        let mut names = FxHashSet::default();
        let mut values = Vec::new();
        for export in &code.exports {
            match *export {
                Export::Local { local, .. } => names.extend([local]),
                Export::Value { value, .. } | Export::Whole(value) => values.push(value),
                Export::From { .. } | Export::AllFrom(_) => {}
            }
        }
        while let Some(value) = values.pop() {
            match &code[value] {
                Node::Name { name, .. } => names.extend([*name]),
                Node::Composite { shape: Shape::Record, items, .. } => values.extend(items),
                Node::Entry { value, .. } | Node::Cast { value, .. } | Node::Spread(value) => values.push(*value),
                _ => {}
            }
        }
        // Outside a module, what `declare` declares is global.
        let is_module = !code.imports.is_empty() || !code.exports.is_empty();
        let mut public = if is_module { Vec::new() } else { std::mem::take(&mut self.ambient) };
        public.extend(code.globals.iter().filter(|(name, _)| names.contains(name)).map(|&(_, binding)| binding));
        public.into_iter().for_each(|binding| self.set_visibility(binding, Visibility::Public));
    }
}
