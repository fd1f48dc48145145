//! Two functions terminate mutually if, on each input, both end or neither does.
//!
//! Elenbogen, Katz and Strichman, "Proving mutual termination", Formal Methods in System Design
//! 47(2), 2015. Their premise is call equivalence: both make the same calls, and a loop is a
//! function that calls itself. Here a call or a loop that is known to end needs no partner.
//!
//! ```text
//!   f^UF enters a call that never ends  ⇔  f′^UF does
//!   each endless path of f × f′ takes endlessly many joint steps, with equal output so far
//!   ──────────────────────────────────────────────────────────────────────────────────────
//!                               f and f′ terminate mutually
//! ```
//!
//! The first premise is checked with the outcomes, since a call that never ends is one of them.
//! The second holds if the other steps of the product have a ranking function.

use crate::align::Alignment;
use crate::goal::Goal;
use crate::oracle::Oracle;
use crate::proof::{Attempt, Failure, Obstacle};
use crate::ranking::unranked_cycle;

pub fn require(goal: &Goal, oracle: &mut Oracle, alignment: &Alignment) -> Attempt<()> {
    if goal.prepared.is_partial {
        return Ok(());
    }
    let unmatched = alignment.steps.iter().filter(|step| !step.is_joint || !step.has_equal_output);
    let transitions: Vec<_> = unmatched.map(|step| &step.transition).collect();
    match unranked_cycle(oracle, &transitions)? {
        Some(head) => Err(Failure::Undecided(Obstacle::MayNotEnd(head))),
        None => Ok(()),
    }
}
