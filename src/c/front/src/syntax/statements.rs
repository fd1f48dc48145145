use chumsky::prelude::*;

use super::declarations::Rules;
use super::tokens::*;
use super::*;

pub fn block<'a>(grammar: &Grammar<'a>, declarations: &Rules<'a>) -> Rule<'a, Vec<Statement<'a>>> {
    let statement = recursive(|statement| {
        let command = command(grammar, declarations, nested(statement.boxed()));
        let labels = label(grammar, declarations).repeated().at_least(1).collect::<Vec<_>>();
        // A label may also end a block.
        let closes = looking(|_, _, next| next == "}").map(|()| Command::Empty);
        let spanned = |command: Rule<'a, Command<'a>>| {
            command.map_with(|command, context| (Box::new(command), span_of(context)))
        };
        let labelled = labels.then(spanned(command.clone().or(closes).boxed()));
        let plain = spanned(command).map(|command| (Vec::new(), command));
        labelled.or(plain).map(|(labels, (command, span))| Statement { labels, command, span })
    });
    let close = token("a statement or `}`", |token, _| (token.text == "}").then_some(()));
    let statements = nested(statement.repeated().collect().boxed());
    scoped(word("{"), statements.then_ignore(close).boxed())
}

fn scoped<'a, T: 'a>(opening: Rule<'a, Span>, inner: Rule<'a, T>) -> Rule<'a, T> {
    inner.delimited_by(opening.then(effect(State::open_scope)), effect(State::close_scope)).boxed()
}

fn label<'a>(grammar: &Grammar<'a>, declarations: &Rules<'a>) -> Rule<'a, Label<'a>> {
    let named = name_where("", |token, _| token.kind == Kind::Name).then_ignore(word(":"));
    let case =
        expressions::range(grammar.assignment.clone()).delimited_by(word("case"), required(":"));
    choice((
        named.then_ignore(declarations.attributes.clone()).map(Label::Named),
        case.map(|(first, last)| Label::Case(first, last)),
        word("default").then_ignore(required(":")).map(Label::Default),
    ))
    .boxed()
}

fn command<'a>(
    grammar: &Grammar<'a>,
    declarations: &Rules<'a>,
    statement: Rule<'a, Statement<'a>>,
) -> Rule<'a, Command<'a>> {
    let expr = &grammar.expr;
    let condition = parenthesized(expr.clone());
    let branch = word("if").ignore_then(condition.clone()).then(statement.clone()).boxed();
    let last = word("else")
        .then(name_where("", |token, _| token.text != "if").rewind())
        .ignore_then(statement.clone());
    let branches = branch.separated_by(word("else")).at_least(1).collect().then(last.or_not());
    let simple = choice([
        declarations.declaration.clone().map(Command::Declaration).boxed(),
        word(";").map(|_| Command::Empty).boxed(),
        expr.clone().then_ignore(required(";")).map(Command::Expr).boxed(),
    ]);
    let jump = choice([
        word("return").ignore_then(expr.clone().or_not()).map(Command::Return).boxed(),
        word("goto").ignore_then(name()).map(Command::Goto).boxed(),
        word("goto")
            .then(word("*"))
            .then(expr.clone())
            .map(|_| Command::Unsupported("A computed `goto`"))
            .boxed(),
        word("break").map(|_| Command::Break).boxed(),
        word("continue").map(|_| Command::Continue).boxed(),
        assembly(grammar),
    ]);
    let compound = choice([
        branches.map(|(branches, otherwise)| Command::If(branches, otherwise)).boxed(),
        jump.then_ignore(required(";")).boxed(),
        loops(grammar, simple.clone().boxed(), statement.clone()).map(Command::Loop).boxed(),
        word("switch")
            .ignore_then(condition)
            .then(statement)
            .map(|(value, body)| Command::Switch(value, body))
            .boxed(),
    ]);
    let keyword = name_where("", |token, _| token.kind == Kind::Keyword).rewind();
    choice([
        grammar.block.clone().map(Command::Block).boxed(),
        keyword.ignore_then(compound).boxed(),
        simple.boxed(),
    ])
    .boxed()
}

fn loops<'a>(
    grammar: &Grammar<'a>,
    simple: Rule<'a, Command<'a>>,
    body: Rule<'a, Statement<'a>>,
) -> Rule<'a, Loop<'a>> {
    let test = required("while").ignore_then(parenthesized(grammar.expr.clone()));
    let test = test.map_with(|condition, context| (condition, span_of(context))).boxed();
    let plain = |(condition, head), body, tests_first| Loop {
        setup: None,
        condition: Some(condition),
        step: None,
        body,
        tests_first,
        head,
    };
    let setup = simple.map_with(|command, context| Statement {
        labels: Vec::new(),
        command: Box::new(command),
        span: span_of(context),
    });
    let optional = grammar.expr.clone().or_not();
    let clauses = parenthesized(
        setup.then(optional.clone()).then_ignore(required(";")).then(optional).boxed(),
    );
    let counted =
        clauses.map_with(|clauses, context| (clauses, span_of(context))).then(body.clone());
    let counted = counted.map(|((((setup, condition), step), head), body)| Loop {
        setup: Some(setup),
        condition,
        step,
        body,
        tests_first: true,
        head,
    });
    choice([
        word("while")
            .rewind()
            .ignore_then(test.clone())
            .then(body.clone())
            .map(move |(test, body)| plain(test, body, true))
            .boxed(),
        word("do")
            .ignore_then(body)
            .then(test)
            .then_ignore(required(";"))
            .map(move |(body, test)| plain(test, body, false))
            .boxed(),
        scoped(word("for"), counted.boxed()),
    ])
    .boxed()
}

fn assembly<'a>(grammar: &Grammar<'a>) -> Rule<'a, Command<'a>> {
    let qualifiers =
        name_where("", |token, _| matches!(token.text, "volatile" | "inline" | "goto")).repeated();
    let operand = within("[", name(), "]")
        .or_not()
        .then(strings())
        .ignore_then(within("(", grammar.expr.clone(), ")").or_not());
    let section = word(":").ignore_then(list(operand.or(name().map(|_| None)).boxed()));
    let inner = strings().then(section.repeated().collect());
    let inner =
        inner.map(|(template, sections)| Command::Assembly(Assembly { template, sections }));
    word("asm").then(qualifiers).ignore_then(parenthesized(inner.boxed())).boxed()
}
