//! Follows the flow graph. A loop is cut at its invariant: the body is run once, from an arbitrary
//! state that has only what the invariant says, and the rest of the heap waits in a frame.

use heaplight_ivl::{Assertion, Lowered, Part, Statement, StatementKind};
use heaplight_logic::Term;
use heaplight_semantics::{AttemptKind, Flow, Instruction, LoopId, NodeId};
use heaplight_source::Span;

use super::joining::is_plain_if;
use crate::executor::{Executor, Run};
use crate::record::Role;
use crate::scope::Scope;

impl Executor {
    /// Returns the node that the path goes on with.
    pub fn run_node(&mut self, id: NodeId) -> Run<Option<NodeId>> {
        let flow = self.flow.clone().expect("only a method has nodes");
        let node = &flow.nodes[id];
        let scope = self
            .current(&Scope::new(AttemptKind::Contract.at(self.recorder.place)))
            .enclosed(&node.enclosure);
        if self.knows(Term::TRUE, Term::FALSE)? {
            self.record_as(&scope, "vacuous", |_| {
                (
                    Role::End,
                    "The path conditions contradict each other, so no run gets further.".into(),
                )
            });
            return Ok(None);
        }
        self.leave_loops(&scope, &flow, id)?;
        match &node.instruction {
            Instruction::Run(statement) => {
                self.work_on(statement.span);
                self.run_statement(&scope, statement)?;
            }
            Instruction::Branch { statement, after, .. }
                if self.joins && is_plain_if(statement) =>
            {
                self.run_joined(&scope, statement)?;
                return Ok(Some(*after));
            }
            Instruction::Branch { condition, is_loop, otherwise, .. } => {
                self.work_on(condition.span);
                let scope = scope.attempting(
                    if *is_loop { AttemptKind::While } else { AttemptKind::If }.at(condition.span),
                );
                let value = self.evaluate(&scope.deeper(), condition)?;
                if !self.branch(&scope, value, condition.span)? {
                    return Ok(Some(*otherwise));
                }
            }
            Instruction::Head { span, invariants } => match flow.loop_at(id) {
                Some(this_loop)
                    if self.state.frames.first().is_some_and(|frame| frame.0 == this_loop) =>
                {
                    return self.close_loop(&scope.at(*span), invariants).map(|()| None);
                }
                Some(this_loop) => {
                    self.enter_loop(&scope.at(*span), &flow, this_loop, invariants)?
                }
                None => {}
            },
            Instruction::Forget(variables) => {
                variables.iter().for_each(|variable| self.state.store.remove(&variable.name))
            }
            Instruction::Conclude(statement) => self.conclude(&scope, statement),
            Instruction::Return => self.leave_method()?,
        }
        Ok(node.next)
    }

    pub(super) fn conclude(&mut self, scope: &Scope, statement: &Statement) {
        if let StatementKind::Lowered(Lowered { sentence: Some(sentence), .. }) = &*statement.kind {
            self.record(&scope.at(statement.span), "lowered", |_| sentence.to_string());
        }
    }

    pub(super) fn work_on(&mut self, span: Span) {
        if span.start < span.end {
            self.recorder.place = span;
        }
    }

    fn enter_loop(
        &mut self,
        scope: &Scope,
        flow: &Flow,
        id: LoopId,
        invariants: &[Assertion],
    ) -> Run {
        let scope = &self.at_head(scope);
        self.exhale_clauses(scope, invariants, AttemptKind::InvariantEntry)?;
        self.record(scope, "establish", |_| {
            "The invariant is checked on entry. What is left is the frame, which the loop \
             cannot touch."
                .into()
        });
        self.state.frames.push_front_mut((id, std::mem::take(&mut self.state.heap)));
        // A variable that is not in the store is declared in the body, unless a jump has skipped that.
        for variable in &flow.loops[id].modified {
            if self.state.store.get(&variable.name).is_some() || flow.has_jumps {
                let value = self.fresh_for(scope, variable);
                self.state.store.set(&variable.name, value);
            }
        }
        self.record(&scope.deeper(), "forget", |_| {
            "Put the frame aside, and forget the variables that the loop changes.".into()
        });
        self.inhale_clauses(&self.current(scope), invariants)?;
        self.record(scope, "iterate", |_| {
            "Start an arbitrary iteration, knowing only the invariant about what the loop changes."
                .into()
        });
        Ok(())
    }

    fn close_loop(&mut self, scope: &Scope, invariants: &[Assertion]) -> Run {
        let scope = &self.at_head(scope);
        self.exhale_clauses(scope, invariants, AttemptKind::InvariantPreservation)?;
        self.record_as(scope, "preserve", |_| {
            (
                Role::End,
                "The invariant is checked again after the body. That covers every iteration."
                    .into(),
            )
        });
        Ok(())
    }

    /// A loop's steps point at its first line, not at its whole body.
    fn at_head(&mut self, scope: &Scope) -> Scope {
        let span = self.first_line(scope.origin);
        self.work_on(span);
        scope.at(span)
    }

    pub fn first_line(&self, span: Span) -> Span {
        let line = self.shared.sources.text(span).lines().next().unwrap_or_default();
        Span {
            start: span.start,
            end: span.start + line.trim_end_matches(['{', ' ', '\t']).len() as u32,
        }
    }

    fn leave_loops(&mut self, scope: &Scope, flow: &Flow, node: NodeId) -> Run {
        while let Some((id, frame)) =
            self.state.frames.first().cloned().filter(|frame| !flow.is_inside(node, frame.0))
        {
            self.state.frames.drop_first_mut();
            let Instruction::Head { span, .. } = flow.nodes[flow.loops[id].head].instruction else {
                unreachable!("a loop starts at a head")
            };
            let depth = flow.nodes[flow.loops[id].head].enclosure.depth;
            let scope = self.at_head(&Scope { depth: Some(depth), ..scope.at(span) });
            self.rejoin(&scope, frame)?;
            self.record(&scope, "rejoin", |_| {
                "The loop is left, and the frame comes back unchanged.".into()
            });
        }
        Ok(())
    }

    /// Checks that the clauses are defined, given only what the earlier ones provide.
    pub(super) fn inhale_clauses(&mut self, scope: &Scope, clauses: &[Assertion]) -> Run {
        clauses.iter().try_for_each(|clause| {
            self.inhale(&scope.deeper().attempting(AttemptKind::Contract.at(clause.span)), clause)
        })
    }

    /// For clauses that are also inhaled somewhere, which checks that they are defined.
    pub(super) fn exhale_clauses(
        &mut self,
        scope: &Scope,
        clauses: &[Assertion],
        kind: AttemptKind,
    ) -> Run {
        let checks =
            scope.checks && clauses.iter().any(|clause| Part::from(clause).depends_on_use());
        let scope = self.exhaling(&Scope { checks, ..scope.deeper() });
        clauses.iter().try_for_each(|clause| {
            self.exhale(&scope.attempting(kind.clone().at(clause.span)), clause)
        })
    }
}
