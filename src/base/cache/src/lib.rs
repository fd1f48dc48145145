//! Results that outlive a run, under a digest of all that they depend on.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::num::NonZeroUsize;
use std::rc::Rc;

use lru::LruCache;
use serde::{Deserialize, Serialize};

/// Far more than one large program needs, and about 10 MB when full.
const CAPACITY: NonZeroUsize = NonZeroUsize::new(100_000).unwrap();

/// Cryptographic, as a collision could pass one program's proof off as another's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest([u8; 32]);

/// Collects values for a digest.
#[derive(Default)]
pub struct Digester(Vec<u8>);

/// Forgets what has gone unused for longest. Clones share their entries.
#[derive(Clone)]
pub struct Cache<Value>(Rc<RefCell<LruCache<Digest, Value>>>);

impl Digest {
    pub fn of(value: impl Hash) -> Digest {
        let mut digester = Digester::default();
        digester.add(value);
        digester.digest()
    }
}

impl Digester {
    pub fn add(&mut self, value: impl Hash) {
        value.hash(self);
    }

    pub fn digest(&self) -> Digest {
        Digest(blake3::hash(&self.0).into())
    }
}

impl Hasher for Digester {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.digest().0.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
    }
}

impl<Value> Default for Cache<Value> {
    fn default() -> Self {
        // This way it takes its memory as it fills.
        let mut entries = LruCache::unbounded();
        entries.resize(CAPACITY);
        Cache(Rc::new(entries.into()))
    }
}

impl<Value: Clone> Cache<Value> {
    pub fn get(&self, key: Digest) -> Option<Value> {
        self.0.borrow_mut().get(&key).cloned()
    }

    pub fn insert(&self, key: Digest, value: Value) {
        self.0.borrow_mut().put(key, value);
    }

    /// Empties the cache, to hand its entries to another.
    pub fn drain(&self) -> Vec<(Digest, Value)> {
        std::iter::from_fn(|| self.0.borrow_mut().pop_lru()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digest_tells_where_one_value_ends() {
        assert_eq!(Digest::of(("a", "bc")), Digest::of(("a", "bc")));
        assert_ne!(Digest::of(("a", "bc")), Digest::of(("ab", "c")));
    }

    #[test]
    fn a_full_cache_drops_what_is_not_used() {
        let key = |number: usize| {
            let mut bytes = [0; 32];
            bytes[..4].copy_from_slice(&(number as u32).to_le_bytes());
            Digest(bytes)
        };
        let cache = Cache::default();
        (0..CAPACITY.get()).for_each(|number| cache.insert(key(number), number));
        assert_eq!(cache.get(key(0)), Some(0));
        cache.insert(key(CAPACITY.get()), 7);
        assert_eq!([0, 1, 2].map(|number| cache.get(key(number))), [Some(0), None, Some(2)]);
    }
}
