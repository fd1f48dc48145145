//! Instances of predicates are folded one by one, so none contains itself.
//!
//! Where a predicate holds a whole field of `this`, permissions show that. For the others, this
//! says it of the instances in a body, and of those one level further down where the program
//! itself opens or closes two levels.

use heaplight_ivl::{
    Access, At, Expression, ExpressionKind, Function, FunctionId, Location, Moment, PredicateId,
    Resource, Type, Variable,
};

use super::amounts::wildcard;
use super::scope::{Fraction, Scope};
use super::{Lowering, this};
use crate::typed::{Guarded, Term, TermKind, resources};

/// An instance that a statement has unfolded, and the state just before.
#[derive(Clone)]
pub struct Unfolded {
    predicate: PredicateId,
    receiver: Expression,
    before: Moment,
}

impl Lowering<'_> {
    fn contains(&self, outer: PredicateId, inner: PredicateId) -> bool {
        resources(self.body(outer)).iter().any(|it| it.part.predicate() == Some(inner))
    }

    /// Whether the predicate recurs within two levels, and no whole field sets its instances apart.
    pub(super) fn may_overlap_itself(&self, predicate: PredicateId) -> bool {
        let parts = resources(self.body(predicate));
        let is_whole_field = |Guarded { guards, part }: &Guarded| {
            let is_field = matches!(part.kind, TermKind::Access(Resource::Field(_)));
            is_field
                && guards.is_empty()
                && part.operands[0].is_this()
                && part.operands[1].is_full()
        };
        let mut nested = parts.iter().filter_map(|it| it.part.predicate());
        self.features.fractions
            && nested.any(|it| self.contains(it, predicate))
            && !parts.iter().any(is_whole_field)
    }

    /// That the instance `absent` is not within some levels of `outer`, which is unfolded.
    pub(super) fn lacks(
        &mut self,
        at: At,
        outer: (PredicateId, &Expression),
        absent: (PredicateId, &Expression),
        levels: usize,
    ) -> Expression {
        let inside = Scope::inside(outer.1, Fraction::Shared);
        let mut facts = Vec::new();
        for part in resources(self.body(outer.0)) {
            let Some(nested) = part.part.predicate() else { continue };
            let receiver = self.expression(&part.part.operands[0], &inside);
            let mut differences = Vec::new();
            if nested == absent.0 {
                differences.push(at.not(at.equal(&receiver, absent.1)));
            }
            if levels > 1 && self.contains(nested, absent.0) {
                let deeper = self.lacks(at, (nested, &receiver), absent, levels - 1);
                differences.push(unfolding(
                    at,
                    at.location(Resource::Predicate(nested), &receiver),
                    deeper,
                ));
            }
            facts.push(at.implies(self.guard(&part, &inside), at.all(differences)));
        }
        at.all(facts)
    }

    fn is_finite(
        &mut self,
        at: At,
        predicate: PredicateId,
        receiver: &Expression,
        levels: usize,
    ) -> Expression {
        let fact = self.lacks(at, (predicate, receiver), (predicate, receiver), levels);
        unfolding(at, at.location(Resource::Predicate(predicate), receiver), fact)
    }

    pub(super) fn after_fold(&mut self, at: At, predicate: PredicateId, receiver: &Expression) {
        if self.may_overlap_itself(predicate) {
            let has_folded_part = self.member.folded.iter().any(|&it| self.contains(predicate, it));
            let fact =
                self.is_finite(at.hidden(), predicate, receiver, 1 + usize::from(has_folded_part));
            self.assume(at, fact);
        }
        self.member.folded.push(predicate);
    }

    pub(super) fn before_unfold(&mut self, at: At, predicate: PredicateId, receiver: &Expression) {
        let earlier =
            self.member.open.unfolded.iter().rfind(|it| self.contains(it.predicate, predicate));
        if let Some(outer) = earlier.cloned() {
            let fact = self.is_finite(at.hidden(), outer.predicate, &outer.receiver, 2);
            self.assume(at, at.old(outer.before, fact));
        }
        if self.may_overlap_itself(predicate) {
            // The `unfold` itself reports an instance that is not held, and ends the path.
            let (receiver, before) = (self.copy(at, receiver.clone()), self.label(at));
            self.member.open.unfolded.push(Unfolded { predicate, receiver, before });
        }
    }

    /// The value of an `unfolding`. An expression can only learn a fact from a postcondition.
    pub(super) fn after_unfolding(
        &mut self,
        at: At,
        access: &Term,
        body: &Term,
        instance: &Location,
        value: Expression,
    ) -> Expression {
        let opens_more = body.mentions(|kind| matches!(kind, TermKind::Unfolding));
        let Some(predicate) =
            access.predicate().filter(|&it| opens_more && self.may_overlap_itself(it))
        else {
            return value;
        };
        let (lemmas, first) = (&mut self.finiteness_lemmas, self.program.functions.len() + 1);
        let function = FunctionId(first + lemmas.insert_full(predicate).0);
        let kind = ExpressionKind::Apply {
            function,
            arguments: instance.arguments.clone(),
            reveal: false,
        };
        self.sharing(at, vec![value, at.expression(kind, Type::Bool)], |_, values| {
            values[0].clone()
        })
    }

    /// A function without a body, whose postcondition says that an instance is finite.
    pub(super) fn finiteness_lemma(&mut self, predicate: PredicateId) -> Function {
        let at = At(Default::default());
        let receiver = at.variable(&this());
        let instance = at.location(Resource::Predicate(predicate), &receiver);
        Function {
            name: format!("{} is finite", self.program.predicates[predicate.0].name).into(),
            span: at.0,
            parameters: vec![this()],
            result: Variable { name: "$result".into(), ty: Type::Bool },
            preconditions: vec![at.access(instance, wildcard(at))],
            postconditions: vec![at.fact(self.is_finite(at, predicate, &receiver, 2))],
            body: None,
            opaque: false,
        }
    }
}

/// Evaluates a condition inside an instance, of which any amount is held.
pub fn unfolding(at: At, location: Location, body: Expression) -> Expression {
    at.expression(
        ExpressionKind::Unfolding(Access { location, amount: wildcard(at) }, body),
        Type::Bool,
    )
}
