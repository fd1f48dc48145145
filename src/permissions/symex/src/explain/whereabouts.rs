//! Looks for a missing permission: in the frames of loops, inside predicates and wands, and back
//! along the path.

use heaplight_ivl::{
    Access, Expression, ExpressionKind, Location, PredicateId, Resource, Type, Variable,
};
use heaplight_logic::{Op, Term};
use heaplight_semantics::{Findings, Instruction};
use heaplight_solver::Answer;
use heaplight_source::Span;

use super::failure::Case;
use super::{Clue, settled};
use crate::executor::{Executor, Run};
use crate::heap::{Chunk, Claim, Heap, is_positive};
use crate::scope::Scope;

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
        let is_unframed = self.failure.error.id.contains("not.wellformed");
        is_unframed.then(|| lead(text.into(), self.failure.error.span, None))
    }

    fn null_receiver(&mut self, claim: &Claim) -> Run<Option<Lead>> {
        if !claim.is_field() || claim.is_quantified() {
            return Ok(None);
        }
        let is_null = self.examiner.terms.equal(claim.arguments[0], self.examiner.pure().null());
        let text = format!(
            "`{}` is null here, and null has no fields.",
            self.naming.show(claim.arguments[0])
        );
        let is_known = self.examiner.prover.knows(&self.state.facts, is_null)?;
        Ok(is_known.then(|| lead(text, self.failure.obligation.culprit, None)))
    }

    fn part_held(&mut self, claim: &Claim) -> Run<Option<Lead>> {
        let held = self.amount_in(&self.state.heap, claim)?;
        let terms = &self.examiner.terms;
        let is_some = terms.is_value(held) && held != terms.real(0) && !claim.is_quantified();
        let text = format!("Only {} of it is held.", terms.show(held));
        Ok(is_some.then(|| lead(text, self.failure.obligation.culprit, None)))
    }

    fn in_frames(&mut self, claim: &Claim) -> Run<Option<Lead>> {
        let Some(flow) = self.examiner.flow.clone() else { return Ok(None) };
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
            let terms = &self.examiner.terms;
            let half = found.with_amount(terms.make(Op::Divide, &[terms.real(1), terms.real(2)]));
            let clauses = [&found, &half].map(|claim| self.naming.assertion(claim));
            let text = format!(
                "`{}` is not in the invariant of the loop on line {}, so it waits outside, in the frame.",
                clauses[0],
                self.examiner.line(span)
            );
            let remedy = Some(Remedy::Invariant(span, clauses.into()));
            return Ok(Some(lead(text, self.examiner.first_line(span), remedy)));
        }
        Ok(None)
    }

    /// A predicate instance that gives some of the claim when it is unfolded.
    fn container(&mut self, heap: &Heap, claim: &Claim) -> Run<Option<Chunk>> {
        let instances = heap.chunks().filter(|chunk| !chunk.claim.is_quantified());
        let instances = instances.filter_map(|chunk| match chunk.claim.resource {
            Resource::Predicate(id) => Some((id, chunk)),
            _ => None,
        });
        for (id, chunk) in instances.take(MOST_OPENED) {
            if self.attempt(heap, id, &chunk.claim, Executor::unfold)? {
                let mut inside = self.examiner.state.heap.clone();
                heap.chunks().for_each(|outside| {
                    if inside
                        .find(outside)
                        .is_some_and(|it| it.claim.amount == outside.claim.amount)
                    {
                        inside.remove(outside);
                    }
                });
                if self.holds_some(&inside, claim)? {
                    return Ok(Some(Chunk::clone(chunk)));
                }
            }
        }
        Ok(None)
    }

    fn unfolded(&mut self, claim: &Claim) -> Run<Option<Lead>> {
        let Resource::Predicate(id) = claim.resource else { return Ok(None) };
        if claim.is_quantified() || !self.attempt(&self.state.heap, id, claim, Executor::fold)? {
            return Ok(None);
        }
        let instance = self.naming.assertion(claim);
        let text = format!("All that `{instance}` stands for is held, but it has not been folded.");
        let remedy = Some(Remedy::Statement(format!("fold {instance}")));
        Ok(Some(lead(text, self.failure.obligation.culprit, remedy)))
    }

    fn promised(&self, claim: &Claim) -> Option<Lead> {
        let name = self.examiner.resource_name(claim.resource);
        let mut wands = self.state.heap.chunks().filter(|chunk| !chunk.claim.has_one_value());
        wands.find_map(|chunk| {
            let wand = self.naming.assertion(&chunk.claim);
            let mut words =
                wand.split_once("--*")?.1.split(|it: char| !it.is_alphanumeric() && it != '_');
            let text =
                format!("The wand `{wand}` promises such a permission, but has not been applied.");
            let remedy = Some(Remedy::Statement(format!("apply {wand}")));
            words.any(|word| word == name).then(|| lead(text, chunk.origin, remedy))
        })
    }

    /// The latest step at which some of the location left the heap, and did not come back.
    fn last_loss(&mut self, claim: &Claim) -> Run<Option<Lead>> {
        let (terms, now) = (self.examiner.terms.clone(), self.amount_in(&self.state.heap, claim)?);
        self.examiner.state = self.state.clone();
        for index in (1..self.path.len()).rev() {
            let earlier = self.amount_in(&self.path[index - 1].content.state.heap, claim)?;
            if earlier == now
                || self.examiner.probe(Term::TRUE, terms.less_equal(earlier, now), "")?
            {
                continue;
            }
            let conjunct = self.path[index].span;
            let Some(step) = self.statement_of(index) else {
                let text = format!(
                    "The earlier conjunct `{}` has already taken it: both name the same location.",
                    self.examiner.quote(conjunct)
                );
                return Ok((self.path[index].kind == "consume").then(|| lead(text, conjunct, None)));
            };
            let (line, quote) = (self.examiner.line(step.span), self.examiner.quote(step.span));
            let it = if now == terms.real(0) { "It" } else { "Part of it" };
            let text = match step.kind {
                "iterate" => return Ok(None),
                "establish" => format!(
                    "{it} went into the loop on line {line}, whose invariant does not give it back."
                ),
                "join" => format!("It is given up in one arm of the `if` on line {line}."),
                "call" => format!("{it} was given to `{}` on line {line}.", self.callee(step)),
                "fold" => format!("{it} was folded away by `{quote}` on line {line}."),
                "unfold" => format!("{it} was opened by `{quote}` on line {line}."),
                "package" => format!("{it} went into the footprint of the wand on line {line}."),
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
                    other.claim.is_quantified() || self.examiner.terms.is_value(other.claim.amount);
                let doubt =
                    if is_plain { "it covers this location" } else { "that is enough here" };
                let held = self.naming.assertion(&other.claim);
                let text = format!("`{held}` is held, but nothing shows that {doubt}.");
                return lead(text, other.origin, None);
            }
            None => format!(
                "It was never held on this path: neither the precondition of `{}` nor a \
                 later statement provides it.",
                self.examiner.member.name(&self.examiner.shared.program)
            ),
        };
        lead(text, heading, None)
    }

    /// What the heap plainly has of the claim's location.
    fn amount_in(&mut self, heap: &Heap, claim: &Claim) -> Run<Term> {
        let terms = self.examiner.terms.clone();
        let mut sum = terms.real(0);
        for chunk in heap.of(claim.resource) {
            let is_same = terms.all_equal(&chunk.claim.arguments, &claim.arguments);
            if chunk.claim.is_quantified() {
                sum = terms.add(sum, chunk.claim.amount_at(&terms, &claim.arguments));
            } else if self.examiner.prover.knows(&self.state.facts, is_same)? {
                sum = terms.add(sum, chunk.claim.amount);
            }
        }
        Ok(sum)
    }

    fn provides(&mut self, heap: &Heap, claim: &Claim) -> Run<bool> {
        self.examiner.state = self.state.clone();
        self.holds_some(heap, claim)
    }

    fn holds_some(&mut self, heap: &Heap, claim: &Claim) -> Run<bool> {
        let terms = self.examiner.terms.clone();
        let holds =
            |chunk: &Chunk| is_positive(&terms, chunk.claim.amount_at(&terms, &claim.arguments));
        let some = terms.any(heap.of(claim.resource).map(|chunk| holds(chunk)));
        let scope = Scope { guard: self.failure.guard, ..self.examiner.quiet_scope() };
        let goal = terms.implies(is_positive(&terms, claim.amount), some);
        Ok(some != Term::FALSE && self.examiner.prove(&scope, goal, "")? == Answer::Proved)
    }

    /// Tries a `fold` or an `unfold` in a heap, and leaves the examiner in the state after it.
    fn attempt(
        &mut self,
        heap: &Heap,
        id: PredicateId,
        claim: &Claim,
        rule: fn(&mut Executor, &Scope, &Access) -> Run,
    ) -> Run<bool> {
        let predicate = &self.examiner.shared.program.clone()[id];
        if predicate.body.is_none() {
            return Ok(false);
        }
        let amount = Variable { name: "$amount".into(), ty: Type::Perm };
        let read = |it: &Variable| {
            Expression::new(ExpressionKind::Variable(it.clone()), it.ty.clone(), Span::default())
        };
        let arguments = predicate.parameters.iter().map(read).collect();
        let location = Location { resource: claim.resource, arguments, span: Span::default() };
        let examiner = &mut self.examiner;
        (examiner.state, examiner.findings) = (self.state.clone(), Findings::default());
        examiner.state.heap = heap.clone();
        let scope = examiner.quiet_scope().assuming(&examiner.terms, self.failure.guard);
        let mut scope = scope.binding(&predicate.parameters, &claim.arguments);
        scope.store.set(&amount.name, claim.amount);
        let ran = settled(rule(examiner, &scope, &Access { location, amount: read(&amount) }))?;
        Ok(ran.is_some() && examiner.findings.diagnostics.is_empty())
    }
}
