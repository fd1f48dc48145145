//! The stated limits on input. Past one of them, a program is rejected at once.

/// Bytes in one source file.
pub const SOURCE_BYTES: usize = 8 << 20;

/// Levels of brackets, blocks and operators inside one another.
pub const NESTING: usize = 1_000;

/// Tokens or syntax nodes that macros may expand to, over a whole program.
pub const MACRO_EXPANSION: usize = 4_000_000;

/// Digits in one integer literal.
pub const LITERAL_DIGITS: usize = 1_000;
