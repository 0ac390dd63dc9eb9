//! Compares structs field by field, and tests the exact types of values, in a language that does both.

use lacuna_ir::{FuncKey, NodeKey, Sym, TypeKey, TypeKind};
use lacuna_language::library::{ErrorOperation, Operation};
use lacuna_semantic::resolve::Ty;

use super::{Data, ForeignOrigin, Frame, PathExecutor, Source, Value};
use crate::inputs::Choice;

/// The methods that a library's plain error or wrapper may have.
const ERROR_METHODS: [&str; 5] = ["Error", "Unwrap", "Cause", "Format", "StackTrace"];

impl PathExecutor<'_> {
    /// Whether two values are equal, if that is known. Structs are equal if all their fields are.
    pub(super) fn are_equal(&mut self, a: &Value, b: &Value) -> Option<bool> {
        if !self.semantics.objects.copies_structs {
            return a.equals(b);
        }
        let (ours, theirs) = match (&a.data, &b.data) {
            (Data::Object(ours), Data::Object(theirs)) if !ours.is_mock && !theirs.is_mock => (ours, theirs),
            (Data::Error { path, details, .. }, Data::Foreign(other))
            | (Data::Foreign(other), Data::Error { path, details, .. })
                if details.cause.is_none() && matches!(other.origin, ForeignOrigin::Constant(own) if own == *path) =>
            {
                return Some(true);
            }
            (Data::Error { .. }, Data::Object(_) | Data::Pointer(_) | Data::Foreign(_))
            | (Data::Object(_) | Data::Pointer(_) | Data::Foreign(_), Data::Error { .. }) => return Some(false),
            _ => return a.equals(b),
        };
        let class = ours.ty?;
        if theirs.ty? != class {
            return Some(false);
        }
        let mut is_certain = true;
        let mut unset = None;
        for name in self.resolver[class].fields.iter().map(|&field| self.resolver[class.to(field)].name) {
            let (own, other) = (self.field(ours, name)?, self.field(theirs, name)?);
            match self.are_equal(&own, &other) {
                Some(false) => return Some(false),
                Some(true) => drop(unset.get_or_insert((name, own, other))),
                None => is_certain = false,
            }
        }
        // One field is enough to tell an input from the zero value.
        if let Some((name, own, other)) = unset {
            self.note_read(ours, name, &own);
            self.note_read(theirs, name, &other);
        }
        is_certain.then_some(true)
    }

    /// Whether a value has the type `ty`, where a type implements an interface by having its methods. `None` if its
    /// methods do not tell.
    pub(super) fn has_type_by_methods(&self, value: &Value, ty: &Ty) -> Option<bool> {
        let resolver = self.resolver;
        let interface = ty.declaration().filter(|&class| resolver[class].kind == TypeKind::Interface);
        let methods = interface.into_iter().flat_map(|class| resolver.ancestors(class));
        let mut names =
            methods.flat_map(|class| resolver[class].functions.iter().map(move |&id| resolver[class.to(id)].name));
        // The types of a library's plain errors and wrappers are not exported.
        if let Data::Error { path, .. } = &value.data {
            let is_wrapper = matches!(self.library.function(path), Some(Operation::OnErrors(ErrorOperation::Wraps(message))) if message.ends_with("{first}"));
            let is_plain = is_wrapper || (self.behaviour.collaborators.keeps_message)(path);
            let is_other =
                matches!(ty.core(), Ty::Foreign(..)) || names.any(|name| !ERROR_METHODS.contains(&name.as_str()));
            return (is_plain && is_other).then_some(false);
        }
        let class = value.data.object().filter(|object| !object.is_mock)?.ty?;
        let is_known = |class: TypeKey| resolver.ancestors(class).count() == resolver.lineage(class).len();
        if !is_known(class) || resolver[class].kind != TypeKind::Struct {
            return None;
        }
        let lacks_method = |name: Sym| resolver.members_named(class, name).is_empty();
        match interface? {
            _ if names.any(lacks_method) => Some(false),
            interface => {
                (matches!(value.data, Data::Pointer(_)) && resolver.inherits(class, interface)).then_some(true)
            }
        }
    }

    /// The function that `holder.method` stands for, where a method names its receiver. `None` for a method of an
    /// embedded struct, and for one that gets a copy of its receiver.
    pub(super) fn bound_method(&self, holder: &Value, method: FuncKey) -> Option<Value> {
        let receiver = method.to(self.resolver[method].receiver.filter(|_| self.semantics.objects.copies_structs)?);
        let object = holder.data.object().filter(|object| object.ty == self.resolver.owner(method))?;
        if !matches!(self.resolver.var_ty(receiver), Ty::Pointer(_)) {
            return None;
        }
        let frame = Frame::default();
        frame.vars.borrow_mut().insert(receiver, Data::Pointer(object.clone()).from(holder.source));
        Some(Data::Closure(method, Some(frame.into())).computed())
    }

    /// Whether a number or a string has had no type but `own` so far, other than as the content of an interface.
    fn has_kept_type(&self, value: &Value, own: &Ty) -> bool {
        let Some(scalar) = value.data.scalar() else { return false };
        let sightings = self.trace.scalars.iter().filter(|(_, seen)| *seen == scalar);
        let mut types = sightings.map(|&(node, _)| self.resolver.ty(node));
        types.all(|ty| {
            ty == *own || matches!(ty, Ty::Unknown | Ty::Library(_)) || ty.kind() == Some(lacuna_ir::PrimitiveKind::Any)
        })
    }

    /// Whether a value passes the type test at `node`, if that is known. The search is told to try a value of `ty`.
    pub(super) fn passes_type_test(&mut self, node: NodeKey, value: &Value, ty: &Ty) -> Option<bool> {
        let is_interface = ty.declaration().is_some_and(|class| self.resolver[class].kind == TypeKind::Interface);
        let is_concrete = !is_interface && !matches!(ty.core(), Ty::Foreign(..) | Ty::Unknown | Ty::Param(..));
        let is_exact = self.semantics.typing.exact_type_tests && self.is_scenario() && is_concrete;
        self.note_branch_input(value, Vec::from_iter(is_exact.then(|| Choice::Subtype(ty.clone(), None))));
        self.is_instance(value, ty).or_else(|| {
            // A conversion keeps a value's source, so a helper may see the input with another type than its own.
            let is_in_subject = node.to(self.resolver.code(node.file).owner(node.id)) == self.goal.function;
            let Source::Input(slot) = value.source else { return None };
            let is_error = ty.kind() == Some(lacuna_ir::PrimitiveKind::Error);
            let own = self.answers.filter(|_| is_exact)?.type_in(slot)?;
            if !is_in_subject && !self.has_kept_type(value, &own) {
                return None;
            }
            // Only a declared type may have the method of an error.
            (!is_error || own.declaration().is_none()).then_some(own == *ty)
        })
    }
}
