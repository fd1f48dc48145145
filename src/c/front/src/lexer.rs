use heaplight_source::Span;
use logos::{Lexer, Logos};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
    pub follows_space: bool,
    /// It named a macro while that macro was expanding, so it never expands.
    pub is_spent: bool,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\x0B\x0C\u{FEFF}]+|\\[ \t]*\r?\n")]
pub enum Kind {
    /// Latin letters with accents, Greek and Cyrillic count as letters.
    #[regex(r"[a-zA-Z_$À-ÖØ-öø-ɏΆ-ԯ][a-zA-Z0-9_$À-ÖØ-öø-ɏΆ-ԯ]*")]
    Name,
    /// Names become keywords only after preprocessing.
    Keyword,
    #[regex(r"\.?[0-9]([0-9a-zA-Z_.]|[eEpP][+-])*")]
    Number,
    #[regex(r"[LuU]?'([^'\\\n]|\\[^\n])+'")]
    Character,
    #[regex(r#"([LuU]|u8)?"([^"\\\n]|\\(.|\r?\n))*""#)]
    Text,
    #[regex(r"[\[\](){}.,;:?~]|\.\.\.|->|\+\+|--|&&|\|\||##?|([-+*/%&|^!=<>]|<<|>>)=?")]
    Punctuation,
    #[regex(r"//([^\r\n]|\\[ \t]*\r?\n)*", allow_greedy = true)]
    #[token("/*", block_comment)]
    Comment,
    #[regex(r"\r\n?|\n")]
    Newline,
    /// An error, unless the preprocessor drops it.
    Invalid,
}

fn block_comment(lexer: &mut Lexer<Kind>) -> bool {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 2));
    end.is_some()
}

/// All tokens but line breaks. `base` is the offset of the text among the sources.
pub fn lex(text: &str, base: u32) -> impl Iterator<Item = Token<'_>> {
    let (mut starts_line, mut previous_end) = (true, 0);
    Kind::lexer(text).spanned().filter_map(move |(kind, range)| {
        let kind = kind.unwrap_or(Kind::Invalid);
        let span = Span { start: base + range.start as u32, end: base + range.end as u32 };
        let follows_space = range.start != previous_end;
        let token = Token {
            kind,
            text: &text[range.clone()],
            span,
            starts_line,
            follows_space,
            is_spent: false,
        };
        match kind {
            Kind::Newline => starts_line = true,
            Kind::Comment => {}
            _ => (starts_line, previous_end) = (false, range.end),
        }
        (kind != Kind::Newline).then_some(token)
    })
}

/// The standard spelling of a keyword, of which GNU C has several.
pub fn keyword(name: &str) -> Option<&str> {
    Some(match name {
        "__const" | "__const__" => "const",
        "__volatile" | "__volatile__" => "volatile",
        "__restrict" | "__restrict__" => "restrict",
        "__inline" | "__inline__" => "inline",
        "__signed" | "__signed__" => "signed",
        "asm" | "__asm" | "__asm__" => "asm",
        "typeof" | "__typeof" | "__typeof__" => "typeof",
        "__alignof" | "__alignof__" => "_Alignof",
        "__attribute" => "__attribute__",
        "_Float32" => "float",
        "_Float64" | "_Float32x" => "double",
        "_Float64x" | "__float128" => "_Float128",
        "auto" | "break" | "case" | "const" | "continue" | "default" | "do" | "else" | "enum"
        | "extern" | "for" | "goto" | "if" | "inline" | "register" | "restrict" | "return"
        | "sizeof" | "static" | "struct" | "switch" | "typedef" | "union" | "volatile"
        | "while" | "_Alignas" | "_Alignof" | "_Noreturn" | "_Static_assert" | "__attribute__"
        | "__extension__" | "__builtin_va_arg" | "__builtin_offsetof" => name,
        _ if is_basic_type(name) || is_unsupported_keyword(name) => name,
        _ => return None,
    })
}

pub fn is_basic_type(word: &str) -> bool {
    matches!(word, "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed")
        || matches!(word, "unsigned" | "_Bool" | "_Float128" | "__builtin_va_list")
}

pub fn is_unsupported_keyword(word: &str) -> bool {
    matches!(word, "_Generic" | "_Complex" | "_Atomic" | "_Thread_local" | "_Pragma" | "__thread")
        || matches!(word, "__int128" | "__int128_t" | "__uint128_t" | "__auto_type" | "__label__")
        || matches!(word, "__builtin_types_compatible_p" | "__builtin_choose_expr")
}
