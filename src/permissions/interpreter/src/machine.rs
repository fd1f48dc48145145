//! What lasts through one run, and how arbitrary values are chosen.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use heaplight_ivl::{AsWritten, DomainFunctionId, FunctionId, Program, Type, Variable};
use heaplight_source::Span;

use crate::choices::Choices;
use crate::operators::collection;
use crate::outcome::{Fault, Result, Stop, Undecided};
use crate::record::{FailingRun, Step, StepKind};
use crate::search::Attempt;
use crate::state::{Cell, Contents, State};
use crate::theory::Theory;
use crate::value::{Fraction, Value};

/// How deep evaluation may nest, so that it fits any host's stack.
const DEEPEST: usize = 200;

/// The most elements that an arbitrary collection has.
const LARGEST_COLLECTION: i128 = 16;

/// Chalice is stricter than Viper: receivers are not null, amounts are positive, and slices lie
/// within their bounds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Viper,
    Chalice,
}

pub struct Machine<'a> {
    pub written: &'a AsWritten,
    pub program: &'a Program,
    pub theory: &'a Theory,
    pub dialect: Dialect,
    pub trusts_termination: bool,
    pub choices: Choices,
    pub fuel: usize,
    depth: usize,

    /// The objects that were there before the run, or came from outside it.
    pub found: Vec<Value>,
    /// The objects that `new` has made.
    pub allocated: Vec<Value>,
    elements: Vec<Type>,

    /// The part of each uninterpreted function that the run has needed.
    pub domain_values: BTreeMap<(DomainFunctionId, Vec<Value>), Cell>,
    /// The applications for which the axioms have been assumed.
    pub instantiated: BTreeSet<(DomainFunctionId, Vec<Value>)>,
    /// The groups of axioms whose ground members have been assumed.
    pub groups_in_use: BTreeSet<usize>,
    /// The same for functions without a definition, by their arguments and the values they read.
    pub function_values: BTreeMap<(FunctionId, Vec<Value>), Cell>,
    /// Counts the uses of both tables.
    pub uninterpreted_uses: usize,
    /// How many quantifiers over all references enclose the current expression.
    pub unnamed_objects: usize,

    pub activations: Vec<Activation>,
    /// Set once a function without a measure was found not to end.
    pub endless: Option<Stop>,
    /// Why a claim was skipped. The run goes on, as it fails either there or wherever it does later.
    pub skipped: Option<Undecided>,
    /// Why the run may not be a real one, whatever happens in it.
    pub abandoned: Option<Undecided>,

    pub thread: usize,
    /// Only a run that is to be shown keeps its steps.
    pub steps: Option<Vec<Step>>,
}

/// A function or a method that has been entered, and not left.
pub struct Activation {
    pub member: Span,
    pub arguments: Vec<Value>,
    pub rank: Rank,
    pub is_endless: bool,
}

/// The `decreases` clause that applies, if any, and for each of its parts a number that is smaller
/// whenever that part is. An undefined measure is a failure only once it is compared.
pub type Rank = Result<Option<(Span, Vec<Fraction>)>>;

