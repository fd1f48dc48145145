//! Keeps Z3's stack of scopes in step with the facts of the path that is being asked about.

use std::fmt::Write;

use heaplight_logic::{Term, Terms};

use crate::declarations::Declarations;
use crate::z3::reset;
use crate::{Configuration, Facts, Interrupt, Solver};

pub(crate) struct Session {
    solver: Solver,
    terms: Terms,
    configuration: Configuration,
    pub declarations: Declarations,
    sent: Facts,
    scopes: Vec<Scope>,
    /// The solver's turn after this session's last script.
    turn: Option<u64>,
    pub bytes_sent: u64,
}

/// What had been sent when a scope was opened.
struct Scope {
    facts: usize,
    declarations: usize,
}

impl Session {
    pub fn new(solver: Solver, terms: Terms, configuration: Configuration) -> Session {
        let declarations = Declarations::new(terms.clone());
        let (sent, scopes) = (Facts::default(), Vec::new());
        Session {
            solver,
            terms,
            configuration,
            declarations,
            sent,
            scopes,
            turn: None,
            bytes_sent: 0,
        }
    }

    pub fn is_current(&self) -> bool {
        self.turn == Some(self.solver.turn())
    }

    /// Makes the next question start from a reset context.
    pub fn start_afresh(&mut self) {
        self.turn = None;
    }

    /// Runs commands in a scope of their own, under the facts. The commands may mention `used`.
    pub fn ask(
        &mut self,
        facts: &Facts,
        used: &[Term],
        commands: &str,
    ) -> Result<String, Interrupt> {
        let mut script = self.prepare(facts, used);
        _ = write!(script, "(push)\n{commands}(pop)\n");
        self.follow_up(&script)
    }

    /// Runs commands in the context as the last question left it.
    pub fn follow_up(&mut self, script: &str) -> Result<String, Interrupt> {
        self.bytes_sent += script.len() as u64;
        let answer = self.solver.evaluate(script)?;
        self.turn = Some(self.solver.turn());
        Ok(answer)
    }

    /// The same question as a script that stands alone.
    pub fn standalone(&self, facts: &Facts, used: &[Term], commands: &str) -> String {
        let mut declarations = self.declarations.clone();
        declarations.rewind(0);
        let (mut script, mut assertions) =
            (self.configuration.options.replace(")(", ")\n(") + "\n", String::new());
        for fact in facts.since(0) {
            declarations.cover(fact.term, &mut script);
            _ = writeln!(assertions, "(assert {}) ; {}", self.terms.smtlib(fact.term), fact.reason);
        }
        used.iter().for_each(|&term| declarations.cover(term, &mut script));
        declarations.release_axioms(&mut script);
        script + &assertions + commands
    }

    fn prepare(&mut self, facts: &Facts, used: &[Term]) -> String {
        let mut script = String::new();
        let kept = if self.is_current() {
            self.close_scopes(facts, &mut script)
        } else {
            self.take_over(&mut script)
        };
        let missing = facts.since(kept);
        if self.scopes.is_empty() {
            self.open_scope(0, &mut script);
        }
        for (position, fact) in (kept..).zip(&missing) {
            if fact.branch || (position == kept && kept > 0) {
                self.open_scope(position, &mut script);
            }
            self.declarations.cover(fact.term, &mut script);
            _ = writeln!(script, "(assert {})", self.terms.smtlib(fact.term));
        }
        self.sent = facts.clone();
        used.iter().for_each(|&term| self.declarations.cover(term, &mut script));
        self.declarations.release_axioms(&mut script);
        script
    }

    fn take_over(&mut self, script: &mut String) -> usize {
        let Configuration { options, thorough_limit, .. } = self.configuration;
        _ = writeln!(script, "{}(set-option :rlimit {thorough_limit})", reset(options));
        self.scopes.clear();
        self.declarations.rewind(0);
        0
    }

    /// Closes the scopes that hold facts of another path, and says how many facts stay.
    fn close_scopes(&mut self, facts: &Facts, script: &mut String) -> usize {
        let shared = self.sent.shared_length(facts);
        if shared == self.sent.len() {
            return shared;
        }
        let first_closed = self.scopes.partition_point(|scope| scope.facts <= shared) - 1;
        let Scope { facts: kept, declarations } = self.scopes[first_closed];
        _ = writeln!(script, "(pop {})", self.scopes.len() - first_closed);
        self.scopes.truncate(first_closed);
        self.declarations.rewind(declarations);
        kept
    }

    fn open_scope(&mut self, facts: usize, script: &mut String) {
        if facts > 0 {
            // In the outer scope they outlive the inner one.
            self.declarations.release_axioms(script);
        }
        self.scopes.push(Scope { facts, declarations: self.declarations.mark() });
        script.push_str("(push)\n");
    }
}
