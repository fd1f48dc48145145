//! What a method may do, itself or through others, as far as the lowering has to know.

use heaplight_source::Span;
use petgraph::graph::DiGraph;
use petgraph::visit::Dfs;

use crate::syntax::MonitorOperation;
use crate::typed::{
    Program, Routine, Statement, StatementKind, Term, TermKind, Type, mentions, substatements,
};

#[derive(Clone, Copy, Default)]
pub struct Effects {
    /// It may wait for a lock, for a message, or for a thread that waits.
    pub waits: bool,
    /// Its `waitlevel` may decide what it does: it chooses levels, or tests that one.
    pub depends_on_level: bool,
    /// It forks or joins a thread that waits.
    pub manages_threads: bool,
    /// It, or a thread that it starts, may send a message or come by a credit.
    pub may_pay: bool,
    /// It takes a read lock itself.
    pub reads_monitor: bool,
    /// A statement that starts it as a thread.
    pub forked_at: Option<Span>,
}

/// The effects of each method.
pub fn effects(program: &Program) -> Vec<Effects> {
    let mut all: Vec<Effects> = program.methods.iter().map(|it| own_effects(program, it)).collect();
    // Each pair is a method, and one that uses it.
    let (mut calls, mut forks, mut joins) = (Vec::new(), Vec::new(), Vec::new());
    for (user, method) in program.methods.iter().enumerate() {
        for statement in substatements(&method.body) {
            match &statement.kind {
                StatementKind::Call(call, _) => calls.push((call.method.0, user)),
                StatementKind::Join(_, joined, _) => joins.push((joined.0, user)),
                StatementKind::Fork(call, _) => {
                    all[call.method.0].forked_at.get_or_insert(statement.span);
                    forks.push((call.method.0, user));
                }
                _ => {}
            }
        }
    }
    spread(&mut all, [&calls, &joins], |it| &mut it.waits);
    spread(&mut all, [&calls, &forks], |it| &mut it.depends_on_level);
    spread(&mut all, [&calls, &forks], |it| &mut it.may_pay);
    for &(thread, user) in forks.iter().chain(&joins) {
        all[user].manages_threads |= all[thread].waits;
    }
    spread(&mut all, [&calls, &forks], |it| &mut it.manages_threads);
    all
}

fn own_effects(program: &Program, method: &Routine) -> Effects {
    let mut effects = Effects::default();
    if program.classes[method.class].external {
        effects.waits = mentions(&method.contract.preconditions, is_wait_level);
        effects.depends_on_level = true;
        effects.may_pay = true;
    }
    for statement in substatements(&method.body) {
        effects.waits |= waits(statement);
        effects.may_pay |= pays(program, statement);
        effects.reads_monitor |= reads_monitor(statement);
        effects.depends_on_level |= chooses_level(program, statement)
            || statement.executed_terms().iter().any(|term| term.mentions(is_wait_level));
    }
    effects
}

/// Whether anything that the statements do or start could lessen a debt.
pub fn may_pay(program: &Program, all: &[Effects], statements: &[Statement]) -> bool {
    substatements(statements).any(|statement| match &statement.kind {
        StatementKind::Call(call, _) | StatementKind::Fork(call, _) => all[call.method.0].may_pay,
        _ => pays(program, statement),
    })
}

fn pays(program: &Program, statement: &Statement) -> bool {
    use StatementKind::{Join, Lock, Monitor, Receive, Send, Unfold};
    let gained = match &statement.kind {
        Send(_) => return true,
        Join(_, method, _) => &*program.methods[method.0].contract.postconditions,
        Receive(Term { ty: Type::Class(class), .. }, _)
        | Lock { object: Term { ty: Type::Class(class), .. }, .. }
        | Monitor(_, Term { ty: Type::Class(class), .. }, _) => &program.classes[*class].invariants,
        Unfold(claim) => claim
            .predicate()
            .map_or(&[][..], |it| std::slice::from_ref(&program.predicates[it.0].body)),
        _ => &[],
    };
    mentions(gained, |kind| matches!(kind, TermKind::Credit))
}

fn is_wait_level(kind: &TermKind) -> bool {
    matches!(kind, TermKind::WaitLevel)
}

fn waits(statement: &Statement) -> bool {
    use StatementKind::{Lock, Monitor, Receive};
    matches!(
        statement.kind,
        Lock { .. } | Receive(..) | Monitor(MonitorOperation::Acquire { .. }, ..)
    )
}

fn reads_monitor(statement: &Statement) -> bool {
    use MonitorOperation::{Acquire, Downgrade};
    use StatementKind::{Lock, Monitor};
    matches!(
        statement.kind,
        Lock { read: true, .. } | Monitor(Acquire { read: true } | Downgrade, ..)
    )
}

fn chooses_level(program: &Program, statement: &Statement) -> bool {
    match statement.kind {
        StatementKind::New { class, .. } => program.classes[class].message.is_some(),
        StatementKind::Monitor(MonitorOperation::Share | MonitorOperation::Reorder, ..) => true,
        _ => false,
    }
}

/// Gives an effect to all methods that use one which has it, directly or not.
fn spread(
    all: &mut [Effects],
    uses: [&[(usize, usize)]; 2],
    effect: fn(&mut Effects) -> &mut bool,
) {
    let users = DiGraph::<(), (), usize>::from_edges(uses.concat());
    let mut search = Dfs::empty(&users);
    search.stack = users.node_indices().filter(|it| *effect(&mut all[it.index()])).collect();
    while let Some(method) = search.next(&users) {
        *effect(&mut all[method.index()]) = true;
    }
}
