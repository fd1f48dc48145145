//! A step's heap as boxes and arrows.

use std::collections::BTreeMap;

use heaplight_ivl::is_generated;
use heaplight_logic::Term;
use heaplight_solver::{Facts, Prover};
use heaplight_symex::{Checkpoint, Chunk, StepKind};
use heaplight_trace::StepId;
use serde::Serialize;
use ts_rs::TS;

use super::grid::{Grid, heaps};
use super::handover::{self, Handover};
use super::naming::Naming;
use super::types::{Change, ChunkView};
use crate::symex::run::{Presenter, Viewer};

/// A larger heap is no picture that anyone could read.
const MOST_CHUNKS: usize = 120;
/// How far back along the path the layout is followed.
const MOST_STEPS: usize = 2000;

#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "HeapPicture")]
pub struct Picture {
    pub objects: Vec<Object>,
    /// The other variables whose values are known, as `n = 3`.
    pub variables: Vec<String>,
    /// The chunks that belong to no one object: wands, ranges and some predicates.
    pub bands: Vec<Piece>,
    /// How many chunks a row of boxes has room for.
    pub row_size: u32,
    pub is_too_large: bool,
    pub formula: String,
    /// At a call, a loop or a package: the footprint and the frame, as formulas.
    pub split: Option<(String, String)>,
}

/// References that are known to be equal are one object.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "HeapObject")]
pub struct Object {
    pub key: u32,
    pub row: u32,
    pub column: u32,
    pub variables: Vec<String>,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "HeapPiece")]
pub struct Piece {
    pub chunk: ChunkView,
    /// A field's name, or the whole location of any other chunk.
    pub label: String,
    /// A field's value, unless it is an arrow.
    pub value: Option<String>,
    /// The key of the object that it points to.
    pub target: Option<u32>,
    /// For a quantified chunk, its condition and the parts that were taken out.
    pub range: Option<String>,
    pub holes: Vec<String>,
    pub is_frame: bool,
}

struct Painter<'a> {
    viewer: Viewer<'a>,
    naming: Naming<'a>,
    prover: Prover,
    facts: &'a Facts,
    /// By the representative of their references.
    objects: BTreeMap<Term, Object>,
}

impl Presenter<'_> {
    pub fn picture(&self, id: StepId) -> Option<Picture> {
        let step = self.trace().get(id)?;
        let viewer = self.viewer_of(step)?;
        let state = &step.content.state;
        let empty = Checkpoint::default();
        let before = self.step_before(id).and_then(|id| self.trace().get(id));
        let before = before.map_or(&empty, |step| &step.content.state);
        let handover = self.handover(id);
        let before = handover.as_ref().map_or(before, |handover| handover.start);
        let mut picture = Picture { formula: viewer.formula(state), ..Picture::default() };
        let size =
            |state| heaps(state).flat_map(|heap| heap.chunks()).take(MOST_CHUNKS + 1).count();
        if size(state).max(size(before)) > MOST_CHUNKS {
            return Some(Picture { is_too_large: true, ..picture });
        }

        let mut grid = Grid::new(viewer);
        let path = self.path_to(id);
        let mut statement_start = &empty;
        for step in path.iter().skip(path.len().saturating_sub(MOST_STEPS)) {
            if size(&step.content.state) <= MOST_CHUNKS {
                grid.advance(statement_start, &step.content.state);
                if step.depth == 0 {
                    statement_start = &step.content.state;
                }
            }
        }
        grid.advance(before, state);

        let mut painter = Painter::new(viewer, state, &grid);
        let pieces = painter.pieces(before, state, step.content.kind(), handover.as_ref());
        picture.split = match &handover {
            Some(handover) => Some(handover.formulas(viewer, &painter.naming)),
            None => handover::inside(viewer, &painter.naming, state),
        };
        for (chunk, piece) in pieces {
            match grid.home(chunk).and_then(|home| painter.object(home)) {
                Some(object) => object.pieces.push(piece),
                None => picture.bands.push(piece),
            }
        }
        for (name, value) in painter.naming.variables.clone() {
            let is_plain = painter.naming.name_of(value) == Some(&name);
            let shown = painter.naming.show(value);
            match painter.object(value) {
                Some(object) => object.variables.push(name),
                None if is_plain => {}
                None => picture.variables.push(format!("{name} = {shown}")),
            }
        }
        picture.objects = painter.objects.into_values().collect();
        let pieces = picture.objects.iter().flat_map(|object| &object.pieces);
        let targets: Vec<_> = pieces.filter_map(|piece| piece.target).collect();
        picture.objects.retain(|object| {
            !(object.pieces.is_empty() && object.variables.is_empty())
                || targets.contains(&object.key)
        });
        picture.objects.sort_by_cached_key(|object| object.key);
        let fields = self.shared().program.fields.iter().filter(|it| !is_generated(&it.name));
        let sizes = picture.objects.iter().map(|object| object.pieces.len());
        picture.row_size = sizes.chain([fields.count().min(3)]).max().unwrap_or(1) as u32;
        Some(picture)
    }
}

