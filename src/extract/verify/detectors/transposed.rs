//! A date has traded its day and its month.

use crate::base::hint::quote;
use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::thresholds::RARE;
use crate::extract::verify::{Code, Evidence};
use crate::extract::wrapper::Place;

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    for column in &pages.columns {
        let mut hits = column.changes().filter(|(old, new)| transposed(old).as_deref() == Some(new));
        let tally = Tally::new(hits.clone().count(), column.changes().count(), RARE);
        evidence.add(Code::DatesTransposed, Some(Place::Field(column.field)), tally, || {
            let (old, new) = hits.next().unwrap_or_default();
            format!(
                "gives {} for {}: day and month have traded places, so set its `format`",
                quote(new),
                quote(old)
            )
        });
    }
}

fn transposed(date: &str) -> Option<String> {
    let (year, month, day, time) = (date.get(..5)?, date.get(5..7)?, date.get(8..10)?, date.get(10..)?);
    year.ends_with('-').then(|| format!("{year}{day}-{month}{time}"))
}
