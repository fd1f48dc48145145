//! All schedules from one state, breadth first, so that the first to reach an ending is short.

use heaplight_c::{Action, ThreadAction};

use crate::Map;
use crate::endless::never_ends;
use crate::reduction::{Effects, Futures, Next, persistent_set};
use crate::runner::{Data, Ending, Move, Node, Runner};
use crate::world::World;

pub struct Explorer<W> {
    data: Data,
    /// With them, only errors are sure to be found, and not every way to end.
    futures: Option<Futures>,
    nodes: Map<Node<W>, Arrival>,
    /// The nodes before this one have been expanded.
    next: usize,
    /// Each move from node to node, as its end and its start. Only a full search keeps them.
    moves: Vec<(u32, u32)>,
    /// The nodes at which some run ends.
    exits: Vec<u32>,
    long_moves: u64,
    /// Some run went one way at a test of an unknown value, so it may be no real run.
    pub has_guessed: bool,
    /// Some choice had more values than were tried.
    pub has_sampled: bool,
}

#[derive(Clone, Copy)]
struct Arrival {
    from: Option<(u32, Move)>,
    is_real: bool,
}

/// An ending, and the way there.
#[derive(Clone, Copy)]
pub struct Reached {
    pub ending: Ending,
    /// No test on the way was guessed.
    pub is_real: bool,
    node: u32,
    last: Option<Move>,
}

/// Sees each ending, while the runner's machine is still there.
type Observer<'a, W> = &'a mut dyn FnMut(&mut Runner, &W, Reached);

impl<W: World> Explorer<W> {
    /// Finds every way in which a run can end.
    pub fn new(start: Node<W>, data: Data) -> Explorer<W> {
        Explorer {
            data,
            futures: None,
            nodes: Map::from_iter([(start, Arrival { from: None, is_real: true })]),
            next: 0,
            moves: Vec::new(),
            exits: Vec::new(),
            long_moves: 0,
            has_guessed: false,
            has_sampled: false,
        }
    }

    /// Finds every error, with partial-order reduction.
    pub(crate) fn reduced(runner: &Runner, start: Node<W>, data: Data) -> Explorer<W> {
        Explorer { futures: Some(Futures::of(&runner.program)), ..Explorer::new(start, data) }
    }

    pub fn is_complete(&self) -> bool {
        self.next == self.nodes.len()
    }

    pub fn states(&self) -> usize {
        self.nodes.len()
    }

    pub fn schedule(&self, reached: &Reached) -> Vec<Move> {
        let before = |node: u32| self.nodes[node as usize].from;
        let earlier = std::iter::successors(before(reached.node), |&(node, _)| before(node));
        let mut schedule: Vec<_> = reached.last.into_iter().chain(earlier.map(|it| it.1)).collect();
        schedule.reverse();
        schedule
    }

    /// Goes on until all states are expanded, or about this much work is done.
    pub fn explore(&mut self, runner: &mut Runner, work: u64, observe: Observer<W>) {
        let limit = runner.work + work;
        runner.data = self.data;
        runner.has_sampled = false;
        while !self.is_complete() && runner.work < limit {
            self.expand(runner, observe);
            self.next += 1;
            if self.is_complete() && self.futures.is_none() {
                self.report_livelock(runner, observe);
            }
        }
        self.has_sampled |= runner.has_sampled;
    }

    fn reached(&self, node: usize, last: Option<Move>, ending: Ending) -> Reached {
        let is_real = self.nodes[node].is_real && last.is_none_or(|step| !step.is_guess);
        Reached { ending, is_real, node: node as u32, last }
    }

    fn expand(&mut self, runner: &mut Runner, observe: Observer<W>) {
        let node = self.nodes.keys()[self.next].clone();
        let (mut next, mut successors) = (Vec::new(), Vec::new());
        let mut can_move = false;
        for thread in 0..node.state.threads().len() {
            let moves = runner.moves(&node, thread);
            can_move |= !moves.is_empty();
            let (mut effects, earlier) = (Effects::default(), successors.len());
            for &step in &moves {
                self.has_guessed |= step.is_guess;
                let result = runner.run(&node, step);
                effects.add(Effects::of_accesses(&runner.program, &runner.accesses));
                match result {
                    Ok(successor) => successors
                        .extend(self.park(runner, successor, step, observe).map(|it| (step, it))),
                    Err((ending, world)) => {
                        self.exits.push(self.next as u32);
                        observe(runner, &world, self.reached(self.next, Some(step), ending));
                    }
                }
            }
            next.push(match moves.is_empty() {
                _ if successors.len() > earlier => Next::Moves(effects),
                true => waiting(runner, &node, thread),
                false => Next::Waits(effects),
            });
        }
        if !can_move {
            self.exits.push(self.next as u32);
            observe(runner, &node.world, self.reached(self.next, None, standstill(runner, &node)));
        }
        if let Some(set) = self.sufficient_threads(runner, &node, &next, &successors) {
            successors.retain(|(step, _)| set.contains(&step.thread));
        }
        for (step, successor) in successors {
            let is_real = self.nodes[self.next].is_real && !step.is_guess;
            let entry = self.nodes.entry(successor);
            if self.futures.is_none() {
                self.moves.push((entry.index() as u32, self.next as u32));
            }
            entry.or_insert(Arrival { from: Some((self.next as u32, step)), is_real });
        }
    }

