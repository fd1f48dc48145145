//! The values of a run as text. Objects are numbered `#1`, `#2` as the run meets them.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};

use heaplight_interpreter::{FailingRun, Fraction, State, Value};
use heaplight_ivl::{Program, Resource, is_generated, written_name};

pub struct Names<'a> {
    program: &'a Program,
    run: &'a FailingRun,
    /// The objects and the values of uninterpreted types.
    numbered: Vec<Value>,
}

impl<'a> Names<'a> {
    pub fn of(program: &'a Program, run: &'a FailingRun) -> Names<'a> {
        let mut numbered = Vec::new();
        let interpreted = run.interpretation.iter().map(|(.., value)| value.clone());
        let mut states = run.steps.iter().map(|step| values_in(&step.state));
        let first = states.next().unwrap_or_default();
        for value in first.into_iter().chain(interpreted).chain(states.flatten()) {
            for part in value.parts() {
                if is_numbered(&part) && !numbered.contains(&part) {
                    numbered.push(part);
                }
            }
        }
        Names { program, run, numbered }
    }

    /// Counts from 1.
    pub fn number(&self, value: &Value) -> Option<usize> {
        self.numbered.iter().position(|known| known == value).map(|position| position + 1)
    }

    pub fn show(&self, value: &Value) -> String {
        let list =
            |all: &[Value]| all.iter().map(|it| self.show(it)).collect::<Vec<_>>().join(", ");
        match value {
            Value::Bool(value) => value.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Perm(number) if self.program.percentages && *number.numer() == 0 => {
                "lockbottom".into()
            }
            Value::Perm(number) => number.to_string(),
            Value::Null => "null".into(),
            Value::Object(_) | Value::Element(_) => {
                self.number(value).map_or("any other".into(), |number| format!("#{number}"))
            }
            Value::Seq(all) => format!("[{}]", list(all)),
            Value::Set(all) | Value::Multiset(all) => format!("{{{}}}", list(all)),
            Value::Map(entries) => {
                let entry = |(key, value)| format!("{} ↦ {}", self.show(key), self.show(value));
                format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
            }
            Value::Data(constructor, parts) => {
                format!("{}({})", written_name(&self.program[*constructor].name), list(parts))
            }
        }
    }

    /// An amount of permission. The interpreter's small stand-ins for `wildcard` and `rd` are not
    /// numbers that the program has written.
    pub fn amount(&self, amount: Fraction) -> String {
        let share = *amount.numer() as f64 / *amount.denom() as f64;
        match (*amount.denom() > 1000, self.program.percentages) {
            (true, _) if share < 0.01 => "some".into(),
            (true, _) if share > 0.99 => "not all".into(),
            (true, _) => format!("≈{share:.2}"),
            (false, true) => format!("{}%", amount * 100),
            (false, false) => amount.to_string(),
        }
    }

    /// The start of the run as equations, with each object called by the first path to it.
    pub fn inputs(&self) -> Vec<String> {
        let Some(start) = self.run.steps.first().map(|step| &step.state) else { return Vec::new() };
        let mut waiting = VecDeque::new();
        for (name, cell) in start.store.iter().filter(|(name, _)| !is_generated(name)) {
            waiting.extend(cell.value().map(|value| (written_name(name).to_string(), value)));
        }
        // An alias is best told in terms of `this`.
        waiting.make_contiguous().sort_by_key(|(name, _)| name != "this");
        let mut applications: Vec<_> = self.run.interpretation.iter().collect();
        let mut paths = BTreeMap::new();
        let mut equations = Vec::new();
        loop {
            let (path, value) = match waiting.pop_front() {
                Some(next) => next,
                None if applications.is_empty() => return equations,
                None => {
                    let (function, arguments, value) = applications.remove(0);
                    let shown = |it| paths.get(it).cloned().unwrap_or_else(|| self.show(it));
                    let arguments: Vec<_> = arguments.iter().map(shown).collect();
                    let name = written_name(&self.program[*function].name);
                    if is_generated(&self.program[*function].name) {
                        continue;
                    }
                    (format!("{name}({})", arguments.join(", ")), value)
                }
            };
            match paths.get(value) {
                Some(first) => equations.push(format!("{path} = {first}")),
                None if is_numbered(value) => {}
                None => equations.push(format!("{path} = {}", self.show(value))),
            }
            for part in value.parts().into_iter().filter(is_numbered) {
                if let Entry::Vacant(unnamed) = paths.entry(part.clone()) {
                    let own = if part == *value { path.clone() } else { self.show(&part) };
                    let fields = self.fields(start, &part).into_iter();
                    waiting.extend(fields.map(|(field, value)| (format!("{own}.{field}"), value)));
                    unnamed.insert(own);
                }
            }
        }
    }

    /// The fields of an object whose values the run depends on.
    fn fields(&self, state: &'a State, object: &Value) -> Vec<(&'a str, &'a Value)> {
        let mut fields = Vec::new();
        for (address, chunk) in &state.heap.chunks {
            if let (Resource::Field(field), Some(value)) = (address.resource, chunk.cell.value())
                && address.arguments[0] == *object
                && !matches!(value, Value::Perm(level) if self.program.percentages && *level.numer() > 0)
            {
                fields.push((&*self.program[field].name, value));
            }
        }
        fields
    }
}

fn is_numbered(value: &Value) -> bool {
    matches!(value, Value::Object(_) | Value::Element(_))
}

fn values_in(state: &State) -> Vec<Value> {
    let variables = state.store.iter().filter(|(name, _)| !is_generated(name));
    let mut values: Vec<_> = variables.filter_map(|(_, cell)| cell.value().cloned()).collect();
    for (address, chunk) in &state.heap.chunks {
        values.extend(address.arguments.iter().chain(chunk.cell.value()).cloned());
    }
    values
}
