//! The sentences for Chalice's steps and errors.

use heaplight_chalice::events::{
    Attempt, Channel, Invariant, Level, LockChange, Message, MonitorOperation, Reason, Step,
};
use heaplight_source::{Sources, Span};

pub fn sentence(message: Message, sources: &Sources) -> String {
    let writer = Writer(sources);
    match message {
        Message::Step(step) => writer.step(step),
        Message::Attempt(attempt) => writer.attempt(attempt),
        Message::Reason(reason) => writer.reason(reason),
    }
}

/// The source text at a place. `this` may be left out there.
pub(super) fn written(sources: &Sources, span: Span) -> String {
    if span.start == span.end { "this".into() } else { sources.quote(span).to_string() }
}

struct Writer<'a>(&'a Sources);

impl Writer<'_> {
    fn code(&self, span: &Span) -> String {
        format!("`{}`", written(self.0, *span))
    }

    fn line(&self, span: &Span) -> u32 {
        self.0.position(span.start).line
    }

    fn channel(&self, channel: &Channel) -> String {
        match channel {
            Channel::Variable(name) => format!("`{name}`"),
            Channel::Written(span) => self.code(span),
        }
    }

    fn step(&self, step: &Step) -> String {
        use Step::*;
        let code = |span| self.code(span);
        match step {
            Call(method) => format!("Call `{method}`, of which only the contract is known."),
            PreconditionToCallee(method) => format!("The precondition goes to `{method}`."),
            PostconditionFromCallee(method) => {
                format!("`{method}` returns, and its postcondition comes back.")
            }
            Fork { method, .. } => format!("Start a new thread that runs `{method}`."),
            PreconditionToThread => "The precondition goes to the new thread.".into(),
            Join { method, token } => {
                format!("Wait for the thread of {} to finish `{method}`.", code(token))
            }
            PostconditionFromThread => "The postcondition comes back from the thread.".into(),
            Monitor(operation, object) => monitor_step(*operation, &code(object)),
            InvariantToMonitor(object) => {
                format!("The invariant goes into the monitor of {}.", code(object))
            }
            InvariantFromMonitor { object, read } => {
                let what = if *read {
                    "A share of the invariant, enough to read,"
                } else {
                    "The invariant"
                };
                format!("{what} comes out of the monitor of {}.", code(object))
            }
            CheckLockOrder(object) => format!(
                "Check `waitlevel << {}`, so that no cycle of waiting threads can form.",
                written(self.0, *object)
            ),
            CheckJoinOrder(token) => format!(
                "Check that the thread of {} needs nothing that this one holds or owes.",
                code(token)
            ),
            NewObject(class) => {
                format!("Create an object of `{class}`, with full permission to its fields.")
            }
            NewChannel { class, .. } => format!(
                "Create a channel `{class}`, with a level in the lock order and no credits."
            ),
            Send(channel) => format!(
                "Send a message along {}. That earns one credit, or pays one debt.",
                code(channel)
            ),
            WhereClauseToChannel(channel) => {
                format!("The `where` clause goes into {} with the message.", code(channel))
            }
            Receive(channel) => {
                format!("Wait for a message on {}. That spends one credit.", code(channel))
            }
            WhereClauseFromChannel(channel) => {
                format!("The `where` clause comes out of {} with the message.", code(channel))
            }
            MoveCredit { credit, channel, is_gained, is_conditional } => {
                let change = if *is_gained { "added to" } else { "subtracted from" };
                let proviso = if *is_conditional { ", if its condition holds" } else { "" };
                format!(
                    "{} is {change} this thread's balance of {}{proviso}.",
                    code(credit),
                    self.channel(channel)
                )
            }
            Prophecy(constant) => format!(
                "The constant {} turns out to have had this value all along.",
                code(constant)
            ),
            AutomaticFold(predicate) => format!("`{predicate}` is needed, so it is folded."),
            AutomaticUnfold(instance) => format!("{} is unfolded by default.", code(instance)),
            CheckFraming(kind) => {
                format!("The {} reads only what it has permission to.", noun(*kind))
            }
            CheckReflexive => "The invariant must allow that nothing changes.".into(),
            CheckTransitive => "The invariant must allow two of its changes in a row.".into(),
        }
    }

    fn attempt(&self, attempt: &Attempt) -> String {
        use Attempt::*;
        let forked = |method, fork, duty| {
            format!(
                "`{method}` is forked on line {}, and a thread must {duty} before it ends.",
                self.line(fork)
            )
        };
        match attempt {
            Assert => "The assertion might not hold.".into(),
            Assignment => "This assignment might fail.".into(),
            New => "This `new` might fail.".into(),
            Fold => "This predicate might not be foldable.".into(),
            AutomaticFold(predicate) => {
                format!("`{predicate}` is needed, but might not be foldable.")
            }
            Unfold => "The unfold might fail.".into(),
            Call => "This call might fail.".into(),
            Fork => "This fork might fail.".into(),
            CallPrecondition(method) | ForkPrecondition(method) => {
                format!("The precondition of `{method}` might not hold.")
            }
            Join => "This join might fail, or wait for ever.".into(),
            Monitor(operation, object) => monitor_attempt(*operation, &self.code(object)),
            MonitorInvariant(class) => {
                format!("The monitor invariant of `{class}` might not hold.")
            }
            Send => "This message might not be sendable.".into(),
            WhereClause(channel) => format!("The `where` clause of `{channel}` might not hold."),
            Receive => "This `receive` might wait for ever.".into(),
            Postcondition(method) => format!("The postcondition of `{method}` might not hold."),
            MethodDebt(method) => {
                format!("`{method}` might end with a debt that its postcondition does not state.")
            }
            UnpayableDebt(method) => {
                format!("Neither `{method}` nor anything that it starts ever sends a message.")
            }
            MethodLocks(method) => format!("`{method}` might lock or unlock more than it may."),
            ThreadDebt { method, fork } => forked(method, fork, "pay its debts"),
            ThreadLocks { method, fork } => forked(method, fork, "release its locks"),
            EstablishInvariant => "The loop invariant might not hold on entry.".into(),
            PreserveInvariant => "The loop invariant might not be preserved.".into(),
            LoopDebt => "An iteration might leave a debt that the invariant does not state.".into(),
            EndlessLoopDebt => "This loop never ends, and never sends a message.".into(),
            LocksBeforeLoop => {
                "The loop's `lockchange` must also list the locks that changed before it.".into()
            }
            LocksInLoop => "An iteration might lock or unlock more than it may.".into(),
            Framing(kind) => format!("The {} might be undefined.", noun(*kind)),
            Reflexive => "The invariant might not hold when nothing changes.".into(),
            Transitive => "The invariant might not hold across two changes that it allows.".into(),
        }
    }

    fn reason(&self, reason: &Reason) -> String {
        use Reason::*;
        let code = |span| self.code(span);
        match reason {
            Null(reference) => format!("{} might be null.", code(reference)),
            NullReceiver => "The receiver might be null.".into(),
            AmountNotPositive(access) => {
                format!("The amount in {} might not be positive.", code(access))
            }
            CountsAreNoFraction => "Counting permissions are not enough for `rd*`.".into(),
            FieldNotOwned { field, object } => {
                format!("That needs all of the permission to `{field}` of {}.", code(object))
            }
            LevelNotReadable(object) => format!(
                "Its level cannot be compared, as `mu` of {} might not be readable.",
                code(object)
            ),
            Leak(name) => format!("A permission to `{name}` might be left over, and would leak."),
            FunctionPrecondition(function) => {
                format!("The precondition of `{function}` might not hold.")
            }
            HeapNotSmaller => {
                "The callee's heap might not be strictly smaller. The call must stand inside an \
                               `unfolding`, and must not pass on what that unfolds."
                    .into()
            }
            SliceBounds => "The bound of this slice might lie outside the sequence.".into(),
            ReversedRange => "The start of this range might be greater than its end.".into(),
            AssignedBefore(constant) => {
                format!("{} might have been assigned before.", code(constant))
            }
            AlreadyShared(object) => format!("{} might be shared already.", code(object)),
            NotHeld { object, read } => {
                let which = if *read { "a read" } else { "the" };
                format!("This thread might not hold {which} lock of {}.", code(object))
            }
            LockChanged(lock) => format!("No `lockchange` clause covers {}.", self.owner(lock)),
            LockKept(lock) => format!("It might still hold {}.", self.owner(lock)),
            NotAbove { high, low } => {
                format!("The level of {} might not be above {}.", self.owner(high), self.level(low))
            }
            EmptyBounds { high, low } => format!(
                "The upper bound {} might not be above {}.",
                self.level(high),
                self.level(low)
            ),
            NotJoinable(token) => {
                format!("{} might be joined already, or not be this thread's to join.", code(token))
            }
            JoinCycle(token) => format!(
                "The thread of {} might be this one, or be waiting to join it.",
                code(token)
            ),
            TokenBelowWaitLevel(token) => format!(
                "The thread of {} might need a lock or a message that is held or owed here.",
                code(token)
            ),
            NoCreditToReceive(channel) => format!(
                "This thread might have no credit for {}, so nobody has to send.",
                code(channel)
            ),
            NotEnoughCredit(credit) => {
                format!("There might not be enough credit for {}.", code(credit))
            }
            DebtLeft(channel) => {
                format!("It might still owe a message to {}.", self.channel(channel))
            }
            DebtStranded(credit) => format!(
                "{} might be a debt, which nobody would have to take out and pay.",
                code(credit)
            ),
            CreditStranded(credit) => format!(
                "{} must stay with a thread, as the channel's messages carry debts.",
                code(credit)
            ),
            CreditUnused(channel) => format!(
                "A message on {} may carry a debt, so a credit for it must be spent first.",
                self.channel(channel)
            ),
            NoDebtHandedOver => {
                "It asks for a debt to a channel whose messages carry debts, so the condition \
                                 of that debt must hold."
                    .into()
            }
        }
    }

    fn level(&self, level: &Level) -> String {
        match level {
            Level::Thread(_) | Level::Debt(_) | Level::Lock { .. } => {
                format!("that of {}", self.owner(level))
            }
            _ => self.owner(level),
        }
    }

    /// What has the level.
    fn owner(&self, level: &Level) -> String {
        match level {
            Level::Bottom => "`lockbottom`".into(),
            Level::Written(term) => self.code(term),
            Level::Entry => "the `waitlevel` that the method began with".into(),
            Level::OtherThread => "the other thread's `waitlevel`".into(),
            Level::Thread(token) => format!("the thread of {}", self.code(token)),
            Level::Debt(channel) => {
                format!("{}, to which this thread still owes a message", self.channel(channel))
            }
            Level::Lock { object, change, statement } => {
                let line = self.line(statement);
                let history = match change {
                    LockChange::Acquired => format!("which is locked on line {line}"),
                    LockChange::Released => format!("which is unlocked on line {line}"),
                    LockChange::Downgraded => format!("which is downgraded on line {line}"),
                    LockChange::Reordered => format!("which is reordered on line {line}"),
                    LockChange::ByCallee(method) => {
                        format!("whose lock `{method}` may change on line {line}")
                    }
                    LockChange::ByLoop => format!("whose lock the loop on line {line} may change"),
                };
                format!("{}, {history}", self.code(object))
            }
        }
    }
}

