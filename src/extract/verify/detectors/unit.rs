//! A number has a unit or a currency that the field hardly ever had, or has lost its unit and changed.

use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::profile::{Feature, UNITS};
use crate::extract::verify::thresholds::{FOREIGN_SHARE, NEVER, RARE};
use crate::extract::verify::{Code, Evidence};
use crate::extract::wrapper::Place;
use crate::extract::wrapper::notation::Notation;

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    let is_unit = |feature: Feature| UNITS.contains(&feature);
    for (field, new, usual) in pages.histograms() {
        let Some(main) = usual.mode(is_unit) else { continue };
        // A sign that moves into or out of the text changes no meaning, if the numbers stay.
        let numbers_stay = pages.column(field).is_some_and(|it| it.changes().count() * 2 < it.pairs.len());
        let is_foreign = |unit: Feature| {
            let is_rare = f64::from(usual.of(unit)) < FOREIGN_SHARE * f64::from(usual.sum(is_unit));
            is_unit(unit) && is_rare && !(numbers_stay && [unit, main].contains(&UNITS.start))
        };
        let Some(now) = new.mode(is_foreign).or(new.mode(is_unit)) else { continue };
        let honest = if [now, main].contains(&UNITS.start) { RARE } else { NEVER };
        let name = |unit: Feature| Notation::unit_name(unit - UNITS.start).unwrap_or("no unit");
        let message = || format!("was in {}, and is now in {}", name(main), name(now));
        evidence.add(
            Code::UnitChanged,
            Some(Place::Field(field)),
            pages.frequency(field, honest, is_foreign),
            message,
        );
    }
}
