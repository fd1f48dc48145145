//! What the lowering has to tell people, as data. The caller turns it into sentences.
//!
//! A `Span` in here stands for the source text at that place, and an empty one for `this`.

use heaplight_ivl::Name;
use heaplight_source::{Sources, Span};

pub use crate::syntax::MonitorOperation;

/// The hidden variables of one entry for a lock. The mode is positive for a write lock and
/// negative for a read lock, and the latest entry for an object counts.
pub const LOCK_OBJECT: &str = "$lock.object";
pub const LOCK_MODE: &str = "$lock.mode";
pub const LOCK_LEVEL: &str = "$lock.level";
/// The hidden variables of one part of a channel's balance.
pub const CREDIT_CHANNEL: &str = "$credit.channel";
pub const CREDIT_BALANCE: &str = "$credit.balance";
/// The functions for the `waitlevel`, and for the mode of an object, as the method begins.
pub const ENTRY_LEVEL: &str = "waitlevel₀";
pub const ENTRY_MODE: &str = "lockedAtStart";

/// The id of the reasons that two levels might not be in order.
pub const LOCK_ORDER: &str = "lock.order";

/// A statement that deals with another thread, a monitor or a channel.
#[derive(Clone, Debug)]
pub struct Event {
    pub span: Span,
    pub step: Step,
    /// A hidden variable that has the token, object or channel once the statement is done.
    /// It is `null` for a fork without a token.
    pub party: Name,
}

