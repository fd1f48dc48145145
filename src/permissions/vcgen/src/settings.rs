//! What a run is told, and what it keeps of each step.

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Keep the steps.
    pub record: bool,
    /// Keep Z3's statistics for each member.
    pub measure: bool,
    pub audit: bool,
}

pub(crate) type Shared = heaplight_semantics::Shared<Settings>;

/// A step shows the weakest precondition of a block. A member's last step has no block, and shows
/// what Z3 says of the whole.
pub struct Record {
    pub member: usize,
    pub block: Option<usize>,
}
