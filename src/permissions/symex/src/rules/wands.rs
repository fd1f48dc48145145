//! Applying magic wands. The slots of the right side are functions of the wand's snapshot and of the
//! slots of the left side, so applying one wand to two different left sides relates nothing.

use heaplight_ivl::{Expression, Moment, Resource, Wand};
use heaplight_logic::{Symbol, Term};
use rustc_hash::FxHashMap;

use super::assertions::{Mode, Walk};
use crate::executor::{Executor, Halt, Run};
use crate::heap::Claim;
use crate::prove::Why;
use crate::scope::Scope;

/// What was learnt while a wand was packaged. It comes true when the wand is applied.
pub(crate) struct Packaged {
    pub resource: Resource,
    pub snapshot: Term,
    /// The symbols that stand for something else at each application.
    pub symbols: Vec<Symbol>,
    pub facts: Term,
    pub left: Vec<Term>,
    pub right: Vec<Term>,
}

impl Executor {
    pub(super) fn wand_claim(&mut self, scope: &Scope, wand: &Wand) -> Run<Claim> {
        Ok(Claim::single(
            wand.location.resource,
            self.evaluate_all(scope, &wand.location.arguments)?,
            self.terms.real(1),
        ))
    }

    /// A wand promises nothing for a part of its left side, so where amounts are not counted, the
    /// value is arbitrary.
    pub(super) fn applying(&mut self, scope: &Scope, wand: &Wand, body: &Expression) -> Run<Term> {
        if scope.counts_amounts {
            return self.in_heap(scope, self.readable(scope), |this, scope| {
                this.apply_wand(scope, wand, scope.checks)?;
                this.evaluate(scope, body)
            });
        }
        if scope.checks {
            self.leave_undecided("`applying` inside a function is not supported".into());
            return Err(Halt::Stuck);
        }
        Ok(self.fresh(scope, "applying", self.pure().sort(&body.ty)))
    }

    pub(super) fn apply_wand(&mut self, scope: &Scope, wand: &Wand, checks: bool) -> Run {
        let claim = self.wand_claim(scope, wand)?;
        let withdrawal =
            self.take(scope, &claim, Term::FALSE, checks.then_some(wand.location.span))?;
        let snapshot = self.value_taken(scope, &withdrawal);
        let exhaling = self.exhaling(scope);
        let mut left = Walk::new(&self.terms, scope, Mode::Consume { checks });
        self.walk(&exhaling, &wand.left, &mut left)?;
        let (name, arguments) =
            (format!("{:?}.slot", claim.resource), [&[snapshot], &left.slots[..]].concat());
        let sorts = self.slot_sorts(&wand.right).into_iter().enumerate();
        let right: Vec<Term> =
            sorts.map(|(index, sort)| self.slot(&name, index, &arguments, sort)).collect();
        for packaged in self
            .state
            .packaged
            .clone()
            .iter()
            .filter(|packaged| packaged.resource == claim.resource)
        {
            self.replay_package(scope, packaged, snapshot, &left.slots, &right)?;
        }
        let scope = Scope {
            old: scope.old.with(Moment::WandLeft, self.readable(&exhaling)),
            is_exhaled: false,
            reads: None,
            ..scope.clone()
        };
        self.walk(
            &scope,
            &wand.right,
            &mut Walk::new(&self.terms, &scope, Mode::Restore { name, arguments }),
        )
    }

    /// If the applied wand is the packaged one, its proof holds for the actual left side.
    fn replay_package(
        &mut self,
        scope: &Scope,
        packaged: &Packaged,
        snapshot: Term,
        left: &[Term],
        right: &[Term],
    ) -> Run {
        let terms = self.terms.clone();
        let is_that_wand = terms.equal(snapshot, packaged.snapshot);
        let is_another = is_that_wand != Term::TRUE
            && self.state.packaged.iter().any(|other| other.snapshot == snapshot);
        if is_another {
            return Ok(());
        }
        let mut renamed = FxHashMap::default();
        for &symbol in &packaged.symbols {
            let signature = &terms[symbol];
            let hint = signature.name.replace(|character| matches!(character, '₀'..='₉'), "");
            let parameters = signature.parameters.iter().map(|&sort| self.unused(sort));
            let sample = self.fresh_application(
                &hint,
                &scope.binders.iter().copied().chain(parameters).collect::<Vec<_>>(),
                signature.result,
                None,
            );
            renamed.insert(symbol, terms[sample].op);
        }
        let rename = |term: &Term| {
            terms.rewrite_applications(*term, |symbol, arguments| {
                Some(terms.intern(*renamed.get(&symbol)?, &[&scope.binders, arguments].concat()))
            })
        };
        let slots: Vec<Term> = packaged.left.iter().chain(&packaged.right).map(rename).collect();
        let facts =
            terms.and(terms.all_equal(&slots, &[left, right].concat()), rename(&packaged.facts));
        self.assume(scope, terms.implies(is_that_wand, facts), Why::Wand);
        Ok(())
    }
}
