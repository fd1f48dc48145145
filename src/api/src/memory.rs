//! What a worker keeps from run to run, and hands to other workers.

use heaplight_cache::{Cache, Digest};
use heaplight_trace::Statistics;

#[derive(Clone, Default)]
pub struct Memory {
    /// The members that have verified.
    pub(crate) proofs: Cache<Statistics>,
    /// What Z3 has said.
    pub(crate) answers: Cache<String>,
}

type Entries = (Vec<(Digest, Statistics)>, Vec<(Digest, String)>);

impl Memory {
    /// Empties this memory into a text that [`Memory::learn`] reads.
    pub fn hand_over(&self) -> String {
        let entries: Entries = (self.proofs.drain(), self.answers.drain());
        serde_json::to_string(&entries).expect("digests, numbers and texts fit in JSON")
    }

    pub fn learn(&self, text: &str) -> serde_json::Result<()> {
        let (proofs, answers): Entries = serde_json::from_str(text)?;
        proofs.into_iter().for_each(|(key, proof)| self.proofs.insert(key, proof));
        answers.into_iter().for_each(|(key, answer)| self.answers.insert(key, answer));
        Ok(())
    }
}
