//! Chalice's rule for recursive functions: the callee's heap must be strictly smaller.
//!
//! Predicates are folded one by one, so each instance has a finite height. A recursive call ends
//! if it stands inside an `unfolding`, and passes on no unfolded instance, but at most its parts.
//!
//! Chalice lets a callee that asks for `rd` recur freely, as some permission always stays behind.
//! That shows nothing. If it has numbers or sequences to count down, the engines look for a measure.

use std::rc::Rc;

use heaplight_ivl::{
    At, Cycles, Decreases, Expression, ExpressionKind, Function, FunctionId, Location, Resource,
    Type, Variable,
};

use super::Lowering;
use super::scope::{Fraction, Scope};
use crate::events::Reason;
use crate::typed::{self, Amount, Program, Routine, Term, TermKind, resources};

#[derive(Clone)]
pub struct Caller {
    pub function: FunctionId,
    pub cycles: Rc<Cycles>,
    pub unfolded: Vec<Location>,
    /// In a postcondition, whether an application of the function can be replaced by its body.
    pub postcondition: Option<bool>,
}

impl Caller {
    pub fn is_called_by(&self, callee: FunctionId) -> bool {
        self.cycles.are_mutual(self.function.0, callee.0)
    }

    pub fn unfolding(&self, location: &Location) -> Caller {
        let mut inner = self.clone();
        inner.unfolded.push(location.clone());
        inner
    }
}

pub fn definition_parts(function: &Routine) -> impl Iterator<Item = &Term> {
    function.contract.preconditions.iter().chain(&function.definition)
}

pub fn callees<'t>(terms: impl Iterator<Item = &'t Term>) -> impl Iterator<Item = FunctionId> {
    terms.flat_map(Term::subterms).filter_map(|term| match term.kind {
        TermKind::Apply(callee) => Some(callee),
        _ => None,
    })
}

pub fn cycles(program: &Program, through_postconditions: bool) -> Rc<Cycles> {
    let mut calls = Vec::new();
    for (caller, function) in program.functions.iter().enumerate() {
        let promised =
            if through_postconditions { &*function.contract.postconditions } else { &[] };
        calls.extend(
            callees(definition_parts(function).chain(promised)).map(|callee| (caller, callee.0)),
        );
    }
    Rc::new(Cycles::new(program.functions.len(), calls))
}

/// Whether a function only reads some of its heap, and has a parameter that it could count down.
fn may_count_down(function: &Routine) -> bool {
    let reads = |kind: &TermKind| matches!(kind, TermKind::Amount(Amount::Read | Amount::Star));
    typed::mentions(&function.contract.preconditions, reads)
        && function
            .parameters
            .iter()
            .any(|it| matches!(it.ty, typed::Type::Int | typed::Type::Sequence(_)))
}

impl Lowering<'_> {
    /// The function that follows the program's own. A recursive call applies it to what it must
    /// show, as a failed precondition is reported at the call, and not at the function around it.
    pub(super) fn recursion_rule(&self) -> Function {
        let at = At(Default::default());
        let flag = |name: &str| Variable { name: name.into(), ty: Type::Bool };
        Function {
            name: "recursion".into(),
            span: at.0,
            parameters: vec![flag("$smaller")],
            result: flag("$result"),
            preconditions: vec![self.demand(
                at,
                at.variable(&flag("$smaller")),
                Reason::HeapNotSmaller,
            )],
            postconditions: Vec::new(),
            body: None,
            opaque: false,
        }
    }

    /// A cycle whose calls are all checked by the rule needs no measure.
    pub(super) fn vouch_for_termination(&mut self, cycles: &Cycles) {
        for function in (0..self.program.functions.len()).filter(|&it| cycles.is_recursive(it)) {
            if !self.unchecked_recursions.iter().any(|other| cycles.are_mutual(function, other.0)) {
                self.lowered
                    .decreases
                    .insert(FunctionId(function), Decreases { condition: None, check: None });
            }
        }
    }

    pub(super) fn recursive_call(
        &mut self,
        at: At,
        caller: &Caller,
        id: FunctionId,
        arguments: Vec<Expression>,
        apply: impl FnOnce(Vec<Expression>) -> Expression,
    ) -> Expression {
        let callee = &self.program.functions[id.0];
        if let Some(can_inline) = caller.postcondition
            && id == caller.function
        {
            let mut pairs = arguments.iter().zip(&callee.parameters);
            if pairs.all(|(it, own)| it.as_variable().is_some_and(|it| it.name == own.name)) {
                return at.variable(&super::variable(&callee.results[0]));
            }
            if let Some(body) = callee.definition.as_ref()
                && can_inline
            {
                return self.sharing(at, arguments, |this, arguments| {
                    // The body stands for the call, and checks the permissions that it uses.
                    let scope = Scope::of(&callee.parameters, &arguments, Fraction::Any);
                    let mut needed = vec![at.is_nonzero(&arguments[0])];
                    for claim in &callee.contract.preconditions {
                        needed.push(this.expression(&claim.clone().without_permissions(), &scope));
                    }
                    let reason = Reason::FunctionPrecondition(callee.name.clone());
                    at.asserting(
                        this.demand(at.hidden(), at.all(needed), reason),
                        this.expression(body, &scope),
                    )
                });
            }
        }
        if caller.postcondition.is_none() && may_count_down(callee) {
            self.unchecked_recursions.push(caller.function);
            return apply(arguments);
        }
        self.sharing(at, arguments, |this, arguments| {
            let smaller = this.is_smaller(at, caller, callee, &arguments);
            let kind = ExpressionKind::Apply {
                function: FunctionId(this.program.functions.len()),
                arguments: vec![smaller],
                reveal: false,
            };
            let unused = this.fresh("$value", Type::Bool);
            let check = at.bind(&unused, &at.expression(kind, Type::Bool), at.boolean(true));
            at.asserting(at.hidden().fact(check), apply(arguments))
        })
    }

    fn is_smaller(
        &mut self,
        at: At,
        caller: &Caller,
        callee: &Routine,
        arguments: &[Expression],
    ) -> Expression {
        let scope = Scope::of(&callee.parameters, arguments, Fraction::Any);
        let mut conditions = vec![at.boolean(!caller.unfolded.is_empty())];
        for passed in resources(&callee.contract.preconditions) {
            let namesakes =
                caller.unfolded.iter().filter(|it| Some(it.resource) == passed.part.resource());
            let receiver = self.expression(&passed.part.operands[0], &scope);
            let other = at.all(namesakes.map(|it| at.not(at.equal(&it.arguments[0], &receiver))));
            if !other.is(true) {
                let parts = caller
                    .unfolded
                    .iter()
                    .map(|it| self.is_part_of(at, it, passed.part, &receiver));
                let fine = at.any(parts.chain([other]));
                conditions.push(at.implies(self.guard(&passed, &scope), fine));
            }
        }
        at.all(conditions)
    }

    fn is_part_of(
        &mut self,
        at: At,
        unfolded: &Location,
        passed: &Term,
        receiver: &Expression,
    ) -> Expression {
        let Resource::Predicate(predicate) = unfolded.resource else { return at.boolean(false) };
        let inside = Scope::inside(&unfolded.arguments[0], Fraction::Any);
        let parts = resources(std::slice::from_ref(&self.program.predicates[predicate.0].body));
        at.any(parts.iter().filter(|it| it.part.resource() == passed.resource()).map(|part| {
            let guard = self.guard(part, &inside);
            at.all([guard, at.equal(&self.expression(&part.part.operands[0], &inside), receiver)])
        }))
    }
}
