//! One plain sentence for each statement that has been run.

use heaplight_ivl::{Statement, StatementKind, Variable};

use crate::executor::Executor;

impl Executor {
    pub(super) fn narrate(&self, statement: &Statement) -> String {
        use StatementKind::*;
        let quote = |span| self.quote(span);
        match &*statement.kind {
            Declare(variable) => format!("`{}` starts with an arbitrary value.", shown(variable)),
            Assign(variable, _) => format!(
                "The store now maps `{}` to `{}`.",
                shown(variable),
                self.value_of(variable)
            ),
            Write(location, _) => format!(
                "Full permission to `{}` is held, so its chunk takes the new value.",
                quote(location.span)
            ),
            New(variable, fields) if fields.is_empty() => {
                format!("`{}` is a new object, unlike all others.", shown(variable))
            }
            New(variable, _) => format!(
                "`{}` is a new object, with full permission to its fields.",
                shown(variable)
            ),
            Call { method, .. } => format!(
                "The call gives up the precondition of `{}` and gains its postcondition.",
                self.shared.program[*method].name
            ),
            Inhale(assertion) => format!(
                "`{}` is taken on trust: its permissions join the heap, its facts the path conditions.",
                quote(assertion.span)
            ),
            Exhale(assertion) => {
                format!("`{}` is checked, and its permissions are given up.", quote(assertion.span))
            }
            Assert(assertion) => {
                format!("`{}` is checked; the heap stays as it was.", quote(assertion.span))
            }
            Refute(assertion) => {
                format!("Try to prove `{}`, which must fail on some path.", quote(assertion.span))
            }
            Fold(access) => format!(
                "The body's chunks fold into `{}`, which remembers their values.",
                quote(access.location.span)
            ),
            Unfold(access) => format!(
                "`{}` opens into the chunks and facts of its body.",
                quote(access.location.span)
            ),
            Package(wand, _) => format!(
                "The footprint leaves the heap, and `{}` takes its place.",
                quote(wand.location.span)
            ),
            Apply(wand) => format!(
                "The wand and `{}` are exchanged for `{}`.",
                quote(wand.left.span),
                quote(wand.right.span)
            ),
            Havoc { location, .. } => format!(
                "The value of `{}` is forgotten; the permission stays.",
                quote(location.span)
            ),
            Label { name, .. } => format!("The heap as it is now can be read with `old[{name}]`."),
            Goto(label) => format!("Jump to `{label}`."),
            If { .. } | While { .. } | Block(_) | Lowered(_) => {
                unreachable!("the flow graph takes these apart")
            }
        }
    }

    fn value_of(&self, variable: &Variable) -> String {
        self.state.store.get(&variable.name).map(|value| self.terms.show(value)).unwrap_or_default()
    }
}

pub(crate) fn shown(variable: &Variable) -> &str {
    variable.name.split('#').next().unwrap_or_default()
}
