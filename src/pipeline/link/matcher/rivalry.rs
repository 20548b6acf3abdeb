//! Pairs compete for their rows, by belief propagation: a row that one pair claims is lost to the others.

use super::Pair;

/// Holds each pair's claim on its two rows, so that a later round goes on from the last.
pub struct Rivalry<'a> {
    pairs: &'a [Pair],
    claims: [Vec<f64>; 2],
    /// For each row, the sum of the claims on it.
    totals: [Vec<f64>; 2],
}

impl<'a> Rivalry<'a> {
    pub fn new(pairs: &'a [Pair], sizes: [usize; 2]) -> Self {
        Self {
            pairs,
            claims: [(); 2].map(|()| vec![0.0; pairs.len()]),
            totals: sizes.map(|size| vec![0.0; size]),
        }
    }

    /// Each pair's chance, from the odds that it would have with no rivals, times a factor.
    pub fn chances(&mut self, odds: &[f64], factor: f64, rounds: usize) -> Vec<f64> {
        let odds: Vec<f64> = odds.iter().map(|odds| odds * factor).collect();
        for side in [0, 1].into_iter().cycle().take(2 * rounds) {
            self.totals[side].fill(0.0);
            for (at, pair) in self.pairs.iter().enumerate() {
                let claim = odds[at] / self.resistance(1 - side, at);
                self.claims[side][at] = claim;
                self.totals[side][pair[side]] += claim;
            }
        }
        let chance =
            |(at, odds): (usize, &f64)| odds / (odds + self.resistance(0, at) * self.resistance(1, at));
        odds.iter().enumerate().map(chance).collect()
    }

    /// What else may become of a pair's row on one side: it stays alone, or a rival takes it.
    fn resistance(&self, side: usize, at: usize) -> f64 {
        1.0 + (self.totals[side][self.pairs[at][side]] - self.claims[side][at]).max(0.0)
    }
}
