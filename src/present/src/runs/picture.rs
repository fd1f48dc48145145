//! A concrete heap, in the same boxes and arrows as a symbolic one.

use std::collections::BTreeMap;

use heaplight_interpreter::{Address, Chunk, Step, Value};
use heaplight_ivl::{Program, Resource, is_generated, written_name};

use super::names::Names;
use crate::symex::view::{AmountView, Change, ChunkKind, ChunkView, Object, Picture, Piece};

const COLUMNS: u32 = 3;

/// Marks what has changed since the step `before`.
pub fn picture(program: &Program, names: &Names, step: &Step, before: &Step) -> Picture {
    let mut picture = Picture::default();
    let mut objects = BTreeMap::new();
    let number = |value: &Value| match value {
        Value::Object(_) => names.number(value).map(|number| number as u32),
        _ => None,
    };
    let (now, earlier) = (&step.state.heap.chunks, &before.state.heap.chunks);
    let gone = earlier.iter().filter(|(address, _)| !now.contains_key(address));
    for (key, (address, chunk)) in (0..).zip(now.iter().chain(gone)) {
        let change = match (earlier.get(address), now.contains_key(address)) {
            (None, _) => Change::Added,
            (_, false) => Change::Removed,
            (Some(old), _)
                if old.amount == chunk.amount && old.cell.value() == chunk.cell.value() =>
            {
                Change::Kept
            }
            _ => Change::Changed,
        };
        let mut piece = piece(program, names, address, chunk);
        piece.chunk = ChunkView { key, change, origin: step.span, ..piece.chunk };
        match (address.resource, address.arguments.first().and_then(number)) {
            (Resource::Field(_), Some(owner)) => {
                let value = chunk.cell.value();
                piece.target = value.and_then(number);
                if let Some(target) = piece.target {
                    objects.entry(target).or_insert_with(|| object(target));
                }
                piece.value = Some(value.map_or("any".into(), |value| names.show(value)));
                objects.entry(owner).or_insert_with(|| object(owner)).pieces.push(piece);
            }
            _ => picture.bands.push(piece),
        }
    }
    for (name, cell) in step.state.store.iter().filter(|(name, _)| !is_generated(name)) {
        if let Some(key) = cell.value().and_then(number) {
            let names = &mut objects.entry(key).or_insert_with(|| object(key)).variables;
            names.insert(names.len() - 1, written_name(name).into());
        }
    }
    for (position, object) in (0..).zip(objects.into_values()) {
        picture.row_size = picture.row_size.max(object.pieces.len().max(1) as u32);
        picture.objects.push(Object {
            row: position / COLUMNS,
            column: position % COLUMNS,
            ..object
        });
    }
    picture
}

fn object(key: u32) -> Object {
    Object { key, row: 0, column: 0, variables: vec![format!("#{key}")], pieces: Vec::new() }
}

fn piece(program: &Program, names: &Names, address: &Address, chunk: &Chunk) -> Piece {
    let (kind, label) = match address.resource {
        Resource::Field(field) => (ChunkKind::Field, program[field].name.to_string()),
        Resource::Predicate(predicate) => {
            let arguments: Vec<_> = address.arguments.iter().map(|it| names.show(it)).collect();
            (ChunkKind::Predicate, format!("{}({})", program[predicate].name, arguments.join(", ")))
        }
        Resource::Wand(_) => (ChunkKind::Wand, String::new()),
    };
    let share = *chunk.amount.numer() as f64 / *chunk.amount.denom() as f64;
    let chunk = ChunkView {
        key: 0,
        kind,
        location: label.clone(),
        range: None,
        taken: Vec::new(),
        value: String::new(),
        amount: AmountView { text: names.amount(chunk.amount), share: Some(share.max(0.1)) },
        previous_amount: None,
        change: Change::Kept,
        into: None,
        out_of: None,
        origin: Default::default(),
        bookkeeping: false,
    };
    Piece {
        chunk,
        label,
        value: None,
        target: None,
        range: None,
        holes: Vec::new(),
        is_frame: false,
    }
}
