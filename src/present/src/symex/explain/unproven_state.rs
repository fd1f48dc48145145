//! Values for the program's variables and fields with which a goal is false. They fit what the
//! proof knows, and are no counterexample: only a run of the interpreter is one.

use heaplight_ivl::Moment;
use heaplight_ivl::written_name;
use heaplight_logic::{Op, Sort, Term};
use heaplight_solver::Answer;
use heaplight_symex::{Checkpoint, Examiner, Heap, Run};

use super::types::Valuation;
use crate::symex::run::Viewer;
use crate::symex::view::naming::Naming;

const MOST_VALUES: usize = 40;

/// Z3's values are put back beside the path conditions, and count only if it then finds that
/// all of them hold together. With quantifiers it often cannot tell.
pub(super) fn unproven_state(
    viewer: Viewer,
    examiner: &mut Examiner,
    goal: Term,
    before: &Heap,
) -> Run<Option<Vec<Valuation>>> {
    let terms = viewer.terms;
    let null = terms.null();
    examiner.separate()?;
    let state = examiner.path.checkpoint();
    let prover = &mut examiner.path.decider.prover;
    if viewer.rests_on_axioms(&state, goal) {
        return Ok(None);
    }
    let subjects = viewer.subjects(&state, goal, before);
    let wanted: Vec<Term> = subjects.iter().map(|subject| subject.1).chain([null]).collect();
    let (answer, values) = prover.counterexample(state.facts(), goal, &wanted)?;
    if answer != Answer::Refuted {
        return Ok(None);
    }
    let mut objects = vec![(values[subjects.len()], "null", null)];
    let (mut valuations, mut pinned) = (Vec::new(), Vec::new());
    for ((name, term), &value) in subjects.iter().zip(&values) {
        let Some(literal) = value else { continue };
        let value = if terms.is_value(literal) {
            pinned.push(terms.equal(*term, literal));
            Some(terms.show(literal))
        } else if let Some(&(_, first, same)) = objects.iter().find(|it| it.0 == value) {
            pinned.push(terms.equal(*term, same));
            Some(first.into())
        } else {
            pinned.extend(objects.iter().map(|other| terms.not(terms.equal(*term, other.2))));
            objects.push((value, name, *term));
            None
        };
        valuations.push(Valuation { name: name.clone(), value });
    }
    let facts = state.facts().with(terms.all(pinned));
    let is_confirmed = prover.counterexample(&facts, goal, &[])?.0 == Answer::Refuted;
    Ok(is_confirmed.then_some(valuations))
}

impl Viewer<'_> {
    /// Z3 is given an axiom or a function's definition only once its trigger could match, so a
    /// model may break the others, and give a function a value that it does not have.
    fn rests_on_axioms(&self, state: &Checkpoint, goal: Term) -> bool {
        let terms = &self.terms;
        let roots: Vec<_> = state.facts().newest_first().map(|it| it.term).chain([goal]).collect();
        terms.subterms(&roots, |_| true).into_iter().any(|term| match terms[term].op {
            Op::Collection(..) => true,
            Op::Apply(symbol) => self.is_a_function(terms.show_symbol(symbol)),
            _ => false,
        })
    }

    fn is_a_function(&self, name: &str) -> bool {
        let program = &self.shared.program;
        let own = program.functions.iter().map(|function| &function.name);
        let of_domains = program.domain_functions.iter().map(|function| &function.name);
        own.chain(of_domains).any(|it| written_name(it) == name)
    }

    /// The variables, then the fields, then the fields that have changed since the member's start.
    fn subjects(&self, state: &Checkpoint, goal: Term, before: &Heap) -> Vec<(String, Term)> {
        let naming = Naming::new(*self, &state.store);
        let mut subjects = naming.variables.clone();
        subjects.extend(self.terms[goal].free.iter().map(|&free| (self.terms.show(free), free)));
        subjects.extend(naming.clone().through(before));
        let entry = state.old.get(&Moment::Entry);
        for (name, value) in entry.map(|heap| naming.clone().through(heap)).unwrap_or_default() {
            if !subjects.contains(&(name.clone(), value)) {
                subjects.push((format!("old({name})"), value));
            }
        }
        let reference = self.terms[self.terms.null()].sort;
        subjects.retain(|&(_, term)| match self.terms[term].sort {
            sort @ Sort::Compound(_) => sort == reference,
            _ => true,
        });
        subjects.truncate(MOST_VALUES);
        subjects
    }
}
