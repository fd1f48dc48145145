//! What trying a rule gives.

use std::rc::Rc;

use heaplight_c::{FunctionId, LocationId, Scalar, VariableId};
use heaplight_logic::Term;
use heaplight_solver::Interrupt;
use serde::Serialize;
use ts_rs::TS;

use crate::event::Event;
use crate::model::{Both, Version};

pub type Attempt<T> = Result<T, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "EquivRule")]
pub enum Rule {
    Unchanged,
    Streams,
    Environments,
    InStep,
    Unrolled,
    Product,
}

pub struct Proof {
    pub rule: Rule,
    pub example: Option<Evidence>,
    pub invariants: Vec<Coupling>,
}

/// What holds between the versions whenever they are at these loops.
#[derive(Clone)]
pub struct Coupling {
    /// None for a version that has ended.
    pub heads: Both<Option<LocationId>>,
    /// Between numbers.
    pub equations: Vec<Term>,
    /// The hidden globals, such as memory, that are the same in both.
    pub equal_state: Vec<VariableId>,
}

/// Runs of a pair, of which the page can ask Z3 for an example.
#[derive(Clone)]
pub struct Evidence {
    pub condition: Term,
    pub start: Start,
    pub streams: Both<Vec<Event>>,
}

/// Where runs start, and from which values.
#[derive(Clone)]
pub struct Start {
    pub is_entry: bool,
    pub values: Vec<StartValue>,
}

#[derive(Clone)]
pub struct StartValue {
    pub variable: VariableId,
    /// None if both versions share it.
    pub version: Option<Version>,
    pub term: Term,
    pub scalar: Scalar,
}

pub enum Failure {
    /// A premise does not hold. That says nothing about the programs.
    Premise(Box<Evidence>),
    Undecided(Obstacle),
    Interrupt(Interrupt),
}

/// Why a rule could not be decided.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// Z3's budget is spent.
    TooHard,
    /// The code is too large once its calls and loops are expanded.
    TooLarge,
    LoopsNotAligned,
    /// Some run takes more rounds than this.
    PastTheBound(u32),
    /// No ranking function was found for this loop or function entry.
    MayNotEnd(LocationId),
    /// The front end's reason.
    Unsupported(Rc<str>),
    JoinWithoutThread,
    /// The proof assumes this function of its cycle of calls, which is not proved.
    Assumes(FunctionId),
    /// It starts a thread in this function, which is not proved.
    Starts(FunctionId),
}

impl From<Interrupt> for Failure {
    fn from(interrupt: Interrupt) -> Failure {
        Failure::Interrupt(interrupt)
    }
}
