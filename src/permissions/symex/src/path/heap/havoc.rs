use super::chunk::{Chunk, Claim, Heap};
use crate::path::decider::knowledge::Why;
use crate::path::decider::questions::Decider;
use crate::path::site::Site;

impl Heap {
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
