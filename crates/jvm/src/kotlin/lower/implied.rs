//! Adds the members that the compiler generates for objects, enums and data classes.

use lacuna_ir::text::Span;
use lacuna_ir::{FuncId, Function, Modifiers, Node, Origin, Parent, Shape, TypeDecl, TypeId, TypeRef, Var, sym};

use super::Lowerer;

const CONSTANT: Modifiers = Modifiers::STATIC.union(Modifiers::FINAL).union(Modifiers::SYNTHETIC);

impl Lowerer<'_> {
    fn own_type(&mut self, ty: TypeId) -> TypeRef {
        let TypeDecl { name, type_params, .. } = self.builder.type_decl(ty);
        TypeRef::Named { path: Box::new([*name]), args: type_params.iter().map(|it| TypeRef::named(it.name)).collect() }
    }

    /// Adds the `INSTANCE` field through which Java code refers to an object.
    pub(super) fn imply_instance(&mut self, object: TypeId, span: Span) {
        let ty = Some(self.own_type(object));
        self.builder.declare(Var { name: sym("INSTANCE"), modifiers: CONSTANT, ty, ..Var::default() }, span);
    }

    pub(super) fn imply_entries(&mut self, ty: TypeId, span: Span) {
        let code = &*self.builder.code();
        let constants =
            code[ty].fields.iter().map(|&id| &code[id]).filter(|it| it.modifiers.contains(Modifiers::VARIANT));
        let names: Vec<_> = constants.map(|constant| constant.name).collect();
        let list = Some(TypeRef::List(Box::new(self.own_type(ty))));
        self.initialize(ty, true, |this| {
            let items =
                names.into_iter().map(|name| this.builder.add(Node::Name { name, binding: None }, span)).collect();
            let value = this.builder.add(Node::Composite { shape: Shape::List, ty: None, items }, span);
            let origin = Origin::Value(value);
            let entries = Var { name: sym("entries"), modifiers: CONSTANT, ty: list, origin, ..Var::default() };
            let entries = this.builder.declare_in(Parent::Type(ty), entries, span);
            vec![this.builder.add(Node::Let { vars: Box::new([entries]), value: Some(value) }, span)]
        });
    }

    /// Adds a data class's `copy`. The function gets a body, because it runs the constructor's checks on its arguments.
    pub(super) fn imply_copy(&mut self, ty: TypeId, constructor: FuncId, span: Span) {
        let own = self.own_type(ty);
        let modifiers = Modifiers::SYNTHETIC;
        let copy = Function { name: sym("copy"), modifiers, returns: Some(own.clone()), ..Function::default() };
        let copy = self.builder.open_function(copy, span.into());
        let mut params = Vec::new();
        for original in self.builder.function(constructor).params.clone() {
            let Var { name, ty, origin, .. } = self.builder.var(original).clone();
            let object = self.builder.add(Node::This, span);
            let default = Some(self.builder.add(Node::Member { object, name }, span));
            let param = Var { name, ty, origin, default, modifiers: Modifiers::OPTIONAL, ..Var::default() };
            params.push(self.builder.declare(param, span));
        }
        let class = self.builder.add(Node::Type(Box::new(own)), span);
        let args = params.iter().map(|&param| self.variable(param, span)).collect();
        let made = self.builder.add(Node::New { class, args }, span);
        let result = self.builder.add(Node::Return(Some(made)), span);
        self.builder.function(copy).body = Some(self.builder.add(Node::Block(Box::new([result])), span));
        self.builder.function(copy).params = params.into();
        self.builder.close();
    }
}
