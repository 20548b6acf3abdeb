//! Records lack a field or an entity that they used to have. One may have sold out, but not all at once.

use crate::extract::mapping::FieldId;
use crate::extract::verify::comparison::{Comparison, share};
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::profile::MAGNITUDES;
use crate::extract::verify::thresholds::{COMMON, NEVER, NEW_RECORD_GAPS, RARE, UNUSUAL};
use crate::extract::verify::{Code, Evidence, Profile};
use crate::extract::wrapper::Place;

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    let (mapping, site) = (pages.mapping, &pages.baseline.total);
    let is_same_page = pages.old.is_some_and(|old| old.hashes.0 == pages.new.hashes.0);
    let is_renamed = pages.columns.iter().any(|column| {
        mapping.fields[column.stated].is_name() && column.old.len() == 1 && !column.lost.is_empty()
    });
    let fields = (0..mapping.fields.len())
        .filter(|&field| mapping.fields[field].is_written && !is_second_price(pages, field));
    let entities = (0..mapping.entities.len())
        .filter(|&entity| mapping.entities[entity].applies_to(&pages.page.address));
    for place in fields.map(Place::Field).chain(entities.map(Place::Each)) {
        let gaps = |profile: &Profile| 1.0 - share(profile.coverage(mapping, place));
        let (with, records) = pages.new.profile.coverage(mapping, place);
        let is_outermost = matches!(place, Place::Each(entity) if mapping.entities[entity].parent.is_none());
        let (honest, usual) = match pages.old {
            // The site did not change, or the page is no longer about the same thing, as an error page is not.
            Some(old) if with == 0 && (is_same_page || is_renamed) => {
                (NEVER, gaps(old.profile).max(gaps(site)))
            }
            Some(old) => (UNUSUAL, gaps(old.profile).max(gaps(site))),
            None if is_outermost => continue,
            None if matches!(place, Place::Field(field) if mapping.fields[field].is_name()) => {
                (RARE, NEW_RECORD_GAPS * gaps(site))
            }
            None => (COMMON, NEW_RECORD_GAPS * gaps(site)),
        };
        let tally = Tally::new(records.saturating_sub(with), records, honest).usually(usual.min(1.0));
        evidence
            .add(Code::FieldMissing, Some(place), tally, || "matches nothing where it used to".to_owned());
    }
}

/// An old price or a sale price goes when the sale ends. The record then still has a price like it.
fn is_second_price(pages: &Comparison, field: FieldId) -> bool {
    let (mapping, site) = (pages.mapping, &pages.baseline.total);
    let kind = |profile: &Profile, field| {
        let histogram = profile.histogram(mapping, field);
        histogram.unit().zip(histogram.mode(|feature| MAGNITUDES.contains(&feature)))
    };
    let is_like = |other: FieldId| {
        let alike = kind(site, field).zip(kind(pages.new.profile, other));
        other != field && alike.is_some_and(|(own, other)| own.0 == other.0 && own.1.abs_diff(other.1) <= 1)
    };
    site.is_crossed_out(mapping, field)
        || mapping.entities[mapping.fields[field].entity].fields.iter().copied().any(is_like)
}
