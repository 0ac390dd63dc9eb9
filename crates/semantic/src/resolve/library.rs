//! Library code is never read. A library's declarations are known by path, and their result types by each language's
//! tables.

use std::rc::Rc;

use itertools::Itertools;
use lacuna_ir::{FileId, Node, NodeKey, PrimitiveKind, Sym, TypeKind, sym};
use lacuna_language::Yields;
use lacuna_language::library::{CONTAINERS, Family};

use super::{Callee, Resolver, Symbol, Ty};

/// The length in bytes beyond which the path of a chain of calls is shortened to its start and its latest steps. Paths
/// are interned and never freed, so long ones would waste memory.
const MAX_PATH_BYTES: usize = 160;

pub(super) fn extend(path: Sym, member: &str) -> Sym {
    match (path.len() > MAX_PATH_BYTES).then(|| path.find("()")).flatten() {
        Some(first_call) if path.len() - first_call > MAX_PATH_BYTES => {
            sym(&format!("{}().{member}", &path[..first_call]))
        }
        _ => sym(&[path.as_str(), ".", member].concat()),
    }
}

pub(super) fn called(path: Sym) -> Sym {
    sym(&[path.as_str(), "()"].concat())
}

/// The library path of a name that comes from one of `providers`, such as `{a,b}.name`. Without providers, the name is
/// a global.
pub(super) fn one_of(providers: &[Sym], name: Sym) -> Sym {
    match providers {
        [] => name,
        [only] => extend(*only, &name),
        _ => sym(&format!("{{{}}}.{name}", providers.iter().flat_map(|&path| alternatives(path)).unique().join(","))),
    }
}

/// Each path that a library path may stand for: `{a,b}.c` is `a.c` or `b.c`.
pub fn alternatives(path: Sym) -> Vec<Sym> {
    match path.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        Some((providers, rest)) => providers.split(',').map(|provider| sym(&format!("{provider}{rest}"))).collect(),
        None => vec![path],
    }
}

/// The last segment of a path: `List` for `java.util.List`.
pub fn simple_name(path: Sym) -> &'static str {
    path.as_str().rsplit('.').next().unwrap_or_default()
}

