//! Packaging a wand: from an arbitrary left side, and what the footprint borrows from the heap, the
//! script must arrive at the right side.
//!
//! The path never forks in there, so one footprint serves every left side. None of the facts learnt
//! there is kept, as they rest on a left side that may never come.

use std::rc::Rc;

use heaplight_ivl::{Moment, Statement, StatementKind, Wand};
use heaplight_logic::{Op, Symbol, Term};
use heaplight_solver::Fact;
use rustc_hash::FxHashSet;

use super::assertions::{Mode, Walk};
use super::wands::Packaged;
use crate::executor::{Executor, Run};
use crate::heap::Heap;
use crate::prove::Why;
use crate::scope::Scope;
use crate::state::State;

impl Executor {
    pub(super) fn package(&mut self, scope: &Scope, wand: &Wand, script: &[Statement]) -> Run {
        let claim = self.wand_claim(scope, wand)?;
        let outside = self.state.clone();
        self.state.reserves.push(std::mem::take(&mut self.state.heap));
        self.state.heap.guard = outside.heap.guard;
        self.open_facts(scope);
        let (left, right) = self.prove_wand(
            &Scope { may_fork: false, may_borrow: true, ..scope.clone() },
            wand,
            script,
        )?;
        let symbols = self.hypothetical_symbols(&outside);
        let is_lasting = |fact: &Fact| {
            Why::is_among(fact, &[Why::Abbreviation, Why::Slot, Why::Range])
                && !self.depends_on(fact.term, &symbols)
        };
        let (lasting, hypothetical): (Vec<Fact>, Vec<Fact>) =
            self.state.facts.since(outside.facts.len()).into_iter().partition(is_lasting);
        let reserves = self.leave_package(&outside);
        lasting.into_iter().for_each(|fact| self.state.facts.push(fact));
        self.settle_footprint(reserves, &symbols)?;
        let snapshot = self.fresh_value(scope, claim.resource, &claim.arguments);
        let facts = self.terms.all(hypothetical.iter().map(|fact| fact.term));
        let mut symbols: Vec<Symbol> = symbols.into_iter().collect();
        symbols.sort();
        self.state.packaged.push_front_mut(Rc::new(Packaged {
            resource: claim.resource,
            snapshot,
            symbols,
            facts,
            left,
            right,
        }));
        self.add(scope, claim, snapshot, true)
    }

    /// Returns the slots of the two sides.
    fn prove_wand(
        &mut self,
        scope: &Scope,
        wand: &Wand,
        script: &[Statement],
    ) -> Run<(Vec<Term>, Vec<Term>)> {
        let mut left = Walk::new(&self.terms, scope, Mode::Produce);
        self.walk(&scope.deeper(), &wand.left, &mut left)?;
        self.record(&scope.at(wand.left.span), "suppose", |_| {
            "Put the heap aside, and suppose only the wand's left side.".into()
        });
        self.state.old = self.state.old.with(Moment::WandLeft, self.state.heap.clone());
        let scope = Scope { old: self.state.old.clone(), ..scope.clone() };
        self.run_script(&scope, script)?;
        let mut right = Walk::new(&self.terms, &scope, Mode::Consume { checks: true });
        self.walk(&self.exhaling(&scope), &wand.right, &mut right)?;
        Ok((left.slots, right.slots))
    }

    /// Runs both arms of each `if`, one after the other, each under its condition.
    fn run_script(&mut self, scope: &Scope, script: &[Statement]) -> Run {
        let terms = self.terms.clone();
        for statement in script {
            match &*statement.kind {
                StatementKind::If { condition, then, otherwise } => {
                    let attempt = heaplight_semantics::AttemptKind::If.at(condition.span);
                    let (condition, side) =
                        self.choose(&self.current(scope).attempting(attempt), condition, false)?;
                    for (arm, wanted) in [(then, true), (otherwise, false)] {
                        let old = self.state.old.clone();
                        match side {
                            None => self.run_script(
                                &scope.assuming(
                                    &terms,
                                    if wanted { condition } else { terms.not(condition) },
                                ),
                                arm,
                            )?,
                            Some(side) if side == wanted => self.run_script(scope, arm)?,
                            Some(_) => {}
                        }
                        if side.is_none() {
                            self.state.old = old;
                        }
                    }
                }
                StatementKind::Block(body) => self.run_script(scope, body)?,
                StatementKind::Lowered(lowered) => {
                    let enclosure =
                        heaplight_semantics::Enclosure::default().enter(lowered, statement.span);
                    self.run_script(&scope.enclosed(&enclosure), &lowered.body)?;
                }
                _ => self.run_statement(scope, statement)?,
            }
        }
        Ok(())
    }

    /// The symbols made in the package whose meaning depends on its left side or its script.
    fn hypothetical_symbols(&self, outside: &State) -> FxHashSet<Symbol> {
        let count = self.state.package_symbols.len() - outside.package_symbols.len();
        let made: Vec<_> = self.state.package_symbols.iter().take(count).collect();
        let mut symbols = FxHashSet::default();
        for &(symbol, definition) in made.into_iter().rev() {
            if definition.is_none_or(|definition| self.depends_on(definition, &symbols)) {
                symbols.insert(symbol);
            }
        }
        symbols
    }

    pub(super) fn depends_on(&self, term: Term, symbols: &FxHashSet<Symbol>) -> bool {
        let is_listed = |&part: &Term| matches!(self.terms[part].op, Op::Apply(symbol) if symbols.contains(&symbol));
        self.terms.subterms(&[term], |_| true).iter().any(is_listed)
    }

    /// Goes back to the state before the package, and returns what it has left of the heaps outside.
    fn leave_package(&mut self, outside: &State) -> Vec<Heap> {
        let inside = self.state.clone();
        self.state.go_back_to(outside);
        if !self.state.reserves.is_empty() {
            self.state.package_symbols = inside.package_symbols;
        }
        inside.reserves
    }
}
