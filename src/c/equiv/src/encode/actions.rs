//! What each edge does to a symbolic state. Without threads, memory and the world outside are
//! variables like any other. With threads, whatever touches them is an event.

use heaplight_c::*;
use heaplight_c_semantics::symbolic::{Effects, execute};
use heaplight_logic::{BitOperator, Op, Sort, Term, Terms};
use heaplight_source::Span;

use super::encoder::Encoder;
use super::memory::object_number;
use super::segment::{Cut, State};
use crate::event::{EventKind, Field};
use crate::outside::Outside;
use crate::prepare::{Hidden, address_of};
use crate::proof::Obstacle;

struct Reader<'a, 'b> {
    encoder: &'b mut Encoder<'a>,
    state: &'b mut State,
    span: Span,
    /// What the action is, if it calls the world.
    call: Option<Outside>,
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
        let Reader { encoder, state, span, .. } = self;
        if encoder.is_observed() {
            let fields = vec![Field::operand(at, address.scalar)];
            return encoder.exchange(state, EventKind::Load, fields, Some(scalar), *span);
        }
        encoder.load_constant(state, at, scalar).unwrap_or_else(|| encoder.load(state, at, scalar))
    }

    /// With threads, a header is an event if it can change.
    fn query(&mut self, query: Query, pointer: Term) -> Term {
        let Reader { encoder, state, span, .. } = self;
        let (program, word) = (encoder.program, encoder.program.pointer);
        program.answer_term(encoder.terms, query, pointer, &mut |number| {
            if !encoder.is_observed() || !encoder.setting.prepared.has_releases {
                return encoder.header(state, number);
            }
            let fields = vec![Field::operand(number, word)];
            encoder.exchange(state, EventKind::Header, fields, Some(word), *span)
        })
    }

    /// Z3 takes long to see that two divisions in a row are one.
    fn make(&self, op: Op, arguments: &[Term]) -> Term {
        let terms = self.terms();
        if let (Op::Bits(BitOperator::Divide { .. }), &[inner, second]) = (op, arguments)
            && let (true, &[dividend, first]) = (terms[inner].op == op, &*terms[inner].arguments)
            && let Some((first, second)) = terms.as_bits(first).zip(terms.as_bits(second))
            && (1..1 << (terms.width(inner) - 1)).contains(&(first * second))
        {
            return terms.make(op, &[dividend, terms.bits(first * second, terms.width(inner))]);
        }
        terms.make(op, arguments)
    }
}

impl Effects for Reader<'_, '_> {
    fn assign(&mut self, target: VariableId, value: Term) {
        self.encoder.assign(self.state, target, value, self.span);
    }

    fn input(&mut self, target: VariableId, source: &InputSource) -> Term {
        let Reader { encoder, state, .. } = self;
        let Variable { name, scalar, .. } = &encoder.program[target];
        if !source.is_from_outside() {
            let name = if *source == InputSource::Uninitialised { name } else { source.name() };
            return encoder.choose(state, name, scalar.sort());
        }
        let world = encoder.setting.prepared.hidden.world;
        let before = [encoder.read(state, world)];
        let after =
            encoder.apply(&format!("after {source:?}"), &before, encoder.setting.sort(world));
        state.values.insert(world, after);
        encoder.apply(&format!("{source:?}"), &before, scalar.sort())
    }

    fn approximate(
        &mut self,
        target: VariableId,
        operation: &Operation,
        arguments: &[Term],
    ) -> Term {
        let Reader { encoder, state, .. } = self;
        let Hidden { memory, world, .. } = encoder.setting.prepared.hidden;
        let (name, mut known) = (format!("{operation:?}"), arguments.to_vec());
        if !operation.is_pure() {
            known.extend([memory, world].map(|variable| encoder.read(state, variable)));
            if arguments.is_empty() {
                known.push(encoder.choose(state, &name, Sort::Bits(64)));
            }
        }
        encoder.apply(&name, &known, encoder.program[target].scalar.sort())
    }

    fn store(&mut self, _: &Expression, at: Term, value: Term) {
        self.encoder.store(self.state, at, value);
    }

    fn fill(&mut self, _: &Expression, at: Term, size: Term, byte: Option<Term>) {
        self.encoder.fill(self.state, at, size, byte);
    }

    fn copy(&mut self, _: [&Expression; 2], [destination, source]: [Term; 2], size: Term) {
        self.encoder.copy(self.state, destination, source, size);
    }

    fn set_header(&mut self, at: Term, header: Term) {
        let number = object_number(self.encoder.program, self.encoder.terms, at);
        self.encoder.set_header(self.state, number, header);
    }

    fn external(&mut self, name: &str, arguments: &[Term], may_write: bool) {
        let call = self.call.expect("it is a call of the world");
        self.encoder.call_world(self.state, name, call, may_write, arguments);
    }
}

