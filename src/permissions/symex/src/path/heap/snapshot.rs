//! A predicate instance's snapshot is the tuple of the slots of its body.

use heaplight_logic::Term;
use heaplight_source::Span;

use super::chunk::Claim;
use crate::path::decider::knowledge::Why;
use crate::path::decider::names::Hint;
use crate::path::decider::questions::Decider;
use crate::path::licence::Licence;
use crate::path::site::Site;

/// Names the tuple, and says that its components are the slots, as those of any tuple are.
pub fn pack(decider: &mut Decider, origin: Span, instance: &Claim, slots: &[Term]) -> Term {
    let terms = decider.terms.clone();
    let hint = Hint::Location(instance.resource, &instance.arguments);
    let snapshot = decider.name(origin, terms.tuple(instance.resource, slots), hint, Why::Slot);
    for (index, &value) in slots.iter().enumerate() {
        let slot = terms.slot(instance.resource, index, &[snapshot], terms[value].sort);
        if decider.recall(slot).is_none() {
            decider.remember(slot, value);
            decider.add_fact(origin, terms.equal(slot, value), Why::Slot);
        }
    }
    snapshot
}

/// Says that the snapshot of an instance that was unfolded is the tuple of what came out.
pub fn unpack(
    decider: &mut Decider,
    licence: Licence,
    site: &Site,
    instance: &Claim,
    snapshot: Term,
    slots: &[Term],
) {
    let terms = decider.terms.clone();
    let tuple = terms.tuple(instance.resource, slots);
    if decider.recall(tuple) != Some(snapshot) {
        decider.assume(licence, site, terms.equal(snapshot, tuple), Why::Snapshot);
        if terms.and(site.guard, licence.guard()) == Term::TRUE {
            decider.remember(tuple, snapshot);
        }
    }
}
