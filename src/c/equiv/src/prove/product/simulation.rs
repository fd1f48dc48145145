use std::rc::Rc;

use heaplight_logic::Term;

use super::{Product, Step};
use crate::Map;
use crate::prove::{Attempt, substitute};

impl Product<'_> {
    /// Runs the product on some small arguments, which weakens the invariants without Z3.
    pub fn simulate(&mut self) -> Attempt<()> {
        let (terms, parameters) = (self.goal.terms, self.remembered());
        let mut random = fastrand::Rng::with_seed(1);
        let mut known: Map<usize, Rc<[Step]>> = Map::default();
        for _ in 0..24 {
            let mut symbols: Vec<_> = parameters.iter().map(|(symbol, _)| *symbol).collect();
            let mut point: Vec<_> = parameters
                .iter()
                .map(|(_, scalar)| scalar.term(terms, random.i64(-6..12) as u64))
                .collect();
            let mut node = 0;
            for _ in 0..40 {
                let key =
                    self.nodes.get_index(node).map(|(key, _)| key.clone()).expect("it was entered");
                let moves = self.moves(&key);
                let steps =
                    known.entry(node).or_insert_with(|| self.steps(&key, &moves).into()).clone();
                let evaluate = |term| substitute(terms, term, &symbols, &point);
                let Some(step) = steps.iter().find(|step| {
                    evaluate(step.guard) == Term::TRUE && self.returns(&step.to) != [true; 2]
                }) else {
                    break;
                };
                let (to, values) = self.enter(step)?;
                point = values.into_iter().map(evaluate).collect();
                if !point.iter().all(|&value| terms.is_value(value)) {
                    break;
                }
                self.nodes[to].include(terms, &point);
                self.pending.insert(to);
                (node, symbols) = (to, self.nodes[to].symbols.clone());
            }
        }
        Ok(())
    }
}