#[derive(Clone, Copy, Debug)]
pub enum Message<'a> {
    Step(&'a Step),
    Attempt(&'a Attempt),
    Reason(&'a Reason),
}

/// Gives the sentence for a message.
pub type Words = fn(Message, &Sources) -> String;

/// What happens in a step.
#[derive(Clone, Debug)]
pub enum Step {
    Call(Name),
    PreconditionToCallee(Name),
    PostconditionFromCallee(Name),
    Fork { method: Name, token: Option<Name> },
    PreconditionToThread,
    Join { method: Name, token: Span },
    PostconditionFromThread,
    Monitor(MonitorOperation, Span),
    InvariantToMonitor(Span),
    InvariantFromMonitor { object: Span, read: bool },
    CheckLockOrder(Span),
    CheckJoinOrder(Span),
    NewObject(Name),
    NewChannel { class: Name, target: Span },
    Send(Span),
    WhereClauseToChannel(Span),
    Receive(Span),
    WhereClauseFromChannel(Span),
    MoveCredit { credit: Span, channel: Channel, is_gained: bool, is_conditional: bool },
    Prophecy(Span),
    AutomaticFold(Name),
    AutomaticUnfold(Span),
    CheckFraming(Invariant),
    CheckReflexive,
    CheckTransitive,
}

/// How a channel is known: by a variable of the method, or as a contract writes it.
#[derive(Clone, Debug)]
pub enum Channel {
    Variable(Name),
    Written(Span),
}

#[derive(Clone, Copy, Debug)]
pub enum Invariant {
    Monitor,
    WhereClause,
}

/// What was attempted when a check failed: the first half of an error.
#[derive(Clone, Debug)]
pub enum Attempt {
    Assert,
    Assignment,
    New,
    Fold,
    AutomaticFold(Name),
    Unfold,
    Call,
    CallPrecondition(Name),
    Fork,
    ForkPrecondition(Name),
    Join,
    Monitor(MonitorOperation, Span),
    MonitorInvariant(Name),
    Send,
    WhereClause(Name),
    Receive,
    Postcondition(Name),
    MethodDebt(Name),
    UnpayableDebt(Name),
    MethodLocks(Name),
    ThreadDebt { method: Name, fork: Span },
    ThreadLocks { method: Name, fork: Span },
    EstablishInvariant,
    PreserveInvariant,
    LoopDebt,
    EndlessLoopDebt,
    LocksBeforeLoop,
    LocksInLoop,
    Framing(Invariant),
    Reflexive,
    Transitive,
}

/// Why a check failed: the second half of an error.
#[derive(Clone, Debug)]
pub enum Reason {
    Null(Span),
    NullReceiver,
    AmountNotPositive(Span),
    CountsAreNoFraction,
    FieldNotOwned { field: Name, object: Span },
    LevelNotReadable(Span),
    Leak(Name),
    FunctionPrecondition(Name),
    HeapNotSmaller,
    SliceBounds,
    ReversedRange,
    AssignedBefore(Span),
    AlreadyShared(Span),
    NotHeld { object: Span, read: bool },
    LockChanged(Level),
    LockKept(Level),
    NotAbove { high: Level, low: Level },
    EmptyBounds { high: Level, low: Level },
    NotJoinable(Span),
    JoinCycle(Span),
    TokenBelowWaitLevel(Span),
    NoCreditToReceive(Span),
    NotEnoughCredit(Span),
    DebtLeft(Channel),
    DebtStranded(Span),
    CreditStranded(Span),
    CreditUnused(Channel),
    NoDebtHandedOver,
}

/// Where a level in the lock order comes from.
#[derive(Clone, Debug)]
pub enum Level {
    Bottom,
    Written(Span),
    /// The `waitlevel` that the method began with.
    Entry,
    /// The `waitlevel` of a thread that is joined.
    OtherThread,
    /// The level of the thread of a token.
    Thread(Span),
    Debt(Channel),
    /// That of an object, since a statement did something to its lock.
    Lock {
        object: Span,
        change: LockChange,
        statement: Span,
    },
}

#[derive(Clone, Debug)]
pub enum LockChange {
    Acquired,
    Released,
    Downgraded,
    Reordered,
    ByCallee(Name),
    ByLoop,
}

impl Attempt {
    pub fn id(&self) -> &'static str {
        match self {
            Attempt::Assert => "assert.failed",
            Attempt::Assignment => "assignment.failed",
            Attempt::New => "new.failed",
            Attempt::Fold | Attempt::AutomaticFold(_) => "fold.failed",
            Attempt::Unfold => "unfold.failed",
            Attempt::Call => "call.failed",
            Attempt::CallPrecondition(_) => "call.precondition",
            Attempt::Fork => "fork.failed",
            Attempt::ForkPrecondition(_) => "fork.precondition",
            Attempt::Join => "join.failed",
            Attempt::Monitor(MonitorOperation::Share, _) => "share.failed",
            Attempt::Monitor(MonitorOperation::Unshare, _) => "unshare.failed",
            Attempt::Monitor(MonitorOperation::Acquire { .. }, _) => "acquire.failed",
            Attempt::Monitor(MonitorOperation::Release { .. }, _) => "release.failed",
            Attempt::Monitor(MonitorOperation::Downgrade, _) => "downgrade.failed",
            Attempt::Monitor(MonitorOperation::Reorder, _) => "reorder.failed",
            Attempt::Monitor(MonitorOperation::Free, _) => "free.failed",
            Attempt::MonitorInvariant(_) => "monitor.invariant",
            Attempt::Send => "send.failed",
            Attempt::WhereClause(_) => "send.where",
            Attempt::Receive => "receive.failed",
            Attempt::Postcondition(_) => "postcondition.violated",
            Attempt::MethodDebt(_) | Attempt::UnpayableDebt(_) | Attempt::ThreadDebt { .. } => {
                "method.debt"
            }
            Attempt::MethodLocks(_) | Attempt::ThreadLocks { .. } => "method.lockchange",
            Attempt::EstablishInvariant => "invariant.not.established",
            Attempt::PreserveInvariant => "invariant.not.preserved",
            Attempt::LoopDebt | Attempt::EndlessLoopDebt => "loop.debt",
            Attempt::LocksBeforeLoop | Attempt::LocksInLoop => "loop.lockchange",
            Attempt::Framing(_) => "not.wellformed",
            Attempt::Reflexive => "invariant.not.reflexive",
            Attempt::Transitive => "invariant.not.transitive",
        }
    }
}

impl Reason {
    pub fn id(&self) -> &'static str {
        use Reason::*;
        match self {
            Null(_) | NullReceiver => "receiver.null",
            AmountNotPositive(_) => "permission.not.positive",
            CountsAreNoFraction | FieldNotOwned { .. } | LevelNotReadable(_) => {
                "insufficient.permission"
            }
            Leak(_) => "leak",
            FunctionPrecondition(_) => "function.precondition",
            HeapNotSmaller => "heap.not.smaller",
            SliceBounds => "slice.bounds",
            ReversedRange => "range.reversed",
            AssignedBefore(_) => "constant.assigned",
            AlreadyShared(_) => "already.shared",
            NotHeld { .. } => "lock.not.held",
            LockChanged(_) => "lock.changed",
            LockKept(_) => "lock.kept",
            NotAbove { .. } | EmptyBounds { .. } | JoinCycle(_) | TokenBelowWaitLevel(_) => {
                LOCK_ORDER
            }
            NotJoinable(_) => "token.not.joinable",
            NoCreditToReceive(_) | NotEnoughCredit(_) => "insufficient.credit",
            DebtLeft(_) => "debt.left",
            DebtStranded(_) => "debt.stranded",
            CreditStranded(_) | CreditUnused(_) | NoDebtHandedOver => "credit.unused",
        }
    }
}
