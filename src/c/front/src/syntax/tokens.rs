//! The parsers of single tokens, and the state and errors that all parsers share.

use chumsky::extra::SimpleState;
use chumsky::input::{InputRef, MapExtra};
use chumsky::label::LabelError;
use chumsky::prelude::*;
use chumsky::util::MaybeRef;
use heaplight_source::{Span, limits};
use rustc_hash::FxHashMap;

use super::Name;
use crate::lexer::{Kind, Token};

pub type Input<'a> = &'a [Token<'a>];
pub type Extra<'a> = extra::Full<Failure, SimpleState<State<'a>>, ()>;
pub type Rule<'a, T> = Boxed<'a, 'a, Input<'a>, T, Extra<'a>>;
pub type Context<'a, 'b> = MapExtra<'a, 'b, Input<'a>, Extra<'a>>;

/// The grammar never backtracks over a change to this, short of a syntax error.
#[derive(Default)]
pub struct State<'a> {
    pub tokens: Input<'a>,
    /// For each name in scope, whether it names a type.
    names: FxHashMap<&'a str, bool>,
    /// What each declaration hid, to bring it back when its scope ends.
    hidden: Vec<(&'a str, Option<bool>)>,
    scopes: Vec<usize>,
    /// For each open declaration, whether it is a `typedef`.
    pub declarations: Vec<bool>,
    /// Those of the last declarator, which come into scope if a function body follows.
    pub parameters: Vec<&'a str>,
    /// They have no types, which may then follow.
    pub is_old_style: bool,
    pub addressed: Vec<&'a str>,
    /// How many of those came before the current function.
    pub addressed_before: usize,
    depth: usize,
    pub too_deep_at: Option<usize>,
}

impl<'a> State<'a> {
    pub fn new(tokens: Input<'a>) -> State<'a> {
        State { tokens, ..State::default() }
    }

    pub fn declare(&mut self, name: &'a str, is_type: bool) {
        if is_type || self.is_type(name) {
            self.hidden.push((name, self.names.insert(name, is_type)));
        }
    }

    pub fn is_type(&self, name: &str) -> bool {
        self.names.get(name) == Some(&true)
    }

    pub fn open_scope(&mut self) {
        self.scopes.push(self.hidden.len());
    }

    pub fn close_scope(&mut self) {
        let start = self.scopes.pop().unwrap_or(0);
        for (name, before) in self.hidden.drain(start..).rev() {
            self.names.insert(name, before.unwrap_or(false));
        }
    }
}

/// Every alternative that is tried makes one of these, so it must cost nothing.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    pub position: usize,
    /// A token, a phrase, or nothing for a token that is only optional.
    pub expected: &'static str,
}

impl<'a, L> LabelError<'a, Input<'a>, L> for Failure {
    fn expected_found<E: IntoIterator<Item = L>>(
        _: E,
        _: Option<MaybeRef<'a, Token<'a>>>,
        span: SimpleSpan,
    ) -> Self {
        Failure { position: span.start, expected: "" }
    }
}

impl<'a> chumsky::error::Error<'a, Input<'a>> for Failure {
    fn merge(self, other: Self) -> Self {
        let rank = |failure: Self| match failure.expected {
            "" => 0,
            "a type" => 1,
            "a name" => 2,
            "an expression" => 3,
            _ => 4,
        };
        if rank(other) > rank(self) { other } else { self }
    }
}

pub fn token<'a, T: 'a>(
    expected: &'static str,
    select: impl Fn(&'a Token<'a>, &State<'a>) -> Option<T> + Clone + 'a,
) -> impl Parser<'a, Input<'a>, T, Extra<'a>> + Clone {
    custom(move |input: &mut InputRef<'a, '_, Input<'a>, Extra<'a>>| {
        let position = *input.cursor().inner();
        let selected = input.next_ref().and_then(|token| select(token, input.state()));
        selected.ok_or(Failure { position, expected })
    })
}

