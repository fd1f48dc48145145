//! An error says what was attempted and why that failed. The ids are Viper's.

use heaplight_ivl::{Name, Wording};
use heaplight_source::{Diagnostic, Sources, Span};

#[derive(Clone, Debug)]
pub struct Attempt {
    pub kind: AttemptKind,
    /// Where the error is reported.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum AttemptKind {
    Assignment,
    Call,
    CallPrecondition(Name),
    ApplicationPrecondition(Name),
    Postcondition,
    Assert,
    Inhale,
    Exhale,
    Refute,
    Fold,
    Unfold,
    Package,
    Apply,
    Havoc,
    HavocAll,
    If,
    While,
    InvariantEntry,
    InvariantPreservation,
    Contract,
    Function(Name),
    Predicate(Name),
    Worded(Wording),
}

/// Each speaks of the source text that it is reported with.
#[derive(Clone, Debug)]
pub enum Reason {
    False,
    NoPermission,
    NoWand,
    NegativeAmount,
    AmountNotPositive,
    DivisionByZero,
    NegativeIndex,
    IndexTooLarge,
    MissingKey,
    NotInjective,
    LabelNotReached,
    NotRefuted,
    Worded(Wording),
}

/// Why VC generation leaves a member undecided.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    Wand,
    JumpIntoLoop,
    ComputedLocations,
    AbstractPredicate,
    OutOfBudget,
}

impl Obstacle {
    pub(crate) fn wording(self, sources: &Sources, span: Span) -> String {
        let feature = match self {
            Obstacle::Wand => "Magic wands",
            Obstacle::JumpIntoLoop => "Jumps into a loop",
            Obstacle::ComputedLocations => "Quantified havocs of computed locations",
            Obstacle::AbstractPredicate => "Unfolded abstract predicates",
            Obstacle::OutOfBudget => {
                let line = sources.position(span.start).line;
                return format!(
                    "Z3 ran out of budget on `{}` in line {line}.",
                    sources.quote(span)
                );
            }
        };
        format!("{feature} are beyond VC generation. Use symbolic execution.")
    }
}

impl AttemptKind {
    pub fn at(self, span: Span) -> Attempt {
        Attempt { kind: self, span }
    }

    fn wording(&self) -> (&str, String) {
        use AttemptKind::*;
        let (id, sentence) = match self {
            Assignment => ("assignment.failed", "The assignment might fail."),
            Call => ("call.failed", "The call might fail."),
            CallPrecondition(name) => {
                ("call.precondition", &*format!("The precondition of `{name}` might not hold."))
            }
            ApplicationPrecondition(name) => (
                "application.precondition",
                &*format!("The precondition of `{name}` might not hold."),
            ),
            Postcondition => ("postcondition.violated", "The postcondition might not hold."),
            Assert => ("assert.failed", "The assertion might fail."),
            Inhale => ("inhale.failed", "The inhale might fail."),
            Exhale => ("exhale.failed", "The exhale might fail."),
            Refute => ("refute.failed", "The refutation failed."),
            Fold => ("fold.failed", "The fold might fail."),
            Unfold => ("unfold.failed", "The unfold might fail."),
            Package => ("package.failed", "Packaging the wand might fail."),
            Apply => ("apply.failed", "Applying the wand might fail."),
            Havoc => ("quasihavoc.failed", "The havoc might fail."),
            HavocAll => ("quasihavocall.failed", "The havoc might fail."),
            If => ("if.failed", "The condition might be undefined."),
            While => ("while.failed", "The loop condition might be undefined."),
            InvariantEntry => {
                ("invariant.not.established", "The invariant might not hold on entry.")
            }
            InvariantPreservation => {
                ("invariant.not.preserved", "The loop body might not preserve the invariant.")
            }
            Contract => ("not.wellformed", "The specification might be undefined."),
            Function(name) => {
                ("function.not.wellformed", &*format!("The body of `{name}` might be undefined."))
            }
            Predicate(name) => {
                ("predicate.not.wellformed", &*format!("The body of `{name}` might be undefined."))
            }
            Worded(wording) => (&*wording.id, &*wording.sentence),
        };
        (id, sentence.into())
    }
}

impl Reason {
    fn wording(&self, text: &str) -> (&str, String) {
        use Reason::*;
        match self {
            False => ("assertion.false", format!("`{text}` might be false.")),
            NoPermission => (
                "insufficient.permission",
                format!("There might not be enough permission to `{text}`."),
            ),
            NoWand => ("wand.not.found", format!("The wand `{text}` might not be held.")),
            NegativeAmount => {
                ("negative.permission", format!("The amount `{text}` might be negative."))
            }
            AmountNotPositive => {
                ("permission.not.positive", format!("The amount `{text}` might not be positive."))
            }
            DivisionByZero => ("division.by.zero", format!("The divisor `{text}` might be zero.")),
            NegativeIndex => {
                ("seq.index.negative", format!("The index `{text}` might be negative."))
            }
            IndexTooLarge => {
                ("seq.index.length", format!("The index `{text}` might be past the end."))
            }
            MissingKey => ("map.key.contains", format!("The map might not have the key `{text}`.")),
            NotInjective => {
                ("qp.not.injective", format!("`{text}` might name one location more than once."))
            }
            LabelNotReached => (
                "labelled.state.not.reached",
                format!("The label in `{text}` might not have been reached."),
            ),
            NotRefuted => {
                ("refutation.true", format!("`{text}` holds on every path that gets here."))
            }
            Worded(wording) => (&wording.id, wording.sentence.to_string()),
        }
    }
}

impl Attempt {
    /// The error, where `culprit` is the source text that the reason speaks of.
    pub fn error(&self, sources: &Sources, reason: &Reason, culprit: Span) -> Diagnostic {
        let (attempt_id, attempted) = self.kind.wording();
        let (mut reason_id, cause) = reason.wording(&sources.quote(culprit));
        if matches!((&self.kind, reason), (AttemptKind::HavocAll, Reason::NotInjective)) {
            reason_id = "quasihavocall.not.injective";
        }
        let span = self.reported_span(sources);
        let error = Diagnostic::error(
            format!("{attempt_id}:{reason_id}"),
            span,
            format!("{attempted} {cause}").trim(),
        );
        if culprit == span || culprit.start == culprit.end {
            error
        } else {
            error.with_note(culprit, cause)
        }
    }

    /// Of a whole declaration or block, only the first line is marked.
    fn reported_span(&self, sources: &Sources) -> Span {
        match self.kind {
            AttemptKind::Function(_) | AttemptKind::Predicate(_) | AttemptKind::Package => {
                let first_line = sources.text(self.span).lines().next().unwrap_or_default();
                Span { start: self.span.start, end: self.span.start + first_line.len() as u32 }
            }
            _ => self.span,
        }
    }
}
