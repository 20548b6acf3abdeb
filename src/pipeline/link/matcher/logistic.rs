//! Logistic regression over comparison vectors, with a Gaussian prior on each weight.

use std::iter::zip;

use rayon::prelude::*;

use super::Pair;
use super::comparator::PreparedColumn;

/// The prior log-odds of a candidate pair whose comparisons are all neutral.
const INTERCEPT: f64 = -2.0;
/// The L2 penalty that pulls a weight towards its prior. The intercept must follow the data more freely.
const PENALTY: f64 = 1.0;
const INTERCEPT_PENALTY: f64 = 0.05;

pub struct LogisticModel {
    /// One comparison vector per pair: a constant, then for each column its similarities and a missing flag.
    cells: Vec<f32>,
    terms: Vec<Term>,
}

/// The coefficient of one element of the comparison vector.
struct Term {
    weight: f64,
    prior: f64,
    penalty: f64,
    /// The lower bound of the weight. Agreement never counts against a pair.
    floor: f64,
    user_weight: f64,
}

impl Term {
    fn new(prior: f64, penalty: f64) -> Self {
        Self { weight: prior, prior, penalty, floor: f64::NEG_INFINITY, user_weight: 1.0 }
    }
}

impl LogisticModel {
    pub fn new(columns: &[PreparedColumn], pairs: &[Pair]) -> Self {
        let (mut terms, mut ranges) = (vec![Term::new(INTERCEPT, INTERCEPT_PENALTY)], Vec::new());
        for column in columns {
            let (first, user_weight) = (terms.len(), column.weight.into());
            let term = |prior: f32| Term { floor: 0.0, user_weight, ..Term::new(prior.into(), PENALTY) };
            terms.extend(column.priors().into_iter().map(term));
            ranges.push(first..terms.len());
            terms.push(Term::new(0.0, PENALTY));
        }
        let mut cells = vec![0.0; pairs.len() * terms.len()];
        cells.par_chunks_mut(terms.len()).zip(pairs).for_each(|(row, pair)| {
            row[0] = 1.0;
            for (column, range) in columns.iter().zip(&ranges) {
                row[range.end] = f32::from(!column.compare(*pair, &mut row[range.clone()]));
            }
        });
        Self { cells, terms }
    }

    pub fn log_odds(&self) -> Vec<f64> {
        let sum =
            |row: &[f32]| zip(row, &self.terms).map(|(cell, term)| f64::from(*cell) * term.weight).sum();
        self.cells.par_chunks(self.terms.len()).map(sum).collect()
    }

    /// One Newton step that moves the predicted probabilities towards the targets.
    pub fn fit(&mut self, predicted: &[f64], targets: &[f64]) {
        const NEGLIGIBLE: f64 = 1e-4;
        const MAX_STEP: f64 = 2.0;
        const SWEEPS: usize = 100;
        let size = self.terms.len();
        let mut gradient: Vec<f64> =
            self.terms.iter().map(|term| term.penalty * (term.prior - term.weight)).collect();
        let mut hessian = vec![vec![0.0; size]; size];
        self.terms.iter().enumerate().for_each(|(at, term)| hessian[at][at] = term.penalty);
        for ((row, predicted), target) in self.cells.chunks(size).zip(predicted).zip(targets) {
            let (error, variance) = (target - predicted, predicted * (1.0 - predicted));
            if error.abs().max(variance) < NEGLIGIBLE {
                continue;
            }
            let row = row.iter().copied().map(f64::from);
            for (at, cell) in row.clone().enumerate().filter(|(_, cell)| *cell != 0.0) {
                gradient[at] += error * cell;
                zip(&mut hessian[at], row.clone()).for_each(|(sum, other)| *sum += variance * cell * other);
            }
        }
        // Projected Gauss-Seidel: solving for one weight at a time lets each stop at its lower bound.
        let mut step = vec![0.0; size];
        for (at, term) in self.terms.iter().enumerate().cycle().take(SWEEPS * size) {
            let rest = gradient[at] - hessian[at].iter().zip(&step).map(|(a, b)| a * b).sum::<f64>();
            step[at] = (step[at] + rest / hessian[at][at]).max(term.floor - term.weight);
        }
        let longest = step.iter().fold(MAX_STEP, |longest, step| step.abs().max(longest));
        self.terms.iter_mut().zip(step).for_each(|(term, step)| term.weight += step * MAX_STEP / longest);
    }

    /// Applies the user's weights, and shifts the intercept so that an average match keeps its odds.
    pub fn apply_user_weights(&mut self, posteriors: &[f64]) {
        let matches = posteriors.iter().sum::<f64>().max(f64::EPSILON);
        for at in 1..self.terms.len() {
            let Term { weight, user_weight, .. } = self.terms[at];
            let rows = self.cells.chunks(self.terms.len());
            let sum: f64 = rows.zip(posteriors).map(|(row, posterior)| f64::from(row[at]) * posterior).sum();
            self.terms[0].weight -= (user_weight - 1.0) * weight * sum / matches;
            self.terms[at].weight *= user_weight;
        }
    }
}
