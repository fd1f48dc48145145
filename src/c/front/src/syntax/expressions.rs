use chumsky::prelude::*;
use heaplight_source::Span;

use super::tokens::*;
use super::*;
use crate::{BinaryOperator, UnaryOperator};

/// What follows an operand.
enum Suffix<'a> {
    Call(Vec<Expr<'a>>),
    Index(Expr<'a>),
    Member(Name<'a>),
    Arrow(Name<'a>),
    Step(BinaryOperator),
}

/// What follows the binary operators.
enum Tail<'a> {
    Assign(Option<BinaryOperator>, Expr<'a>),
    Conditional(Option<Expr<'a>>, Expr<'a>),
}

fn located<'a>(form: Rule<'a, Form<'a>>) -> Rule<'a, Expr<'a>> {
    form.map_with(|form, context| Expr::new(form, span_of(context))).boxed()
}

pub fn with_commas<'a>(assignment: Rule<'a, Expr<'a>>) -> Rule<'a, Expr<'a>> {
    let rest = word(",").ignore_then(assignment.clone()).repeated().collect::<Vec<_>>();
    let joined = assignment.then(rest).map_with(|(first, mut parts), context| {
        if parts.is_empty() {
            return first;
        }
        parts.insert(0, first);
        Expr::new(Form::Comma(parts), span_of(context))
    });
    joined.boxed()
}

pub fn assignment<'a>(grammar: &Grammar<'a>) -> Rule<'a, Expr<'a>> {
    let unary = unary(grammar);
    let infix = token("", |token, _| match token.text {
        "&&" => Some(Infix::And),
        "||" => Some(Infix::Or),
        text => arithmetic(text).map(Infix::Arithmetic),
    });
    let assign = token("", |token, _| match token.text.strip_suffix('=')? {
        "" => Some(None),
        text => arithmetic(text).filter(|operator| !operator.is_comparison()).map(Some),
    });
    let right = nested(grammar.assignment.clone());
    let middle = nested(grammar.expr.clone()).or_not().delimited_by(word("?"), required(":"));
    let tail = choice((
        assign.then(right.clone()).map(|(operator, value)| Tail::Assign(operator, value)),
        middle.then(right).map(|(then, otherwise)| Tail::Conditional(then, otherwise)),
    ));
    let chain =
        unary.clone().then(infix.then(unary).repeated().collect()).map(by_precedence).boxed();
    let whole = chain.then(tail.boxed().or_not()).map_with(|(left, tail), context| {
        let form = match tail {
            None => return left,
            Some(Tail::Assign(operator, value)) => Form::Assign(operator, left, value),
            Some(Tail::Conditional(then, otherwise)) => Form::Conditional(left, then, otherwise),
        };
        Expr::new(form, span_of(context))
    });
    whole.boxed()
}

fn arithmetic(text: &str) -> Option<BinaryOperator> {
    use BinaryOperator::*;
    const ALL: [BinaryOperator; 16] = [
        Add,
        Subtract,
        Multiply,
        Divide,
        Remainder,
        ShiftLeft,
        ShiftRight,
        And,
        Or,
        Xor,
        Equal,
        NotEqual,
        Less,
        LessEqual,
        Greater,
        GreaterEqual,
    ];
    ALL.into_iter().find(|operator| operator.symbol() == text)
}

fn by_precedence<'a>((first, rest): (Expr<'a>, Vec<(Infix, Expr<'a>)>)) -> Expr<'a> {
    let join = |right: Expr<'a>, (left, operator): (Expr<'a>, Infix)| {
        let span = left.span.to(right.span);
        Expr::new(Form::Infix(operator, left, right), span)
    };
    let mut waiting: Vec<(Expr, Infix)> = Vec::new();
    let last = rest.into_iter().fold(first, |mut current, (operator, next)| {
        while let Some(tighter) =
            waiting.pop_if(|(_, left)| left.precedence() >= operator.precedence())
        {
            current = join(current, tighter);
        }
        waiting.push((current, operator));
        next
    });
    waiting.into_iter().rev().fold(last, join)
}

fn step<'a>() -> Rule<'a, BinaryOperator> {
    word("++").to(BinaryOperator::Add).or(word("--").to(BinaryOperator::Subtract)).boxed()
}

fn unary<'a>(grammar: &Grammar<'a>) -> Rule<'a, Expr<'a>> {
    let suffixes = suffixes(grammar);
    let cast = within("(", grammar.type_name.clone(), ")");
    let prefix = token("", |token, _| match token.text {
        "-" => Some(Prefix::Arithmetic(UnaryOperator::Negate)),
        "~" => Some(Prefix::Arithmetic(UnaryOperator::Not)),
        "+" => Some(Prefix::Plus),
        "!" => Some(Prefix::Not),
        "&" => Some(Prefix::Address),
        "*" => Some(Prefix::Dereference),
        _ => None,
    });
    let rule = recursive(|unary| {
        let operand = nested(unary.boxed());
        let prefixed = prefix.then(operand.clone()).map_with(
            |(prefix, operand): (_, Expr<'a>), context: &mut Context<'a, '_>| {
                if let (Prefix::Address, Form::Name(text)) = (prefix, &*operand.form) {
                    context.state().addressed.push(text);
                }
                Form::Prefix(prefix, operand)
            },
        );
        let subject =
            declarations::subject(cast.clone(), word("(").or_not().boxed(), operand.clone());
        let literal =
            word("{").rewind().ignore_then(grammar.initializer.clone()).then(suffixes.clone());
        let converted = cast.then(literal.map(Err).or(operand.clone().map(Ok))).map_with(
            |(name, rest), context| {
                let span = span_of(context);
                match rest {
                    Ok(operand) => Expr::new(Form::Cast(name, operand), span),
                    Err((list, suffixes)) => {
                        with_suffixes((Expr::new(Form::Literal(name, list), span), suffixes))
                    }
                }
            },
        );
        let operation = choice([
            prefixed.boxed(),
            step()
                .then(operand)
                .map(|(operator, target)| Form::Step { operator, target, is_postfix: false })
                .boxed(),
            word("sizeof").ignore_then(subject.clone()).map(Form::SizeOf).boxed(),
            word("_Alignof").ignore_then(subject).map(Form::AlignOf).boxed(),
            word("&&").then(name()).map(|_| Form::Unsupported("The address of a label")).boxed(),
        ]);
        choice([
            primary(grammar).then(suffixes).map(with_suffixes).boxed(),
            converted.boxed(),
            located(operation.boxed()),
        ])
    });
    rule.boxed()
}

