//! Memory is compared byte by byte, which is right only if the versions agree on where members lie.

use std::rc::Rc;

use heaplight_c::*;
use heaplight_source::Span;
use rustc_hash::FxHashMap;

use super::versions::Both;

const MOST_CELLS: usize = 4096;

/// An input or output, a member of it that has moved, and where the new version declares it.
pub fn moved_member(
    versions: &Both<Program>,
    entries: Both<FunctionId>,
) -> Option<(Rc<str>, String, Span)> {
    let placed = Both::from_fn(|version| interface(&versions[version], entries[version]));
    let before: FxHashMap<_, _> = placed.old.into_iter().map(|it| (it.key, it.offset)).collect();
    let has_moved = |cell: &Placed| before.get(&cell.key).is_some_and(|&it| it != cell.offset);
    let Placed { name, key, span, .. } = placed.new.into_iter().find(has_moved)?;
    Some((name.into(), key.1, span))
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
