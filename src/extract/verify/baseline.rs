//! The sum of the accepted pages, against which a changed page is judged.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::thresholds::SMALL_BASELINE;
use super::{Listing, Profile};
use crate::extract::mapping::Mapping;
use crate::extract::wrapper::Place;

/// What is usual on a site. Only accepted pages go into it.
#[derive(Default)]
pub struct Baseline<'a> {
    pub total: Profile,
    pages: Vec<(&'a Profile, &'a Listing)>,
    keys: OnceLock<FxHashSet<u32>>,
}

impl<'a> Baseline<'a> {
    pub fn new(pages: impl Iterator<Item = (&'a Profile, &'a Listing)>) -> Self {
        let mut baseline = Self { pages: pages.collect(), ..Self::default() };
        baseline.pages.iter().for_each(|(profile, _)| baseline.total.add(profile));
        baseline
    }

    /// How many records, or for an outermost entity how many pages, could have a value at this place.
    pub(super) fn holders(&self, mapping: &Mapping, place: Place) -> usize {
        match place {
            Place::Each(id) if mapping.entities[id].parent.is_none() => {
                self.pages.iter().map(|(profile, _)| profile.coverage(mapping, place).0).sum()
            }
            _ => self.total.coverage(mapping, place).1,
        }
    }

    /// The share of pages with no proper ending. A small site is no guide.
    pub(super) fn unterminated(&self) -> f64 {
        let open = self.pages.iter().filter(|(_, listing)| !listing.is_terminated).count();
        if self.pages.len() < SMALL_BASELINE as usize { 1.0 } else { open as f64 / self.pages.len() as f64 }
    }

    /// Whether some page had the record with this key.
    pub(super) fn knows(&self, key: u32) -> bool {
        self.keys
            .get_or_init(|| self.pages.iter().flat_map(|(_, listing)| listing.keys()).collect())
            .contains(&key)
    }
}
