//! Produces and consumes `acc`, single or quantified.

use std::rc::Rc;

use heaplight_ivl::{Access, Expression, ExpressionKind, QuantifiedAccess, Resource, Trigger};
use heaplight_logic::{Notation, Op, Sort, Term};
use heaplight_semantics::Reason;
use heaplight_source::Span;

use super::assertions::{Mode, Walk};
use crate::executor::{Executor, Run};
use crate::heap::{Amount, Claim, Range, is_positive};
use crate::prove::{Obligation, Why};
use crate::scope::Scope;

impl Executor {
    pub(super) fn walk_access(&mut self, scope: &Scope, access: &Access, walk: &mut Walk) -> Run {
        let arguments = self.evaluate_all(scope, &access.location.arguments)?;
        let wildcard = self.wildcard_for(scope, &access.amount);
        let amount = self.checked_amount(scope, access, wildcard)?.scaled(&self.terms, walk.scale);
        let claim = Claim::single(access.location.resource, arguments, amount.term);
        let value = match walk.mode {
            Mode::Consume { checks } => self.consume_single(
                scope,
                &claim,
                amount.is_wild,
                checks.then_some(access.location.span),
                walk,
            )?,
            _ => self.produce_single(scope, &claim, walk)?,
        };
        self.fill_slot(scope, walk, is_positive(&self.terms, claim.amount), value);
        self.record_transfer(scope, &claim, walk.is_consuming());
        Ok(())
    }

    pub(super) fn walk_quantified(
        &mut self,
        scope: &Scope,
        quantified: &QuantifiedAccess,
        walk: &mut Walk,
    ) -> Run {
        let (claim, is_wild) = self.evaluate_range(scope, quantified, walk.scale)?;
        let table = match walk.mode {
            Mode::Consume { checks } => self.consume_range(
                scope,
                &claim,
                is_wild,
                checks.then_some(quantified.access.location.span),
                walk,
            )?,
            _ => {
                let table = self.next_value(scope, walk, self.table_sort(claim.resource), |this| {
                    this.resource_name(claim.resource).into()
                });
                self.add(
                    scope,
                    claim.clone(),
                    self.entry(claim.resource, table),
                    walk.counts_amounts,
                )?;
                if walk.keeps_slots {
                    self.open_table(scope, &claim, table);
                }
                table
            }
        };
        if walk.keeps_slots {
            self.make_comparable(scope, claim.resource, table);
        }
        self.fill_slot(scope, walk, Term::TRUE, table);
        self.record_transfer(scope, &claim, walk.is_consuming());
        Ok(())
    }

    fn checked_amount(
        &mut self,
        scope: &Scope,
        access: &Access,
        wildcard: Option<Term>,
    ) -> Run<Amount> {
        let amount = self.evaluate_amount(scope, &access.amount, wildcard)?;
        if scope.checks && is_positive(&self.terms, amount.term) != Term::TRUE {
            let is_allowed = self.terms.less_equal(self.terms.real(0), amount.term);
            self.insist(
                scope,
                Obligation::new(is_allowed, Reason::NegativeAmount, access.amount.span),
            )?;
        }
        Ok(amount)
    }

    fn produce_single(&mut self, scope: &Scope, claim: &Claim, walk: &mut Walk) -> Run<Term> {
        let may_reuse = matches!(walk.mode, Mode::Produce) && claim.has_one_value();
        let twin = if may_reuse { self.twin(claim)? } else { None };
        let value =
            match twin.filter(|twin| is_positive(&self.terms, twin.claim.amount) == Term::TRUE) {
                Some(twin) => twin.value,
                None => self.next_value(scope, walk, self.value_sort(claim.resource), |this| {
                    this.hint(claim.resource, &claim.arguments)
                }),
            };
        self.add(scope, claim.clone(), value, walk.counts_amounts)?;
        Ok(value)
    }

    fn consume_single(
        &mut self,
        scope: &Scope,
        claim: &Claim,
        is_wild: Term,
        culprit: Option<Span>,
        walk: &mut Walk,
    ) -> Run<Term> {
        if walk.counts_amounts {
            let withdrawal = self.take(scope, claim, is_wild, culprit)?;
            return Ok(self.value_taken(scope, &withdrawal));
        }
        let terms = self.terms.clone();
        let value = self.read(scope, &self.state.heap.clone(), claim, culprit)?;
        let is_held = terms.and(scope.condition, is_positive(&terms, claim.amount));
        walk.footprint.put(self.new_chunk(
            scope,
            claim.with_amount(terms.ite(is_held, terms.real(1), terms.real(0))),
            value,
        ));
        Ok(value)
    }

    fn consume_range(
        &mut self,
        scope: &Scope,
        claim: &Claim,
        is_wild: Term,
        culprit: Option<Span>,
        walk: &mut Walk,
    ) -> Run<Term> {
        let heap = self.state.heap.clone();
        let mut sources: Vec<_> = heap.of(claim.resource).cloned().collect();
        if walk.counts_amounts {
            sources = self
                .take(scope, claim, is_wild, culprit)?
                .parts
                .into_iter()
                .map(|part| part.0)
                .collect();
        } else {
            if let Some(culprit) = culprit {
                self.insist_on_some(scope, &heap, claim, culprit)?;
            }
            sources.iter().for_each(|chunk| walk.footprint.put(chunk.clone()));
        }
        Ok(if walk.keeps_slots {
            self.slot_table(scope, claim, &sources)
        } else {
            self.unused(self.table_sort(claim.resource))
        })
    }

