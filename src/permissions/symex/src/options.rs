use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The executor's techniques. Changing one may lose a proof, but never gains a false one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct Techniques {
    /// Merge chunks whose receivers are equal, and look a location up under any of its names.
    pub compression: bool,
    /// Infer that receivers differ when their permissions would add up to more than 1.
    pub disjointness: bool,
    /// Keep `b ==> acc(x.f)` on one path, as a chunk whose amount depends on `b`.
    pub conditional_chunks: bool,
    /// Split the path at implications that involve no permission, too.
    pub branch_on_pure: bool,
    /// Join the arms of each plain `if`, also where there would be only few paths.
    pub join_branches: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    pub techniques: Techniques,
    /// Whether to keep the steps. It has no bearing on the result.
    pub record: bool,
    /// Has Z3 confirm every answer that the Prover finds itself.
    pub audit: bool,
    /// Keeps Z3's statistics for each member.
    pub measure: bool,
}

/// All that the members of one run have in common.
pub type Shared = heaplight_semantics::Shared<Settings>;

impl Default for Techniques {
    fn default() -> Techniques {
        Techniques {
            compression: true,
            disjointness: true,
            conditional_chunks: false,
            branch_on_pure: false,
            join_branches: false,
        }
    }
}
