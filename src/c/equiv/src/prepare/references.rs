//! Turns a pointer parameter that only ever points to a caller's private scalar into a value that
//! is copied in and out. The parameter `p` becomes `*p`, and a register carries it back.

use heaplight_c::*;

use crate::model::Both;
use crate::{Map, Set};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    /// Of a parameter, or of the pointer to a local that its function allocates.
    Pointee(VariableId),
    Object(ObjectId),
}

/// Gives the registers.
pub fn pass_by_value(program: &mut Program, entries: Both<FunctionId>) -> Set<VariableId> {
    let cells = private_cells(program, entries);
    let mut variables = Map::default();
    let (mut registers, mut register_of) = (Map::default(), Map::default());
    for (&cell, &scalar) in &cells {
        let variable = match cell {
            Cell::Object(object) => {
                let Object { ref name, kind: ObjectKind::Local(owner), span, .. } = program[object]
                else {
                    continue;
                };
                program.add_variable(Variable::new(name, scalar, Some(owner), span))
            }
            Cell::Pointee(parameter) => {
                let Variable { ref name, owner: Some(owner), span, .. } = program[parameter] else {
                    continue;
                };
                let position = program[owner].parameters.iter().position(|&it| it == parameter);
                let name = name.strip_prefix('&').map_or(format!("*{name}"), String::from);
                program[parameter] = Variable::new(&name, scalar, Some(owner), span);
                if position.is_none() {
                    variables.insert(cell, parameter);
                    continue;
                }
                let register = registers.entry((program[owner].name.clone(), position, scalar));
                let target = *register.or_insert_with(|| {
                    program.add_variable(Variable::new(&name, scalar, None, span))
                });
                program[owner].exit = program.insert_at(
                    program[owner].exit,
                    Action::Assign { target, value: program.read(parameter) },
                    span,
                );
                register_of.insert(parameter, target);
                parameter
            }
        };
        variables.insert(cell, variable);
    }
    let mut arguments = Vec::new();
    if !cells.is_empty() {
        for edge in program.edge_ids() {
            replace(program, edge, &variables, &register_of, &mut arguments);
        }
        pass_live_values(program, arguments);
    }
    registers.into_values().collect()
}

fn cell_of(address: &Expression) -> Option<Cell> {
    match address.kind {
        ExpressionKind::Variable(pointer) => Some(Cell::Pointee(pointer)),
        ExpressionKind::Address { object, offset: 0 } => Some(Cell::Object(object)),
        _ => None,
    }
}

/// The cells that are only read, written and passed on as cells, with their types.
fn private_cells(program: &Program, entries: Both<FunctionId>) -> Map<Cell, Scalar> {
    let scalar = |size: u64| {
        matches!(size, 1 | 2 | 4 | 8)
            .then_some(Scalar { bits: (size as u8).wrapping_mul(8), signed: true })
    };
    let called: Set<_> = program
        .edges
        .iter()
        .filter_map(|edge| edge.action.callee())
        .filter(|callee| !entries.contains(callee))
        .collect();
    let parameters = called.iter().flat_map(|&callee| &program[callee].parameters);
    let pointees = parameters.filter_map(|&parameter| {
        Some((Cell::Pointee(parameter), scalar(program[parameter].pointee_size?)?))
    });
    let locals =
        program.object_ids().filter(|&object| matches!(program[object].kind, ObjectKind::Local(_)));
    let objects =
        locals.filter_map(|object| Some((Cell::Object(object), scalar(program[object].size)?)));
    let allocated = program.edges.iter().filter_map(|edge| match &edge.action {
        Action::Allocate { target, size, storage: Storage::Stack }
            if program[*target].owner.is_some() =>
        {
            Some((Cell::Pointee(*target), scalar(size.as_constant()?)?))
        }
        _ => None,
    });
    let mut uses = Uses {
        cells: pointees.chain(objects).chain(allocated).collect(),
        escaped: Vec::new(),
        links: Map::default(),
    };
    for edge in &program.edges {
        uses.note_action(program, &edge.action);
    }
    let Uses { mut cells, mut escaped, mut links } = uses;
    while let Some(cell) = escaped.pop() {
        cells.swap_remove(&cell);
        escaped.extend(links.swap_remove(&cell).unwrap_or_default());
    }
    cells
}

struct Uses {
    cells: Map<Cell, Scalar>,
    escaped: Vec<Cell>,
    /// An argument and its parameter escape together.
    links: Map<Cell, Vec<Cell>>,
}

impl Uses {
    fn fitting(&self, address: &Expression, bytes: u64) -> Option<Cell> {
        cell_of(address)
            .filter(|cell| self.cells.get(cell).is_some_and(|scalar| scalar.bytes() == bytes))
    }

