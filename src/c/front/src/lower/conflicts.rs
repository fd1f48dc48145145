//! Finds the steps of an expression whose order matters: one writes what the other reads or writes,
//! or another thread could write what they use between the two.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::Expr;
use crate::*;

/// All orders of four steps. Of more, one order is tried, and nothing is proved.
const MOST_ORDERS: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Datum {
    Variable(VariableId),
    Object(ObjectId),
    /// Whatever a pointer leads to.
    Memory,
    /// The input, and the output.
    World,
    /// That the run goes on. `exit` writes it, and a step that may have an error reads it.
    Continuing,
}

#[derive(Clone, Default)]
pub struct Effects {
    reads: BTreeSet<Datum>,
    writes: BTreeSet<Datum>,
    /// It calls through a pointer, or works with threads.
    pub is_unknown: bool,
}

/// How C orders the operands of a step among themselves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sequencing {
    None,
    /// Not at all, but their side effects are complete before the step itself.
    Call,
    /// One after another, in any order.
    Indeterminate,
    Fixed,
}

/// A node of an expression. It takes effect after its operands.
pub struct Step<'a> {
    pub node: *const (),
    expr: Option<&'a Expr<'a>>,
    pub sequencing: Sequencing,
    pub operands: Vec<Step<'a>>,
    pub own: Effects,
    pub edges: Vec<EdgeId>,
    /// The places that it names so plainly that equal names mean one place.
    pub places: Vec<(Expression, Access)>,
}

#[derive(Default)]
pub struct Plan<'a> {
    /// The expressions that change a place, and use it again with no order between the two.
    pub unsequenced: FxHashSet<*const ()>,
    pub choices: FxHashMap<*const (), Choice<'a>>,
}

pub struct Choice<'a> {
    /// Each lists the steps in conflict. The first is the order of the first lowering.
    pub orders: Vec<Vec<&'a Expr<'a>>>,
    pub is_complete: bool,
}

/// A step among those that C leaves in any order.
struct Unordered<'a> {
    expr: Option<&'a Expr<'a>>,
    /// The steps from this index up to its own are inside it.
    first: usize,
    /// Several, for a step whose operands have a fixed order.
    parts: Vec<Effects>,
}

struct Planner<'a, 'p> {
    program: &'p Program,
    summaries: FxHashMap<FunctionId, Effects>,
    /// What other threads may do between two steps.
    interference: Effects,
    plan: Plan<'a>,
}

impl Datum {
    pub fn at(address: &Expression) -> Datum {
        address.base_object().map_or(Datum::Memory, Datum::Object)
    }
}

impl Effects {
    pub fn add(&mut self, datum: Datum, access: Access) {
        match access {
            Access::Read => self.reads.insert(datum),
            Access::Write => self.writes.insert(datum),
        };
        if matches!(datum, Datum::Memory | Datum::Object(_)) {
            self.reads.insert(Datum::Continuing);
        }
    }

    fn include(&mut self, other: &Effects) {
        self.reads.extend(&other.reads);
        self.writes.extend(&other.writes);
        self.is_unknown |= other.is_unknown;
    }

    /// Whether it writes what the other reads or writes.
    fn disturbs(&self, other: &Effects, program: &Program) -> bool {
        let is_shared = |datum: &Datum| match *datum {
            Datum::Variable(variable) => program[variable].owner.is_none(),
            _ => true,
        };
        let is_changeable = |datum: &Datum| match *datum {
            Datum::Object(object) => {
                !program[object].is_constant && program[object].kind != ObjectKind::Text
            }
            Datum::Variable(variable) => {
                !program[variable].is_library && !program[variable].is_constant
            }
            _ => true,
        };
        let meets = |used: &Datum| match used {
            Datum::Memory => {
                self.writes.iter().any(|it| matches!(it, Datum::Memory | Datum::Object(_)))
            }
            Datum::Object(_) => self.writes.contains(used) || self.writes.contains(&Datum::Memory),
            _ => self.writes.contains(used),
        };
        let written = other.writes.iter().filter(|it| **it != Datum::Continuing);
        let mut used = other.reads.iter().chain(written).filter(|it| is_changeable(it));
        self.is_unknown && other.is_unknown
            || used.any(|it| meets(it) || self.is_unknown && is_shared(it))
    }

    fn conflicts(&self, other: &Effects, program: &Program) -> bool {
        self.disturbs(other, program) || other.disturbs(self, program)
    }
}

