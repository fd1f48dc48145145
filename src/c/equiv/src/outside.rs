//! What a call of the outside world is.

use heaplight_c::{Action, Expression, STANDARD_OUTPUT};

/// The arguments are positions among those of the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outside {
    /// Prints the arguments after this format.
    Format(usize),
    /// Prints the first argument, which is a string, and then these bytes.
    Text(&'static [u8]),
    Character,
    Flush,
    Seed,
    /// A byte of the standard input is to be read again.
    PutBack,
    SkipBlanks,
    /// The process is about to end without flushing its output.
    DropOutput,
    /// A standard function that writes to another stream.
    OtherStream,
    Undefined,
}

impl Outside {
    /// None for any other action.
    pub fn of(action: &Action) -> Option<Outside> {
        let Action::External { name, arguments, .. } = action else { return None };
        let is_standard = |file: &Expression| file.as_constant() == Some(STANDARD_OUTPUT);
        Some(match (&**name, &arguments[..]) {
            ("printf", [_, ..]) => Outside::Format(0),
            ("fprintf", [file, _, ..]) if is_standard(file) => Outside::Format(1),
            ("puts", [_]) => Outside::Text(b"\n"),
            ("fputs", [_, file]) if is_standard(file) => Outside::Text(b""),
            ("putchar", [_]) => Outside::Character,
            ("fflush", _) => Outside::Flush,
            ("srand", [_]) => Outside::Seed,
            ("__put_back", [_]) => Outside::PutBack,
            ("__skip_blanks", []) => Outside::SkipBlanks,
            ("_exit", _) => Outside::DropOutput,
            ("fprintf" | "fputs" | "fputc" | "perror", _) => Outside::OtherStream,
            _ => Outside::Undefined,
        })
    }
}