    /// The value for the slot that a producing walk is at.
    pub(super) fn next_value(
        &mut self,
        scope: &Scope,
        walk: &Walk,
        sort: Sort,
        hint: impl FnOnce(&Executor) -> String,
    ) -> Term {
        let Mode::Restore { name, arguments } = &walk.mode else {
            return self.fresh(scope, &hint(self), sort);
        };
        let value =
            self.name(scope, self.slot(name, walk.slots.len(), arguments, sort), hint, Why::Slot);
        // The new chunk is there only where the slot is in use.
        match (self.terms[value].op, &*self.terms[value].arguments) {
            (Op::Ite, &[_, used, other] | &[_, other, used]) if other == self.unused(sort) => used,
            _ => value,
        }
    }

    pub(super) fn slot(&self, name: &str, index: usize, arguments: &[Term], sort: Sort) -> Term {
        self.terms.call(&format!("{name}.{index}"), Notation::Bookkeeping, arguments, sort)
    }

    fn fill_slot(&mut self, scope: &Scope, walk: &mut Walk, is_used: Term, value: Term) {
        let terms = &self.terms;
        walk.slots.push(terms.ite(
            terms.and(scope.condition, is_used),
            value,
            self.unused(terms[value].sort),
        ));
    }

    /// Also gives where the amount is a wildcard.
    pub(super) fn evaluate_range(
        &mut self,
        scope: &Scope,
        quantified: &QuantifiedAccess,
        scale: Amount,
    ) -> Run<(Claim, Term)> {
        let (terms, access) = (self.terms.clone(), &quantified.access);
        let wildcard = self.wildcard_for(scope, &access.amount);
        let bound =
            self.under_binders(scope, &quantified.variables, |this, scope, variables| {
                let (mut scope, mut conditions) = (scope.clone(), Vec::new());
                for condition in &quantified.conditions {
                    conditions.push(this.evaluate(&scope, condition)?);
                    scope = scope.assuming(&terms, conditions[conditions.len() - 1]);
                }
                let amount = this.checked_amount(&scope, access, wildcard)?.scaled(&terms, scale);
                let arguments = this.evaluate_all(&scope, &access.location.arguments)?;
                let mut patterns =
                    this.evaluate_triggers(&scope, &receiver_triggers(quantified), variables)?;
                if patterns.is_empty() {
                    patterns = terms.infer_patterns(variables, &arguments);
                }
                if patterns.is_empty()
                    || variables.iter().all(|variable| arguments.contains(variable))
                {
                    patterns.extend(terms.infer_patterns(
                        variables,
                        &[&conditions, &*arguments, &[amount.term]].concat(),
                    ));
                }
                Ok(((terms.all(conditions), arguments.to_vec(), amount), patterns))
            })?;
        let (condition, arguments, amount) = bound.content;
        let has_no_blank = |pattern: &Vec<Term>| {
            pattern
                .iter()
                .flat_map(|&part| &terms[part].free)
                .all(|free| bound.variables.contains(free) || scope.binders.contains(free))
        };
        let patterns =
            bound.patterns.iter().filter(|pattern| has_no_blank(pattern)).cloned().collect();
        let range = Range {
            variables: bound.variables,
            patterns,
            facts: bound.facts,
            condition,
            arguments,
            amount: amount.term,
            domain: Term::TRUE,
            inverses: Vec::new(),
        };
        let claim = self.claim_range(
            scope,
            access.location.resource,
            range,
            scope.checks.then_some(access.location.span),
        )?;
        let at_formals =
            |range: &Rc<Range>| terms.substitute(amount.is_wild, &range.variables, &range.inverses);
        let is_wild = claim.range.as_ref().map_or(Term::FALSE, at_formals);
        Ok((claim, is_wild))
    }

    fn record_transfer(&mut self, scope: &Scope, claim: &Claim, is_consuming: bool) {
        self.record(scope, if is_consuming { "consume" } else { "produce" }, |this| {
            let verb = if is_consuming { "Give up" } else { "Gain" };
            format!("{verb} {}{}.", this.describe(claim), this.provided(scope))
        });
    }

    /// Such as "1/2 of the permission to `x₀.f`".
    pub fn describe(&self, claim: &Claim) -> String {
        let (arguments, amount) = claim
            .range
            .as_ref()
            .map_or((&*claim.arguments, claim.amount), |range| (&range.arguments, range.amount));
        let location = self.show_location(claim.resource, arguments);
        let share = match self.show_amount(amount).text {
            _ if amount == self.terms.real(1) => None,
            text if self.terms.is_value(amount) => Some(text),
            text => Some(format!("an amount `{text}`")),
        };
        let subject = match (claim.resource, share) {
            (Resource::Wand(_), _) => format!("the wand `{location}`"),
            (Resource::Field(_), None) => format!("full permission to `{location}`"),
            (Resource::Field(_), Some(share)) => {
                format!("{share} of the permission to `{location}`")
            }
            (_, None) => format!("the predicate instance `{location}`"),
            (_, Some(share)) => format!("{share} of `{location}`"),
        };
        claim.range.iter().fold(subject, |subject, range| {
            format!("{subject} for each location with `{}`", self.terms.show(range.condition))
        })
    }
}

/// The locations that a quantified permission provides cannot be read yet, so where they are its
/// triggers, their receivers stand in for them.
fn receiver_triggers(quantified: &QuantifiedAccess) -> Vec<Trigger> {
    let receivers = |part: &Expression| match &*part.kind {
        ExpressionKind::Read(location) | ExpressionKind::Permission(location)
            if location.resource == quantified.access.location.resource =>
        {
            location.arguments.clone()
        }
        _ => vec![part.clone()],
    };
    quantified.triggers.iter().map(|trigger| trigger.iter().flat_map(receivers).collect()).collect()
}
