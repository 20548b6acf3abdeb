//! A download that stopped part-way: the page lacks its usual ending, and its last record is new or changed.

use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::evidence::Tally;
use crate::extract::verify::thresholds::NEVER;
use crate::extract::verify::{Code, Evidence};

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    let new = pages.new.listing;
    let tally = match pages.old.map(|old| old.listing) {
        _ if new.is_terminated => return,
        Some(old) => {
            let is_changed = old.last.0 == new.last.0 && old.last.1 != new.last.1;
            let is_damaged = is_changed || !new.keys().any(|key| key == old.last.0);
            Tally::new(usize::from(old.is_terminated && is_damaged), 1, NEVER)
        }
        // A last line break is a matter of taste, while the pages of a site share a template.
        None if pages.page.format.has_rows() || pages.new.profile.records == 0 => return,
        None => Tally::new(1, 1, NEVER).usually(pages.baseline.unterminated()),
    };
    evidence
        .add(Code::PageCut, None, tally, || "it seems to be cut off: its usual ending is missing".to_owned());
}
