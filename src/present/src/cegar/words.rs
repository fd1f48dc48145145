//! The names and phrases that all views of a run share.

use heaplight_c::{Action, EdgeId, LocationId, Program};
use heaplight_reach::cegar::Cegar;
use heaplight_reach::cegar::interpolation::formula::Formula;
use heaplight_reach::cegar::precision::Cube;
use heaplight_reach::program::MoveKind;
use heaplight_reach::replay::RunStep;
use heaplight_reach::session::Recording;
use heaplight_reach::values::{Place, Tracked, Values};
use heaplight_reach::{Analysis, Attempt, Event, Selection, Task};
use heaplight_trace::Trace;

/// A run, as people see it.
pub struct Views<'run> {
    pub(super) analysis: &'run Analysis,
    pub(super) task: &'run Task,
    pub(super) cegar: &'run Cegar,
    pub(super) recording: Option<&'run Recording>,
    pub(super) run: &'run [RunStep],
}

pub(super) fn location_name(location: LocationId) -> String {
    format!("ℓ{}", location.0)
}

pub(super) fn move_text(program: &Program, edge: EdgeId, kind: MoveKind) -> String {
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

pub(super) fn item_name(program: &Program, item: Tracked) -> String {
    match item {
        Tracked::Variable(variable) => program[variable].name.to_string(),
        Tracked::Object(object) => program[object].name.to_string(),
        Tracked::Heap => "‹heap›".into(),
    }
}

/// `2,147,483,647`.
pub(super) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 state`, `2 states`.
pub(super) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

pub(super) fn show_value(program: &Program, place: Place, value: u64) -> String {
    let is_pointer = place.is_pointer(program);
    match program.object_at(value).map(|object| &program[object]) {
        Some(object) if is_pointer && object.address == value => format!("&{}", object.name),
        Some(object) if is_pointer => format!("&{} + {}", object.name, value - object.address),
        _ if is_pointer && value != 0 => format!("{value:#x}"),
        _ => place.expression(program).scalar.number(value).to_string(),
    }
}

pub(super) fn show_formula(program: &Program, formula: &Formula) -> String {
    let body = formula.body();
    let names: Vec<&str> = formula.bound.iter().map(|&variable| &*program[variable].name).collect();
    match body.as_constant() {
        Some(value) => (value != 0).to_string(),
        None if names.is_empty() => program.show_expression(&body),
        None => format!("∀{}. {}", names.join(", "), program.show_expression(&body)),
    }
}

/// Why a strategy prefers its prefix.
pub(super) fn preference(strategy: Selection) -> &'static str {
    match strategy {
        Selection::None => "nothing is sliced: the path is interpolated as it is",
        Selection::Shortest => "it is the shortest",
        Selection::Longest => "it is the longest",
        Selection::DomainBest => "it has the best domain-type score",
        Selection::DomainWorst => "it has the worst domain-type score",
        Selection::Narrow => "its interpolants matter at the fewest positions",
        Selection::Wide => "its interpolants matter at the most positions",
        Selection::Shallow => "its interpolants start nearest to the root",
        Selection::Deep => "its interpolants start furthest from the root",
        Selection::Random => "it was drawn by lot",
    }
}

impl<'run> Views<'run> {
    pub fn of(analysis: &'run Analysis) -> Views<'run> {
        Views {
            analysis,
            task: &analysis.attempts[0].portfolio.task,
            cegar: &analysis.attempts[0].portfolio.cegar,
            recording: analysis.recording(),
            run: &analysis.run,
        }
    }

    /// The same run, with the program and the graph of another attempt.
    pub(super) fn at(&self, attempt: &'run Attempt) -> Views<'run> {
        Views { task: &attempt.portfolio.task, cegar: &attempt.portfolio.cegar, ..*self }
    }

    /// The steps so far, if they are recorded.
    pub fn trace(&self) -> Option<&'run Trace<Event>> {
        Some(&self.recording?.trace)
    }

    pub(super) fn program(&self) -> &Program {
        &self.task.flow.program
    }

    /// What an abstract state knows, as C conditions.
    pub(super) fn facts(&self, values: &Values, cube: &Cube) -> Vec<String> {
        const MOST_VALUES: usize = 24;
        let program = self.program();
        let known = values.entries().take(MOST_VALUES).map(|(place, value)| {
            let name = program.show_expression(&place.expression(program));
            format!("{name} == {}", show_value(program, place, value))
        });
        let literals = cube
            .iter()
            .map(|&literal| program.show_expression(&self.cegar.precision.literal(literal)));
        known.chain((values.len() > MOST_VALUES).then(|| "…".into())).chain(literals).collect()
    }
}
