//! Inhaling and exhaling. A conditional assertion moves conditional amounts, and opens no branch.

use heaplight_ivl::{
    Access, Assertion, AssertionKind, Expression, ExpressionKind, Operator, Part, Resource, Wording,
};
use heaplight_logic::{Sort, Term, Terms};
use heaplight_semantics::Reason;

use super::heap::{Heap, Share, Unfolded};
use super::scope::Scope;
use super::{Encoded, Encoder};

/// An inhale or an exhale in progress.
pub struct Transfer {
    pub direction: Direction,
    pub heap: Heap,
    /// Each amount is multiplied by this share, whose condition is that of the current part.
    pub scale: Share,
    /// Whether the pure parts count.
    pub with_facts: bool,
    /// One value for each access in the text. An inhale gives them to the locations, and then, like
    /// an exhale, leaves here what the locations hold.
    pub footprint: Option<Vec<Term>>,
    pub next_slot: usize,
    /// Whether the heap is that of an `unfolding` or of an axiom, and so is never written to.
    pub is_temporary: bool,
    pub explanation: Option<Wording>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Inhale,
    Exhale,
    /// Checks that the assertion holds, but takes nothing away.
    Inspect,
    /// Only collects the footprint.
    Collect,
}

impl Transfer {
    pub fn new(direction: Direction, terms: &Terms, scope: &Scope) -> Transfer {
        Transfer {
            direction,
            heap: scope.heap.clone(),
            scale: Share { condition: Term::TRUE, amount: terms.real(1), is_wildcard: false },
            with_facts: match direction {
                Direction::Inhale => !scope.in_axiom,
                Direction::Exhale | Direction::Inspect => true,
                Direction::Collect => false,
            },
            footprint: None,
            next_slot: 0,
            is_temporary: false,
            explanation: None,
        }
    }

    pub fn exhale(terms: &Terms, scope: &Scope) -> Transfer {
        Transfer::new(Direction::Exhale, terms, scope)
    }

    pub fn reason(&self, usual: Reason) -> Reason {
        self.explanation.clone().map_or(usual, Reason::Worded)
    }

    pub fn slot(&mut self) -> Option<&mut Term> {
        self.next_slot += 1;
        self.footprint.as_mut().map(|footprint| &mut footprint[self.next_slot - 1])
    }

    /// An inhale reads what it has added so far, and an exhale the heap from before it.
    fn view(&self, scope: &Scope) -> Scope {
        match self.direction {
            Direction::Inhale => Scope { inhaling: true, ..scope.in_heap(self.heap.clone()) },
            _ => Scope { inhaling: false, remaining: Some(self.heap.clone()), ..scope.clone() },
        }
    }
}

/// A place in a footprint: for the value of a location, or for a map of many.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot {
    pub resource: Resource,
    pub is_map: bool,
}

pub fn slots(assertion: &Assertion) -> Vec<Slot> {
    match &*assertion.kind {
        AssertionKind::Pure(_) => Vec::new(),
        AssertionKind::Access(access) => {
            vec![Slot { resource: access.location.resource, is_map: false }]
        }
        AssertionKind::Quantified(each) => {
            vec![Slot { resource: each.access.location.resource, is_map: true }]
        }
        AssertionKind::All(parts) => parts.iter().flat_map(slots).collect(),
        AssertionKind::Conditional { then, otherwise, .. } => {
            [then].into_iter().chain(otherwise).flat_map(slots).collect()
        }
        AssertionKind::Let { body, .. } | AssertionKind::Explained(_, body) => slots(body),
        AssertionKind::InhaleExhale(inhaled, exhaled) => match (slots(inhaled), slots(exhaled)) {
            (first, second) if first == second => first,
            (first, second) => [first, second].concat(),
        },
    }
}

