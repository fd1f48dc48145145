//! What the page shows of a run, ready to draw.

mod automaton;
mod graph;
mod invariants;
mod refinement;
mod run;
mod step;
mod strategies;

pub use automaton::AutomatonView;
pub use graph::{GraphView, SeriesPoint};
pub use invariants::ResultView;
pub use refinement::{RefinementView, TypedView};
pub use run::RunView;
pub(crate) use run::{RunStep, describe_inputs};
pub use step::StepView;
pub use strategies::{Strategies, StrategyTable};

use heaplight_c::{Action, EdgeId, LocationId, Program};

use crate::Analysis;
use crate::cegar::Cube;
use crate::program::MoveKind;
use crate::values::{Tracked, Values};

fn location_name(location: LocationId) -> String {
    format!("ℓ{}", location.0)
}

fn move_text(program: &Program, edge: EdgeId, kind: MoveKind) -> String {
    match (&program[edge].action, kind) {
        (Action::Call { callee, .. }, MoveKind::Leave) => {
            format!("return from {}", program[*callee].name)
        }
        (Action::Assign { target, value }, _)
            if program[program[program[edge].from].function].result == Some(*target) =>
        {
            format!("return {}", program.show_expression(value))
        }
        (action, _) => program.show_action(action),
    }
}

fn item_name(program: &Program, item: Tracked) -> String {
    match item {
        Tracked::Variable(variable) => program[variable].name.to_string(),
        Tracked::Object(object) => program[object].name.to_string(),
        Tracked::Heap => "‹heap›".into(),
    }
}

/// `1 state`, `2 states`.
fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

impl Analysis {
    fn program(&self) -> &Program {
        &self.task.flow.program
    }

    /// What an abstract state knows, as C conditions.
    fn facts(&self, values: &Values, cube: &Cube) -> Vec<String> {
        const MOST_VALUES: usize = 24;
        let program = self.program();
        let known = values.entries().take(MOST_VALUES).map(|(place, value)| {
            let name = program.show_expression(&place.expression(program));
            format!("{name} == {}", run::show_value(program, place, value))
        });
        let literals = cube
            .iter()
            .map(|&literal| program.show_expression(&self.cegar.precision.literal(literal)));
        known.chain((values.len() > MOST_VALUES).then(|| "…".into())).chain(literals).collect()
    }
}
