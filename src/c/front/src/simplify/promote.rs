//! Turns an object into plain variables when only constant addresses ever reach it.

use std::collections::BTreeMap;

use crate::*;

/// A larger object stays in memory, where filling it is one edge.
const MOST_CELLS: usize = 64;

#[derive(Clone, Default)]
struct Uses {
    escapes: bool,
    /// By offset.
    cells: BTreeMap<u64, Scalar>,
    /// The offsets where fills start and end.
    borders: Vec<u64>,
}

type Cells = Vec<BTreeMap<u64, VariableId>>;

fn fixed(address: &Expression) -> Option<(ObjectId, u64)> {
    let ExpressionKind::Address { object, offset } = address.kind else { return None };
    Some((object, offset))
}

/// The object and offsets of a fill that is all constants.
fn fixed_fill(action: &Action) -> Option<(ObjectId, std::ops::Range<u64>)> {
    let Action::Fill { address, size, byte } = action else { return None };
    let ((object, start), size) = (fixed(address)?, size.as_constant()?);
    byte.as_ref()
        .is_none_or(|byte| byte.as_constant().is_some())
        .then_some((object, start..start.checked_add(size)?))
}

pub fn promote(program: &mut Program, purpose: Purpose) {
    let mut uses = vec![Uses::default(); program.objects.len()];
    for edge in &program.edges {
        note_action(&edge.action, &mut uses);
        // The check of memory must see a write to a constant.
        if let Action::Store { address, .. } | Action::Fill { address, .. } = &edge.action
            && let Some(object) = address.base_object()
        {
            uses[object.index()].escapes |=
                program[object].is_read_only() && program[edge.from].function != program.start;
        }
    }
    let mut cells: Cells = vec![BTreeMap::new(); uses.len()];
    let mut is_promoted = vec![false; uses.len()];
    for (object, uses) in program.object_ids().zip(uses) {
        let Object { name, kind, size, span, shape, .. } = program[object].clone();
        let owner = match kind {
            ObjectKind::Local(function) => Some(function),
            // All its bytes are outputs, used or not.
            ObjectKind::Global { is_exported: true } if purpose == Purpose::Equivalence => continue,
            ObjectKind::Global { .. } => None,
            ObjectKind::Text | ObjectKind::Code => continue,
        };
        is_promoted[object.index()] = uses.allow_promotion(size);
        for (offset, scalar) in uses.cells.into_iter().filter(|_| is_promoted[object.index()]) {
            let (is_temporary, is_exported) =
                (&*name == "tmp", kind == ObjectKind::Global { is_exported: true });
            let cell = program.cell_at(&shape, offset);
            let name = format!("{name}{}", cell.as_ref().map_or("", |cell| &cell.path));
            let pointee = cell.and_then(|cell| cell.pointee).as_deref().cloned();
            let variable = Variable {
                is_temporary,
                is_exported,
                is_constant: program[object].is_constant && owner.is_none(),
                pointee_size: pointee.as_ref().map(|it| program.size_of(it).unwrap_or(0)),
                pointee: pointee.unwrap_or(Shape::Opaque),
                ..Variable::new(&name, scalar, owner, span)
            };
            cells[object.index()].insert(offset, program.add_variable(variable));
        }
    }
    for edge in program.edge_ids() {
        replace(program, edge, &cells, &is_promoted);
    }
}

impl Uses {
    fn allow_promotion(&self, size: u64) -> bool {
        let ends = self.cells.iter().map(|(start, scalar)| start.saturating_add(scalar.bytes()));
        let is_disjoint =
            ends.zip(self.cells.keys().skip(1).chain([&size])).all(|(end, &next)| end <= next);
        let cuts = |&border: &u64| {
            self.cells
                .range(..border)
                .next_back()
                .is_some_and(|(start, scalar)| start + scalar.bytes() > border)
        };
        // The check of memory must see an access that leaves the object.
        !self.escapes
            && self.borders.iter().all(|&border| border <= size)
            && self.cells.len() <= MOST_CELLS
            && is_disjoint
            && !self.borders.iter().any(cuts)
    }

    fn access(&mut self, offset: u64, scalar: Scalar) {
        self.escapes |= self.cells.entry(offset).or_insert(scalar).bits != scalar.bits;
    }
}

fn note_action(action: &Action, uses: &mut [Uses]) {
    match action {
        Action::Store { address, value } if let Some((object, offset)) = fixed(address) => {
            uses[object.index()].access(offset, value.scalar);
            note(value, uses);
        }
        _ if let Some((object, range)) = fixed_fill(action) => {
            uses[object.index()].borders.extend([range.start, range.end])
        }
        _ => action.expressions().into_iter().for_each(|expression| note(expression, uses)),
    }
}

fn note(expression: &Expression, uses: &mut [Uses]) {
    match &expression.kind {
        ExpressionKind::Load(address) if let Some((object, offset)) = fixed(address) => {
            uses[object.index()].access(offset, expression.scalar)
        }
        ExpressionKind::Address { object, .. } => uses[object.index()].escapes = true,
        _ => expression.operands().iter().for_each(|operand| note(operand, uses)),
    }
}

fn replace(program: &mut Program, edge: EdgeId, cells: &Cells, is_promoted: &[bool]) {
    let cell = |address: &Expression| {
        fixed(address).and_then(|(object, offset)| cells[object.index()].get(&offset).copied())
    };
    let mut action = std::mem::replace(&mut program[edge].action, Action::Skip);
    for expression in
        action.expressions_mut().into_iter().filter(|expression| expression.reads_memory())
    {
        *expression = expression.rewrite(&mut |part| match &part.kind {
            ExpressionKind::Load(address) if let Some(variable) = cell(address) => {
                program.read(variable).convert(part.scalar)
            }
            _ => part,
        });
    }
    match (fixed_fill(&action), action) {
        (_, Action::Store { address, value }) if let Some(target) = cell(&address) => {
            program[edge].action =
                Action::Assign { target, value: value.convert(program[target].scalar) };
        }
        (Some((object, range)), Action::Fill { byte, .. }) if is_promoted[object.index()] => {
            let pattern = byte
                .and_then(|byte| byte.as_constant())
                .map(|byte| u64::from_le_bytes([byte as u8; 8]));
            for (_, &target) in cells[object.index()].range(range).rev() {
                let action = match pattern {
                    Some(pattern) => Action::Assign {
                        target,
                        value: Expression::constant(pattern, program[target].scalar),
                    },
                    None => Action::Input { target, source: InputSource::Uninitialised },
                };
                program.insert_after(edge, action);
            }
        }
        (_, action) => program[edge].action = action,
    }
}
