//! Changing the values of chunks, whose amounts stay.

use heaplight_logic::Term;

use super::chunk::{Chunk, Claim, Heap};
use crate::budgets::BUDGETS;
use crate::halt::Run;
use crate::path::decider::knowledge::Why;
use crate::path::decider::questions::{Decider, Purpose};
use crate::path::site::Site;

impl Heap {
    /// Each part that is split off a quantified chunk makes the later questions about it larger. So
    /// after a few, a chunk that is shown to have all of the location takes the new value itself.
    /// Returns whether there was such a chunk.
    pub fn write_in_place(
        &mut self,
        decider: &mut Decider,
        site: &Site,
        whole: &Claim,
        value: Term,
    ) -> Run<bool> {
        let terms = decider.terms.clone();
        let crowded: Vec<_> = self
            .of(whole.resource)
            .filter(|it| it.taken.len() >= BUDGETS.split_writes)
            .cloned()
            .collect();
        for chunk in crowded {
            let has_all =
                terms.less_equal(whole.amount, chunk.claim.amount_at(&terms, &whole.arguments));
            if decider.probe(site.guard, has_all, Purpose::EnoughPermission)? {
                let is_written = terms
                    .and(site.condition, terms.all_equal(&chunk.claim.arguments, &whole.arguments));
                self.put(Chunk {
                    value: terms.ite(is_written, value, chunk.value),
                    ..Chunk::clone(&chunk)
                });
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Gives the locations that the quantified claim covers arbitrary values.
    pub fn havoc(&mut self, decider: &mut Decider, site: &Site, reach: &Claim) {
        let terms = decider.terms.clone();
        let resource = reach.resource;
        let arbitrary = terms.entry(resource, decider.fresh_table(site, resource));
        for chunk in self.all_of(resource) {
            let place = &chunk.claim.arguments;
            let is_hit = terms.and(site.condition, reach.covers(&terms, place));
            let mut value = terms.ite(is_hit, reach.at(&terms, arbitrary, place), chunk.value);
            if chunk.claim.is_quantified() {
                let entry = terms.entry(resource, decider.fresh_table(site, resource));
                let definition =
                    chunk.claim.everywhere(&terms, &[entry], terms.equal(entry, value));
                decider.add_fact(site.origin, definition, Why::Snapshot);
                value = entry;
            }
            self.put(Chunk { value, ..Chunk::clone(&chunk) });
        }
    }
}
