//! The grammar, with recovery at statements and members.

mod declaration;
mod error;
mod expression;
mod statement;

use std::cell::Cell;

use chumsky::prelude::*;
use heaplight_source::{Diagnostic, File, Refusal, Span, limits};

use crate::lexer::{Token, TokenKind, lex};
use crate::syntax::{Binding, Declaration, Identifier, WrittenType};
use error::Expectation;

type Rule<'a, Output> = Boxed<'a, 'a, &'a [Token<'a>], Output, extra::Err<Expectation>>;

pub fn parse(file: &File) -> Result<Vec<Declaration>, Refusal> {
    let tokens = lex(&file.text, file.base).filter(|token| token.kind != TokenKind::Comment);
    let tokens: Vec<Token> = tokens.collect();
    error::check_tokens(&tokens)?;
    let grammar = Grammar { tokens: &tokens, depth: Cell::new(0), too_deep: Cell::new(None) };
    let result = grammar.program().parse(&tokens).into_result();
    if let Some(span) = grammar.too_deep.get() {
        let message = format!("This is nested more than {} levels deep.", limits::NESTING);
        return Err(Refusal::Invalid(vec![Diagnostic::error("limit.nesting", span, message)]));
    }
    result.map_err(|failures| error::describe(&tokens, failures))
}

struct Grammar<'a> {
    tokens: &'a [Token<'a>],
    depth: Cell<usize>,
    too_deep: Cell<Option<Span>>,
}

impl<'a> Grammar<'a> {
    fn span(&self, tokens: SimpleSpan) -> Span {
        let covered = &self.tokens[tokens.start..tokens.end];
        let ends = covered.first().zip(covered.last());
        ends.map(|(first, last)| first.span.to(last.span)).unwrap_or_default()
    }

    fn spanned<Output: 'a>(&'a self, rule: Rule<'a, Output>) -> Rule<'a, (Output, Span)> {
        rule.map_with(|output, extra| (output, self.span(extra.span()))).boxed()
    }

    /// Stops a recursive rule at the nesting limit, before the stack overflows.
    fn limited<Output: 'a>(&'a self, rule: Rule<'a, Output>) -> Rule<'a, Output> {
        let limited = custom(move |input| {
            let here: SimpleSpan = input.span_since(&input.cursor());
            if self.depth.get() >= limits::NESTING && self.too_deep.get().is_none() {
                self.too_deep.set(Some(self.tokens[here.start - 1].span));
            }
            if self.too_deep.get().is_some() {
                return Err(Expectation::of("", here.start));
            }
            self.depth.set(self.depth.get() + 1);
            let result = input.parse(&rule);
            self.depth.set(self.depth.get() - 1);
            result
        });
        limited.boxed()
    }

    fn written_type(&'a self) -> Rule<'a, WrittenType> {
        let written = recursive(|written| {
            let named = token("a type", |token| {
                token.kind == TokenKind::Name || ["int", "bool", "string"].contains(&token.text)
            });
            let sequence = maybe("seq").ignore_then(between("<", written.boxed(), ">"));
            let method = identifier().then_ignore(fixed(".")).then(identifier()).boxed();
            let forked = maybe("token").ignore_then(between("<", method, ">"));
            let any = choice((
                named.map(|token| WrittenType::Named(token.into())).boxed(),
                sequence.map(|element| WrittenType::Sequence(Box::new(element))).boxed(),
                forked.map(|(class, method)| WrittenType::Token { class, method }).boxed(),
            ));
            self.limited(any.boxed())
        });
        written.boxed()
    }

    /// In `x, y: bool`, as in Chalice, only `y` is a `bool`.
    fn bindings(&'a self) -> Rule<'a, Vec<Binding>> {
        let ty = maybe(":").ignore_then(self.written_type()).or_not();
        list(identifier().then(ty).map(|(name, ty)| Binding { name, ty }).boxed())
    }
}

impl From<Token<'_>> for Identifier {
    fn from(token: Token) -> Identifier {
        Identifier { name: token.text.into(), span: token.span }
    }
}

/// One token that passes a test. An error asks for `wanted`, unless that is empty.
fn token<'a>(wanted: &'static str, test: impl Fn(&Token) -> bool + 'a) -> Rule<'a, Token<'a>> {
    let test: std::rc::Rc<dyn Fn(&Token) -> bool + 'a> = std::rc::Rc::new(test);
    token_where(wanted, test)
}

