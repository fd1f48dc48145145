//! The stated limits on input. Past one of them, a program is rejected at once.

/// Bytes in one source file.
pub const SOURCE_BYTES: usize = 8 << 20;

/// Levels of brackets, blocks and operators inside one another.
pub const NESTING: usize = 1_000;

/// Tokens or syntax nodes that macros may expand to, over a whole program.
pub const MACRO_EXPANSION: usize = 4_000_000;

/// Digits in one integer literal.
pub const LITERAL_DIGITS: usize = 1_000;

/// Errors that a rejected program is shown.
pub const ERRORS: usize = 100;

/// Bits in a number that the verifier computes with. A proof that needs more gives `unknown`.
pub const NUMBER_BITS: u64 = 16_384;
