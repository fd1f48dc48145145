//! The automata as one graph without calls, which is unfolded as far as it is visited.
//!
//! A call becomes assignments to the parameters. Each level of recursion has its own copies of
//! the locals, so no domain needs a stack.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_c::{
    Action, EdgeId, Expression, ExpressionKind, FunctionId, Liveness, LocationId, Program, Scalar,
    Variable, VariableId,
};
use heaplight_c_semantics::symbolic::Context as SymbolicContext;
use heaplight_c_semantics::{Aliasing, Allocator, Loops};
use heaplight_source::Span;
use rustc_hash::FxHashMap;

use super::summary::{Call, Summary};

const DEEPEST_CALL: usize = 400;

/// A location together with the calls that led to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    pub context: u32,
    pub location: LocationId,
}

#[derive(Clone, Debug)]
pub struct Move {
    pub edge: EdgeId,
    pub kind: MoveKind,
    pub to: Point,
    /// Run in order. None of them is a call, an allocation, a release or a thread's action.
    pub actions: Rc<[Action]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MoveKind {
    Edge,
    Enter,
    Leave,
}

/// Orders points so that, loops aside, each comes after those that lead to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rank(Rc<[u32]>, u32);

struct Context {
    caller: Option<(u32, EdgeId)>,
    /// How many activations of recursive functions are open.
    level: u32,
    ranks: Rc<[u32]>,
}

pub struct Flow {
    /// The program, with the variables that the analysis has added.
    pub program: Program,
    pub loops: Loops,
    pub aliasing: Aliasing,
    pub allocator: Allocator,
    /// The functions that are not unfolded. Their entries and exits are cuts without callers.
    pub summaries: BTreeMap<FunctionId, Summary>,
    calls: FxHashMap<(u32, EdgeId), Call>,
    liveness: Liveness,
    contexts: Vec<Context>,
    callees: FxHashMap<(u32, EdgeId), u32>,
    /// For each variable, the one that it is a copy of, and its level.
    origins: Vec<(VariableId, u32)>,
    copies: FxHashMap<(VariableId, u32), VariableId>,
    plain: Vec<Option<Rc<[Action]>>>,
    lowered: FxHashMap<(EdgeId, MoveKind, u32), Rc<[Action]>>,
}

impl Ord for Rank {
    fn cmp(&self, other: &Rank) -> Ordering {
        match Rc::ptr_eq(&self.0, &other.0) {
            true => self.1.cmp(&other.1),
            false => self.0.iter().chain([&self.1]).cmp(other.0.iter().chain([&other.1])),
        }
    }
}

impl PartialOrd for Rank {
    fn partial_cmp(&self, other: &Rank) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl AsRef<[Action]> for Move {
    fn as_ref(&self) -> &[Action] {
        &self.actions
    }
}

impl SymbolicContext for Flow {
    fn program(&self) -> &Program {
        &self.program
    }

    fn aliasing(&self) -> &Aliasing {
        &self.aliasing
    }

    fn allocator(&self) -> Allocator {
        self.allocator
    }
}

impl Move {
    /// Taking the move reaches the error, or code that is not modelled.
    pub fn is_target(&self) -> bool {
        matches!(self.actions.last(), Some(Action::Error { .. } | Action::Unsupported { .. }))
    }

    pub fn is_branch(&self) -> bool {
        matches!(*self.actions, [Action::Assume { .. }])
    }
}

impl Flow {
    pub fn new(program: Program) -> Flow {
        let added = [0, 1].map(|index| VariableId(program.variables.len() as u32 + index));
        let mut flow = Flow {
            loops: Loops::of(&program),
            aliasing: Aliasing::of(&program),
            liveness: Liveness::of(&program),
            allocator: Allocator::new(&program, added[0], added[1]),
            contexts: vec![Context { caller: None, level: 0, ranks: [].into() }],
            summaries: BTreeMap::new(),
            calls: FxHashMap::default(),
            callees: FxHashMap::default(),
            origins: program.variable_ids().map(|variable| (variable, 1)).collect(),
            copies: FxHashMap::default(),
            plain: vec![None; program.edges.len()],
            lowered: FxHashMap::default(),
            program,
        };
        flow.add_variable("‹allocated›", flow.program.pointer);
        flow.add_variable("‹address›", flow.program.pointer);
        flow
    }

    /// The same program, in which calls of these functions use their summaries.
    pub fn summarised(&self, summaries: BTreeMap<FunctionId, Summary>) -> Flow {
        let mut program = self.program.clone();
        for &function in summaries.keys() {
            program[function].is_recursive = false;
        }
        Flow { summaries, ..Flow::new(program) }
    }

