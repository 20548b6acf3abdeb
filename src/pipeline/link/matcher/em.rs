//! Learns the weights by expectation-maximisation (EM), with no labelled pairs.
//!
//! E-step: pairs compete for their rows. A pair that loses to a better one is an example of a non-match,
//! and a pair with no close competitor is an example of a match. M-step: one Newton step fits the weights
//! to those probabilities. Small tables keep the prior weights.

use super::Pair;
use super::assignment::Assignment;
use super::hubness::hubness;
use super::logistic::LogisticModel;

const ROUNDS: usize = 20;
/// In smaller tables a similar non-match seldom has a competitor, and would be learned as a match.
const MIN_ROWS: usize = 100;
/// Log-odds are kept within this, so that sums of odds keep their precision.
const MAX_LOG_ODDS: f64 = 25.0;
/// The share of a pair's hubness that is subtracted from its log-odds.
const HUBNESS_WEIGHT: f64 = 0.5;
/// The first [`prior_factor`]. It assumes that a little under half of the rows have a match.
const INITIAL_FACTOR: f64 = 3.0;
/// Weights that were not fitted are trusted less, so that an uncertain pair goes to review.
const UNFITTED_FACTOR: f64 = 0.5;

/// The match probability of each pair.
pub fn fit_and_score(
    mut model: LogisticModel,
    pairs: &[Pair],
    sizes: [usize; 2],
    one_to_one: bool,
) -> Vec<f64> {
    // If a row may have many matches, its neighbours may all be matches, so hubness says nothing.
    let hubs = if one_to_one { hubness(&model.log_odds(), pairs, sizes) } else { vec![0.0; pairs.len()] };
    let odds_of = |model: &LogisticModel| -> Vec<f64> {
        let log_odds = model.log_odds().into_iter().zip(&hubs).map(|(own, hub)| own - HUBNESS_WEIGHT * hub);
        log_odds.map(|log_odds| log_odds.clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS).exp()).collect()
    };
    let can_learn = sizes.iter().any(|&size| size >= MIN_ROWS);
    let mut assignment = Assignment::new(pairs, sizes);
    let mut factor = if can_learn { INITIAL_FACTOR } else { UNFITTED_FACTOR };
    let mut posteriors = independent(&odds_of(&model));
    for _ in 0..if can_learn { ROUNDS } else { 0 } {
        let odds = odds_of(&model);
        let alone = independent(&odds);
        posteriors = assignment.marginals(&odds, factor, 2);
        factor = prior_factor(posteriors.iter().sum(), sizes);
        if !one_to_one {
            // A second pair with a high score is then a match too.
            let good = posteriors.iter_mut().zip(&alone).filter(|(_, alone)| **alone > 0.5);
            good.for_each(|(posterior, alone)| *posterior = alone.max(*posterior));
        }
        model.fit(&alone, &posteriors);
    }
    model.apply_user_weights(&posteriors);
    let odds = odds_of(&model);
    if one_to_one { assignment.marginals(&odds, factor, ROUNDS) } else { independent(&odds) }
}

/// The probabilities if pairs do not compete for rows.
fn independent(odds: &[f64]) -> Vec<f64> {
    odds.iter().map(|odds| odds / (1.0 + odds)).collect()
}

/// The factor on the odds of a pair whose rows are both unmatched. It grows with the share of matched rows.
fn prior_factor(matches: f64, sizes: [usize; 2]) -> f64 {
    const MIN_UNMATCHED: f64 = 0.05;
    sizes.iter().map(|&size| 1.0 / (1.0 - matches / (size as f64 + 2.0)).max(MIN_UNMATCHED)).product()
}
