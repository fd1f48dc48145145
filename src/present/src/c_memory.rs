//! What the concrete machine for C has found, in words.

use heaplight_c::{Action, EdgeId, Program, Storage};
use heaplight_c_semantics::machine::{Cause, Misuse};
use heaplight_source::Sources;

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

/// A sentence that says what is wrong with the pointer of an invalid access or `free`.
pub fn show_misuse(program: &Program, sources: &Sources, misuse: Misuse) -> String {
    let line = |edge: EdgeId| sources.position(program[edge].span.start).line;
    match misuse {
        Misuse::Null => "The pointer is null.".into(),
        Misuse::Uninitialised => "The pointer has not been given a value.".into(),
        Misuse::Wild => "The pointer leads to no object.".into(),
        Misuse::Freed(edge) => format!("The block was freed in line {}.", line(edge)),
        Misuse::Dangling(edge) => {
            format!(
                "The pointer leads to a local variable whose life ended in line {}.",
                line(edge)
            )
        }
        Misuse::OutOfBounds { start, origin, size, offset, bytes } => {
            let object = match (program.object_at(start), origin) {
                (Some(object), _) => format!("`{}`", program[object].name),
                (None, Some(edge)) => allocated(program, edge, line(edge)),
                (None, None) => "its object".into(),
            };
            let accessed = match i128::from(offset) + i128::from(bytes) - 1 {
                _ if bytes == 1 => format!("byte {offset}"),
                last => format!("bytes {offset} to {last}"),
            };
            let unit = if size == 1 { "byte" } else { "bytes" };
            format!("The access is to {accessed} of {object}, which has {size} {unit}.")
        }
        Misuse::ReadOnly => {
            "The pointer leads to a string literal, which cannot be changed.".into()
        }
        Misuse::NotOnHeap => "The pointer did not come from `malloc`.".into(),
        Misuse::NotStart => "The pointer is not to the start of its block.".into(),
    }
}

/// Names the object that an edge has allocated.
fn allocated(program: &Program, edge: EdgeId, line: impl std::fmt::Display) -> String {
    match program[edge].action {
        Action::Allocate { target, storage: Storage::Stack, .. }
            if !program[target].is_temporary =>
        {
            format!("`{}`", program[target].name.trim_start_matches('&'))
        }
        _ => format!("the block from line {line}"),
    }
}
