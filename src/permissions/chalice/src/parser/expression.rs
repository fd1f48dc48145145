//! Expressions, assertions and permission amounts, which share one grammar.

use chumsky::prelude::*;
use heaplight_source::{Span, limits};

use super::{Grammar, Rule, between, fixed, identifier, list, maybe, one_of, or_empty};
use super::{token, wanting};
use crate::lexer::TokenKind;
use crate::syntax::ExpressionKind::{self, Operator};
use crate::syntax::{Binding, Expression};

/// A node that lacks its span and, if it follows an expression, its first operand.
type Parts = (ExpressionKind, Vec<Expression>);

impl<'a> Grammar<'a> {
    pub(super) fn expression(&'a self) -> Rule<'a, Expression> {
        let expression = recursive(|expression| {
            let whole = expression.boxed();
            let product = self.left_chain(self.prefixed(whole.clone()), &["*", "/", "%"]);
            let joined = self.left_chain(self.left_chain(product, &["+", "-"]), &["++"]);
            let disjunction = self.junction(self.junction(self.comparison(joined), "&&"), "||");
            let condition = self.left_chain(self.implication(disjunction), &["<==>"]);
            let arms = maybe("?").ignore_then(whole.clone()).then_ignore(fixed(":")).then(whole);
            let arms = arms.map(|(then, otherwise)| (Operator("?:"), vec![then, otherwise]));
            self.limited(self.followed(condition, arms.boxed(), 1))
        });
        expression.boxed()
    }

    fn node(&self, kind: ExpressionKind, mut operands: Vec<Expression>, span: Span) -> Expression {
        let mut depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        if depth > limits::NESTING {
            self.too_deep.set(self.too_deep.get().or(Some(span)));
            (operands, depth) = (Vec::new(), 1);
        }
        Expression { kind, operands, span, depth }
    }

    fn binary(&self, operator: &'static str, left: Expression, right: Expression) -> Expression {
        let span = left.span.to(right.span);
        self.node(Operator(operator), vec![left, right], span)
    }

    /// Up to `most` suffixes, each of which takes what precedes it as its first operand.
    fn followed(
        &'a self,
        first: Rule<'a, Expression>,
        suffix: Rule<'a, Parts>,
        most: usize,
    ) -> Rule<'a, Expression> {
        let suffixes = self.spanned(suffix).repeated().at_most(most);
        let attach = |first: Expression, ((kind, mut operands), span): (Parts, Span)| {
            let span = first.span.to(span);
            operands.insert(0, first);
            self.node(kind, operands, span)
        };
        first.foldl(suffixes, attach).boxed()
    }

