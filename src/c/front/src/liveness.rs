use crate::{LocationId, Program, VariableId};

/// Which locals may still be read, at each location.
pub struct Liveness {
    live: Vec<Vec<VariableId>>,
}

impl Liveness {
    /// Walks back from each read, so it takes time in proportion to what it finds.
    pub fn of(program: &Program) -> Liveness {
        let mut reads = vec![Vec::new(); program.variables.len()];
        for edge in &program.edges {
            for expression in edge.action.expressions() {
                expression
                    .for_each_variable(&mut |variable| reads[variable.index()].push(edge.from));
            }
        }
        for function in &program.functions {
            function.result.inspect(|result| reads[result.index()].push(function.exit));
        }
        let mut live = vec![Vec::new(); program.locations.len()];
        for (variable, mut pending) in program.variable_ids().zip(reads) {
            while let Some(location) = pending.pop().filter(|_| program[variable].owner.is_some()) {
                if live[location.index()].last() != Some(&variable) {
                    live[location.index()].push(variable);
                    let incoming = program[location].incoming.iter().map(|&edge| &program[edge]);
                    pending.extend(
                        incoming
                            .filter(|edge| edge.action.target() != Some(variable))
                            .map(|edge| edge.from),
                    );
                }
            }
        }
        Liveness { live }
    }

    /// In ascending order. Globals are not listed.
    pub fn at(&self, location: LocationId) -> &[VariableId] {
        &self.live[location.index()]
    }

    /// For locals only.
    pub fn is_live(&self, location: LocationId, variable: VariableId) -> bool {
        self.at(location).binary_search(&variable).is_ok()
    }
}
