//! Learns what each measure is worth, with no labelled pairs.
//!
//! A pair that loses its row to a better one shows what a near miss looks like, and a pair with no
//! serious rival what a match looks like. So two steps take turns: the pairs compete, and the
//! weights are fitted to the outcome. For small tables, they stay as they start.

use super::Pair;
use super::crowding::crowding;
use super::evidence::Evidence;
use super::rivalry::Rivalry;

const ROUNDS: usize = 20;
/// In smaller tables a near miss seldom has a rival, and would be learned as a match.
const FEWEST_ROWS: usize = 100;
/// Log-odds are kept within this, so that sums of odds keep their precision.
const SUREST: f64 = 25.0;
/// The share of a pair's crowding that counts against it.
const CROWDING: f64 = 0.5;
/// The [`scarcity`] to start from: somewhat under half of the rows have a partner.
const FIRST_SCARCITY: f64 = 3.0;
/// Weights that were not fitted are trusted less, so that a doubtful pair goes to review.
const UNLEARNED_SCARCITY: f64 = 0.5;

/// The chance of each pair.
pub fn learn(mut evidence: Evidence, pairs: &[Pair], sizes: [usize; 2], one_to_one: bool) -> Vec<f64> {
    // Where a row may have many partners, its crowd may be just those.
    let crowds =
        if one_to_one { crowding(&evidence.log_odds(), pairs, sizes) } else { vec![0.0; pairs.len()] };
    let odds_by = |evidence: &Evidence| -> Vec<f64> {
        let log_odds =
            evidence.log_odds().into_iter().zip(&crowds).map(|(own, crowd)| own - CROWDING * crowd);
        log_odds.map(|log_odds| log_odds.clamp(-SUREST, SUREST).exp()).collect()
    };
    let can_learn = sizes.iter().any(|&size| size >= FEWEST_ROWS);
    let mut rivalry = Rivalry::new(pairs, sizes);
    let mut factor = if can_learn { FIRST_SCARCITY } else { UNLEARNED_SCARCITY };
    let mut chances = unrivalled(&odds_by(&evidence));
    for _ in 0..if can_learn { ROUNDS } else { 0 } {
        let odds = odds_by(&evidence);
        let alone = unrivalled(&odds);
        chances = rivalry.chances(&odds, factor, 2);
        factor = scarcity(chances.iter().sum(), sizes);
        if !one_to_one {
            // A second good partner is then no near miss.
            let good = chances.iter_mut().zip(&alone).filter(|(_, alone)| **alone > 0.5);
            good.for_each(|(chance, alone)| *chance = alone.max(*chance));
        }
        evidence.fit(&alone, &chances);
    }
    evidence.emphasise(&chances);
    let odds = odds_by(&evidence);
    if one_to_one { rivalry.chances(&odds, factor, ROUNDS) } else { unrivalled(&odds) }
}

fn unrivalled(odds: &[f64]) -> Vec<f64> {
    odds.iter().map(|odds| odds / (1.0 + odds)).collect()
}

/// What it is worth that both rows of a pair are still free: the more rows have a partner, the more.
fn scarcity(matches: f64, sizes: [usize; 2]) -> f64 {
    const FEWEST_FREE: f64 = 0.05;
    sizes.iter().map(|&size| 1.0 / (1.0 - matches / (size as f64 + 2.0)).max(FEWEST_FREE)).product()
}
