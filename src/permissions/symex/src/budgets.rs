/// The executor's limits. Reaching one never makes a member fail: either the member is left
/// undecided, or only time or detail is lost.
pub struct Budgets {
    /// The instructions and function applications of one member. Past it, the member is undecided.
    pub steps: u32,
    /// How deep function bodies are followed, which bounds the stack. Past this limit and the next
    /// two, facts are left out, and a goal that is then not proved is undecided.
    pub nested_bodies: usize,
    /// The function bodies that one application may lead to. Calls can fan out exponentially.
    pub bodies: u32,
    /// The opened snapshots that a recursive application is compared with when a goal has failed.
    pub compared_snapshots: usize,
    /// The bodies that are followed to compute a function on literals. Past it, the goal is undecided.
    pub computed_bodies: u32,
    /// How often Z3 is asked, for one failed goal, whether a recursive call is made.
    pub probed_calls: u32,
    /// The collections in one argument of a function that are compared when a goal has failed.
    pub compared_arguments: usize,
    /// Up to this many paths are kept apart, as they are easier to follow and to prove.
    pub paths: u64,
    /// How many times more work Z3 may put into a question where paths had to be joined.
    pub joined_effort: u32,
    /// Z3 is asked about each chunk that might be for a location, if there are no more than this.
    pub probed_chunks: usize,
    /// The chunks that a new one tries to merge with. Other aliases are found when a goal needs them.
    pub merged_chunks: usize,
    /// Up to this many parts are split off a quantified chunk before writes change it in place.
    pub split_writes: usize,
    /// A larger term gets a name before it is stored, so that no term grows with the program.
    pub stored_term: u32,
    /// A larger amount is not taken apart to find its sign or its bounds.
    pub analysed_amount: u32,
    /// Past this many steps, only failures are recorded, which bounds the page's memory.
    pub recorded_steps: u32,
}

pub const BUDGETS: Budgets = Budgets {
    steps: 3_000_000,
    nested_bodies: 150,
    bodies: 2000,
    compared_snapshots: 32,
    computed_bodies: 300,
    probed_calls: 24,
    compared_arguments: 8,
    paths: 1024,
    joined_effort: 16,
    probed_chunks: 8,
    merged_chunks: 48,
    split_writes: 4,
    stored_term: 24,
    analysed_amount: 400,
    recorded_steps: 200_000,
};
