//! A field's numbers are in another unit or currency than on the site, or have lost their unit and changed.

use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::profile::{Feature, UNITS};
use crate::extract::verify::thresholds::{FOREIGN_SHARE, NEVER, RARE};
use crate::extract::verify::{Code, Evidence};
use crate::extract::wrapper::Place;

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    for (field, _, usual) in pages.histograms() {
        let measures = [&pages.baseline.total, pages.new.profile].map(|it| it.measure(pages.mapping, field));
        let is_bare = usual.unit().is_none();
        let is_foreign = |unit: Feature| UNITS.contains(&unit) && (unit == UNITS.start) != is_bare;
        let is_rare =
            f64::from(usual.sum(is_foreign)) < FOREIGN_SHARE * f64::from(usual.sum(|it| UNITS.contains(&it)));
        // A sign that moves into or out of the text changes no meaning, if the numbers stay.
        let numbers_stay = pages.column(field).is_some_and(|it| it.changes().count() * 2 < it.pairs.len());
        let (tally, message) = match measures {
            [Some(old), Some(new)] if !old.agrees_with(new) => {
                (Tally::new(1, 1, NEVER), format!("was in {old}, and is now in {new}"))
            }
            _ if !is_rare || numbers_stay => continue,
            _ if is_bare => {
                (pages.frequency(field, RARE, is_foreign), "had no unit, and now has one".to_owned())
            }
            _ => (pages.frequency(field, RARE, is_foreign), "had a unit, and now has none".to_owned()),
        };
        evidence.add(Code::UnitChanged, Some(Place::Field(field)), tally, || message);
    }
}
