//! The proof rules, one pair of functions at a time.

mod affine;
mod environment;
mod identity;
mod invariant;
mod oracle;
mod product;
mod recursion;
mod unroll;

use heaplight_c::*;
use heaplight_logic::{BitOperator, Op, Term, Terms};
use heaplight_solver::Interrupt;
use serde::Serialize;
use ts_rs::TS;

use crate::encode::{Calls, Event, Field, Role, Setting, State};
use crate::model::Both;
use crate::prepare::{Footprint, Prepared};
pub use identity::first_difference;
pub use oracle::Oracle;
pub use recursion::Summary;

pub type Pair = Both<FunctionId>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "EquivRule")]
pub enum Rule {
    /// The same code, whose callees are proved.
    Unchanged,
    /// Rule 1: equal observable streams.
    Streams,
    /// Rule 2: equal streams in the environments that the program can produce.
    Environments,
    /// Equal outputs, with loops in step and calls as uninterpreted functions.
    InStep,
    /// Equal outputs on all runs, none of which goes past a bound.
    Unrolled,
    /// Equal outputs in a product program with inferred invariants, and with recursion unfolded.
    Product,
}

/// Runs of a pair, of which the page can ask Z3 for an example.
#[derive(Clone)]
pub struct Evidence {
    pub condition: Term,
    /// Where the runs start.
    pub inputs: Vec<(String, Field)>,
    pub streams: Both<Vec<Event>>,
}

pub struct Proof {
    pub rule: Rule,
    pub evidence: Option<Evidence>,
    pub invariants: Vec<String>,
}

pub enum Failure {
    /// A premise does not hold. That says nothing about the programs.
    Premise(Box<Evidence>),
    /// A whole sentence.
    Undecided(String),
    Interrupt(Interrupt),
}

impl From<Interrupt> for Failure {
    fn from(interrupt: Interrupt) -> Failure {
        Failure::Interrupt(interrupt)
    }
}

pub type Attempt<T> = Result<T, Failure>;

/// Replaces constants, all at once.
fn substitute(terms: &Terms, root: Term, symbols: &[Term], values: &[Term]) -> Term {
    terms.rewrite(root, |term| match terms[term].op {
        Op::Apply(_) => {
            symbols.iter().position(|&symbol| symbol == term).map(|index| values[index])
        }
        _ => None,
    })
}

/// A pair under test, and what may be assumed.
pub struct Goal<'a> {
    pub prepared: &'a Prepared,
    pub terms: &'a Terms,
    pub pair: Pair,
    pub is_proved: &'a [bool],
    pub footprint: Footprint,
    pub calls: Calls,
    /// Levels of recursion that a product unfolds on each side.
    pub depth: u32,
    pub summaries: &'a [Summary],
}

impl Goal<'_> {
    fn setting(&self) -> Setting<'_> {
        let Goal { prepared, terms, is_proved, calls, .. } = *self;
        Setting { prepared, terms, is_proved, footprint: &self.footprint, calls, bound: None }
    }

    /// The parameters, which both versions share.
    fn parameters(&self) -> Vec<(String, Field)> {
        let program = &self.prepared.program;
        let field = |&parameter: &VariableId| {
            (
                program[parameter].name.to_string(),
                Field::operand(self.setting().symbol(parameter, ""), program[parameter].scalar),
            )
        };
        program[self.pair[0]].parameters.iter().map(field).collect()
    }

    fn entry_state(&self, side: usize) -> State {
        let parameters = self.prepared.program[self.pair[side]].parameters.iter().copied();
        State::new(
            self.terms,
            Term::TRUE,
            parameters.zip(self.parameters().into_iter().map(|(_, field)| field.term)),
        )
    }

    /// Without threads, a function's stream is one event: its return, with all its outputs.
    fn returned(&self, side: usize, state: &State) -> Event {
        let (setting, program) = (self.setting(), &self.prepared.program);
        let Function { result, span, .. } = program[self.pair[side]];
        let result = result
            .map(|result| Field::operand(setting.value(state, result, ""), program[result].scalar));
        let hidden = self.prepared.hidden;
        let is_output = |variable: &VariableId| {
            self.pair != self.prepared.roots
                || program[*variable].is_exported
                || [hidden.memory, hidden.world, hidden.status].contains(variable)
        };
        let globals = setting.outputs().filter(is_output).map(|variable| {
            let term = setting.value(state, variable, "");
            let (term, scalar) = if variable == hidden.memory {
                (self.any_live_byte(term), Scalar::BYTE)
            } else {
                (term, program[variable].scalar)
            };
            Field { variable: Some(variable), term, scalar, role: Role::Operand }
        });
        let span = heaplight_source::Span { start: span.end.saturating_sub(1), ..span };
        Event {
            guard: Term::TRUE,
            position: state.position,
            name: "return".into(),
            fields: result.into_iter().chain(globals).collect(),
            span,
        }
    }

    /// The byte at an address that Z3 may choose, or zero if nobody can see that byte afterwards.
    fn any_live_byte(&self, memory: Term) -> Term {
        let (terms, program) = (self.terms, &self.prepared.program);
        let outputs = program[self.pair[0]]
            .result
            .into_iter()
            .chain(program.variable_ids().filter(|&variable| program[variable].is_exported));
        let hides_statics = self.pair == self.prepared.roots
            && outputs.into_iter().all(|output| program[output].pointee_size.is_none());
        let is_dead = |object: &ObjectId| {
            self.footprint.frames.contains(object)
                || hides_statics
                    && program[*object].kind == ObjectKind::Global { is_exported: false }
        };
        let (address, constant) =
            (terms.constant("‹address›", program.pointer.sort()), |value| {
                program.pointer.term(terms, value)
            });
        let within = program.object_ids().filter(is_dead).map(|object| {
            let offset =
                terms.on_bits(BitOperator::Subtract, &[address, constant(program[object].address)]);
            terms.on_bits(
                BitOperator::Less { signed: false },
                &[offset, constant(program[object].size)],
            )
        });
        terms.ite(terms.any(within), terms.bits(0, 8), terms.make(Op::Select, &[memory, address]))
    }

    /// The two returns, and when they differ.
    fn compare_returns(&self, states: Both<&State>) -> (Both<Vec<Event>>, Term) {
        let [old, new] = [0, 1].map(|side| self.returned(side, states[side]));
        let agree = self.terms.all(
            old.fields
                .iter()
                .zip(&new.fields)
                .map(|(old, new)| self.terms.equal(old.term, new.term)),
        );
        ([vec![old], vec![new]], self.terms.not(agree))
    }
}
