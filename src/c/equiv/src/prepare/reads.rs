//! Moves a read of a shared variable into the branches that use it, and drops it from the others.
//! No thread can tell: a read neither blocks nor changes memory, and it passes only private steps.

use heaplight_c::*;

use crate::Set;

/// How many private steps a read may pass.
const FARTHEST: u32 = 12;

/// Makes `tmp = shared; local = tmp` one edge, so that the read can be seen to be dead.
pub fn read_directly(program: &mut Program) {
    let liveness = Liveness::of(program);
    for read in program.edge_ids() {
        let Edge { to, ref action, .. } = program[read];
        if let (Action::Assign { target: held, .. }, &[copy], [_]) =
            (action, &program[to].outgoing[..], &program[to].incoming[..])
            && let Action::Assign { target, ref value } = program[copy].action
            && *value == program.read(*held)
            && program[*held].is_temporary
            && program[*held].owner.is_some()
            && program[target].owner.is_some()
            && !liveness.is_live(program[copy].to, *held)
        {
            *program[read].action.target_mut().expect("it assigns") = target;
            program[copy].action = Action::Skip;
        }
    }
}

pub fn drop_dead_reads(program: &mut Program, liveness: &Liveness, shared: &Set<VariableId>) {
    let before = program.clone();
    let mover = Mover { program: &before, liveness, shared };
    // Later reads go first, so that one which lands on the same edge ends up in front of them.
    for edge in before.edge_ids().rev() {
        let Action::Assign { target, value } = &before[edge].action else { continue };
        let is_read = matches!(value.kind, ExpressionKind::Variable(it) if shared.contains(&it));
        if is_read
            && before[*target].owner.is_some()
            && let Some(places) = mover.places(edge, *target, FARTHEST)
        {
            program[edge].action = Action::Skip;
            for place in places {
                let moved = program.insert_after(place, before[edge].action.clone());
                program[moved].span = before[edge].span;
            }
        }
    }
}

struct Mover<'a> {
    program: &'a Program,
    liveness: &'a Liveness,
    shared: &'a Set<VariableId>,
}

impl Mover<'_> {
    /// The edges after which the read is needed; none if no path from `edge` can do without it.
    fn places(&self, edge: EdgeId, target: VariableId, reach: u32) -> Option<Vec<EdgeId>> {
        let at = self.program[edge].to;
        if !self.liveness.is_live(at, target) {
            return Some(Vec::new());
        }
        let Location { incoming, outgoing, .. } = &self.program[at];
        if reach == 0
            || incoming.len() > 1
            || !outgoing.iter().all(|&next| self.is_private(&self.program[next].action, target))
        {
            return None;
        }
        let branches: Vec<_> =
            outgoing.iter().map(|&next| self.places(next, target, reach - 1).ok_or(next)).collect();
        branches.iter().any(Result::is_ok).then(|| {
            branches
                .into_iter()
                .flat_map(|branch| branch.unwrap_or_else(|next| vec![next]))
                .collect()
        })
    }

    fn is_private(&self, action: &Action, target: VariableId) -> bool {
        let mut variables = Vec::from_iter(action.target());
        for expression in action.expressions() {
            expression.for_each_variable(&mut |variable| variables.push(variable));
        }
        matches!(
            action,
            Action::Assume { .. }
                | Action::Assign { .. }
                | Action::Input { source: InputSource::Uninitialised, .. }
        ) && !action.expressions().into_iter().any(Expression::reads_memory)
            && variables
                .iter()
                .all(|&variable| variable != target && !self.shared.contains(&variable))
    }
}