    fn left_chain(
        &'a self,
        operand: Rule<'a, Expression>,
        operators: &'static [&'static str],
    ) -> Rule<'a, Expression> {
        let suffix = operator_then(one_of(operators), operand.clone());
        self.followed(operand, suffix, usize::MAX)
    }

    fn comparison(&'a self, operand: Rule<'a, Expression>) -> Rule<'a, Expression> {
        let absent = maybe("!").then(maybe("in")).to("!in");
        let operator = one_of(&["==", "!=", "<", "<=", ">=", ">", "<<", "in"]).or(absent);
        self.followed(operand.clone(), operator_then(operator.boxed(), operand), 1)
    }

    /// The tree is balanced, so that a long conjunction is not a deep one.
    fn junction(
        &'a self,
        operand: Rule<'a, Expression>,
        word: &'static str,
    ) -> Rule<'a, Expression> {
        let operands = operand.separated_by(maybe(word)).at_least(1).collect();
        operands.map(move |operands| self.balanced(word, operands)).boxed()
    }

    fn balanced(&self, operator: &'static str, mut operands: Vec<Expression>) -> Expression {
        if operands.len() == 1 {
            return operands.remove(0);
        }
        let right = operands.split_off(operands.len() / 2);
        self.binary(operator, self.balanced(operator, operands), self.balanced(operator, right))
    }

    fn implication(&'a self, operand: Rule<'a, Expression>) -> Rule<'a, Expression> {
        let premises = operand.clone().then(maybe("==>").ignore_then(operand).repeated().collect());
        let nest = |(first, rest): (Expression, Vec<Expression>)| {
            let join = |right, left| self.binary("==>", left, right);
            match rest.into_iter().rev().reduce(join) {
                Some(conclusion) => join(conclusion, first),
                None => first,
            }
        };
        premises.map(nest).boxed()
    }

    fn prefixed(&'a self, whole: Rule<'a, Expression>) -> Rule<'a, Expression> {
        let operators = self.spanned(one_of(&["!", "-"])).repeated();
        let apply = |(operator, span): (&'static str, Span), operand: Expression| {
            let span = span.to(operand.span);
            self.node(Operator(operator), vec![operand], span)
        };
        operators.foldr(self.suffixed(whole), apply).boxed()
    }

    /// An atom with its members, arguments and indices.
    pub(super) fn suffixed(&'a self, whole: Rule<'a, Expression>) -> Rule<'a, Expression> {
        let suffixed = recursive(|suffixed| {
            let member = identifier().map(ExpressionKind::Member).or(maybe("*").to(Operator(".*")));
            let upper = maybe("..").ignore_then(whole.clone().or_not()).or_not();
            let index = choice((
                maybe("*").to((Operator("[*]"), Vec::new())).boxed(),
                operator_then(maybe("..").to("take").boxed(), whole.clone()),
                whole.clone().then(upper).map(slice).boxed(),
            ));
            let suffix = choice((
                maybe(".").ignore_then(member).map(|kind| (kind, Vec::new())).boxed(),
                arguments(whole.clone()).map(|all| (ExpressionKind::Apply, all)).boxed(),
                maybe("[").ignore_then(index).then_ignore(fixed("]")).boxed(),
                evaluation_suffix(whole.clone(), self.limited(suffixed.clone().boxed())),
            ));
            self.followed(self.atom(whole, suffixed.boxed()), suffix.boxed(), usize::MAX)
        });
        suffixed.boxed()
    }

    fn atom(
        &'a self,
        whole: Rule<'a, Expression>,
        suffixed: Rule<'a, Expression>,
    ) -> Rule<'a, Expression> {
        const ALONE: [&str; 8] =
            ["this", "result", "true", "false", "null", "waitlevel", "lockbottom", "rd"];
        let leaf = token("", |token| token.kind != TokenKind::Fixed || ALONE.contains(&token.text));
        // Faulty arguments of `rd` must not be parsed a second time, as those of a function.
        let applied = maybe("rd").then(super::flag("*")).then(maybe("("));
        let leaf = leaf.and_is(applied.not()).map(|token| match token.kind {
            TokenKind::Number => (ExpressionKind::Number(token.text.into()), Vec::new()),
            TokenKind::Text => (ExpressionKind::Text(token.text.into()), Vec::new()),
            _ => (ExpressionKind::Name(token.text.into()), Vec::new()),
        });
        let empty = maybe("nil").ignore_then(between("<", self.written_type(), ">"));
        let length = maybe("|").ignore_then(whole.clone()).then_ignore(fixed("|"));
        let suffixed = self.limited(suffixed);
        let unfolding = maybe("unfolding").ignore_then(suffixed.clone()).then_ignore(fixed("in"));
        let unfolding = unfolding.then(whole.clone());
        let parts = choice([
            self.built_in(whole.clone()),
            leaf.boxed(),
            empty.map(|element| (ExpressionKind::Empty(element), Vec::new())).boxed(),
            length.map(|sequence| (Operator("|.|"), vec![sequence])).boxed(),
            unfolding.map(|(access, body)| (Operator("unfolding"), vec![access, body])).boxed(),
            sequence(whole.clone()),
            self.quantifier(whole.clone()),
            evaluation(whole.clone(), suffixed),
            wanting("an expression"),
        ]);
        let node = |((kind, operands), span)| self.node(kind, operands, span);
        let grouped = maybe("(").ignore_then(whole).then_ignore(fixed(")")).boxed();
        let grouped = self.spanned(grouped).map(|(inner, span)| Expression { span, ..inner });
        grouped.or(self.spanned(parts.boxed()).map(node)).boxed()
    }

    fn built_in(&'a self, whole: Rule<'a, Expression>) -> Rule<'a, Parts> {
        let word = choice((
            maybe("rd").then(maybe("holds")).to("rd holds").boxed(),
            maybe("rd").then(maybe("*")).to("rd*").boxed(),
            one_of(&["acc", "rd", "credit", "holds", "old", "assigned", "ite"]),
        ));
        let star = maybe("*").map(|star| self.node(Operator("*"), Vec::new(), star.span));
        let call = word.then(between("(", list(star.or(whole).boxed()), ")"));
        call.map(|(word, operands)| (Operator(word), operands)).boxed()
    }

    fn quantifier(&'a self, whole: Rule<'a, Expression>) -> Rule<'a, Parts> {
        let range = maybe("in").ignore_then(whole.clone()).or_not();
        let head = one_of(&["forall", "exists"]).then(self.bindings()).then(range);
        let parts = head.then_ignore(fixed("::")).then(whole).map(|(head, body)| {
            let ((word, mut variables), range): ((&str, Vec<Binding>), _) = head;
            // Here a type holds for all the names before it.
            for index in (1..variables.len()).rev() {
                let ty = variables[index - 1].ty.take().or_else(|| variables[index].ty.clone());
                variables[index - 1].ty = ty;
            }
            let kind = ExpressionKind::Quantifier { universal: word == "forall", variables };
            (kind, range.into_iter().chain([body]).collect())
        });
        parts.boxed()
    }
}

