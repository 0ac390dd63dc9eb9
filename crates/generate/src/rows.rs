//! Takes the types of database rows from the project's schema, where the client's generated types cannot be read.
//!
//! ```text
//! prisma.order.findUnique(…)      an Order, or null
//! order.status                    'OPEN' or 'PAID'
//! OrderStatus.PAID                'PAID'
//! ```

use heck::ToUpperCamelCase;
use lacuna_ir::{Literal, PrimitiveKind, Sym, sym};
use lacuna_language::data_schema::{ColumnKind, DataSchema};
use lacuna_semantic::resolve::{Ty, simple_name};

use crate::names::Names;

/// The start of a model's path. No test can import it, so such a type is never spelled.
const MODEL: &str = "model:";

#[derive(Clone, Copy)]
pub struct Rows<'a> {
    names: Names<'a>,
    schema: &'a DataSchema,
}

impl<'a> Rows<'a> {
    pub fn of(names: Names<'a>) -> Option<Self> {
        let program = names.resolver.program;
        let source = program.source(names.file);
        Some(Rows { names, schema: program.project_of(source.language).data_schema(&source.path)? })
    }

    /// The name in the schema of a generated type.
    fn name_of(&self, ty: &Ty) -> Option<Sym> {
        let Ty::Foreign(path, _) = ty else { return None };
        (path.starts_with(MODEL) || path.starts_with(self.schema.library)).then(|| sym(simple_name(*path)))
    }

    pub fn model_of(&self, ty: &Ty) -> Option<Sym> {
        self.name_of(ty).filter(|name| self.schema.models.contains_key(name))
    }

    /// The union of strings that a generated enum stands for.
    pub fn enum_values(&self, ty: &Ty) -> Option<Ty> {
        let constants = self.schema.enums.get(&self.name_of(ty)?)?;
        Some(Ty::any_of(constants.iter().map(|constant| Ty::Literal(Literal::Text(constant.as_str().into())))))
    }

    /// The value of the enum constant at a library path.
    pub fn constant(&self, path: Sym) -> Option<Sym> {
        let (owner, name) = path.strip_prefix(self.schema.library)?.rsplit_once('.')?;
        self.schema.enums.get(&sym(owner.rsplit('.').next()?))?.iter().copied().find(|constant| constant == name)
    }

    pub fn column(&self, row: &Ty, name: Sym) -> Option<Ty> {
        let column = self.schema.models.get(&self.name_of(row)?)?.iter().find(|column| column.name == name)?;
        let ty = match column.kind {
            ColumnKind::Primitive(kind) => self.primitive(kind),
            ColumnKind::Time => Ty::Foreign(sym("Date"), Default::default()),
            ColumnKind::Named(name) => self.named(name)?,
        };
        Some(match (column.is_list, column.is_nullable) {
            (true, _) => Ty::list(ty),
            (_, true) => self.or_null(ty),
            _ => ty,
        })
    }

    /// What a method of the client's property `table` returns.
    pub fn result(&self, table: Sym, method: &str) -> Option<Ty> {
        let row = self.named(sym(&table.to_upper_camel_case())).filter(|row| self.model_of(row).is_some())?;
        Some(match method {
            "findUnique" | "findFirst" => self.or_null(row),
            "findUniqueOrThrow" | "findFirstOrThrow" | "create" | "update" | "upsert" | "delete" => row,
            "findMany" | "createManyAndReturn" => Ty::list(row),
            "count" => self.primitive(PrimitiveKind::Number),
            _ => return None,
        })
    }

    fn named(&self, name: Sym) -> Option<Ty> {
        let ty = Ty::Foreign(sym(&format!("{MODEL}.{name}")), Default::default());
        self.enum_values(&ty).or_else(|| self.model_of(&ty).map(|_| ty))
    }

    fn primitive(&self, kind: PrimitiveKind) -> Ty {
        self.names.resolver.primitive(self.names.file, kind)
    }

    fn or_null(&self, ty: Ty) -> Ty {
        Ty::any_of([ty].into_iter().chain(self.names.semantics().primitive("null").map(Ty::Primitive)))
    }
}
