//! Gives each object a cell of the picture when it first appears on a path. A cell depends only on
//! the steps before, so nothing moves as the user steps on.

use std::collections::{BTreeMap, BTreeSet};

use heaplight_logic::{Sort, Term};
use heaplight_symex::{Checkpoint, Chunk, Heap};

use crate::symex::run::Viewer;

const COLUMNS: u32 = 3;

/// A row and a column.
pub(super) type Cell = (u32, u32);

pub(super) struct Grid<'a> {
    viewer: Viewer<'a>,
    reference: Sort,
    /// Each object's cell, and its number in the order of appearance.
    pub cells: BTreeMap<Term, (u32, Cell)>,
    occupied: BTreeSet<Cell>,
    count: u32,
}

impl<'a> Grid<'a> {
    pub fn new(viewer: Viewer<'a>) -> Grid<'a> {
        let reference = viewer.terms[viewer.terms.null()].sort;
        Grid { viewer, reference, cells: BTreeMap::new(), occupied: BTreeSet::new(), count: 0 }
    }

    pub fn is_object(&self, term: Term) -> bool {
        self.viewer.terms[term].sort == self.reference && term != self.viewer.terms.null()
    }

    /// The object that a chunk is drawn at.
    pub fn home(&self, chunk: &Chunk) -> Option<Term> {
        let is_local = !chunk.claim.is_quantified() && chunk.claim.has_one_value();
        chunk.claim.arguments.iter().copied().find(|&it| is_local && self.is_object(it))
    }

    /// Frees the cells of objects that neither state mentions, and places the new ones.
    pub fn advance(&mut self, before: &Checkpoint, after: &Checkpoint) {
        let mut present = self.objects(before);
        present.extend(self.objects(after));
        let kept: BTreeSet<Term> = present.iter().map(|entry| entry.0).collect();
        self.cells.retain(|object, _| kept.contains(object));
        self.occupied = self.cells.values().map(|entry| entry.1).collect();
        for (object, owner) in present {
            if !self.cells.contains_key(&object) {
                let cell = self.free_cell(owner.and_then(|it| self.cells.get(&it)).map(|it| it.1));
                self.occupied.insert(cell);
                self.cells.insert(object, (self.count, cell));
                self.count += 1;
            }
        }
    }

    /// To the right of the object that points to it, or else at the start of a row.
    fn free_cell(&self, owner: Option<Cell>) -> Cell {
        let (row, column) = match owner {
            Some((row, column)) if column + 1 < COLUMNS => (row, column + 1),
            Some((row, column)) => (row + 1, column),
            None => (0, 0),
        };
        let mut cells = (row..).map(|row| (row, column));
        cells.find(|cell| !self.occupied.contains(cell)).unwrap_or_default()
    }

    /// Each with the object that points to it. A variable gets a box once a chunk speaks of it.
    fn objects(&self, state: &Checkpoint) -> Vec<(Term, Option<Term>)> {
        let mut objects = Vec::new();
        for chunk in heaps(state).flat_map(|heap| self.viewer.visible_chunks(heap)) {
            let Some(home) = self.home(chunk) else { continue };
            objects.push((home, None));
            if chunk.claim.is_field() && self.is_object(chunk.value) {
                objects.push((chunk.value, Some(home)));
            }
        }
        let variables = state.store.entries().into_iter().map(|entry| entry.1);
        objects.extend(variables.filter(|it| self.cells.contains_key(it)).map(|it| (it, None)));
        objects
    }
}

/// The heap, then what loops and packages have put aside.
pub(super) fn heaps(state: &Checkpoint) -> impl Iterator<Item = &Heap> {
    [&state.heap].into_iter().chain(state.set_aside())
}
