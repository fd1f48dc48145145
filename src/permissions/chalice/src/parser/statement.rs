use chumsky::prelude::*;

use super::{Grammar, Rule, between, fixed, flag, identifier, list, maybe, one_of, or_empty};
use super::{recovering, semicolons, wanting};
use crate::syntax::{Bounds, Clause, Expression, Modifiers, MonitorOperation};
use crate::syntax::{Statement, StatementKind, Value};

const STARTERS: &[&str] = &[
    ";", "var", "const", "ghost", "call", "fork", "join", "send", "receive", "assert", "assume",
    "fold", "unfold", "share", "unshare", "acquire", "release", "lock", "free", "if", "while",
];

type Whole<'a> = Rule<'a, Expression>;

impl<'a> Grammar<'a> {
    pub(super) fn block(&'a self, whole: Whole<'a>) -> Rule<'a, Vec<Statement>> {
        let statement = recursive(|statement| {
            let statement = statement.boxed();
            let statements = self.limited(recovering(self, statement.clone(), STARTERS));
            let block = between("{", statements.clone(), "}");
            let atomic = statements.clone().delimited_by(
                maybe("[").then(maybe("[")).boxed(),
                fixed("]").then(fixed("]")).boxed(),
            );
            let nested = maybe("{").ignore_then(statements).then_ignore(fixed("}"));
            let kind = choice([
                self.declaration_statement(whole.clone()),
                transfer(whole.clone()),
                proof_step(whole.clone()),
                monitor(whole.clone()),
                lock(whole.clone(), block.clone()),
                conditional(whole.clone(), block.clone(), self.limited(statement)),
                repetition(whole.clone(), block),
                nested.map(StatementKind::Block).boxed(),
                atomic.map(|body| StatementKind::Lock { read: false, object: None, body }).boxed(),
                self.assignment(whole.clone()),
                wanting("a statement"),
            ]);
            self.spanned(kind.boxed()).map(|(kind, span)| Statement { kind, span }).boxed()
        });
        between("{", recovering(self, statement.boxed(), STARTERS), "}")
    }

    fn declaration_statement(&'a self, whole: Whole<'a>) -> Rule<'a, StatementKind> {
        let initial = maybe(":=").ignore_then(value(whole)).or_not();
        let parts = modifiers().then(self.bindings()).then(initial);
        parts
            .map(|((modifiers, names), value)| StatementKind::Declare(modifiers, names, value))
            .boxed()
    }

    fn assignment(&'a self, whole: Whole<'a>) -> Rule<'a, StatementKind> {
        let start = super::token("", |token| {
            token.kind == crate::lexer::TokenKind::Name || ["this", "("].contains(&token.text)
        });
        let target = start.rewind().ignore_then(self.suffixed(whole.clone()));
        let parts = target.then_ignore(fixed(":=")).then(value(whole));
        parts.map(|(target, value)| StatementKind::Assign(target, value)).boxed()
    }
}

fn conditional<'a>(
    whole: Whole<'a>,
    block: Rule<'a, Vec<Statement>>,
    statement: Rule<'a, Statement>,
) -> Rule<'a, StatementKind> {
    let single = maybe("{").not().ignore_then(statement).map(|statement| vec![statement]);
    let otherwise = or_empty(maybe("else").ignore_then(block.clone().or(single)).boxed());
    let parts = maybe("if").ignore_then(between("(", whole, ")")).then(block).then(otherwise);
    parts
        .map(|((condition, then), otherwise)| StatementKind::If(condition, then, otherwise))
        .boxed()
}

pub fn modifiers<'a>() -> Rule<'a, Modifiers> {
    let words = flag("ghost").then(one_of(&["var", "const"]));
    words.map(|(ghost, word)| Modifiers { ghost, constant: word == "const" }).boxed()
}

pub fn clauses<'a>(whole: Whole<'a>, words: &'static [&'static str]) -> Rule<'a, Vec<Clause>> {
    let changed = maybe("lockchange").ignore_then(list(whole.clone())).map(Clause::LockChange);
    let claim = one_of(words).then(whole).map(|(word, claim)| match word {
        "requires" => Clause::Requires(claim),
        "ensures" => Clause::Ensures(claim),
        _ => Clause::Invariant(claim),
    });
    claim.or(changed).then_ignore(semicolons()).repeated().collect().boxed()
}

