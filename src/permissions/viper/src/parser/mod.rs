//! The grammar. It runs over token kinds alone, and looks up text and spans by position.

mod error;
mod expression;
mod member;
mod operators;
mod statement;

use std::cell::Cell;

use chumsky::input::InputRef;
use chumsky::prelude::*;
use heaplight_ivl::Name;
use heaplight_source::{Diagnostic, File, Span, limits};

use crate::lexer::{Token, lex};
use crate::syntax::{Binding, Expression, Identifier, Program, WrittenType};
use crate::types::{Head, Type};
use error::Mismatch;

type Extra = extra::Err<Mismatch>;
type Rule<'a, Output> = Boxed<'a, 'a, &'a [Token], Output, Extra>;

/// Adds the file's declarations to the program.
pub fn parse_file(file: &File, program: &mut Program) -> Result<(), Vec<Diagnostic>> {
    let grammar = Grammar::new(file)?;
    let declarations = grammar.run(grammar.declarations())?;
    for declaration in declarations {
        declaration.add_to(program);
    }
    Ok(())
}

pub fn parse_expression(file: &File) -> Result<Expression, Vec<Diagnostic>> {
    let grammar = Grammar::new(file)?;
    grammar.run(grammar.expression())
}

struct Grammar<'a> {
    file: &'a File,
    tokens: Vec<Token>,
    /// Counted from the start of the file.
    spans: Vec<Span>,
    depth: Cell<usize>,
    /// The token at which the nesting limit was passed.
    too_deep: Cell<Option<usize>>,
}

impl<'a> Grammar<'a> {
    fn new(file: &'a File) -> Result<Grammar<'a>, Vec<Diagnostic>> {
        let (tokens, spans) = lex(&file.text)
            .filter(|(token, _)| !matches!(token, Token::Comment | Token::BlockComment))
            .unzip();
        let grammar = Grammar { file, tokens, spans, depth: 0.into(), too_deep: None.into() };
        let errors = grammar.lexical_errors();
        if errors.is_empty() { Ok(grammar) } else { Err(errors) }
    }

    fn run<Output>(&'a self, rule: Rule<'a, Output>) -> Result<Output, Vec<Diagnostic>> {
        let result = rule.parse(&self.tokens).into_result();
        match self.too_deep.get() {
            Some(at) => Err(vec![crate::too_deep(self.span((at..at + 1).into()))]),
            None => result.map_err(|mismatches| self.describe_all(mismatches)),
        }
    }

    fn span(&self, tokens: SimpleSpan) -> Span {
        let last = self.spans.last().map_or(0, |span| span.end);
        let start = self.spans.get(tokens.start).map_or(last, |span| span.start);
        let end = self.spans.get(tokens.end.wrapping_sub(1)).map_or(last, |span| span.end);
        Span { start: self.file.base + start, end: self.file.base + end.max(start) }
    }

    fn text(&self, position: usize) -> &'a str {
        self.spans.get(position).map_or("", |span| &self.file.text[span.range()])
    }

    fn starts_line(&self, position: usize) -> bool {
        let start = position.checked_sub(1).map_or(0, |previous| self.spans[previous].end);
        self.file.text[start as usize..self.spans[position].start as usize].contains('\n')
    }