fn spelled<'a>(text: &'static str, expected: &'static str) -> Rule<'a, Span> {
    token(expected, move |token, _| (token.text == text).then_some(token.span)).boxed()
}

/// A token that starts one of several alternatives.
pub fn word<'a>(text: &'static str) -> Rule<'a, Span> {
    spelled(text, "")
}

/// A token that an error message asks for.
pub fn required<'a>(text: &'static str) -> Rule<'a, Span> {
    spelled(text, text)
}

pub fn name_where<'a>(
    expected: &'static str,
    test: fn(&Token, &State) -> bool,
) -> Rule<'a, Name<'a>> {
    token(expected, move |token, state| {
        test(token, state).then_some(Name { text: token.text, span: token.span })
    })
    .boxed()
}

pub fn name<'a>() -> Rule<'a, Name<'a>> {
    name_where("a name", |token, _| token.kind == Kind::Name)
}

pub fn strings<'a>() -> Rule<'a, Vec<&'a str>> {
    let string = token("", |token, _| (token.kind == Kind::Text).then_some(token.text));
    string.repeated().at_least(1).collect().boxed()
}

pub fn within<'a, T: 'a>(
    open: &'static str,
    inner: Rule<'a, T>,
    close: &'static str,
) -> Rule<'a, T> {
    inner.delimited_by(word(open), required(close)).boxed()
}

/// Parentheses that must be there.
pub fn parenthesized<'a, T: 'a>(inner: Rule<'a, T>) -> Rule<'a, T> {
    inner.delimited_by(required("("), required(")")).boxed()
}

pub fn list<'a, T: 'a>(item: Rule<'a, T>) -> Rule<'a, Vec<T>> {
    item.separated_by(word(",")).collect().boxed()
}

/// Tests the tokens on both sides of the position, and reads nothing.
pub fn looking<'a>(test: fn(&State, &str, &str) -> bool) -> Rule<'a, ()> {
    custom(move |input: &mut InputRef<'a, '_, Input<'a>, Extra<'a>>| {
        let position = *input.cursor().inner();
        let state = input.state();
        let text = |index| state.tokens.get(index).map_or("", |token: &Token| token.text);
        let holds = test(state, text(position.wrapping_sub(1)), text(position));
        holds.then_some(()).ok_or(Failure { position, expected: "" })
    })
    .boxed()
}

/// Changes the state and reads nothing.
pub fn effect<'a>(change: fn(&mut State<'a>)) -> Rule<'a, ()> {
    custom(move |input: &mut InputRef<'a, '_, Input<'a>, Extra<'a>>| {
        change(input.state());
        Ok(())
    })
    .boxed()
}

/// Counts a level of nesting. Every cycle of the grammar passes through one of these.
pub fn nested<'a, T: 'a>(inner: Rule<'a, T>) -> Rule<'a, T> {
    let enter = custom(|input: &mut InputRef<'a, '_, Input<'a>, Extra<'a>>| {
        let position = *input.cursor().inner();
        let state = input.state();
        if state.depth > limits::NESTING || state.too_deep_at.is_some() {
            state.too_deep_at.get_or_insert(position);
            return Err(Failure { position, expected: "" });
        }
        state.depth += 1;
        Ok(())
    });
    let leave = effect(|state| state.depth -= 1);
    let fail = custom(|input: &mut InputRef<'a, '_, Input<'a>, Extra<'a>>| {
        input.state().depth -= 1;
        Err(Failure { position: *input.cursor().inner(), expected: "" })
    });
    enter.ignore_then(inner.then_ignore(leave).or(fail)).boxed()
}

/// The source text of what was just parsed.
pub fn span_of(context: &mut Context) -> Span {
    let range = context.span().into_range();
    let tokens = context.state().tokens;
    match &tokens[range.clone()] {
        [first, .., last] => first.span.to(last.span),
        [only] => only.span,
        [] => tokens.get(range.start).or(tokens.last()).map(|next| next.span).unwrap_or_default(),
    }
}
