//! Plans boundary tests for the limits that a type or a schema declares. The tests call the project's validator.
//!
//! [`reading`] collects all the constraints on a value into a [`Shape`], and [`values`] builds values that break at
//! most one of them.
//!
//! ```text
//! @Size(max = 3) String code
//!     "aaa" is valid
//!     "aaaa" is not
//! ```

mod reading;
mod requests;
mod shape;
mod values;

use lacuna_ir::{
    Expectation, Literal, Named, PlanType, Rejection, Subject, Term, TestKind, TestSite, TypeKey, VarKey, Visibility,
};
use lacuna_language::validation::{Query, Question};
use lacuna_semantic::cases::Case;
use lacuna_semantic::cases::limits::{Holder, Limit, Part};
use lacuna_semantic::eval::Value;
use lacuna_semantic::resolve::Ty;
use reading::ShapeReader;
pub use requests::{invalid_literal, is_valid, valid_choice};
use shape::{Form, Shape};
use values::ValueBuilder;

use super::needs::Needs;
use super::plan_set::Entry;
use super::property::{self, Scale};
use super::{Planner, boundary, inputs};

pub fn plan(planner: &mut Planner, needs: &Needs, limit: &Limit) {
    let missing = needs.of_limit(limit);
    if missing.is_empty() {
        return;
    }
    let origin = site(planner, limit, TestKind::Boundary);
    let rows = LimitRows::new(planner, needs, limit);
    let entries: Result<Vec<_>, String> = limit.cases.iter().map(|case| rows.entry(case)).collect();
    let entries = entries.and_then(|entries| match entries.iter().all(|entry| entry.0 == entries[0].0) {
        true => Err("another rule decides on both sides of this limit".into()),
        false => Ok(entries),
    });
    match entries {
        Ok(entries) => {
            for (case, (_, entry)) in limit.cases.iter().zip(entries) {
                if missing.contains(case) && !planner.existing.holds(&entry.filled()) {
                    planner.plan_set.add(&origin, entry);
                }
            }
        }
        Err(reason) => planner.plan_set.leave_out(&origin, lacuna_ir::Obstacle::NoInputs.because(reason), false),
    }
}

/// Plans property tests for the ranges between `limits`, which are all on the same value.
pub fn plan_ranges(planner: &mut Planner, needs: &Needs, limits: &[Limit], scale: Scale) {
    let limit = &limits[0];
    let origin = site(planner, limit, TestKind::Property);
    let rows = LimitRows::new(planner, needs, limit);
    // A validator may treat zero as an omitted value, so the values around zero are tried too.
    let at_limits = limits.iter().flat_map(|limit| property::integer_values(&limit.cases)).chain([-1, 0, 1]);
    let samples = scale.samples(&at_limits.collect());
    let is_sound = |entry: &Entry| entry.doubt.is_none() && entry.cell.iter().any(|cell| scale.fits(&cell.0));
    let entry = |&value| Some(rows.entry(&Case::Number(Value::Int(value))).ok()?.1).filter(is_sound);
    let mut entries: Vec<_> = samples.iter().map(entry).collect();
    let verdicts: Vec<_> = entries.iter().map(|entry| Some(entry.as_ref()?.expects.clone())).collect();
    let topic = entries.iter().flatten().next().map_or("", |entry| &entry.topic);
    let properties = scale.properties(topic, &samples, &verdicts);
    if properties.is_empty() {
        planner.plan_set.leave_out(&origin, lacuna_ir::Obstacle::NoInputs.because(property::NO_RANGE), false);
    }
    for property in properties {
        if let Some(entry) = entries[property.sample].take() {
            let cell = entry.cell.map(|(_, ty)| (property.cell, ty));
            planner.plan_set.add(&origin, Entry { label: property.label, cell, ..entry });
        }
    }
}

fn site(planner: &Planner, limit: &Limit, kind: TestKind) -> TestSite {
    let resolver = planner.names.resolver;
    let path = resolver.program.source(planner.names.file).path.clone();
    TestSite { path, kind, symbol: limit.symbol(resolver), span: limit.span }
}

/// Builds the rows that ask the validator about one limit.
struct LimitRows<'a> {
    reader: ShapeReader<'a>,
    builder: ValueBuilder<'a>,
    limit: &'a Limit,
}

impl<'a> LimitRows<'a> {
    fn new(planner: &Planner<'a>, needs: &Needs<'a>, limit: &'a Limit) -> Self {
        let reader = ShapeReader::new(needs.evaluator, planner.names.file);
        LimitRows { reader, builder: ValueBuilder::new(planner.names, planner.catalog), limit }
    }

