//! What is asked about two programs.

use heaplight_c::Options;

#[derive(Clone, Debug, Default)]
pub struct Question {
    /// What the programs mean, and whether the question is the partial one. Their properties and error label do not count.
    pub options: Options,
    /// Compare only this function.
    pub entry: Option<String>,
}