fn noun(kind: Invariant) -> &'static str {
    match kind {
        Invariant::Monitor => "invariant",
        Invariant::WhereClause => "`where` clause",
    }
}

fn monitor_step(operation: MonitorOperation, object: &str) -> String {
    use MonitorOperation::*;
    match operation {
        Share => format!("Share {object}: it gets a lock, and a level in the lock order."),
        Unshare => {
            format!("Make {object} local again. What its monitor held stays with this thread.")
        }
        Acquire { read: false } => format!("Acquire the lock of {object}."),
        Acquire { read: true } => format!("Acquire a read lock of {object}."),
        Release { read: false } => format!("Release the lock of {object}."),
        Release { read: true } => format!("Release the read lock of {object}."),
        Downgrade => format!("Turn the lock of {object} into a read lock."),
        Reorder => format!("Move {object} to a new level in the lock order."),
        Free => format!("Free {object}, giving up all of its fields."),
    }
}

fn monitor_attempt(operation: MonitorOperation, object: &str) -> String {
    use MonitorOperation::*;
    let verb = match operation {
        Acquire { .. } => return format!("Acquiring {object} might deadlock."),
        Share => "share",
        Unshare => "unshare",
        Release { .. } => "release",
        Downgrade => "downgrade",
        Reorder => "reorder",
        Free => "free",
    };
    format!("It might not be possible to {verb} {object}.")
}