    /// Whether a case is valid, and the row that checks it.
    fn entry(&self, case: &Case) -> Result<(bool, Entry), String> {
        let names = self.builder.names;
        let limit = self.limit;
        let mut builder = self.builder.aimed_at(boundary::choice(case, limit.is_length));
        let (name, query) = match limit.holder {
            Holder::Parameter(..) => {
                return Err("a parameter's limit is enforced by the framework that calls it".into());
            }
            Holder::Schema(schema) => self.of_schema(&mut builder, schema),
            Holder::Field(field) if self.reader.table.tags.is_empty() => self.of_field(&mut builder, field),
            Holder::Field(field) => self.of_struct(&mut builder, field),
        }?;
        let (cell, is_valid) = builder.made.take().ok_or("no way was found to give it a chosen value")?;
        let typed = |value: &Literal| {
            let semantics = names.resolver.semantics(names.file);
            semantics.primitive((semantics.literal_type)(value)).map_or(PlanType::Unnamed, PlanType::Primitive)
        };
        let expects = match &query.verdicts {
            _ if builder.doubt.is_some() => Expectation::Draft,
            Ok(verdicts) => {
                let value = verdicts[usize::from(is_valid)].clone();
                Expectation::Verdict { is_valid, result: Term::Literal { ty: typed(&value), value } }
            }
            Err(_) if is_valid => Expectation::Accepted,
            Err(rejection) => Expectation::Rejects(rejection.clone()),
        };
        let subject = Subject {
            name,
            is_constructor: false,
            is_async: false,
            results: query.verdicts.iter().map(|verdicts| typed(&verdicts[0])).collect(),
            returns_error: matches!(query.verdicts, Err(Rejection::ReturnsError(_))),
            declares_exceptions: false,
        };
        let topic = match (limit.name(names.resolver), limit.holder) {
            (_, Holder::Schema(_)) if limit.path.is_empty() => "value".into(),
            (name, _) => name.replace("[]", " item"),
        };
        let label = boundary::label(&topic, &case.name(names.resolver), limit.is_length);
        Ok((
            is_valid,
            Entry { subject, topic, label, call: query.call, cell: Some(cell), expects, doubt: builder.doubt },
        ))
    }

    fn ask(&self, question: Question) -> Result<Query, String> {
        let names = self.builder.names;
        (self.reader.table.ask)(question, &names.resolver.program.profile(names.file))
    }

    fn owner(&self, field: VarKey) -> Result<(TypeKey, Named), String> {
        let names = self.builder.names;
        let owner = field.to(names.resolver[field].parent.as_type().ok_or("it belongs to no type")?);
        Ok((owner, names.declared_type(owner).map_err(|reason| format!("a test cannot name its type: {reason}"))?))
    }

    /// Builds the validation call for a limit in the schema that `var` holds, and returns it with the schema's name. It
    /// uses the smallest part of the schema that a test can name, so that no other field needs a value.
    fn of_schema(&self, builder: &mut ValueBuilder, var: VarKey) -> Result<(Named, Query), String> {
        let schema =
            builder.names.variable(var).map_err(|reason| format!("a test cannot name the schema: {reason}"))?;
        let whole = self.reader.schema_in(var);
        let mut shape = &whole;
        let mut path = &self.limit.path[..];
        let mut fields = Vec::new();
        while let (Form::Object(parts), [Part::Field(name), rest @ ..], Some(refinements)) =
            (&shape.form, path, shape.refinements)
            && let Some((_, part)) = parts.iter().find(|part| part.0 == *name)
        {
            fields.push((refinements, *name));
            (shape, path) = (part, rest);
        }
        let value = builder.value(shape, path)?;
        Ok((schema.clone(), self.ask(Question::Schema { library: whole.library, schema, fields, value })?))
    }

    fn of_field(&self, builder: &mut ValueBuilder, field: VarKey) -> Result<(Named, Query), String> {
        let (resolver, (key, owner)) = (builder.names.resolver, self.owner(field)?);
        let shape = self.reader.annotated(field);
        let mut values = vec![(resolver[field].name, builder.value(&shape, &self.limit.path)?)];
        // Where the validator checks a whole object, the other required or initialized fields need valid values too.
        let others = resolver.ancestors(key).flat_map(|ty| resolver[ty].fields.iter().map(move |&id| ty.to(id)));
        for other in
            others.filter(|&other| other != field && builder.names.semantics().typing.erased).collect::<Vec<_>>()
        {
            let shape = self.reader.annotated(other);
            if !shape.library.is_empty() && (shape.is_required || resolver[other].origin != lacuna_ir::Origin::None) {
                values.push((resolver[other].name, builder.usual(&shape)?));
            }
        }
        let instance = inputs::value(builder.names, builder.catalog, &Ty::instance(key), None);
        Ok((owner.clone(), self.ask(Question::Field { library: shape.library, owner, instance, values })?))
    }

    /// Validates a struct, through its own validation method if it has one, since that also knows the project's custom
    /// rules.
    fn of_struct(&self, builder: &mut ValueBuilder, field: VarKey) -> Result<(Named, Query), String> {
        let (resolver, (key, owner)) = (builder.names.resolver, self.owner(field)?);
        if resolver[field].visibility != Visibility::Public || !resolver[key].type_params.is_empty() {
            return Err("the validator does not see this field".into());
        }
        let tag = self.reader.tag_at(field, self.limit.span).ok_or("no validator reads this tag")?;
        let method = resolver.methods(key).iter().copied().find(|&method| self.reader.only_validates(method));
        let receiver = method.and_then(|method| Some(resolver.var_ty(method.to(resolver[method].receiver?))));
        let shape: Shape = self.reader.tagged(&receiver.unwrap_or(Ty::instance(key)), tag, 0);
        let value = builder.value(&shape, &[&[Part::Field(resolver[field].name)], &self.limit.path[..]].concat())?;
        match method {
            Some(method) => Ok((
                builder.names.function(method)?,
                Query {
                    call: value.method(&resolver[method].name, Vec::new()),
                    verdicts: Err(Rejection::ReturnsError(None)),
                },
            )),
            None => Ok((owner, self.ask(Question::Tagged { key: tag, value })?)),
        }
    }
}
