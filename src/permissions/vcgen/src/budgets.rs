/// The generator's limits. Changing one may lose a proof or cost time, but gains no false proof.
pub struct Budgets {
    /// A deeper formula is cut by a name, as Z3 recurses along the depth.
    pub formula_depth: usize,
    /// A predicate's body may unfold the predicate again. Its facts are learnt only this deep.
    pub unfolded_facts: usize,
    /// Deeper than this, the value of an `unfolding` is left unknown.
    pub unfolded_values: usize,
    /// Fewer updates to one location stay as they are: their reads trigger quantifiers.
    pub long_chain: u32,
    /// In a long chain, a larger value stays in its map.
    pub largest_value: u32,
}

pub const BUDGETS: Budgets = Budgets {
    formula_depth: 400,
    unfolded_facts: 2,
    unfolded_values: 4,
    long_chain: 64,
    largest_value: 8,
};
