//! The method that checks a function's termination. It walks the function's text, and visits each
//! call with what is known where that call is evaluated.

use heaplight_ivl::{self as ivl, At, StatementKind as Target};

use super::Lowering;
use super::termination::{Call, Measure, measure_clause};
use crate::calls::Recursion;
use crate::lexer::Token;
use crate::syntax::*;

struct Walk<'a, 'b> {
    lowering: &'b mut Lowering<'a>,
    measure: Measure,
    function: usize,
    recursion: &'b Recursion,
}

type Statements = Vec<ivl::Statement>;

impl Lowering<'_> {
    pub(super) fn termination_check(
        &mut self,
        index: usize,
        recursion: &Recursion,
    ) -> Option<ivl::Method> {
        let function = &self.source.functions[index];
        let clause = measure_clause(&function.clauses)?;
        let clauses = |kind| assertions(&function.clauses, kind).collect::<Vec<_>>();
        let (before, after) = (clauses(ClauseKind::Requires), clauses(ClauseKind::Ensures));
        let at = At(clause.span);
        self.temporaries = 0;
        self.only_reading = true;

        let mut saving = Vec::new();
        let measure =
            self.save_measure(&Clause { operands: Vec::new(), ..clause.clone() }, &mut saving);
        let mut walk = Walk { lowering: self, measure, function: index, recursion };
        let checks = walk.in_turn(&before);
        let mut body = walk.aside(|_| saving, checks, at);

        let mut entry: Statements = before.iter().map(|it| walk.inhale(it)).collect();
        walk.measure = walk.lowering.save_measure(clause, &mut entry);
        let mut checks = function.body.expression().map_or(Vec::new(), |value| walk.checks(value));
        let result = at.silently(vec![
            at.statement(Target::Declare(walk.lowering.variable(&function.results[0]))),
        ]);
        let in_postconditions = walk.in_turn(&after);
        checks.extend(walk.aside(|_| vec![result], in_postconditions, at));
        if !checks.is_empty() {
            body.extend(entry.into_iter().chain(checks));
        }

        self.only_reading = false;
        (!body.is_empty()).then(|| ivl::Method {
            name: function.name.name.clone(),
            span: function.span,
            parameters: self.variables(&function.parameters),
            results: Vec::new(),
            preconditions: Vec::new(),
            postconditions: Vec::new(),
            body: Some(body),
        })
    }
}

impl Walk<'_, '_> {
    fn inhale(&mut self, assertion: &Expression) -> ivl::Statement {
        let at = At(assertion.span);
        at.unchecked(vec![at.statement(Target::Inhale(self.lowering.assertion(assertion)))])
    }

    /// Runs the checks after a setup, on a path of their own that ends with them.
    fn aside(
        &mut self,
        setup: impl FnOnce(&mut Self) -> Statements,
        checks: Statements,
        at: At,
    ) -> Statements {
        if checks.is_empty() {
            return checks;
        }
        let at = at.hidden();
        let choice = self.lowering.temporary("choice", ivl::Type::Bool);
        let end = at.statement(Target::Inhale(at.boolean(false).into()));
        let then = setup(self).into_iter().chain(checks).chain([end]).collect();
        let branch = Target::If { condition: at.variable(&choice), then, otherwise: Vec::new() };
        vec![at.statement(Target::Declare(choice)), at.statement(branch)]
    }

    /// Checks each assertion, knowing the earlier ones.
    fn in_turn(&mut self, assertions: &[&Expression]) -> Statements {
        let (mut out, mut known) = (Vec::new(), 0);
        for (index, assertion) in assertions.iter().enumerate() {
            let checks = self.checks(assertion);
            if !checks.is_empty() {
                out.extend(assertions[known..index].iter().map(|earlier| self.inhale(earlier)));
                out.extend(checks);
                known = index;
            }
        }
        out
    }

    /// Checks `part` where the condition has this value.
    fn given(&mut self, condition: &Expression, value: bool, part: &Expression) -> Statements {
        let (at, checks) = (At(condition.span), self.checks(part));
        let assume = |this: &mut Self| {
            if value {
                return vec![this.inhale(condition)];
            }
            let negation = at.not(this.lowering.expression(condition));
            vec![at.unchecked(vec![at.statement(Target::Inhale(negation.into()))])]
        };
        self.aside(assume, checks, at)
    }

    fn checks(&mut self, expression: &Expression) -> Statements {
        let at = At(expression.span);
        match (&expression.kind, &expression.operands[..]) {
            (Kind::Binary(Token::And | Token::Implies), [left, right]) => {
                [self.checks(left), self.given(left, true, right)].concat()
            }
            (Kind::Binary(Token::Or), [left, right]) => {
                [self.checks(left), self.given(left, false, right)].concat()
            }
            (Kind::Conditional, [condition, then, otherwise]) => [
                self.checks(condition),
                self.given(condition, true, then),
                self.given(condition, false, otherwise),
            ]
            .concat(),
            (Kind::Let(name), [value, body]) => {
                let (first, checks) = (self.checks(value), self.checks(body));
                let bind = |this: &mut Self| {
                    let (variable, value) = this.lowering.let_binding(name, value);
                    vec![at.unchecked(at.define(&variable, value).into())]
                };
                [first, self.aside(bind, checks, at)].concat()
            }
            (Kind::Quantifier { variables, .. } | Kind::ForPermission(variables), [.., body]) => {
                let checks = self.checks(body);
                let declare = |variable| at.hidden().statement(Target::Declare(variable));
                self.aside(
                    |this| this.lowering.variables(variables).into_iter().map(declare).collect(),
                    checks,
                    at,
                )
            }
            (Kind::Unfolding, [access, body]) => {
                let (first, checks) = (self.checks(access), self.checks(body));
                let unfold = |this: &mut Self| vec![at.unchecked(this.lowering.unfold(access, at))];
                [first, self.aside(unfold, checks, at)].concat()
            }
            (kind, operands) => {
                let mut out: Statements =
                    operands.iter().flat_map(|operand| self.checks(operand)).collect();
                if let Kind::Function { id, .. } = kind {
                    let callee = &self.lowering.source.functions[id.0];
                    let recursive = self.recursion.is_mutual(self.function, id.0);
                    self.lowering.check_call(
                        &self.measure,
                        Call { callee, arguments: operands, recursive, at },
                        &mut out,
                    );
                }
                out
            }
        }
    }
}
