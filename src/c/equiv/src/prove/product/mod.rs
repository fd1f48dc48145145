//! Runs a pair side by side, from cut to cut. A function without loops is a single step.
//!
//! With threads, the two must keep in step, and give equal streams in each step. Without, one may
//! finish a loop while the other waits, and only the outputs at the end are compared.

mod simulation;

use std::rc::Rc;

use heaplight_c::*;
use heaplight_logic::{Sort, Term};

use super::invariant::Invariant;
use super::{Attempt, Evidence, Failure, Goal, Oracle, Proof, Rule, substitute};
use crate::encode::{Cut, Field, Segment, State, streams_agree};
use crate::model::Both;
use crate::prepare::Prepared;
use crate::{Map, Set};

const TAGS: Both<&str> = ["old", "new"];
const MOST_NODES: usize = 80;
/// With more pairs of variables than this, only those of one name are tried for equality.
const MOST_EQUALITIES: usize = 150;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    cuts: Both<Cut>,
    /// The side that goes on alone, until it leaves this loop.
    alone: Option<(usize, Cut)>,
    /// The first visit gets an invariant of its own, since it often knows more.
    is_repeated: bool,
    /// At a first visit, whether the loop's test holds. A loop that is skipped is a case of its own.
    passes: bool,
}

struct Step {
    guard: Term,
    to: Key,
    states: Both<State>,
}

struct Product<'a> {
    goal: &'a Goal<'a>,
    rule: Rule,
    nodes: Map<Key, Invariant>,
    segments: Map<Cut, Rc<Segment>>,
    pending: Set<usize>,
}

impl Goal<'_> {
    pub fn product(&self, oracle: &mut Oracle, rule: Rule) -> Attempt<Proof> {
        let cuts = self.pair.map(|function| Cut::plain(self.prepared.program[function].entry));
        let mut start = Invariant::new(Vec::new(), Vec::new());
        start.is_reached = true;
        let nodes =
            Map::from_iter([(Key { cuts, alone: None, is_repeated: false, passes: false }, start)]);
        let mut product = Product {
            goal: self,
            rule,
            nodes,
            segments: Map::default(),
            pending: Set::from_iter([0]),
        };
        if rule == Rule::Product {
            product.simulate()?;
        }
        let mut evidence = None;
        while let Some(node) = product.pending.shift_remove_index(0) {
            let checked = product.check(oracle, node)?;
            evidence = evidence.or(checked);
        }
        let steady = product.nodes.iter().filter(|(key, invariant)| {
            invariant.is_reached && (key.is_repeated || rule != Rule::Product)
        });
        let invariants = steady
            .map(|(_, invariant)| self.terms.all(invariant.equations(self.terms)))
            .filter(|&formula| formula != Term::TRUE);
        Ok(Proof {
            rule,
            evidence,
            invariants: invariants.map(|formula| self.terms.show(formula)).collect(),
        })
    }

    /// The variables that matter at a cut.
    pub(super) fn cells(&self, side: usize, cut: &Cut) -> Vec<VariableId> {
        let (prepared, program) = (self.prepared, &self.prepared.program);
        let waiting = cut.calls.iter().map(|&call| &program[call]).flat_map(|call| {
            prepared
                .liveness
                .at(call.to)
                .iter()
                .filter(|&&variable| Some(variable) != call.action.target())
        });
        let has_returned = cut.at == program[self.pair[side]].exit;
        let globals = self.footprint.written.iter().filter(|&&variable| {
            !prepared.is_shared(variable) && (has_returned || !prepared.is_register(variable))
        });
        globals.chain(waiting).chain(prepared.liveness.at(cut.at)).copied().collect()
    }
}