impl<'a> Machine<'a> {
    pub fn new(
        written: &'a AsWritten,
        theory: &'a Theory,
        dialect: Dialect,
        choices: Choices,
    ) -> Machine<'a> {
        Machine {
            written,
            program: &written.program,
            theory,
            dialect,
            trusts_termination: false,
            choices,
            fuel: 0,
            depth: 0,
            found: Vec::new(),
            allocated: Vec::new(),
            elements: Vec::new(),
            domain_values: BTreeMap::new(),
            instantiated: BTreeSet::new(),
            groups_in_use: BTreeSet::new(),
            function_values: BTreeMap::new(),
            uninterpreted_uses: 0,
            unnamed_objects: 0,
            activations: Vec::new(),
            endless: None,
            skipped: None,
            abandoned: None,
            thread: 0,
            steps: None,
        }
    }

    /// Spends one step of fuel on an action that may recurse.
    pub fn nested<T>(&mut self, action: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.fuel == 0 || self.depth == DEEPEST {
            return Err(Undecided::Budget.into());
        }
        self.fuel -= 1;
        self.depth += 1;
        let result = action(self);
        self.depth -= 1;
        result
    }

    pub fn check_receiver(&self, arguments: &[Value], span: Span) -> Result {
        if self.dialect == Dialect::Chalice && arguments[0] == Value::Null {
            return Err(Fault::NullReceiver.at(span));
        }
        Ok(())
    }

    pub fn unknown(&self, ty: &Type, prefers_null: bool) -> Cell {
        let age = self.allocated.len();
        Cell(Rc::new(Contents { value: OnceCell::new(), ty: ty.clone(), age, prefers_null }))
    }

    pub fn declare(&self, state: &mut State, variables: &[Variable]) {
        for variable in variables {
            state.store.insert_mut(variable.name.clone(), self.unknown(&variable.ty, false));
        }
    }

    pub fn read(&mut self, cell: &Cell) -> Result<Value> {
        if let Some(value) = cell.value() {
            return Ok(value.clone());
        }
        let chosen = self.arbitrary(&cell.0.ty, cell.0.prefers_null)?;
        Ok(cell.0.value.get_or_init(|| chosen).clone())
    }

    /// Gives a cell this value, if it has none yet and may have this one.
    pub fn settle(&self, cell: &Cell, value: Value) {
        let younger = &self.allocated[cell.0.age..];
        let is_level = self.dialect == Dialect::Chalice && cell.0.ty == Type::Perm;
        if cell.value().is_none()
            && !value.parts().iter().any(|part| younger.contains(part))
            && !(is_level && value < Value::Perm(0.into()))
        {
            cell.0.value.get_or_init(|| value);
        }
    }

    pub fn allocate(&mut self) -> Value {
        let object = self.next_object();
        self.allocated.push(object.clone());
        object
    }

    fn next_object(&self) -> Value {
        Value::Object(self.found.len() + self.allocated.len())
    }

    pub fn arbitrary(&mut self, ty: &Type, prefers_null: bool) -> Result<Value> {
        self.nested(|this| match ty {
            Type::Bool => Ok(Value::Bool(this.choices.choose(2) == 1)),
            Type::Int => Ok(Value::Int(this.choices.pick(&this.theory.integers))),
            Type::Perm => {
                let amounts: &[(i128, i128)] = match this.dialect {
                    Dialect::Viper => &[(1, 1), (1, 2), (0, 1), (1, 4), (3, 4), (2, 1), (-1, 2)],
                    // There, a stored `Perm` is a lock level.
                    Dialect::Chalice => &[(1, 1), (2, 1), (0, 1), (3, 1), (4, 1)],
                };
                Ok(Value::Perm(this.choices.pick(amounts).into()))
            }
            Type::Ref => Ok(this.arbitrary_reference(prefers_null)),
            Type::Seq(element) | Type::Set(element) | Type::Multiset(element) => {
                this.arbitrary_collection(ty, &[element])
            }
            Type::Map(key, value) => this.arbitrary_collection(ty, &[key, value]),
            Type::Domain(_) => this.arbitrary_of_domain(ty),
        })
    }

    fn arbitrary_reference(&mut self, prefers_null: bool) -> Value {
        let mut options = vec![self.next_object(), Value::Null];
        if prefers_null {
            options.reverse();
        }
        options.extend(self.found.iter().cloned());
        let chosen = self.choices.pick(&options);
        if chosen == self.next_object() {
            self.found.push(chosen.clone());
        }
        chosen
    }

    fn arbitrary_collection(&mut self, ty: &Type, entry: &[&Type]) -> Result<Value> {
        let mut elements = Vec::new();
        let mut sizes = self.theory.integers.clone();
        sizes.retain(|size| (0..=LARGEST_COLLECTION).contains(size));
        for _ in 0..self.choices.pick(&sizes) {
            for part in entry {
                elements.push(self.arbitrary(part, false)?);
            }
        }
        Ok(collection(elements, ty))
    }

    fn arbitrary_of_domain(&mut self, ty: &Type) -> Result<Value> {
        if let Some(data_type) = self.written.data_types.iter().find(|it| it.ty == *ty) {
            let program = self.program;
            let mut options: Vec<_> = data_type.constructors.iter().map(|it| it.function).collect();
            options.sort_by_key(|id| {
                program[*id].parameters.iter().filter(|it| matches!(it, Type::Domain(_))).count()
            });
            let constructor = self.choices.pick(&options);
            let parts = program[constructor].parameters.iter().map(|it| self.arbitrary(it, false));
            return Ok(Value::Data(constructor, parts.collect::<Result<_>>()?));
        }
        if self.theory.constrained_types.contains(ty) {
            return Err(Undecided::Uninterpreted.into());
        }
        let mut options = vec![self.elements.len()];
        options.extend((0..self.elements.len()).filter(|index| self.elements[*index] == *ty));
        let chosen = self.choices.pick(&options);
        if chosen == self.elements.len() {
            self.elements.push(ty.clone());
        }
        Ok(Value::Element(chosen))
    }

    pub fn begin_step(&mut self, kind: StepKind, span: Span, state: &State) {
        if let Some(steps) = &mut self.steps {
            let thread = self.thread;
            // A statement that is run in several parts is one step.
            steps.pop_if(|last| {
                (last.kind, last.span, last.thread) == (kind, span, thread)
                    && kind == StepKind::Statement
            });
            steps.push(Step { kind, span, thread, state: state.clone(), conjuncts: Vec::new() });
        }
    }

    pub fn last_step(&mut self) -> Option<&mut Step> {
        self.steps.as_mut()?.last_mut()
    }

    pub fn end_step(&mut self, state: &State) {
        if let Some(step) = self.last_step() {
            step.state = state.clone();
        }
    }

    pub fn finish(self, ending: Result) -> Attempt {
        let ending = self.abandoned.map_or(ending, |reason| Err(reason.into()));
        let ending = match (ending, self.endless, self.skipped) {
            // What follows from the value of an endless application is that application's fault.
            (Err(Stop::Fails(_)), Some(endless), _) => Err(endless),
            (Ok(()), _, Some(reason)) => Err(reason.into()),
            (ending, ..) => ending,
        };
        let known = |((function, arguments), cell): ((_, _), Cell)| {
            let value = cell.value().filter(|_| !self.theory.is_an_inverse(function))?;
            Some((function, arguments, value.clone()))
        };
        let run = match (&ending, self.steps) {
            (Err(Stop::Fails(failure)), Some(steps)) => Some(FailingRun {
                steps,
                failure: (**failure).clone(),
                interpretation: self.domain_values.into_iter().filter_map(known).collect(),
            }),
            _ => None,
        };
        Attempt { ending, choices: self.choices.made, fuel_left: self.fuel, run }
    }
}
