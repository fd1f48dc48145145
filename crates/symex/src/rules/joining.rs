//! Running both arms of an `if` on one path, one after the other, each under its condition.

use heaplight_ivl::{Expression, Part, Statement, StatementKind};
use heaplight_semantics::{AttemptKind, Enclosure};

use crate::executor::{Executor, Run};
use crate::scope::Scope;

/// Separate paths are easier to follow, so `if`s are joined only where they would multiply past this.
const MOST_PATHS: u64 = 256;

/// Whether it is an `if` of the user's whose arms leave the shape of the heap to their contracts.
pub(super) fn is_plain_if(statement: &Statement) -> bool {
    use StatementKind::*;
    let is_plain = |part: Part| match part {
        Part::Statement(statement) => matches!(
            *statement.kind,
            Declare(_)
                | Assign(..)
                | Write(..)
                | Call { .. }
                | Inhale(_)
                | Exhale(_)
                | Assert(_)
                | If { .. }
                | Block(_)
                | Lowered(_)
        ),
        _ => true,
    };
    matches!(*statement.kind, If { .. })
        && statement.span.start < statement.span.end
        && Part::from(statement).descendants().all(is_plain)
}

/// A chain of `else if`s has a path for each, however long it is, so those are allowed for.
pub(super) fn has_too_many_paths(body: &[Statement]) -> bool {
    let mut branches = 0;
    paths(body, &mut branches) > MOST_PATHS + branches
}

/// The most paths that plain `if`s make in a block. They are counted in `branches`.
fn paths(block: &[Statement], branches: &mut u64) -> u64 {
    let through = |statement: &Statement| match &*statement.kind {
        StatementKind::If { then, otherwise, .. } if is_plain_if(statement) => {
            *branches += 1;
            paths(then, branches).saturating_add(paths(otherwise, branches))
        }
        StatementKind::If { then, otherwise, .. } => {
            paths(then, branches).max(paths(otherwise, branches))
        }
        StatementKind::While { body, .. } | StatementKind::Block(body) => paths(body, branches),
        StatementKind::Lowered(lowered) => paths(&lowered.body, branches),
        _ => 1,
    };
    block.iter().map(through).fold(1, u64::saturating_mul)
}

impl Executor {
    /// The statements have no loop, jump or `New`.
    pub(super) fn run_joined(&mut self, scope: &Scope, statements: &[Statement]) -> Run {
        statements.iter().try_for_each(|statement| match &*statement.kind {
            StatementKind::If { condition, then, otherwise } => {
                self.run_arms(scope, condition, [then, otherwise])
            }
            StatementKind::Block(body) => self.run_block(scope, body),
            StatementKind::Lowered(lowered) => {
                let enclosure = Enclosure::default().enter(lowered, statement.span);
                self.run_joined(&scope.enclosed(&enclosure), &lowered.body)?;
                self.conclude(scope, statement);
                Ok(())
            }
            _ => self.run_statement(scope, statement),
        })
    }

    fn run_arms(&mut self, scope: &Scope, condition: &Expression, arms: [&[Statement]; 2]) -> Run {
        let terms = self.terms.clone();
        let test = self.current(scope).attempting(AttemptKind::If.at(condition.span));
        let (value, side) = self.choose(&test.deeper(), condition, false)?;
        self.record(&scope.at(condition.span), "join", |this| {
            let condition = this.quote(condition.span);
            match side {
                Some(side) => format!("`{condition}` is {side} here, so only one arm runs."),
                None => format!(
                    "Both arms run on this one path. What each does counts only where \
                     `{condition}` chooses it."
                ),
            }
        });
        if let Some(side) = side {
            return self.run_block(scope, arms[usize::from(!side)]);
        }
        for (arm, guard) in arms.into_iter().zip([value, terms.not(value)]) {
            let old = self.state.old.clone();
            self.run_block(&scope.assuming(&terms, guard), arm)?;
            self.state.old = old;
        }
        Ok(())
    }

    fn run_block(&mut self, scope: &Scope, block: &[Statement]) -> Run {
        self.run_joined(scope, block)?;
        Statement::declared(block).iter().for_each(|it| self.state.store.remove(&it.name));
        Ok(())
    }
}
