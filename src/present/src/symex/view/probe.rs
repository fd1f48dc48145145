//! A look at the state of a step, for a front end that shows its own concepts in place of their
//! encoding. It never asks Z3.

use heaplight_ivl::is_generated;
use heaplight_ivl::{DomainFunctionId, Resource};
use heaplight_logic::Term;
use heaplight_solver::{Interrupt, Prover};
use heaplight_symex::{Checkpoint, Chunk, Heap};
use heaplight_trace::StepId;
use num_traits::ToPrimitive;

use super::types::AmountView;
use crate::symex::run::{Presenter, Viewer};

pub struct Probe<'a> {
    viewer: Viewer<'a>,
    state: &'a Checkpoint,
    prover: Prover,
}

/// Older values come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value(Term);

/// An amount of a location that a step has gained or given up.
pub struct Moved {
    pub location: String,
    pub amount: AmountView,
}

impl<'a> Presenter<'a> {
    pub fn probe(&self, id: StepId) -> Option<Probe<'a>> {
        let step = self.0.trace().get(id)?;
        let viewer = self.viewer_of(step)?;
        Some(Probe { viewer, state: &step.content.state, prover: viewer.new_prover() })
    }

    pub fn sentence(&self, id: StepId) -> Option<String> {
        let step = self.trace().get(id)?;
        Some(self.viewer_of(step)?.sentence(step))
    }

    /// The value of a variable after a step.
    pub fn variable(&self, id: StepId, name: &str) -> Option<Value> {
        let entries = self.trace().get(id)?.content.state.store.entries();
        entries.into_iter().find(|(own, _)| ***own == *name).map(|(_, value)| Value(value))
    }

    /// What a step has given up, or else what it has gained.
    pub fn moved(&self, id: StepId, given_up: bool) -> Option<Vec<Moved>> {
        let step = self.trace().get(id)?;
        let before = self.trace().get(self.step_before(id)?)?;
        let viewer = self.viewer_of(step)?;
        let mut heaps = [before, step];
        if !given_up {
            heaps.reverse();
        }
        let [more, less] = heaps.map(|step| &step.content.state.heap);
        Some(more.chunks().filter_map(|chunk| viewer.surplus(chunk, less)).collect())
    }
}

impl Viewer<'_> {
    fn surplus(&self, chunk: &Chunk, other: &Heap) -> Option<Moved> {
        let terms = &self.terms;
        let claim = &chunk.claim;
        let rest = other.find(chunk).map_or(terms.real(0), |rest| rest.claim.amount);
        let mut amount = terms.subtract(claim.amount, rest);
        if terms.as_number(amount).and_then(ToPrimitive::to_f64).is_some_and(|share| share <= 0.0) {
            return None;
        }
        let mut arguments = &*claim.arguments;
        if let Some(range) = &claim.range {
            (arguments, amount) = (&range.arguments, range.amount);
        }
        Some(Moved {
            location: self.show_location(claim.resource, arguments),
            amount: self.show_amount(amount),
        })
    }
}

impl Probe<'_> {
    /// The variables whose names start so, in the order of the numbers that their names end in.
    pub fn variables(&self, prefix: &str) -> Vec<Value> {
        let mut entries = self.state.store.entries();
        entries.retain(|(name, _)| name.starts_with(prefix));
        entries.sort_by_key(|&(name, _)| (name.len(), name));
        entries.into_iter().map(|(_, value)| Value(value)).collect()
    }

    /// The receiver and the value of each chunk of a field, also of those that are put aside.
    pub fn field(&self, name: &str) -> Vec<(Value, Value)> {
        let heaps = [&self.state.heap].into_iter().chain(self.state.frames.iter().map(|it| &it.1));
        let wanted = heaps.flat_map(Heap::chunks).filter(|chunk| {
            matches!(chunk.claim.resource, Resource::Field(_))
                && !chunk.claim.is_quantified()
                && self.viewer.terms.resource_name(chunk.claim.resource) == name
        });
        wanted.map(|chunk| (Value(chunk.claim.arguments[0]), Value(chunk.value))).collect()
    }

    /// The references that the user's variables hold, each once.
    pub fn objects(&self) -> Vec<Value> {
        let terms = &self.viewer.terms;
        let null = self.viewer.terms.null();
        let mut objects = Vec::new();
        for (name, value) in self.state.store.entries() {
            let is_object = terms[value].sort == terms[null].sort && value != null;
            if is_object && !is_generated(name) && !objects.contains(&Value(value)) {
                objects.push(Value(value));
            }
        }
        objects
    }

    /// Applies one of the program's domain functions, if it has one of that name.
    pub fn apply(&self, name: &str, arguments: &[Value]) -> Option<Value> {
        let program = &self.viewer.shared.program;
        let id = program.domain_functions.iter().position(|function| *function.name == *name)?;
        let arguments: Vec<Term> = arguments.iter().map(|argument| argument.0).collect();
        Some(Value(self.viewer.terms.pure().apply_domain(
            program,
            DomainFunctionId(id),
            &arguments,
        )))
    }

    /// The reference under a name that the user knows. There is none for `null`, or for the
    /// arbitrary value of a hidden variable.
    pub fn recognise(&mut self, reference: Value) -> Result<Option<Value>, Interrupt> {
        if !self.viewer.terms.is_bookkeeping(reference.0) {
            return Ok((reference.0 != self.viewer.terms.null()).then_some(reference));
        }
        for object in self.objects() {
            if self.are_equal(object, reference)? {
                return Ok(Some(object));
            }
        }
        Ok(None)
    }

    pub fn are_equal(&mut self, left: Value, right: Value) -> Result<bool, Interrupt> {
        self.knows(self.viewer.terms.equal(left.0, right.0))
    }

    pub fn is_less(&mut self, left: Value, right: Value) -> Result<bool, Interrupt> {
        self.knows(self.viewer.terms.less(left.0, right.0))
    }

    /// How a number compares with 0, if that is known.
    pub fn sign(&mut self, number: Value) -> Result<Option<std::cmp::Ordering>, Interrupt> {
        let zero = Value(self.viewer.terms.subtract(number.0, number.0));
        let known = [
            self.is_less(number, zero)?,
            self.are_equal(number, zero)?,
            self.is_less(zero, number)?,
        ];
        Ok(known.iter().position(|&known| known).map(|position| position.cmp(&1)))
    }

    pub fn add(&self, left: Value, right: Value) -> Value {
        Value(self.viewer.terms.add(left.0, right.0))
    }

    pub fn show(&self, value: Value) -> String {
        self.viewer.terms.show(value.0)
    }

    fn knows(&mut self, goal: Term) -> Result<bool, Interrupt> {
        self.prover.knows(self.state.facts(), goal)
    }
}
