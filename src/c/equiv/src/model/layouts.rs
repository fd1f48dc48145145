//! Memory is compared byte by byte, which is right only if the versions agree on where members lie.

use heaplight_c::*;
use heaplight_source::{Diagnostic, Refusal, Span};
use rustc_hash::FxHashMap;

use super::Both;

const MOST_CELLS: usize = 4096;

/// Refuses versions in which a member of an input or an output has moved.
pub fn compare(versions: &Both<Program>, entries: Both<FunctionId>) -> Result<(), Refusal> {
    let [old, new] = [0, 1].map(|side| interface(&versions[side], entries[side]));
    let before: FxHashMap<_, _> = old.into_iter().map(|it| (it.key, it.offset)).collect();
    let has_moved = |cell: &&Placed| before.get(&cell.key).is_some_and(|&it| it != cell.offset);
    let Some(Placed { name, key, span, .. }) = new.iter().find(has_moved) else { return Ok(()) };
    let message = format!(
        "The two versions lay `{name}` out differently, so its `{}` cannot be compared.",
        key.1.trim_start_matches('.')
    );
    Err(Refusal::Unsupported(Diagnostic::error("unsupported", *span, message)))
}

struct Placed<'a> {
    /// The global's name or the parameter's position, and the path from there.
    key: (String, String),
    name: &'a str,
    offset: u64,
    span: Span,
}

fn interface(program: &Program, entry: FunctionId) -> Vec<Placed<'_>> {
    let globals = program.objects.iter();
    let globals = globals.filter(|it| it.kind == ObjectKind::Global { is_exported: true });
    let globals = globals.map(|it| (it.name.to_string(), &it.name, &it.shape, it.size, it.span));
    let parameters = program[entry].parameters.iter().enumerate().map(|(position, &id)| {
        let Variable { name, pointee, pointee_size, span, .. } = &program[id];
        (position.to_string(), name, pointee, pointee_size.unwrap_or(0), *span)
    });
    let mut placed = Vec::new();
    for (key, name, shape, size, span) in globals.chain(parameters) {
        let cells = program.cells(shape, size).take(MOST_CELLS).filter(|it| it.path.contains('.'));
        placed.extend(cells.map(|it| Placed {
            key: (key.clone(), it.path),
            name,
            offset: it.offset,
            span,
        }));
    }
    placed
}
