//! Makes one state of those in which the two arms of an `if` end.

use heaplight_logic::{Notation, Sort, Term};
use heaplight_solver::Fact;

use crate::executor::{Executor, Halt, Run};
use crate::heap::{Chunk, Heap};
use crate::prove::Why;
use crate::scope::Scope;
use crate::state::State;

pub(crate) struct Arm {
    /// The condition, or its negation.
    pub literal: Term,
    pub state: State,
}

impl Executor {
    /// The current state is the one before the arms. An arm that has run into an error is left out.
    pub fn join(&mut self, scope: &Scope, mut arms: Vec<Arm>) -> Run {
        let [first, second] = &arms[..] else {
            let survivor = arms.pop().ok_or(Halt::Stuck)?;
            self.state.go_back_to(&survivor.state);
            return Ok(());
        };
        let (before, arms) = (self.state.clone(), [first, second]);
        arms.iter().for_each(|arm| self.keep_under_condition(arm, &before));
        self.join_stores(scope, arms)?;
        self.join_heaps(scope, arms)
    }

    fn keep_under_condition(&mut self, Arm { literal, state }: &Arm, before: &State) {
        let terms = self.terms.clone();
        for fact in state.facts.since(before.facts.len()) {
            let term = terms.implies(*literal, fact.term);
            if term != Term::TRUE {
                self.state.facts.push(Fact { term, branch: false, ..fact });
            }
        }
        // An arm that has spelt the notes out has done so only under its condition.
        let newest = before.unspoken.first();
        let is_new = |note: &&_| newest.is_none_or(|newest| !std::ptr::eq(*note, newest));
        let notes: Vec<_> = state.unspoken.iter().take_while(is_new).collect();
        for note in notes.into_iter().rev() {
            self.state.unspoken.push_front_mut(note.under(&terms, *literal));
        }
    }

    fn join_stores(&mut self, scope: &Scope, arms: [&Arm; 2]) -> Run {
        let [first, second] = arms.map(|arm| &arm.state.store);
        let mut assigned: Vec<_> = [first, second].iter().flat_map(|it| it.iter()).collect();
        assigned.retain(|&(name, value)| self.state.store.get(name) != Some(value));
        assigned.sort();
        assigned.dedup_by_key(|entry| entry.0);
        for (name, some_value) in assigned {
            let (before, sort) = (self.state.store.get(name), self.terms[some_value].sort);
            let value = match [first, second].map(|store| store.get(name)) {
                [Some(one), Some(other)] if self.terms[one].sort == self.terms[other].sort => {
                    self.either(scope, arms, [one, other], before, name)?
                }
                // A jump has skipped its declaration.
                _ => self.fresh(scope, name, sort),
            };
            self.state.store.set(name, value);
        }
        Ok(())
    }

    /// A chunk that both arms hold alike stays one. Any other is held only under its arm's condition.
    fn join_heaps(&mut self, scope: &Scope, arms: [&Arm; 2]) -> Run {
        let before = std::mem::take(&mut self.state.heap);
        let mut rests: [Heap; 2] = arms.map(|arm| arm.state.heap.clone());
        for chunk in arms[0].state.heap.chunks() {
            let Some(twin) = rests[1].counterpart(chunk).cloned() else { continue };
            rests[0].remove(chunk);
            rests[1].remove(&twin);
            let mut joined = chunk.clone();
            if twin.value != chunk.value {
                let (resource, arguments) = (chunk.claim.resource, &chunk.claim.arguments);
                let earlier = before.written_as(resource, arguments).map(|it| it.value);
                let hint = self.hint(resource, arguments);
                let value = self.either(scope, arms, [chunk.value, twin.value], earlier, &hint)?;
                joined = Chunk { value, ..Chunk::clone(chunk) }.into();
            }
            self.state.heap.put(joined);
        }
        for (arm, rest) in arms.iter().zip(&rests) {
            let scope = scope.assuming(&self.terms, arm.literal);
            for chunk in rest.chunks() {
                self.add(&scope.at(chunk.origin), chunk.claim.clone(), chunk.value, true)?;
            }
        }
        Ok(())
    }

    /// A name for the value that the arms leave in a place which held `before`.
    fn either(
        &mut self,
        scope: &Scope,
        arms: [&Arm; 2],
        values: [Term; 2],
        before: Option<Term>,
        hint: &str,
    ) -> Run<Term> {
        let choice = self.terms.ite(arms[0].literal, values[0], values[1]);
        let joined = self.name(scope, choice, |_| hint.into(), Why::Abbreviation);
        let is_number = |term: &Term| self.terms[*term].sort == Sort::Int;
        if let Some(before) = before.filter(|before| is_number(before) && is_number(&joined)) {
            self.bound_change(scope, arms, values, [before, joined])?;
        }
        Ok(joined)
    }

    /// Says how far a number has moved in either arm. Z3 would otherwise try the paths one by one.
    fn bound_change(
        &mut self,
        scope: &Scope,
        arms: [&Arm; 2],
        values: [Term; 2],
        [before, joined]: [Term; 2],
    ) -> Run {
        let terms = self.terms.clone();
        let changes = values.map(|value| terms.subtract(value, before));
        let steps = changes.into_iter().filter(|&change| terms.is_value(change));
        let limits: Vec<_> = steps.chain([terms.int(0)]).map(|it| terms.add(before, it)).collect();
        for is_upper in [false, true] {
            let within = |value, limit| match is_upper {
                true => terms.less_equal(value, limit),
                false => terms.less_equal(limit, value),
            };
            let key = |value| {
                terms.call("limit", Notation::Bookkeeping, &[is_upper.into(), value], Sort::Int)
            };
            for &limit in &limits {
                if self.knows_in(arms[0], within(values[0], limit))?
                    && self.knows_in(arms[1], within(values[1], limit))?
                {
                    // Measured from the start of a row of `if`s, it needs no chain of steps.
                    let step = terms.subtract(limit, before);
                    let overall = self.recall(key(before)).map_or(limit, |it| terms.add(it, step));
                    self.remember(key(joined), overall);
                    let bounds = terms.and(within(joined, limit), within(joined, overall));
                    self.state_fact(scope.origin, bounds, Why::Proved);
                    break;
                }
            }
        }
        Ok(())
    }

    fn knows_in(&mut self, arm: &Arm, goal: Term) -> Run<bool> {
        let facts = std::mem::replace(&mut self.state.facts, arm.state.facts.clone());
        let is_known = self.knows(Term::TRUE, goal);
        self.state.facts = facts;
        is_known
    }
}
