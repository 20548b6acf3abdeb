//! Match probabilities under a one-to-one constraint, by loopy belief propagation.

use super::Pair;

/// The messages from each pair to its two rows. They are kept, so that each call starts from the last.
pub struct Assignment<'a> {
    pairs: &'a [Pair],
    messages: [Vec<f64>; 2],
    /// For each row, the sum of its incoming messages.
    totals: [Vec<f64>; 2],
}

impl<'a> Assignment<'a> {
    pub fn new(pairs: &'a [Pair], sizes: [usize; 2]) -> Self {
        Self {
            pairs,
            messages: [(); 2].map(|()| vec![0.0; pairs.len()]),
            totals: sizes.map(|size| vec![0.0; size]),
        }
    }

    /// Each pair's marginal probability, given its odds without competitors, times `factor`.
    pub fn marginals(&mut self, odds: &[f64], factor: f64, rounds: usize) -> Vec<f64> {
        let odds: Vec<f64> = odds.iter().map(|odds| odds * factor).collect();
        for side in [0, 1].into_iter().cycle().take(2 * rounds) {
            self.totals[side].fill(0.0);
            for (at, pair) in self.pairs.iter().enumerate() {
                let message = odds[at] / self.alternatives(1 - side, at);
                self.messages[side][at] = message;
                self.totals[side][pair[side]] += message;
            }
        }
        let marginal =
            |(at, odds): (usize, &f64)| odds / (odds + self.alternatives(0, at) * self.alternatives(1, at));
        odds.iter().enumerate().map(marginal).collect()
    }

    /// The total odds of the other outcomes for a pair's row: it stays unmatched, or another pair takes it.
    fn alternatives(&self, side: usize, at: usize) -> f64 {
        1.0 + (self.totals[side][self.pairs[at][side]] - self.messages[side][at]).max(0.0)
    }
}
