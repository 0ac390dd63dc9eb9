//! Generates Lombok's getters, setters and `with` methods.

use lacuna_ir::{Function, Modifiers, TypeRef, Visibility, sym};

use super::annotations::Arguments;
use super::members::{Term, prefixed, signature};
use super::{Field, Generator};

impl Generator<'_> {
    pub(super) fn accessors(&mut self) {
        for field in self.fields.clone() {
            self.getter(&field);
            self.setter(&field);
            self.wither(&field);
        }
    }

    fn getter(&mut self, field: &Field) -> Option<()> {
        let visibility = self.requested(field, "Getter", &["Data", "Value"])?;
        let name = self.accessor_name(field, if is_boolean(field) { "is" } else { "get" }, self.is_fluent(field))?;
        let getter = signature(&name, visibility, field.var.ty.clone()?);
        let modifiers = field.var.modifiers & Modifiers::STATIC;
        self.method(Function { modifiers, ..getter }, Vec::new(), vec![field.value().returned()]);
        Some(())
    }

    fn setter(&mut self, field: &Field) -> Option<()> {
        let visibility = self.requested(field, "Setter", &["Data"]).filter(|_| !field.is(Modifiers::FINAL))?;
        let is_fluent = self.is_fluent(field);
        let name = self.accessor_name(field, "set", is_fluent)?;
        let chains = self.styles(field).find_map(|style| style.flag("chain")).unwrap_or(is_fluent);
        let (returns, body) = if chains && !field.is(Modifiers::STATIC) {
            (self.class_type(), vec![field.assignment(), Term::This.returned()])
        } else {
            (TypeRef::named(sym("void")), vec![field.assignment()])
        };
        let modifiers = field.var.modifiers & Modifiers::STATIC;
        self.method(Function { modifiers, ..signature(&name, visibility, returns) }, vec![field.param()], body);
        Some(())
    }

    fn wither(&mut self, field: &Field) -> Option<()> {
        let visibility = self.requested(field, "With", &[]).filter(|_| field.is_constructor_argument())?;
        let name = self.accessor_name(field, "with", false)?;
        let class = self.class_type();
        let args =
            self.fields.iter().filter(|other| other.is_constructor_argument()).map(|other| {
                if other.var.name == field.var.name { Term::Param(field.var.name) } else { other.value() }
            });
        let copy = Term::New(class.clone(), args.collect());
        self.method(signature(&name, visibility, class), vec![field.param()], vec![copy.returned()]);
        Some(())
    }

    /// The visibility of an accessor, or `None` if none is generated. `annotation` is the one that requests the
    /// accessor, such as `Getter`. It is looked for on the field first, and then on the class. `bundles` are the class
    /// annotations that imply it, such as `Data`.
    fn requested(&self, field: &Field, annotation: &str, bundles: &[&str]) -> Option<Visibility> {
        match (field.annotations.get(annotation), self.annotations.get(annotation)) {
            (None, _) if !field.is_property() => None,
            (Some(arguments), _) | (None, Some(arguments)) => arguments.visibility("value"),
            (None, None) => bundles.iter().any(|bundle| self.annotations.has(bundle)).then_some(Visibility::Public),
        }
    }

    /// The arguments of the `@Accessors` annotations on the field and on its class, in that order.
    fn styles<'a>(&'a self, field: &'a Field) -> impl Iterator<Item = &'a Arguments> {
        [&field.annotations, &self.annotations].into_iter().filter_map(|on| on.get("experimental.Accessors"))
    }

    fn is_fluent(&self, field: &Field) -> bool {
        self.styles(field).find_map(|style| style.flag("fluent")) == Some(true)
    }

    /// A field's name without the prefix that `@Accessors` requires, or `None` if the name has none of those prefixes.
    pub(super) fn property_name(&self, field: &Field) -> Option<String> {
        let name = field.var.name.as_str();
        let Some(style) = self.styles(field).find(|style| style.text("prefix").is_some()) else {
            return Some(name.to_owned());
        };
        style.texts("prefix").find_map(|prefix| {
            let mut rest = name.strip_prefix(prefix)?.chars();
            let first = rest.next().filter(|first| !(prefix.ends_with(char::is_alphabetic) && first.is_lowercase()))?;
            Some(first.to_lowercase().chain(rest).collect())
        })
    }

    fn accessor_name(&self, field: &Field, verb: &str, is_fluent: bool) -> Option<String> {
        let name = self.property_name(field)?;
        let after_is = name.strip_prefix("is").filter(|rest| rest.starts_with(|first: char| !first.is_lowercase()));
        let stem = after_is.filter(|_| is_boolean(field)).unwrap_or(&name);
        Some(if is_fluent { name.clone() } else { prefixed(verb, stem) })
    }
}

fn is_boolean(field: &Field) -> bool {
    field.var.ty.as_ref().and_then(TypeRef::last_name).is_some_and(|name| name == "boolean")
}
