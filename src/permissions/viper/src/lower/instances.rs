//! Predicate instances as termination measures: one is smaller than those it is unfolded from.

use heaplight_ivl::{
    self as ivl, Assertion, AssertionKind, At, ExpressionKind, FunctionId, PredicateId, Resource,
    StatementKind as Target,
};

use super::Lowering;
use crate::library;
use crate::syntax::*;

fn instance_type() -> ivl::Type {
    ivl::Type::Domain(library::PREDICATE_INSTANCE.into())
}

pub fn uses_instances(program: &Program) -> bool {
    let has_type = program.domains.iter().any(|it| &*it.name.name == library::PREDICATE_INSTANCE);
    let mut all = program.functions.iter().chain(&program.methods).flat_map(Member::expressions);
    has_type
        && all.any(|expression| expression.any(&mut |part| matches!(part.kind, Kind::Instance)))
}

impl Lowering<'_> {
    /// An instance is an abstract function of the predicate's arguments and contents. These
    /// functions follow the program's own.
    pub(super) fn instance_value(
        &mut self,
        id: PredicateId,
        arguments: Vec<ivl::Expression>,
    ) -> ExpressionKind {
        let function =
            FunctionId(self.source.functions.len() + self.measured_predicates.insert_full(id).0);
        ExpressionKind::Apply { function, arguments, reveal: false }
    }

    pub(super) fn add_instance_functions(&mut self) {
        for id in self.measured_predicates.clone() {
            let ivl::Predicate { name, span, parameters, .. } = &self.target[id];
            let at = At(*span);
            let arguments = parameters.iter().map(|parameter| at.variable(parameter)).collect();
            let location =
                ivl::Location { resource: Resource::Predicate(id), arguments, span: *span };
            let access = ivl::Access { location, amount: at.number(1, ivl::Type::Perm) };
            self.target.functions.push(ivl::Function {
                name: format!("@{name}").into(),
                span: *span,
                parameters: parameters.clone(),
                result: ivl::Variable { name: "result".into(), ty: instance_type() },
                preconditions: vec![Assertion::new(AssertionKind::Access(access), *span)],
                postconditions: Vec::new(),
                body: None,
                opaque: false,
            });
        }
    }

    /// Unfolds a predicate, and notes which instances were nested in it if a measure may ask.
    pub(super) fn unfold(&mut self, access: &Expression, at: At) -> Vec<ivl::Statement> {
        let unfold = at.statement(Target::Unfold(self.access(access)));
        let (Kind::Predicate(id), true) = (&access.location().kind, self.has_instances) else {
            return vec![unfold];
        };
        let (predicate, mut out, mut saving) =
            (&self.source.predicates[id.0], Vec::new(), Vec::new());
        let arguments = self.save_arguments(&access.location().operands, at, &mut out);
        let outer = at.expression(self.instance_value(*id, arguments.clone()), instance_type());
        let outer = self.save("instance", outer, &mut saving);
        let only_reading = std::mem::take(&mut self.only_reading);
        let body = self.with_arguments(predicate, &arguments, |this| {
            predicate.body.expression().map(|it| this.assertion(it))
        });
        self.only_reading = only_reading;
        let facts =
            body.map(|body| at.statement(Target::Inhale(self.nesting(&body, &outer, at).into())));
        out.extend([at.unchecked(saving), unfold, at.unchecked(facts.into_iter().collect())]);
        out
    }

    fn nesting(&mut self, body: &Assertion, outer: &ivl::Expression, at: At) -> ivl::Expression {
        match &*body.kind {
            AssertionKind::Access(access) => {
                self.is_nested(access, outer, at).unwrap_or(at.boolean(true))
            }
            AssertionKind::All(parts) => {
                at.all(parts.iter().map(|part| self.nesting(part, outer, at)))
            }
            AssertionKind::Conditional { condition, then, otherwise } => {
                let otherwise =
                    otherwise.as_ref().map_or(at.boolean(true), |it| self.nesting(it, outer, at));
                at.choose(condition.clone(), self.nesting(then, outer, at), otherwise)
            }
            AssertionKind::Let { variable, value, body } => {
                at.bind(variable, value, self.nesting(body, outer, at))
            }
            _ => at.boolean(true),
        }
    }

    fn is_nested(
        &mut self,
        access: &ivl::Access,
        outer: &ivl::Expression,
        at: At,
    ) -> Option<ivl::Expression> {
        let Resource::Predicate(id) = access.location.resource else { return None };
        let inner = at.expression(
            self.instance_value(id, access.location.arguments.clone()),
            instance_type(),
        );
        let nested = self.apply_library(
            library::NESTING,
            "nestedPredicates",
            &[],
            vec![inner, outer.clone()],
            at,
        );
        if matches!(*access.amount.kind, ExpressionKind::Wildcard) {
            return Some(nested);
        }
        Some(at.given(&[at.is_positive(access.amount.clone())], nested))
    }
}
