//! Tokens, for the parser and for the editor's colours.

use heaplight_source::{Highlight, Span, TokenClass};
use logos::{Lexer, Logos};

macro_rules! tokens {
    ($($class:expr => { $($name:ident $text:literal)* })*) => {
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
        #[logos(skip r"[ \t\r\n\f\u{feff}]+")]
        pub enum Token {
            #[regex(r"[a-zA-Z_$][a-zA-Z0-9_$']*")]
            Name,
            #[regex("[0-9]+")]
            Number,
            #[regex(r#""[^"\n]*""#)]
            Text,
            #[token("//", line_comment)]
            Comment,
            #[token("/*", block_comment)]
            BlockComment,
            /// A stray character, or a comment or text that is never closed.
            Invalid,
            $($(#[token($text)] $name,)*)*
        }

        impl Token {
            /// The tokens that are always spelled the same.
            pub const FIXED: &[(Token, &str)] = &[$($((Token::$name, $text),)*)*];

            fn class(self) -> Option<TokenClass> {
                match self {
                    Token::Name | Token::Invalid => None,
                    Token::Number | Token::Text => Some(TokenClass::Literal),
                    Token::Comment | Token::BlockComment => Some(TokenClass::Comment),
                    $($(Token::$name)|* => $class,)*
                }
            }
        }
    };
}

tokens! {
    Some(TokenClass::Keyword) => {
        Field "field" Method "method" Function "function" Predicate "predicate" Domain "domain"
        Axiom "axiom" Adt "adt" Unique "unique" Returns "returns" Var "var" If "if"
        ElseIf "elseif" Else "else" While "while" Goto "goto" Label "label" New "new" Let "let"
        In "in" Union "union" Intersection "intersection" SetMinus "setminus" Subset "subset"
        Range "range"
    }
    Some(TokenClass::Specification) => {
        Requires "requires" Ensures "ensures" Invariant "invariant" Decreases "decreases"
        Assert "assert" Assume "assume" Inhale "inhale" Exhale "exhale" Refute "refute"
        Fold "fold" Unfold "unfold" Package "package" Apply "apply" Havoc "quasihavoc"
        HavocAll "quasihavocall" Unfolding "unfolding" Applying "applying" Asserting "asserting"
        Forall "forall" Exists "exists" Old "old" Result "result"
    }
    Some(TokenClass::Permission) => {
        Acc "acc" Perm "perm" ForPerm "forperm" Write "write" NoPerm "none" Wildcard "wildcard"
        Epsilon "epsilon" Wand "--*"
    }
    Some(TokenClass::Type) => {
        IntType "Int" BoolType "Bool" PermType "Perm" RationalType "Rational" RefType "Ref"
        Seq "Seq" Set "Set" Multiset "Multiset" Map "Map"
    }
    Some(TokenClass::Literal) => { True "true" False "false" Null "null" }
    Some(TokenClass::Directive) => { Import "import" Define "define" At "@" }
    None => {
        CloseParen ")" CloseBracket "]" CloseBrace "}" OpenParen "(" OpenBracket "[" OpenBrace "{"
        Comma "," Semicolon ";" Colon ":" Colons "::" Assign ":=" Dot "." Dots ".." Question "?"
        Bar "|" Not "!" And "&&" Or "||" Implies "==>" Iff "<==>" Equal "==" Unequal "!="
        Less "<" LessEqual "<=" Greater ">" GreaterEqual ">=" Plus "+" Minus "-" Star "*"
        Slash "/" Backslash "\\" Percent "%" Append "++" LoneEqual "="
    }
}

impl Token {
    pub fn text(self) -> &'static str {
        Token::FIXED.iter().find(|(token, _)| *token == self).map_or("", |(_, text)| text)
    }
}

fn line_comment(lexer: &mut Lexer<Token>) {
    lexer.bump(lexer.remainder().find(['\n', '\r']).unwrap_or(lexer.remainder().len()));
}

fn block_comment(lexer: &mut Lexer<Token>) -> bool {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 2));
    end.is_some()
}

/// All tokens, comments included, with spans that count from the start of the text.
pub fn lex(text: &str) -> impl Iterator<Item = (Token, Span)> {
    Token::lexer(text).spanned().map(|(token, span)| (token.unwrap_or(Token::Invalid), span.into()))
}

pub fn highlight(text: &str) -> Vec<Highlight> {
    lex(text).filter_map(|(token, span)| Some(Highlight { span, class: token.class()? })).collect()
}
