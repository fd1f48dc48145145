//! Proof rule 2 for programs with threads: equal streams in the environments that can occur.
//!
//! Chaki, Gurfinkel and Strichman, "Regression verification for multi-threaded programs",
//! VMCAI 2012. The environment here is a simple one: `Env(P)` says that each read gives the
//! variable's initial value, or one that some activation of a function of `P` can write.
//!
//! ```text
//!   ∀ (f, f′) ∈ map.   Env(P)  on the reads of [f]   ⇒  stream([f]) = stream([f′])
//!                      Env(P′) on the reads of [f′]  ⇒  stream([f]) = stream([f′])
//!   ──────────────────────────────────────────────────────────────────────────────
//!                                       P ⊑ P′
//! ```
//!
//! The premises are two questions. In one, the assumptions could contradict each other.

use heaplight_logic::Term;

use crate::align::{Alignment, Inference};
use crate::encode::possible_values;
use crate::event::{Event, Role};
use crate::goal::Goal;
use crate::model::Version;
use crate::oracle::Oracle;
use crate::proof::{Attempt, Proof, Rule};

pub fn prove(goal: &Goal, oracle: &mut Oracle) -> Attempt<Proof> {
    let alignment = Alignment::infer(goal, oracle, Inference::Equalities)?;
    let mut example = None;
    for runs in &alignment.streams {
        for version in Version::BOTH {
            let environment = environment(goal, version, &runs.streams[version]);
            let checked = goal.require_same_streams(oracle, runs, environment)?;
            example.get_or_insert(checked);
        }
    }
    Ok(Proof { rule: Rule::Environments, example, invariants: alignment.couplings })
}

fn environment(goal: &Goal, version: Version, stream: &[Event]) -> Term {
    let mut assumptions = Vec::new();
    for event in stream {
        for read in event.fields.iter().filter(|field| field.role == Role::Read) {
            let is_possible = possible_values(goal.setting(), version, read, assumptions.len());
            assumptions.push(goal.terms.implies(event.guard, is_possible));
        }
    }
    goal.terms.all(assumptions)
}
