//! The rule for functions whose loops and calls keep in step.
//!
//! Godlin and Strichman, "Inference rules for proving the equivalence of recursive procedures",
//! Acta Informatica 45(6), 2008. Write `f^UF` for `f` with each call of a mapped function replaced
//! by an uninterpreted function that both versions share. A loop is a function that calls itself.
//!
//! ```text
//!   ∀ in.  f^UF(in) is defined  ⇒  f′^UF(in) = f^UF(in)        f and f′ terminate mutually
//!   ──────────────────────────────────────────────────────────────────────────────────────
//!                                         f ⊑ f′
//! ```

use super::mutual_termination;
use crate::align::{Alignment, Inference};
use crate::goal::Goal;
use crate::oracle::Oracle;
use crate::proof::{Attempt, Proof, Rule};

pub fn prove(goal: &Goal, oracle: &mut Oracle) -> Attempt<Proof> {
    let alignment = Alignment::infer(goal, oracle, Inference::Equalities)?;
    let example = goal.require_same_outcomes(oracle, &alignment.endings)?;
    mutual_termination::require(goal, oracle, &alignment)?;
    Ok(Proof { rule: Rule::InStep, example, invariants: alignment.couplings })
}
