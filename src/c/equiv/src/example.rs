//! Concrete values for the runs that a rule has looked at.

use heaplight_logic::{Sort, Term};

use crate::oracle::{Oracle, bits_of};
use crate::proof::{Attempt, Evidence};
use crate::{Map, Set};

/// The value of each number in some [`Evidence`]. Calls and reads may give what no real run does.
pub type Example = Map<Term, Option<u64>>;

/// With `gets_far`, it prefers runs with long streams, which tell the most about a proved pair.
pub fn example(
    oracle: &mut Oracle,
    evidence: &Evidence,
    gets_far: bool,
) -> Attempt<Option<Example>> {
    let terms = oracle.terms.clone();
    let mut wanted: Set<Term> = evidence.start.values.iter().map(|value| value.term).collect();
    for event in evidence.streams.iter().flatten() {
        wanted.extend([event.guard, event.position]);
        wanted.extend(event.fields.iter().map(|field| field.term));
    }
    wanted.retain(|&term| matches!(terms[term].sort, Sort::Bool | Sort::Bits(_)));
    let wanted: Vec<_> = wanted.into_iter().collect();
    let mut late: Vec<_> = evidence.streams.old.iter().collect();
    late.retain(|event| gets_far && terms.is_value(event.position));
    late.sort_by_key(|event| std::cmp::Reverse(terms.as_bits(event.position)));
    oracle.renew_budget(true);
    for guard in late.into_iter().map(|event| event.guard).take(2).chain([Term::TRUE]) {
        if let Some(found) = oracle.small_example(terms.and(evidence.condition, guard), &wanted)? {
            let values = found.into_iter().map(|value| bits_of(&terms, value));
            return Ok(Some(wanted.into_iter().zip(values).collect()));
        }
    }
    Ok(None)
}
