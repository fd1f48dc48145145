//! The values that random runs show at loop heads.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use heaplight_c::{
    Action, EdgeId, Environment, Expression, ExpressionKind, FunctionId, LocationId, ObjectId,
    Program, Query, Scalar, VariableId,
};
use heaplight_c_semantics::machine::{Code, Machine, Mode, Stop};

use crate::budgets::Budgets;
use crate::portfolio::inputs::{Generator, RandomInputs};
use crate::program::{Flow, Point, Summary};
use crate::task::Task;

pub(super) struct Sampler {
    machine: Machine,
    generator: Generator,
    runs: u32,
    steps: u32,
    /// The cells at fixed addresses that the runs have read, such as the members of a struct.
    cells: Vec<Expression>,
    summaries: BTreeMap<FunctionId, Summary>,
    /// For each open call of a function with a summary, its arguments.
    arguments: Vec<Vec<(VariableId, Option<u64>)>>,
    /// By the head and the calls that are open there.
    tables: BTreeMap<Vec<LocationId>, Samples>,
}

/// The states that were seen at one head.
pub(super) struct Samples {
    /// The live variables, in ascending order.
    pub variables: Vec<VariableId>,
    /// Those variables, followed by cells and by what is known of the objects of pointers.
    pub columns: Vec<Expression>,
    pub rows: BTreeSet<Vec<u64>>,
    visits: u32,
}

struct Row<'a> {
    program: &'a Program,
    samples: &'a Samples,
    values: &'a [u64],
}

impl Row<'_> {
    /// The value in a column that applies something to this operand.
    fn find(&mut self, operand: u64, is_alike: impl Fn(&Expression) -> bool) -> Option<u64> {
        let columns = &self.samples.columns;
        let index = (self.samples.variables.len()..columns.len()).find(|&index| {
            is_alike(&columns[index])
                && columns[index].operands()[0].evaluate(self) == Some(operand)
        })?;
        Some(self.values[index])
    }
}

impl Environment for Row<'_> {
    fn variable(&mut self, variable: VariableId) -> Option<u64> {
        Some(self.values[self.samples.variables.binary_search(&variable).ok()?])
    }

    fn address(&mut self, object: ObjectId) -> Option<u64> {
        Some(self.program[object].address)
    }

    fn load(&mut self, address: u64, scalar: Scalar) -> Option<u64> {
        self.find(address, |it| matches!(it.kind, ExpressionKind::Load(_)) && it.scalar == scalar)
    }

    fn query(&mut self, query: Query, pointer: u64) -> Option<u64> {
        self.program.answer(query, pointer, |_| None).or_else(|| {
            self.find(
                pointer,
                |it| matches!(it.kind, ExpressionKind::Query(own, _) if own == query),
            )
        })
    }
}

impl Samples {
    /// `stack` is the head, after the sites that its open calls return to.
    fn new(
        flow: &Flow,
        stack: &[LocationId],
        cells: &[Expression],
        summaries: &BTreeMap<FunctionId, Summary>,
    ) -> Samples {
        let program = &flow.program;
        let summary = summaries.get(&program[stack[0]].function);
        let is_live = |&variable: &VariableId| match program[variable].owner {
            None if summary.is_some_and(|summary| summary.arguments.contains(&variable)) => true,
            None => !program[variable].is_temporary,
            Some(_) => stack.iter().any(|&location| flow.is_live(location, variable)),
        };
        let variables: Vec<VariableId> = program.variable_ids().filter(is_live).collect();
        let mut columns: Vec<Expression> = variables.iter().map(|&it| program.read(it)).collect();
        columns.extend_from_slice(cells);
        if flow.allocator.keeps_headers {
            for &pointer in variables.iter().filter(|&&it| program[it].pointee_size.is_some()) {
                columns.extend(
                    [Query::Size, Query::Offset, Query::IsOnHeap]
                        .map(|it| program.read(pointer).query(it)),
                );
            }
        }
        Samples { variables, columns, rows: BTreeSet::new(), visits: 0 }
    }

    /// Whether the columns decide the expression.
    pub fn covers(&self, expression: &Expression) -> bool {
        match expression.kind {
            ExpressionKind::Variable(variable) => self.variables.binary_search(&variable).is_ok(),
            ExpressionKind::Load(_) => self.columns.contains(expression),
            _ => expression.operands().iter().all(|operand| self.covers(operand)),
        }
    }

    /// Its value in each row.
    pub fn values(&self, program: &Program, expression: &Expression) -> Option<Vec<u64>> {
        let value =
            |values: &Vec<u64>| expression.evaluate(&mut Row { program, samples: self, values });
        self.rows.iter().map(value).collect()
    }
}

impl Sampler {
    pub fn new(program: &Program, summaries: BTreeMap<FunctionId, Summary>) -> Sampler {
        Sampler {
            machine: Machine::new(program, Rc::new(Code::new(program, Mode::Stepping))),
            generator: Generator::new(3),
            runs: 0,
            steps: 0,
            cells: fixed_cells(program),
            summaries,
            arguments: Vec::new(),
            tables: BTreeMap::new(),
        }
    }

