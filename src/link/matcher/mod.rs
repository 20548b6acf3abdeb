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
    let (pairs, profiles): (Vec<Pair>, Vec<Profiles>) = rayon::join(
        || index::candidates(columns, sizes, is_allowed),
        || columns.par_iter().map(Profiles::new).collect(),
    );
    let scores = model::learn(Evidence::gather(&profiles, &pairs), &pairs, sizes, one_to_one);
    pairs.into_iter().zip(scores).map(|(pair, score)| Scored { pair, score }).collect()
}
