//! Functions as axioms.
//!
//! A function's symbol takes, after the arguments, the values that its precondition gives access
//! to. That frames it. The axioms hold for the applications that are licensed, which those are whose
//! precondition is known to hold.

use heaplight_ivl::{Assertion, ExpressionKind, Function, FunctionId, Part, Resource};
use heaplight_logic::{Notation, Op, Sort, Term};
use heaplight_semantics::{AttemptKind, Member};
use heaplight_source::Span;

use super::assertion::{Direction, Slot, Transfer, slots};
use super::scope::{Checking, Scope};
use super::{Encoded, Encoder};
use crate::passive::Command;

fn footprint_slots(function: &Function) -> Vec<Slot> {
    function.preconditions.iter().flat_map(slots).collect()
}

impl Encoder<'_> {
    fn is_recursive(&self, id: FunctionId) -> bool {
        let function = &self.program[id];
        let parts = function
            .body
            .iter()
            .map(Part::from)
            .chain(function.postconditions.iter().map(Part::from));
        parts.flat_map(Part::descendants).any(|part| self.calls_back(part, id))
    }

    fn calls_back(&self, part: Part, id: FunctionId) -> bool {
        let Part::Expression(expression) = part else { return false };
        matches!(*expression.kind, ExpressionKind::Apply { function, .. } if self.calls.cycle(function) == self.calls.cycle(id))
    }

    /// The application, and its limited twin: the same value, which does not unroll the definition.
    fn twins(&mut self, id: FunctionId, arguments: &[Term]) -> [Term; 2] {
        let (terms, function) = (self.terms, &self.program[id]);
        let notation = Notation::Framed(function.parameters.len());
        let apply = |kind: &str| {
            let name = format!("{}#{kind}{}", function.name, id.0);
            terms.call(&name, notation.clone(), arguments, self.pure.sort(&function.result.ty))
        };
        let full = apply("function");
        let is_recursive =
            self.functions.get(&id).copied().unwrap_or_else(|| self.is_recursive(id));
        let twins = [full, if is_recursive { apply("limited") } else { full }];
        self.functions.insert(id, is_recursive);
        if let [Op::Apply(full), Op::Apply(limited)] = twins.map(|term| terms[term].op) {
            self.limited.insert(full, limited);
        }
        twins
    }

    /// That the axioms speak of this application. An opaque body has a licence of its own.
    fn licence(&mut self, id: FunctionId, arguments: &[Term], for_body: bool) -> Term {
        let function = &self.program[id];
        let is_revealed = for_body && function.opaque;
        if function.preconditions.is_empty() && !is_revealed && !self.calls.supports_axioms(id) {
            return Term::TRUE;
        }
        let name = format!(
            "{}.{}#{}",
            function.name,
            if is_revealed { "revealed" } else { "defined" },
            id.0
        );
        let licence = self.terms.call(&name, Notation::Bookkeeping, arguments, Sort::Bool);
        let [_, limited] = self.twins(id, arguments);
        self.licences.insert(licence, limited);
        licence
    }

    /// The applications that the formula licenses. Where one occurs, the formula is wanted.
    pub(super) fn licensed_applications(&self, formula: Term) -> Vec<Term> {
        let parts = self.terms.subterms(&[formula], |_| true);
        parts.iter().filter_map(|part| self.licences.get(part).copied()).collect()
    }

    pub(super) fn application(
        &mut self,
        id: FunctionId,
        mut arguments: Vec<Term>,
        reveal: bool,
        span: Span,
        scope: &Scope,
    ) -> Encoded<Term> {
        let function = &self.program[id];
        let inner = Scope {
            attempt: AttemptKind::ApplicationPrecondition(function.name.clone()).at(span),
            only_reading: true,
            ..scope.inside(&function.parameters, &arguments)
        };
        let direction = if scope.checking == Checking::Trusted {
            Direction::Glance
        } else {
            Direction::Inspect
        };
        let absent =
            footprint_slots(function).into_iter().map(|slot| self.absent(self.slot_sort(slot)));
        let mut transfer = Transfer {
            footprint: Some(absent.collect()),
            ..Transfer::new(direction, self.terms, scope)
        };
        let mut license = |this: &mut Self| {
            for clause in &function.preconditions {
                this.transfer(clause, &inner, &mut transfer)?;
            }
            for value in transfer.footprint.take().unwrap_or_default() {
                arguments.push(this.fit_for_triggers(value, scope));
            }
            // As in Viper, revealing a recursive function shows one level.
            let reveal = reveal && this.unrolling != Some(this.calls.cycle(id));
            let licences = [false, reveal].map(|for_body| this.licence(id, &arguments, for_body));
            this.background(this.terms.all(licences), scope);
            Ok(())
        };
        if scope.checking == Checking::Unchecked {
            self.provided(license)?
        } else {
            license(self)?
        }
        let [full, limited] = self.twins(id, &arguments);
        Ok(if self.unrolling == Some(self.calls.cycle(id)) { limited } else { full })
    }

    /// A trigger cannot contain a conditional, so that gets a name: the same one each time.
    fn fit_for_triggers(&mut self, value: Term, scope: &Scope) -> Term {
        let node = &self.terms[value];
        if node.op != Op::Ite || !node.free.is_empty() || scope.in_axiom {
            return value;
        }
        let name = self.terms.constant(&format!("footprint#{}", value.index()), node.sort);
        self.commands().push(Command::Define { name, value });
        name
    }

    /// A function's proof may use the postconditions in its own cycle, but not the definitions.
    /// The body of a faulty function may contradict its postcondition, and so is left out too.
    pub(super) fn axioms(&mut self, member: Member, faulty: &[FunctionId]) -> Encoded {
        let verified = if let Member::Function(id) = member { Some(id) } else { None };
        let scope = Scope {
            checking: Checking::Trusted,
            in_axiom: true,
            ..Scope::new(AttemptKind::Contract.at(Span::default()))
        };
        for axiom in &self.program.axioms {
            let (body, licences) = self.capture(|this| this.value(&axiom.body, &scope))?;
            self.passive.axioms.extend(self.terms.conjuncts(body));
            if !verified.is_some_and(|id| self.calls.supports_axioms(id)) {
                self.passive.axioms.extend(licences.iter().map(|fact| fact.formula(self.terms)));
            }
        }
        let mut done = 0;
        while let Some((&id, _)) = self.functions.get_index(done) {
            let with_body =
                verified.is_none_or(|own| self.calls.cycle(own) != self.calls.cycle(id));
            self.unrolling = Some(self.calls.cycle(id));
            self.function_axioms(id, with_body && !faulty.contains(&id), &scope)?;
            done += 1;
        }
        Ok(())
    }

    fn function_axioms(&mut self, id: FunctionId, with_body: bool, scope: &Scope) -> Encoded {
        let (terms, function) = (self.terms, &self.program[id]);
        let (_, mut scope) =
            self.bind(&function.parameters, &Scope { only_reading: true, ..scope.clone() });
        let slots = footprint_slots(function);
        let footprint: Vec<_> =
            slots.iter().map(|&slot| self.bound_variable("value", self.slot_sort(slot))).collect();
        scope.bound.extend(&footprint);
        let mut transfer = Transfer {
            footprint: Some(footprint.clone()),
            is_temporary: true,
            ..Transfer::new(Direction::Inhale, terms, &scope)
        };
        let inhale = |this: &mut Self| {
            function
                .preconditions
                .iter()
                .try_for_each(|it| this.transfer(it, &scope, &mut transfer))
        };
        let ((), about_heap) = self.capture(inhale)?;
        let (scope, variables) = (scope.in_heap(transfer.heap), &scope.bound);
        let [full, limited] = self.twins(id, variables);
        let add = |this: &mut Self,
                   patterns: &[Vec<Term>],
                   for_body,
                   claim: Term,
                   facts: Vec<Command>| {
            let facts = about_heap.iter().chain(&facts).map(|fact| fact.formula(terms));
            let body = terms
                .implies(this.licence(id, variables, for_body), terms.all(facts.chain([claim])));
            this.passive.axioms.push(terms.forall(variables, patterns, body));
        };
        if !function.postconditions.is_empty() {
            let inner = scope.with(&function.result, limited);
            let mut transfer =
                Transfer { with_facts: true, ..Transfer::new(Direction::Inhale, terms, &inner) };
            let mut assume =
                |this: &mut Self, it: &Assertion| this.transfer(it, &inner, &mut transfer);
            let ((), facts) = self.capture(|this| {
                function.postconditions.iter().try_for_each(|it| assume(this, it))
            })?;
            add(self, &[vec![limited]], false, Term::TRUE, facts);
        }
        if let Some(body) = function.body.as_ref().filter(|_| with_body) {
            let (value, facts) = self.capture(|this| this.value(body, &scope))?;
            let unfolded = self.unfolded_around_recursion(id);
            let snapshots = slots
                .iter()
                .zip(&footprint)
                .filter(|(slot, _)| !slot.is_map && unfolded.contains(&slot.resource));
            let mut patterns = vec![vec![full]];
            patterns
                .extend(snapshots.map(|(_, &snapshot)| vec![limited, self.is_opened(snapshot)]));
            add(self, &patterns, true, terms.equal(limited, value), facts);
        }
        self.passive.axioms.push(terms.forall(
            variables,
            &[vec![full]],
            terms.equal(full, limited),
        ));
        Ok(())
    }

    /// The predicates that the function recurses along.
    fn unfolded_around_recursion(&self, id: FunctionId) -> Vec<Resource> {
        let parts = self.program[id].body.iter().map(Part::from).flat_map(Part::descendants);
        let unfolded = |part: Part| match part {
            Part::Expression(expression) => match &*expression.kind {
                ExpressionKind::Unfolding(access, _)
                    if part.descendants().any(|it| self.calls_back(it, id)) =>
                {
                    Some(access.location.resource)
                }
                _ => None,
            },
            _ => None,
        };
        parts.filter_map(unfolded).collect()
    }
}
