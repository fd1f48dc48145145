//! Divides the bits of a pointer between object and offset, and gives each object its address.

use crate::*;

/// Of 64 bits, this leaves a million objects of up to 8 TiB each.
const WIDE_REGION_BITS: u8 = 44;
/// In 32 bits, the room that is kept for allocated objects if their sizes allow it.
const SPARE_REGIONS: u64 = 2048;
const WIDEST_NARROW_REGION_BITS: u8 = 24;

impl Program {
    /// Fails with the largest object if 32 bits cannot hold them all.
    pub fn place_objects(&mut self) -> Result<(), ObjectId> {
        self.region_bits = match self.pointer.bits {
            64 => WIDE_REGION_BITS,
            _ => self.narrow_region_bits(),
        };
        let space = self.space();
        if let Some(largest) = self.object_ids().max_by_key(|&object| self[object].size)
            && (self[largest].size > space.largest_object()
                || self.objects.len() as u64 >= space.first_foreign_region())
        {
            return Err(largest);
        }
        for (number, object) in (1..).zip(&mut self.objects) {
            object.address = space.start_of(number);
        }
        Ok(())
    }

    fn narrow_region_bits(&self) -> u8 {
        let mut sizes: Vec<u64> = self.objects.iter().map(|object| object.size).collect();
        let mut regions = self.objects.len() as u64 + 1;
        let mut spare = 0;
        for edge in &self.edges {
            if let Action::Allocate { size, .. } = &edge.action {
                spare = SPARE_REGIONS;
                sizes.extend(
                    size.as_constant().filter(|size| size >> WIDEST_NARROW_REGION_BITS == 0),
                );
            }
        }
        regions += spare;
        let bits_for = |count: u64| count.max(1).next_power_of_two().trailing_zeros() as u8;
        let affordable = 32u8.saturating_sub(bits_for(regions + regions / 4 + 1));
        let needed = bits_for(sizes.into_iter().max().unwrap_or(0).min(1 << 28)) + 1;
        affordable.min(WIDEST_NARROW_REGION_BITS).max(needed)
    }
}
