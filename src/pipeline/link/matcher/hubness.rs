//! Hubness correction: lowers the score of a row that resembles many others.

use std::ops::Range;

use itertools::Itertools;

use super::Pair;

/// The ranks, from 0, of the candidates that count as non-matches. The first two may be true matches.
const NEIGHBOURS: Range<usize> = 2..5;

/// For each pair, how far the non-matches of its two rows score above the average, in log-odds.
pub fn hubness(log_odds: &[f64], pairs: &[Pair], sizes: [usize; 2]) -> Vec<f64> {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let levels = [0, 1].map(|side| {
        let mut rows = vec![Vec::new(); sizes[side]];
        pairs.iter().zip(log_odds).for_each(|(pair, log_odds)| rows[pair[side]].push(*log_odds));
        rows.iter_mut().for_each(|row| row.sort_by(|a, b| b.total_cmp(a)));
        let levels = rows.iter().map(|row| row.get(NEIGHBOURS).map(mean)).collect_vec();
        let average = mean(&levels.iter().flatten().copied().collect_vec());
        levels.into_iter().map(|level| level.map_or(0.0, |level| level - average)).collect_vec()
    });
    pairs.iter().map(|[left, right]| f64::midpoint(levels[0][*left], levels[1][*right])).collect()
}
