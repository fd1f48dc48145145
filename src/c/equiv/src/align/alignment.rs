//! The invariants of the product, and its steps under them.

use std::rc::Rc;

use heaplight_c::{Scalar, VariableId};
use heaplight_logic::{BitOperator, Term};

use super::graph::{Edge, Graph, Inference, Node, Visit};
use super::invariant::Invariant;
use super::summaries::lemmas;
use crate::budgets::BUDGETS;
use crate::encode::{Cut, State, substitute};
use crate::goal::{Ending, Goal};
use crate::model::{Both, Version};
use crate::oracle::Oracle;
use crate::proof::{Attempt, Coupling, Evidence, Failure, Obstacle};
use crate::ranking::{Slot, Transition};
use crate::{Map, Set};

#[derive(Default)]
pub struct Alignment {
    /// The ways in which both functions can come to an end.
    pub endings: Vec<Ending>,
    /// The other steps of the product.
    pub steps: Vec<Step>,
    /// With threads, the two streams from each pair of cuts.
    pub streams: Vec<Evidence>,
    pub couplings: Vec<Coupling>,
}

pub struct Step {
    pub transition: Transition,
    /// Both versions move.
    pub is_joint: bool,
    /// Afterwards, both have told the outside world the same.
    pub has_equal_output: bool,
}

struct Inferrer<'a> {
    goal: &'a Goal<'a>,
    inference: Inference,
    graph: Graph<'a>,
    invariants: Map<Node, Invariant>,
    /// For each node that was expanded, what is known of its calls, and its edges.
    expanded: Map<usize, (Term, Rc<[Edge]>)>,
    pending: Set<usize>,
}

impl Alignment {
    /// Each invariant starts at `false`, and is weakened until every step keeps it.
    pub fn infer(goal: &Goal, oracle: &mut Oracle, inference: Inference) -> Attempt<Alignment> {
        let mut inferrer = Inferrer {
            goal,
            inference,
            graph: Graph::new(goal, inference),
            invariants: Map::from_iter([(Node::entry(), Invariant::truth())]),
            expanded: Map::default(),
            pending: Set::from_iter([0]),
        };
        if inference != Inference::Equalities {
            inferrer.simulate()?;
        }
        while let Some(node) = inferrer.pending.shift_remove_index(0) {
            inferrer.weaken_successors(oracle, node)?;
        }
        let mut alignment = Alignment::default();
        for node in 0..inferrer.invariants.len() {
            if inferrer.invariants[node].is_reached {
                inferrer.collect(oracle, node, &mut alignment)?;
            }
        }
        Ok(alignment)
    }
}

