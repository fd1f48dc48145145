//! Where paths would multiply, the two arms of an `if` are run to its end and joined there.

use heaplight_ivl::{Expression, Part, Statement, StatementKind};
use heaplight_semantics::{AttemptKind, Enclosure};

use crate::executor::{Executor, Halt, Run};
use crate::join::Arm;
use crate::record::Role;
use crate::scope::Scope;

/// Separate paths are easier to follow and to prove, so up to this many are kept apart.
const MOST_PATHS: u64 = 1024;

/// Whether it is an `if` of the user's, with no loop, label or ghost operation in it.
pub(super) fn is_plain_if(statement: &Statement) -> bool {
    use StatementKind::*;
    let is_plain = |part: Part| match part {
        Part::Statement(statement) => match *statement.kind {
            Declare(_) | Assign(..) | Write(..) | New(..) | Call { .. } => true,
            Inhale(_) | Exhale(_) | Assert(_) | If { .. } | Block(_) | Lowered(_) => true,
            While { .. } | Label { .. } | Goto(_) | Refute(_) | Havoc { .. } => false,
            Fold(_) | Unfold(_) | Package(..) | Apply(_) => false,
        },
        _ => true,
    };
    matches!(*statement.kind, If { .. })
        && statement.span.start < statement.span.end
        && Part::from(statement).descendants().all(is_plain)
}

/// A chain of `else if`s has a path for each, however long it is, so those are allowed for.
pub(crate) fn has_too_many_paths(body: &[Statement]) -> bool {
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
    /// Runs a plain `if`, or a statement inside one, and ends on a single path.
    pub(super) fn run_joined(&mut self, scope: &Scope, statement: &Statement) -> Run {
        let scope = &Scope { may_fork: false, ..scope.clone() };
        self.work_on(statement.span);
        match &*statement.kind {
            StatementKind::If { condition, then, otherwise } => {
                self.run_arms(scope, condition, [then, otherwise])
            }
            StatementKind::Block(body) => self.run_block(scope, body),
            StatementKind::Lowered(lowered) => {
                let inside = scope.enclosed(&Enclosure::default().enter(lowered, statement.span));
                lowered.body.iter().try_for_each(|it| self.run_joined(&inside, it))?;
                self.conclude(scope, statement);
                Ok(())
            }
            _ => self.run_statement(scope, statement),
        }
    }

    fn run_block(&mut self, scope: &Scope, block: &[Statement]) -> Run {
        block.iter().try_for_each(|statement| self.run_joined(scope, statement))?;
        Statement::declared(block).iter().for_each(|it| self.state.store.remove(&it.name));
        Ok(())
    }

    fn run_arms(&mut self, scope: &Scope, test: &Expression, blocks: [&[Statement]; 2]) -> Run {
        let testing = self.current(scope).attempting(AttemptKind::If.at(test.span));
        let condition = self.evaluate(&testing.deeper(), test)?;
        self.mention(&testing, condition);
        if self.truth(scope, condition)?.is_some() {
            let side = self.branch(scope, condition, test.span)?;
            return self.run_block(scope, blocks[usize::from(!side)]);
        }
        let (before, last_step, shown) =
            (self.state.clone(), self.recorder.last, scope.at(test.span));
        let mut arms = Vec::new();
        for (block, side) in blocks.into_iter().zip([true, false]) {
            let literal = self.enter_side(&shown, condition, side, true)?;
            match self.run_block(scope, block) {
                Ok(()) => {
                    let sentence = "This arm ends here, and waits to be joined.";
                    self.record_as(&shown.deeper(), "wait", |_| (Role::End, sentence.into()));
                    arms.push(Arm { literal, state: self.state.clone() });
                }
                Err(Halt::Stuck) => {}
                Err(halt) => return Err(halt),
            }
            self.state.go_back_to(&before);
            self.recorder.last = last_step;
        }
        self.join(&shown, arms)?;
        self.record(&shown, "join", |_| {
            "The arms are joined into one path. What only one of them knows or holds is kept \
             under its condition."
                .into()
        });
        Ok(())
    }
}
