//! Blocking: finds the nearest neighbours of each row in an inverted index, rarest tokens first.
//! The cost per row is bounded, so the total is linear in the number of rows.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::tfidf::{self, TfIdf};
use super::words::{self, Token};
use super::{Column, Pair, ValueKind};

/// How many postings are read for one row.
const MAX_POSTINGS: usize = 600;
/// How many of the rows in those postings are compared by their full cosine similarity.
const SHORTLIST: usize = 16;
const CANDIDATES_PER_ROW: usize = 5;
/// A value with more words is indexed by its words only, without n-grams.
const MAX_NGRAM_WORDS: usize = 16;

/// The candidate pairs of the rows of both tables, sorted.
pub fn candidate_pairs(
    columns: &[Column],
    sizes: [usize; 2],
    is_allowed: &(dyn Fn(Pair) -> bool + Sync),
) -> Vec<Pair> {
    let mut vectors: [Vec<TfIdf>; 2] =
        [0, 1].map(|side| (0..sizes[side]).into_par_iter().map(|row| tokens(columns, side, row)).collect());
    tfidf::apply_idf(vectors.iter_mut().flatten());
    let mut pairs = Vec::new();
    for side in [0, 1] {
        let index = InvertedIndex::new(&vectors[1 - side]);
        let found = vectors[side].par_iter().enumerate().map_init(
            || vec![0.0; sizes[1 - side]],
            |sums, (row, vector)| {
                let pair = move |other| if side == 0 { [row, other] } else { [other, row] };
                index.nearest(vector, sums, |other| is_allowed(pair(other))).into_iter().map(pair)
            },
        );
        pairs.par_extend(found.flatten_iter());
    }
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs
}

/// A row's blocking keys, from all columns: one site's title may hold what another puts in its description.
fn tokens(columns: &[Column], side: usize, row: usize) -> TfIdf {
    let mut keys = Vec::new();
    for column in columns {
        for value in &column.sides[side][row] {
            if let Some(number) = column.kind.numeric(value) {
                keys.push(words::token(&number.to_string()));
                continue;
            }
            let words = words::words(value);
            keys.extend(words.iter().map(|word| words::token(word)));
            if column.kind == ValueKind::Identifier {
                keys.push(words::token(&words.concat()));
            }
            if words.len() <= MAX_NGRAM_WORDS {
                // Two common words are rare together, and may be one word on the other side.
                keys.extend(words.windows(2).map(|two| words::token(&two.concat())));
                keys.extend(words.iter().flat_map(|word| words::trigrams(word)));
            }
        }
    }
    TfIdf::new(keys)
}

struct InvertedIndex<'a> {
    vectors: &'a [TfIdf],
    norms: Vec<f32>,
    postings: FxHashMap<Token, Vec<u32>>,
}

impl<'a> InvertedIndex<'a> {
    fn new(vectors: &'a [TfIdf]) -> Self {
        let mut postings: FxHashMap<Token, Vec<u32>> = FxHashMap::default();
        for (row, vector) in (0..).zip(vectors) {
            vector.items.iter().for_each(|(token, _)| postings.entry(*token).or_default().push(row));
        }
        Self { vectors, norms: vectors.iter().map(TfIdf::norm).collect(), postings }
    }

    /// `sums` is scratch space with one entry per row. It is all zeros before and after the call.
    fn nearest(&self, vector: &TfIdf, sums: &mut [f32], is_allowed: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut lists: Vec<(&Vec<u32>, f32)> = vector
            .items
            .iter()
            .filter_map(|(token, weight)| Some((self.postings.get(token)?, *weight)))
            .collect();
        lists.sort_by_key(|(rows, _)| rows.len());
        let entries = lists
            .iter()
            .flat_map(|(rows, weight)| rows.iter().map(move |row| (*row as usize, weight * weight)));
        let mut best = Vec::with_capacity(MAX_POSTINGS);
        for (row, weight) in entries.take(MAX_POSTINGS) {
            if sums[row] == 0.0 {
                best.push((row, 0.0));
            }
            sums[row] += weight;
        }
        best.iter_mut().for_each(|(row, score)| *score = std::mem::take(&mut sums[*row]) / self.norms[*row]);
        keep_best(&mut best, SHORTLIST);
        best.retain(|(row, _)| is_allowed(*row));
        best.iter_mut().for_each(|(row, score)| *score = vector.cosine(&self.vectors[*row]));
        keep_best(&mut best, CANDIDATES_PER_ROW);
        best.into_iter().map(|(row, _)| row).collect()
    }
}

fn keep_best(rows: &mut Vec<(usize, f32)>, count: usize) {
    if rows.len() > count {
        rows.select_nth_unstable_by(count, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        rows.truncate(count);
    }
}
