//! A value or a row is there, but can no longer be read. That is no evidence that its facts are gone.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::profile::UNREADABLE;
use crate::extract::verify::thresholds::{NEVER, POSSIBLE};
use crate::extract::verify::{Code, Evidence};
use crate::extract::wrapper::Place;

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    let (mapping, new) = (pages.mapping, pages.new.listing);
    let message = || "has values that cannot be read".to_owned();
    for (field, usual) in
        (0..mapping.fields.len()).map(|field| (field, pages.baseline.total.histogram(mapping, field)))
    {
        if usual.records > 0 && !mapping.fields[field].required {
            let tally = pages.frequency(field, POSSIBLE, |feature| feature == UNREADABLE);
            evidence.add(Code::ValueUnreadable, Some(Place::Field(field)), tally, message);
        }
    }
    let in_known_records =
        new.unreadable.iter().filter(|(key, _)| pages.baseline.knows(*key)).counts_by(|(_, field)| *field);
    for (field, count) in in_known_records {
        // The record may have moved here from another page, where its value was unreadable too.
        if count > pages.baseline.total.histogram(mapping, field).of(UNREADABLE) as usize {
            let (code, message) = match mapping.fields[field].required {
                true => (Code::RequiredMissing, "is required, and a record has lost it"),
                false => (Code::ValueUnreadable, "has a value that can no longer be read"),
            };
            let records = pages.new.profile.coverage(mapping, Place::Field(field)).1;
            let tally = Tally::new(count, records, NEVER / records.max(1) as f64);
            evidence.add(code, Some(Place::Field(field)), tally, || message.to_owned());
        }
    }
    if let Some(old) = pages.old.filter(|old| new.skipped > old.listing.skipped) {
        let keys: FxHashSet<u32> = new.keys().collect();
        let lost = old.listing.keys().filter(|key| !keys.contains(key)).count();
        let lost = lost.max(old.profile.records.saturating_sub(pages.new.profile.records));
        let message = || {
            format!("rows that cannot be read: {}; old records that they would delete: {lost}", new.skipped)
        };
        evidence.add(Code::ValueUnreadable, None, Tally::new(lost.min(1), 1, NEVER), message);
    }
}
