//! A pair of functions under test: where its runs start, and what it means that they agree.

use heaplight_c::*;
use heaplight_logic::{BitOperator, Op, Term, Terms};
use heaplight_source::Span;

use crate::encode::*;
use crate::event::{Event, EventKind, Field, Role, streams_agree};
use crate::model::{Both, Global, Version};
use crate::oracle::Oracle;
use crate::prepare::{Footprint, Prepared};
use crate::proof::{Attempt, Evidence, Start, StartValue};
use crate::summary::Summary;

pub type Pair = Both<FunctionId>;

pub struct Goal<'a> {
    pub prepared: &'a Prepared,
    pub terms: &'a Terms,
    pub pair: Pair,
    pub knowledge: &'a Knowledge,
    pub footprint: Footprint,
    pub calls: Calls,
    pub summaries: &'a [Summary],
}

/// Runs in which both functions have come to a final cut.
pub struct Ending {
    pub condition: Term,
    pub start: Start,
    pub cuts: Both<Cut>,
    pub states: Both<State>,
}

impl Goal<'_> {
    pub fn setting(&self) -> Setting<'_> {
        let Goal { prepared, terms, knowledge, calls, .. } = *self;
        Setting {
            prepared,
            terms,
            knowledge,
            footprint: &self.footprint,
            calls,
            bound: None,
            tag: "",
        }
    }

    fn is_root(&self) -> bool {
        self.pair == self.prepared.roots
    }

    pub fn symbol(&self, version: Version, variable: VariableId) -> Term {
        self.setting().current(version, variable)
    }

    /// The parameters, which both versions share.
    pub fn start(&self) -> Start {
        let parameters = self.prepared.program[self.pair.old].parameters.iter();
        let value = |&variable: &VariableId| self.start_value(variable, None);
        Start { is_entry: true, values: parameters.map(value).collect() }
    }

    /// What runs from these cuts depend on, beside the hidden state.
    pub fn start_at(&self, cuts: &Both<Cut>) -> Start {
        let is_shown = |variable: &VariableId| !self.prepared.hidden.all().contains(variable);
        if cuts.old == Cut::Entry {
            let mut start = self.start();
            let globals = self.footprint.touched.iter().copied().filter(is_shown);
            for global in
                globals.filter(|&it| !self.prepared.is_shared(it) && !self.prepared.is_register(it))
            {
                if !self.is_root() || self.prepared.inputs.contains(&Global::Variable(global)) {
                    start.values.push(self.start_value(global, None));
                }
            }
            return start;
        }
        let mut values = Vec::new();
        for version in Version::BOTH {
            let cells = self.cells(version, &cuts[version]).into_iter().filter(is_shown);
            values.extend(cells.map(|variable| self.start_value(variable, Some(version))));
        }
        Start { is_entry: false, values }
    }

    fn start_value(&self, variable: VariableId, version: Option<Version>) -> StartValue {
        let term = version.map_or(self.setting().initial(variable), |it| self.symbol(it, variable));
        StartValue { variable, version, term, scalar: self.prepared.program[variable].scalar }
    }

    /// The variables that matter at a cut other than the entry.
    pub fn cells(&self, version: Version, cut: &Cut) -> Vec<VariableId> {
        let (prepared, program) = (self.prepared, &self.prepared.program);
        let mut cells: Vec<_> = self.footprint.written.iter().copied().collect();
        cells.retain(|&variable| !prepared.is_shared(variable));
        match cut {
            Cut::Entry | Cut::Fault => cells.clear(),
            Cut::Divergence => cells.retain(|&variable| variable == prepared.hidden.world),
            Cut::Return => cells.extend(program[self.pair[version]].result),
            Cut::Loop(LoopHead { calls, at }) => {
                cells.retain(|&variable| !prepared.is_register(variable));
                for call in calls.iter().map(|&call| &program[call]) {
                    let live = prepared.liveness.at(call.to).iter();
                    cells.extend(live.filter(|&&variable| Some(variable) != call.action.target()));
                }
                cells.extend(prepared.liveness.at(*at));
            }
        }
        cells
    }

    /// A state with a symbol for each variable.
    pub fn state_at(&self, version: Version, cut: &Cut) -> State {
        if *cut != Cut::Entry {
            let cells = self.cells(version, cut).into_iter();
            return State::new(
                self.terms,
                Term::TRUE,
                cells.map(|it| (it, self.symbol(version, it))),
            );
        }
        let program = &self.prepared.program;
        let arguments = self.start().values.into_iter().map(|value| value.term);
        let parameters = program[self.pair[version]].parameters.iter().copied();
        let mut state = State::new(self.terms, self.precondition(), parameters.zip(arguments));
        if self.is_root() && !self.prepared.has_threads {
            let first =
                program.pointer.term(self.terms, program.space().number(program.heap_start()));
            state.values.insert(self.prepared.hidden.next_object, first);
        }
        state
    }

    /// Puts the values of a state in the place of the symbols of its cut.
    pub fn at_state(&self, term: Term, version: Version, cut: &Cut, state: &State) -> Term {
        let cells = self.cells(version, cut);
        let symbols: Vec<_> = cells.iter().map(|&cell| self.symbol(version, cell)).collect();
        let values: Vec<_> = cells.iter().map(|&cell| self.setting().value(state, cell)).collect();
        substitute(self.terms, term, &symbols, &values)
    }

    /// No argument points to an object that does not exist yet. By C's rules, a pointer to a number is
    /// aligned, and two structs of one type are the same or lie apart.
    fn precondition(&self) -> Term {
        let (terms, program) = (self.terms, &self.prepared.program);
        let word = |value| program.pointer.term(terms, value);
        let values = self.start().values;
        let mut facts = Vec::new();
        for (index, &StartValue { variable, term, .. }) in values.iter().enumerate() {
            let Variable { ref pointee, pointee_size: Some(size), .. } = program[variable] else {
                continue;
            };
            let is_hidden = |object| {
                !self.prepared.escaped.contains(&Global::Object(object))
                    || self.footprint.frames.contains(&object)
            };
            facts.push(terms.not(terms.or(self.is_private(term, is_hidden), self.is_fresh(term))));
            if matches!(pointee, Shape::Number(_) | Shape::Pointer(_)) && size.is_power_of_two() {
                let low = terms.on_bits(
                    BitOperator::And,
                    &[term, word(size.min(program.pointer.bytes()) - 1)],
                );
                facts.push(terms.equal(low, word(0)));
            }
            for other in
                values[..index].iter().filter(|it| program[it.variable].pointee == *pointee)
            {
                if let (Shape::Record(_), 1..) = (pointee, size) {
                    let distance = terms.on_bits(BitOperator::Subtract, &[term, other.term]);
                    let shifted = terms.on_bits(BitOperator::Add, &[distance, word(size - 1)]);
                    let overlap = is_within(terms, shifted, 0..2 * size - 1);
                    facts.push(terms.implies(overlap, terms.equal(term, other.term)));
                }
            }
        }
        terms.all(facts)
    }

    /// The address lies in one of the objects that count, and that are no outputs of the call.
    fn is_private(&self, address: Term, counts: impl Fn(ObjectId) -> bool) -> Term {
        let (prepared, terms, program) = (self.prepared, self.terms, &self.prepared.program);
        let may_be_given_away = self.may_publish();
        let is_private = |&object: &ObjectId| {
            let is_global = matches!(program[object].kind, ObjectKind::Global { .. });
            let global = Global::Object(object);
            let is_kept = prepared.outputs.contains(&global)
                || may_be_given_away && prepared.is_mapped(global);
            self.footprint.frames.contains(&object) || self.is_root() && is_global && !is_kept
        };
        let number = object_number(program, terms, address);
        terms.any(program.object_ids().filter(is_private).filter(|&it| counts(it)).map(|object| {
            let own = program.space().number(program[object].address);
            terms.equal(number, program.pointer.term(terms, own))
        }))
    }

    /// The address lies in an object that the call allocates, if any does.
    fn is_fresh(&self, address: Term) -> Term {
        let (terms, program) = (self.terms, &self.prepared.program);
        let next_object = self.prepared.hidden.next_object;
        if !self.footprint.written.contains(&next_object) || self.prepared.has_threads {
            return Term::FALSE;
        }
        let (space, number) = (program.space(), object_number(program, terms, address));
        let is_allocated = is_within(
            terms,
            number,
            space.number(program.heap_start())..space.first_foreign_region(),
        );
        if self.is_root() {
            return is_allocated;
        }
        let less = BitOperator::Less { signed: false };
        let is_older = terms.on_bits(less, &[number, self.setting().initial(next_object)]);
        terms.and(is_allocated, terms.not(is_older))
    }

    fn may_publish(&self) -> bool {
        let program = &self.prepared.program;
        let result = program[self.pair.old].result.map(|result| program[result].scalar.bits);
        self.footprint.may_publish || result == Some(program.pointer.bits)
    }

    /// All runs of each function, up to a bound on their rounds.
    pub fn unrolled(&self, bound: u32) -> Both<Segment> {
        let setting = Setting { bound: Some(bound), ..self.setting() };
        Both::from_fn(|it| {
            setting.segment(self.pair[it], &Cut::Entry, self.state_at(it, &Cut::Entry))
        })
    }

    /// Wherever the old function is defined, the new one ends in the same way, with the same outputs.
    /// Gives runs in which both return.
    pub fn require_same_outcomes(
        &self,
        oracle: &mut Oracle,
        endings: &[Ending],
    ) -> Attempt<Option<Evidence>> {
        let mut example = None;
        for Ending { condition, start, cuts, states } in endings {
            if cuts.old == Cut::Fault {
                continue;
            }
            let streams = Both::from_fn(|it| vec![self.outcome(it, &cuts[it], &states[it])]);
            let evidence = Evidence { condition: *condition, start: start.clone(), streams };
            let differ = self.terms.not(streams_agree(self.terms, &evidence.streams));
            oracle.refute(&evidence, self.terms.and(*condition, differ))?;
            if cuts.iter().all(|cut| *cut == Cut::Return) {
                example = Some(evidence);
            }
        }
        Ok(example)
    }

    /// Gives the runs that the assumption allows.
    pub fn require_same_streams(
        &self,
        oracle: &mut Oracle,
        runs: &Evidence,
        assumption: Term,
    ) -> Attempt<Evidence> {
        let condition = self.terms.and(runs.condition, assumption);
        let differ = self.terms.not(streams_agree(self.terms, &runs.streams));
        oracle.refute(runs, self.terms.and(condition, differ))?;
        Ok(Evidence { condition, ..runs.clone() })
    }

    /// Without threads, a function's stream is one event: how it ends, with all its outputs.
    fn outcome(&self, version: Version, cut: &Cut, state: &State) -> Event {
        let (setting, program) = (self.setting(), &self.prepared.program);
        let Function { result, span, .. } = program[self.pair[version]];
        let mut fields = Vec::new();
        if let (Cut::Return, Some(result)) = (cut, result) {
            fields.push(Field::operand(setting.value(state, result), program[result].scalar));
        }
        for variable in setting.outputs() {
            if *cut == Cut::Return
                || *cut == Cut::Divergence && variable == self.prepared.hidden.world
            {
                fields.extend(self.output(variable, state));
            }
        }
        let kind = match cut {
            Cut::Fault => EventKind::Fault,
            Cut::Divergence => EventKind::Divergence,
            _ => EventKind::Return,
        };
        let span = Span { start: span.end.saturating_sub(1), ..span };
        Event { guard: Term::TRUE, position: self.terms.bits(0, 16), kind, fields, span }
    }

    /// None if nobody can see the variable afterwards. Of an array, Z3 may choose the cell to look at.
    fn output(&self, variable: VariableId, state: &State) -> Option<Field> {
        let (prepared, terms, program) = (self.prepared, self.terms, &self.prepared.program);
        let hidden = prepared.hidden;
        let value = |variable| self.setting().value(state, variable);
        let field = |term, scalar| {
            Some(Field { variable: Some(variable), term, scalar, role: Role::Operand })
        };
        if variable == hidden.world || variable == hidden.status {
            return field(value(variable), program[variable].scalar);
        }
        let is_memory = variable == hidden.memory || variable == hidden.headers;
        let is_output = is_memory || prepared.outputs.contains(&Global::Variable(variable));
        if self.is_root() && (prepared.is_process || !is_output) {
            return None;
        }
        let address = terms.constant("‹address›", program.pointer.sort());
        let header = terms
            .make(Op::Select, &[value(hidden.headers), object_number(program, terms, address)]);
        let (term, scalar) = match variable {
            _ if variable == hidden.memory => {
                (terms.make(Op::Select, &[value(variable), address]), Scalar::BYTE)
            }
            _ if variable == hidden.headers => (header, program.pointer),
            _ => (value(variable), program[variable].scalar),
        };
        let mut is_unseen = Vec::new();
        if !prepared.is_partial {
            is_unseen.push(terms.not(terms.equal(value(hidden.status), terms.bits(0, 64))));
        }
        if is_memory {
            let is_lost = !self.footprint.changes_heap || self.is_root() && !self.may_publish();
            let is_dead =
                terms.or(is_lost.into(), terms.equal(header, program.pointer.term(terms, 0)));
            is_unseen.push(terms.or(
                self.is_private(address, |_| true),
                terms.and(self.is_fresh(address), is_dead),
            ));
        }
        field(terms.ite(terms.any(is_unseen), scalar.term(terms, 0), term), scalar)
    }
}
