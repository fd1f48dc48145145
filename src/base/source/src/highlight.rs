use serde::Serialize;
use ts_rs::TS;

use crate::Span;

/// One coloured token. Each language's lexer supplies them, so the editor needs no grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Highlight {
    pub span: Span,
    pub class: TokenClass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum TokenClass {
    Keyword,
    /// Words of contracts and proofs, such as `requires`, `fold` and `assert`.
    Specification,
    /// Words that speak of permissions, such as `acc` and `wildcard`.
    Permission,
    Type,
    Literal,
    Comment,
    Directive,
}
