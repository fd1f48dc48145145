//! What *steers* a loop or a recursion: its conditions, and all the code that they depend on. If
//! that is as the task has it, the student is not asked to show that it ends.
//!
//! This is a backward slice (Weiser, "Program Slicing", 1984) by names, without regard to order.

use std::collections::BTreeSet;

use heaplight_outline::{Kind, Meaning, Node, Outline};
use heaplight_source::Span;

use crate::calls::Calls;

pub(super) enum Repetition<'a> {
    Loop {
        node: &'a Node,
        condition: Option<Span>,
        body: Span,
    },
    /// Members that call one another in a circle.
    Recursion(Vec<usize>),
}

pub(super) struct Action<'a> {
    pub span: Span,
    /// The variables and fields that it may change, and the members whose result it may decide.
    targets: BTreeSet<&'a str>,
    /// Its value, then the conditions around it, then the macros that it uses.
    words: Vec<&'a str>,
    /// For each `if` around it, the number of the arm.
    arms: Vec<usize>,
    /// Whether it lies in the loop that it steers.
    is_inside: bool,
}

/// Where an action stands in the text makes no difference.
impl PartialEq for Action<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words && self.arms == other.arms && self.is_inside == other.is_inside
    }
}

impl Repetition<'_> {
    /// The member that has the loop, or the first of the recursion.
    pub fn owner(&self, calls: &Calls) -> Option<usize> {
        match self {
            Repetition::Loop { node, .. } => calls.around(node.span),
            Repetition::Recursion(members) => members.first().copied(),
        }
    }
}

pub(super) fn repetitions<'a>(outline: &'a Outline, calls: &Calls) -> Vec<Repetition<'a>> {
    let loops = outline.nodes.iter().filter_map(|node| match node.kind {
        Kind::Loop { condition, body } => Some(Repetition::Loop { node, condition, body }),
        _ => None,
    });
    loops.chain(calls.recursions().into_iter().map(Repetition::Recursion)).collect()
}

pub(super) fn steering<'a>(
    outline: &'a Outline<'a>,
    calls: &Calls,
    repetition: &Repetition,
) -> Vec<Action<'a>> {
    let owner = repetition.owner(calls);
    let repeats = |node: &Node| match repetition {
        Repetition::Loop { node: whole, condition, .. } => {
            Some(node.span) == *condition
                || matches!(node.kind, Kind::Jump(_)) && whole.span.contains(node.span)
        }
        Repetition::Recursion(members) => {
            matches!(node.kind, Kind::Jump(_))
                || members.iter().any(|member| calls.named_in(node.span).contains(member))
        }
    };
    let mut chosen = Vec::new();
    let mut waiting = Vec::new();
    for member in owner.into_iter().flat_map(|owner| calls.reached_from(owner)) {
        let callee = Some(member).filter(|_| Some(member) != owner);
        for node in outline.within(calls.members[member].0).filter(|node| is_executed(node)) {
            let action = action(outline, calls, repetition, node, callee);
            if repeats(node) { chosen.push(action) } else { waiting.push(action) }
        }
    }
    let mut read = BTreeSet::new();
    let mut done = 0;
    while done < chosen.len() {
        read.extend(chosen[done..].iter().flat_map(|action| action.words.iter().copied()));
        done = chosen.len();
        chosen.extend(waiting.extract_if(.., |action| !action.targets.is_disjoint(&read)));
    }
    chosen.sort_by_key(|action| action.span);
    chosen
}

/// Whether a loop tests variables that nothing in it changes, as when its body is left empty.
pub(super) fn is_stuck(
    outline: &Outline,
    calls: &Calls,
    repetition: &Repetition,
    steering: &[Action],
) -> bool {
    let Repetition::Loop { condition: Some(condition), .. } = *repetition else { return false };
    let mut named = outline.tokens.positions(condition).filter_map(|it| calls.names.resolve(it));
    let changes = |action: &Action| action.is_inside && !action.targets.is_empty();
    named.any(|it| matches!(it.meaning, Meaning::Variable | Meaning::Parameter | Meaning::Field))
        && !steering.iter().any(changes)
}

fn is_executed(node: &Node) -> bool {
    matches!(node.kind, Kind::Action { .. } | Kind::Jump(_) | Kind::Condition | Kind::Expression)
}

/// `callee` is the member that the node lies in, unless that is the one that repeats.
fn action<'a>(
    outline: &'a Outline<'a>,
    calls: &Calls,
    repetition: &Repetition,
    node: &Node,
    callee: Option<usize>,
) -> Action<'a> {
    let mut targets: BTreeSet<_> = assigned(outline, node).collect();
    targets.extend(callee.map(|member| outline.text(calls.members[member].1.name)));
    let mut macros = Vec::new();
    for member in calls.named_in(node.span).into_iter().flat_map(|it| calls.reached_from(it)) {
        let (whole, member) = calls.members[member];
        if member.meaning == Meaning::Macro {
            macros.extend(outline.tokens.words(whole));
        }
        let is_local = |name: &&str| {
            let mut declarations = calls.names.named(name).iter();
            member.meaning != Meaning::Macro && declarations.all(|it| whole.contains(it.scope))
        };
        let written = outline.within(whole).flat_map(|inner| assigned(outline, inner));
        targets.extend(written.filter(|name| !is_local(name)));
    }
    let mut words = outline.tokens.words(node.span);
    words.retain(|&word| word != ";");
    // An assignment inside an expression, an address or a macro may change whatever is named.
    let assigns =
        |word: &&str| word.ends_with('=') && !matches!(*word, ":=" | "==" | "!=" | "<=" | ">=");
    if !macros.is_empty() || words.iter().any(|it| assigns(it) || matches!(*it, "++" | "--" | "&"))
    {
        let names = outline.tokens.within(node.span).iter().filter(|token| token.is_name);
        targets.extend(names.map(|token| token.text));
    }
    // A declaration without a value makes its variable arbitrary, which no claim relies on.
    if words.first() == Some(&"var") && !words.contains(&":=") {
        targets.clear();
    }
    let mut arms = Vec::new();
    for outer in outline.around(node.span) {
        match outer.kind {
            Kind::Arm(number) => arms.push(number),
            Kind::If | Kind::Loop { .. } => words.extend(conditions(outline, outer)),
            _ => {}
        }
    }
    words.extend(macros);
    let is_inside = matches!(repetition, Repetition::Loop { node: whole, .. } if whole.span.contains(node.span));
    Action { span: node.span, targets, words, arms, is_inside }
}

fn assigned<'a>(outline: &'a Outline<'a>, node: &Node) -> impl Iterator<Item = &'a str> {
    let targets = if let Kind::Action { targets } = &node.kind { &targets[..] } else { &[] };
    targets.iter().map(|&target| outline.text(target))
}

/// The words of an `if`'s or a loop's own conditions.
fn conditions<'a>(outline: &'a Outline<'a>, node: &Node) -> Vec<&'a str> {
    let own = outline.within(node.span).filter(|inner| {
        matches!(inner.kind, Kind::Condition)
            && inner.parent.is_some_and(|parent| outline.nodes[parent].span == node.span)
    });
    own.flat_map(|condition| outline.tokens.words(condition.span)).collect()
}
