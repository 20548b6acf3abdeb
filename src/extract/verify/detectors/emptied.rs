//! Records lose most of their fields at once, as behind a paywall. One that sells out loses only a few.

use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::thresholds::{FEW_FIELDS, SELDOM};
use crate::extract::verify::{Code, Evidence};
use crate::extract::wrapper::Place;

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    for columns in pages.columns.chunk_by(|one, other| one.group == other.group) {
        let is_emptied = |&at: &usize| {
            let had = columns.iter().map(|column| column.pairs[at]).filter(|(old, _)| !old.is_empty());
            let lost = had.clone().filter(|(_, new)| new.is_empty()).count();
            lost >= FEW_FIELDS && lost * 2 > had.count()
        };
        let records = columns[0].pairs.len();
        let tally = Tally::new((0..records).filter(is_emptied).count(), records, SELDOM);
        let message = || "has lost most of its fields".to_owned();
        evidence.add(Code::RecordsEmptied, Some(Place::Each(columns[0].group)), tally, message);
    }
}
