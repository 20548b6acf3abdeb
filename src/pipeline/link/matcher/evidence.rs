//! The measures of every pair, and a logistic model over them.

use rayon::prelude::*;

use super::Pair;
use super::column::Profiles;

/// The log-odds of a candidate for which nothing speaks, and nothing against.
const START: f64 = -2.0;
/// How firmly a weight keeps to its start. The constant has to follow the data more freely.
const STIFFNESS: f64 = 1.0;
const CONSTANT_STIFFNESS: f64 = 0.05;

/// One row of numbers for each pair: a constant, and each column's measures and whether it is missing.
pub struct Evidence {
    cells: Vec<f32>,
    terms: Vec<Term>,
}

/// One place in a row, and its weight.
struct Term {
    weight: f64,
    start: f64,
    stiffness: f64,
    /// The least weight. Agreement never counts against a pair.
    floor: f64,
    emphasis: f64,
}

impl Term {
    fn free(start: f64, stiffness: f64) -> Self {
        Self { weight: start, start, stiffness, floor: f64::NEG_INFINITY, emphasis: 1.0 }
    }
}

impl Evidence {
    pub fn gather(columns: &[Profiles], pairs: &[Pair]) -> Self {
        let (mut terms, mut places) = (vec![Term::free(START, CONSTANT_STIFFNESS)], Vec::new());
        for column in columns {
            let (first, emphasis) = (terms.len(), column.weight.into());
            let term = |worth: f32| Term { floor: 0.0, emphasis, ..Term::free(worth.into(), STIFFNESS) };
            terms.extend(column.worths().into_iter().map(term));
            places.push(first..terms.len());
            terms.push(Term::free(0.0, STIFFNESS));
        }
        let mut cells = vec![0.0; pairs.len() * terms.len()];
        cells.par_chunks_mut(terms.len()).zip(pairs).for_each(|(row, pair)| {
            row[0] = 1.0;
            for (column, place) in columns.iter().zip(&places) {
                row[place.end] = f32::from(!column.measure(*pair, &mut row[place.clone()]));
            }
        });
        Self { cells, terms }
    }

    fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.cells.chunks(self.terms.len())
    }

    pub fn log_odds(&self) -> Vec<f64> {
        let sum = |row: &[f32]| {
            row.iter().zip(&self.terms).map(|(cell, term)| f64::from(*cell) * term.weight).sum()
        };
        self.cells.par_chunks(self.terms.len()).map(sum).collect()
    }

    /// One Newton step from the chances that the weights give now, towards the wanted ones.
    pub fn fit(&mut self, given: &[f64], wanted: &[f64]) {
        const NEGLIGIBLE: f64 = 1e-4;
        const LONGEST_STEP: f64 = 2.0;
        const SWEEPS: usize = 100;
        let size = self.terms.len();
        let mut slope: Vec<f64> =
            self.terms.iter().map(|term| term.stiffness * (term.start - term.weight)).collect();
        let mut curvature = vec![vec![0.0; size]; size];
        self.terms.iter().enumerate().for_each(|(at, term)| curvature[at][at] = term.stiffness);
        for ((row, given), wanted) in self.rows().zip(given).zip(wanted) {
            let (error, spread) = (wanted - given, given * (1.0 - given));
            if error.abs().max(spread) < NEGLIGIBLE {
                continue;
            }
            for (at, cell) in
                row.iter().map(|cell| f64::from(*cell)).enumerate().filter(|(_, cell)| *cell != 0.0)
            {
                slope[at] += error * cell;
                curvature[at]
                    .iter_mut()
                    .zip(row)
                    .for_each(|(sum, other)| *sum += spread * cell * f64::from(*other));
            }
        }
        // Solving for one weight at a time lets each stop at its floor.
        let mut step = vec![0.0; size];
        for (at, term) in self.terms.iter().enumerate().cycle().take(SWEEPS * size) {
            let rest = slope[at] - curvature[at].iter().zip(&step).map(|(a, b)| a * b).sum::<f64>();
            step[at] = (step[at] + rest / curvature[at][at]).max(term.floor - term.weight);
        }
        let longest = step.iter().fold(LONGEST_STEP, |longest, step| step.abs().max(longest));
        self.terms.iter_mut().zip(step).for_each(|(term, step)| term.weight += step * LONGEST_STEP / longest);
    }

    /// Applies the user's weights, so that a typical match keeps its odds.
    pub fn emphasise(&mut self, chances: &[f64]) {
        let matches = chances.iter().sum::<f64>().max(f64::EPSILON);
        for at in 1..self.terms.len() {
            let Term { weight, emphasis, .. } = self.terms[at];
            let sum: f64 = self.rows().zip(chances).map(|(row, chance)| f64::from(row[at]) * chance).sum();
            self.terms[0].weight -= (emphasis - 1.0) * weight * sum / matches;
            self.terms[at].weight *= emphasis;
        }
    }
}
