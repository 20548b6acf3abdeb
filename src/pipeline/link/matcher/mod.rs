//! Two tables of strings in, scored pairs out, with no labelled pairs. It knows no RDF.
//!
//! `index` finds each row's likeliest partners, `column` measures how their values agree, `model`
//! learns what each measure is worth, and `rivalry` lets the pairs compete for their rows.

mod bag;
mod column;
mod crowding;
mod evidence;
mod index;
mod kind;
mod model;
mod rivalry;
mod text;
mod words;

use rayon::prelude::*;

use self::column::Profiles;
use self::evidence::Evidence;
pub use self::kind::Kind;

/// One comparison: the values that each row of the two tables has for it.
pub struct Column {
    pub kind: Kind,
    /// Multiplies what a disagreement costs.
    pub weight: f32,
    pub sides: [Vec<Vec<String>>; 2],
}

impl Column {
    /// The years in the brackets of titles, as a column of their own, if both sides have some.
    fn bracketed_years(&self) -> Option<Self> {
        (self.kind == Kind::Title).then_some(())?;
        let years = |row: &Vec<String>| row.iter().filter_map(|title| words::bracketed_year(title)).collect();
        let sides: [Vec<Vec<String>>; 2] = self.sides.each_ref().map(|side| side.iter().map(years).collect());
        let has_some = sides.iter().all(|side| side.iter().any(|row| !row.is_empty()));
        has_some.then_some(Self { kind: Kind::Year, weight: self.weight, sides })
    }
}

/// A row of the left table and a row of the right one.
pub type Pair = [usize; 2];

/// A pair that was worth comparing.
pub struct Scored {
    pub pair: Pair,
    /// The chance that the two are the same thing.
    pub score: f64,
}

/// Scores the likely pairs among those that are allowed. With `one_to_one`, a row's scores sum to at most 1.
pub fn score(
    columns: &[Column],
    one_to_one: bool,
    is_allowed: &(dyn Fn(Pair) -> bool + Sync),
) -> Vec<Scored> {
    let Some(first) = columns.first() else { return Vec::new() };
    let sizes = [first.sides[0].len(), first.sides[1].len()];
    let has_years = columns.iter().any(|column| column.kind == Kind::Year);
    let years: Vec<Column> =
        columns.iter().filter(|_| !has_years).filter_map(Column::bracketed_years).collect();
    let (pairs, profiles): (Vec<Pair>, Vec<Profiles>) = rayon::join(
        || index::candidates(columns, sizes, is_allowed),
        || columns.par_iter().chain(&years).map(Profiles::new).collect(),
    );
    let scores = model::learn(Evidence::gather(&profiles, &pairs), &pairs, sizes, one_to_one);
    pairs.into_iter().zip(scores).map(|(pair, score)| Scored { pair, score }).collect()
}
