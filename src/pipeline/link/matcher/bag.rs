//! Sets of tokens, each weighted by how rare it is.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::words::Token;

/// Distinct tokens in order, with their weights.
#[derive(Default)]
pub struct Bag {
    pub items: Vec<(Token, f32)>,
    /// The sum of the squared weights.
    mass: f32,
}

impl Bag {
    /// All tokens weigh the same until [`weigh`] has seen them.
    pub fn new(tokens: impl IntoIterator<Item = Token>) -> Self {
        let mut items: Vec<_> = tokens.into_iter().map(|token| (token, 1.0)).collect();
        items.sort_unstable_by_key(|item| item.0);
        items.dedup_by_key(|item| item.0);
        Self { mass: items.len() as f32, items }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn norm(&self) -> f32 {
        self.mass.sqrt().max(f32::EPSILON)
    }

    /// The squared weights of the tokens that both have.
    pub fn shared(&self, other: &Self) -> f32 {
        let (mut here, mut there, mut sum) = (0, 0, 0.0);
        while let (Some(a), Some(b)) = (self.items.get(here), other.items.get(there)) {
            let order = a.0.cmp(&b.0);
            sum += if order == Ordering::Equal { a.1 * b.1 } else { 0.0 };
            here += usize::from(order != Ordering::Greater);
            there += usize::from(order != Ordering::Less);
        }
        sum
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        self.shared(other) / (self.norm() * other.norm())
    }

    /// How much of the lighter one the other holds.
    pub fn containment(&self, other: &Self) -> f32 {
        self.shared(other) / self.mass.min(other.mass).max(f32::EPSILON)
    }
}

/// Weighs each token from 0 to 1, by how few of the bags hold it.
pub fn weigh<'a>(bags: impl IntoIterator<Item = &'a mut Bag>) {
    let bags: Vec<&mut Bag> = bags.into_iter().collect();
    let mut counts: FxHashMap<Token, f32> = FxHashMap::default();
    for (token, _) in bags.iter().flat_map(|bag| &bag.items) {
        *counts.entry(*token).or_default() += 1.0;
    }
    // A token that a true pair shares is seen twice, so being seen once is no rarer.
    let rarity = |count: f32| (1.0 + bags.len() as f32 / count.max(2.0)).ln();
    counts.values_mut().for_each(|count| *count = rarity(*count) / rarity(2.0));
    for bag in bags {
        bag.items.iter_mut().for_each(|(token, weight)| *weight = counts[token]);
        bag.mass = bag.items.iter().map(|(_, weight)| weight * weight).sum();
    }
}