impl Inferrer<'_> {
    fn node(&self, index: usize) -> Node {
        self.invariants.keys()[index].clone()
    }

    fn expand(&mut self, index: usize) -> (Term, Rc<[Edge]>) {
        if !self.expanded.contains_key(&index) {
            let node = self.node(index);
            let segments = self.graph.segments(&node);
            let lemmas = match self.inference {
                Inference::Equalities => Term::TRUE,
                Inference::Arithmetic { depth } => {
                    lemmas(self.goal, segments.iter().map(|it| &it.calls[..]), depth)
                }
            };
            let mut edges = self.graph.edges(&node);
            // Its own invariant must settle first, or the others would be weakened many times over.
            edges.sort_by_key(|edge| edge.to != node);
            self.expanded.insert(index, (lemmas, edges.into()));
        }
        self.expanded[&index].clone()
    }

    /// With threads, the streams show that the versions end together.
    fn goes_on(&self, node: &Node) -> bool {
        match self.goal.prepared.has_threads {
            true => !node.cuts.iter().any(Cut::is_final),
            false => !node.is_final(),
        }
    }

    fn weaken_successors(&mut self, oracle: &mut Oracle, from: usize) -> Attempt<()> {
        let terms = self.goal.terms;
        let (lemmas, edges) = self.expand(from);
        for edge in edges.iter() {
            if !self.goes_on(&edge.to) {
                continue;
            }
            let (to, values) = self.enter(edge)?;
            loop {
                let premise = terms.all([self.invariants[from].formula(terms), lemmas, edge.guard]);
                if !self.invariants[to].weaken(oracle, premise, &values)? {
                    break;
                }
                self.pending.insert(to);
            }
        }
        Ok(())
    }

    /// Runs the product on some small arguments, which weakens the invariants without Z3.
    fn simulate(&mut self) -> Attempt<()> {
        let (terms, parameters) = (self.goal.terms, self.remembered());
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..24 {
            let (mut node, mut symbols, mut point) = (0, Vec::new(), Vec::new());
            for &(symbol, scalar) in &parameters {
                symbols.push(symbol);
                point.push(scalar.term(terms, random.i64(-6..12) as u64));
            }
            for _ in 0..40 {
                let evaluate = |term| substitute(terms, term, &symbols, &point);
                let (_, edges) = self.expand(node);
                let taken = edges.iter().find(|edge| evaluate(edge.guard) == Term::TRUE);
                let Some(edge) = taken.filter(|edge| self.goes_on(&edge.to)) else { break };
                let (to, values) = self.enter(edge)?;
                point = values.into_iter().map(evaluate).collect();
                if !point.iter().all(|&value| terms.is_value(value)) {
                    break;
                }
                self.invariants[to].include(terms, &point);
                self.pending.insert(to);
                symbols = self.invariants[to].symbols.clone();
                node = to;
            }
        }
        Ok(())
    }

    /// The index of the edge's end, and the values that the edge gives its symbols.
    fn enter(&mut self, edge: &Edge) -> Attempt<(usize, Vec<Term>)> {
        if !self.invariants.contains_key(&edge.to) {
            if self.invariants.len() == BUDGETS.aligned_cuts {
                return Err(Failure::Undecided(Obstacle::LoopsNotAligned));
            }
            let invariant = self.guess(edge);
            self.invariants.insert(edge.to.clone(), invariant);
        }
        let arguments = self.remembered().into_iter().map(|(symbol, _)| symbol);
        let values = arguments.chain(self.values(&edge.to, &edge.states).into_values()).collect();
        Ok((self.invariants.get_index_of(&edge.to).expect("it was inserted"), values))
    }

    fn slots(&self, node: &Node) -> Vec<Slot> {
        let cells = |version| self.goal.cells(version, &node.cuts[version]).into_iter();
        Version::BOTH.into_iter().flat_map(|it| cells(it).map(move |cell| (it, cell))).collect()
    }

    fn values(&self, node: &Node, states: &Both<State>) -> Map<Slot, Term> {
        let value = |slot: Slot| (slot, self.goal.setting().value(&states[slot.0], slot.1));
        self.slots(node).into_iter().map(value).collect()
    }

    /// The arguments of the call, which arithmetic invariants may mention.
    fn remembered(&self) -> Vec<(Term, Scalar)> {
        if self.inference == Inference::Equalities {
            return Vec::new();
        }
        self.goal.start().values.iter().map(|value| (value.term, value.scalar)).collect()
    }

    /// The candidates for the invariant at the end of an edge.
    fn guess(&mut self, edge: &Edge) -> Invariant {
        let (goal, terms, program) = (self.goal, self.goal.terms, &self.goal.prepared.program);
        let cells = Both::from_fn(|version| goal.cells(version, &edge.to.cuts[version]));
        let is_small = cells.old.len() * cells.new.len() <= BUDGETS.equalities;
        let mut equalities = Vec::new();
        for &old in &cells.old {
            for &new in &cells.new {
                let symbols = [goal.symbol(Version::New, new), goal.symbol(Version::Old, old)];
                let is_likely = is_small || program[old].name == program[new].name;
                if is_likely && terms[symbols[0]].sort == terms[symbols[1]].sort {
                    equalities.push(terms.equal(symbols[0], symbols[1]));
                }
            }
        }
        let mut typed = self.remembered();
        for (version, variable) in self.slots(&edge.to) {
            typed.push((goal.symbol(version, variable), program[variable].scalar));
        }
        if self.inference == Inference::Equalities {
            return Invariant::new(typed.into_iter().map(|(it, _)| it).collect(), equalities);
        }
        equalities.extend(self.cursors(&cells));
        let segments = self.graph.segments(&edge.to);
        let mut conditions = [&segments.old.conditions[..], &segments.new.conditions].concat();
        // A version without a loop has made all its tests on the arguments.
        for version in Version::BOTH {
            if edge.to.cuts[version].is_final() {
                conditions.extend(&self.graph.segments(&Node::entry())[version].conditions);
            }
        }
        Invariant::rich(terms, &typed, equalities, &conditions)
    }

    /// That a pointer of one version is `&a[i]`, for an argument `a` and an index `i` of the other.
    fn cursors(&self, cells: &Both<Vec<VariableId>>) -> Vec<Term> {
        let (goal, terms, program) = (self.goal, self.goal.terms, &self.goal.prepared.program);
        let is_index =
            |&&it: &&VariableId| program[it].scalar.bits == 32 && program.pointer.bits == 64;
        let mut guesses = Vec::new();
        for array in goal.start().values {
            let Some(size @ 1..) = program[array.variable].pointee_size else { continue };
            for version in Version::BOTH {
                for &index in cells[version.other()].iter().filter(is_index) {
                    let symbol = goal.symbol(version.other(), index);
                    let widened =
                        program[index].scalar.convert_term(terms, symbol, program.pointer);
                    let bytes = terms.on_bits(
                        BitOperator::Multiply,
                        &[widened, program.pointer.term(terms, size)],
                    );
                    let element = terms.on_bits(BitOperator::Add, &[array.term, bytes]);
                    let cursors =
                        cells[version].iter().filter(|&&it| program[it].pointee_size == Some(size));
                    guesses
                        .extend(cursors.map(|&it| terms.equal(goal.symbol(version, it), element)));
                }
            }
        }
        guesses
    }

    /// Adds what leaves a node, under its final invariant.
    fn collect(&mut self, oracle: &mut Oracle, from: usize, all: &mut Alignment) -> Attempt<()> {
        let (goal, terms, node) = (self.goal, self.goal.terms, self.node(from));
        let (lemmas, edges) = self.expand(from);
        let premise = terms.and(self.invariants[from].formula(terms), lemmas);
        let segments = self.graph.segments(&node);
        let unfollowed = [&segments.old.unfollowed[..], &segments.new.unfollowed].concat();
        oracle.exclude(premise, &unfollowed)?;
        let start = goal.start_at(&node.cuts);
        all.couplings.extend(self.coupling(from));
        if goal.prepared.has_threads {
            let streams = segments.map(|segment| segment.events.clone());
            all.streams.push(Evidence { condition: premise, start, streams });
            return Ok(());
        }
        for edge in edges.iter() {
            let condition = terms.and(premise, edge.guard);
            let Some(to) = self.invariants.get_index_of(&edge.to) else {
                let (cuts, states) = (edge.to.cuts.clone(), edge.states.clone());
                all.endings.push(Ending { condition, start: start.clone(), cuts, states });
                continue;
            };
            let mut heads = Version::BOTH.into_iter().filter(|&version| node.moves(version));
            let head = heads.find_map(|version| node.cuts[version].head());
            let Some(head) = head.filter(|_| self.invariants[to].is_reached) else { continue };
            let before = self.slots(&node).into_iter().map(|it| (it, goal.symbol(it.0, it.1)));
            let world = goal.prepared.hidden.world;
            all.steps.push(Step {
                transition: Transition {
                    from,
                    to,
                    head: head.at,
                    premise: condition,
                    before: before.collect(),
                    after: self.values(&edge.to, &edge.states),
                },
                is_joint: node.moves(Version::Old) && node.moves(Version::New),
                has_equal_output: !goal.footprint.written.contains(&world)
                    || self.is_equal_at(to, world),
            });
        }
        Ok(())
    }

    fn is_equal_at(&self, node: usize, variable: VariableId) -> bool {
        let symbols = Both::from_fn(|version| self.goal.symbol(version, variable));
        self.invariants[node].claims(self.goal.terms.equal(symbols.new, symbols.old))
    }

    /// Only the steady state of a loop is worth showing.
    fn coupling(&self, index: usize) -> Option<Coupling> {
        let node = self.node(index);
        let heads = node.cuts.each_ref().map(|cut| cut.head().map(|head| head.at));
        let is_steady = !matches!(node.visit, Visit::First { .. });
        let is_shown = is_steady && node.cuts.old != Cut::Entry && node.cuts.new != Cut::Fault;
        let hidden = self.goal.prepared.hidden;
        let mut equal_state = vec![hidden.memory, hidden.world];
        equal_state.retain(|&variable| self.is_equal_at(index, variable));
        let mut equations = self.invariants[index].equations(self.goal.terms);
        let unseen = hidden.all().map(|it| Version::BOTH.map(|side| self.goal.symbol(side, it)));
        equations.retain(|&equation| {
            let constants = self.goal.terms.constants(equation);
            !unseen.iter().flatten().any(|symbol| constants.contains(symbol))
        });
        is_shown.then_some(Coupling { heads, equations, equal_state })
    }
}
