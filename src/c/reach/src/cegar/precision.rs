//! What the abstraction is allowed to know.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use heaplight_c::{Expression, LocationId};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::interpolation::formula::literal;
use crate::settings::Domain;
use crate::values::{Tracked, Tracking};

/// The truth of some predicates, which are named by their number.
pub type Cube = Rc<[(u32, bool)]>;

/// Values are tracked everywhere, and predicates at the locations that need them. A tracked item has
/// the version that added it, so that a block can be computed again as it once was.
#[derive(Default)]
pub struct Precision {
    pub version: u32,
    variables: Vec<u32>,
    pub tracked: BTreeMap<Tracked, u32>,
    /// What has taken too many values, and is left to predicates.
    pub banned: BTreeSet<Tracked>,
    pub predicates: IndexSet<Expression, FxBuildHasher>,
    /// A location that is listed, even without predicates, is checked for being reachable.
    pub located: BTreeMap<LocationId, Vec<u32>>,
    /// Whether blocks are checked by the solver at all.
    pub uses_formulas: bool,
}

/// The precision as it was at a version.
pub(crate) struct Earlier<'a>(pub &'a Precision, pub u32);

impl Tracking for Earlier<'_> {
    fn tracks(&self, item: Tracked) -> bool {
        let since = match item {
            Tracked::Variable(variable) => self.0.variables.get(variable.index()),
            _ => self.0.tracked.get(&item),
        };
        since.is_some_and(|&since| since <= self.1)
    }
}

impl Precision {
    pub(crate) fn new(domain: Domain) -> Precision {
        Precision { uses_formulas: domain == Domain::Predicate, ..Precision::default() }
    }

    /// Says whether the item is new.
    pub fn track(&mut self, item: Tracked) -> bool {
        if self.tracked.contains_key(&item) {
            return false;
        }
        self.tracked.insert(item, self.version);
        self.mark(item, self.version);
        true
    }

    pub fn ban(&mut self, item: Tracked) {
        self.tracked.remove(&item);
        self.banned.insert(item);
        self.mark(item, u32::MAX);
    }

    fn mark(&mut self, item: Tracked, since: u32) {
        if let Tracked::Variable(variable) = item {
            self.variables.resize(self.variables.len().max(variable.index() + 1), u32::MAX);
            self.variables[variable.index()] = since;
        }
    }

    /// Lists the location, with a predicate if there is one. Says whether anything is new.
    pub fn add(&mut self, location: LocationId, predicate: Option<Expression>) -> bool {
        let mut is_new = !self.located.contains_key(&location);
        let known = self.located.entry(location).or_default();
        if let Some(predicate) = predicate {
            let number = self.predicates.insert_full(predicate).0 as u32;
            if !known.contains(&number) {
                known.push(number);
                is_new = true;
            }
        }
        is_new
    }

    pub fn literal(&self, (predicate, holds): (u32, bool)) -> Expression {
        literal(self.predicates[predicate as usize].clone(), holds)
    }
}