fn primary<'a>(grammar: &Grammar<'a>) -> Rule<'a, Expr<'a>> {
    let leaf = token("an expression", |token, state| {
        let form = match token.kind {
            Kind::Name if !state.is_type(token.text) => Form::Name(token.text),
            Kind::Number => Form::Number(token.text),
            Kind::Character => Form::Character(token.text),
            _ => return None,
        };
        Some(Expr::new(form, token.span))
    });
    let inner =
        nested(grammar.expr.clone()).or(located(grammar.block.clone().map(Form::Block).boxed()));
    let grouped = declarations::no_type_after(word("(").map(Some).boxed()).ignore_then(within(
        "(",
        inner.boxed(),
        ")",
    ));
    let grouped = grouped.map_with(|mut expr: Expr<'a>, context| {
        expr.span = span_of(context);
        expr
    });
    let path = name().map(Designator::Member).then(designators(grammar.assignment.clone()));
    let offset = grammar.type_name.clone().then_ignore(required(",")).then(path).map(
        |(name, (first, mut path))| {
            path.insert(0, first);
            Form::OffsetOf(name, path)
        },
    );
    let argument = nested(grammar.assignment.clone())
        .then_ignore(required(","))
        .then(grammar.type_name.clone());
    let rare = choice([
        strings().map(Form::Text).boxed(),
        word("__builtin_offsetof").ignore_then(parenthesized(offset.boxed())).boxed(),
        word("__builtin_va_arg")
            .ignore_then(parenthesized(
                argument.map(|(list, name)| Form::NextArgument(list, name)).boxed(),
            ))
            .boxed(),
    ]);
    choice([leaf.boxed(), grouped.boxed(), located(rare.boxed())]).boxed()
}

fn suffixes<'a>(grammar: &Grammar<'a>) -> Rule<'a, Vec<(Suffix<'a>, Span)>> {
    let starts = token("", |token, _| {
        matches!(token.text, "(" | "[" | "." | "->" | "++" | "--").then_some(())
    });
    let suffix = choice([
        within("(", list(nested(grammar.assignment.clone())), ")").map(Suffix::Call).boxed(),
        word("->").ignore_then(name()).map(Suffix::Arrow).boxed(),
        word(".").ignore_then(name()).map(Suffix::Member).boxed(),
        within("[", nested(grammar.expr.clone()), "]").map(Suffix::Index).boxed(),
        step().map(Suffix::Step).boxed(),
    ]);
    let suffix =
        starts.rewind().ignore_then(suffix).map_with(|suffix, context| (suffix, span_of(context)));
    suffix.repeated().collect().boxed()
}

fn with_suffixes<'a>((base, suffixes): (Expr<'a>, Vec<(Suffix<'a>, Span)>)) -> Expr<'a> {
    suffixes.into_iter().fold(base, |base, (suffix, end)| {
        let start = base.span;
        let form = match suffix {
            Suffix::Call(arguments) => Form::Call(base, arguments),
            Suffix::Index(index) => Form::Index(base, index),
            Suffix::Member(name) => Form::Member(base, name),
            Suffix::Arrow(name) => {
                Form::Member(Expr::new(Form::Prefix(Prefix::Dereference, base), start), name)
            }
            Suffix::Step(operator) => Form::Step { operator, target: base, is_postfix: true },
        };
        Expr::new(form, start.to(end))
    })
}

/// `first`, or `first ... last`.
pub fn range<'a>(bound: Rule<'a, Expr<'a>>) -> Rule<'a, (Expr<'a>, Option<Expr<'a>>)> {
    bound.clone().then(word("...").ignore_then(bound).or_not()).boxed()
}

fn designators<'a>(assignment: Rule<'a, Expr<'a>>) -> Rule<'a, Vec<Designator<'a>>> {
    let index = within("[", range(nested(assignment)), "]")
        .map(|(first, last)| Designator::Index(first, last));
    word(".").ignore_then(name()).map(Designator::Member).or(index).repeated().collect().boxed()
}

pub fn initializer<'a>(assignment: Rule<'a, Expr<'a>>) -> Rule<'a, Initializer<'a>> {
    let rule = recursive(|initializer| {
        let designated = designators(assignment.clone()).then_ignore(word("=").or_not());
        let items =
            designated.then(nested(initializer.boxed())).separated_by(word(",")).allow_trailing();
        let list = within("{", items.collect().boxed(), "}")
            .map_with(|items, context| Initializer::List(items, span_of(context)));
        list.or(assignment.map(Initializer::Single))
    });
    rule.boxed()
}
