//! Values that differed have become one: "Read more" in every record, or the same outage page at every address.

use itertools::Itertools;

use crate::base::hint::quote;
use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::thresholds::{COMMON, POSSIBLE};
use crate::extract::verify::{Code, Evidence, TextClass};
use crate::extract::wrapper::Place;

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    let fields = &pages.mapping.fields;
    for column in pages.columns.iter().filter(|column| !column.lost.is_empty()) {
        let Some((value, count)) =
            column.new.iter().counts().into_iter().max_by_key(|&(value, count)| (count, value))
        else {
            continue;
        };
        // Everything may go on sale at one price, and every count may start again at 0. No price is 0.
        let is_zero_amount =
            *value == "0" && fields[column.stated].value.datatype().is_some_and(|it| it.has_fractions());
        if count > 1 && (TextClass::of(value) != TextClass::Number || is_zero_amount) {
            // A status has few different values, so few are lost when all become "Finished".
            let tally = Tally::new(count.min(column.lost.len()), column.new.len(), COMMON);
            let message = || format!("gave different values, and now gives {} in each record", quote(value));
            evidence.add(Code::ValuesCollapsed, Some(Place::Field(column.field)), tally, message);
        }
    }
    if pages.old.is_some_and(|old| old.profile.records > 0 && old.profile.digest != pages.new.profile.digest)
    {
        let has_name =
            pages.columns.iter().any(|column| fields[column.stated].is_name() && !column.new.is_empty());
        let message = || "it and other pages gave different values, and now all give the same".to_owned();
        evidence.add(
            Code::IdenticalPages,
            None,
            Tally::new(1, 1, if has_name { POSSIBLE } else { COMMON }),
            message,
        );
    }
}
