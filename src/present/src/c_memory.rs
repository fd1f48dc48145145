//! What the concrete machine for C has found, in words.

use heaplight_c::{Action, EdgeId, Program, Storage};
use heaplight_c_semantics::machine::{Cause, Misuse};
use heaplight_source::Diagnostic;

/// A noun phrase for what kept the machine from following a run.
pub fn show_cause(program: &Program, cause: Cause) -> String {
    match cause {
        Cause::UnknownValue(Some(edge)) => match &program[edge].action {
            Action::Approximate { operation, .. } => return operation.to_string(),
            Action::External { name, .. } => return format!("what `{name}` writes"),
            Action::Input { .. } => "an input that is left open",
            _ => "a pointer that has left its object",
        },
        Cause::UnknownValue(None) => "a value that is not known",
        Cause::Unsupported(edge) => match &program[edge].action {
            Action::Unsupported { reason } => return reason.to_string(),
            action => return format!("`{}`", program.show_action(action)),
        },
        Cause::Undefined(_) => "an invalid access to memory",
        Cause::Threads => "threads",
        Cause::TooMuchMemory => "more memory than can be replayed",
        Cause::TooManyInputs => "more inputs than can be replayed",
        Cause::TooDeep => "deeper calls than can be replayed",
        Cause::UnfinishedWithBlocks => "whether a very long run loses a block later",
        Cause::Diverged => "floats, memory or addresses that the provers only approximate",
    }
    .into()
}

/// A clause that says what is wrong with the pointer of an invalid access or `free`.
pub fn show_misuse(program: &Program, misuse: Misuse) -> String {
    match misuse {
        Misuse::Null => "the pointer is null",
        Misuse::Uninitialised => "the pointer has not been given a value",
        Misuse::Wild => "the pointer leads to no object",
        Misuse::Freed(_) => "the block has already been freed",
        Misuse::Dangling(_) => "the pointer leads to a local variable whose life has ended",
        Misuse::OutOfBounds { start, origin, size, offset, bytes } => {
            let object = match (program.object_at(start), origin.and_then(|it| local(program, it)))
            {
                (Some(object), _) => format!("`{}`", program[object].name),
                (None, Some(name)) => format!("`{name}`"),
                (None, None) => "a block".into(),
            };
            let accessed = match i128::from(offset) + i128::from(bytes) - 1 {
                _ if bytes == 1 => format!("byte {offset}"),
                last => format!("bytes {offset} to {last}"),
            };
            let extent = match size {
                0 => "no bytes".into(),
                1 => "only byte 0".into(),
                _ => format!("bytes 0 to {}", size - 1),
            };
            return format!("it goes to {accessed} of {object}, which has {extent}");
        }
        Misuse::ReadOnly => "the pointer leads to a string literal or a constant",
        Misuse::NotOnHeap => "it did not come from `malloc`",
        Misuse::NotStart => "it does not point to the start of its block",
    }
    .into()
}

/// Points to where the object's life began or ended, if that is part of the story.
pub fn note_misuse(program: &Program, misuse: Misuse, diagnostic: Diagnostic) -> Diagnostic {
    let (edge, note) = match misuse {
        Misuse::Freed(edge) => (edge, "The block is freed here."),
        Misuse::Dangling(edge) => (edge, "The variable's life ends here."),
        Misuse::OutOfBounds { origin: Some(edge), .. } if local(program, edge).is_none() => {
            (edge, "The block is allocated here.")
        }
        _ => return diagnostic,
    };
    diagnostic.with_note(program[edge].span, note)
}

/// The name of the local variable that an edge allocates.
fn local(program: &Program, edge: EdgeId) -> Option<&str> {
    let Action::Allocate { target, storage: Storage::Stack, .. } = program[edge].action else {
        return None;
    };
    let pointer = &program[target];
    (!pointer.is_temporary).then(|| &pointer.name[usize::from(pointer.is_address_of_local)..])
}
