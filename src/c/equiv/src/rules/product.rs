//! The rule for functions that do different things in each round.
//!
//! Barthe, Crespo and Kunz, "Relational verification using product programs", FM 2011; the coupling
//! invariants and the summaries of recursive calls follow Felsing, Grebing, Klebanov, Rümmer and
//! Ulbrich, "Automating regression verification", ASE 2014. The product `f × f′` runs both side by
//! side, and one waits while the other finishes a loop.
//!
//! ```text
//!   I is an inductive invariant of f × f′
//!   I at the end ∧ f is defined  ⇒  out′ = out        f and f′ terminate mutually
//!   ─────────────────────────────────────────────────────────────────────────────
//!                                      f ⊑ f′
//! ```

use super::mutual_termination;
use crate::align::{Alignment, Inference};
use crate::goal::Goal;
use crate::oracle::Oracle;
use crate::proof::{Attempt, Proof, Rule};

/// Recursive calls are unfolded `depth` times.
pub fn prove(goal: &Goal, oracle: &mut Oracle, depth: u32) -> Attempt<Proof> {
    let alignment = Alignment::infer(goal, oracle, Inference::Arithmetic { depth })?;
    let example = goal.require_same_outcomes(oracle, &alignment.endings)?;
    mutual_termination::require(goal, oracle, &alignment)?;
    Ok(Proof { rule: Rule::Product, example, invariants: alignment.couplings })
}