impl<'a> Painter<'a> {
    fn new(viewer: Viewer<'a>, state: &'a Checkpoint, grid: &Grid) -> Painter<'a> {
        let mut painter = Painter {
            viewer,
            naming: Naming::new(viewer, &state.store),
            prover: viewer.new_prover(),
            facts: state.facts(),
            objects: BTreeMap::new(),
        };
        let mut cells: Vec<_> = grid.cells.iter().collect();
        cells.sort_by_cached_key(|(_, entry)| entry.0);
        for (&term, &(key, (row, column))) in cells {
            let object = Object { key, row, column, variables: Vec::new(), pieces: Vec::new() };
            let class = painter.class(term);
            painter.objects.entry(class).or_insert(object);
        }
        let null = painter.class(viewer.terms.null());
        painter.objects.remove(&null);
        painter
    }

    fn class(&mut self, term: Term) -> Term {
        self.prover.representative(self.facts, term)
    }

    fn object(&mut self, term: Term) -> Option<&mut Object> {
        let class = self.class(term);
        self.objects.get_mut(&class)
    }

    /// The chunks that are held, put aside or just given up.
    fn pieces(
        &mut self,
        before: &'a Checkpoint,
        after: &'a Checkpoint,
        kind: StepKind,
        handover: Option<&Handover>,
    ) -> Vec<(&'a Chunk, Piece)> {
        let chunks: BTreeMap<u32, &Chunk> = (heaps(before).chain(heaps(after)).collect::<Vec<_>>())
            .into_iter()
            .flat_map(|heap| heap.chunks().map(|chunk| (chunk.key, &**chunk)))
            .collect();
        let aside = self.viewer.kept_chunks(heaps(after).skip(1));
        let mut held = self.viewer.changed_chunks(&before.heap, &after.heap, kind);
        held.retain(|view| {
            view.change != Change::Removed || aside.iter().all(|it| it.key != view.key)
        });
        let held = held.into_iter().map(|view| (false, view));
        let all = held.chain(aside.into_iter().map(|view| (true, view)));
        let mut pieces: Vec<_> = all
            .filter(|(_, view)| !view.bookkeeping)
            .filter_map(|(is_frame, view)| {
                let chunk = *chunks.get(&view.key)?;
                let is_frame = is_frame || handover.is_some_and(|it| it.leaves(chunk));
                Some((chunk, self.piece(chunk, view, is_frame)))
            })
            .collect();
        pieces.sort_by_cached_key(|(chunk, _)| (chunk.claim.resource, chunk.key));
        pieces
    }

    fn piece(&mut self, chunk: &Chunk, view: ChunkView, is_frame: bool) -> Piece {
        let is_field = chunk.claim.is_field() && !chunk.claim.is_quantified();
        let target =
            if is_field { self.object(chunk.value).map(|object| object.key) } else { None };
        let null = self.viewer.terms.null();
        let value = if self.class(chunk.value) == self.class(null) { null } else { chunk.value };
        let naming = &self.naming;
        let hole = |part| match naming.range(part) {
            Some((_, condition)) => condition,
            None => naming.location(part),
        };
        Piece {
            label: match is_field {
                true => self.viewer.terms.resource_name(chunk.claim.resource).into(),
                false => naming.location(&chunk.claim),
            },
            value: (is_field && target.is_none()).then(|| naming.show(value)),
            target,
            range: naming.range(&chunk.claim).map(|(_, condition)| condition),
            holes: chunk.taken.reverse().iter().map(hole).collect(),
            chunk: view,
            is_frame,
        }
    }
}
