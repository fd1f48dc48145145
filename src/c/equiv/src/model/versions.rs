//! The two versions, and values that exist once for each.

use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Version {
    Old,
    New,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Both<T> {
    pub old: T,
    pub new: T,
}

impl Version {
    pub const BOTH: [Version; 2] = [Version::Old, Version::New];

    pub fn other(self) -> Version {
        match self {
            Version::Old => Version::New,
            Version::New => Version::Old,
        }
    }
}

impl<T> Both<T> {
    pub fn from_fn(mut make: impl FnMut(Version) -> T) -> Both<T> {
        Both { old: make(Version::Old), new: make(Version::New) }
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Both<U> {
        Both { old: change(self.old), new: change(self.new) }
    }

    pub fn each_ref(&self) -> Both<&T> {
        Both { old: &self.old, new: &self.new }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        [&self.old, &self.new].into_iter()
    }

    pub fn contains(&self, value: &T) -> bool
    where
        T: PartialEq,
    {
        self.old == *value || self.new == *value
    }
}

impl Both<bool> {
    /// The version of which it holds, if it holds of just one.
    pub fn only(self) -> Option<Version> {
        Version::BOTH.into_iter().find(|&version| self[version] && !self[version.other()])
    }
}

impl<T> IntoIterator for Both<T> {
    type Item = T;
    type IntoIter = std::array::IntoIter<T, 2>;

    fn into_iter(self) -> Self::IntoIter {
        [self.old, self.new].into_iter()
    }
}

impl<T> Index<Version> for Both<T> {
    type Output = T;

    fn index(&self, version: Version) -> &T {
        match version {
            Version::Old => &self.old,
            Version::New => &self.new,
        }
    }
}

impl<T> IndexMut<Version> for Both<T> {
    fn index_mut(&mut self, version: Version) -> &mut T {
        match version {
            Version::Old => &mut self.old,
            Version::New => &mut self.new,
        }
    }
}
