//! Every bound on the search of schedules. Work is counted in edges taken, and in the size of the
//! states that are stored.

pub struct Budgets {
    /// The work after which a slice of a check ends.
    pub slice: u64,
    /// For each turn of the three searches: the exhaustive one, random schedules, and sample values.
    pub turns: [[u64; 3]; 3],
    /// For the other checks, once one has failed.
    pub after_a_bug: u64,
    pub moves_in_a_random_schedule: usize,
    /// After so many edges, a move ends at the next loop head or call.
    pub edges_in_a_move: u64,
    /// The longest round that is tested for being repeated for ever.
    pub edges_in_a_round: u32,
    /// Values that are tried for one choice.
    pub samples: usize,
    /// Events that a replay keeps, and globals that it shows beside them.
    pub logged_events: usize,
    pub logged_globals: usize,
}

pub const BUDGETS: Budgets = Budgets {
    slice: 200_000,
    turns: [
        [1_000_000, 2_000_000, 1_000_000],
        [20_000_000, 4_000_000, 9_000_000],
        [40_000_000, 0, 0],
    ],
    after_a_bug: 2_000_000,
    moves_in_a_random_schedule: 2_000,
    edges_in_a_move: 400,
    edges_in_a_round: 400,
    samples: 64,
    logged_events: 2_000,
    logged_globals: 12,
};
