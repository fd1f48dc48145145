use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub(crate) const RESET: &str = "(reset)";

/// Z3's text interface: SMT-LIB in, answer out, in one lasting context. A script that starts with
/// `(reset)` gets a context that depends on nothing but the rest of that line.
pub trait Z3 {
    fn evaluate(&mut self, script: &str) -> Result<String, Interrupt>;
}

/// Why Z3 gave no answer. It ends the run, whose trace stays usable.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Interrupt {
    #[error("Z3 has not been loaded yet")]
    NotLoaded,
    #[error("the run was stopped")]
    Stopped,
    #[error("the time limit was reached")]
    Timeout,
    #[error("internal fault: {0}")]
    Fault(String),
}

/// The one Z3 context, which Provers take turns to use. Clones share it.
#[derive(Clone)]
pub struct Solver(Rc<Shared>);

struct Shared {
    z3: RefCell<Box<dyn Z3>>,
    /// Counts the scripts, so that a Prover can tell whether the context is as it left it.
    turn: Cell<u64>,
}

impl Solver {
    pub fn new(z3: Box<dyn Z3>) -> Solver {
        Solver(Rc::new(Shared { z3: RefCell::new(z3), turn: Cell::new(0) }))
    }

    /// Runs a script in a new context with these options.
    pub fn run_alone(&self, options: &str, script: &str) -> Result<String, Interrupt> {
        self.evaluate(&(reset(options) + script))
    }

    pub(crate) fn turn(&self) -> u64 {
        self.0.turn.get()
    }

    pub(crate) fn evaluate(&self, script: &str) -> Result<String, Interrupt> {
        self.0.turn.set(self.turn() + 1);
        self.0.z3.borrow_mut().evaluate(script)
    }
}

/// The empty question makes Z3 build its solver, which the host then keeps ready.
pub(crate) fn reset(options: &str) -> String {
    format!("{RESET}{options}(push)(check-sat)(pop)\n")
}