    pub fn add_variable(&mut self, name: &str, scalar: Scalar) -> VariableId {
        let variable = VariableId(self.origins.len() as u32);
        self.origins.push((variable, 1));
        let temporary = Variable::new(name, scalar, None, Span::default());
        self.program.variables.push(Variable { is_temporary: true, ..temporary });
        variable
    }

    pub fn start(&self) -> Point {
        Point { context: 0, location: self.program[self.program.start].entry }
    }

    /// The variable of the program that this one is a copy of, or else itself.
    pub fn origin(&self, variable: VariableId) -> VariableId {
        self.origins[variable.index()].0
    }

    pub fn read(&self, variable: VariableId) -> Expression {
        Expression::variable(variable, self.program[variable].scalar)
    }

    pub fn level(&self, point: Point) -> u32 {
        self.contexts[point.context as usize].level
    }

    /// Blocks end here. Every cycle of the graph passes through such a location.
    pub fn is_cut(&self, location: LocationId) -> bool {
        let function = &self.program[self.program[location].function];
        let is_summarised = self.summaries.contains_key(&self.program[location].function);
        self.program[location].is_loop_head
            || location == function.entry && (function.is_recursive || is_summarised)
            || location == function.exit && is_summarised
    }

    /// States that took different ways may meet after this move.
    pub fn joins(&self, step: &Move) -> bool {
        step.kind == MoveKind::Leave || self.program[step.to.location].incoming.len() > 1
    }

    pub fn rank(&self, point: Point) -> Rank {
        let ranks = self.contexts[point.context as usize].ranks.clone();
        Rank(ranks, 2 * self.loops.order(point.location))
    }

    /// Behind all points of the loop with this head.
    pub fn rank_after_loop(&self, head: Point) -> Rank {
        Rank(self.rank(head).0, 2 * self.loops.end(head.location) + 1)
    }

    /// Whether the activation that runs at the point owns the variable.
    pub fn owns(&self, point: Point, variable: VariableId) -> bool {
        self.program[variable].owner.is_some_and(|owner| {
            owner == self.program[point.location].function
                && (!self.program[owner].is_recursive
                    || self.origins[variable.index()].1 == self.level(point))
        })
    }

    /// For the locals of the program as it was given.
    pub fn is_live(&self, location: LocationId, variable: VariableId) -> bool {
        self.liveness.is_live(location, variable)
    }

    /// Errs towards no, for globals and for the variables of callers.
    pub fn is_dead(&self, point: Point, variable: VariableId) -> bool {
        self.owns(point, variable) && !self.liveness.is_live(point.location, self.origin(variable))
    }

    /// Whether a run from the point may still read the variable. Errs towards yes.
    pub fn matters(&self, point: Point, variable: VariableId) -> bool {
        self.program[variable].owner.is_none()
            || self.stack(point).any(|at| self.owns(at, variable) && !self.is_dead(at, variable))
    }

    /// The point, and the sites that its open calls return to.
    pub fn stack(&self, point: Point) -> impl Iterator<Item = Point> {
        std::iter::successors(Some(point), |point| {
            let (context, call) = self.contexts[point.context as usize].caller?;
            Some(Point { context, location: self.program[call].to })
        })
    }

    pub fn moves(&mut self, from: Point) -> [Option<Move>; 2] {
        let location = &self.program[from.location];
        if from.location != self.program[location.function].exit {
            let edges = [location.outgoing.first().copied(), location.outgoing.get(1).copied()];
            if let Some(edge) = edges[0]
                && let Action::Call { callee, .. } = self.program[edge].action
                && self.summaries.contains_key(&callee)
            {
                return self.summarised_call(from, edge, callee).map(Some);
            }
            return edges.map(|edge| Some(self.take(from, edge?)));
        }
        let Some((context, edge)) = self.contexts[from.context as usize].caller else {
            return [None, None];
        };
        let (to, kind) = (Point { context, location: self.program[edge].to }, MoveKind::Leave);
        [Some(Move { edge, kind, to, actions: self.actions(edge, kind, self.level(to)) }), None]
    }

    fn summarised_call(&mut self, from: Point, edge: EdgeId, callee: FunctionId) -> [Move; 2] {
        let key = (from.context, edge);
        if !self.calls.contains_key(&key) {
            let descends = self.add_variable("descends", Scalar::BOOL);
            let (parameters, result) =
                (self.program[callee].parameters.clone(), self.program[callee].result);
            let mut like =
                |variable: VariableId| self.add_variable("value", self.program[variable].scalar);
            let arguments = parameters.into_iter().map(&mut like).collect();
            let call = Call { arguments, result: result.map(like), descends: self.read(descends) };
            self.calls.insert(key, call);
        }
        let action = &self.program[edge].action;
        let ways = self.summaries[&callee].ways(&self.program, action, &self.calls[&key]);
        let [enter, pass] = ways.map(Rc::from);
        let entry = Point { context: 0, location: self.program[callee].entry };
        let behind = Point { location: self.program[edge].to, ..from };
        [
            Move { edge, kind: MoveKind::Enter, to: entry, actions: enter },
            Move { edge, kind: MoveKind::Edge, to: behind, actions: pass },
        ]
    }

