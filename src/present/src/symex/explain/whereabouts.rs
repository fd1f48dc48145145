//! Looks for a missing permission: in the frames of loops, inside predicates and wands, and back
//! along the path.

use std::rc::Rc;

use heaplight_ivl::Resource;
use heaplight_logic::{Op, Term};
use heaplight_semantics::{AttemptKind, Instruction};
use heaplight_source::Span;
use heaplight_symex::{Chunk, Claim, Heap, Run, StepKind};

use super::case::Case;
use super::types::Clue;

/// How many predicate instances are opened in the search.
const MOST_OPENED: usize = 8;

pub(super) struct Lead {
    pub clue: Clue,
    pub remedy: Option<Remedy>,
}

/// What might mend the proof, in Viper's syntax.
pub(super) enum Remedy {
    Unfold(String),
    Statement(String),
    Invariant(Span, Vec<String>),
}

fn lead(text: String, span: Span, remedy: Option<Remedy>) -> Lead {
    Lead { clue: Clue { text, span }, remedy }
}

impl Case<'_> {
    pub fn whereabouts(&mut self, claim: &Claim) -> Run<Vec<Lead>> {
        if let Some(lead) = self.null_receiver(claim)? {
            return Ok(vec![lead]);
        }
        let part = self.part_held(claim)?;
        let it = if part.is_some() { "The rest" } else { "It" };
        let mut leads = Vec::new();
        leads.extend(self.unframed());
        leads.extend(self.in_frames(claim)?);
        if let Some(chunk) = self.container(&self.state.heap, claim)? {
            let instance = self.naming.assertion(&chunk.claim);
            let text = format!("{it} is still folded in `{instance}`.");
            leads.push(lead(text, chunk.origin, Some(Remedy::Unfold(instance))));
        }
        leads.extend(self.unfolded(claim)?);
        leads.extend(self.promised(claim));
        if self.unframed().is_none() {
            leads.extend(self.last_loss(claim)?);
        }
        if leads.is_empty() {
            leads.push(self.never_held(claim));
        }
        leads.splice(0..0, part);
        Ok(leads)
    }

    /// A specification starts from an empty heap, whatever the path holds.
    fn unframed(&self) -> Option<Lead> {
        let text =
            "A specification may read only what its own earlier conjuncts give permission to.";
        let is_unframed = matches!(
            self.failure.attempt.kind,
            AttemptKind::Contract | AttemptKind::Function(_) | AttemptKind::Predicate(_)
        );
        is_unframed.then(|| lead(text.into(), self.failure.error.span, None))
    }

    fn null_receiver(&mut self, claim: &Claim) -> Run<Option<Lead>> {
        if !claim.is_field() || claim.is_quantified() {
            return Ok(None);
        }
        let is_null = self.viewer.terms.equal(claim.arguments[0], self.viewer.terms.null());
        let text = format!(
            "`{}` is null here, and null has no fields.",
            self.naming.show(claim.arguments[0])
        );
        let is_known = self.examiner.path.decider.prover.knows(self.state.facts(), is_null)?;
        Ok(is_known.then(|| lead(text, self.failure.obligation.culprit, None)))
    }

    fn part_held(&mut self, claim: &Claim) -> Run<Option<Lead>> {
        let held = self.amount_in(&self.state.heap, claim)?;
        let terms = self.viewer.terms;
        let is_some = terms.is_value(held) && held != terms.real(0) && !claim.is_quantified();
        let text = format!("Only {} of it is held.", terms.show(held));
        Ok(is_some.then(|| lead(text, self.failure.obligation.culprit, None)))
    }

    fn in_frames(&mut self, claim: &Claim) -> Run<Option<Lead>> {
        let Some(flow) = self.viewer.executor.flow() else { return Ok(None) };
        for (id, frame) in &self.state.frames {
            let Instruction::Head { span, .. } = flow.nodes[flow.loops[*id].head].instruction
            else {
                continue;
            };
            let found = match self.provides(frame, claim)? {
                true => Some(claim.clone()),
                false => self.container(frame, claim)?.map(|chunk| chunk.claim),
            };
            let Some(found) = found else { continue };
            let terms = self.viewer.terms;
            let half = found.with_amount(terms.make(Op::Divide, &[terms.real(1), terms.real(2)]));
            let clauses = [&found, &half].map(|claim| self.naming.assertion(claim));
            let text = format!(
                "`{}` is not in the invariant of the loop on line {}, so it waits outside, in the frame.",
                clauses[0],
                self.viewer.line(span)
            );
            let remedy = Some(Remedy::Invariant(span, clauses.into()));
            return Ok(Some(lead(text, self.viewer.first_line(span), remedy)));
        }
        Ok(None)
    }

    /// A predicate instance that gives some of the claim when it is unfolded.
    fn container(&mut self, heap: &Heap, claim: &Claim) -> Run<Option<Chunk>> {
        let instances =
            heap.chunks().filter(|it| matches!(it.claim.resource, Resource::Predicate(_)));
        for chunk in instances.take(MOST_OPENED) {
            self.examiner.go_to(self.state);
            self.examiner.path.state.heap = heap.clone();
            if self.examiner.try_unfold(self.failure.guard, &chunk.claim)? {
                let mut inside = self.examiner.path.state.heap.clone();
                for outside in heap.chunks() {
                    if inside
                        .find(outside)
                        .is_some_and(|it| it.claim.amount == outside.claim.amount)
                    {
                        inside.remove(outside);
                    }
                }
                if self.holds_some(&inside, claim)? {
                    return Ok(Some(Chunk::clone(chunk)));
                }
            }
        }
        Ok(None)
    }

    fn unfolded(&mut self, claim: &Claim) -> Run<Option<Lead>> {
        self.examiner.go_to(self.state);
        if !self.examiner.try_fold(self.failure.guard, claim)? {
            return Ok(None);
        }
        let instance = self.naming.assertion(claim);
        let text = format!("All that `{instance}` stands for is held, but it has not been folded.");
        let remedy = Some(Remedy::Statement(format!("fold {instance}")));
        Ok(Some(lead(text, self.failure.obligation.culprit, remedy)))
    }

    fn promised(&self, claim: &Claim) -> Option<Lead> {
        let promises = |chunk: &&Rc<Chunk>| matches!(chunk.claim.resource, Resource::Wand(id) if self.viewer.shared.program[id].promises.contains(&claim.resource));
        let chunk = self.state.heap.chunks().find(promises)?;
        let wand = self.naming.assertion(&chunk.claim);
        let text =
            format!("The wand `{wand}` promises such a permission, but has not been applied.");
        Some(lead(text, chunk.origin, Some(Remedy::Statement(format!("apply {wand}")))))
    }

    /// The latest step at which some of the location left the heap, and did not come back.
    fn last_loss(&mut self, claim: &Claim) -> Run<Option<Lead>> {
        let terms = self.viewer.terms;
        let now = self.amount_in(&self.state.heap, claim)?;
        self.examiner.go_to(self.state);
        for index in (1..self.path.len()).rev() {
            let earlier = self.amount_in(&self.path[index - 1].content.state.heap, claim)?;
            if earlier == now || self.examiner.probe(terms.less_equal(earlier, now))? {
                continue;
            }
            let conjunct = self.path[index].span;
            let Some(step) = self.statement_of(index) else {
                let text = format!(
                    "The earlier conjunct `{}` has already taken it: both name the same location.",
                    self.viewer.quote(conjunct)
                );
                return Ok((self.path[index].content.kind() == StepKind::Consume)
                    .then(|| lead(text, conjunct, None)));
            };
            let line = self.viewer.line(step.span);
            let quote = self.viewer.quote(step.span);
            let it = if now == terms.real(0) { "It" } else { "Part of it" };
            let text = match step.content.kind() {
                StepKind::Iterate => return Ok(None),
                StepKind::Establish => format!(
                    "{it} went into the loop on line {line}, whose invariant does not give it back."
                ),
                StepKind::Join => format!("It is given up in one arm of the `if` on line {line}."),
                StepKind::Call => {
                    format!("{it} was given to `{}` on line {line}.", self.callee(step))
                }
                StepKind::Fold => format!("{it} was folded away by `{quote}` on line {line}."),
                StepKind::Unfold => format!("{it} was opened by `{quote}` on line {line}."),
                StepKind::Package => {
                    format!("{it} went into the footprint of the wand on line {line}.")
                }
                _ => format!("{it} was given up by `{quote}` on line {line}."),
            };
            return Ok(Some(lead(text, step.span, None)));
        }
        Ok(None)
    }

    fn never_held(&self, claim: &Claim) -> Lead {
        let heading = self.path[0].span;
        let text = match self.state.heap.of(claim.resource).next_back() {
            Some(other) => {
                let is_plain =
                    other.claim.is_quantified() || self.viewer.terms.is_value(other.claim.amount);
                let doubt =
                    if is_plain { "it covers this location" } else { "that is enough here" };
                let held = self.naming.assertion(&other.claim);
                let text = format!("`{held}` is held, but nothing shows that {doubt}.");
                return lead(text, other.origin, None);
            }
            None => format!(
                "It was never held on this path: neither the precondition of `{}` nor a \
                 later statement provides it.",
                self.viewer.member.name(&self.viewer.shared.program)
            ),
        };
        lead(text, heading, None)
    }

    /// What the heap plainly has of the claim's location.
    fn amount_in(&mut self, heap: &Heap, claim: &Claim) -> Run<Term> {
        let terms = self.viewer.terms;
        let mut sum = terms.real(0);
        for chunk in heap.of(claim.resource) {
            let is_same = terms.all_equal(&chunk.claim.arguments, &claim.arguments);
            if chunk.claim.is_quantified() {
                sum = terms.add(sum, chunk.claim.amount_at(terms, &claim.arguments));
            } else if self.examiner.path.decider.prover.knows(self.state.facts(), is_same)? {
                sum = terms.add(sum, chunk.claim.amount);
            }
        }
        Ok(sum)
    }

    fn provides(&mut self, heap: &Heap, claim: &Claim) -> Run<bool> {
        self.examiner.go_to(self.state);
        self.holds_some(heap, claim)
    }

    fn holds_some(&mut self, heap: &Heap, claim: &Claim) -> Run<bool> {
        let terms = self.viewer.terms;
        let some = terms
            .any(heap.of(claim.resource).map(|chunk| chunk.claim.covers(terms, &claim.arguments)));
        let goal = terms.implies(terms.is_positive(claim.amount), some);
        Ok(some != Term::FALSE && self.examiner.proves(self.failure.guard, goal)?)
    }
}