    /// The table of a head, which is empty if no run got there.
    pub fn at(&mut self, flow: &Flow, head: Point) -> &Samples {
        let mut stack: Vec<LocationId> = flow.stack(head).map(|site| site.location).collect();
        stack.reverse();
        self.tables
            .entry(stack)
            .or_insert_with_key(|stack| Samples::new(flow, stack, &[], &self.summaries))
    }

    /// Watches one more run, unless it has seen enough.
    pub fn run_again(&mut self, task: &mut Task) -> bool {
        let has_enough = self.runs >= Budgets::SAMPLE_RUNS && !self.tables.is_empty();
        let is_the_only_run = self.runs > 0 && self.steps > 0 && self.machine.choices.is_empty();
        if has_enough || is_the_only_run || self.steps >= Budgets::SAMPLE_STEPS {
            return false;
        }
        let program = &task.flow.program;
        self.runs += 1;
        self.generator.start_run(Generator::SMALL_RANGES);
        self.machine.restart(program);
        self.arguments.clear();
        for samples in self.tables.values_mut() {
            samples.visits = 0;
        }
        for _ in 0..Budgets::SAMPLE_RUN_STEPS {
            self.steps += 1;
            task.work += 8;
            let mut inputs =
                RandomInputs { program, classes: &task.classes, generator: &mut self.generator };
            match self.machine.run(program, &mut inputs, 1 << 20) {
                Stop::Entered(edge) => self.enter(program, edge),
                Stop::Returned(edge) if self.summary_of(program, edge).is_some() => {
                    _ = self.arguments.pop()
                }
                Stop::Took(_) | Stop::Returned(_) => {}
                _ => break,
            }
            let Some(location) = self.machine.location() else { break };
            let function = program[location].function;
            let is_border = [program[function].entry, program[function].exit].contains(&location);
            if program[location].is_loop_head || is_border && self.summaries.contains_key(&function)
            {
                self.sample(&task.flow, location);
            }
        }
        true
    }

    fn summary_of(&self, program: &Program, call: EdgeId) -> Option<&Summary> {
        self.summaries.get(&program[call].action.callee()?)
    }

    fn enter(&mut self, program: &Program, call: EdgeId) {
        if let Some((callee, summary)) =
            program[call].action.callee().zip(self.summary_of(program, call))
        {
            let values = program[callee].parameters.iter().map(|&it| self.machine.variable(it));
            self.arguments.push(summary.arguments.iter().copied().zip(values).collect());
        }
    }

    fn sample(&mut self, flow: &Flow, head: LocationId) {
        for &(argument, value) in self.arguments.last().into_iter().flatten() {
            self.machine.set_variable(argument, value);
        }
        // A function with a summary does not know its callers.
        let calls = self.machine.open_calls().iter().rev().take(32);
        let calls = calls.take_while(|&&call| self.summary_of(&flow.program, call).is_none());
        let mut stack: Vec<LocationId> = calls.map(|&call| flow.program[call].to).collect();
        stack.reverse();
        stack.push(head);
        let Sampler { machine, cells, summaries, .. } = self;
        let value = |column: &Expression| machine.evaluate(&flow.program, column);
        let samples = self.tables.entry(stack).or_insert_with_key(|stack| {
            let known: Vec<_> =
                cells.iter().filter(|cell| value(cell).is_some()).cloned().collect();
            Samples::new(flow, stack, &known, summaries)
        });
        samples.visits += 1;
        // The first run fills a third of the table, and later ones each add a few rows.
        let is_wanted = match samples.visits {
            ..8 => true,
            visits if self.runs == 1 => visits < 200,
            visits => visits < 60 && visits.is_multiple_of(7),
        };
        if is_wanted && samples.rows.len() < Budgets::SAMPLES {
            samples.rows.extend(samples.columns.iter().map(value).collect::<Option<Vec<_>>>());
        }
    }
}

/// The cells that the program reads by name, or as members through a pointer to a named object.
fn fixed_cells(program: &Program) -> Vec<Expression> {
    let mut objects = Vec::new();
    for edge in &program.edges {
        if let Action::Call { arguments, .. } = &edge.action {
            objects.extend(
                arguments.iter().filter(|it| matches!(it.kind, ExpressionKind::Address { .. })),
            );
        }
    }
    let mut cells = Vec::new();
    let mut add = |address: Expression, scalar: Scalar| {
        let cell = address.clone().load(scalar);
        let is_new = cells.len() < Budgets::SAMPLED_CELLS && !cells.contains(&cell);
        if is_new && matches!(address.kind, ExpressionKind::Address { .. }) {
            cells.push(cell);
        }
    };
    for expression in program.edges.iter().flat_map(|edge| edge.action.expressions()) {
        expression.visit(&mut |part| {
            let ExpressionKind::Load(address) = &part.kind else { return };
            add((**address).clone(), part.scalar);
            for &object in objects.iter().take(Budgets::SAMPLED_CELLS) {
                let base = address.base();
                let moved =
                    address.rewrite(&mut |it| if it == *base { object.clone() } else { it });
                add(moved, part.scalar);
            }
        });
    }
    cells
}
