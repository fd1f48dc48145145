//! What is known about calls that stay uninterpreted: one more level of their bodies, and
//! summaries that relate their arguments and results.

use heaplight_c::*;
use heaplight_logic::{Op, Term, Terms};

use super::invariant::Invariant;
use super::{Attempt, Failure, Goal, Oracle, substitute};
use crate::encode::{Call, Cut, Segment, State};

const MOST_CALLS: usize = 12;

/// Holds for every call of one function that ends, or for every two calls of an old and a new one.
#[derive(Clone)]
pub struct Summary {
    functions: Vec<FunctionId>,
    /// Each function's parameters and result, end to end.
    symbols: Vec<Term>,
    /// A condition on the parameters, and what holds under it.
    cases: Vec<(Term, Invariant)>,
}

impl Summary {
    fn of(&self, terms: &Terms, calls: &[&Call], program: &Program) -> Term {
        let values = calls.iter().flat_map(|call| {
            call.inputs[..program[call.callee].parameters.len()].iter().chain(call.outputs.first())
        });
        let values: Vec<_> = values.map(|(_, term)| *term).collect();
        let claim = terms.all(
            self.cases
                .iter()
                .map(|(condition, invariant)| terms.implies(*condition, invariant.formula(terms))),
        );
        terms.implies(
            terms.all(calls.iter().map(|call| call.guard)),
            substitute(terms, claim, &self.symbols, &values),
        )
    }

    fn instances(&self, terms: &Terms, calls: &[Call], program: &Program) -> Term {
        let of = |position: usize| {
            calls.iter().filter(move |call| call.callee == self.functions[position])
        };
        match self.functions.len() {
            1 => terms.all(of(0).map(|call| self.of(terms, &[call], program))),
            _ => terms.all(
                of(0).flat_map(|old| of(1).map(move |new| self.of(terms, &[old, new], program))),
            ),
        }
    }
}

