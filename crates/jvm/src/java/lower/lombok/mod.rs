//! Adds the members that Lombok's annotations generate. The members get the bodies that Lombok writes, so that nothing
//! after lowering needs to know about Lombok.
//!
//! ```text
//! @Getter class Box { private int size; }   →   public int getSize() { return this.size; }
//! ```

mod accessors;
mod annotations;
mod builders;
mod constructors;
mod members;
#[cfg(test)]
mod tests;

use annotations::Annotations;
use lacuna_ir::text::Span;
use lacuna_ir::{
    Builder, FileIr, FunctionKind, Modifiers, Origin, TypeDecl, TypeId, TypeRef, Var, VarId, Visibility, sym,
};
use members::{Term, qualified};

/// Each annotation that declares `log`, with that field's type.
const LOGGERS: [(&str, &str); 8] = [
    ("extern.slf4j.Slf4j", "org.slf4j.Logger"),
    ("extern.slf4j.XSlf4j", "org.slf4j.ext.XLogger"),
    ("extern.java.Log", "java.util.logging.Logger"),
    ("extern.log4j.Log4j", "org.apache.log4j.Logger"),
    ("extern.log4j.Log4j2", "org.apache.logging.log4j.Logger"),
    ("extern.apachecommons.CommonsLog", "org.apache.commons.logging.Log"),
    ("extern.jbosslog.JBossLog", "org.jboss.logging.Logger"),
    ("extern.flogger.Flogger", "com.google.common.flogger.FluentLogger"),
];

struct Generator<'b> {
    builder: &'b mut Builder,
    class: TypeId,
    annotations: Annotations,
    fields: Vec<Field>,
    /// The span that all generated code is attributed to.
    span: Span,
}

/// A field or a parameter, with Lombok's annotations on it.
#[derive(Clone)]
struct Field {
    var: Var,
    annotations: Annotations,
}

impl Field {
    fn of(code: &FileIr, var: VarId) -> Self {
        Field { var: code[var].clone(), annotations: Annotations::of(code, &code[var].annotations) }
    }

    fn is(&self, modifier: Modifiers) -> bool {
        self.var.modifiers.contains(modifier)
    }

    /// Whether annotations on the class, such as `@Getter`, apply to this field.
    fn is_property(&self) -> bool {
        !self.is(Modifiers::STATIC) && !self.var.name.starts_with('$')
    }

    /// Whether the declaration initialises the field. `@Builder.Default` moves the initial value into the builder.
    fn has_value(&self) -> bool {
        matches!(self.var.origin, Origin::Value(_)) && !self.annotations.has("Builder.Default")
    }

    fn is_constructor_argument(&self) -> bool {
        self.is_property() && !(self.is(Modifiers::FINAL) && self.has_value())
    }

    fn param(&self) -> Var {
        Var { name: self.var.name, ty: self.var.ty.clone(), ..Var::default() }
    }

    fn value(&self) -> Term {
        if self.is(Modifiers::STATIC) { Term::Name(self.var.name) } else { Term::This.member(self.var.name) }
    }

    /// Assigns the parameter of the same name to the field, with a null check if the field is `@NonNull`.
    fn assignment(&self) -> Term {
        let mut given = Term::Param(self.var.name);
        if self.annotations.has("NonNull") {
            let check =
                ["util", "Objects", "requireNonNull"].map(sym).into_iter().fold(Term::Name(sym("java")), Term::member);
            given = Term::Call(check.into(), vec![given]);
        }
        self.value().assign(given)
    }
}

/// Whether a class is a `@UtilityClass`, all of whose members are implicitly static.
pub fn is_utility_class(code: &FileIr, class: TypeId) -> bool {
    Annotations::of(code, &code[class].annotations).has("experimental.UtilityClass")
}

/// Adds the generated members to the open class, whose written members have been lowered.
pub fn generate(builder: &mut Builder, class: TypeId, superclass: Option<TypeRef>, span: Span) {
    let code = &*builder.code();
    let annotations = Annotations::of(code, &code[class].annotations);
    let mut generator = Generator { builder, class, annotations, fields: Vec::new(), span };
    generator.field_defaults();
    let code = &*generator.builder.code();
    generator.fields = code[class].fields.iter().map(|&field| Field::of(code, field)).collect();
    generator.utility_class();
    generator.constructors();
    generator.accessors();
    generator.builders(superclass);
    generator.logger();
    generator.remove_final_from_defaults();
}

impl Generator<'_> {
    fn field_defaults(&mut self) {
        let (level, makes_final) = match self.annotations.get("experimental.FieldDefaults") {
            Some(defaults) => (defaults.access("level", None), defaults.flag("makeFinal") == Some(true)),
            None if self.annotations.has("Value") => (Some(Visibility::Private), true),
            None => return,
        };
        if self.annotations.has("Value") && !self.annotations.has("experimental.NonFinal") {
            self.builder.type_decl(self.class).modifiers |= Modifiers::FINAL;
        }
        for id in self.builder.type_decl(self.class).fields.clone() {
            let field = Field::of(self.builder.code(), id);
            if !field.is_property() {
                continue;
            }
            let var = self.builder.var(id);
            if var.visibility == Visibility::Package && !field.annotations.has("experimental.PackagePrivate") {
                var.visibility = level.unwrap_or(var.visibility);
            }
            if makes_final && !field.annotations.has("experimental.NonFinal") {
                var.modifiers |= Modifiers::FINAL;
            }
        }
    }

    /// Makes the methods and nested types of a `@UtilityClass` static. The fields were made static earlier, because
    /// that decides which initialiser their values are lowered into.
    fn utility_class(&mut self) {
        if !is_utility_class(self.builder.code(), self.class) {
            return;
        }
        let TypeDecl { functions, types, .. } = self.builder.type_decl(self.class).clone();
        for id in functions {
            let function = self.builder.function(id);
            if function.kind == FunctionKind::Named {
                function.modifiers |= Modifiers::STATIC;
            }
        }
        types.into_iter().for_each(|ty| self.builder.type_decl(ty).modifiers |= Modifiers::STATIC);
        self.builder.type_decl(self.class).modifiers |= Modifiers::FINAL;
        self.constructor(Visibility::Private, Vec::new(), Vec::new());
    }

    /// Removes `final` from `@Builder.Default` fields, which would otherwise be taken for constants although a
    /// constructor can replace their values.
    fn remove_final_from_defaults(&mut self) {
        for (id, field) in self.builder.type_decl(self.class).fields.clone().into_iter().zip(&self.fields) {
            if field.annotations.has("Builder.Default") {
                self.builder.var(id).modifiers.remove(Modifiers::FINAL);
            }
        }
    }

    fn logger(&mut self) {
        if let Some((_, ty)) = LOGGERS.iter().find(|(annotation, _)| self.annotations.has(annotation)) {
            let modifiers = Modifiers::STATIC | Modifiers::FINAL;
            self.field(Var { name: sym("log"), ty: Some(qualified(ty, [])), modifiers, ..Var::default() });
        }
    }
}
