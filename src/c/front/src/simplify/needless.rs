//! Removes the checks that the ranges of local variables show to be needless, such as that of `i++`
//! after `i < n`. It is the interval analysis of Cousot and Cousot, one function at a time.
//! Assertions are left to the engines.

use crate::range::{Range, Ranges};
use crate::*;

/// The locations must be in reverse postorder. Tells whether it has removed any.
pub fn drop_needless_checks(program: &mut Program) -> bool {
    let mut functions: Vec<_> = program.function_ids().collect();
    functions.retain(|&it| program[it].locations.iter().any(|&at| check_at(program, at).is_some()));
    if functions.is_empty() {
        return false;
    }
    let mut is_changed = false;
    let liveness = Liveness::of(program);
    let mut states = vec![None; program.locations.len()];
    for function in functions {
        analyse(program, &liveness, function, &mut states);
        for at in program[function].locations.clone() {
            if let Some((passing, failing)) = check_at(program, at)
                && let Some(state) = states[at.index()].take()
                && after(program, &liveness, failing, &state).is_none()
            {
                program.keep_only(passing);
                is_changed = true;
            }
        }
    }
    is_changed
}

/// The edge on which a run goes on, and the one on which it is undefined.
fn check_at(program: &Program, at: LocationId) -> Option<(EdgeId, EdgeId)> {
    let is_undefined = |edge: EdgeId| {
        let to = program[edge].to;
        match program[to].outgoing[..] {
            [] => to != program[program[to].function].exit,
            [only] => program[only].action.fault().is_some_and(|fault| fault != Fault::Assertion),
            _ => false,
        }
    };
    match program[at].outgoing[..] {
        [first, second] if is_undefined(second) => Some((first, second)),
        [first, second] if is_undefined(first) => Some((second, first)),
        _ => None,
    }
}

fn analyse(
    program: &Program,
    liveness: &Liveness,
    function: FunctionId,
    states: &mut [Option<Ranges>],
) {
    let entry = program[function].entry;
    states[entry.index()] = Some(Ranges::default());
    let mut pending = std::collections::BTreeSet::from([entry]);
    while let Some(at) = pending.pop_first() {
        for &edge in &program[at].outgoing {
            let before = states[at.index()].as_ref();
            let Some(mut new) = before.and_then(|it| after(program, liveness, edge, it)) else {
                continue;
            };
            let to = program[edge].to;
            if let Some(old) = &states[to.index()] {
                new = join(program, old, &new, to <= at);
            }
            if states[to.index()].as_ref() != Some(&new) {
                states[to.index()] = Some(new);
                pending.insert(to);
            }
        }
    }
}

fn after(program: &Program, liveness: &Liveness, edge: EdgeId, state: &Ranges) -> Option<Ranges> {
    let mut state = state.clone();
    match &program[edge].action {
        Action::Assume { condition, holds } => state = state.assume(condition, *holds)?,
        Action::Assign { target, value } => _ = state.0.insert(*target, state.of(value)),
        action if let Some(target) = action.target() => _ = state.0.remove(&target),
        _ => {}
    }
    // No global counts as live, which is as well: a callee or another thread may change it.
    state.0.retain(|&variable, _| liveness.is_live(program[edge].to, variable));
    Some(state)
}

/// Around a loop, a bound that moves goes to the end of its type, so that the analysis ends.
fn join(program: &Program, old: &Ranges, new: &Ranges, widens: bool) -> Ranges {
    let both = old.0.iter().filter_map(|(&variable, &before)| {
        let mut range = before.hull(*new.0.get(&variable)?);
        let whole = Range::of_type(program[variable].scalar);
        if widens && range.low < before.low {
            range.low = whole.low;
        }
        if widens && range.high > before.high {
            range.high = whole.high;
        }
        Some((variable, range))
    });
    Ranges(both.collect())
}

impl Program {
    /// Turns a branch into a skip along one of its edges.
    pub(super) fn keep_only(&mut self, kept: EdgeId) {
        let from = self[kept].from;
        for edge in std::mem::replace(&mut self[from].outgoing, vec![kept]) {
            self[edge].action = Action::Skip;
        }
    }
}
