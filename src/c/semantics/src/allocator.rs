//! Spells an allocation out as assignments, so that a prover needs no rule for it.

use heaplight_c::{
    Action, BinaryOperator, Expression, ExpressionKind, Operation, Program, Query, Scalar, Storage,
    VariableId,
};

/// Hands out the regions in order, as the concrete machine does.
#[derive(Clone, Copy)]
pub struct Allocator {
    /// The number of the next object.
    pub next: VariableId,
    /// Holds whatever is approximated on the way.
    scratch: VariableId,
    /// Whether some expression asks for a header. If none does, they need not be kept.
    pub keeps_headers: bool,
}

impl Allocator {
    /// It needs two global variables as wide as a pointer.
    pub fn new(program: &Program, next: VariableId, scratch: VariableId) -> Allocator {
        let mut keeps_headers = false;
        for expression in program.edges.iter().flat_map(|edge| edge.action.expressions()) {
            expression.visit(&mut |part| {
                keeps_headers |=
                    matches!(part.kind, ExpressionKind::Query(query, _) if query.reads_header());
            });
        }
        Allocator { next, scratch, keeps_headers }
    }

    /// What a run must do first.
    pub fn start(self, program: &Program) -> Action {
        let first = program.space().number(program.heap_start());
        Action::Assign { target: self.next, value: Expression::constant(first, program.pointer) }
    }

    /// The actions that stand for an [`Action::Allocate`].
    pub fn allocate(
        self,
        program: &Program,
        target: VariableId,
        size: Expression,
        storage: Storage,
    ) -> Vec<Action> {
        use BinaryOperator::{Add, And, Equal, GreaterEqual, Less, LessEqual, Or, ShiftLeft};
        let space = program.space();
        let word = |value| Expression::constant(value, program.pointer);
        let assume = |condition| Action::Assume { condition, holds: true };
        let assign = |target, value| Action::Assign { target, value };
        let approximate = |what: &str| Action::Approximate {
            target: self.scratch,
            operation: Operation::Other(what.into()),
            arguments: Vec::new(),
        };
        let next = program.read(self.next);
        let scratch = program.read(self.scratch);
        let first = word(space.number(program.heap_start()));
        let last = word(space.first_foreign_region() - 1);
        let start_of = |number: &Expression| {
            let region = number.clone().binary(ShiftLeft, word(space.region_bits.into()));
            region.binary(Or, word(space.margin()))
        };
        let start = start_of(&scratch);

        // Once the regions are used up, any of them may come next.
        let has_room = next.clone().binary(Less, last.clone());
        let is_in_range = scratch.clone().binary(GreaterEqual, first);
        let mut actions = vec![
            approximate("the addresses of very many blocks"),
            assign(self.scratch, has_room.clone().select(next.clone(), scratch.clone())),
            assume(is_in_range.binary(And, scratch.binary(LessEqual, last))),
        ];
        let fits = size.clone().binary(LessEqual, word(space.largest_object()));
        if self.keeps_headers {
            // A proof that starts at a loop head must be told that the object is new. Only with
            // 32 bits can a prover get to a state in which none is left.
            let mut is_new = start.clone().query(Query::Size).binary(Equal, word(0));
            if program.pointer.bits < 64 {
                is_new = has_room.clone().select(is_new, Expression::constant(1, Scalar::BOOL));
            }
            // The checks of memory have made sure that it fits.
            let header = match storage {
                Storage::Heap => size.binary(Or, word(space.heap_bit())),
                Storage::Stack => size,
            };
            actions.push(assume(is_new));
            actions.push(Action::SetHeader { address: start.clone(), header });
            actions.push(assign(target, start));
        } else if fits == Expression::constant(1, Scalar::BOOL) {
            actions.push(assign(target, start));
        } else {
            actions.push(approximate("the address of a very large block"));
            let address = fits
                .binary(And, has_room.clone())
                .select(start_of(&next), program.read(self.scratch));
            actions.push(assign(target, address));
            actions.push(assume(program.read(target).is_nonzero()));
        }
        actions.push(assign(self.next, has_room.select(next.clone().binary(Add, word(1)), next)));
        actions
    }

    /// The actions that stand for an [`Action::Release`].
    pub fn release(self, address: Expression) -> Vec<Action> {
        let header = Expression::constant(0, address.scalar);
        if self.keeps_headers { vec![Action::SetHeader { address, header }] } else { Vec::new() }
    }
}
