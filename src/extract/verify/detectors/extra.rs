//! A selector now also matches another value, such as the price without tax or the crossed-out old price.

use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::profile::{CROSSED_OUT, SEVERAL, UNITS};
use crate::extract::verify::thresholds::{NEVER, RARE, UNUSUAL};
use crate::extract::verify::{Code, Evidence};
use crate::extract::wrapper::Place;

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    for (field, new, _) in pages.histograms() {
        let place = Some(Place::Field(field));
        let crossed_out = pages.frequency(field, NEVER, |feature| feature == CROSSED_OUT);
        evidence
            .add(Code::CrossedOut, place, crossed_out, || "now gives a value that is crossed out".to_owned());
        // A book may gain an author, but not a price.
        let is_numeric = new.sum(|feature| UNITS.contains(&feature)) > 0;
        let several =
            pages.frequency(field, if is_numeric { RARE } else { UNUSUAL }, |feature| feature == SEVERAL);
        evidence.add(Code::ExtraValues, place, several, || {
            "gave one value in a record, and now gives several".to_owned()
        });
    }
}
