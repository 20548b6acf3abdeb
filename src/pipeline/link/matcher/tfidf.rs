//! Sparse TF-IDF vectors, with a binary term frequency.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::words::Token;

/// Distinct tokens in order, with their weights.
#[derive(Default)]
pub struct TfIdf {
    pub items: Vec<(Token, f32)>,
    squared_norm: f32,
}

impl TfIdf {
    /// Every token has weight 1 until [`apply_idf`] is called.
    pub fn new(tokens: impl IntoIterator<Item = Token>) -> Self {
        let mut items: Vec<_> = tokens.into_iter().map(|token| (token, 1.0)).collect();
        items.sort_unstable_by_key(|item| item.0);
        items.dedup_by_key(|item| item.0);
        Self { squared_norm: items.len() as f32, items }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn norm(&self) -> f32 {
        self.squared_norm.sqrt().max(f32::EPSILON)
    }

    pub fn dot(&self, other: &Self) -> f32 {
        let (mut left, mut right, mut sum) = (0, 0, 0.0);
        while let (Some(a), Some(b)) = (self.items.get(left), other.items.get(right)) {
            let order = a.0.cmp(&b.0);
            sum += if order == Ordering::Equal { a.1 * b.1 } else { 0.0 };
            left += usize::from(order != Ordering::Greater);
            right += usize::from(order != Ordering::Less);
        }
        sum
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        self.dot(other) / (self.norm() * other.norm())
    }

    /// The overlap coefficient: the share of the smaller vector that the other contains.
    pub fn containment(&self, other: &Self) -> f32 {
        self.dot(other) / self.squared_norm.min(other.squared_norm).max(f32::EPSILON)
    }
}

/// Sets each weight to the inverse document frequency of its token, scaled to at most 1.
pub fn apply_idf<'a>(vectors: impl IntoIterator<Item = &'a mut TfIdf>) {
    let vectors: Vec<&mut TfIdf> = vectors.into_iter().collect();
    let mut counts: FxHashMap<Token, f32> = FxHashMap::default();
    for (token, _) in vectors.iter().flat_map(|vector| &vector.items) {
        *counts.entry(*token).or_default() += 1.0;
    }
    // A token of a true match occurs twice, so one that occurs once counts as no rarer.
    let idf = |count: f32| (1.0 + vectors.len() as f32 / count.max(2.0)).ln();
    counts.values_mut().for_each(|count| *count = idf(*count) / idf(2.0));
    for vector in vectors {
        vector.items.iter_mut().for_each(|(token, weight)| *weight = counts[token]);
        vector.squared_norm = vector.items.iter().map(|(_, weight)| weight * weight).sum();
    }
}
