//! Refinement selection: which prefix a strategy prefers, and why.

use super::Prefix;
use crate::Selection;
use crate::random::Random;

impl Selection {
    /// The lowest wins. Among equals it is the first, so values win over predicates.
    fn rank(self, prefix: &Prefix) -> [i64; 3] {
        let score = prefix.score;
        let [length, width, depth] = [score.length, score.width, score.depth].map(i64::from);
        let domain_type = i64::from(score.domain_type.unwrap_or(u32::MAX));
        match self {
            Selection::None | Selection::Random => [0; 3],
            Selection::Shortest => [length, 0, 0],
            Selection::Longest => [-length, 0, 0],
            Selection::DomainBest => [domain_type, prefix.domain() as i64, width],
            Selection::DomainWorst => [-domain_type, 0, 0],
            Selection::Narrow => [width, 0, 0],
            Selection::Wide => [-width, 0, 0],
            Selection::Shallow => [depth, 0, 0],
            Selection::Deep => [-depth, 0, 0],
        }
    }

    pub(super) fn choose(self, prefixes: &[Prefix], random: &mut Random) -> usize {
        match self {
            Selection::Random => random.below(prefixes.len() as u64) as usize,
            _ => (0..prefixes.len()).min_by_key(|&index| self.rank(&prefixes[index])).unwrap_or(0),
        }
    }

    pub(crate) fn reason(self) -> &'static str {
        match self {
            Selection::None => "nothing is sliced: the path is interpolated as it is",
            Selection::Shortest => "it is the shortest",
            Selection::Longest => "it is the longest",
            Selection::DomainBest => "it has the best domain-type score",
            Selection::DomainWorst => "it has the worst domain-type score",
            Selection::Narrow => "its interpolants matter at the fewest positions",
            Selection::Wide => "its interpolants matter at the most positions",
            Selection::Shallow => "its interpolants start nearest to the root",
            Selection::Deep => "its interpolants start furthest from the root",
            Selection::Random => "it was drawn by lot",
        }
    }
}