impl Product<'_> {
    fn is_at(&self, side: usize, cut: &Cut, end: fn(&Function) -> LocationId) -> bool {
        cut.calls.is_empty() && cut.at == end(&self.goal.prepared.program[self.goal.pair[side]])
    }

    fn symbol(&self, side: usize, variable: VariableId) -> Term {
        match variable == self.goal.prepared.hidden.status {
            true => self.goal.terms.constant(&format!("‹exit›#{side}"), Sort::Bits(64)),
            false => self.goal.setting().symbol(variable, TAGS[side]),
        }
    }

    fn state_at(&self, side: usize, cut: &Cut) -> State {
        if self.is_at(side, cut, |function| function.entry) {
            return self.goal.entry_state(side);
        }
        State::new(
            self.goal.terms,
            Term::TRUE,
            self.goal
                .cells(side, cut)
                .into_iter()
                .map(|variable| (variable, self.symbol(side, variable))),
        )
    }

    fn segment(&mut self, side: usize, cut: &Cut) -> Rc<Segment> {
        if !self.segments.contains_key(cut) {
            let segment = self.goal.setting().segment(
                self.goal.pair[side],
                cut,
                self.state_at(side, cut),
                "",
            );
            self.segments.insert(cut.clone(), Rc::new(segment));
        }
        self.segments[cut].clone()
    }

    /// What each side does next. One that waits has a segment that stays where it is.
    fn moves(&mut self, key: &Key) -> Both<Rc<Segment>> {
        [0, 1].map(|side| {
            let cut = &key.cuts[side];
            if self.is_at(side, cut, |function| function.exit)
                || key.alone.as_ref().is_some_and(|(runner, _)| *runner != side)
            {
                return Rc::new(Segment {
                    ends: Map::from_iter([(cut.clone(), self.state_at(side, cut))]),
                    ..Segment::default()
                });
            }
            self.segment(side, cut)
        })
    }

    fn steps(&mut self, key: &Key, [old, new]: &Both<Rc<Segment>>) -> Vec<Step> {
        let ends = old.ends.iter().flat_map(|old| new.ends.iter().map(move |new| [old, new]));
        let steps = ends.map(|ends| Step {
            guard: self.goal.terms.and(ends[0].1.guard, ends[1].1.guard),
            to: self.next_key(key, ends.map(|(cut, _)| cut.clone())),
            states: ends.map(|(_, state)| state.clone()),
        });
        let steps: Vec<_> = steps.filter(|step| step.guard != Term::FALSE).collect();
        steps
            .into_iter()
            .flat_map(|step| self.cases(step))
            .filter(|step| step.guard != Term::FALSE)
            .collect()
    }

    fn cases(&mut self, step: Step) -> Vec<Step> {
        let (goal, terms) = (self.goal, self.goal.terms);
        let is_split = self.rule == Rule::Product && !step.to.is_repeated;
        let Some(side) =
            self.returns(&step.to).iter().position(|has_returned| !has_returned && is_split)
        else {
            return vec![step];
        };
        let test = self
            .segment(side, &step.to.cuts[side])
            .conditions
            .first()
            .copied()
            .unwrap_or(Term::FALSE);
        let cells = goal.cells(side, &step.to.cuts[side]).into_iter();
        let (symbols, values): (Vec<_>, Vec<_>) = cells
            .map(|variable| {
                (
                    self.symbol(side, variable),
                    goal.setting().value(&step.states[side], variable, ""),
                )
            })
            .unzip();
        let test = substitute(terms, test, &symbols, &values);
        let case = |(passes, test)| Step {
            guard: terms.and(step.guard, test),
            to: Key { passes, ..step.to.clone() },
            states: step.states.clone(),
        };
        [(true, test), (false, terms.not(test))].map(case).into()
    }

    /// A side that stays in a loop which the other has left, or never entered, goes on alone.
    fn next_key(&self, from: &Key, cuts: Both<Cut>) -> Key {
        let prepared = self.goal.prepared;
        let is_inside = |head: &Cut, cut: &Cut| {
            let at =
                cut.calls.get(head.calls.len()).map_or(cut.at, |&call| prepared.program[call].from);
            cut.calls.starts_with(&head.calls) && prepared.loops.contains(head.at, at)
        };
        let stays = [0, 1].map(|side| is_inside(&from.cuts[side], &cuts[side]));
        let goes_deeper = [0, 1].map(|side| stays[side] && cuts[side] != from.cuts[side]);
        let only = |holds: Both<bool>| (holds[0] != holds[1]).then_some(usize::from(holds[1]));
        let alone = match (&from.alone, only(stays), only(goes_deeper)) {
            _ if prepared.has_threads => None,
            (Some((side, head)), ..) => {
                is_inside(head, &cuts[*side]).then(|| (*side, head.clone()))
            }
            (_, Some(side), _) => Some((side, from.cuts[side].clone())),
            (_, _, side) => {
                side.or_else(|| self.lagging(&cuts)).map(|side| (side, cuts[side].clone()))
            }
        };
        Key {
            is_repeated: self.rule == Rule::Product && cuts == from.cuts && alone == from.alone,
            passes: false,
            cuts,
            alone,
        }
    }

    /// If twins have as many loops, those in the same place belong together.
    fn lagging(&self, cuts: &Both<Cut>) -> Option<usize> {
        let Prepared { program, twins, .. } = self.goal.prepared;
        let [old, new] = cuts.each_ref().map(|cut| {
            let function = program[cut.at].function;
            let heads: Vec<_> = program[function]
                .locations
                .iter()
                .filter(|&&at| program[at].is_loop_head)
                .collect();
            Some((function, heads.len(), heads.iter().position(|&&head| head == cut.at)?))
        });
        let (old, new) = (old?, new?);
        (twins[old.0.index()] == Some(new.0) && old.1 == new.1 && old.2 != new.2)
            .then_some(usize::from(new.2 < old.2))
    }

    fn returns(&self, key: &Key) -> Both<bool> {
        [0, 1].map(|side| self.is_at(side, &key.cuts[side], |function| function.exit))
    }

    /// The node's index, and the values that the step gives its symbols.
    fn enter(&mut self, step: &Step) -> Attempt<(usize, Vec<Term>)> {
        let goal = self.goal;
        let cells = [0, 1].map(|side| goal.cells(side, &step.to.cuts[side]));
        if !self.nodes.contains_key(&step.to) {
            if self.nodes.len() == MOST_NODES {
                return Err(Failure::Undecided(
                    "The loops of the two versions could not be aligned.".into(),
                ));
            }
            let invariant = self.guess(&step.to, &cells);
            self.nodes.insert(step.to.clone(), invariant);
        }
        let values = [0, 1].into_iter().flat_map(|side| {
            cells[side]
                .iter()
                .map(move |&variable| goal.setting().value(&step.states[side], variable, ""))
        });
        let index = self.nodes.get_index_of(&step.to).unwrap_or(0);
        Ok((index, self.remembered().into_iter().map(|(symbol, _)| symbol).chain(values).collect()))
    }

    /// The arguments of the call, which a product's invariants may mention.
    fn remembered(&self) -> Vec<(Term, Scalar)> {
        let parameters = self.goal.parameters().into_iter().filter(|_| self.rule == Rule::Product);
        parameters.map(|(_, field)| (field.term, field.scalar)).collect()
    }

    fn guess(&mut self, key: &Key, cells: &Both<Vec<VariableId>>) -> Invariant {
        let (terms, program) = (self.goal.terms, &self.goal.prepared.program);
        let is_small = cells[0].len() * cells[1].len() <= MOST_EQUALITIES;
        let pairs = cells[0].iter().flat_map(|&old| cells[1].iter().map(move |&new| (old, new)));
        let pairs = pairs
            .filter(|&(old, new)| is_small || program[old].name == program[new].name)
            .map(|(old, new)| (self.symbol(0, old), self.symbol(1, new)));
        let equalities = pairs
            .filter(|&(old, new)| terms[old].sort == terms[new].sort)
            .map(|(old, new)| terms.equal(new, old))
            .collect();
        let mut typed = self.remembered();
        typed.extend(
            [0, 1]
                .into_iter()
                .flat_map(|side| cells[side].iter().map(move |&variable| (side, variable)))
                .map(|(side, variable)| (self.symbol(side, variable), program[variable].scalar)),
        );
        if self.rule != Rule::Product {
            return Invariant::new(
                typed.into_iter().map(|(symbol, _)| symbol).collect(),
                equalities,
            );
        }
        let conditions: Vec<_> =
            self.moves(key).iter().flat_map(|segment| segment.conditions.clone()).collect();
        Invariant::rich(terms, &typed, equalities, &conditions)
    }

    /// Checks a node's premises, and weakens the invariants that follow it.
    fn check(&mut self, oracle: &mut Oracle, node: usize) -> Attempt<Option<Evidence>> {
        let (goal, terms) = (self.goal, self.goal.terms);
        let key = self.nodes.get_index(node).map(|(key, _)| key.clone()).expect("it is pending");
        let moves = self.moves(&key);
        let lemmas = if self.rule == Rule::Product {
            goal.lemmas([&moves[0].calls, &moves[1].calls])
        } else {
            Term::TRUE
        };
        let steps = self.steps(&key, &moves);
        // Its own invariant must settle first, or the others would be weakened many times over.
        let (own, others): (Vec<_>, Vec<_>) = steps.iter().partition(|step| step.to == key);
        let mut evidence = None;
        for step in own.into_iter().chain(others) {
            match self.returns(&step.to) {
                [false, false] => {
                    self.propagate(oracle, node, terms.and(lemmas, step.guard), step)?
                }
                _ if goal.prepared.has_threads => {}
                [true, true] => {
                    let (streams, differ) = goal.compare_returns(step.states.each_ref());
                    let condition =
                        terms.all([self.nodes[node].formula(terms), lemmas, step.guard]);
                    let example = Evidence { condition, inputs: self.inputs(&key), streams };
                    oracle.refute(|| example.clone(), terms.and(condition, differ))?;
                    evidence = Some(example);
                }
                _ => self.propagate(oracle, node, terms.and(lemmas, step.guard), step)?,
            }
        }
        let premise = terms.and(self.nodes[node].formula(terms), lemmas);
        oracle.exclude(premise, &[&moves[0].stuck[..], &moves[1].stuck[..]].concat())?;
        if goal.prepared.has_threads {
            let example = Evidence {
                condition: premise,
                inputs: self.inputs(&key),
                streams: moves.each_ref().map(|segment| segment.events.clone()),
            };
            let differ = terms.and(
                premise,
                terms.not(streams_agree(terms, [&moves[0].events, &moves[1].events])),
            );
            // Rule 2 asks once under each version's environment: both at once could be vacuous.
            let environments = if self.rule == Rule::Environments {
                [0, 1].map(|side| goal.environment(side, &moves[side].events)).into()
            } else {
                vec![Term::TRUE]
            };
            environments.iter().try_for_each(|&environment| {
                oracle.refute(|| example.clone(), terms.and(environment, differ))
            })?;
            evidence = Some(Evidence { condition: terms.and(premise, environments[0]), ..example });
        }
        Ok(evidence)
    }

    fn propagate(
        &mut self,
        oracle: &mut Oracle,
        from: usize,
        guard: Term,
        step: &Step,
    ) -> Attempt<()> {
        let terms = self.goal.terms;
        let (to, values) = self.enter(step)?;
        loop {
            let premise = terms.and(self.nodes[from].formula(terms), guard);
            if !self.nodes[to].weaken(oracle, premise, &values)? {
                return Ok(());
            }
            self.pending.insert(to);
        }
    }

    fn inputs(&self, key: &Key) -> Vec<(String, Field)> {
        let (goal, program) = (self.goal, &self.goal.prepared.program);
        if self.is_at(0, &key.cuts[0], |function| function.entry) {
            return goal.parameters();
        }
        let cells = [0, 1].into_iter().flat_map(|side| {
            goal.cells(side, &key.cuts[side]).into_iter().map(move |variable| (side, variable))
        });
        let shown = cells.filter(|&(_, variable)| variable != goal.prepared.hidden.memory).map(
            |(side, variable)| {
                let symbol = self.symbol(side, variable);
                (goal.terms.show(symbol), Field::operand(symbol, program[variable].scalar))
            },
        );
        shown.collect()
    }
}
