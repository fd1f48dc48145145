//! Tokens, and their colours in the editor.

use heaplight_source::{Highlight, Span, TokenClass};
use logos::{Lexer, Logos};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"[ \t\r\n\f\u{FEFF}]+")]
pub enum TokenKind {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    /// A reserved word or a symbol. The parser tells them apart by their text.
    #[regex(r"<==>|==>|&&|\|\||==|!=|<=|>=|<<|\+\+|::|:=|\.\.|[-+*/%!<>=.,;:?|(){}\[\]]")]
    Fixed,
    #[regex("[0-9]+")]
    Number,
    #[regex(r#""[^"\r\n]*""#)]
    Text,
    #[regex(r"//[^\r\n]*", allow_greedy = true)]
    #[token("/*", block_comment)]
    Comment,
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
}

/// The tokens of a text that starts at the offset `base`.
pub fn lex(text: &str, base: u32) -> impl Iterator<Item = Token<'_>> {
    TokenKind::lexer(text).spanned().map(move |(kind, range)| {
        let span = Span { start: base + range.start as u32, end: base + range.end as u32 };
        let text = &text[range];
        let kind = match kind {
            Ok(TokenKind::Name) if reserved(text).is_some() => TokenKind::Fixed,
            other => other.unwrap_or(TokenKind::Invalid),
        };
        Token { kind, text, span }
    })
}

pub fn highlight(text: &str) -> Vec<Highlight> {
    let coloured = lex(text, 0).filter_map(|token| {
        let class = match token.kind {
            TokenKind::Fixed => reserved(token.text)?,
            TokenKind::Number | TokenKind::Text => TokenClass::Literal,
            TokenKind::Comment => TokenClass::Comment,
            TokenKind::Name | TokenKind::Invalid => return None,
        };
        Some(Highlight { span: token.span, class })
    });
    coloured.collect()
}

fn reserved(word: &str) -> Option<TokenClass> {
    Some(match word {
        "class" | "module" | "external" | "channel" | "var" | "const" | "method" | "function"
        | "predicate" | "returns" | "new" | "this" | "call" | "if" | "else" | "while" | "fork"
        | "join" | "share" | "unshare" | "acquire" | "release" | "lock" | "downgrade"
        | "reorder" | "between" | "and" | "above" | "below" | "free" | "send" | "receive"
        | "in" | "ite" | "static" | "unlimited" => TokenClass::Keyword,
        "requires" | "ensures" | "invariant" | "lockchange" | "where" | "assert" | "assume"
        | "fold" | "unfold" | "unfolding" | "forall" | "exists" | "old" | "eval" | "result"
        | "ghost" | "assigned" => TokenClass::Specification,
        "acc" | "rd" | "credit" | "holds" | "waitlevel" | "lockbottom" => TokenClass::Permission,
        "int" | "bool" | "string" | "seq" | "token" => TokenClass::Type,
        "true" | "false" | "null" | "nil" => TokenClass::Literal,
        _ => return None,
    })
}

fn block_comment(lexer: &mut Lexer<TokenKind>) -> bool {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 2));
    end.is_some()
}

/// The comment in which a program asks Chalice to infer its contracts, if it has one.
pub fn auto_magic(text: &str) -> Option<Span> {
    let comments = lex(text, 0).take_while(|token| token.kind == TokenKind::Comment);
    let mut options = comments.filter(|comment| comment.text.contains("chalice-parameter"));
    options.find(|comment| comment.text.contains("-autoMagic")).map(|comment| comment.span)
}
