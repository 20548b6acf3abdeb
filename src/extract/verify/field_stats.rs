//! One field's values on a page or a site, in a few bytes, and what is odd about new ones.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::TextClass;
use crate::extract::wrapper::Text;
use crate::extract::wrapper::notation::Notation;

/// So many values of a field must have been seen before one that is unlike them all is suspect.
const EVIDENCE: u32 = 8;
/// So many records must a page have before a field that half of them lack is suspect.
const RECORDS: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct FieldStats {
    /// The records that have the field.
    pub records: u32,
    /// A value that a record repeats at once counts once.
    values: u32,
    /// A bit for each [`TextClass`].
    kinds: u8,
    /// The least and the greatest size, as [`TextClass::measure`] gives it.
    sizes: [u8; 2],
    pub notation: Notation,
}

/// A store holds one for each field of each page, so it goes without names.
#[derive(Serialize, Deserialize)]
struct Stored(u32, u32, u8, u8, u8, #[serde(default)] Notation);

impl From<Stored> for FieldStats {
    fn from(Stored(records, values, kinds, least, most, notation): Stored) -> Self {
        Self { records, values, kinds, sizes: [least, most], notation }
    }
}

impl From<FieldStats> for Stored {
    fn from(FieldStats { records, values, kinds, sizes, notation }: FieldStats) -> Self {
        Self(records, values, kinds, sizes[0], sizes[1], notation)
    }
}

impl FieldStats {
    /// Counts a record with these values.
    pub fn count(&mut self, values: &[Text]) {
        self.records = self.records.saturating_add(1);
        for value in values.iter().dedup_by(|one, other| one.text == other.text) {
            let (kind, size) = TextClass::measure(value);
            self.add(Self {
                records: 0,
                values: 1,
                kinds: kind.bit(),
                sizes: [size; 2],
                notation: value.notation,
            });
        }
    }

    pub fn add(&mut self, other: Self) {
        self.sizes = match (self.values, other.values) {
            (0, _) => other.sizes,
            (_, 0) => self.sizes,
            _ => [self.sizes[0].min(other.sizes[0]), self.sizes[1].max(other.sizes[1])],
        };
        self.records = self.records.saturating_add(other.records);
        self.values = self.values.saturating_add(other.values);
        self.kinds |= other.kinds;
        self.notation = self.notation.with(other.notation);
    }

    /// How a page's values are all unlike the site's.
    pub fn outliers(self, usual: Self, is_numeric: bool) -> Option<String> {
        let kinds = |figures: Self| {
            TextClass::ALL
                .into_iter()
                .filter(|kind| figures.kinds & kind.bit() != 0)
                .map(TextClass::plural)
                .join(" or ")
        };
        let (gap, more, less) = if is_numeric { (2, "larger", "smaller") } else { (3, "longer", "shorter") };
        // A price where there was none is not drift.
        let was_free = usual.kinds & TextClass::Free.bit() != 0;
        let expected = usual.kinds | if was_free { TextClass::Number.bit() } else { 0 };
        if usual.values < EVIDENCE || self.values == 0 {
            None
        } else if self.kinds & expected == 0 {
            Some(format!("always gave {}, and now gives {}", kinds(usual), kinds(self)))
        } else if self.sizes[0] >= usual.sizes[1].saturating_add(gap) {
            Some(format!("is now far {more} than it ever was"))
        } else if self.sizes[1].saturating_add(gap) <= usual.sizes[0] {
            Some(format!("is now far {less} than it ever was"))
        } else {
            None
        }
    }

    /// How a page writes a value as the site never did, so that the same figure no longer means the same.
    pub fn unit_change(self, usual: Self) -> Option<String> {
        if usual.values > 0 && self.notation.is_crossed_out() && !usual.notation.is_crossed_out() {
            return Some("now gives a value that is crossed out".to_owned());
        }
        let old = usual.notation.units().exactly_one().ok()?;
        let new = self.notation.units().find(|&unit| unit != old)?;
        Some(format!("was always in {old}, and is now in {new}"))
    }

    /// Says so if records have several values where the site had one. A book may gain an author, but not a price.
    pub fn extra_values(self, usual: Self, is_numeric: bool) -> Option<String> {
        let extra = self.values.saturating_sub(self.records);
        let is_common = self.records as usize >= RECORDS && extra >= self.records;
        (usual.values >= EVIDENCE && usual.values == usual.records && extra > 0 && (is_numeric || is_common))
            .then(|| "always gave one value in a record, and now gives several".to_owned())
    }

    /// Says so if half of a page's records lack a field that all records had.
    pub fn lower_coverage(self, records: usize) -> Option<String> {
        (records >= RECORDS && self.records > 0 && self.records as usize * 2 <= records)
            .then(|| format!("was in every record, and is now in {} of {records}", self.records))
    }
}
