use chumsky::prelude::*;
use heaplight_source::limits;

use super::{Grammar, Mismatch, Rule, braced, list, parenthesised, quiet, semicolon};
use crate::lexer::Token;
use crate::syntax::{
    Binding, Block, Body, Clause, ClauseKind, Expression, Identifier, Kind, Macro, Statement,
    StatementKind,
};

/// What may follow `:=`.
enum Value {
    Expression(Expression),
    New(Option<Vec<Identifier>>),
}

impl<'a> Grammar<'a> {
    pub(super) fn block(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, Block> {
        recursive(|block| {
            let statement = self.statement(expression, &block.boxed());
            let recovered = statement.map(Some).recover_with(via_parser(self.skip_statement()));
            let statements = recovered.then_ignore(semicolon()).repeated().collect::<Vec<_>>();
            let statements = statements.map(|all| all.into_iter().flatten().collect());
            self.nested(braced(semicolon().ignore_then(statements).boxed()))
        })
        .boxed()
    }

    /// Skips to where the next statement of this block seems to start.
    fn skip_statement(&'a self) -> Rule<'a, Option<Statement>> {
        custom(move |input| {
            let start = input.cursor();
            let mut open_braces = 0;
            loop {
                let skipped: SimpleSpan = input.span_since(&start);
                let first = skipped.start == skipped.end;
                match input.peek() {
                    Some(Token::CloseBrace) if open_braces > 0 => open_braces -= 1,
                    Some(Token::OpenBrace) => open_braces += 1,
                    None
                    | Some(
                        Token::CloseBrace | Token::Method | Token::Function | Token::Predicate,
                    ) => {
                        return if first { Err(Mismatch::at(skipped.end)) } else { Ok(None) };
                    }
                    _ if !first && open_braces == 0 && self.starts_statement(skipped.end) => {
                        return Ok(None);
                    }
                    _ => {}
                }
                input.skip();
            }
        })
        .boxed()
    }

    fn starts_statement(&self, position: usize) -> bool {
        use Token::*;
        let start = matches!(
            self.tokens[position..],
            [Var | If | While | Goto | Label | Assert | Assume | Inhale | Exhale | Refute, ..]
                | [Fold | Unfold | Package | Apply, ..]
                | [Name, Assign, ..]
                | [Name, Dot, Name, Assign, ..]
        );
        start && self.starts_line(position)
    }

    fn statement(
        &'a self,
        expression: &Rule<'a, Expression>,
        block: &Rule<'a, Block>,
    ) -> Rule<'a, Statement> {
        let operand = || expression.clone();
        let keyword = select! {
            token @ (Token::Assert | Token::Assume | Token::Inhale | Token::Exhale | Token::Refute
                | Token::Fold | Token::Unfold | Token::Apply) => token
        };
        let command = keyword.then(operand());
        let clauses = self.clauses(expression);
        let loop_head =
            just(Token::While).ignore_then(parenthesised(operand())).then(clauses.clone());
        let package = just(Token::Package).ignore_then(operand()).then(block.clone().or_not());
        let all = self.bindings().delimited_by(just(Token::HavocAll), just(Token::Colons));
        let havoc = all.or(just(Token::Havoc).to(Vec::new())).then(operand());
        let label = just(Token::Label).ignore_then(self.identifier()).then(clauses);
        let kind = choice([
            command.map(|(token, operand)| StatementKind::Command(token, operand)).boxed(),
            self.declaration(expression),
            self.conditional(expression, block),
            loop_head
                .then(block.clone())
                .map(|((condition, clauses), body)| StatementKind::While(condition, clauses, body))
                .boxed(),
            package
                .map(|(wand, script)| StatementKind::Package(wand, script.unwrap_or_default()))
                .boxed(),
            havoc.map(|(variables, operand)| StatementKind::Havoc(variables, operand)).boxed(),
            label.map(|(name, clauses)| StatementKind::Label(name, clauses)).boxed(),
            just(Token::Goto).ignore_then(self.identifier()).map(StatementKind::Goto).boxed(),
            self.definition(expression, block).map(StatementKind::Define).boxed(),
            block.clone().map(StatementKind::Block).boxed(),
            self.assignment(expression),
        ]);
        let statement =
            kind.map_with(|kind, extra| Statement { kind, span: self.span(extra.span()) });
        self.annotation().repeated().ignore_then(statement).labelled("a statement").boxed()
    }

    fn value(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, Value> {
        let fields = just(Token::Star).to(None).or(list(self.identifier()).map(Some));
        let new = quiet(Token::New).ignore_then(parenthesised(fields.boxed())).map(Value::New);
        just(Token::Assign).ignore_then(new.or(expression.clone().map(Value::Expression))).boxed()
    }

    fn declaration(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, StatementKind> {
        let declaration =
            just(Token::Var).ignore_then(self.bindings()).then(self.value(expression).or_not());
        declaration
            .validate(|(variables, value), extra, errors| {
                let target = |variable: &Binding| {
                    Expression::new(
                        Kind::Variable(variable.name.clone()),
                        vec![],
                        variable.name.span,
                    )
                };
                let initial = value.and_then(|value| {
                    let kind = assign(variables.iter().map(target).collect(), value, extra.span());
                    let kind = kind.map_err(|error| errors.emit(error)).ok()?;
                    Some(Statement { kind, span: self.span(extra.span()) })
                });
                StatementKind::Declare(variables, initial.into_iter().collect())
            })
            .boxed()
    }

    fn assignment(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, StatementKind> {
        let targets = expression.clone().separated_by(quiet(Token::Comma)).at_least(1).collect();
        let assignment = targets.then(self.value(expression).or_not());
        assignment
            .validate(|(mut targets, value): (Vec<_>, _), extra, errors| {
                let at: SimpleSpan = extra.span();
                let kind = match (value, &targets[..]) {
                    (Some(value), _) => assign(targets, value, at),
                    (None, [Expression { kind: Kind::Call { .. } | Kind::Variable(_), .. }]) => {
                        Ok(StatementKind::Assign(Vec::new(), targets.remove(0)))
                    }
                    (None, _) if self.tokens.get(at.end) == Some(&Token::LoneEqual) => {
                        Err(Mismatch::at(at.end))
                    }
                    (None, _) => Err(Mismatch::wanting("a statement", at)),
                };
                kind.map_err(|error| errors.emit(error)).unwrap_or(StatementKind::Block(Vec::new()))
            })
            .boxed()
    }

    fn conditional(
        &'a self,
        expression: &Rule<'a, Expression>,
        block: &Rule<'a, Block>,
    ) -> Rule<'a, StatementKind> {
        let arm = |keyword| {
            let arm =
                quiet(keyword).ignore_then(parenthesised(expression.clone())).then(block.clone());
            arm.map_with(|arm, extra| (arm, self.span(extra.span()))).boxed()
        };
        let others = arm(Token::ElseIf).repeated().collect::<Vec<_>>();
        let last = quiet(Token::Else).ignore_then(block.clone()).or_not();
        let whole = arm(Token::If).then(others).then(last);
        whole
            .map_with(|((((condition, then), _), mut others), last), extra| {
                let at: SimpleSpan = extra.span();
                if self.depth.get() + others.len() > limits::NESTING {
                    self.too_deep.set(Some(at.start));
                    others.clear();
                }
                let end = self.span(at).end;
                let nest = |otherwise, ((condition, then), span)| {
                    let kind = StatementKind::If(condition, then, otherwise);
                    vec![Statement { kind, span: heaplight_source::Span { end, ..span } }]
                };
                StatementKind::If(
                    condition,
                    then,
                    others.into_iter().rfold(last.unwrap_or_default(), nest),
                )
            })
            .boxed()
    }

    pub(super) fn definition(
        &'a self,
        expression: &Rule<'a, Expression>,
        block: &Rule<'a, Block>,
    ) -> Rule<'a, Macro> {
        let body =
            block.clone().map(Body::Block).or(expression.clone().map(Body::Expression)).boxed();
        // In `define A (x)`, the parentheses are the body unless a body follows them.
        let parameters = parenthesised(list(self.identifier())).map(Some);
        let rest = parameters.then(body.clone()).or(body.map(|body| (None, body)));
        let definition = just(Token::Define).ignore_then(self.identifier()).then(rest);
        definition.map(|(name, (parameters, body))| Macro { name, parameters, body }).boxed()
    }

    /// Any clauses: the checker says which of them are out of place.
    pub(super) fn clauses(&'a self, expression: &Rule<'a, Expression>) -> Rule<'a, Vec<Clause>> {
        let keyword = select! {
            Token::Requires => ClauseKind::Requires,
            Token::Ensures => ClauseKind::Ensures,
            Token::Invariant => ClauseKind::Invariant,
        };
        let plain = keyword.then(expression.clone()).map(|(kind, it)| ((kind, vec![it]), None));
        let measure = self.word("_").to((ClauseKind::AssumedToEnd, Vec::new()));
        let measure = measure.or(list(expression.clone()).map(|all| (ClauseKind::Decreases, all)));
        let measure = measure.then(quiet(Token::If).ignore_then(expression.clone()).or_not());
        let star = quiet(Token::Star).to(((ClauseKind::MayNotEnd, Vec::new()), None));
        let clause = plain.or(quiet(Token::Decreases).ignore_then(star.or(measure.boxed())));
        let clause = clause.map_with(|((kind, operands), condition), extra| Clause {
            kind,
            operands,
            condition,
            span: self.span(extra.span()),
        });
        clause.then_ignore(semicolon()).repeated().collect().boxed()
    }
}

fn assign(
    mut targets: Vec<Expression>,
    value: Value,
    at: SimpleSpan,
) -> Result<StatementKind, Mismatch> {
    match value {
        Value::Expression(value) => {
            Ok(StatementKind::Assign(targets.into_boxed_slice().into(), value))
        }
        Value::New(fields) if targets.len() == 1 => {
            Ok(StatementKind::New(targets.remove(0), fields))
        }
        Value::New(_) => Err(Mismatch::wanting("a single target for `new`", at)),
    }
}
