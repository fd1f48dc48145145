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

    /// Goes on from a location only where a condition holds, and elsewhere takes an action that
    /// ends the run. Gives the location that its old edges now leave from.
    pub fn insert_check(
        &mut self,
        at: LocationId,
        condition: Expression,
        failure: Action,
        span: Span,
    ) -> LocationId {
        let function = self[at].function;
        let passed =
            self.insert_at(at, Action::Assume { condition: condition.clone(), holds: true }, span);
        let failed = self.add_location(function);
        let end = self.add_location(function);
        if condition.as_constant() == Some(0) {
            let only = self[at].outgoing[0];
            self[only].action = Action::Skip;
            self.redirect(only, failed);
        } else {
            let action = Action::Assume { condition, holds: false };
            self.add_edge(Edge { from: at, to: failed, action, span });
        }
        self.add_edge(Edge { from: failed, to: end, action: failure, span });
        passed
    }

    /// Puts an action after everything else in a function, and gives its edge.
    pub fn append(&mut self, function: FunctionId, action: Action) -> EdgeId {
        let from = self[function].exit;
        let to = self.add_location(function);
        self.add_edge(Edge { from, to, action, span: self[function].closing_brace() });
        self[function].exit = to;
        self[from].outgoing[0]
    }

    /// Makes each activation allocate its own copy of the chosen local objects, and release it.
    /// Where the end of its block is marked, a fresh copy takes its place.
    pub fn allocate_locals(&mut self, is_chosen: &dyn Fn(ObjectId, &Function) -> bool) {
        let mut pointers = FxHashMap::default();
        let storage = Storage::Stack;
        for object in self.object_ids() {
            let Object { kind: ObjectKind::Local(owner), ref name, size, span, .. } = self[object]
            else {
                continue;
            };
            if is_chosen(object, &self[owner]) {
                let target = self.add_variable(Variable {
                    pointee_size: Some(size),
                    pointee: self[object].shape.clone(),
                    is_address_of_local: true,
                    ..Variable::new(&format!("&{name}"), self.pointer, Some(owner), span)
                });
                let size = Expression::constant(size, self.pointer);
                let allocate = Action::Allocate { target, size, storage };
                self.prepend(owner, [allocate.clone()].into_iter(), span);
                self.append(owner, Action::Release { address: self.read(target), storage });
                pointers.insert(object, (target, allocate));
            }
        }
        if pointers.is_empty() {
            return;
        }
        for edge in self.edge_ids() {
            if let Action::Release { address, storage: Storage::Stack } = &self[edge].action
                && let Some((target, allocate)) =
                    address.base_object().and_then(|it| pointers.get(&it))
            {
                let renewal = self.insert_after(edge, allocate.clone());
                self[renewal].span = self[*target].span;
            }
        }
        self.rewrite(&mut |part| match part.kind {
            ExpressionKind::Address { object, offset }
                if let Some(&(pointer, _)) = pointers.get(&object) =>
            {
                let offset = Expression::constant(offset, part.scalar);
                Expression::variable(pointer, part.scalar).binary(BinaryOperator::Advance, offset)
            }
            _ => part,
        });
    }
}
