//! Generates Lombok's constructors, and the static factories that replace them.

use itertools::Itertools;
use lacuna_ir::{Function, FunctionKind, Modifiers, TypeDecl, TypeKind, Visibility};

use super::members::{Term, signature};
use super::{Field, Generator};

/// Whether a constructor takes a field.
type FieldFilter = fn(&Field) -> bool;

const EXPLICIT: [(&str, FieldFilter); 3] = [
    ("NoArgsConstructor", |_| false),
    ("RequiredArgsConstructor", is_required),
    ("AllArgsConstructor", Field::is_constructor_argument),
];

const IMPLIED: [(&str, FieldFilter); 2] = [("Value", Field::is_constructor_argument), ("Data", is_required)];

fn is_required(field: &Field) -> bool {
    field.is_property() && !field.has_value() && (field.is(Modifiers::FINAL) || field.annotations.has("NonNull"))
}

impl Generator<'_> {
    pub(super) fn constructors(&mut self) {
        let annotations = self.annotations.clone();
        for (annotation, takes) in EXPLICIT {
            if let Some(arguments) = annotations.get(annotation)
                && let Some(visibility) = arguments.visibility("access")
            {
                self.field_constructor(takes, visibility, arguments.text("staticName"));
            }
        }
        let TypeDecl { kind, functions, .. } = self.open_type().clone();
        let has_one = functions.into_iter().any(|id| self.builder.function(id).kind == FunctionKind::Constructor);
        if has_one || kind == TypeKind::Record || annotations.has("experimental.SuperBuilder") {
            return;
        }
        if annotations.has("Builder") {
            self.field_constructor(Field::is_constructor_argument, Visibility::Package, None);
        } else if let Some((arguments, takes)) =
            IMPLIED.iter().find_map(|&(it, takes)| Some((annotations.get(it)?, takes)))
        {
            self.field_constructor(takes, Visibility::Public, arguments.text("staticConstructor"));
        }
    }

    fn field_constructor(&mut self, takes: FieldFilter, visibility: Visibility, factory: Option<&str>) {
        let fields = self.fields.iter().filter(|field| takes(field));
        let (params, body): (Vec<_>, _) = fields.map(|field| (field.param(), field.assignment())).unzip();
        let factory = factory.filter(|name| !name.is_empty());
        let is_hidden = factory.is_some() || self.open_type().kind == TypeKind::Enum;
        self.constructor(if is_hidden { Visibility::Private } else { visibility }, params.clone(), body);
        if let Some(name) = factory {
            let class = self.class_type();
            let type_params = self.open_type().type_params.clone();
            let instance = Term::New(class.clone(), params.iter().map(|param| Term::Param(param.name)).collect_vec());
            let factory = Function { modifiers: Modifiers::STATIC, type_params, ..signature(name, visibility, class) };
            self.method(factory, params, vec![instance.returned()]);
        }
    }
}
