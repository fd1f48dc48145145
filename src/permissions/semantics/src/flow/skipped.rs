//! The declarations that a `goto` jumps over. Their variables get arbitrary values at the jump, so
//! that none keeps the value of an earlier variable with the same name.

use heaplight_ivl::{Name, Statement, StatementKind};
use rustc_hash::FxHashMap;

/// The declarations in force at a place, outermost first.
type Declarations<'a> = Vec<&'a Statement>;

#[derive(Default)]
struct Walk<'a> {
    in_force: Declarations<'a>,
    labels: FxHashMap<&'a Name, Declarations<'a>>,
    jumps: Vec<(&'a Name, Declarations<'a>)>,
}

/// For each `goto` in source order, those that are in force at its label but not at itself.
pub(super) fn declarations(body: &[Statement]) -> Vec<Vec<Statement>> {
    let mut walk = Walk::default();
    walk.block(body);
    let skipped = |(label, at_jump): &(&Name, Declarations)| {
        let at_label = &walk.labels[label];
        let pairs = at_label.iter().zip(at_jump);
        let shared = pairs.take_while(|&(&one, &other)| std::ptr::eq(one, other)).count();
        at_label[shared..].iter().copied().cloned().collect()
    };
    walk.jumps.iter().map(skipped).collect()
}

impl<'a> Walk<'a> {
    fn block(&mut self, statements: &'a [Statement]) {
        let outer = self.in_force.len();
        self.sequence(statements);
        self.in_force.truncate(outer);
    }

    fn sequence(&mut self, statements: &'a [Statement]) {
        for statement in statements {
            match &*statement.kind {
                StatementKind::Declare(_) => self.in_force.push(statement),
                StatementKind::Label { name, .. } => {
                    self.labels.insert(name, self.in_force.clone());
                }
                StatementKind::Goto(label) => self.jumps.push((label, self.in_force.clone())),
                StatementKind::If { then, otherwise, .. } => {
                    self.block(then);
                    self.block(otherwise);
                }
                StatementKind::While { body, .. } | StatementKind::Block(body) => self.block(body),
                StatementKind::Lowered(lowered) => self.sequence(&lowered.body),
                _ => {}
            }
        }
    }
}