    fn note_action(&mut self, program: &Program, action: &Action) {
        match action {
            Action::Allocate { size, storage: Storage::Stack, .. }
                if size.as_constant().is_some() =>
            {
                return;
            }
            Action::Release { address, storage: Storage::Stack } if cell_of(address).is_some() => {
                return;
            }
            _ => self.escaped.extend(action.target().map(Cell::Pointee)),
        }
        match action {
            Action::Store { address, value }
                if self.fitting(address, value.scalar.bytes()).is_some() =>
            {
                self.note(value)
            }
            Action::Fill { address, size, byte: None }
                if self.fitting(address, size.as_constant().unwrap_or(0)).is_some() => {}
            Action::Call { callee, arguments, .. } => {
                for (position, (argument, &parameter)) in
                    arguments.iter().zip(&program[*callee].parameters).enumerate()
                {
                    let inner = Cell::Pointee(parameter);
                    let outer = self
                        .cells
                        .get(&inner)
                        .and_then(|scalar| self.fitting(argument, scalar.bytes()));
                    match outer.filter(|_| !arguments[..position].contains(argument)) {
                        Some(outer) => {
                            self.links.entry(outer).or_default().push(inner);
                            self.links.entry(inner).or_default().push(outer);
                        }
                        None => {
                            self.escaped.push(inner);
                            self.note(argument);
                        }
                    }
                }
            }
            _ => {
                let started =
                    action.callee().into_iter().flat_map(|function| &program[function].parameters);
                self.escaped.extend(started.map(|&parameter| Cell::Pointee(parameter)));
                for expression in action.expressions() {
                    self.note(expression);
                }
            }
        }
    }

    fn note(&mut self, expression: &Expression) {
        match &expression.kind {
            ExpressionKind::Load(address)
                if self.fitting(address, expression.scalar.bytes()).is_some() => {}
            ExpressionKind::Query(query, pointer)
                if *query != Query::Object && cell_of(pointer).is_some() => {}
            ExpressionKind::Variable(pointer) => self.escaped.push(Cell::Pointee(*pointer)),
            ExpressionKind::Address { object, .. } => self.escaped.push(Cell::Object(*object)),
            _ => {
                for operand in expression.operands() {
                    self.note(operand);
                }
            }
        }
    }
}

/// A call, the position of an argument, and the variable that the argument pointed to.
type Argument = (EdgeId, usize, VariableId);

fn replace(
    program: &mut Program,
    edge: EdgeId,
    variables: &Map<Cell, VariableId>,
    registers: &Map<VariableId, VariableId>,
    passed: &mut Vec<Argument>,
) {
    let variable_at = |address: &Expression| variables.get(&cell_of(address)?).copied();
    let mut action = program[edge].action.clone();
    for expression in action.expressions_mut() {
        *expression = expression.rewrite(&mut |part| match &part.kind {
            ExpressionKind::Load(address) if let Some(variable) = variable_at(address) => {
                program.read(variable).convert(part.scalar)
            }
            ExpressionKind::Query(query, pointer) if let Some(variable) = variable_at(pointer) => {
                let size = program[variable].scalar.bytes();
                Expression::constant(if *query == Query::Size { size } else { 0 }, part.scalar)
            }
            _ => part,
        });
    }
    match &mut action {
        Action::Store { address, value } if let Some(target) = variable_at(address) => {
            action =
                Action::Assign { target, value: value.clone().convert(program[target].scalar) };
        }
        Action::Fill { address, .. } if let Some(target) = variable_at(address) => {
            action = Action::Input { target, source: InputSource::Uninitialised };
        }
        Action::Allocate { target, .. } if variables.contains_key(&Cell::Pointee(*target)) => {
            action = Action::Input { target: *target, source: InputSource::Uninitialised };
        }
        Action::Release { address, .. } if variable_at(address).is_some() => action = Action::Skip,
        Action::Call { callee, arguments, .. } => {
            for (position, (argument, parameter)) in
                arguments.iter_mut().zip(program[*callee].parameters.clone()).enumerate()
            {
                if let Some((&register, target)) =
                    registers.get(&parameter).zip(variable_at(argument))
                {
                    *argument = Expression::constant(0, program[target].scalar);
                    passed.push((edge, position, target));
                    program.insert_after(
                        edge,
                        Action::Assign { target, value: program.read(register) },
                    );
                }
            }
        }
        _ => {}
    }
    program[edge].action = action;
}

/// A callee that always writes before it reads keeps getting zero, so what the caller had is dead.
fn pass_live_values(program: &mut Program, mut waiting: Vec<Argument>) {
    let liveness = loop {
        let (liveness, before) = (Liveness::of(program), waiting.len());
        waiting.retain(|&(edge, position, variable)| {
            let Some(callee) = program[edge].action.callee().map(|callee| &program[callee]) else {
                return false;
            };
            let (is_read, value) = (
                liveness.is_live(callee.entry, callee.parameters[position]),
                program.read(variable),
            );
            if is_read {
                *program[edge].action.expressions_mut()[position] = value;
            }
            !is_read
        });
        if waiting.len() == before {
            break liveness;
        }
    };
    for edge in program.edge_ids() {
        if let Action::Input { target, source: InputSource::Uninitialised } = program[edge].action
            && program[target].owner.is_some()
            && !liveness.is_live(program[edge].to, target)
        {
            program[edge].action = Action::Skip;
        }
    }
}
