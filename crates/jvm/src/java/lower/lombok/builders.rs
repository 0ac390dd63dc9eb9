//! Generates the builders of `@Builder` on a class, a constructor or a static method, and of `@SuperBuilder`.

use itertools::Itertools;
use lacuna_ir::{Function, FunctionKind, Modifiers, Origin, TypeDecl, TypeParam, TypeRef, Var, Visibility, sym};

use super::annotations::{Annotations, Arguments};
use super::members::{Term, applied, capitalized, prefixed, qualified, signature};
use super::{Field, Generator};

/// The plural endings that `@Singular` replaces to name one item. The first ending that matches is used.
const PLURAL_ENDINGS: [(&str, &str); 16] = [
    ("children", "child"),
    ("people", "person"),
    ("men", "man"),
    ("indices", "index"),
    ("vertices", "vertex"),
    ("statuses", "status"),
    ("aliases", "alias"),
    ("movies", "movie"),
    ("cookies", "cookie"),
    ("caches", "cache"),
    ("ies", "y"),
    ("sses", "ss"),
    ("xes", "x"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("s", ""),
];

impl Generator<'_> {
    pub(super) fn builders(&mut self, superclass: Option<TypeRef>) {
        let fields = self.fields.iter().filter(|field| field.is_constructor_argument()).cloned().collect_vec();
        let annotations = self.annotations.clone();
        if let Some(arguments) = annotations.get("experimental.SuperBuilder") {
            self.super_builder(arguments, &fields, superclass);
        } else if let Some(arguments) = annotations.get("Builder") {
            self.plain_builder(arguments, &fields, None);
        }
        for id in self.open_type().functions.clone() {
            let code = &*self.builder.code();
            if let Some(arguments) = Annotations::of(code, &code[id].annotations).get("Builder") {
                let params = code[id].params.iter().map(|&param| Field::of(code, param)).collect_vec();
                let method = Some(code[id].clone()).filter(|target| target.kind == FunctionKind::Named);
                self.plain_builder(arguments, &params, method);
            }
        }
    }

    /// Generates the builder of `@Builder`. The builder's `build` calls `method`, or a constructor if that is `None`.
    fn plain_builder(&mut self, arguments: &Arguments, fields: &[Field], method: Option<Function>) {
        let args = fields.iter().map(Field::value).collect();
        let class = self.open_type().clone();
        let (product, type_params, modifiers, result) = match method {
            Some(Function { name, returns, type_params, modifiers, .. }) => {
                // A static method is called through its class, because a bare name would mean the builder's own method
                // if the builder has one of that name.
                let is_static = modifiers.contains(Modifiers::STATIC);
                let callee = if is_static { Term::Name(class.name).member(name) } else { Term::Name(name) };
                let call = Term::Call(callee.into(), args);
                (returns.unwrap_or(TypeRef::Unknown), type_params, modifiers & Modifiers::STATIC, call)
            }
            None => (self.class_type(), class.type_params, Modifiers::STATIC, Term::New(self.class_type(), args)),
        };
        let usual_name = capitalized(&product.last_name().unwrap_or_default()) + "Builder";
        let name = arguments.text("builderClassName").filter(|name| !name.is_empty()).unwrap_or(&usual_name);
        let ty = applied(name, &type_params);
        let visibility = arguments.visibility("access").unwrap_or_default();

        let name = sym(name);
        self.nested(TypeDecl { name, visibility, modifiers, type_params: type_params.clone(), ..TypeDecl::default() });
        self.constructor(Visibility::Package, Vec::new(), Vec::new());
        fields.iter().for_each(|field| self.builder_field(arguments, field, &ty));
        self.method(build_method(arguments, product), Vec::new(), vec![result.returned()]);
        self.builder.close();
        self.entry_points(arguments, Function { modifiers, type_params, ..signature("", visibility, ty) });
    }

    /// Generates an abstract builder whose methods return its type parameter `B`, so that a subclass's builder can
    /// extend it.
    fn super_builder(&mut self, arguments: &Arguments, fields: &[Field], superclass: Option<TypeRef>) {
        let class = self.open_type().clone();
        let product = self.class_type();
        let name = format!("{}Builder", class.name);
        let given = sym("b");
        let [built, own] = ["C", "B"].map(|name| TypeRef::named(sym(name)));
        let class_args = class.type_params.iter().map(|param| TypeRef::named(param.name));
        let builder_of = |args: [TypeRef; 2]| qualified(&name, class_args.clone().chain(args));
        let inherited = match superclass {
            Some(TypeRef::Named { path, args }) => path.last().map(|last| {
                let args = args.into_iter().chain([built.clone(), own.clone()]);
                qualified(&format!("{}.{last}Builder", path.iter().join(".")), args)
            }),
            _ => None,
        };

        let chained = inherited.iter().map(|_| Term::Call(Term::Super.into(), vec![Term::Param(given)]));
        let copied = fields.iter().map(|field| field.value().assign(Term::Param(given).member(field.var.name)));
        let param = Var { name: given, ty: Some(builder_of([TypeRef::Unknown, TypeRef::Unknown])), ..Var::default() };
        self.constructor(Visibility::Protected, vec![param], chained.chain(copied).collect());

        let bounds = [("C", product.clone()), ("B", builder_of([built.clone(), own.clone()]))];
        let self_params = bounds.map(|(name, bound)| TypeParam { name: sym(name), bound: Some(bound) });
        self.nested(TypeDecl {
            name: sym(&name),
            modifiers: Modifiers::STATIC | Modifiers::ABSTRACT,
            type_params: class.type_params.iter().cloned().chain(self_params).collect(),
            supertypes: inherited.into_iter().collect(),
            ..TypeDecl::default()
        });
        fields.iter().for_each(|field| self.builder_field(arguments, field, &own));
        self.method(
            Function { modifiers: Modifiers::ABSTRACT, ..build_method(arguments, built) },
            Vec::new(),
            Vec::new(),
        );
        self.builder.close();
        if class.modifiers.contains(Modifiers::ABSTRACT) {
            return;
        }

        let concrete_name = sym(&format!("{name}Impl"));
        let concrete = applied(&concrete_name, &class.type_params);
        self.nested(TypeDecl {
            name: concrete_name,
            visibility: Visibility::Private,
            modifiers: Modifiers::STATIC | Modifiers::FINAL,
            type_params: class.type_params.clone(),
            supertypes: Box::new([builder_of([product.clone(), concrete.clone()])]),
            ..TypeDecl::default()
        });
        let result = Term::New(product.clone(), vec![Term::This]);
        self.method(build_method(arguments, product), Vec::new(), vec![result.returned()]);
        self.builder.close();
        let entry = signature("", Visibility::Public, concrete);
        self.entry_points(
            arguments,
            Function { modifiers: Modifiers::STATIC, type_params: class.type_params, ..entry },
        );
    }

    /// Opens a nested class. If the source already declares that class, it is reopened, since Lombok completes it.
    fn nested(&mut self, class: TypeDecl) {
        match self.open_type().types.clone().into_iter().find(|&id| self.builder.type_decl(id).name == class.name) {
            Some(written) => self.builder.reopen_type(written),
            None => {
                let modifiers = class.modifiers | Modifiers::SYNTHETIC;
                self.builder.open_type(TypeDecl { modifiers, ..class }, self.span.into());
            }
        }
    }

    /// Generates `builder()` and `toBuilder()`, with the signature of `template`.
    fn entry_points(&mut self, arguments: &Arguments, template: Function) {
        let fresh = Term::New(template.returns.clone().unwrap_or(TypeRef::Unknown), Vec::new());
        if arguments.flag("toBuilder") == Some(true) {
            let returns = template.returns.clone();
            let method =
                Function { name: sym("toBuilder"), visibility: template.visibility, returns, ..Function::default() };
            self.method(method, Vec::new(), vec![Term::Derived(vec![fresh.clone(), Term::This]).returned()]);
        }
        let name = sym(arguments.text("builderMethodName").unwrap_or("builder"));
        if !name.is_empty() {
            self.method(Function { name, ..template }, Vec::new(), vec![fresh.returned()]);
        }
    }

    /// Generates a field of the open builder, and the methods that set it.
    fn builder_field(&mut self, arguments: &Arguments, field: &Field, returns: &TypeRef) {
        let singular = field.annotations.get("Singular");
        let origin = match field.var.origin {
            _ if singular.is_some() => Origin::Value(self.node(Term::Derived(Vec::new()))),
            Origin::Value(default) if field.annotations.has("Builder.Default") => Origin::Value(default),
            _ => Origin::None,
        };
        self.field(Var { origin, ..field.param() });

        let property = self.property_name(field).unwrap_or_else(|| field.var.name.to_string());
        let prefix = arguments.text("setterPrefix").unwrap_or_default();
        let mut setter = |name: String, params: Vec<Var>| {
            let given = params.iter().map(|param| Term::Param(param.name)).collect();
            let change =
                if singular.is_some() { field.value().assign(Term::Derived(given)) } else { field.assignment() };
            self.method(
                signature(&name, Visibility::Public, returns.clone()),
                params,
                vec![change, Term::This.returned()],
            );
        };
        setter(prefixed(prefix, &property), vec![field.param()]);
        if let Some(singular) = singular {
            let item = singular.text("value").map_or_else(|| singular_of(&property), str::to_owned);
            setter(prefixed(prefix, &item), item_params(field));
            setter(prefixed("clear", &property), Vec::new());
        }
    }
}

fn build_method(arguments: &Arguments, product: TypeRef) -> Function {
    signature(arguments.text("buildMethodName").unwrap_or("build"), Visibility::Public, product)
}

/// The parameters of a `@Singular` adder: an element, or a key and a value, by the collection's type arguments.
fn item_params(collection: &Field) -> Vec<Var> {
    let types = match &collection.var.ty {
        Some(TypeRef::Named { args, .. }) if !args.is_empty() => args.to_vec(),
        _ => vec![TypeRef::Unknown],
    };
    let param = |(position, ty)| Var { name: sym(&format!("item{position}")), ty: Some(ty), ..Var::default() };
    types.into_iter().enumerate().map(param).collect()
}

fn singular_of(plural: &str) -> String {
    let replace = |(ending, singular): (&str, &str)| {
        let (stem, end) = plural.split_at_checked(plural.len().checked_sub(ending.len())?)?;
        let singular =
            if end.starts_with(char::is_uppercase) { prefixed(stem, singular) } else { format!("{stem}{singular}") };
        end.eq_ignore_ascii_case(ending).then_some(singular)
    };
    PLURAL_ENDINGS.into_iter().find_map(replace).unwrap_or_else(|| plural.to_owned())
}