fn operator_then<'a>(
    operator: Rule<'a, &'static str>,
    operand: Rule<'a, Expression>,
) -> Rule<'a, Parts> {
    operator.then(operand).map(|(operator, right)| (Operator(operator), vec![right])).boxed()
}

fn arguments<'a>(whole: Rule<'a, Expression>) -> Rule<'a, Vec<Expression>> {
    maybe("(").ignore_then(or_empty(list(whole))).then_ignore(fixed(")")).boxed()
}

fn slice((first, upper): (Expression, Option<Option<Expression>>)) -> Parts {
    match upper {
        None => (Operator(".[]"), vec![first]),
        Some(None) => (Operator("drop"), vec![first]),
        Some(Some(upper)) => (Operator("slice"), vec![first, upper]),
    }
}

fn sequence<'a>(whole: Rule<'a, Expression>) -> Rule<'a, Parts> {
    let upper = maybe("..").ignore_then(whole.clone()).or_not();
    let inside = or_empty(list(whole)).then(upper).map(|(mut elements, upper)| {
        let operator = if upper.is_some() { "[..]" } else { "[]" };
        elements.extend(upper);
        (Operator(operator), elements)
    });
    maybe("[").ignore_then(inside).then_ignore(fixed("]")).boxed()
}

fn evaluation<'a>(whole: Rule<'a, Expression>, suffixed: Rule<'a, Expression>) -> Rule<'a, Parts> {
    let moment = fixed(".").ignore_then(one_of(&["acquire", "release", "fork"]));
    let inside = suffixed.clone().then(moment).then(suffixed.or_not());
    let inside = inside.then_ignore(fixed(",")).then(whole).map(|(head, body)| {
        let ((object, moment), call) = head;
        (ExpressionKind::Eval(moment), [object].into_iter().chain(call).chain([body]).collect())
    });
    maybe("eval").ignore_then(between("(", inside.boxed(), ")")).boxed()
}

/// `x.acquire { e }` is another way to write `eval(x.acquire, e)`.
fn evaluation_suffix<'a>(
    whole: Rule<'a, Expression>,
    suffixed: Rule<'a, Expression>,
) -> Rule<'a, Parts> {
    let monitor = one_of(&["acquire", "release"]).map(|moment| (moment, None));
    let fork = maybe("fork").ignore_then(suffixed).map(|call| ("fork", Some(call)));
    let body = maybe("{").ignore_then(whole).then_ignore(fixed("}"));
    let parts = maybe(".").ignore_then(monitor.or(fork)).then(body);
    parts
        .map(|((moment, call), body)| {
            (ExpressionKind::Eval(moment), call.into_iter().chain([body]).collect())
        })
        .boxed()
}
