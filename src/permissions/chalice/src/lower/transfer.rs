//! Giving an assertion away, and taking one: to and from callees, threads, monitors and channels.

use heaplight_ivl::{At, Expression, Operator, PredicateId, StatementKind};
use heaplight_source::Span;

use super::Lowering;
use super::amounts::far_below;
use super::assertion::for_each;
use super::emit::Group;
use super::scope::{Fraction, Scope};
use crate::events::{Attempt, Step};
use crate::typed::{Amount, Guarded, Term, TermKind, resources};

impl Lowering<'_> {
    /// All that precedes the exhale of the claims. Their credits are gone afterwards.
    ///
    /// The claims are not yet known to hold, so what is evaluated here has to be checked: a
    /// function that is applied outside of its precondition would bring a false postcondition.
    pub(super) fn prepare(&mut self, at: At, claims: &[Term], scope: &Scope) {
        self.prepare_permissions(at, claims, scope);
        self.move_credits(claims, &scope.blaming(at), Operator::Subtract);
    }

    pub(super) fn prepare_permissions(&mut self, at: At, claims: &[Term], scope: &Scope) {
        let scope = &scope.blaming(at);
        if self.options.auto_fold {
            self.fold_missing(at, &resources(claims), scope, &mut Vec::new());
        }
        self.bound_counts(at, claims, scope);
    }

    /// The step in which prepared claims leave, if there are any.
    pub(super) fn give(&mut self, at: At, claims: &[Term], scope: &Scope, group: Group) {
        if let Some(span) = span_of(claims) {
            self.recall_shares(at, claims, scope);
            let exhale = StatementKind::Exhale(self.assertions(At(span), claims, scope));
            self.group(at, group.unchecked(), |this| {
                this.leaving_fractions(at, claims, scope, |this| this.emit(at, exhale));
            });
        }
    }

    /// The step in which claims arrive, if there are any.
    pub(super) fn take(&mut self, at: At, claims: &[Term], scope: &Scope, step: Step) {
        if let Some(span) = span_of(claims) {
            let inhale = StatementKind::Inhale(self.assertions(At(span), claims, scope));
            self.group(at, Group::showing(step).unchecked(), |this| this.emit(at, inhale));
            self.recall_shares(at, claims, scope);
            self.gain_credits(claims, scope);
        }
    }

    pub(super) fn gain_credits(&mut self, claims: &[Term], scope: &Scope) {
        self.move_credits(claims, scope, Operator::Add);
    }

    /// Makes a newly chosen `rd` so small that giving it away leaves most of what is held.
    pub(super) fn bound_fraction(&mut self, at: At, claims: &[Term], scope: &Scope) {
        let Fraction::Chosen(chosen) = &scope.fraction else { return };
        for access in permissions(claims, |amount| amount.mentions_amount(Amount::Read)) {
            self.assume_of_held(at, &access, &scope.blaming(at), |this, held| {
                at.implies(this.is_fraction(at, held), far_below(at, chosen, held))
            });
        }
    }

    /// Says that counting permissions are too small to use up a fraction.
    fn bound_counts(&mut self, at: At, claims: &[Term], scope: &Scope) {
        for access in permissions(claims, |amount| amount.mentions_amount(Amount::Count)) {
            let written = &access.part.operands[1];
            for count in written.subterms().filter(|part| part.is_amount(Amount::Count)) {
                let count = self.expression(count, scope);
                self.assume_of_held(at, &access, scope, |this, held| {
                    let rest = at.arithmetic(Operator::Subtract, held.clone(), count.clone());
                    let kept = at.implies(this.is_fraction(at, held), this.is_fraction(at, &rest));
                    at.all([this.is_infinitesimal(at, &count), kept])
                });
            }
        }
    }

    pub(super) fn assume_of_held(
        &mut self,
        at: At,
        access: &Guarded,
        scope: &Scope,
        fact: impl FnOnce(&mut Self, &Expression) -> Expression,
    ) {
        let (guard, (location, element)) =
            (self.guard(access, scope), self.place(access.part, scope));
        let fact = fact(self, &at.held(location));
        self.assume(at, at.implies(guard, for_each(at, element, fact)));
    }

    /// Giving away `rd*` leaves a fraction, and not only counting permissions.
    pub(super) fn leaving_fractions(
        &mut self,
        at: At,
        claims: &[Term],
        scope: &Scope,
        give: impl FnOnce(&mut Self),
    ) {
        let stars = permissions(claims, |amount| amount.is_amount(Amount::Star));
        // A later permission to the same resource could take the fraction that is left.
        let all = resources(claims);
        let is_last = |star: &Guarded| {
            let later = all.iter().filter(|other| other.part.span.start > star.part.span.start);
            later.map(|other| other.part.resource()).all(|other| other != star.part.resource())
        };
        let stars: Vec<_> = stars.filter(|star| self.features.counting && is_last(star)).collect();
        if stars.is_empty() {
            return give(self);
        }
        let before = self.label(at);
        give(self);
        for star in stars.iter().filter(|star| matches!(star.part.kind, TermKind::Access(_))) {
            let (guard, (mut location, _)) =
                (self.guard(star, scope), self.place(star.part, scope));
            location.arguments[0] = at.old(before.clone(), location.arguments[0].clone());
            let left =
                at.implies(at.old(before.clone(), guard), self.is_fraction(at, &at.held(location)));
            self.group(at, Group::silent().unchecked(), |this| this.assume(at, left));
        }
    }

    /// Folds those of the predicates that are not held, and first those in their bodies.
    fn fold_missing(
        &mut self,
        at: At,
        wanted: &[Guarded],
        scope: &Scope,
        open: &mut Vec<PredicateId>,
    ) {
        for guarded in wanted {
            let Some(predicate) = guarded.part.predicate().filter(|it| !open.contains(it)) else {
                continue;
            };
            let (guard, mut access) =
                (self.guard(guarded, scope), self.access(guarded.part, scope));
            let held = at.held(access.location.clone());
            let missing = if guarded.part.operands[1].is_amount(Amount::Percent) {
                at.less(&held, &access.amount)
            } else {
                access.amount = at.rational(1);
                at.is_zero(&held)
            };
            self.refuse_credits(at, predicate);
            let declaration = &self.program.predicates[predicate.0];
            let name = &declaration.name;
            let group = Group::showing(Step::AutomaticFold(name.clone()))
                .failing(Attempt::AutomaticFold(name.clone()));
            self.when(at, at.all([guard, missing]), |this| {
                if this.options.auto_fold {
                    let inside = Scope::inside(&access.location.arguments[0], Fraction::Shared);
                    open.push(predicate);
                    this.fold_missing(
                        at,
                        &resources(std::slice::from_ref(&declaration.body)),
                        &inside,
                        open,
                    );
                    open.pop();
                }
                this.group(at, group, |this| this.emit(at, StatementKind::Fold(access)));
            });
        }
    }

    /// With `--defaults`, folds the predicates of `this` that the claims ask for.
    pub(super) fn fold_own(&mut self, at: At, claims: &[Term], scope: &Scope) {
        self.fold_missing(at, &self.own_predicates(claims), scope, &mut Vec::new());
    }

    /// With `--defaults`, unfolds the predicates of `this` that the claims have just given.
    pub(super) fn unfold_own(&mut self, at: At, claims: &[Term], scope: &Scope) {
        for own in self.own_predicates(claims) {
            if let Some(predicate) = own.part.predicate() {
                self.refuse_credits(at, predicate);
            }
            let (guard, access) = (self.guard(&own, scope), self.foldable(own.part, scope));
            self.group(
                at,
                Group::showing(Step::AutomaticUnfold(own.part.span)).unchecked(),
                |this| {
                    this.when(at, guard, |this| this.open(at, own.part, access, scope));
                },
            );
        }
    }

    pub(super) fn own_predicates<'t>(&self, claims: &'t [Term]) -> Vec<Guarded<'t>> {
        let is_own = |it: &Guarded| it.part.predicate().is_some() && it.part.operands[0].is_this();
        resources(claims).into_iter().filter(|it| self.options.defaults && is_own(it)).collect()
    }
}

fn span_of(claims: &[Term]) -> Option<Span> {
    claims.iter().map(|claim| claim.span).reduce(Span::to)
}

/// The permissions in the claims whose amounts pass a test.
pub fn permissions(
    claims: &[Term],
    test: impl Fn(&Term) -> bool,
) -> impl Iterator<Item = Guarded<'_>> {
    let all = resources(claims).into_iter();
    all.filter(move |it| it.part.resource().is_some() && test(&it.part.operands[1]))
}

/// Whether the claims hold `rd` of some predicate.
pub fn reads_predicate(claims: &[Term]) -> bool {
    permissions(claims, |amount| amount.mentions_amount(Amount::Read))
        .any(|it| it.part.predicate().is_some())
}
