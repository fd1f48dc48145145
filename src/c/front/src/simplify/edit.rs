//! Changes to finished automata. After them, [`Program::normalized`] restores the order.

use heaplight_source::Span;
use rustc_hash::FxHashMap;

use crate::*;

impl Program {
    /// Renumbers the locations and edges, without skips and unreachable code.
    pub fn normalized(self) -> Program {
        let all: Vec<_> = self.function_ids().collect();
        super::automata::rebuild(self, &all)
    }

    /// Puts actions before everything else in a function.
    pub fn prepend(
        &mut self,
        function: FunctionId,
        actions: impl DoubleEndedIterator<Item = Action>,
        span: Span,
    ) {
        for action in actions.rev() {
            let (from, to) = (self.add_location(function), self[function].entry);
            self.add_edge(Edge { from, to, action, span });
            self[function].entry = from;
        }
    }

    pub fn redirect(&mut self, edge: EdgeId, to: LocationId) {
        let before = std::mem::replace(&mut self[edge].to, to);
        self[before].incoming.retain(|&other| other != edge);
        self[to].incoming.push(edge);
    }

    /// Gives the new edge.
    pub fn insert_after(&mut self, edge: EdgeId, action: Action) -> EdgeId {
        let Edge { to, span, .. } = self[edge];
        let between = self.add_location(self[to].function);
        self.redirect(edge, between);
        self.add_edge(Edge { from: between, to, action, span });
        self[between].outgoing[0]
    }

    /// The action runs first at a location. Gives the location that its old edges now leave from.
    pub fn insert_at(&mut self, at: LocationId, action: Action, span: Span) -> LocationId {
        let to = self.add_location(self[at].function);
        self[to].outgoing = std::mem::take(&mut self[at].outgoing);
        self[to].outgoing.clone().into_iter().for_each(|edge| self[edge].from = to);
        self.add_edge(Edge { from: at, to, action, span });
        to
    }

    pub fn rewrite(&mut self, rewriter: &mut dyn FnMut(Expression) -> Expression) {
        for expression in self.edges.iter_mut().flat_map(|edge| edge.action.expressions_mut()) {
            *expression = expression.rewrite(rewriter);
        }
    }

    /// Makes each activation allocate its own copy of the chosen local objects.
    pub fn allocate_locals(&mut self, is_chosen: &dyn Fn(ObjectId, &Function) -> bool) {
        let mut pointers = FxHashMap::default();
        for object in self.object_ids() {
            let Object { kind: ObjectKind::Local(owner), ref name, size, span, .. } = self[object]
            else {
                continue;
            };
            if is_chosen(object, &self[owner]) {
                let pointer = Variable::new(&format!("&{name}"), self.pointer, Some(owner), span);
                let (pointee_size, pointee) = (Some(size), self[object].shape.clone());
                let target = self.add_variable(Variable { pointee_size, pointee, ..pointer });
                let size = Expression::constant(size, self.pointer);
                self.prepend(
                    owner,
                    [Action::Allocate { target, size, storage: Storage::Stack }].into_iter(),
                    span,
                );
                pointers.insert(object, target);
            }
        }
        if !pointers.is_empty() {
            self.rewrite(&mut |part| match part.kind {
                ExpressionKind::Address { object, offset }
                    if let Some(&pointer) = pointers.get(&object) =>
                {
                    let offset = Expression::constant(offset, part.scalar);
                    Expression::variable(pointer, part.scalar)
                        .binary(BinaryOperator::Advance, offset)
                }
                _ => part,
            });
        }
    }
}
