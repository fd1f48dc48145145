//! Shows that one function never runs for ever, so that a call of it needs no partner.

use heaplight_logic::Term;

use crate::Set;
use crate::encode::{Cut, State};
use crate::goal::Goal;
use crate::oracle::Oracle;
use crate::proof::Attempt;
use crate::ranking::{Transition, unranked_cycle};

/// The goal has the function on both sides, and assumes that it ends. An endless run is then an
/// endless path in the graph of its cuts, in which a recursive call leads back to the entry.
pub fn always_ends(goal: &Goal, oracle: &mut Oracle) -> Attempt<bool> {
    let (prepared, terms, setting) = (goal.prepared, goal.terms, goal.setting());
    let (function, program) = (goal.pair.old, &prepared.program);
    let version = prepared.version_of(function);
    let variables = |cut: &Cut| match cut {
        Cut::Entry => program[function].parameters.clone(),
        _ => goal.cells(version, cut),
    };
    let values = |cut: &Cut, state: &State| {
        variables(cut).into_iter().map(|it| ((version, it), setting.value(state, it))).collect()
    };
    let mut cuts = Set::from_iter([Cut::Entry]);
    let mut steps = Vec::new();
    let mut from = 0;
    while let Some(cut) = cuts.get_index(from).cloned() {
        let start = goal.state_at(version, &cut);
        let segment = setting.segment(function, &cut, start.clone());
        oracle.exclude(Term::TRUE, &segment.unfollowed)?;
        let recursive = segment.calls.iter().filter(|call| call.callee == function);
        let recursive =
            recursive.map(|it| (Cut::Entry, State::new(terms, it.guard, it.inputs.clone())));
        for (to, state) in recursive.chain(segment.ends.clone()) {
            if to == Cut::Divergence && oracle.example(state.guard, &[])?.is_some() {
                return Ok(false);
            }
            if !to.is_final() {
                steps.push(Transition {
                    from,
                    head: cut.head().map_or(program[function].entry, |head| head.at),
                    premise: state.guard,
                    before: values(&cut, &start),
                    after: values(&to, &state),
                    to: cuts.insert_full(to).0,
                });
            }
        }
        from += 1;
    }
    Ok(unranked_cycle(oracle, &steps.iter().collect::<Vec<_>>())?.is_none())
}
