//! Two versions of a page side by side, as the detectors see them: records are paired, and each field is a column.

use itertools::{Either, Itertools};
use oxigraph::model::Triple;
use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::Tally;
use super::profile::{ANY_VALUE, Feature, Histogram, SEVERAL};
use super::thresholds::CHANCE_BYTES;
use super::{Baseline, Group, Listing, Profile, Row};
use crate::extract::mapping::{FieldId, Mapping};
use crate::extract::source::{Link, Page};

/// One version of a page.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    /// The hashes of the page and of the mapping that read it.
    pub hashes: (&'a str, &'a str),
    pub profile: &'a Profile,
    pub listing: &'a Listing,
    pub links: &'a [Link],
    /// Of a long file of rows, a sample is enough. Both versions must then have the same subjects.
    pub facts: &'a [Triple],
}

pub struct Comparison<'a> {
    pub mapping: &'a Mapping,
    pub page: &'a Page,
    pub baseline: &'a Baseline<'a>,
    /// None for a new page.
    pub old: Option<Version<'a>>,
    pub new: Version<'a>,
    pub columns: Vec<Column<'a>>,
}

/// The old and new values of one field.
pub struct Column<'a> {
    /// The field that is picked from the page, and the field that states its values.
    pub field: FieldId,
    pub stated: FieldId,
    /// The entity whose records these are. Its columns have their pairs in the same order.
    pub group: usize,
    pub old: Vec<&'a str>,
    pub new: Vec<&'a str>,
    /// The old and new values of each record that is in both versions.
    pub pairs: Vec<(&'a [String], &'a [String])>,
    /// The different values that only the old version has, and that only the new one has.
    pub lost: Vec<&'a str>,
    pub gained: Vec<&'a str>,
}

impl<'a> Column<'a> {
    pub fn all(group: &Group<'_>, old: &'a [Row], new: &'a [Row]) -> Vec<Self> {
        let pairs = pair(old, new, group.id());
        let cell = |row: &'a Row, field| row.get(&field).map_or(&[][..], Vec::as_slice);
        let values = |rows: &'a [Row], field| {
            rows.iter().flat_map(|row| cell(row, field)).map(String::as_str).collect_vec()
        };
        let without = |values: &[&'a str], others: &[&'a str]| {
            let others: FxHashSet<_> = others.iter().collect();
            values.iter().filter(|value| !others.contains(value)).unique().copied().collect()
        };
        let column = |(field, stated)| {
            let (old, new) = (values(old, field), values(new, field));
            let pairs = pairs.iter().map(|&(old, new)| (cell(old, field), cell(new, field))).collect();
            Self {
                field,
                stated,
                group: group.entity,
                lost: without(&old, &new),
                gained: without(&new, &old),
                old,
                new,
                pairs,
            }
        };
        group.properties().map(column).collect()
    }

    /// The old and new value of each record whose only value has changed.
    pub fn changes(&self) -> impl Iterator<Item = (&'a str, &'a str)> + Clone {
        self.pairs.iter().filter_map(|pair| match *pair {
            ([old], [new]) if old != new => Some((old.as_str(), new.as_str())),
            _ => None,
        })
    }
}

/// Pairs each new record with the old one that has its id, or else with the one that shares most unique values.
fn pair<'a>(old: &'a [Row], new: &'a [Row], id: Option<FieldId>) -> Vec<(&'a Row, &'a Row)> {
    if let ([old], [new], None) = (old, new, id) {
        return vec![(old, new)];
    }
    let mut by_id: FxHashMap<_, _> = old.iter().filter_map(|row| Some((row.get(&id?)?, row))).collect();
    let (mut pairs, unpaired): (Vec<_>, Vec<_>) = new.iter().partition_map(|row| {
        id.and_then(|id| by_id.remove(row.get(&id)?))
            .map_or(Either::Right(row), |old| Either::Left((old, row)))
    });
    // An id may be made from a field that has broken. A short number is unique only by chance.
    let values =
        |row: &'a Row| row.values().flatten().filter(|value| value.len() >= CHANCE_BYTES.start).unique();
    let rest =
        old.iter().filter(|row| id.is_none_or(|id| row.get(&id).is_some_and(|id| by_id.contains_key(id))));
    let owners = rest.flat_map(|row| values(row).map(move |value| (value, row))).into_group_map();
    for row in unpaired {
        let shared = values(row).filter_map(|value| owners.get(value)?.iter().exactly_one().ok().copied());
        let best = shared.counts().into_iter().max_by_key(|&(old, count)| (count, old));
        pairs.extend(best.filter(|&(_, count)| id.is_none() || count > 1).map(|(old, _)| (old, row)));
    }
    pairs
}

impl Comparison<'_> {
    /// The fields that have values on the new page, each with its histogram there and in the baseline.
    pub fn histograms(&self) -> impl Iterator<Item = (FieldId, &Histogram, &Histogram)> {
        let histograms = |field| {
            (
                field,
                self.new.profile.histogram(self.mapping, field),
                self.baseline.total.histogram(self.mapping, field),
            )
        };
        (0..self.mapping.fields.len())
            .map(histograms)
            .filter(|(_, new, usual)| new.of(ANY_VALUE).min(usual.of(ANY_VALUE)) > 0)
    }

    /// Counts the field's values with a symptom. What the site or this page had before is usual.
    pub fn frequency(&self, field: FieldId, honest: f64, is_symptom: impl Fn(Feature) -> bool) -> Tally {
        let counts = |profile: &Profile| {
            let histogram = profile.histogram(self.mapping, field);
            let whole = if is_symptom(SEVERAL) { histogram.records } else { histogram.of(ANY_VALUE) };
            (histogram.sum(&is_symptom) as usize, whole as usize)
        };
        let (hits, values) = counts(self.new.profile);
        let before = self.old.iter().map(|old| old.profile).chain([&self.baseline.total]);
        Tally::new(hits, values, honest)
            .usually(before.map(|profile| share(counts(profile))).fold(0.0, f64::max))
    }

    /// The column that a field is picked for, or stated by.
    pub fn column(&self, field: FieldId) -> Option<&Column<'_>> {
        self.columns.iter().find(|column| column.field == field || column.stated == field)
    }
}

pub fn share((part, whole): (usize, usize)) -> f64 {
    part as f64 / whole.max(part).max(1) as f64
}
