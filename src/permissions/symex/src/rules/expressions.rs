//! Evaluates expressions. It never forks: an operand that matters only sometimes gets a guard.

use std::rc::Rc;

use heaplight_ivl::{Expression, ExpressionKind, Location, Moment, Operator, Variable};
use heaplight_logic::{Rational, Term};
use heaplight_semantics::Reason;

use crate::executor::{Executor, Run};
use crate::heap::Claim;
use crate::prove::Obligation;
use crate::scope::Scope;

impl Executor {
    pub fn evaluate(&mut self, scope: &Scope, expression: &Expression) -> Run<Term> {
        use ExpressionKind::*;
        match &*expression.kind {
            Bool(value) => Ok((*value).into()),
            Number(value) => Ok(self
                .terms
                .number(Rational::from_integer(value.clone()), self.pure().sort(&expression.ty))),
            Null => Ok(self.pure().null()),
            Wildcard => Ok(self.wildcard(scope)),
            Variable(variable) => Ok(self.look_up(scope, variable)),
            Operation(operator, operands) => {
                self.evaluate_operation(scope, *operator, operands, expression)
            }
            Read(location) => self.evaluate_read(scope, location, scope.checks),
            Permission(location) => {
                let arguments = self.evaluate_all(scope, &location.arguments)?;
                self.amount_held(scope, location.resource, arguments)
            }
            Apply { function, arguments, reveal } => {
                self.apply_function(scope, *function, arguments, *reveal, expression.span)
            }
            ApplyDomain(function, arguments) => {
                let arguments = self.evaluate_all(scope, arguments)?;
                Ok(self.pure().apply_domain(&self.shared.program, *function, &arguments))
            }
            Old(moment, body) => self.evaluate_old(scope, moment, body, expression),
            Let { variable, value, body } => {
                let scope = self.let_scope(scope, variable, value)?;
                self.evaluate(&scope, body)
            }
            Quantifier(quantifier) => {
                self.evaluate_quantifier(scope, quantifier, |_, _, _, _| Ok(()))
            }
            ForPermission { variables, pattern, body } => {
                self.for_each_permission(scope, variables, pattern, body)
            }
            Unfolding(access, body) => self.unfolding(scope, access, body),
            Applying(wand, body) => self.applying(scope, wand, body),
            Asserting(assertion, body) => {
                if scope.checks {
                    self.in_heap(scope, self.readable(scope), |this, scope| {
                        this.exhale(scope, assertion)
                    })?;
                }
                self.evaluate(scope, body)
            }
            InhaleExhale(inhaled, exhaled) => {
                self.evaluate(scope, if scope.is_exhaled { exhaled } else { inhaled })
            }
        }
    }

    pub fn evaluate_all(&mut self, scope: &Scope, expressions: &[Expression]) -> Run<Rc<[Term]>> {
        expressions.iter().map(|expression| self.evaluate(scope, expression)).collect()
    }

    pub fn let_scope(
        &mut self,
        scope: &Scope,
        variable: &Variable,
        value: &Expression,
    ) -> Run<Scope> {
        let value = self.evaluate(scope, value)?;
        Ok(scope.binding(std::slice::from_ref(variable), &[value]))
    }

    pub fn evaluate_read(&mut self, scope: &Scope, location: &Location, checks: bool) -> Run<Term> {
        let claim = Claim::single(
            location.resource,
            self.evaluate_all(scope, &location.arguments)?,
            self.terms.real(1),
        );
        self.read(scope, &self.readable(scope), &claim, checks.then_some(location.span))
    }

    /// A variable whose declaration was jumped over has an arbitrary value.
    fn look_up(&self, scope: &Scope, variable: &Variable) -> Term {
        let sort = self.pure().sort(&variable.ty);
        let value = scope.store.get(&variable.name).filter(|&value| self.terms[value].sort == sort);
        value.unwrap_or_else(|| self.terms.constant(&format!("{}#undeclared", variable.name), sort))
    }

    fn evaluate_old(
        &mut self,
        scope: &Scope,
        moment: &Moment,
        body: &Expression,
        whole: &Expression,
    ) -> Run<Term> {
        match scope.old.get(moment) {
            Some(heap) => {
                self.in_heap(scope, heap.clone(), |this, scope| this.evaluate(scope, body))
            }
            None if *moment == Moment::Entry => self.evaluate(scope, body),
            None => {
                if scope.checks {
                    self.insist(
                        scope,
                        Obligation::new(Term::FALSE, Reason::LabelNotReached, whole.span),
                    )?;
                }
                Ok(self.fresh(scope, "old", self.pure().sort(&whole.ty)))
            }
        }
    }

    fn evaluate_operation(
        &mut self,
        scope: &Scope,
        operator: Operator,
        operands: &[Expression],
        whole: &Expression,
    ) -> Run<Term> {
        let values = match operator {
            Operator::And | Operator::Or | Operator::Implies => {
                return self.evaluate_connective(scope, operator, operands);
            }
            Operator::Conditional => return self.evaluate_conditional(scope, operands),
            _ => self.evaluate_all(scope, operands)?,
        };
        if scope.checks {
            for demand in self.pure().demands(operator, &values) {
                self.demand(
                    scope,
                    Obligation::new(demand.condition, demand.reason, operands[1].span),
                )?;
            }
        }
        Ok(self.look_into_literal(scope, self.pure().operation(operator, &values, &whole.ty)))
    }

    fn evaluate_connective(
        &mut self,
        scope: &Scope,
        operator: Operator,
        operands: &[Expression],
    ) -> Run<Term> {
        let terms = self.terms.clone();
        let (mut scope, mut values) = (scope.clone(), Vec::new());
        for (index, operand) in operands.iter().enumerate() {
            let value = self.evaluate(&scope, operand)?;
            values.push(value);
            if index + 1 < operands.len() {
                let goes_on = if operator == Operator::Or { terms.not(value) } else { value };
                if self.truth(&scope, goes_on)? == Some(false) {
                    return Ok((operator != Operator::And).into());
                }
                scope = scope.assuming(&terms, goes_on);
            }
        }
        Ok(self.pure().operation(operator, &values, &heaplight_ivl::Type::Bool))
    }

    fn evaluate_conditional(&mut self, scope: &Scope, operands: &[Expression]) -> Run<Term> {
        let terms = self.terms.clone();
        let condition = self.evaluate(scope, &operands[0])?;
        if let Some(side) = self.truth(scope, condition)? {
            return self.evaluate(scope, &operands[if side { 1 } else { 2 }]);
        }
        let then = self.evaluate(&scope.assuming(&terms, condition), &operands[1])?;
        let otherwise =
            self.evaluate(&scope.assuming(&terms, terms.not(condition)), &operands[2])?;
        Ok(terms.ite(condition, then, otherwise))
    }
}
