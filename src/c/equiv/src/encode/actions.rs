//! What each edge does to a symbolic state.

use heaplight_c::*;
use heaplight_logic::{BitOperator, Op, Term, Terms};
use heaplight_source::Span;

use super::{Encoder, Field, State};
use crate::prepare::{Hidden, address_of};

struct Reader<'a, 'b> {
    encoder: &'b mut Encoder<'a>,
    state: &'b mut State,
    span: Span,
}

impl Valuation for Reader<'_, '_> {
    fn terms(&self) -> &Terms {
        self.encoder.terms
    }

    fn variable(&mut self, variable: VariableId, _: Scalar) -> Term {
        self.encoder.fetch(self.state, variable, self.span)
    }

    fn address(&mut self, object: ObjectId) -> u64 {
        self.encoder.program[object].address
    }

    fn load(&mut self, address: &Expression, at: Term, scalar: Scalar) -> Term {
        if self.encoder.is_observed() {
            return self.encoder.exchange(
                self.state,
                "R#memory",
                vec![Field::operand(at, address.scalar)],
                Some(scalar),
                self.span,
            );
        }
        self.encoder.stay_within_object(self.state, address, at, scalar);
        self.encoder.load(self.state, at, scalar)
    }

    fn query(&mut self, query: Query, pointer: Term) -> Term {
        let Encoder { program, terms, .. } = *self.encoder;
        let mut header = |number| self.encoder.apply("header", &[number], program.pointer.sort());
        program.answer_term(terms, query, pointer, &mut header)
    }

    /// Z3 takes long to see that two divisions in a row are one.
    fn make(&self, op: Op, arguments: &[Term]) -> Term {
        let terms = self.terms();
        if let (Op::Bits(BitOperator::Divide { .. }), &[inner, second]) = (op, arguments)
            && let (true, &[dividend, first]) = (terms[inner].op == op, &*terms[inner].arguments)
            && let Some(product) = terms
                .as_bits(first)
                .zip(terms.as_bits(second))
                .map(|(first, second)| first * second)
            && (1..1 << (terms.width(inner) - 1)).contains(&product)
        {
            return terms.make(op, &[dividend, terms.bits(product, terms.width(inner))]);
        }
        terms.make(op, arguments)
    }
}