    /// A persistent set will do if each of its moves leads to a state that is still to be expanded,
    /// or else a cycle could put off the other threads for ever (Bošnački and Holzmann, "Improving
    /// Spin's partial-order reduction for breadth-first search", SPIN 2005). An open atomic section
    /// would put them off too.
    fn sufficient_threads(
        &self,
        runner: &Runner,
        node: &Node<W>,
        next: &[Next],
        successors: &[(Move, Node<W>)],
    ) -> Option<Vec<usize>> {
        let futures = self.futures.as_ref()?;
        let threads = node.state.threads().iter();
        let futures: Vec<_> = threads.map(|it| futures.of_thread(&runner.program, it)).collect();
        let set = persistent_set(next, &futures)?;
        let mut kept = successors.iter().filter(|(step, _)| set.contains(&step.thread));
        let is_open = |(_, successor): &(Move, Node<W>)| {
            let is_new = self.nodes.get_index_of(successor).is_none_or(|index| index > self.next);
            is_new && successor.state.atomic().is_none()
        };
        kept.all(is_open).then_some(set)
    }

    /// After a long move, sets the thread aside if it never ends. None if the run is over then.
    fn park(
        &mut self,
        runner: &mut Runner,
        mut node: Node<W>,
        step: Move,
        observe: Observer<W>,
    ) -> Option<Node<W>> {
        let is_alone = node.state.threads().len() == 1;
        self.long_moves += u64::from(runner.was_long);
        if !runner.was_long || is_alone && !self.long_moves.is_power_of_two() {
            return Some(node);
        }
        match never_ends(runner, &node, step.thread) {
            // Whether it is undefined is the very question of a search for errors.
            Some(Ending::Endless { may_be_undefined: true, .. }) if self.futures.is_some() => {}
            Some(ending) if is_alone => {
                self.exits.push(self.next as u32);
                observe(runner, &node.world, self.reached(self.next, Some(step), ending));
                return None;
            }
            Some(Ending::Endless { may_be_undefined: false, .. }) => node.endless.push(step.thread),
            _ => {}
        }
        Some(node)
    }

    /// Looks for a state from which the threads move on, but no schedule leads to an ending.
    fn report_livelock(&mut self, runner: &mut Runner, observe: Observer<W>) {
        self.moves.sort_unstable();
        let mut can_end = vec![false; self.nodes.len()];
        while let Some(node) = self.exits.pop() {
            if !std::mem::replace(&mut can_end[node as usize], true) {
                let first = self.moves.partition_point(|&(to, _)| to < node);
                let arrivals = self.moves[first..].iter().take_while(|&&(to, _)| to == node);
                self.exits.extend(arrivals.map(|&(_, from)| from));
            }
        }
        let Some(index) = can_end.iter().rposition(|can_end| !can_end) else { return };
        let node = self.nodes.keys()[index].clone();
        let mut threads = 0..node.state.threads().len();
        let busy = threads.rfind(|&thread| !runner.moves(&node, thread).is_empty());
        if let Some(at) = busy.and_then(|thread| node.state.threads()[thread].location()) {
            let ending = Ending::Endless { at, may_be_undefined: false };
            observe(runner, &node.world, self.reached(index, None, ending));
        }
    }
}

/// Why no thread can move.
fn standstill<W>(runner: &Runner, node: &Node<W>) -> Ending {
    let threads = node.state.threads();
    if threads.iter().filter_map(|it| it.location()).any(|at| runner.is_dead_end(at)) {
        return Ending::Excluded;
    }
    match node.endless.first().and_then(|&thread| threads[thread].location()) {
        Some(at) => Ending::Endless { at, may_be_undefined: false },
        None => Ending::Deadlock,
    }
}

/// What a thread without a move waits for.
fn waiting<W>(runner: &mut Runner, node: &Node<W>, thread: usize) -> Next {
    let Runner { program, machine, .. } = runner;
    let location = node.state.threads()[thread].location();
    let Some(&edge) = location.and_then(|at| program[at].outgoing.first()) else {
        return Next::Nothing;
    };
    machine.restore(program, &node.state, thread);
    match &program[edge].action {
        Action::Thread(ThreadAction::Join { handle, .. }) => {
            let joined = machine.evaluate(program, handle).and_then(|it| machine.thread_with(it));
            joined.map_or(Next::Nothing, Next::Joins)
        }
        _ => Next::Waits(Effects::of_accesses(program, &machine.accesses(program))),
    }
}
