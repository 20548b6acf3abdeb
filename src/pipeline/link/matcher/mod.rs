//! Unsupervised record linkage: two tables of strings in, scored pairs out. It knows nothing of RDF.
//!
//! 1. `blocking` finds candidate pairs with an inverted index over TF-IDF vectors.
//! 2. `comparator` gives each candidate pair a comparison vector of similarities.
//! 3. `em` fits a `logistic` model to those vectors by expectation-maximisation (EM). It uses `hubness`
//!    correction, and belief propagation for the one-to-one `assignment`.

mod assignment;
mod blocking;
mod comparator;
mod em;
mod hubness;
mod logistic;
mod text;
mod tfidf;
mod value_kind;
mod words;

use rayon::prelude::*;

use self::comparator::PreparedColumn;
use self::logistic::LogisticModel;
pub use self::value_kind::ValueKind;

/// One comparison: the values that each row of the two tables has for it.
pub struct Column {
    pub kind: ValueKind,
    /// Multiplies the cost of a disagreement.
    pub weight: f32,
    pub sides: [Vec<Vec<String>>; 2],
}

impl Column {
    /// The years in the brackets of titles, as a column of their own, if both sides have some.
    fn bracketed_years(&self) -> Option<Self> {
        (self.kind == ValueKind::Title).then_some(())?;
        let years = |row: &Vec<String>| row.iter().filter_map(|title| words::bracketed_year(title)).collect();
        let sides: [Vec<Vec<String>>; 2] = self.sides.each_ref().map(|side| side.iter().map(years).collect());
        let has_some = sides.iter().all(|side| side.iter().any(|row| !row.is_empty()));
        has_some.then_some(Self { kind: ValueKind::Year, weight: self.weight, sides })
    }
}

/// A row of the left table and a row of the right one.
pub type Pair = [usize; 2];

/// A candidate pair with its score.
pub struct Scored {
    pub pair: Pair,
    /// The probability that the pair is a match.
    pub score: f64,
}

/// Scores the allowed candidate pairs. With `one_to_one`, the scores of a row sum to at most 1.
pub fn score(
    columns: &[Column],
    one_to_one: bool,
    is_allowed: &(dyn Fn(Pair) -> bool + Sync),
) -> Vec<Scored> {
    let Some(first) = columns.first() else { return Vec::new() };
    let sizes = [first.sides[0].len(), first.sides[1].len()];
    let has_years = columns.iter().any(|column| column.kind == ValueKind::Year);
    let years: Vec<Column> =
        columns.iter().filter(|_| !has_years).filter_map(Column::bracketed_years).collect();
    let (pairs, prepared): (Vec<Pair>, Vec<PreparedColumn>) = rayon::join(
        || blocking::candidate_pairs(columns, sizes, is_allowed),
        || columns.par_iter().chain(&years).map(PreparedColumn::new).collect(),
    );
    let scores = em::fit_and_score(LogisticModel::new(&prepared, &pairs), &pairs, sizes, one_to_one);
    pairs.into_iter().zip(scores).map(|(pair, score)| Scored { pair, score }).collect()
}
