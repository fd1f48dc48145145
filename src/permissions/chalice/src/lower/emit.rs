//! Adding statements to the body that is being lowered.

use heaplight_ivl::*;

use super::{Lowering, Record};
use crate::events::{Attempt, Event, Message, Reason, Step};

/// How a group of statements is shown, and what a failure in it has attempted.
#[derive(Default)]
pub struct Group {
    step: Option<Step>,
    attempt: Option<Attempt>,
    unchecked: bool,
}

impl Group {
    pub fn showing(step: Step) -> Group {
        Group { step: Some(step), ..Group::default() }
    }

    pub fn silent() -> Group {
        Group::default()
    }

    pub fn failing(self, attempt: Attempt) -> Group {
        Group { attempt: Some(attempt), ..self }
    }

    /// For the parts of a contract, which is checked to be well defined at its own member.
    pub fn unchecked(self) -> Group {
        Group { unchecked: true, ..self }
    }
}

impl Lowering<'_> {
    pub(super) fn emit(&mut self, at: At, kind: StatementKind) {
        self.member.output.push(Statement::new(kind, at.0));
    }

    pub(super) fn capture(&mut self, work: impl FnOnce(&mut Self)) -> Vec<Statement> {
        let outer = std::mem::take(&mut self.member.output);
        let open = self.member.open.clone();
        work(self);
        self.member.open = open;
        std::mem::replace(&mut self.member.output, outer)
    }

    pub(super) fn group<Output>(
        &mut self,
        at: At,
        Group { step, attempt, unchecked }: Group,
        work: impl FnOnce(&mut Self) -> Output,
    ) -> Output {
        let start = self.member.output.len();
        let output = work(self);
        let body = self.member.output.split_off(start);
        let sentence = step.map(|step| self.say(Message::Step(&step)));
        let attempt = attempt.map(|it| Wording::new(it.id(), self.say(Message::Attempt(&it))));
        if sentence.is_some() || !body.is_empty() {
            self.emit(at, StatementKind::Lowered(Lowered { sentence, attempt, unchecked, body }));
        }
        output
    }

    /// A step that deals with the thread, monitor or channel that the work gives.
    pub(super) fn event(
        &mut self,
        at: At,
        step: Step,
        attempt: Attempt,
        work: impl FnOnce(&mut Self) -> Expression,
    ) -> Expression {
        self.group(at, Group::showing(step.clone()).failing(attempt), |this| {
            let value = work(this);
            let party = this.arbitrary(at, "$party", Type::Ref);
            this.assign(at, &party, value.clone());
            this.events.push(Event { span: at.0, step, party: party.name });
            value
        })
    }

    fn say(&self, message: Message) -> Name {
        (self.words)(message, self.sources).into()
    }

    /// An assertion that gives this reason if it fails.
    pub(super) fn explained(&self, at: At, reason: Reason, body: Assertion) -> Assertion {
        at.explained(reason.id(), self.say(Message::Reason(&reason)), body)
    }

    pub(super) fn demand(&self, at: At, fact: Expression, reason: Reason) -> Assertion {
        self.explained(at, reason, at.fact(fact))
    }

    pub(super) fn assume(&mut self, at: At, fact: Expression) {
        if !fact.is(true) {
            self.emit(at.hidden(), StatementKind::Inhale(at.hidden().fact(fact)));
        }
    }

    pub(super) fn require(&mut self, at: At, fact: Expression, reason: Reason) {
        if !fact.is(true) {
            self.emit(at.hidden(), StatementKind::Assert(self.demand(at.hidden(), fact, reason)));
        }
    }

    pub(super) fn assign(&mut self, at: At, variable: &Variable, value: Expression) {
        self.emit(at.hidden(), StatementKind::Assign(variable.clone(), value));
    }

    /// A new variable with an arbitrary value.
    pub(super) fn arbitrary(&mut self, at: At, stem: &str, ty: Type) -> Variable {
        let variable = self.fresh(stem, ty);
        self.emit(at.hidden(), StatementKind::Declare(variable.clone()));
        variable
    }

    /// An arbitrary value that is named for the user, in a variable that stays hidden.
    pub(super) fn unknown(&mut self, at: At, stem: &str, ty: Type) -> Expression {
        let kept = self.arbitrary(at, "$value", ty.clone());
        let body = self.capture(|this| {
            let named = this.arbitrary(at, stem, ty);
            this.assign(at, &kept, at.variable(&named));
        });
        self.emit(at.hidden(), StatementKind::Block(body));
        at.variable(&kept)
    }

    /// The present value of an expression, whatever is assigned afterwards.
    pub(super) fn copy(&mut self, at: At, value: Expression) -> Expression {
        let variable = self.arbitrary(at, "$value", value.ty.clone());
        let copy = At(value.span).variable(&variable);
        self.assign(at, &variable, value);
        copy
    }

    /// The value of an expression, for use until a variable of the source is assigned.
    pub(super) fn evaluate(&mut self, at: At, value: Expression) -> Expression {
        if value.is_atom() { value } else { self.copy(at, value) }
    }

    /// A new variable that later statements of the same body can see, even from other blocks.
    pub(super) fn record(&mut self, at: At, stem: &str, value: Expression) -> Variable {
        let variable = self.fresh(stem, value.ty.clone());
        let optional = self.member.branch != 0;
        self.member.records.push(Record { variable: variable.clone(), optional });
        self.assign(at, &variable, value);
        variable
    }

    pub(super) fn clear_optional(&mut self, at: At, records: &[Record]) {
        for Record { variable, .. } in records.iter().filter(|record| record.optional) {
            self.assign(at, variable, at.zero(&variable.ty));
        }
    }

    pub(super) fn label(&mut self, at: At) -> Moment {
        let name = self.fresh_name("$before");
        self.emit(at.hidden(), StatementKind::Label { name: name.clone(), invariants: Vec::new() });
        Moment::Label(name)
    }

    pub(super) fn when(&mut self, at: At, condition: Expression, work: impl FnOnce(&mut Self)) {
        if condition.is(true) {
            return work(self);
        }
        let (then, condition) =
            (self.capture(work), Expression { span: at.hidden().0, ..condition });
        self.emit(at.hidden(), StatementKind::If { condition, then, otherwise: Vec::new() });
    }
}
