//! States that outlive the code that saw them: those of a fork, an acquire and a release.
//!
//! Such a state is a number, and a field in it is an uninterpreted function of that number. Saving
//! a state says what these functions give for the expressions that can be asked about later.

use heaplight_ivl::{
    At, Expression, ExpressionKind, FieldId, FunctionId, MethodId, Operator, Resource, Type,
};

use super::emit::Group;
use super::locks::ThreadView;
use super::scope::{Fraction, Past, Scope};
use super::{Lowering, lower_type};
use crate::typed::{Local, MU, Moment, Term, TermKind, resources};

impl Lowering<'_> {
    pub(super) fn saved_field(
        &mut self,
        at: At,
        state: &Expression,
        id: FieldId,
        receiver: &Expression,
    ) -> Expression {
        let field = &self.program.fields[id.0];
        let name = format!("earlier_{}#{}", field.name, id.0);
        self.symbol(at, &name, vec![state.clone(), receiver.clone()], lower_type(&field.ty))
    }

    pub(super) fn saved_application(
        &mut self,
        at: At,
        state: &Expression,
        id: FunctionId,
        mut arguments: Vec<Expression>,
    ) -> Expression {
        let function = &self.program.functions[id.0];
        arguments.insert(0, state.clone());
        self.symbol(
            at,
            &format!("earlier_{}", function.name),
            arguments,
            lower_type(&function.results[0].ty),
        )
    }

    pub(super) fn fork_state(&mut self, at: At, token: &Expression) -> Expression {
        self.symbol(at, "forkOf", vec![token.clone()], Type::Int)
    }

    /// What the thread of a token was given for a parameter.
    pub(super) fn fork_argument(
        &mut self,
        at: At,
        token: &Expression,
        id: MethodId,
        position: usize,
    ) -> Expression {
        let parameter = &self.program.methods[id.0].parameters[position];
        let name = format!("{}_of#{}", parameter.name, id.0);
        self.symbol(at, &name, vec![token.clone()], lower_type(&parameter.ty))
    }

    /// The state in which the thread last left a monitor. Sharing an object anew gives it a new
    /// level, and so cuts it off from all earlier states.
    pub(super) fn release_state(
        &mut self,
        at: At,
        view: &ThreadView,
        object: &Expression,
        level: Expression,
    ) -> Expression {
        let epoch = view.epoch.clone().unwrap_or_else(|| at.int(0));
        let unknown = self.symbol(at, "lastRelease", vec![epoch, object.clone()], Type::Int);
        let release = at.look_up(object, view.releases.iter().cloned(), unknown);
        self.symbol(at, "stateAt", vec![release, level], Type::Int)
    }

    /// Makes the scope's past the state in which the thread last left the monitor.
    pub(super) fn note_release(
        &mut self,
        at: At,
        object: &Expression,
        level: Expression,
        invariants: &[Term],
        scope: &Scope,
    ) {
        let number = at.variable(&self.arbitrary(at, "$release", Type::Int));
        let entry = (
            self.record(at, "$released", object.clone()),
            self.record(at, "$release", number.clone()),
        );
        self.member.thread.releases.push(entry);
        let state = self.symbol(at, "stateAt", vec![number, level], Type::Int);
        self.save(at, &state, invariants, invariants, &[], scope);
    }

    /// After a call that tells of its own releases, the earlier ones are no longer the last.
    pub(super) fn forget_releases(&mut self, at: At) {
        for (object, _) in self.member.thread.releases.clone() {
            self.assign(at, &object, at.null());
        }
        if let Some(epoch) = self.member.thread.epoch.clone() {
            let next = self.arbitrary(at, "$epoch", Type::Int);
            self.assign(at, &epoch, at.variable(&next));
        }
    }

    /// Saves the fields that `held` gives access to, and what `later` asks about with `old`. The
    /// state is the scope's past, in which `held` is known to hold.
    pub(super) fn save(
        &mut self,
        at: At,
        state: &Expression,
        held: &[Term],
        later: &[Term],
        results: &[Local],
        scope: &Scope,
    ) {
        let saved = Scope { state: Some(state.clone()), ..scope.clone() };
        let mut links = Vec::new();
        for access in &resources(if self.features.eval { held } else { &[] }) {
            if let TermKind::Access(Resource::Field(field)) = access.part.kind {
                let (guard, receiver) =
                    (self.guard(access, scope), self.expression(&access.part.operands[0], scope));
                let then = self.saved_field(at, state, field, &receiver);
                let now = at.read(at.field(field, &receiver), then.ty.clone());
                links.push(at.implies(guard, at.equal(&then, &now)));
            }
        }
        let mut asked = Vec::new();
        for claim in later {
            self.collect_old(claim, false, &mut results.to_vec(), &mut asked);
        }
        for term in asked {
            let same = at.equal(&self.expression(term, &saved), &self.expression(term, scope));
            links.push(at.implies(self.is_framed(at, term, scope), same));
        }
        let link = match &scope.past {
            Past::Heap(moment) if !links.is_empty() => at.old(moment.clone(), at.all(links)),
            _ => at.all(links),
        };
        self.group(at, Group::silent().unchecked(), |this| this.assume(at, link));
    }

    /// That the permissions are there for each application and `unfolding` in a term. Without
    /// them, it would bring facts that nothing vouches for.
    fn is_framed(&mut self, at: At, term: &Term, scope: &Scope) -> Expression {
        let inner = |this: &mut Self, terms: &[Term], scope: &Scope| {
            at.all(terms.iter().map(|operand| this.is_framed(at, operand, scope)))
        };
        match term.kind {
            TermKind::Access(_) => {
                let held = at.held(self.place(term, scope).0);
                at.all([inner(self, &term.operands, scope), at.is_positive(&held)])
            }
            TermKind::Unfolding => {
                let (access, body) = term.operands.split_at(1);
                let opened = ExpressionKind::Unfolding(
                    self.opened(&access[0], scope),
                    inner(self, body, scope),
                );
                at.all([inner(self, access, scope), at.expression(opened, Type::Bool)])
            }
            TermKind::Apply(id) => {
                let (function, arguments) =
                    (&self.program.functions[id.0], self.expressions(&term.operands, scope));
                let callee = Scope::of(&function.parameters, &arguments, Fraction::Any);
                let needed = inner(self, &function.contract.preconditions, &callee);
                at.all([inner(self, &term.operands, scope), at.is_nonzero(&arguments[0]), needed])
            }
            _ => inner(self, &term.operands, scope),
        }
    }

    /// The largest terms under an `old` that read the heap and can be evaluated on their own.
    fn collect_old<'t>(
        &self,
        term: &'t Term,
        in_old: bool,
        unknown: &mut Vec<Local>,
        found: &mut Vec<&'t Term>,
    ) {
        let reads =
            matches!(term.kind, TermKind::Read(_) | TermKind::Apply(_) | TermKind::Unfolding);
        if in_old && reads && !term.mentions(|kind| self.needs_context(kind, unknown)) {
            return found.push(term);
        }
        match &term.kind {
            TermKind::Quantifier { variables, .. } => unknown.extend(variables.iter().cloned()),
            TermKind::Eval(_) | TermKind::Unfolding if in_old => return,
            _ => {}
        }
        let in_old = in_old || matches!(term.kind, TermKind::Old);
        for operand in &term.operands {
            self.collect_old(operand, in_old, unknown, found);
        }
    }

    fn needs_context(&self, kind: &TermKind, unknown: &[Local]) -> bool {
        match kind {
            TermKind::Local(local) => unknown.iter().any(|other| other.name == local.name),
            // Outside of its precondition, a function must not be applied.
            TermKind::Apply(id) => {
                !self.program.functions[id.0].contract.preconditions.iter().all(only_permissions)
            }
            TermKind::Quantifier { .. }
            | TermKind::Old
            | TermKind::Holds { .. }
            | TermKind::WaitLevel
            | TermKind::Eval(_) => true,
            _ => false,
        }
    }

    pub(super) fn evaluation(
        &mut self,
        at: At,
        moment: &Moment,
        operands: &[Term],
        scope: &Scope,
    ) -> Expression {
        let subject = self.expression(&operands[0], scope);
        let mut facts = Vec::new();
        let state = match moment {
            Moment::Acquire => self.mode(at, &scope.thread, &subject),
            Moment::Release => {
                let level = self.read(at, MU, &subject, scope);
                self.release_state(at, &scope.thread, &subject, level)
            }
            Moment::Fork(method, positions) => {
                for (position, argument) in positions.iter().zip(&operands[2..]) {
                    let given = self.fork_argument(at, &subject, *method, *position);
                    facts.push(at.equal(&given, &self.expression(argument, scope)));
                }
                self.fork_state(at, &subject)
            }
        };
        let body = self.expression(&operands[1], &Scope { state: Some(state), ..scope.clone() });
        if body.ty == Type::Bool { at.all(facts.into_iter().chain([body])) } else { body }
    }
}

fn only_permissions(claim: &Term) -> bool {
    match claim.kind {
        TermKind::Operation(Operator::And) => claim.operands.iter().all(only_permissions),
        TermKind::Access(_) => {
            !claim.mentions(|it| matches!(it, TermKind::Apply(_) | TermKind::Unfolding))
        }
        _ => false,
    }
}
