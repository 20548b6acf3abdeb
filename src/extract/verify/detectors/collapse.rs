//! Values that differed have become one: "Read more" in every record, or the same outage page at every address.

use itertools::Itertools;

use crate::base::hint::quote;
use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::thresholds::{COMMON, POSSIBLE};
use crate::extract::verify::{Code, Evidence, Listing, TextClass};
use crate::extract::wrapper::Place;

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    let fields = &pages.mapping.fields;
    for column in pages.columns.iter().filter(|column| !column.lost.is_empty()) {
        // In a list that is sorted by this field, equal records may move on to one page.
        if column.changes().next().is_none() && pages.new.listing.keys().all(|key| pages.baseline.knows(key))
        {
            continue;
        }
        let Some((value, count)) =
            column.new.iter().counts().into_iter().max_by_key(|&(value, count)| (count, value))
        else {
            continue;
        };
        let datatype = fields[column.stated].value.datatype();
        let tally = if datatype.is_some_and(|it| it.is_temporal()) {
            Tally::new(count, column.new.len(), POSSIBLE)
                .merging(Listing::key(value), column.lost.iter().map(|old| Listing::key(old)))
        // Everything may go on sale at one price, and every count may start again at 0. No price is 0.
        } else if count > 1
            && (TextClass::of(value) != TextClass::Number
                || (*value == "0" && datatype.is_some_and(|it| it.has_fractions())))
        {
            // A status has few different values, so few are lost when all become "Finished".
            Tally::new(count.min(column.lost.len()), column.new.len(), COMMON)
        } else {
            continue;
        };
        let message = || format!("gave different values, and now gives {} in each record", quote(value));
        evidence.add(Code::ValuesCollapsed, Some(Place::Field(column.field)), tally, message);
    }
    let (old, new) = (pages.old.map(|old| old.profile), pages.new.profile);
    if old.map_or(new.records > 0, |old| old.records > 0 && old.digest != new.digest) {
        let has_name = pages.columns.iter().any(|it| fields[it.stated].is_name() && !it.new.is_empty());
        let tally = Tally::new(1, 1, if has_name { POSSIBLE } else { COMMON });
        let message = || "it and other pages gave different values, and now all give the same".to_owned();
        evidence.add(
            Code::IdenticalPages,
            None,
            tally.merging(new.digest, old.map(|old| old.digest)),
            message,
        );
    }
}
