use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Z3's text interface: SMT-LIB in, answer out, in one lasting context.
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
    /// Counts the turns, so that a Prover can tell whether the context is as it left it.
    turn: Cell<u64>,
    state: Cell<Option<ContextState>>,
}

/// What the next Prover must know to take the context over without resetting it.
#[derive(Clone, Copy)]
pub(crate) struct ContextState {
    pub options: &'static str,
    pub scopes: usize,
}

impl Solver {
    pub fn new(z3: Box<dyn Z3>) -> Solver {
        Solver(Rc::new(Shared { z3: RefCell::new(z3), turn: Cell::new(0), state: Cell::new(None) }))
    }

    /// Makes the next user reset the context. Hosts call it when they have replaced Z3.
    pub fn forget(&self) {
        self.0.turn.set(self.turn() + 1);
        self.0.state.set(None);
    }

    /// Runs a script in a reset context. Options outlive a reset, so it must set all that it needs.
    pub fn run_alone(&self, script: &str) -> Result<String, Interrupt> {
        self.evaluate(&format!("(reset){script}"), None)
    }

    pub(crate) fn turn(&self) -> u64 {
        self.0.turn.get()
    }

    pub(crate) fn state(&self) -> Option<ContextState> {
        self.0.state.get()
    }

    pub(crate) fn evaluate(
        &self,
        script: &str,
        after: Option<ContextState>,
    ) -> Result<String, Interrupt> {
        self.forget();
        let answer = self.0.z3.borrow_mut().evaluate(script)?;
        self.0.state.set(after);
        Ok(answer)
    }
}
