//! Every bound on the work of a comparison. Reaching one gives `unknown`, never a wrong verdict.

pub struct Budgets {
    /// Questions to Z3, for one rule on one pair.
    pub questions: u32,
    /// Z3's `rlimit` in the first round of rules, in later ones, and for a question about orders.
    pub hasty_effort: u32,
    pub patient_effort: u32,
    pub order_effort: u32,
    /// Edges that symbolic execution may take from one cut to the next.
    pub segment_edges: u32,
    /// Inlined calls inside one another.
    pub inlined_calls: usize,
    /// Rounds to unroll: a cheap bound, one for loops over the bits of an `int`, and one for a
    /// last search for a difference.
    pub short_unrolling: u32,
    pub long_unrolling: u32,
    pub last_unrolling: u32,
    /// Pairs of cuts in one alignment.
    pub aligned_cuts: usize,
    /// With more pairs of variables than this, only those of one name are tried for equality.
    pub equalities: usize,
    /// With more variables than this, no inequalities are guessed.
    pub compared_variables: usize,
    /// Recursive calls of one version whose bodies are unfolded.
    pub unfolded_calls: usize,
    /// The searches for a difference, in the order in which they run.
    pub quick_search: SearchBudget,
    pub wide_search: SearchBudget,
    pub deep_search: SearchBudget,
    /// Elements behind a pointer among the inputs.
    pub buffer_elements: u64,
    /// Values that the search gives to `scanf`.
    pub typed_values: usize,
}

#[derive(Clone, Copy)]
pub struct SearchBudget {
    pub inputs: usize,
    /// Steps of the machine for all inputs together, and for one version on one input.
    pub steps: u64,
    pub steps_each: u64,
}

pub const BUDGETS: Budgets = Budgets {
    questions: 400,
    hasty_effort: 300_000,
    patient_effort: 6_000_000,
    order_effort: 600_000,
    segment_edges: 40_000,
    inlined_calls: 120,
    short_unrolling: 6,
    long_unrolling: 34,
    last_unrolling: 20,
    aligned_cuts: 80,
    equalities: 150,
    compared_variables: 14,
    unfolded_calls: 12,
    quick_search: SearchBudget { inputs: 150, steps: 600_000, steps_each: 10_000 },
    wide_search: SearchBudget { inputs: 1_500, steps: 3_000_000, steps_each: 10_000 },
    deep_search: SearchBudget { inputs: 30, steps: 16_000_000, steps_each: 2_000_000 },
    buffer_elements: 8,
    typed_values: 8,
};