impl<'a> Step<'a> {
    pub fn new(node: *const (), expr: Option<&'a Expr<'a>>, sequencing: Sequencing) -> Step<'a> {
        let own = Effects::default();
        Step {
            node,
            expr,
            sequencing,
            operands: Vec::new(),
            own,
            edges: Vec::new(),
            places: Vec::new(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.operands.is_empty()
            && self.edges.is_empty()
            && self.own.reads.is_empty()
            && !self.own.is_unknown
    }

    pub fn may_conflict(&self) -> bool {
        self.operands.len() > 1
            || self.operands.iter().any(|it| it.may_conflict() || it.writes_place())
    }

    fn writes_place(&self) -> bool {
        self.places.iter().any(|(_, access)| *access == Access::Write)
            || self.operands.iter().any(Step::writes_place)
    }

    /// The places that it is sure to use. Unless `through_calls`, only while its value is computed.
    fn all_places(&self, through_calls: bool) -> Vec<&(Expression, Access)> {
        if self.sequencing == Sequencing::Fixed
            || self.sequencing != Sequencing::None && !through_calls
        {
            return Vec::new();
        }
        let inner = self.operands.iter().flat_map(|operand| operand.all_places(through_calls));
        self.places.iter().chain(inner).collect()
    }

    /// C17, 6.5, paragraph 2: as in `i++ + i`, or `i = i++`.
    fn is_unsequenced(&self) -> bool {
        if !matches!(self.sequencing, Sequencing::None | Sequencing::Call) || !self.writes_place() {
            return false;
        }
        let mut earlier: Vec<&(Expression, Access)> = Vec::new();
        for operand in &self.operands {
            let places = operand.all_places(true);
            let clashes = |(place, access): &&(Expression, Access)| {
                earlier
                    .iter()
                    .any(|it| it.0 == *place && (it.1 == Access::Write || *access == Access::Write))
            };
            if places.iter().any(clashes) {
                return true;
            }
            earlier.extend(places);
        }
        let mut pending = self.operands.iter().flat_map(|operand| operand.all_places(false));
        pending.any(|write| write.1 == Access::Write && self.places.contains(write))
    }
}

/// None if the order matters nowhere.
pub fn plan<'a>(program: &Program, roots: &[Step<'a>]) -> Option<Plan<'a>> {
    let mut planner = Planner {
        program,
        summaries: FxHashMap::default(),
        interference: interference(program),
        plan: Plan::default(),
    };
    for root in roots {
        planner.plan_expression(root);
    }
    let plan = planner.plan;
    (!plan.unsequenced.is_empty() || !plan.choices.is_empty()).then_some(plan)
}

/// With threads, all writes to variables and memory after the start.
fn interference(program: &Program) -> Effects {
    let mut all = Effects::default();
    if program.starts_threads() {
        for edge in program.edges.iter().filter(|it| program[it.from].function != program.start) {
            add_action(&mut all, &edge.action, program);
            add_operands(&mut all, &edge.action);
        }
    }
    all.writes.retain(|datum| match *datum {
        Datum::Variable(variable) => program[variable].owner.is_none(),
        Datum::Object(_) | Datum::Memory => true,
        Datum::World | Datum::Continuing => false,
    });
    Effects { writes: all.writes, ..Effects::default() }
}