fn value(whole: Whole<'_>) -> Rule<'_, Value> {
    let field = identifier().then_ignore(fixed(":=")).then(whole.clone()).boxed();
    let fields =
        or_empty(maybe("{").ignore_then(or_empty(list(field))).then_ignore(fixed("}")).boxed());
    let new = maybe("new").ignore_then(identifier()).then(fields).then(bounds(whole.clone()));
    let new = new.map(|((class, fields), bounds)| Value::New { class, fields, bounds });
    new.or(whole.map(Value::Expression)).boxed()
}

fn bounds(whole: Whole<'_>) -> Rule<'_, Bounds<Expression>> {
    let side = |word| maybe(word).ignore_then(list(whole.clone())).boxed();
    let both = choice((
        side("between").then(fixed("and").ignore_then(list(whole.clone()))).boxed(),
        side("below").then(or_empty(side("above"))).map(|(upper, lower)| (lower, upper)).boxed(),
        or_empty(side("above")).then(or_empty(side("below"))).boxed(),
    ));
    both.map(|(lower, upper)| Bounds { lower, upper }).boxed()
}

/// The statements that hand permissions to other code, or take them from it.
fn transfer(whole: Whole<'_>) -> Rule<'_, StatementKind> {
    let targets = or_empty(list(identifier()).then_ignore(maybe(":=")).boxed());
    let parts = one_of(&["call", "fork", "join", "receive"]).then(targets).then(whole.clone());
    let assigning = parts.map(|((word, targets), subject)| match word {
        "call" => StatementKind::Call(targets, subject),
        "fork" => StatementKind::Fork(targets, subject),
        "join" => StatementKind::Join(targets, subject),
        _ => StatementKind::Receive(targets, subject),
    });
    assigning.or(maybe("send").ignore_then(whole).map(StatementKind::Send)).boxed()
}

fn proof_step(whole: Whole<'_>) -> Rule<'_, StatementKind> {
    let parts = one_of(&["assert", "assume", "fold", "unfold"]).then(whole);
    let step = parts.map(|(word, claim)| match word {
        "assert" => StatementKind::Assert(claim),
        "assume" => StatementKind::Assume(claim),
        "fold" => StatementKind::Fold(claim),
        _ => StatementKind::Unfold(claim),
    });
    step.boxed()
}

fn monitor(whole: Whole<'_>) -> Rule<'_, StatementKind> {
    let locking = flag("rd").then(one_of(&["acquire", "release"])).map(|(read, word)| match word {
        "acquire" => MonitorOperation::Acquire { read },
        _ => MonitorOperation::Release { read },
    });
    let other =
        one_of(&["share", "unshare", "downgrade", "reorder", "free"]).map(|word| match word {
            "share" => MonitorOperation::Share,
            "unshare" => MonitorOperation::Unshare,
            "downgrade" => MonitorOperation::Downgrade,
            "reorder" => MonitorOperation::Reorder,
            _ => MonitorOperation::Free,
        });
    let parts = locking.or(other).then(whole.clone()).then(bounds(whole));
    parts
        .map(|((operation, object), bounds)| StatementKind::Monitor(operation, object, bounds))
        .boxed()
}

fn lock<'a>(whole: Whole<'a>, block: Rule<'a, Vec<Statement>>) -> Rule<'a, StatementKind> {
    let parts = flag("rd").then_ignore(maybe("lock")).then(between("(", whole, ")")).then(block);
    parts
        .map(|((read, object), body)| StatementKind::Lock { read, object: Some(object), body })
        .boxed()
}

fn repetition<'a>(whole: Whole<'a>, block: Rule<'a, Vec<Statement>>) -> Rule<'a, StatementKind> {
    let head = maybe("while").ignore_then(between("(", whole.clone(), ")"));
    let parts = head.then(clauses(whole, &["invariant"])).then(block);
    parts.map(|((condition, clauses), body)| StatementKind::While(condition, clauses, body)).boxed()
}