impl Encoder<'_> {
    pub(super) fn slot_sort(&self, slot: Slot) -> Sort {
        let value = self.value_sort(slot.resource);
        if slot.is_map { self.map_sort(slot.resource, value) } else { value }
    }

    pub(super) fn transfer(
        &mut self,
        assertion: &Assertion,
        scope: &Scope,
        transfer: &mut Transfer,
    ) -> Encoded {
        let terms = self.terms;
        match &*assertion.kind {
            AssertionKind::Pure(fact) if transfer.with_facts => {
                self.fact(fact, &transfer.view(scope), transfer)?
            }
            AssertionKind::Pure(_) => {}
            AssertionKind::Access(access) => {
                self.access(access, &transfer.view(scope), transfer)?
            }
            AssertionKind::Quantified(each) => {
                self.quantified_access(each, &transfer.view(scope), transfer)?
            }
            AssertionKind::All(parts) => {
                parts.iter().try_for_each(|part| self.transfer(part, scope, transfer))?
            }
            AssertionKind::Conditional { condition, then, otherwise } => {
                let (condition, outer) =
                    (self.value(condition, &transfer.view(scope))?, transfer.scale.condition);
                let otherwise = otherwise.as_ref().map(|part| (part, terms.not(condition)));
                for (part, condition) in [(then, condition)].into_iter().chain(otherwise) {
                    transfer.scale.condition = terms.and(outer, condition);
                    self.transfer(part, &scope.given(terms, condition), transfer)?;
                }
                transfer.scale.condition = outer;
            }
            AssertionKind::Let { variable, value, body } => {
                let value = self.value(value, &transfer.view(scope))?;
                self.transfer(body, &scope.with(variable, value), transfer)?;
            }
            AssertionKind::InhaleExhale(inhaled, exhaled) => {
                let end = transfer.next_slot + slots(assertion).len();
                if transfer.direction == Direction::Inhale {
                    self.transfer(inhaled, scope, transfer)?;
                } else {
                    transfer.next_slot = end - slots(exhaled).len();
                    self.transfer(exhaled, scope, transfer)?;
                }
                transfer.next_slot = end;
            }
            AssertionKind::Explained(wording, body) => {
                let outer = transfer.explanation.replace(wording.clone());
                self.transfer(body, scope, transfer)?;
                transfer.explanation = outer;
            }
        }
        Ok(())
    }

    /// Takes conjunctions and implications apart, so that an error names the part that fails.
    fn fact(&mut self, fact: &Expression, scope: &Scope, transfer: &Transfer) -> Encoded {
        match &*fact.kind {
            ExpressionKind::Operation(Operator::And, parts) => {
                return parts.iter().try_for_each(|part| self.fact(part, scope, transfer));
            }
            ExpressionKind::Operation(Operator::Implies, parts) => {
                let premise = self.value(&parts[0], scope)?;
                return self.fact(&parts[1], &scope.given(self.terms, premise), transfer);
            }
            _ => {}
        }
        let value = self.value(fact, scope)?;
        match transfer.direction {
            Direction::Inhale if transfer.is_temporary || fact.span.start == fact.span.end => {
                self.background(value, scope)
            }
            Direction::Inhale => self.assume(value, scope),
            _ => self.check(value, transfer.reason(Reason::False), fact.span, scope),
        }
        Ok(())
    }

    pub(super) fn share(
        &mut self,
        amount: &Expression,
        scale: Share,
        scope: &Scope,
    ) -> Encoded<Share> {
        let (terms, share) = (self.terms, self.measure(amount, scope)?);
        self.demand(
            terms.less_equal(terms.real(0), share.amount),
            Reason::NegativeAmount,
            amount.span,
            scope,
        );
        Ok(match share.is_wildcard || scale.is_wildcard {
            true => Share { condition: self.arrives(scale), is_wildcard: true, ..share },
            false => Share { amount: terms.multiply(scale.amount, share.amount), ..scale },
        })
    }

    pub(super) fn measure(&mut self, amount: &Expression, scope: &Scope) -> Encoded<Share> {
        let is_wildcard = |part| matches!(part, Part::Expression(it) if matches!(*it.kind, ExpressionKind::Wildcard));
        let is_wildcard = scope.only_reading || Part::from(amount).descendants().any(is_wildcard);
        Ok(Share { condition: Term::TRUE, amount: self.value(amount, scope)?, is_wildcard })
    }

    fn access(&mut self, access: &Access, scope: &Scope, transfer: &mut Transfer) -> Encoded {
        let place = self.place(&access.location, scope)?;
        let share = self.share(&access.amount, transfer.scale, scope)?;
        let (sort, direction) = (self.value_sort(place.resource), transfer.direction);
        let value = match (direction, transfer.slot().copied()) {
            (Direction::Inhale, Some(given)) => given,
            (Direction::Inhale, None) => {
                self.arbitrary(self.resource_name(place.resource), sort, scope)
            }
            _ => self.value_at(scope, &place),
        };
        if let Some(footprint) = &mut transfer.footprint {
            footprint[transfer.next_slot - 1] =
                self.terms.ite(self.arrives(share), value, self.absent(sort));
        }
        if let Direction::Exhale | Direction::Inspect = direction {
            let enough = self.covers(
                self.amount_at(&transfer.heap, &place),
                Share { condition: Term::TRUE, ..share },
            );
            self.check(enough, transfer.reason(Reason::NoPermission), access.location.span, scope);
        }
        match direction {
            Direction::Inhale => self.gain(&mut transfer.heap, &place, share, value, scope),
            Direction::Exhale => self.lose(&mut transfer.heap, &place, share, scope),
            Direction::Inspect | Direction::Collect => {}
        }
        if direction == Direction::Inhale && transfer.is_temporary {
            transfer.heap.unfolded.push_back_mut(Unfolded {
                place,
                condition: self.arrives(share),
                value,
            });
        }
        Ok(())
    }

    pub(super) fn inhale(&mut self, assertion: &Assertion, scope: &Scope) -> Encoded<Heap> {
        let mut transfer = Transfer::new(Direction::Inhale, self.terms, scope);
        self.transfer(assertion, scope, &mut transfer)?;
        Ok(transfer.heap)
    }

    pub(super) fn exhale(&mut self, assertion: &Assertion, scope: &Scope) -> Encoded<Heap> {
        let mut transfer = Transfer::exhale(self.terms, scope);
        self.transfer(assertion, scope, &mut transfer)?;
        Ok(transfer.heap)
    }
}