impl<'a> Planner<'a, '_> {
    fn order_matters(&self, first: &Effects, second: &Effects) -> bool {
        let is_raced = |step| self.interference.disturbs(step, self.program);
        first.conflicts(second, self.program) || is_raced(first) && is_raced(second)
    }

    /// Gives the effects of all its steps.
    fn plan_expression(&mut self, root: &Step<'a>) -> Vec<Effects> {
        let mut steps = Vec::new();
        self.flatten(root, &mut steps);
        if let Some(choice) = self.choice(&steps) {
            self.plan.choices.insert(root.node, choice);
        }
        steps.into_iter().flat_map(|step| step.parts).collect()
    }

    fn flatten(&mut self, step: &Step<'a>, steps: &mut Vec<Unordered<'a>>) {
        if step.is_unsequenced() {
            self.plan.unsequenced.insert(step.node);
        }
        let first = steps.len();
        let mut parts = vec![self.effects_of(step)];
        for operand in &step.operands {
            if step.sequencing == Sequencing::Fixed || operand.expr.is_none() {
                parts.extend(self.plan_expression(operand));
            } else {
                self.flatten(operand, steps);
            }
        }
        steps.push(Unordered { expr: step.expr, first, parts });
    }

    fn choice(&self, steps: &[Unordered<'a>]) -> Option<Choice<'a>> {
        let mut sensitive = Vec::new();
        let mut is_complete = true;
        for (index, step) in steps.iter().enumerate() {
            let is_unordered = |(other, later): &(usize, &Unordered)| {
                *other < step.first || index < later.first && *other > index
            };
            let others =
                || steps.iter().enumerate().filter(is_unordered).flat_map(|(_, it)| &it.parts);
            let in_conflict =
                |part: &&Effects| others().any(|other| self.order_matters(part, other));
            let count = step.parts.iter().filter(in_conflict).count();
            // Another step could come between two parts of this one.
            is_complete &= count <= 1;
            if count > 0 {
                sensitive.push(index);
            }
        }
        if sensitive.is_empty() {
            return None;
        }
        let mut orders = Vec::new();
        extend_order(steps, &sensitive, &mut Vec::new(), &mut orders);
        if orders.len() > MOST_ORDERS {
            is_complete = false;
            orders.truncate(2);
        }
        let exprs = |order: Vec<usize>| order.into_iter().filter_map(|it| steps[it].expr).collect();
        Some(Choice { orders: orders.into_iter().map(exprs).collect(), is_complete })
    }

    fn effects_of(&mut self, step: &Step) -> Effects {
        let mut effects = step.own.clone();
        for &edge in &step.edges {
            let action = &self.program[edge].action;
            add_action(&mut effects, action, self.program);
            if let Action::Call { callee, .. } = *action {
                effects.include(&self.summary(callee));
            }
        }
        effects
    }

    /// What a function and all that it calls may do, as far as a caller can tell.
    fn summary(&mut self, function: FunctionId) -> Effects {
        if let Some(known) = self.summaries.get(&function) {
            return known.clone();
        }
        let program = self.program;
        let mut effects = Effects::default();
        let mut seen = FxHashSet::default();
        let mut pending = vec![program[function].entry];
        while let Some(at) = pending.pop() {
            if !seen.insert(at) {
                continue;
            }
            if program[at].outgoing.is_empty() && is_dropped(program, at) {
                effects.add(Datum::Continuing, Access::Write);
            }
            for &edge in &program[at].outgoing {
                let Edge { action, to, .. } = &program[edge];
                add_action(&mut effects, action, program);
                add_operands(&mut effects, action);
                pending.push(*to);
                pending.extend(action.callee().map(|callee| program[callee].entry));
            }
        }
        let is_visible = |datum: &Datum| match *datum {
            Datum::Variable(variable) => program[variable].owner.is_none(),
            Datum::Object(object) => !matches!(program[object].kind, ObjectKind::Local(_)),
            _ => true,
        };
        effects.reads.retain(is_visible);
        effects.writes.retain(is_visible);
        self.summaries.insert(function, effects.clone());
        effects
    }
}

/// An assumption drops the runs that get here.
fn is_dropped(program: &Program, at: LocationId) -> bool {
    let is_branch = |&edge: &EdgeId| matches!(program[edge].action, Action::Assume { .. });
    at != program[program[at].function].exit && program[at].incoming.iter().any(is_branch)
}

/// Lists the orders that begin with `order`, in which each step follows those inside it.
fn extend_order(
    steps: &[Unordered],
    left: &[usize],
    order: &mut Vec<usize>,
    all: &mut Vec<Vec<usize>>,
) {
    if left.is_empty() {
        all.push(order.clone());
    }
    for &next in left {
        let waits = left.iter().any(|other| (steps[next].first..next).contains(other));
        if !waits && all.len() <= MOST_ORDERS {
            let rest: Vec<_> = left.iter().copied().filter(|&other| other != next).collect();
            order.push(next);
            extend_order(steps, &rest, order, all);
            order.pop();
        }
    }
}

/// What an action does, beside evaluating its operands and writing its target.
fn add_action(effects: &mut Effects, action: &Action, program: &Program) {
    let mut write = |datum| effects.add(datum, Access::Write);
    match action {
        Action::Store { address, .. } | Action::Fill { address, .. } => write(Datum::at(address)),
        Action::Copy { destination, source, .. } => {
            write(Datum::at(destination));
            effects.add(Datum::at(source), Access::Read);
        }
        Action::Release { storage: Storage::Heap, .. } => write(Datum::Memory),
        Action::External { writes, .. } => {
            write(Datum::World);
            if !writes.is_empty() {
                write(Datum::Memory);
            }
            effects.add(Datum::Memory, Access::Read);
        }
        Action::Input { source: InputSource::Stdin(_), .. } => write(Datum::World),
        Action::Assign { target, .. } | Action::Approximate { target, .. }
            if program[*target].owner.is_none() =>
        {
            write(Datum::Variable(*target))
        }
        Action::Thread(_) => effects.is_unknown = true,
        Action::Exit { .. } => {
            write(Datum::Continuing);
            write(Datum::World);
        }
        Action::Error { .. } => effects.add(Datum::Continuing, Access::Read),
        _ => {}
    }
}

fn add_operands(effects: &mut Effects, action: &Action) {
    if let Some(target) = action.target() {
        effects.add(Datum::Variable(target), Access::Write);
    }
    for expression in action.expressions() {
        expression.visit(&mut |part| match &part.kind {
            ExpressionKind::Variable(variable) => {
                effects.add(Datum::Variable(*variable), Access::Read)
            }
            ExpressionKind::Load(address) => effects.add(Datum::at(address), Access::Read),
            _ => {}
        });
    }
}
