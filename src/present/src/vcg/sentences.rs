use heaplight_semantics::Findings;
use heaplight_solver::Tally;
use heaplight_trace::Verdict;
use heaplight_vcgen::Rule;

/// What the source text adds to the formula.
pub fn step(rule: &Rule, text: &str) -> String {
    let effect = match rule {
        Rule::Bookkeeping => "adds to the formula.",
        Rule::Precondition => "is a precondition, so it becomes a premise of all that follows.",
        Rule::Postcondition => "is a postcondition: it must hold at the end, so it is a check.",
        Rule::WellFormed => "must be well defined on its own, which a side branch checks.",
        Rule::Body => "must be well defined, and gives `result` its value.",
        Rule::Assign => "gives the variable a new name, and its equation becomes a premise.",
        Rule::Write => {
            "needs the full amount in the mask Π, and makes a new version of the heap H."
        }
        Rule::New => "makes an object unlike all others, and adds its fields to the mask Π.",
        Rule::Call => {
            "checks the callee's precondition and gives it away, then assumes its postcondition."
        }
        Rule::Inhale => "adds its permissions to the mask Π, and its facts become premises.",
        Rule::Exhale => "checks its facts and amounts, and subtracts the amounts from the mask Π.",
        Rule::Assert => "adds checks in front of what follows.",
        Rule::Refute => "adds checks on a side branch, of which one must be able to fail.",
        Rule::Fold => {
            "trades the predicate's body for an instance, whose snapshot keeps the values."
        }
        Rule::Unfold => {
            "trades the instance for the predicate's body, with the values from its snapshot."
        }
        Rule::Havoc => "makes a new version of the heap H, in which the value is unknown.",
        Rule::Branch => {
            "splits the run, so both cases must hold. What follows them is shared, not copied."
        }
        Rule::Case(true) => "holds in this case, so it becomes a premise.",
        Rule::Case(false) => "is false in this case, so its negation becomes a premise.",
        Rule::LoopEntry => "is an invariant, so it is checked before the loop and given to it.",
        Rule::LoopIteration => "is all that an arbitrary iteration knows of what the loop changes.",
        Rule::LoopPreservation => {
            "is checked again at the end of the iteration. The loop is cut here."
        }
        Rule::LoopExit => "comes back when the loop ends, and is a premise for the rest.",
        Rule::Worded(sentence) => return sentence.to_string(),
    };
    format!("`{text}` {effect}")
}

pub fn answer(member: &str, findings: &Findings, tally: Tally) -> String {
    let answer = match findings.verdict() {
        None => "Z3 is working on it.",
        Some(Verdict::Verified) if tally.z3_queries == 0 => {
            "It simplifies to `true`, so Z3 is not asked."
        }
        Some(Verdict::Verified) => "Z3 shows that it holds.",
        Some(Verdict::Failed) => {
            "Z3 cannot show it. Asking again without each failing check finds the next one."
        }
        Some(_) => "Z3 gave up on it.",
    };
    format!("This one formula is the verification condition of `{member}`. {answer}")
}