fn token_where<'a>(
    wanted: &'static str,
    test: std::rc::Rc<dyn Fn(&Token) -> bool + 'a>,
) -> Rule<'a, Token<'a>> {
    let one = custom(move |input| {
        let here: SimpleSpan = input.span_since(&input.cursor());
        let found = input.peek().filter(|token| test(token));
        found.inspect(|_| input.skip()).ok_or(Expectation::of(wanted, here.start))
    });
    one.boxed()
}

fn fixed<'a>(text: &'static str) -> Rule<'a, Token<'a>> {
    token(text, move |token| token.text == text)
}

/// A token that is only one of many ways to go on, so that no error asks for it.
fn maybe<'a>(text: &'static str) -> Rule<'a, Token<'a>> {
    token("", move |token| token.text == text)
}

fn one_of<'a>(texts: &'static [&'static str]) -> Rule<'a, &'static str> {
    let spelling = move |token: &Token| texts.iter().copied().find(|text| *text == token.text);
    let found = token("", move |token| spelling(token).is_some());
    found.map(move |token| spelling(&token).unwrap_or_default()).boxed()
}

fn flag<'a>(text: &'static str) -> Rule<'a, bool> {
    maybe(text).or_not().map(|found| found.is_some()).boxed()
}

/// Never matches, and names what the alternatives beside it have in common.
fn wanting<'a, Output: 'a>(wanted: &'static str) -> Rule<'a, Output> {
    custom(move |input| {
        let here: SimpleSpan = input.span_since(&input.cursor());
        Err(Expectation::of(wanted, here.start))
    })
    .boxed()
}

fn identifier<'a>() -> Rule<'a, Identifier> {
    token("a name", |token| token.kind == TokenKind::Name).map(Identifier::from).boxed()
}

/// At least one item.
fn list<'a, Item: 'a>(item: Rule<'a, Item>) -> Rule<'a, Vec<Item>> {
    item.separated_by(maybe(",")).at_least(1).collect().boxed()
}

fn or_empty<'a, Item: 'a>(items: Rule<'a, Vec<Item>>) -> Rule<'a, Vec<Item>> {
    items.or_not().map(Option::unwrap_or_default).boxed()
}

fn between<'a, Inner: 'a>(
    open: &'static str,
    inner: Rule<'a, Inner>,
    close: &'static str,
) -> Rule<'a, Inner> {
    inner.delimited_by(fixed(open), fixed(close)).boxed()
}

fn semicolons<'a>() -> Rule<'a, ()> {
    maybe(";").repeated().boxed()
}

/// Items up to a closing bracket. A faulty one is skipped up to the next word that may start one.
fn recovering<'a, Item: 'a>(
    grammar: &'a Grammar<'a>,
    item: Rule<'a, Item>,
    starters: &'static [&'static str],
) -> Rule<'a, Vec<Item>> {
    let skip = custom(move |input| {
        let here: SimpleSpan = input.span_since(&input.cursor());
        let (mut open, mut skipped) = (0, 0);
        for token in &grammar.tokens[here.start..] {
            let closes = ["}", "]"].contains(&token.text);
            if open == 0 && (closes || skipped > 0 && starters.contains(&token.text)) {
                break;
            }
            open += i32::from(["{", "["].contains(&token.text)) - i32::from(closes);
            skipped += 1;
            input.skip();
        }
        if skipped == 0 { Err(Expectation::of("", here.start)) } else { Ok(None) }
    });
    let item = item.map(Some).recover_with(via_parser(skip)).then_ignore(semicolons());
    let items = semicolons().ignore_then(item.repeated().collect::<Vec<_>>());
    items.map(|items| items.into_iter().flatten().collect()).boxed()
}
