//! Moves a read of a shared variable into the branches that use it, and drops it from the others.
//! No thread can tell: a read neither blocks nor changes memory, and it passes only private steps.

use heaplight_c::*;

/// How many private steps a read may pass.
const FARTHEST: u32 = 12;

pub fn drop_dead_reads(program: &mut Program, liveness: &Liveness, is_shared: &[bool]) {
    let before = program.clone();
    let mover = Mover { program: &before, liveness, is_shared };
    // Later reads go first, so that one which lands on the same edge ends up in front of them.
    for edge in before.edge_ids().rev() {
        let Action::Assign { target, value } = &before[edge].action else { continue };
        let is_read =
            matches!(value.kind, ExpressionKind::Variable(source) if is_shared[source.index()]);
        if let Some(places) = mover
            .places(edge, *target, FARTHEST)
            .filter(|_| is_read && before[*target].owner.is_some())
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
    is_shared: &'a [bool],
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
        action.expressions().into_iter().for_each(|expression| {
            expression.for_each_variable(&mut |variable| variables.push(variable))
        });
        matches!(
            action,
            Action::Assume { .. }
                | Action::Assign { .. }
                | Action::Input { source: InputSource::Uninitialised, .. }
        ) && !action.expressions().into_iter().any(Expression::reads_memory)
            && variables
                .iter()
                .all(|&variable| variable != target && !self.is_shared[variable.index()])
    }
}
