//! Once a goal has failed, recursive applications get more of their definitions. Each is an
//! instance of what the rule for applications would state, under the same licence.

use heaplight_logic::{Notation, Op, Term};

use crate::budgets::BUDGETS;
use crate::halt::Run;
use crate::path::decider::knowledge::Topic;
use crate::path::decider::questions::Purpose;
use crate::path::running::{Path, Unroll};
use crate::path::state::Application;
use crate::path::symbols::Symbols;
use crate::rules::functions::{instances, unroll, unroll_opened};

pub fn unroll_further(path: &mut Path, which: Unroll) -> Run {
    match which {
        Unroll::PossiblyOpened => unroll_possibly_opened(path),
        // Each further body of a function that does not end could bring a contradiction.
        Unroll::Reached { .. } if path.subject.shared.program.trusts_termination => Ok(()),
        Unroll::Reached { guard } => unroll_reached(path, guard),
    }
}

/// Unrolls each waiting application for the case that its snapshot equals an opened one, although
/// it is written differently.
fn unroll_possibly_opened(path: &mut Path) -> Run {
    let terms = path.terms();
    let both = [path.state.unrolling.clone(), path.state.bound_unrolling.clone()];
    for (&snapshot, applications) in both.iter().flat_map(|it| &it.waiting) {
        for application in applications {
            let instances = instances(&application.footprint);
            let opened = both.iter().flat_map(|it| &it.opened).rev();
            let mut alike =
                opened.filter(|&(_, &predicate)| instances.contains(&(predicate, snapshot)));
            let latest = alike.by_ref().take(BUDGETS.compared_snapshots);
            let is_opened = terms.any(latest.map(|(&other, _)| terms.equal(snapshot, other)));
            if alike.next().is_some() {
                terms.mark_inexact();
            }
            if is_opened != Term::FALSE {
                unroll_opened(path, application, snapshot, is_opened)?;
            }
        }
    }
    Ok(())
}

/// Follows recursion over values for as long as the path conditions show that the recursive call is
/// made. That computes a function on literals and constructors, and stops where the data is unknown.
fn unroll_reached(path: &mut Path, guard: Term) -> Run {
    let terms = path.terms();
    let mut bodies = 0;
    let mut probes = 0;
    loop {
        let state = &mut path.state;
        let round = [&mut state.bound_unrolling, &mut state.unrolling]
            .map(|it| std::mem::take(&mut it.over_values));
        if round.iter().all(|applications| applications.is_empty()) {
            return Ok(());
        }
        for application in round.iter().flatten() {
            let is_made = application.scope.site.guard;
            if path.subject.premises.is_assumed_to_end(application.function)
                || path.decider.is_covered(Topic::Body, application.value, is_made)
            {
                continue;
            }
            if !path.decider.knows(guard, is_made)? {
                probes += 1;
                if probes > BUDGETS.probed_calls
                    || !path.decider.probe(guard, is_made, Purpose::CallMade)?
                {
                    continue;
                }
            }
            bodies += 1;
            if bodies > BUDGETS.computed_bodies {
                if is_on_literals(&terms, application) {
                    terms.mark_inexact();
                }
                return Ok(());
            }
            path.bodies_entered = 0;
            unroll(path, Application::clone(application))?;
        }
    }
}

fn is_on_literals(terms: &Symbols, application: &Application) -> bool {
    let node = &terms[application.value];
    let Op::Apply(symbol) = node.op else { return false };
    let Notation::Framed(count) = terms[symbol].notation else { return false };
    node.arguments[..count].iter().all(|&argument| terms.constants(argument).is_empty())
}
