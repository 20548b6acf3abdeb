//! Among many look-alikes a likeness means less than where nothing else comes close.

use std::ops::Range;

use itertools::Itertools;

use super::Pair;

/// The places, from 0, of the candidates that stand for strangers. The first two may be true partners.
const STRANGERS: Range<usize> = 2..5;

/// For each pair, how much likelier than usual the strangers around its two rows are, in log-odds.
pub fn crowding(log_odds: &[f64], pairs: &[Pair], sizes: [usize; 2]) -> Vec<f64> {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let levels = [0, 1].map(|side| {
        let mut rows = vec![Vec::new(); sizes[side]];
        pairs.iter().zip(log_odds).for_each(|(pair, log_odds)| rows[pair[side]].push(*log_odds));
        rows.iter_mut().for_each(|row| row.sort_by(|a, b| b.total_cmp(a)));
        let levels = rows.iter().map(|row| row.get(STRANGERS).map(mean)).collect_vec();
        let usual = mean(&levels.iter().flatten().copied().collect_vec());
        levels.into_iter().map(|level| level.map_or(0.0, |level| level - usual)).collect_vec()
    });
    pairs.iter().map(|[left, right]| f64::midpoint(levels[0][*left], levels[1][*right])).collect()
}