    fn take(&mut self, from: Point, edge: EdgeId) -> Move {
        let mut to = Point { location: self.program[edge].to, ..from };
        let mut kind = MoveKind::Edge;
        if let Action::Call { callee, .. } = self.program[edge].action {
            if self.contexts[from.context as usize].ranks.len() >= DEEPEST_CALL {
                let reason = format!("calls nested more than {DEEPEST_CALL} deep").into();
                return Move { edge, kind, to, actions: [Action::Unsupported { reason }].into() };
            }
            to = Point {
                context: self.enter(from, edge, callee),
                location: self.program[callee].entry,
            };
            kind = MoveKind::Enter;
        }
        Move { edge, kind, to, actions: self.actions(edge, kind, self.level(from)) }
    }

    fn enter(&mut self, from: Point, call: EdgeId, callee: FunctionId) -> u32 {
        if let Some(&context) = self.callees.get(&(from.context, call)) {
            return context;
        }
        let Rank(outer, site) = self.rank(from);
        self.contexts.push(Context {
            caller: Some((from.context, call)),
            level: self.level(from) + u32::from(self.program[callee].is_recursive),
            ranks: outer.iter().copied().chain([site]).collect(),
        });
        let context = self.contexts.len() as u32 - 1;
        self.callees.insert((from.context, call), context);
        context
    }

    /// `level` is that of the function that the edge lies in.
    fn actions(&mut self, edge: EdgeId, kind: MoveKind, level: u32) -> Rc<[Action]> {
        let is_plain = level == 0 && kind != MoveKind::Leave;
        let known = match is_plain {
            true => self.plain[edge.index()].as_ref(),
            false => self.lowered.get(&(edge, kind, level)),
        };
        if let Some(actions) = known {
            return actions.clone();
        }
        let mut actions = self.lower(edge, kind, level);
        if self.program[edge].from == self.start().location && kind != MoveKind::Leave {
            actions.insert(0, self.allocator.start(&self.program));
        }
        let actions: Rc<[Action]> = actions.into();
        match is_plain {
            true => self.plain[edge.index()] = Some(actions.clone()),
            false => _ = self.lowered.insert((edge, kind, level), actions.clone()),
        }
        actions
    }

    fn lower(&mut self, edge: EdgeId, kind: MoveKind, level: u32) -> Vec<Action> {
        let mut action = self.program[edge].action.clone();
        if level > 1 {
            for expression in action.expressions_mut() {
                *expression = expression.rewrite(&mut |part| match part.kind {
                    ExpressionKind::Variable(variable) => {
                        Expression::variable(self.copy(variable, level), part.scalar)
                    }
                    _ => part,
                });
            }
            if let Some(target) = action.target_mut() {
                *target = self.copy(*target, level);
            }
        }
        match action {
            Action::Call { callee, arguments, .. } if kind == MoveKind::Enter => {
                let parameters = self.program[callee].parameters.clone();
                let bind = |(parameter, value)| Action::Assign {
                    target: self.copy(parameter, level + 1),
                    value,
                };
                parameters.into_iter().zip(arguments).map(bind).collect()
            }
            Action::Call { callee, target, .. } => {
                let Some((target, result)) = target.zip(self.program[callee].result) else {
                    return Vec::new();
                };
                let result = self.copy(result, level + 1);
                vec![Action::Assign { target, value: self.read(result) }]
            }
            Action::Allocate { target, size, storage } => {
                self.allocator.allocate(&self.program, target, size, storage)
            }
            Action::Release { address, .. } => self.allocator.release(address),
            Action::Thread(_) => vec![Action::Unsupported { reason: "threads".into() }],
            _ => vec![action],
        }
    }

    fn copy(&mut self, variable: VariableId, level: u32) -> VariableId {
        let owner = self.program[variable].owner;
        if level <= 1 || !owner.is_some_and(|owner| self.program[owner].is_recursive) {
            return variable;
        }
        *self.copies.entry((variable, level)).or_insert_with(|| {
            let original = self.program[variable].clone();
            let name = format!("{}{}", original.name, heaplight_logic::subscript(level)).into();
            self.program.variables.push(Variable { name, ..original });
            self.origins.push((variable, level));
            VariableId(self.origins.len() as u32 - 1)
        })
    }
}
