//! The measures that each kind of value is compared by, and what they are worth before any learning.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::text::{MOST_PARTS, Text};
use super::{Column, Kind, Pair};

/// One way in which two values can agree. More is always more alike.
struct Measure<T> {
    /// Log-odds for each unit, in a column that tells all rows apart.
    worth: f32,
    of: fn(&T, &T) -> f32,
}

/// Likeness below this speaks against a pair.
const NEUTRAL: f32 = 0.6;

const SPELLING: Measure<Text> = Measure { worth: 8.0, of: |a, b| a.spelling(b) - NEUTRAL };
const TEXT: &[Measure<Text>] = &[
    Measure { worth: 5.0, ..SPELLING },
    Measure { worth: 4.0, of: |a, b| a.lettering(b) - NEUTRAL },
    Measure { worth: 2.0, of: |a, b| f32::from(a.differs_by_subtitle(b)) },
    Measure { worth: 0.5, of: Text::shared_rarity },
    Measure { worth: 3.0, of: |a, b| a.containment(b) - NEUTRAL },
    Measure { worth: 2.0, of: |a, b| -a.number_clash(b) },
    Measure { worth: 1.0, of: |a, b| -f32::from(a.has_lone_number(b)) },
    Measure { worth: 3.0, of: Text::shared_code },
    Measure { worth: 1.0, of: |a, b| -f32::from(a.has_code() && b.has_code() && a.shared_code(b) == 0.0) },
];
const NAME: &[Measure<Text>] =
    &[Measure { worth: 3.0, ..SPELLING }, Measure { worth: 12.0, of: |a, b| a.shared_names(b) - NEUTRAL }];
const IDENTIFIER: &[Measure<Text>] = &[
    Measure { worth: 2.0, ..SPELLING },
    Measure { worth: 10.0, of: |a, b| f32::from(a.joined == b.joined) - 0.5 },
    Measure { worth: 1.0, of: Text::shared_code },
];
const YEAR: &[Measure<f64>] = &[
    Measure { worth: 2.0, of: |a, b| f32::from(a == b) - 0.5 },
    // Sources often differ by one, between a first showing and a release, say.
    Measure { worth: 3.0, of: |a, b| f32::from((a - b).abs() <= 1.0) - 1.0 },
    Measure { worth: 3.0, of: |a, b| f32::from((a - b).abs() <= 3.0) - 1.0 },
];
const NUMBER: &[Measure<f64>] = &[
    Measure { worth: 3.0, of: |a, b| f32::from(a == b) },
    Measure {
        worth: 3.0,
        of: |a, b| -((a - b).abs() / a.abs().max(b.abs()).max(f64::MIN_POSITIVE)).min(1.0) as f32,
    },
];

/// A column's values, read once for all the pairs that they are in.
pub struct Profiles {
    values: Values,
    pub weight: f32,
    /// From 0 to 1: how well it tells rows apart.
    distinctness: f32,
}

enum Values {
    Texts(&'static [Measure<Text>], [Vec<Option<Text>>; 2]),
    Quantities(&'static [Measure<f64>], [Vec<Vec<f64>>; 2]),
}

impl Profiles {
    pub fn new(column: &Column) -> Self {
        let texts = |measures| {
            let mut sides: [Vec<_>; 2] = column
                .sides
                .each_ref()
                .map(|side| side.par_iter().map(|row| Text::new(column.kind, row)).collect());
            Text::weigh(&mut sides.iter_mut().flatten().flatten().collect::<Vec<_>>());
            Values::Texts(measures, sides)
        };
        let quantities = |measures| {
            let read_row = |row: &Vec<String>| {
                row.iter().filter_map(|value| column.kind.quantity(value)).take(MOST_PARTS).collect()
            };
            Values::Quantities(
                measures,
                column.sides.each_ref().map(|side| side.iter().map(read_row).collect()),
            )
        };
        let values = match column.kind {
            Kind::Text | Kind::Title => texts(TEXT),
            Kind::Name => texts(NAME),
            Kind::Identifier => texts(IDENTIFIER),
            Kind::Year => quantities(YEAR),
            Kind::Number => quantities(NUMBER),
        };
        let distinctness = column.sides.iter().map(|side| distinctness(side)).fold(1.0, f32::min);
        Self { values, weight: column.weight, distinctness }
    }

    /// What each measure is worth before any learning.
    pub fn worths(&self) -> Vec<f32> {
        match &self.values {
            Values::Texts(measures, _) => {
                measures.iter().map(|measure| measure.worth * self.distinctness).collect()
            }
            Values::Quantities(measures, _) => measures.iter().map(|measure| measure.worth).collect(),
        }
    }

    /// Writes the measures of a pair, or says that a value is missing.
    pub fn measure(&self, [left, right]: Pair, out: &mut [f32]) -> bool {
        match &self.values {
            Values::Texts(measures, sides) => {
                let (Some(a), Some(b)) = (&sides[0][left], &sides[1][right]) else { return false };
                out.iter_mut().zip(*measures).for_each(|(out, measure)| *out = (measure.of)(a, b));
            }
            Values::Quantities(measures, sides) => {
                let pairs = sides[0][left].iter().flat_map(|a| sides[1][right].iter().map(move |b| (a, b)));
                let closest = pairs.min_by(|x, y| (x.0 - x.1).abs().total_cmp(&(y.0 - y.1).abs()));
                let Some((a, b)) = closest else { return false };
                out.iter_mut().zip(*measures).for_each(|(out, measure)| *out = (measure.of)(a, b));
            }
        }
        true
    }
}

/// The information in a value, as a share of what would name one row.
fn distinctness(rows: &[Vec<String>]) -> f32 {
    let filled = rows.iter().filter(|row| !row.is_empty());
    let distinct: FxHashSet<_> = filled.clone().collect();
    (distinct.len() as f32 + 1.0).ln() / (filled.count().max(1) as f32 + 1.0).ln()
}
