//! Functions as axioms.
//!
//! A function's symbol takes, after the arguments, the values that its precondition gives access
//! to. That frames it. The axioms hold for the applications that are licensed, which those are whose
//! precondition is known to hold.

use heaplight_ivl::{Assertion, ExpressionKind, Function, FunctionId, Part, Resource};
use heaplight_logic::{Notation, Op, Sort, Term};
use heaplight_semantics::AttemptKind;
use heaplight_source::Span;

use super::assertion::{Direction, Slot, Transfer, slots};
use super::definedness::Definedness;
use super::scope::Scope;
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
        // An induction hypothesis holds only of the calls that have been made so far.
        let is_hypothesis = self.own_cycle == Some(self.calls.cycle(id));
        if function.preconditions.is_empty() && !is_revealed && !is_hypothesis {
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
        let definedness = Definedness::declared_or(Definedness::Guarded, &function.preconditions);
        let inner = Scope {
            attempt: AttemptKind::ApplicationPrecondition(function.name.clone()).at(span),
            only_reading: true,
            ..scope.inside(&function.parameters, &arguments, definedness)
        };
        let direction = match scope.definedness {
            Definedness::Declared(_) => Direction::Collect,
            Definedness::Checked | Definedness::Guarded => Direction::Inspect,
        };
        let absent =
            footprint_slots(function).into_iter().map(|slot| self.absent(self.slot_sort(slot)));
        let mut transfer = Transfer {
            footprint: Some(absent.collect()),
            ..Transfer::new(direction, self.terms, scope)
        };
        self.where_defined(scope, |this| {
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
        })?;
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

    /// The domains' axioms, and what the premises say of the functions that are applied.
    pub(super) fn axioms(&mut self) -> Encoded {
        let scope = Scope {
            definedness: Definedness::IN_AXIOM,
            in_axiom: true,
            ..Scope::new(AttemptKind::Contract.at(Span::default()))
        };
        for axiom in &self.program.axioms {
            let (body, licences) = self.capture(|this| this.value(&axiom.body, &scope))?;
            self.passive.axioms.extend(self.terms.conjuncts(body));
            if self.premises.apply_in_axioms() {
                self.passive.axioms.extend(licences.iter().map(|fact| fact.formula(self.terms)));
            }
        }
        let mut done = 0;
        while let Some((&id, _)) = self.functions.get_index(done) {
            self.unrolling = Some(self.calls.cycle(id));
            self.function_axioms(id, &scope)?;
            done += 1;
        }
        Ok(())
    }

    fn function_axioms(&mut self, id: FunctionId, scope: &Scope) -> Encoded {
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
        let postconditions = self.premises.postconditions(id);
        if !postconditions.is_empty() {
            let inner = scope.with(&function.result, limited);
            let mut transfer =
                Transfer { with_facts: true, ..Transfer::new(Direction::Inhale, terms, &inner) };
            let mut assume =
                |this: &mut Self, it: &Assertion| this.transfer(it, &inner, &mut transfer);
            let ((), facts) =
                self.capture(|this| postconditions.iter().try_for_each(|it| assume(this, it)))?;
            add(self, &[vec![limited]], false, Term::TRUE, facts);
        }
        if let Some(body) = self.premises.definition(id) {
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
