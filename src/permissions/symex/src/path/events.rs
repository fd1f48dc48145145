//! What the rules report as they go. The crate `present` finds the words for it.

use std::rc::Rc;

use heaplight_ivl::{FunctionId, MethodId, Statement, StatementKind};
use heaplight_logic::Term;
use heaplight_semantics::{Attempt, Reason};
use heaplight_solver::Interrupt;
use heaplight_source::{Diagnostic, Span};

use super::heap::chunk::Claim;

/// A `condition` is what must hold for the event to take place at all.
pub enum Event {
    /// A member starts with arbitrary arguments.
    Start,
    /// Its precondition has been produced.
    Require,
    /// A function's body has been evaluated.
    Evaluate,
    End(Ending),
    /// A member without a body ends.
    Trust,
    /// The path conditions contradict each other.
    Vacuous,
    /// A statement without control flow has been run, or a `Lowered` one has ended.
    Statement(Statement),
    Assume {
        condition: Term,
    },
    Check {
        condition: Term,
    },
    Produce {
        claim: Claim,
        condition: Term,
    },
    Consume {
        claim: Claim,
        condition: Term,
    },
    /// An application has been equated with the function's body.
    Define(FunctionId),
    /// A callee's precondition has been consumed.
    Frame(MethodId),
    /// The path follows this side of the condition that is the step's source.
    Branch {
        side: bool,
    },
    /// The side cannot be taken, as its `condition` is ruled out.
    Prune {
        side: bool,
        condition: Term,
    },
    /// An arm has ended, and waits to be joined.
    Wait,
    Join,
    Merge(Box<[Claim; 2]>),
    /// So many facts that the heap implies have been spelt out.
    Separate {
        first: Term,
        count: usize,
    },
    /// A wand's left side has been produced.
    Suppose,
    /// A wand's footprint has grown.
    Borrow(Claim),
    /// A loop's invariant has been consumed on entry.
    Establish,
    /// The variables that the loop changes have been given arbitrary values.
    Forget,
    /// The invariant has been produced for an arbitrary iteration.
    Iterate,
    /// The invariant has been consumed after the body.
    Preserve,
    /// The loop is left, and its frame is back.
    Rejoin,
    Fail(Box<Failure>),
    Stop(Interrupt),
}

#[derive(Clone, Copy)]
pub enum Ending {
    Postcondition,
    NoPostcondition,
    PredicateBody,
}

pub struct Failure {
    pub error: Diagnostic,
    pub attempt: Rc<Attempt>,
    pub guard: Term,
    pub obligation: Obligation,
}

/// Something that must hold, and what to report if it might not.
pub struct Obligation {
    pub goal: Term,
    pub reason: Reason,
    pub culprit: Span,
    /// The permission that the goal is about.
    pub claim: Option<Claim>,
}

impl Obligation {
    pub fn new(goal: Term, reason: Reason, culprit: Span) -> Obligation {
        Obligation { goal, reason, culprit, claim: None }
    }

    pub fn for_claim(goal: Term, claim: &Claim, culprit: Span) -> Obligation {
        let reason = if claim.has_one_value() { Reason::NoPermission } else { Reason::NoWand };
        Obligation { goal, reason, culprit, claim: Some(claim.clone()) }
    }
}

macro_rules! kinds {
    ($($kind:ident $word:literal)*) => {
        /// An event without its details.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum StepKind { $($kind),* }

        impl StepKind {
            /// Links name steps by these words, so they never change.
            pub fn word(self) -> &'static str {
                match self { $(StepKind::$kind => $word),* }
            }
        }
    };
}

kinds! {
    Start "start" Require "require" Evaluate "evaluate" End "end" Trust "trust" Vacuous "vacuous"
    Declare "declare" Assign "assign" Write "write" New "new" Call "call" Inhale "inhale"
    Exhale "exhale" Assert "assert" Refute "refute" Fold "fold" Unfold "unfold" Package "package"
    Apply "apply" Havoc "havoc" Label "label" Goto "goto" Lowered "lowered" Assume "assume"
    Check "check" Produce "produce" Consume "consume" Define "define" Frame "frame" Branch "branch"
    Prune "prune" Wait "wait" Join "join" Merge "merge" Separate "separate" Suppose "suppose"
    Borrow "borrow" Establish "establish" Forget "forget" Iterate "iterate" Preserve "preserve"
    Rejoin "rejoin" Fail "fail" Stop "stop"
}

impl Event {
    pub fn kind(&self) -> StepKind {
        match self {
            Event::Start => StepKind::Start,
            Event::Require => StepKind::Require,
            Event::Evaluate => StepKind::Evaluate,
            Event::End(_) => StepKind::End,
            Event::Trust => StepKind::Trust,
            Event::Vacuous => StepKind::Vacuous,
            Event::Statement(statement) => kind_of_statement(statement),
            Event::Assume { .. } => StepKind::Assume,
            Event::Check { .. } => StepKind::Check,
            Event::Produce { .. } => StepKind::Produce,
            Event::Consume { .. } => StepKind::Consume,
            Event::Define(_) => StepKind::Define,
            Event::Frame(_) => StepKind::Frame,
            Event::Branch { .. } => StepKind::Branch,
            Event::Prune { .. } => StepKind::Prune,
            Event::Wait => StepKind::Wait,
            Event::Join => StepKind::Join,
            Event::Merge(_) => StepKind::Merge,
            Event::Separate { .. } => StepKind::Separate,
            Event::Suppose => StepKind::Suppose,
            Event::Borrow(_) => StepKind::Borrow,
            Event::Establish => StepKind::Establish,
            Event::Forget => StepKind::Forget,
            Event::Iterate => StepKind::Iterate,
            Event::Preserve => StepKind::Preserve,
            Event::Rejoin => StepKind::Rejoin,
            Event::Fail(_) => StepKind::Fail,
            Event::Stop(_) => StepKind::Stop,
        }
    }

    /// Whether it ends a path whose obligations have all been dealt with.
    pub fn ends_path(&self) -> bool {
        matches!(
            self,
            Event::End(_) | Event::Trust | Event::Vacuous | Event::Wait | Event::Preserve
        )
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Event::Fail(failure) = self { Some(failure) } else { None }
    }
}

fn kind_of_statement(statement: &Statement) -> StepKind {
    use StatementKind::*;
    match *statement.kind {
        Declare(_) => StepKind::Declare,
        Assign(..) => StepKind::Assign,
        Write(..) => StepKind::Write,
        New(..) => StepKind::New,
        Call { .. } => StepKind::Call,
        Inhale(_) => StepKind::Inhale,
        Exhale(_) => StepKind::Exhale,
        Assert(_) => StepKind::Assert,
        Refute(_) => StepKind::Refute,
        Fold(_) => StepKind::Fold,
        Unfold(_) => StepKind::Unfold,
        Package(..) => StepKind::Package,
        Apply(_) => StepKind::Apply,
        Havoc { .. } => StepKind::Havoc,
        Label { .. } => StepKind::Label,
        Goto(_) => StepKind::Goto,
        Lowered(_) => StepKind::Lowered,
        If { .. } | While { .. } | Block(_) => unreachable!("the flow graph takes these apart"),
    }
}
