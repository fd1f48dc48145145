//! The rules are written for a single path. Where one forks, it goes on with the first branch. The
//! second branch later starts the same instruction again and is given the Prover's earlier answers
//! from a log, which brings it back to the fork with no new question.

use heaplight_logic::Term;
use heaplight_solver::{Answer, Facts, Interrupt};

#[derive(Clone, Default)]
pub struct Replay {
    log: Vec<Reply>,
    /// How much of the log has been used.
    position: usize,
    /// The facts at the fork that the log leads to. Sharing them keeps Z3's scopes.
    facts_at_fork: Facts,
}

#[derive(Clone, Copy)]
pub(super) enum Reply {
    Answer(Answer),
    Term(Term),
    Truth(bool),
}

impl Replay {
    /// Whether the path is still on its way back to its fork.
    pub fn is_under_way(&self) -> bool {
        self.position < self.log.len()
    }

    /// Takes the reply from the log, or else asks for it.
    pub(super) fn next(
        &mut self,
        ask: impl FnOnce() -> Result<Reply, Interrupt>,
    ) -> Result<Reply, Interrupt> {
        if !self.is_under_way() {
            self.log.push(ask()?);
        }
        self.position += 1;
        Ok(self.log[self.position - 1])
    }

    /// The side that this path takes at a fork, and at a new fork the replay for the other side.
    pub(super) fn fork(&mut self, facts: &mut Facts) -> (bool, Option<Replay>) {
        self.position += 1;
        if let Some(&reply) = self.log.get(self.position - 1) {
            if !self.is_under_way() {
                *facts = self.facts_at_fork.clone();
            }
            return (matches!(reply, Reply::Truth(true)), None);
        }
        let log = [&self.log[..], &[Reply::Truth(false)]].concat();
        self.log.push(Reply::Truth(true));
        (true, Some(Replay { log, position: 0, facts_at_fork: facts.clone() }))
    }
}