impl Encoder<'_> {
    pub(super) fn evaluate(
        &mut self,
        state: &mut State,
        expression: &Expression,
        span: Span,
    ) -> Term {
        expression.to_term(&mut Reader { encoder: self, state, span })
    }

    /// None if no run gets past the edge.
    pub(super) fn take(&mut self, id: EdgeId, mut state: State) -> Option<State> {
        let Edge { action, span, .. } = &self.program[id];
        let expressions = action.expressions();
        let operands: Vec<_> = expressions
            .iter()
            .map(|expression| {
                Field::operand(self.evaluate(&mut state, expression, *span), expression.scalar)
            })
            .collect();
        let terms: Vec<_> = operands.iter().map(|operand| operand.term).collect();
        let value = match action {
            Action::Skip => None,
            Action::Assign { .. } => Some(terms[0]),
            Action::Call { callee, .. } => return self.call(id, *callee, operands, state),
            Action::Unsupported { reason } => {
                self.give_up(&state, reason);
                return None;
            }
            Action::Input { target, source } if !crate::search::is_from_outside(source) => {
                let Variable { name, scalar, .. } = &self.program[*target];
                let name = if let InputSource::Nondet(function) = source { function } else { name };
                Some(self.choose(&mut state, name, scalar.sort()))
            }
            Action::Approximate { target, operation, arguments }
                if !Hidden::is_read_by(operation, arguments) =>
            {
                Some(self.apply(
                    &operation.to_string(),
                    &terms,
                    self.program[*target].scalar.sort(),
                ))
            }
            _ if self.is_observed() => Some(self.observe(&mut state, action, operands, *span)),
            Action::Thread(_) => return self.synchronize_alone(state, action, &terms),
            _ => self.perform(&mut state, action, &terms),
        };
        if let Some((target, value)) = action.target().zip(value) {
            self.assign(&mut state, target, value, *span);
        }
        Some(state)
    }

    /// With threads, whatever touches more than private variables is an event.
    fn observe(
        &mut self,
        state: &mut State,
        action: &Action,
        mut fields: Vec<Field>,
        span: Span,
    ) -> Term {
        let name = match action {
            Action::Thread(ThreadAction::Lock(mutex)) => {
                // No mutex lies at address 0, so one that is not known protects nothing.
                self.acquire(
                    state,
                    "lock",
                    fields,
                    Some(address_of(self.program, mutex).unwrap_or(0)),
                    span,
                );
                return Term::FALSE;
            }
            Action::Thread(ThreadAction::AtomicBegin) => {
                self.acquire(state, "atomic_begin", fields, None, span);
                return Term::FALSE;
            }
            Action::Thread(ThreadAction::Unlock(mutex)) => {
                let mutex = Some(address_of(self.program, mutex).unwrap_or(0));
                fields.extend(self.write_back(state, |holder| holder == mutex));
                "unlock".into()
            }
            Action::Thread(ThreadAction::AtomicEnd) => {
                fields.extend(self.write_back(state, |holder| holder.is_none()));
                "atomic_end".into()
            }
            Action::Thread(ThreadAction::Spawn { function, .. }) => {
                format!(
                    "spawn {}",
                    self.name_in_stream(*function, self.setting.is_proved[function.index()])
                )
            }
            Action::Thread(ThreadAction::Join { .. }) => "join".into(),
            Action::Thread(ThreadAction::Wait(_)) => "sem_wait".into(),
            Action::Thread(ThreadAction::Post(_)) => "sem_post".into(),
            Action::Store { .. } => "W#memory".into(),
            Action::Fill { .. } => "memset".into(),
            Action::Copy { .. } => "memmove".into(),
            Action::Allocate { .. } => "malloc".into(),
            Action::Error { .. } => "error".into(),
            Action::Exit { .. } => "exit".into(),
            Action::External { name, .. } => format!("{name}#external"),
            Action::Input { source, .. } => format!("{}#{source:?}", source.name()),
            Action::Approximate { operation, .. } => format!("‹{operation}›"),
            _ => unreachable!("`take` has dealt with the private actions"),
        };
        self.exchange(
            state,
            &name,
            fields,
            action.target().map(|target| self.program[target].scalar),
            span,
        )
    }

    /// A lone thread waits for ever, or not at all.
    fn synchronize_alone(
        &mut self,
        mut state: State,
        action: &Action,
        operands: &[Term],
    ) -> Option<State> {
        let terms = self.terms;
        let (step, passes): (_, fn(&Terms, Term) -> Term) = match action {
            Action::Thread(ThreadAction::AtomicBegin | ThreadAction::AtomicEnd) => {
                return Some(state);
            }
            Action::Thread(ThreadAction::Lock(_)) => (Some(1), |_, is_zero| is_zero),
            Action::Thread(ThreadAction::Wait(_)) => (Some(u32::MAX), Terms::not),
            Action::Thread(ThreadAction::Post(_)) => (Some(1), |_, _| Term::TRUE),
            Action::Thread(ThreadAction::Unlock(_)) => (None, |_, _| Term::TRUE),
            _ => {
                self.give_up(&state, "A thread is joined, but none is started.");
                return None;
            }
        };
        let (count, zero) = (self.load(&state, operands[0], Scalar::INT), terms.bits(0, 32));
        state.guard = terms.and(state.guard, passes(terms, terms.equal(count, zero)));
        self.store(
            &mut state,
            operands[0],
            step.map_or(zero, |step| {
                terms.on_bits(BitOperator::Add, &[count, terms.bits(step.into(), 32)])
            }),
        );
        Some(state)
    }

    /// Without threads, memory and the world outside are variables like any other.
    fn perform(&mut self, state: &mut State, action: &Action, operands: &[Term]) -> Option<Term> {
        let Hidden { memory, world, heap_top, .. } = self.setting.prepared.hidden;
        let sort = action.target().map(|target| self.program[target].scalar.sort());
        let surroundings = [memory, world].map(|variable| self.read(state, variable));
        let informed = |this: &Self, name: &str, sort| {
            this.apply(name, &[operands, &surroundings].concat(), sort)
        };
        match action {
            // Any contents will do for a string that both versions have, since it never changes.
            Action::Store { address, .. } if self.is_text(address) => {}
            Action::Store { address, value } => {
                self.stay_within_object(state, address, operands[0], value.scalar);
                self.store(state, operands[0], operands[1]);
            }
            Action::Fill { .. } => self.fill(state, operands),
            Action::Copy { .. } => self.copy(state, operands),
            Action::Allocate { .. } => {
                let address = self.read(state, heap_top);
                state.values.insert(
                    heap_top,
                    self.terms.on_bits(BitOperator::Add, &[address, operands[0]]),
                );
                return Some(address);
            }
            Action::External { name, writes, .. } => {
                state.values.insert(world, informed(self, name, self.setting.sort(world)));
                if !writes.is_empty() {
                    state.values.insert(memory, informed(self, name, self.setting.sort(memory)));
                }
            }
            Action::Input { source, .. } => {
                let name = format!("{}#{source:?}", source.name());
                state.values.insert(
                    world,
                    self.apply(
                        &format!("{name}#after"),
                        &surroundings[1..],
                        self.setting.sort(world),
                    ),
                );
                return Some(self.apply(&format!("{name}#result"), &surroundings[1..], sort?));
            }
            Action::Approximate { operation, arguments, .. } => {
                let operation = &operation.to_string();
                let occurrence = arguments.is_empty().then(|| {
                    self.choose(state, operation, sort.unwrap_or(self.setting.sort(world)))
                });
                return Some(self.apply(
                    operation,
                    &[operands, &surroundings, occurrence.as_slice()].concat(),
                    sort?,
                ));
            }
            _ => {}
        }
        None
    }
}
