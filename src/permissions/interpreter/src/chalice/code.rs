//! A method as a list of instructions, so that a thread can stop anywhere and go on later.

use heaplight_chalice::typed::{Bounds, MonitorOperation};
use heaplight_ivl::{Assertion, Expression, FieldId, MethodId, Statement, Type, Variable};
use heaplight_source::Span;

pub struct Code {
    pub methods: Vec<MethodCode>,
    pub classes: Vec<Class>,
}

pub struct MethodCode {
    /// A method of an external class has none.
    pub instructions: Option<Vec<(Instruction, Span)>>,
    /// Whether its contract may leave a lock or a debt to its caller.
    pub leaves_obligations: bool,
    /// The channels to which its precondition may take on a debt before it speaks of `waitlevel`.
    pub debts: Vec<Expression>,
}

pub struct Class {
    pub fields: Vec<FieldId>,
    /// The monitor invariant, or the `where` clause of a channel.
    pub invariants: Vec<Assertion>,
    /// `this`, and for a channel the parts of a message.
    pub parameters: Vec<Variable>,
    pub is_channel: bool,
    pub has_old: bool,
    pub has_credit: bool,
}

pub enum Instruction {
    Plain(Statement),
    /// Gives a `ghost const` the value that it has had all along.
    Resolve(Variable, Expression),
    New {
        target: Variable,
        class: usize,
        bounds: Bounds<Expression>,
    },
    Call {
        method: MethodId,
        arguments: Vec<Expression>,
        targets: Vec<Variable>,
    },
    Fork {
        method: MethodId,
        arguments: Vec<Expression>,
        token: Option<Variable>,
    },
    Join {
        token: Expression,
        targets: Vec<Variable>,
    },
    /// The first of the message is the channel.
    Send {
        class: usize,
        message: Vec<Expression>,
    },
    Receive {
        class: usize,
        channel: Expression,
        targets: Vec<Variable>,
    },
    Monitor {
        operation: MonitorOperation,
        class: usize,
        object: Expression,
        bounds: Bounds<Expression>,
    },
    /// The head of a loop, and how control gets there.
    Invariant {
        clauses: Vec<Assertion>,
        is_entry: bool,
    },
    JumpUnless(Expression, usize),
    Jump(usize),
}

/// What an assertion can say of the thread. Each is a variable that the scheduler keeps current.
#[derive(Clone, Copy)]
pub enum Builtin {
    /// The fraction that `rd` means in the contract of the current method.
    MethodRead,
    LoopRead,
    /// The highest level among the locks held. Debts count only in the first precondition: they
    /// mean that someone waits, and a run shows if that is for ever.
    WaitLevel,
    WriteLocks,
    ReadLocks,
    /// Never has a value, and stands for what a run cannot tell, such as `eval`.
    Unknown,
}

impl Builtin {
    pub fn variable(self) -> Variable {
        let ty = match self {
            Builtin::WriteLocks | Builtin::ReadLocks => Type::Set(Type::Ref.into()),
            _ => Type::Perm,
        };
        Variable { name: format!("$thread{}", self as u8).into(), ty }
    }
}
