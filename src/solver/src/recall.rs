//! Spares Z3 the questions that it has answered before. Its answer depends only on the scripts
//! since the last reset, so a digest of these finds the very answer that it would give.

use heaplight_cache::{Cache, Digest};

use crate::z3::RESET;
use crate::{Interrupt, Solver, Z3};

struct Recalling {
    solver: Solver,
    answers: Cache<String>,
    history: Digest,
    /// The scripts that Z3 has to catch up on before a new one.
    unsent: Vec<String>,
}

impl Solver {
    /// The same Z3, with its answers kept in a cache. Nothing else may use it in between.
    pub fn recalling(self, answers: Cache<String>) -> Solver {
        let (history, unsent) = (Digest::default(), Vec::new());
        Solver::new(Box::new(Recalling { solver: self, answers, history, unsent }))
    }
}

impl Z3 for Recalling {
    fn evaluate(&mut self, script: &str) -> Result<String, Interrupt> {
        if script.starts_with(RESET) {
            (self.history, self.unsent) = (Digest::default(), Vec::new());
        }
        self.history = Digest::of((self.history, script));
        if let Some(answer) = self.answers.get(self.history) {
            self.unsent.push(script.into());
            return Ok(answer);
        }
        for earlier in std::mem::take(&mut self.unsent) {
            self.solver.evaluate(&earlier)?;
        }
        let answer = self.solver.evaluate(script)?;
        self.answers.insert(self.history, answer.clone());
        Ok(answer)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::rc::Rc;

    use super::*;

    struct Listener(Rc<RefCell<String>>);

    impl Z3 for Listener {
        fn evaluate(&mut self, script: &str) -> Result<String, Interrupt> {
            self.0.borrow_mut().push_str(script);
            Ok(script.to_uppercase())
        }
    }

    #[test]
    fn z3_hears_a_known_script_only_on_the_way_to_a_new_one() {
        let heard = Rc::new(RefCell::new(String::new()));
        let solver = Solver::new(Box::new(Listener(heard.clone()))).recalling(Cache::default());
        let run = |scripts: &[&str]| {
            for script in scripts {
                assert_eq!(solver.evaluate(script), Ok(script.to_uppercase()));
            }
            heard.take()
        };
        assert_eq!(run(&["(reset)a", "b", "c"]), "(reset)abc");
        assert_eq!(run(&["(reset)a", "b"]), "");
        assert_eq!(run(&["(reset)a", "c"]), "(reset)ac");
    }
}
