//! Marks where the lives of a block's locals end.

use std::ops::Range;

use super::*;

/// What was made while a block was open.
pub struct Extent {
    locations: Range<u32>,
    /// The addresses of its objects and its arrays of variable length.
    locals: Vec<Expression>,
    end: Span,
}

impl Lowerer<'_> {
    /// A block whose locals die when control leaves it.
    pub fn in_scope(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Checked<()>,
    ) -> Checked<()> {
        self.in_scope_with_result(span, |this| work(this).map(|()| None))
    }

    /// `work` may give the object that holds the block's value, which lives on.
    pub fn in_scope_with_result(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Checked<Option<ObjectId>>,
    ) -> Checked<()> {
        let first_location = self.program.locations.len() as u32;
        let first_object = self.program.objects.len();
        let first_edge = self.program.edges.len();
        let first_extent = self.jumps.extents.len();
        let result = self.in_block(span, work)?;
        let owner = ObjectKind::Local(self.function());
        let objects = self.program.object_ids().skip(first_object);
        let objects =
            objects.filter(|&object| self.program[object].kind == owner && Some(object) != result);
        let mut locals: Vec<_> = objects.map(|object| self.address_of(object)).collect();
        for edge in &self.program.edges[first_edge..] {
            if let Action::Allocate { target, storage: Storage::Stack, .. } = edge.action
                && !self.program[target].is_temporary
            {
                locals.push(self.program.read(target));
            }
        }
        for inner in &self.jumps.extents[first_extent..] {
            locals.retain(|local| !inner.locals.contains(local));
        }
        if !locals.is_empty() {
            let locations = first_location..self.program.locations.len() as u32;
            let end = Span { start: span.end.saturating_sub(1), ..span };
            self.jumps.extents.push(Extent { locations, locals, end });
            self.landing(end);
        }
        Ok(())
    }

    /// Once the function's jumps are resolved. A `return` needs no mark, as it ends all lives.
    pub fn mark_scope_ends(&mut self) {
        let function = self.function();
        let mut marks = Vec::new();
        for Extent { locations, locals, end } in std::mem::take(&mut self.jumps.extents) {
            let inside = locations.clone().map(|at| &self.program[LocationId(at)]);
            for &edge in inside.filter(|it| it.function == function).flat_map(|it| &it.outgoing) {
                let to = self.program[edge].to;
                if !locations.contains(&to.0) && to != self.program[function].exit {
                    marks.extend(locals.iter().map(|local| (edge, local.clone(), end)));
                }
            }
        }
        for (edge, address, end) in marks {
            let mark = self
                .program
                .insert_after(edge, Action::Release { address, storage: Storage::Stack });
            self.program[mark].span = end;
        }
    }
}
