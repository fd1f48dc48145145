//! Single schedules, picked at random. They reach errors that lie too deep for a search by breadth.

use crate::budgets::BUDGETS;
use crate::reduction::Effects;
use crate::runner::{Data, Ending, Move, Node, Runner};
use crate::world::World;

/// How one schedule is picked.
struct Policy {
    /// The chance that another thread takes over after a move. With none, one does after each write.
    switch: Option<f64>,
    /// The next thread takes over, and not a random one.
    takes_turns: bool,
    /// After so many moves, this thread moves only when no other can.
    delayed: (usize, usize),
}

/// Follows one schedule. At an ending, the runner's machine stays where the run has stopped.
pub fn walk<W: World>(
    runner: &mut Runner,
    start: &Node<W>,
    random: &mut fastrand::Rng,
) -> Option<(Ending, Vec<Move>)> {
    let policy = Policy {
        switch: [None, None, Some(0.03), Some(0.2), Some(0.5), Some(1.0)][random.usize(..6)],
        takes_turns: random.bool(),
        delayed: (random.usize(..6).saturating_sub(2), random.usize(..8)),
    };
    runner.data = Data::Sampled { garbage: 0 };
    let (mut node, mut schedule) = (start.clone(), Vec::<Move>::new());
    let (mut current, mut delayed_moves) = (0, 0);
    while schedule.len() < BUDGETS.moves_in_a_random_schedule {
        let count = node.state.threads().len();
        let mut order: Vec<_> = (0..count).map(|offset| (current + offset) % count).collect();
        order.sort_by_key(|&it| it == policy.delayed.0 && delayed_moves >= policy.delayed.1);
        let mut moves = order.into_iter().map(|thread| runner.moves(&node, thread));
        let step = random.choice(moves.find(|moves| !moves.is_empty())?)?;
        schedule.push(step);
        delayed_moves += usize::from(step.thread == policy.delayed.0);
        node = match runner.run(&node, step) {
            Ok(next) => next,
            Err((ending, _)) => return Some((ending, schedule)),
        };
        let switches = match policy.switch {
            Some(chance) => random.f64() < chance,
            None => Effects::of_accesses(&runner.program, &runner.accesses).writes(),
        };
        current = match switches {
            false => step.thread,
            true if policy.takes_turns => step.thread + 1,
            true => random.usize(..count),
        };
    }
    None
}
