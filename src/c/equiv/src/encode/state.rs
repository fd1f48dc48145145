use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use heaplight_c::{LocationId, VariableId};
use heaplight_logic::{BitOperator, Term, Terms};

use super::Encoder;

/// All runs that have got to one location, as terms over where they started.
#[derive(Clone)]
pub struct State {
    /// When a run gets here.
    pub guard: Term,
    pub values: BTreeMap<VariableId, Term>,
    /// How many events there were: the talk's `c`.
    pub position: Term,
    pub(super) choices: BTreeMap<Rc<str>, Term>,
    /// Shared variables that no other thread can touch just now, so that their values are kept
    /// here; each with the mutex that is held, or none for an atomic section.
    pub(super) shadows: BTreeMap<VariableId, Option<u64>>,
}

pub fn zero(terms: &Terms) -> Term {
    terms.bits(0, 16)
}

pub fn successor(terms: &Terms, count: Term) -> Term {
    terms.on_bits(BitOperator::Add, &[count, terms.bits(1, 16)])
}

impl State {
    pub fn new(
        terms: &Terms,
        guard: Term,
        values: impl IntoIterator<Item = (VariableId, Term)>,
    ) -> State {
        State {
            guard,
            values: values.into_iter().collect(),
            position: zero(terms),
            choices: BTreeMap::new(),
            shadows: BTreeMap::new(),
        }
    }
}

impl Encoder<'_> {
    /// The two guards exclude each other.
    pub(super) fn merge(&mut self, mut first: State, mut second: State, at: LocationId) -> State {
        if first.shadows != second.shadows {
            self.release_all(&mut first, self.program[at].span);
            self.release_all(&mut second, self.program[at].span);
        }
        let terms = self.terms;
        let (own, other) = (terms.conjuncts(first.guard), terms.conjuncts(second.guard));
        let length = own.iter().zip(&other).take_while(|(left, right)| left == right).count();
        let (is_first, is_second) =
            (terms.all(own[length..].iter().copied()), terms.all(other[length..].iter().copied()));
        let guard = terms.all(own[..length].iter().copied().chain([terms.or(is_first, is_second)]));
        let is_dead = |variable: VariableId| {
            self.program[variable].owner == Some(self.program[at].function)
                && !self.setting.prepared.liveness.is_live(at, variable)
        };
        let variables: BTreeSet<_> = first
            .values
            .keys()
            .chain(second.values.keys())
            .copied()
            .filter(|&variable| !is_dead(variable))
            .collect();
        let values = variables.into_iter().map(|variable| {
            (
                variable,
                terms.ite(is_first, self.read(&first, variable), self.read(&second, variable)),
            )
        });
        let count = |state: &State, name| state.choices.get(name).copied().unwrap_or(zero(terms));
        let names = first.choices.keys().chain(second.choices.keys());
        let choices = names
            .map(|name| {
                (name.clone(), terms.ite(is_first, count(&first, name), count(&second, name)))
            })
            .collect();
        State {
            guard,
            values: values.collect(),
            position: terms.ite(is_first, first.position, second.position),
            choices,
            shadows: first.shadows.clone(),
        }
    }
}
