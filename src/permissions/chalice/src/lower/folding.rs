//! `fold` and `unfold`, and what is known of the fields inside a predicate that stays folded.

use heaplight_ivl::{
    Access, At, Expression, ExpressionKind, Operator, PredicateId, Resource, StatementKind, Type,
};

use super::Lowering;
use super::amounts::{far_below, is_surely_positive};
use super::assertion::for_each;
use super::emit::Group;
use super::nesting::{Unfolded, unfolding};
use super::scope::{Fraction, Keeper, Scope};
use super::transfer::permissions;
use crate::events::{Attempt, Reason};
use crate::typed::{Amount, Term, TermKind, mentions, resources};

/// How many predicates deep a share of a field is looked for.
const SHARE_DEPTH: usize = 3;

/// What the statements so far have folded and unfolded, until their block ends.
#[derive(Clone, Default)]
pub struct Foldings {
    read_foldings: Vec<ReadFolding>,
    pub unfolded: Vec<Unfolded>,
}

/// A `fold rd(P)` or `unfold rd(P)` that has not been undone.
#[derive(Clone)]
struct ReadFolding {
    predicate: PredicateId,
    is_fold: bool,
    amount: Expression,
}

impl<'a> Lowering<'a> {
    pub(super) fn body(&self, predicate: PredicateId) -> &'a [Term] {
        std::slice::from_ref(&self.program.predicates[predicate.0].body)
    }

    pub(super) fn fold(&mut self, at: At, claim: &Term, scope: &Scope) {
        let Some(predicate) = claim.predicate() else { return };
        let (body, mut access) = (self.body(predicate), self.foldable(claim, scope));
        if !claim.operands[1].is_full() {
            self.refuse_credits(at, predicate);
        }
        let failing = Group::silent().failing(Attempt::Fold);
        let inside = self.group(at, failing, |this| {
            if this.options.auto_fold
                || this.features.counting
                || has_credits(body)
                || this.is_chosen(claim)
                || this.may_overlap_itself(predicate)
            {
                access.location.arguments[0] =
                    this.evaluate(at, access.location.arguments[0].clone());
            }
            let inside = Scope::inside(&access.location.arguments[0], Fraction::Shared);
            this.prepare(at, body, &inside);
            if this.is_chosen(claim) {
                access.amount = this.read_amount(at, claim, true, body, &inside.blaming(at));
            }
            inside
        });
        let receiver = access.location.arguments[0].clone();
        self.leaving_fractions(at, body, &inside, |this| {
            this.emit(at, StatementKind::Fold(access))
        });
        self.after_fold(at, predicate, &receiver);
    }

    pub(super) fn unfold(&mut self, at: At, claim: &Term, scope: &Scope) {
        let mut access = self.foldable(claim, scope);
        if self.is_chosen(claim) {
            let mut whole = claim.clone();
            whole.operands[1] = Term::full_amount(claim.span);
            let failing = Group::silent().failing(Attempt::Unfold);
            access.amount =
                self.group(at, failing, |this| this.read_amount(at, claim, false, &[whole], scope));
        }
        self.open(at, claim, access, scope);
    }

    /// Unfolds the predicate of a claim, in the amount of the access.
    pub(super) fn open(&mut self, at: At, claim: &Term, mut access: Access, scope: &Scope) {
        let Some(predicate) = claim.predicate() else { return };
        let (body, written) = (self.body(predicate), &claim.operands[1]);
        if self.features.counting || self.features.levels || self.may_overlap_itself(predicate) {
            // Its receiver may be found through the very predicate that is unfolded.
            let failing = Group::silent().failing(Attempt::Unfold);
            let receiver = access.location.arguments[0].clone();
            access.location.arguments[0] =
                self.group(at, failing, |this| this.evaluate(at, receiver));
        }
        let inside = Scope::inside(&access.location.arguments[0], Fraction::Shared);
        self.before_unfold(at, predicate, &access.location.arguments[0]);
        self.emit(at, StatementKind::Unfold(access));
        if matches!(scope.fraction, Fraction::Reader) {
            return;
        }
        if written.is_full() {
            self.gain_credits(body, &inside);
        }
        if self.features.counting && !written.mentions_amount(Amount::Count) {
            // A fraction of a fraction is one too.
            for part in permissions(body, |amount| !amount.mentions_amount(Amount::Count)) {
                self.assume_of_held(at, &part, &inside, |this, held| this.is_fraction(at, held));
            }
        }
        let mut monitors = self.program.classes.iter().flat_map(|class| &class.invariants);
        if monitors
            .any(|invariant| invariant.subterms().any(|it| it.predicate() == Some(predicate)))
        {
            self.recall_shares(at, body, &inside);
        }
    }

    /// The predicate and the amount of a `fold` or an `unfold`.
    pub(super) fn foldable(&mut self, claim: &Term, scope: &Scope) -> Access {
        let (at, mut access) = (At(claim.span), self.access(claim, scope));
        if !is_surely_positive(&claim.operands[1]) {
            let positive = self.demand(
                at.hidden(),
                at.is_positive(&access.amount),
                Reason::AmountNotPositive(claim.span),
            );
            access.amount = at.asserting(positive, access.amount);
        }
        access
    }

    /// Credits are whole numbers, and move only where the program says so.
    pub(super) fn refuse_credits(&mut self, at: At, predicate: PredicateId) {
        if has_credits(self.body(predicate)) {
            self.refuse(at.0, "Folding a predicate with credits in part, or automatically,");
        }
    }

    /// Whether the statement leaves it to the verifier to choose a fraction.
    fn is_chosen(&self, claim: &Term) -> bool {
        let amount = &claim.operands[1];

        amount.is_amount(Amount::Read) || amount.is_amount(Amount::Star) && self.features.counting
    }

    /// The fraction by which a statement scales what it takes. Any positive one is sound, so it is
    /// one that restores earlier amounts if there is enough for that, and else a new, small one.
    fn read_amount(
        &mut self,
        at: At,
        claim: &Term,
        is_fold: bool,
        taken: &[Term],
        scope: &Scope,
    ) -> Expression {
        let small = self.small_fraction(at);
        let (amount, taken) =
            (self.arbitrary(at, "$amount", Type::Perm), permissions(taken, |_| true));
        self.assign(at, &amount, small.clone());
        let preferred = self.preferred_amount(at, claim, is_fold, at.variable(&amount));
        let mut enough = Vec::new();
        for part in taken {
            self.assume_of_held(at, &part, scope, |this, held| {
                at.implies(this.is_fraction(at, held), far_below(at, &small, held))
            });
            if let Some(preferred) = &preferred
                && !part.part.operands[1].is_amount(Amount::Star)
            {
                let (location, element) = self.place(part.part, scope);
                let each = self.amount(&part.part.operands[1], scope);
                let needed = at.arithmetic(Operator::Multiply, preferred.clone(), each);
                let is_held = for_each(at, element, at.at_most(&needed, &at.held(location)));
                enough.push(at.implies(self.guard(&part, scope), is_held));
            }
        }
        if let Some(preferred) = preferred {
            self.when(at, at.all(enough), |this| this.assign(at, &amount, preferred));
        }
        at.variable(&amount)
    }

    /// The amount of the statement that this one undoes, or else the `rd` that has to be given back.
    fn preferred_amount(
        &mut self,
        at: At,
        claim: &Term,
        is_fold: bool,
        amount: Expression,
    ) -> Option<Expression> {
        let (predicate, open) = (claim.predicate()?, &mut self.member.open.read_foldings);
        if !claim.operands[1].is_amount(Amount::Read) {
            return None;
        }
        if let Some(undone) =
            open.iter().rposition(|it| it.predicate == predicate && it.is_fold != is_fold)
        {
            return Some(open.remove(undone).amount);
        }
        open.push(ReadFolding { predicate, is_fold, amount });
        let own = self.member.fraction.clone().unwrap_or(Fraction::Own);
        self.member.returns_read_predicate.then(|| self.fraction(at, &own))
    }

    /// A field keeps its value while a share of it lies in a folded predicate. Where the claims
    /// move another share, this looks into those predicates, so that the values are known to agree.
    /// Calls are many, so at those it looks only into what the method has folded itself.
    pub(super) fn recall_shares(&mut self, at: At, claims: &[Term], scope: &Scope) {
        let leaves_some = |amount: &Term| {
            amount.is_amount(Amount::Read) && matches!(scope.fraction, Fraction::Chosen(_))
        };
        let shares = permissions(claims, |amount| !amount.is_full() && !leaves_some(amount));
        let fields: Vec<Resource> = shares
            .filter_map(|it| it.part.resource())
            .filter(|it| matches!(it, Resource::Field(_)))
            .collect();
        if fields.is_empty() {
            return;
        }
        for predicate in (0..self.program.predicates.len()).map(PredicateId) {
            if scope.keeper == Keeper::Thread && !self.member.folded.contains(&predicate) {
                continue;
            }
            let owner = self.fresh("$owner", Type::Ref);
            let receiver = at.variable(&owner);
            if let Some(body) =
                self.look_into(at.hidden(), predicate, &receiver, &fields, SHARE_DEPTH)
            {
                let pattern = at.location(Resource::Predicate(predicate), &receiver);
                let kind = ExpressionKind::ForPermission { variables: vec![owner], pattern, body };
                self.assume(at, at.hidden().expression(kind, Type::Bool));
            }
        }
    }

    /// `true`, inside the `unfolding`s that lead to one of the fields, if any do.
    fn look_into(
        &mut self,
        at: At,
        predicate: PredicateId,
        receiver: &Expression,
        fields: &[Resource],
        depth: usize,
    ) -> Option<Expression> {
        let inside = Scope::inside(receiver, Fraction::Shared);
        let mut looks = Vec::new();
        for part in resources(self.body(predicate)) {
            if part.part.resource().is_some_and(|resource| fields.contains(&resource)) {
                looks.push(at.boolean(true));
            } else if let Some(nested) =
                part.part.predicate().filter(|&it| depth > 1 && it != predicate)
            {
                let receiver = self.expression(&part.part.operands[0], &inside);
                if let Some(look) = self.look_into(at, nested, &receiver, fields, depth - 1) {
                    looks.push(at.implies(self.guard(&part, &inside), look));
                }
            }
        }
        if looks.is_empty() {
            return None;
        }
        let location = at.location(Resource::Predicate(predicate), receiver);
        Some(unfolding(at, location, at.all(looks)))
    }
}

fn has_credits(claims: &[Term]) -> bool {
    mentions(claims, |kind| matches!(kind, TermKind::Credit))
}
