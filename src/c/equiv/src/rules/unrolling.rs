//! The rule for functions whose runs are short: bounded model checking of both at once.
//!
//! Clarke, Kroening and Lerda, "A tool for checking ANSI-C programs", TACAS 2004. `f^k` is `f` with
//! its loops and recursion unrolled `k` times. The second premise is their unwinding assertion.
//!
//! ```text
//!   ∀ in.  f^k(in) is defined  ⇒  f′^k(in) = f^k(in)        no run needs more than k rounds
//!   ───────────────────────────────────────────────────────────────────────────────────────
//!                                          f ⊑ f′
//! ```

use heaplight_logic::Term;

use crate::encode::{Cut, Segment};
use crate::goal::{Ending, Goal};
use crate::model::{Both, Version};
use crate::oracle::Oracle;
use crate::proof::{Attempt, Proof, Rule};

pub fn prove(goal: &Goal, oracle: &mut Oracle, bound: u32) -> Attempt<Proof> {
    let unrolled = goal.unrolled(bound);
    require_complete(goal, oracle, &unrolled)?;
    let example = goal.require_same_outcomes(oracle, &endings(goal, &unrolled))?;
    Ok(Proof { rule: Rule::Unrolled, example, invariants: Vec::new() })
}

/// The same with the premises in the other order, so that it finds a difference within the bound
/// even if longer runs exist.
pub fn refute_or_prove(goal: &Goal, oracle: &mut Oracle, bound: u32) -> Attempt<Proof> {
    let unrolled = goal.unrolled(bound);
    let example = goal.require_same_outcomes(oracle, &endings(goal, &unrolled))?;
    require_complete(goal, oracle, &unrolled)?;
    Ok(Proof { rule: Rule::Unrolled, example, invariants: Vec::new() })
}

fn endings(goal: &Goal, runs: &Both<Segment>) -> Vec<Ending> {
    let mut endings = Vec::new();
    for (old_cut, old) in &runs.old.ends {
        for (new_cut, new) in &runs.new.ends {
            endings.push(Ending {
                condition: goal.terms.and(old.guard, new.guard),
                start: goal.start(),
                cuts: Both { old: old_cut.clone(), new: new_cut.clone() },
                states: Both { old: old.clone(), new: new.clone() },
            });
        }
    }
    endings
}

/// Where the old version is undefined, the new one may do anything.
fn require_complete(goal: &Goal, oracle: &mut Oracle, runs: &Both<Segment>) -> Attempt<()> {
    let is_undefined = runs.old.ends.get(&Cut::Fault).map_or(Term::FALSE, |state| state.guard);
    let unfollowed = Version::BOTH.map(|version| &runs[version].unfollowed[..]).concat();
    oracle.exclude(goal.terms.not(is_undefined), &unfollowed)
}
