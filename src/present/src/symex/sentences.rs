//! One plain sentence for each event. Code in it stands between backticks.

use heaplight_ivl::{Resource, Statement, StatementKind, written_name};
use heaplight_logic::Term;
use heaplight_source::Span;
use heaplight_symex::{Claim, Ending, Event, Purpose, Record, Store};
use heaplight_trace::Step;

use super::run::Viewer;

impl Viewer<'_> {
    pub fn sentence(&self, step: &Step<Record>) -> String {
        let source = || self.quote(step.span);
        let program = &self.shared.program;
        match &step.content.event {
            Event::Start => format!(
                "Verify `{}` for arbitrary arguments, starting from an empty heap.",
                self.name()
            ),
            Event::Require => {
                "The precondition is assumed. The heap as it is now becomes the old heap.".into()
            }
            Event::Evaluate => {
                "The body is evaluated with the permissions of the precondition.".into()
            }
            Event::End(Ending::Postcondition) => {
                "The postcondition is checked, and the path ends.".into()
            }
            Event::End(Ending::NoPostcondition) => {
                "The path ends, with nothing left to check.".into()
            }
            Event::End(Ending::PredicateBody) => {
                "The body was checked to read only what it has permission to.".into()
            }
            Event::Trust => "There is no body, so the contract is taken on trust.".into(),
            Event::Vacuous => {
                "The path conditions contradict each other, so no run gets further.".into()
            }
            Event::Statement(statement) => self.statement(statement, &step.content.state.store),
            Event::Assume { condition } => {
                format!("Assume `{}`{}.", source(), self.provided(*condition))
            }
            Event::Check { condition } => {
                format!("`{}` holds{}.", source(), self.provided(*condition))
            }
            Event::Produce { claim, condition } => {
                format!("Gain {}{}.", self.describe(claim), self.provided(*condition))
            }
            Event::Consume { claim, condition } => {
                format!("Give up {}{}.", self.describe(claim), self.provided(*condition))
            }
            Event::Define(function) => format!(
                "The body of `{}` says what `{}` is here.",
                program[*function].name,
                source()
            ),
            Event::Frame(method) => format!(
                "`{}` has what it requires. What is left is the frame, which it cannot touch.",
                program[*method].name
            ),
            Event::Branch { side } => format!("Take the branch where `{}` is {side}.", source()),
            Event::Prune { condition, .. } => format!(
                "This branch is pruned: the path conditions rule out `{}`.",
                self.terms.show(*condition)
            ),
            Event::Wait => "This arm ends here, and waits to be joined.".into(),
            Event::Join => "The arms are joined into one path. What only one of them knows or \
                            holds is kept under its condition."
                .into(),
            Event::Merge(claims) => {
                let [first, second] =
                    claims.each_ref().map(|it| self.show_location(it.resource, &it.arguments));
                format!(
                    "Compress the heap: `{first}` and `{second}` are one location, so their \
                     amounts add up and their values agree."
                )
            }
            Event::Separate { first, count } => format!(
                "Z3 does not see the heap, so tell it what the permissions imply: `{}`{}.",
                self.terms.show(*first),
                if *count > 1 { ", among other things" } else { "" }
            ),
            Event::Suppose => "Put the heap aside, and suppose only the wand's left side.".into(),
            Event::Borrow(claim) => format!(
                "The left side lacks it, so the wand's footprint takes {}.",
                self.describe(claim)
            ),
            Event::Establish => "The invariant is checked on entry. What is left is the frame, \
                                 which the loop cannot touch."
                .into(),
            Event::Forget => {
                "Put the frame aside, and forget the variables that the loop changes.".into()
            }
            Event::Iterate => "Start an arbitrary iteration, knowing only the invariant about \
                               what the loop changes."
                .into(),
            Event::Preserve => {
                "The invariant is checked again after the body. That covers every iteration.".into()
            }
            Event::Rejoin => "The loop is left, and the frame comes back unchanged.".into(),
            Event::Fail(failure) => failure.error.message.clone(),
            Event::Stop(interrupt) => format!("The trace ends here, as {interrupt}."),
        }
    }

    /// The store is the one after the statement.
    fn statement(&self, statement: &Statement, store: &Store) -> String {
        use StatementKind::*;
        let quote = |span| self.quote(span);
        match &*statement.kind {
            Declare(variable) => {
                format!("`{}` starts with an arbitrary value.", written_name(&variable.name))
            }
            Assign(variable, _) => format!(
                "The store now maps `{}` to `{}`.",
                written_name(&variable.name),
                store.get(&variable.name).map(|value| self.terms.show(value)).unwrap_or_default()
            ),
            Write(location, _) => format!(
                "Full permission to `{}` is held, so its chunk takes the new value.",
                quote(location.span)
            ),
            New(variable, fields) => format!(
                "`{}` is a new object, {}.",
                written_name(&variable.name),
                if fields.is_empty() {
                    "unlike all others"
                } else {
                    "with full permission to its fields"
                }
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
            Lowered(lowered) => lowered.sentence.as_deref().unwrap_or_default().into(),
            If { .. } | While { .. } | Block(_) => unreachable!("the flow graph takes these apart"),
        }
    }

    /// The end of a sentence about something that is done only under a condition.
    fn provided(&self, condition: Term) -> String {
        if condition == Term::TRUE {
            String::new()
        } else {
            format!(" where `{}`", self.terms.show(condition))
        }
    }

    /// Such as "1/2 of the permission to `x₀.f`".
    fn describe(&self, claim: &Claim) -> String {
        let range = claim.range.as_ref();
        let location =
            self.show_location(claim.resource, range.map_or(&*claim.arguments, |it| &it.arguments));
        let amount = range.map_or(claim.amount, |range| range.amount);
        let share = match self.show_amount(amount).text {
            _ if amount == self.terms.real(1) => None,
            text if self.terms.is_value(amount) => Some(text),
            text => Some(format!("an amount `{text}`")),
        };
        let subject = match (claim.resource, share) {
            (Resource::Wand(_), _) => format!("the wand `{location}`"),
            (Resource::Field(_), None) => format!("full permission to `{location}`"),
            (Resource::Field(_), Some(share)) => {
                format!("{share} of the permission to `{location}`")
            }
            (_, None) => format!("the predicate instance `{location}`"),
            (_, Some(share)) => format!("{share} of `{location}`"),
        };
        match range {
            Some(range) => {
                format!("{subject} for each location with `{}`", self.terms.show(range.condition))
            }
            None => subject,
        }
    }

    /// The name of a branch: the condition as it is written, or its negation.
    pub fn side_label(&self, condition: Span, side: bool) -> String {
        if side { self.quote(condition) } else { format!("!({})", self.quote(condition)) }
    }
}

pub(super) fn question(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::AssertionHolds => "Does the assertion hold?",
        Purpose::ExpressionDefined => "Is the expression defined?",
        Purpose::EnoughPermission => "Is there enough permission?",
        Purpose::AmountAllowed => "Is the amount allowed?",
        Purpose::Injective => "Is each location named only once?",
        Purpose::BranchImpossible => "Is the other branch impossible?",
        Purpose::CallMade => "Is the recursive call made?",
        Purpose::ChunkForLocation => "Is this the chunk for the location?",
        Purpose::ChunkEnough => "Is this chunk enough?",
        Purpose::ChunkUnaffected => "Is this chunk unaffected?",
        Purpose::ChunkWhollyNeeded => "Is all of this chunk needed?",
        Purpose::ChunkUsedUp => "Is this chunk used up?",
        Purpose::LeftSideEnough => "Does the left side have enough?",
        Purpose::FootprintHeld => "Is the footprint within what was held?",
    }
}