impl Goal<'_> {
    pub(super) fn lemmas(&self, calls: [&[Call]; 2]) -> Term {
        let (unfolded, calls) = self.unfold(calls, self.depth);
        let instances = self
            .summaries
            .iter()
            .map(|summary| summary.instances(self.terms, &calls, &self.prepared.program));
        self.terms.all(instances.chain([unfolded]))
    }

    /// A call that ends gives what its body gives. Also lists the calls, with those in the bodies.
    fn unfold(&self, calls: [&[Call]; 2], depth: u32) -> (Term, Vec<Call>) {
        let (terms, program, setting) = (self.terms, &self.prepared.program, self.setting());
        let (mut lemmas, mut all) = (Vec::new(), Vec::new());
        for calls in calls {
            let mut found: Vec<_> = calls.iter().map(|call| (call.clone(), depth)).collect();
            let mut next = 0;
            while let Some((call, depth)) =
                found.get(next).filter(|_| found.len() < MOST_CALLS).cloned()
            {
                next += 1;
                if depth == 0 || !call.is_deterministic || !program[call.callee].is_recursive {
                    continue;
                }
                let body = self.body(call.callee, State::new(terms, call.guard, call.inputs));
                if let Some(end) = body.ends.get(&Cut::plain(program[call.callee].exit)) {
                    // The versions may leave different garbage in dead memory.
                    let outputs = call
                        .outputs
                        .iter()
                        .filter(|(variable, _)| *variable != self.prepared.hidden.memory);
                    lemmas.push(terms.implies(
                        end.guard,
                        terms.all(outputs.map(|&(variable, term)| {
                            terms.equal(term, setting.value(end, variable, ""))
                        })),
                    ));
                }
                found.extend(body.calls.into_iter().map(|call| (call, depth - 1)));
            }
            all.extend(found.into_iter().map(|(call, _)| call));
        }
        (terms.all(lemmas), all)
    }

    fn body(&self, function: FunctionId, state: State) -> Segment {
        self.setting().segment(
            function,
            &Cut::plain(self.prepared.program[function].entry),
            state,
            "",
        )
    }

    /// The strongest summary of its kind that holds by induction over the calls.
    pub fn summarize(&self, oracle: &mut Oracle, functions: &[FunctionId]) -> Attempt<Summary> {
        let (terms, program, setting) = (self.terms, &self.prepared.program, self.setting());
        let no_summary = || Failure::Undecided("The recursion has no summary.".into());
        let (mut typed, mut values, mut bodies) = (Vec::new(), Vec::new(), Vec::new());
        for (&function, tag) in functions.iter().zip(["old", "new"]) {
            let Function { ref parameters, result: Some(result), exit, .. } = program[function]
            else {
                return Err(no_summary());
            };
            let symbols: Vec<_> = parameters
                .iter()
                .map(|&parameter| (parameter, setting.symbol(parameter, tag)))
                .collect();
            // A summary says nothing of globals and choices, so the two sides must not share theirs.
            let body = setting.segment(
                function,
                &Cut::plain(program[function].entry),
                State::new(terms, Term::TRUE, symbols.clone()),
                tag,
            );
            let end = body
                .ends
                .get(&Cut::plain(exit))
                .filter(|_| body.ends.len() == 1 && body.stuck.is_empty())
                .ok_or_else(no_summary)?;
            typed.extend(
                parameters
                    .iter()
                    .chain([&result])
                    .map(|&variable| (setting.symbol(variable, tag), program[variable].scalar)),
            );
            values.extend(
                symbols
                    .into_iter()
                    .map(|(_, symbol)| symbol)
                    .chain([setting.value(end, result, tag)]),
            );
            bodies.push((end.guard, body.calls));
        }
        let symbols: Vec<_> = typed.iter().map(|(symbol, _)| *symbol).collect();
        let cases = self.cases(functions, &bodies[0].1, &symbols);
        let cases = cases
            .into_iter()
            .map(|condition| (condition, Invariant::rich(terms, &typed, Vec::new(), &[])))
            .collect();
        let mut summary = Summary { functions: functions.into(), symbols, cases };
        let (unfolded, calls) = self.unfold(
            [&bodies[0].1, bodies.get(1).map_or(&[], |(_, calls)| calls)],
            functions.len() as u32 - 1,
        );
        let known = self.summaries.iter().map(|other| other.instances(terms, &calls, program));
        let facts =
            terms.all(bodies.iter().map(|(guard, _)| *guard).chain(known).chain([unfolded]));
        let (mut case, mut settled) = (0, 0);
        while settled < summary.cases.len() {
            let premise = terms.all([
                facts,
                summary.instances(terms, &calls, program),
                summary.cases[case].0,
            ]);
            match summary.cases[case].1.weaken(oracle, premise, &values)? {
                true => settled = 0,
                false => (case, settled) = ((case + 1) % summary.cases.len(), settled + 1),
            }
        }
        Ok(summary)
    }

    /// For one function: whether it recurses. For two: that parameters of one name are equal.
    fn cases(&self, functions: &[FunctionId], calls: &[Call], symbols: &[Term]) -> Vec<Term> {
        let (terms, program, setting) = (self.terms, &self.prepared.program, self.setting());
        if let &[old, new] = functions {
            let pairs = program[old]
                .parameters
                .iter()
                .flat_map(|&old| program[new].parameters.iter().map(move |&new| (old, new)));
            let pairs = pairs.filter(|&(old, new)| {
                (&program[old].name, program[old].scalar)
                    == (&program[new].name, program[new].scalar)
            });
            return vec![terms.all(pairs.map(|(old, new)| {
                terms.equal(setting.symbol(old, "old"), setting.symbol(new, "new"))
            }))];
        }
        let is_plain = |guard: &Term| {
            terms
                .subterms(&[*guard], |_| true)
                .iter()
                .all(|part| !matches!(terms[*part].op, Op::Apply(_)) || symbols.contains(part))
        };
        calls
            .first()
            .map(|call| call.guard)
            .filter(is_plain)
            .map_or(vec![Term::TRUE], |recurses| vec![terms.not(recurses), recurses])
    }
}
