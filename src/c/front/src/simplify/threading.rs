//! Jump threading for null pointers. After `p = malloc(n)`, the run in which it failed and the run
//! in which it succeeded meet, only to part again at `if (p == NULL)`. Here the first goes straight
//! to its side of that branch, so that no prover has to merge a state with the block and one without.

use std::collections::BTreeSet;

use crate::*;

/// How far the branch may be.
const MOST_EDGES: usize = 12;

/// The variables that are known to be null.
struct Nulls(BTreeSet<VariableId>);

impl Environment for Nulls {
    fn variable(&mut self, variable: VariableId) -> Option<u64> {
        self.0.contains(&variable).then_some(0)
    }

    fn address(&mut self, _: ObjectId) -> Option<u64> {
        None
    }

    fn load(&mut self, _: u64, _: Scalar) -> Option<u64> {
        None
    }
}

/// The automata must be in order.
pub fn thread_null_pointers(program: &mut Program) {
    for edge in program.edge_ids() {
        if let Action::Assign { target, ref value } = program[edge].action
            && value.as_constant() == Some(0)
            && program[target].is_temporary
            && program[target].pointee_size.is_some()
        {
            thread(program, edge, Nulls([target].into()));
        }
    }
}

fn thread(program: &mut Program, start: EdgeId, mut nulls: Nulls) {
    let mut at = program[start].to;
    let mut assignments = Vec::new();
    // Behind the last branch that is decided: the location, and the assignments on the way.
    let mut shortcut = None;
    for _ in 0..MOST_EDGES {
        let outgoing = &program[at].outgoing;
        let Some(&edge) = outgoing.first().filter(|_| !program[at].is_loop_head) else { break };
        match &program[edge].action {
            Action::Assume { condition, .. }
                if let Some(truth) = condition.evaluate(&mut nulls) =>
            {
                at = program[outgoing[usize::from(truth == 0)]].to;
                shortcut = Some((at, assignments.len()));
            }
            Action::Assign { target, value }
                if program[*target].owner.is_some() && value.evaluate(&mut nulls) == Some(0) =>
            {
                nulls.0.insert(*target);
                assignments.push(edge);
                at = program[edge].to;
            }
            _ => break,
        }
    }
    let Some((end, count)) = shortcut else { return };
    program.redirect(start, end);
    for &original in assignments[..count].iter().rev() {
        let copy = program.insert_after(start, program[original].action.clone());
        program[copy].span = program[original].span;
    }
}
