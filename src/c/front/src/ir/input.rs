//! Where the value of an [`super::Action::Input`] comes from.

use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum InputSource {
    /// A call of the named `__VERIFIER_nondet_*` function.
    Nondet(Rc<str>),
    /// The result of the named undefined function.
    External(Rc<str>),
    /// One bit: the named function gives a pointer that is not null.
    ExternalPointer(Rc<str>),
    Uninitialised,
    Stdin(Read),
    /// One bit: the allocation fails.
    Allocation,
    /// Picks among the orders in which C may evaluate operands. With 0, it is GCC's usual one.
    Order,
    /// The result of `rand`, in its low 31 bits.
    Random,
    /// The first argument of `main`.
    ArgumentCount,
}

/// A step in reading the standard input. From the same text, equal steps give equal values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Read {
    /// An `int`: the next byte, or -1 at the end.
    Byte,
    /// One bit: after white space, a number in this notation follows.
    HasNumber(Notation),
    /// One bit, asked when no number follows: that is because the text has ended.
    HasEnded,
    /// That number, as a value of so many bits, in at most `width` characters.
    Number { notation: Notation, bits: u8, width: Option<u8> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Notation {
    Signed,
    Unsigned,
    Octal,
    Hexadecimal,
    /// `%i`, which reads a number as C source spells it.
    Prefixed,
    Float,
}

impl InputSource {
    /// The world outside the program decides it, so two programs that ask alike get one answer.
    pub fn is_from_outside(&self) -> bool {
        matches!(
            self,
            InputSource::External(_)
                | InputSource::ExternalPointer(_)
                | InputSource::Stdin(_)
                | InputSource::Random
        )
    }

    /// The function that a person would say gives the value.
    pub fn name(&self) -> &str {
        match self {
            InputSource::Nondet(name)
            | InputSource::External(name)
            | InputSource::ExternalPointer(name) => name,
            InputSource::Uninitialised => "uninitialised",
            InputSource::Stdin(Read::Byte) => "getchar",
            InputSource::Stdin(Read::HasNumber(_)) => "number_follows",
            InputSource::Stdin(Read::HasEnded) => "end_of_input",
            InputSource::Stdin(Read::Number { .. }) => "scanf",
            InputSource::Allocation => "out_of_memory",
            InputSource::Order => "order_of_evaluation",
            InputSource::Random => "rand",
            InputSource::ArgumentCount => "argc",
        }
    }
}
