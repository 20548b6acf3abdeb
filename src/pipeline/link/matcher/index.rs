//! Finds each row's likeliest partners through its rarest tokens, at a fixed cost for each row.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bag::{self, Bag};
use super::words::{self, Token};
use super::{Column, Kind, Pair};

/// How many entries of the index one row may visit.
const BUDGET: usize = 600;
/// How many of the rows met there are compared on all their tokens.
const SHORTLIST: usize = 16;
/// How many of those become candidates.
const KEPT: usize = 5;
/// A value with more words is found by its words alone.
const SHORT_VALUE: usize = 16;

/// The candidates of the rows of both tables, in order.
pub fn candidates(
    columns: &[Column],
    sizes: [usize; 2],
    is_allowed: &(dyn Fn(Pair) -> bool + Sync),
) -> Vec<Pair> {
    let mut bags: [Vec<Bag>; 2] =
        [0, 1].map(|side| (0..sizes[side]).into_par_iter().map(|row| keys(columns, side, row)).collect());
    bag::weigh(bags.iter_mut().flatten());
    let mut pairs = Vec::new();
    for side in [0, 1] {
        let index = Index::new(&bags[1 - side]);
        let found = bags[side].par_iter().enumerate().map_init(
            || vec![0.0; sizes[1 - side]],
            |sums, (row, bag)| {
                let pair = move |other| if side == 0 { [row, other] } else { [other, row] };
                index.nearest(bag, sums, |other| is_allowed(pair(other))).into_iter().map(pair)
            },
        );
        pairs.par_extend(found.flatten_iter());
    }
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs
}

/// Columns share their tokens, because one site's title holds what another puts in its description.
fn keys(columns: &[Column], side: usize, row: usize) -> Bag {
    let mut keys = Vec::new();
    for column in columns {
        for value in &column.sides[side][row] {
            if let Some(quantity) = column.kind.quantity(value) {
                keys.push(words::token(&quantity.to_string()));
                continue;
            }
            let words = words::words(value);
            keys.extend(words.iter().map(|word| words::token(word)));
            if column.kind == Kind::Identifier {
                keys.push(words::token(&words.concat()));
            }
            if words.len() <= SHORT_VALUE {
                // Two common words are rare together, and may be one word on the other side.
                keys.extend(words.windows(2).map(|two| words::token(&two.concat())));
                keys.extend(words.iter().flat_map(|word| words::triples(word)));
            }
        }
    }
    Bag::new(keys)
}

struct Index<'a> {
    bags: &'a [Bag],
    norms: Vec<f32>,
    rows: FxHashMap<Token, Vec<u32>>,
}

impl<'a> Index<'a> {
    fn new(bags: &'a [Bag]) -> Self {
        let mut rows: FxHashMap<Token, Vec<u32>> = FxHashMap::default();
        for (row, bag) in (0..).zip(bags) {
            bag.items.iter().for_each(|(token, _)| rows.entry(*token).or_default().push(row));
        }
        Self { bags, norms: bags.iter().map(Bag::norm).collect(), rows }
    }

    /// `sums` has a zero for each row, and is left so.
    fn nearest(&self, bag: &Bag, sums: &mut [f32], is_allowed: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut lists: Vec<(&Vec<u32>, f32)> =
            bag.items.iter().filter_map(|(token, weight)| Some((self.rows.get(token)?, *weight))).collect();
        lists.sort_by_key(|(rows, _)| rows.len());
        let entries = lists
            .iter()
            .flat_map(|(rows, weight)| rows.iter().map(move |row| (*row as usize, weight * weight)));
        let mut best = Vec::with_capacity(BUDGET);
        for (row, weight) in entries.take(BUDGET) {
            if sums[row] == 0.0 {
                best.push((row, 0.0));
            }
            sums[row] += weight;
        }
        best.iter_mut()
            .for_each(|(row, likeness)| *likeness = std::mem::take(&mut sums[*row]) / self.norms[*row]);
        keep_best(&mut best, SHORTLIST);
        best.retain(|(row, _)| is_allowed(*row));
        best.iter_mut().for_each(|(row, likeness)| *likeness = bag.cosine(&self.bags[*row]));
        keep_best(&mut best, KEPT);
        best.into_iter().map(|(row, _)| row).collect()
    }
}

fn keep_best(rows: &mut Vec<(usize, f32)>, count: usize) {
    if rows.len() > count {
        rows.select_nth_unstable_by(count, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        rows.truncate(count);
    }
}
