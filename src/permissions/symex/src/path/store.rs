use heaplight_ivl::Name;
use heaplight_logic::Term;
use rpds::RedBlackTreeMap;

/// Each variable's value, and its place in the order of declaration.
#[derive(Clone, Default)]
pub struct Store(RedBlackTreeMap<Name, (usize, Term)>);

impl Store {
    pub fn get(&self, name: &Name) -> Option<Term> {
        self.0.get(name).map(|entry| entry.1)
    }

    pub fn set(&mut self, name: &Name, value: Term) {
        let place = self.0.get(name).map_or(self.0.size(), |entry| entry.0);
        self.0.insert_mut(name.clone(), (place, value));
    }

    pub fn remove(&mut self, name: &Name) {
        self.0.remove_mut(name);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Name, Term)> {
        self.0.iter().map(|(name, entry)| (name, entry.1))
    }

    /// In the order of declaration.
    pub fn entries(&self) -> Vec<(&Name, Term)> {
        let mut entries: Vec<_> = self.0.iter().collect();
        entries.sort_by_cached_key(|(_, entry)| entry.0);
        entries.into_iter().map(|(name, entry)| (name, entry.1)).collect()
    }
}