impl Encoder<'_> {
    pub fn evaluate(&mut self, state: &mut State, expression: &Expression, span: Span) -> Term {
        expression.to_term(&mut Reader { encoder: self, state, span, call: None })
    }

    fn operands(&mut self, state: &mut State, edge: &Edge) -> Vec<Field> {
        let operand =
            |it: &Expression| Field::operand(self.evaluate(state, it, edge.span), it.scalar);
        edge.action.expressions().into_iter().map(operand).collect()
    }

    /// None if no run gets past the edge.
    pub fn take(&mut self, id: EdgeId, mut state: State) -> Option<State> {
        let program = self.program;
        let edge @ Edge { action, span, .. } = &program[id];
        let is_private = match action {
            Action::Input { source, .. } => !source.is_from_outside(),
            Action::Approximate { operation, .. } => operation.is_pure(),
            _ => matches!(action, Action::Skip | Action::Assign { .. }),
        };
        match action {
            Action::Call { callee, .. } => {
                let arguments = self.operands(&mut state, edge);
                return self.call(id, *callee, arguments, state);
            }
            Action::Unsupported { reason } => {
                self.give_up(&state, Obstacle::Unsupported(reason.clone()));
                return None;
            }
            Action::Error { fault, .. } if *fault != Fault::Assertion => {
                self.leave_for(Cut::Fault, &mut state, Term::TRUE, *span);
                return None;
            }
            _ if self.is_observed() && !is_private => {
                let fields = self.operands(&mut state, edge);
                if let Some((answer, target)) =
                    self.observe(&mut state, id, fields).zip(action.target())
                {
                    self.assign(&mut state, target, answer, *span);
                }
            }
            Action::Thread(action) => {
                let address = self.operands(&mut state, edge).first().map(|field| field.term);
                return self.synchronize_alone(state, action, address, *span);
            }
            Action::Allocate { target, size, storage } => {
                let size = self.evaluate(&mut state, size, *span);
                let address = self.allocate(&mut state, size, *storage);
                self.assign(&mut state, *target, address, *span);
            }
            _ => {
                let call = Outside::of(action);
                execute(
                    program,
                    &mut Reader { encoder: self, state: &mut state, span: *span, call },
                    action,
                );
            }
        }
        Some(state)
    }

    /// Gives what the rest of the program answers.
    fn observe(&mut self, state: &mut State, edge: EdgeId, mut fields: Vec<Field>) -> Option<Term> {
        let (program, Edge { action, span, .. }) = (self.program, &self.program[edge]);
        let mut kind = EventKind::Action(self.setting.prepared.form_of(edge));
        // No mutex lies at address 0, so one that is not known protects nothing.
        let holder = |mutex| Some(address_of(program, mutex).unwrap_or(0));
        match action {
            Action::Thread(ThreadAction::Lock(mutex)) => {
                self.acquire(state, kind, fields, holder(mutex), *span);
                return None;
            }
            Action::Thread(ThreadAction::AtomicBegin) => {
                self.acquire(state, kind, fields, None, *span);
                return None;
            }
            Action::Thread(ThreadAction::Unlock(mutex)) => {
                fields.extend(self.write_back(state, |held| held == holder(mutex)));
            }
            Action::Thread(ThreadAction::AtomicEnd) => {
                fields.extend(self.write_back(state, |held| held.is_none()));
            }
            Action::Thread(ThreadAction::Spawn { function, .. }) => {
                kind = EventKind::Spawn(self.name_in_stream(*function));
            }
            _ => {}
        }
        let answer = action.target().map(|target| program[target].scalar);
        Some(self.exchange(state, kind, fields, answer, *span))
    }

    /// A lone thread waits for ever, or not at all.
    fn synchronize_alone(
        &mut self,
        mut state: State,
        action: &ThreadAction,
        address: Option<Term>,
        span: Span,
    ) -> Option<State> {
        let terms = self.terms;
        let Some(address) = address else { return Some(state) };
        let (count, zero) = (self.load(&state, address, Scalar::INT), terms.bits(0, 32));
        let plus =
            |step: u32| terms.on_bits(BitOperator::Add, &[count, terms.bits(step.into(), 32)]);
        let (waits, after) = match action {
            ThreadAction::Lock(_) => (terms.not(terms.equal(count, zero)), plus(1)),
            ThreadAction::Wait(_) => (terms.equal(count, zero), plus(u32::MAX)),
            ThreadAction::Post(_) => (Term::FALSE, plus(1)),
            ThreadAction::Unlock(_) => (Term::FALSE, zero),
            _ => {
                self.give_up(&state, Obstacle::JoinWithoutThread);
                return None;
            }
        };
        if self.setting.prepared.is_partial {
            state.guard = terms.and(state.guard, terms.not(waits));
        } else {
            self.leave_for(Cut::Divergence, &mut state, waits, span);
        }
        self.store(&mut state, address, after);
        Some(state)
    }

    fn call_world(
        &self,
        state: &mut State,
        name: &str,
        call: Outside,
        writes: bool,
        operands: &[Term],
    ) {
        let prepared = self.setting.prepared;
        let Hidden { memory, world, .. } = prepared.hidden;
        if let Some(printed) = self.print(state, call, operands) {
            state.values.insert(world, printed);
            return;
        }
        let mut known = [operands, &[self.read(state, world)]].concat();
        match call {
            Outside::Flush if !prepared.minds_flushing => return,
            Outside::Flush
            | Outside::Seed
            | Outside::PutBack
            | Outside::SkipBlanks
            | Outside::DropOutput => {}
            _ => known.push(self.read(state, memory)),
        }
        state.values.insert(world, self.apply(name, &known, self.setting.sort(world)));
        if writes || call == Outside::Undefined && !prepared.has_pure_externals {
            state.values.insert(memory, self.apply(name, &known, self.setting.sort(memory)));
        }
    }
}
