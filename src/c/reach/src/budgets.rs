/// Every limit of the engine. Effort is counted in *work*, never in time, so that a run is the same
/// on every machine. A unit of work is about 10 ns.
pub struct Budgets;

/// A whole run.
impl Budgets {
    /// The work between two chances to stop the run.
    pub const SLICE: u64 = 300_000;
    /// The work of a run: about two minutes.
    pub const RUN: u64 = 10_000_000_000;
    /// Refinement works alone for this long, so that it settles the small programs itself.
    pub const HEAD_START: u64 = 2_000_000;
    /// After this much work on all checks together, each is also tried alone.
    pub const TOGETHER: u64 = 60_000_000;
    /// Under `auto`, a program with more edges is not reasoned about over the integers. Large ones
    /// are mostly state machines, and that would only take work from the searches that settle them.
    pub const ARITHMETIC_EDGES: usize = 400;
    /// The work for the other checks, once one has failed.
    pub const AFTER_A_BUG: u64 = 25_000_000;
}

/// The solvers.
impl Budgets {
    /// The SAT solver's work on a question before it is worth starting Z3, and once Z3 is at hand.
    pub const SAT_BEFORE_Z3: u32 = 3_000_000;
    pub const SAT_BESIDE_Z3: u32 = 150_000;
    /// The gates of the largest formula that is translated to the integers, and Z3's `rlimit` there.
    pub const INTEGER_GATES: u32 = 60_000;
    pub const INTEGER_RESOURCES: u32 = 150_000;
    /// The work that it counts as if Z3 reaches that limit.
    pub const Z3_FAILURE: u64 = 10_000_000;
    /// The work that a question to Z3 counts as.
    pub const Z3_QUESTION: u64 = 500_000;
    /// Z3's `rlimit` for a question.
    pub const Z3_RESOURCES: u32 = 2_000_000;
    /// On a larger formula over bits, Z3 can run for minutes without reaching that limit.
    pub const Z3_GATES: u32 = 20_000;
}

/// The abstract reachability graph (ARG).
impl Budgets {
    pub const NODES: usize = 1_000_000;
    pub const BLOCK_STATES: usize = 3_000_000;
    pub const STATES_PER_SLICE: usize = 2000;
    /// Under `auto`, a loop counter that takes more values than this is left to predicates.
    pub const COUNTER_VALUES: usize = 128;
    /// So is any other variable that takes more than this.
    pub const VARIABLE_VALUES: usize = 256;
    /// The work for one question of predicate abstraction.
    pub const ABSTRACTION: u32 = 4_000_000;
    /// With more cubes at the end of a block, abstraction keeps only what they have in common.
    pub const CUBES: usize = 256;
    /// After this much work on one end, abstraction gives up on its predicates.
    pub const ENUMERATION: u64 = 100_000_000;
}

/// The refinement of one path.
impl Budgets {
    /// Of a path with more prefixes over values, half as many are taken from each end.
    pub const VALUE_PREFIXES: usize = 256;
    pub const PREDICATE_PREFIXES: usize = 64;
    /// The same under `auto`, where other searches are waiting.
    pub const SHARED_PREDICATE_PREFIXES: usize = 8;
    /// The work for one question about the path's formula.
    pub const PATH_QUESTION: u32 = 6_000_000;
    /// After this much work on a path, no further prefix is looked for.
    pub const SLICING: u64 = 36_000_000;
    /// The operations in one weakest precondition.
    pub const CONDITION_SIZE: usize = 600;
    /// Farkas interpolation: the work for one prefix, its moves, and the prefixes of a path.
    pub const FARKAS: u64 = 3_000_000;
    pub const FARKAS_MOVES: usize = 400;
    pub const FARKAS_PREFIXES: usize = 4;
    /// The constraints that elimination may add, and the disequations that are split into cases.
    pub const FARKAS_ROWS: usize = 200;
    pub const FARKAS_SPLITS: usize = 3;
    /// To generalise over a loop: the loop heads in it, and the states from one to the next.
    pub const FARKAS_NESTED_LOOPS: usize = 6;
    pub const FARKAS_BLOCK: usize = 300;
}

/// The other searches of the portfolio.
impl Budgets {
    /// Bounded model checking: the work to build one formula, its terms, and its gates.
    pub const BMC_ENCODING: u64 = 150_000_000;
    pub const BMC_TERMS: usize = 1_500_000;
    pub const BMC_GATES: u32 = 1_500_000;

    /// The fuzzer: the steps of a slice and of a short run, the inputs in a seed, and the seeds.
    pub const FUZZER_SLICE: u64 = 300_000;
    pub const SHORT_RUN: u64 = 30_000;
    pub const SEED_LENGTH: usize = 2000;
    pub const SEEDS: usize = 50_000;
    /// The kinds of state that it tells apart.
    pub const STATE_KINDS: usize = 1 << 21;

    /// Houdini: the work for one question before another search has a turn.
    pub const HOUDINI_SLICE: u32 = 500_000;
    /// How many such slices the question may take whether an error is excluded.
    pub const HOUDINI_ERROR_SLICES: u32 = 60;
    /// The loop heads, each counted once for each chain of calls that leads to it.
    pub const HOUDINI_HEADS: usize = 200;
    pub const HOUDINI_BLOCK_STATES: usize = 200_000;
    /// A block with no more states than this is checked path by path.
    pub const SMALL_BLOCK: usize = 60;
    /// The sample runs, the steps of one, and the steps of all.
    pub const SAMPLE_RUNS: u32 = 300;
    pub const SAMPLE_RUN_STEPS: u32 = 4000;
    pub const SAMPLE_STEPS: u32 = 400_000;
    /// At one loop head: the sampled states, and the guesses of the form `a || b`.
    pub const SAMPLES: usize = 600;
    pub const DISJUNCTIONS: usize = 1500;
    /// The cells of memory that guesses may speak of.
    pub const SAMPLED_CELLS: usize = 6;
    /// With more conditions on elements of arrays in the program, none is guessed for a range.
    pub const ELEMENT_CONDITIONS: usize = 60;
    /// The indices for which a block assumes a guess about a range.
    pub const INSTANCES: usize = 4;
    /// The equalities of indices by which one comparison of elements is split.
    pub const INDEX_CASES: u32 = 4;

    /// Acceleration: its runs, the steps of one, and the leaps that one tries.
    pub const ACCELERATED_RUNS: u32 = 60;
    pub const ACCELERATED_STEPS: usize = 2000;
    pub const LEAPS: u32 = 6;
    /// The fewest rounds that are worth a leap, and the work for one question about it.
    pub const SHORTEST_LEAP: u64 = 100;
    pub const LEAP_QUESTION: u32 = 500_000;
}

/// What is kept for the page. Beyond these, the run goes on unrecorded until its verdict.
impl Budgets {
    pub const RECORDED_STATES: usize = 100_000;
    pub const RECORDED_MOVES: usize = 500_000;
    /// Of a longer counterexample, only the first steps and the error can be visited.
    pub const RECORDED_RUN: usize = 20_000;
    /// The characters of an interpolant that a user types.
    pub const TYPED_LENGTH: usize = 200;
}
