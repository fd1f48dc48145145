//! What the Prover can show without Z3: whatever follows by congruence, by propagating known truth
//! values, and by a little linear arithmetic. It never splits cases, so each answer is quick.

mod arithmetic;
mod graph;

use heaplight_logic::{Op, Sort, Term, Terms};

use crate::Facts;
use graph::Graph;

pub(crate) struct Knowledge {
    terms: Terms,
    graph: Graph,
    learnt: Facts,
    /// The graph's mark before each learnt fact.
    marks: Vec<usize>,
}

impl Knowledge {
    pub fn new(terms: Terms) -> Knowledge {
        Knowledge {
            graph: Graph::new(terms.clone()),
            terms,
            learnt: Facts::default(),
            marks: Vec::new(),
        }
    }

    pub fn proves(&mut self, facts: &Facts, goal: Term) -> bool {
        self.learn(facts);
        self.shows(goal)
    }

    pub fn representative(&mut self, facts: &Facts, term: Term) -> Term {
        self.learn(facts);
        if self.graph.has(term) || self.terms[term].arguments.is_empty() {
            return self.graph.root(term);
        }
        let mark = self.graph.mark();
        self.graph.add(term);
        let root = self.graph.root(term);
        self.graph.rewind(mark);
        root
    }

    pub fn is_undetermined(&mut self, facts: &Facts, condition: Term) -> bool {
        self.learn(facts);
        self.is_open(condition)
    }

    fn is_open(&self, condition: Term) -> bool {
        let terms = &self.terms;
        let is_unused = |term: Term| {
            matches!(terms[term].op, Op::Apply(_))
                && terms[term].arguments.is_empty()
                && !self.graph.has(term)
        };
        let is_free_in = |term, other| is_unused(term) && !terms.constants(other).contains(&term);
        match (terms[condition].op, &*terms[condition].arguments) {
            (Op::Not, &[inner]) => self.is_open(inner),
            (Op::Equal | Op::Less | Op::LessEqual, &[left, right]) => {
                is_free_in(left, right) || is_free_in(right, left)
            }
            _ => terms[condition].sort == Sort::Bool && is_unused(condition),
        }
    }

    fn learn(&mut self, facts: &Facts) {
        let shared = self.learnt.shared_length(facts);
        if let Some(&mark) = self.marks.get(shared) {
            self.graph.rewind(mark);
            self.marks.truncate(shared);
        }
        for fact in facts.since(shared) {
            self.marks.push(self.graph.mark());
            self.graph.assume(fact.term, true);
        }
        self.learnt = facts.clone();
    }

    fn shows(&mut self, goal: Term) -> bool {
        let terms = self.terms.clone();
        if self.graph.is_contradictory() || self.graph.root(goal) == Term::TRUE {
            return true;
        }
        if terms[goal].op == Op::And {
            return terms[goal].arguments.iter().all(|&conjunct| self.shows(conjunct));
        }
        let mark = self.graph.mark();
        let shown = match (terms[goal].op, &*terms[goal].arguments) {
            (Op::Implies, &[premise, conclusion]) => {
                self.graph.assume(premise, true);
                self.shows(conclusion) || arithmetic::refutes(&terms, &self.graph, mark)
            }
            _ => {
                self.graph.assume(goal, false);
                self.graph.is_contradictory() || arithmetic::refutes(&terms, &self.graph, mark)
            }
        };
        self.graph.rewind(mark);
        shown
    }
}
