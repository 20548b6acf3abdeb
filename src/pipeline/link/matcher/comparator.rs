//! The comparators (similarity functions) for each kind of value, and their prior weights.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::text::{MAX_PARTS, Text};
use super::{Column, Pair, ValueKind};

/// One element of the comparison vector. A higher value always means more similar.
struct Comparator<T> {
    /// The weight before learning, in log-odds per unit, for a column whose values are all distinct.
    prior: f32,
    similarity: fn(&T, &T) -> f32,
}

const fn comparator<T>(prior: f32, similarity: fn(&T, &T) -> f32) -> Comparator<T> {
    Comparator { prior, similarity }
}

fn apply<T>(comparators: &[Comparator<T>], a: &T, b: &T, out: &mut [f32]) {
    out.iter_mut().zip(comparators).for_each(|(out, comparator)| *out = (comparator.similarity)(a, b));
}

/// A similarity below this counts against a pair.
const NEUTRAL: f32 = 0.6;

const TRIGRAMS: fn(&Text, &Text) -> f32 = |a, b| a.trigram_cosine(b) - NEUTRAL;
const TEXT: &[Comparator<Text>] = &[
    comparator(5.0, TRIGRAMS),
    comparator(4.0, |a, b| a.bigram_cosine(b) - NEUTRAL),
    comparator(2.0, |a, b| f32::from(a.differs_by_subtitle(b))),
    comparator(0.5, Text::shared_idf),
    comparator(3.0, |a, b| a.containment(b) - NEUTRAL),
    comparator(2.0, |a, b| -a.number_mismatch(b)),
    comparator(1.0, |a, b| -f32::from(a.has_lone_number(b))),
    comparator(3.0, Text::shared_code),
    comparator(1.0, |a, b| -f32::from(a.has_code() && b.has_code() && a.shared_code(b) == 0.0)),
];
const NAME: &[Comparator<Text>] =
    &[comparator(3.0, TRIGRAMS), comparator(12.0, |a, b| a.shared_names(b) - NEUTRAL)];
const IDENTIFIER: &[Comparator<Text>] = &[
    comparator(2.0, TRIGRAMS),
    comparator(10.0, |a, b| f32::from(a.joined == b.joined) - 0.5),
    comparator(1.0, Text::shared_code),
];
const YEAR: &[Comparator<f64>] = &[
    comparator(2.0, |a, b| f32::from(a == b) - 0.5),
    // Sources often differ by one year, such as between a premiere and a release.
    comparator(3.0, |a, b| f32::from((a - b).abs() <= 1.0) - 1.0),
    comparator(3.0, |a, b| f32::from((a - b).abs() <= 3.0) - 1.0),
];
const NUMBER: &[Comparator<f64>] = &[
    comparator(3.0, |a, b| f32::from(a == b)),
    comparator(3.0, |a, b| -((a - b).abs() / a.abs().max(b.abs()).max(f64::MIN_POSITIVE)).min(1.0) as f32),
];

/// A column's values, parsed once for all candidate pairs.
pub struct PreparedColumn {
    values: Values,
    pub weight: f32,
    /// From 0 to 1: how well the column tells rows apart.
    distinctness: f32,
}

enum Values {
    Texts(&'static [Comparator<Text>], [Vec<Option<Text>>; 2]),
    Numbers(&'static [Comparator<f64>], [Vec<Vec<f64>>; 2]),
}

impl PreparedColumn {
    pub fn new(column: &Column) -> Self {
        let texts = |comparators| {
            let mut sides: [Vec<_>; 2] = column
                .sides
                .each_ref()
                .map(|side| side.par_iter().map(|row| Text::new(column.kind, row)).collect());
            Text::apply_idf(&mut sides.iter_mut().flatten().flatten().collect::<Vec<_>>());
            Values::Texts(comparators, sides)
        };
        let numbers = |comparators| {
            let read_row = |row: &Vec<String>| {
                row.iter().filter_map(|value| column.kind.numeric(value)).take(MAX_PARTS).collect()
            };
            let sides = column.sides.each_ref().map(|side| side.iter().map(read_row).collect());
            Values::Numbers(comparators, sides)
        };
        let values = match column.kind {
            ValueKind::Text | ValueKind::Title => texts(TEXT),
            ValueKind::Name => texts(NAME),
            ValueKind::Identifier => texts(IDENTIFIER),
            ValueKind::Year => numbers(YEAR),
            ValueKind::Number => numbers(NUMBER),
        };
        let distinctness = column.sides.iter().map(|side| distinctness(side)).fold(1.0, f32::min);
        Self { values, weight: column.weight, distinctness }
    }

    /// The weight of each comparator before learning.
    pub fn priors(&self) -> Vec<f32> {
        match &self.values {
            Values::Texts(all, _) => all.iter().map(|one| one.prior * self.distinctness).collect(),
            Values::Numbers(all, _) => all.iter().map(|one| one.prior).collect(),
        }
    }

    /// Writes this column's part of the pair's comparison vector. Returns false if a value is missing.
    pub fn compare(&self, [left, right]: Pair, out: &mut [f32]) -> bool {
        match &self.values {
            Values::Texts(comparators, sides) => {
                let (Some(a), Some(b)) = (&sides[0][left], &sides[1][right]) else { return false };
                apply(comparators, a, b, out);
            }
            Values::Numbers(comparators, sides) => {
                let pairs = sides[0][left].iter().flat_map(|a| sides[1][right].iter().map(move |b| (a, b)));
                let closest = pairs.min_by(|x, y| (x.0 - x.1).abs().total_cmp(&(y.0 - y.1).abs()));
                let Some((a, b)) = closest else { return false };
                apply(comparators, a, b, out);
            }
        }
        true
    }
}

/// The information in one value, as a share of the information that identifies a row.
fn distinctness(rows: &[Vec<String>]) -> f32 {
    let filled = rows.iter().filter(|row| !row.is_empty());
    let distinct: FxHashSet<_> = filled.clone().collect();
    (distinct.len() as f32 + 1.0).ln() / (filled.count().max(1) as f32 + 1.0).ln()
}
