//! The order in which a function's locations are visited, and what happens at loop heads.

use std::collections::{BTreeMap, BTreeSet};

use heaplight_c::*;
use heaplight_logic::Term;

use super::encoder::Encoder;
use super::segment::{Cut, LoopHead, State};
use crate::Map;
use crate::proof::Obstacle;

/// By priority: a location, whether a new round starts there, and the runs that wait there.
type Pending = BTreeMap<(u32, u32), (LocationId, bool, State)>;

/// The cost of a round of a loop.
const ROUND: u32 = 4;

impl Encoder<'_> {
    /// Goes on from a location, through the returns of the calls on the stack.
    pub fn resume(&mut self, at: LocationId, state: State) -> Option<State> {
        let pending = Pending::from([(self.priority(at, false), (at, false, state))]);
        let mut returned = self.walk(pending)?;
        while let Some(call) = self.stack.pop() {
            self.leave(&mut returned, call);
            let mut pending = Pending::new();
            self.arrive(&mut pending, &self.program[call], returned);
            returned = self.walk(pending)?;
        }
        Some(returned)
    }

    pub fn run(&mut self, function: FunctionId, state: State) -> Option<State> {
        self.walk(Pending::from([((0, 0), (self.program[function].entry, false, state))]))
    }

    /// Gives the runs that get to the function's exit.
    fn walk(&mut self, mut pending: Pending) -> Option<State> {
        let (program, mut returned) = (self.program, None);
        let mut rounds = Map::default();
        while let Some((_, (at, is_new_round, state))) = pending.pop_first() {
            if self.edges_left == 0 {
                self.give_up(&state, Obstacle::TooLarge);
                continue;
            }
            self.edges_left -= 1;
            if program[at].is_loop_head && !self.may_go_round(&mut rounds, at, is_new_round, &state)
            {
                continue;
            }
            match program[at].outgoing[..] {
                [] if at == program[program[at].function].exit => {
                    returned = Some(self.join(returned.take(), state, at));
                }
                [edge] => {
                    if let Some(state) = self.take(edge, state) {
                        self.arrive(&mut pending, &program[edge], state);
                    }
                }
                [yes, no] => self.branch(&mut pending, [yes, no], state),
                _ => {}
            }
        }
        returned
    }

    fn branch(&mut self, pending: &mut Pending, edges: [EdgeId; 2], mut state: State) {
        let program = self.program;
        let condition = self.evaluate(
            &mut state,
            program[edges[0]].action.expressions()[0],
            program[edges[0]].span,
        );
        self.segment.conditions.push(condition);
        for (edge, condition) in edges.into_iter().zip([condition, self.terms.not(condition)]) {
            let guard = self.terms.and(state.guard, condition);
            if guard != Term::FALSE {
                self.arrive(pending, &program[edge], State { guard, ..state.clone() });
            }
        }
    }

    fn arrive(&mut self, pending: &mut Pending, edge: &Edge, mut state: State) {
        let to = edge.to;
        if self.program[to].is_loop_head && self.setting.bound.is_none() {
            self.emit_loop(&mut state, self.program[to].span);
            let cut = Cut::Loop(LoopHead { calls: self.stack.clone(), at: to });
            let earlier = self.segment.ends.shift_remove(&cut);
            let merged = self.join(earlier, state, to);
            self.segment.ends.insert(cut, merged);
            return;
        }
        let is_new_round = to <= edge.from;
        let priority = self.priority(to, is_new_round);
        let earlier = pending.remove(&priority).map(|(.., earlier)| earlier);
        let merged = self.join(earlier, state, to);
        pending.insert(priority, (to, is_new_round, merged));
    }

    fn join(&mut self, earlier: Option<State>, state: State, at: LocationId) -> State {
        match earlier {
            Some(earlier) => self.merge(earlier, state, at),
            None => state,
        }
    }

    /// When to go on from a location. A new round waits for the rest of its loop's body.
    fn priority(&self, at: LocationId, is_new_round: bool) -> (u32, u32) {
        let loops = &self.setting.prepared.loops;
        if is_new_round {
            (loops.end(at), u32::MAX - loops.order(at))
        } else {
            (loops.order(at), 0)
        }
    }

    /// Only rounds that depend on the inputs count towards the bound, and those that a constant
    /// counter controls count less.
    fn may_go_round(
        &mut self,
        rounds: &mut Map<LocationId, (u32, State)>,
        head: LocationId,
        is_new_round: bool,
        state: &State,
    ) -> bool {
        let Some(bound) = self.setting.bound else { return true };
        let before = if is_new_round { rounds.get(&head) } else { None };
        let test = self.program[head].outgoing.first().map(|&edge| &self.program[edge].action);
        let is_counted = match test {
            Some(Action::Assume { condition, .. }) => self.terms.is_value(self.evaluate(
                &mut state.clone(),
                condition,
                self.program[head].span,
            )),
            _ => false,
        };
        let cost = if is_counted { 1 } else { ROUND };
        let count = before.map_or(0, |(count, before)| {
            count + if before.guard == state.guard { 0 } else { cost }
        });
        if let Some((_, before)) = before
            && count > bound * ROUND
        {
            // A run that never ends does not count for the partial question.
            let mut longer = state.clone();
            if self.setting.prepared.is_partial {
                let may_end = self.terms.not(self.repeats_for_ever(head, before, state));
                longer.guard = self.terms.and(state.guard, may_end);
            }
            self.give_up(&longer, Obstacle::PastTheBound(bound));
            return false;
        }
        rounds.insert(head, (count, state.clone()));
        true
    }

    /// When a round has changed nothing that the loop's branches depend on.
    fn repeats_for_ever(&self, head: LocationId, before: &State, after: &State) -> Term {
        let loops = &self.setting.prepared.loops;
        let mut ways_in = loops
            .body(head)
            .iter()
            .filter(|&&at| at != head)
            .flat_map(|&at| &self.program[at].incoming);
        let has_one_entry = ways_in.all(|&edge| loops.contains(head, self.program[edge].from));
        let body = loops.body(head).iter().copied();
        let actions: Vec<_> = body
            .flat_map(|at| &self.program[at].outgoing)
            .map(|&edge| &self.program[edge].action)
            .collect();
        let is_plain = |action: &&Action| {
            matches!(action, Action::Assume { .. } | Action::Assign { .. })
                && !action.expressions()[0].reads_memory()
        };
        if !has_one_entry || !actions.iter().all(is_plain) {
            return Term::FALSE;
        }
        let (mut relevant, mut known) = (BTreeSet::new(), None);
        while known.replace(relevant.len()) != Some(relevant.len()) {
            for action in &actions {
                if action.target().is_none_or(|target| relevant.contains(&target)) {
                    action.expressions()[0]
                        .for_each_variable(&mut |variable| _ = relevant.insert(variable));
                }
            }
        }
        relevant.retain(|&variable| {
            self.program[variable].owner.is_none()
                || self.setting.prepared.liveness.is_live(head, variable)
        });
        self.terms.all(relevant.into_iter().map(|variable| {
            self.terms.equal(self.read(before, variable), self.read(after, variable))
        }))
    }
}
