//! Joins two symbolic states into one, whose values are choices between theirs.

use std::rc::Rc;

use heaplight_c::VariableId;
use heaplight_logic::Term;
use heaplight_solver::bits::value_of;

use super::executor::CHUNK;
use super::{Context, Executor, Symbolic};

impl Executor {
    /// One state for the runs of two, of which no run is in both. Variables that do not matter
    /// keep their values in the first.
    pub fn merge(
        &mut self,
        context: &dyn Context,
        [first, second]: [&Symbolic; 2],
        matters: &dyn Fn(VariableId) -> bool,
    ) -> Symbolic {
        let (guard, test) = self.merge_guards([first.guard, second.guard]);
        self.work += 60 + 2 * first.bytes.len();
        let next = context.allocator().next;
        let next_numbers = [first, second].map(|state| value_of(&self.terms, state.get(next)?));
        let unused = match (&self.allocations, next_numbers) {
            (Some(_), [Some(first), Some(second)]) => Some([first, second]),
            _ => None,
        };
        let mut merged = Symbolic {
            guard,
            variables: first.variables.clone(),
            bytes: self.bytes.choose(test, [&first.bytes, &second.bytes], unused),
            headers: self.headers.choose(test, [&first.headers, &second.headers], unused),
        };
        for index in 0..first.variables.len().max(second.variables.len()) {
            let chunk = |state: &Symbolic| Some(Rc::as_ptr(state.variables.get(index)?.as_ref()?));
            if chunk(first) == chunk(second) {
                continue;
            }
            for variable in (index * CHUNK..(index + 1) * CHUNK).map(|id| VariableId(id as u32)) {
                if first.get(variable) != second.get(variable) && matters(variable) {
                    let arms =
                        [first, second].map(|arm| self.variable(context.program(), arm, variable));
                    merged.set(variable, self.terms.ite(test, arms[0], arms[1]));
                    self.work += 10;
                }
            }
            self.work += 8;
        }
        if let Some([first, second]) = unused {
            merged.set(next, context.program().pointer.term(&self.terms, first.max(second)));
        }
        merged
    }

    /// The guard of both, and a test that holds in the runs of the first and fails in the others.
    fn merge_guards(&mut self, mut guards: [Term; 2]) -> (Term, Term) {
        let terms = &self.terms;
        let mut own = [Vec::new(), Vec::new()];
        while guards[0] != guards[1] {
            let newer = usize::from(guards[1] > guards[0]);
            own[newer].push(terms[guards[newer]].arguments[1]);
            guards[newer] = terms[guards[newer]].arguments[0];
        }
        self.work += 3 * (own[0].len() + own[1].len()) as u64;
        let [first, second] = own.each_ref().map(|own| terms.all(own.iter().rev().copied()));
        let guard = self.extend(guards[0], terms.or(first, second));
        // The branch at which the two parted tells them apart, if that is what they start with.
        match (own[0].last(), own[1].last()) {
            (Some(&left), Some(&right)) if left == terms.not(right) => (guard, left),
            _ => (guard, first),
        }
    }
}
