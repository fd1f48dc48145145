//! What the concrete machine for C has found, in words.

use heaplight_c::{Action, Program};
use heaplight_c_semantics::machine::Cause;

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
