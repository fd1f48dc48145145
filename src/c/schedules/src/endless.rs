//! Shows that a thread never comes to an end, by finding a recurrent set of its states.
//!
//! Gupta, Henzinger, Majumdar, Rybalchenko and Xu, "Proving non-termination", POPL 2008. The set is
//! a state at a loop head, or at the entry of a function, in which the variables that change from
//! round to round are unknown. If a round leads from it back into it, so does every later one.

use heaplight_c::{Action, Fault, LocationId, VariableId};
use heaplight_c_semantics::machine::{Cause, Stop};

use crate::budgets::BUDGETS;
use crate::runner::{Ending, Node, Runner};
use crate::world::World;

struct Rounds<'a, W> {
    runner: &'a mut Runner,
    world: W,
    /// Other threads could change what it reads.
    has_rivals: bool,
    /// A check on an unknown value was taken to pass.
    may_be_undefined: bool,
}

/// An [`Ending::Endless`], if the thread goes on for ever whatever the others do.
pub fn never_ends<W: World>(runner: &mut Runner, node: &Node<W>, thread: usize) -> Option<Ending> {
    let running = node.state.threads().iter().filter(|it| it.location().is_some());
    let has_rivals = running.count() > 1;
    let mut rounds =
        Rounds { runner, world: node.world.clone(), has_rivals, may_be_undefined: false };
    rounds.restart(node, thread);
    let (depth, head) = rounds.outermost_cut()?;
    rounds.restart(node, thread);
    while rounds.place() != Some((depth, head)) {
        rounds.step()?;
    }
    loop {
        let before = rounds.runner.save(rounds.world.clone(), Vec::new());
        let values = rounds.values(head);
        rounds.go_round(head)?;
        let after = rounds.runner.save(rounds.world.clone(), Vec::new());
        if !after.state.has_memory_of(&before.state) || !after.world.answers_like(&before.world) {
            return None;
        }
        let mut is_recurrent = true;
        for (variable, earlier) in values {
            if rounds.runner.machine.variable(variable) != earlier {
                is_recurrent &= earlier.is_none();
                rounds.runner.machine.set_variable(variable, None);
            }
        }
        if is_recurrent {
            return Some(Ending::Endless { at: head, may_be_undefined: rounds.may_be_undefined });
        }
    }
}

impl<W: World> Rounds<'_, W> {
    fn restart(&mut self, node: &Node<W>, thread: usize) {
        self.runner.machine.restore(&self.runner.program, &node.state, thread);
        self.world = node.world.clone();
    }

    fn place(&self) -> Option<(usize, LocationId)> {
        Some((self.runner.machine.open_calls().len(), self.runner.machine.location()?))
    }

    /// Of the loop heads and entries that the thread passes next, the one that encloses the others.
    fn outermost_cut(&mut self) -> Option<(usize, LocationId)> {
        let mut cuts = Vec::new();
        for _ in 0..BUDGETS.edges_in_a_round {
            let (depth, at) = self.place()?;
            let program = &self.runner.program;
            let recurs = self.runner.is_entry(at) && program[program[at].function].is_recursive;
            if program[at].is_loop_head || recurs {
                cuts.push((depth, at));
            }
            self.step()?;
        }
        cuts.into_iter().min()
    }

    fn values(&self, at: LocationId) -> Vec<(VariableId, Option<u64>)> {
        let program = &self.runner.program;
        let variables = self.runner.machine.live_at(at).iter();
        let variables = variables.chain(&self.runner.changing_globals);
        let own = variables.filter(|&&it| program[it].owner.is_some() || !self.has_rivals);
        own.map(|&variable| (variable, self.runner.machine.variable(variable))).collect()
    }

    /// Comes back to the head, in this activation or in one that it calls.
    fn go_round(&mut self, head: LocationId) -> Option<()> {
        let (depth, _) = self.place()?;
        let is_loop = self.runner.program[head].is_loop_head;
        for _ in 0..BUDGETS.edges_in_a_round {
            self.step()?;
            match self.place()? {
                (now, _) if now < depth => return None,
                (now, at) if at == head && (now == depth || !is_loop) => return Some(()),
                _ => {}
            }
        }
        None
    }

    fn step(&mut self) -> Option<()> {
        let (_, at) = self.place()?;
        let program = self.runner.program.clone();
        if self.has_rivals && self.runner.is_visible_at(at) {
            return None;
        }
        match self.runner.step(&mut self.world, None) {
            Stop::Took(edge) if program[edge].action.callee().is_some() => None,
            Stop::Took(_) | Stop::Entered(_) | Stop::Returned(_) => Some(()),
            Stop::Lost(Cause::UnknownValue(_)) => {
                let is_fault = |to: LocationId| {
                    let next = program[to].outgoing.first().map(|&edge| &program[edge].action);
                    next.and_then(Action::fault).is_some_and(|fault| fault != Fault::Assertion)
                };
                let [yes, no] = program[at].outgoing[..] else { return None };
                let passing = match (is_fault(program[yes].to), is_fault(program[no].to)) {
                    (true, false) => no,
                    (false, true) => yes,
                    _ => return None,
                };
                self.may_be_undefined = true;
                self.runner.machine.go_to(program[passing].to);
                Some(())
            }
            _ => None,
        }
    }
}
