//! Adds what a record's components imply: fields, accessors and the canonical constructor.

use itertools::Itertools;
use lacuna_ir::{DeclSpan, Function, FunctionKind, Modifiers, Origin, Sym, TypeDecl, TypeId, Var, VarId, Visibility};
use lacuna_language::syntax::Syntax;

use super::Lowerer;

impl<'t> Lowerer<'t> {
    /// Declares the components as fields of the open type.
    pub(super) fn open_record(&mut self, record: Syntax<'t>) {
        for (component, span) in self.parameters(record) {
            let modifiers = component.modifiers | Modifiers::FINAL;
            let field = self.builder.declare(Var { visibility: Visibility::Private, modifiers, ..component }, span);
            self.component_spans.insert(field, span);
        }
    }

    fn component_fields(&mut self, record: TypeId) -> Vec<(VarId, DeclSpan)> {
        let fields = self.builder.type_decl(record).fields.iter();
        fields.filter_map(|field| Some((*field, *self.component_spans.get(field)?))).collect()
    }

    /// The canonical constructor's parameters, not yet declared.
    pub(super) fn components(&mut self, record: TypeId) -> Vec<(Var, DeclSpan)> {
        self.component_fields(record).into_iter().map(|(field, span)| (self.param_for(field), span)).collect()
    }

    /// Adds the record's implicit members, unless the source declares them itself.
    pub(super) fn close_record(&mut self, record: TypeId, span: DeclSpan) {
        let fields = self.component_fields(record);
        let code = &*self.builder.code();
        let is_canonical = |function: &Function| {
            function.kind == FunctionKind::Constructor
                && function.params.len() == fields.len()
                && function.params.iter().zip(&fields).all(|(&param, &(field, _))| {
                    code[param].name == code[field].name && erasure(&code[param]) == erasure(&code[field])
                })
        };
        let written = code[record].functions.iter().copied().find(|&id| is_canonical(&code[id]));
        let TypeDecl { name, visibility, .. } = code[record];
        let constructor = written.unwrap_or_else(|| {
            let constructor = Function { name, visibility, kind: FunctionKind::Constructor, ..Function::default() };
            let params = self.components(record);
            self.synthesize(constructor, params, span)
        });

        let params = self.builder.function(constructor).params.iter().copied().collect_vec();
        for ((field, span), param) in fields.into_iter().zip(params) {
            let field = self.builder.var(field);
            field.origin = Origin::Var(param);
            let accessor = Function { name: field.name, returns: field.ty.clone(), ..Function::default() };
            self.add_implicit_function(accessor, Vec::new(), span);
        }
    }
}

fn erasure(var: &Var) -> Option<Sym> {
    var.ty.as_ref()?.last_name()
}
