//! Compares all runs up to a bound. That is a proof if no run goes past it.

use heaplight_logic::Term;

use super::{Attempt, Evidence, Goal, Oracle, Proof, Rule};
use crate::encode::{Cut, Setting};

impl Goal<'_> {
    /// With `hunts`, it looks for a difference within the bound even if longer runs exist.
    pub fn unroll(&self, oracle: &mut Oracle, bound: u32, hunts: bool) -> Attempt<Proof> {
        let (terms, program) = (self.terms, &self.prepared.program);
        let setting = Setting { bound: Some(bound), ..self.setting() };
        let [old, new] = [0, 1].map(|side| {
            setting.segment(
                self.pair[side],
                &Cut::plain(program[self.pair[side]].entry),
                self.entry_state(side),
                "",
            )
        });
        let is_bounded = |oracle: &mut Oracle| {
            let reason = format!("Some runs take more than {bound} rounds.");
            let overflows =
                old.overflows.iter().chain(&new.overflows).map(|&guard| (guard, reason.clone()));
            oracle.exclude(
                Term::TRUE,
                &overflows.chain(old.stuck.iter().chain(&new.stuck).cloned()).collect::<Vec<_>>(),
            )
        };
        if !hunts {
            is_bounded(oracle)?;
        }
        let mut evidence = None;
        if let (Some(old), Some(new)) = (old.ends.values().next(), new.ends.values().next()) {
            let (streams, differ) = self.compare_returns([old, new]);
            let example = Evidence {
                condition: terms.and(old.guard, new.guard),
                inputs: self.parameters(),
                streams,
            };
            oracle.refute(|| example.clone(), terms.and(example.condition, differ))?;
            evidence = Some(example);
        }
        if hunts {
            is_bounded(oracle)?;
        }
        Ok(Proof { rule: Rule::Unrolled, evidence, invariants: Vec::new() })
    }
}
