//! A member in passive form: a graph without cycles or assignments, which only assumes and checks.

use heaplight_logic::{Compound, Op, Term, Terms};
use heaplight_semantics::{Attempt, Flow, NodeId, Reason};
use heaplight_source::{Diagnostic, Sources, Span};

pub struct Passive {
    pub terms: Terms,
    /// The first is the entry, and each comes before its successors.
    pub blocks: Vec<Block>,
    pub obligations: Vec<Obligation>,
    /// How many of them, from the first, say that a function's contract is defined.
    pub contract_checks: usize,
    pub refutations: Vec<Refutation>,
    /// What the domains and the functions mean.
    pub axioms: Vec<Term>,
    /// That of a method's body.
    pub flow: Option<Flow>,
    /// Each node, with the block that ends just before it.
    pub arrivals: Vec<(NodeId, usize)>,
}

/// What one statement or clause becomes.
#[derive(Clone)]
pub struct Block {
    pub span: Span,
    pub rule: Rule,
    pub commands: Vec<Command>,
    pub successors: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub enum Command {
    /// Gives a new name its value.
    Define {
        name: Term,
        value: Term,
    },
    Assume(Term),
    /// An assumption that the encoding needs and the reader may skip.
    Background(Term),
    /// What follows may rely on the condition.
    Check {
        condition: Term,
        obligation: usize,
    },
}

/// The error to report if a check can fail.
pub struct Obligation {
    pub attempt: Attempt,
    pub reason: Reason,
    pub culprit: Span,
}

/// A `refute` statement: one of these obligations must be able to fail.
pub struct Refutation {
    pub obligations: std::ops::Range<usize>,
    pub span: Span,
    pub claim: Span,
}

/// Why a block is there.
#[derive(Clone, Debug)]
pub enum Rule {
    /// Shows no step.
    Bookkeeping,
    Precondition,
    Postcondition,
    WellFormed,
    Body,
    Assign,
    Write,
    New,
    Call,
    Inhale,
    Exhale,
    Assert,
    Refute,
    Fold,
    Unfold,
    Havoc,
    Branch,
    Case(bool),
    LoopEntry,
    LoopIteration,
    LoopPreservation,
    LoopExit,
    /// A statement of the source language that was lowered to the blocks before this one.
    Worded(heaplight_ivl::Name),
}

impl Rule {
    /// How links name such a step.
    pub fn kind(&self) -> &'static str {
        match self {
            Rule::Precondition => "requires",
            Rule::Postcondition => "ensures",
            Rule::WellFormed => "wellformed",
            Rule::Branch => "branch",
            Rule::Case(true) => "then",
            Rule::Case(false) => "else",
            Rule::LoopEntry => "entry",
            Rule::LoopIteration => "iteration",
            Rule::LoopPreservation => "preservation",
            Rule::LoopExit => "exit",
            _ => "statement",
        }
    }
}

impl Obligation {
    pub fn error(&self, sources: &Sources) -> Diagnostic {
        self.attempt.error(sources, &self.reason, self.culprit)
    }
}

impl Command {
    /// The formula that is assumed or checked.
    pub fn formula(self, terms: &Terms) -> Term {
        match self {
            Command::Define { name, value } => terms.intern(Op::Equal, &[name, value]),
            Command::Assume(fact) | Command::Background(fact) => fact,
            Command::Check { condition, .. } => condition,
        }
    }
}

/// Drops the versions of maps that nothing after them mentions. Other definitions may hold
/// terms that trigger a quantifier.
pub fn drop_unused_definitions(terms: &Terms, blocks: &mut [Block]) {
    let mut used = rustc_hash::FxHashSet::default();
    let is_map = |name: Term| matches!(terms.compound(terms[name].sort), Some(Compound::Array(..)));
    for block in blocks.iter_mut().rev() {
        block.commands.reverse();
        block.commands.retain(|command| {
            if matches!(command, Command::Define { name, .. } if is_map(*name) && !used.contains(name)) {
                return false;
            }
            terms.subterms(&[command.formula(terms)], |term| used.insert(term));
            true
        });
        block.commands.reverse();
    }
}
