use std::ops::Range;

use rustc_hash::FxHashMap;

/// Nested scopes of one name space.
#[derive(Clone)]
pub struct Scope<'a, T> {
    /// Each with the entry that it hides.
    entries: Vec<(&'a str, T, Option<usize>)>,
    innermost: FxHashMap<&'a str, usize>,
    /// Where each open block's entries start.
    blocks: Vec<usize>,
    /// The file's entries that come after the current function, which cannot see them.
    later: Range<usize>,
}

impl<T> Default for Scope<'_, T> {
    fn default() -> Self {
        Scope {
            entries: Vec::new(),
            innermost: FxHashMap::default(),
            blocks: Vec::new(),
            later: 0..0,
        }
    }
}

impl<'a, T> Scope<'a, T> {
    pub fn declare(&mut self, name: &'a str, meaning: T) {
        let hidden = self.innermost.insert(name, self.entries.len());
        self.entries.push((name, meaning, hidden));
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        let mut indices = std::iter::successors(self.innermost.get(name).copied(), |&index| {
            self.entries[index].2
        });
        indices.find(|index| !self.later.contains(index)).map(|index| &self.entries[index].1)
    }

    /// Looks only in the innermost block.
    pub fn get_here(&self, name: &str) -> Option<&T> {
        let index = *self.innermost.get(name)?;
        (index >= self.blocks.last().copied().unwrap_or(0)).then(|| &self.entries[index].1)
    }

    pub fn is_at_file_level(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn open(&mut self) {
        self.blocks.push(self.entries.len());
    }

    pub fn close(&mut self) {
        let start = self.blocks.pop().unwrap_or(self.entries.len());
        for (name, _, hidden) in self.entries.drain(start..).rev() {
            match hidden {
                Some(index) => self.innermost.insert(name, index),
                None => self.innermost.remove(name),
            };
        }
    }

    pub fn mark(&self) -> usize {
        self.entries.len()
    }

    /// Goes back to what the file had declared at a mark.
    pub fn view_from(&mut self, mark: usize) {
        while !self.is_at_file_level() {
            self.close();
        }
        self.later = mark..self.entries.len();
    }
}
