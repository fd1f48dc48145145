//! Proof rule 1 for programs with threads: observable equivalence.
//!
//! Chaki, Gurfinkel and Strichman, "Regression verification for multi-threaded programs",
//! VMCAI 2012. `[f]` is sequential code: it reads shared variables from uninterpreted functions,
//! and records its reads, writes and calls in a stream. A loop is a function that calls itself.
//!
//! ```text
//!   ∀ (f, f′) ∈ map.  ∀ in, UF.  stream([f], in) = stream([f′], in)
//!   ───────────────────────────────────────────────────────────────
//!                              P ⊑ P′
//! ```

use heaplight_logic::Term;

use crate::align::{Alignment, Inference};
use crate::goal::Goal;
use crate::oracle::Oracle;
use crate::proof::{Attempt, Proof, Rule};

pub fn prove(goal: &Goal, oracle: &mut Oracle) -> Attempt<Proof> {
    let alignment = Alignment::infer(goal, oracle, Inference::Equalities)?;
    let mut example = None;
    for runs in &alignment.streams {
        let checked = goal.require_same_streams(oracle, runs, Term::TRUE)?;
        example.get_or_insert(checked);
    }
    Ok(Proof { rule: Rule::Streams, example, invariants: alignment.couplings })
}
