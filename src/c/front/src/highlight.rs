use heaplight_source::{Highlight, TokenClass};

use crate::lexer::{Kind, is_basic_type, keyword, lex};

/// Colours any text, valid or not.
pub fn highlight(text: &str) -> Vec<Highlight> {
    let mut previous = "";
    let mut in_include = false;
    let highlights = lex(text, 0).filter_map(|token| {
        in_include &= !token.starts_line;
        let class = match token.kind {
            Kind::Comment => TokenClass::Comment,
            Kind::Invalid if token.text.starts_with("/*") => TokenClass::Comment,
            _ if in_include => TokenClass::Literal,
            Kind::Punctuation if token.text == "#" && token.starts_line => {
                previous = "#";
                TokenClass::Directive
            }
            _ if std::mem::take(&mut previous) == "#" => {
                in_include = token.text == "include";
                TokenClass::Directive
            }
            Kind::Number | Kind::Character | Kind::Text => TokenClass::Literal,
            Kind::Name => class_of_name(token.text)?,
            _ => return None,
        };
        Some(Highlight { span: token.span, class })
    });
    highlights.collect()
}

fn class_of_name(name: &str) -> Option<TokenClass> {
    match name {
        "assert" | "reach_error" | "ERROR" => Some(TokenClass::Specification),
        "true" | "false" | "NULL" => Some(TokenClass::Literal),
        _ if name.starts_with("__VERIFIER_") => Some(TokenClass::Specification),
        _ if is_basic_type(name) || name == "bool" || name.ends_with("_t") => {
            Some(TokenClass::Type)
        }
        _ => keyword(name).map(|_| TokenClass::Keyword),
    }
}
