//! Limits in the annotations, decorators and struct tags of fields and parameters.

use lacuna_ir::text::Span;
use lacuna_ir::{BinaryOp, Modifiers, Node, NodeId, Origin, Parent, PrimitiveKind, VarId, sym};
use lacuna_language::validation::Measure;

use super::{Finder, Holder, Part, Place};
use crate::cases::Case;
use crate::eval::Value;
use crate::resolve::{Symbol, Ty, alternatives};

impl Finder<'_> {
    pub(super) fn find_annotated(&mut self) {
        for (id, declaration) in (0..).map(VarId).zip(&self.code.vars) {
            let var = self.file.at(id);
            let holder = match (declaration.parent, declaration.origin) {
                _ if declaration.annotations.is_empty() => continue,
                (Parent::Type(_), _) => Holder::Field(var),
                (Parent::Function(function), _) if self.code[function].modifiers.contains(Modifiers::SYNTHETIC) => {
                    continue;
                }
                (Parent::Function(function), Origin::Argument(position)) => {
                    Holder::Parameter(var.to(function), position.into())
                }
                _ => continue,
            };
            let place = Place { holder, path: Vec::new(), ty: self.resolver.var_ty(var) };
            declaration.annotations.iter().for_each(|&annotation| self.read_annotation(&place, annotation));
        }
    }

    fn read_annotation(&mut self, place: &Place, annotation: NodeId) {
        let Node::Annotation { target, args } = &self.code[annotation] else { return };
        let span = self.resolver.program.spans(self.file)[annotation];
        if self.code[*target].last_name().is_some_and(|key| self.table.tags.contains(&key.as_str())) {
            let rules = args.first().and_then(|&rules| self.code[rules].as_text());
            return self.read_tag(place.clone(), rules.unwrap_or_default(), span);
        }
        let Some(Symbol::Library(path)) = self.resolver.symbol(self.file.at(*target)) else { return };
        let is_for_each = args.iter().any(|&options| self.resolver.entry(self.file.at(options), sym("each")).is_some());
        let place = if is_for_each { self.elements(place) } else { place.clone() };
        let bounds =
            alternatives(path).into_iter().map(|path| (self.table.bounds)(&path)).find(|bounds| !bounds.is_empty());
        for &bound in bounds.unwrap_or_default() {
            self.add_written(&place, bound, annotation, span);
        }
    }

    fn elements(&self, place: &Place) -> Place {
        let ty = self.resolver.contents(self.file, &place.ty).unwrap_or_default().1;
        Place { holder: place.holder, path: [&place.path[..], &[Part::Element]].concat(), ty }
    }

    /// Reads a struct tag such as `omitempty,max=4,dive,max=12`. A rule limits a number's value, and the length of
    /// anything else.
    fn read_tag(&mut self, mut place: Place, rules: &str, tag: Span) {
        let start = self.resolver.program.source(self.file).slice(tag).find(rules).map(|at| tag.start as usize + at);
        let mut offset = 0;
        let mut allows_zero = false;
        for rule in rules.split(',') {
            let span = start.map_or(tag, |start| Span::new(start + offset, start + offset + rule.len()));
            offset += rule.len() + 1;
            let (name, limit) = rule.split_once('=').unwrap_or((rule, ""));
            let accepts = match name {
                _ if let Some(accepts) = super::tag_bound(name) => accepts,
                "keys" => return,
                "dive" => {
                    (place, allows_zero) = (self.elements(&place), false);
                    continue;
                }
                _ => {
                    allows_zero |= name == "omitempty" && !matches!(place.ty, Ty::Pointer(_));
                    continue;
                }
            };
            let measure = match self.evaluator.representation(&place.ty.core()) {
                Ty::List(_) | Ty::Map(..) => Measure::Length,
                ty if ty.kind() == Some(PrimitiveKind::Text) => Measure::Length,
                Ty::Primitive(_) => Measure::Number,
                _ => continue,
            };
            let limit = self.limit(&place, measure, accepts, &Value::text(limit), span);
            let is_lower = matches!(accepts, BinaryOp::Greater | BinaryOp::GreaterOrEqual);
            // With `omitempty`, a lower limit of 1 has no effect, because the only value below it is exempt.
            let is_moot = |cases: &[Case]| allows_zero && is_lower && cases[0] == Case::Number(Value::Int(0));
            self.limits.extend(limit.filter(|limit| !is_moot(&limit.cases)));
        }
    }
}
