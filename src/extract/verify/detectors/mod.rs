//! The detectors, one in each file. Each counts the records that show one symptom, and knows nothing of the others.
//!
//! To add one, give it a [`Code`](super::Code), list it in [`examine`], and measure it with `benches/year.py`.

mod collapse;
mod cut;
mod emptied;
mod empty;
mod extra;
mod links;
mod missing;
mod outlier;
pub mod placeholder;
mod shift;
mod stray;
mod swap;
mod transposed;
mod unit;
mod unread;
mod unreadable;
mod wrapped;

use std::cell::LazyCell;

use itertools::Itertools;

use super::comparison::{Column, Comparison};
use super::{Baseline, Evidence, Group, Version};
use crate::extract::mapping::Mapping;
use crate::extract::source::Page;
use crate::extract::wrapper::indexed::IndexedPage;
use crate::extract::wrapper::{ParsedPage, Place};

/// The whole tree of the new page. It is parsed only if a detector asks, which for most honest changes none does.
type Tree<'t, 'p> = &'t dyn std::ops::Deref<Target = Option<IndexedPage<'p>>>;

/// Compares a page with its last accepted version, if it has one, and with the site.
pub fn examine(
    mapping: &Mapping,
    page: &Page,
    baseline: &Baseline,
    old: Option<Version>,
    new: Version,
) -> Evidence {
    let groups = Group::all(mapping);
    let rows = groups
        .iter()
        .map(|group| [old.map_or(&[][..], |old| old.facts), new.facts].map(|facts| group.rows(facts)));
    let rows = rows.collect_vec();
    let columns =
        groups.iter().zip(&rows).flat_map(|(group, [old, new])| Column::all(group, old, new)).collect();
    let pages = Comparison { mapping, page, baseline, old, new, columns };

    let mut evidence = Evidence::default();
    evidence.is_new = old.is_none();
    let changed = pages.columns.iter().filter(|column| !column.gained.is_empty());
    evidence.changed = changed.flat_map(|column| [column.field, column.stated]).map(Place::Field).collect();
    for detect in [
        empty::detect,
        cut::detect,
        missing::detect,
        emptied::detect,
        unreadable::detect,
        swap::detect,
        shift::detect,
        transposed::detect,
        placeholder::detect,
        unit::detect,
        outlier::detect,
        extra::detect,
        collapse::detect,
        wrapped::detect,
    ] {
        detect(&pages, &mut evidence);
    }
    let parsed = LazyCell::new(|| ParsedPage::new(mapping, page).ok());
    let tree = LazyCell::new(|| parsed.as_ref().map(|parsed| IndexedPage::new(parsed.evaluator())));
    unread::detect(&pages, &tree, &mut evidence);
    stray::detect(&pages, &tree, &mut evidence);
    links::detect(&pages, &tree, &mut evidence);

    let is_edited = old.is_some_and(|old| old.hashes.1 != new.hashes.1);
    evidence.retain(|code| code.is_on(mapping.checks, is_edited));
    evidence
}
