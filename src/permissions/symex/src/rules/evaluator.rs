//! The judgements call each other: an assertion has expressions, and an expression can unfold a
//! predicate. The other rules know `eval` only by this signature, so no file imports in a circle.

use std::rc::Rc;

use heaplight_ivl::{Expression, Variable};
use heaplight_logic::Term;

use crate::halt::Run;
use crate::path::scope::Scope;

pub trait Evaluator {
    fn eval(&mut self, scope: &Scope, expression: &Expression) -> Run<Term>;

    fn eval_all(&mut self, scope: &Scope, expressions: &[Expression]) -> Run<Rc<[Term]>> {
        expressions.iter().map(|expression| self.eval(scope, expression)).collect()
    }

    /// The scope for the body of `let variable == value in …`.
    fn bind(&mut self, scope: &Scope, variable: &Variable, value: &Expression) -> Run<Scope> {
        let value = self.eval(scope, value)?;
        Ok(scope.binding(std::slice::from_ref(variable), &[value]))
    }
}
