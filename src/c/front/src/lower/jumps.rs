//! Labels and jumps. A variable whose declaration is jumped over holds any value.

use super::*;

#[derive(Default)]
pub struct Jumps<'a> {
    labels: Table<&'a str, Target>,
    gotos: Vec<(Name<'a>, Target)>,
    /// Jumps whose ends are known: those of `switch`.
    pub links: Vec<(Target, Target, Span)>,
    blocks: Vec<Block>,
    block: Option<usize>,
    pub extents: Vec<scopes::Extent>,
    /// How many `goto` and `switch` statements there were so far.
    pub count: usize,
    pub break_to: Option<LocationId>,
    pub continue_to: Option<LocationId>,
    pub cases: Option<Vec<(&'a Label<'a>, Target)>>,
}

#[derive(Clone, Copy)]
pub struct Target {
    pub location: LocationId,
    block: Option<usize>,
}

struct Block {
    parent: Option<usize>,
    /// A gap at its start, which is bridged when the block ends.
    gap: (LocationId, LocationId),
    jumps_before: usize,
    /// Each with whether a jump inside the block may pass over its declaration.
    variables: Vec<(Operand, Span, bool)>,
}

impl<'a> Lowerer<'a> {
    pub fn in_block<T>(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        let (gap, parent, index) =
            ((self.at, self.location()), self.jumps.block, self.jumps.blocks.len());
        self.jumps.blocks.push(Block {
            parent,
            gap,
            jumps_before: self.jumps.count,
            variables: Vec::new(),
        });
        (self.at, self.jumps.block) = (gap.1, Some(index));
        self.names.open();
        self.tags.open();
        let result = work(self)?;
        self.names.close();
        self.tags.close();
        self.close_block(index, span);
        Ok(result)
    }

    fn close_block(&mut self, index: usize, span: Span) {
        let Block { parent, gap, .. } = self.jumps.blocks[index];
        let end = std::mem::replace(&mut self.at, gap.0);
        self.forget_variables(index, true);
        self.join(gap.1, span);
        (self.at, self.jumps.block) = (end, parent);
    }

    fn forget_variables(&mut self, block: usize, only_passed: bool) {
        let variables = self.jumps.blocks[block]
            .variables
            .iter()
            .filter(|(.., is_passed)| *is_passed || !only_passed);
        for (operand, span, _) in variables.cloned().collect::<Vec<_>>() {
            self.reset(&operand, false, span);
        }
    }

    pub fn note_declaration(&mut self, operand: Operand, span: Span) {
        if let Some(block) = self.jumps.block.map(|index| &mut self.jumps.blocks[index]) {
            block.variables.push((operand, span, self.jumps.count > block.jumps_before));
        }
    }

    /// A new location that control falls into and jumps may reach.
    pub fn landing(&mut self, span: Span) -> Target {
        let location = self.location();
        self.join(location, span);
        self.here()
    }

    pub fn here(&self) -> Target {
        Target { location: self.at, block: self.jumps.block }
    }

    pub fn label(&mut self, name: Name<'a>) -> Checked<()> {
        let target = self.landing(name.span);
        self.program[target.location].span = name.span;
        if self.jumps.labels.insert(name.text, target).is_some() {
            return invalid(name.span, format!("There is already a label `{}`.", name.text));
        }
        match self.options.error_label.as_deref() {
            Some(label) if label == name.text => {
                self.emit_last(Action::error(Fault::Assertion), name.span)
            }
            _ if name.text == "ERROR" && self.options.asks(Check::Assertions) => {
                self.error(name.span)
            }
            _ => {}
        }
        Ok(())
    }

    pub fn goto(&mut self, name: Name<'a>) {
        self.jumps.gotos.push((name, self.here()));
        self.jumps.count += 1;
        self.at = self.location();
    }

    pub fn resolve_jumps(&mut self) -> Checked<()> {
        for (name, from) in std::mem::take(&mut self.jumps.gotos) {
            let Some(&to) = self.jumps.labels.get(name.text) else {
                return invalid(name.span, format!("This function has no label `{}`.", name.text));
            };
            self.jumps.links.push((from, to, name.span));
        }
        for (from, to, span) in std::mem::take(&mut self.jumps.links) {
            self.at = from.location;
            // A block's number is above its parent's, so this climbs to the common ancestor.
            let (mut left, mut entered) = (from.block, to.block);
            while let Some(inner) = left.max(entered).filter(|_| left != entered) {
                if left == Some(inner) {
                    left = self.jumps.blocks[inner].parent;
                } else {
                    self.forget_variables(inner, false);
                    entered = self.jumps.blocks[inner].parent;
                }
            }
            self.join(to.location, span);
        }
        self.mark_scope_ends();
        Ok(())
    }
}