    /// Guards a recursive rule with the nesting limit.
    fn nested<Output: 'a>(&'a self, rule: Rule<'a, Output>) -> Rule<'a, Output> {
        let here = |input: &mut InputRef<'a, '_, &'a [Token], Extra>| {
            input.span_since(&input.cursor()).start
        };
        let enter = custom(move |input| {
            if self.depth.get() >= limits::NESTING || self.too_deep.get().is_some() {
                self.too_deep.set(self.too_deep.get().or(Some(here(input))));
                return Err(Mismatch::at(here(input)));
            }
            self.depth.set(self.depth.get() + 1);
            Ok(())
        });
        let leave = custom(move |_| {
            self.depth.set(self.depth.get() - 1);
            Ok(())
        });
        let fail = custom(move |input| Err(Mismatch::at(here(input))));
        enter.ignore_then(rule.then_ignore(leave).or(leave.ignore_then(fail))).boxed()
    }

    fn identifier(&'a self) -> Rule<'a, Identifier> {
        just(Token::Name)
            .map_with(|_, extra| {
                let at: SimpleSpan = extra.span();
                Identifier { name: self.text(at.start).into(), span: self.span(at) }
            })
            .boxed()
    }

    /// A word that is a keyword only in this place.
    fn word(&'a self, word: &'static str) -> Rule<'a, ()> {
        quiet(Token::Name)
            .to_span()
            .filter(move |at: &SimpleSpan| self.text(at.start) == word)
            .ignored()
            .boxed()
    }

    fn quoted(&'a self) -> Rule<'a, Name> {
        let text = just(Token::Text).to_span();
        text.map(|at: SimpleSpan| self.text(at.start).trim_matches('"').into()).boxed()
    }

    /// `@key("value", ...)`, of which only the key matters.
    fn annotation(&'a self) -> Rule<'a, Name> {
        let rest = just(Token::Dot).then(any()).repeated();
        let key = quiet(Token::At).ignore_then(self.identifier()).then_ignore(rest);
        key.then_ignore(parenthesised(list(self.quoted()))).map(|key| key.name).boxed()
    }

    fn written_type(&'a self) -> Rule<'a, WrittenType> {
        let ty = recursive(|ty| {
            let built_in = select! {
                Token::IntType => Head::Int,
                Token::BoolType => Head::Bool,
                Token::PermType => Head::Perm,
                Token::RationalType => Head::Perm,
                Token::RefType => Head::Ref,
            };
            let generic = collection_head().or(self.identifier().map(|it| Head::Named(it.name)));
            let applied = generic
                .then(bracketed(list(ty.boxed())).or_not())
                .map(|(head, arguments)| Type { head, arguments: arguments.unwrap_or_default() });
            self.nested(built_in.map(Type::from).or(applied).labelled("a type").boxed())
        });
        ty.map_with(|ty, extra| WrittenType { ty, span: self.span(extra.span()) }).boxed()
    }

    fn binding(&'a self) -> Rule<'a, Binding> {
        let pair = self.identifier().then_ignore(just(Token::Colon)).then(self.written_type());
        pair.map(|(name, written)| Binding { name, written }).boxed()
    }

    fn bindings(&'a self) -> Rule<'a, Vec<Binding>> {
        self.binding().separated_by(quiet(Token::Comma)).at_least(1).collect().boxed()
    }
}

fn collection_head<'a>() -> impl Parser<'a, &'a [Token], Head, Extra> + Clone {
    select! {
        Token::Seq => Head::Seq,
        Token::Set => Head::Set,
        Token::Multiset => Head::Multiset,
        Token::Map => Head::Map,
    }
}

/// A token that an error does not list among the expected ones, as it may follow almost anything.
fn quiet<'a>(token: Token) -> impl Parser<'a, &'a [Token], Token, Extra> + Clone {
    select! { found if found == token => found }
}

fn list<'a, Item: 'a>(item: Rule<'a, Item>) -> Rule<'a, Vec<Item>> {
    item.separated_by(just(Token::Comma)).collect().boxed()
}

fn parenthesised<'a, Inner: 'a>(inner: Rule<'a, Inner>) -> Rule<'a, Inner> {
    inner.delimited_by(just(Token::OpenParen), just(Token::CloseParen)).boxed()
}

fn bracketed<'a, Inner: 'a>(inner: Rule<'a, Inner>) -> Rule<'a, Inner> {
    inner.delimited_by(quiet(Token::OpenBracket), just(Token::CloseBracket)).boxed()
}

fn braced<'a, Inner: 'a>(inner: Rule<'a, Inner>) -> Rule<'a, Inner> {
    inner.delimited_by(just(Token::OpenBrace), just(Token::CloseBrace)).boxed()
}

fn semicolon<'a>() -> Rule<'a, ()> {
    quiet(Token::Semicolon).repeated().boxed()
}