impl Resolver<'_> {
    /// The library path of an expression, or of the result of a call. See [`Ty::Library`].
    pub fn library_path(&self, node: NodeKey) -> Option<Sym> {
        if let (Node::Call { .. }, Callee::Library(path)) = (&self[node], self.callee(node)) {
            return Some(called(path));
        }
        match self.ty(node).core() {
            Ty::Library(path) | Ty::Foreign(path, _) => Some(path),
            _ => None,
        }
    }

    /// The library paths that an annotation stands for. A workspace annotation stands for those on its declaration, and
    /// a workspace decorator function for an empty path.
    pub fn library_annotations(&self, annotation: NodeKey) -> Vec<Sym> {
        let mut paths = Vec::new();
        let mut pending = vec![annotation];
        let mut seen = Vec::new();
        while let Some(annotation) = pending.pop() {
            let Node::Annotation { target, .. } = self[annotation] else { continue };
            match self.symbol(annotation.to(target)) {
                Some(Symbol::Library(path)) => paths.push(path),
                Some(Symbol::Type(ty)) if seen.contains(&ty) => {}
                Some(Symbol::Type(ty)) => {
                    seen.push(ty);
                    pending.extend(self[ty].annotations.iter().map(|&inner| ty.to(inner)));
                }
                _ => paths.push(Sym::default()),
            }
        }
        paths
    }

    /// The types of a container's keys and elements.
    pub fn contents(&self, file: FileId, container: &Ty) -> Option<(Ty, Ty)> {
        let position = || self.primitive(file, lacuna_language::signed(32));
        match container.core() {
            Ty::List(element) => Some((position(), (*element).clone())),
            Ty::Channel(element) => Some(((*element).clone(), (*element).clone())),
            Ty::Map(key, value) => Some(((*key).clone(), (*value).clone())),
            Ty::Tuple(items) => Some((position(), Ty::any_of(items.iter().cloned()))),
            Ty::Foreign(path, args) if self.semantics(file).containers.contains(&simple_name(path)) => {
                match &args[..] {
                    [element] => Some((position(), element.clone())),
                    [key, value] => Some((key.clone(), value.clone())),
                    _ => None,
                }
            }
            Ty::Instance(ty, _) if self[ty].kind == TypeKind::Defined => match self.underlying_of(container) {
                Ty::Instance(..) | Ty::Pointer(_) => None,
                underlying => self.contents(file, &underlying),
            },
            instance @ Ty::Instance(..) => {
                let lineage = self.lineage_of(&instance);
                lineage.iter().filter(|ty| matches!(ty, Ty::Foreign(..))).find_map(|ty| self.contents(file, ty))
            }
            _ => None,
        }
    }

    /// The type of a call of the library function at `path`.
    pub(super) fn library_result(&self, call: NodeKey, path: Sym) -> Ty {
        let Node::Call { callee, args } = &self.code_at(call)[call.id] else { return Ty::Unknown };
        let library = self.program.language(call.file).library;
        let method = || {
            let Node::Member { object, name } = self[call.to(*callee)] else { return None };
            let receiver = self.ty(call.to(object)).core();
            if receiver.kind() == Some(PrimitiveKind::Text) {
                return Some((library.method_type(&[Family::Text], &name)?, None));
            }
            Some((library.method_type(CONTAINERS, &name)?, Some(self.contents(call.file, &receiver)?)))
        };
        let function = || Some((alternatives(path).iter().find_map(|path| library.function_type(path))?, None));
        let Some((yields, contents)) = method().or_else(function) else { return Ty::Library(called(path)) };

        let (key, element) = contents.unwrap_or_default();
        let first = || args.first().map(|&arg| self.ty(call.to(arg))).unwrap_or_default();
        let named = || args.first().map(|&arg| self.named_ty(call.to(arg))).unwrap_or_default();
        let ty = match yields {
            Yields::Primitive(kind) => self.primitive(call.file, kind),
            Yields::Texts => Ty::list(self.primitive(call.file, PrimitiveKind::Text)),
            Yields::Element => element,
            Yields::Elements => Ty::list(element),
            Yields::Keys => Ty::list(key),
            Yields::Mapped => Ty::list(self.result_of_value(&first())),
            Yields::Receiver => self.receiver_ty(call),
            Yields::CallbackResult => {
                args.last().map(|&it| self.result_of_value(&self.ty(call.to(it)))).unwrap_or_default()
            }
            Yields::TypeArgument => match &self[call.to(*callee)] {
                Node::Instantiate { args, .. } if let [ty] = &**args => self.written(self.scope_of(call), ty),
                _ => Ty::Library(called(path)),
            },
            Yields::FirstArgument => first(),
            Yields::Arguments => match first() {
                Ty::List(_) => Ty::list(Ty::Unknown),
                _ => Ty::list(Ty::any_of(args.iter().map(|&arg| self.ty(call.to(arg))))),
            },
            Yields::FirstArgumentsElements => Ty::list(self.contents(call.file, &first()).unwrap_or_default().1),
            Yields::NamedType => named(),
            Yields::PointerToNamedType => Ty::Pointer(Rc::new(named())),
        };
        let is_own =
            !matches!(yields, Yields::Element | Yields::Receiver | Yields::CallbackResult | Yields::FirstArgument);
        if is_own { self.as_collection(call, ty) } else { ty }
    }

    /// The type that an expression names, as the operand of `new` does.
    pub fn named_ty(&self, node: NodeKey) -> Ty {
        match &self[node] {
            Node::Type(written) => self.written(self.scope_of(node), written),
            Node::Instantiate { generic, args } => {
                let args = args.iter().map(|arg| self.written(self.scope_of(node), arg)).collect();
                match self.named_ty(node.to(*generic)) {
                    Ty::Instance(ty, _) => Ty::Instance(ty, args),
                    Ty::Foreign(path, _) => Ty::Foreign(path, args),
                    other => other,
                }
            }
            _ => match self.ty(node) {
                Ty::Class(ty) => self.type_named(node.file, Symbol::Type(ty), Rc::default()),
                Ty::Library(path) if !path.contains('(') => {
                    self.type_named(node.file, Symbol::Library(path), Rc::default())
                }
                _ => Ty::Unknown,
            },
        }
    }
}
